//! The functions of expressions. Each depends on its arguments alone.

use std::rc::Rc;

use chrono::{Datelike, NaiveDateTime, Timelike};
use itertools::Itertools;

use super::strictly_equal;
use crate::chart::vega::datum::Datum;
use crate::chart::vega::format::{self, NumberFormat};
use crate::chart::vega::time;

/// The longest text that `pad` makes.
const MAX_PADDED_LENGTH: f64 = 1000.0;

#[derive(Clone, Copy)]
pub(super) enum Function {
    OfNumber(fn(f64) -> f64),
    OfMoment(fn(NaiveDateTime) -> f64),
    OfText(General),
    General(General),
}

#[derive(Clone, Copy)]
pub(super) struct Arguments<'a>(pub &'a [Datum]);

impl Arguments<'_> {
    fn get(self, index: usize) -> Datum {
        self.0.get(index).cloned().unwrap_or_default()
    }

    fn number(self, index: usize) -> f64 {
        self.0.get(index).map_or(f64::NAN, Datum::number)
    }

    fn text(self, index: usize) -> String {
        self.get(index).text().into_owned()
    }

    fn numbers(self) -> Vec<f64> {
        self.0.iter().map(Datum::number).collect()
    }

    fn list(self, index: usize) -> Option<Rc<[Datum]>> {
        match self.get(index) {
            Datum::List(items) => Some(items),
            _ => None,
        }
    }
}

impl Function {
    pub fn named(name: &str) -> Option<Self> {
        let general = conversion(name)
            .or_else(|| arithmetic(name))
            .or_else(|| of_dates(name));
        of_number(name)
            .map(Self::OfNumber)
            .or_else(|| of_moment(name.strip_prefix("utc").unwrap_or(name)).map(Self::OfMoment))
            .or(of_text(name).map(Self::OfText))
            .or(general.map(Self::General))
    }

    pub fn call(self, arguments: Arguments<'_>) -> Option<Datum> {
        match self {
            Self::OfNumber(function) => Some(function(arguments.number(0)).into()),
            Self::OfMoment(function) => {
                let moment = arguments.get(0).instant().and_then(time::from_milliseconds);
                Some(moment.map_or(f64::NAN, function).into())
            }
            Self::OfText(function) | Self::General(function) => function(arguments),
        }
    }
}

/// It gives nothing for arguments that it cannot use, such as a format that is not one.
type General = fn(Arguments<'_>) -> Option<Datum>;

fn of_number(name: &str) -> Option<fn(f64) -> f64> {
    Some(match name {
        "abs" => f64::abs,
        "ceil" => f64::ceil,
        "floor" => f64::floor,
        "round" => |number| (number + 0.5).floor(),
        "sqrt" => f64::sqrt,
        "exp" => f64::exp,
        "log" => f64::ln,
        "sin" => f64::sin,
        "cos" => f64::cos,
        "tan" => f64::tan,
        "asin" => f64::asin,
        "acos" => f64::acos,
        "atan" => f64::atan,
        _ => return None,
    })
}

fn of_moment(name: &str) -> Option<fn(NaiveDateTime) -> f64> {
    Some(match name {
        "year" => |moment| moment.year().into(),
        "quarter" => |moment| moment.quarter().into(),
        "month" => |moment| moment.month0().into(),
        "week" => |moment| time::week_of(moment).into(),
        "date" => |moment| moment.day().into(),
        "day" => |moment| moment.weekday().num_days_from_sunday().into(),
        "dayofyear" => |moment| moment.ordinal().into(),
        "hours" => |moment| moment.hour().into(),
        "minutes" => |moment| moment.minute().into(),
        "seconds" => |moment| moment.second().into(),
        "milliseconds" => |moment| (moment.nanosecond() / 1_000_000).into(),
        "time" => time::milliseconds,
        _ => return None,
    })
}

fn conversion(name: &str) -> Option<General> {
    Some(match name {
        "isValid" => |given| Some((!given.get(0).is_null()).into()),
        "isNaN" => |given| Some(given.number(0).is_nan().into()),
        "isFinite" => |given| Some(given.get(0).quantity().is_some_and(f64::is_finite).into()),
        "isString" => |given| Some(given.get(0).is_text().into()),
        "isArray" => |given| Some(given.list(0).is_some().into()),
        "isNumber" => |given| {
            let value = given.get(0);
            Some((value.quantity().is_some() && !value.is_text()).into())
        },
        "toNumber" => |given| Some(unless_blank(given.get(0), |value| value.number().into())),
        "toString" => |given| Some(unless_blank(given.get(0), |value| (*value.text()).into())),
        "toBoolean" => |given| {
            let truth =
                |value: &Datum| value.is_truthy() && !["false", "0"].contains(&&*value.text());
            Some(unless_blank(given.get(0), |value| truth(value).into()))
        },
        "parseFloat" => |given| Some(leading_number(&given.text(0), "+-.eE").into()),
        "parseInt" => {
            |given| (given.0.len() == 1).then(|| leading_number(&given.text(0), "+-").into())
        }
        _ => return None,
    })
}

fn arithmetic(name: &str) -> Option<General> {
    Some(match name {
        "pow" => |given| Some(given.number(0).powf(given.number(1)).into()),
        "atan2" => |given| Some(given.number(0).atan2(given.number(1)).into()),
        "min" => |given| extreme(&given.numbers(), f64::min),
        "max" => |given| extreme(&given.numbers(), f64::max),
        "clamp" => |given| {
            let capped = extreme(&[given.number(0), given.number(2)], f64::min)?;
            extreme(&[capped.number(), given.number(1)], f64::max)
        },
        "inrange" => |given| {
            let range = given.list(1).filter(|_| given.0.len() == 2)?;
            let (first, last) = (range.first()?.number(), range.last()?.number());
            let range = first.min(last)..=first.max(last);
            Some(range.contains(&given.number(0)).into())
        },
        _ => return None,
    })
}

fn of_text(name: &str) -> Option<General> {
    Some(match name {
        "length" => |given| Some(length(&given.get(0)).into()),
        "lower" => |given| Some(given.text(0).to_lowercase().into()),
        "upper" => |given| Some(given.text(0).to_uppercase().into()),
        "trim" => |given| Some(given.text(0).trim().into()),
        "substring" => substring,
        "slice" => slice,
        "indexof" => index_of,
        "pad" => pad,
        "replace" => |given| {
            Some(
                given
                    .text(0)
                    .replacen(&given.text(1), &given.text(2), 1)
                    .into(),
            )
        },
        "split" => split,
        "join" => |given| {
            let separator = given.0.get(1).map_or(",".into(), Datum::text);
            let items = given.list(0).filter(|_| separator.len() < 100)?;
            Some(items.iter().map(Datum::text).join(&separator).into())
        },
        "format" => |given| {
            Some(
                NumberFormat::parse(&given.text(1))?
                    .apply(given.number(0))
                    .into(),
            )
        },
        _ => return None,
    })
}

fn of_dates(name: &str) -> Option<General> {
    Some(match name {
        "toDate" => |given| Some(given.get(0).instant().map_or(Datum::Null, Datum::Moment)),
        "datetime" | "utc" => |given| {
            let moment = match given.0 {
                [] => return None,
                [only] => only.instant(),
                _ => time::compose(&given.numbers()),
            };
            Some(Datum::Moment(moment.unwrap_or(f64::NAN)))
        },
        "timeFormat" | "utcFormat" => |given| match given.get(0).instant() {
            Some(moment) => format::moment(moment, &given.text(1)).map(Datum::from),
            None => Some(Datum::Null),
        },
        "monthFormat" => |given| month_name(given.number(0), "%B"),
        "monthAbbrevFormat" => |given| month_name(given.number(0), "%b"),
        "dayFormat" => |given| day_name(given.number(0), "%A"),
        "dayAbbrevFormat" => |given| day_name(given.number(0), "%a"),
        _ => return None,
    })
}

fn month_name(month: f64, pattern: &str) -> Option<Datum> {
    format::moment(time::compose(&[2012.0, month])?, pattern).map(Datum::from)
}

/// 2012 begins on a Sunday, which is day 0.
fn day_name(day: f64, pattern: &str) -> Option<Datum> {
    format::moment(time::compose(&[2012.0, 0.0, day + 1.0])?, pattern).map(Datum::from)
}

fn unless_blank(value: Datum, convert: impl Fn(&Datum) -> Datum) -> Datum {
    if matches!(value, Datum::Null) || value.text().is_empty() {
        Datum::Null
    } else {
        convert(&value)
    }
}

/// The longest start of `text` that is a number of digits and `symbols`.
fn leading_number(text: &str, symbols: &str) -> f64 {
    let text = text.trim_start();
    let candidate = text
        .chars()
        .take_while(|next| next.is_ascii_digit() || symbols.contains(*next))
        .take(400);
    let mut lengths = (1..=candidate.count()).rev();
    lengths
        .find_map(|length| text[..length].parse().ok())
        .unwrap_or(f64::NAN)
}

/// Unlike Rust's, JavaScript's least and greatest are NaN if any number is.
fn extreme(numbers: &[f64], pick: fn(f64, f64) -> f64) -> Option<Datum> {
    if numbers.iter().any(|number| number.is_nan()) {
        return Some(f64::NAN.into());
    }
    numbers.iter().copied().reduce(pick).map(Datum::from)
}

pub(super) fn length(value: &Datum) -> usize {
    match value {
        Datum::List(items) => items.len(),
        _ => value.text().chars().count(),
    }
}

fn characters(text: &str, start: usize, end: usize) -> Datum {
    let part: String = text.chars().take(end).skip(start).collect();
    part.into()
}

fn substring(given: Arguments<'_>) -> Option<Datum> {
    let start = given.number(1) as usize;
    let end = given
        .0
        .get(2)
        .map_or(usize::MAX, |end| end.number() as usize);
    Some(characters(&given.text(0), start.min(end), start.max(end)))
}

fn slice(given: Arguments<'_>) -> Option<Datum> {
    let length = length(given.0.first()?);
    let place = |index: f64| {
        let from_start = if index < 0.0 {
            length as f64 + index
        } else {
            index
        };
        (from_start as usize).min(length)
    };
    let start = place(given.number(1));
    let end = given.0.get(2).map_or(length, |end| place(end.number()));
    Some(match given.list(0) {
        Some(items) => Datum::List(items[start..end.max(start)].into()),
        None => characters(&given.text(0), start, end),
    })
}

fn index_of(given: Arguments<'_>) -> Option<Datum> {
    let [within, sought] = given.0 else {
        return None;
    };
    let index = if let Datum::List(items) = within {
        items.iter().position(|item| strictly_equal(item, sought))
    } else {
        let text = within.text();
        let found = text.find(&*sought.text());
        found.map(|at| text[..at].chars().count())
    };
    Some(index.map_or(Datum::Number(-1.0), Datum::from))
}

fn split(given: Arguments<'_>) -> Option<Datum> {
    let (text, separator) = (given.text(0), given.text(1));
    let limit = given
        .0
        .get(2)
        .map_or(usize::MAX, |limit| limit.number() as usize);
    let pieces = text
        .split(&separator)
        .filter(|piece| !separator.is_empty() || !piece.is_empty());
    Some(Datum::List(pieces.take(limit).map(Datum::from).collect()))
}

fn pad(given: Arguments<'_>) -> Option<Datum> {
    let text = given.text(0);
    let wanted = given.number(1).min(MAX_PADDED_LENGTH) as usize;
    let missing = wanted.saturating_sub(text.chars().count());
    let filler = given.0.get(2).and_then(|fill| fill.text().chars().next());
    let filler = filler.unwrap_or(' ').to_string();
    let before = match given.text(3).as_str() {
        "left" => missing,
        "center" => missing / 2,
        _ => 0,
    };
    let padded = filler.repeat(before) + &text + &filler.repeat(missing - before);
    Some(padded.into())
}
