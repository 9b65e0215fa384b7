//! A turn as pure data: the question, the records of what happened, and the fold over them.

mod fold;
#[allow(dead_code)]
mod id;
mod parts;
mod record;

use std::collections::BTreeMap;
use std::fmt;

pub use fold::{Fold, Origin, Output};
#[allow(unused_imports)]
pub(crate) use id::{ContextId, TaskId, TurnId, TurnIndex};
pub use record::{Attachment, Failure, Fault, Record};
use serde::{Deserialize, Serialize};

use crate::a2a::TaskState;

/// What began a turn. Its serialised form is part of the store and export formats.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// Also the id of the message that carries it.
    pub id: String,
    pub kind: Kind,
    pub text: String,
    pub attachments: Vec<Attachment>,
    /// Milliseconds since 1970.
    pub asked_at: i64,
    pub thread: Thread,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// For the agent.
    Ask,
    /// A local query over the context's tables.
    Sql,
    /// A file of the user's, loaded as a table.
    Load,
}

impl Question {
    pub fn new(kind: Kind, text: impl Into<String>, thread: Thread) -> Self {
        let (id, asked_at) = (
            uuid::Uuid::new_v4().to_string(),
            chrono::Utc::now().timestamp_millis(),
        );
        Self {
            id,
            kind,
            text: text.into(),
            attachments: Vec::new(),
            asked_at,
            thread,
        }
    }

    /// The question as it is typed into the composer.
    pub fn typed(&self) -> String {
        match self.kind {
            Kind::Ask => self.text.clone(),
            Kind::Sql => format!("/sql {}", self.text),
            Kind::Load => format!("/load {}", self.text),
        }
    }

    /// A title for the context that this question opens.
    pub fn title(&self) -> String {
        let words: Vec<_> = self.text.split_whitespace().take(40).collect();
        crate::text::clip(&words.join(" "), 80)
    }
}

/// What a question must carry for the agent to take it as the next in its conversation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Thread {
    /// The address of the agent whose conversation it is.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub agent: String,
    pub context_id: String,
    /// Set only while that task waits for a reply.
    pub task_id: String,
    /// The latest conversation token, from an agent that keeps no state itself.
    pub token: String,
    /// Checksums, by id, of what earlier turns of the waiting task showed. Its snapshots repeat them.
    pub shown: BTreeMap<String, u32>,
}

impl Thread {
    /// What the agent at `address` may be sent: one agent's ids and token are nothing to another.
    pub fn for_agent(self, address: &str) -> Self {
        let agent = address.trim_end_matches('/').to_owned();
        if self.agent.is_empty() || self.agent == agent {
            Self { agent, ..self }
        } else {
            Self {
                agent,
                ..Self::default()
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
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

impl State {
    pub fn is_running(self) -> bool {
        matches!(self, Self::Submitted | Self::Working)
    }

    pub fn is_waiting(self) -> bool {
        matches!(self, Self::InputRequired | Self::AuthRequired)
    }

    /// Whether the turn ended without an answer or a question from the agent.
    pub fn is_unsuccessful(self) -> bool {
        matches!(
            self,
            Self::Failed | Self::Rejected | Self::Cancelled | Self::Interrupted
        )
    }
}

impl From<TaskState> for State {
    fn from(state: TaskState) -> Self {
        match state {
            TaskState::Submitted => Self::Submitted,
            TaskState::Working => Self::Working,
            TaskState::Completed => Self::Completed,
            TaskState::Failed => Self::Failed,
            TaskState::Cancelled => Self::Cancelled,
            TaskState::InputRequired => Self::InputRequired,
            TaskState::Rejected => Self::Rejected,
            TaskState::AuthRequired => Self::AuthRequired,
        }
    }
}

impl fmt::Display for State {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Submitted => "submitted",
            Self::Working => "working",
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::Rejected => "rejected",
            Self::Cancelled => "cancelled",
            Self::InputRequired => "waiting for your reply",
            Self::AuthRequired => "waiting for sign-in",
            Self::Interrupted => "interrupted",
        })
    }
}

/// A turn as it is saved and exported: what was asked and what came back, with none of our reading.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Log {
    pub question: Question,
    pub records: Vec<Record>,
    pub elapsed_ms: u64,
    /// Whether a live process is still adding to it.
    #[serde(skip)]
    pub is_live: bool,
}
