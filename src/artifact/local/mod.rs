//! Read-only SQL over the tables of a context, and files that the user loads into one.

mod numbers;

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, anyhow, bail};
use itertools::Itertools;
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, params_from_iter};
use serde_json::json;

use self::numbers::Numbers;
use super::{Table, Turn};
use crate::a2a::Json;
use crate::conversation::{LocalResult, Record};
use crate::table::{Builder, Cell};
use crate::{files, limits, sandbox, text};

/// A result's names in SQL: its own, which the newest of that name has, and one with its turn's number.
pub fn names(result_name: &str, turn_index: usize) -> [String; 2] {
    [
        result_name.to_owned(),
        format!("{result_name}_t{}", turn_index + 1),
    ]
}

/// Runs `sql` over the tables of `turns`, until it ends or `should_stop` says so.
pub fn query(
    turns: impl Iterator<Item = Turn>,
    sql: &str,
    should_stop: impl FnMut() -> bool + Send + 'static,
) -> anyhow::Result<Record> {
    let mut tables = Tables::default();
    for (index, turn) in turns.enumerate() {
        for result in turn.results() {
            let Some(table) = &result.table else { continue };
            if table.columns().is_empty() {
                continue;
            }
            tables.available.push(result.name.clone());
            for name in names(&result.name, index) {
                if text::mentions(sql, &name) {
                    tables
                        .named
                        .insert(name.to_ascii_lowercase(), table.clone());
                }
            }
        }
    }
    run_query(&tables, sql, should_stop).map(Record::from)
}

/// What a query can read.
#[derive(Default)]
pub(crate) struct Tables {
    /// The tables that the query mentions, each under its name there in lower case.
    pub named: HashMap<String, Arc<Table>>,
    /// The names of all the context's tables, the oldest first.
    pub available: Vec<String>,
}

pub(crate) fn run_query(
    Tables { named, available }: &Tables,
    sql: &str,
    should_stop: impl FnMut() -> bool + Send + 'static,
) -> anyhow::Result<LocalResult> {
    let mut database = Connection::open_in_memory()?;
    database.progress_handler(1000, Some(should_stop))?;
    let numbers = Numbers::of(named.values().flat_map(|table| table.columns()));
    for (name, table) in named {
        load(&mut database, name, table, &numbers)
            .with_context(|| format!("cannot query {name}"))?;
    }
    let table = select(&mut database, sql, &numbers).map_err(|error| match error.to_string() {
        cause if !cause.starts_with("no such table") => anyhow!(cause),
        cause if available.is_empty() => anyhow!("{cause}. This context has no tables yet."),
        cause => anyhow!(
            "{cause}. This context has {}.",
            available.iter().rev().unique().take(30).join(", ")
        ),
    })?;
    let rows = serde_json::to_string(&table.rows())?;
    let (columns, is_cut) = (
        json!(table.names().collect::<Vec<_>>()),
        named.values().any(|table| table.possibly_cut),
    );
    let data = format!(r#"{{"columns":{columns},"possiblyCut":{is_cut},"rows":{rows}}}"#);
    Ok(LocalResult::Query {
        sql: sql.to_owned(),
        table: serde_json::from_str::<Json>(&data)?,
    })
}

/// The record of a file loaded as a table. It holds the file's own bytes.
pub fn file(name: &str, bytes: &[u8]) -> anyhow::Result<Record> {
    load_file(name, bytes).map(Record::from)
}

pub(crate) fn load_file(name: &str, bytes: &[u8]) -> anyhow::Result<LocalResult> {
    let text = files::decode(bytes, name)
        .map_err(|error| anyhow!("{error} (in a spreadsheet, “CSV UTF-8”)"))?;
    let extension = name
        .rsplit('.')
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    let (media_type, table) = match extension.as_str() {
        "json" => (
            "application/json",
            Table::from_json(&text).ok_or_else(|| "it is no array of objects".into()),
        ),
        "jsonl" | "ndjson" => ("application/jsonl", Table::from_json_lines(&text)),
        _ => ("text/csv", Table::from_delimited(&text)),
    };
    if let Err(cause) = table {
        bail!("{name} cannot be read as a table: {cause}.");
    }
    Ok(LocalResult::File {
        name: name.to_owned(),
        media_type: media_type.to_owned(),
        bytes: bytes.into(),
        encoding: None,
        sheet: None,
    })
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\"").replace('\0', ""))
}

/// Creates `table` in `database`. Its columns have no declared type, so SQLite converts nothing.
fn load(
    database: &mut Connection,
    name: &str,
    table: &Table,
    numbers: &Numbers<'_>,
) -> anyhow::Result<()> {
    let transaction = database.transaction()?;
    let (name, columns) = (
        quoted(name),
        table
            .unique_names()
            .iter()
            .map(|name| quoted(name))
            .join(", "),
    );
    transaction
        .execute(&format!("CREATE TABLE {name} ({columns})"), [])
        .map_err(sandbox::plain)?;
    let places = table.names().map(|_| "?").join(",");
    let mut insert = transaction.prepare(&format!("INSERT INTO {name} VALUES ({places})"))?;
    for row in 0..table.len() {
        let values = table
            .columns()
            .iter()
            .map(|column| ToSqlOutput::Borrowed(numbers.value(column, row)));
        insert
            .execute(params_from_iter(values))
            .map_err(sandbox::plain)?;
    }
    drop(insert);
    Ok(transaction.commit()?)
}

fn select(database: &mut Connection, sql: &str, numbers: &Numbers<'_>) -> anyhow::Result<Table> {
    let mut statement = sandbox::prepare(database, sql)?;
    let names: Vec<String> = statement.column_names().map(str::to_owned).collect();
    let mut builder = Builder::new(&names);
    let (mut rows, mut size) = (statement.query([])?, 0);
    while let Some(row) = rows.next()? {
        let spell = |(at, name): (usize, &String)| -> rusqlite::Result<_> {
            Ok(match row.get_ref(at)? {
                ValueRef::Null => None,
                ValueRef::Integer(whole) => Some((true, whole.to_string())),
                ValueRef::Real(float) => Some((float.is_finite(), numbers.spell(name, float))),
                ValueRef::Blob(bytes) => Some((false, text::count(bytes.len(), "byte"))),
                ValueRef::Text(bytes) => {
                    let text = String::from_utf8_lossy(bytes).into_owned();
                    Some((numbers.is_held_as_text(&text), text))
                }
            })
        };
        let values: Vec<_> = names.iter().enumerate().map(spell).try_collect()?;
        size += values
            .iter()
            .map(|value| value.as_ref().map_or(0, |(_, text)| text.len()) + 3)
            .sum::<usize>();
        limits::EVENT
            .check(size)
            .map_err(|limit| anyhow!("the result is {limit}; add a LIMIT"))?;
        builder.push(values.iter().map(|value| match value {
            None => Cell::Null,
            Some((true, digits)) => Cell::Number(digits),
            Some((false, text)) => Cell::Text(text),
        }));
    }
    Ok(builder.finish())
}
