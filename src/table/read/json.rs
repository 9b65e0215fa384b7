//! Reading the shapes in which agents put a table into JSON, a row at a time and digit for digit.

use std::borrow::Cow;
use std::collections::HashMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{ReadError, bigquery};
use crate::table::builder::MAX_COLUMNS;
use crate::table::{Builder, Cell, Table, Unit};
use crate::text;
use crate::text::json::{self, Members};

/// Members that hold the rows. `data` counts only beside a list of columns.
const ROW_KEYS: [&str; 2] = ["rows", "data"];
/// Members in which a tool's response or a structured answer wraps what it has to say.
const WRAPPER_KEYS: [&str; 10] = [
    "structuredContent",
    "result",
    "results",
    "records",
    "response",
    "data",
    "output",
    "content",
    "json",
    "text",
];
const MAX_WRAPPERS: usize = 4;
/// The other names are compared without their letter case, hyphens and underscores.
const SQL_KEYS: [&str; 5] = ["sql", "generatedsql", "sqlquery", "executedsql", "query"];
const CUT_KEYS: [&str; 6] = [
    "truncated",
    "istruncated",
    "possiblycut",
    "hasmore",
    "partial",
    "resultislikelytruncated",
];
const TOTAL_KEYS: [&str; 6] = [
    "totalrows",
    "totalrowcount",
    "totalcount",
    "rowcount",
    "numrows",
    "rowsreturned",
];
const NOTE_KEYS: [&str; 5] = ["warning", "warnings", "note", "notes", "error"];
/// Members that say nothing about the rows, or only that all went well.
const BOOKKEEPING_KEYS: [&str; 3] = ["kind", "etag", "jobcomplete"];
/// Other members are quoted in a note up to this many bytes, and shown as data past that.
const MAX_QUOTED: usize = 200;

/// A table in JSON, with what came beside its rows.
pub(crate) struct JsonTable {
    pub table: Table,
    pub sql: Option<String>,
    /// The JSON holds more than the table, its SQL and its notes say.
    pub has_more: bool,
    /// What a structured answer says in words.
    pub summary: Option<String>,
    /// It is a bare list of objects, and nothing beside it says that they are rows.
    pub is_bare: bool,
}

impl Table {
    /// An array of objects, `rows` with or without `columns`, or `schema.fields` with `data`.
    pub fn from_json(json: &str) -> Option<Self> {
        JsonTable::read(json).map(JsonTable::into_table)
    }
}

impl JsonTable {
    pub fn read(json: &str) -> Option<Self> {
        Self::read_strict(json).or_else(|| match json::quote_non_numbers(json) {
            Cow::Owned(valid) => Self::read_strict(&valid),
            Cow::Borrowed(_) => None,
        })
    }

    fn read_strict(json: &str) -> Option<Self> {
        if !json.trim_start().starts_with('[') {
            return Self::from_object(Members::parse(json)?);
        }
        let rows = json::elements(json)?;
        if rows.is_empty() || !rows.iter().all(|row| row.starts_with('{')) {
            return None;
        }
        let mut read = Self::bare(build(&[], &rows)?.finish());
        read.table.is_column_order_arbitrary = true;
        Some(read)
    }

    /// Like [`Self::read`], but it also looks inside wrappers, content blocks and strings.
    pub fn find(json: &str) -> Option<Self> {
        Self::find_within(json, MAX_WRAPPERS)
    }

    fn find_within(json: &str, wrappers: usize) -> Option<Self> {
        let json = json::unwrapped(json);
        if let Some(content) = content_block(&json) {
            return Self::find_within(content, wrappers.checked_sub(1)?);
        }
        if let Some(read) = Self::read(&json) {
            return Some(read);
        }
        let wrappers = wrappers.checked_sub(1)?;
        let mut members = Members::parse(&json)?;
        let (key, mut read) = WRAPPER_KEYS
            .into_iter()
            .find_map(|key| Some((key, Self::find_within(members.get(key)?, wrappers)?)))?;
        members.take(key);
        if key == "structuredContent" {
            // The Model Context Protocol sends the same again as text.
            members.take("content");
        }
        read.add_members(&members);
        read.is_bare &= read.sql.is_none();
        Some(read)
    }

    /// The table, with any summary among its notes.
    pub fn into_table(mut self) -> Table {
        self.table.notes.extend(self.summary);
        self.table
    }

    pub fn bare(table: Table) -> Self {
        Self {
            table,
            sql: None,
            has_more: false,
            summary: None,
            is_bare: true,
        }
    }

    fn from_object(mut members: Members<'_>) -> Option<Self> {
        let fields = Field::take_list(&mut members);
        let row_key = ROW_KEYS
            .into_iter()
            .find(|&key| members.get(key).is_some() && (key == "rows" || fields.is_some()))?;
        let rows = json::elements(members.take(row_key)?)?;
        let fields = fields.unwrap_or_default();

        let mut builder = if bigquery::is_row_format(&rows) {
            bigquery::build(&fields, &rows)?
        } else {
            build(&fields, &rows)?
        };
        for (index, field) in fields.iter().enumerate() {
            builder.declare_unit(index, Unit::from_symbol(&field.unit));
        }
        let mut read = Self::bare(builder.finish());
        read.table.is_column_order_arbitrary = fields.is_empty();
        read.is_bare = false;
        read.add_members(&members);
        Some(read)
    }

    /// Takes in what stands beside the rows, so that none of it is dropped.
    fn add_members(&mut self, members: &Members<'_>) {
        let mut is_cut = false;
        let mut others = Vec::new();
        for (name, value) in members.iter() {
            let key = name.to_lowercase().replace(['_', '-', ' '], "");
            let key = key.as_str();
            let string = json::string(value);
            if is_empty_or_routine(key, value) {
                continue;
            }
            if CUT_KEYS.contains(&key) && matches!(value, "true" | "false") {
                is_cut |= value == "true";
            } else if matches!(key, "pagetoken" | "nextpagetoken") {
                is_cut = true;
            } else if TOTAL_KEYS.contains(&key)
                && let Some(total) = row_count(string.as_deref().unwrap_or(value))
            {
                if total > self.table.total_rows.unwrap_or(0) && total >= self.table.rows as u64 {
                    self.table.set_total_rows(total);
                }
            } else if SQL_KEYS.contains(&key)
                && self.sql.is_none()
                && let Some(sql) = string
                    .as_ref()
                    .filter(|sql| key != "query" || text::sql::is_query(sql))
            {
                self.sql = Some(sql.to_string());
            } else if key == "summary"
                && let Some(summary) = &string
            {
                match rows_in_summary(summary) {
                    Some(total) => self.table.set_total_rows(total.max(self.table.rows as u64)),
                    None => self.summary = Some(summary.to_string()),
                }
            } else if NOTE_KEYS.contains(&key)
                && let Some(notes) = strings(value)
            {
                self.table.caveats.extend(notes);
            } else {
                others.push(format!("{name}: {}", json::compact(value)));
            }
        }
        if is_cut {
            // Beside a cut mark, a count that equals the rows is only the count of those sent.
            self.table.possibly_cut = true;
            let rows = self.table.rows as u64;
            self.table.total_rows.take_if(|total| *total == rows);
        }
        self.table.note_caveats();
        let others = others.join(", ");
        if others.len() > MAX_QUOTED {
            self.has_more = true;
        } else if !others.is_empty() {
            self.table
                .notes
                .push(format!("Sent with the rows: {others}."));
        }
    }
}

/// What a list of one content block holds, such as `[{"type": "text", "text": "…"}]`.
pub(crate) fn content_block(json: &str) -> Option<&str> {
    if !json.starts_with('[') {
        return None;
    }
    let [block] = json::elements(json)?[..] else {
        return None;
    };
    let mut block = Members::parse(block)?;
    let has_type = block.take("type").is_some();
    let content = block
        .take("json")
        .or_else(|| block.take("text").filter(|_| has_type))?;
    block
        .iter()
        .all(|(_, value)| value == "null")
        .then_some(content)
}

/// The number in `Showing all 4 rows.` or `Showing the first 50 of 120 total rows.`
fn rows_in_summary(summary: &str) -> Option<u64> {
    let counted = summary.strip_prefix("Showing ")?.strip_suffix(" rows.")?;
    let counted = counted.strip_suffix(" total").unwrap_or(counted);
    row_count(counted.rsplit(' ').next()?)
}

fn is_empty_or_routine(key: &str, value: &str) -> bool {
    let is_success = ["true", "\"success\"", "\"ok\"", "\"done\""]
        .iter()
        .any(|word| value.eq_ignore_ascii_case(word));
    matches!(value, "null" | "\"\"" | "[]" | "{}")
        || BOOKKEEPING_KEYS.contains(&key)
        || (key == "iserror" && value == "false")
        || (matches!(key, "status" | "success" | "ok") && is_success)
}

/// Through protobuf, 52 becomes `52.0`.
fn row_count(digits: &str) -> Option<u64> {
    digits.strip_suffix(".0").unwrap_or(digits).parse().ok()
}

/// A string, or a list of them.
fn strings(json: &str) -> Option<Vec<String>> {
    match json::string(json) {
        Some(only) => Some(vec![only.into_owned()]),
        None => serde_json::from_str(json).ok(),
    }
}

/// A column as a schema describes it.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Field {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: serde_json::Value,
    pub mode: String,
    pub fields: Vec<Field>,
    /// `%` or a currency, which askgrid saves with a local result.
    unit: String,
}

impl Field {
    fn take_list(members: &mut Members<'_>) -> Option<Vec<Self>> {
        #[derive(Deserialize)]
        struct Schema<'a> {
            #[serde(borrow)]
            fields: &'a RawValue,
        }
        let listed = ["columns", "headers"]
            .into_iter()
            .find_map(|key| Some((key, json::elements(members.get(key)?)?)));
        let (key, fields) = listed.or_else(|| {
            let schema: Schema<'_> = serde_json::from_str(members.get("schema")?).ok()?;
            Some(("schema", json::elements(schema.fields.get())?))
        })?;
        members.take(key);
        Some(fields.into_iter().map(Self::read).collect())
    }

    fn read(json: &str) -> Self {
        let name = match json::string(json) {
            Some(name) => name,
            None => match serde_json::from_str(json) {
                Ok(field) => return field,
                Err(_) => Members::parse(json)
                    .and_then(|members| json::string(members.get("name")?))
                    .unwrap_or_default(),
            },
        };
        Self {
            name: name.into_owned(),
            ..Self::default()
        }
    }
}

pub(crate) fn json_lines(text: &str) -> Result<Table, ReadError> {
    let text = json::quote_non_numbers(text);
    let mut rows = Vec::new();
    let mut skipped = Vec::new();
    for (index, line) in text.lines().map(str::trim).enumerate() {
        if Members::parse(line).is_some() {
            rows.push(line);
        } else if !line.is_empty() {
            skipped.push(index + 1);
        }
    }
    if rows.is_empty() {
        return Err(ReadError::NotJsonLines);
    }
    let mut table = build(&[], &rows).ok_or(ReadError::TooManyCells)?.finish();
    if let Some(first) = skipped.first() {
        table.notes.push(format!(
            "Skipped {} with no JSON object, first line {first}.",
            text::count(skipped.len(), "line")
        ));
    }
    Ok(table)
}

/// Nothing if some row is neither an array nor an object, or has too many members.
fn build(fields: &[Field], rows: &[&str]) -> Option<Builder> {
    let mut builder = Builder::new(fields.iter().map(|field| &field.name));
    let mut width = fields.len();
    let mut indexes: HashMap<String, usize> = fields
        .iter()
        .map(|field| field.name.clone())
        .zip(0..)
        .collect();
    for row in rows {
        if row.starts_with('[') {
            push_values(&mut builder, &json::elements(row)?);
            continue;
        }
        let mut values = vec!["null"; width];
        for (name, value) in Members::parse(row)?.iter() {
            if let Some(&index) = indexes.get(name) {
                values[index] = value;
            } else if width == MAX_COLUMNS {
                return None;
            } else {
                builder.add_column(name);
                indexes.insert(name.to_owned(), width);
                values.push(value);
                width += 1;
            }
        }
        push_values(&mut builder, &values);
    }
    Some(builder)
}

/// Adds a row of values that are each the text of some JSON.
pub(super) fn push_values(builder: &mut Builder, values: &[impl AsRef<str>]) {
    let values = values.iter().map(AsRef::as_ref);
    let texts: Vec<Cow<'_, str>> = values
        .clone()
        .map(|json| json::string(json).unwrap_or_else(|| json::compact(json)))
        .collect();
    builder.push(values.zip(&texts).map(|(json, text)| match json {
        "null" => Cell::Null,
        "true" | "false" => Cell::Boolean(json == "true"),
        // A string that could not be read, such as half a surrogate pair, stays as it came.
        _ if json.starts_with(['[', '{']) || (json.starts_with('"') && json == text) => {
            Cell::Json(text)
        }
        _ if json.starts_with('"') => Cell::Text(text),
        _ => Cell::Number(text),
    }));
}
