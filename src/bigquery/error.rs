//! How a call to BigQuery goes wrong, and what the user can do about it.

use std::time::Duration;

use reqwest::StatusCode;
use serde_json::Value;

use crate::auth::google;
use crate::conversation::{Failure, Fault};
use crate::{a2a, text};

const MAX_MESSAGE_WIDTH: usize = 1000;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The call could not be signed, so it never left.
    #[error(transparent)]
    Ours(#[from] Failure),
    #[error("The connection to BigQuery failed: {0}.")]
    Connection(String),
    #[error("BigQuery answered {}: {}", .0.status, .0.message)]
    Refused(Refusal),
    #[error("BigQuery's answer cannot be used: {0}.")]
    Malformed(String),
}

#[derive(Debug)]
pub struct Refusal {
    pub status: StatusCode,
    /// Such as `invalidQuery`.
    pub reason: String,
    pub message: String,
    pub retry_after: Option<Duration>,
}

impl Refusal {
    /// Whether the same call may work a little later. A limit on the rate comes as a 403.
    pub(super) fn is_temporary(&self) -> bool {
        self.status == StatusCode::TOO_MANY_REQUESTS
            || self.status.is_server_error()
            || self.reason == "rateLimitExceeded"
    }
}

impl Error {
    pub(super) fn refused(status: StatusCode, body: &str, retry_after: Option<Duration>) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let error = &json["error"];
        let message = match error["message"].as_str() {
            Some(message) => text::clip(message, MAX_MESSAGE_WIDTH),
            None => a2a::describe_body(body),
        };
        let reason = error["errors"][0]["reason"].as_str().unwrap_or_default();
        Self::Refused(Refusal {
            status,
            reason: reason.to_owned(),
            message,
            retry_after,
        })
    }

    pub fn has_status(&self, status: StatusCode) -> bool {
        matches!(self, Self::Refused(refusal) if refusal.status == status)
    }

    /// Whether BigQuery may have done what was asked all the same.
    pub fn is_inconclusive(&self) -> bool {
        match self {
            Self::Ours(_) => false,
            Self::Refused(refusal) => refusal.is_temporary(),
            Self::Connection(_) | Self::Malformed(_) => true,
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Malformed(error.to_string())
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let (fault, advice) = match &error {
            Error::Ours(failure) => return failure.clone(),
            Error::Connection(_) => (Fault::Cut, "Check your network.".into()),
            Error::Malformed(_) => (Fault::Other, String::new()),
            Error::Refused(refusal) if refusal.is_temporary() => (
                Fault::Other,
                "BigQuery is busy. Try again in a while.".into(),
            ),
            Error::Refused(refusal) => match refusal.status {
                StatusCode::UNAUTHORIZED => (Fault::SignIn, google::sign_in_advice()),
                StatusCode::FORBIDDEN if refusal.reason != "quotaExceeded" => {
                    let advice = "Only the user who asked can read a job's rows. A query needs the \
                                  role roles/bigquery.jobUser, and read access to its tables.";
                    (Fault::Other, advice.into())
                }
                _ => (Fault::Other, String::new()),
            },
        };
        Self::new(fault, error, advice)
    }
}
