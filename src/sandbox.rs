//! Running SQL that a person typed, with leave to read and nothing else.

use anyhow::{anyhow, ensure};
use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode, Statement};

use crate::limits;

const ONLY_READS: &str = "only a SELECT can run here";

/// Prepares one statement. From then on `database` refuses writes, pragmas and attached files.
pub fn prepare<'a>(database: &'a mut Connection, sql: &str) -> anyhow::Result<Statement<'a>> {
    database.authorizer(Some(|context: AuthContext<'_>| match context.action {
        AuthAction::Select
        | AuthAction::Read { .. }
        | AuthAction::Function { .. }
        | AuthAction::Recursive => Authorization::Allow,
        _ => Authorization::Deny,
    }))?;
    database.set_limit(
        Limit::SQLITE_LIMIT_LENGTH,
        i32::try_from(limits::EVENT.most())?,
    )?;
    // Otherwise a misspelt "column" is silently taken for a string.
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    let statement = database.prepare(sql).map_err(plain)?;
    ensure!(
        statement.column_count() > 0 && statement.readonly(),
        ONLY_READS
    );
    Ok(statement)
}

/// SQLite's own words, without the statement and the codes that come with them.
pub fn plain(error: rusqlite::Error) -> anyhow::Error {
    match error {
        rusqlite::Error::SqlInputError { msg, .. } => anyhow!(msg),
        rusqlite::Error::MultipleStatement => anyhow!("only one statement can run at a time"),
        denied
            if denied.sqlite_error_code() == Some(ErrorCode::AuthorizationForStatementDenied) =>
        {
            anyhow!(ONLY_READS)
        }
        other => anyhow!(other.to_string()),
    }
}
