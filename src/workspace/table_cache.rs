//! The tables that are in memory already, so that a local query does not read their turns again.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, Weak};

use super::lock;
use crate::artifact::Turn;
use crate::conversation::State;
use crate::store::{Placed, SavedTurn};
use crate::table::Table;

/// How much is kept for the sake of queries alone, besides the tables of the latest query.
const MAX_RECENT_TABLES: usize = 16;
const MAX_RECENT_CELLS: usize = 5_000_000;

#[derive(Default)]
pub(super) struct TableCache {
    /// Every table that anything still holds, such as the screen, by its turn and its name.
    known: Mutex<HashMap<(Placed, String), Weak<Table>>>,
    /// The tables of recent queries, the latest first.
    recent: Mutex<VecDeque<Arc<Table>>>,
}

impl TableCache {
    /// Reads a saved turn, and takes note of its tables.
    pub fn read(&self, saved: SavedTurn) -> Turn {
        let is_live = saved.log.is_live;
        let turn = Turn::from(saved.log);
        if let Some(row) = saved.row
            && !is_live
        {
            self.add(row, &turn);
        }
        turn
    }

    /// Takes note of the tables of a turn that has ended. That keeps none of them in memory.
    pub fn add(&self, row: Placed, turn: &Turn) {
        // Any other turn may yet be resumed, and its tables replaced.
        if turn.state != State::Completed {
            return;
        }
        let mut known = lock(&self.known);
        if known.len() == known.capacity() {
            known.retain(|_, table| table.strong_count() > 0);
        }
        for result in turn.results() {
            if let Some(table) = &result.table {
                known.insert((row, result.name.clone()), Arc::downgrade(table));
            }
        }
    }

    pub fn get(&self, row: Placed, name: &str) -> Option<Arc<Table>> {
        lock(&self.known).get(&(row, name.to_owned()))?.upgrade()
    }

    /// Keeps the tables that a query has used in memory for the next ones.
    pub fn keep(&self, used: Vec<Arc<Table>>) {
        let mut recent = lock(&self.recent);
        recent.retain(|table| !used.iter().any(|used| Arc::ptr_eq(used, table)));
        let min_len = used.len().max(1);
        for table in used {
            recent.push_front(table);
        }
        while recent.len() > min_len && is_too_much(&recent) {
            recent.pop_back();
        }
    }
}

fn is_too_much(tables: &VecDeque<Arc<Table>>) -> bool {
    let cells = tables
        .iter()
        .map(|table| table.len() * table.columns().len());
    tables.len() > MAX_RECENT_TABLES || cells.sum::<usize>() > MAX_RECENT_CELLS
}
