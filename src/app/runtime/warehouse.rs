//! The effects that ask BigQuery something, at no cost.

use std::sync::Arc;

use crate::app::composer::command::Command;
use crate::app::event::Event;
use crate::app::warehouse::DryRun;
use crate::bigquery::{JobReference, QueryRequest};
use crate::settings::AgentChoice;
use crate::store::ContextInfo;
use crate::workspace::Workspace;

pub async fn dry_run(
    workspace: Arc<Workspace>,
    context: ContextInfo,
    draft: String,
) -> anyhow::Result<Option<Event>> {
    let Command::BigQuery(arguments) = Command::parse(&draft) else {
        return Ok(None);
    };
    let outcome = match QueryRequest::parse(arguments) {
        Ok(request) => workspace.estimate(&context, request).await,
        Err(failure) => Err(failure),
    };
    Ok(Some(Event::DryRun(Box::new(DryRun {
        context: context.context_id(),
        draft,
        outcome,
    }))))
}

pub async fn read_job(
    workspace: Arc<Workspace>,
    agent: AgentChoice,
    job: JobReference,
) -> anyhow::Result<Event> {
    let facts = workspace.job_facts(&agent, &job).await;
    Ok(Event::JobRead(job, facts.into()))
}
