//! SQLite: the contexts, their turns, and what is kept beside those to search and query them.
//!
//! Any number of processes share one store, so every write is short: whatever can be computed is
//! computed before the write lock is taken, and long work is cut into batches.

mod annotations;
pub mod archive;
mod connection;
mod contexts;
mod delete;
mod delete_turn;
mod error;
mod format;
mod index;
mod migration;
mod owner;
mod period;
mod pieces;
mod questions;
mod released;
mod room;
mod scrub;
mod search;
mod selection;
mod turns;
mod unsaved;
mod worker;
mod write_up;

use std::path::{Path, PathBuf};

pub(crate) use annotations::{Annotations, TurnAnnotation};
pub use contexts::{Bookmark, ContextInfo, Order};
pub(crate) use delete::Deleted;
pub use error::{Error, Result};
pub(crate) use format::PackedRecords;
pub(crate) use index::{CatalogueEntry, table_names};
pub(crate) use migration::Upgrade;
pub(crate) use period::{BadPeriod, Period};
pub use released::Entry;
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior};
pub use search::Hit;
pub(crate) use selection::ContextFilter;
pub use turns::Placed;
pub(crate) use turns::{Batch, SavedTurn};
pub(crate) use unsaved::OpenTurn;
pub use worker::{Outcome, Worker};
pub(crate) use write_up::{Star, StarWords, Starred, WriteUp, WriteUpEdit};

pub const FILE: &str = "askgrid.db";

/// One connection. Any number of them, in any number of processes, can share a folder.
pub struct Store {
    connection: Connection,
    folder: PathBuf,
    /// This is made when the store first claims something.
    owner: Option<owner::Owner>,
    /// Why nothing can be saved, when the store had to be opened for reading only.
    read_only_cause: Option<String>,
    unsaved: unsaved::Queue,
}

impl Store {
    /// Opens or creates the store. On a full or read-only disk it opens for reading only.
    pub fn open(folder: &Path) -> Result<Self> {
        Self::open_reporting(folder, &mut |_| {})
    }

    /// Like [`Self::open`], and reports how a long upgrade from an earlier format is going.
    pub(crate) fn open_reporting(folder: &Path, report: &mut dyn FnMut(Upgrade)) -> Result<Self> {
        Self::connect(folder, report).map_err(|error| match error {
            Error::Damaged(_, cause) => Error::Damaged(folder.join(FILE), cause),
            other => other,
        })
    }

    fn connect(folder: &Path, report: &mut dyn FnMut(Upgrade)) -> Result<Self> {
        let (connection, read_only_cause) = match connection::open_writable(folder, report) {
            Ok(connection) => {
                room::keep_reserve(folder);
                (connection, None)
            }
            Err(Error::Unwritable(cause)) => (connection::open_read_only(folder)?, Some(cause)),
            Err(other) => return Err(other),
        };
        Ok(Self {
            connection,
            folder: folder.to_owned(),
            owner: None,
            read_only_cause,
            unsaved: unsaved::Queue::default(),
        })
    }

    /// Tries again to open a store that could only be read, since there may be room by now.
    fn reconnect_if_read_only(&mut self) {
        if self.read_only_cause.is_some()
            && let Ok(connection) = connection::open_writable(&self.folder, &mut |_| {})
        {
            self.connection = connection;
            self.read_only_cause = None;
        }
    }

    fn check_writable(&self) -> Result<()> {
        match &self.read_only_cause {
            Some(cause) => Err(Error::Unwritable(cause.clone())),
            None => Ok(()),
        }
    }

    /// The connection, for a caller that is going to write.
    fn writable(&self) -> Result<&Connection> {
        self.check_writable()?;
        Ok(&self.connection)
    }

    fn write<T>(&self, change: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        write(self.writable()?, change)
    }

    /// Reads every page, which takes as long as the store is big.
    pub fn check_integrity(&self) -> Result<()> {
        let sql = "PRAGMA quick_check(1)";
        let report: String = self.connection.query_row(sql, [], |row| row.get(0))?;
        if report == "ok" {
            Ok(())
        } else {
            Err(Error::Damaged(self.folder.join(FILE), report))
        }
    }

    pub fn note(&self, key: &str) -> Result<Option<String>> {
        let sql = "SELECT value FROM notes WHERE key = ?";
        let value = self.connection.query_row(sql, [key], |row| row.get(0));
        Ok(value.optional()?)
    }

    pub fn set_note(&mut self, key: &str, value: &str) -> Result<()> {
        self.write(|db| {
            db.execute("REPLACE INTO notes VALUES (?, ?)", [key, value])?;
            Ok(())
        })
    }
}

/// Makes a change whole or not at all. The write lock is taken first, because a transaction that
/// asks for it later can fail without waiting.
fn write<T>(db: &Connection, change: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
    let transaction = Transaction::new_unchecked(db, TransactionBehavior::Immediate)?;
    let outcome = change(&transaction)?;
    transaction.commit()?;
    Ok(outcome)
}
