//! Text that has an order in the calendar: months, weekdays, and months or quarters of a year.

use std::cmp::Ordering;

use chrono::{Month, Weekday};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Calendar {
    /// `March` or `Mar`.
    Months,
    /// `Monday` or `Mon`, which comes first.
    Weekdays,
    /// `Mar 2026` or `March-26`.
    MonthsOfYears,
    /// `Q1 2026`.
    Quarters,
}

impl Calendar {
    const ALL: [Self; 4] = [
        Self::Months,
        Self::Weekdays,
        Self::MonthsOfYears,
        Self::Quarters,
    ];

    /// The calendar that names every one of `texts`, if there are any.
    pub fn of<'a>(mut texts: impl Iterator<Item = &'a str>) -> Option<Self> {
        let first = texts.next()?;
        let calendar = Self::ALL
            .into_iter()
            .find(|calendar| calendar.rank(first).is_some())?;
        texts
            .all(|text| calendar.rank(text).is_some())
            .then_some(calendar)
    }

    /// A number that orders as `text` does in the calendar.
    pub fn rank(self, text: &str) -> Option<i32> {
        let text = text.trim();
        match self {
            Self::Months => month(text),
            Self::Weekdays => weekday(text),
            Self::MonthsOfYears => {
                let (name, year) = with_year(text)?;
                Some(year * 12 + month(name)?)
            }
            Self::Quarters => {
                let (name, year) = with_year(text)?;
                let quarter: i32 = name.strip_prefix(['Q', 'q'])?.parse().ok()?;
                (1..=4).contains(&quarter).then_some(year * 4 + quarter)
            }
        }
    }

    /// Orders any two texts. Those outside the calendar go last, and only equal texts are equal.
    pub fn compare(self, left: &str, right: &str) -> Ordering {
        let key = |text| (self.rank(text).unwrap_or(i32::MAX), text);
        key(left).cmp(&key(right))
    }
}

fn month(name: &str) -> Option<i32> {
    let name = name.trim_end_matches('.');
    let month = if name.eq_ignore_ascii_case("sept") {
        Month::September
    } else {
        name.parse().ok()?
    };
    Some(month.number_from_month() as i32)
}

fn weekday(name: &str) -> Option<i32> {
    let name = name.trim_end_matches('.');
    let is_short_form = ["tues", "thur", "thurs"]
        .iter()
        .any(|form| name.eq_ignore_ascii_case(form));
    let name = if is_short_form { &name[..3] } else { name };
    let weekday: Weekday = name.parse().ok()?;
    Some(weekday.number_from_monday() as i32)
}

/// Parts `Mar 2026`, `2026 Mar` or `Mar-26` into the name and the year.
fn with_year(text: &str) -> Option<(&str, i32)> {
    let (first, second) = text.split_once([' ', '-', '/'])?;
    let (name, year) = if first.starts_with(|c: char| c.is_ascii_digit()) {
        (second, first)
    } else {
        (first, second)
    };
    let year = year.trim_start_matches(['\'', '’']);
    let number: u16 = year.parse().ok()?;
    match year.len() {
        2 => Some((name, 2000 + i32::from(number))),
        4 => Some((name.trim_end_matches(','), i32::from(number))),
        _ => None,
    }
}
