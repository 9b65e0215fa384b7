//! Deleting a context: its text is overwritten and the file shrinks, in batches that hold up no
//! other writer, and on a full disk too.

use std::thread::sleep;
use std::time::Duration;

use itertools::Itertools;
use rusqlite::{Connection, OptionalExtension, params};

use super::turns::parse_question;
use super::{ContextInfo, Error, Result, Store, connection, contexts, room, scrub, search, write};
use crate::conversation::ContextId;
use crate::settings::AgentChoice;

/// About how much one transaction erases. On a full disk a batch shrinks to a single row.
pub(super) const MAX_BATCH_BYTES: usize = 2 << 20;
const MIN_BATCH_BYTES: usize = 1;
/// What a turn counts for in a batch besides its log: its question and its entries in the indexes.
const TURN_BYTES: usize = 16 << 10;
const PAGE_BYTES: usize = 4 << 10;

/// How long readers may keep the journal from being emptied: a hundred tries in five seconds.
const MAX_JOURNAL_TRIES: usize = 100;
const JOURNAL_RETRY_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Deleted {
    Everything,
    /// Another process is asking in the context, which stays with only the turns that still run.
    AllButRunningTurns,
}

impl Store {
    /// Deletes a context so that its text is in neither the store's file nor its journal.
    pub(crate) fn delete_context(&mut self, context: &ContextId) -> Result<Deleted> {
        let had_unsaved = self.unsaved.discard(context);
        match self.context(context.as_str()) {
            Ok(_) => {}
            Err(Error::NoContext(_)) if had_unsaved => return Ok(Deleted::Everything),
            Err(error) => return Err(error),
        }
        let outcome = self.hide_and_erase(context);
        room::keep_reserve(&self.folder);
        outcome
    }

    fn hide_and_erase(&mut self, context: &ContextId) -> Result<Deleted> {
        let hidden = match self.hide_for_deleting(context) {
            Err(Error::Unwritable(_)) => {
                self.release_reserve();
                self.hide_for_deleting(context)?
            }
            hidden => hidden?,
        };
        self.erase(&hidden)?;
        if hidden == *context {
            Ok(Deleted::Everything)
        } else {
            Ok(Deleted::AllButRunningTurns)
        }
    }

    /// Puts what is to be deleted out of sight at once, and returns the hidden context that holds
    /// it.
    fn hide_for_deleting(&mut self, context: &ContextId) -> Result<ContextId> {
        let owner = self.owner_name()?;
        self.write(|db| {
            let running = self.turns_run_by_others(context, &owner)?;
            let hidden = if running.is_empty() {
                context.clone()
            } else {
                split_off_all_but(db, context, &running)?
            };
            contexts::hide(db, &hidden, &owner)?;
            Ok(hidden)
        })
    }

    /// The row ids of the context's turns that other live processes are running, in order.
    fn turns_run_by_others(&self, context: &ContextId, own_name: &str) -> Result<Vec<i64>> {
        let mut select = self.connection.prepare(
            "SELECT id, owner FROM turns INDEXED BY turns_unindexed
             WHERE NOT indexed AND owner != ? AND context = ? ORDER BY place",
        )?;
        let mut running = Vec::new();
        for claim in select.query_map([own_name, context.as_str()], |row| row.try_into())? {
            let (turn, owner): (i64, String) = claim?;
            if self.is_alive(&owner) {
                running.push(turn);
            }
        }
        Ok(running)
    }

    /// Erases the contexts that a process was importing or deleting when it died.
    pub(super) fn erase_abandoned(&mut self) -> Result<()> {
        let hidden: Vec<(String, String)> = self
            .connection
            .prepare("SELECT context, owner FROM hidden_contexts")?
            .query_map([], |row| row.try_into())?
            .try_collect()?;
        for (context, owner) in hidden {
            if !self.is_alive(&owner) {
                self.erase(&context.into())?;
            }
        }
        Ok(())
    }

    /// Erases a hidden context, a batch at a time.
    pub(super) fn erase(&mut self, context: &ContextId) -> Result<()> {
        self.check_writable()?;
        let mut batch_bytes = MAX_BATCH_BYTES;
        loop {
            match self.erase_batch(context, batch_bytes) {
                Ok(true) => break,
                Ok(false) => batch_bytes = (batch_bytes * 2).min(MAX_BATCH_BYTES),
                Err(Error::Unwritable(_)) if batch_bytes > MIN_BATCH_BYTES => {
                    self.release_reserve();
                    batch_bytes = MIN_BATCH_BYTES;
                }
                Err(error) => return Err(error),
            }
        }
        enable_shrinking(&mut self.connection);
        for _ in 0..MAX_JOURNAL_TRIES {
            if connection::try_truncate_journal(&mut self.connection)? {
                break;
            }
            sleep(JOURNAL_RETRY_INTERVAL);
        }
        Ok(())
    }

    /// Erases one batch and gives its pages back to the disk. Returns whether the context is gone.
    /// Each checkpoint is also the gap in which other writers take the lock.
    fn erase_batch(&self, context: &ContextId, batch_bytes: usize) -> Result<bool> {
        let db = &self.connection;
        // This lets the batch write the journal from its start, and so need no more room than
        // itself.
        connection::checkpoint(db)?;
        let is_gone = self.write(|db| delete_rows(db, context, batch_bytes))?;
        // The overwritten pages must reach the file before it is cut short of them.
        connection::checkpoint(db)?;
        shrink(db, batch_bytes)?;
        Ok(is_gone)
    }
}

/// Deletes about `batch_bytes` from the end of a context. Returns whether the context is gone.
fn delete_rows(db: &Connection, context: &ContextId, batch_bytes: usize) -> Result<bool> {
    let mut select_last_turn =
        db.prepare_cached("SELECT id FROM turns WHERE context = ? ORDER BY place DESC LIMIT 1")?;
    let mut delete_last_piece = db.prepare_cached(
        "DELETE FROM log WHERE id = (SELECT max(id) FROM log WHERE turn = ?)
         RETURNING id, length(piece)",
    )?;
    let mut delete_turn = db.prepare_cached("DELETE FROM turns WHERE id = ?")?;

    let mut deleted_pieces = Vec::new();
    let mut deleted_turns = Vec::new();
    let mut deleted_bytes = 0;
    let mut is_gone = false;
    while deleted_bytes < batch_bytes {
        let turn = select_last_turn.query_row([context.as_str()], |row| row.get::<_, i64>(0));
        let Some(turn) = turn.optional()? else {
            delete_context_row(db, context)?;
            is_gone = true;
            break;
        };
        let piece = delete_last_piece.query_row([turn], |row| <(i64, u32)>::try_from(row));
        if let Some((piece, piece_bytes)) = piece.optional()? {
            deleted_pieces.push(piece);
            deleted_bytes += piece_bytes as usize;
        } else if let Some(block) = search::Block::of_turn(db, turn)? {
            let bytes_left = batch_bytes - deleted_bytes;
            deleted_bytes += search::clear_context(db, &block, context, bytes_left)?;
        } else {
            // In a damaged store, a lane may have outlived its block.
            search::release_lane(db, turn)?;
            delete_turn.execute([turn])?;
            deleted_turns.push(turn);
            deleted_bytes += TURN_BYTES;
        }
    }
    scrub::around_rows(db, "log", &deleted_pieces)?;
    scrub::around_turns(db, &deleted_turns)?;
    Ok(is_gone)
}

/// Another process may have deleted it first.
fn delete_context_row(db: &Connection, context: &ContextId) -> Result<()> {
    let sql = "DELETE FROM contexts WHERE id = ? RETURNING rowid";
    let row = db.query_row(sql, [context.as_str()], |row| row.get(0));
    match row.optional()? {
        Some(row) => scrub::around_context(db, context, row),
        None => Ok(()),
    }
}

/// Moves all but the `kept` turns into a new context, and returns its id. The kept turns make the
/// old context look as if they had begun it.
fn split_off_all_but(db: &Connection, context: &ContextId, kept: &[i64]) -> Result<ContextId> {
    let id = context.as_str();
    let rest = ContextInfo::new(AgentChoice::default());
    contexts::upsert(db, &rest)?;
    db.execute(
        "UPDATE turns SET context = ? WHERE context = ?",
        [&rest.id, id],
    )?;
    for (place, turn) in (0_i64..).zip(kept) {
        let sql = "UPDATE turns SET context = ?, place = ? WHERE id = ?";
        db.execute(sql, params![id, place, turn])?;
    }
    let sql = "SELECT CAST(question AS BLOB) FROM turns WHERE context = ? AND place = 0";
    let question: Vec<u8> = db.query_row(sql, [id], |row| row.get(0))?;
    let title = parse_question(&question).map_err(Error::damaged)?.title();
    let row = db.query_row(
        "UPDATE contexts SET title = ?, turns = ?, pinned = 0, bookmark = NULL WHERE id = ?
         RETURNING rowid",
        params![title, kept.len() as i64, id],
        |row| row.get(0),
    )?;
    db.execute("DELETE FROM context_annotations WHERE context = ?", [id])?;
    scrub::around_context(db, context, row)?;
    Ok(rest.context_id())
}

/// Gives the file's free pages back to the disk, about `batch_bytes` at a time.
pub(super) fn shrink(db: &Connection, batch_bytes: usize) -> Result<()> {
    let pages = (batch_bytes / PAGE_BYTES).max(8) as i64;
    while can_shrink(db)? && pragma(db, "freelist_count")? > 0 {
        write(db, |db| {
            Ok(db.pragma(None, "incremental_vacuum", pages, |_| Ok(()))?)
        })?;
        connection::checkpoint(db)?;
    }
    Ok(())
}

/// Rewrites a file that format 1 created, which cannot shrink otherwise. That needs room for a
/// second copy, so where it fails it is tried again after the next deletion.
pub(super) fn enable_shrinking(db: &mut Connection) {
    if let Ok(false) = can_shrink(db)
        && let Err(error) = db.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; VACUUM")
    {
        tracing::debug!(%error, "the store cannot be compacted");
        let _ = connection::try_truncate_journal(db);
    }
}

fn can_shrink(db: &Connection) -> Result<bool> {
    Ok(pragma(db, "auto_vacuum")? != 0)
}

fn pragma(db: &Connection, name: &str) -> Result<i64> {
    Ok(db.pragma_query_value(None, name, |row| row.get(0))?)
}
