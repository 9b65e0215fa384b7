//! The routes of a task that is under way: following it once its stream is lost, and cancelling it.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use tokio::time::{sleep, timeout};

use super::exchange::Exchange;
use crate::a2a::{Call, Error};
use crate::agent::{Link, Trouble};
use crate::conversation::{Failure, Fault, Record, State};
use crate::limits;

/// Calls in a row that may fail before a lost task is given up.
const RECOVERY_TRIES: u32 = 5;
const FIRST_WAIT: Duration = Duration::from_millis(200);
const LONGEST_WAIT: Duration = Duration::from_secs(3);
const CANCEL_PATIENCE: Duration = Duration::from_secs(5);

fn may_pass(trouble: &Trouble) -> bool {
    let Trouble::Theirs(error) = trouble else {
        return false;
    };
    matches!(error, Error::Unreachable { .. } | Error::Cut(_))
        || error.has_code(&[429, 502, 503, 504])
}

impl Exchange<'_, '_> {
    pub async fn resume(&mut self) -> Result<(), Failure> {
        if !self.journal.fold.is_resumable() {
            return Ok(());
        }
        self.journal.record(Record::Resumed);
        self.journal
            .pause(Some("Reconnecting to the task".into()))
            .await;
        let link = self.agent.link().await.map_err(|trouble| Failure {
            fault: Fault::Cut,
            ..self.agent.explain(trouble)
        })?;
        self.link = Some(link.clone());
        self.follow(&link, true).await
    }

    /// Follows a task that we have no stream for: by subscribing where we can, and by asking for it in any case.
    /// A subscription does not replay what was missed, so the task's own snapshot always has the last word.
    pub async fn follow(&mut self, link: &Link, streams: bool) -> Result<(), Failure> {
        let task = self.journal.fold.task_id().to_owned();
        let (mut failures, mut wait) = (0, FIRST_WAIT);
        self.journal
            .pause(streams.then(|| "Reconnecting to the task".into()))
            .await;
        loop {
            match self.fetch(link, Call::Get(&task)).await {
                Ok(()) if self.journal.fold.is_over() => return Ok(()),
                Ok(()) => failures = 0,
                Err(trouble) if may_pass(&trouble) && failures < RECOVERY_TRIES => failures += 1,
                Err(trouble @ Trouble::Theirs(Error::TooBig(_))) => {
                    return Err(self.agent.explain(trouble));
                }
                Err(trouble) => return Err(self.lost(trouble)),
            }
            self.journal
                .pause((failures > 0).then(|| "Reconnecting to the task".into()))
                .await;
            if streams && failures == 0 && link.card.capabilities.streaming {
                self.subscribe(link, &task, wait * 10).await;
                if self.journal.fold.is_over() {
                    let _ = self.fetch(link, Call::Get(&task)).await;
                    return Ok(());
                }
                self.journal.pause(None).await;
            }
            sleep(wait).await;
            wait = (wait * 2).min(LONGEST_WAIT);
        }
    }

    fn lost(&self, trouble: Trouble) -> Failure {
        let cause = self.agent.explain(trouble).message;
        let message = format!("The answer broke off, and its task cannot be fetched. {cause}");
        let advice = "What arrived is kept. The task may still be running, so the question was not sent again.";
        Failure::new(Fault::Cut, message, advice)
    }

    /// Listens until the task ends or is `quiet` for that long: some servers keep a dead subscription open.
    async fn subscribe(&mut self, link: &Link, task: &str, quiet: Duration) {
        let Ok(Ok((dialect, events))) =
            timeout(quiet, self.agent.call(link, Call::Subscribe(task))).await
        else {
            return;
        };
        let lively = stream::unfold(events, move |mut events| async move {
            Some((timeout(quiet, events.next()).await.ok()??, events))
        });
        let _ = self.drain((dialect, lively.boxed())).await;
    }

    /// Makes a call whose answer is the task as it stands.
    async fn fetch(&mut self, link: &Link, call: Call<'_>) -> Result<(), Trouble> {
        let (dialect, mut events) = self.agent.call(link, call).await?;
        if let Some(text) = events
            .next()
            .await
            .transpose()?
            .filter(|text| *text != *self.snapshot)
        {
            self.snapshot = Arc::new(text);
            self.journal.record(Record::Event {
                dialect,
                text: self.snapshot.clone(),
            });
        }
        Ok(limits::TURN
            .check(self.journal.fold.weight())
            .map_err(Error::from)?)
    }

    /// Cancels the task where the dialect can, and records what became of it.
    pub async fn stop(&mut self) -> Result<(), Failure> {
        let task = self.journal.fold.task_id().to_owned();
        let note = match self.link.clone() {
            None if task.is_empty() => "The question was not sent.",
            Some(link) if link.client.dialect().has_task_routes() && !task.is_empty() => {
                self.journal.pause(Some("Cancelling the task".into())).await;
                let _ = timeout(CANCEL_PATIENCE, self.fetch(&link, Call::Cancel(&task))).await;
                match self.journal.fold.state() {
                    State::Cancelled => "The agent has cancelled the task.",
                    state if state.is_running() => {
                        "The agent did not confirm it, so the task may still be running."
                    }
                    _ => "The task had come to its end already.",
                }
            }
            _ => {
                "The agent cannot be told to stop, so the query may still be running and be billed."
            }
        };
        self.journal.record(Record::Stopped(note.into()));
        Ok(())
    }
}
