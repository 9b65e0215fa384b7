//! The released library's forms of calls that this crate now makes with types of its own.

use std::ops::Range;
use std::time::Duration;

use super::{Batch, Placed, Result, Store};
use crate::conversation::{ContextId, Log, Record, State, TurnIndex};

/// What has happened to a turn since it was last saved.
#[derive(Clone, Debug)]
pub struct Entry {
    pub records: Vec<Record>,
    pub state: State,
    pub elapsed_ms: u64,
}

impl Store {
    pub fn append(&mut self, turn: Placed, entry: &Entry) -> Result<()> {
        let batch = Batch {
            records: entry.records.iter().cloned().map(Into::into).collect(),
            state: entry.state,
            elapsed: Duration::from_millis(entry.elapsed_ms),
        };
        self.save_batch(turn, &batch)
    }

    /// Takes over an interrupted turn to go on with it, unless another process has.
    pub fn reclaim(&mut self, context: &str, place: usize) -> Result<Option<(Placed, Log)>> {
        let claimed = self.claim(&ContextId::from(context).turn(TurnIndex(place)))?;
        Ok(claimed.map(|(row, log)| (row, log.into())))
    }

    /// The turns of a context at these indexes.
    pub fn logs(&self, context: &str, places: Range<usize>) -> Result<Vec<Log>> {
        let logs = self.turn_logs(&context.into(), places)?;
        Ok(logs.into_iter().map(Log::from).collect())
    }
}
