//! Checking the JWS signatures of a card.

mod canonical;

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
        let algorithm_name = &claims["alg"];
        let Some(algorithm) = public_key_algorithm(algorithm_name) else {
            return Verdict::NotCheckable(format!(
                "{algorithm_name} is not a public-key algorithm that askgrid has"
            ));
        };
        let key_id = claims
            .get("kid")
            .or(self.header.get("kid"))
            .unwrap_or(&Value::Null);
        let Some(key) = find_key(key_set, key_id) else {
            return Verdict::NotCheckable(format!("{owner} has no usable key {key_id}"));
        };
        if canonical::forms(card)
            .iter()
            .any(|payload| self.signs(payload, &key, algorithm))
        {
            Verdict::Valid(format!("key {key_id} of {owner}"))
        } else {
            Verdict::Invalid
        }
    }

    fn signs(&self, payload: &str, key: &DecodingKey, algorithm: Algorithm) -> bool {
        let message = format!("{}.{}", self.protected, URL_SAFE_NO_PAD.encode(payload));
        jsonwebtoken::crypto::verify(&self.signature, message.as_bytes(), key, algorithm)
            .unwrap_or(false)
    }
}

/// With a shared key, anyone who can check a signature could also have made it.
fn public_key_algorithm(name: &Value) -> Option<Algorithm> {
    let algorithm: Algorithm = name.as_str()?.parse().ok()?;
    (algorithm.family() != AlgorithmFamily::Hmac).then_some(algorithm)
}

/// The key with this id, or the first key if the signature names none.
fn find_key(key_set: &Value, id: &Value) -> Option<DecodingKey> {
    let keys = key_set["keys"].as_array()?;
    let key = keys.iter().find(|key| id.is_null() || key["kid"] == *id)?;
    let key: Jwk = serde_json::from_str(&key.to_string()).ok()?;
    DecodingKey::from_jwk(&key).ok()
}
