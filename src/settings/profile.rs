//! What can be set for one agent, and what a context remembers of it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::a2a::card::Grant;
use crate::{files, net};

/// An agent as the user named it, with the flags that came along. It is stored with a context, and holds no secret.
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
        let address = self.address.trim_end_matches('/');
        let short = address
            .rsplit_once("gents/")
            .or_else(|| address.split_once("://"))
            .map_or(address, |(_, rest)| rest);
        self.name.as_deref().unwrap_or(short)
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
        let (looker, push) = (self.looker.as_ref(), self.push.as_ref());
        let secrets = [
            looker.map(|looker| &looker.token),
            push.map(|push| &push.token),
            push.map(|push| &push.credentials),
        ];
        secrets.into_iter().flatten().flatten()
    }

    /// What is wrong that the types cannot say: the key at fault, and why.
    pub(super) fn fault(&self) -> Option<(&'static str, String)> {
        let is_exposed = |(name, value): &(&String, &Header)| {
            net::names_secret(name) && matches!(value, Header::Plain(_))
        };
        if self.address.is_empty() {
            return Some(("address", "a saved agent needs an `address`".into()));
        }
        if let Some((name, _)) = self.headers.iter().find(is_exposed) {
            return Some((
                "headers",
                format!("the header {name} is a secret: write it as {{ env = \"NAME\" }}"),
            ));
        }
        if self.proxy.as_ref().is_some_and(|proxy| proxy.contains('@')) {
            return Some((
                "proxy",
                "settings hold no secret: name a proxy with a password in HTTPS_PROXY".into(),
            ));
        }
        let urls = [
            (
                "address",
                Some(&self.address).filter(|address| address.contains("://")),
            ),
            ("endpoint", self.endpoint.as_ref()),
            ("push", self.push.as_ref().map(|push| &push.url)),
        ];
        let mut urls = urls
            .into_iter()
            .chain(self.trust.iter().map(|origin| ("trust", Some(origin))));
        urls.find_map(|(key, url)| Some((key, net::address(url?).err()?.to_string())))
    }

    /// Makes its paths start from `folder`, so that they mean the same wherever askgrid is run.
    pub(super) fn anchor(&mut self, folder: &Path) {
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
        if self.address != super::DEMO && card.is_file() {
            self.address = card.to_string_lossy().into_owned();
        }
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

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Looker {
    pub instance: String,
    pub model: String,
    pub explore: String,
    pub token: Option<Secret>,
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
