//! Where `config.toml` is, and editing it without disturbing the rest of it.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use toml_edit::{Array, DocumentMut, Item, Table, TomlError, value};

use super::error::SettingsError;
use super::{AgentChoice, Auth, DEMO, Settings};
use crate::{files, limits};

/// Where the settings and the data are.
#[derive(Clone, Debug)]
pub struct Home {
    pub config: PathBuf,
    pub data: PathBuf,
}

impl Home {
    pub fn find() -> anyhow::Result<Self> {
        if let Some(folder) = std::env::var_os("ASKGRID_HOME")
            && !folder.is_empty()
        {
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

    pub fn settings(&self) -> anyhow::Result<Settings> {
        let mut settings = Settings::parse(self.read_config()?)
            .with_context(|| self.config.display().to_string())?;
        let folder = self.config.parent().unwrap_or(&self.config);
        for profile in settings.agents.values_mut() {
            profile.resolve_paths(folder);
        }
        Ok(settings)
    }

    pub fn add_agent(&self, name: &str, choice: &AgentChoice) -> anyhow::Result<()> {
        ensure!(
            is_valid_name(name),
            "{name:?} cannot be an agent's name: use letters, digits, - and _, and not `demo`"
        );
        self.edit(|document| {
            let agents = document
                .entry("agents")
                .or_insert_with(table_without_header)
                .as_table_like_mut()
                .context("`agents` is no table")?;
            ensure!(
                !agents.contains_key(name),
                "there is an agent named {name} already; remove it first"
            );
            agents.insert(name, agent_table(choice));
            Ok(())
        })
    }

    pub fn remove_agent(&self, name: &str) -> anyhow::Result<()> {
        self.edit(|document| {
            let removed = document
                .get_mut("agents")
                .and_then(Item::as_table_like_mut)
                .and_then(|agents| agents.remove(name))
                .with_context(|| format!("there is no saved agent named {name}"))?;
            keep_comments(document, &removed);
            reset_default_agent(document, name);
            Ok(())
        })
    }

    fn read_config(&self) -> anyhow::Result<String> {
        if !self.config.exists() {
            return Ok(String::new());
        }
        files::read_text(&self.config, limits::SETTINGS)
    }

    fn edit(
        &self,
        change: impl FnOnce(&mut DocumentMut) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let source = self.read_config()?;
        let mut document = source
            .parse()
            .map_err(|error: TomlError| {
                SettingsError::from_parser(&source, error.span(), error.message())
            })
            .with_context(|| self.config.display().to_string())?;
        change(&mut document)?;

        let line_ending = if source.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        if let Some(folder) = self.config.parent() {
            files::create_private_folder(folder)?;
        }
        files::write(&self.config, |out| {
            for line in document.to_string().lines() {
                write!(out, "{line}{line_ending}")?;
            }
            Ok(())
        })
    }
}

fn is_valid_name(name: &str) -> bool {
    !name.is_empty()
        && name != DEMO
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "-_".contains(c))
}

fn table_without_header() -> Item {
    let mut table = Table::new();
    table.set_implicit(true);
    table.into()
}

fn agent_table(choice: &AgentChoice) -> Item {
    let mut table = Table::new();
    table.insert("address", value(&choice.address));
    if let Some(endpoint) = &choice.endpoint {
        table.insert("endpoint", value(endpoint));
    }
    if let Some(Auth::Google) = choice.auth {
        table.insert("auth", value("google"));
    }
    for (key, list) in [("tables", &choice.tables), ("trust", &choice.trust)] {
        if !list.is_empty() {
            table.insert(key, value(Array::from_iter(list)));
        }
    }
    table.into()
}

/// The comments above a table are removed with it, but they may speak of the whole file. So they
/// move to its end.
fn keep_comments(document: &mut DocumentMut, removed: &Item) {
    let above = removed
        .as_table()
        .and_then(|table| table.decor().prefix()?.as_str());
    if let Some(comments) = above
        && comments.contains('#')
    {
        let trailing = document.trailing().as_str().unwrap_or_default();
        document.set_trailing(format!("{comments}{trailing}"));
    }
}

fn reset_default_agent(document: &mut DocumentMut, removed_name: &str) {
    if let Some(default) = document
        .get_mut("default_agent")
        .and_then(Item::as_value_mut)
        && default.as_str() == Some(removed_name)
    {
        let comments = default.decor().clone();
        *default = DEMO.into();
        *default.decor_mut() = comments;
    }
}
