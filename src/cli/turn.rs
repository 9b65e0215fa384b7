//! The commands that run a turn: `ask`, `sql` and `contexts resume`.

use std::io;
use std::sync::Arc;

use anyhow::{Context, anyhow, ensure};
use tokio::runtime::Handle;
use tokio::signal::ctrl_c;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::arguments::{Ask, Delivery, Printed, Sql, Target};
use super::console::note;
use super::exit::{Exit, usage};
use super::print::Printer;
use crate::artifact::Turn;
use crate::conversation::{Kind, Question, State, Thread};
use crate::store::ContextInfo;
use crate::workspace::{Job, Progress, Start, Workspace, compute};
use crate::{agent, files, limits};

pub async fn ask(workspace: &Workspace, ask: Ask) -> anyhow::Result<Exit> {
    ask.delivery.check().map_err(usage)?;
    let mut context = ask.target.context(workspace).await?;
    let attachments = ask
        .attach
        .iter()
        .map(|typed| agent::attachment(typed).map_err(usage));
    let attachments = attachments.collect::<anyhow::Result<_>>()?;
    let text = typed_or_piped(ask.question).map_err(usage)?;
    let thread = if ask.fresh {
        Thread::default()
    } else {
        thread(workspace, &context).await?
    };
    let question = Question {
        attachments,
        ..Question::new(Kind::Ask, text, thread)
    };
    let job = Job {
        streaming: !ask.no_stream,
        ..job(&mut context, question)
    };
    deliver(workspace, job, stop_on_ctrl_c(), &ask.delivery).await
}

pub async fn sql(workspace: &Workspace, sql: Sql) -> anyhow::Result<Exit> {
    sql.delivery.check().map_err(usage)?;
    let mut context = Target {
        context: sql.context,
        ..Target::default()
    }
    .context(workspace)
    .await?;
    let thread = thread(workspace, &context).await?;
    let query = sql.query.map(typed_or_piped).transpose().map_err(usage)?;
    let loads = sql
        .load
        .iter()
        .map(|path| (Kind::Load, path.to_string_lossy().into_owned()));
    let mut steps = loads
        .chain(query.map(|query| (Kind::Sql, query)))
        .peekable();
    let stop = stop_on_ctrl_c();
    while let Some((kind, text)) = steps.next() {
        let job = job(&mut context, Question::new(kind, text, thread.clone()));
        if steps.peek().is_none() {
            return deliver(workspace, job, stop, &sql.delivery).await;
        }
        let (turn, _) = run(
            workspace,
            job,
            &stop,
            Printer::progress_only(),
            &sql.delivery,
        )
        .await?;
        if turn.state != State::Completed {
            return sql.delivery.conclude(&context.id, &turn);
        }
        for result in turn.results() {
            note(&format!("Loaded {}", result.caption()));
            result
                .table
                .iter()
                .flat_map(|table| &table.notes)
                .for_each(|remark| note(remark));
        }
    }
    Ok(Exit::Done)
}

pub async fn resume(
    workspace: &Workspace,
    id: String,
    delivery: &Delivery,
) -> anyhow::Result<Exit> {
    delivery.check().map_err(usage)?;
    let context = Target {
        context: Some(id),
        ..Target::default()
    }
    .context(workspace)
    .await?;
    match last_turn(workspace, &context).await? {
        Some(turn) if turn.is_resumable => {
            let job = Job {
                start: Start::Resume(context.turns - 1),
                context,
                streaming: true,
            };
            deliver(workspace, job, stop_on_ctrl_c(), delivery).await
        }
        Some(turn) if turn.state == State::Interrupted => Err(anyhow!(
            "The agent offers no way to fetch that task. To get an answer, ask the question again."
        )),
        _ => Err(usage(anyhow!(
            "The last turn of {} was not interrupted, so there is nothing to resume.",
            context.id
        ))),
    }
}

fn typed_or_piped(typed: String) -> anyhow::Result<String> {
    let text = if typed == "-" {
        files::text_from(io::stdin(), "stdin", limits::QUESTION)?
    } else {
        typed
    };
    ensure!(!text.trim().is_empty(), "the question is empty");
    Ok(text.trim().replace("\r\n", "\n").replace('\r', "\n"))
}

async fn last_turn(workspace: &Workspace, context: &ContextInfo) -> anyhow::Result<Option<Turn>> {
    Ok(workspace
        .turns(&context.id, context.turns.saturating_sub(1)..context.turns)
        .await?
        .pop())
}

async fn thread(workspace: &Workspace, context: &ContextInfo) -> anyhow::Result<Thread> {
    Ok(last_turn(workspace, context)
        .await?
        .map(|turn| turn.thread)
        .unwrap_or_default())
}

fn job(context: &mut ContextInfo, question: Question) -> Job {
    if context.title.is_empty() {
        context.title = question.title();
    }
    Job {
        context: context.clone(),
        start: Start::New(question),
        streaming: true,
    }
}

/// A token that Ctrl+C cancels. Once it is cancelled, Ctrl+C ends the process.
fn stop_on_ctrl_c() -> CancellationToken {
    let stop = CancellationToken::new();
    let token = stop.clone();
    tokio::spawn(async move {
        while ctrl_c().await.is_ok() {
            if stop.is_cancelled() {
                std::process::exit(Exit::Failed as i32);
            }
            stop.cancel();
        }
    });
    token
}

async fn deliver(
    workspace: &Workspace,
    job: Job,
    stop: CancellationToken,
    delivery: &Delivery,
) -> anyhow::Result<Exit> {
    let id = job.context.id.clone();
    let printer = if delivery.format == Printed::Text {
        Printer::new()
    } else {
        Printer::progress_only()
    };
    let (turn, printer) = run(workspace, job, &stop, printer, delivery).await?;
    // There is no turn left for Ctrl+C to stop.
    stop.cancel();
    let printed = match printer {
        Err(closed) if turn.state == State::Cancelled => return Err(closed),
        printer => printer.and_then(|printer| printer.finish(&turn)),
    };
    let exit = delivery.conclude(&id, &turn)?;
    printed.map(|()| exit)
}

/// Runs a turn to its end. The printer has a thread of its own and skips to the latest reading, so that a slow
/// reader holds up no answer; if it fails, it stops the turn, unless a file still wants the answer.
async fn run(
    workspace: &Workspace,
    job: Job,
    stop: &CancellationToken,
    mut printer: Printer,
    delivery: &Delivery,
) -> anyhow::Result<(Arc<Turn>, anyhow::Result<Printer>)> {
    let (readings, mut latest) = watch::channel(None::<Arc<Turn>>);
    let (id, runtime) = (job.context.id.clone(), Handle::current());
    let stopper = if delivery.output.is_none() {
        stop.clone()
    } else {
        CancellationToken::new()
    };
    let printing = compute(move || {
        while runtime.block_on(latest.changed()).is_ok() {
            let turn = latest.borrow_and_update().clone();
            turn.map_or(Ok(()), |turn| printer.update(&turn))
                .inspect_err(|_| stopper.cancel())?;
        }
        Ok(printer)
    });
    let (mut was_waiting, mut was_refused) = (false, false);
    let running = workspace.run(job, stop.clone(), move |progress| match progress {
        Progress::Placed(_) => note(&format!("context: {id}")),
        Progress::Turn(turn) => _ = readings.send(Some(turn)),
        Progress::Unsaved(_) if std::mem::replace(&mut was_refused, true) => {}
        Progress::Unsaved(cause) => note(&format!("This turn is not saved. {cause}")),
        Progress::Waiting(reason) => {
            // A wait counts down, and its first line says enough.
            reason
                .iter()
                .filter(|_| !was_waiting)
                .for_each(|reason| note(reason));
            was_waiting = reason.is_some();
        }
    });
    let (turn, printer) = tokio::join!(running, printing);
    Ok((
        turn.context("another askgrid has taken up that turn")?,
        printer,
    ))
}
