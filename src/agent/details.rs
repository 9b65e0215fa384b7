//! Everything that askgrid knows about an agent: its card, how it is reached, and whether its
//! signatures hold.

use std::sync::Arc;

use anyhow::{Context, ensure};
use serde_json::Value;
use url::Url;

use super::{Agent, Connection};
use crate::a2a::card::Signature;
use crate::a2a::signature::Verdict;
use crate::a2a::{Binding, Card, get_json};
use crate::auth::CredentialSource;
use crate::net::{self, RequestCredentials};
use crate::{files, limits};

/// Each signature can cost a request.
const MAX_CHECKED_SIGNATURES: usize = 16;

#[derive(Clone, Debug)]
pub struct AgentDetails {
    pub card: Arc<Card>,
    /// Missing while only a cached card is at hand.
    pub(super) binding: Option<Binding>,
    pub(super) credential_source: Option<CredentialSource>,
    pub(super) active_extensions: Vec<String>,
    /// One for each of the card's first signatures.
    pub(super) verdicts: Vec<Verdict>,
}

impl From<Card> for AgentDetails {
    fn from(card: Card) -> Self {
        Self {
            card: card.into(),
            binding: None,
            credential_source: None,
            active_extensions: Vec::new(),
            verdicts: Vec::new(),
        }
    }
}

/// A JSON Web Key Set, and the file or origin that it came from.
struct KeySet {
    keys: Value,
    owner: String,
}

impl Agent {
    pub async fn details(&self, connection: &Connection) -> AgentDetails {
        let card = &connection.card;
        let mut verdicts = Vec::new();
        for signature in card.signatures.iter().take(MAX_CHECKED_SIGNATURES) {
            verdicts.push(match self.key_set(signature, connection).await {
                Ok(KeySet { keys, owner }) => signature.check(card, &keys, &owner),
                Err(cause) => Verdict::NotCheckable(format!("{cause:#}")),
            });
        }
        let inputs = self.extension_inputs().await.unwrap_or_default();
        AgentDetails {
            card: card.clone(),
            binding: Some(connection.client.binding()),
            credential_source: self.signer.source(Some(card)),
            active_extensions: inputs.keys().cloned().collect(),
            verdicts,
        }
    }

    /// The key set from the settings, or else the one that the signature names.
    async fn key_set(
        &self,
        signature: &Signature,
        connection: &Connection,
    ) -> anyhow::Result<KeySet> {
        if let Some(path) = &self.profile.signing_keys {
            let text = files::read_text(path, limits::CARD)?;
            return Ok(KeySet {
                keys: serde_json::from_str(&text)?,
                owner: path.display().to_string(),
            });
        }

        let url = signature.claims()["jku"]
            .as_str()
            .and_then(|url| Url::parse(url).ok())
            .context("it names no key set; give one as `signing_keys`")?;
        // A remote card must not make askgrid call the user's own machine.
        let is_allowed = if net::is_loopback(&url) {
            net::is_loopback(connection.url())
        } else {
            url.scheme() == "https"
        };
        ensure!(is_allowed, "its key set is not at a public https address");

        let http = self.signer.http_client(&url)?;
        let text = get_json(&http, &url, &RequestCredentials::default()).await?;
        Ok(KeySet {
            keys: serde_json::from_str(&text)?,
            owner: net::origin(&url),
        })
    }
}
