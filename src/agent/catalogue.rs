//! Listing the data agents of a Google project.

use std::collections::HashSet;
use std::path::Path;

use serde::Deserialize;

use super::address::google_root;
use super::{Agent, setup};
use crate::auth::google::Google;
use crate::conversation::{Failure, Fault};
use crate::net;
use crate::settings::{AgentChoice, Settings};

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Catalogue {
    pub data_agents: Vec<Listed>,
    /// Locations that Google could not ask.
    pub unreachable: Vec<String>,
    next_page_token: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Listed {
    /// Its resource name.
    pub name: String,
    pub display_name: String,
    pub description: String,
}

#[derive(Clone, Debug, Default)]
pub struct Search {
    /// That of the credentials, if none is given.
    pub project: Option<String>,
    pub location: Option<String>,
    pub endpoint: Option<String>,
}

pub async fn discover(
    search: Search,
    settings: &Settings,
    data: &Path,
    token: Option<String>,
) -> Result<Catalogue, Failure> {
    let project = match search.project {
        Some(project) => Some(project),
        None => Google::new(settings.google.clone()).project().await,
    };
    let project = project.ok_or_else(|| {
        Failure::new(
            Fault::Setup,
            "Your Google credentials name no project.",
            "Give one with --project.",
        )
    })?;
    let location = search.location.as_deref().unwrap_or("global");
    let parent = format!("projects/{project}/locations/{location}");
    let root = google_root(location, search.endpoint.as_deref()).map_err(setup)?;

    // Any agent of the project signs in, and is refused, just as the list is.
    let choice = AgentChoice {
        address: format!("{parent}/dataAgents/any"),
        endpoint: search.endpoint,
        ..AgentChoice::default()
    };
    let agent = Agent::new(
        choice,
        settings,
        data,
        token.map(|token| (root.clone(), token)).as_ref(),
    )?;
    let (mut all, mut seen) = (Catalogue::default(), HashSet::new());
    while seen.insert(all.next_page_token.clone()) {
        let mut url = net::below(&root, &format!("v1beta/{parent}/dataAgents:listAccessible"));
        if !all.next_page_token.is_empty() {
            url.query_pairs_mut()
                .append_pair("pageToken", &all.next_page_token);
        }
        let (text, _) = agent
            .fetch(url)
            .await
            .map_err(|trouble| agent.explain(trouble))?;
        let page: Catalogue = serde_json::from_str(&text).map_err(|error| {
            Failure::new(Fault::Other, format!("The list is malformed: {error}."), "")
        })?;
        all.data_agents.extend(page.data_agents);
        all.unreachable.extend(page.unreachable);
        all.next_page_token = page.next_page_token;
    }
    Ok(all)
}
