//! Time along a chart's axis: moments, and the periods that a `timeUnit` gathers them into.

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, Timelike};
use itertools::Itertools;
use serde_json::Value;

use super::channel::Key;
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

/// A name such as `yearmonth`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct TimeUnit<'a>(&'a str);

impl<'a> TimeUnit<'a> {
    pub fn read(unit: &'a Value) -> Result<Self, String> {
        let name = unit
            .get("unit")
            .unwrap_or(unit)
            .as_str()
            .unwrap_or_default();
        let name = name.trim_start_matches("binned").trim_start_matches("utc");
        let rest = PARTS.iter().fold(name, |rest, (part, _)| {
            rest.strip_prefix(part).unwrap_or(rest)
        });
        let is_known = !name.is_empty() && rest.is_empty() && unit.get("step").is_none();
        if is_known {
            Ok(Self(name))
        } else {
            Err(format!("the time unit {unit}"))
        }
    }

    /// Whether its periods come round again, as months and weekdays do.
    pub fn is_cyclic(self) -> bool {
        !self.0.starts_with("year")
    }

    pub fn key(self, moment: NaiveDateTime) -> Key {
        let has = |part: &str| self.0.contains(part);
        let keep = |part, value, otherwise| if has(part) { value } else { otherwise };
        // Vega puts what has no year into 2012, a leap year that begins on a Sunday.
        let year = if has("year") { moment.year() } else { 2012 };
        let month = keep(
            "month",
            moment.month(),
            keep("quarter", moment.month0() / 3 * 3 + 1, 1),
        );
        let day = keep(
            "date",
            moment.day(),
            keep("day", moment.weekday().number_from_sunday(), 1),
        );
        let start = NaiveDate::from_ymd_opt(year, month, day).and_then(|date| {
            let (hour, minute) = (
                keep("hours", moment.hour(), 0),
                keep("minutes", moment.minute(), 0),
            );
            date.and_hms_opt(hour, minute, keep("seconds", moment.second(), 0))
        });
        let pattern = PARTS
            .iter()
            .filter(|(part, _)| has(part))
            .map(|(_, pattern)| pattern)
            .join(" ");
        let pattern = pattern
            .replace("%Y %b %-d", "%F")
            .replace("%Y %b", "%Y-%m")
            .replace("%Hh %Mm", "%R");
        Key {
            number: Some(milliseconds(start.unwrap_or(moment))),
            label: moment.format(&pattern).to_string(),
        }
    }
}

/// A date, a month such as `2026-03`, a year, or milliseconds since 1970.
pub(super) fn moment(column: &Column, cell: Cell<'_>) -> Option<NaiveDateTime> {
    let style = if let Kind::Date(style) = column.kind() {
        style
    } else {
        DateStyle::ISO
    };
    let epoch = || {
        DateTime::from_timestamp_millis(cell.float().filter(|millis| millis.abs() > 1e8)? as i64)
    };
    style
        .period(cell.text())
        .map(|period| period.start)
        .or_else(|| epoch().map(|moment| moment.naive_utc()))
}

pub(super) fn key(moment: NaiveDateTime, cell: Cell<'_>) -> Key {
    let is_year_or_month = cell.text().len() <= 7;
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
