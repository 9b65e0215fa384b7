//! Messages, tasks and events, as Google's proto defines them. Every dialect is read into these.

use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::Value;

use super::proto::{enum_name, messages};
use super::{Json, Part, Refusal};

messages! {
    pub struct Request {
        message: Message,
        configuration: Configuration,
        metadata: serde_json::Map<String, Value>,
        tenant: String,
    }

    pub struct Configuration {
        accepted_output_modes: Vec<String>,
        push_notification: Option<Webhook>,
        history_length: Option<u32>,
        blocking: bool,
    }

    pub struct Webhook {
        id: String,
        url: String,
        token: String,
        authentication: Option<Authentication>,
    }

    pub struct Authentication {
        schemes: Vec<String>,
        credentials: String,
    }

    pub struct Task {
        id: String,
        context_id: String,
        status: Status,
        artifacts: Vec<Artifact>,
        history: Vec<Message>,
        metadata: Option<Json>,
    }

    pub struct Status {
        state: TaskState,
        message | "update": Option<Message>,
        timestamp: Option<Json>,
    }

    pub struct Message {
        message_id: String,
        context_id: String,
        task_id: String,
        role: Role,
        parts | "content": Vec<Part>,
        metadata: Option<Json>,
        extensions: Vec<String>,
    }

    pub struct Artifact {
        artifact_id: String,
        name: String,
        description: String,
        parts: Vec<Part>,
        metadata: Option<Json>,
        extensions: Vec<String>,
    }

    pub struct StatusUpdate {
        task_id: String,
        context_id: String,
        status: Status,
        is_final | "final": bool,
        metadata: Option<Json>,
    }

    pub struct ArtifactUpdate {
        task_id: String,
        context_id: String,
        artifact: Artifact,
        append: bool,
        last_chunk: bool,
        metadata: Option<Json>,
    }
}

impl Status {
    pub fn time(&self) -> Option<DateTime<Utc>> {
        let timestamp: &str = self.timestamp.as_ref()?.read()?;
        let time = DateTime::parse_from_rfc3339(timestamp).ok()?;
        Some(time.to_utc())
    }
}

/// One thing that an agent sends, streamed or as the whole answer.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Task(Task),
    Message(Message),
    Status(StatusUpdate),
    Artifact(ArtifactUpdate),
    Error(Refusal),
    Unknown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "Value")]
pub enum TaskState {
    Submitted,
    /// Also stands for an unspecified or unknown state.
    #[default]
    Working,
    Completed,
    Failed,
    Cancelled,
    InputRequired,
    Rejected,
    AuthRequired,
}

impl From<Value> for TaskState {
    fn from(value: Value) -> Self {
        match enum_name(&value, "task_state_").as_str() {
            "1" | "submitted" => Self::Submitted,
            "3" | "completed" => Self::Completed,
            "4" | "failed" => Self::Failed,
            "5" | "cancelled" | "canceled" => Self::Cancelled,
            "6" | "input_required" => Self::InputRequired,
            "7" | "rejected" => Self::Rejected,
            "8" | "auth_required" => Self::AuthRequired,
            _ => Self::Working,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "Value")]
pub enum Role {
    User,
    #[default]
    Agent,
}

impl From<Value> for Role {
    fn from(value: Value) -> Self {
        match enum_name(&value, "role_").as_str() {
            "1" | "user" => Self::User,
            _ => Self::Agent,
        }
    }
}
