//! `contexts`: listing, reading, finding, managing and sharing what is saved.

use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::anyhow;
use chrono::{DateTime, Local};
use itertools::Itertools;
use serde_json::{Value, json};

use super::arguments::{Contexts, Filter};
use super::console::{self, note};
use super::exit::{Exit, usage};
use super::{deleting, print, turn};
use crate::artifact::Turn;
use crate::conversation::{ContextId, Question, TurnIndex};
use crate::settings::Settings;
use crate::store::archive::ImportError;
use crate::store::{ContextFilter, ContextInfo, Hit, Order, Store};
use crate::workspace::{Extract, NothingStarred, Workspace};
use crate::{export, figures, text};

pub async fn run(workspace: &Workspace, command: Contexts) -> anyhow::Result<Exit> {
    match command {
        Contexts::List { filter, json } => list(workspace, &filter, json).await?,
        Contexts::Show { id, json } => show(workspace, &id, json).await?,
        Contexts::Search { text, filter, json } => search(workspace, text, &filter, json).await?,
        Contexts::Rename { id, title } => rename(workspace, id, &title).await?,
        Contexts::Delete(chosen) => deleting::delete(workspace, chosen).await?,
        Contexts::Export {
            id,
            output,
            turns,
            starred,
        } => {
            let extract = Extract {
                turns,
                is_starred: starred,
                ..Extract::default()
            };
            export(workspace, workspace.context(&id).await?, &extract, &output).await?;
        }
        Contexts::Import { file } => import(workspace, &file).await?,
        Contexts::Resume { id, delivery } => return turn::resume(workspace, id, &delivery).await,
    }
    Ok(Exit::Done)
}

impl Filter {
    pub fn of(&self, settings: &Settings) -> ContextFilter {
        ContextFilter {
            agent: self
                .agent
                .as_deref()
                .map(|agent| settings.choose(Some(agent))),
            since: self.since.clone(),
            until: self.until.clone(),
            is_starred: self.starred,
        }
    }
}

async fn list(workspace: &Workspace, filter: &Filter, json: bool) -> anyhow::Result<()> {
    let filter = filter.of(&workspace.settings());
    let is_filtered = !filter.is_empty();
    // A store that cannot be written can still be listed.
    let _ = workspace.writer.run(Store::release_orphans).await;
    let contexts = workspace
        .reader
        .read(move |store| store.filtered_contexts(&filter, Order::Newest, None))
        .await?;
    if json {
        return console::print_json(&contexts.iter().map(context_json).collect_vec());
    }
    if contexts.is_empty() && is_filtered {
        note("No context passes that filter.");
    } else if contexts.is_empty() {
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
        "created_at": text::rfc3339(context.created_at),
        "updated_at": text::rfc3339(context.updated_at),
    })
}

pub fn context_row(context: ContextInfo) -> [String; 6] {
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

/// Prints a context. Each turn is read when it is its time, so that only one is ever in memory.
async fn show(workspace: &Workspace, id: &ContextId, json: bool) -> anyhow::Result<()> {
    let context = workspace.context(id).await?;
    let saved = workspace.saved_turns(id, 0..usize::MAX).await?;
    let turns = saved.into_iter().map(|saved| Turn::from(saved.log));
    let settings = workspace.settings();
    if json {
        return console::print(|out| write_context_json(&context, turns, &settings, out));
    }
    console::print_text(&format!("{}\n", text::line(&context.title)))?;
    for turn in turns {
        let agent = turn
            .question
            .agent()
            .map(|address| settings.agent_label(address));
        print::saved(&turn, &turn.question.byline(agent))?;
    }
    Ok(())
}

fn write_context_json(
    context: &ContextInfo,
    turns: impl Iterator<Item = Turn>,
    settings: &Settings,
    out: &mut dyn Write,
) -> io::Result<()> {
    let id = json!(context.id);
    let title = json!(context.title);
    write!(out, r#"{{"id":{id},"title":{title},"turns":["#)?;
    for (index, (turn, trace)) in figures::traced(turns).enumerate() {
        if index > 0 {
            write!(out, ",")?;
        }
        let agent = turn
            .question
            .agent()
            .map(|address| settings.agent_name(address));
        let json = export::turn::placed_json(
            Some(&context.id),
            Some(TurnIndex(index)),
            agent,
            &turn,
            trace,
        );
        serde_json::to_writer(&mut *out, &json)?;
    }
    writeln!(out, "]}}")
}

async fn search(
    workspace: &Workspace,
    typed: String,
    filter: &Filter,
    json: bool,
) -> anyhow::Result<()> {
    // A store that cannot be written can still be searched.
    let _ = workspace.writer.run(Store::catch_up).await;
    let settings = workspace.settings();
    let filter = filter.of(&settings);
    let searching = workspace.reader.read(move |store| {
        let hits = store.search_contexts(&filter, &typed)?;
        let questions = store.questions_of(&hits)?;
        Ok(hits.into_iter().zip(questions).collect_vec())
    });
    let hits = searching.await?;
    if json {
        let objects = hits
            .iter()
            .map(|(hit, question)| hit_json(hit, question.as_ref(), &settings));
        return console::print_json(&objects.collect_vec());
    }
    if hits.is_empty() {
        note("No context holds that.");
    }
    console::print_rows(
        hits.into_iter()
            .map(|(hit, question)| hit_row(hit, question, &settings)),
    )
}

/// `agent` is the context's, as in a list, so the turn's own is `turn_agent`.
fn hit_json(hit: &Hit, question: Option<&Question>, settings: &Settings) -> Value {
    let mut object = context_json(&hit.context);
    object["turn"] = json!(hit.turn.as_ref().map(|(index, _)| index + 1));
    object["match"] = json!(hit.turn.as_ref().map(|(_, snippet)| snippet));
    object["asked_at"] = json!(question.and_then(|question| text::rfc3339(question.asked_at)));
    object["turn_agent"] = json!(
        question
            .and_then(Question::agent)
            .map(|address| settings.agent_name(address))
    );
    object
}

fn hit_row(hit: Hit, question: Option<Question>, settings: &Settings) -> [String; 4] {
    let found = match hit.turn {
        Some((index, snippet)) => format!("turn {}: {snippet}", index + 1),
        None => String::new(),
    };
    let byline = question.map(|question| {
        question.byline(
            question
                .agent()
                .map(|address| settings.agent_label(address)),
        )
    });
    [
        hit.context.id,
        hit.context.title,
        byline.unwrap_or_default(),
        found,
    ]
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

/// Writes a report, and says each second how far it has come.
pub async fn export(
    workspace: &Workspace,
    context: ContextInfo,
    extract: &Extract,
    path: &Path,
) -> anyhow::Result<()> {
    extract.check(&context, path).map_err(usage)?;
    let mut reported_at = Instant::now();
    let progress = move |number, total| {
        if reported_at.elapsed() > Duration::from_secs(1) {
            reported_at = Instant::now();
            note(&format!("Writing {number} of {total}"));
        }
    };
    match workspace
        .export_extract(context, extract, path, progress)
        .await
    {
        Err(error) if error.is::<NothingStarred>() => return Err(usage(error)),
        written => written?,
    }
    note(&format!("Wrote {}.", path.display()));
    Ok(())
}

async fn import(workspace: &Workspace, file: &Path) -> anyhow::Result<()> {
    let path = file.to_owned();
    let imported = workspace
        .writer
        .run(move |store| Ok(store.import_file(&path)));
    match imported.await? {
        Ok(id) => console::print_text(&format!("{id}\n")),
        Err(ImportError::Store(error)) => Err(error.into()),
        Err(error) => Err(usage(anyhow!("cannot import {}: {error}", file.display()))),
    }
}
