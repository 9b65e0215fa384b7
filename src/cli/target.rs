//! From `--agent`, `--context` and the agent's flags to the context that a command works in.

use anyhow::{Context, anyhow};
use itertools::Itertools;

use super::arguments::{AgentFlags, Target};
use super::exit::usage;
use crate::agent;
use crate::settings::{AgentChoice, Settings};
use crate::store::ContextInfo;
use crate::workspace::Workspace;

pub fn token() -> Option<String> {
    std::env::var("ASKGRID_TOKEN")
        .ok()
        .map(|token| token.trim().to_owned())
        .filter(|token| !token.is_empty())
}

impl Target {
    /// The named context or a new one, with the agent to use in it. That agent is given `ASKGRID_TOKEN`.
    pub async fn context(self, workspace: &Workspace) -> anyhow::Result<ContextInfo> {
        let saved = match self.context.clone() {
            Some(id) => Some(
                workspace
                    .reader
                    .read(move |store| store.context(&id))
                    .await?,
            ),
            None => None,
        };
        let agent = self.choice(
            &workspace.settings(),
            saved.as_ref().map(|saved| saved.agent.clone()),
        )?;
        workspace.entrust(token(), &agent);
        Ok(match saved {
            Some(saved) => ContextInfo { agent, ..saved },
            None => ContextInfo::new(agent),
        })
    }

    /// The agent that these flags name, or else the one that a context has `remembered`.
    pub fn choice(
        self,
        settings: &Settings,
        remembered: Option<AgentChoice>,
    ) -> anyhow::Result<AgentChoice> {
        let named = settings.choose(self.agent.as_deref());
        let base = match remembered {
            // Unchecked, so that a context can be read after its agent's card file has gone.
            Some(old) if self.agent.is_none() && self.flags == AgentFlags::default() => {
                return Ok(old);
            }
            Some(old) if self.agent.is_none() => old,
            Some(old)
                if !old.imported && (&old.name, &old.address) == (&named.name, &named.address) =>
            {
                old
            }
            None if self.agent.is_none() => agent::checked(named, settings).with_context(|| {
                format!(
                    "config.toml: line {}: default_agent",
                    settings.line_of_default_agent()
                )
            })?,
            _ => named,
        };
        self.flags.apply(base, settings)
    }
}

impl AgentFlags {
    pub fn apply(
        self,
        mut choice: AgentChoice,
        settings: &Settings,
    ) -> anyhow::Result<AgentChoice> {
        if choice.imported
            && (self.auth.is_some() || self.endpoint.is_some() || !self.trust.is_empty())
        {
            return Err(usage(anyhow!(
                "This context was imported, so name its agent yourself with --agent."
            )));
        }
        choice.trust = choice
            .trust
            .into_iter()
            .chain(self.trust)
            .unique()
            .collect();
        choice.auth = self.auth.or(choice.auth);
        choice.endpoint = self.endpoint.or(choice.endpoint);
        if !self.table.is_empty() {
            choice.tables = self.table;
        }
        Ok(agent::checked(choice, settings)?)
    }
}
