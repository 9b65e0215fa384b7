//! The flight sample, and running a query on it.

use std::io::Read;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::anyhow;
use itertools::Itertools;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, params_from_iter};
use serde_json::Value;

use crate::sandbox;

/// As many as Google returns from a database.
pub const MOST_ROWS: usize = 1000;
const MOST_BYTES: usize = 3 << 20;
const MOST_TIME: Duration = Duration::from_secs(5);

pub const AIRLINES: &str = include_str!("../../assets/airlines.csv");

static DATABASE: LazyLock<anyhow::Result<Mutex<Connection>>> = LazyLock::new(|| {
    let database = Connection::open_in_memory()?;
    database.execute_batch(
        "CREATE TABLE airlines (carrier TEXT PRIMARY KEY, name TEXT);
         CREATE TABLE flights (
             date TEXT, carrier TEXT, origin TEXT, dest TEXT, hour INT, dep_delay INT, arr_delay INT, distance INT
         );
         BEGIN",
    )?;
    let mut flights =
        flate2::read::GzDecoder::new(&include_bytes!("../../assets/flights.csv.gz")[..]);
    for (sql, rows) in [
        (
            "INSERT INTO airlines VALUES (?, ?)",
            &mut AIRLINES.as_bytes() as &mut dyn Read,
        ),
        (
            "INSERT INTO flights VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            &mut flights,
        ),
    ] {
        let mut insert = database.prepare(sql)?;
        for record in csv::Reader::from_reader(rows).records() {
            insert.execute(params_from_iter(
                record?
                    .iter()
                    .map(|cell| Some(cell).filter(|cell| !cell.is_empty())),
            ))?;
        }
    }
    database.execute_batch("COMMIT")?;
    Ok(Mutex::new(database))
});

pub struct Rows {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
}

/// Runs a SELECT until it ends, takes too long, or `is_abandoned`.
pub fn query(sql: &str, is_abandoned: impl Fn() -> bool + Send + 'static) -> anyhow::Result<Rows> {
    let mut database = DATABASE
        .as_ref()
        .map_err(|error| anyhow!("{error}"))?
        .lock()
        .unwrap_or_else(PoisonError::into_inner);
    let deadline = Instant::now() + MOST_TIME;
    database.progress_handler(
        1000,
        Some(move || Instant::now() > deadline || is_abandoned()),
    )?;
    let outcome = select(&mut database, sql);
    database.progress_handler(0, None::<fn() -> bool>)?;
    outcome.map_err(|error| {
        match error
            .downcast_ref()
            .and_then(rusqlite::Error::sqlite_error_code)
        {
            Some(ErrorCode::OperationInterrupted) => {
                anyhow!("it ran for more than {} s", MOST_TIME.as_secs())
            }
            _ => error,
        }
    })
}

fn select(database: &mut Connection, sql: &str) -> anyhow::Result<Rows> {
    let mut statement = sandbox::prepare(database, sql)?;
    let columns: Vec<String> = statement.column_names().map(str::to_owned).collect();
    let mut size = 0;
    let mut value = |value: ValueRef<'_>| match value {
        ValueRef::Null => Ok(Value::Null),
        ValueRef::Integer(whole) => Ok(whole.into()),
        ValueRef::Real(float) => Ok(float.into()),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
            size += bytes.len();
            anyhow::ensure!(size <= MOST_BYTES, "its result is over 3 MB");
            Ok(String::from_utf8_lossy(bytes).into())
        }
    };
    let rows = statement.query_and_then([], |row| {
        (0..columns.len())
            .map(|at| value(row.get_ref(at)?))
            .collect()
    })?;
    let rows = rows.take(MOST_ROWS).try_collect()?;
    Ok(Rows { columns, rows })
}
