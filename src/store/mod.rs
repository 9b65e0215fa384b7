//! SQLite: opening the store safely, and the contexts, turns and search index in it.

pub mod archive;
mod contexts;
mod format;
mod released;
mod search;
mod turns;
mod worker;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use contexts::{Bookmark, ContextInfo, Order};
pub use released::Entry;
use rusqlite::{
    Connection, ErrorCode, MAIN_DB, OpenFlags, OptionalExtension, Transaction, TransactionBehavior,
};
use rusqlite_migration::{M, Migrations};
pub use search::Hit;
use tempfile::NamedTempFile;
pub(crate) use turns::Batch;
pub use turns::Placed;
pub use worker::{Outcome, Worker};

use crate::files;

/// Migrations only add, and each has a fixture in `tests/fixtures`.
const MIGRATIONS: &[M<'static>] = &[M::up(include_str!("1.sql"))];
const APPLICATION_ID: i64 = 0x6173_6b67;
pub const FILE: &str = "askgrid.db";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "The store {0} is damaged ({1}). It was left as it is: restore a backup, \
         or move it away to start a new one."
    )]
    Damaged(PathBuf, String),
    #[error(
        "The store {0} is from a newer askgrid (format {1}). It was left as it is: upgrade askgrid, \
         or set ASKGRID_HOME to another folder."
    )]
    Newer(PathBuf, i64),
    #[error("The store cannot be written: {0}. Free some space or check the permissions.")]
    Unwritable(String),
    #[error("The store {0} cannot be read. Check its owner and permissions.")]
    Unreadable(PathBuf),
    #[error("There is no context {0}. `askgrid contexts list` shows those there are.")]
    NoContext(String),
    #[error("The store failed: {0}.")]
    Other(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use ErrorCode::{
            CannotOpen, DatabaseCorrupt, DiskFull, NotADatabase, ReadOnly, SystemIoFailure,
        };
        match error.sqlite_error_code() {
            Some(NotADatabase | DatabaseCorrupt) => Self::Damaged(FILE.into(), error.to_string()),
            Some(DiskFull | ReadOnly | CannotOpen | SystemIoFailure) => {
                Self::Unwritable(error.to_string())
            }
            _ => Self::Other(error.to_string()),
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        error
            .downcast::<rusqlite::Error>()
            .map_or_else(|error| Self::Unwritable(error.to_string()), Self::from)
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        if error.is_io() {
            std::io::Error::from(error).into()
        } else {
            Self::Damaged(FILE.into(), error.to_string())
        }
    }
}

/// One connection. Any number of them, in any number of processes, can share a folder.
pub struct Store {
    connection: Connection,
    folder: PathBuf,
    /// Locked for as long as this process lives, so that others can tell its running turns from dead ones.
    owner: Option<NamedTempFile>,
    /// Why nothing can be saved, when the store had to be opened without writing.
    unwritable: Option<String>,
}

impl Store {
    /// Opens or creates the store. On a full or read-only disk it still opens, for reading what it can.
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let opened = match writable(folder, &path) {
            Err(Error::Unwritable(cause)) => {
                readable(&path).map(|connection| (connection, Some(cause)))
            }
            opened => opened.map(|connection| (connection, None)),
        };
        let (connection, unwritable) = opened.map_err(|error| match error {
            Error::Damaged(_, cause) => Error::Damaged(path, cause),
            other => other,
        })?;
        search::register(&connection)?;
        Ok(Self {
            connection,
            folder: folder.to_owned(),
            owner: None,
            unwritable,
        })
    }

    fn check_writable(&self) -> Result<()> {
        self.unwritable
            .clone()
            .map_or(Ok(()), |cause| Err(Error::Unwritable(cause)))
    }

    /// Reads every page, which takes as long as the store is big.
    pub fn check_integrity(&self) -> Result<()> {
        let report: String = self
            .connection
            .query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        if report == "ok" {
            Ok(())
        } else {
            Err(Error::Damaged(self.folder.join(FILE), report))
        }
    }

    pub fn note(&self, key: &str) -> Result<Option<String>> {
        Ok(self
            .connection
            .query_row("SELECT value FROM notes WHERE key = ?", [key], |row| {
                row.get(0)
            })
            .optional()?)
    }

    pub fn set_note(&mut self, key: &str, value: &str) -> Result<()> {
        self.write(|store| {
            Ok(store
                .execute("REPLACE INTO notes VALUES (?, ?)", [key, value])
                .map(drop)?)
        })
    }

    /// Takes the write lock first: a transaction that upgrades to it later can fail without waiting.
    fn write<T>(&mut self, change: impl FnOnce(&Transaction<'_>) -> Result<T>) -> Result<T> {
        self.check_writable()?;
        let transaction = self
            .connection
            .transaction_with_behavior(TransactionBehavior::Immediate)?;
        let outcome = change(&transaction)?;
        transaction.commit()?;
        Ok(outcome)
    }
}

fn writable(folder: &Path, path: &Path) -> Result<Connection> {
    files::create_private_folder(&folder.join("locks"))?;
    // Switching to WAL and migrating do not wait for other processes, so they take turns here.
    let gate = files::open_private(&folder.join("locks/open"))?;
    gate.lock()?;
    // Closing a file drops the process's SQLite locks on it, so only a missing one is touched.
    if !path.exists() {
        files::open_private(path)?;
    }
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(Duration::from_secs(30))?;
    if connection.is_readonly(MAIN_DB)? {
        return Err(Error::Unwritable(format!(
            "{} is read-only",
            path.display()
        )));
    }
    check_format(&connection, path)?;
    connection.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;
         PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 8000000;",
    )?;
    migrate(&mut connection)?;
    Ok(connection)
}

/// The store for reading only. If there is none yet, an empty one in memory stands in for it.
fn readable(path: &Path) -> Result<Connection> {
    let open = |query: &str| {
        let url = url::Url::from_file_path(std::path::absolute(path)?)
            .map_or_else(|()| String::new(), String::from);
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let connection = Connection::open_with_flags(url + query, flags)?;
        check_format(&connection, path).map(|version| (version, connection))
    };
    // A journal that a reader creates would be read-only too, and outlast the mending of the store's permissions.
    let journalled = path
        .with_extension("db-wal")
        .exists()
        .then(|| open("").ok())
        .flatten();
    let is_there = path
        .try_exists()
        .unwrap_or_else(|error| error.kind() == ErrorKind::PermissionDenied);
    match journalled.map_or_else(|| open("?immutable=1"), Ok) {
        Ok((1.., connection)) => return Ok(connection),
        Err(Error::Unwritable(_)) if is_there => return Err(Error::Unreadable(path.to_owned())),
        Ok(_) | Err(Error::Unwritable(_)) => {}
        Err(other) => return Err(other),
    }
    let mut empty = Connection::open_in_memory()?;
    migrate(&mut empty)?;
    Ok(empty)
}

/// The store's format version, if it is ours and not from the future.
fn check_format(connection: &Connection, path: &Path) -> Result<i64> {
    let sql = "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema)
               FROM pragma_user_version, pragma_application_id";
    match connection.query_row(sql, [], |row| <(i64, i64, i64)>::try_from(row))? {
        (version, ..) if version > MIGRATIONS.len() as i64 => {
            Err(Error::Newer(path.to_owned(), version))
        }
        (version, APPLICATION_ID, _) | (version, _, 0) => Ok(version),
        _ => Err(Error::Damaged(
            path.to_owned(),
            "it is some other database".into(),
        )),
    }
}

fn migrate(connection: &mut Connection) -> Result<()> {
    Migrations::from_slice(MIGRATIONS)
        .to_latest(connection)
        .map_err(|error| match error {
            rusqlite_migration::Error::RusqliteError { err, .. } => err.into(),
            other => Error::Other(other.to_string()),
        })
}
