//! `config.toml`: where it is, what it can say, and editing it without disturbing the rest.

mod profile;

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
pub use profile::{AgentChoice, Auth, Header, Looker, Profile, Push, Secret};
use serde::Deserialize;
use toml::Spanned;
use toml_edit::{Array, Document, DocumentMut, Item, Table, TomlError};

use crate::{files, limits};

pub const DEMO: &str = "demo";

/// Where the settings and the data are.
#[derive(Clone, Debug)]
pub struct Home {
    pub config: PathBuf,
    pub data: PathBuf,
}

impl Home {
    pub fn find() -> anyhow::Result<Self> {
        if let Some(folder) = std::env::var_os("ASKGRID_HOME").filter(|folder| !folder.is_empty()) {
            return Ok(Self::at(folder.into()));
        }
        let folders = directories::ProjectDirs::from("", "", "askgrid")
            .context("there is no home folder; set ASKGRID_HOME")?;
        Ok(Self {
            config: folders.config_dir().join("config.toml"),
            data: folders.data_local_dir().to_owned(),
        })
    }

    pub fn at(folder: PathBuf) -> Self {
        Self {
            config: folder.join("config.toml"),
            data: folder,
        }
    }

    fn text(&self) -> anyhow::Result<String> {
        if self.config.exists() {
            files::read_text(&self.config, limits::SETTINGS)
        } else {
            Ok(String::new())
        }
    }

    pub fn settings(&self) -> anyhow::Result<Settings> {
        let mut settings =
            Settings::parse(self.text()?).with_context(|| self.config.display().to_string())?;
        let folder = self.config.parent().unwrap_or(&self.config);
        settings
            .agents
            .values_mut()
            .for_each(|profile| profile.anchor(folder));
        Ok(settings)
    }

    pub fn add_agent(&self, name: &str, choice: &AgentChoice) -> anyhow::Result<()> {
        let is_word = !name.is_empty()
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || "-_".contains(c));
        ensure!(
            is_word && name != DEMO,
            "{name:?} cannot be an agent's name: use letters, digits, - and _, and not `demo`"
        );
        self.edit(|document| {
            let mut parent = Table::new();
            parent.set_implicit(true);
            let agents = document
                .entry("agents")
                .or_insert(parent.into())
                .as_table_like_mut()
                .context("`agents` is no table")?;
            ensure!(
                !agents.contains_key(name),
                "there is an agent named {name} already; remove it first"
            );
            let mut agent = Table::new();
            let texts = [
                ("address", Some(&*choice.address)),
                ("endpoint", choice.endpoint.as_deref()),
                ("auth", choice.auth.map(|_| "google")),
            ];
            agent.extend(
                texts
                    .into_iter()
                    .filter_map(|(key, text)| Some((key, text?))),
            );
            let lists = [("tables", &choice.tables), ("trust", &choice.trust)];
            agent.extend(
                lists
                    .into_iter()
                    .filter(|(_, list)| !list.is_empty())
                    .map(|(key, list)| (key, Array::from_iter(list))),
            );
            agents.insert(name, Item::Table(agent));
            Ok(())
        })
    }

    pub fn remove_agent(&self, name: &str) -> anyhow::Result<()> {
        self.edit(|document| {
            let removed = document
                .get_mut("agents")
                .and_then(Item::as_table_like_mut)
                .and_then(|agents| agents.remove(name));
            let removed =
                removed.with_context(|| format!("there is no saved agent named {name}"))?;
            // The comments above a table belong to it in the document, but may speak of the whole file.
            let above = removed
                .as_table()
                .and_then(|table| table.decor().prefix()?.as_str())
                .filter(|text| text.contains('#'));
            let below = document.trailing().as_str().unwrap_or_default();
            document.set_trailing(format!("{}{below}", above.unwrap_or_default()));
            let default = document
                .get_mut("default_agent")
                .and_then(Item::as_value_mut);
            if let Some(default) = default.filter(|default| default.as_str() == Some(name)) {
                let comments = default.decor().clone();
                *default = DEMO.into();
                *default.decor_mut() = comments;
            }
            Ok(())
        })
    }

    fn edit(
        &self,
        change: impl FnOnce(&mut DocumentMut) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let source = self.text()?;
        let parsed = source
            .parse()
            .map_err(|error: TomlError| located(&source, error.span(), error.message()));
        let mut document = parsed.with_context(|| self.config.display().to_string())?;
        change(&mut document)?;
        let ending = if source.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        self.config
            .parent()
            .map(files::create_private_folder)
            .transpose()?;
        files::write(&self.config, |out| {
            Ok(document
                .to_string()
                .lines()
                .try_for_each(|line| write!(out, "{line}{ending}"))?)
        })
    }
}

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
        let settings: Self = toml::from_str(&source)
            .map_err(|error| located(&source, error.span(), error.message()))?;
        for (name, profile) in &settings.agents {
            if let Some((key, fault)) = profile.fault() {
                bail!("line {}: {fault}", line_at(&source, &["agents", name, key]));
            }
        }
        Ok(Self { source, ..settings })
    }

    pub fn line_of<T>(&self, value: &Spanned<T>) -> usize {
        line_of(&self.source, value.span().start)
    }

    pub fn line_of_default_agent(&self) -> usize {
        line_at(&self.source, &["default_agent"])
    }

    /// The name and address of each saved agent.
    pub fn saved_agents(&self) -> Vec<(String, String)> {
        self.agents
            .iter()
            .map(|(name, profile)| (name.clone(), profile.address.clone()))
            .collect()
    }

    pub fn idle_timeout(&self) -> Duration {
        Duration::from_secs(self.idle_timeout.map_or(600, NonZeroU64::get))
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

    /// Everything that is set for an agent: its saved settings, under the flags that it was chosen with.
    pub fn profile(&self, choice: &AgentChoice) -> Profile {
        let saved = choice
            .name
            .as_ref()
            .and_then(|name| self.agents.get(name))
            .cloned();
        let mut profile = saved.unwrap_or_else(|| Profile {
            address: choice.address.clone(),
            ..Profile::default()
        });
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

/// The parser's own report is not used, because it quotes the line, which may hold a secret.
fn located(source: &str, span: Option<Range<usize>>, message: &str) -> anyhow::Error {
    anyhow!(
        "line {}: {}",
        line_of(source, span.map_or(0, |span| span.start)),
        message.trim()
    )
}

/// The line of the last of these nested keys that is there.
fn line_at(source: &str, keys: &[&str]) -> usize {
    let document = Document::parse(source).ok();
    let found = keys
        .iter()
        .scan(document.as_ref().map(Document::as_item), |within, key| {
            let (key, item) = (*within)?.as_table_like()?.get_key_value(key)?;
            *within = Some(item);
            key.span()
        });
    line_of(source, found.last().map_or(0, |span| span.start))
}

fn line_of(source: &str, offset: usize) -> usize {
    source
        .bytes()
        .take(offset)
        .filter(|&byte| byte == b'\n')
        .count()
        + 1
}
