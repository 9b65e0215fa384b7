//! `agents`: finding, saving and signing in to agents.

use anyhow::anyhow;
use itertools::Itertools;
use serde_json::json;

use super::arguments::{AgentFlags, Agents, Target};
use super::console::{self, note};
use super::exit::{self, Exit, usage};
use super::{home, in_workspace, login, settings, target};
use crate::agent::Agent;
use crate::agent::catalogue::{self, Search};
use crate::conversation::Failure;
use crate::settings::{DEMO, Home, Settings};
use crate::text;

pub async fn run(command: Agents) -> anyhow::Result<Exit> {
    match command {
        Agents::List { json } => list(json)?,
        Agents::Add { name, agent, flags } => add(&name, &agent, flags)?,
        Agents::Remove { name } => remove(&name)?,
        Agents::Login { agent, flags } => return login(&agent, flags).await,
        Agents::Logout { agent } => logout(&agent)?,
        Agents::Discover {
            project,
            location,
            endpoint,
            json,
        } => {
            let search = Search {
                project,
                location,
                endpoint,
            };
            discover(search, json).await?;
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
    let mut agents = settings.saved_agents();
    agents.push((DEMO.into(), DEMO.into()));

    if json {
        let objects = agents.iter().map(|(name, address)| {
            json!({ "name": name, "address": address, "default": name == default })
        });
        return console::print_json(&objects.collect_vec());
    }
    console::print_rows(agents.into_iter().map(|(name, address)| {
        let location = describe_location(&settings, &name, address);
        let mark = if name == default { "(default)" } else { "" };
        [name, location, mark.into()]
    }))
}

fn describe_location(settings: &Settings, name: &str, address: String) -> String {
    let profile = settings.agents.get(name);
    match profile.and_then(|profile| profile.endpoint.as_ref()) {
        Some(endpoint) => format!("{address} at {endpoint}"),
        None if address == DEMO => "built in".into(),
        None => address,
    }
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

/// Removes a saved agent, and its tokens unless another saved agent uses them.
fn remove(name: &str) -> anyhow::Result<()> {
    let home = home()?;
    // Broken settings must not stand in the way, since this may be how the user mends them.
    let settings = home.settings().unwrap_or_default();
    home.remove_agent(name).map_err(usage)?;
    if let Ok(agent) = set_up(name, &settings, &home)
        && !is_account_shared(name, &agent, &settings, &home)
        && agent.logout().unwrap_or(false)
    {
        note(&format!("Removed {name}, and signed out of it."));
    } else {
        note(&format!("Removed {name}."));
    }
    Ok(())
}

/// Whether any saved agent but the one called `name` signs in with the same account as `agent`.
fn is_account_shared(name: &str, agent: &Agent, settings: &Settings, home: &Home) -> bool {
    let other_names = settings.agents.keys().filter(|other| *other != name);
    let mut others = other_names.filter_map(|other| set_up(other, settings, home).ok());
    others.any(|other| agent.shares_account(&other))
}

fn set_up(agent: &str, settings: &Settings, home: &Home) -> Result<Agent, Failure> {
    Agent::new(settings.choose(Some(agent)), settings, &home.data, None)
}

async fn login(agent: &str, flags: AgentFlags) -> anyhow::Result<Exit> {
    in_workspace(async |workspace| {
        let settings = workspace.settings();
        let choice = flags.apply(settings.choose(Some(agent)), &settings)?;
        login::login(workspace, &choice).await?;
        Ok(Exit::Done)
    })
    .await
}

fn logout(agent: &str) -> anyhow::Result<()> {
    let home = home()?;
    let was_signed_in = set_up(agent, &settings(&home)?, &home)?.logout()?;
    if was_signed_in {
        note(&format!("Signed out of {agent}."));
    } else {
        note(&format!("Nothing was kept for {agent}."));
    }
    Ok(())
}

async fn discover(search: Search, json: bool) -> anyhow::Result<()> {
    let home = home()?;
    let endpoint_flag = match &search.endpoint {
        Some(endpoint) => format!(" --endpoint {endpoint}"),
        None => String::new(),
    };
    let is_one_location = search.location.is_some();
    let found = catalogue::discover(search, &settings(&home)?, &home.data, target::token()).await?;

    if json {
        let objects = found.data_agents.iter().map(|agent| {
            json!({
                "name": agent.name,
                "title": agent.display_name,
                "description": agent.description,
            })
        });
        console::print_json(&objects.collect_vec())?;
    } else {
        console::print_rows(found.data_agents.iter().map(|agent| {
            let description = text::clip(&agent.description, 60);
            [agent.name.clone(), agent.display_name.clone(), description]
        }))?;
    }

    if !found.unreachable.is_empty() {
        let locations = found.unreachable.join(", ");
        note(&format!("Google could not list the agents of {locations}."));
    }
    for (location, failure) in found.failures() {
        note(&format!("{location}: {failure}"));
    }
    if found.data_agents.is_empty() && is_one_location {
        note("There is no data agent that you may use there. Another --location may have some.");
    } else if found.data_agents.is_empty() {
        note("No data agent that you may use was found in that project.");
    } else {
        note(&format!(
            "Save one with `askgrid agents add NAME RESOURCE_NAME{endpoint_flag}`."
        ));
    }
    Ok(())
}
