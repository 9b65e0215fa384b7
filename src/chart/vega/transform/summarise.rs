//! The transforms that reduce groups of rows.

use itertools::Itertools;
use serde_json::Value;

use super::Step;
use crate::chart::vega::aggregate::{self, Aggregate};
use crate::chart::vega::datum::Datum;
use crate::chart::vega::frame::{Field, Frame, Precision, field_name, group_rows};
use crate::chart::vega::{Result, Unsupported, audit};

pub(super) fn aggregate(step: Step<'_>, frame: Frame) -> Result<Frame> {
    let keys = step.keys(&frame)?;
    let groups = frame.groups(&keys, step.context)?;
    let mut summary = frame.keys_of(&groups, &keys, step.context)?;
    for measure in step.options["aggregate"].as_array().into_iter().flatten() {
        summary.set(summarise(step, measure, &frame, &groups)?, step.context)?;
    }
    Ok(summary)
}

pub(super) fn join_aggregate(step: Step<'_>, frame: Frame) -> Result<Frame> {
    let groups = frame.groups(&step.keys(&frame)?, step.context)?;
    let mut group_of_row = vec![0; frame.len()];
    for (group, rows) in groups.iter().enumerate() {
        for &row in rows {
            group_of_row[row] = group;
        }
    }
    let mut joined = frame.clone();
    for measure in step.options["joinaggregate"]
        .as_array()
        .into_iter()
        .flatten()
    {
        let summary = summarise(step, measure, &frame, &groups)?;
        joined.set(summary.select(&group_of_row), step.context)?;
    }
    Ok(joined)
}

/// The field that a measure such as `{"op": "sum", "field": "n"}` reads, and the name of its
/// outcome.
pub(super) fn operand(
    step: Step<'_>,
    measure: &Value,
    frame: &Frame,
) -> Result<(Option<Field>, String)> {
    audit::MEASURE.check(measure, "an aggregate", step.context);
    let operation = measure["op"].as_str().unwrap_or_default();
    let path = measure["field"]
        .as_str()
        .filter(|path| !matches!(*path, "" | "*"));
    let name = match (measure["as"].as_str(), path) {
        (Some(name), _) => name.into(),
        (None, Some(path)) => format!("{operation}_{}", field_name(path)),
        (None, None) => operation.into(),
    };
    let field = match path {
        Some(path) if operation != "count" => Some(frame.field(path, step.context)?),
        _ => None,
    };
    Ok((field, name))
}

fn summarise(
    step: Step<'_>,
    measure: &Value,
    frame: &Frame,
    groups: &[Vec<usize>],
) -> Result<Field> {
    let (field, name) = operand(step, measure, frame)?;
    let summary = match (measure["op"].as_str(), &field) {
        (Some(operation @ ("argmin" | "argmax")), Some(field)) => {
            let rows = groups
                .iter()
                .map(|rows| aggregate::extreme_row(field, rows, operation == "argmax"));
            as_objects(step, frame, rows.collect())?
        }
        _ => Aggregate::read(&measure["op"])?.of_groups(field.as_ref(), groups, step.context)?,
    };
    Ok(summary.named(&name))
}

/// Each of the `rows` as one value that holds all of its fields.
pub(super) fn as_objects(step: Step<'_>, frame: &Frame, rows: Vec<Option<usize>>) -> Result<Field> {
    let mut fields = Vec::new();
    for name in frame.names() {
        fields.extend(frame.get(&name, step.context)?);
    }
    let mut objects = Vec::new();
    for row in rows {
        let object = row.map_or(Datum::Null, |row| {
            let member = |field: &Field| (field.name.clone(), field.values[row].clone());
            Datum::Object(fields.iter().map(member).collect())
        });
        step.context.spend_bytes(object.heap_size())?;
        objects.push(object);
    }
    Ok(Field::new("", objects))
}

pub(super) fn pivot(step: Step<'_>, frame: Frame) -> Result<Frame> {
    let heading = step.field("pivot", &frame)?;
    let value = step.field("value", &frame)?;
    let operation = match step.options.get("op") {
        None => Aggregate::Sum,
        Some(operation) => Aggregate::read(operation)?,
    };
    let keys = step.keys(&frame)?;
    let groups = frame.groups(&keys, step.context)?;
    let mut pivoted = frame.keys_of(&groups, &keys, step.context)?;

    let limit = step.options["limit"].as_u64().filter(|limit| *limit > 0);
    let headings = group_rows(std::slice::from_ref(&heading), 0..frame.len(), step.context)?
        .into_iter()
        .sorted_by(|a, b| heading.values[a[0]].compare(&heading.values[b[0]]))
        .take(limit.map_or(usize::MAX, |limit| limit as usize));
    for rows in headings {
        step.context.spend_steps(frame.len())?;
        let is_under_heading = |row: &usize| rows.binary_search(row).is_ok();
        let cells = groups
            .iter()
            .map(|group| group.iter().copied().filter(is_under_heading).collect())
            .collect_vec();
        let column = operation.of_groups(Some(&value), &cells, step.context)?;
        pivoted.set(column.named(&heading.values[rows[0]].text()), step.context)?;
    }
    Ok(pivoted)
}

/// The two ends of each group's line of least squares.
pub(super) fn regression(step: Step<'_>, frame: Frame) -> Result<Frame> {
    if let Some(method) = step.options.get("method")
        && method != "linear"
    {
        return Err(Unsupported::TransformOption(
            "regression",
            Datum::of_json(method).text().into(),
        ));
    }
    let x = aggregate::numbers(&step.field("on", &frame)?)?;
    let y = aggregate::numbers(&step.field("regression", &frame)?)?;
    let keys = step.keys(&frame)?;

    let mut groups = Vec::new();
    let (mut ends, mut fitted) = (Vec::new(), Vec::new());
    for rows in frame.groups(&keys, step.context)? {
        let pair = |&row: &usize| x.values[row].finite().zip(y.values[row].finite());
        let points = rows.iter().filter_map(pair).collect_vec();
        // Vega fits no line to as few points as a line has parameters.
        if points.len() <= 2 {
            continue;
        }
        let line = least_squares(&points);
        for is_greatest in [false, true] {
            let known = rows.iter().copied().filter(|row| pair(row).is_some());
            let row = aggregate::extreme_row(&x, &known.collect_vec(), is_greatest);
            let end = &x.values[row.unwrap_or(rows[0])];
            fitted.push(line(end.number()).into());
            ends.push(end.clone());
            groups.push(vec![rows[0]]);
        }
    }

    let names = &step.options["as"];
    let mut lines = frame.keys_of(&groups, &keys, step.context)?;
    let mut fitted = y.with_values(fitted);
    fitted.precision = Precision::Endless;
    let x_name = names[0].as_str().unwrap_or(&x.name);
    lines.set(x.with_values(ends).named(x_name), step.context)?;
    lines.set(
        fitted.named(names[1].as_str().unwrap_or(&y.name)),
        step.context,
    )?;
    Ok(lines)
}

fn least_squares(points: &[(f64, f64)]) -> impl Fn(f64) -> f64 + use<> {
    let count = points.len() as f64;
    let mean_x = points.iter().map(|(x, _)| x).sum::<f64>() / count;
    let mean_y = points.iter().map(|(_, y)| y).sum::<f64>() / count;
    let spread: f64 = points.iter().map(|(x, _)| (x - mean_x).powi(2)).sum();
    let joint: f64 = points
        .iter()
        .map(|(x, y)| (x - mean_x) * (y - mean_y))
        .sum();
    let slope = if spread > 0.0 { joint / spread } else { 0.0 };
    move |x| mean_y + slope * (x - mean_x)
}
