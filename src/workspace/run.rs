//! Running one turn: beginning or resuming it in the store, and having it answered.

use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::again::Baseline;
use super::journal::{Journal, Progress, Reporter};
use super::{Workspace, compute};
use crate::artifact::Turn;
use crate::conversation::{Fold, Kind, Question, TurnIndex, TurnRecord};
use crate::store::{self, ContextInfo, OpenTurn, SavedTurn};

#[derive(Clone, Debug)]
pub struct Job {
    pub context: ContextInfo,
    pub start: Start,
    pub streaming: bool,
}

#[derive(Clone, Debug)]
pub enum Start {
    New(Question),
    /// Take up the interrupted turn at this index, without sending its question again.
    Resume(usize),
}

/// Why an interrupted turn could not be taken up.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ResumeError {
    #[error("Another askgrid has taken up that turn.")]
    Taken,
    #[error(transparent)]
    Store(#[from] store::Error),
}

impl Workspace {
    /// Runs a turn until it ends or `stop` is cancelled. A turn that fails is still a turn.
    pub(crate) async fn run_turn(
        &self,
        job: Job,
        stop: CancellationToken,
        report: impl FnMut(Progress) + Send,
    ) -> Result<Arc<Turn>, ResumeError> {
        self.run_against(job, None, stop, report).await
    }

    /// Like [`Self::run_turn`]. An answer that completes is compared with the `baseline`, and keeps
    /// the comparison.
    pub(crate) async fn run_against(
        &self,
        job: Job,
        baseline: Option<Baseline>,
        stop: CancellationToken,
        mut report: impl FnMut(Progress) + Send,
    ) -> Result<Arc<Turn>, ResumeError> {
        let context = &job.context;
        let mut journal = match job.start.clone() {
            Start::New(question) => self.begin(context, question, &mut report).await,
            Start::Resume(index) => self.resume(context, TurnIndex(index), &mut report).await?,
        };
        let id = context.context_id();
        let question = journal.fold.question();
        let outcome = match question.kind {
            Kind::Sql
                if question
                    .command()
                    .is_some_and(|(name, _)| name == "compare") =>
            {
                self.answer_comparison(&id, &mut journal, &stop).await
            }
            Kind::Sql if question.calls_bigquery() => {
                self.ask_bigquery(context, &mut journal, &stop).await
            }
            Kind::Ask => self.ask_agent(&job, &mut journal, &stop).await,
            Kind::Sql | Kind::Load => self.answer_locally(&id, &mut journal, &stop).await,
        };
        if let Err(failure) = outcome {
            tracing::debug!(fault = ?failure.fault, "the turn failed");
            journal.record(TurnRecord::Failure(failure));
        }
        Ok(match baseline {
            Some(baseline) => self.finish_against(&id, baseline, journal).await,
            None => journal.finish().await,
        })
    }

    /// Saves the question. If the store refuses it, the turn goes on all the same.
    async fn begin<'a>(
        &'a self,
        context: &ContextInfo,
        mut question: Question,
        report: Reporter<'a>,
    ) -> Journal<'a> {
        if question.kind == Kind::Ask {
            let address = self.settings().profile(&context.agent).address;
            question.thread = question.thread.for_agent(&address);
        }
        let fold = Fold::new(question.clone());
        let turn = OpenTurn::new(context.clone(), question, None);
        let mut journal = Journal::new(self, turn, fold, Duration::ZERO, report);
        journal.save_question().await;
        journal
    }

    async fn resume<'a>(
        &'a self,
        context: &ContextInfo,
        index: TurnIndex,
        report: Reporter<'a>,
    ) -> Result<Journal<'a>, ResumeError> {
        let id = context.context_id().turn(index);
        let claimed = self.writer.run(move |store| store.claim(&id)).await?;
        let SavedTurn { row, mut log } = claimed.ok_or(ResumeError::Taken)?;
        // The log is live only because we have just claimed it.
        log.is_live = false;
        let elapsed = log.elapsed;
        let turn = OpenTurn::new(context.clone(), log.question.clone(), row);
        let fold = compute(|| Fold::from(log)).await;
        let mut journal = Journal::new(self, turn, fold, elapsed, report);
        journal.report_row();
        Ok(journal)
    }
}
