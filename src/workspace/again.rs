//! Asking a question again: what that takes, and comparing the new answer with the old.

use std::sync::Arc;

use anyhow::{Context, bail};

use super::answer::Answer;
use super::journal::Journal;
use super::{Workspace, compute};
use crate::artifact::Turn;
use crate::compare::{Options, Tolerance};
use crate::conversation::{ContextId, Kind, Question, State, Thread, TurnIndex};
use crate::settings::AgentChoice;
use crate::store::ContextInfo;

/// What it takes to ask a turn again.
#[derive(Clone, Debug)]
pub(crate) struct Repetition {
    /// The turn whose answer the new one is compared with.
    pub turn: TurnIndex,
    pub question: Question,
    /// The questions that led up to it in its conversation, the first first.
    pub earlier: Vec<Question>,
    /// The agent that was asked, if it is the context's or a saved one, and else the context's.
    pub agent: AgentChoice,
}

/// The earlier turn of the same context that a new answer is compared with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Baseline {
    pub turn: TurnIndex,
    pub tolerance: Option<Tolerance>,
}

impl Question {
    /// The same words and attachments as a new question in `thread`.
    pub(crate) fn again(&self, thread: Thread) -> Self {
        Self {
            attachments: self.attachments.clone(),
            ..Self::new(self.kind, &self.text, thread)
        }
    }
}

impl Workspace {
    /// Plans to ask `turn` again, or else the last question that went to an agent.
    ///
    /// A reply to a waiting task may approve something, so it is never sent again. Its turn stands
    /// for the question that began the task.
    pub(crate) async fn plan_repetition(
        &self,
        context: &ContextInfo,
        turn: Option<TurnIndex>,
    ) -> anyhow::Result<Repetition> {
        let id = context.context_id();
        let turn = match turn {
            Some(turn) => turn,
            None => {
                let last = self.question_before(&id, TurnIndex(context.turns)).await?;
                last.context("no agent was asked anything in this context")?
                    .0
            }
        };
        let mut answered = self.existing_turn(&id, turn).await?;
        if let Some((command, _)) = answered.question.command() {
            bail!(
                "turn {} is a /{command}, and only a question, a query or a load can be repeated",
                turn.number()
            );
        }

        let mut chain: Vec<Question> = Vec::new();
        let mut index = turn;
        loop {
            let question = &answered.question;
            let is_reply = question.kind == Kind::Ask && !question.thread.task_id.is_empty();
            if !is_reply && (chain.is_empty() || !answered.state.is_unsuccessful()) {
                chain.push(question.clone());
            }
            if question.kind != Kind::Ask || !(is_reply || question.thread.has_history()) {
                break;
            }
            let Some(earlier) = self.question_before(&id, index).await? else {
                break;
            };
            (index, answered) = earlier;
        }
        chain.reverse();
        let question = chain
            .pop()
            .context("that turn is a reply, and its question is gone")?;
        let asked = question
            .agent()
            .and_then(|address| self.settings().known_agent(address, &context.agent));
        Ok(Repetition {
            turn,
            agent: asked.unwrap_or_else(|| context.agent.clone()),
            question,
            earlier: chain,
        })
    }

    /// The nearest turn before `index` that went to an agent.
    async fn question_before(
        &self,
        context: &ContextId,
        index: TurnIndex,
    ) -> anyhow::Result<Option<(TurnIndex, Arc<Turn>)>> {
        for earlier in (0..index.0).rev().map(TurnIndex) {
            let turn = self.existing_turn(context, earlier).await?;
            if turn.question.kind == Kind::Ask {
                return Ok(Some((earlier, turn)));
            }
        }
        Ok(None)
    }

    /// Ends a turn with its comparison, and shapes its results as the baseline's are.
    pub(super) async fn finish_against(
        &self,
        context: &ContextId,
        baseline: Baseline,
        mut journal: Journal<'_>,
    ) -> Arc<Turn> {
        let (before, index) = (baseline.turn, journal.index());
        self.compare_with_baseline(context, baseline, &mut journal)
            .await;
        let turn = journal.finish().await;
        if let Some(index) = index
            && let Err(error) = self.carry_shaping(context, before, context, index).await
        {
            tracing::debug!(%error, "the steps cannot be carried over");
        }
        turn
    }

    /// Adds the comparison to a turn that has completed. The answer is kept whatever happens here.
    async fn compare_with_baseline(
        &self,
        context: &ContextId,
        baseline: Baseline,
        journal: &mut Journal<'_>,
    ) {
        if journal.fold.state() != State::Completed {
            return;
        }
        let answered = journal.show();
        let Ok(before) = self.existing_turn(context, baseline.turn).await else {
            return;
        };
        let settings = self.settings();
        let new = Answer::of_turn(&answered, journal.index(), &settings);
        let old = Answer::of_turn(&before, Some(baseline.turn), &settings).matching(&before, &new);
        let options = Options {
            key: Vec::new(),
            tolerance: baseline.tolerance,
        };
        if old.has_table() || new.has_table() {
            match compute(move || old.record(&new, &options)).await {
                Ok((record, _)) => journal.record(record),
                Err(error) => tracing::debug!(%error, "the answers cannot be compared"),
            }
        }
    }
}
