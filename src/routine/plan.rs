//! What one run of a routine is to ask, of whom and how often.

use std::sync::Arc;

use itertools::iproduct;

use super::{Against, Routine};
use crate::settings::AgentChoice;
use crate::store::ContextInfo;

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub routine: Arc<Routine>,
    /// The context that the run becomes.
    pub context: ContextInfo,
    pub agents: Vec<AgentChoice>,
    pub repeats: usize,
    /// How many conversations run at once.
    pub jobs: usize,
    pub against: Option<Against>,
}

impl Plan {
    pub const DEFAULT_JOBS: u8 = 3;

    /// A plan to ask each question once of `agent`.
    pub fn new(routine: Routine, agent: AgentChoice) -> Self {
        let mut context = ContextInfo::new(agent.clone());
        context.title = format!(
            "{} · {}",
            routine.name(),
            chrono::Local::now().format("%-d %b %Y")
        );
        Self {
            routine: Arc::new(routine),
            context,
            agents: vec![agent],
            repeats: 1,
            jobs: Self::DEFAULT_JOBS.into(),
            against: None,
        }
    }

    /// Every conversation to be had, in the order that the run's context gets them.
    pub(super) fn cases(&self) -> Vec<Case> {
        let questions = 0..self.routine.questions.len();
        let cases = iproduct!(questions, 0..self.agents.len(), 0..self.repeats);
        cases
            .map(|(question, agent, repeat)| Case {
                question,
                agent,
                repeat,
            })
            .collect()
    }

    pub fn conversations(&self) -> usize {
        self.routine.questions.len() * self.agents.len() * self.repeats
    }

    /// How many questions are sent in all, follow-ups included.
    pub fn questions(&self) -> usize {
        let once: usize = self
            .routine
            .questions
            .iter()
            .map(|question| question.asks.len())
            .sum();
        once * self.agents.len() * self.repeats
    }
}

/// One question of the routine, on one agent, once. The numbers are indexes.
#[derive(Clone, Copy)]
pub(super) struct Case {
    pub question: usize,
    pub agent: usize,
    pub repeat: usize,
}
