//! Running SQL that a person typed, with leave to read and nothing else.

use anyhow::{anyhow, ensure};
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode, Statement};

use crate::limits;

const ONLY_READS: &str = "only a SELECT can run here";

/// Prepares one statement. From then on `database` refuses writes, pragmas and attached files.
pub fn prepare<'a>(database: &'a mut Connection, sql: &str) -> anyhow::Result<Statement<'a>> {
    database.authorizer(Some(|context: AuthContext<'_>| match context.action {
        AuthAction::Select | AuthAction::Read { .. } | AuthAction::Function { .. } | AuthAction::Recursive => {
            Authorization::Allow
        }
        _ => Authorization::Deny,
    }))?;
    database.set_limit(Limit::SQLITE_LIMIT_LENGTH, i32::try_from(limits::EVENT.most())?)?;
    let statement = database.prepare(sql).map_err(|error| match error {
        rusqlite::Error::SqlInputError { msg, .. } => anyhow!(msg),
        denied if denied.sqlite_error_code() == Some(ErrorCode::AuthorizationForStatementDenied) => anyhow!(ONLY_READS),
        other => anyhow!(other.to_string()),
    })?;
    ensure!(statement.column_count() > 0 && statement.readonly(), ONLY_READS);
    Ok(statement)
}
