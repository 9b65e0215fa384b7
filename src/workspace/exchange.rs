//! One exchange with an agent: sending the question, and recording the answer as it arrives.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{FutureExt, StreamExt};
use tokio::time::{Instant, sleep, timeout_at};
use tokio_util::sync::CancellationToken;

use super::journal::Journal;
use super::{Job, Start, Workspace};
use crate::a2a::{Call, Dialect, Error, Events};
use crate::agent::{Agent, Link, Trouble};
use crate::conversation::{Failure, Fault, TurnRecord};
use crate::limits;

/// How often a busy agent is waited for.
const MAX_BUSY_RETRIES: u32 = 4;
/// An agent that asks for a longer wait than this is not waited for.
const MAX_BUSY_WAIT: Duration = Duration::from_secs(120);

impl Workspace {
    /// Has the job's agent answer the turn, until the answer ends or `stop` is cancelled.
    pub(super) async fn ask_agent(
        &self,
        job: &Job,
        journal: &mut Journal<'_>,
        stop: &CancellationToken,
    ) -> Result<(), Failure> {
        let agent = self.agent(&job.context.agent)?;
        let mut exchange = Exchange {
            agent: &agent,
            journal,
            link: None,
            last_snapshot: Arc::default(),
        };
        let outcome = match job.start {
            Start::New(_) => stop.run_until_cancelled(exchange.ask(job.streaming)).await,
            Start::Resume(_) => stop.run_until_cancelled(exchange.resume()).await,
        };
        if let Some(link) = &exchange.link {
            self.cache_card(&job.context.agent, link.card.clone());
        }
        match outcome {
            Some(outcome) => outcome,
            None => {
                exchange.stop().await;
                Ok(())
            }
        }
    }
}

pub(super) struct Exchange<'a, 'b> {
    pub agent: &'a Agent,
    pub journal: &'a mut Journal<'b>,
    /// This is set from the moment that the question may have left.
    pub link: Option<Arc<Link>>,
    /// The task as it was last fetched, so that a poll which finds no change records nothing.
    pub last_snapshot: Arc<String>,
}

impl Exchange<'_, '_> {
    async fn ask(&mut self, wants_stream: bool) -> Result<(), Failure> {
        let agent = self.agent;
        let question = self.journal.fold.question().clone();
        if let Err(limit) = limits::QUESTION.check(question.text.len()) {
            let message = format!("The question is {limit}.");
            return Err(Failure::new(Fault::Setup, message, ""));
        }

        let link = self.retry_while_busy(|| agent.link()).await;
        let link = link.map_err(|error| agent.explain(error))?;
        let is_streamed = wants_stream && link.card.capabilities.streaming;
        let request = agent.request(&link.card, &question, !is_streamed).await?;
        let call = if is_streamed {
            Call::Stream(&request)
        } else {
            Call::Send(&request)
        };

        self.link = Some(link.clone());
        let answer = self.retry_while_busy(|| agent.call(&link, call)).await;
        let (dialect, events) =
            answer.map_err(|error| agent.explain_question(error, &question.thread))?;
        let received = self.record_events(dialect, events).await;

        let fold = &self.journal.fold;
        if fold.is_over() || (received.is_ok() && !fold.state().is_running()) {
            return Ok(());
        }
        let error = match received {
            Ok(()) if is_streamed => Error::Cut("the stream ended before the task did".into()),
            Ok(()) => Error::Cut("the agent answered before the task had ended".into()),
            Err(error) => error,
        };
        if matches!(error, Error::Cut(_) | Error::Silent(_))
            && link.client.dialect().has_task_routes()
            && let Some(task) = fold.task().cloned()
        {
            self.follow(&link, &task, is_streamed).await
        } else {
            Err(agent.explain(error.into()))
        }
    }

    /// Makes a call, waiting out a 429 or 503. Those come before any work, so trying again runs
    /// nothing twice.
    async fn retry_while_busy<T, F>(&mut self, call: impl Fn() -> F) -> Result<T, Trouble>
    where
        F: Future<Output = Result<T, Trouble>>,
    {
        for retries in 0..MAX_BUSY_RETRIES {
            let refusal = match call().await {
                Err(Trouble::Theirs(Error::Refused(refusal)))
                    if refusal.is_busy() && refusal.retry_after <= Some(MAX_BUSY_WAIT) =>
                {
                    refusal
                }
                outcome => return outcome,
            };
            let backoff = Duration::from_secs(1 << retries);
            // While we wait, the question is known not to be with the agent.
            let link = self.link.take();
            self.count_down(refusal.code, refusal.retry_after.unwrap_or(backoff))
                .await;
            self.link = link;
        }
        call().await
    }

    /// Waits for a busy agent, and says each second how long is left.
    async fn count_down(&mut self, status: i64, wait: Duration) {
        let seconds = wait.as_millis().div_ceil(1000);
        for left in (1..=seconds).rev() {
            let reason = format!("The agent is busy ({status}); trying again in {left} s");
            self.journal.pause(Some(&reason)).await;
            sleep(Duration::from_secs(1)).await;
        }
        self.journal.pause(None).await;
    }

    /// Records events until the turn is over or they run out.
    pub async fn record_events(
        &mut self,
        dialect: Dialect,
        mut events: Events,
    ) -> Result<(), Error> {
        while !self.journal.fold.is_over() {
            let Some(text) = self.next_event(&mut events).await else {
                break;
            };
            let text = Arc::new(text?);
            self.journal.record(TurnRecord::Event { dialect, text });
            limits::TURN.check(self.journal.fold.weight())?;
        }
        Ok(())
    }

    /// Waits for the next event, and meanwhile flushes the journal whenever that is due.
    async fn next_event(&mut self, events: &mut Events) -> Option<Result<String, Error>> {
        while let Some(due) = self.journal.next_flush() {
            if Instant::now() < due {
                // A timer is set only when there is really something to wait for.
                if let Some(event) = events.next().now_or_never() {
                    return event;
                }
                if let Ok(event) = timeout_at(due, events.next()).await {
                    return event;
                }
            }
            self.journal.flush().await;
        }
        events.next().await
    }
}
