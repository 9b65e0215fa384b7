//! The agents that have been set up so far, and the cache of their cards.

use std::sync::Arc;

use super::{Workspace, lock};
use crate::a2a::Card;
use crate::agent::{self, Agent, AgentDetails, Definition};
use crate::conversation::Failure;
use crate::settings::AgentChoice;

impl Workspace {
    /// Gives `token` to the origin of the agent that the user named, and to no other.
    pub fn entrust(&self, token: Option<String>, named: &AgentChoice) {
        *lock(&self.token) = agent::entrusted(token, named, &self.settings());
    }

    pub fn agent(&self, choice: &AgentChoice) -> Result<Arc<Agent>, Failure> {
        let mut agents = lock(&self.agents);
        if let Some(agent) = agents.get(choice) {
            return Ok(agent.clone());
        }
        let settings = self.settings();
        let token = lock(&self.token);
        let agent = Agent::new(choice.clone(), &settings, &self.home.data, token.as_ref())?;
        let agent = Arc::new(agent);
        agents.insert(choice.clone(), agent.clone());
        Ok(agent)
    }

    /// Fetches the agent's card, and what else there is to know of the agent.
    pub async fn agent_details(&self, choice: &AgentChoice) -> Result<AgentDetails, Failure> {
        let agent = self.agent(choice)?;
        let connection = agent
            .connect()
            .await
            .map_err(|error| agent.explain(error))?;
        self.cache_card(choice, connection.card.clone());
        Ok(agent.details(&connection).await)
    }

    /// What one of Google's data agents has been told. It is fetched each time, and never saved.
    pub(crate) async fn agent_definition(
        &self,
        choice: &AgentChoice,
        card: &Card,
    ) -> Result<Option<Definition>, Failure> {
        self.agent(choice)?.definition(card, &self.settings()).await
    }

    /// The card that the agent had when it was last fetched, by any process.
    pub async fn cached_card(&self, choice: &AgentChoice) -> Option<Card> {
        let key = self.card_key(choice);
        let text = self.reader.read(move |store| store.note(&key)).await;
        Card::parse(text.ok()??).ok()
    }

    pub(super) fn cache_card(&self, choice: &AgentChoice, card: Arc<Card>) {
        let key = self.card_key(choice);
        self.writer.run_detached(move |store| {
            if store.note(&key)?.as_deref() != Some(card.text()) {
                store.set_note(&key, card.text())?;
            }
            Ok(())
        });
    }

    fn card_key(&self, choice: &AgentChoice) -> String {
        let profile = self.settings().profile(choice);
        let endpoint = profile.endpoint.unwrap_or_default();
        format!("card {} {endpoint}", profile.address)
    }
}
