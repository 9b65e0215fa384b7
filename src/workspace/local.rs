//! The turns that are answered on this machine: local queries and loaded files.

use tokio_util::sync::CancellationToken;

use super::{Workspace, compute};
use crate::artifact::local;
use crate::conversation::{ContextId, Failure, Fault, Kind, LocalResult, Question, TurnRecord};
use crate::{files, limits, text};

impl Workspace {
    /// The one record that answers a local turn.
    pub(super) async fn answer_locally(
        &self,
        context: &ContextId,
        question: &Question,
        stop: &CancellationToken,
    ) -> Result<TurnRecord, Failure> {
        let outcome = if question.kind == Kind::Sql {
            let outcome = self.query(context, &question.text, stop).await;
            outcome.map_err(|error| format!("The query failed: {error:#}"))
        } else {
            let outcome = load(&question.text).await;
            outcome.map_err(|error| text::sentence(&error))
        };
        if stop.is_cancelled() {
            return Ok(TurnRecord::Stopped(String::new()));
        }
        match outcome {
            Ok(result) => Ok(TurnRecord::Local(result)),
            Err(message) => Err(Failure::new(Fault::Other, message, "")),
        }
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

async fn load(typed: &str) -> anyhow::Result<LocalResult> {
    let request = local::LoadRequest::parse(typed);
    let path = files::expand(&request.path);
    compute(move || {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let bytes = files::read(&path, limits::LOAD)?;
        local::load_file(&name, bytes.into(), request.options)
    })
    .await
}
