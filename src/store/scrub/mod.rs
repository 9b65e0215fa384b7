//! Overwriting the stale copies of rows that `secure_delete` does not reach.
//!
//! When SQLite shares rows out among neighbouring pages, it may rebuild a page and leave what was
//! there before in the page's unused gap. Deleting a row then overwrites only its current copy. So
//! whatever deletes text also zeroes the gaps of the pages around it, in the same transaction.
//!
//! This goes through SQLite's own `sqlite_dbpage` table, which `.cargo/config.toml` compiles in.

mod page;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;
use rusqlite::{Connection, OptionalExtension, params};

use self::page::{Branch, Key, Page};
use super::{Result, Store, connection, write};
use crate::conversation::ContextId;

/// How many pages on each side of a row's own are scrubbed. SQLite moves rows among three pages at
/// a time, so a copy is left close to its row. Scrubbing all of a table would grow with the store.
const NEIGHBOURS: usize = 8;
/// Scrubbing the whole store writes a megabyte at a time.
const PAGES_PER_BATCH: usize = 256;

/// The tables whose rows are in the order of the turns' ids.
const TABLES_OF_TURNS: [&str; 5] = [
    "turns",
    "turn_annotations",
    "catalogue",
    "search_filters",
    "search_texts",
];

impl Store {
    /// Whether this build's SQLite lets pages be scrubbed.
    pub(crate) fn can_scrub(&self) -> Result<bool> {
        can_scrub(&self.connection)
    }
}

/// Scrubs around the rows that have, or had, these ids.
pub(super) fn around_rows(db: &Connection, table: &str, rows: &[i64]) -> Result<()> {
    let keys = rows.iter().copied().map(Key::Number).collect_vec();
    around_keys(db, table, &keys)
}

pub(super) fn around_turns(db: &Connection, turns: &[i64]) -> Result<()> {
    for table in TABLES_OF_TURNS {
        around_rows(db, table, turns)?;
    }
    Ok(())
}

/// `row` is the context's row id.
pub(super) fn around_context(db: &Connection, context: &ContextId, row: i64) -> Result<()> {
    around_rows(db, "contexts", &[row])?;
    let id = Key::Text(context.as_str().into());
    around_keys(db, "context_annotations", &[id])?;
    // Its first question was a draft in this small table.
    scrub_pages(db, &stale_pages(db, "notes", |level| level)?)
}

/// Scrubs every table, for what the deletions of an earlier askgrid left behind.
pub(super) fn whole_store(db: &Connection) -> Result<()> {
    let mut select = db.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'")?;
    let tables: Vec<String> = select.query_map([], |row| row.get(0))?.try_collect()?;
    for table in tables {
        let snapshot = db.unchecked_transaction()?;
        let pages = stale_pages(db, &table, |level| level)?;
        snapshot.finish()?;
        for pages in pages.chunks(PAGES_PER_BATCH) {
            write(db, |db| scrub_pages(db, pages))?;
            connection::checkpoint(db)?;
        }
    }
    Ok(())
}

fn around_keys(db: &Connection, table: &str, keys: &[Key]) -> Result<()> {
    if keys.is_empty() {
        return Ok(());
    }
    scrub_pages(db, &stale_pages(db, table, |level| near(&level, keys))?)
}

/// The branches of one level in which these keys are or were, and their neighbours.
fn near(level: &[Branch], keys: &[Key]) -> Vec<Branch> {
    let mut places = BTreeSet::new();
    for key in keys {
        let place = level.partition_point(|branch| branch.max_key < *key);
        places.extend(place.saturating_sub(NEIGHBOURS)..=place + NEIGHBOURS);
    }
    let branches = places.into_iter().filter_map(|place| level.get(place));
    branches.cloned().collect()
}

/// Goes down a table's tree, by the branches of each level that `choose` keeps, and returns the
/// pages that need scrubbing. A damaged page is passed over.
fn stale_pages(
    db: &Connection,
    table: &str,
    choose: impl Fn(Vec<Branch>) -> Vec<Branch>,
) -> Result<Vec<u32>> {
    if !can_scrub(db)? {
        return Ok(Vec::new());
    }
    let root = db
        .prepare_cached("SELECT rootpage FROM sqlite_schema WHERE name = ?")?
        .query_row([table], |row| row.get(0))?;
    let mut level = vec![Branch {
        page: root,
        max_key: Key::Highest,
    }];
    let mut stale = Vec::new();
    // In a damaged tree, a page may lead back to itself.
    let mut seen = HashSet::new();
    while !level.is_empty() {
        let mut below = Vec::new();
        for branch in level {
            if seen.insert(branch.page)
                && let Some(page) = read_page(db, branch.page)?
            {
                if page.has_stale_bytes() {
                    stale.push(branch.page);
                }
                below.extend(page.children(branch.max_key));
            }
        }
        level = choose(below);
    }
    Ok(stale)
}

/// Each page is read again under the write lock, so it does not matter what became of it meanwhile.
fn scrub_pages(db: &Connection, pages: &[u32]) -> Result<()> {
    for &number in pages {
        if let Some(page) = read_page(db, number)? {
            db.prepare_cached("UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?")?
                .execute(params![page.scrubbed(), number])?;
        }
    }
    Ok(())
}

fn read_page(db: &Connection, number: u32) -> Result<Option<Page>> {
    let mut select = db.prepare_cached("SELECT data FROM sqlite_dbpage WHERE pgno = ?")?;
    let bytes = select.query_row([number], |row| row.get(0)).optional()?;
    Ok(bytes.and_then(Page::parse))
}

fn can_scrub(db: &Connection) -> Result<bool> {
    let sql = "SELECT sqlite_compileoption_used('ENABLE_DBPAGE_VTAB')";
    Ok(db.prepare_cached(sql)?.query_row([], |row| row.get(0))?)
}
