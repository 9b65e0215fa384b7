//! The turns that are answered on this machine: local queries and loaded files.

use tokio_util::sync::CancellationToken;

use super::journal::Journal;
use super::{Workspace, compute};
use crate::artifact::local;
use crate::conversation::{ContextId, Failure, Fault, Kind, LocalResult, TurnRecord};
use crate::table::Table;
use crate::{files, limits, text};

impl Workspace {
    /// Records the one result that answers a local turn.
    pub(super) async fn answer_locally(
        &self,
        context: &ContextId,
        journal: &mut Journal<'_>,
        stop: &CancellationToken,
    ) -> Result<(), Failure> {
        let question = journal.fold.question();
        let outcome = if question.kind == Kind::Sql {
            match self.query(context, &question.text, stop).await {
                Ok(result) => Ok((result, None)),
                Err(error) => Err(format!("The query failed: {error:#}")),
            }
        } else {
            match load(&question.text).await {
                Ok((result, table)) => Ok((result, Some(table))),
                Err(error) => Err(text::sentence(&error)),
            }
        };
        match outcome {
            _ if stop.is_cancelled() => journal.record(TurnRecord::Stopped(String::new())),
            Ok((result, table)) => journal.record_local(result, table),
            Err(message) => return Err(Failure::new(Fault::Other, message, "")),
        }
        Ok(())
    }

    async fn query(
        &self,
        context: &ContextId,
        sql: &str,
        stop: &CancellationToken,
    ) -> anyhow::Result<LocalResult> {
        let tables = self.tables_for(context, sql).await?;
        let sql = sql.to_owned();
        let stop = stop.clone();
        let stopped = stop.clone();
        let query = compute(move || local::run_query(&tables, &sql, move || stop.is_cancelled()));
        // SQLite cannot be interrupted inside one function, so such a query is left to its thread.
        let outcome = stopped.run_until_cancelled(query).await;
        outcome.unwrap_or_else(|| Err(anyhow::anyhow!("it was stopped")))
    }
}

async fn load(typed: &str) -> anyhow::Result<(LocalResult, Table)> {
    let request = local::LoadRequest::parse(typed);
    let path = files::expand(&request.path);
    compute(move || {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let bytes = files::read(&path, limits::LOAD)?;
        local::load_file(&name, bytes.into(), request.options)
    })
    .await
}
