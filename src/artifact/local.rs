//! Read-only SQL over the tables of a context, and files that the user loads into one.
//!
//! Both answer with an event, as an agent would, so their outcome is saved and shown like any other.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use itertools::Itertools;
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, params_from_iter};
use serde_json::json;

use super::table::{Builder, Cell, Column, Kind};
use super::{Table, Turn};
use crate::a2a::Dialect;
use crate::conversation::Record;
use crate::{limits, sandbox, text};

/// A result's names in SQL: its own, which the newest of that name has, and one with its turn's number.
pub fn names(result_name: &str, turn_index: usize) -> [String; 2] {
    [result_name.to_owned(), format!("{result_name}_t{}", turn_index + 1)]
}

/// Runs `sql` over the tables of `turns`, until it ends or `should_stop` says so.
pub fn query(
    turns: impl Iterator<Item = Turn>,
    sql: &str,
    should_stop: impl FnMut() -> bool + Send + 'static,
) -> anyhow::Result<Record> {
    let mut named: HashMap<String, Arc<Table>> = HashMap::new();
    let mut available = Vec::new();
    for (index, turn) in turns.enumerate() {
        for result in turn.results() {
            let Some(table) = result.table.as_ref().filter(|table| !table.columns().is_empty()) else { continue };
            available.push(result.name.clone());
            let mentioned = names(&result.name, index).into_iter().filter(|name| mentions(sql, name));
            named.extend(mentioned.map(|name| (name.to_lowercase(), table.clone())));
        }
    }
    let mut database = Connection::open_in_memory()?;
    database.progress_handler(1000, Some(should_stop))?;
    let mut spellings = Spellings::default();
    for (name, table) in &named {
        load(&mut database, name, table, &mut spellings)?;
    }
    let table = select(&mut database, sql, &spellings).map_err(|error| match error.to_string() {
        cause if cause.starts_with("no such table") && available.is_empty() => {
            anyhow::anyhow!("{cause}. This context has no tables yet.")
        }
        cause if cause.starts_with("no such table") => {
            anyhow::anyhow!("{cause}. This context has {}.", available.iter().rev().unique().take(30).join(", "))
        }
        cause => anyhow::anyhow!(cause),
    })?;
    let rows = serde_json::to_string(&table.rows())?;
    let (columns, is_cut) = (json!(table.names().collect::<Vec<_>>()), named.values().any(|table| table.possibly_cut));
    let data = format!(r#"{{"data":{{"columns":{columns},"possiblyCut":{is_cut},"rows":{rows}}}}}"#);
    Ok(completed("local", &format!("{},{data}", json!({ "text": sql, "mediaType": "text/x-sql" }))))
}

/// The record of a file loaded as a table. It holds the file's own bytes.
pub fn file(name: &str, bytes: &[u8]) -> anyhow::Result<Record> {
    let (text, _, had_errors) = encoding_rs::UTF_8.decode(bytes);
    ensure!(!had_errors && !text.contains('\0'), "{name} is not UTF-8 text. In a spreadsheet, save it as “CSV UTF-8”.");
    let extension = name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    let (media_type, table) = match extension.as_str() {
        "json" => ("application/json", Table::from_json(&text).ok_or_else(|| "it is no array of objects".into())),
        "jsonl" | "ndjson" => ("application/jsonl", Table::from_json_lines(&text)),
        _ => ("text/csv", Table::from_delimited(&text)),
    };
    if let Err(cause) = table {
        bail!("{name} cannot be read as a table: {cause}.");
    }
    Ok(completed(
        "file",
        &json!({ "raw": STANDARD.encode(bytes), "filename": name, "mediaType": media_type }).to_string(),
    ))
}

fn completed(name: &str, parts: &str) -> Record {
    let artifact = format!(r#"{{"artifactId":"{name}","name":"{name}","parts":[{parts}]}}"#);
    let text = format!(r#"{{"task":{{"status":{{"state":"TASK_STATE_COMPLETED"}},"artifacts":[{artifact}]}}}}"#);
    Record::Event { dialect: Dialect::Rest10, text: text.into() }
}

fn mentions(sql: &str, name: &str) -> bool {
    let (sql, name) = (sql.to_lowercase(), name.to_lowercase());
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    sql.match_indices(&name)
        .any(|(at, _)| !sql[..at].ends_with(is_word) && !sql[at + name.len()..].starts_with(is_word))
}

/// How the numbers that SQLite respells, or can hold only as text, were written. Keyed by column name
/// and SQLite's spelling, so that a value which passes through a query comes out with its own digits.
#[derive(Default)]
struct Spellings(HashMap<String, HashMap<String, String>>);

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\"").replace('\0', ""))
}

/// Creates `table` in `database`. Its columns have no declared type, so SQLite converts nothing.
fn load(database: &mut Connection, name: &str, table: &Table, spellings: &mut Spellings) -> anyhow::Result<()> {
    let transaction = database.transaction()?;
    let (name, columns) = (quoted(name), table.unique_names().iter().map(|name| quoted(name)).join(", "));
    transaction
        .execute(&format!("CREATE TABLE {name} ({columns})"), [])
        .with_context(|| format!("cannot query {name}"))?;
    let mut insert =
        transaction.prepare(&format!("INSERT INTO {name} VALUES ({})", table.names().map(|_| "?").join(",")))?;
    for row in 0..table.len() {
        let values = table.columns().iter().map(|column| ToSqlOutput::Borrowed(value(column, row, spellings)));
        insert.execute(params_from_iter(values))?;
    }
    drop(insert);
    Ok(transaction.commit()?)
}

fn value<'a>(column: &'a Column, row: usize, spellings: &mut Spellings) -> ValueRef<'a> {
    let cell = column.cell(row);
    let text = cell.text();
    match cell {
        Cell::Null => return ValueRef::Null,
        Cell::Boolean(truth) => return ValueRef::Integer(truth.into()),
        Cell::Number(_) => {}
        Cell::Text(_) if column.kind() == Kind::Number => {}
        Cell::Text(_) | Cell::Json(_) => return ValueRef::Text(text.as_bytes()),
    }
    if let Ok(whole) = text.parse() {
        return ValueRef::Integer(whole);
    }
    let bare = if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text };
    let float =
        cell.float().filter(|float| text.contains(['e', 'E']) || (text.contains('.') && float.to_string() == bare));
    let spelt = float.map_or_else(|| text.to_owned(), |float| float.to_string());
    if float.is_none() || spelt != text {
        spellings.0.entry(column.name().to_owned()).or_default().insert(spelt, text.to_owned());
    }
    float.map_or(ValueRef::Text(text.as_bytes()), ValueRef::Real)
}

fn select(database: &mut Connection, sql: &str, spellings: &Spellings) -> anyhow::Result<Table> {
    let mut statement = sandbox::prepare(database, sql)?;
    let names: Vec<String> = statement.column_names().into_iter().map(str::to_owned).collect();
    let mut builder = Builder::new(&names);
    let (mut rows, mut size) = (statement.query([])?, 0);
    while let Some(row) = rows.next()? {
        let spell = |(at, name): (usize, &String)| -> rusqlite::Result<_> {
            let (is_number, text) = match row.get_ref(at)? {
                ValueRef::Null => return Ok(None),
                ValueRef::Integer(whole) => (true, whole.to_string()),
                ValueRef::Real(float) => (float.is_finite(), float.to_string()),
                ValueRef::Text(bytes) => (false, String::from_utf8_lossy(bytes).into_owned()),
                ValueRef::Blob(bytes) => (false, text::count(bytes.len(), "byte")),
            };
            let original = spellings.0.get(name).and_then(|column| column.get(&text));
            Ok(Some(original.map_or((is_number, text), |original| (true, original.clone()))))
        };
        let values: Vec<_> = names.iter().enumerate().map(spell).try_collect()?;
        size += values.iter().map(|value| value.as_ref().map_or(0, |(_, text)| text.len()) + 3).sum::<usize>();
        limits::EVENT.check(size).map_err(|limit| anyhow::anyhow!("the result is {limit}; add a LIMIT"))?;
        builder.push(values.iter().map(|value| match value {
            None => Cell::Null,
            Some((true, digits)) => Cell::Number(digits),
            Some((false, text)) => Cell::Text(text),
        }));
    }
    Ok(builder.finish())
}
