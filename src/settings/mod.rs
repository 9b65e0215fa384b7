//! `config.toml`: what it can say, and which agent the user means.

mod address;
mod error;
mod home;
mod options;
mod profile;
mod warehouse;

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::time::Duration;

pub(crate) use address::{AddressKind, BuiltInAgent, ResourceName};
pub(crate) use address::{saved_name, short_form};
use error::{SettingsError, line_of_key};
pub use home::Home;
pub(crate) use options::AgentOptions;
pub use profile::{AgentChoice, Auth, Header, Looker, Profile, Push, Secret};
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, Deserializer};
pub(crate) use warehouse::ByteCount;
use warehouse::Warehouse;

pub const DEMO: &str = "demo";

const DEFAULT_IDLE_SECONDS: u64 = 600;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub default_agent: Option<String>,
    pub theme: Theme,
    pub mouse: Option<bool>,
    pub notify: Notify,
    idle_timeout: Option<NonZeroU64>,
    pub google: Google,
    /// The keys for an action, by the action's name.
    pub keys: BTreeMap<Spanned<String>, Keys>,
    pub agents: BTreeMap<String, Profile>,
    #[serde(skip)]
    agent_options: BTreeMap<String, AgentOptions>,
    #[serde(skip)]
    pub(crate) warehouse: Warehouse,
    #[serde(skip)]
    source: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    /// The terminal's own colours, leaving out those that are faint on white.
    #[default]
    Auto,
    Dark,
    Light,
    Mono,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Notify {
    #[default]
    Bell,
    Desktop,
    Off,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Google {
    pub metadata_server: bool,
    pub quota_project: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(
    untagged,
    expecting = "expected a key such as \"ctrl+x\", or a list of keys"
)]
pub enum Keys {
    One(String),
    Many(Vec<String>),
}

impl Keys {
    pub fn list(&self) -> &[String] {
        match self {
            Self::One(key) => std::slice::from_ref(key),
            Self::Many(keys) => keys,
        }
    }
}

impl Settings {
    pub fn parse(source: String) -> anyhow::Result<Self> {
        let settings = Self::from_toml(&source)
            .map_err(|error| SettingsError::from_parser(&source, error.span(), error.message()))?;
        for (name, profile) in &settings.agents {
            profile
                .validate()
                .map_err(|mistake| SettingsError::in_agent(&source, name, mistake))?;
        }
        Ok(Self { source, ..settings })
    }

    fn from_toml(source: &str) -> Result<Self, toml::de::Error> {
        let mut document = DeTable::parse(source)?;
        let agent_options = options::take_options(document.get_mut())?;
        let warehouse = options::take_warehouse(document.get_mut())?;
        let settings = Self::deserialize(Deserializer::from(document))?;
        Ok(Self {
            agent_options,
            warehouse,
            ..settings
        })
    }

    pub fn line_of<T>(&self, value: &Spanned<T>) -> usize {
        crate::text::line_number(&self.source, value.span().start)
    }

    pub fn line_of_default_agent(&self) -> usize {
        line_of_key(&self.source, &["default_agent"])
    }

    /// The name and address of each saved agent.
    pub fn saved_agents(&self) -> Vec<(String, String)> {
        self.agents
            .iter()
            .map(|(name, profile)| (name.clone(), profile.address.clone()))
            .collect()
    }

    pub fn idle_timeout(&self) -> Duration {
        Duration::from_secs(
            self.idle_timeout
                .map_or(DEFAULT_IDLE_SECONDS, NonZeroU64::get),
        )
    }

    /// The agent that `typed` names: a saved one, or an address. Nothing typed means the default.
    pub fn choose(&self, typed: Option<&str>) -> AgentChoice {
        let typed = typed
            .or(self.default_agent.as_deref())
            .unwrap_or(DEMO)
            .trim();
        match self.agents.get(typed) {
            Some(saved) => AgentChoice {
                name: Some(typed.to_owned()),
                address: saved.address.clone(),
                ..AgentChoice::default()
            },
            None => AgentChoice {
                address: typed.to_owned(),
                ..AgentChoice::default()
            },
        }
    }

    /// The name under which the agent at `address` is saved, if exactly one is.
    pub(crate) fn name_of(&self, address: &str) -> Option<&str> {
        let saved = self
            .agents
            .iter()
            .map(|(name, saved)| (name, &saved.address));
        saved_name(saved, address)
    }

    /// The agent at `address` as scripts are told of it: by its saved name, or else by its address.
    pub(crate) fn agent_name<'a>(&'a self, address: &'a str) -> &'a str {
        self.name_of(address).unwrap_or(address)
    }

    /// A short name for the agent at `address`.
    pub(crate) fn agent_label<'a>(&'a self, address: &'a str) -> &'a str {
        self.name_of(address).unwrap_or_else(|| short_form(address))
    }

    /// The agent at `address`, if it is `current`, a saved one or the demo. Any other address may
    /// have come from an imported file.
    pub(crate) fn known_agent(&self, address: &str, current: &AgentChoice) -> Option<AgentChoice> {
        if self.profile(current).address.trim_end_matches('/') == address {
            return Some(current.clone());
        }
        let name = self
            .name_of(address)
            .or((address == DEMO).then_some(DEMO))?;
        Some(self.choose(Some(name)))
    }

    /// What is set for an agent beyond its [`Self::profile`].
    pub(crate) fn agent_options(&self, choice: &AgentChoice) -> AgentOptions {
        let saved = choice
            .name
            .as_ref()
            .and_then(|name| self.agent_options.get(name));
        saved.cloned().unwrap_or_default()
    }

    /// An agent's saved settings, overridden by the flags that it was chosen with.
    pub fn profile(&self, choice: &AgentChoice) -> Profile {
        let saved = choice.name.as_ref().and_then(|name| self.agents.get(name));
        let mut profile = match saved {
            Some(saved) => saved.clone(),
            None => Profile {
                address: choice.address.clone(),
                ..Profile::default()
            },
        };
        if !choice.tables.is_empty() {
            profile.tables.clone_from(&choice.tables);
        }
        // Whoever wrote an imported context must not choose where this user's credentials go.
        if !choice.imported {
            profile.auth = choice.auth.or(profile.auth);
            profile.endpoint = choice.endpoint.clone().or(profile.endpoint);
            profile.trust.extend(choice.trust.iter().cloned());
        }
        profile
    }
}
