//! The stored form of a context, its agent, its state and its bookmark.

use serde::{Deserialize, Serialize};

use crate::conversation::State;
use crate::settings::{AgentChoice, Auth};
use crate::store::{Bookmark, ContextInfo};

#[derive(Serialize, Deserialize)]
pub struct StoredContext {
    id: String,
    title: String,
    agent: StoredAgent,
    pinned: bool,
    created_at: i64,
    updated_at: i64,
}

impl From<ContextInfo> for StoredContext {
    fn from(context: ContextInfo) -> Self {
        Self {
            id: context.id,
            title: context.title,
            agent: context.agent.into(),
            pinned: context.pinned,
            created_at: context.created_at,
            updated_at: context.updated_at,
        }
    }
}

impl From<StoredContext> for ContextInfo {
    fn from(stored: StoredContext) -> Self {
        Self {
            id: stored.id,
            title: stored.title,
            agent: stored.agent.into(),
            pinned: stored.pinned,
            created_at: stored.created_at,
            updated_at: stored.updated_at,
            turns: 0,
            state: None,
            unread: false,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StoredAgent {
    name: Option<String>,
    address: String,
    auth: Option<StoredAuth>,
    endpoint: Option<String>,
    tables: Vec<String>,
    trust: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    imported: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredAuth {
    Google,
}

impl StoredAgent {
    /// Its JSON without the members that are null or empty lists. Every context in the store has one.
    pub fn to_short_json(&self) -> serde_json::Result<String> {
        let mut json = serde_json::to_value(self)?;
        if let Some(members) = json.as_object_mut() {
            members.retain(|_, value| {
                !value.is_null() && !value.as_array().is_some_and(Vec::is_empty)
            });
        }
        Ok(json.to_string())
    }
}

impl From<AgentChoice> for StoredAgent {
    fn from(agent: AgentChoice) -> Self {
        Self {
            name: agent.name,
            address: agent.address,
            auth: agent.auth.map(|Auth::Google| StoredAuth::Google),
            endpoint: agent.endpoint,
            tables: agent.tables,
            trust: agent.trust,
            imported: agent.imported,
        }
    }
}

impl From<StoredAgent> for AgentChoice {
    fn from(stored: StoredAgent) -> Self {
        Self {
            name: stored.name,
            address: stored.address,
            auth: stored.auth.map(|StoredAuth::Google| Auth::Google),
            endpoint: stored.endpoint,
            tables: stored.tables,
            trust: stored.trust,
            imported: stored.imported,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredState {
    Submitted,
    Working,
    Completed,
    Failed,
    Rejected,
    Cancelled,
    InputRequired,
    AuthRequired,
    Interrupted,
}

impl From<State> for StoredState {
    fn from(state: State) -> Self {
        match state {
            State::Submitted => Self::Submitted,
            State::Working => Self::Working,
            State::Completed => Self::Completed,
            State::Failed => Self::Failed,
            State::Rejected => Self::Rejected,
            State::Cancelled => Self::Cancelled,
            State::InputRequired => Self::InputRequired,
            State::AuthRequired => Self::AuthRequired,
            State::Interrupted => Self::Interrupted,
        }
    }
}

impl From<StoredState> for State {
    fn from(stored: StoredState) -> Self {
        match stored {
            StoredState::Submitted => Self::Submitted,
            StoredState::Working => Self::Working,
            StoredState::Completed => Self::Completed,
            StoredState::Failed => Self::Failed,
            StoredState::Rejected => Self::Rejected,
            StoredState::Cancelled => Self::Cancelled,
            StoredState::InputRequired => Self::InputRequired,
            StoredState::AuthRequired => Self::AuthRequired,
            StoredState::Interrupted => Self::Interrupted,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StoredBookmark {
    draft: String,
    scroll: Option<(usize, usize, usize)>,
    selected: Option<(usize, usize)>,
}

impl From<Bookmark> for StoredBookmark {
    fn from(bookmark: Bookmark) -> Self {
        Self {
            draft: bookmark.draft,
            scroll: bookmark.scroll,
            selected: bookmark.selected,
        }
    }
}

impl From<StoredBookmark> for Bookmark {
    fn from(stored: StoredBookmark) -> Self {
        Self {
            draft: stored.draft,
            scroll: stored.scroll,
            selected: stored.selected,
        }
    }
}
