//! The settings of a saved agent that [`Profile`](super::Profile) has no field for.
//!
//! All of that struct's fields are public, so adding one would break programs that build it. These
//! settings share its table in `config.toml`, and are taken out before the rest is read.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer, Error};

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
        let span = agent.span();
        let DeValue::Table(agent) = agent.get_mut() else {
            continue;
        };
        let mut taken = DeTable::new();
        for key in KEYS {
            taken.extend(agent.remove_entry(key));
        }
        let options = AgentOptions::deserialize(Deserializer::from(Spanned::new(span, taken)))?;
        by_agent.insert(name.get_ref().to_string(), options);
    }
    Ok(by_agent)
}
