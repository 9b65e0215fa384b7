//! The stored form of a question.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::compression;
use crate::conversation::{Attachment, Kind, Question, Thread, as_base64};

#[derive(Serialize, Deserialize)]
pub struct StoredQuestion {
    id: String,
    kind: StoredKind,
    text: String,
    attachments: Vec<StoredAttachment>,
    asked_at: i64,
    thread: StoredThread,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredKind {
    Ask,
    Sql,
    Load,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredThread {
    #[serde(skip_serializing_if = "String::is_empty")]
    agent: String,
    context_id: String,
    task_id: String,
    token: String,
    shown: BTreeMap<String, u32>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredAttachment {
    File {
        name: String,
        media_type: String,
        #[serde(with = "as_base64")]
        bytes: Arc<[u8]>,
    },
    Link {
        name: String,
        media_type: String,
        url: String,
    },
    Data {
        name: String,
        json: String,
    },
}

impl StoredQuestion {
    /// Its JSON, compressed, as the store keeps it.
    pub fn pack(&self) -> io::Result<Vec<u8>> {
        compression::compress(&serde_json::to_vec(self)?)
    }

    pub fn unpack(stored: &[u8]) -> io::Result<Self> {
        Ok(serde_json::from_slice(&compression::decompress(stored)?)?)
    }
}

impl From<Question> for StoredQuestion {
    fn from(question: Question) -> Self {
        Self {
            id: question.id,
            kind: match question.kind {
                Kind::Ask => StoredKind::Ask,
                Kind::Sql => StoredKind::Sql,
                Kind::Load => StoredKind::Load,
            },
            text: question.text,
            attachments: question.attachments.into_iter().map(Into::into).collect(),
            asked_at: question.asked_at,
            thread: StoredThread {
                agent: question.thread.agent,
                context_id: question.thread.context_id,
                task_id: question.thread.task_id,
                token: question.thread.token,
                shown: question.thread.shown,
            },
        }
    }
}

impl From<StoredQuestion> for Question {
    fn from(stored: StoredQuestion) -> Self {
        Self {
            id: stored.id,
            kind: match stored.kind {
                StoredKind::Ask => Kind::Ask,
                StoredKind::Sql => Kind::Sql,
                StoredKind::Load => Kind::Load,
            },
            text: stored.text,
            attachments: stored.attachments.into_iter().map(Into::into).collect(),
            asked_at: stored.asked_at,
            thread: Thread {
                agent: stored.thread.agent,
                context_id: stored.thread.context_id,
                task_id: stored.thread.task_id,
                token: stored.thread.token,
                shown: stored.thread.shown,
            },
        }
    }
}

impl From<Attachment> for StoredAttachment {
    fn from(attachment: Attachment) -> Self {
        match attachment {
            Attachment::File {
                name,
                media_type,
                bytes,
            } => Self::File {
                name,
                media_type,
                bytes,
            },
            Attachment::Link {
                name,
                media_type,
                url,
            } => Self::Link {
                name,
                media_type,
                url,
            },
            Attachment::Data { name, json } => Self::Data { name, json },
        }
    }
}

impl From<StoredAttachment> for Attachment {
    fn from(stored: StoredAttachment) -> Self {
        match stored {
            StoredAttachment::File {
                name,
                media_type,
                bytes,
            } => Self::File {
                name,
                media_type,
                bytes,
            },
            StoredAttachment::Link {
                name,
                media_type,
                url,
            } => Self::Link {
                name,
                media_type,
                url,
            },
            StoredAttachment::Data { name, json } => Self::Data { name, json },
        }
    }
}
