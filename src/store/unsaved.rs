//! What the store could not write: it is kept in order, read as if it were saved, and saved as soon
//! as it can be. The turns of a context that is held wait in the same way, and are never written.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::{
    Batch, ContextInfo, PackedRecords, Placed, Result, SavedTurn, Store, connection, contexts,
};
use crate::conversation::{ContextId, Question, TurnLog};

/// How long the store rests between tries on a disk that has refused it.
const RETRY_INTERVAL: Duration = Duration::from_secs(2);

/// A turn that this process is running, whether or not its question has reached the disk.
#[derive(Debug)]
pub(crate) struct OpenTurn {
    context: ContextInfo,
    question: Question,
    row: OnceLock<Placed>,
}

impl OpenTurn {
    /// A turn that is being resumed has its `row` already.
    pub fn new(context: ContextInfo, question: Question, row: Option<Placed>) -> Arc<Self> {
        Arc::new(Self {
            context,
            question,
            row: row.map(OnceLock::from).unwrap_or_default(),
        })
    }

    pub fn row(&self) -> Option<Placed> {
        self.row.get().copied()
    }

    pub fn context_id(&self) -> ContextId {
        self.context.context_id()
    }

    fn is_in(&self, context: &ContextId) -> bool {
        self.context.id == context.as_str()
    }
}

/// The turns that wait to be saved, the oldest first.
#[derive(Default)]
pub(super) struct Queue {
    turns: Vec<Waiting>,
    /// This is set for as long as any turn waits.
    retry_at: Option<Instant>,
    held: HashSet<ContextId>,
}

struct Waiting {
    turn: Arc<OpenTurn>,
    /// All that has happened to the turn since it was last saved.
    batch: Batch,
    /// Those who wait for the turn to be saved. They are woken by being dropped with it.
    watchers: Vec<oneshot::Sender<()>>,
}

impl Queue {
    pub fn retry_at(&self) -> Option<Instant> {
        self.retry_at
    }

    /// Drops the turns of a context that is being deleted. Returns whether there were any.
    pub fn discard(&mut self, context: &ContextId) -> bool {
        let before = self.turns.len();
        self.turns.retain(|waiting| !waiting.turn.is_in(context));
        self.turns.len() < before
    }

    fn holds(&self, turn: &OpenTurn) -> bool {
        self.held.contains(&turn.context_id())
    }

    /// The turns of a context that have no row yet. They follow all those that have one.
    fn without_row(&self, context: &ContextId) -> impl Iterator<Item = &Waiting> {
        let turns = self.turns.iter();
        turns.filter(move |waiting| waiting.turn.is_in(context) && waiting.turn.row().is_none())
    }
}

impl Waiting {
    fn to_log(&self) -> TurnLog<PackedRecords> {
        TurnLog {
            question: self.turn.question.clone(),
            records: self.batch.records.clone(),
            elapsed: self.batch.elapsed,
            is_live: self.batch.state.is_running(),
        }
    }
}

impl Store {
    /// Saves a batch, and before it the turn's question if that is not saved yet. After an error
    /// nothing is lost: the batch waits in memory, and is tried again until it is saved.
    pub(crate) fn save(&mut self, turn: &Arc<OpenTurn>, batch: Batch) -> Result<()> {
        let is_running = batch.state.is_running();
        let mut queued = self.unsaved.turns.iter_mut();
        if let Some(waiting) = queued.find(|waiting| Arc::ptr_eq(&waiting.turn, turn)) {
            waiting.batch.records.append(batch.records);
            waiting.batch.state = batch.state;
            waiting.batch.elapsed = batch.elapsed;
            if is_running {
                // The disk has refused this turn already, so it waits for the next retry.
                return Ok(());
            }
        } else {
            self.unsaved.turns.push(Waiting {
                turn: turn.clone(),
                batch,
                watchers: Vec::new(),
            });
        }
        if self.unsaved.holds(turn) {
            return Ok(());
        }
        if turn.row().is_none() {
            // The questions before this one must get their rows first.
            let context = turn.context_id();
            let earlier = self.unsaved.without_row(&context);
            let earlier: Vec<_> = earlier.map(|waiting| waiting.turn.clone()).collect();
            for turn in earlier {
                self.save_question(&turn)
                    .inspect_err(|_| self.schedule_retry())?;
            }
        }
        self.save_waiting(turn)
            .inspect_err(|_| self.schedule_retry())
    }

    /// Keeps the new turns of a context in memory, where they are read as if they were saved.
    pub(crate) fn hold(&mut self, context: ContextId) {
        self.unsaved.held.insert(context);
    }

    /// Moves the turns of a held context to the end of another, the last of them with `more`
    /// records. Returns that one's row, if it has been written. After an error the turns wait like
    /// any others.
    pub(crate) fn move_held(
        &mut self,
        from: &ContextId,
        to: &ContextInfo,
        more: PackedRecords,
    ) -> Result<Option<Placed>> {
        self.unsaved.held.remove(from);
        let moved = self
            .unsaved
            .turns
            .extract_if(.., |waiting| waiting.turn.is_in(from));
        let mut moved: Vec<Waiting> = moved.collect();
        if let Some(last) = moved.last_mut() {
            last.batch.records.append(more);
        }
        let mut outcome = Ok(None);
        for Waiting { turn, batch, .. } in moved {
            let turn = OpenTurn::new(to.clone(), turn.question.clone(), None);
            outcome = self.save(&turn, batch).map(|()| turn.row());
        }
        outcome
    }

    /// Tries once more to save every turn that waits.
    pub(crate) fn retry_unsaved(&mut self) {
        self.unsaved.retry_at = None;
        let queued = self.unsaved.turns.iter().map(|waiting| &waiting.turn);
        let turns: Vec<_> = queued
            .filter(|turn| !self.unsaved.holds(turn))
            .cloned()
            .collect();
        if turns.is_empty() {
            return;
        }
        self.reconnect_if_read_only();
        // Questions are small and go first, in order, so that a large answer keeps no turn from its
        // place.
        for turn in &turns {
            if self.save_question(turn).is_err() {
                return self.schedule_retry();
            }
        }
        for turn in &turns {
            if self.save_waiting(turn).is_err() {
                self.schedule_retry();
            }
        }
        // A turn that is not indexed now is indexed before the next search.
        let _ = self.catch_up();
    }

    fn save_question(&mut self, turn: &OpenTurn) -> Result<Placed> {
        if let Some(row) = turn.row() {
            return Ok(row);
        }
        let row = self.begin(&turn.context, &turn.question)?;
        Ok(*turn.row.get_or_init(|| row))
    }

    fn save_waiting(&mut self, turn: &Arc<OpenTurn>) -> Result<()> {
        let row = self.save_question(turn)?;
        let mut queued = self.unsaved.turns.iter();
        if let Some(position) = queued.position(|waiting| Arc::ptr_eq(&waiting.turn, turn)) {
            let batch = &self.unsaved.turns[position].batch;
            if !batch.records.pieces.is_empty() || !batch.state.is_running() {
                self.write_batch(row, batch)?;
            }
            self.unsaved.turns.remove(position);
        }
        Ok(())
    }

    fn schedule_retry(&mut self) {
        self.unsaved.retry_at = Some(Instant::now() + RETRY_INTERVAL);
        // The write that failed has filled the journal, which would keep the disk full.
        let _ = connection::try_truncate_journal(&mut self.connection);
    }

    /// One receiver for each turn of the context that waits. Each ends once its turn is saved.
    pub(crate) fn watch_unsaved(&mut self, context: &ContextId) -> Vec<oneshot::Receiver<()>> {
        let mut receivers = Vec::new();
        for waiting in &mut self.unsaved.turns {
            if waiting.turn.is_in(context) {
                let (sender, receiver) = oneshot::channel();
                waiting.watchers.push(sender);
                receivers.push(receiver);
            }
        }
        receivers
    }

    /// How many turns of the context have no row yet.
    pub(super) fn count_unplaced(&self, context: &ContextId) -> usize {
        self.unsaved.without_row(context).count()
    }

    /// Adds what waits to be saved to `turns`, which were read from these indexes of the context.
    pub(super) fn add_unsaved(
        &self,
        context: &ContextId,
        indexes: Range<usize>,
        turns: &mut Vec<SavedTurn>,
    ) -> Result<()> {
        if self.unsaved.turns.is_empty() {
            return Ok(());
        }
        for waiting in &self.unsaved.turns {
            if let Some(row) = waiting.turn.row()
                && let Some(saved) = turns
                    .iter_mut()
                    .find(|saved| saved.row.is_some_and(|own| own.id == row.id))
            {
                saved.log.records.append(waiting.batch.records.clone());
                saved.log.elapsed = waiting.batch.elapsed;
                saved.log.is_live = waiting.batch.state.is_running();
            }
        }
        let first_unplaced = contexts::count_turns(&self.connection, context)?;
        for (index, waiting) in (first_unplaced..).zip(self.unsaved.without_row(context)) {
            if indexes.contains(&index) {
                turns.push(SavedTurn {
                    row: None,
                    log: waiting.to_log(),
                });
            }
        }
        Ok(())
    }
}
