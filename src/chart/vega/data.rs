//! A spec's rows: finding them, transforming them, and finding a field among their columns.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::Value;

use super::{COMPOSITIONS, Result, Unsupported};
use crate::limits;
use crate::table::{Builder, Cell, Column, Table};

/// The table that `spec` draws: its own rows or else those that it inherits, after its transforms.
pub(super) fn table_of(
    spec: &Value,
    root: &Value,
    inherited: Option<Arc<Table>>,
) -> Result<Option<Arc<Table>>> {
    if spec["data"].get("url").is_some() {
        return Err(Unsupported::DataAtUrl);
    }
    if spec["data"].get("sequence").is_some() {
        return Err(Unsupported::Sequence);
    }
    let own = own_rows(spec, root).map(read_rows).transpose()?;
    let Some(mut table) = own.or(inherited) else {
        return Ok(None);
    };
    for transform in spec["transform"].as_array().into_iter().flatten() {
        table = Arc::new(apply_transform(&table, transform)?);
    }
    Ok(Some(table))
}

fn own_rows<'a>(spec: &'a Value, root: &'a Value) -> Option<&'a Value> {
    if let Some(rows) = spec["data"].get("values") {
        return Some(rows);
    }
    let dataset = spec["data"]["name"].as_str()?;
    root["datasets"].get(dataset)
}

/// The first rows anywhere in a spec, to show as a table whatever becomes of the drawing.
pub(super) fn first_rows<'a>(spec: &'a Value, root: &'a Value) -> Option<&'a Value> {
    if let Some(rows) = own_rows(spec, root) {
        return Some(rows);
    }
    COMPOSITIONS
        .into_iter()
        .chain(["layer"])
        .filter_map(|key| spec[key].as_array())
        .flatten()
        .chain(spec.get("spec"))
        .find_map(|child| first_rows(child, root))
}

pub(super) fn read_rows(rows: &Value) -> Result<Arc<Table>> {
    match Table::from_json(&rows.to_string()) {
        Some(table) => Ok(Arc::new(table)),
        None if rows.as_array().is_some_and(Vec::is_empty) => Err(Unsupported::NoRows),
        None => Err(Unsupported::NotRows),
    }
}

/// The table as a list of objects, which is what `data.values` holds.
pub(super) fn write_rows(table: &Table) -> Value {
    let object = |row| -> Value {
        let values = table
            .row(row)
            .map(|cell| serde_json::to_value(cell).unwrap_or_default());
        table.names().zip(values).collect()
    };
    (0..table.len()).map(object).collect()
}

pub(super) fn column<'a>(table: &'a Table, field: &str) -> Result<&'a Column> {
    let unescaped = field
        .replace("\\.", ".")
        .replace("\\[", "[")
        .replace("\\]", "]")
        .replace("\\\\", "\\");
    table
        .column(&unescaped)
        .or_else(|| table.column(field))
        .ok_or_else(|| Unsupported::MissingField(field.into()))
}

fn apply_transform(table: &Table, transform: &Value) -> Result<Table> {
    match transform["fold"].as_array() {
        Some(fields) => fold(table, fields, &transform["as"]),
        None => Err(Unsupported::Transform(transform_name(transform).into())),
    }
}

/// A transform is named by the one key that is not an option.
fn transform_name(transform: &Value) -> &str {
    const OPTIONS: [&str; 6] = ["as", "field", "frame", "groupby", "on", "sort"];

    let members = transform.as_object().into_iter().flatten();
    members
        .map(|(key, _)| key.as_str())
        .find(|key| !OPTIONS.contains(key))
        .unwrap_or_default()
}

/// Turns several columns into rows of a key and a value.
fn fold(table: &Table, fields: &[Value], new_names: &Value) -> Result<Table> {
    if limits::EVENT.check(table.size() * fields.len()).is_err() {
        return Err(Unsupported::FoldTooLarge);
    }
    let folded: Vec<&Column> = fields
        .iter()
        .map(|field| column(table, field.as_str().unwrap_or_default()))
        .try_collect()?;
    let key_name = new_names[0].as_str().unwrap_or("key");
    let value_name = new_names[1].as_str().unwrap_or("value");

    let mut builder = Builder::new([key_name, value_name].into_iter().chain(table.names()));
    if let Ok(unit) = folded.iter().map(|column| column.unit()).all_equal_value() {
        builder.declare_unit(1, unit);
    }
    for row in table.data_rows() {
        for column in &folded {
            let added = [Cell::Text(column.name()), column.cell(row)];
            builder.push(added.into_iter().chain(table.row(row)));
        }
    }
    Ok(builder.finish())
}
