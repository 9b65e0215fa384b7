//! `compare` and `again`: how two results differ.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::Arc;

use anyhow::ensure;

use super::arguments::{Again, Compare, Delivery, PrintFormat, Target, TextOrJson};
use super::console::{self, note};
use super::exit::{Exit, usage};
use super::runner::Runner;
use super::{print, turn};
use crate::artifact::QueryResult;
use crate::compare::{Comparison, Summary};
use crate::conversation::{Kind, State, Thread, TurnIndex};
use crate::export::{Exporter, Part};
use crate::store::ContextInfo;
use crate::workspace::{Baseline, Job, Start, Workspace};
use crate::{files, text};

pub async fn compare(workspace: &Workspace, compare: Compare) -> anyhow::Result<Exit> {
    let Compare {
        request,
        format,
        output,
    } = compare;
    if let Some(path) = &output {
        check_output(path).map_err(usage)?;
    }
    let (old, new) = workspace.sides(&request, None).await.map_err(usage)?;
    let comparison = old
        .compare(&new, &request.options())
        .map_err(|error| usage(error.into()))?;
    let summary = &comparison.summary;
    let exit = if summary.is_same() {
        Exit::Done
    } else {
        Exit::Differs
    };

    let csv = Delivery::of_format(PrintFormat::Csv).export_options();
    if let Some(path) = &output {
        let changes = changes(&comparison);
        files::write(path, |out| Exporter::of(path)?.write(&changes, csv, out))?;
        note(&format!("Wrote {}: {}", path.display(), changes.caption()));
    }
    let printed = match format {
        PrintFormat::Text => {
            console::print_safe(|out| write_text(summary, &changes(&comparison), out))
        }
        PrintFormat::Json => console::print_json(&comparison.json(usize::MAX)),
        PrintFormat::Csv => {
            note(&summary.lines().join("\n"));
            console::print(|out| csv.write_delimited(&comparison.changes(usize::MAX), ',', out))
        }
    };
    match printed {
        // That `head` has had enough does not make the tables the same.
        Err(error) if !error.is::<console::Closed>() => Err(error),
        _ => Ok(exit),
    }
}

fn check_output(path: &Path) -> anyhow::Result<()> {
    let holds = Exporter::of(path)?.holds;
    ensure!(
        holds == Part::Table,
        "a comparison is a table, and {} would hold a {}",
        path.display(),
        holds.name()
    );
    files::check_writable(path)
}

fn changes(comparison: &Comparison<'_>) -> QueryResult {
    QueryResult {
        name: format!("{}_changes", comparison.summary.name),
        description: comparison.summary.lines().join("\n"),
        table: Some(Arc::new(comparison.changes(usize::MAX))),
        ..QueryResult::default()
    }
}

fn write_text(summary: &Summary, changes: &QueryResult, out: &mut dyn Write) -> io::Result<()> {
    print::result::write_comparison(summary, changes, io::stdout().is_terminal(), out)
}

pub async fn again(workspace: &Workspace, again: Again) -> anyhow::Result<Exit> {
    let saved = workspace.context(&again.context).await?;
    let turn = again.turn.map(|number| TurnIndex(number.get() - 1));
    let repetition = workspace
        .plan_repetition(&saved, turn)
        .await
        .map_err(usage)?;
    let target = Target {
        agent: again.agent,
        context: None,
        flags: again.flags,
    };
    let agent = target.choice(&workspace.settings(), Some(repetition.agent))?;
    workspace.entrust(super::target::token(), &agent);
    let context = ContextInfo { agent, ..saved };

    let format = if again.format == TextOrJson::Json {
        PrintFormat::Json
    } else {
        PrintFormat::Text
    };
    let delivery = Delivery::of_format(format);
    let runner = Runner::new(workspace, &delivery);
    let job = |question| Job {
        context: context.clone(),
        start: Start::New(question),
        streaming: true,
    };
    let mut thread = match repetition.question.kind {
        Kind::Ask => Thread::default(),
        Kind::Sql | Kind::Load => turn::last_thread(workspace, &context).await?,
    };
    let earlier = text::count(repetition.earlier.len(), "question");
    if again.replay {
        for (number, question) in (1..).zip(&repetition.earlier) {
            note(&format!(
                "Replaying {number} of {earlier}: {}",
                question.title()
            ));
            let replayed = runner.run_quietly(job(question.again(thread))).await?;
            if replayed.state != State::Completed {
                return runner.conclude(&context.context_id(), &replayed).await;
            }
            thread = replayed.thread.clone();
        }
    } else if !repetition.earlier.is_empty() {
        note(&format!(
            "This is a follow-up, and it is asked alone. With --replay, the {earlier} before it would be asked first."
        ));
    }
    let baseline = Baseline {
        turn: repetition.turn,
        tolerance: again.tolerance,
    };
    runner
        .against(baseline)
        .deliver(job(repetition.question.again(thread)))
        .await
}
