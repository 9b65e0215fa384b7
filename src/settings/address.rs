//! What kind of thing an agent's address is, as far as its text can tell.

use itertools::Itertools;

use super::DEMO;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AddressKind {
    Demo,
    /// It begins as one of Google's resource names does. [`ResourceName`] checks the rest.
    ResourceName,
    /// The URL of an agent or of its card.
    Url,
    /// Anything else can only be the path of a card file.
    Path,
}

impl AddressKind {
    pub fn of(address: &str) -> Self {
        if address == DEMO {
            Self::Demo
        } else if address.starts_with("projects/") {
            Self::ResourceName
        } else if address.contains("://") {
            Self::Url
        } else {
            Self::Path
        }
    }
}

/// A well-formed name of one of Google's agents.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ResourceName<'a> {
    /// The whole name, which is safe to put in a URL's path.
    pub path: &'a str,
    pub location: &'a str,
}

impl<'a> ResourceName<'a> {
    pub fn parse(address: &'a str) -> Option<Self> {
        let path = address.trim_end_matches('/');
        let segments: Vec<&str> = path.split('/').collect();
        let [
            "projects",
            _,
            "locations",
            location,
            "agents" | "dataAgents",
            _,
        ] = segments[..]
        else {
            return None;
        };
        segments
            .into_iter()
            .all(is_plain_segment)
            .then_some(Self { path, location })
    }
}

fn is_plain_segment(segment: &str) -> bool {
    !matches!(segment, "" | "." | "..")
        && segment
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.:".contains(c))
}

/// The agents that Google provides in every project.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BuiltInAgent {
    BigQuery,
    Looker,
    DataEngineering,
}

impl BuiltInAgent {
    /// The built-in agent that a resource name or a URL ends in.
    pub fn at(address: &str) -> Option<Self> {
        let (_, name) = address.trim_end_matches('/').rsplit_once("/agents/")?;
        match name {
            "bigquery-ca" => Some(Self::BigQuery),
            "looker-ca" => Some(Self::Looker),
            "dataengineeringagent" => Some(Self::DataEngineering),
            _ => None,
        }
    }
}

/// The name under which `address` is saved, if it has exactly one among these names and addresses.
pub(crate) fn saved_name<'a>(
    saved: impl Iterator<Item = (&'a String, &'a String)>,
    address: &str,
) -> Option<&'a str> {
    let same = saved.filter(|(_, saved_address)| saved_address.trim_end_matches('/') == address);
    let (name, _) = same.exactly_one().ok()?;
    Some(name)
}

/// The agent's own name in a resource name, or a URL without its scheme.
pub(crate) fn short_form(address: &str) -> &str {
    let address = address.trim_end_matches('/');
    // This matches both `agents/` and `dataAgents/`.
    if let Some((_, name)) = address.rsplit_once("gents/") {
        name
    } else if let Some((_, rest)) = address.split_once("://") {
        rest
    } else {
        address
    }
}
