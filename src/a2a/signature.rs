//! Checking the JWS signatures of a card.

use std::fmt::Write;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey};
use serde_json::Value;

use super::Card;
use super::card::Signature;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Holds whose key made it.
    Valid(String),
    Invalid,
    /// Holds the reason.
    NotCheckable(String),
}

impl Signature {
    /// The protected header: `alg`, and perhaps `kid` and `jku`.
    pub fn claims(&self) -> Value {
        let bytes = URL_SAFE_NO_PAD.decode(&self.protected).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    /// Checks this signature against a JSON Web Key Set that belongs to `owner`.
    pub fn check(&self, card: &Card, key_set: &Value, owner: &str) -> Verdict {
        let claims = self.claims();
        let algorithm = claims["alg"]
            .as_str()
            .and_then(|name| name.parse::<Algorithm>().ok());
        let Some(algorithm) =
            algorithm.filter(|algorithm| algorithm.family() != AlgorithmFamily::Hmac)
        else {
            return Verdict::NotCheckable(format!(
                "{} is not a public-key algorithm that askgrid has",
                claims["alg"]
            ));
        };
        let id = claims
            .get("kid")
            .or(self.header.get("kid"))
            .unwrap_or(&Value::Null);
        let key = key_set["keys"]
            .as_array()
            .into_iter()
            .flatten()
            .find(|key| id.is_null() || key["kid"] == *id);
        let key = key.and_then(|key| serde_json::from_str::<Jwk>(&key.to_string()).ok());
        let Some(key) = key.and_then(|key| DecodingKey::from_jwk(&key).ok()) else {
            return Verdict::NotCheckable(format!("{owner} has no usable key {id}"));
        };
        let signs = |payload: &String| {
            let message = format!("{}.{}", self.protected, URL_SAFE_NO_PAD.encode(payload));
            jsonwebtoken::crypto::verify(&self.signature, message.as_bytes(), &key, algorithm)
                .unwrap_or(false)
        };
        if payloads(card).iter().any(signs) {
            Verdict::Valid(format!("key {id} of {owner}"))
        } else {
            Verdict::Invalid
        }
    }
}

/// The canonical forms in use: the 1.0 specification's, the 1.0 SDK's, and the 0.3 SDK's.
fn payloads(card: &Card) -> [String; 3] {
    let canonical = |card: &Value| serde_json_canonicalizer::to_string(card).unwrap_or_default();
    let mut json: Value = serde_json::from_str(card.text()).unwrap_or_default();
    remove(&mut json, "signatures", |_| true);
    let specified = canonical(&json);
    prune(&mut json);
    let pruned = canonical(&json);

    remove(&mut json, "protocolVersion", |version| version == "0.3.0");
    remove(&mut json, "preferredTransport", |transport| {
        transport == "JSONRPC"
    });
    if let Some(Value::Object(schemes)) = json.get_mut("securitySchemes") {
        schemes
            .values_mut()
            .for_each(|scheme| remove(scheme, "type", |_| true));
    }
    prune(&mut json);
    json.sort_all_objects();
    let escaped = json
        .to_string()
        .encode_utf16()
        .fold(String::new(), |mut text, unit| {
            match u8::try_from(unit) {
                Ok(byte @ ..0x7f) => text.push(byte.into()),
                _ => _ = write!(text, "\\u{unit:04x}"),
            }
            text
        });
    [specified, pruned, escaped]
}

fn remove(object: &mut Value, key: &str, when: impl Fn(&Value) -> bool) {
    if let Some(members) = object.as_object_mut() {
        members.retain(|name, value| name != key || !when(value));
    }
}

/// Drops empty strings, lists and objects at every depth, and says whether anything is left.
fn prune(value: &mut Value) -> bool {
    match value {
        Value::Object(members) => {
            members.retain(|_, member| prune(member));
            !members.is_empty()
        }
        Value::Array(items) => {
            items.retain_mut(prune);
            !items.is_empty()
        }
        other => !other.is_null() && other != "",
    }
}
