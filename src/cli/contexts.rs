//! `contexts`: listing, reading, finding, managing and sharing what is saved.

use std::path::Path;

use anyhow::{Context, anyhow};
use chrono::{DateTime, Local, SecondsFormat};
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use super::arguments::Contexts;
use super::console::{self, note};
use super::exit::{Exit, usage};
use super::{print, turn};
use crate::conversation::ContextId;
use crate::export::report::Report;
use crate::store::archive::Archive;
use crate::store::{ContextInfo, Hit, Order, Store};
use crate::workspace::Workspace;
use crate::{export, files, limits, text};

pub async fn run(workspace: &Workspace, command: Contexts) -> anyhow::Result<Exit> {
    match command {
        Contexts::List { json } => list(workspace, json).await?,
        Contexts::Show { id, json } => show(workspace, &id, json).await?,
        Contexts::Search { text, json } => search(workspace, text, json).await?,
        Contexts::Rename { id, title } => rename(workspace, id, &title).await?,
        Contexts::Delete { id } => delete(workspace, id).await?,
        Contexts::Export { id, output } => export(workspace, &id, &output).await?,
        Contexts::Import { file } => import(workspace, &file).await?,
        Contexts::Resume { id, delivery } => return turn::resume(workspace, id, &delivery).await,
    }
    Ok(Exit::Done)
}

async fn list(workspace: &Workspace, json: bool) -> anyhow::Result<()> {
    // A store that cannot be written can still be listed.
    let _ = workspace.writer.run(Store::release_orphans).await;
    let contexts = workspace
        .reader
        .read(|store| store.contexts(Order::Newest, None))
        .await?;
    if json {
        return console::print_json(&contexts.iter().map(context_json).collect_vec());
    }
    if contexts.is_empty() {
        note("There are no contexts yet. `askgrid ask QUESTION` begins one.");
    }
    console::print_rows(contexts.into_iter().map(context_row))
}

fn context_json(context: &ContextInfo) -> Value {
    json!({
        "id": context.id,
        "title": context.title,
        "agent": context.agent.name.as_ref().unwrap_or(&context.agent.address),
        "state": context.state,
        "turn_count": context.turns,
        "pinned": context.pinned,
        "created_at": rfc3339(context.created_at),
        "updated_at": rfc3339(context.updated_at),
    })
}

fn rfc3339(milliseconds: i64) -> Option<String> {
    let time = DateTime::from_timestamp_millis(milliseconds)?;
    Some(time.to_rfc3339_opts(SecondsFormat::Secs, true))
}

fn context_row(context: ContextInfo) -> [String; 6] {
    let updated = DateTime::from_timestamp_millis(context.updated_at).unwrap_or_default();
    let updated = updated.with_timezone(&Local).format("%Y-%m-%d %H:%M");
    let state = context.state.map(|state| state.to_string());
    [
        context.id,
        updated.to_string(),
        text::clip(context.agent.label(), 24),
        text::count(context.turns, "turn"),
        state.unwrap_or_default(),
        context.title,
    ]
}

#[derive(Serialize)]
struct ShownContext<'a, TurnJson> {
    id: &'a str,
    title: &'a str,
    turns: Vec<TurnJson>,
}

async fn show(workspace: &Workspace, id: &ContextId, json: bool) -> anyhow::Result<()> {
    let context = workspace.context(id).await?;
    let turns = workspace.turns(&context.id, 0..usize::MAX).await?;
    if json {
        let turns = turns
            .iter()
            .map(|turn| export::turn::json(&context.id, turn));
        return console::print_json(&ShownContext {
            id: &context.id,
            title: &context.title,
            turns: turns.collect(),
        });
    }
    console::print_text(&format!("{}\n", text::line(&context.title)))?;
    for turn in &turns {
        print::saved(turn)?;
    }
    Ok(())
}

async fn search(workspace: &Workspace, typed: String, json: bool) -> anyhow::Result<()> {
    // A store that cannot be written can still be searched.
    let _ = workspace.writer.run(Store::catch_up).await;
    let hits = workspace
        .reader
        .read(move |store| store.search(&typed, None, u32::MAX))
        .await?;
    let hits = hits.into_iter().unique_by(|hit| hit.context.context_id());
    let hits = hits.collect_vec();
    if json {
        return console::print_json(&hits.iter().map(hit_json).collect_vec());
    }
    if hits.is_empty() {
        note("No context holds that.");
    }
    console::print_rows(hits.into_iter().map(hit_row))
}

fn hit_json(hit: &Hit) -> Value {
    let mut object = context_json(&hit.context);
    object["turn"] = json!(hit.turn.as_ref().map(|(index, _)| index + 1));
    object["match"] = json!(hit.turn.as_ref().map(|(_, snippet)| snippet));
    object
}

fn hit_row(hit: Hit) -> [String; 3] {
    let found = match hit.turn {
        Some((index, snippet)) => format!("turn {}: {snippet}", index + 1),
        None => String::new(),
    };
    [hit.context.id, hit.context.title, found]
}

async fn rename(workspace: &Workspace, id: ContextId, title: &str) -> anyhow::Result<()> {
    let title = title.split_whitespace().join(" ");
    if title.is_empty() {
        return Err(usage(anyhow!("The title is empty.")));
    }
    let writer = &workspace.writer;
    writer
        .run(move |store| store.rename(id.as_str(), &title))
        .await?;
    Ok(())
}

async fn delete(workspace: &Workspace, id: ContextId) -> anyhow::Result<()> {
    let context = workspace.context(&id).await?;
    let writer = &workspace.writer;
    writer.run(move |store| store.delete(id.as_str())).await?;
    note(&format!("Deleted “{}”.", text::line(&context.title)));
    Ok(())
}

async fn export(workspace: &Workspace, id: &ContextId, path: &Path) -> anyhow::Result<()> {
    Report::of(path).map_err(usage)?;
    let context = workspace.context(id).await?;
    workspace.export(context, path).await?;
    note(&format!("Wrote {}.", path.display()));
    Ok(())
}

async fn import(workspace: &Workspace, file: &Path) -> anyhow::Result<()> {
    let text = files::read_text(file, limits::ARCHIVE).map_err(usage)?;
    let archive = Archive::parse(&text)
        .with_context(|| format!("cannot import {}", file.display()))
        .map_err(usage)?;
    let id = workspace.writer.run(|store| store.import(archive)).await?;
    console::print_text(&format!("{id}\n"))
}
