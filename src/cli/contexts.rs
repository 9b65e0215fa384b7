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
use crate::export;
use crate::export::report::Report;
use crate::store::archive::Archive;
use crate::store::{ContextInfo, Hit, Order, Store};
use crate::workspace::Workspace;
use crate::{files, limits, text};

pub async fn run(workspace: &Workspace, command: Contexts) -> anyhow::Result<Exit> {
    let saved = |id: String| workspace.reader.read(move |store| store.context(&id));
    match command {
        Contexts::List { json } => list(workspace, json).await?,
        Contexts::Show { id, json } => show(workspace, saved(id).await?, json).await?,
        Contexts::Search { text, json } => search(workspace, text, json).await?,
        Contexts::Rename { id, title } => {
            let title = title.split_whitespace().join(" ");
            if title.is_empty() {
                return Err(usage(anyhow!("The title is empty.")));
            }
            workspace
                .writer
                .run(move |store| store.rename(&id, &title))
                .await?;
        }
        Contexts::Delete { id } => {
            let ContextInfo { id, title, .. } = saved(id).await?;
            workspace.writer.run(move |store| store.delete(&id)).await?;
            note(&format!("Deleted “{}”.", text::line(&title)));
        }
        Contexts::Export { id, output } => {
            Report::of(&output).map_err(usage)?;
            workspace.export(saved(id).await?, &output).await?;
            note(&format!("Wrote {}.", output.display()));
        }
        Contexts::Import { file } => import(workspace, &file).await?,
        Contexts::Resume { id, delivery } => return turn::resume(workspace, id, &delivery).await,
    }
    Ok(Exit::Done)
}

fn object(context: &ContextInfo) -> Value {
    let time = |ms| {
        DateTime::from_timestamp_millis(ms)
            .map(|time| time.to_rfc3339_opts(SecondsFormat::Secs, true))
    };
    json!({
        "id": context.id,
        "title": context.title,
        "agent": context.agent.name.as_ref().unwrap_or(&context.agent.address),
        "state": context.state,
        "turn_count": context.turns,
        "pinned": context.pinned,
        "created_at": time(context.created_at),
        "updated_at": time(context.updated_at),
    })
}

async fn list(workspace: &Workspace, json: bool) -> anyhow::Result<()> {
    // A store that cannot be written can still be listed.
    drop(workspace.writer.run(Store::release_orphans).await);
    let contexts = workspace
        .reader
        .read(|store| store.contexts(Order::Newest, None))
        .await?;
    if json {
        return console::print_json(&contexts.iter().map(object).collect_vec());
    }
    if contexts.is_empty() {
        note("There are no contexts yet. `askgrid ask QUESTION` begins one.");
    }
    console::print_rows(contexts.into_iter().map(|context| {
        let time = DateTime::from_timestamp_millis(context.updated_at)
            .unwrap_or_default()
            .with_timezone(&Local);
        [
            context.id,
            time.format("%Y-%m-%d %H:%M").to_string(),
            text::clip(context.agent.label(), 24),
            text::count(context.turns, "turn"),
            context
                .state
                .map(|state| state.to_string())
                .unwrap_or_default(),
            context.title,
        ]
    }))
}

async fn show(
    workspace: &Workspace,
    ContextInfo { id, title, .. }: ContextInfo,
    json: bool,
) -> anyhow::Result<()> {
    #[derive(Serialize)]
    struct Shown<'a, Turn> {
        id: &'a str,
        title: &'a str,
        turns: Vec<Turn>,
    }
    let turns = workspace.turns(&id, 0..usize::MAX).await?;
    if json {
        let turns = turns
            .iter()
            .map(|turn| export::turn::json(&id, turn))
            .collect();
        return console::print_json(&Shown {
            id: &id,
            title: &title,
            turns,
        });
    }
    console::print_text(&format!("{}\n", text::line(&title)))?;
    turns.iter().try_for_each(print::saved)
}

async fn search(workspace: &Workspace, typed: String, json: bool) -> anyhow::Result<()> {
    drop(workspace.writer.run(Store::catch_up).await);
    let hits = workspace
        .reader
        .read(move |store| store.search(&typed, None, u32::MAX))
        .await?;
    let hits = hits
        .into_iter()
        .unique_by(|hit| hit.context.id.clone())
        .collect_vec();
    if json {
        let found = |Hit { context, turn }| {
            let (mut object, (place, snippet)) = (object(&context), Option::unzip(turn));
            (object["turn"], object["match"]) =
                (json!(place.map(|place| place + 1)), json!(snippet));
            object
        };
        return console::print_json(&hits.into_iter().map(found).collect_vec());
    }
    if hits.is_empty() {
        note("No context holds that.");
    }
    console::print_rows(hits.into_iter().map(|Hit { context, turn }| {
        let found = turn.map(|(place, snippet)| format!("turn {}: {snippet}", place + 1));
        [context.id, context.title, found.unwrap_or_default()]
    }))
}

async fn import(workspace: &Workspace, file: &Path) -> anyhow::Result<()> {
    let text = files::read_text(file, limits::ARCHIVE).map_err(usage)?;
    let archive = Archive::parse(&text)
        .with_context(|| format!("cannot import {}", file.display()))
        .map_err(usage)?;
    let id = workspace.writer.run(|store| store.import(archive)).await?;
    console::print_text(&format!("{id}\n"))
}
