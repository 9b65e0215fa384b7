//! Listing the data agents of a Google project.

use std::collections::HashSet;
use std::path::Path;

use serde::Deserialize;
use url::Url;

use super::address::google_root;
use super::{Agent, setup_failure};
use crate::auth::google::GoogleCredentials;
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
        Some(project) => project,
        None => default_project(settings).await?,
    };
    let location = search.location.as_deref().unwrap_or("global");
    let parent = format!("projects/{project}/locations/{location}");
    let root = google_root(location, search.endpoint.as_deref()).map_err(setup_failure)?;

    // Any agent of the project signs in, and is refused, just as the list is.
    let choice = AgentChoice {
        address: format!("{parent}/dataAgents/any"),
        endpoint: search.endpoint,
        ..AgentChoice::default()
    };
    let token = token.map(|token| (root.clone(), token));
    let agent = Agent::new(choice, settings, data, token.as_ref())?;
    let url = net::below(&root, &format!("v1beta/{parent}/dataAgents:listAccessible"));
    all_pages(&agent, &url).await
}

async fn default_project(settings: &Settings) -> Result<String, Failure> {
    let project = GoogleCredentials::new(settings.google.clone())
        .project()
        .await;
    project.ok_or_else(|| {
        let message = "Your Google credentials name no project.";
        Failure::new(Fault::Setup, message, "Give one with --project.")
    })
}

async fn all_pages(agent: &Agent, url: &Url) -> Result<Catalogue, Failure> {
    let mut all = Catalogue::default();
    let mut seen_tokens = HashSet::new();
    let mut page_token = String::new();
    loop {
        let page = fetch_page(agent, url.clone(), &page_token).await?;
        all.data_agents.extend(page.data_agents);
        all.unreachable.extend(page.unreachable);
        page_token = page.next_page_token;
        // A token that comes round again would never end.
        if page_token.is_empty() || seen_tokens.contains(&page_token) {
            return Ok(all);
        }
        seen_tokens.insert(page_token.clone());
    }
}

async fn fetch_page(agent: &Agent, mut url: Url, page_token: &str) -> Result<Catalogue, Failure> {
    if !page_token.is_empty() {
        url.query_pairs_mut().append_pair("pageToken", page_token);
    }
    let page = agent
        .fetch(url)
        .await
        .map_err(|error| agent.explain(error))?;
    serde_json::from_str(&page.text)
        .map_err(|error| Failure::new(Fault::Other, format!("The list is malformed: {error}."), ""))
}
