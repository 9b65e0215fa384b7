//! Telling the work of a live process from what a dead one left behind.
//!
//! A process that claims a turn writes the name of a file that it keeps locked. The system releases
//! that lock however the process ends.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rusqlite::params;
use tempfile::NamedTempFile;

use super::format::StoredState;
use super::{Result, Store};
use crate::files;

/// The folder of lock files, beside the store's file.
pub(super) const LOCKS: &str = "locks";

pub(super) struct Owner {
    name: String,
    _lock: NamedTempFile,
}

impl Owner {
    fn new(folder: &Path) -> Result<Self> {
        let lock = NamedTempFile::with_prefix_in("process-", folder.join(LOCKS))?;
        lock.as_file().lock()?;
        let name = lock.path().file_name().unwrap_or_default();
        Ok(Self {
            name: name.to_string_lossy().into_owned(),
            _lock: lock,
        })
    }
}

impl Store {
    /// The name under which this store claims things.
    pub(super) fn owner_name(&mut self) -> Result<String> {
        self.check_writable()?;
        let owner = match self.owner.take() {
            Some(owner) => owner,
            None => Owner::new(&self.folder)?,
        };
        Ok(self.owner.insert(owner).name.clone())
    }

    pub(super) fn is_alive(&self, owner: &str) -> bool {
        let Ok(lock) = File::open(self.lock_path(owner)) else {
            return false;
        };
        matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock))
    }

    /// Marks as interrupted the turns whose process has died.
    pub fn release_orphans(&mut self) -> Result<()> {
        if self.read_only_cause.is_some() {
            return Ok(());
        }
        let sql = "SELECT DISTINCT owner FROM turns WHERE NOT indexed AND owner NOT NULL";
        let mut select = self.connection.prepare_cached(sql)?;
        let owners: Vec<String> = select.query_map([], |row| row.get(0))?.try_collect()?;
        for owner in owners {
            if !self.is_alive(&owner) {
                self.release_turns_of(&owner)?;
            }
        }
        Ok(())
    }

    fn release_turns_of(&self, owner: &str) -> Result<()> {
        self.write(|db| {
            db.execute(
                "UPDATE contexts SET state = ? WHERE (id, turns - 1) IN
                     (SELECT context, place FROM turns WHERE NOT indexed AND owner = ?)",
                params![serde_json::to_string(&StoredState::Interrupted)?, owner],
            )?;
            db.execute(
                "UPDATE turns SET owner = NULL WHERE NOT indexed AND owner = ?",
                [owner],
            )?;
            Ok(())
        })?;
        // Another process may have removed it first.
        let _ = std::fs::remove_file(self.lock_path(owner));
        Ok(())
    }

    fn lock_path(&self, owner: &str) -> PathBuf {
        self.folder.join(LOCKS).join(files::safe_name(owner))
    }
}
