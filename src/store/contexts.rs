//! The list of contexts, and what each remembers besides its turns.

use chrono::{DateTime, Local};
use itertools::Itertools;
use rusqlite::{Connection, OptionalExtension, Row, ToSql, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::format::{StoredAgent, StoredBookmark, StoredState};
use super::{Error, Result, Store};
use crate::conversation::{ContextId, State, TurnIndex};
use crate::settings::AgentChoice;
use crate::text;

/// The columns that [`ContextInfo::from_row`] reads.
pub(super) const COLUMNS: &str =
    "contexts.id, title, agent, pinned, created_at, updated_at, contexts.turns, state, unread";
/// The condition that leaves out the contexts which are being imported or deleted.
pub(super) const IS_VISIBLE: &str = "contexts.id NOT IN (SELECT context FROM hidden_contexts)";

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
    /// The state of its last turn.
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

impl ContextInfo {
    /// A new context. It is stored with its first question, and not before.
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

    pub(crate) fn context_id(&self) -> ContextId {
        self.id.as_str().into()
    }

    /// Fails for a turn that the context does not have.
    pub(crate) fn check_turn(&self, index: TurnIndex) -> anyhow::Result<()> {
        anyhow::ensure!(
            index.0 < self.turns,
            "there is no turn {}; the context has {}",
            index.number(),
            text::count(self.turns, "turn")
        );
        Ok(())
    }

    /// What tells this context from another of the same title: a state worth noting, its agent, its
    /// length, and its day if that is not today.
    pub fn particulars(&self) -> Vec<String> {
        let mut particulars = Vec::new();
        match self.state {
            Some(state) if state != State::Completed => particulars.push(state.to_string()),
            _ if self.unread => particulars.push("unread".into()),
            _ => {}
        }
        particulars.push(text::clip(self.agent.label(), 16));
        particulars.push(text::count(self.turns, "turn"));
        if let Some(updated) = DateTime::from_timestamp_millis(self.updated_at) {
            let day = updated.with_timezone(&Local).date_naive();
            if day != Local::now().date_naive() {
                particulars.push(day.format("%-d %b").to_string());
            }
        }
        particulars
    }

    pub(super) fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get(0)?,
            title: row.get(1)?,
            agent: read_json::<StoredAgent>(row, 2).unwrap_or_default().into(),
            pinned: row.get(3)?,
            created_at: row.get(4)?,
            updated_at: row.get(5)?,
            turns: row.get::<_, u32>(6)? as usize,
            state: read_json::<StoredState>(row, 7).map(State::from),
            unread: row.get(8)?,
        })
    }
}

impl Store {
    pub fn contexts(&self, order: Order, most: Option<u32>) -> Result<Vec<ContextInfo>> {
        let order = match order {
            Order::Newest => "updated_at DESC, rowid DESC",
            Order::PinnedFirst => "pinned DESC, updated_at DESC, rowid DESC",
        };
        let sql =
            format!("SELECT {COLUMNS} FROM contexts WHERE {IS_VISIBLE} ORDER BY {order} LIMIT ?");
        // To SQLite, a negative limit is no limit.
        let limit = most.map_or(-1, i64::from);
        let mut select = self.connection.prepare_cached(&sql)?;
        Ok(select
            .query_map([limit], ContextInfo::from_row)?
            .try_collect()?)
    }

    pub fn context(&self, id: &str) -> Result<ContextInfo> {
        let sql = format!("SELECT {COLUMNS} FROM contexts WHERE id = ? AND {IS_VISIBLE}");
        let mut select = self.connection.prepare_cached(&sql)?;
        select
            .query_row([id], ContextInfo::from_row)
            .optional()?
            .ok_or_else(|| Error::NoContext(id.into()))
    }

    pub fn bookmark(&self, id: &str) -> Result<Bookmark> {
        let sql = "SELECT bookmark FROM contexts WHERE id = ?";
        let read = |row: &Row<'_>| Ok(read_json::<StoredBookmark>(row, 0));
        let stored = self.connection.query_row(sql, [id], read).optional()?;
        Ok(stored.flatten().unwrap_or_default().into())
    }

    pub fn set_bookmark(&mut self, id: &str, bookmark: &Bookmark) -> Result<()> {
        let stored = serde_json::to_string(&StoredBookmark::from(bookmark.clone()))?;
        self.set_column(id, "bookmark", &stored)
    }

    pub fn rename(&mut self, id: &str, title: &str) -> Result<()> {
        self.set_column(id, "title", &title)
    }

    pub fn set_agent(&mut self, id: &str, agent: &AgentChoice) -> Result<()> {
        let stored = StoredAgent::from(agent.clone()).to_short_json()?;
        self.set_column(id, "agent", &stored)
    }

    pub fn set_pinned(&mut self, id: &str, pinned: bool) -> Result<()> {
        self.set_column(id, "pinned", &pinned)
    }

    pub fn set_unread(&mut self, id: &str, unread: bool) -> Result<()> {
        self.set_column(id, "unread", &unread)
    }

    fn set_column(&self, id: &str, column: &'static str, value: &dyn ToSql) -> Result<()> {
        let sql = format!("UPDATE contexts SET {column} = ? WHERE id = ? AND {IS_VISIBLE}");
        match self.writable()?.execute(&sql, params![value, id])? {
            0 => Err(Error::NoContext(id.into())),
            _ => Ok(()),
        }
    }
}

/// Stores the context, or only its agent if it is there already.
pub(super) fn upsert(db: &Connection, context: &ContextInfo) -> Result<()> {
    let agent = StoredAgent::from(context.agent.clone()).to_short_json()?;
    db.prepare_cached(
        "INSERT INTO contexts (id, title, agent, pinned, created_at, updated_at)
         VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET agent = excluded.agent",
    )?
    .execute(params![
        context.id,
        context.title,
        agent,
        context.pinned,
        context.created_at,
        context.updated_at,
    ])?;
    Ok(())
}

/// Whether any context has this id, be it hidden or not.
pub(super) fn exists(db: &Connection, context: &ContextId) -> Result<bool> {
    let mut select = db.prepare_cached("SELECT 1 FROM contexts WHERE id = ?")?;
    Ok(select.exists([context.as_str()])?)
}

pub(super) fn count_turns(db: &Connection, context: &ContextId) -> Result<usize> {
    let mut select = db.prepare_cached("SELECT turns FROM contexts WHERE id = ?")?;
    let turns = select.query_row([context.as_str()], |row| row.get::<_, u32>(0));
    Ok(turns.optional()?.unwrap_or(0) as usize)
}

/// Hides a context while `owner` works on it. If the owner dies first, the context is erased.
pub(super) fn hide(db: &Connection, context: &ContextId, owner: &str) -> Result<()> {
    let sql = "REPLACE INTO hidden_contexts (context, owner) VALUES (?, ?)";
    db.execute(sql, [context.as_str(), owner])?;
    Ok(())
}

pub(super) fn reveal(db: &Connection, context: &ContextId) -> Result<()> {
    let sql = "DELETE FROM hidden_contexts WHERE context = ?";
    db.execute(sql, [context.as_str()])?;
    Ok(())
}

pub(super) fn is_hidden(db: &Connection, context: &ContextId) -> Result<bool> {
    let mut select = db.prepare_cached("SELECT 1 FROM hidden_contexts WHERE context = ?")?;
    Ok(select.exists([context.as_str()])?)
}

/// Reads a column of JSON. What cannot be read counts as missing, so that it hides no context.
pub(super) fn read_json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> Option<T> {
    let text = row.get_ref(column).ok()?.as_str().ok()?;
    serde_json::from_str(text).ok()
}
