//! A running turn's records on their way to the fold, the screen and the store.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::time::Instant;

use super::{Workspace, lock};
use crate::artifact::{Reader, Turn};
use crate::conversation::{Fold, Log, Record, State};
use crate::store::{self, ContextInfo, Entry, Outcome, Placed};

const FRAME: Duration = Duration::from_millis(16);
/// A killed process loses at most this much of an answer, plus the write that was under way.
const SAVE_INTERVAL: Duration = Duration::from_millis(100);
/// Unsaved bytes at which a write starts at once, and the stream waits for the one before.
const BACKLOG: usize = 2 << 20;

/// What the owner of a running turn is told.
#[derive(Clone, Debug)]
pub enum Progress {
    /// The question is saved, at this place in its context.
    Placed(usize),
    Turn(Arc<Turn>),
    /// What askgrid is waiting for, when that is not simply the answer.
    Waiting(Option<String>),
    /// The store refused. The turn goes on, and stays in memory.
    Unsaved(String),
}

pub(super) struct Journal<'a> {
    workspace: &'a Workspace,
    context: &'a ContextInfo,
    pub report: &'a mut (dyn FnMut(Progress) + Send),
    pub fold: Fold,
    reader: Reader,
    started: Instant,
    /// When the screen is next due a reading, and whether there is anything new for it.
    show_at: Instant,
    is_stale: bool,
    /// Missing if the store refused the question.
    placed: Option<Placed>,
    save_at: Instant,
    pending: Vec<Record>,
    saved_weight: usize,
    writing: Option<(Outcome<()>, Vec<Record>)>,
    is_refused: bool,
}

impl<'a> Journal<'a> {
    pub fn new(
        workspace: &'a Workspace,
        context: &'a ContextInfo,
        fold: Fold,
        elapsed: Duration,
        report: &'a mut (dyn FnMut(Progress) + Send),
    ) -> Self {
        let now = Instant::now();
        Self {
            workspace,
            context,
            report,
            fold,
            reader: Reader::default(),
            started: now.checked_sub(elapsed).unwrap_or(now),
            show_at: now,
            is_stale: false,
            placed: None,
            save_at: now,
            pending: Vec::new(),
            saved_weight: 0,
            writing: None,
            is_refused: false,
        }
    }

    pub fn place(&mut self, placed: store::Result<Placed>) {
        match placed {
            Ok(placed) => (self.report)(Progress::Placed(self.placed.insert(placed).place)),
            Err(error) => self.refused(&error),
        }
    }

    fn refused(&mut self, error: &store::Error) {
        self.is_refused = true;
        (self.report)(Progress::Unsaved(error.to_string()));
    }

    pub fn record(&mut self, record: Record) {
        self.fold.apply(&record);
        self.pending.push(record);
        self.is_stale = true;
    }

    /// When [`Self::flush`] next has something to do.
    pub fn due(&self) -> Option<Instant> {
        let save_at = if self.is_behind() {
            self.started
        } else {
            self.save_at
        };
        let wants_saving = !self.pending.is_empty() && !self.is_refused;
        self.is_stale
            .then_some(self.show_at)
            .into_iter()
            .chain(wants_saving.then_some(save_at))
            .min()
    }

    fn is_behind(&self) -> bool {
        self.fold.weight() > self.saved_weight + BACKLOG
    }

    /// Shows and saves what is due.
    pub async fn flush(&mut self) {
        let now = Instant::now();
        if self.is_behind() {
            self.settle().await;
        } else if let Some(outcome) = self
            .writing
            .as_mut()
            .and_then(|(write, _)| write.now_or_never())
        {
            self.written(outcome);
        }
        if self.is_behind() || now >= self.save_at {
            self.save_at = now + SAVE_INTERVAL;
            if self.writing.is_none() && !self.is_refused && !self.pending.is_empty() {
                self.write(false);
            }
        }
        if self.is_stale && now >= self.show_at {
            self.show();
        }
    }

    /// Shows and saves everything so far, before a wait of unknown length.
    pub async fn pause(&mut self, reason: Option<String>) {
        self.settle().await;
        (self.show_at, self.save_at) = (self.started, self.started);
        self.flush().await;
        (self.report)(Progress::Waiting(reason));
    }

    /// Reads the turn anew. A long reading is repeated less often, which keeps a huge answer linear in time.
    fn show(&mut self) -> Arc<Turn> {
        let began = Instant::now();
        let turn = Arc::new(self.reader.read(&self.fold, self.started.elapsed()));
        (self.show_at, self.is_stale) = (Instant::now() + FRAME.max(began.elapsed() * 5), false);
        (self.report)(Progress::Turn(turn.clone()));
        turn
    }

    fn write(&mut self, is_last: bool) {
        let Some(placed) = self.placed else { return };
        // Only the last write may say that the turn has ended, because that gives up our claim on it.
        let state = Some(self.fold.state())
            .filter(|state| is_last || state.is_running())
            .unwrap_or(State::Working);
        let entry = Entry {
            records: self.pending.clone(),
            state,
            elapsed_ms: self.elapsed_ms(),
        };
        self.writing = Some((
            self.workspace
                .writer
                .run(move |store| store.append(placed, &entry)),
            std::mem::take(&mut self.pending),
        ));
        self.saved_weight = self.fold.weight();
    }

    fn elapsed_ms(&self) -> u64 {
        u64::try_from(self.started.elapsed().as_millis()).unwrap_or(u64::MAX)
    }

    async fn settle(&mut self) {
        if let Some((write, _)) = &mut self.writing {
            let outcome = write.await;
            self.written(outcome);
        }
    }

    fn written(&mut self, outcome: store::Result<()>) {
        if let (Some((_, records)), Err(error)) = (self.writing.take(), outcome) {
            self.pending.splice(..0, records);
            self.refused(&error);
        }
    }

    /// Shows the end of the turn and saves the rest of it, trying once more a store that refused.
    pub async fn finish(mut self) -> Arc<Turn> {
        let turn = self.show();
        self.settle().await;
        self.is_refused = self.placed.is_none();
        self.write(true);
        self.settle().await;
        match self.placed.filter(|_| !self.is_refused) {
            Some(placed) => {
                let turn = turn.clone();
                drop(
                    self.workspace
                        .writer
                        .run(move |store| store.index(placed, &turn)),
                );
            }
            None => {
                let log = Log {
                    question: turn.question.clone(),
                    elapsed_ms: self.elapsed_ms(),
                    records: self.pending,
                    is_live: false,
                };
                lock(&self.workspace.unsaved).push((self.context.id.clone(), log));
            }
        }
        turn
    }
}
