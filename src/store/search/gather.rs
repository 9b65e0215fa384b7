//! Moving filters into blocks, and out of them again.
//!
//! A turn's filter is saved loose, because putting one into a block rewrites all of the block.
//! Once enough of one length are loose, they go into a block together.

use std::collections::HashSet;

use itertools::Itertools;
use rusqlite::{Connection, params};

use super::block::{Arrival, Block, release_lane};
use super::filter;
use crate::conversation::ContextId;
use crate::store::{Result, room, scrub, write};

/// Every search reads the loose filters whole, so those of one length are gathered when they come
/// to this many bytes, within these counts.
const MAX_LOOSE_BYTES: usize = 64 << 10;
const MIN_GATHERED: usize = 8;
const MAX_LOOSE: usize = 64;

/// Moves loose filters into one block, if there are enough of any length. Returns how many it moved.
pub fn gather(db: &Connection) -> Result<usize> {
    if crowded_length(db)?.is_none() {
        return Ok(0);
    }
    room::check_spare_room(db)?;
    // Another process may have gathered them before we had the lock.
    write(db, |db| match crowded_length(db)? {
        Some(filter_len) => gather_length(db, filter_len),
        None => Ok(0),
    })
}

/// A length of which enough filters are loose.
fn crowded_length(db: &Connection) -> Result<Option<usize>> {
    let mut select = db.prepare_cached(
        "SELECT length(bits), count(*) FROM search_filters WHERE typeof(bits) = 'blob' GROUP BY 1",
    )?;
    for counted in select.query_map([], |row| <(u32, u32)>::try_from(row))? {
        let (len, count) = counted.map(|(len, count)| (len as usize, count as usize))?;
        if filter::is_current(len)
            && count >= (MAX_LOOSE_BYTES / len).clamp(MIN_GATHERED, MAX_LOOSE)
        {
            return Ok(Some(len));
        }
    }
    Ok(None)
}

fn gather_length(db: &Connection, filter_len: usize) -> Result<usize> {
    let block = Block::with_room(db, filter_len)?;
    let lanes = block.free_lanes(db)?;
    // A context's first turn also stands for its title, which mostly repeats that turn's question.
    let mut select = db.prepare_cached(
        "SELECT turn, bits, iif(place = 0, title, '')
         FROM search_filters CROSS JOIN turns ON turns.id = turn JOIN contexts ON contexts.id = context
         WHERE typeof(bits) = 'blob' AND length(bits) = ? ORDER BY turn",
    )?;
    let mut rows = select.query([filter_len as i64])?;
    let mut arrivals = Vec::new();
    for lane in lanes {
        let Some(row) = rows.next()? else {
            break;
        };
        let mut filter: Vec<u8> = row.get(1)?;
        filter::add(&mut filter, row.get_ref(2)?.as_str().unwrap_or_default());
        arrivals.push(Arrival {
            turn: row.get(0)?,
            lane,
            filter,
        });
    }
    drop(rows);

    // The loose filters go first, so that the block takes their pages and the file need not grow.
    let turns = arrivals.iter().map(|arrival| arrival.turn).collect_vec();
    for turn in &turns {
        db.prepare_cached("DELETE FROM search_filters WHERE turn = ?")?
            .execute([turn])?;
    }
    scrub::around_rows(db, "search_filters", &turns)?;
    block.fill(db, &arrivals)?;
    for turn in &turns {
        db.prepare_cached(
            "UPDATE contexts SET title_turn = ?1
             WHERE id = (SELECT context FROM turns WHERE id = ?1 AND place = 0)",
        )?
        .execute([turn])?;
    }
    Ok(arrivals.len())
}

/// Takes a turn's filter out of its block, if it is in one.
pub fn clear_lane(db: &Connection, turn: i64) -> Result<()> {
    let Some(block) = Block::of_turn(db, turn)? else {
        // In a damaged store, a lane may have outlived its block.
        return release_lane(db, turn);
    };
    block.clear(db, &HashSet::from([turn]), usize::MAX)?;
    Ok(())
}

/// Clears the lanes that a context has in a block, as [`Block::clear`] does.
pub fn clear_context(
    db: &Connection,
    block: &Block,
    context: &ContextId,
    max_bytes: usize,
) -> Result<usize> {
    let mut select = db.prepare_cached(
        "SELECT turn FROM search_lanes CROSS JOIN turns ON id = turn WHERE block = ? AND context = ?",
    )?;
    let turns = select.query_map(params![block.id, context.as_str()], |row| {
        row.get::<_, i64>(0)
    })?;
    block.clear(db, &turns.try_collect()?, max_bytes)
}
