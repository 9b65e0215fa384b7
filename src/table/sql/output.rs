//! Reading a query's rows out of SQLite, with the digits and units that its columns came with.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use itertools::Itertools;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Row};
use serde_json::{Value, json};

use super::QueryError;
use super::sources::{Source, Sources};
use super::statement::Statement;
use crate::table::{Unit, denoised};
use crate::{limits, sandbox, text};

/// From this size on, the 15 digits that a float is sure of no longer reach the cents.
const LARGE: f64 = 1e13;

/// Whether a computed number is too large for the digits that are shown of it.
pub(super) fn loses_digits(float: f64) -> bool {
    float.abs() >= LARGE && denoised(float) != float.to_string()
}

/// A column of the result.
pub(super) struct OutputColumn<'a> {
    name: String,
    unit: Unit,
    /// The column whose own values these are, if they are not computed.
    origin: Option<&'a Source>,
    /// The origin's spellings, which are gathered only if a float comes out.
    spellings: OnceCell<HashMap<u64, String>>,
}

pub(super) fn describe<'a>(
    prepared: &rusqlite::Statement<'_>,
    statement: &Statement<'_>,
    sources: &'a Sources,
) -> Vec<OutputColumn<'a>> {
    let derived_items = statement.derived_items();
    let mut columns = Vec::new();
    for (index, metadata) in prepared.columns_with_metadata().enumerate() {
        // In a UNION, SQLite names the origin of only one of the SELECTs.
        let passed_through = sources.columns.iter().find(|source| {
            !statement.is_compound()
                && metadata.table_name() == Some(&source.table_name)
                && metadata.origin_name() == Some(&source.name)
        });
        let derived = derived_items.get(index).and_then(Option::as_ref);
        let made_from = derived.and_then(|derived| {
            let is_named = |source: &&Source| source.name.eq_ignore_ascii_case(&derived.column);
            sources.columns.iter().filter(is_named).exactly_one().ok()
        });
        let is_verbatim = derived.is_some_and(|derived| derived.is_verbatim);
        let source = passed_through.or(made_from);
        columns.push(OutputColumn {
            name: metadata.name().to_owned(),
            unit: source.map_or(Unit::Plain, |source| source.column.unit()),
            origin: if is_verbatim { source } else { passed_through },
            spellings: OnceCell::new(),
        });
    }
    columns
}

pub(super) struct Output<'a> {
    columns: Vec<OutputColumn<'a>>,
    /// The rows as JSON arrays, with commas between them.
    rows: String,
    row_count: usize,
    fingerprint: u64,
    has_lost_digits: bool,
}

impl<'a> Output<'a> {
    pub fn read(
        prepared: &mut rusqlite::Statement<'_>,
        columns: Vec<OutputColumn<'a>>,
    ) -> Result<Self, QueryError> {
        let mut output = Self {
            columns,
            rows: String::new(),
            row_count: 0,
            fingerprint: 0,
            has_lost_digits: false,
        };
        let mut hasher = DefaultHasher::new();
        let mut rows = prepared.query([])?;
        while let Some(row) = rows.next()? {
            output
                .rows
                .push_str(if output.rows.is_empty() { "[" } else { ",[" });
            for index in 0..output.columns.len() {
                if index > 0 {
                    output.rows.push(',');
                }
                let json = output.json(index, row.get_ref(index)?);
                output.rows.push_str(&json);
                limits::EVENT
                    .check(output.rows.len())
                    .map_err(QueryError::TooLarge)?;
            }
            output.rows.push(']');
            output.row_count += 1;
            hash_row(row, output.columns.len(), &mut hasher)?;
        }
        output.fingerprint = hasher.finish();
        Ok(output)
    }

    fn json(&mut self, index: usize, value: ValueRef<'_>) -> String {
        let column = &self.columns[index];
        match value {
            ValueRef::Null => "null".into(),
            ValueRef::Integer(whole) => whole.to_string(),
            ValueRef::Real(float) if !float.is_finite() => format!("\"{float}\""),
            ValueRef::Real(float) => {
                let Some(origin) = column.origin else {
                    self.has_lost_digits |= loses_digits(float);
                    return denoised(float);
                };
                let spellings = column.spellings.get_or_init(|| origin.spellings());
                match spellings.get(&float.to_bits()) {
                    Some(spelling) => spelling.clone(),
                    None => (float + 0.0).to_string(),
                }
            }
            ValueRef::Blob(bytes) => Value::from(text::count(bytes.len(), "byte")).to_string(),
            ValueRef::Text(bytes) => {
                let text = String::from_utf8_lossy(bytes);
                let is_number = column
                    .origin
                    .is_some_and(|origin| origin.held_as_text.contains(&*text));
                if is_number {
                    text.into_owned()
                } else {
                    Value::from(text).to_string()
                }
            }
        }
    }

    /// Whether some computed number is too large for the digits that are shown of it.
    pub fn has_lost_digits(&self) -> bool {
        self.has_lost_digits
    }

    /// Whether `sql` gives other values than these.
    pub fn differs_from(&self, database: &mut Connection, sql: &str) -> Result<bool, QueryError> {
        let mut prepared = sandbox::prepare(database, sql)?;
        let mut hasher = DefaultHasher::new();
        let mut rows = prepared.query([])?;
        let mut remaining = self.row_count;
        loop {
            match rows.next() {
                // An endless query may have been ended by a remainder that it dropped.
                Ok(Some(_)) if remaining == 0 => return Ok(true),
                Ok(Some(row)) => hash_row(row, self.columns.len(), &mut hasher)?,
                Ok(None) => return Ok(hasher.finish() != self.fingerprint),
                Err(error) if sandbox::is_interruption(&error) => return Err(error.into()),
                // It needed a whole number, as LIMIT does, and the query itself had one.
                Err(_) => return Ok(true),
            }
            remaining -= 1;
        }
    }

    pub fn into_json(self, notes: &[String], is_cut: bool) -> String {
        let columns: Vec<Value> = self
            .columns
            .iter()
            .map(|column| match column.unit.symbol() {
                "" => json!(column.name),
                unit => json!({ "name": column.name, "unit": unit }),
            })
            .collect();
        format!(
            r#"{{"columns":{},"possiblyCut":{is_cut},"notes":{},"rows":[{}]}}"#,
            json!(columns),
            json!(notes),
            self.rows
        )
    }
}

/// Hashes a row so that `3` and `3.0` are the same.
fn hash_row(row: &Row<'_>, columns: usize, hasher: &mut impl Hasher) -> rusqlite::Result<()> {
    for index in 0..columns {
        match row.get_ref(index)? {
            ValueRef::Null => 0_u8.hash(hasher),
            ValueRef::Integer(whole) => (whole as f64).to_bits().hash(hasher),
            ValueRef::Real(float) => (float + 0.0).to_bits().hash(hasher),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => bytes.hash(hasher),
        }
    }
    Ok(())
}
