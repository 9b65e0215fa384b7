//! A running turn's records on their way to the fold, the screen and the store.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::time::Instant;

use super::{Workspace, lock};
use crate::artifact::{Reader, Turn};
use crate::conversation::{Fold, State, TurnLog, TurnRecord};
use crate::store::{self, Batch, ContextInfo, Outcome, Placed};

const FRAME: Duration = Duration::from_millis(16);
/// A killed process loses at most this much of an answer, plus the write that was under way.
const SAVE_INTERVAL: Duration = Duration::from_millis(100);
/// With this many unsaved bytes a write starts at once, and the stream waits for the one before.
const MAX_BACKLOG: usize = 2 << 20;

/// What the owner of a running turn is told.
#[derive(Clone, Debug)]
pub enum Progress {
    /// The question is saved, at this index in its context.
    Placed(usize),
    Turn(Arc<Turn>),
    /// What askgrid is waiting for, when that is not simply the answer.
    Waiting(Option<String>),
    /// The store refused. The turn goes on, and stays in memory.
    Unsaved(String),
}

pub(super) type Reporter<'a> = &'a mut (dyn FnMut(Progress) + Send);

pub(super) struct Journal<'a> {
    workspace: &'a Workspace,
    context: &'a ContextInfo,
    report: Reporter<'a>,
    pub fold: Fold,
    reader: Reader,
    started: Instant,
    /// When the screen may next be sent a reading.
    show_at: Instant,
    has_unshown_records: bool,
    /// The turn's row in the store. There is none if the store refused the question.
    row: Option<Placed>,
    save_at: Instant,
    /// The records that no write has taken yet.
    pending: Vec<TurnRecord>,
    /// The fold's weight when the last write began.
    saved_weight: usize,
    write: Option<Write>,
    is_refused: bool,
}

/// A write that is under way. Its records are kept in case it fails.
struct Write {
    outcome: Outcome<()>,
    records: Vec<TurnRecord>,
}

impl<'a> Journal<'a> {
    pub fn new(
        workspace: &'a Workspace,
        context: &'a ContextInfo,
        fold: Fold,
        elapsed: Duration,
        report: Reporter<'a>,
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
            has_unshown_records: false,
            row: None,
            save_at: now,
            pending: Vec::new(),
            saved_weight: 0,
            write: None,
            is_refused: false,
        }
    }

    /// Takes note of where the store put the question, or of why it did not.
    pub fn set_row(&mut self, row: store::Result<Placed>) {
        match row {
            Ok(row) => {
                self.row = Some(row);
                (self.report)(Progress::Placed(row.place));
            }
            Err(error) => self.report_refusal(&error),
        }
    }

    pub fn record(&mut self, record: TurnRecord) {
        self.fold.push(&record);
        self.pending.push(record);
        self.has_unshown_records = true;
    }

    /// When [`Self::flush`] next has something to do.
    pub fn next_flush(&self) -> Option<Instant> {
        let show_at = self.has_unshown_records.then_some(self.show_at);
        if !self.has_records_to_save() {
            return show_at;
        }
        if self.is_behind() {
            return Some(self.started);
        }
        Some(self.save_at.min(show_at.unwrap_or(self.save_at)))
    }

    /// Shows and saves what is due.
    pub async fn flush(&mut self) {
        let now = Instant::now();
        if self.is_behind() {
            self.wait_for_write().await;
        } else if let Some(write) = &mut self.write
            && let Some(outcome) = (&mut write.outcome).now_or_never()
        {
            self.end_write(outcome);
        }
        if self.is_behind() || now >= self.save_at {
            self.save_at = now + SAVE_INTERVAL;
            if self.write.is_none() && self.has_records_to_save() {
                self.start_write(self.running_state());
            }
        }
        if self.has_unshown_records && now >= self.show_at {
            self.show();
        }
    }

    /// Shows and saves everything so far, before a wait of unknown length.
    pub async fn pause(&mut self, reason: Option<&str>) {
        self.wait_for_write().await;
        self.show_at = self.started;
        self.save_at = self.started;
        self.flush().await;
        (self.report)(Progress::Waiting(reason.map(str::to_owned)));
    }

    /// Shows the end of the turn and saves the rest of it, trying once more a store that refused.
    pub async fn finish(mut self) -> Arc<Turn> {
        let turn = self.show();
        self.wait_for_write().await;
        self.is_refused = false;
        self.start_write(self.fold.state());
        self.wait_for_write().await;
        if let Some(row) = self.row
            && !self.is_refused
        {
            let turn = turn.clone();
            let writer = &self.workspace.writer;
            writer.run_detached(move |store| store.index(row, &turn));
        } else {
            let log = TurnLog {
                question: turn.question.clone(),
                records: self.pending,
                elapsed: self.started.elapsed(),
                is_live: false,
            };
            lock(&self.workspace.unsaved).push((self.context.context_id(), log));
        }
        turn
    }

    /// Reads the turn anew. A long reading is repeated less often, which keeps the time that a huge
    /// answer takes linear.
    fn show(&mut self) -> Arc<Turn> {
        let began = Instant::now();
        let turn = Arc::new(self.reader.read(&self.fold, self.started.elapsed()));
        self.show_at = Instant::now() + FRAME.max(began.elapsed() * 5);
        self.has_unshown_records = false;
        (self.report)(Progress::Turn(turn.clone()));
        turn
    }

    fn has_records_to_save(&self) -> bool {
        !self.pending.is_empty() && !self.is_refused
    }

    fn is_behind(&self) -> bool {
        self.fold.weight() > self.saved_weight + MAX_BACKLOG
    }

    /// The state to save before the last write. Only that one may say that the turn has ended,
    /// because saying so gives up our claim on the turn.
    fn running_state(&self) -> State {
        let state = self.fold.state();
        if state.is_running() {
            state
        } else {
            State::Working
        }
    }

    fn start_write(&mut self, state: State) {
        let Some(row) = self.row else {
            return;
        };
        let records = std::mem::take(&mut self.pending);
        let batch = Batch {
            records: records.clone(),
            state,
            elapsed: self.started.elapsed(),
        };
        let writer = &self.workspace.writer;
        let outcome = writer.run(move |store| store.save_batch(row, &batch));
        self.write = Some(Write { outcome, records });
        self.saved_weight = self.fold.weight();
    }

    async fn wait_for_write(&mut self) {
        if let Some(write) = &mut self.write {
            let outcome = (&mut write.outcome).await;
            self.end_write(outcome);
        }
    }

    fn end_write(&mut self, outcome: store::Result<()>) {
        let Some(write) = self.write.take() else {
            return;
        };
        if let Err(error) = outcome {
            self.pending.splice(..0, write.records);
            self.report_refusal(&error);
        }
    }

    fn report_refusal(&mut self, error: &store::Error) {
        self.is_refused = true;
        (self.report)(Progress::Unsaved(error.to_string()));
    }
}
