//! What the screen does with BigQuery: fetching a result whole, and running the user's own SQL.

use std::collections::HashMap;

use super::action::ComposerAction;
use super::composer::command::Command;
use super::effect::Effect;
use super::focus::Pane;
use super::open_context::{Context, Draft};
use super::outbox::Outcome;
use super::overlays::confirm::Decision;
use super::state::App;
use super::transcript::turns;
use crate::artifact::QueryResult;
use crate::bigquery::{Estimate, JobFacts, JobReference, QueryRequest};
use crate::conversation::{ContextId, Failure, Kind, TurnIndex};

/// What BigQuery has said of the jobs that the user asked about. `None` is still to come.
pub(crate) type KnownJobs = HashMap<JobReference, Option<Result<JobFacts, Failure>>>;

/// A `/bigquery` draft that has had its dry run.
#[derive(Debug)]
pub(crate) struct DryRun {
    pub context: ContextId,
    pub draft: String,
    pub outcome: Result<Estimate, Failure>,
}

/// The SQL of a result, if it is BigQuery's kind and not a local query.
pub(super) fn warehouse_sql<'a>(
    context: &Context,
    turn: TurnIndex,
    result: &'a QueryResult,
) -> Option<&'a str> {
    let is_agents = context.turn(turn)?.question.kind == Kind::Ask;
    result
        .sql
        .as_deref()
        .filter(|_| is_agents || result.job.is_some())
}

impl App {
    pub(super) fn fetch_whole(&mut self, turn: TurnIndex, result: &QueryResult) {
        let draft = Draft::new(format!("/fetch {}:{}", turn.number(), result.name));
        turns::submit(&mut self.context, draft, self.now, &mut self.out);
        self.focus_composer();
    }

    pub(super) fn offer_sql(&mut self, sql: &str) {
        self.out.outcome(Outcome::Offer {
            text: format!("/bigquery {}", sql.trim()),
            attachments: None,
        });
        let editor = self.keys.label(ComposerAction::OpenEditor);
        let send = self.keys.label(ComposerAction::Send);
        self.out.note(format!(
            "{send} shows what it would read before it runs. {editor} opens it in your editor."
        ));
    }

    /// Asks BigQuery about the selected result's job.
    pub(super) fn ask_about_job(&mut self) {
        let result = self.context.result();
        if let Some(job) = result.and_then(|result| JobReference::of(result.job.as_ref())) {
            self.jobs.insert(job.clone(), None);
            let agent = self.context.info.agent.clone();
            self.out.effect(Effect::ReadJob { agent, job });
        }
    }

    /// The question comes up only if the user is still waiting for it, so that no letter which
    /// they type for something else can be taken for a yes.
    pub(super) fn dry_run_ended(&mut self, dry_run: DryRun) {
        let DryRun {
            context,
            draft,
            outcome,
        } = dry_run;
        let is_awaited = self.context.has_id(&context)
            && self.focus == Pane::Composer
            && self.open_overlay.is_none()
            && self.composer.text().trim() == draft;
        if !is_awaited {
            return;
        }
        self.notice = None;
        match outcome.and_then(|estimate| estimate.check().map(|()| estimate)) {
            Ok(estimate) => self.out.confirm(Decision::RunQuery {
                draft,
                estimate: estimate.into(),
            }),
            Err(failure) => {
                self.point_at_mistake(&failure);
                self.out.error(failure.to_string());
            }
        }
    }

    /// Puts the composer's cursor where BigQuery says that the SQL is wrong.
    fn point_at_mistake(&mut self, failure: &Failure) {
        let text = self.composer.text();
        let text = text.trim_end();
        if let Command::BigQuery(arguments) = Command::parse(text.trim_start())
            && let Ok(request) = QueryRequest::parse(arguments)
            && let Some((line, column)) = QueryRequest::position_in(failure)
            && let Some(before_sql) = text.strip_suffix(request.sql)
        {
            let last_line = before_sql.rsplit('\n').next().unwrap_or_default();
            let indent = if line == 1 {
                last_line.chars().count()
            } else {
                0
            };
            let row = before_sql.matches('\n').count() + line - 1;
            self.composer.move_to(row, indent + column - 1);
        }
    }

    /// Answers [`Decision::RunQuery`].
    pub(super) fn run_query(&mut self, draft: &str) {
        if let Command::BigQuery(arguments) = Command::parse(draft) {
            self.out.effect(Effect::ApproveQuery {
                context: self.context.id(),
                text: format!("/bigquery {arguments}"),
            });
            turns::submit(
                &mut self.context,
                Draft::new(draft),
                self.now,
                &mut self.out,
            );
            self.composer_pane().clear();
            self.out.outcome(Outcome::SaveBookmark);
        }
    }
}
