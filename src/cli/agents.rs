//! `agents` and `card`.

use anyhow::anyhow;
use itertools::Itertools;
use serde_json::json;

use super::arguments::{AgentFlags, Agents, Target};
use super::console::{self, note};
use super::exit::{self, Exit, usage};
use super::{home, in_workspace, login, settings, target};
use crate::agent::catalogue::{self, Search};
use crate::agent::{Agent, Dossier};
use crate::settings::DEMO;
use crate::text;
use crate::workspace::Workspace;

pub async fn run(command: Agents) -> anyhow::Result<Exit> {
    match command {
        Agents::List { json } => list(json)?,
        Agents::Add { name, agent, flags } => add(&name, &agent, flags)?,
        Agents::Remove { name } => remove(&name)?,
        Agents::Login { agent, flags } => {
            return in_workspace(async |workspace| {
                let settings = workspace.settings();
                login::login(
                    workspace,
                    &flags.apply(settings.choose(Some(&agent)), &settings)?,
                )
                .await?;
                Ok(Exit::Done)
            })
            .await;
        }
        Agents::Logout { agent } => logout(&agent)?,
        Agents::Discover {
            project,
            location,
            endpoint,
            json,
        } => {
            discover(
                Search {
                    project,
                    location,
                    endpoint,
                },
                json,
            )
            .await?;
        }
    }
    Ok(Exit::Done)
}

fn list(json: bool) -> anyhow::Result<()> {
    let settings = settings(&home()?)?;
    let default = settings.default_agent.as_deref().unwrap_or(DEMO);
    if let Err(wrong_default) = Target::default().choice(&settings, None) {
        exit::report(&wrong_default);
    }
    let agents = settings
        .saved_agents()
        .into_iter()
        .chain([(DEMO.into(), DEMO.into())]);
    if json {
        let object = |(name, address)| json!({ "name": name, "address": address, "default": name == default });
        return console::print_json(&agents.map(object).collect_vec());
    }
    console::print_rows(agents.map(|(name, address)| {
        let mark = if name == default { "(default)" } else { "" };
        let place = match settings
            .agents
            .get(&name)
            .and_then(|saved| saved.endpoint.as_ref())
        {
            Some(endpoint) => format!("{address} at {endpoint}"),
            None if address == DEMO => "built in".into(),
            None => address,
        };
        [name, place, mark.into()]
    }))
}

fn add(name: &str, agent: &str, flags: AgentFlags) -> anyhow::Result<()> {
    let home = home()?;
    let settings = settings(&home)?;
    let choice = flags.apply(settings.choose(Some(agent)), &settings)?;
    if choice.name.is_some() {
        return Err(usage(anyhow!(
            "{agent} is a saved agent. Give an address, or copy its table in config.toml."
        )));
    }
    home.add_agent(name, &choice).map_err(usage)?;
    note(&format!(
        "Saved {name} in {}. Open it with `askgrid --agent {name}`.",
        home.config.display()
    ));
    Ok(())
}

/// Its tokens go too, unless another saved agent uses them. Broken settings must not stand in the way.
fn remove(name: &str) -> anyhow::Result<()> {
    let home = home()?;
    let settings = home.settings().unwrap_or_default();
    let saved =
        |name: &str| Agent::new(settings.choose(Some(name)), &settings, &home.data, None).ok();
    let mut others = settings
        .agents
        .keys()
        .filter(|other| *other != name)
        .filter_map(|other| saved(other));
    let last_user = saved(name).filter(|agent| !others.any(|other| agent.shares_account(&other)));
    home.remove_agent(name).map_err(usage)?;
    let was_signed_in = last_user.is_some_and(|agent| agent.logout().unwrap_or(false));
    note(&format!(
        "Removed {name}{}.",
        if was_signed_in {
            ", and signed out of it"
        } else {
            ""
        }
    ));
    Ok(())
}

fn logout(agent: &str) -> anyhow::Result<()> {
    let home = home()?;
    let settings = settings(&home)?;
    let was_signed_in =
        Agent::new(settings.choose(Some(agent)), &settings, &home.data, None)?.logout()?;
    note(&if was_signed_in {
        format!("Signed out of {agent}.")
    } else {
        format!("Nothing was kept for {agent}.")
    });
    Ok(())
}

async fn discover(search: Search, json: bool) -> anyhow::Result<()> {
    let home = home()?;
    let endpoint = search
        .endpoint
        .as_ref()
        .map(|endpoint| format!(" --endpoint {endpoint}"))
        .unwrap_or_default();
    let found = catalogue::discover(search, &settings(&home)?, &home.data, target::token()).await?;
    let agents = found.data_agents.iter();
    if json {
        let objects = agents
            .map(|agent| json!({ "name": agent.name, "title": agent.display_name, "description": agent.description }));
        console::print_json(&objects.collect_vec())?;
    } else {
        console::print_rows(agents.map(|agent| {
            [
                agent.name.clone(),
                agent.display_name.clone(),
                text::clip(&agent.description, 60),
            ]
        }))?;
    }
    if !found.unreachable.is_empty() {
        note(&format!(
            "Google could not list the agents of {}.",
            found.unreachable.join(", ")
        ));
    }
    note(&match found.data_agents.is_empty() {
        true => "There is no data agent that you may use there. Another --location may have some."
            .into(),
        false => format!("Save one with `askgrid agents add NAME RESOURCE_NAME{endpoint}`."),
    });
    Ok(())
}

pub async fn card(workspace: &Workspace, target: Target, json: bool) -> anyhow::Result<Exit> {
    let dossier = workspace
        .dossier(&target.context(workspace).await?.agent)
        .await?;
    if json {
        console::print(|out| writeln!(out, "{}", dossier.card.text().trim()))?;
    } else {
        console::print_text(&laid_out(&dossier))?;
    }
    Ok(Exit::Done)
}

fn laid_out(dossier: &Dossier) -> String {
    let section = |(title, lines): (String, Vec<(&str, String)>)| {
        let widest = lines
            .iter()
            .map(|(label, _)| text::width(label))
            .max()
            .unwrap_or(0);
        let entry = |(label, value): &(&str, String)| {
            let indent = if label.is_empty() { 0 } else { widest + 2 };
            format!(
                "  {label:indent$}{}\n",
                value.trim().lines().join(&format!("\n  {:indent$}", ""))
            )
        };
        format!(
            "{}\n{}",
            text::line(&title),
            lines.iter().map(entry).join("")
        )
    };
    dossier.sections().into_iter().map(section).join("\n")
}
