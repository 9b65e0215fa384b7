//! A span of time that the user types to narrow the list of contexts.

use std::ops::Range;

use chrono::{Days, Local, NaiveDateTime, TimeZone};

use crate::table::DateStyle;

/// A day, month or year in this machine's time zone, as the user typed it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Period {
    pub typed: String,
    /// In milliseconds since 1970.
    pub(super) span: Range<i64>,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "write a date with its year first, as in 2026-12-01 or 2026-12, or today, yesterday, or 7d for seven days ago"
)]
pub(crate) struct BadPeriod;

impl std::str::FromStr for Period {
    type Err = BadPeriod;

    fn from_str(typed: &str) -> Result<Self, BadPeriod> {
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
