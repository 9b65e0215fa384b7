//! Narrowing the list of contexts by agent, date and star.

use std::ops::Range;

use itertools::Itertools;

use super::{ContextInfo, Order, Period, Result, Store, write_up};
use crate::conversation::Question;
use crate::settings::AgentChoice;

/// The default lets every context through.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct ContextFilter {
    pub agent: Option<AgentChoice>,
    pub since: Option<Period>,
    pub until: Option<Period>,
    /// Only contexts with a write-up that holds something.
    pub is_starred: bool,
}

impl ContextFilter {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    fn span(&self) -> Range<i64> {
        let start = self
            .since
            .as_ref()
            .map_or(i64::MIN, |since| since.span.start);
        start..self.until.as_ref().map_or(i64::MAX, |until| until.span.end)
    }
}

impl std::fmt::Display for ContextFilter {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let parts = [
            self.is_starred.then(|| "starred".to_owned()),
            self.agent.as_ref().map(|agent| agent.label().to_owned()),
            self.since
                .as_ref()
                .map(|since| format!("since {}", since.typed)),
            self.until
                .as_ref()
                .map(|until| format!("until {}", until.typed)),
        ];
        write!(formatter, "{}", parts.into_iter().flatten().format(" · "))
    }
}

impl Store {
    /// At most `most` of the contexts that pass.
    pub(crate) fn filtered_contexts(
        &self,
        filter: &ContextFilter,
        order: Order,
        most: Option<u32>,
    ) -> Result<Vec<ContextInfo>> {
        if filter.is_empty() {
            return self.contexts(order, most);
        }
        let mut passing = Vec::new();
        for context in self.contexts(order, None)? {
            if most.is_some_and(|most| passing.len() == most as usize) {
                break;
            }
            if self.passes(&context, filter)? {
                passing.push(context);
            }
        }
        Ok(passing)
    }

    /// A context passes if any of its turns was asked in the period, and any went to the agent.
    pub(crate) fn passes(&self, context: &ContextInfo, filter: &ContextFilter) -> Result<bool> {
        let id = context.id.as_str();
        let span = filter.span();
        if filter.is_starred {
            let sql = "SELECT 1 FROM turns JOIN turn_annotations ON turn = id WHERE context = ? AND key GLOB ? || '*'";
            if !self
                .connection
                .prepare_cached(sql)?
                .exists([id, write_up::STAR])?
            {
                return Ok(false);
            }
        }
        if filter.since.is_some() || filter.until.is_some() {
            let is_in_span = |question: &Question| span.contains(&question.asked_at);
            if context.updated_at < span.start || !self.has_question(id, is_in_span)? {
                return Ok(false);
            }
        }
        let Some(agent) = &filter.agent else {
            return Ok(true);
        };
        if agent.name.is_some() && agent.name == context.agent.name
            || agent.address == context.agent.label()
        {
            return Ok(true);
        }
        let address = agent.address.trim_end_matches('/');
        Ok(address == context.agent.address
            || self.has_question(id, |question| question.thread.agent == address)?)
    }
}
