//! The ways in which a call to an agent goes wrong.

use std::fmt;
use std::time::Duration;

use itertools::Itertools;
use reqwest::StatusCode;
use serde_json::Value;

use crate::limits::Limit;
use crate::text;

const MAX_VIOLATIONS: usize = 10;

/// The error codes of JSON-RPC, and those that A2A adds to them.
pub(crate) mod rpc_code {
    pub const INVALID_REQUEST: i64 = -32600;
    pub const METHOD_NOT_FOUND: i64 = -32601;
    pub const INVALID_PARAMS: i64 = -32602;
    pub const TASK_NOT_FOUND: i64 = -32001;
    pub const UNSUPPORTED_OPERATION: i64 = -32004;
    pub const VERSION_NOT_SUPPORTED: i64 = -32009;
}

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

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(Box::new(refusal))
    }
}

impl Error {
    pub fn refusal(&self) -> Option<&Refusal> {
        match self {
            Self::Refused(refusal) => Some(refusal),
            _ => None,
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
        // A `google.rpc.Status` has `details`, and JSON-RPC puts the same list under `data`.
        let details = match error.get("details").unwrap_or(&error["data"]) {
            Value::Array(details) => details.as_slice(),
            only => std::slice::from_ref(only),
        };
        let info = details.iter().find(|detail| detail["reason"].is_string());
        let info = info.unwrap_or(&Value::Null);
        let message = error
            .as_str()
            .or(error["message"].as_str())
            .or(error["detail"].as_str());
        Self {
            code: error["code"].as_f64().unwrap_or_default() as i64,
            message: with_field_violations(message.unwrap_or_default(), details),
            retry_after: details.iter().find_map(retry_delay),
            reason: info["reason"].as_str().unwrap_or_default().to_owned(),
            metadata: info["metadata"].clone(),
            is_status: false,
        }
    }

    /// Reads the body of a response whose HTTP status is an error.
    pub(super) fn from_body(status: StatusCode, body: &str) -> Self {
        let mut refusal = match serde_json::from_str::<Value>(body) {
            Ok(json) => {
                // Google wraps the error of a streaming call in an array.
                let json = json.get(0).unwrap_or(&json);
                Self::from_json(json.get("error").unwrap_or(json))
            }
            Err(_) => Self {
                message: describe_body(body),
                ..Self::default()
            },
        };
        // A JSON-RPC code says more than the status does, unless the status asks us to sign in.
        let has_rpc_code = refusal.code < 0;
        if !has_rpc_code || status == StatusCode::UNAUTHORIZED {
            refusal.code = status.as_u16().into();
        }
        refusal.is_status = true;
        refusal
    }

    /// Whether the agent asks for the same call later.
    pub fn is_busy(&self) -> bool {
        self.is_status && matches!(self.code, 429 | 503)
    }

    /// Whether the agent turned down the protocol version, so that no work can have begun.
    pub fn is_wrong_version(&self) -> bool {
        matches!(
            self.code,
            rpc_code::METHOD_NOT_FOUND | rpc_code::VERSION_NOT_SUPPORTED
        ) || self.reason == "VERSION_NOT_SUPPORTED"
    }

    fn http_status(&self) -> Option<StatusCode> {
        let code = u16::try_from(self.code).ok()?;
        StatusCode::from_u16(code).ok()
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.http_status() {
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

/// `message`, followed by what a `BadRequest` among the details says is wrong with each field.
fn with_field_violations(message: &str, details: &[Value]) -> String {
    let violations = details
        .iter()
        .filter_map(|detail| detail["fieldViolations"].as_array())
        .flatten()
        .filter_map(|violation| describe_violation(violation, message))
        .take(MAX_VIOLATIONS)
        .join("; ");
    if violations.is_empty() {
        message.into()
    } else {
        format!("{message} ({violations})")
    }
}

/// Nothing, if `message` says it already, as Google's does.
fn describe_violation(violation: &Value, message: &str) -> Option<String> {
    let field = violation["field"].as_str().unwrap_or_default();
    let description = violation["description"].as_str().unwrap_or_default();
    if message.contains(field) && message.contains(description) {
        return None;
    }
    Some(
        [field, description]
            .into_iter()
            .filter(|text| !text.is_empty())
            .join(": "),
    )
}

/// The wait that a `RetryInfo` asks for, which it spells like `1.5s`.
fn retry_delay(detail: &Value) -> Option<Duration> {
    let seconds = detail["retryDelay"]
        .as_str()?
        .strip_suffix('s')?
        .parse()
        .ok()?;
    Duration::try_from_secs_f64(seconds).ok()
}

/// A few words on a body that is not JSON, such as a proxy's page.
pub(crate) fn describe_body(body: &str) -> String {
    if let Some((_, after_tag)) = body.split_once("<title>")
        && let Some((title, _)) = after_tag.split_once("</title>")
    {
        format!("a web page titled “{}”", text::clip(title.trim(), 80))
    } else if body.trim_start().starts_with('<') {
        "a web page".into()
    } else {
        text::clip(body.trim(), 200)
    }
}
