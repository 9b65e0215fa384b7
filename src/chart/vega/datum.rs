//! One value of a spec's data, with the conversions that JavaScript gives it.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::rc::Rc;

use itertools::Itertools;
use serde_json::Value;

use super::time;
use crate::table::{Cell, Column, DateStyle, Kind, Number, fits_float};

/// Any decimal of this many digits comes back from a float as it went in.
const SURE_DIGITS: usize = 15;

#[derive(Clone, Debug, Default)]
pub(super) enum Datum {
    #[default]
    Null,
    Boolean(bool),
    /// NaN also stands for JavaScript's `undefined`, such as the sum of nothing.
    Number(f64),
    /// Milliseconds since 1970, in UTC.
    Moment(f64),
    Text(Rc<str>),
    Spelt(Rc<Spelt>),
    List(Rc<[Datum]>),
    Object(Rc<[(String, Datum)]>),
}

/// A cell whose spelling and value cannot be had from one another.
#[derive(Debug)]
pub(super) struct Spelt {
    pub text: String,
    pub meaning: Meaning,
}

#[derive(Debug)]
pub(super) enum Meaning {
    /// A number with digits that a float drops, such as `0.50`.
    Digits(f64),
    /// Text that spells a number, such as `$1,200`, and that number's plain digits.
    Amount(f64, String),
    Moment(f64),
    /// The place of a month, a weekday or a quarter in the calendar.
    Rank(i32),
}

/// What tells one group or category from another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Identity {
    Null,
    Number(u64),
    Text(Rc<str>),
}

impl Datum {
    pub fn of_cell(column: &Column, row: usize) -> Self {
        let text = match column.cell(row) {
            Cell::Null => return Self::Null,
            Cell::Boolean(truth) => return Self::Boolean(truth),
            Cell::Number(digits) => return Self::of_digits(Number::from_json(digits).as_str()),
            Cell::Json(json) => {
                return Self::of_json(&serde_json::from_str(json).unwrap_or_default());
            }
            Cell::Text(text) => text,
        };
        let meaning = match column.kind() {
            Kind::Number => column
                .number(row)
                .map(|number| Meaning::Amount(number.float(), number.as_str().into())),
            Kind::Date(style) => style
                .parse(text)
                .map(|moment| Meaning::Moment(time::milliseconds(moment))),
            Kind::Boolean | Kind::Text => column.calendar_rank(row).map(Meaning::Rank),
        };
        match meaning {
            Some(meaning) => Self::spelt(text, meaning),
            None => text.into(),
        }
    }

    pub fn of_json(json: &Value) -> Self {
        match json {
            Value::Null => Self::Null,
            Value::Bool(truth) => Self::Boolean(*truth),
            Value::Number(number) => Self::of_digits(Number::from_json(number.as_str()).as_str()),
            Value::String(text) => text.as_str().into(),
            Value::Array(items) => Self::List(items.iter().map(Self::of_json).collect()),
            Value::Object(members) => {
                let member = |(key, value): (&String, _)| (key.clone(), Self::of_json(value));
                Self::Object(members.iter().map(member).collect())
            }
        }
    }

    /// A value that a spec writes out, where an object is a date such as `{"year": 2026}`.
    pub fn of_literal(json: &Value) -> Self {
        time::of_parts(json).map_or_else(|| Self::of_json(json), Self::Moment)
    }

    pub fn of_digits(digits: &str) -> Self {
        let value: f64 = digits.parse().unwrap_or(f64::NAN);
        let has_padding = digits.contains('.') && digits.ends_with('0');
        if has_padding || (digits.len() > SURE_DIGITS && !fits_float(digits)) {
            Self::spelt(digits, Meaning::Digits(value))
        } else {
            Self::Number(value)
        }
    }

    pub fn spelt(text: &str, meaning: Meaning) -> Self {
        Self::Spelt(Rc::new(Spelt {
            text: text.into(),
            meaning,
        }))
    }

    pub fn to_json(&self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Boolean(truth) => (*truth).into(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Object(members) => members
                .iter()
                .map(|(key, value)| (key, value.to_json()))
                .collect(),
            _ if self.is_text() => self.text().into(),
            _ => self.number().into(),
        }
    }

    pub fn meaning(&self) -> Option<&Meaning> {
        match self {
            Self::Spelt(spelt) => Some(&spelt.meaning),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        match self {
            Self::Null => true,
            Self::Number(number) | Self::Moment(number) => number.is_nan(),
            _ => false,
        }
    }

    /// Whether it is null, or text such as `n/a` that stands in for a number or a date.
    pub fn is_missing(&self) -> bool {
        match self {
            Self::Text(text) => Cell::Text(text).is_missing(),
            _ => self.is_null(),
        }
    }

    /// Whether JavaScript would hold it as a string.
    pub fn is_text(&self) -> bool {
        match self {
            Self::Text(_) => true,
            Self::Spelt(spelt) => !matches!(spelt.meaning, Meaning::Digits(_)),
            _ => false,
        }
    }

    pub fn is_moment(&self) -> bool {
        matches!(self, Self::Moment(_)) || matches!(self.meaning(), Some(Meaning::Moment(_)))
    }

    /// Its value, if it is a number or a date without any conversion.
    pub fn quantity(&self) -> Option<f64> {
        match self {
            Self::Number(number) | Self::Moment(number) => Some(*number),
            Self::Spelt(spelt) => match spelt.meaning {
                Meaning::Digits(value) | Meaning::Amount(value, _) | Meaning::Moment(value) => {
                    Some(value)
                }
                Meaning::Rank(_) => None,
            },
            _ => None,
        }
    }

    /// JavaScript's `Number(value)`.
    pub fn number(&self) -> f64 {
        match self {
            Self::Null => 0.0,
            Self::Boolean(truth) => f64::from(*truth),
            Self::Text(text) if text.trim().is_empty() => 0.0,
            Self::Text(text) => Cell::Text(text.trim()).float().unwrap_or(f64::NAN),
            _ => self.quantity().unwrap_or(f64::NAN),
        }
    }

    /// Its value, unless it has none that could be drawn or added up.
    pub fn finite(&self) -> Option<f64> {
        let number = self.number();
        (number.is_finite() && !self.is_missing()).then_some(number)
    }

    /// Every digit of its value.
    pub fn digits(&self) -> Number<'_> {
        match self {
            Self::Spelt(spelt) => match &spelt.meaning {
                Meaning::Digits(_) => Number::from_plain(spelt.text.as_str()),
                Meaning::Amount(_, digits) => Number::from_plain(digits.as_str()),
                _ => Number::from_plain(self.number().to_string()),
            },
            _ => Number::from_plain(self.number().to_string()),
        }
    }

    /// JavaScript's `String(value)`, except that a date is written as ISO does.
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Null => "null".into(),
            Self::Boolean(truth) => truth.to_string().into(),
            Self::Number(number) => (number + 0.0).to_string().into(),
            Self::Moment(moment) => time::from_milliseconds(*moment)
                .map_or_else(|| "Invalid Date".into(), DateStyle::iso)
                .into(),
            Self::Text(text) => text.as_ref().into(),
            Self::Spelt(spelt) => spelt.text.as_str().into(),
            Self::List(items) => items.iter().map(Self::text).join(",").into(),
            Self::Object(_) => "[object Object]".into(),
        }
    }

    pub fn is_truthy(&self) -> bool {
        match self {
            Self::List(_) | Self::Object(_) | Self::Moment(_) => true,
            _ if self.is_text() => !self.text().is_empty(),
            _ => self.number() != 0.0 && !self.is_null(),
        }
    }

    /// A member of an object or an item of a list.
    pub fn member(&self, key: &str) -> Self {
        let found = match self {
            Self::Object(members) => members
                .iter()
                .find(|(name, _)| name == key)
                .map(|(_, value)| value),
            Self::List(items) => key.parse().ok().and_then(|index: usize| items.get(index)),
            _ => None,
        };
        found.cloned().unwrap_or_default()
    }

    pub fn identity(&self) -> Identity {
        let number = |value: f64| Identity::Number((value + 0.0).to_bits());
        match (self, self.meaning()) {
            _ if self.is_null() => Identity::Null,
            (Self::Number(value) | Self::Moment(value), _) => number(*value),
            (Self::Text(text), _) => Identity::Text(text.clone()),
            (_, Some(Meaning::Digits(value))) if fits_float(&self.text()) => number(*value),
            (_, Some(Meaning::Amount(value, _))) if self.text() == value.to_string() => {
                number(*value)
            }
            _ => Identity::Text(self.text().into()),
        }
    }

    /// JavaScript's `==`, by which a date also equals any spelling of itself.
    pub fn equals(&self, other: &Self) -> bool {
        if self.is_null() || other.is_null() {
            return self.is_null() && other.is_null();
        }
        if self.is_text() && other.is_text() && self.text() == other.text() {
            return true;
        }
        let are_words = self.is_text() && other.is_text() && self.is_moment() == other.is_moment();
        !are_words && self.relate(other) == Some(Ordering::Equal)
    }

    /// The order behind JavaScript's `<`.
    pub fn relate(&self, other: &Self) -> Option<Ordering> {
        if (self.is_moment() || other.is_moment())
            && let (Some(ours), Some(theirs)) = (self.instant(), other.instant())
        {
            return ours.partial_cmp(&theirs);
        }
        let are_amounts = self.quantity().is_some() && other.quantity().is_some();
        if self.is_text() && other.is_text() && !are_amounts {
            return Some(self.text().cmp(&other.text()));
        }
        self.number().partial_cmp(&other.number())
    }

    /// JavaScript's `new Date(value)`: text is parsed, and a number counts milliseconds.
    pub fn instant(&self) -> Option<f64> {
        if self.is_text() && !self.is_moment() {
            return time::parse(&self.text()).or(self.quantity());
        }
        self.quantity().filter(|moment| moment.is_finite())
    }

    /// The order of sorting: nulls, then whatever has a value, then text.
    pub fn compare(&self, other: &Self) -> Ordering {
        let rank = |datum: &Self| match (datum, datum.meaning()) {
            _ if datum.is_null() => (0, 0.0),
            (Self::Boolean(truth), _) => (1, f64::from(*truth)),
            (_, Some(Meaning::Rank(rank))) => (1, f64::from(*rank)),
            _ => datum.quantity().map_or((2, 0.0), |value| (1, value + 0.0)),
        };
        let (our_class, ours) = rank(self);
        let (their_class, theirs) = rank(other);
        if (our_class, their_class) == (2, 2) {
            return self.text().cmp(&other.text());
        }
        our_class.cmp(&their_class).then(ours.total_cmp(&theirs))
    }

    /// The bytes that it holds apart from itself, or shares with its copies.
    pub fn heap_size(&self) -> usize {
        match self {
            Self::Text(text) => 16 + text.len(),
            Self::Spelt(spelt) => 96 + spelt.text.len(),
            Self::List(items) => items.iter().map(|item| 24 + item.heap_size()).sum(),
            Self::Object(members) => members
                .iter()
                .map(|(key, value)| 64 + key.len() + value.heap_size())
                .sum(),
            _ => 0,
        }
    }
}

impl From<&str> for Datum {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Datum {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<f64> for Datum {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<usize> for Datum {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

impl From<bool> for Datum {
    fn from(truth: bool) -> Self {
        Self::Boolean(truth)
    }
}
