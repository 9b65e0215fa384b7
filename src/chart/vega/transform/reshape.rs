//! The transforms that multiply rows, or bring in fields from other rows.

use std::collections::HashMap;

use itertools::{Itertools, iproduct};
use serde_json::Value;

use super::{Step, summarise};
use crate::chart::vega::datum::Datum;
use crate::chart::vega::frame::{Field, Frame, Precision};
use crate::chart::vega::{Result, Unsupported, audit};
use crate::table::Column;

const MAX_ROWS: usize = 2_000_000;

fn check_rows(transform: &'static str, rows: usize) -> Result<()> {
    if rows > MAX_ROWS {
        return Err(Unsupported::TooManyRows {
            transform,
            most: MAX_ROWS,
        });
    }
    Ok(())
}

/// Turns several fields into rows of a key and a value.
pub(super) fn fold(step: Step<'_>, frame: Frame) -> Result<Frame> {
    let count = step.options["fold"].as_array().map_or(0, Vec::len);
    check_rows("fold", frame.len().saturating_mul(count))?;
    let fields = frame.fields(&step.options["fold"], step.context)?;
    let names = &step.options["as"];
    let pairs = || iproduct!(0..frame.len(), 0..fields.len());

    let mut folded = frame.select(&pairs().map(|(row, _)| row).collect_vec(), step.context)?;
    let keys = fields.iter().map(|field| Datum::from(field.name.as_str()));
    let keys = keys.collect_vec();
    let keys = pairs().map(|(_, index)| keys[index].clone());
    folded.set(
        Field::new(names[0].as_str().unwrap_or("key"), keys),
        step.context,
    )?;

    let values = pairs().map(|(row, index)| fields[index].values[row].clone());
    let mut values = Field::new(names[1].as_str().unwrap_or("value"), values);
    let units = fields
        .iter()
        .map(|field| field.column.as_ref().map(Column::unit));
    if let Some(first) = fields.first()
        && fields.iter().map(|field| field.precision).all_equal()
    {
        values.precision = first.precision;
        if units.clone().all_equal() {
            values.column.clone_from(&first.column);
        }
    }
    folded.set(values, step.context)?;
    Ok(folded)
}

/// Gives each item of a list a row. Several lists are taken side by side.
pub(super) fn flatten(step: Step<'_>, frame: Frame) -> Result<Frame> {
    fn items(datum: &Datum) -> &[Datum] {
        match datum {
            Datum::List(items) => items,
            _ => &[],
        }
    }

    let fields = frame.fields(&step.options["flatten"], step.context)?;
    let mut places = Vec::new();
    for row in 0..frame.len() {
        let lengths = fields.iter().map(|field| items(&field.values[row]).len());
        places.extend((0..lengths.max().unwrap_or(0)).map(|index| (row, index)));
        check_rows("flatten", places.len())?;
    }
    let rows = places.iter().map(|&(row, _)| row).collect_vec();
    let mut flat = frame.select(&rows, step.context)?;
    for (position, field) in fields.iter().enumerate() {
        let values = places.iter().map(|&(row, index)| {
            let item = items(&field.values[row]).get(index);
            item.cloned().unwrap_or_default()
        });
        let name = step.options["as"][position].as_str().unwrap_or(&field.name);
        let mut field = Field::new(name, values);
        field.precision = Precision::Exact;
        flat.set(field, step.context)?;
    }
    Ok(flat)
}

pub(super) fn lookup(step: Step<'_>, mut frame: Frame) -> Result<Frame> {
    let from = &step.options["from"];
    let Some(other) = step.sources.frame(&from["data"], step.context)? else {
        return Err(Unsupported::LookupWithoutRows);
    };
    audit::LOOKUP.check(from, "a lookup", step.context);
    let their_keys = other.field(from["key"].as_str().unwrap_or_default(), step.context)?;
    // Of rows with the same key, the last wins.
    let index: HashMap<_, _> = their_keys
        .values
        .iter()
        .map(Datum::identity)
        .zip(0..)
        .collect();
    let our_keys = step.field("lookup", &frame)?;
    let matches = our_keys
        .values
        .iter()
        .map(|key| index.get(&key.identity()).copied())
        .collect_vec();

    if from["fields"].is_null() {
        let objects = summarise::as_objects(step, &other, matches)?;
        frame.set(objects.named(step.word("as")?), step.context)?;
        return Ok(frame);
    }
    let default = Datum::of_json(&step.options["default"]);
    for (position, field) in other
        .fields(&from["fields"], step.context)?
        .iter()
        .enumerate()
    {
        let found = |row: &Option<usize>| row.map_or(&default, |row| &field.values[row]).clone();
        let name = match &step.options["as"] {
            Value::String(only) if position == 0 => only,
            names => names[position].as_str().unwrap_or(&field.name),
        };
        let values = field.with_values(matches.iter().map(found));
        frame.set(values.named(name), step.context)?;
    }
    Ok(frame)
}
