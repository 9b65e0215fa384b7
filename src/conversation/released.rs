//! The released library's records and logs. They cannot gain variants or fields, so they are a view
//! of [`TurnRecord`] and [`TurnLog`], which the rest of this crate uses.

use std::sync::Arc;
use std::time::Duration;

use base64::display::Base64Display;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Failure, Fold, LocalResult, Question, TaskId, TurnLog, TurnRecord};
use crate::a2a::Dialect;

/// One thing that happened in a turn. A local result appears as the event that an agent would send.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    /// An event exactly as it came, readable or not.
    Event {
        dialect: Dialect,
        text: Arc<String>,
    },
    Failure(Failure),
    /// The user stopped the turn. The text says what became of the task.
    Stopped(String),
    /// An interrupted turn was taken up again.
    Resumed,
}

/// What was asked in a turn and what came back, with none of our reading.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Log {
    pub question: Question,
    pub records: Vec<Record>,
    pub elapsed_ms: u64,
    /// Whether a live process is still adding to it.
    #[serde(skip)]
    pub is_live: bool,
}

impl Fold {
    pub fn replay(log: Log) -> Self {
        Self::from(TurnLog::from(log))
    }

    pub fn apply(&mut self, record: &Record) {
        self.push(&record.clone().into());
    }

    /// The id of the task that answers this turn, or the empty string before one is known.
    pub fn task_id(&self) -> &str {
        self.task().map_or("", TaskId::as_str)
    }
}

impl From<Record> for TurnRecord {
    fn from(record: Record) -> Self {
        match record {
            Record::Event { dialect, text } => Self::Event { dialect, text },
            Record::Failure(failure) => Self::Failure(failure),
            Record::Stopped(note) => Self::Stopped(note),
            Record::Resumed => Self::Resumed,
        }
    }
}

impl From<TurnRecord> for Record {
    fn from(record: TurnRecord) -> Self {
        match record {
            TurnRecord::Event { dialect, text } => Self::Event { dialect, text },
            TurnRecord::Local(result) => result.into(),
            TurnRecord::Comparison(comparison) => {
                let part = format_args!(r#"{{"data":{}}}"#, comparison.text());
                Self::Event {
                    dialect: Dialect::Rest10,
                    text: completed_task("comparison", part).into(),
                }
            }
            TurnRecord::Failure(failure) => Self::Failure(failure),
            TurnRecord::Stopped(note) => Self::Stopped(note),
            TurnRecord::Resumed => Self::Resumed,
            TurnRecord::Unknown(_) => Self::Failure(Failure::from_newer_version()),
        }
    }
}

impl From<LocalResult> for Record {
    /// Spells the result as a completed task. The text is joined by hand so that the table's JSON
    /// and the file's bytes are copied only once.
    fn from(result: LocalResult) -> Self {
        let text = match result {
            LocalResult::Query { sql, table } => {
                let query = json!({ "text": sql, "mediaType": "text/x-sql" });
                let table = table.text();
                completed_task("local", format_args!(r#"{query},{{"data":{table}}}"#))
            }
            LocalResult::File {
                name,
                media_type,
                bytes,
                encoding,
                sheet,
            } => {
                let raw = Base64Display::new(&bytes, &STANDARD);
                let name = json!(name);
                let media_type = json!(media_type);
                let metadata = json!({ "encoding": encoding, "sheet": sheet });
                let file = format!(r#""filename":{name},"mediaType":{media_type}"#);
                let part = format_args!(r#"{{"raw":"{raw}",{file},"metadata":{metadata}}}"#);
                completed_task("file", part)
            }
        };
        Self::Event {
            dialect: Dialect::Rest10,
            text: text.into(),
        }
    }
}

fn completed_task(name: &str, parts: std::fmt::Arguments<'_>) -> String {
    let artifact = format_args!(r#"{{"artifactId":"{name}","name":"{name}","parts":[{parts}]}}"#);
    format!(
        r#"{{"task":{{"status":{{"state":"TASK_STATE_COMPLETED"}},"artifacts":[{artifact}]}}}}"#
    )
}

impl From<Log> for TurnLog {
    fn from(log: Log) -> Self {
        Self {
            question: log.question,
            records: log.records.into_iter().map(TurnRecord::from).collect(),
            elapsed: Duration::from_millis(log.elapsed_ms),
            is_live: log.is_live,
        }
    }
}

impl<Records: IntoIterator<Item = TurnRecord>> From<TurnLog<Records>> for Log {
    fn from(log: TurnLog<Records>) -> Self {
        Self {
            question: log.question,
            records: log.records.into_iter().map(Record::from).collect(),
            elapsed_ms: u64::try_from(log.elapsed.as_millis()).unwrap_or(u64::MAX),
            is_live: log.is_live,
        }
    }
}
