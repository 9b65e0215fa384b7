//! What the screen knows of an agent.

use std::collections::HashMap;
use std::sync::Arc;

use crate::a2a::Card;
use crate::agent::{AgentDetails, Definition};
use crate::conversation::Failure;
use crate::settings::AgentChoice;

/// The definitions of Google's data agents, which are held only in memory.
pub(super) type Definitions = HashMap<AgentChoice, Result<Arc<Definition>, Failure>>;

/// An agent's card, cached or fresh, and why a fresh one could not be had.
#[derive(Debug, Default)]
pub struct CardState {
    pub dossier: Option<AgentDetails>,
    pub failure: Option<Failure>,
}

impl CardState {
    pub(crate) fn card(&self) -> Option<&Card> {
        Some(&self.dossier.as_ref()?.card)
    }

    /// A failure keeps the card that was known before.
    pub(super) fn update(&mut self, outcome: Result<AgentDetails, Failure>) {
        match outcome {
            Ok(details) => {
                self.dossier = Some(details);
                self.failure = None;
            }
            Err(failure) => self.failure = Some(failure),
        }
    }
}

/// An agent that has a name in the settings.
#[derive(Debug)]
pub(crate) struct SavedAgent {
    pub name: String,
    pub address: String,
}

impl SavedAgent {
    pub(crate) fn choice(&self) -> AgentChoice {
        AgentChoice {
            name: Some(self.name.clone()),
            address: self.address.clone(),
            ..AgentChoice::default()
        }
    }

    pub fn list(pairs: Vec<(String, String)>) -> Vec<Self> {
        pairs
            .into_iter()
            .map(|(name, address)| Self { name, address })
            .collect()
    }
}
