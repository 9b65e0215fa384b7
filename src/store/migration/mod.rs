//! Bringing a store of an earlier format up to date, or reading one that cannot be written.
//!
//! The tables change in one short transaction. The data then moves in many small ones, and the
//! store is whole between any two of them, so a kill or a full disk only pauses the work.

use rusqlite::{Connection, OptionalExtension};
use rusqlite_migration::{M, Migrations};

use super::search::{self, SearchEntry};
use super::{Error, Result, connection, delete, pieces, room, scrub, write};

/// Each format has a fixture in `tests/fixtures`.
const MIGRATIONS: &[M<'static>] = &[
    M::up(include_str!("1.sql")),
    M::up(include_str!("2.sql")),
    M::up(include_str!("3.sql")),
    M::up(include_str!("4.sql")),
];
pub(super) const LATEST: i64 = MIGRATIONS.len() as i64;

/// Each of these tables is dropped when the data has reached that format. The first is format 1's
/// search index.
const UNFINISHED_2: &str = "search";
const UNFINISHED_3: &str = "upgrading_to_3";
const UNFINISHED_4: &str = "upgrading_to_4";

/// A smaller store is upgraded so quickly that there is nothing to report.
const MIN_REPORTED_BYTES: u64 = 8 << 20;

/// How an upgrade is going.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Upgrade {
    /// This many percent of the turns have been converted. Each tenth is reported once.
    Converting(i64),
    Compacting,
    /// This many percent of the filters have been made again.
    Indexing(i64),
}

pub(super) fn to_latest(db: &mut Connection, report: &mut dyn FnMut(Upgrade)) -> Result<()> {
    let migrated = Migrations::from_slice(MIGRATIONS).to_latest(db);
    migrated.map_err(|error| match error {
        rusqlite_migration::Error::RusqliteError { err, .. } => err.into(),
        other => Error::Other(other.to_string()),
    })?;
    if !has_table(db, UNFINISHED_4)? {
        return Ok(());
    }
    let bytes = room::store_bytes(db)?;
    let mut report = |upgrade| {
        if bytes >= MIN_REPORTED_BYTES {
            report(upgrade);
        }
    };
    if has_table(db, UNFINISHED_2)? {
        convert_format_1(db, &mut report)?;
    }
    // The store works without this, so neither a full disk nor a damaged page may keep it shut.
    if let Err(error) = rebuild_index(db, &mut report).and_then(|()| finish(db)) {
        tracing::debug!(%error, "the upgrade is not finished");
        let _ = connection::try_truncate_journal(db);
    }
    Ok(())
}

fn has_table(db: &Connection, name: &str) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT * FROM sqlite_schema WHERE name = ?)";
    Ok(db.query_row(sql, [name], |row| row.get(0))?)
}

/// The tenths of some work that are done, in percent.
fn percent(done: i64, total: i64) -> i64 {
    (done * 10 / total.max(1) * 10).min(100)
}

/// Compresses each turn, and moves its text out of FTS5's own tables. No turn is read, so no
/// answer, however large or odd, can stop this.
fn convert_format_1(db: &mut Connection, report: &mut dyn FnMut(Upgrade)) -> Result<()> {
    let count = |sql| db.query_row(sql, [], |row| row.get::<_, i64>(0));
    let mut done = count("SELECT count(*) FROM search_filters")?;
    let total = done + count("SELECT count(*) FROM search_content")?;
    let progress = |done| Upgrade::Converting(percent(done, total));

    report(progress(done));
    free_format_1_postings(db)?;
    while convert_next_turn(db)? {
        done += 1;
        if progress(done) != progress(done - 1) {
            report(progress(done));
        }
    }

    report(Upgrade::Compacting);
    delete::enable_shrinking(db);
    db.execute_batch("DROP TABLE search")?;
    delete::shrink(db, delete::MAX_BATCH_BYTES)?;
    connection::try_truncate_journal(db)?;
    Ok(())
}

/// The postings are most of the old index. They go first, which makes room for all that follows.
fn free_format_1_postings(db: &Connection) -> Result<()> {
    // FTS5 keeps its own records in the first ten rows, and needs them in order to be dropped.
    let sql = "DELETE FROM search_data
               WHERE id IN (SELECT id FROM search_data WHERE id > 10 LIMIT 250)";
    while db.execute(sql, [])? > 0 {}
    Ok(())
}

/// Returns whether there was a turn left to convert.
fn convert_next_turn(db: &Connection) -> Result<bool> {
    let sql = "SELECT id, CAST(coalesce(c0, '') AS BLOB) FROM search_content LIMIT 1";
    let next = db.query_row(sql, [], |row| <(i64, Vec<u8>)>::try_from(row));
    let Some((turn, text)) = next.optional()? else {
        return Ok(false);
    };
    pieces::repack(db, turn)?;
    let entry = SearchEntry::new(db, turn, &String::from_utf8_lossy(&text))?;
    write(db, |db| {
        entry.save(db, turn)?;
        db.execute("DELETE FROM search_content WHERE id = ?", [turn])?;
        Ok(())
    })?;
    Ok(true)
}

/// Replaces the filters of formats 2 and 3, and gathers the new ones into blocks.
fn rebuild_index(db: &Connection, report: &mut dyn FnMut(Upgrade)) -> Result<()> {
    room::check_spare_room(db)?;
    search::discard_outdated_filters(db)?;
    let unfiltered = search::unfiltered_turns(db)?;
    let total = db.query_row("SELECT count(*) FROM search_texts", [], |row| row.get(0))?;
    let progress = |done| Upgrade::Indexing(percent(done, total));

    let mut done = total - unfiltered.len() as i64;
    for turns in unfiltered.chunks(search::FILTERS_PER_BATCH) {
        room::check_spare_room(db)?;
        search::rebuild_filters(db, turns)?;
        while search::gather(db)? > 0 {}
        let before = progress(done);
        done += turns.len() as i64;
        if progress(done) != before {
            report(progress(done));
        }
    }
    // The filters that were made from format 1 are current, and still loose.
    while search::gather(db)? > 0 {}
    Ok(())
}

/// Overwrites what earlier deletions left, marks the upgrade as done, and gives back the room that
/// it freed.
fn finish(db: &mut Connection) -> Result<()> {
    scrub::whole_store(db)?;
    write(db, |db| {
        if has_table(db, UNFINISHED_3)? {
            db.execute_batch(include_str!("3-finish.sql"))?;
        }
        Ok(db.execute_batch(&format!("DROP TABLE {UNFINISHED_4}"))?)
    })?;
    delete::shrink(db, delete::MAX_BATCH_BYTES)?;
    connection::try_truncate_journal(db)?;
    Ok(())
}

/// Gives a read-only connection the tables of the latest format, as views that live in memory.
pub(super) fn view_as_latest(db: &Connection, version: i64) -> Result<()> {
    db.execute_batch("PRAGMA temp_store = MEMORY")?;
    if version == 1 {
        db.execute_batch(include_str!("view-of-1.sql"))?;
    } else if has_table(db, UNFINISHED_2)? {
        db.execute_batch(include_str!("view-of-unfinished-2.sql"))?;
    }
    if version <= 2 {
        db.execute_batch(include_str!("view-of-2.sql"))?;
    }
    if version <= 3 {
        db.execute_batch(include_str!("view-of-3.sql"))?;
    }
    Ok(())
}
