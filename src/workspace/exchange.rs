//! One exchange with an agent: sending the question, and recording the answer as it arrives.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{FutureExt, StreamExt};
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_util::sync::CancellationToken;

use super::journal::Journal;
use super::task::Snapshot;
use super::{Job, Start, Workspace};
use crate::a2a::{Call, Dialect, Error, Events, Part, Request};
use crate::agent::{Agent, CallError, Connection};
use crate::conversation::{Failure, Fault, Question, State, TurnRecord};
use crate::{limits, text};

/// How often a busy agent is waited for.
const MAX_BUSY_RETRIES: u32 = 4;
/// An agent that asks for a longer wait than this is not waited for.
const MAX_BUSY_WAIT: Duration = Duration::from_secs(120);
/// Most agents end their stream when they ask for a sign-in. This long tells those that do not.
const STREAM_END_DELAY: Duration = Duration::from_millis(500);
const MAX_NOTICE_WIDTH: usize = 4000;

impl Workspace {
    /// Has the job's agent answer the turn, until the answer ends or `stop` is cancelled.
    pub(super) async fn ask_agent(
        &self,
        job: &Job,
        journal: &mut Journal<'_>,
        stop: &CancellationToken,
    ) -> Result<(), Failure> {
        let agent = self.agent(&job.context.agent)?;
        let reply = match &job.start {
            Start::New(_) => self.reply_parts(job, journal.fold.question()).await?,
            Start::Resume(_) => None,
        };
        let mut exchange = Exchange {
            agent: &agent,
            journal,
            connection: None,
            last_snapshot: Snapshot::new(Arc::default()),
        };
        let outcome = match job.start {
            Start::New(_) => {
                stop.run_until_cancelled(exchange.ask(reply, job.streaming))
                    .await
            }
            Start::Resume(_) => stop.run_until_cancelled(exchange.resume()).await,
        };
        if let Some(connection) = &exchange.connection {
            self.cache_card(&job.context.agent, connection.card.clone());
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
    pub connection: Option<Arc<Connection>>,
    pub last_snapshot: Snapshot,
}

/// How the answer to a question is received.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Stream,
    /// The call returns at once with a task, which can be stopped and resumed, and is polled.
    Poll,
    /// The call returns when the task has ended.
    Block,
}

impl Mode {
    fn choose(connection: &Connection, question: &Question, wants_stream: bool) -> Self {
        // To a reply, a poll could answer with the task still waiting as it was, which cannot be
        // told from its asking again.
        let is_reply = !question.thread.task_id.is_empty();
        if !wants_stream {
            Self::Block
        } else if connection.card.capabilities.streaming {
            Self::Stream
        } else if connection.client.dialect().has_task_routes() && !is_reply {
            Self::Poll
        } else {
            Self::Block
        }
    }
}

impl Exchange<'_, '_> {
    /// A `reply` to a prompt is sent in place of the question's own parts.
    async fn ask(&mut self, reply: Option<Vec<Part>>, wants_stream: bool) -> Result<(), Failure> {
        let agent = self.agent;
        let mut question = self.journal.fold.question().clone();
        if reply.is_some() {
            // A task that asks with data takes data for an answer, whatever its card lists.
            question.attachments.retain(|attached| !attached.is_data());
        }
        if let Err(limit) = limits::QUESTION.check(question.text.len()) {
            let message = format!("The question is {limit}.");
            return Err(Failure::new(Fault::Setup, message, ""));
        }

        let connection = self.retry_while_busy(|| agent.connect()).await;
        let connection = connection.map_err(|error| agent.explain(error))?;
        let mode = Mode::choose(&connection, &question, wants_stream);
        let mut request = agent
            .request(&connection.card, &question, mode == Mode::Block)
            .await?;
        if let Some(parts) = reply {
            request.message.parts = parts;
        }

        self.connection = Some(connection.clone());
        let (dialect, events) = match self.send(&connection, &request, mode).await {
            Ok(answer) => answer,
            Err(failure) if failure.fault == Fault::ForgottenTask => {
                return Err(self.explain_refused_reply(&connection, failure).await);
            }
            Err(failure) => return Err(failure),
        };
        let received = self.record_events(dialect, events).await;

        let fold = &self.journal.fold;
        if fold.is_over() || (received.is_ok() && !fold.state().is_running()) {
            return self.advise_on_failure();
        }
        let is_streamed = mode == Mode::Stream;
        let error = match received {
            Ok(()) if is_streamed => Error::Cut("the stream ended before the task did".into()),
            Ok(()) => Error::Cut("the agent answered before the task had ended".into()),
            Err(error) => error,
        };
        if matches!(error, Error::Cut(_) | Error::Silent(_))
            && connection.client.dialect().has_task_routes()
            && let Some(task) = fold.task().cloned()
        {
            self.follow(&connection, &task, is_streamed).await
        } else {
            Err(agent.explain(error.into()))
        }
    }

    /// Sends the question. Only a stream's status is sure to come before any work, so only a stream
    /// is asked for again when the agent is busy.
    async fn send(
        &mut self,
        connection: &Connection,
        request: &Request,
        mode: Mode,
    ) -> Result<(Dialect, Events), Failure> {
        let agent = self.agent;
        let answer = if mode == Mode::Stream {
            self.retry_while_busy(|| agent.call(connection, Call::Stream(request)))
                .await
        } else {
            agent.call(connection, Call::Send(request)).await
        };
        answer.map_err(|error| {
            let is_busy = matches!(&error, CallError::Theirs(error) if error.has_code(&[429, 503]));
            let mut failure = agent.explain_question(error, &self.journal.fold.question().thread);
            if is_busy && mode != Mode::Stream {
                failure.advice += " Its query may have run, so it was not sent again.";
            }
            failure
        })
    }

    /// Gives a turn that was refused inside its answer the advice that it would have had before.
    fn advise_on_failure(&self) -> Result<(), Failure> {
        let fold = &self.journal.fold;
        if fold.state() != State::Failed {
            return Ok(());
        }
        let (message, advice) = match fold.refusal() {
            Some(refusal) => (
                refusal.to_string(),
                self.agent.advice_for_late_refusal(refusal),
            ),
            None => {
                let reason = fold.status_text();
                let advice = self.agent.advice_for_failed_task(&reason);
                (reason, advice)
            }
        };
        match advice {
            Some(advice) => Err(Failure::new(Fault::Other, message, advice)),
            None => Ok(()),
        }
    }

    /// Makes a call that starts no work before its status, waiting out a 429 or 503.
    async fn retry_while_busy<T, F>(&mut self, call: impl Fn() -> F) -> Result<T, CallError>
    where
        F: Future<Output = Result<T, CallError>>,
    {
        for retries in 0..MAX_BUSY_RETRIES {
            let refusal = match call().await {
                Err(CallError::Theirs(Error::Refused(refusal)))
                    if refusal.is_busy() && refusal.retry_after <= Some(MAX_BUSY_WAIT) =>
                {
                    refusal
                }
                outcome => return outcome,
            };
            let backoff = Duration::from_secs(1 << retries);
            // While we wait, the question is known not to be with the agent.
            let connection = self.connection.take();
            self.count_down(refusal.code, refusal.retry_after.unwrap_or(backoff))
                .await;
            self.connection = connection;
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
        while self.journal.fold.expects_events() {
            let next = if self.journal.fold.awaits_sign_in() {
                self.next_event_after_sign_in(&mut events).await
            } else {
                self.next_event(&mut events).await
            };
            let Some(text) = next else {
                break;
            };
            let text = Arc::new(text?);
            self.journal.record(TurnRecord::Event { dialect, text });
            limits::TURN.check(self.journal.fold.weight())?;
        }
        Ok(())
    }

    /// Waits for the task to go on, and meanwhile says what the agent wants the user to do.
    async fn next_event_after_sign_in(
        &mut self,
        events: &mut Events,
    ) -> Option<Result<String, Error>> {
        if let Ok(event) = timeout(STREAM_END_DELAY, events.next()).await {
            return event;
        }
        let notice = format!(
            "Waiting for you to sign in. {}",
            self.journal.fold.status_text()
        );
        self.journal
            .pause(Some(&text::clip(notice.trim_end(), MAX_NOTICE_WIDTH)))
            .await;
        let event = events.next().await;
        self.journal.pause(None).await;
        event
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
