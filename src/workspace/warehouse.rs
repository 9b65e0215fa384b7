//! The turns that BigQuery answers: all rows of an agent's job, and a query of the user's own.

use std::time::Duration;

use reqwest::StatusCode;
use serde_json::json;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::job_reading::{Ending, FETCH_LATER, Reading};
use super::journal::Journal;
use super::{Workspace, compute, lock};
use crate::artifact::{JobResult, QueryResult, Turn};
use crate::bigquery::{Client, Estimate, JobFacts, JobReference, Place, QueryRequest};
use crate::conversation::{ContextId, Failure, Fault, Kind, Question, TurnIndex, TurnRecord};
use crate::settings::AgentChoice;
use crate::store::{ContextInfo, SavedTurn};
use crate::text;

const OWN_NAME: &str = "my_query";
/// How many turns back a job is looked for, to run the user's query where the agent's ran.
const MAX_TURNS_TO_JOB: usize = 20;
const CANCEL_TIMEOUT: Duration = Duration::from_secs(5);

fn setup_failure(message: impl std::fmt::Display, advice: &str) -> Failure {
    Failure::new(Fault::Setup, message, advice)
}

impl Workspace {
    /// Lets the next turn with this text run its query, once. No other `/bigquery` turn runs,
    /// whatever has sent it: a retry, a replay or an agent's suggestion.
    pub(crate) fn approve_query(&self, context: ContextId, text: String) {
        lock(&self.approved_queries).insert((context, text));
    }

    /// Dry-runs a query, which costs nothing.
    pub(crate) async fn estimate(
        &self,
        context: &ContextInfo,
        request: QueryRequest<'_>,
    ) -> Result<Estimate, Failure> {
        let settings = self.settings();
        let agent = self.agent(&context.agent)?;
        let client = agent.bigquery(&settings)?;
        let earliest = context.turns.saturating_sub(MAX_TURNS_TO_JOB);
        let is_agents = |question: &Question| question.kind == Kind::Ask;
        let latest = self.latest_job(context, earliest, is_agents).await;
        let job = latest.ok().flatten().map(|(job, _)| job);
        let project = (settings.warehouse.bigquery_project.as_deref())
            .or(job.as_ref().map(|job| job.project_id.as_str()))
            .or(agent.project())
            .ok_or_else(|| {
                let advice = "Set `bigquery_project` under `[google]` in config.toml.";
                setup_failure("There is no project to run the query in.", advice)
            })?;
        let place = Place {
            project: project.to_owned(),
            location: job.and_then(|job| job.location),
        };
        let cap = request.max_bytes.unwrap_or(settings.warehouse.cap());
        let estimate = client.dry_run(request.sql, place, cap).await;
        estimate.map_err(|error| request.explain(error))
    }

    pub(crate) async fn job_facts(
        &self,
        agent: &AgentChoice,
        job: &JobReference,
    ) -> Result<JobFacts, Failure> {
        let agent = self.agent(agent)?;
        Ok(agent.bigquery(&self.settings())?.job_facts(job).await?)
    }

    pub(super) async fn ask_bigquery(
        &self,
        context: &ContextInfo,
        journal: &mut Journal<'_>,
        stop: &CancellationToken,
    ) -> Result<(), Failure> {
        let question = journal.fold.question().clone();
        match question.command().unwrap_or_default() {
            ("bigquery", arguments) => self.run_own_query(context, arguments, journal, stop).await,
            (_, arguments) => self.fetch_rows(context, arguments, journal, stop).await,
        }
    }

    /// Answers `/fetch [TURN[:RESULT]]`.
    async fn fetch_rows(
        &self,
        context: &ContextInfo,
        arguments: &str,
        journal: &mut Journal<'_>,
        stop: &CancellationToken,
    ) -> Result<(), Failure> {
        let agent = self.agent(&context.agent)?;
        let client = agent.bigquery(&self.settings())?;
        let (job, source) = self.job_to_fetch(context, arguments).await?;
        let is_own = job.is_own();
        let result = JobResult {
            name: if is_own { OWN_NAME.into() } else { source.name },
            sql: source.sql,
            verified: source.verified,
            is_own,
            job: source.job,
            sources: source.sources,
            ..JobResult::default()
        };
        let reading = Reading::new(self, &client, &job, journal, stop);
        match reading.run(result).await {
            Ending::Done(outcome) => outcome,
            Ending::Stopped { .. } => {
                journal.record(TurnRecord::Stopped(String::new()));
                Ok(())
            }
            Ending::Failed(error) if error.has_status(StatusCode::NOT_FOUND) => Err(Failure::new(
                Fault::Other,
                "The job's rows have expired or are gone. BigQuery keeps them for about a day.",
                format!(
                    "Nothing was run. To run its SQL again, press Q on the result, or give it to \
                     `askgrid bigquery --context {}`.",
                    context.id
                ),
            )),
            Ending::Failed(error) => Err(error.into()),
        }
    }

    /// Answers `/bigquery [--max-bytes SIZE] SQL`.
    async fn run_own_query(
        &self,
        context: &ContextInfo,
        arguments: &str,
        journal: &mut Journal<'_>,
        stop: &CancellationToken,
    ) -> Result<(), Failure> {
        let question = journal.fold.question().clone();
        if !lock(&self.approved_queries).remove(&(context.context_id(), question.text)) {
            let advice = "Send it from the composer, or with `askgrid bigquery`.";
            return Err(setup_failure(
                "A query on BigQuery runs only after your yes.",
                advice,
            ));
        }
        let request = QueryRequest::parse(arguments)?;
        let Some(estimate) = stop
            .run_until_cancelled(self.estimate(context, request))
            .await
        else {
            journal.record(TurnRecord::Stopped("Nothing was run.".into()));
            return Ok(());
        };
        let estimate = estimate?;
        estimate.check()?;

        let agent = self.agent(&context.agent)?;
        let client = agent.bigquery(&self.settings())?;
        let job = estimate.job(&question.id);
        let result = JobResult {
            name: OWN_NAME.into(),
            sql: Some(request.sql.into()),
            is_own: true,
            job: Some(json!(job).into()),
            sources: estimate.facts.tables.clone(),
            ..JobResult::default()
        };
        let running = format!("The query reads {}", estimate.cost());
        journal.pause(Some(&running)).await;
        let start = client.start(&job, request.sql, estimate.cap);
        let ending = match stop.run_until_cancelled(start).await {
            Some(Ok(())) => {
                Reading::new(self, &client, &job, journal, stop)
                    .run(result)
                    .await
            }
            Some(Err(error)) if !error.is_inconclusive() => Ending::Failed(error),
            Some(Err(error)) => {
                journal.record_local(result.to_record(Vec::new()), None);
                Ending::Failed(error)
            }
            None => Ending::Stopped { may_run: true },
        };
        match ending {
            Ending::Done(outcome) => outcome,
            Ending::Stopped { may_run } => {
                let note = if may_run {
                    cancel(&client, &job).await
                } else {
                    String::new()
                };
                journal.record(TurnRecord::Stopped(note));
                Ok(())
            }
            Ending::Failed(error) if error.is_inconclusive() => Err(Failure {
                advice: format!("The query may have run. {FETCH_LATER}"),
                ..error.into()
            }),
            Ending::Failed(error) => Err(request.explain(error)),
        }
    }

    async fn job_to_fetch(
        &self,
        context: &ContextInfo,
        arguments: &str,
    ) -> Result<(JobReference, QueryResult), Failure> {
        if arguments.is_empty() {
            let starts_job = |question: &Question| {
                question.kind == Kind::Ask || matches!(question.command(), Some(("bigquery", _)))
            };
            let latest = self.latest_job(context, 0, starts_job).await?;
            return latest.ok_or_else(|| setup_failure("No answer here names a BigQuery job.", ""));
        }
        let (number, name) = match arguments.split_once(':') {
            Some((number, name)) => (number, Some(name)),
            None => (arguments, None),
        };
        let saved = match TurnIndex::of_number(number) {
            Ok(index) if index.0 < context.turns => self.saved_turn_at(context, index.0).await?,
            _ => None,
        };
        let Some(saved) = saved else {
            let advice = "Turns count from 1. With none named, the last job is read.";
            return Err(setup_failure(format!("There is no turn {number}."), advice));
        };
        let name = name.map(str::to_owned);
        let job = compute(move || job_in(&Turn::from(saved.log), name.as_deref())).await;
        job.ok_or_else(|| setup_failure(format!("Turn {arguments} names no BigQuery job."), ""))
    }

    /// The last job in the turns from `earliest` on whose questions are wanted.
    async fn latest_job(
        &self,
        context: &ContextInfo,
        earliest: usize,
        is_wanted: impl Fn(&Question) -> bool,
    ) -> Result<Option<(JobReference, QueryResult)>, Failure> {
        for index in (earliest..context.turns).rev() {
            if let Some(saved) = self.saved_turn_at(context, index).await?
                && is_wanted(&saved.log.question)
                && let Some(job) = compute(|| job_in(&Turn::from(saved.log), None)).await
            {
                return Ok(Some(job));
            }
        }
        Ok(None)
    }

    async fn saved_turn_at(
        &self,
        context: &ContextInfo,
        index: usize,
    ) -> Result<Option<SavedTurn>, Failure> {
        let saved = self
            .saved_turns(&context.context_id(), index..index + 1)
            .await;
        Ok(saved
            .map_err(|error| Failure::new(Fault::Other, error, ""))?
            .pop())
    }
}

/// The job of the result with this name or number, or else of the last that is cut, or else of the
/// last. The result comes without its table and chart.
fn job_in(turn: &Turn, name: Option<&str>) -> Option<(JobReference, QueryResult)> {
    let candidates = match name {
        Some(name) => Vec::from_iter(turn.result_called(name)),
        None => turn.results().collect(),
    };
    let (job, result) = candidates
        .into_iter()
        .filter_map(|result| Some((JobReference::of(result.job.as_ref())?, result)))
        .max_by_key(|(_, result)| {
            result
                .table
                .as_ref()
                .is_some_and(|table| table.possibly_cut)
        })?;
    let result = QueryResult {
        table: None,
        chart: None,
        ..QueryResult::clone(result)
    };
    Some((job, result))
}

/// Asks BigQuery to cancel a job, and says what came of that.
async fn cancel(client: &Client<'_>, job: &JobReference) -> String {
    let cause = match timeout(CANCEL_TIMEOUT, client.cancel(job)).await {
        Ok(Ok(())) => return "The job is cancelled. What it had read may still be billed.".into(),
        Ok(Err(error)) => text::sentence(&error),
        Err(_) => "BigQuery did not answer in time.".into(),
    };
    format!(
        "The job {} could not be cancelled, and may still run. {cause}",
        job.job_id
    )
}
