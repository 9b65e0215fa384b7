//! The rows of a BigQuery job, gathered page by page into a table and into lines to save.
//!
//! Each line is one row as a JSON array of typed values, which is a fraction of what BigQuery sent.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::bigquery::{is_json_number, typed_json};
use super::json::{Field, push_values};
use crate::limits;
use crate::table::column::Reading;
use crate::table::{Builder, Kind, Table};
use crate::text::json;

/// A row as BigQuery sends it.
#[derive(Deserialize)]
pub(crate) struct WireRow<'a> {
    #[serde(borrow)]
    f: Vec<WireCell<'a>>,
}

#[derive(Deserialize)]
struct WireCell<'a> {
    #[serde(borrow)]
    v: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Schema {
    fields: Vec<Field>,
}

/// The types whose cells need no more than their quotes kept or dropped.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shortcut {
    Number,
    Text,
    Date,
    None,
}

impl Shortcut {
    fn of(field: &Field) -> Self {
        match field.kind.as_str().unwrap_or_default() {
            _ if field.mode == "REPEATED" => Self::None,
            "INTEGER" | "INT64" | "NUMERIC" | "BIGNUMERIC" | "FLOAT" | "FLOAT64" => Self::Number,
            "STRING" | "BYTES" => Self::Text,
            "DATE" | "DATETIME" | "TIME" => Self::Date,
            _ => Self::None,
        }
    }
}

pub(crate) struct JobRows {
    fields: Vec<(Field, Shortcut)>,
    builder: Builder,
    rows: usize,
    lines: Vec<u8>,
}

impl JobRows {
    /// Nothing if `schema` is not the JSON of one.
    pub fn new(schema: &str) -> Option<Self> {
        let Schema { fields } = serde_json::from_str(schema).ok()?;
        let builder = Builder::new(fields.iter().map(|field| &field.name));
        let shortcuts: Vec<Shortcut> = fields.iter().map(Shortcut::of).collect();
        Some(Self {
            fields: fields.into_iter().zip(shortcuts).collect(),
            builder,
            rows: 0,
            lines: Vec::new(),
        })
    }

    /// The table in lines that were saved.
    pub fn read(schema: &str, lines: &str) -> Option<Table> {
        let mut rows = Self::new(schema)?;
        for line in lines.lines() {
            push_values(&mut rows.builder, &json::elements(line)?);
        }
        Some(rows.finish().0)
    }

    pub fn len(&self) -> usize {
        self.rows
    }

    /// Adds rows, and says whether there was room for all of them.
    pub fn extend(&mut self, rows: &[WireRow<'_>]) -> bool {
        let mut values = Vec::new();
        for row in rows {
            if self.builder.is_full() || limits::LOAD.check(self.lines.len()).is_err() {
                return false;
            }
            values.clear();
            for ((field, shortcut), cell) in self.fields.iter().zip(&row.f) {
                values.push(typed(
                    field,
                    *shortcut,
                    cell.v.map_or("null", RawValue::get),
                ));
            }
            push_values(&mut self.builder, &values);
            self.write_line(&values);
            self.rows += 1;
        }
        true
    }

    fn write_line(&mut self, values: &[Cow<'_, str>]) {
        self.lines.push(b'[');
        for (index, value) in values.iter().enumerate() {
            if index > 0 {
                self.lines.push(b',');
            }
            self.lines.extend_from_slice(value.as_bytes());
        }
        self.lines.extend_from_slice(b"]\n");
    }

    /// The table, and the lines from which [`Self::read`] makes it again.
    pub fn finish(self) -> (Table, Vec<u8>) {
        let mut table = self.builder.finish();
        // A string of digits, such as an account's number, is text here because the schema says so.
        for (column, (_, shortcut)) in table.columns.iter_mut().zip(&self.fields) {
            if *shortcut == Shortcut::Text && column.kind() == Kind::Number {
                table.notes.retain(|note| !column.caveats().contains(note));
                column.reading = Reading::default();
                column.measure_width();
            }
        }
        (table, self.lines)
    }
}

/// The JSON, on one line, of what a cell stands for.
fn typed<'a>(field: &Field, shortcut: Shortcut, wire: &'a str) -> Cow<'a, str> {
    let unquoted = wire
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    match (shortcut, unquoted) {
        (Shortcut::Number, Some(digits)) if is_json_number(digits) => digits.into(),
        (Shortcut::Text | Shortcut::Date, Some(_)) => wire.into(),
        _ if wire == "null" => wire.into(),
        _ => match serde_json::from_str(wire) {
            Ok(value) => typed_json(field, &value).into(),
            Err(_) => json::compact(wire),
        },
    }
}
