//! Messages, tasks and events, as Google's proto defines them. Every dialect is read into these.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::Value;

use super::proto::messages;
use super::{Json, Refusal};
use crate::text::Rope;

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

    struct WirePart {
        text: Option<Rope>,
        data: Option<Json>,
        file: Option<WireFile>,
        raw: Option<String>,
        url: Option<String>,
        filename: String,
        media_type | "mime_type": String,
        metadata: Option<Json>,
    }

    struct WireFile {
        bytes | "file_with_bytes": Option<String>,
        uri | "file_with_uri": Option<String>,
        name: String,
        mime_type | "media_type": String,
    }
}

impl Status {
    pub fn time(&self) -> Option<DateTime<Utc>> {
        Some(
            DateTime::parse_from_rfc3339(self.timestamp.as_ref()?.read()?)
                .ok()?
                .to_utc(),
        )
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

/// An enum value's name or number, with the dialects' differences in spelling taken out.
fn enum_name(value: &Value, prefix: &str) -> String {
    let name = value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_ascii_lowercase);
    name.trim_start_matches(prefix)
        .trim_end_matches(".0")
        .replace('-', "_")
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
        if matches!(enum_name(&value, "role_").as_str(), "1" | "user") {
            Self::User
        } else {
            Self::Agent
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "WirePart")]
pub struct Part {
    pub content: Content,
    pub name: String,
    pub media_type: String,
    pub metadata: Option<Json>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Text(Rope),
    Data(Json),
    File(FileContent),
}

#[derive(Clone, Debug, PartialEq)]
pub enum FileContent {
    Bytes(Arc<[u8]>),
    Link(String),
    /// The agent's bytes were not base64.
    Undecodable,
}

impl From<Content> for Part {
    fn from(content: Content) -> Self {
        Self {
            content,
            name: String::new(),
            media_type: String::new(),
            metadata: None,
        }
    }
}

impl From<WirePart> for Part {
    fn from(part: WirePart) -> Self {
        let flat = WireFile {
            bytes: part.raw,
            uri: part.url,
            name: part.filename,
            mime_type: part.media_type,
        };
        let file = part.file.unwrap_or(flat);
        let content = match (file.bytes, file.uri, part.data) {
            (Some(encoded), ..) => Content::File(decode(encoded.as_bytes())),
            (_, Some(uri), _) => Content::File(FileContent::Link(uri)),
            (.., Some(data)) => Content::Data(data),
            _ => Content::Text(part.text.unwrap_or_default()),
        };
        Self {
            content,
            name: file.name,
            media_type: file.mime_type,
            metadata: part.metadata,
        }
    }
}

/// Protobuf's JSON allows either base64 alphabet, padded or not.
pub(super) fn decode(encoded: &[u8]) -> FileContent {
    let bare = encoded
        .strip_suffix(b"==")
        .or_else(|| encoded.strip_suffix(b"="))
        .unwrap_or(encoded);
    let bytes = STANDARD_NO_PAD
        .decode(bare)
        .or_else(|_| URL_SAFE_NO_PAD.decode(bare));
    bytes.map_or(FileContent::Undecodable, |bytes| {
        FileContent::Bytes(bytes.into())
    })
}
