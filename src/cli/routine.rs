//! `run`: asking a routine, and delivering its summary, its reports and its exit code.

use anyhow::{Context, anyhow};
use itertools::Itertools;

use super::arguments::{Run, Target, TextOrJson};
use super::console::{self, note};
use super::exit::{Exit, usage};
use super::{contexts, runner, target};
use crate::conversation::State;
use crate::export::report::ReportFormat;
use crate::routine::{self, Against, Outcome, Plan, Routine, Verdict};
use crate::workspace::{Extract, Workspace};
use crate::{files, text};

pub async fn run(workspace: &Workspace, run: Run) -> anyhow::Result<Exit> {
    let plan = plan(workspace, &run)?;
    check_files(&run).map_err(usage)?;
    if let Some(Against::Context(id)) = &plan.against {
        workspace.context(id).await?;
    }
    if run.no_save {
        workspace.hold(&plan.context.context_id());
    } else {
        note(&format!("context: {}", plan.context.id));
    }
    let agents = plan.agents.iter().map(|agent| agent.label()).join(" and ");
    note(&format!(
        "Asking {} of {agents}",
        text::count(plan.questions(), "question")
    ));

    let mut done = 0;
    let report = |verdict: &Verdict| {
        done += 1;
        note(&format!(
            "{done}/{} {}",
            plan.conversations(),
            verdict.heading(plan.agents.len() > 1)
        ));
    };
    let stop = runner::stop_on_ctrl_c();
    let outcome = routine::run(workspace, &plan, &stop, report).await?;
    stop.cancel();

    if plan.against.is_some()
        && outcome
            .verdicts
            .iter()
            .all(|verdict| verdict.comparison.is_none())
    {
        note("No earlier run has a table to compare with.");
    }
    if let Some(cause) = &outcome.unsaved {
        note(&format!("Part of this run is not saved. {cause}"));
    }
    // The files come first, so that a closed pipe does not cost them.
    let written = write_files(workspace, &run, &outcome).await;
    match run.format {
        TextOrJson::Text => console::print_text(&outcome.summary())?,
        TextOrJson::Json => console::print_json(&outcome.json(!run.no_save))?,
    }
    written?;
    Ok(exit_of(&outcome))
}

/// `ASKGRID_TOKEN` goes to the first agent, unless only the file has said where that agent is.
fn plan(workspace: &Workspace, run: &Run) -> anyhow::Result<Plan> {
    let settings = workspace.settings();
    let routine = Routine::read(&run.file, &run.set).map_err(usage)?;
    let choose = |agent: Option<&String>| {
        let target = Target {
            agent: agent.cloned(),
            context: None,
            flags: run.flags.clone(),
        };
        target.choice(&settings, None)
    };
    let mut agents: Vec<_> = run
        .agent
        .iter()
        .unique()
        .map(|agent| choose(Some(agent)))
        .try_collect()?;
    let mut is_users_choice = true;
    if agents.is_empty() {
        agents.push(match &routine.agent {
            Some((agent, line)) => {
                let chosen = choose(Some(agent))
                    .with_context(|| format!("{}: line {line}", run.file.display()))?;
                is_users_choice = chosen.name.is_some();
                chosen
            }
            None => choose(None)?,
        });
    }
    if is_users_choice {
        workspace.entrust(target::token(), &agents[0]);
    }
    let plan = Plan::new(routine, agents[0].clone());
    Ok(Plan {
        agents,
        repeats: run.repeat.into(),
        jobs: run.jobs.into(),
        against: run.against.clone(),
        ..plan
    })
}

fn check_files(run: &Run) -> anyhow::Result<()> {
    for path in &run.output {
        if ReportFormat::of(path)?.is_none() && run.no_save {
            return Err(anyhow!(
                "{} would be an archive, which needs a saved run",
                path.display()
            ));
        }
    }
    run.output
        .iter()
        .chain(&run.junit)
        .try_for_each(|path| files::check_writable(path))
}

async fn write_files(workspace: &Workspace, run: &Run, outcome: &Outcome) -> anyhow::Result<()> {
    if let Some(path) = &run.junit {
        files::write(path, |out| Ok(outcome.write_junit(out)?))?;
        note(&format!("Wrote {}.", path.display()));
    }
    if outcome.context.turns > 0 {
        let extract = Extract {
            summary: outcome.summary_as_markdown(),
            ..Extract::default()
        };
        for path in &run.output {
            contexts::export(workspace, outcome.context.clone(), &extract, path).await?;
        }
    }
    Ok(())
}

/// A question that got no answer outranks one whose answer is not as expected.
fn exit_of(outcome: &Outcome) -> Exit {
    let of_verdict = |verdict: &Verdict| match verdict.state {
        State::Completed if verdict.has_passed() => Exit::Done,
        State::Completed => Exit::Differs,
        state if state.is_waiting() => Exit::Waiting,
        _ => verdict.fault.as_ref().map_or(Exit::Failed, Exit::from),
    };
    let exits = outcome.verdicts.iter().map(of_verdict).collect_vec();
    let mut by_rank = [Exit::Failed, Exit::Usage, Exit::Waiting, Exit::Differs].into_iter();
    by_rank
        .find(|exit| exits.contains(exit))
        .unwrap_or(Exit::Done)
}
