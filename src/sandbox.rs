//! Running SQL that a person typed, with leave to read and nothing else.

use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode, Statement};

use crate::limits;

/// Why a statement did not run, in SQLite's own words where it has any, without its codes.
#[derive(Debug, thiserror::Error)]
pub enum SqlError {
    #[error("only a SELECT can run here")]
    NotSelect,
    #[error("only one statement can run at a time")]
    SeveralStatements,
    #[error("no such table: {0}")]
    NoSuchTable(String),
    #[error("{0}")]
    Other(String),
}

impl From<rusqlite::Error> for SqlError {
    fn from(error: rusqlite::Error) -> Self {
        if error.sqlite_error_code() == Some(ErrorCode::AuthorizationForStatementDenied) {
            return Self::NotSelect;
        }
        let message = match error {
            rusqlite::Error::MultipleStatement => return Self::SeveralStatements,
            rusqlite::Error::SqlInputError { msg, .. } => msg,
            other => other.to_string(),
        };
        // SQLite has no code of its own for this.
        match message.strip_prefix("no such table: ") {
            Some(name) => Self::NoSuchTable(name.to_owned()),
            None => Self::Other(message),
        }
    }
}

pub fn is_interruption(error: &rusqlite::Error) -> bool {
    error.sqlite_error_code() == Some(ErrorCode::OperationInterrupted)
}

/// Prepares one statement. From then on `database` refuses writes, pragmas and attached files.
pub fn prepare<'a>(database: &'a mut Connection, sql: &str) -> Result<Statement<'a>, SqlError> {
    database.authorizer(Some(allow_reading))?;
    let longest_value = i32::try_from(limits::EVENT.most()).unwrap_or(i32::MAX);
    database.set_limit(Limit::SQLITE_LIMIT_LENGTH, longest_value)?;
    // Otherwise a misspelt "column" is silently taken for a string.
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    let statement = database.prepare(sql)?;
    if statement.column_count() == 0 || !statement.readonly() {
        return Err(SqlError::NotSelect);
    }
    Ok(statement)
}

/// Lets our own statements write again, after a [`prepare`].
pub fn lift(database: &mut Connection) -> rusqlite::Result<()> {
    database.authorizer(None::<fn(AuthContext<'_>) -> Authorization>)
}

fn allow_reading(context: AuthContext<'_>) -> Authorization {
    match context.action {
        AuthAction::Select
        | AuthAction::Read { .. }
        | AuthAction::Function { .. }
        | AuthAction::Recursive => Authorization::Allow,
        _ => Authorization::Deny,
    }
}
