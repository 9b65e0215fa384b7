//! The released library's forms of calls that this crate now makes with types of its own.

use std::ops::Range;
use std::time::Duration;

use super::{Batch, PackedRecords, Placed, Result, Store};
use crate::conversation::{ContextId, Log, Record, State, TurnIndex, TurnRecord};

/// What has happened to a turn since it was last saved.
#[derive(Clone, Debug)]
pub struct Entry {
    pub records: Vec<Record>,
    pub state: State,
    pub elapsed_ms: u64,
}

impl Store {
    pub fn append(&mut self, turn: Placed, entry: &Entry) -> Result<()> {
        let records = entry.records.iter().cloned().map(TurnRecord::from);
        let batch = Batch {
            records: PackedRecords::pack(records)?,
            state: entry.state,
            elapsed: Duration::from_millis(entry.elapsed_ms),
        };
        self.write_batch(turn, &batch)
    }

    /// Takes over an interrupted turn to go on with it, unless another process has.
    pub fn reclaim(&mut self, context: &str, place: usize) -> Result<Option<(Placed, Log)>> {
        let claimed = self.claim(&ContextId::from(context).turn(TurnIndex(place)))?;
        Ok(claimed.and_then(|saved| Some((saved.row?, saved.log.into()))))
    }

    /// The turns of a context at these indexes.
    pub fn logs(&self, context: &str, places: Range<usize>) -> Result<Vec<Log>> {
        let turns = self.saved_turns(&context.into(), places)?;
        Ok(turns.into_iter().map(|saved| saved.log.into()).collect())
    }

    /// Deletes a context so that its text is in neither the store's file nor its journal.
    pub fn delete(&mut self, id: &str) -> Result<()> {
        self.delete_context(&id.into())?;
        Ok(())
    }
}
