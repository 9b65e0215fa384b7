//! The five spellings of A2A, each a thin mapping onto the one model.

mod read;
mod write;

use serde::{Deserialize, Serialize};
pub(super) use write::HttpCall;

use super::Request;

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

impl<'a> Call<'a> {
    /// The question that the call sends, if it sends one.
    pub(super) fn request(self) -> Option<&'a Request> {
        match self {
            Self::Send(request) | Self::Stream(request) => Some(request),
            _ => None,
        }
    }

    pub(super) fn is_streaming(self) -> bool {
        matches!(self, Self::Stream(_) | Self::Subscribe(_))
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

    /// The value of the `A2A-Version` header, which Google's service does not know.
    pub(super) fn version(self) -> Option<&'static str> {
        match self {
            Self::Google => None,
            Self::Rest03 | Self::Rpc03 => Some("0.3"),
            Self::Rest10 | Self::Rpc10 => Some("1.0"),
        }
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
}
