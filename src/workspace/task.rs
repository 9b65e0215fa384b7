//! The routes of a task that is under way: following it once its stream is lost, and cancelling it.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use tokio::time::{sleep, timeout};

use super::exchange::Exchange;
use crate::a2a::{Call, Error, Events};
use crate::agent::{Link, Trouble};
use crate::conversation::{Failure, Fault, State, TaskId, TurnRecord};
use crate::limits;

/// How many calls in a row may fail before a lost task is given up.
const MAX_FAILED_POLLS: u32 = 5;
const FIRST_POLL_INTERVAL: Duration = Duration::from_millis(200);
const MAX_POLL_INTERVAL: Duration = Duration::from_secs(3);
const CANCEL_TIMEOUT: Duration = Duration::from_secs(5);
const RECONNECTING: &str = "Reconnecting to the task";

impl Exchange<'_, '_> {
    pub async fn resume(&mut self) -> Result<(), Failure> {
        let fold = &self.journal.fold;
        let task = match fold.task() {
            Some(task) if fold.is_resumable() => task.clone(),
            _ => return Ok(()),
        };
        self.journal.record(TurnRecord::Resumed);
        self.journal.pause(Some(RECONNECTING)).await;
        let link = self.agent.link().await.map_err(|error| Failure {
            fault: Fault::Cut,
            ..self.agent.explain(error)
        })?;
        self.link = Some(link.clone());
        self.follow(&link, &task, true).await
    }

    /// Follows a task that we have no stream for, by subscribing where we can and by polling in any
    /// case. A subscription does not replay what was missed, so a snapshot always has the last word.
    pub async fn follow(
        &mut self,
        link: &Link,
        task: &TaskId,
        wants_stream: bool,
    ) -> Result<(), Failure> {
        let can_subscribe = wants_stream && link.card.capabilities.streaming;
        let mut failures = 0;
        let mut interval = FIRST_POLL_INTERVAL;
        self.journal
            .pause(wants_stream.then_some(RECONNECTING))
            .await;
        loop {
            match self.fetch_snapshot(link, Call::Get(task.as_str())).await {
                Ok(()) if self.journal.fold.is_over() => return Ok(()),
                Ok(()) => failures = 0,
                Err(error) if is_transient(&error) && failures < MAX_FAILED_POLLS => failures += 1,
                Err(error @ Trouble::Theirs(Error::TooBig(_))) => {
                    return Err(self.agent.explain(error));
                }
                Err(error) => return Err(self.explain_lost_task(error)),
            }
            let is_failing = failures > 0;
            self.journal.pause(is_failing.then_some(RECONNECTING)).await;
            if can_subscribe && !is_failing {
                self.subscribe(link, task, interval * 10).await;
                if self.journal.fold.is_over() {
                    // The task has ended whether or not its last snapshot can be had.
                    let _ = self.fetch_snapshot(link, Call::Get(task.as_str())).await;
                    return Ok(());
                }
                self.journal.pause(None).await;
            }
            sleep(interval).await;
            interval = (interval * 2).min(MAX_POLL_INTERVAL);
        }
    }

    fn explain_lost_task(&self, error: Trouble) -> Failure {
        let cause = self.agent.explain(error).message;
        Failure::new(
            Fault::Cut,
            format!("The answer broke off, and its task cannot be fetched. {cause}"),
            "What arrived is kept. The task may still be running, so the question was not sent again.",
        )
    }

    /// Listens until the task ends or has been silent for `idle_timeout`, since some servers keep a
    /// dead subscription open. A subscription that fails is no loss, because polling goes on.
    async fn subscribe(&mut self, link: &Link, task: &TaskId, idle_timeout: Duration) {
        let call = self.agent.call(link, Call::Subscribe(task.as_str()));
        if let Ok(Ok((dialect, events))) = timeout(idle_timeout, call).await {
            let events = until_idle(events, idle_timeout);
            let _ = self.record_events(dialect, events).await;
        }
    }

    /// Makes a call whose answer is the task as it stands, and records that if it has changed.
    async fn fetch_snapshot(&mut self, link: &Link, call: Call<'_>) -> Result<(), Trouble> {
        let (dialect, mut events) = self.agent.call(link, call).await?;
        if let Some(text) = events.next().await.transpose()?
            && text != *self.last_snapshot
        {
            let text = Arc::new(text);
            self.last_snapshot = text.clone();
            self.journal.record(TurnRecord::Event { dialect, text });
        }
        let weight = self.journal.fold.weight();
        limits::TURN.check(weight).map_err(Error::from)?;
        Ok(())
    }

    /// Cancels the task where the dialect can, and records what became of it.
    pub async fn stop(&mut self) {
        let task = self.journal.fold.task().cloned();
        let note = match (self.link.clone(), task) {
            (None, None) => "The question was not sent.",
            (Some(link), Some(task)) if link.client.dialect().has_task_routes() => {
                self.cancel(&link, &task).await
            }
            _ => {
                "The agent cannot be told to stop, so the query may still be running and be billed."
            }
        };
        self.journal.record(TurnRecord::Stopped(note.into()));
    }

    /// Asks the agent to cancel the task, and says what came of that.
    async fn cancel(&mut self, link: &Link, task: &TaskId) -> &'static str {
        self.journal.pause(Some("Cancelling the task")).await;
        let call = self.fetch_snapshot(link, Call::Cancel(task.as_str()));
        // The task's state tells whether the call worked.
        let _ = timeout(CANCEL_TIMEOUT, call).await;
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
fn is_transient(error: &Trouble) -> bool {
    let Trouble::Theirs(error) = error else {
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
