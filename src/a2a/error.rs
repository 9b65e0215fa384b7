//! The ways in which a call to an agent goes wrong.

use std::time::Duration;

use serde_json::Value;

use crate::limits::Limit;
use crate::text;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("Cannot reach {origin}: {cause}.")]
    Unreachable { origin: String, cause: String },
    #[error("{0}")]
    Refused(Box<Refusal>),
    #[error("The agent redirected to {0}, which is another origin.")]
    Redirected(String),
    #[error("The answer was not A2A but {0}.")]
    Foreign(String),
    #[error("The connection was cut: {0}.")]
    Cut(String),
    #[error("The agent was silent for {} s.", .0.as_secs())]
    Silent(Duration),
    #[error("The answer is {0}.")]
    TooBig(#[from] Limit),
}

impl Error {
    pub fn refusal(&self) -> Option<&Refusal> {
        if let Self::Refused(refusal) = self {
            Some(refusal)
        } else {
            None
        }
    }

    pub fn has_code(&self, codes: &[i64]) -> bool {
        self.refusal()
            .is_some_and(|refusal| codes.contains(&refusal.code))
    }

    /// Whether it is one of these HTTP statuses, and so came before any answer had begun.
    pub fn has_status(&self, codes: &[i64]) -> bool {
        self.refusal().is_some_and(|refusal| refusal.is_status) && self.has_code(codes)
    }
}

/// An error that the agent sent: a `google.rpc.Status`, a JSON-RPC error, or a bare HTTP status.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Refusal {
    /// The HTTP status, or the JSON-RPC code.
    pub code: i64,
    pub message: String,
    /// The `reason` and `metadata` of its `ErrorInfo`.
    pub reason: String,
    pub metadata: Value,
    pub retry_after: Option<Duration>,
    /// It came as the HTTP status, before any stream, and not inside a response that had begun.
    pub is_status: bool,
}

impl Refusal {
    pub(super) fn from_json(error: &Value) -> Self {
        let details = error["details"].as_array().or(error["data"].as_array());
        let info = details
            .into_iter()
            .flatten()
            .find(|detail| detail["reason"].is_string())
            .unwrap_or(&Value::Null);
        let message = [error, &error["message"], &error["detail"]]
            .into_iter()
            .find_map(Value::as_str);
        Self {
            code: error["code"].as_f64().unwrap_or_default() as i64,
            message: message.unwrap_or_default().to_owned(),
            reason: info["reason"].as_str().unwrap_or_default().to_owned(),
            metadata: info["metadata"].clone(),
            ..Self::default()
        }
    }

    pub(super) fn from_body(status: u16, body: &str) -> Self {
        let refusal = match serde_json::from_str::<Value>(body) {
            Ok(json) => {
                let json = json.get(0).unwrap_or(&json);
                Self::from_json(json.get("error").unwrap_or(json))
            }
            Err(_) => Self {
                message: describe(body),
                ..Self::default()
            },
        };
        let is_rpc = refusal.code < 0 && status != 401;
        Self {
            code: if is_rpc { refusal.code } else { status.into() },
            is_status: true,
            ..refusal
        }
    }

    /// Whether the agent asks for the same call later.
    pub fn is_busy(&self) -> bool {
        self.is_status && matches!(self.code, 429 | 503)
    }

    /// Whether the agent turned down the protocol version, so that no work can have begun.
    pub fn is_wrong_version(&self) -> bool {
        matches!(self.code, -32601 | -32009) || self.reason == "VERSION_NOT_SUPPORTED"
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let status = u16::try_from(self.code)
            .ok()
            .and_then(|code| reqwest::StatusCode::from_u16(code).ok());
        match status {
            Some(status) => write!(formatter, "The agent answered {status}")?,
            None => write!(formatter, "The agent answered with error {}", self.code)?,
        }
        if self.message.is_empty() {
            formatter.write_str(".")
        } else {
            write!(formatter, ": {}", self.message)
        }
    }
}

/// A few words on a body that is not JSON, such as a proxy's page.
pub(super) fn describe(body: &str) -> String {
    let title = body
        .split_once("<title>")
        .and_then(|(_, rest)| rest.split_once("</title>"));
    match title {
        Some((title, _)) => format!("a web page titled “{}”", text::clip(title.trim(), 80)),
        None if body.trim_start().starts_with('<') => "a web page".into(),
        None => text::clip(body.trim(), 200),
    }
}
