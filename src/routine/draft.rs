//! Writing a routine from the chosen turns of a context.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::ensure;
use toml_edit::{Array, ArrayOfTables, DocumentMut, Table, value};

use super::{Verdict, history, parameters};
use crate::artifact::Turn;
use crate::conversation::{Question, TurnIndex};
use crate::export::{CsvOptions, Exporter, Formulas};
use crate::settings::AgentChoice;
use crate::store::ContextInfo;
use crate::workspace::{Workspace, compute};
use crate::{files, text};

const MAX_NAME_BYTES: usize = 40;

/// One question of the routine.
pub(crate) struct Entry {
    /// The first question of its conversation, and the follow-ups up to the chosen one.
    pub asks: Vec<Question>,
    pub answer: Arc<Turn>,
    pub turn: TurnIndex,
}

/// Writes the routine, and returns what the user should know of it. The context then counts as the
/// routine's first run, so the next is compared with its answers and gets their steps.
pub(crate) async fn save(
    workspace: &Workspace,
    path: PathBuf,
    context: ContextInfo,
    entries: Vec<Entry>,
    expects_tables: bool,
) -> anyhow::Result<Vec<String>> {
    let mut taken = HashSet::new();
    let names: Vec<String> = entries
        .iter()
        .map(|entry| unique_name(&entry.answer, &mut taken))
        .collect();
    let agent = context
        .agent
        .name
        .as_ref()
        .unwrap_or(&context.agent.address);
    let mut answered = Vec::new();
    for (entry, name) in entries.iter().zip(&names) {
        let mut verdict = Verdict::unasked(name, agent);
        verdict.answered_by(&entry.answer, entry.turn, true);
        answered.push((context.context_id().turn(entry.turn), verdict));
    }
    let (file, agent) = (path.clone(), context.agent.clone());
    let remarks = compute(move || write(&file, &agent, &entries, &names, expects_tables)).await?;
    if !history::is_run(workspace, &context.context_id()).await? {
        for (turn, verdict) in answered {
            history::mark(workspace, &path.canonicalize()?, turn, &verdict).await?;
        }
    }
    Ok(remarks)
}

/// With `expects_tables`, each answer's table goes into a folder beside the routine.
fn write(
    path: &Path,
    agent: &AgentChoice,
    entries: &[Entry],
    names: &[String],
    expects_tables: bool,
) -> anyhow::Result<Vec<String>> {
    ensure!(!entries.is_empty(), "no question is chosen");
    let folder = format!(
        "{}-expected",
        path.file_stem().unwrap_or_default().to_string_lossy()
    );
    let mut remarks = Vec::new();
    let mut questions = ArrayOfTables::new();
    for (Entry { asks, answer, .. }, name) in entries.iter().zip(names) {
        let mut texts = asks
            .iter()
            .map(|question| parameters::escape(&question.text));
        let mut question = Table::new();
        question["name"] = value(name);
        question["ask"] = value(texts.next().unwrap_or_default());
        if asks.len() > 1 {
            question["follow_ups"] = value(texts.collect::<Array>());
        }
        if asks.iter().any(|question| !question.attachments.is_empty()) {
            remarks.push(format!("The attachments of {name} are left out."));
        }
        match answer.main_result().filter(|_| expects_tables) {
            Some(result)
                if result
                    .table
                    .as_ref()
                    .is_some_and(|table| table.possibly_cut) =>
            {
                remarks.push(format!(
                    "The table of {name} is cut, so it is not expected."
                ));
            }
            Some(result) => {
                // JSON keeps what CSV would leave to be guessed: nulls, codes and decimal marks.
                let relative = format!("{folder}/{name}.json");
                let file = path.with_file_name(&relative);
                std::fs::create_dir_all(path.with_file_name(&folder))?;
                let options = CsvOptions {
                    formulas: Formulas::Raw,
                    byte_order_mark: false,
                };
                let mut expect = Table::new();
                if result.table.as_ref().is_some_and(|table| table.is_empty()) {
                    expect["rows"] = value(0);
                } else {
                    files::write(&file, |out| {
                        Exporter::of(&file)?.write(result, options, out)
                    })?;
                    expect["table"] = value(parameters::escape(&relative));
                }
                question["expect"] = expect.into();
            }
            None => {}
        }
        questions.push(question);
    }

    let mut document = DocumentMut::new();
    document["agent"] = value(agent.name.as_ref().unwrap_or(&agent.address));
    document["question"] = questions.into();
    if agent.auth.is_some() || agent.endpoint.is_some() || !agent.tables.is_empty() {
        remarks.push(
            "The agent's flags are left out: save the agent under a name, and use that.".to_owned(),
        );
    }
    files::write(path, |out| Ok(write!(out, "{document}")?))?;
    Ok(remarks)
}

fn unique_name(answer: &Turn, taken: &mut HashSet<String>) -> String {
    let words = text::identifier(&answer.question.title());
    let stem = words[..words.floor_char_boundary(MAX_NAME_BYTES)].trim_end_matches('_');
    let stem = if stem.is_empty() { "question" } else { stem };
    let name = text::free_name(stem, |name| taken.contains(name));
    taken.insert(name.clone());
    name
}
