//! What begins a turn: the question, its attachments, and the thread that it continues.

use std::collections::BTreeMap;
use std::sync::Arc;

use chrono::{DateTime, Local};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::a2a::{Content, FileContent, Json, Part};
use crate::text;

const MAX_TITLE_WORDS: usize = 40;
const MAX_TITLE_WIDTH: usize = 80;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// This is also the id of the message that carries the question.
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
    /// A question for the agent.
    Ask,
    /// A local query over the context's tables.
    Sql,
    /// A file of the user's, loaded as a table.
    Load,
}

impl Question {
    pub fn new(kind: Kind, text: impl Into<String>, thread: Thread) -> Self {
        Self {
            id: uuid::Uuid::new_v4().to_string(),
            kind,
            text: text.into(),
            attachments: Vec::new(),
            asked_at: chrono::Utc::now().timestamp_millis(),
            thread,
        }
    }

    /// The question as it is typed into the composer.
    pub fn typed(&self) -> String {
        match self.kind {
            Kind::Ask => self.text.clone(),
            Kind::Sql if self.command().is_some() => self.text.clone(),
            Kind::Sql => format!("/sql {}", self.text),
            Kind::Load => format!("/load {}", self.text),
        }
    }

    /// The name and the arguments of the command that began the turn, such as `/compare 2 3`.
    ///
    /// [`Kind`] is public and cannot grow, so every later command is a [`Kind::Sql`] whose text
    /// begins with the command's name. No SQL begins that way.
    pub(crate) fn command(&self) -> Option<(&str, &str)> {
        if self.kind != Kind::Sql {
            return None;
        }
        let rest = self.text.strip_prefix('/')?;
        let (name, arguments) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase());
        is_name.then(|| (name, arguments.trim()))
    }

    /// The address of the agent that was asked. A local turn has none, and neither has one that was
    /// saved without it.
    pub(crate) fn agent(&self) -> Option<&str> {
        let address = self.thread.agent.as_str();
        (self.kind == Kind::Ask && !address.is_empty()).then_some(address)
    }

    /// When it was asked, in this machine's time zone.
    pub(crate) fn local_time(&self) -> DateTime<Local> {
        let time = DateTime::from_timestamp_millis(self.asked_at).unwrap_or_default();
        time.with_timezone(&Local)
    }

    /// Whether it is one of the commands that BigQuery answers.
    pub(crate) fn calls_bigquery(&self) -> bool {
        matches!(self.command(), Some(("fetch" | "bigquery", _)))
    }

    /// `14 Dec 2026 09:30 · sales`, given the label of its [`Self::agent`].
    pub(crate) fn byline(&self, agent: Option<&str>) -> String {
        let source = match (agent, self.kind) {
            (Some(agent), _) => agent,
            (None, Kind::Ask) => "agent not recorded",
            (None, Kind::Sql | Kind::Load) => "your own",
        };
        format!("{} · {source}", self.local_time().format("%-d %b %Y %H:%M"))
    }

    /// A title for the context that this question opens.
    pub fn title(&self) -> String {
        let words = self.text.split_whitespace().take(MAX_TITLE_WORDS).join(" ");
        text::clip(&words, MAX_TITLE_WIDTH)
    }
}

/// What a question must carry for the agent to take it as the next in its conversation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Thread {
    /// The address of the agent whose conversation it is.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub agent: String,
    /// The agent's own id for the conversation.
    pub context_id: String,
    /// This is set only while that task waits for a reply.
    pub task_id: String,
    /// The latest conversation token, from an agent that keeps no state itself.
    pub token: String,
    /// Checksums, by id, of what earlier turns of the waiting task showed. The task's snapshots
    /// repeat those outputs, and they must not be shown again.
    pub shown: BTreeMap<String, u32>,
}

impl Thread {
    /// Whether a question that carries it goes on from earlier ones.
    pub(crate) fn has_history(&self) -> bool {
        !self.context_id.is_empty() || !self.token.is_empty()
    }

    /// The thread to send to the agent at `address`. One agent never gets another's ids or token.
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
        match self {
            Self::File { name, .. } | Self::Link { name, .. } | Self::Data { name, .. } => name,
        }
    }

    pub fn media_type(&self) -> &str {
        match self {
            Self::File { media_type, .. } | Self::Link { media_type, .. } => media_type,
            Self::Data { .. } => "application/json",
        }
    }

    pub(crate) fn is_data(&self) -> bool {
        matches!(self, Self::Data { .. })
    }

    pub fn to_part(&self) -> Part {
        let content = match self {
            Self::File { bytes, .. } => Content::File(FileContent::Bytes(bytes.clone())),
            Self::Link { url, .. } => Content::File(FileContent::Link(url.clone())),
            Self::Data { json, .. } => match Json::parse(json) {
                Some(data) => Content::Data(data),
                None => Content::Text(json.as_str().into()),
            },
        };
        Part {
            name: self.name().to_owned(),
            media_type: self.media_type().to_owned(),
            ..content.into()
        }
    }
}

/// Serialises bytes as a base64 string, for `#[serde(with)]`.
pub(crate) mod as_base64 {
    use std::sync::Arc;
    use std::{fmt, iter};

    use base64::Engine;
    use base64::display::Base64Display;
    use base64::engine::general_purpose::STANDARD;
    use serde::de::{Error, Visitor};
    use serde::{Deserializer, Serializer};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&Base64Display::new(bytes, &STANDARD))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<[u8]>, D::Error> {
        deserializer.deserialize_str(Base64Visitor)
    }

    /// Decodes straight from the parser's text into the final allocation, as a file can be large.
    struct Base64Visitor;

    impl Visitor<'_> for Base64Visitor {
        type Value = Arc<[u8]>;

        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("bytes in base64")
        }

        fn visit_str<E: Error>(self, encoded: &str) -> Result<Arc<[u8]>, E> {
            let len = encoded.trim_end_matches('=').len() * 3 / 4;
            let mut bytes: Arc<[u8]> = iter::repeat_n(0, len).collect();
            STANDARD
                .decode_slice(encoded, Arc::make_mut(&mut bytes))
                .map_err(E::custom)?;
            Ok(bytes)
        }
    }
}
