//! The functions of one row that SQLite lacks, under BigQuery's names and with its meanings.

use std::cmp::Ordering;
use std::sync::Arc;

use regex_lite::Regex;
use rusqlite::Connection;
use rusqlite::functions::{Context, FunctionFlags, SqlFnOutput};
use rusqlite::types::{Value, ValueRef};

use super::{aggregates, dates};
use crate::text;

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

const UNARY: [(&str, Unary); 18] = [
    ("sqrt", f64::sqrt),
    ("cbrt", f64::cbrt),
    ("exp", f64::exp),
    ("ln", f64::ln),
    ("log", f64::ln),
    ("log10", f64::log10),
    ("log2", f64::log2),
    ("sin", f64::sin),
    ("cos", f64::cos),
    ("tan", f64::tan),
    ("asin", f64::asin),
    ("acos", f64::acos),
    ("atan", f64::atan),
    ("sinh", f64::sinh),
    ("cosh", f64::cosh),
    ("tanh", f64::tanh),
    ("degrees", f64::to_degrees),
    ("radians", f64::to_radians),
];
/// These leave a whole number as it is, however long.
const ROUNDING: [(&str, Unary); 4] = [
    ("floor", f64::floor),
    ("ceil", f64::ceil),
    ("ceiling", f64::ceil),
    ("trunc", f64::trunc),
];
const BINARY: [(&str, Binary); 6] = [
    ("pow", f64::powf),
    ("power", f64::powf),
    ("log", f64::log),
    ("atan2", f64::atan2),
    ("safe_divide", |dividend, divisor| dividend / divisor),
    ("trunc", truncate),
];
const OTHERS: [&str; 11] = [
    "pi",
    "mod",
    "div",
    "greatest",
    "least",
    "regexp_contains",
    "regexp_extract",
    "regexp_extract_all",
    "regexp_instr",
    "regexp_replace",
    "regexp_substr",
];
/// The most used of SQLite's own.
const BUILT_IN: [&str; 24] = [
    "abs",
    "avg",
    "coalesce",
    "count",
    "date",
    "dense_rank",
    "group_concat",
    "ifnull",
    "iif",
    "instr",
    "lag",
    "lead",
    "length",
    "lower",
    "max",
    "min",
    "nullif",
    "rank",
    "replace",
    "round",
    "row_number",
    "strftime",
    "substr",
    "sum",
];

/// The functions that Tab completes.
pub(crate) fn function_names() -> impl Iterator<Item = &'static str> {
    let of_numbers = UNARY.iter().chain(&ROUNDING).map(|(name, _)| *name);
    of_numbers
        .chain(BINARY.map(|(name, _)| name))
        .chain(OTHERS)
        .chain(dates::FUNCTIONS)
        .chain(aggregates::names())
        .chain(BUILT_IN)
}

/// What a function says when it cannot use an argument.
#[derive(Debug, thiserror::Error)]
pub(super) enum ArgumentError {
    #[error("{function} needs a number, and was given “{text}”")]
    Number {
        function: &'static str,
        text: String,
    },
    #[error("{function} needs a date such as 2026-01-31, and was given “{text}”")]
    Date {
        function: &'static str,
        text: String,
    },
    #[error(
        "“{0}” is no part of a date; the parts are YEAR, QUARTER, MONTH, WEEK, WEEK(MONDAY), ISOWEEK, DAY, HOUR, MINUTE and SECOND"
    )]
    DatePart(String),
    #[error("{0} needs a share from 0 to 1, as 0.9 is for the 90th percentile")]
    Share(&'static str),
    #[error("the regular expression cannot be read: {0}")]
    Regex(regex_lite::Error),
}

impl From<ArgumentError> for rusqlite::Error {
    fn from(error: ArgumentError) -> Self {
        Self::UserFunctionError(error.into())
    }
}

pub(super) fn register(database: &Connection) -> rusqlite::Result<()> {
    for (name, apply) in UNARY {
        define(database, name, 1, move |call| {
            Ok(number(call, 0, name)?.map(apply).and_then(finite))
        })?;
    }
    for (name, apply) in ROUNDING {
        define(database, name, 1, move |call| match call.get_raw(0) {
            ValueRef::Integer(whole) => Ok(Value::Integer(whole)),
            _ => Ok(number(call, 0, name)?.map(apply).into()),
        })?;
    }
    for (name, apply) in BINARY {
        define(database, name, 2, move |call| {
            let arguments = number(call, 0, name)?.zip(number(call, 1, name)?);
            Ok(arguments.and_then(|(left, right)| finite(apply(left, right))))
        })?;
    }
    define(database, "pi", 0, |_| Ok(std::f64::consts::PI))?;
    define(database, "mod", 2, |call| {
        divide(call, "mod", i64::checked_rem, |a, b| a % b)
    })?;
    define(database, "div", 2, |call| {
        divide(call, "div", i64::checked_div, |a, b| (a / b).trunc())
    })?;
    define(database, "greatest", -1, |call| {
        extreme(call, Ordering::Greater)
    })?;
    define(database, "least", -1, |call| extreme(call, Ordering::Less))?;
    register_regexps(database)?;
    dates::register(database)
}

pub(super) fn define<T: SqlFnOutput>(
    database: &Connection,
    name: &str,
    arguments: i32,
    function: impl Fn(&mut Context<'_>) -> rusqlite::Result<T> + Send + 'static,
) -> rusqlite::Result<()> {
    database.create_scalar_function(
        name,
        arguments,
        FunctionFlags::SQLITE_DETERMINISTIC,
        function,
    )
}

/// An argument as a number. Unlike SQLite's own functions, ours refuse text instead of taking it for 0.
pub(super) fn number(
    call: &Context<'_>,
    index: usize,
    function: &'static str,
) -> rusqlite::Result<Option<f64>> {
    match call.get_raw(index) {
        ValueRef::Null => Ok(None),
        ValueRef::Integer(whole) => Ok(Some(whole as f64)),
        ValueRef::Real(float) => Ok(Some(float)),
        ValueRef::Text(_) | ValueRef::Blob(_) => {
            let text = string(call, index).unwrap_or_default();
            match text.trim().parse() {
                Ok(float) => Ok(Some(float)),
                Err(_) => {
                    let text = text::clip(&text, 30);
                    Err(ArgumentError::Number { function, text }.into())
                }
            }
        }
    }
}

/// An argument as text, unless it is null.
pub(super) fn string(call: &Context<'_>, index: usize) -> Option<String> {
    match call.get_raw(index) {
        ValueRef::Null => None,
        ValueRef::Integer(whole) => Some(whole.to_string()),
        ValueRef::Real(float) => Some(float.to_string()),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
            Some(String::from_utf8_lossy(bytes).into_owned())
        }
    }
}

/// What has no answer, such as a division by zero or the root of -1, is null.
pub(super) fn finite(number: f64) -> Option<f64> {
    number.is_finite().then_some(number)
}

/// Cuts the digits themselves, since 0.29 × 100 is just under 29 as a float.
fn truncate(number: f64, decimals: f64) -> f64 {
    let shift = |number: f64, places: f64| format!("{number}e{places}").parse().unwrap_or(f64::NAN);
    shift(shift(number, decimals.trunc()).trunc(), -decimals.trunc())
}

fn divide(
    call: &Context<'_>,
    name: &'static str,
    of_whole: fn(i64, i64) -> Option<i64>,
    of_floats: Binary,
) -> rusqlite::Result<Value> {
    if let (ValueRef::Integer(left), ValueRef::Integer(right)) = (call.get_raw(0), call.get_raw(1))
    {
        return Ok(of_whole(left, right).into());
    }
    let arguments = number(call, 0, name)?.zip(number(call, 1, name)?);
    Ok(arguments
        .and_then(|(left, right)| finite(of_floats(left, right)))
        .into())
}

/// The argument that stands in this order to all others. It is null if any of them is.
fn extreme(call: &Context<'_>, wanted: Ordering) -> rusqlite::Result<Value> {
    let name = if wanted == Ordering::Greater {
        "greatest"
    } else {
        "least"
    };
    let mut best = 0;
    for index in 0..call.len() {
        let order = match (call.get_raw(index), call.get_raw(best)) {
            (ValueRef::Null, _) => return Ok(Value::Null),
            (ValueRef::Integer(left), ValueRef::Integer(right)) => Some(left.cmp(&right)),
            (ValueRef::Text(left), ValueRef::Text(right)) => Some(left.cmp(right)),
            _ => number(call, index, name)?.partial_cmp(&number(call, best, name)?),
        };
        if order == Some(wanted) {
            best = index;
        }
    }
    if call.is_empty() {
        Ok(Value::Null)
    } else {
        call.get(best)
    }
}

/// The text at `text_at` and the pattern at `pattern_at`, unless either is null.
fn text_and_pattern(
    call: &Context<'_>,
    text_at: usize,
    pattern_at: usize,
) -> rusqlite::Result<Option<(String, Arc<Regex>)>> {
    let Some((text, pattern)) = string(call, text_at).zip(string(call, pattern_at)) else {
        return Ok(None);
    };
    let regex = call.get_or_create_aux(pattern_at as i32, |_| {
        Regex::new(&pattern).map_err(ArgumentError::Regex)
    })?;
    Ok(Some((text, regex)))
}

/// Each match's first group, or the whole match if the pattern has no group.
fn extracts<'a>(regex: &'a Regex, text: &'a str) -> impl Iterator<Item = Option<&'a str>> {
    let group = usize::from(regex.captures_len() > 1);
    regex
        .captures_iter(text)
        .map(move |captures| captures.get(group).map(|found| found.as_str()))
}

fn register_regexps(database: &Connection) -> rusqlite::Result<()> {
    // `text REGEXP pattern` calls this one, with the pattern first.
    define(database, "regexp", 2, |call| {
        Ok(text_and_pattern(call, 1, 0)?.map(|(text, regex)| regex.is_match(&text)))
    })?;
    define(database, "regexp_contains", 2, |call| {
        Ok(text_and_pattern(call, 0, 1)?.map(|(text, regex)| regex.is_match(&text)))
    })?;
    for name in ["regexp_extract", "regexp_substr"] {
        define(database, name, 2, |call| {
            let arguments = text_and_pattern(call, 0, 1)?;
            Ok(arguments
                .and_then(|(text, regex)| extracts(&regex, &text).next()?.map(str::to_owned)))
        })?;
    }
    define(database, "regexp_extract_all", 2, |call| {
        Ok(text_and_pattern(call, 0, 1)?
            .map(|(text, regex)| serde_json::Value::from_iter(extracts(&regex, &text)).to_string()))
    })?;
    define(database, "regexp_instr", 2, |call| {
        Ok(
            text_and_pattern(call, 0, 1)?.map(|(text, regex)| match regex.find(&text) {
                Some(found) => text[..found.start()].chars().count() as i64 + 1,
                None => 0,
            }),
        )
    })?;
    define(database, "regexp_replace", 3, |call| {
        let arguments = text_and_pattern(call, 0, 1)?.zip(string(call, 2));
        Ok(arguments.map(|((text, regex), replacement)| {
            regex
                .replace_all(&text, with_dollar_groups(&replacement))
                .into_owned()
        }))
    })
}

/// BigQuery refers to a group as `\1`, where the regex crate writes `${1}`.
fn with_dollar_groups(replacement: &str) -> String {
    let mut translated = String::new();
    let mut chars = replacement.chars();
    while let Some(c) = chars.next() {
        match c {
            '$' => translated.push_str("$$"),
            '\\' => match chars.next() {
                Some(digit @ '0'..='9') => translated.push_str(&format!("${{{digit}}}")),
                Some('$') => translated.push_str("$$"),
                other => translated.push(other.unwrap_or('\\')),
            },
            _ => translated.push(c),
        }
    }
    translated
}
