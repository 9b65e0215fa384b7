//! The routes of a task that is under way: following it once its stream is lost, and cancelling it.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use tokio::time::{Instant, sleep, timeout};

use super::exchange::Exchange;
use crate::a2a::{Call, Error, Event, Events};
use crate::agent::{CallError, Connection};
use crate::conversation::{Failure, Fault, State, TaskId, TurnRecord};
use crate::limits;

/// How many calls in a row may fail before a lost task is given up.
const MAX_FAILED_POLLS: u32 = 5;
const FIRST_POLL_INTERVAL: Duration = Duration::from_millis(200);
const MAX_POLL_INTERVAL: Duration = Duration::from_secs(3);
const BRIEF_CALL_TIMEOUT: Duration = Duration::from_secs(5);
const RECONNECTING: &str = "Reconnecting to the task";

/// The task as it was last fetched, so that a poll which finds no change records nothing.
pub(super) struct Snapshot {
    text: Arc<String>,
    changed_at: Instant,
}

impl Snapshot {
    pub fn new(text: Arc<String>) -> Self {
        Self {
            text,
            changed_at: Instant::now(),
        }
    }
}

impl Exchange<'_, '_> {
    pub async fn resume(&mut self) -> Result<(), Failure> {
        let fold = &self.journal.fold;
        let task = match fold.task() {
            Some(task) if fold.is_resumable() => task.clone(),
            _ => return Ok(()),
        };
        self.journal.record(TurnRecord::Resumed);
        self.journal.pause(Some(RECONNECTING)).await;
        let connection = self.agent.connect().await.map_err(|error| Failure {
            fault: self.fault_of_lost_task(),
            ..self.agent.explain(error)
        })?;
        self.connection = Some(connection.clone());
        self.follow(&connection, &task, true).await
    }

    /// Follows a task that we have no stream for, by subscribing where we can and by polling in any
    /// case. A subscription does not replay what was missed, so a snapshot always has the last
    /// word.
    pub async fn follow(
        &mut self,
        connection: &Connection,
        task: &TaskId,
        wants_stream: bool,
    ) -> Result<(), Failure> {
        let can_subscribe = wants_stream && connection.card.capabilities.streaming;
        let mut failures = 0;
        let mut interval = FIRST_POLL_INTERVAL;
        self.journal
            .pause(wants_stream.then_some(RECONNECTING))
            .await;
        loop {
            match self
                .fetch_snapshot(connection, Call::Get(task.as_str()))
                .await
            {
                Ok(()) if self.journal.fold.is_over() => return Ok(()),
                Ok(()) => failures = 0,
                Err(error) if is_transient(&error) && failures < MAX_FAILED_POLLS => failures += 1,
                Err(error @ CallError::Theirs(Error::TooBig(_))) => {
                    return Err(self.agent.explain(error));
                }
                Err(error) => return Err(self.explain_lost_task(error)),
            }
            let idle_timeout = connection.client.idle_timeout();
            if !can_subscribe && self.last_snapshot.changed_at.elapsed() > idle_timeout {
                return Err(self.agent.explain(Error::Silent(idle_timeout).into()));
            }

            let is_failing = failures > 0;
            self.journal.pause(is_failing.then_some(RECONNECTING)).await;
            if can_subscribe && !is_failing {
                self.subscribe(connection, task, interval * 10).await;
                if self.journal.fold.is_over() {
                    // The task has ended whether or not its last snapshot can be had.
                    self.fetch_snapshot(connection, Call::Get(task.as_str()))
                        .await
                        .ok();
                    // One that waited for a sign-in may have gone on since.
                    if self.journal.fold.is_over() {
                        return Ok(());
                    }
                }
                self.journal.pause(None).await;
            }
            sleep(interval).await;
            interval = (interval * 2).min(MAX_POLL_INTERVAL);
        }
    }

    /// Servers refuse a reply of the wrong form with the same codes as one to a task that is gone,
    /// so the task itself is asked which it was.
    pub async fn explain_refused_reply(
        &mut self,
        connection: &Connection,
        failure: Failure,
    ) -> Failure {
        if !connection.client.dialect().has_task_routes() {
            return failure;
        }
        let agent = self.agent;
        let task = &self.journal.fold.question().thread.task_id;
        let fetch_state = async {
            let (dialect, mut events) = agent.call(connection, Call::Get(task)).await.ok()?;
            match dialect.read(&events.next().await?.ok()?).ok()? {
                Event::Task(task) => Some(State::from(task.status.state)),
                _ => None,
            }
        };
        match timeout(BRIEF_CALL_TIMEOUT, fetch_state).await {
            Ok(Some(state)) if state.is_waiting() => Failure::new(
                Fault::Other,
                failure.message,
                "The task still waits for a reply.",
            ),
            _ => failure,
        }
    }

    /// Losing touch with a task leaves its turn as it was: waiting for a sign-in, or interrupted.
    fn fault_of_lost_task(&self) -> Fault {
        if self.journal.fold.awaits_sign_in() {
            Fault::SignIn
        } else {
            Fault::Cut
        }
    }

    fn explain_lost_task(&self, error: CallError) -> Failure {
        let cause = self.agent.explain(error).message;
        Failure::new(
            self.fault_of_lost_task(),
            format!("The answer broke off, and its task cannot be fetched. {cause}"),
            "What arrived is kept. The task may still be running, so the question was not sent \
             again.",
        )
    }

    /// Listens until the task ends or has been silent for `idle_timeout`, since some servers keep a
    /// dead subscription open. A subscription that fails is no loss, because polling goes on.
    async fn subscribe(&mut self, connection: &Connection, task: &TaskId, idle_timeout: Duration) {
        let call = self.agent.call(connection, Call::Subscribe(task.as_str()));
        if let Ok(Ok((dialect, events))) = timeout(idle_timeout, call).await {
            let events = until_idle(events, idle_timeout);
            self.record_events(dialect, events).await.ok();
        }
    }

    /// Makes a call whose answer is the task as it stands, and records that if it has changed.
    async fn fetch_snapshot(
        &mut self,
        connection: &Connection,
        call: Call<'_>,
    ) -> Result<(), CallError> {
        let (dialect, mut events) = self.agent.call(connection, call).await?;
        if let Some(text) = events.next().await.transpose()?
            && text != *self.last_snapshot.text
        {
            let text = Arc::new(text);
            self.last_snapshot = Snapshot::new(text.clone());
            self.journal.record(TurnRecord::Event { dialect, text });
        }
        let weight = self.journal.fold.weight();
        limits::TURN.check(weight).map_err(Error::from)?;
        Ok(())
    }

    /// Cancels the task where the dialect can, and records what became of it.
    pub async fn stop(&mut self) {
        let fold = &self.journal.fold;
        if fold.awaits_sign_in() {
            // Only the listening stops. The task still takes a reply, and can be resumed.
            return;
        }
        // A reply that is with the agent belongs to its task, even before any event has said so.
        let replied_to = match self.connection {
            Some(_) => TaskId::new(&fold.question().thread.task_id),
            None => None,
        };
        let task = fold.task().cloned().or(replied_to);
        let note = match (self.connection.clone(), task) {
            (None, None) => "The question was not sent.",
            (Some(connection), Some(task)) if connection.client.dialect().has_task_routes() => {
                self.cancel(&connection, &task).await
            }
            _ => {
                "The agent cannot be told to stop, so the query may still be running and be billed."
            }
        };
        self.journal.record(TurnRecord::Stopped(note.into()));
    }

    /// Asks the agent to cancel the task, and says what came of that.
    async fn cancel(&mut self, connection: &Connection, task: &TaskId) -> &'static str {
        self.journal.pause(Some("Cancelling the task")).await;
        let call = self.fetch_snapshot(connection, Call::Cancel(task.as_str()));
        // The task's state tells whether the call worked.
        timeout(BRIEF_CALL_TIMEOUT, call).await.ok();
        match self.journal.fold.state() {
            State::Cancelled => "The agent has cancelled the task.",
            state if state.is_running() => {
                "The agent did not confirm it, so the task may still be running."
            }
            _ => "The task had come to its end already.",
        }
    }
}

/// Whether the same call may succeed a little later.
fn is_transient(error: &CallError) -> bool {
    let CallError::Theirs(error) = error else {
        return false;
    };
    matches!(error, Error::Unreachable { .. } | Error::Cut(_))
        || error.has_code(&[429, 502, 503, 504])
}

/// The events, up to the first wait that is longer than `idle_timeout`.
fn until_idle(events: Events, idle_timeout: Duration) -> Events {
    let next = move |mut events: Events| async move {
        let event = timeout(idle_timeout, events.next()).await.ok()??;
        Some((event, events))
    };
    stream::unfold(events, next).boxed()
}
