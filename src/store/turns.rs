//! Turns: saving them as they happen, and reading them back.

use std::io;
use std::ops::Range;
use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, Row, params};

use super::format::{PackedRecords, StoredQuestion, StoredState};
use super::{ContextInfo, Error, Result, Store, contexts, index, pieces};
use crate::conversation::{ContextId, Kind, Question, State, Thread, TurnId, TurnIndex, TurnLog};

/// Where a turn is in the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Placed {
    /// The id of its row, which no other turn ever gets.
    pub(super) id: i64,
    /// Its index in its context. Another process may have taken the one that we expected.
    pub place: usize,
}

/// What has happened to a turn since it was last saved.
#[derive(Clone, Debug)]
pub(crate) struct Batch {
    pub records: PackedRecords,
    /// A state that is not running ends the turn, and gives up this process's claim on it.
    pub state: State,
    pub elapsed: Duration,
}

#[derive(Clone, Debug)]
pub(crate) struct SavedTurn {
    /// There is no row for a turn whose question still waits to be saved.
    pub row: Option<Placed>,
    pub log: TurnLog<PackedRecords>,
}

impl Store {
    /// Saves a question as the next turn of its context, which is created if need be.
    pub fn begin(&mut self, context: &ContextInfo, question: &Question) -> Result<Placed> {
        let owner = self.owner_name()?;
        let id = context.context_id();
        let stored = StoredQuestion::from(question.clone()).pack()?;
        self.grow(stored.len(), |db| {
            if contexts::is_hidden(db, &id)? {
                return Err(Error::Other("the context is being deleted".into()));
            }
            contexts::upsert(db, context)?;
            db.prepare_cached("UPDATE contexts SET updated_at = ? WHERE id = ?")?
                .execute(params![question.asked_at, context.id])?;
            let row = insert(db, &id, &stored, &owner)?;
            update(db, row, State::Submitted, Duration::ZERO)?;
            Ok(row)
        })
    }

    pub(super) fn write_batch(&self, row: Placed, batch: &Batch) -> Result<()> {
        self.grow(batch.records.packed_len(), |db| {
            // A turn that this process deleted while it ran stays deleted.
            if update(db, row, batch.state, batch.elapsed)? {
                pieces::append(db, row.id, &batch.records.pieces)?;
            }
            Ok(())
        })
    }

    /// Takes over an interrupted turn to go on with it. Returns nothing if another process has.
    pub(crate) fn claim(&mut self, turn: &TurnId) -> Result<Option<SavedTurn>> {
        self.release_orphans()?;
        let owner = self.owner_name()?;
        let is_claimed = self.write(|db| {
            let sql = "UPDATE turns SET owner = ?, indexed = 0
                       WHERE context = ? AND place = ? AND owner IS NULL RETURNING id";
            let values = params![owner, turn.context.as_str(), sql_index(turn.index.0)];
            let Some(id) = db.query_row(sql, values, |row| row.get(0)).optional()? else {
                return Ok(false);
            };
            index::remove(db, id)?;
            Ok(true)
        })?;
        if is_claimed {
            self.saved_turn(turn)
        } else {
            Ok(None)
        }
    }

    pub(crate) fn saved_turn(&self, turn: &TurnId) -> Result<Option<SavedTurn>> {
        let indexes = turn.index.0..turn.index.next().0;
        Ok(self.saved_turns(&turn.context, indexes)?.pop())
    }

    /// The turns at these indexes of a context, with whatever of them still waits to be saved.
    pub(crate) fn saved_turns(
        &self,
        context: &ContextId,
        indexes: Range<usize>,
    ) -> Result<Vec<SavedTurn>> {
        // With one snapshot, a turn that ends meanwhile is not seen ended but without its last
        // records.
        let snapshot = self.connection.unchecked_transaction()?;
        let mut select = snapshot.prepare_cached(
            "SELECT id, place, question, elapsed_ms, owner FROM turns
             WHERE context = ? AND place >= ? AND place < ? ORDER BY place",
        )?;
        let values = params![
            context.as_str(),
            sql_index(indexes.start),
            sql_index(indexes.end)
        ];
        let mut rows = select.query(values)?;
        let mut turns = Vec::new();
        while let Some(row) = rows.next()? {
            turns.push(self.read_turn(row)?);
        }
        self.add_unsaved(context, indexes, &mut turns)?;
        Ok(turns)
    }

    fn read_turn(&self, row: &Row<'_>) -> Result<SavedTurn> {
        let placed = Placed::from_row(row)?;
        let mut records = pieces::read(&self.connection, placed.id)?;
        let question = match parse_question(row.get_ref(2)?.as_bytes().unwrap_or_default()) {
            Ok(question) => question,
            Err(error) => {
                records.damage = Some(format!("its question is malformed ({error})"));
                Question::new(
                    Kind::Ask,
                    "(A question that cannot be read)",
                    Thread::default(),
                )
            }
        };
        let owner: Option<String> = row.get(4)?;
        Ok(SavedTurn {
            row: Some(placed),
            log: TurnLog {
                question,
                records,
                elapsed: Duration::from_millis(row.get::<_, i64>(3)?.unsigned_abs()),
                is_live: owner.is_some_and(|owner| self.is_alive(&owner)),
            },
        })
    }
}

impl Placed {
    /// Reads a row whose first columns are a turn's `id` and `place`.
    pub(super) fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get(0)?,
            place: row.get::<_, u32>(1)? as usize,
        })
    }

    pub(crate) fn index(self) -> TurnIndex {
        TurnIndex(self.place)
    }
}

pub(super) fn parse_question(stored: &[u8]) -> io::Result<Question> {
    StoredQuestion::unpack(stored).map(Question::from)
}

/// Adds a turn at the end of its context, claimed by `owner`. The question is packed.
pub(super) fn insert(
    db: &Connection,
    context: &ContextId,
    question: &[u8],
    owner: &str,
) -> Result<Placed> {
    let place: u32 = db
        .prepare_cached("UPDATE contexts SET turns = turns + 1 WHERE id = ? RETURNING turns - 1")?
        .query_row([context.as_str()], |row| row.get(0))?;
    let id = db
        .prepare_cached("INSERT INTO turns (context, place, question, owner) VALUES (?, ?, ?, ?)")?
        .insert(params![context.as_str(), place, question, owner])?;
    Ok(Placed {
        id,
        place: place as usize,
    })
}

/// Saves where a turn stands, in its context too if it is the last there. Returns whether the turn
/// still exists.
pub(super) fn update(
    db: &Connection,
    row: Placed,
    state: State,
    elapsed: Duration,
) -> Result<bool> {
    let elapsed_ms = i64::try_from(elapsed.as_millis()).unwrap_or(i64::MAX);
    let changed = db
        .prepare_cached(
            "UPDATE turns SET elapsed_ms = ?, owner = iif(?, owner, NULL) WHERE id = ?",
        )?
        .execute(params![elapsed_ms, state.is_running(), row.id])?;
    db.prepare_cached(
        "UPDATE contexts SET state = ?1 WHERE state IS NOT ?1
             AND (id, turns - 1) = (SELECT context, place FROM turns WHERE id = ?2)",
    )?
    .execute(params![
        serde_json::to_string(&StoredState::from(state))?,
        row.id
    ])?;
    Ok(changed > 0)
}

pub(super) fn sql_index(index: usize) -> i64 {
    i64::try_from(index).unwrap_or(i64::MAX)
}
