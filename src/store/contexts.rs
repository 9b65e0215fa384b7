//! The list of contexts, and what each remembers besides its turns.

use chrono::{DateTime, Local};
use rusqlite::{Connection, OptionalExtension, Row, ToSql, params};
use serde::{Deserialize, Serialize};

use super::format::{StoredAgent, StoredBookmark, StoredState};
use super::{Error, Result, Store};
use crate::conversation::{ContextId, State};
use crate::settings::AgentChoice;
use crate::text;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ContextInfo {
    pub id: String,
    pub title: String,
    pub agent: AgentChoice,
    pub pinned: bool,
    /// Milliseconds since 1970.
    pub created_at: i64,
    pub updated_at: i64,
    #[serde(skip)]
    pub turns: usize,
    /// That of its last turn.
    #[serde(skip)]
    pub state: Option<State>,
    #[serde(skip)]
    pub unread: bool,
}

/// Where the user was in a context.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bookmark {
    pub draft: String,
    /// The turn, entry and line at the top of the transcript, unless it follows the end.
    pub scroll: Option<(usize, usize, usize)>,
    /// The turn and artifact on show.
    pub selected: Option<(usize, usize)>,
}

#[derive(Clone, Copy, Debug)]
pub enum Order {
    Newest,
    PinnedFirst,
}

pub(super) const COLUMNS: &str =
    "contexts.id, title, agent, pinned, created_at, updated_at, contexts.turns, state, unread";

impl ContextInfo {
    pub(crate) fn context_id(&self) -> ContextId {
        self.id.as_str().into()
    }

    /// What tells it from another of the same title: a state of note, its agent, its length, and its day if not today.
    pub fn particulars(&self) -> Vec<String> {
        let state = self
            .state
            .filter(|state| *state != State::Completed)
            .map(|state| state.to_string());
        let day = DateTime::from_timestamp_millis(self.updated_at)
            .map(|at| at.with_timezone(&Local).date_naive());
        let day = day
            .filter(|day| *day != Local::now().date_naive())
            .map(|day| day.format("%-d %b").to_string());
        let state = state.or(self.unread.then(|| "unread".into()));
        state
            .into_iter()
            .chain([
                text::clip(self.agent.label(), 16),
                text::count(self.turns, "turn"),
            ])
            .chain(day)
            .collect()
    }

    /// A context that is stored with its first question, and not before.
    pub fn new(agent: AgentChoice) -> Self {
        let now = chrono::Utc::now().timestamp_millis();
        Self {
            id: ContextId::random().into(),
            title: String::new(),
            agent,
            pinned: false,
            created_at: now,
            updated_at: now,
            turns: 0,
            state: None,
            unread: false,
        }
    }

    pub(super) fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get(0)?,
            title: row.get(1)?,
            agent: serde_json::from_str::<StoredAgent>(row.get_ref(2)?.as_str()?)
                .unwrap_or_default()
                .into(),
            pinned: row.get(3)?,
            created_at: row.get(4)?,
            updated_at: row.get(5)?,
            turns: row.get::<_, u32>(6)? as usize,
            state: row
                .get_ref(7)?
                .as_str()
                .ok()
                .and_then(|state| serde_json::from_str::<StoredState>(state).ok())
                .map(State::from),
            unread: row.get(8)?,
        })
    }

    /// Stores the context, or its agent if it is there already.
    pub(super) fn upsert(&self, connection: &Connection) -> Result<()> {
        connection.execute(
            "INSERT INTO contexts (id, title, agent, pinned, created_at, updated_at) VALUES (?, ?, ?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET agent = excluded.agent",
            params![
                self.id,
                self.title,
                serde_json::to_string(&StoredAgent::from(self.agent.clone()))?,
                self.pinned,
                self.created_at,
                self.updated_at
            ],
        )?;
        Ok(())
    }
}

impl Store {
    pub fn contexts(&self, order: Order, most: Option<u32>) -> Result<Vec<ContextInfo>> {
        let pinned = match order {
            Order::Newest => "",
            Order::PinnedFirst => "pinned DESC,",
        };
        let sql = format!(
            "SELECT {COLUMNS} FROM contexts ORDER BY {pinned} updated_at DESC, rowid DESC LIMIT ?"
        );
        let mut statement = self.connection.prepare_cached(&sql)?;
        Ok(statement
            .query_map([most.map_or(-1, i64::from)], ContextInfo::from_row)?
            .collect::<rusqlite::Result<_>>()?)
    }

    pub fn context(&self, id: &str) -> Result<ContextInfo> {
        let sql = format!("SELECT {COLUMNS} FROM contexts WHERE id = ?");
        self.connection
            .query_row(&sql, [id], ContextInfo::from_row)
            .optional()?
            .ok_or_else(|| Error::NoContext(id.into()))
    }

    pub fn bookmark(&self, id: &str) -> Result<Bookmark> {
        let text =
            self.connection
                .query_row("SELECT bookmark FROM contexts WHERE id = ?", [id], |row| {
                    row.get::<_, Option<String>>(0)
                });
        Ok(text
            .optional()?
            .flatten()
            .and_then(|text| serde_json::from_str::<StoredBookmark>(&text).ok())
            .unwrap_or_default()
            .into())
    }

    pub fn set_bookmark(&mut self, id: &str, bookmark: &Bookmark) -> Result<()> {
        self.set(
            id,
            "bookmark",
            &serde_json::to_string(&StoredBookmark::from(bookmark.clone()))?,
        )
    }

    pub fn rename(&mut self, id: &str, title: &str) -> Result<()> {
        self.set(id, "title", &title)
    }

    pub fn set_agent(&mut self, id: &str, agent: &AgentChoice) -> Result<()> {
        self.set(
            id,
            "agent",
            &serde_json::to_string(&StoredAgent::from(agent.clone()))?,
        )
    }

    pub fn set_pinned(&mut self, id: &str, pinned: bool) -> Result<()> {
        self.set(id, "pinned", &pinned)
    }

    pub fn set_unread(&mut self, id: &str, unread: bool) -> Result<()> {
        self.set(id, "unread", &unread)
    }

    fn set(&mut self, id: &str, column: &'static str, value: &dyn ToSql) -> Result<()> {
        let changed = self.write(|store| {
            Ok(store.execute(
                &format!("UPDATE contexts SET {column} = ? WHERE id = ?"),
                params![value, id],
            )?)
        })?;
        if changed == 0 {
            Err(Error::NoContext(id.into()))
        } else {
            Ok(())
        }
    }

    /// Deletes a context so that its text is in neither the file, its index nor its journal.
    pub fn delete(&mut self, id: &str) -> Result<()> {
        self.context(id)?;
        self.write(|store| {
            store.execute(
                "DELETE FROM search WHERE rowid IN (SELECT id FROM turns WHERE context = ?)",
                [id],
            )?;
            Ok(store.execute("DELETE FROM contexts WHERE id = ?", [id])?)
        })?;
        Ok(self
            .connection
            .execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?)
    }
}
