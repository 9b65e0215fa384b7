//! Read-only SQL over tables, in SQLite's dialect, with a note wherever that would surprise.

mod aggregates;
mod dates;
mod expression;
mod functions;
mod notes;
mod output;
mod sources;
mod statement;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) use expression::{ExpressionError, compute, runnable_expression};
pub(crate) use functions::function_names;
use rusqlite::Connection;

use self::output::Output;
use self::sources::Sources;
use self::statement::Statement;
use super::Table;
use crate::limits::Limit;
use crate::sandbox::{self, SqlError};

/// How many of SQLite's instructions run between two looks at whether to stop.
const STOP_INTERVAL: i32 = 1000;

#[derive(Debug, thiserror::Error)]
pub(crate) enum QueryError {
    #[error(transparent)]
    Sql(#[from] SqlError),
    #[error("cannot query {table}: {cause}")]
    Unusable { table: String, cause: SqlError },
    #[error("the result is {0}; add a LIMIT")]
    TooLarge(Limit),
}

impl From<rusqlite::Error> for QueryError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sql(error.into())
    }
}

/// An empty database that has our functions.
fn open() -> rusqlite::Result<Connection> {
    let database = Connection::open_in_memory()?;
    functions::register(&database)?;
    aggregates::register(&database)?;
    Ok(database)
}

/// Runs `sql` over `tables` until it ends or `should_stop` says so.
///
/// The result is JSON that [`Table::from_json`] reads, since that is how it is saved.
pub(crate) fn run(
    sql: &str,
    tables: &BTreeMap<String, Arc<Table>>,
    should_stop: impl FnMut() -> bool + Send + 'static,
) -> Result<String, QueryError> {
    let statement = Statement::new(sql);
    let sources = Sources::new(&statement, tables);
    let mut database = open()?;
    database.progress_handler(STOP_INTERVAL, Some(should_stop))?;

    // Against empty tables, a mistake in the query shows before any row is copied.
    sources.create_empty(&database)?;
    let runnable = statement.runnable();
    let columns = output::describe(
        &sandbox::prepare(&mut database, &runnable)?,
        &statement,
        &sources,
    );
    sandbox::lift(&mut database)?;
    sources.fill(&database, statement.reads_rows_once(), None)?;

    let output = Output::read(&mut sandbox::prepare(&mut database, &runnable)?, columns)?;
    let mut notes = notes::before_running(&statement, &sources);
    if output.has_lost_digits() {
        notes.push(notes::LOST_DIGITS.into());
    }
    if let Some(exact) = statement.with_exact_division()
        && output.differs_from(&mut database, &exact)?
    {
        notes.insert(0, notes::WHOLE_DIVISION.into());
    }
    let is_cut = tables.iter().any(|(_, table)| table.possibly_cut);
    Ok(output.into_json(&notes, is_cut))
}
