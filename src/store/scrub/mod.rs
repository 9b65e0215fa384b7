//! Overwriting the stale copies of rows that `secure_delete` does not reach.
//!
//! When SQLite shares rows out among neighbouring pages, it may rebuild a page and leave what was
//! there before in the page's unused gap. Deleting a row then overwrites only its current copy. So
//! a deletion also zeroes the gaps of the pages around its rows, in the same transaction.
//!
//! This goes through SQLite's own `sqlite_dbpage` table, which `.cargo/config.toml` compiles in.

mod page;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashSet};
use std::sync::mpsc;

use itertools::Itertools;
use rusqlite::hooks::Action;
use rusqlite::{Connection, OptionalExtension, params};

use self::page::{Branch, Page};
use super::{Result, Store, write};

/// How many pages on each side of a row's own are scrubbed. SQLite moves rows among three pages at
/// a time, so a copy is left close to its row. Scrubbing all of a table would grow with the store.
const NEIGHBOURS: usize = 8;

/// These have no row ids to go by. They hold only what the analyst adds, and are scrubbed whole.
const ANNOTATION_TABLES: [&str; 2] = ["context_annotations", "turn_annotations"];

impl Store {
    /// Like [`Self::write`], and scrubs the pages around every row that `change` updates or deletes.
    pub(super) fn write_and_scrub<T>(
        &mut self,
        change: impl FnOnce(&Self) -> Result<T>,
    ) -> Result<T> {
        let (sender, changed_rows) = mpsc::channel();
        let note_row = move |_: Action, _: &str, table: &str, row: i64| {
            let _ = sender.send((table.to_owned(), row));
        };
        self.connection.update_hook(Some(note_row))?;
        let outcome = self.write(|db| {
            let outcome = change(self)?;
            for (table, rows) in changed_rows.try_iter().into_group_map() {
                scrub_table(db, &table, Some(&rows))?;
            }
            Ok(outcome)
        });
        self.connection
            .update_hook(None::<fn(Action, &str, &str, i64)>)?;
        outcome
    }

    /// Whether this build's SQLite lets pages be scrubbed.
    pub(crate) fn can_scrub(&self) -> Result<bool> {
        can_scrub(&self.connection)
    }
}

pub(super) fn scrub_annotations(db: &Connection) -> Result<()> {
    for table in ANNOTATION_TABLES {
        scrub_table(db, table, None)?;
    }
    Ok(())
}

/// Scrubs every page of every table, for what the deletions of an earlier askgrid left behind.
pub(super) fn scrub_store(db: &Connection) -> Result<()> {
    let mut select = db.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'")?;
    let tables: Vec<String> = select.query_map([], |row| row.get(0))?.try_collect()?;
    for table in tables {
        write(db, |db| scrub_table(db, &table, None))?;
    }
    Ok(())
}

fn can_scrub(db: &Connection) -> Result<bool> {
    let sql = "SELECT sqlite_compileoption_used('ENABLE_DBPAGE_VTAB')";
    Ok(db.prepare_cached(sql)?.query_row([], |row| row.get(0))?)
}

/// Goes down the table's tree a level at a time, by the pages near `rows` or else by all of them. A
/// damaged page is passed over.
fn scrub_table(db: &Connection, table: &str, rows: Option<&[i64]>) -> Result<()> {
    if !can_scrub(db)? {
        return Ok(());
    }
    let root = db
        .prepare_cached("SELECT rootpage FROM sqlite_schema WHERE name = ?")?
        .query_row([table], |row| row.get(0))?;
    let mut level = vec![Branch {
        page: root,
        max_row: i64::MAX,
    }];
    // In a damaged tree, a page may lead back to itself.
    let mut seen = HashSet::new();
    while !level.is_empty() {
        let mut below = Vec::new();
        for branch in level {
            if seen.insert(branch.page)
                && let Some(page) = read_page(db, branch.page)?
            {
                below.extend(page.children(branch.max_row));
                if let Some(bytes) = page.scrubbed() {
                    db.prepare_cached("UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?")?
                        .execute(params![bytes, branch.page])?;
                }
            }
        }
        level = match rows {
            Some(rows) => near(&below, rows),
            None => below,
        };
    }
    Ok(())
}

/// The branches of one level in which these rows are or were, and their neighbours.
fn near(level: &[Branch], rows: &[i64]) -> Vec<Branch> {
    let mut places = BTreeSet::new();
    for &row in rows {
        let place = level.partition_point(|branch| branch.max_row < row);
        places.extend(place.saturating_sub(NEIGHBOURS)..=place + NEIGHBOURS);
    }
    let branches = places.into_iter().filter_map(|place| level.get(place));
    branches.copied().collect()
}

fn read_page(db: &Connection, number: u32) -> Result<Option<Page>> {
    let mut select = db.prepare_cached("SELECT data FROM sqlite_dbpage WHERE pgno = ?")?;
    let bytes = select.query_row([number], |row| row.get(0)).optional()?;
    Ok(bytes.and_then(Page::parse))
}
