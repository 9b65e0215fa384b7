//! The flight sample, and running a query on it.

use std::io::Read;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{anyhow, ensure};
use flate2::read::GzDecoder;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, params_from_iter};
use serde_json::Value;

use crate::sandbox;

/// As many as Google returns from a database.
pub const MAX_ROWS: usize = 1000;
const MAX_BYTES: usize = 3 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(5);
/// How many of SQLite's instructions run between two checks of the time.
const CHECK_INTERVAL: i32 = 1000;

pub const AIRLINES: &str = include_str!("../../assets/airlines.csv");
const FLIGHTS: &[u8] = include_bytes!("../../assets/flights.csv.gz");

const SCHEMA: &str = "
    CREATE TABLE airlines (carrier TEXT PRIMARY KEY, name TEXT);
    CREATE TABLE flights (
        date TEXT, carrier TEXT, origin TEXT, dest TEXT,
        hour INT, dep_delay INT, arr_delay INT, distance INT
    );
";

static DATABASE: LazyLock<anyhow::Result<Mutex<Connection>>> =
    LazyLock::new(|| load_sample().map(Mutex::new));

pub struct Rows {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
}

pub fn cell_text(value: &Value) -> String {
    match value {
        Value::Null => "NULL".into(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn load_sample() -> anyhow::Result<Connection> {
    let mut database = Connection::open_in_memory()?;
    let transaction = database.transaction()?;
    transaction.execute_batch(SCHEMA)?;
    insert_csv(
        &transaction,
        "INSERT INTO airlines VALUES (?, ?)",
        AIRLINES.as_bytes(),
    )?;
    insert_csv(
        &transaction,
        "INSERT INTO flights VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        GzDecoder::new(FLIGHTS),
    )?;
    transaction.commit()?;
    Ok(database)
}

/// Runs `insert` for each row of `csv`, in which an empty cell is null.
fn insert_csv(database: &Connection, insert: &str, csv: impl Read) -> anyhow::Result<()> {
    let mut insert = database.prepare(insert)?;
    for record in csv::Reader::from_reader(csv).records() {
        let record = record?;
        let cells = record
            .iter()
            .map(|cell| if cell.is_empty() { None } else { Some(cell) });
        insert.execute(params_from_iter(cells))?;
    }
    Ok(())
}

/// Runs a SELECT until it ends, takes too long, or `is_abandoned`.
pub fn query(sql: &str, is_abandoned: impl Fn() -> bool + Send + 'static) -> anyhow::Result<Rows> {
    let database = DATABASE.as_ref().map_err(|error| anyhow!("{error}"))?;
    let mut database = database.lock().unwrap_or_else(PoisonError::into_inner);

    let deadline = Instant::now() + TIME_LIMIT;
    let should_stop = move || Instant::now() > deadline || is_abandoned();
    database.progress_handler(CHECK_INTERVAL, Some(should_stop))?;
    let outcome = select(&mut database, sql);
    database.progress_handler(0, None::<fn() -> bool>)?;

    match outcome {
        Err(error) if is_interruption(&error) => {
            Err(anyhow!("it ran for more than {} s", TIME_LIMIT.as_secs()))
        }
        outcome => outcome,
    }
}

fn is_interruption(error: &anyhow::Error) -> bool {
    let code = error
        .downcast_ref()
        .and_then(rusqlite::Error::sqlite_error_code);
    code == Some(ErrorCode::OperationInterrupted)
}

fn select(database: &mut Connection, sql: &str) -> anyhow::Result<Rows> {
    let mut statement = sandbox::prepare(database, sql)?;
    let columns: Vec<String> = statement.column_names().map(str::to_owned).collect();
    let mut cursor = statement.query([])?;
    let mut rows = Vec::new();
    let mut size = 0;
    while rows.len() < MAX_ROWS
        && let Some(row) = cursor.next()?
    {
        let mut values = Vec::new();
        for column in 0..columns.len() {
            values.push(match row.get_ref(column)? {
                ValueRef::Null => Value::Null,
                ValueRef::Integer(whole) => whole.into(),
                ValueRef::Real(float) => float.into(),
                ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
                    size += bytes.len();
                    ensure!(size <= MAX_BYTES, "its result is over 3 MB");
                    String::from_utf8_lossy(bytes).into()
                }
            });
        }
        rows.push(values);
    }
    Ok(Rows { columns, rows })
}
