//! The effects on agents: reading their cards, finding them and adding them.

use std::sync::Arc;

use tokio::sync::mpsc::UnboundedSender;

use crate::agent;
use crate::agent::catalogue::{self, Search};
use crate::app::agents::SavedAgent;
use crate::app::event::Event;
use crate::settings::AgentChoice;
use crate::workspace::Workspace;

/// Sends the loop the cached card at once, if there is one, and then the fresh one. Returns the
/// definition, for an agent that has one.
pub async fn card(
    workspace: Arc<Workspace>,
    agent: AgentChoice,
    sender: UnboundedSender<Event>,
) -> anyhow::Result<Option<Event>> {
    if let Some(card) = workspace.cached_card(&agent).await {
        let _ = sender.send(Event::Card(agent.clone(), Box::new(Ok(card.into()))));
    }
    let details = workspace.agent_details(&agent).await;
    let card = details.as_ref().ok().map(|details| details.card.clone());
    let _ = sender.send(Event::Card(agent.clone(), Box::new(details)));
    let Some(card) = card else {
        return Ok(None);
    };
    let definition = workspace.agent_definition(&agent, &card).await.transpose();
    Ok(definition.map(|definition| Event::Definition(agent, definition.map(Arc::new))))
}

/// `typed` is `PROJECT` or `PROJECT/LOCATION`.
pub async fn discover(workspace: Arc<Workspace>, typed: Option<String>) -> anyhow::Result<Event> {
    let mut parts = typed.iter().flat_map(|typed| typed.split('/'));
    let search = Search {
        project: parts.next().map(str::to_owned),
        location: parts.next().map(str::to_owned),
        endpoint: None,
    };
    let settings = workspace.settings();
    let catalogue = catalogue::discover(search, &settings, &workspace.home.data, None).await?;
    Ok(Event::Discovered(catalogue))
}

/// With an empty name, the agent is used without being saved.
pub fn add(workspace: &Workspace, name: &str, address: String) -> anyhow::Result<Event> {
    let unchecked = AgentChoice {
        address,
        ..AgentChoice::default()
    };
    let mut agent = agent::checked(unchecked, &workspace.settings())?;
    if !name.is_empty() {
        workspace.home.add_agent(name, &agent)?;
        workspace.reload()?;
        agent = workspace.settings().choose(Some(name));
    }
    let saved = SavedAgent::list(workspace.settings().saved_agents());
    Ok(Event::AgentAdded { agent, saved })
}
