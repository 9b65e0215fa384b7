//! Seeing to it that a context can still be deleted once the disk is full.
//!
//! A write goes into the journal first, and the store's file grows by it only at a checkpoint. A
//! deletion needs that checkpoint, and then some room in the journal. So the store keeps a reserve,
//! and never lets the file fall further behind the journal than the reserve can make up for.

use std::fs;
use std::io::Write;
use std::path::Path;

use rusqlite::Connection;

use super::{Error, FILE, Result, Store, connection};
use crate::files;

/// A file that only takes up room.
const RESERVE_FILE: &str = "askgrid.reserve";
const RESERVE_BYTES: usize = 512 << 10;
/// How far the file may be behind before a write. A write no larger than this may add to that.
const MAX_LAG_BYTES: u64 = RESERVE_BYTES as u64 / 4;
/// Enough to rewrite the largest block of the search index, in the journal and in the file.
const SPARE_BYTES: u64 = 8 << 20;

impl Store {
    /// Makes a change that adds about `bytes`. It is refused if only the journal has room for it.
    pub(super) fn grow<T>(
        &self,
        bytes: usize,
        change: impl FnOnce(&Connection) -> Result<T>,
    ) -> Result<T> {
        self.check_writable()?;
        let lag = self.limit_lag()?;
        let bytes = bytes as u64;
        if bytes.max(lag) <= MAX_LAG_BYTES {
            return self.write(change);
        }
        check_room(&self.connection, lag + 2 * (bytes + MAX_LAG_BYTES))?;
        let outcome = self.write(change)?;
        // The change is saved whatever becomes of this, and the next one tries it again.
        let _ = self.limit_lag();
        Ok(outcome)
    }

    /// Returns how far the file is still behind. A reader can keep it from catching up.
    fn limit_lag(&self) -> Result<u64> {
        let lag = self.lag()?;
        if lag <= MAX_LAG_BYTES {
            return Ok(lag);
        }
        connection::checkpoint(&self.connection)?;
        self.lag()
    }

    fn lag(&self) -> Result<u64> {
        let file_bytes = fs::metadata(self.folder.join(FILE))?.len();
        Ok(store_bytes(&self.connection)?.saturating_sub(file_bytes))
    }

    pub(super) fn release_reserve(&mut self) {
        // If it is gone already, the write that follows says that there is no room.
        let _ = fs::remove_file(self.folder.join(RESERVE_FILE));
        self.reconnect_if_read_only();
    }
}

/// How large the store's file is once it has all that the journal holds.
pub(super) fn store_bytes(db: &Connection) -> Result<u64> {
    let sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    let bytes: i64 = db.prepare_cached(sql)?.query_row([], |row| row.get(0))?;
    Ok(bytes.unsigned_abs())
}

/// Fails unless the disk has room for work that only makes the store quicker. Such work must not
/// take the room that a deletion needs.
pub(super) fn check_spare_room(db: &Connection) -> Result<()> {
    check_room(db, SPARE_BYTES)
}

/// A file system that does not tell its size is taken to have room.
fn check_room(db: &Connection, bytes: u64) -> Result<()> {
    match db.path().map(fs4::statvfs) {
        Some(Ok(disk)) if disk.total_space() > 0 && disk.available_space() < bytes => {
            Err(Error::Unwritable("the disk is full".into()))
        }
        _ => Ok(()),
    }
}

/// Creates the reserve if it is missing and the disk has room for it.
pub(super) fn keep_reserve(folder: &Path) {
    let path = folder.join(RESERVE_FILE);
    if path.exists() {
        return;
    }
    let written = files::scratch(&path).and_then(|mut file| {
        file.write_all(&vec![0; RESERVE_BYTES])?;
        Ok(file.persist(&path)?)
    });
    if let Err(error) = written {
        tracing::debug!(%error, "the store has no reserve");
    }
}
