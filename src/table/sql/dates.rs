//! `date_trunc` and `date_diff`, as BigQuery defines them.

use chrono::{Datelike, NaiveDate, NaiveDateTime, TimeDelta, Timelike, Weekday};
use rusqlite::Connection;
use rusqlite::functions::Context;

use super::functions::{ArgumentError, define, string};
use crate::table::DateStyle;
use crate::text;

pub(super) const FUNCTIONS: [&str; 2] = ["date_trunc", "date_diff"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Part {
    /// A number of months that divides the year.
    Months(u32),
    /// Weeks that begin on this day.
    Week(Weekday),
    /// A number of seconds that divides the day.
    Seconds(u32),
}

impl Part {
    const DAY: Self = Self::Seconds(86_400);

    fn parse(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        Some(match name.as_str() {
            "year" => Self::Months(12),
            "quarter" => Self::Months(3),
            "month" => Self::Months(1),
            "week" => Self::Week(Weekday::Sun),
            "isoweek" => Self::Week(Weekday::Mon),
            "day" => Self::DAY,
            "hour" => Self::Seconds(3600),
            "minute" => Self::Seconds(60),
            "second" => Self::Seconds(1),
            other => Self::Week(
                other
                    .strip_prefix("week(")?
                    .strip_suffix(')')?
                    .parse()
                    .ok()?,
            ),
        })
    }

    fn start(self, moment: NaiveDateTime) -> Option<NaiveDateTime> {
        match self {
            Self::Months(months) => {
                let month = moment.month0() / months * months + 1;
                Some(NaiveDate::from_ymd_opt(moment.year(), month, 1)?.into())
            }
            Self::Week(first) => Some(moment.date().week(first).checked_first_day()?.into()),
            Self::Seconds(length) => {
                let seconds = moment.num_seconds_from_midnight() / length * length;
                NaiveDateTime::from(moment.date())
                    .checked_add_signed(TimeDelta::seconds(seconds.into()))
            }
        }
    }

    /// How many of the part's boundaries lie after `earlier`, up to `later`.
    fn boundaries(self, later: NaiveDateTime, earlier: NaiveDateTime) -> Option<i64> {
        let later = self.start(later)?;
        let earlier = self.start(earlier)?;
        let months =
            |moment: NaiveDateTime| i64::from(moment.year()) * 12 + i64::from(moment.month0());
        Some(match self {
            Self::Months(length) => (months(later) - months(earlier)) / i64::from(length),
            Self::Week(_) => (later - earlier).num_weeks(),
            Self::Seconds(length) => (later - earlier).num_seconds() / i64::from(length),
        })
    }

    fn is_within_day(self) -> bool {
        matches!(self, Self::Seconds(_)) && self != Self::DAY
    }
}

pub(super) fn is_part(name: &str) -> bool {
    Part::parse(name).is_some()
}

pub(super) fn register(database: &Connection) -> rusqlite::Result<()> {
    define(database, "date_trunc", 2, |call| {
        // Most other databases take the part first.
        let is_part_first = string(call, 0).is_some_and(|first| is_part(&first));
        let part = part(call, usize::from(!is_part_first))?;
        let moment = moment(call, usize::from(is_part_first), "date_trunc")?;
        Ok(moment.and_then(|moment| part.start(moment)).map(|start| {
            if part.is_within_day() {
                start.to_string()
            } else {
                start.date().to_string()
            }
        }))
    })?;
    define(database, "date_diff", 3, |call| {
        let part = part(call, 2)?;
        let moments = moment(call, 0, "date_diff")?.zip(moment(call, 1, "date_diff")?);
        Ok(moments.and_then(|(later, earlier)| part.boundaries(later, earlier)))
    })
}

fn part(call: &Context<'_>, index: usize) -> Result<Part, ArgumentError> {
    let name = string(call, index).unwrap_or_default();
    Part::parse(&name).ok_or_else(|| ArgumentError::DatePart(text::clip(&name, 30)))
}

fn moment(
    call: &Context<'_>,
    index: usize,
    function: &'static str,
) -> Result<Option<NaiveDateTime>, ArgumentError> {
    let Some(text) = string(call, index) else {
        return Ok(None);
    };
    match DateStyle::ISO.period(&text) {
        Some(period) => Ok(Some(period.start)),
        None => Err(ArgumentError::Date {
            function,
            text: text::clip(&text, 30),
        }),
    }
}
