//! From `--agent`, `--context` and the agent's flags to the context that a command works in.

use anyhow::{Context, anyhow};
use itertools::Itertools;

use super::arguments::{AgentFlags, Target};
use super::exit::usage;
use crate::agent;
use crate::conversation::ContextId;
use crate::settings::{AgentChoice, Settings};
use crate::store::ContextInfo;
use crate::workspace::Workspace;

pub fn token() -> Option<String> {
    let variable = std::env::var("ASKGRID_TOKEN").ok()?;
    match variable.trim() {
        "" => None,
        token => Some(token.to_owned()),
    }
}

impl Target {
    /// The target of a command that takes a context but no flags for the agent.
    pub fn from_context(context: Option<ContextId>) -> Self {
        Self {
            context,
            ..Self::default()
        }
    }

    /// The named context or a new one, with the agent to use in it. That agent is given
    /// `ASKGRID_TOKEN`.
    pub async fn context(self, workspace: &Workspace) -> anyhow::Result<ContextInfo> {
        let saved = match &self.context {
            Some(id) => Some(workspace.context(id).await?),
            None => None,
        };
        let remembered = saved.as_ref().map(|saved| saved.agent.clone());
        let agent = self.choice(&workspace.settings(), remembered)?;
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
        let base = match (self.agent.as_deref(), remembered) {
            // This is not checked, so that a context can be read after its card file has gone.
            (None, Some(remembered)) if self.flags == AgentFlags::default() => {
                return Ok(remembered);
            }
            (None, Some(remembered)) => remembered,
            (None, None) => default_agent(settings)?,
            (Some(agent), remembered) => {
                let named = settings.choose(Some(agent));
                let same_agent = remembered.filter(|remembered| keeps_flags(remembered, &named));
                same_agent.unwrap_or(named)
            }
        };
        self.flags.apply(base, settings)
    }
}

fn default_agent(settings: &Settings) -> anyhow::Result<AgentChoice> {
    agent::checked(settings.choose(None), settings).with_context(|| {
        let line = settings.line_of_default_agent();
        format!("config.toml: line {line}: default_agent")
    })
}

/// Naming a context's own agent again keeps its flags, unless they came from an imported file.
fn keeps_flags(remembered: &AgentChoice, named: &AgentChoice) -> bool {
    !remembered.imported && remembered.name == named.name && remembered.address == named.address
}

impl AgentFlags {
    pub fn apply(
        self,
        mut choice: AgentChoice,
        settings: &Settings,
    ) -> anyhow::Result<AgentChoice> {
        let directs_credentials =
            self.auth.is_some() || self.endpoint.is_some() || !self.trust.is_empty();
        if choice.imported && directs_credentials {
            return Err(usage(anyhow!(
                "This context was imported, so name its agent yourself with --agent."
            )));
        }
        let trusted = choice.trust.into_iter().chain(self.trust);
        choice.trust = trusted.unique().collect();
        choice.auth = self.auth.or(choice.auth);
        choice.endpoint = self.endpoint.or(choice.endpoint);
        if !self.table.is_empty() {
            choice.tables = self.table;
        }
        Ok(agent::checked(choice, settings)?)
    }
}
