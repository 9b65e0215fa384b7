//! Where the agent that the user named is.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use url::Url;

use super::setup_failure;
use crate::a2a::{Binding, Card, Transport};
use crate::conversation::Failure;
use crate::settings::{AddressKind, BuiltInAgent, Profile, ResourceName};
use crate::{files, limits, net};

#[derive(Clone, Debug, PartialEq)]
pub enum Address {
    Demo,
    /// An agent's URL or its card's. A resource name becomes one.
    Url(Url),
    CardFile(PathBuf),
}

impl Address {
    pub fn parse(profile: &Profile) -> anyhow::Result<Self> {
        let address = &profile.address;
        let endpoint = profile.endpoint.as_deref().map(net::address).transpose()?;
        Ok(match AddressKind::of(address) {
            AddressKind::Demo => Self::Demo,
            AddressKind::ResourceName => {
                Self::Url(resource_url(address, profile.endpoint.as_deref())?)
            }
            AddressKind::Url => {
                let url = net::address(address)?;
                match endpoint {
                    Some(root) if is_google_host(&url) => Self::Url(net::below(&root, url.path())),
                    _ => Self::Url(url),
                }
            }
            AddressKind::Path => Self::CardFile(card_path(address)?),
        })
    }

    /// A URL at the origin that the agent's credentials are for. The demo has none, and gets none.
    pub(super) fn credentials_url(
        &self,
        transport: Option<Transport>,
    ) -> Result<Option<Url>, Failure> {
        match self {
            Self::Demo => Ok(None),
            Self::Url(url) => Ok(Some(url.clone())),
            Self::CardFile(path) => {
                let card = read_card_file(path)?;
                let binding = Binding::choose(&card, None, transport).map_err(setup_failure)?;
                Ok(Some(binding.interface.url))
            }
        }
    }
}

fn resource_url(address: &str, endpoint: Option<&str>) -> anyhow::Result<Url> {
    let name = ResourceName::parse(address).with_context(|| {
        format!(
            "{address:?} is not a resource name of the form projects/P/locations/L/dataAgents/NAME"
        )
    })?;
    // This one is served from the global host alone, wherever its resources are.
    let (location, version) = match BuiltInAgent::at(address) {
        Some(BuiltInAgent::DataEngineering) => ("global", "v1"),
        _ => (name.location, "v1beta"),
    };
    let root = google_root(location, endpoint)?;
    Ok(net::below(&root, &format!("{version}/a2a/{}", name.path)))
}

fn card_path(address: &str) -> anyhow::Result<PathBuf> {
    let path = files::expand(address);
    ensure!(
        path.is_file(),
        "{address:?} is not a saved agent, a resource name, a URL with http:// or https://, or a \
         card file; `askgrid agents list` shows the saved ones"
    );
    Ok(std::path::absolute(path)?)
}

pub(super) fn read_card_file(path: &Path) -> Result<Card, Failure> {
    let text = files::read_text(path, limits::CARD).map_err(setup_failure)?;
    Card::parse(text).map_err(|error| {
        setup_failure(format!("{} is not an agent card: {error}.", path.display()))
    })
}

/// The root of Google's service for a location, or `endpoint` in its place.
pub fn google_root(location: &str, endpoint: Option<&str>) -> anyhow::Result<Url> {
    let is_label = location
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    ensure!(is_label, "{location:?} is not a location");
    let host = match location.to_ascii_lowercase().as_str() {
        "global" => "geminidataanalytics.googleapis.com".to_owned(),
        multi_region @ ("us" | "eu") => {
            format!("geminidataanalytics.{multi_region}.rep.googleapis.com")
        }
        region => format!("geminidataanalytics-{region}.googleapis.com"),
    };
    Ok(net::address(
        endpoint.unwrap_or(&format!("https://{host}")),
    )?)
}

pub fn is_google_host(url: &Url) -> bool {
    if url.scheme() != "https" {
        return false;
    }
    let labels: Vec<&str> = url.domain().unwrap_or_default().split('.').collect();
    match labels[..] {
        [service, "googleapis", "com"] => service.split('-').next() == Some("geminidataanalytics"),
        ["geminidataanalytics", _, "rep", "googleapis", "com"] => true,
        _ => false,
    }
}

pub fn is_resource_name(address: &str) -> bool {
    AddressKind::of(address) == AddressKind::ResourceName
}

/// Whether `address` means Google's own service, whose host an `endpoint` replaces before the card
/// is read.
pub fn is_at_google(address: &str) -> bool {
    is_resource_name(address) || Url::parse(address).is_ok_and(|url| is_google_host(&url))
}
