//! What happened in a turn, as a list of records. `store::format` says how they are spelt on disk.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Question;
use crate::a2a::{Artifact, Content, Dialect, FileContent, Json, Part};

/// A turn as it is saved and exported: what was asked and what came back, with none of our reading.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TurnLog<Records = Vec<TurnRecord>> {
    pub question: Question,
    /// Anything that yields the records in order. The store's own kind unpacks them one at a time.
    pub records: Records,
    pub elapsed: Duration,
    /// Whether a live process is still adding to it.
    pub is_live: bool,
}

/// One thing that happened in a turn.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum TurnRecord {
    /// An event exactly as it came, readable or not.
    Event {
        dialect: Dialect,
        text: Arc<String>,
    },
    /// The whole answer to a turn that no agent took part in.
    Local(LocalResult),
    /// How the answer differs from another, as a `compare::SavedComparison`.
    Comparison(Json),
    Failure(Failure),
    /// The user stopped the turn. The text says what became of the task.
    Stopped(String),
    /// An interrupted turn was taken up again.
    Resumed,
    /// A record that a newer askgrid saved. It is kept as it was spelt, so that exports hold it.
    Unknown(Json),
}

/// A result that was made on this machine.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum LocalResult {
    /// A local query and the table that it gave.
    Query { sql: String, table: Json },
    /// A file that the user loaded, with its own bytes and the choices needed to read them again.
    File {
        name: String,
        media_type: String,
        bytes: Arc<[u8]>,
        encoding: Option<String>,
        sheet: Option<String>,
    },
}

impl LocalResult {
    /// The result as an artifact, so that it is read and shown like an agent's. No bytes are
    /// copied.
    pub(super) fn to_artifact(&self) -> Artifact {
        let (name, parts) = match self {
            Self::Query { sql, table } => {
                let query = Part {
                    media_type: "text/x-sql".into(),
                    ..Content::Text(sql.as_str().into()).into()
                };
                ("local", vec![query, Content::Data(table.clone()).into()])
            }
            Self::File {
                name,
                media_type,
                bytes,
                encoding,
                sheet,
            } => {
                let file = Part {
                    content: Content::File(FileContent::Bytes(bytes.clone())),
                    name: name.clone(),
                    media_type: media_type.clone(),
                    metadata: Some(json!({ "encoding": encoding, "sheet": sheet }).into()),
                };
                ("file", vec![file])
            }
        };
        Artifact {
            artifact_id: name.into(),
            name: name.into(),
            parts,
            ..Artifact::default()
        }
    }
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

    /// What a turn says when it holds a [`TurnRecord::Unknown`].
    pub(super) fn from_newer_version() -> Self {
        Self::new(
            Fault::Other,
            "This turn is from a newer askgrid, so part of it cannot be shown.",
            "Upgrade askgrid to see all of it. It is kept as it is, in archives too.",
        )
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = format!("{}\n{}", self.message, self.advice);
        formatter.write_str(lines.trim())
    }
}
