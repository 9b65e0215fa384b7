//! Many filters of one length, turned on their side, so that a search tests them all at once.
//!
//! Each filter has a *lane*. The block has one *slice* for each bit of a filter, and bit `n` of
//! every slice belongs to lane `n`. A search reads only the slices of the bits that it needs, and
//! stops when no lane has had them all. The slices are stored in *stripes* that each fill a page.
//!
//! ```text
//!            lane 0 1 2 3
//! slice 0         1 0 0 1     The filter in lane 0 is 1, 0, 1.
//! slice 1         0 0 1 1     Lane 1 is free.
//! slice 2         1 0 1 0     Only lane 2 has the bits 1 and 2.
//! ```
//!
//! No bit is shared between lanes, so clearing one leaves no trace of its text. The sizes below are
//! part of the stored format.

use std::collections::HashSet;

use itertools::Itertools;
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::filter::{self, Probe, is_set};
use crate::store::{Result, scrub};

/// A search reads a few pages of every block, and deleting a turn rewrites the whole of its block.
/// This size keeps both to a few milliseconds in a store of ten thousand turns.
const MAX_BLOCK_BYTES: usize = 512 << 10;
const MAX_SLICE_BYTES: usize = 256;
/// No filter of any format is longer.
const MAX_FILTER_BYTES: usize = 256 << 10;
/// The most that SQLite keeps within one page of 4 kB, less a row's header.
const MAX_STRIPE_BYTES: usize = 4050;
const STRIPE_IDS_PER_BLOCK: i64 = 1 << 16;

/// The columns that [`Block::from_row`] reads.
const COLUMNS: &str = "id, filter_len, slice_len, newest_turn";

#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub id: i64,
    filter_len: usize,
    slice_len: usize,
    pub newest_turn: i64,
}

/// Some of a block's lanes, as one bit for each.
#[derive(Default)]
pub struct Lanes(Vec<u8>);

impl Lanes {
    /// Nothing rules out a lane that the block does not have.
    pub fn contains(&self, lane: usize) -> bool {
        lane / 8 >= self.0.len() || is_set(&self.0, lane)
    }

    fn is_empty(&self) -> bool {
        self.0.iter().all(|&byte| byte == 0)
    }
}

impl Block {
    /// Every block, the one with the newest turn last.
    pub fn all(db: &Connection) -> Result<Vec<Self>> {
        let sql = format!("SELECT {COLUMNS} FROM search_blocks ORDER BY newest_turn");
        let mut select = db.prepare_cached(&sql)?;
        Ok(select.query_map([], Self::from_row)?.try_collect()?)
    }

    /// The block that holds a turn's filter, if that has been gathered.
    pub fn of_turn(db: &Connection, turn: i64) -> Result<Option<Self>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM search_lanes JOIN search_blocks ON id = block WHERE turn = ?"
        );
        let block = db.prepare_cached(&sql)?.query_row([turn], Self::from_row);
        Ok(block.optional()?)
    }

    /// A block for filters of this length that has a lane to spare. It is made if there is none.
    pub fn with_room(db: &Connection, filter_len: usize) -> Result<Self> {
        let sql = format!(
            "SELECT {COLUMNS} FROM search_blocks WHERE filter_len = ?
             AND (SELECT count(*) FROM search_lanes WHERE block = id) < ? ORDER BY id DESC"
        );
        let values = [filter_len, max_lanes(filter_len)].map(|number| number as i64);
        if let Some(block) = db.query_row(&sql, values, Self::from_row).optional()? {
            return Ok(block);
        }
        let sql = format!(
            "INSERT INTO search_blocks (filter_len, slice_len, newest_turn) VALUES (?, 1, 0)
             RETURNING {COLUMNS}"
        );
        let block = db.query_row(&sql, [filter_len as i64], Self::from_row)?;
        block.write(db, &vec![0; block.slice_count()])?;
        Ok(block)
    }

    /// Lengths that are damaged are brought within bounds, so that they stop no search.
    fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        let length = |column, max| {
            row.get::<_, u32>(column)
                .map_or(1, |len| (len as usize).clamp(1, max))
        };
        let filter_len = length(1, MAX_FILTER_BYTES);
        Ok(Self {
            id: row.get(0)?,
            filter_len,
            slice_len: length(2, max_lanes(filter_len) / 8),
            newest_turn: row.get(3).unwrap_or(i64::MAX),
        })
    }

    /// A block of an earlier format rules nothing out.
    pub fn is_current(&self) -> bool {
        filter::is_current(self.filter_len)
    }

    /// The lanes whose text may hold the probe's words.
    pub fn matching_lanes(&self, db: &Connection, probe: &Probe) -> Result<Lanes> {
        let mut lanes = Lanes(vec![u8::MAX; self.slice_len]);
        let bits = probe.bits(self.filter_len);
        // The bits of one run are mostly in one stripe.
        for (index, bits) in &bits.chunk_by(|bit| bit / self.slices_per_stripe()) {
            let stripe = self.read_stripe(db, index)?;
            for bit in bits {
                let slice = &stripe[bit % self.slices_per_stripe() * self.slice_len..];
                for (matching, has_bit) in lanes.0.iter_mut().zip(slice) {
                    *matching &= has_bit;
                }
            }
            if lanes.is_empty() {
                break;
            }
        }
        Ok(lanes)
    }

    /// The turns whose text may hold the probe's words.
    pub fn matching_turns(&self, db: &Connection, probe: &Probe) -> Result<Vec<i64>> {
        let lanes = self.matching_lanes(db, probe)?;
        if lanes.is_empty() {
            return Ok(Vec::new());
        }
        let mut turns = self.turns(db)?;
        turns.retain(|&(_, lane)| lanes.contains(lane));
        Ok(turns.into_iter().map(|(turn, _)| turn).collect())
    }

    /// The lanes that have no turn, or that the block can still grow by, the lowest first.
    pub fn free_lanes(&self, db: &Connection) -> Result<Vec<usize>> {
        let taken: HashSet<usize> = self.turns(db)?.iter().map(|&(_, lane)| lane).collect();
        let lanes = 0..max_lanes(self.filter_len);
        Ok(lanes.filter(|lane| !taken.contains(lane)).collect())
    }

    /// Puts each turn's filter into its lane, and widens the block as far as that takes.
    pub fn fill(mut self, db: &Connection, arrivals: &[Arrival]) -> Result<()> {
        let narrow = self;
        for arrival in arrivals {
            self.slice_len = self.slice_len.max(arrival.lane / 8 + 1);
            self.newest_turn = self.newest_turn.max(arrival.turn);
        }
        let mut slices = Vec::with_capacity(self.slice_count() * self.slice_len);
        for index in 0..narrow.stripe_count() {
            for slice in narrow.read_stripe(db, index)?.chunks(narrow.slice_len) {
                slices.extend_from_slice(slice);
                slices.resize(slices.len() + self.slice_len - narrow.slice_len, 0);
            }
        }

        let mut insert =
            db.prepare_cached("INSERT INTO search_lanes (turn, block, lane) VALUES (?, ?, ?)")?;
        for Arrival { turn, lane, filter } in arrivals {
            for (bit, slice) in slices.chunks_mut(self.slice_len).enumerate() {
                slice[lane / 8] |= u8::from(is_set(filter, bit)) << (lane % 8);
            }
            insert.execute(params![turn, self.id, *lane as i64])?;
        }
        db.execute(
            "UPDATE search_blocks SET slice_len = ?, newest_turn = ? WHERE id = ?",
            params![self.slice_len as i64, self.newest_turn, self.id],
        )?;
        self.write(db, &slices)
    }

    /// Clears the lanes of these turns, and returns how many bytes it wrote. It stops at about
    /// `max_bytes`, and the turns keep their lanes until a later call has cleared the rest.
    pub fn clear(&self, db: &Connection, turns: &HashSet<i64>, max_bytes: usize) -> Result<usize> {
        let (leaving, staying): (Vec<_>, Vec<_>) = self
            .turns(db)?
            .into_iter()
            .partition(|(turn, _)| turns.contains(turn));
        if staying.is_empty() {
            return self.delete(db, max_bytes);
        }
        let mut kept = vec![0; self.slice_len];
        for (_, lane) in &staying {
            if let Some(byte) = kept.get_mut(lane / 8) {
                *byte |= 1 << (lane % 8);
            }
        }
        let kept = kept.repeat(self.slices_per_stripe());

        let mut written = 0;
        for index in 0..self.stripe_count() {
            let stripe = self.read_stripe(db, index)?;
            let cleared = stripe.iter().zip(&kept).map(|(byte, kept)| byte & kept);
            let cleared: Vec<u8> = cleared.collect();
            if cleared == stripe {
                continue;
            }
            if written >= max_bytes {
                return Ok(written);
            }
            self.write_stripe(db, index, &cleared)?;
            written += cleared.len();
        }
        for (turn, _) in leaving {
            release_lane(db, turn)?;
        }
        self.scrub(db)?;
        Ok(written)
    }

    /// Like [`Self::clear`], for all of the block.
    pub fn delete(&self, db: &Connection, max_bytes: usize) -> Result<usize> {
        let mut delete_stripe = db.prepare_cached("DELETE FROM search_stripes WHERE id = ?")?;
        let mut written = 0;
        for index in 0..self.stripe_count() {
            if written >= max_bytes {
                return Ok(written);
            }
            written += delete_stripe.execute([self.stripe_id(index)])? * MAX_STRIPE_BYTES;
        }
        db.execute("DELETE FROM search_lanes WHERE block = ?", [self.id])?;
        db.execute("DELETE FROM search_blocks WHERE id = ?", [self.id])?;
        self.scrub(db)?;
        Ok(written)
    }

    /// Only the last stripe is short enough to leave a copy in a page's gap.
    fn scrub(&self, db: &Connection) -> Result<()> {
        let last = self.stripe_id(self.stripe_count() - 1);
        scrub::around_rows(db, "search_stripes", &[last])
    }

    /// Each turn in the block, and its lane.
    pub fn turns(&self, db: &Connection) -> Result<Vec<(i64, usize)>> {
        let mut select =
            db.prepare_cached("SELECT turn, lane FROM search_lanes WHERE block = ?")?;
        let turns = select.query_map([self.id], |row| Ok((row.get(0)?, read_lane(row, 1))))?;
        Ok(turns.try_collect()?)
    }

    fn slice_count(&self) -> usize {
        self.filter_len * 8
    }

    fn slices_per_stripe(&self) -> usize {
        MAX_STRIPE_BYTES / self.slice_len
    }

    fn stripe_count(&self) -> usize {
        self.slice_count().div_ceil(self.slices_per_stripe())
    }

    fn stripe_id(&self, index: usize) -> i64 {
        self.id.wrapping_mul(STRIPE_IDS_PER_BLOCK) + index as i64
    }

    /// A stripe that is lost or cut has every bit set, so that it hides no turn from a search.
    fn read_stripe(&self, db: &Connection, index: usize) -> Result<Vec<u8>> {
        let slices_left = self.slice_count() - index * self.slices_per_stripe();
        let len = slices_left.min(self.slices_per_stripe()) * self.slice_len;
        let stored: Option<Vec<u8>> = db
            .prepare_cached("SELECT CAST(slices AS BLOB) FROM search_stripes WHERE id = ?")?
            .query_row([self.stripe_id(index)], |row| row.get(0))
            .optional()?;
        match stored {
            Some(stripe) if stripe.len() == len => Ok(stripe),
            _ => Ok(vec![u8::MAX; len]),
        }
    }

    fn write_stripe(&self, db: &Connection, index: usize, slices: &[u8]) -> Result<()> {
        db.prepare_cached(
            "INSERT INTO search_stripes (id, slices) VALUES (?, ?)
             ON CONFLICT DO UPDATE SET slices = excluded.slices",
        )?
        .execute(params![self.stripe_id(index), slices])?;
        Ok(())
    }

    fn write(&self, db: &Connection, slices: &[u8]) -> Result<()> {
        let stripes = slices.chunks(self.slices_per_stripe() * self.slice_len);
        for (index, stripe) in stripes.enumerate() {
            self.write_stripe(db, index, stripe)?;
        }
        Ok(())
    }
}

/// A filter on its way into a block.
pub struct Arrival {
    pub turn: i64,
    pub lane: usize,
    pub filter: Vec<u8>,
}

/// Ends a turn's claim on its lane, and clears no bit.
pub fn release_lane(db: &Connection, turn: i64) -> Result<()> {
    db.prepare_cached("DELETE FROM search_lanes WHERE turn = ?")?
        .execute([turn])?;
    Ok(())
}

/// A lane that is damaged is taken to be past the end of any block.
pub fn read_lane(row: &Row<'_>, column: usize) -> usize {
    row.get::<_, u32>(column)
        .map_or(usize::MAX, |lane| lane as usize)
}

fn max_lanes(filter_len: usize) -> usize {
    (MAX_BLOCK_BYTES / (filter_len * 8)).clamp(1, MAX_SLICE_BYTES) * 8
}
