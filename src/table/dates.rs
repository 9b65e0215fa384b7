//! The ways in which a column can spell its dates.

use std::ops::Range;

use chrono::{DateTime, Datelike, Months, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

/// One spelling, as a `strftime` pattern for the date. A time of day may follow it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DateStyle(&'static str);

const STYLES: [&str; 19] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d %B %Y",
    "%d-%B-%Y",
    "%B %d, %Y",
    "%B %d %Y",
    "%d-%B-%y",
    "%d/%m/%y",
    "%m/%d/%y",
    "%d.%m.%y",
    "%Y年%m月%d日",
    "%A, %B %d, %Y",
    "%A, %d %B %Y",
];

const TIMES_OF_DAY: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];

/// What a column's texts turn out to be, when they are tried as dates.
pub(super) enum Inferred<'a> {
    Dates(DateStyle),
    /// Two styles fit every text, and they disagree on this one.
    Ambiguous(&'a str),
    NotDates,
}

impl DateStyle {
    pub const ISO: Self = Self(STYLES[0]);

    /// The styles whose patterns begin with one of `starts`, such as `%d` for the day first.
    pub(super) fn starting_with(starts: &[&str]) -> Vec<Self> {
        let styles = STYLES.into_iter().chain(["%Y%m%d"]);
        let fitting = styles.filter(|style| starts.iter().any(|start| style.starts_with(start)));
        fitting.map(Self).collect()
    }

    pub(super) fn infer<'a>(texts: impl Iterator<Item = &'a str> + Clone) -> Inferred<'a> {
        if texts.clone().all(|text| parse_iso(text).is_some()) {
            return Inferred::Dates(Self::ISO);
        }
        let mut fitting = STYLES
            .into_iter()
            .map(Self)
            .filter(|style| texts.clone().all(|text| style.parse(text).is_some()));
        let Some(style) = fitting.next() else {
            return Inferred::NotDates;
        };
        for other in fitting {
            let differs = |text: &&str| other.parse(text) != style.parse(text);
            if let Some(text) = texts.clone().find(differs) {
                return Inferred::Ambiguous(text);
            }
        }
        Inferred::Dates(style)
    }

    /// A moment with an offset is moved to UTC; any other is taken as written.
    pub fn parse(self, text: &str) -> Option<NaiveDateTime> {
        if self == Self::ISO
            && let Some(moment) = parse_iso(text)
        {
            return Some(moment);
        }
        let (date, rest) = NaiveDate::parse_and_remainder(text, self.0).ok()?;
        if date.year() < 1000 {
            return None;
        }
        let time = rest
            .trim_start_matches(['T', ' ', ','])
            .trim_end_matches(" UTC");
        if time.is_empty() {
            return Some(date.into());
        }
        for pattern in TIMES_OF_DAY {
            if let Ok(time) = NaiveTime::parse_from_str(time, pattern) {
                return Some(date.and_time(time));
            }
        }
        let zoned = DateTime::parse_from_str(&format!("{date} {time}"), "%F %T%.f%#z").ok()?;
        Some(zoned.naive_utc())
    }

    /// The stretch of time that `text` names: a moment, a day, a month such as `2026-03`, or a year.
    pub(crate) fn period(self, text: &str) -> Option<Range<NaiveDateTime>> {
        if let Some(start) = self.parse(text).or_else(|| Self::ISO.parse(text)) {
            let length = if text.contains(':') {
                TimeDelta::nanoseconds(1)
            } else {
                TimeDelta::days(1)
            };
            return Some(start..start.checked_add_signed(length)?);
        }
        for (rest, months) in [("-01", 1), ("-01-01", 12)] {
            if let Some(start) = Self::ISO.parse(&format!("{text}{rest}")) {
                return Some(start..start.checked_add_months(Months::new(months))?);
            }
        }
        None
    }

    /// The time zone that a date names, which neither a sheet nor a plain date can keep.
    pub(crate) fn zone(text: &str) -> Option<&str> {
        let (_, time) = text.split_once(':')?;
        let start = time.find(['Z', 'z', '+', '-', 'U'])?;
        Some(&time[start..])
    }

    pub(crate) fn has_zone(text: &str) -> bool {
        Self::zone(text).is_some()
    }

    /// `2026-01-31`, with the time of day unless that is midnight.
    pub(crate) fn iso(moment: NaiveDateTime) -> String {
        if moment.time() == NaiveTime::MIN {
            moment.date().to_string()
        } else {
            moment.to_string()
        }
    }
}

/// Reads `2026-01-31` or `2026-01-31 09:30:00`. A pattern is too slow for a million cells.
#[inline]
fn parse_iso(text: &str) -> Option<NaiveDateTime> {
    let bytes = text.as_bytes();
    let two_digits = |at: usize| {
        let tens = char::from(bytes[at]).to_digit(10)?;
        Some(tens * 10 + char::from(bytes[at + 1]).to_digit(10)?)
    };
    if !matches!(bytes.len(), 10 | 19) || bytes[0] == b'0' || bytes[4] != b'-' || bytes[7] != b'-' {
        return None;
    }
    let year = two_digits(0)? * 100 + two_digits(2)?;
    let date = NaiveDate::from_ymd_opt(year as i32, two_digits(5)?, two_digits(8)?)?;
    if bytes.len() == 10 {
        return Some(date.into());
    }
    if !matches!(bytes[10], b'T' | b' ') || bytes[13] != b':' || bytes[16] != b':' {
        return None;
    }
    date.and_hms_opt(two_digits(11)?, two_digits(14)?, two_digits(17)?)
}
