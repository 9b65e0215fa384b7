//! The A2A protocol: one model, the dialects that map onto it, their framing, and the client
//! that calls an agent over HTTP or gRPC.

pub mod card;
mod client;
mod dialect;
mod error;
pub mod framing;
mod grpc;
mod http;
mod interface;
mod model;
mod part;
mod proto;
mod redaction;
pub mod signature;

pub use card::Card;
pub use client::{Client, Events};
pub use dialect::{Call, Dialect};
pub use error::{Error, Refusal};
pub(crate) use error::{describe_body, rpc_code};
pub use http::get_json;
pub(crate) use http::{get_card, get_json_within, retry_after};
pub(crate) use interface::{Binding, Transport};
pub use interface::{Interface, card_urls, is_google};
pub use model::*;
pub use part::{Content, FileContent, Part};
pub use proto::Json;
pub(crate) use redaction::is_redacted;

/// The extension by which an agent that keeps no state hands out a token for the next request to
/// carry.
pub const TOKEN_EXTENSION: &str =
    "https://geminidataanalytics.googleapis.com/a2a/extensions/conversationtoken/v1";
