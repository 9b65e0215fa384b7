//! Turns: saving them as they happen, reading them back, and telling a running one from an orphan.

use std::fs::{File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::time::Duration;

use itertools::Itertools;
use rusqlite::{Connection, OptionalExtension, params};
use tempfile::NamedTempFile;

use super::format::{StoredQuestion, StoredRecord, StoredState};
use super::{ContextInfo, Result, Store};
use crate::conversation::{ContextId, Question, State, TurnId, TurnLog, TurnRecord};

const PIECE: usize = 1 << 20;

/// Where a turn is in the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placed {
    pub(super) id: i64,
    /// Its index in its context. Another process may have taken the one that we expected.
    pub place: usize,
}

/// What has happened to a turn since it was last saved.
#[derive(Clone, Debug)]
pub(crate) struct Batch {
    pub records: Vec<TurnRecord>,
    pub state: State,
    pub elapsed: Duration,
}

impl Store {
    /// Saves a question as the next turn of its context, which is created if need be.
    pub fn begin(&mut self, context: &ContextInfo, question: &Question) -> Result<Placed> {
        let owner = self.owner_name()?;
        self.write(|store| {
            context.upsert(store)?;
            store.execute(
                "UPDATE contexts SET updated_at = ? WHERE id = ?",
                params![question.asked_at, context.id],
            )?;
            let placed = insert(store, &context.id, question, Some(&owner))?;
            append(
                store,
                placed,
                &Batch {
                    records: Vec::new(),
                    state: State::Submitted,
                    elapsed: Duration::ZERO,
                },
            )?;
            Ok(placed)
        })
    }

    pub(crate) fn save_batch(&mut self, turn: Placed, entry: &Batch) -> Result<()> {
        self.write(|store| append(store, turn, entry))
    }

    /// Takes over an interrupted turn to go on with it, unless another process has.
    pub(crate) fn claim(&mut self, turn: &TurnId) -> Result<Option<(Placed, TurnLog)>> {
        let context = turn.context.as_str();
        let place = turn.index.0;
        self.release_orphans()?;
        let owner = self.owner_name()?;
        let sql = "UPDATE turns SET owner = ?, indexed = 0 WHERE context = ? AND place = ? AND owner IS NULL RETURNING id";
        let id = self.write(|store| {
            Ok(store
                .query_row(sql, params![owner, context, place as i64], |row| row.get(0))
                .optional()?)
        })?;
        let log = self.turn_logs(&turn.context, place..place + 1)?.pop();
        Ok(id.map(|id| Placed { id, place }).zip(log))
    }

    /// The turns of a context at these places.
    pub(crate) fn turn_logs(
        &self,
        context: &ContextId,
        places: Range<usize>,
    ) -> Result<Vec<TurnLog>> {
        // One snapshot, so that a turn which ends meanwhile is not seen with its end but without its last records.
        let snapshot = self.connection.unchecked_transaction()?;
        let mut turns = snapshot.prepare_cached(
            "SELECT id, question, elapsed_ms, owner FROM turns
             WHERE context = ? AND place >= ? AND place < ? ORDER BY place",
        )?;
        let mut pieces =
            snapshot.prepare_cached("SELECT piece FROM log WHERE turn = ? ORDER BY id")?;
        let bound = |place: usize| i64::try_from(place).unwrap_or(i64::MAX);
        let mut rows = turns.query(params![
            context.as_str(),
            bound(places.start),
            bound(places.end)
        ])?;
        let mut logs = Vec::new();
        while let Some(row) = rows.next()? {
            let (id, question, elapsed_ms, owner): (i64, String, i64, Option<String>) =
                row.try_into()?;
            let (mut records, mut lines) = (Vec::new(), Vec::new());
            for piece in pieces.query_map([id], |row| row.get::<_, Vec<u8>>(0))? {
                let piece = piece?;
                let whole = memchr::memrchr(b'\n', &piece).map(|end| lines.len() + end + 1);
                lines.extend(piece);
                for record in serde_json::Deserializer::from_slice(&lines[..whole.unwrap_or(0)])
                    .into_iter::<StoredRecord>()
                {
                    records.push(record?.into());
                }
                lines.drain(..whole.unwrap_or(0));
            }
            let is_live = owner.is_some_and(|owner| self.is_alive(&owner));
            logs.push(TurnLog {
                question: serde_json::from_str::<StoredQuestion>(&question)?.into(),
                records,
                elapsed: Duration::from_millis(elapsed_ms.unsigned_abs()),
                is_live,
            });
        }
        Ok(logs)
    }

    /// Marks as interrupted the turns whose process has died.
    pub fn release_orphans(&mut self) -> Result<()> {
        let sql = "SELECT DISTINCT owner FROM turns WHERE NOT indexed AND owner NOT NULL";
        let owners: Vec<String> = self
            .connection
            .prepare_cached(sql)?
            .query_map([], |row| row.get(0))?
            .try_collect()?;
        let dead: Vec<_> = owners
            .into_iter()
            .filter(|owner| self.unwritable.is_none() && !self.is_alive(owner))
            .collect();
        for owner in dead {
            self.write(|store| {
                store.execute(
                    "UPDATE contexts SET state = ?2
                     WHERE (id, turns - 1) IN (SELECT context, place FROM turns WHERE NOT indexed AND owner = ?1)",
                    params![owner, serde_json::to_string(&StoredState::Interrupted)?],
                )?;
                Ok(store.execute("UPDATE turns SET owner = NULL WHERE NOT indexed AND owner = ?", [&owner])?)
            })?;
            let _ = std::fs::remove_file(self.lock_path(&owner));
        }
        Ok(())
    }

    fn lock_path(&self, owner: &str) -> std::path::PathBuf {
        self.folder
            .join("locks")
            .join(crate::files::safe_name(owner))
    }

    fn is_alive(&self, owner: &str) -> bool {
        File::open(self.lock_path(owner))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    fn owner_name(&mut self) -> Result<String> {
        self.check_writable()?;
        let file = match self.owner.take() {
            Some(file) => file,
            None => {
                let file = NamedTempFile::with_prefix_in("process-", self.folder.join("locks"))?;
                file.as_file().lock()?;
                file
            }
        };
        Ok(self
            .owner
            .insert(file)
            .path()
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned())
    }
}

pub(super) fn insert(
    store: &Connection,
    context: &str,
    question: &Question,
    owner: Option<&str>,
) -> Result<Placed> {
    let sql = "UPDATE contexts SET turns = turns + 1 WHERE id = ? RETURNING turns - 1";
    let place: u32 = store
        .prepare_cached(sql)?
        .query_row([context], |row| row.get(0))?;
    let mut insert = store.prepare_cached(
        "INSERT INTO turns (context, place, question, owner) VALUES (?, ?, ?, ?)",
    )?;
    Ok(Placed {
        id: insert.insert(params![
            context,
            place,
            serde_json::to_string(&StoredQuestion::from(question.clone()))?,
            owner
        ])?,
        place: place as usize,
    })
}

pub(super) fn append(store: &Connection, turn: Placed, entry: &Batch) -> Result<()> {
    let mut update = store.prepare_cached(
        "UPDATE turns SET elapsed_ms = ?, owner = iif(?, owner, NULL) WHERE id = ? RETURNING context",
    )?;
    let values = params![
        i64::try_from(entry.elapsed.as_millis()).unwrap_or(i64::MAX),
        entry.state.is_running(),
        turn.id
    ];
    // A context that was deleted while its turn ran stays deleted.
    let Some(context) = update
        .query_row(values, |row| row.get::<_, String>(0))
        .optional()?
    else {
        return Ok(());
    };
    let mut update = store.prepare_cached(
        "UPDATE contexts SET state = ?1 WHERE id = ?2 AND turns = ?3 AND state IS NOT ?1",
    )?;
    update.execute(params![
        serde_json::to_string(&StoredState::from(entry.state))?,
        context,
        turn.place as i64 + 1
    ])?;

    let mut out = BufWriter::with_capacity(
        PIECE / 4,
        Pieces {
            store,
            turn: turn.id,
        },
    );
    for record in &entry.records {
        serde_json::to_writer(&mut out, &StoredRecord::from(record.clone()))?;
        out.write_all(b"\n")?;
    }
    Ok(out.flush()?)
}

/// Writes in pieces, because SQLite copies a value twice on its way to the disk and an event can be 64 MB.
struct Pieces<'a> {
    store: &'a Connection,
    turn: i64,
}

impl Write for Pieces<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let piece = &bytes[..bytes.len().min(PIECE)];
        let insert = self
            .store
            .prepare_cached("INSERT INTO log (turn, piece) VALUES (?, ?)");
        insert
            .and_then(|mut insert| insert.execute(params![self.turn, piece]))
            .map_err(io::Error::other)?;
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
