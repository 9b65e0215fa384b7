//! Time along a chart's axis: moments, and the periods that a `timeUnit` gathers them into.

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, Timelike};
use itertools::Itertools;
use serde_json::Value;

use super::channel::Key;
use super::{Result, Unsupported};
use crate::table::{Cell, Column, DateStyle, Kind};

/// What a time unit is made of, in order, and how each part is labelled.
const PARTS: [(&str, &str); 8] = [
    ("year", "%Y"),
    ("quarter", "Q%q"),
    ("month", "%b"),
    ("date", "%-d"),
    ("day", "%a"),
    ("hours", "%Hh"),
    ("minutes", "%Mm"),
    ("seconds", "%Ss"),
];

/// Vega puts what has no year into 2012, a leap year that begins on a Sunday.
const DEFAULT_YEAR: i32 = 2012;

/// A name such as `yearmonth`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct TimeUnit<'a>(&'a str);

impl<'a> TimeUnit<'a> {
    pub fn read(unit: &'a Value) -> Result<Self> {
        let name = unit
            .get("unit")
            .unwrap_or(unit)
            .as_str()
            .unwrap_or_default();
        let name = name.trim_start_matches("binned").trim_start_matches("utc");
        let mut unknown = name;
        for (part, _) in PARTS {
            unknown = unknown.strip_prefix(part).unwrap_or(unknown);
        }
        if name.is_empty() || !unknown.is_empty() || unit.get("step").is_some() {
            return Err(Unsupported::TimeUnit(unit.to_string()));
        }
        Ok(Self(name))
    }

    /// Whether its periods come round again, as months and weekdays do.
    pub fn is_cyclic(self) -> bool {
        !self.0.starts_with("year")
    }

    /// The key of the period that holds `moment`.
    pub fn key(self, moment: NaiveDateTime) -> Key {
        let start = self.period_start(moment).unwrap_or(moment);
        Key {
            number: Some(milliseconds(start)),
            label: moment.format(&self.label_pattern()).to_string(),
        }
    }

    fn has(self, part: &str) -> bool {
        self.0.contains(part)
    }

    fn period_start(self, moment: NaiveDateTime) -> Option<NaiveDateTime> {
        let year = if self.has("year") {
            moment.year()
        } else {
            DEFAULT_YEAR
        };
        let month = if self.has("month") {
            moment.month()
        } else if self.has("quarter") {
            moment.month0() / 3 * 3 + 1
        } else {
            1
        };
        let day = if self.has("date") {
            moment.day()
        } else if self.has("day") {
            moment.weekday().number_from_sunday()
        } else {
            1
        };
        let or_zero = |part, value| if self.has(part) { value } else { 0 };
        NaiveDate::from_ymd_opt(year, month, day)?.and_hms_opt(
            or_zero("hours", moment.hour()),
            or_zero("minutes", moment.minute()),
            or_zero("seconds", moment.second()),
        )
    }

    fn label_pattern(self) -> String {
        PARTS
            .into_iter()
            .filter(|(part, _)| self.has(part))
            .map(|(_, pattern)| pattern)
            .join(" ")
            .replace("%Y %b %-d", "%F")
            .replace("%Y %b", "%Y-%m")
            .replace("%Hh %Mm", "%R")
    }
}

/// Reads a date, a month such as `2026-03`, a year, or milliseconds since 1970.
pub(super) fn moment(column: &Column, cell: Cell<'_>) -> Result<NaiveDateTime> {
    let style = match column.kind() {
        Kind::Date(style) => style,
        _ => DateStyle::ISO,
    };
    if let Some(period) = style.period(cell.text()) {
        return Ok(period.start);
    }
    // A smaller number is within a day or so of 1970, and more likely no time at all.
    if let Some(milliseconds) = cell.float()
        && milliseconds.abs() > 1e8
        && let Some(moment) = DateTime::from_timestamp_millis(milliseconds as i64)
    {
        return Ok(moment.naive_utc());
    }
    Err(Unsupported::NotADate {
        cell: cell.text().into(),
        column: column.name().into(),
    })
}

pub(super) fn moment_key(moment: NaiveDateTime, cell: Cell<'_>) -> Key {
    let is_year_or_month = cell.text().len() <= "2026-03".len();
    let label = if is_year_or_month {
        cell.text().to_owned()
    } else {
        DateStyle::iso(moment)
    };
    Key {
        number: Some(milliseconds(moment)),
        label,
    }
}

fn milliseconds(moment: NaiveDateTime) -> f64 {
    moment.and_utc().timestamp_millis() as f64
}
