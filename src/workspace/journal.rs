//! A running turn's records on their way to the fold, the screen and the store.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::time::Instant;

use super::{Workspace, lock};
use crate::artifact::{Reader, Turn};
use crate::conversation::{Fold, LocalResult, State, TurnIndex, TurnRecord};
use crate::store::{self, Batch, OpenTurn, Outcome, PackedRecords, Placed};
use crate::table::Table;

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
    /// The store refused. The turn goes on, and is saved as soon as it can be.
    Unsaved(String),
}

pub(super) type Reporter<'a> = &'a mut (dyn FnMut(Progress) + Send);

pub(super) struct Journal<'a> {
    workspace: &'a Workspace,
    turn: Arc<OpenTurn>,
    report: Reporter<'a>,
    pub fold: Fold,
    reader: Reader,
    started: Instant,
    /// When the screen may next be sent a reading.
    show_at: Instant,
    has_unshown_records: bool,
    has_reported_row: bool,
    save_at: Instant,
    /// The records that no write has taken yet.
    pending: Vec<TurnRecord>,
    /// The fold's weight when the last write began.
    saved_weight: usize,
    /// The write that is under way.
    write: Option<Outcome<()>>,
}

impl<'a> Journal<'a> {
    pub fn new(
        workspace: &'a Workspace,
        turn: Arc<OpenTurn>,
        fold: Fold,
        elapsed: Duration,
        report: Reporter<'a>,
    ) -> Self {
        let now = Instant::now();
        Self {
            workspace,
            turn,
            report,
            fold,
            reader: Reader::default(),
            started: now.checked_sub(elapsed).unwrap_or(now),
            show_at: now,
            has_unshown_records: false,
            has_reported_row: false,
            save_at: now,
            pending: Vec::new(),
            saved_weight: 0,
            write: None,
        }
    }

    pub async fn save_question(&mut self) {
        self.start_write(State::Submitted);
        self.wait_for_write().await;
    }

    /// Says where the store has put the question, once it has.
    pub fn report_row(&mut self) {
        if let Some(row) = self.turn.row()
            && !self.has_reported_row
        {
            self.has_reported_row = true;
            (self.report)(Progress::Placed(row.place));
        }
    }

    /// The turn's index in its context, once its question is saved.
    pub fn index(&self) -> Option<TurnIndex> {
        self.turn.row().map(Placed::index)
    }

    pub fn record(&mut self, record: TurnRecord) {
        self.has_unshown_records = true;
        let is_large =
            matches!(&record, TurnRecord::Event { text, .. } if text.len() > MAX_BACKLOG);
        if is_large && self.is_write_over() {
            // A large event is saved while it is being parsed.
            self.pending.push(record.clone());
            self.start_write(self.running_state());
            self.fold.push(&record);
            self.saved_weight = self.fold.weight();
        } else {
            self.fold.push(&record);
            self.pending.push(record);
        }
    }

    /// `table` is that of a loaded file, which then need not be read again.
    pub fn record_local(&mut self, result: LocalResult, table: Option<Table>) {
        self.reader.loaded = table;
        self.record(TurnRecord::Local(result));
    }

    /// When [`Self::flush`] next has something to do.
    pub fn next_flush(&self) -> Option<Instant> {
        let show_at = self.has_unshown_records.then_some(self.show_at);
        if self.pending.is_empty() {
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
        }
        let is_write_over = self.is_write_over();
        if self.is_behind() || now >= self.save_at {
            self.save_at = now + SAVE_INTERVAL;
            if is_write_over && !self.pending.is_empty() {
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

    /// Shows the end of the turn and saves the rest of it.
    pub async fn finish(mut self) -> Arc<Turn> {
        if self.write.is_none() && self.is_behind() {
            // A large end, such as a loaded file, is saved while it is being read.
            self.start_write(self.running_state());
        }
        let turn = self.show();
        self.wait_for_write().await;
        self.start_write(self.fold.state());
        self.wait_for_write().await;
        if let Some(row) = self.turn.row() {
            self.workspace.tables.add(row, &turn);
            let turn = turn.clone();
            let writer = &self.workspace.writer;
            writer.run_detached(move |store| store.index(row, &turn));
        }
        turn
    }

    /// Reads the turn anew. A long reading is repeated less often, which keeps the time that a huge
    /// answer takes linear.
    pub fn show(&mut self) -> Arc<Turn> {
        let began = Instant::now();
        let turn = Arc::new(self.reader.read(&self.fold, self.started.elapsed()));
        self.show_at = Instant::now() + FRAME.max(began.elapsed() * 5);
        self.has_unshown_records = false;
        (self.report)(Progress::Turn(turn.clone()));
        turn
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
        let turn = self.turn.clone();
        let records = std::mem::take(&mut self.pending);
        let elapsed = self.started.elapsed();
        self.write = Some(self.workspace.writer.run(move |store| {
            let batch = Batch {
                records: PackedRecords::pack(records)?,
                state,
                elapsed,
            };
            store.save(&turn, batch)
        }));
        self.saved_weight = self.fold.weight();
    }

    /// Whether no write is under way. One that has just ended is reported.
    fn is_write_over(&mut self) -> bool {
        if let Some(write) = &mut self.write
            && let Some(outcome) = write.now_or_never()
        {
            self.end_write(outcome);
        }
        self.write.is_none()
    }

    async fn wait_for_write(&mut self) {
        if let Some(write) = &mut self.write {
            let outcome = write.await;
            self.end_write(outcome);
        }
    }

    fn end_write(&mut self, outcome: store::Result<()>) {
        self.write = None;
        self.report_row();
        if let Err(error) = outcome {
            lock(&self.workspace.refused_contexts).insert(self.turn.context_id());
            (self.report)(Progress::Unsaved(error.to_string()));
        }
    }
}
