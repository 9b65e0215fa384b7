//! Running one turn: sending the question, and recording the answer as it arrives.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{FutureExt, StreamExt};
use tokio::time::{Instant, sleep, timeout_at};
use tokio_util::sync::CancellationToken;

use super::journal::{Journal, Progress};
use super::{Workspace, compute};
use crate::a2a::{Call, Dialect, Error, Events};
use crate::agent::{Agent, Link, Trouble};
use crate::artifact::{Turn, local};
use crate::conversation::{Failure, Fault, Fold, Kind, Log, Question, Record};
use crate::store::ContextInfo;
use crate::{files, limits, text};

/// How often a busy agent is waited for, and the longest that one wait may be.
const BUSY_TRIES: u32 = 4;
const LONGEST_WAIT: Duration = Duration::from_secs(120);

#[derive(Clone, Debug)]
pub struct Job {
    pub context: ContextInfo,
    pub start: Start,
    pub streaming: bool,
}

#[derive(Clone, Debug)]
pub enum Start {
    New(Question),
    /// Take up the interrupted turn at this place, without sending its question again.
    Resume(usize),
}

impl Workspace {
    /// Runs a turn until it ends or `stop` is cancelled. Returns nothing if there was no turn to take up.
    pub async fn run(
        &self,
        job: Job,
        stop: CancellationToken,
        mut report: impl FnMut(Progress) + Send,
    ) -> Option<Arc<Turn>> {
        let mut journal = match job.start.clone() {
            Start::New(mut question) => {
                if question.kind == Kind::Ask {
                    question.thread = question
                        .thread
                        .for_agent(&self.settings().profile(&job.context.agent).address);
                }
                let mut journal = Journal::new(
                    self,
                    &job.context,
                    Fold::new(question.clone()),
                    Duration::ZERO,
                    &mut report,
                );
                let context = job.context.clone();
                journal.place(
                    self.writer
                        .run(move |store| store.begin(&context, &question))
                        .await,
                );
                journal
            }
            Start::Resume(place) => {
                let id = job.context.id.clone();
                let (placed, log) = self
                    .writer
                    .run(move |store| store.reclaim(&id, place))
                    .await
                    .ok()??;
                let elapsed = Duration::from_millis(log.elapsed_ms);
                // The log is live only because we have just claimed it.
                let fold = Fold::replay(Log {
                    is_live: false,
                    ..log
                });
                let mut journal = Journal::new(self, &job.context, fold, elapsed, &mut report);
                journal.place(Ok(placed));
                journal
            }
        };
        let outcome = match journal.fold.question().kind {
            Kind::Ask => self.ask(&job, &mut journal, &stop).await,
            Kind::Sql | Kind::Load => {
                self.answer_locally(&job.context.id, &mut journal, &stop)
                    .await
            }
        };
        if let Err(failure) = outcome {
            tracing::debug!(fault = ?failure.fault, "the turn failed");
            journal.record(Record::Failure(failure));
        }
        Some(journal.finish().await)
    }

    async fn ask(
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
            snapshot: Arc::default(),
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
            None => exchange.stop().await,
        }
    }

    async fn answer_locally(
        &self,
        context: &str,
        journal: &mut Journal<'_>,
        stop: &CancellationToken,
    ) -> Result<(), Failure> {
        let Question { kind, text, .. } = journal.fold.question().clone();
        let failed = |error: anyhow::Error| match kind {
            Kind::Sql => Failure::new(Fault::Other, format!("The query failed: {error:#}"), ""),
            _ => Failure::new(Fault::Other, text::sentence(&error), ""),
        };
        let outcome = if kind == Kind::Sql {
            let logs = self
                .logs(context, 0..usize::MAX)
                .await
                .map_err(|error| failed(error.into()))?;
            let stop = stop.clone();
            compute(move || {
                local::query(logs.into_iter().map(Turn::from), &text, move || {
                    stop.is_cancelled()
                })
            })
            .await
        } else {
            let path = files::expand(&text);
            compute(move || {
                local::file(
                    &path.file_name().unwrap_or_default().to_string_lossy(),
                    &files::read(&path, limits::LOAD)?,
                )
            })
            .await
        };
        journal.record(if stop.is_cancelled() {
            Record::Stopped(String::new())
        } else {
            outcome.map_err(failed)?
        });
        Ok(())
    }
}

pub(super) struct Exchange<'a, 'b> {
    pub agent: &'a Agent,
    pub journal: &'a mut Journal<'b>,
    /// Set from the moment that the question may have left.
    pub link: Option<Arc<Link>>,
    /// The task as it was last fetched, so that a poll which finds no change records nothing.
    pub snapshot: Arc<String>,
}

impl Exchange<'_, '_> {
    async fn ask(&mut self, streaming: bool) -> Result<(), Failure> {
        let (agent, question) = (self.agent, self.journal.fold.question().clone());
        limits::QUESTION
            .check(question.text.len())
            .map_err(|limit| Failure::new(Fault::Setup, format!("The question is {limit}."), ""))?;
        let link = self
            .patiently(|| agent.link())
            .await
            .map_err(|trouble| agent.explain(trouble))?;
        let streams = streaming && link.card.capabilities.streaming;
        let request = agent.request(&link.card, &question, !streams).await?;
        let call = if streams {
            Call::Stream(&request)
        } else {
            Call::Send(&request)
        };
        self.link = Some(link.clone());
        let answer = self
            .patiently(|| agent.call(&link, call))
            .await
            .map_err(|trouble| agent.explain_question(trouble, &question.thread))?;
        let error = match self.drain(answer).await {
            Ok(()) if !self.journal.fold.state().is_running() => return Ok(()),
            _ if self.journal.fold.is_over() => return Ok(()),
            Ok(()) if streams => Error::Cut("the stream ended before the task did".into()),
            Ok(()) => Error::Cut("the agent answered before the task had ended".into()),
            Err(error) => error,
        };
        let is_recoverable = matches!(error, Error::Cut(_) | Error::Silent(_))
            && link.client.dialect().has_task_routes();
        if is_recoverable && !self.journal.fold.task_id().is_empty() {
            self.follow(&link, streams).await
        } else {
            Err(agent.explain(error.into()))
        }
    }

    /// Makes a call, waiting out a 429 or 503. Those come before any work, so trying again runs nothing twice.
    async fn patiently<T, F: Future<Output = Result<T, Trouble>>>(
        &mut self,
        call: impl Fn() -> F,
    ) -> Result<T, Trouble> {
        for tries in 0..BUSY_TRIES {
            let (code, wait) = match call().await {
                Err(Trouble::Theirs(Error::Refused(refusal)))
                    if refusal.is_busy() && refusal.retry_after <= Some(LONGEST_WAIT) =>
                {
                    (
                        refusal.code,
                        refusal
                            .retry_after
                            .unwrap_or(Duration::from_secs(1 << tries)),
                    )
                }
                outcome => return outcome,
            };
            // While we wait, the question is known not to be with the agent.
            let link = self.link.take();
            for left in (1..=wait.as_millis().div_ceil(1000)).rev() {
                self.journal
                    .pause(Some(format!(
                        "The agent is busy ({code}); trying again in {left} s"
                    )))
                    .await;
                sleep(Duration::from_secs(1)).await;
            }
            self.journal.pause(None).await;
            self.link = link;
        }
        call().await
    }

    /// Records events until the turn is over or they run out.
    pub async fn drain(&mut self, (dialect, mut events): (Dialect, Events)) -> Result<(), Error> {
        while !self.journal.fold.is_over() {
            let next = match self.journal.due() {
                Some(due) if Instant::now() >= due => None,
                // A timer is set only when there is really something to wait for.
                Some(due) => match events.next().now_or_never() {
                    None => timeout_at(due, events.next()).await.ok(),
                    ready => ready,
                },
                None => Some(events.next().await),
            };
            match next {
                None => self.journal.flush().await,
                Some(None) => break,
                Some(Some(text)) => {
                    self.journal.record(Record::Event {
                        dialect,
                        text: text?.into(),
                    });
                    limits::TURN.check(self.journal.fold.weight())?;
                }
            }
        }
        Ok(())
    }
}
