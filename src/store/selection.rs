//! Narrowing the list of contexts by agent, date and star, and when and of whom a turn was asked.

use std::ops::Range;

use chrono::{Days, Local, NaiveDateTime, TimeZone};
use itertools::Itertools;
use rusqlite::OptionalExtension;

use super::turns::{parse_question, sql_index};
use super::{ContextInfo, Hit, Order, Result, Store, write_up};
use crate::conversation::{Question, TurnId, TurnIndex};
use crate::settings::AgentChoice;
use crate::table::DateStyle;

/// The default lets every context through.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct ContextFilter {
    pub agent: Option<AgentChoice>,
    pub since: Option<Period>,
    pub until: Option<Period>,
    /// Only contexts with a write-up that holds something.
    pub is_starred: bool,
}

/// A day, month or year in this machine's time zone, as the user typed it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Period {
    pub typed: String,
    /// In milliseconds since 1970.
    span: Range<i64>,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "write a date with its year first, as in 2026-12-01 or 2026-12, or today, yesterday, or 7d for seven days ago"
)]
pub(crate) struct BadPeriod;

impl std::str::FromStr for Period {
    type Err = BadPeriod;

    fn from_str(typed: &str) -> std::result::Result<Self, BadPeriod> {
        let typed = typed.trim().to_lowercase();
        let days_ago = match typed.as_str() {
            "today" => Some(0),
            "yesterday" => Some(1),
            other => other.strip_suffix('d').and_then(|days| days.parse().ok()),
        };
        let date = match days_ago {
            Some(days) => Local::now()
                .date_naive()
                .checked_sub_days(Days::new(days))
                .ok_or(BadPeriod)?
                .to_string(),
            None => typed.to_uppercase().replace(['/', '.'], "-"),
        };
        let period = DateStyle::ISO.period(&date).ok_or(BadPeriod)?;
        Ok(Self {
            typed,
            span: milliseconds(period.start)..milliseconds(period.end),
        })
    }
}

/// A time that the clocks skip is taken at the offset that they have then in UTC.
fn milliseconds(local: NaiveDateTime) -> i64 {
    let skipped = || {
        (local - Local.offset_from_utc_datetime(&local))
            .and_utc()
            .timestamp_millis()
    };
    Local
        .from_local_datetime(&local)
        .earliest()
        .map_or_else(skipped, |time| time.timestamp_millis())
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
            let sql = "SELECT 1 FROM turns WHERE context = ? AND json_valid(question)
                       AND question ->> 'asked_at' BETWEEN ? AND ?";
            let values = (id, span.start, span.end - 1);
            if context.updated_at < span.start
                || !self.connection.prepare_cached(sql)?.exists(values)?
            {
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
        let sql = "SELECT 1 FROM turns WHERE context = ? AND json_valid(question) AND question ->> '$.thread.agent' = ?";
        Ok(address == context.agent.address
            || self.connection.prepare_cached(sql)?.exists([id, address])?)
    }

    /// The question of the turn that each hit is in.
    pub(crate) fn questions_of(&self, hits: &[Hit]) -> Result<Vec<Option<Question>>> {
        let question = |hit: &Hit| match &hit.turn {
            Some((index, _)) => self.question(&hit.context.context_id().turn(TurnIndex(*index))),
            None => Ok(None),
        };
        hits.iter().map(question).collect()
    }

    /// A turn's question, without reading its answer.
    pub(crate) fn question(&self, turn: &TurnId) -> Result<Option<Question>> {
        let sql = "SELECT CAST(question AS BLOB) FROM turns WHERE context = ? AND place = ?";
        let values = (turn.context.as_str(), sql_index(turn.index.0));
        let stored = self
            .connection
            .prepare_cached(sql)?
            .query_row(values, |row| row.get::<_, Vec<u8>>(0));
        Ok(stored
            .optional()?
            .and_then(|stored| parse_question(&stored).ok()))
    }
}
