//! Rows as BigQuery's REST API sends them: `{"f": [{"v": …}, …]}`, with every scalar a string.

use chrono::{DateTime, SecondsFormat};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use super::json::{Field, push_values};
use crate::table::{Builder, Number, is_plain};
use crate::text::json::{self, Members};

#[derive(Deserialize)]
struct Row {
    f: Vec<Value>,
}

pub(super) fn is_row_format(rows: &[&str]) -> bool {
    let Some(members) = rows.first().and_then(|row| Members::parse(row)) else {
        return false;
    };
    let cells = members.get("f").and_then(json::elements);
    let is_cell = |cell: &&str| Members::parse(cell).is_some_and(|cell| cell.get("v").is_some());
    members.iter().count() == 1 && cells.is_some_and(|cells| cells.iter().all(is_cell))
}

pub(super) fn build(fields: &[Field], rows: &[&str]) -> Option<Builder> {
    let untyped = Field::default();
    let mut builder = Builder::new(fields.iter().map(|field| &field.name));
    for row in rows {
        let row: Row = serde_json::from_str(row).ok()?;
        let fields = fields.iter().chain(std::iter::repeat(&untyped));
        let values: Vec<String> = fields
            .zip(&row.f)
            .map(|(field, cell)| typed_json(field, &cell["v"]))
            .collect();
        push_values(&mut builder, &values);
    }
    Some(builder)
}

/// The text of the JSON that `value` stands for in a column of this type.
pub(super) fn typed_json(field: &Field, value: &Value) -> String {
    match value {
        Value::Array(items) if field.mode == "REPEATED" || field.mode.is_empty() => {
            let items = items.iter().map(|item| typed_json(field, &item["v"]));
            format!("[{}]", items.format(","))
        }
        Value::Object(record) if record.contains_key("f") && !field.fields.is_empty() => {
            let cells = record["f"].as_array().into_iter().flatten();
            let members = field.fields.iter().zip(cells).map(|(field, cell)| {
                format!(
                    "{}:{}",
                    Value::from(field.name.as_str()),
                    typed_json(field, &cell["v"])
                )
            });
            format!("{{{}}}", members.format(","))
        }
        Value::String(text) => scalar(field, text).unwrap_or_else(|| value.to_string()),
        other => other.to_string(),
    }
}

/// Nothing where the string itself is the value.
fn scalar(field: &Field, text: &str) -> Option<String> {
    match field.kind.as_str()?.to_ascii_uppercase().as_str() {
        "INTEGER" | "INT64" | "NUMERIC" | "BIGNUMERIC" | "FLOAT" | "FLOAT64" => {
            is_json_number(text).then(|| text.to_owned())
        }
        "BOOLEAN" | "BOOL" => crate::table::column::truth(text).map(|truth| truth.to_string()),
        "JSON" => serde_json::from_str::<Value>(text)
            .ok()
            .map(|json| json.to_string()),
        "TIMESTAMP" => Some(Value::from(timestamp(text)?).to_string()),
        _ => None,
    }
}

pub(super) fn is_json_number(text: &str) -> bool {
    is_plain(text) || text.parse::<serde_json::Number>().is_ok()
}

/// BigQuery writes microseconds as a whole number, and seconds always as a float.
fn timestamp(text: &str) -> Option<String> {
    if !is_json_number(text) {
        return None;
    }
    let micros = match text.parse() {
        Ok(micros) => micros,
        Err(_) => {
            let micros = Number::from_json(text).shifted(6).rounded(0);
            micros.as_str().parse().ok()?
        }
    };
    let moment = DateTime::from_timestamp_micros(micros)?;
    Some(moment.to_rfc3339_opts(SecondsFormat::AutoSi, true))
}
