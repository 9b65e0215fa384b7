//! The commands that run a turn: `ask`, `sql` and `contexts resume`.

use std::io;

use anyhow::{anyhow, bail, ensure};

use super::arguments::{Ask, Delivery, Sql, Target};
use super::console::note;
use super::exit::{Exit, usage};
use super::runner::Runner;
use crate::artifact::Turn;
use crate::artifact::local::LoadRequest;
use crate::conversation::{ContextId, Fold, Kind, Question, State, Thread, TurnIndex};
use crate::store::ContextInfo;
use crate::table::read::LoadOptions;
use crate::workspace::{Job, Start, Workspace, compute};
use crate::{agent, files, limits};

pub async fn ask(workspace: &Workspace, ask: Ask) -> anyhow::Result<Exit> {
    ask.delivery.check().map_err(usage)?;
    let mut context = ask.target.context(workspace).await?;
    let mut attachments = Vec::new();
    for typed in &ask.attach {
        attachments.push(agent::attachment(typed).map_err(usage)?);
    }
    let text = typed_or_piped(ask.question).map_err(usage)?;
    let thread = if ask.fresh {
        Thread::default()
    } else {
        last_thread(workspace, &context).await?
    };
    let question = Question {
        attachments,
        ..Question::new(Kind::Ask, text, thread)
    };
    let id = context.context_id();
    if ask.no_save {
        workspace.hold(&id);
    }
    if let Some((asking, prompt)) = workspace
        .pending_prompt(&id, context.turns, &question)
        .await?
        && let Err(no_choice) = prompt.reply(&question)
    {
        note(&no_choice.to_string());
        let index = TurnIndex(context.turns).previous();
        return ask
            .delivery
            .conclude(workspace, &id, index, &asking.into())
            .await;
    }
    let mut job = new_job(&mut context, question);
    job.streaming = !ask.no_stream;
    Runner::new(workspace, &ask.delivery).deliver(job).await
}

/// Loads each file and then runs the query, each as a turn. Only the last of them is printed.
pub async fn sql(workspace: &Workspace, sql: Sql) -> anyhow::Result<Exit> {
    sql.delivery.check().map_err(usage)?;
    let mut context = Target::from_context(sql.context).context(workspace).await?;
    let thread = last_thread(workspace, &context).await?;
    if sql.no_save {
        workspace.hold(&context.context_id());
    }
    let mut steps = Vec::new();
    for path in &sql.load {
        let options = LoadOptions {
            encoding: sql.encoding.clone(),
            sheet: sql.sheet.clone(),
        };
        let request = LoadRequest::new(path.to_string_lossy().into_owned(), options);
        steps.push((Kind::Load, request.to_string()));
    }
    if let Some(query) = sql.query {
        steps.push((Kind::Sql, typed_or_piped(query).map_err(usage)?));
    }

    let runner = Runner::new(workspace, &sql.delivery);
    // Holding on to the loaded tables spares the query from reading them again.
    let mut loaded = Vec::new();
    let mut steps = steps.into_iter().peekable();
    while let Some((kind, text)) = steps.next() {
        let job = new_job(&mut context, Question::new(kind, text, thread.clone()));
        if steps.peek().is_none() {
            return runner.deliver(job).await;
        }
        let turn = runner.run_quietly(job).await?;
        if turn.state != State::Completed {
            return runner.conclude(&context.context_id(), &turn).await;
        }
        note_loaded(&turn);
        loaded.push(turn);
    }
    Ok(Exit::Done)
}

fn note_loaded(turn: &Turn) {
    for result in turn.results() {
        note(&format!("Loaded {}", result.caption()));
        if let Some(table) = &result.table {
            for remark in &table.notes {
                note(remark);
            }
        }
    }
}

pub async fn resume(
    workspace: &Workspace,
    id: ContextId,
    delivery: &Delivery,
) -> anyhow::Result<Exit> {
    delivery.check().map_err(usage)?;
    let context = Target::from_context(Some(id)).context(workspace).await?;
    match last_turn(workspace, &context).await? {
        Some(turn) if turn.is_resumable => {
            let job = Job {
                start: Start::Resume(context.turns - 1),
                context,
                streaming: true,
            };
            Runner::new(workspace, delivery).deliver(job).await
        }
        Some(turn) if turn.state == State::Interrupted => bail!(
            "The agent offers no way to fetch that task. To get an answer, ask the question again."
        ),
        _ => Err(usage(anyhow!(
            "The last turn of {} was not interrupted, so there is nothing to resume.",
            context.id
        ))),
    }
}

/// The text itself, or what stdin holds if the text is `-`.
pub fn typed_or_piped(typed: String) -> anyhow::Result<String> {
    let text = if typed == "-" {
        files::text_from(io::stdin(), "stdin", limits::QUESTION)?
    } else {
        typed
    };
    ensure!(!text.trim().is_empty(), "the question is empty");
    Ok(text.trim().replace("\r\n", "\n").replace('\r', "\n"))
}

async fn last_turn(workspace: &Workspace, context: &ContextInfo) -> anyhow::Result<Option<Turn>> {
    let last = context.turns.saturating_sub(1)..context.turns;
    Ok(workspace.turns(&context.id, last).await?.pop())
}

pub async fn last_thread(workspace: &Workspace, context: &ContextInfo) -> anyhow::Result<Thread> {
    let last = context.turns.saturating_sub(1)..context.turns;
    let saved = workspace
        .saved_turns(&context.context_id(), last)
        .await?
        .pop();
    Ok(match saved {
        // A local turn only passes the thread on, so its table, which can be large, is not read.
        Some(saved) if saved.log.question.kind != Kind::Ask => saved.log.question.thread,
        Some(saved) => compute(|| Fold::from(saved.log).thread()).await,
        None => Thread::default(),
    })
}

/// The job that asks `question`. A context that has no title yet takes the question's.
pub fn new_job(context: &mut ContextInfo, question: Question) -> Job {
    if context.title.is_empty() {
        context.title = question.title();
    }
    Job {
        context: context.clone(),
        start: Start::New(question),
        streaming: true,
    }
}
