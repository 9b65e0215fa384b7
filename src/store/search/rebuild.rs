//! Replacing the filters of an earlier format. Until a turn has its new one, every search reads its
//! text, so the work can stop after any step.

use itertools::Itertools;
use rusqlite::{Connection, params};

use super::block::Block;
use super::{entry, filter};
use crate::store::{Result, write};

/// So many filters are saved in one transaction. That fills a block of large ones.
pub const FILTERS_PER_BATCH: usize = 64;

/// Gives an empty filter to each turn that has one of an earlier format, loose or in a block.
pub fn discard_outdated_filters(db: &Connection) -> Result<()> {
    let mut select = db.prepare("SELECT turn, length(bits) FROM search_filters")?;
    let outdated: Vec<i64> = select
        .query_map([], |row| <(i64, u32)>::try_from(row))?
        .filter_ok(|&(_, len)| len > 0 && !filter::is_current(len as usize))
        .map_ok(|(turn, _)| turn)
        .try_collect()?;
    for turns in outdated.chunks(FILTERS_PER_BATCH) {
        write(db, |db| empty_filters(db, turns))?;
    }

    for block in Block::all(db)? {
        if !block.is_current() {
            write(db, |db| {
                let turns = block.turns(db)?.into_iter().map(|(turn, _)| turn);
                block.delete(db, usize::MAX)?;
                empty_filters(db, &turns.collect_vec())
            })?;
        }
    }
    Ok(())
}

/// Deleting a row gives its page back, which shortening it would not.
fn empty_filters(db: &Connection, turns: &[i64]) -> Result<()> {
    for turn in turns {
        db.prepare_cached("DELETE FROM search_filters WHERE turn = ?")?
            .execute([turn])?;
        db.prepare_cached(
            "INSERT INTO search_filters (turn, bits) SELECT id, x'' FROM turns WHERE id = ? AND indexed",
        )?
        .execute([turn])?;
    }
    Ok(())
}

/// The turns whose filters are empty, the oldest first.
pub fn unfiltered_turns(db: &Connection) -> Result<Vec<i64>> {
    let mut select =
        db.prepare("SELECT turn FROM search_filters WHERE length(bits) = 0 ORDER BY turn")?;
    Ok(select.query_map([], |row| row.get(0))?.try_collect()?)
}

/// Makes the filters of these turns from their indexed text. Where that cannot be read, the filter
/// stays empty.
pub fn rebuild_filters(db: &Connection, turns: &[i64]) -> Result<()> {
    let mut filters = Vec::new();
    for &turn in turns {
        if let Some(text) = entry::read_text(db, turn)? {
            filters.push((turn, filter::build(&text)));
        }
    }
    write(db, |db| {
        // Another process may have resumed a turn meanwhile, and indexed it again.
        let mut update = db.prepare_cached(
            "UPDATE search_filters SET bits = ? WHERE turn = ? AND length(bits) = 0",
        )?;
        for (turn, filter) in &filters {
            update.execute(params![filter, turn])?;
        }
        Ok(())
    })
}
