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

impl DateStyle {
    pub const ISO: Self = Self(STYLES[0]);

    /// The style that fits every value. If two fit and disagree, the error is a value that shows it.
    pub(super) fn infer<'a, I: Iterator<Item = &'a str>>(
        values: impl Fn() -> I,
    ) -> Result<Option<Self>, &'a str> {
        if values().all(looks_iso) {
            return Ok(Some(Self::ISO));
        }
        let mut fitting = STYLES
            .into_iter()
            .map(Self)
            .filter(|style| values().all(|value| style.parse(value).is_some()));
        let Some(style) = fitting.next() else {
            return Ok(None);
        };
        let doubt = fitting
            .find_map(|other| values().find(|value| other.parse(value) != style.parse(value)));
        doubt.map_or(Ok(Some(style)), Err)
    }

    /// A moment with an offset is moved to UTC; any other is taken as written.
    pub fn parse(self, text: &str) -> Option<NaiveDateTime> {
        let (date, rest) = NaiveDate::parse_and_remainder(text, self.0)
            .ok()
            .filter(|(date, _)| date.year() >= 1000)?;
        let time = rest
            .trim_start_matches(['T', ' ', ','])
            .trim_end_matches(" UTC");
        if time.is_empty() {
            return Some(date.into());
        }
        let plain = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"].iter();
        let plain = plain
            .filter_map(|pattern| NaiveTime::parse_from_str(time, pattern).ok())
            .next();
        let zoned = || DateTime::parse_from_str(&format!("{date} {time}"), "%F %T%.f%#z").ok();
        plain
            .map(|time| date.and_time(time))
            .or_else(|| zoned().map(|moment| moment.naive_utc()))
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
        [("-01", 1), ("-01-01", 12)]
            .into_iter()
            .find_map(|(rest, months)| {
                let start = Self::ISO.parse(&format!("{text}{rest}"))?;
                Some(start..start.checked_add_months(Months::new(months))?)
            })
    }

    /// Whether a date says which time zone it is in, which neither a sheet nor a plain date can keep.
    pub(crate) fn has_zone(text: &str) -> bool {
        text.split_once(':')
            .is_some_and(|(_, time)| time.contains(['Z', 'z', '+', '-']) || time.ends_with("UTC"))
    }

    /// Milliseconds since 1970.
    pub(super) fn instant(self, text: &str) -> Option<i64> {
        Some(self.parse(text)?.and_utc().timestamp_millis())
    }

    pub(crate) fn iso(moment: NaiveDateTime) -> String {
        if moment.time() == NaiveTime::MIN {
            moment.date().to_string()
        } else {
            moment.to_string()
        }
    }
}

/// Cheap enough for a million cells, where parsing them is not.
fn looks_iso(text: &str) -> bool {
    let fits = |(byte, shape): (u8, u8)| match shape {
        b'0'..=b'9' => (b'0'..=shape).contains(&byte),
        b'T' => byte == b'T' || byte == b' ',
        _ => byte == shape,
    };
    matches!(text.len(), 10 | 19)
        && !text.starts_with('0')
        && text.bytes().zip(*b"2999-19-39T29:59:59").all(fits)
}
