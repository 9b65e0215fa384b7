//! What can be set for one agent, and what a context remembers of it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

const FLOWS: [&str; 5] = ["authorization_code", "device_code", "client_credentials", "password", "implicit"];
/// How the names of headers that hold a secret end.
const SECRET_HEADERS: [&str; 5] = ["authorization", "cookie", "key", "token", "secret"];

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
    /// Lets `origin` have the agent's credentials. What an imported file said about them is dropped, not adopted.
    pub fn consent(&mut self, origin: String) {
        if std::mem::take(&mut self.imported) {
            (self.auth, self.endpoint, self.trust) = (None, None, Vec::new());
        }
        self.trust.push(origin);
    }

    /// A short name for it, for when there is no card.
    pub fn label(&self) -> &str {
        let address = self.address.trim_end_matches('/');
        let short =
            address.rsplit_once("gents/").or_else(|| address.split_once("://")).map_or(address, |(_, rest)| rest);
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

    pub headers: BTreeMap<String, Value>,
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
    pub flow: Option<String>,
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
        let secrets =
            [looker.map(|looker| &looker.token), push.map(|push| &push.token), push.map(|push| &push.credentials)];
        secrets.into_iter().flatten().flatten()
    }

    /// What is wrong that the types cannot say: the key at fault, and why.
    pub(super) fn fault(&self) -> Option<(&'static str, String)> {
        let is_exposed = |(name, value): &(&String, &Value)| {
            let is_secret = SECRET_HEADERS.iter().any(|ending| name.to_lowercase().ends_with(ending));
            is_secret && matches!(value, Value::Plain(_))
        };
        if self.address.is_empty() {
            Some(("address", "a saved agent needs an `address`".into()))
        } else if let Some(flow) = self.flow.as_deref().filter(|flow| !FLOWS.contains(flow)) {
            Some(("flow", format!("unknown flow `{flow}`, expected one of {}", FLOWS.join(", "))))
        } else {
            let (name, _) = self.headers.iter().find(is_exposed)?;
            Some(("headers", format!("the header {name} is a secret: write it as {{ env = \"NAME\" }}")))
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
#[serde(untagged, expecting = "expected a text, { env = \"NAME\" } or { command = \"…\" }")]
pub enum Value {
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
