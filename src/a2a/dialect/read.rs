//! Reading an event in any dialect.

use serde_json::Value;

use super::Dialect;
use crate::a2a::proto::messages;
use crate::a2a::{
    ArtifactUpdate, Content, Event, FileContent, Json, Message, Part, Refusal, StatusUpdate, Task,
};

messages! {
    /// The members by which an event says what it is.
    struct Envelope {
        /// JSON-RPC wraps the event once more.
        result: Option<Json>,
        error: Option<Value>,
        task: Option<Task>,
        message | "msg": Option<Message>,
        status_update: Option<StatusUpdate>,
        artifact_update: Option<ArtifactUpdate>,
        /// In 0.3 over JSON-RPC the event is not wrapped in a key, but tagged.
        kind: String,
        /// A task that was fetched has neither key nor tag, and is known by these two.
        id: Value,
        status: Option<Json>,
    }

    struct DataPart {
        data: Option<Json>,
        media_type | "mime_type": String,
    }
}

impl Dialect {
    pub fn read(self, text: &str) -> serde_json::Result<Event> {
        let envelope: Envelope = serde_json::from_str(text)?;
        let mut event = match &envelope.result {
            Some(result) if envelope.error.is_none() => {
                let inner: Envelope = serde_json::from_str(result.text())?;
                inner.into_event(result.text())?
            }
            _ => envelope.into_event(text)?,
        };
        if matches!(self, Self::Google | Self::Rest03) {
            for part in parts_mut(&mut event) {
                self.unwrap_part(part);
            }
        }
        Ok(event)
    }

    /// Undoes the extra layer that the 0.3 proto puts around data, and its official SDK around
    /// bytes.
    fn unwrap_part(self, part: &mut Part) {
        match &mut part.content {
            Content::Data(data) => {
                if let Some(DataPart {
                    data: Some(inner),
                    media_type,
                }) = data.read()
                {
                    *data = inner;
                    if part.media_type.is_empty() {
                        part.media_type = media_type;
                    }
                }
            }
            Content::File(FileContent::Bytes(bytes)) if self == Self::Rest03 => {
                if let FileContent::Bytes(inner) = FileContent::decode(bytes) {
                    *bytes = inner;
                }
            }
            _ => {}
        }
    }
}

impl Envelope {
    /// `text` is what the envelope was read from.
    fn into_event(self, text: &str) -> serde_json::Result<Event> {
        if let Some(error) = self.error {
            return Ok(Event::Error(Refusal::from_json(&error)));
        }
        if let Some(task) = self.task {
            return Ok(Event::Task(task));
        }
        if let Some(message) = self.message {
            return Ok(Event::Message(message));
        }
        if let Some(update) = self.status_update {
            return Ok(Event::Status(update));
        }
        if let Some(update) = self.artifact_update {
            return Ok(Event::Artifact(update));
        }
        let has_task_fields = self.id.is_string() && self.status.is_some();
        match self.kind.as_str() {
            "message" => serde_json::from_str(text).map(Event::Message),
            "status-update" => serde_json::from_str(text).map(Event::Status),
            "artifact-update" => serde_json::from_str(text).map(Event::Artifact),
            "task" | "" if has_task_fields => serde_json::from_str(text).map(Event::Task),
            _ => Ok(Event::Unknown),
        }
    }
}

fn parts_mut(event: &mut Event) -> Vec<&mut Part> {
    let mut parts = Vec::new();
    match event {
        Event::Task(task) => {
            for message in task.status.message.iter_mut().chain(&mut task.history) {
                parts.extend(&mut message.parts);
            }
            for artifact in &mut task.artifacts {
                parts.extend(&mut artifact.parts);
            }
        }
        Event::Message(message) => parts.extend(&mut message.parts),
        Event::Status(update) => {
            if let Some(message) = &mut update.status.message {
                parts.extend(&mut message.parts);
            }
        }
        Event::Artifact(update) => parts.extend(&mut update.artifact.parts),
        Event::Error(_) | Event::Unknown => {}
    }
    parts
}
