//! The stored form of a turn's records.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::a2a::{Dialect, Json};
use crate::conversation::{Failure, Fault, LocalResult, TurnRecord, as_base64};

/// A record of any kind. Whatever is JSON but not a [`KnownRecord`] is kept as it was spelt.
#[derive(Serialize)]
#[serde(untagged)]
pub enum StoredRecord {
    Known(KnownRecord),
    Unknown(Json),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KnownRecord {
    Event {
        dialect: StoredDialect,
        text: Arc<String>,
    },
    Query {
        sql: String,
        table: Json,
    },
    File {
        name: String,
        media_type: String,
        encoding: Option<String>,
        sheet: Option<String>,
        #[serde(with = "as_base64")]
        bytes: Arc<[u8]>,
    },
    Comparison(Json),
    Failure {
        fault: StoredFault,
        message: String,
        advice: String,
    },
    Stopped(String),
    Resumed,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum StoredDialect {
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

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredFault {
    Setup,
    SignIn,
    Consent(String),
    ForgottenContext,
    ForgottenTask,
    Cut,
    Other,
}

impl StoredRecord {
    /// Fails only for text that is not JSON.
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        match serde_json::from_str(text) {
            Ok(known) => Ok(Self::Known(known)),
            Err(_) => serde_json::from_str(text).map(Self::Unknown),
        }
    }
}

impl From<Json> for StoredRecord {
    fn from(json: Json) -> Self {
        match json.read() {
            Some(known) => Self::Known(known),
            None => Self::Unknown(json),
        }
    }
}

impl From<TurnRecord> for StoredRecord {
    fn from(record: TurnRecord) -> Self {
        Self::Known(match record {
            TurnRecord::Event { dialect, text } => KnownRecord::Event {
                dialect: dialect.into(),
                text,
            },
            TurnRecord::Local(LocalResult::Query { sql, table }) => {
                KnownRecord::Query { sql, table }
            }
            TurnRecord::Local(LocalResult::File {
                name,
                media_type,
                bytes,
                encoding,
                sheet,
            }) => KnownRecord::File {
                name,
                media_type,
                encoding,
                sheet,
                bytes,
            },
            TurnRecord::Comparison(comparison) => KnownRecord::Comparison(comparison),
            TurnRecord::Failure(failure) => KnownRecord::Failure {
                fault: failure.fault.into(),
                message: failure.message,
                advice: failure.advice,
            },
            TurnRecord::Stopped(note) => KnownRecord::Stopped(note),
            TurnRecord::Resumed => KnownRecord::Resumed,
            TurnRecord::Unknown(json) => return Self::Unknown(json),
        })
    }
}

impl From<StoredRecord> for TurnRecord {
    fn from(stored: StoredRecord) -> Self {
        match stored {
            StoredRecord::Known(known) => known.into(),
            StoredRecord::Unknown(json) => Self::Unknown(json),
        }
    }
}

impl From<KnownRecord> for TurnRecord {
    fn from(known: KnownRecord) -> Self {
        match known {
            KnownRecord::Event { dialect, text } => Self::Event {
                dialect: dialect.into(),
                text,
            },
            KnownRecord::Query { sql, table } => Self::Local(LocalResult::Query { sql, table }),
            KnownRecord::File {
                name,
                media_type,
                encoding,
                sheet,
                bytes,
            } => Self::Local(LocalResult::File {
                name,
                media_type,
                bytes,
                encoding,
                sheet,
            }),
            KnownRecord::Comparison(comparison) => Self::Comparison(comparison),
            KnownRecord::Failure {
                fault,
                message,
                advice,
            } => Self::Failure(Failure {
                fault: fault.into(),
                message,
                advice,
            }),
            KnownRecord::Stopped(note) => Self::Stopped(note),
            KnownRecord::Resumed => Self::Resumed,
        }
    }
}

impl From<Dialect> for StoredDialect {
    fn from(dialect: Dialect) -> Self {
        match dialect {
            Dialect::Google => Self::Google,
            Dialect::Rest03 => Self::Rest03,
            Dialect::Rpc03 => Self::Rpc03,
            Dialect::Rest10 => Self::Rest10,
            Dialect::Rpc10 => Self::Rpc10,
        }
    }
}

impl From<StoredDialect> for Dialect {
    fn from(stored: StoredDialect) -> Self {
        match stored {
            StoredDialect::Google => Self::Google,
            StoredDialect::Rest03 => Self::Rest03,
            StoredDialect::Rpc03 => Self::Rpc03,
            StoredDialect::Rest10 => Self::Rest10,
            StoredDialect::Rpc10 => Self::Rpc10,
        }
    }
}

impl From<Fault> for StoredFault {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Setup => Self::Setup,
            Fault::SignIn => Self::SignIn,
            Fault::Consent(origin) => Self::Consent(origin),
            Fault::ForgottenContext => Self::ForgottenContext,
            Fault::ForgottenTask => Self::ForgottenTask,
            Fault::Cut => Self::Cut,
            Fault::Other => Self::Other,
        }
    }
}

impl From<StoredFault> for Fault {
    fn from(stored: StoredFault) -> Self {
        match stored {
            StoredFault::Setup => Self::Setup,
            StoredFault::SignIn => Self::SignIn,
            StoredFault::Consent(origin) => Self::Consent(origin),
            StoredFault::ForgottenContext => Self::ForgottenContext,
            StoredFault::ForgottenTask => Self::ForgottenTask,
            StoredFault::Cut => Self::Cut,
            StoredFault::Other => Self::Other,
        }
    }
}
