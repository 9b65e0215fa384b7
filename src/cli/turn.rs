//! The commands that run a turn: `ask`, `sql` and `contexts resume`.

use std::io;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, anyhow, ensure};
use tokio::signal::ctrl_c;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::arguments::{Ask, Delivery, Printed, Sql, Target};
use super::console::{self, note};
use super::exit::{Exit, usage};
use super::print::Printer;
use crate::artifact::export::{self, Format, Formulas};
use crate::artifact::{QueryResult, Turn};
use crate::conversation::{Kind, Question, State, Thread};
use crate::store::ContextInfo;
use crate::workspace::{Job, Progress, Start, Workspace, compute};
use crate::{agent, files, limits, text};

pub async fn ask(workspace: &Workspace, ask: Ask) -> anyhow::Result<Exit> {
    ask.delivery.check().map_err(usage)?;
    let mut context = ask.target.context(workspace).await?;
    let attachments = ask.attach.iter().map(|typed| agent::attachment(typed).map_err(usage));
    let attachments = attachments.collect::<anyhow::Result<_>>()?;
    let text = typed_or_piped(ask.question).map_err(usage)?;
    let thread = if ask.fresh { Thread::default() } else { thread(workspace, &context).await? };
    let question = Question { attachments, ..Question::new(Kind::Ask, text, thread) };
    deliver(workspace, Job { streaming: !ask.no_stream, ..job(&mut context, question) }, &ask.delivery).await
}

pub async fn sql(workspace: &Workspace, sql: Sql) -> anyhow::Result<Exit> {
    sql.delivery.check().map_err(usage)?;
    let mut context = Target { context: sql.context, ..Target::default() }.context(workspace).await?;
    let thread = thread(workspace, &context).await?;
    let query = sql.query.map(typed_or_piped).transpose().map_err(usage)?;
    let loads = sql.load.iter().map(|path| (Kind::Load, path.to_string_lossy().into_owned()));
    let mut steps = loads.chain(query.map(|query| (Kind::Sql, query))).peekable();
    while let Some((kind, text)) = steps.next() {
        let job = job(&mut context, Question::new(kind, text, thread.clone()));
        if steps.peek().is_none() {
            return deliver(workspace, job, &sql.delivery).await;
        }
        let (turn, _) = run(workspace, job, Printer::progress_only()).await?;
        if turn.state != State::Completed {
            return conclude(&context, &turn, &sql.delivery);
        }
        turn.results().for_each(|result| note(&format!("Loaded {}", result.caption())));
    }
    Ok(Exit::Done)
}

pub async fn resume(workspace: &Workspace, id: String, delivery: &Delivery) -> anyhow::Result<Exit> {
    delivery.check().map_err(usage)?;
    let context = Target { context: Some(id), ..Target::default() }.context(workspace).await?;
    match last_turn(workspace, &context).await? {
        Some(turn) if turn.is_resumable => {
            deliver(workspace, Job { start: Start::Resume(context.turns - 1), context, streaming: true }, delivery)
                .await
        }
        Some(turn) if turn.state == State::Interrupted => {
            Err(anyhow!("The agent offers no way to fetch that task. To get an answer, ask the question again."))
        }
        _ => Err(usage(anyhow!("The last turn of {} was not interrupted, so there is nothing to resume.", context.id))),
    }
}

fn typed_or_piped(typed: String) -> anyhow::Result<String> {
    let text = if typed == "-" { files::text_from(io::stdin(), "stdin", limits::QUESTION)? } else { typed };
    ensure!(!text.trim().is_empty(), "the question is empty");
    Ok(text.trim().replace("\r\n", "\n").replace('\r', "\n"))
}

async fn last_turn(workspace: &Workspace, context: &ContextInfo) -> anyhow::Result<Option<Turn>> {
    Ok(workspace.turns(&context.id, context.turns.saturating_sub(1)..context.turns).await?.pop())
}

async fn thread(workspace: &Workspace, context: &ContextInfo) -> anyhow::Result<Thread> {
    Ok(last_turn(workspace, context).await?.map(|turn| turn.thread).unwrap_or_default())
}

fn job(context: &mut ContextInfo, question: Question) -> Job {
    if context.title.is_empty() {
        context.title = question.title();
    }
    Job { context: context.clone(), start: Start::New(question), streaming: true }
}

async fn deliver(workspace: &Workspace, job: Job, delivery: &Delivery) -> anyhow::Result<Exit> {
    let context = job.context.clone();
    let printer = if delivery.format == Printed::Text { Printer::new() } else { Printer::progress_only() };
    let (turn, printed) = run(workspace, job, printer).await?;
    // The file is written even if nobody reads stdout to its end.
    let exit = conclude(&context, &turn, delivery)?;
    printed.map(|()| exit)
}

/// Runs a turn to its end, or until Ctrl+C or a closed pipe stops it. Also says how printing it went.
async fn run(workspace: &Workspace, job: Job, mut printer: Printer) -> anyhow::Result<(Arc<Turn>, anyhow::Result<()>)> {
    let (id, stop) = (job.context.id.clone(), CancellationToken::new());
    // The printer has a thread of its own and skips to the latest reading, so a slow reader holds up no answer.
    let (readings, mut latest) = watch::channel(None::<Arc<Turn>>);
    let (runtime, stop_printing) = (tokio::runtime::Handle::current(), stop.clone());
    let printing = compute(move || {
        while runtime.block_on(latest.changed()).is_ok() {
            let turn = latest.borrow_and_update().clone();
            turn.map_or(Ok(()), |turn| printer.update(&turn)).inspect_err(|_| stop_printing.cancel())?;
        }
        anyhow::Ok(printer)
    });
    let (mut was_waiting, mut was_refused) = (false, false);
    let running = workspace.run(job, stop.clone(), move |progress| match progress {
        Progress::Placed(_) => note(&format!("context: {id}")),
        Progress::Turn(turn) => _ = readings.send(Some(turn)),
        Progress::Unsaved(_) if std::mem::replace(&mut was_refused, true) => {}
        Progress::Unsaved(cause) => note(&format!("This turn is not saved. {cause}")),
        Progress::Waiting(reason) => {
            // A wait counts down, and its first line says enough.
            reason.iter().filter(|_| !was_waiting).for_each(|reason| note(reason));
            was_waiting = reason.is_some();
        }
    });
    let interrupts = async {
        while ctrl_c().await.is_ok() {
            if stop.is_cancelled() {
                std::process::exit(Exit::Failed as i32);
            }
            stop.cancel();
        }
        std::future::pending::<()>().await;
    };
    let (turn, printer) = tokio::select! {
        biased;
        () = interrupts => unreachable!("it never ends"),
        outcome = async { tokio::join!(running, printing) } => outcome,
    };
    // Ctrl+C is ours from now on, and must still end a process that waits for a slow reader.
    tokio::spawn(async { ctrl_c().await.map(|()| std::process::exit(Exit::Failed as i32)) });
    let turn = turn.context("another askgrid has taken up that turn")?;
    match printer {
        Err(error) if turn.state == State::Cancelled => Err(error),
        printer => Ok((turn.clone(), printer.and_then(|printer| printer.finish(&turn)))),
    }
}

/// Everything that waits for the end of the turn: the file, JSON or CSV, and what went wrong or is to be done next.
fn conclude(context: &ContextInfo, turn: &Turn, delivery: &Delivery) -> anyhow::Result<Exit> {
    let written = delivery.output.as_deref().map(|path| write(turn, path, delivery.formulas())).transpose();
    match delivery.format {
        Printed::Text => {}
        Printed::Json => console::print_json(&export::turn::json(&context.id, turn))?,
        Printed::Csv => print_csv(turn, delivery.formulas())?,
    }
    let id = &context.id;
    match (&turn.failure, turn.state) {
        (Some(failure), _) => note(&failure.to_string()),
        (_, State::InputRequired) => note(&format!("Reply with `askgrid ask --context {id} REPLY`.")),
        (_, State::AuthRequired) => note(&format!("Sign in, then go on with `askgrid ask --context {id} REPLY`.")),
        _ => {}
    }
    if turn.is_resumable {
        note(&format!("`askgrid contexts resume {id}` fetches the rest."));
    }
    match written {
        Err(error) if turn.state == State::Completed => return Err(error),
        Err(error) => note(&text::sentence(&error)),
        Ok(_) => {}
    }
    Ok(Exit::from(turn))
}

fn print_csv(turn: &Turn, formulas: Formulas) -> anyhow::Result<()> {
    let Some(table) = turn.results().rev().find_map(|result| result.table.as_deref()) else {
        let remark = if turn.state == State::Completed { "The answer has no table." } else { "" };
        [turn.text().as_str(), remark].into_iter().filter(|line| !line.is_empty()).for_each(note);
        return Ok(());
    };
    console::print(|out| export::delimited(table, ',', formulas, true, out))?;
    table.notes.iter().for_each(|remark| note(remark));
    if table.possibly_cut {
        note(&format!("The table has {}.", table.extent()));
    }
    Ok(())
}

/// Writes the last result that has what the file's format needs.
fn write(turn: &Turn, path: &Path, formulas: Formulas) -> anyhow::Result<()> {
    ensure!(turn.state == State::Completed, "the turn did not complete, so {} was not written", path.display());
    let format = Format::of(path)?;
    let (needed, has_it): (_, fn(&QueryResult) -> bool) = match format {
        Format::Svg | Format::VegaLite => ("chart", |result| result.chart.is_some()),
        Format::Sql => ("SQL", |result| result.sql.is_some()),
        _ => ("table", |result| result.table.is_some()),
    };
    let result = turn.results().rfind(|result| has_it(result));
    let result =
        result.with_context(|| format!("the answer has no {needed}, so {} was not written", path.display()))?;
    files::write(path, |out| export::write(result, format, formulas, out))?;
    note(&format!("Wrote {}: {}", path.display(), result.caption()));
    Ok(())
}

impl Delivery {
    /// Finds what is wrong with `--output` before a query is paid for.
    fn check(&self) -> anyhow::Result<()> {
        self.output.as_deref().map_or(Ok(()), |path| Format::of(path).and_then(|_| files::check_writable(path)))
    }

    fn formulas(&self) -> Formulas {
        if self.raw { Formulas::Raw } else { Formulas::Guarded }
    }
}
