//! `contexts delete`: one context, one of its turns, or several contexts once they have been seen.

use anyhow::anyhow;

use super::arguments::Delete;
use super::console::{self, note};
use super::contexts::context_row;
use super::exit::usage;
use crate::conversation::TurnIndex;
use crate::store::{ContextInfo, Deleted, Order};
use crate::text;
use crate::workspace::Workspace;

pub async fn delete(workspace: &Workspace, delete: Delete) -> anyhow::Result<()> {
    let filter = delete.filter.of(&workspace.settings());
    let mut contexts = Vec::new();
    for id in &delete.ids {
        let context = workspace.context(id).await?;
        if !contexts.contains(&context) {
            contexts.push(context);
        }
    }
    match (&contexts[..], delete.turn) {
        ([context], Some(number)) => {
            return delete_turn(workspace, context, TurnIndex(number.get() - 1)).await;
        }
        (_, Some(_)) => return Err(usage(anyhow!("--turn takes exactly one context"))),
        ([context], None) => return delete_context(workspace, context).await,
        ([], None) if filter.is_empty() => {
            return Err(usage(anyhow!(
                "name the contexts to delete, or choose them with --agent, --since, --until or --starred"
            )));
        }
        ([], None) => {
            let reading = workspace
                .reader
                .read(move |store| store.filtered_contexts(&filter, Order::Newest, None));
            contexts = reading.await?;
        }
        _ => {}
    }

    if contexts.is_empty() {
        note("No context passes that filter.");
    } else if !delete.yes {
        let count = text::count(contexts.len(), "context");
        console::print_rows(contexts.into_iter().map(context_row))?;
        return Err(usage(anyhow!(
            "nothing is deleted yet; with --yes, that would delete {count} for good"
        )));
    }
    for context in &contexts {
        delete_context(workspace, context).await?;
    }
    Ok(())
}

async fn delete_context(workspace: &Workspace, context: &ContextInfo) -> anyhow::Result<()> {
    let id = context.context_id();
    let deleted = workspace
        .writer
        .run(move |store| store.delete_context(&id))
        .await?;
    note(&format!("Deleted “{}”.", text::line(&context.title)));
    if deleted == Deleted::AllButRunningTurns {
        note(&format!(
            "Another askgrid is asking in it, so {} stays with that turn alone.",
            context.id
        ));
    }
    Ok(())
}

async fn delete_turn(
    workspace: &Workspace,
    context: &ContextInfo,
    index: TurnIndex,
) -> anyhow::Result<()> {
    context.check_turn(index).map_err(usage)?;
    let turn = context.context_id().turn(index);
    workspace
        .writer
        .run(move |store| store.delete_turn(&turn))
        .await?;
    note(&format!(
        "Deleted turn {} of {}.",
        index.number(),
        context.id
    ));
    Ok(())
}
