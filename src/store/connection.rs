//! Opening the store's file: for writing where that can be done, and otherwise for reading.

use std::io::ErrorKind;
use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use rusqlite::{Connection, MAIN_DB, OpenFlags};
use url::Url;

use super::migration::{self, Upgrade};
use super::{Error, FILE, Result, owner};
use crate::files;

const APPLICATION_ID: i64 = 0x6173_6b67;

/// How often a writer that waits for the lock asks for it again. SQLite's own handler backs off to
/// a tenth of a second, and so would miss the gaps between the batches of another's long work.
const LOCK_POLL_INTERVAL: Duration = Duration::from_millis(1);
const MAX_LOCK_POLLS: i32 = 30_000;

pub(super) fn open_writable(folder: &Path, report: &mut dyn FnMut(Upgrade)) -> Result<Connection> {
    let path = folder.join(FILE);
    let locks = folder.join(owner::LOCKS);
    files::create_private_folder(&locks)?;
    // Switching to WAL and migrating do not wait for other processes, so they take turns here.
    let gate = files::open_private(&locks.join("open"))?;
    gate.lock()?;
    // Closing a file drops the process's SQLite locks on it, so only a missing one is touched.
    if !path.exists() {
        files::open_private(&path)?;
    }

    let mut db = Connection::open(&path)?;
    db.busy_handler(Some(wait_for_lock))?;
    if db.is_readonly(MAIN_DB)? {
        let cause = format!("{} is read-only", path.display());
        return Err(Error::Unwritable(cause));
    }
    if read_version(&db, &path)? == 0 {
        // This lets the file shrink, and can only be chosen while the file is empty.
        db.execute_batch("PRAGMA auto_vacuum = INCREMENTAL")?;
    }
    db.execute_batch(
        "PRAGMA journal_mode = WAL;
         PRAGMA synchronous = NORMAL;
         PRAGMA secure_delete = ON;
         PRAGMA foreign_keys = ON;
         PRAGMA journal_size_limit = 8000000;
         -- Few pages are read twice, and reusing a page's memory is quicker than getting more.
         PRAGMA cache_size = 100;",
    )?;
    if let Err(error) = migration::to_latest(&mut db, report) {
        // The write that failed has filled the journal, which would keep the disk full.
        let _ = try_truncate_journal(&mut db);
        return Err(error);
    }
    Ok(db)
}

/// Opens the store without writing to it. If there is none yet, an empty one in memory stands in.
pub(super) fn open_read_only(folder: &Path) -> Result<Connection> {
    let path = folder.join(FILE);
    match open_existing(&path) {
        Ok((db, version)) if version > 0 => {
            migration::view_as_latest(&db, version)?;
            return Ok(db);
        }
        Err(Error::Unwritable(_)) if may_exist(&path) => return Err(Error::Unreadable(path)),
        Ok(_) | Err(Error::Unwritable(_)) => {}
        Err(other) => return Err(other),
    }
    let mut empty = Connection::open_in_memory()?;
    migration::to_latest(&mut empty, &mut |_| {})?;
    Ok(empty)
}

/// A read-only connection, and the version of the store's format.
fn open_existing(path: &Path) -> Result<(Connection, i64)> {
    // A journal is used only if it is there. One that a reader created would be read-only too, and
    // would outlast the mending of the store's permissions.
    if path.with_extension("db-wal").exists()
        && let Ok(opened) = open_url(path, "")
    {
        return Ok(opened);
    }
    open_url(path, "?immutable=1")
}

fn open_url(path: &Path, query: &str) -> Result<(Connection, i64)> {
    let url = Url::from_file_path(std::path::absolute(path)?)
        .map_err(|()| Error::Unreadable(path.to_owned()))?;
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let db = Connection::open_with_flags(format!("{url}{query}"), flags)?;
    let version = read_version(&db, path)?;
    Ok((db, version))
}

fn may_exist(path: &Path) -> bool {
    path.try_exists()
        .unwrap_or_else(|error| error.kind() == ErrorKind::PermissionDenied)
}

/// The version of the store's format, if the file is ours and not from the future.
fn read_version(db: &Connection, path: &Path) -> Result<i64> {
    let sql = "SELECT user_version, application_id, NOT EXISTS (SELECT * FROM sqlite_schema)
               FROM pragma_user_version, pragma_application_id";
    let (version, application, is_empty): (i64, i64, bool) =
        db.query_row(sql, [], |row| row.try_into())?;
    if version > migration::LATEST {
        return Err(Error::Newer(path.to_owned(), version));
    }
    if application != APPLICATION_ID && !is_empty {
        return Err(Error::damaged("it is some other database"));
    }
    Ok(version)
}

/// SQLite's busy handler. It returns whether to ask for the lock again.
fn wait_for_lock(polls: i32) -> bool {
    sleep(LOCK_POLL_INTERVAL);
    polls < MAX_LOCK_POLLS
}

/// Copies what the journal holds into the store's file, as far as readers allow. It takes no lock
/// that a writer would wait for.
pub(super) fn checkpoint(db: &Connection) -> Result<()> {
    Ok(db.execute_batch("PRAGMA wal_checkpoint(PASSIVE)")?)
}

/// Empties the journal unless another connection is using it, and returns whether it did. It never
/// waits, because it would hold the write lock while it did.
pub(super) fn try_truncate_journal(db: &mut Connection) -> Result<bool> {
    checkpoint(db)?;
    db.busy_timeout(Duration::ZERO)?;
    let was_busy = db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| {
        row.get::<_, bool>(0)
    });
    db.busy_handler(Some(wait_for_lock))?;
    Ok(!was_busy?)
}
