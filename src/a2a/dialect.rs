//! The five spellings of A2A, each a thin mapping onto the one model.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::model::decode;
use super::proto::messages;
use super::{
    ArtifactUpdate, Content, Event, FileContent, Json, Message, Part, Refusal, Request,
    StatusUpdate, Task, Webhook,
};
use crate::net;

/// The names are part of the stored format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dialect {
    #[serde(rename = "google")]
    Google,
    #[serde(rename = "0.3-rest")]
    Rest03,
    #[serde(rename = "0.3-jsonrpc")]
    Rpc03,
    #[serde(rename = "1.0-rest")]
    Rest10,
    #[serde(rename = "1.0-jsonrpc")]
    Rpc10,
}

#[derive(Clone, Copy, Debug)]
pub enum Call<'a> {
    Send(&'a Request),
    Stream(&'a Request),
    Get(&'a str),
    Cancel(&'a str),
    Subscribe(&'a str),
    ExtendedCard,
}

messages! {
    struct Envelope {
        result: Option<Json>,
        error: Option<Value>,
        kind: String,
        task: Option<Task>,
        message | "msg": Option<Message>,
        status_update: Option<StatusUpdate>,
        artifact_update: Option<ArtifactUpdate>,
        id: Value,
        status: Option<Json>,
    }

    struct DataPart {
        data: Option<Json>,
    }
}

impl Dialect {
    pub fn name(self) -> &'static str {
        match self {
            Self::Google => "Google Data Analytics",
            Self::Rest03 => "A2A 0.3 over REST",
            Self::Rpc03 => "A2A 0.3 over JSON-RPC",
            Self::Rest10 => "A2A 1.0 over REST",
            Self::Rpc10 => "A2A 1.0 over JSON-RPC",
        }
    }

    /// Whether a task can be fetched, cancelled and subscribed to.
    pub fn has_task_routes(self) -> bool {
        self != Self::Google
    }

    pub(super) fn is_v1(self) -> bool {
        matches!(self, Self::Rest10 | Self::Rpc10)
    }

    pub(super) fn other_version(self) -> Option<Self> {
        match self {
            Self::Google => None,
            Self::Rest03 => Some(Self::Rest10),
            Self::Rest10 => Some(Self::Rest03),
            Self::Rpc03 => Some(Self::Rpc10),
            Self::Rpc10 => Some(Self::Rpc03),
        }
    }

    pub fn read(self, text: &str) -> serde_json::Result<Event> {
        match serde_json::from_str(text)? {
            Envelope {
                error: None,
                result: Some(result),
                ..
            } => self.open(serde_json::from_str(result.text())?, result.text()),
            envelope => self.open(envelope, text),
        }
    }

    fn open(self, envelope: Envelope, text: &str) -> serde_json::Result<Event> {
        let mut event = match envelope {
            Envelope {
                error: Some(error), ..
            } => Event::Error(Refusal::from_json(&error)),
            Envelope {
                task: Some(task), ..
            } => Event::Task(task),
            Envelope {
                message: Some(message),
                ..
            } => Event::Message(message),
            Envelope {
                status_update: Some(update),
                ..
            } => Event::Status(update),
            Envelope {
                artifact_update: Some(update),
                ..
            } => Event::Artifact(update),
            Envelope {
                kind, id, status, ..
            } => match kind.as_str() {
                "message" => Event::Message(serde_json::from_str(text)?),
                "status-update" => Event::Status(serde_json::from_str(text)?),
                "artifact-update" => Event::Artifact(serde_json::from_str(text)?),
                "task" | "" if id.is_string() && status.is_some() => {
                    Event::Task(serde_json::from_str(text)?)
                }
                _ => Event::Unknown,
            },
        };
        if matches!(self, Self::Google | Self::Rest03) {
            parts(&mut event).for_each(|part| self.unwrap_part(part));
        }
        Ok(event)
    }

    /// Undoes the extra layer that the 0.3 proto puts around data, and its official SDK around bytes.
    fn unwrap_part(self, part: &mut Part) {
        match &mut part.content {
            Content::Data(data) => {
                if let Some(DataPart { data: Some(inner) }) = data.read() {
                    *data = inner;
                }
            }
            Content::File(FileContent::Bytes(bytes)) if self == Self::Rest03 => {
                if let FileContent::Bytes(inner) = decode(bytes) {
                    *bytes = inner;
                }
            }
            _ => {}
        }
    }

    /// Where `call` goes, and its body if it is a POST.
    pub(super) fn write(self, call: Call<'_>, base: &Url, tenant: &str) -> (Url, Option<Value>) {
        let (method03, method10) = match call {
            Call::Send(_) => ("message/send", "SendMessage"),
            Call::Stream(_) => ("message/stream", "SendStreamingMessage"),
            Call::Get(_) => ("tasks/get", "GetTask"),
            Call::Cancel(_) => ("tasks/cancel", "CancelTask"),
            Call::Subscribe(_) => ("tasks/resubscribe", "SubscribeToTask"),
            Call::ExtendedCard => ("agent/getAuthenticatedExtendedCard", "GetExtendedAgentCard"),
        };
        let mut params = match call {
            Call::Send(request) | Call::Stream(request) => self.request(request),
            Call::Get(id) | Call::Cancel(id) | Call::Subscribe(id) => json!({ "id": id }),
            Call::ExtendedCard => json!({}),
        };
        if matches!(self, Self::Rpc03 | Self::Rpc10) {
            if self.is_v1() && !tenant.is_empty() {
                params["tenant"] = tenant.into();
            }
            let method = if self.is_v1() { method10 } else { method03 };
            return (
                base.clone(),
                Some(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })),
            );
        }
        let (segments, body) = match call {
            Call::Send(_) => (vec!["message:send".into()], Some(params)),
            Call::Stream(_) => (vec!["message:stream".into()], Some(params)),
            Call::Get(id) => (vec!["tasks".into(), id.to_owned()], None),
            Call::Cancel(id) => (
                vec!["tasks".into(), format!("{id}:cancel")],
                Some(json!({})),
            ),
            Call::Subscribe(id) => (vec!["tasks".into(), format!("{id}:subscribe")], None),
            Call::ExtendedCard => (
                vec![
                    if self.is_v1() {
                        "extendedAgentCard"
                    } else {
                        "card"
                    }
                    .into(),
                ],
                None,
            ),
        };
        let mut url = net::below(base, if self.is_v1() { tenant } else { "v1" });
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        (url, body)
    }

    fn request(
        self,
        Request {
            message,
            configuration,
            metadata,
            ..
        }: &Request,
    ) -> Value {
        let is_tagged = self == Self::Rpc03;
        let (parts_key, webhook_key) = match self {
            Self::Google | Self::Rest03 => ("content", "pushNotification"),
            Self::Rpc03 => ("parts", "pushNotificationConfig"),
            Self::Rest10 | Self::Rpc10 => ("parts", "taskPushNotificationConfig"),
        };
        let message = filled(json!({
            "kind": is_tagged.then_some("message"),
            "messageId": message.message_id,
            "role": if is_tagged { "user" } else { "ROLE_USER" },
            parts_key: message.parts.iter().map(|part| self.part(part)).collect::<Vec<_>>(),
            "contextId": message.context_id,
            "taskId": message.task_id,
            "extensions": message.extensions,
        }));
        let configuration = filled(json!({
            "acceptedOutputModes": configuration.accepted_output_modes,
            "historyLength": configuration.history_length,
            "blocking": (configuration.blocking && !self.is_v1()).then_some(true),
            webhook_key: configuration.push_notification.as_ref().map(|webhook| self.webhook(webhook)),
        }));
        filled(json!({ "message": message, "configuration": configuration, "metadata": metadata }))
    }

    fn webhook(
        self,
        Webhook {
            id,
            url,
            token,
            authentication,
        }: &Webhook,
    ) -> Value {
        let authentication = authentication.as_ref().map(|info| match self.is_v1() {
            true => {
                filled(json!({ "scheme": info.schemes.first(), "credentials": info.credentials }))
            }
            false => filled(json!({ "schemes": info.schemes, "credentials": info.credentials })),
        });
        filled(json!({ "id": id, "url": url, "token": token, "authentication": authentication }))
    }

    fn part(
        self,
        Part {
            content,
            name,
            media_type,
            ..
        }: &Part,
    ) -> Value {
        let file = |keys: [&str; 3], value: String| match self {
            Self::Google | Self::Rest03 => {
                json!({ "file": { keys[0]: value, "name": name, "mimeType": media_type } })
            }
            Self::Rpc03 => {
                json!({ "kind": "file", "file": { keys[1]: value, "name": name, "mimeType": media_type } })
            }
            Self::Rest10 | Self::Rpc10 => {
                json!({ keys[2]: value, "filename": name, "mediaType": media_type })
            }
        };
        match (content, self) {
            (Content::Text(text), Self::Rpc03) => {
                json!({ "kind": "text", "text": text.to_string() })
            }
            (Content::Text(text), _) => json!({ "text": text.to_string() }),
            (Content::Data(data), Self::Rpc03) => json!({ "kind": "data", "data": data.value() }),
            (Content::Data(data), Self::Google | Self::Rest03) => {
                json!({ "data": { "data": data.value() } })
            }
            (Content::Data(data), _) => json!({ "data": data.value() }),
            (Content::File(FileContent::Link(url)), _) => {
                file(["fileWithUri", "uri", "url"], url.clone())
            }
            (Content::File(FileContent::Bytes(bytes)), _) => {
                let once = STANDARD.encode(bytes);
                file(
                    ["fileWithBytes", "bytes", "raw"],
                    if self == Self::Rest03 {
                        STANDARD.encode(once)
                    } else {
                        once
                    },
                )
            }
            (Content::File(FileContent::Undecodable), _) => {
                file(["fileWithBytes", "bytes", "raw"], String::new())
            }
        }
    }
}

/// `object` without the members that hold nothing.
fn filled(mut object: Value) -> Value {
    if let Some(members) = object.as_object_mut() {
        members.retain(|_, value| ![json!(null), json!(""), json!([]), json!({})].contains(value));
    }
    object
}

fn parts(event: &mut Event) -> impl Iterator<Item = &mut Part> {
    let (status, messages, artifacts): (_, &mut [Message], &mut [_]) = match event {
        Event::Task(task) => (
            task.status.message.as_mut(),
            &mut task.history,
            &mut task.artifacts,
        ),
        Event::Message(message) => (Some(message), &mut [], &mut []),
        Event::Status(update) => (update.status.message.as_mut(), &mut [], &mut []),
        Event::Artifact(update) => (None, &mut [], std::slice::from_mut(&mut update.artifact)),
        Event::Error(_) | Event::Unknown => (None, &mut [], &mut []),
    };
    let in_messages = status
        .into_iter()
        .chain(messages)
        .flat_map(|message| &mut message.parts);
    in_messages.chain(
        artifacts
            .iter_mut()
            .flat_map(|artifact| &mut artifact.parts),
    )
}
