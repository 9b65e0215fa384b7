//! Everything that askgrid knows about an agent: its card, how it is reached, and whether its signatures hold.

use std::sync::Arc;

use serde_json::Value;
use url::Url;

use super::{Agent, Link};
use crate::a2a::card::Signature;
use crate::a2a::signature::Verdict;
use crate::a2a::{Card, Interface, get_json};
use crate::net::{self, Proof};
use crate::{files, limits};

#[derive(Clone, Debug)]
pub struct Dossier {
    pub card: Arc<Card>,
    /// Missing while only a cached card is at hand.
    pub(super) interface: Option<Interface>,
    pub(super) signed_in_with: Option<String>,
    pub(super) active_extensions: Vec<String>,
    pub(super) verdicts: Vec<Verdict>,
}

impl Agent {
    pub async fn dossier(&self, link: &Link) -> Dossier {
        let mut verdicts = Vec::new();
        for signature in link.card.signatures.iter().take(16) {
            verdicts.push(match self.signing_keys(signature, link).await {
                Ok((keys, owner)) => signature.check(&link.card, &keys, &owner),
                Err(cause) => Verdict::NotCheckable(format!("{cause:#}")),
            });
        }
        Dossier {
            card: link.card.clone(),
            interface: Some(Interface {
                dialect: link.client.dialect(),
                ..link.client.interface().clone()
            }),
            signed_in_with: self.signer.in_use(Some(&link.card)),
            active_extensions: self
                .extension_inputs()
                .await
                .unwrap_or_default()
                .keys()
                .cloned()
                .collect(),
            verdicts,
        }
    }

    /// The key set from the settings, else the one that the signature names, and whose it is.
    async fn signing_keys(
        &self,
        signature: &Signature,
        link: &Link,
    ) -> anyhow::Result<(Value, String)> {
        if let Some(path) = &self.profile.signing_keys {
            let text = files::read_text(path, limits::CARD)?;
            return Ok((serde_json::from_str(&text)?, path.display().to_string()));
        }
        let url = signature.claims()["jku"]
            .as_str()
            .and_then(|url| Url::parse(url).ok());
        let url =
            url.ok_or_else(|| anyhow::anyhow!("it names no key set; give one as `signing_keys`"))?;
        let is_allowed = if net::is_loopback(&url) {
            net::is_loopback(&link.client.interface().url)
        } else {
            url.scheme() == "https"
        };
        anyhow::ensure!(is_allowed, "its key set is not at a public https address");
        let text = get_json(&self.signer.client(&url)?, &url, &Proof::default()).await?;
        Ok((serde_json::from_str(&text)?, net::origin(&url)))
    }
}

impl From<Card> for Dossier {
    fn from(card: Card) -> Self {
        Self {
            card: card.into(),
            interface: None,
            signed_in_with: None,
            active_extensions: Vec::new(),
            verdicts: Vec::new(),
        }
    }
}
