//! Moments, and the periods that a `timeUnit` gathers them into. All of it is in UTC.

use chrono::{DateTime, Datelike, Months, NaiveDate, NaiveDateTime, TimeDelta, Timelike};
use itertools::Itertools;
use serde_json::Value;

use super::context::Context;
use super::datum::{Datum, Meaning};
use super::frame::Field;
use super::{Result, Unsupported};
use crate::table::DateStyle;

/// Vega puts what has no year into 2012, a leap year that begins on a Sunday.
const DEFAULT_YEAR: i32 = 2012;

/// What a time unit is made of, from the longest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Year,
    Quarter,
    Month,
    Week,
    DayOfYear,
    Day,
    Date,
    Hours,
    Minutes,
    Seconds,
    Milliseconds,
}

/// Each part with its name, and the pattern of its label.
const PARTS: [(Part, &str, &str); 11] = [
    (Part::Year, "year", "%Y"),
    (Part::Quarter, "quarter", "Q%q"),
    (Part::Month, "month", "%b"),
    (Part::Week, "week", "W%U"),
    (Part::DayOfYear, "dayofyear", "%-j"),
    (Part::Day, "day", "%a"),
    (Part::Date, "date", "%-d"),
    (Part::Hours, "hours", "%Hh"),
    (Part::Minutes, "minutes", "%Mm"),
    (Part::Seconds, "seconds", "%Ss"),
    (Part::Milliseconds, "milliseconds", "%3fms"),
];

#[derive(Clone, Debug, PartialEq)]
pub(super) struct TimeUnit {
    /// A name such as `yearmonth`.
    pub name: String,
    parts: Vec<Part>,
    /// How many of its last part make one period.
    step: u32,
    /// The data holds the starts of periods already.
    pub is_binned: bool,
}

impl TimeUnit {
    pub fn read(unit: &Value) -> Result<Self> {
        let unsupported = || Unsupported::TimeUnit(unit.to_string());
        let full_name = unit.get("unit").unwrap_or(unit).as_str();
        let full_name = full_name.ok_or_else(unsupported)?;
        let name = full_name.trim_start_matches("binned");
        let mut rest = name.trim_start_matches("utc");
        let mut parts = Vec::new();
        for (part, word, _) in PARTS {
            if let Some(after) = rest.strip_prefix(word) {
                parts.push(part);
                rest = after;
            }
        }
        let mut options = unit.as_object().into_iter().flat_map(|unit| unit.keys());
        let has_unknown_option =
            options.any(|key| !matches!(key.as_str(), "unit" | "step" | "utc" | "binned"));
        let step = unit.get("step").map_or(Some(1.0), Value::as_f64);
        match step {
            Some(step @ 1.0..10_000.0)
                if !parts.is_empty() && rest.is_empty() && !has_unknown_option =>
            {
                Ok(Self {
                    name: name.into(),
                    parts,
                    step: step as u32,
                    is_binned: name != full_name || unit["binned"] == true,
                })
            }
            _ => Err(unsupported()),
        }
    }

    fn has(&self, part: Part) -> bool {
        self.parts.contains(&part)
    }

    /// Whether its periods come round again, as months and weekdays do.
    pub fn is_cyclic(&self) -> bool {
        !self.has(Part::Year)
    }

    /// The start of the period that holds `moment`.
    pub fn floor(&self, moment: f64) -> Option<f64> {
        if self.is_binned {
            return Some(moment);
        }
        let moment = from_milliseconds(moment)?;
        // Each part counts from zero here, so that a step can round it down.
        let part = |part: Part, value: u32| {
            if !self.has(part) {
                0
            } else if self.parts.last() == Some(&part) {
                value / self.step * self.step
            } else {
                value
            }
        };
        let year = if self.has(Part::Year) {
            part(Part::Year, moment.year().try_into().ok()?).cast_signed()
        } else {
            DEFAULT_YEAR
        };
        let month = if self.has(Part::Month) {
            part(Part::Month, moment.month0())
        } else {
            3 * part(Part::Quarter, moment.month0() / 3)
        };
        let first = NaiveDate::from_ymd_opt(year, month + 1, 1)?;
        let days = if self.has(Part::Week) || self.has(Part::Day) {
            // Weeks begin on Sunday, and the days before a year's first are in week 0.
            let week = if self.has(Part::Week) {
                week_of(moment).cast_signed() - 1
            } else {
                0
            };
            let step = if self.has(Part::Day) { 1 } else { self.step };
            let week = week.div_euclid(step.cast_signed()) * step.cast_signed();
            let to_first_sunday = (7 - first.with_month(1)?.weekday().num_days_from_sunday()) % 7;
            let weekday = part(Part::Day, moment.weekday().num_days_from_sunday());
            i64::from(week) * 7 + i64::from(to_first_sunday + weekday)
        } else {
            i64::from(part(Part::Date, moment.day0()) + part(Part::DayOfYear, moment.ordinal0()))
        };
        let start = first
            .checked_add_signed(TimeDelta::days(days))?
            .and_hms_milli_opt(
                part(Part::Hours, moment.hour()),
                part(Part::Minutes, moment.minute()),
                part(Part::Seconds, moment.second()),
                part(Part::Milliseconds, moment.nanosecond() / 1_000_000),
            )?;
        Some(milliseconds(start))
    }

    /// The end of the period that begins at `start`.
    pub fn end(&self, start: f64) -> Option<f64> {
        let after = |length: f64| Some(start + length * f64::from(self.step));
        match self.parts.last()? {
            Part::Year => add_months(start, 12 * self.step),
            Part::Quarter => add_months(start, 3 * self.step),
            Part::Month => add_months(start, self.step),
            Part::Week => after(7.0 * DAY),
            Part::DayOfYear | Part::Day | Part::Date => after(DAY),
            Part::Hours => after(HOUR),
            Part::Minutes => after(MINUTE),
            Part::Seconds => after(SECOND),
            Part::Milliseconds => after(1.0),
        }
    }

    /// The starts of the periods of a field's moments.
    pub fn apply(&self, field: &Field, context: &Context) -> Result<Field> {
        let is_year = |datum: &Datum| matches!(datum, Datum::Number(1000.0..10_000.0));
        if field.values.iter().any(is_year) {
            let name = &field.name;
            context.note(format!(
                "The numbers in {name} are read as years, not as Vega-Lite's milliseconds."
            ));
        }
        let moments = moments(field, context)?;
        let starts = moments.values.iter().map(|moment| {
            let start = moment.finite().and_then(|moment| self.floor(moment));
            start.map_or(Datum::Null, Datum::Moment)
        });
        Ok(Field::new(&field.name, starts))
    }

    /// The `strftime` pattern that names a period.
    pub fn pattern(&self) -> String {
        if self.has(Part::Year) && self.parts.last() == Some(&Part::Week) {
            // A week that spans the new year has a number in both.
            return "%F".into();
        }
        PARTS
            .into_iter()
            .filter(|(part, ..)| self.has(*part))
            .map(|(.., pattern)| pattern)
            .join(" ")
            .replace("%Y %b %-d", "%F")
            .replace("%Y %b", "%Y-%m")
            .replace("%Hh %Mm %Ss", "%T")
            .replace("%Hh %Mm", "%R")
    }
}

pub(super) const SECOND: f64 = 1000.0;
pub(super) const MINUTE: f64 = 60.0 * SECOND;
pub(super) const HOUR: f64 = 60.0 * MINUTE;
pub(super) const DAY: f64 = 24.0 * HOUR;

pub(super) fn milliseconds(moment: NaiveDateTime) -> f64 {
    moment.and_utc().timestamp_millis() as f64
}

pub(super) fn from_milliseconds(moment: f64) -> Option<NaiveDateTime> {
    if !moment.is_finite() {
        return None;
    }
    Some(DateTime::from_timestamp_millis(moment as i64)?.naive_utc())
}

pub(super) fn add_months(moment: f64, months: u32) -> Option<f64> {
    let later = from_milliseconds(moment)?.checked_add_months(Months::new(months))?;
    Some(milliseconds(later))
}

/// How many Sundays the year has had, up to this day.
pub(super) fn week_of(moment: NaiveDateTime) -> u32 {
    (moment.ordinal0() + 7 - moment.weekday().num_days_from_sunday()) / 7
}

/// JavaScript's `Date.UTC`: a year, a month from 0, a day, and the parts of a time. Each may
/// overflow into the one before.
pub(super) fn compose(parts: &[f64]) -> Option<f64> {
    let part = |index: usize, default: f64| parts.get(index).copied().unwrap_or(default).trunc();
    let months = part(0, f64::NAN) * 12.0 + part(1, 0.0);
    if !months.is_finite() {
        return None;
    }
    let year = months.div_euclid(12.0) as i32;
    let first = NaiveDate::from_ymd_opt(year, months.rem_euclid(12.0) as u32 + 1, 1)?;
    let days = part(2, 1.0) - 1.0;
    let time = part(3, 0.0) * HOUR + part(4, 0.0) * MINUTE + part(5, 0.0) * SECOND + part(6, 0.0);
    Some(milliseconds(first.into()) + days * DAY + time)
}

/// A date that a spec writes as an object, such as `{"year": 2026, "month": "mar"}`.
pub(super) fn of_parts(object: &Value) -> Option<f64> {
    let mut parts = [f64::from(DEFAULT_YEAR), 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    for (key, value) in object.as_object().filter(|object| !object.is_empty())? {
        let number = Datum::of_json(value).finite();
        let word = value.as_str().unwrap_or_default();
        match key.as_str() {
            "year" => parts[0] = number?,
            "quarter" => parts[1] = (number? - 1.0) * 3.0,
            "month" => {
                let named = word.parse().ok().map(|month: chrono::Month| month as u8);
                parts[1] = named.map(f64::from).or(number.map(|month| month - 1.0))?;
            }
            "date" => parts[2] = number?,
            "day" => {
                let named = word.parse().ok();
                let named = named.map(|day: chrono::Weekday| day.num_days_from_sunday());
                parts[2] = named.map(f64::from).or(number)? % 7.0 + 1.0;
            }
            "hours" => parts[3] = number?,
            "minutes" => parts[4] = number?,
            "seconds" => parts[5] = number?,
            "milliseconds" => parts[6] = number?,
            "utc" => {}
            _ => return None,
        }
    }
    compose(&parts)
}

/// Reads a date, a month such as `2026-03` or `Mar 2026`, or a year.
pub(super) fn parse(text: &str) -> Option<f64> {
    const PATTERNS: [&str; 6] = [
        "%Y/%m/%d",
        "%a, %d %B %Y",
        "%B %d %Y",
        "%B %d, %Y",
        "%d %B %Y",
        "%m/%d/%Y",
    ];

    if let Some(period) = DateStyle::ISO.period(text) {
        return Some(milliseconds(period.start));
    }
    let first_of_month = format!("1 {text}");
    PATTERNS.into_iter().find_map(|pattern| {
        let (date, rest) = NaiveDate::parse_and_remainder(text, pattern)
            .or_else(|_| NaiveDate::parse_and_remainder(&first_of_month, "%d %B %Y"))
            .ok()?;
        DateStyle::ISO
            .parse(&format!("{date}{rest}"))
            .map(milliseconds)
    })
}

/// A field read as moments. A value that is no date refuses the chart.
pub(super) fn moments(field: &Field, context: &Context) -> Result<Field> {
    context.note_if_used_as_text(&field.name);
    let is_day_first = |datum: &Datum| {
        let text = datum.text();
        let starts_with_day = text.find(['/', '.', '-']).is_some_and(|at| at <= 2);
        datum.is_text()
            && datum.is_moment()
            && starts_with_day
            && parse(&text.replace(['.', '-'], "/")) != datum.quantity()
    };
    if field.values.iter().any(is_day_first) {
        context.note(format!("The dates in {} are read day first.", field.name));
    }
    let mut values = Vec::new();
    for datum in field.values.iter() {
        if datum.is_missing() || matches!(datum, Datum::Moment(_)) {
            values.push(datum.clone());
            continue;
        }
        let text = datum.text();
        let moment = moment(datum).ok_or_else(|| Unsupported::NotADate {
            cell: text.to_string(),
            column: field.name.clone(),
        })?;
        if has_offset(&text) {
            context.note(format!("The times in {} are shown in UTC.", field.name));
        }
        let is_year_or_month = text.len() <= "2026-03".len();
        values.push(if is_year_or_month {
            Datum::spelt(&text, Meaning::Moment(moment))
        } else {
            Datum::Moment(moment)
        });
    }
    Ok(Field::new(&field.name, values))
}

fn moment(datum: &Datum) -> Option<f64> {
    let moment = match datum.quantity() {
        Some(moment) if datum.is_moment() => moment,
        // A smaller number is within a day or so of 1970, and more likely a year or no time at all.
        Some(milliseconds) if milliseconds.abs() > 1e8 => milliseconds,
        _ => parse(&datum.text())?,
    };
    from_milliseconds(moment).map(milliseconds)
}

/// Whether a time names a zone other than UTC.
pub(super) fn has_offset(text: &str) -> bool {
    let is_shifted = |zone: &str| zone.contains(|digit| matches!(digit, '1'..='9'));
    DateStyle::zone(text).is_some_and(is_shifted)
}
