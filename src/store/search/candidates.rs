//! The turns whose filters let some words through, whether those filters are loose or in blocks.

use std::collections::hash_map::Entry;
use std::collections::{BinaryHeap, HashMap};

use rusqlite::Connection;

use super::block::{self, Block, Lanes};
use super::filter::Probe;
use crate::store::Result;

/// The candidates in the whole store, the newest first. A block is read only when it may hold the
/// next, so the first page of a common word costs little.
pub struct Candidates<'a> {
    db: &'a Connection,
    probe: &'a Probe,
    /// The one with the newest turn is last.
    unread_blocks: Vec<Block>,
    found: BinaryHeap<i64>,
}

impl<'a> Candidates<'a> {
    pub fn new(db: &'a Connection, probe: &'a Probe) -> Result<Self> {
        let mut found = BinaryHeap::new();
        let mut select = db.prepare_cached("SELECT turn, bits FROM search_filters")?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            if probe.may_match(row.get_ref(1)?.as_bytes().unwrap_or_default()) {
                found.push(row.get(0)?);
            }
        }
        Ok(Self {
            db,
            probe,
            unread_blocks: Block::all(db)?,
            found,
        })
    }
}

impl Iterator for Candidates<'_> {
    type Item = Result<i64>;

    fn next(&mut self) -> Option<Self::Item> {
        while let Some(block) = self
            .unread_blocks
            .pop_if(|block| Some(&block.newest_turn) >= self.found.peek())
        {
            match block.matching_turns(self.db, self.probe) {
                Ok(turns) => self.found.extend(turns),
                Err(error) => return Some(Err(error)),
            }
        }
        self.found.pop().map(Ok)
    }
}

/// The candidates in one context, its last turn first. Only its own turns' blocks are read.
pub fn in_context(db: &Connection, probe: &Probe, context: &str) -> Result<Vec<i64>> {
    let mut select = db.prepare_cached(
        "SELECT id, (SELECT bits FROM search_filters WHERE turn = id), block, lane
         FROM turns LEFT JOIN search_lanes ON turn = id
         WHERE context = ? AND indexed ORDER BY place DESC",
    )?;
    let mut rows = select.query([context])?;
    let mut lanes_by_block = HashMap::new();
    let mut found = Vec::new();
    while let Some(row) = rows.next()? {
        let turn = row.get(0)?;
        let is_candidate = match row.get::<_, i64>(2).ok() {
            None => probe.may_match(row.get_ref(1)?.as_bytes().unwrap_or_default()),
            Some(block) => {
                let lanes = match lanes_by_block.entry(block) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(unknown) => unknown.insert(lanes_beside(db, probe, turn)?),
                };
                lanes.contains(block::read_lane(row, 3))
            }
        };
        if is_candidate {
            found.push(turn);
        }
    }
    Ok(found)
}

/// The lanes that match in a turn's block. A block that is lost rules nothing out.
fn lanes_beside(db: &Connection, probe: &Probe, turn: i64) -> Result<Lanes> {
    match Block::of_turn(db, turn)? {
        Some(block) => block.matching_lanes(db, probe),
        None => Ok(Lanes::default()),
    }
}
