//! The tests of filters and conditions.

use std::cmp::Ordering;

use itertools::Itertools;
use serde_json::{Value, json};

use super::context::Context;
use super::datum::Datum;
use super::expression::Expression;
use super::frame::Frame;
use super::time::{self, TimeUnit};
use super::{Result, Unsupported, label};

/// Each operator of a field predicate, with how a legend writes it.
const OPERATORS: [(&str, &str); 9] = [
    ("equal", "="),
    ("lt", "<"),
    ("lte", "≤"),
    ("gt", ">"),
    ("gte", "≥"),
    ("range", "in"),
    ("oneOf", "in"),
    ("in", "in"),
    ("valid", "is valid:"),
];

/// Whether each row passes.
pub(super) fn test(predicate: &Value, frame: &Frame, context: &Context) -> Result<Vec<bool>> {
    context.spend_steps(frame.len())?;
    if let Some(source) = predicate.as_str() {
        let field = Expression::parse(source, context)?.evaluate(frame, context)?;
        return Ok(field.values.iter().map(Datum::is_truthy).collect());
    }
    if let Some(negated) = predicate.get("not") {
        let passes = test(negated, frame, context)?;
        return Ok(passes.into_iter().map(|passes| !passes).collect());
    }
    for (key, needs_all) in [("and", true), ("or", false)] {
        let Some(operands) = predicate[key].as_array() else {
            continue;
        };
        let mut passes = vec![needs_all; frame.len()];
        for operand in operands {
            for (row, outcome) in test(operand, frame, context)?.into_iter().enumerate() {
                if outcome != needs_all {
                    passes[row] = outcome;
                }
            }
        }
        return Ok(passes);
    }
    match param_name(predicate) {
        Some(name) => test_param(name, predicate, frame, context),
        None => test_field(predicate, frame, context),
    }
}

fn param_name(predicate: &Value) -> Option<&str> {
    predicate["param"]
        .as_str()
        .or(predicate["selection"].as_str())
}

fn test_param(
    name: &str,
    predicate: &Value,
    frame: &Frame,
    context: &Context,
) -> Result<Vec<bool>> {
    let passes = match context.params.selection(name) {
        Some(Value::Null) => predicate["empty"] != false,
        Some(selected) => return test(selected, frame, context),
        None => context.params.variable(name).map_or_else(
            || {
                context.note(format!(
                    "“{name}” is not declared, and is taken to select everything."
                ));
                true
            },
            |variable| variable.is_truthy(),
        ),
    };
    Ok(vec![passes; frame.len()])
}

fn test_field(predicate: &Value, frame: &Frame, context: &Context) -> Result<Vec<bool>> {
    let unsupported = || Unsupported::Predicate(predicate.to_string());
    let members = predicate.as_object().ok_or_else(unsupported)?;
    // Vega-Lite would apply only one of two operators, which is seldom what was meant.
    let (operator, operand) = members
        .iter()
        .filter(|(key, _)| !matches!(key.as_str(), "field" | "timeUnit"))
        .exactly_one()
        .map_err(|_| unsupported())?;
    let path = predicate["field"].as_str().ok_or_else(unsupported)?;
    let mut field = frame.field(path, context)?;
    let mut unit = None;
    if !predicate["timeUnit"].is_null() {
        field = unit
            .insert(TimeUnit::read(&predicate["timeUnit"])?)
            .apply(&field, context)?;
    }

    let operands = match operand {
        Value::Array(items) => items.as_slice(),
        single => std::slice::from_ref(single),
    };
    let operands = operands
        .iter()
        .map(|operand| literal(operand, unit.as_ref()))
        .collect_vec();
    if operands
        .iter()
        .any(|operand| matches!(operand, Datum::Object(_)))
    {
        return Err(unsupported());
    }
    if operands.iter().any(Datum::is_text) {
        context.use_as_text(&field.name);
    }
    context.spend_steps(frame.len().saturating_mul(operands.len()))?;

    let is =
        |datum: &Datum, bound, holds: fn(Ordering) -> bool| datum.relate(bound).is_some_and(holds);
    let passes = |datum: &Datum| {
        Some(match (operator.as_str(), &operands[..]) {
            ("equal" | "oneOf" | "in", _) => operands.iter().any(|wanted| datum.equals(wanted)),
            ("lt", [bound]) => is(datum, bound, Ordering::is_lt),
            ("lte", [bound]) | ("range", [Datum::Null, bound]) => is(datum, bound, Ordering::is_le),
            ("gt", [bound]) => is(datum, bound, Ordering::is_gt),
            ("gte", [bound]) | ("range", [bound, Datum::Null]) => is(datum, bound, Ordering::is_ge),
            ("range", [first, last]) => {
                (is(datum, first, Ordering::is_ge) && is(datum, last, Ordering::is_le))
                    || (is(datum, last, Ordering::is_ge) && is(datum, first, Ordering::is_le))
            }
            ("valid", [wanted]) => datum.finite().is_some() == wanted.is_truthy(),
            _ => return None,
        })
    };
    let outcomes = field.values.iter().map(passes);
    outcomes.collect::<Option<_>>().ok_or_else(unsupported)
}

/// A value that a spec compares with a field. Under a time unit such as `month`, `3` and `"mar"`
/// name a period.
pub(super) fn literal(json: &Value, unit: Option<&TimeUnit>) -> Datum {
    let datum = Datum::of_literal(json);
    let Some(unit) = unit.filter(|_| !datum.is_null() && !json.is_boolean()) else {
        return datum;
    };
    let is_timestamp = json.as_f64().is_some_and(|number| number >= 10_000.0);
    let named = time::of_parts(&json!({ unit.name.trim_start_matches("utc"): json }));
    match named {
        Some(moment) if !is_timestamp => Datum::Moment(moment),
        _ => datum.instant().map_or(datum, Datum::Moment),
    }
}

/// A test in a few words, for a legend.
pub(super) fn describe(predicate: &Value) -> String {
    if let Some(source) = predicate.as_str() {
        return label(
            &source
                .replace("datum.", "")
                .replace("datum['", "")
                .replace("']", ""),
        );
    }
    if let Some(negated) = predicate.get("not") {
        return format!("not ({})", describe(negated));
    }
    for key in ["and", "or"] {
        if let Some(operands) = predicate[key].as_array() {
            return operands.iter().map(describe).join(&format!(" {key} "));
        }
    }
    let field = predicate["field"].as_str().unwrap_or_default();
    OPERATORS
        .into_iter()
        .find_map(|(key, symbol)| Some(label(&format!("{field} {symbol} {}", predicate.get(key)?))))
        .unwrap_or_else(|| "selected".into())
}
