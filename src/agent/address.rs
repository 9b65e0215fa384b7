//! What the user can name as an agent, and where that is.

use std::path::PathBuf;

use anyhow::{bail, ensure};
use url::Url;

use crate::settings::{DEMO, Profile};
use crate::{files, net};

#[derive(Clone, Debug, PartialEq)]
pub enum Address {
    Demo,
    /// An agent's URL or its card's. A resource name becomes one.
    Url(Url),
    CardFile(PathBuf),
}

/// The root of Google's service for a location, or `endpoint` in its place.
pub fn google_root(location: &str, endpoint: Option<&str>) -> anyhow::Result<Url> {
    ensure!(
        location
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-'),
        "{location:?} is not a location"
    );
    let host = match location.to_ascii_lowercase().as_str() {
        "global" => "geminidataanalytics.googleapis.com".to_owned(),
        multi @ ("us" | "eu") => format!("geminidataanalytics.{multi}.rep.googleapis.com"),
        region => format!("geminidataanalytics-{region}.googleapis.com"),
    };
    net::address(endpoint.unwrap_or(&format!("https://{host}")))
}

pub fn is_google_host(url: &Url) -> bool {
    let labels: Vec<_> = url.domain().unwrap_or_default().split('.').collect();
    url.scheme() == "https"
        && match labels[..] {
            [service, "googleapis", "com"] => {
                service.split('-').next() == Some("geminidataanalytics")
            }
            ["geminidataanalytics", _, "rep", "googleapis", "com"] => true,
            _ => false,
        }
}

pub fn is_resource_name(address: &str) -> bool {
    address.starts_with("projects/")
}

/// Whether `address` means Google's own service, whose host an `endpoint` replaces before the card is read.
pub fn is_at_google(address: &str) -> bool {
    is_resource_name(address) || Url::parse(address).is_ok_and(|url| is_google_host(&url))
}

impl Address {
    pub fn parse(
        Profile {
            address, endpoint, ..
        }: &Profile,
    ) -> anyhow::Result<Self> {
        let endpoint_url = endpoint.as_deref().map(net::address).transpose()?;
        if address == DEMO {
            return Ok(Self::Demo);
        }
        if is_resource_name(address) {
            let name = address.trim_end_matches('/');
            let is_plain = |part: &str| {
                !matches!(part, "" | "." | "..")
                    && part
                        .chars()
                        .all(|c| c.is_ascii_alphanumeric() || "-_.:".contains(c))
            };
            let parts: Vec<_> = name.split('/').collect();
            let (
                [
                    "projects",
                    _,
                    "locations",
                    location,
                    "agents" | "dataAgents",
                    _,
                ],
                true,
            ) = (&parts[..], parts.iter().all(|part| is_plain(part)))
            else {
                bail!(
                    "{address:?} is not a resource name of the form projects/P/locations/L/dataAgents/NAME"
                );
            };
            return Ok(Self::Url(net::below(
                &google_root(location, endpoint.as_deref())?,
                &format!("v1beta/a2a/{name}"),
            )));
        }
        if address.contains("://") {
            let url = net::address(address)?;
            let replacement = endpoint_url.filter(|_| is_google_host(&url));
            return Ok(Self::Url(replacement.map_or(url.clone(), |root| {
                net::below(&root, url.path().trim_start_matches('/'))
            })));
        }
        let path = files::expand(address);
        ensure!(
            path.is_file(),
            "{address:?} is not a saved agent, a resource name, a URL with http:// or https://, or a card file; \
             `askgrid agents list` shows the saved ones"
        );
        Ok(Self::CardFile(std::path::absolute(path)?))
    }
}
