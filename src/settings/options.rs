//! The settings of a saved agent that [`Profile`](super::Profile) has no field for.
//!
//! All of that struct's fields are public, so adding one would break programs that build it. These
//! settings share its table in `config.toml`, and are taken out before the rest is read.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer, Error};

use super::warehouse::{self, Warehouse};
use crate::a2a::Transport;

/// The names of the fields of [`AgentOptions`].
const KEYS: [&str; 2] = ["transport", "message_metadata"];

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct AgentOptions {
    /// The transport to use, in place of the card's own preference.
    pub transport: Option<Transport>,
    /// The metadata of each message, as opposed to that of the request which carries it.
    pub message_metadata: toml::Table,
}

/// Takes every agent's options out of `document`, and returns them by the agent's name.
pub(super) fn take_options(
    document: &mut DeTable<'_>,
) -> Result<BTreeMap<String, AgentOptions>, Error> {
    let mut by_agent = BTreeMap::new();
    let Some(DeValue::Table(agents)) = document.get_mut("agents").map(Spanned::get_mut) else {
        return Ok(by_agent);
    };
    for (name, agent) in agents.iter_mut() {
        by_agent.insert(name.get_ref().to_string(), take(agent, &KEYS)?);
    }
    Ok(by_agent)
}

/// Takes the settings for BigQuery out of the document's `[google]`.
pub(super) fn take_warehouse(document: &mut DeTable<'_>) -> Result<Warehouse, Error> {
    match document.get_mut("google") {
        Some(google) => take(google, &warehouse::KEYS),
        None => Ok(Warehouse::default()),
    }
}

fn take<T: DeserializeOwned>(table: &mut Spanned<DeValue<'_>>, keys: &[&str]) -> Result<T, Error> {
    let mut taken = DeTable::new();
    if let DeValue::Table(table) = table.get_mut() {
        for &key in keys {
            taken.extend(table.remove_entry(key));
        }
    }
    T::deserialize(Deserializer::from(Spanned::new(table.span(), taken)))
}
