//! The status that ends a gRPC call, as the error that REST would have given.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;
use reqwest::header::HeaderMap;
use serde_json::{Value, json};

use super::schema::{self, builtin};
use super::{decode, wire};
use crate::a2a::Error;
use crate::net;

/// gRPC's status codes in the order of their numbers, each with its counterpart in HTTP.
const CODES: [(&str, u16); 17] = [
    ("OK", 200),
    ("CANCELLED", 499),
    ("UNKNOWN", 500),
    ("INVALID_ARGUMENT", 400),
    ("DEADLINE_EXCEEDED", 504),
    ("NOT_FOUND", 404),
    ("ALREADY_EXISTS", 409),
    ("PERMISSION_DENIED", 403),
    ("RESOURCE_EXHAUSTED", 429),
    ("FAILED_PRECONDITION", 400),
    ("ABORTED", 409),
    ("OUT_OF_RANGE", 400),
    ("UNIMPLEMENTED", 501),
    ("INTERNAL", 500),
    ("UNAVAILABLE", 503),
    ("DATA_LOSS", 500),
    ("UNAUTHENTICATED", 401),
];
const OK: usize = 0;
const CANCELLED: usize = 1;
const UNKNOWN: usize = 2;
const DEADLINE_EXCEEDED: usize = 4;
const UNAVAILABLE: usize = 14;

/// The field of a `google.rpc.Status` that holds its details.
const STATUS_DETAILS: u64 = 3;

pub struct Status {
    /// An index into [`CODES`].
    code: usize,
    message: String,
    details: Vec<Value>,
}

impl Status {
    /// The status in a response's headers or trailers, if there is one.
    pub fn read(headers: &HeaderMap) -> Option<Self> {
        let code = match headers.get("grpc-status")?.to_str().map(str::parse) {
            Ok(Ok(code)) if code < CODES.len() => code,
            _ => UNKNOWN,
        };
        let message = percent_decode_str(net::header(headers, "grpc-message")).decode_utf8_lossy();
        Some(Self {
            code,
            message: message.into(),
            details: details(headers),
        })
    }

    pub fn is_ok(&self) -> bool {
        self.code == OK
    }

    /// The last event of the call, unless it ended well.
    pub fn to_event(&self) -> Result<Option<String>, Error> {
        let (name, http_status) = CODES[self.code];
        match self.code {
            OK => Ok(None),
            // This is how a proxy or a restart ends a call, while its task may well go on.
            CANCELLED | DEADLINE_EXCEEDED | UNAVAILABLE => {
                Err(Error::Cut(format!("the gRPC call ended as {name}")))
            }
            _ => {
                let error = json!({
                    "code": http_status,
                    "status": name,
                    "message": self.message,
                    "details": self.details,
                });
                Ok(Some(json!({ "error": error }).to_string()))
            }
        }
    }
}

/// The details only add to a status, so any that cannot be read are left out.
fn details(headers: &HeaderMap) -> Vec<Value> {
    let encoded = net::header(headers, "grpc-status-details-bin").trim_end_matches('=');
    let status = STANDARD_NO_PAD.decode(encoded).unwrap_or_default();
    wire::values(&status, STATUS_DETAILS)
        .filter_map(|any| detail(any.ok()?.bytes().ok()?))
        .collect()
}

fn detail(any: &[u8]) -> Option<Value> {
    let type_url = str::from_utf8(wire::bytes(any, builtin::ANY_TYPE_URL).ok()?).ok()?;
    let schema = match type_url.rsplit('/').next()? {
        "google.rpc.ErrorInfo" => schema::ERROR_INFO,
        "google.rpc.BadRequest" => schema::BAD_REQUEST,
        _ => return None,
    };
    let json = decode::to_json(schema, wire::bytes(any, builtin::ANY_VALUE).ok()?).ok()?;
    let mut detail: Value = serde_json::from_str(&json).ok()?;
    detail["@type"] = type_url.into();
    Some(detail)
}
