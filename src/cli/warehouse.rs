//! The commands that call BigQuery: `fetch` and `bigquery`.

use serde_json::json;

use super::arguments::{BigQuery, Fetch, Target};
use super::console::{self, note};
use super::exit::{Exit, usage};
use super::runner::Runner;
use super::turn::{last_thread, new_job, typed_or_piped};
use crate::bigquery::QueryRequest;
use crate::conversation::{Kind, Question};
use crate::workspace::Workspace;

pub async fn fetch(workspace: &Workspace, fetch: Fetch) -> anyhow::Result<Exit> {
    fetch.delivery.check().map_err(usage)?;
    let mut context = Target::from_context(Some(fetch.context))
        .context(workspace)
        .await?;
    let text = match (fetch.turn, fetch.result) {
        (Some(turn), Some(result)) => format!("/fetch {turn}:{result}"),
        (Some(turn), None) => format!("/fetch {turn}"),
        (None, _) => "/fetch".into(),
    };
    let thread = last_thread(workspace, &context).await?;
    let job = new_job(&mut context, Question::new(Kind::Sql, text, thread));
    Runner::new(workspace, &fetch.delivery).deliver(job).await
}

pub async fn query(workspace: &Workspace, query: BigQuery) -> anyhow::Result<Exit> {
    query.delivery.check().map_err(usage)?;
    let mut context = Target::from_context(Some(query.context))
        .context(workspace)
        .await?;
    let sql = typed_or_piped(query.query).map_err(usage)?;
    // The cap is spelt out before a comment, so that one which reads like the flag cannot set it.
    let usual_cap = workspace.settings().warehouse.cap();
    let request = QueryRequest {
        max_bytes: query
            .max_bytes
            .or(sql.starts_with("--").then_some(usual_cap)),
        sql: &sql,
    };
    if query.dry_run {
        let estimate = workspace.estimate(&context, request).await?;
        let bytes = estimate.facts.bytes_processed.map(|bytes| bytes.0);
        console::print_json(&json!({ "bytes": bytes, "statement": estimate.facts.statement }))?;
        if let Err(refusal) = estimate.check() {
            note(&refusal.message);
        }
        return Ok(Exit::Done);
    }

    let text = format!("/bigquery {request}");
    // To give the command is to say yes.
    workspace.approve_query(context.context_id(), text.clone());
    let thread = last_thread(workspace, &context).await?;
    let job = new_job(&mut context, Question::new(Kind::Sql, text, thread));
    Runner::new(workspace, &query.delivery).deliver(job).await
}
