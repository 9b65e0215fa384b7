//! The entries of a turn's log. Their serialised form is the stored format: add to it, never change it.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::a2a::{Content, Dialect, FileContent, Json, Part};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    /// An event exactly as it came, readable or not.
    Event {
        dialect: Dialect,
        text: Arc<String>,
    },
    Failure(Failure),
    /// The user stopped the turn. Says what became of the task.
    Stopped(String),
    /// An interrupted turn was taken up again.
    Resumed,
}

/// Why a turn went wrong on our side of the task, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub struct Failure {
    pub fault: Fault,
    pub message: String,
    pub advice: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    /// The user's settings or request are wrong, and nothing was sent.
    Setup,
    SignIn,
    /// Credentials would have to go to this other origin.
    Consent(String),
    /// The server no longer knows the context.
    ForgottenContext,
    /// The server no longer waits on the task that was replied to.
    ForgottenTask,
    /// The answer stopped while the task may still run.
    Cut,
    Other,
}

impl Failure {
    pub fn new(fault: Fault, message: impl fmt::Display, advice: impl Into<String>) -> Self {
        Self {
            fault,
            message: format!("{message:#}"),
            advice: advice.into(),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str([self.message.as_str(), &self.advice].join("\n").trim())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Attachment {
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

impl Attachment {
    pub fn name(&self) -> &str {
        let (Self::File { name, .. } | Self::Link { name, .. } | Self::Data { name, .. }) = self;
        name
    }

    pub fn media_type(&self) -> &str {
        match self {
            Self::File { media_type, .. } | Self::Link { media_type, .. } => media_type,
            Self::Data { .. } => "application/json",
        }
    }

    pub fn to_part(&self) -> Part {
        let content = match self {
            Self::File { bytes, .. } => Content::File(FileContent::Bytes(bytes.clone())),
            Self::Link { url, .. } => Content::File(FileContent::Link(url.clone())),
            Self::Data { json, .. } => {
                Json::parse(json).map_or_else(|| Content::Text(json.as_str().into()), Content::Data)
            }
        };
        Part {
            name: self.name().to_owned(),
            media_type: self.media_type().to_owned(),
            ..content.into()
        }
    }
}

mod as_base64 {
    use std::sync::Arc;

    use base64::Engine;
    use base64::engine::general_purpose::STANDARD;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&STANDARD.encode(bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<[u8]>, D::Error> {
        STANDARD
            .decode(String::deserialize(deserializer)?)
            .map(Arc::from)
            .map_err(D::Error::custom)
    }
}
