//! What can be set for one agent, and what a context remembers of it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::address::{AddressKind, short_form};
use super::error::Mistake;
use crate::a2a::card::Grant;
use crate::{files, net};

/// An agent as the user named it, with the flags that came along. It is stored with a context, and
/// holds no secret.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentChoice {
    /// A saved agent, whose current settings apply for as long as it exists.
    pub name: Option<String>,
    pub address: String,
    pub auth: Option<Auth>,
    pub endpoint: Option<String>,
    pub tables: Vec<String>,
    pub trust: Vec<String>,
    /// It came from an imported file, not from this user.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub imported: bool,
}

impl AgentChoice {
    /// A short name for it, for when there is no card.
    pub fn label(&self) -> &str {
        self.name
            .as_deref()
            .unwrap_or_else(|| short_form(&self.address))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Auth {
    Google,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    pub address: String,
    /// Replaces Google's host, or the origin that a card advertises.
    pub endpoint: Option<String>,

    pub tables: Vec<String>,
    pub looker: Option<Looker>,
    pub resource: Option<String>,

    pub headers: BTreeMap<String, Header>,
    pub metadata: toml::Table,
    pub extensions: toml::Table,
    pub output_modes: Vec<String>,
    pub history_length: Option<u32>,
    pub push: Option<Push>,

    pub auth: Option<Auth>,
    pub token: Option<Secret>,
    pub api_key: Option<Secret>,
    pub username: Option<String>,
    pub password: Option<Secret>,
    pub client_id: Option<String>,
    pub client_secret: Option<Secret>,
    pub flow: Option<Grant>,
    pub scopes: Vec<String>,
    pub redirect_port: u16,
    /// Other origins that may have this agent's credentials.
    pub trust: Vec<String>,

    pub ca: Option<PathBuf>,
    pub client_cert: Option<PathBuf>,
    pub client_key: Option<PathBuf>,
    pub proxy: Option<String>,
    /// A JSON Web Key Set to check the card's signatures with.
    pub signing_keys: Option<PathBuf>,
}

impl Profile {
    /// The secrets that travel in a request's body.
    pub fn body_secrets(&self) -> impl Iterator<Item = &Secret> {
        let of_looker = self.looker.iter().flat_map(|looker| &looker.token);
        let of_push = self
            .push
            .iter()
            .flat_map(|push| push.token.iter().chain(&push.credentials));
        of_looker.chain(of_push)
    }

    /// Checks what the types cannot.
    pub(super) fn validate(&self) -> Result<(), Mistake> {
        if self.address.is_empty() {
            return Err(Mistake::NoAddress);
        }
        for (name, value) in &self.headers {
            if net::names_secret(name) && matches!(value, Header::Plain(_)) {
                return Err(Mistake::SecretHeader(name.clone()));
            }
        }
        if self.proxy.as_ref().is_some_and(|proxy| proxy.contains('@')) {
            return Err(Mistake::ProxyPassword);
        }
        if self
            .looker
            .as_ref()
            .is_some_and(|looker| !looker.is_complete())
        {
            return Err(Mistake::IncompleteLooker);
        }

        if AddressKind::of(&self.address) == AddressKind::Url {
            validate_url("address", &self.address)?;
        }
        if let Some(endpoint) = &self.endpoint {
            validate_url("endpoint", endpoint)?;
        }
        if let Some(push) = &self.push {
            validate_url("push", &push.url)?;
        }
        for origin in &self.trust {
            validate_url("trust", origin)?;
        }
        Ok(())
    }

    /// Makes its paths start from `folder`, so that they mean the same wherever askgrid is run.
    pub(super) fn resolve_paths(&mut self, folder: &Path) {
        let paths = [
            &mut self.ca,
            &mut self.client_cert,
            &mut self.client_key,
            &mut self.signing_keys,
        ];
        for path in paths.into_iter().flatten() {
            *path = folder.join(files::expand(&path.to_string_lossy()));
        }
        let card = folder.join(files::expand(&self.address));
        if AddressKind::of(&self.address) != AddressKind::Demo && card.is_file() {
            self.address = card.to_string_lossy().into_owned();
        }
    }
}

fn validate_url(key: &'static str, url: &str) -> Result<(), Mistake> {
    match net::address(url) {
        Ok(_) => Ok(()),
        Err(error) => Err(Mistake::Url { key, error }),
    }
}

/// Where a secret is to be had. Settings never hold the secret itself.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "settings hold no secret: write { env = \"NAME\" } or { command = \"…\" }"
)]
pub enum Secret {
    Env { env: String },
    Command { command: String },
}

#[derive(Clone, Debug, Deserialize)]
#[serde(
    untagged,
    expecting = "expected a text, { env = \"NAME\" } or { command = \"…\" }"
)]
pub enum Header {
    Plain(String),
    Secret(Secret),
}

/// An explore, a token, or both. A data agent that was made on an explore needs only the token.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Looker {
    pub instance: String,
    pub model: String,
    pub explore: String,
    pub token: Option<Secret>,
}

impl Looker {
    pub(crate) fn has_explore(&self) -> bool {
        self.explore_parts().iter().all(|part| !part.is_empty())
    }

    fn is_complete(&self) -> bool {
        let has_only_token =
            self.token.is_some() && self.explore_parts().iter().all(|part| part.is_empty());
        self.has_explore() || has_only_token
    }

    fn explore_parts(&self) -> [&str; 3] {
        [&self.instance, &self.model, &self.explore]
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Push {
    pub url: String,
    #[serde(default)]
    pub id: String,
    pub token: Option<Secret>,
    #[serde(default)]
    pub schemes: Vec<String>,
    pub credentials: Option<Secret>,
}
