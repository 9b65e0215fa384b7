//! Listing the data agents of a Google project.

use std::collections::HashSet;
use std::path::Path;

use futures_util::future::join_all;
use itertools::Itertools;
use serde::Deserialize;
use url::Url;

use super::address::google_root;
use super::connection::DocumentKind;
use super::{Agent, setup_failure};
use crate::auth::google::GoogleCredentials;
use crate::conversation::{Failure, Fault};
use crate::limits::Limit;
use crate::net;
use crate::settings::{AgentChoice, Settings};

/// Every location of the service. BigQuery's console puts a new agent where its data is.
const LOCATIONS: [&str; 7] = [
    "global",
    "us",
    "eu",
    "us-east4",
    "northamerica-northeast1",
    "northamerica-northeast2",
    "asia-northeast1",
];

/// Each agent is listed with its instructions, which can take 750 KB.
const PAGE_SIZE: &str = "20";
const PAGE_LIMIT: Limit = Limit::Bytes("a page of the agent list", 32 << 20);

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Catalogue {
    pub data_agents: Vec<Listed>,
    /// The locations whose agents are missing, in whole or in part.
    pub unreachable: Vec<String>,
    next_page_token: String,
    #[serde(skip)]
    failures: Vec<(String, Failure)>,
}

impl Catalogue {
    /// Each location that refused or failed to answer, with the reason.
    pub(crate) fn failures(&self) -> &[(String, Failure)] {
        &self.failures
    }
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
    /// Every location, if none is given.
    pub location: Option<String>,
    pub endpoint: Option<String>,
}

/// Asks every location at once. One that fails hides no other, so this fails only if all do.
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
    let locations = match &search.location {
        Some(location) => vec![location.as_str()],
        None => LOCATIONS.to_vec(),
    };
    let urls: Vec<Url> = locations
        .iter()
        .map(|location| list_url(&project, location, search.endpoint.as_deref()))
        .try_collect()?;

    // Any agent of the project signs in, and is refused, just as the list is. One serves for all
    // locations, so that they share a token.
    let choice = AgentChoice {
        address: format!(
            "projects/{project}/locations/{}/dataAgents/any",
            locations[0]
        ),
        endpoint: search.endpoint.clone(),
        trust: urls.iter().map(net::origin).collect(),
        ..AgentChoice::default()
    };
    let token = token.map(|token| (urls[0].clone(), token));
    let agent = Agent::new(choice, settings, data, token.as_ref())?;
    // If signing in fails, it need not fail once for each location.
    agent.signer.credentials(&urls[0], None).await?;

    let listings = join_all(urls.iter().map(|url| list_location(&agent, url))).await;
    merge(&locations, listings)
}

fn list_url(project: &str, location: &str, endpoint: Option<&str>) -> Result<Url, Failure> {
    let root = google_root(location, endpoint).map_err(setup_failure)?;
    let path = format!("v1beta/projects/{project}/locations/{location}/dataAgents:listAccessible");
    let mut url = net::below(&root, &path);
    url.query_pairs_mut().append_pair("pageSize", PAGE_SIZE);
    Ok(url)
}

/// The pages that one location gave, and what stopped it if that was not their end.
#[derive(Default)]
struct Listing {
    pages: Vec<Catalogue>,
    failure: Option<Failure>,
}

fn merge(locations: &[&str], listings: Vec<Listing>) -> Result<Catalogue, Failure> {
    if listings.iter().all(|listing| listing.pages.is_empty())
        && let Some(failure) = listings.iter().find_map(|listing| listing.failure.clone())
    {
        return Err(failure);
    }
    let mut all = Catalogue::default();
    for (&location, listing) in locations.iter().zip(listings) {
        for page in listing.pages {
            all.data_agents.extend(page.data_agents);
            all.unreachable.extend(page.unreachable);
        }
        if let Some(failure) = listing.failure {
            all.unreachable.push(location.into());
            all.failures.push((location.into(), failure));
        }
    }
    all.data_agents = all
        .data_agents
        .into_iter()
        .unique_by(|agent| agent.name.clone())
        .collect();
    all.unreachable = all.unreachable.into_iter().unique().collect();
    Ok(all)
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

async fn list_location(agent: &Agent, url: &Url) -> Listing {
    let mut listing = Listing::default();
    let mut seen_tokens = HashSet::new();
    let mut page_token = String::new();
    loop {
        let page = match fetch_page(agent, url.clone(), &page_token).await {
            Ok(page) => page,
            Err(failure) => {
                listing.failure = Some(failure);
                return listing;
            }
        };
        page_token.clone_from(&page.next_page_token);
        listing.pages.push(page);
        // A token that comes round again would never end.
        if page_token.is_empty() || seen_tokens.contains(&page_token) {
            return listing;
        }
        seen_tokens.insert(page_token.clone());
    }
}

async fn fetch_page(agent: &Agent, mut url: Url, page_token: &str) -> Result<Catalogue, Failure> {
    if !page_token.is_empty() {
        url.query_pairs_mut().append_pair("pageToken", page_token);
    }
    let page = agent.fetch(url, DocumentKind::Other(PAGE_LIMIT)).await;
    let page = page.map_err(|error| agent.explain(error))?;
    serde_json::from_str(&page.text)
        .map_err(|error| Failure::new(Fault::Other, format!("The list is malformed: {error}."), ""))
}
