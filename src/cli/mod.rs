//! The commands, on the same client, fold and store as the screen.

mod agents;
mod arguments;
mod console;
mod contexts;
mod delivery;
mod doctor;
mod exit;
mod login;
mod print;
mod screen;
mod target;
mod turn;

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::ExitCode;
use std::sync::{Arc, Mutex};

use anyhow::{Context, anyhow};
use arguments::{Arguments, Command, Target};
use clap::{CommandFactory, Parser};
use exit::{Exit, usage};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;

use crate::app::CURRENT;
use crate::app::keys::Keymap;
use crate::files;
use crate::settings::{Home, Settings};
use crate::workspace::Workspace;

pub fn main() -> ExitCode {
    let exit = start(Arguments::parse()).unwrap_or_else(|error| exit::report(&error));
    ExitCode::from(exit as u8)
}

fn start(
    Arguments {
        target,
        debug_log,
        command,
    }: Arguments,
) -> anyhow::Result<Exit> {
    debug_log
        .as_deref()
        .map(log_to)
        .transpose()
        .map_err(usage)?;
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(2)
        .enable_all()
        .build()?;
    let outcome = match command {
        None => runtime.block_on(open_screen(target)),
        Some(command) if target == Target::default() => runtime.block_on(run(command)),
        Some(_) => Err(usage(anyhow!(
            "Flags go after the command, as in `askgrid ask --agent demo QUESTION`."
        ))),
    };
    // A name lookup or a read of the terminal may never return. The store's writes have been waited for.
    runtime.shutdown_background();
    outcome
}

async fn run(command: Command) -> anyhow::Result<Exit> {
    match command {
        Command::Ask(ask) => in_workspace(async |workspace| turn::ask(workspace, ask).await).await,
        Command::Sql(sql) => in_workspace(async |workspace| turn::sql(workspace, sql).await).await,
        Command::Card { target, json } => {
            in_workspace(async |workspace| agents::card(workspace, target, json).await).await
        }
        Command::Contexts(command) => {
            in_workspace(async |workspace| contexts::run(workspace, command).await).await
        }
        Command::Agents(command) => agents::run(command).await,
        Command::Doctor(target) => doctor::run(target).await,
        Command::Keys => {
            // This is where a wrong `[keys]` sends the user, so it must work with one.
            let settings = settings(&home()?);
            console::print_text(
                &Keymap::new(settings.as_ref().unwrap_or(&Settings::default()))?.reference(),
            )?;
            settings.map(|_| Exit::Done)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "askgrid", &mut script);
            console::print(|out| out.write_all(&script))?;
            Ok(Exit::Done)
        }
    }
}

async fn open_screen(target: Target) -> anyhow::Result<Exit> {
    in_workspace(async |workspace| {
        let (is_named, is_bare) = (target.context.is_some(), target == Target::default());
        let context = target.context(workspace).await?;
        if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
            return Err(usage(anyhow!(
                "The screen needs a terminal. In a script, use `askgrid ask QUESTION`."
            )));
        }
        let id = if is_named {
            let (id, agent) = (context.id.clone(), context.agent.clone());
            drop(
                workspace
                    .writer
                    .run(move |store| store.set_agent(&id, &agent))
                    .await,
            );
            Some(context.id)
        } else if is_bare {
            let current = workspace
                .reader
                .read(|store| store.context(&store.note(CURRENT)?.unwrap_or_default()));
            current.await.ok().map(|current| current.id)
        } else {
            None
        };
        screen::run(
            workspace.clone(),
            Keymap::new(&workspace.settings())?,
            context.agent,
            id,
        )
        .await?;
        Ok(Exit::Done)
    })
    .await
}

/// Runs a command on the store, and then waits for the writes that it has queued.
async fn in_workspace(
    command: impl AsyncFnOnce(&Arc<Workspace>) -> anyhow::Result<Exit>,
) -> anyhow::Result<Exit> {
    let home = home()?;
    let settings = settings(&home)?;
    let workspace = Workspace::open(home, settings)?;
    let outcome = command(&workspace).await;
    workspace.writer.run(|_| Ok(())).await?;
    outcome
}

fn home() -> anyhow::Result<Home> {
    Home::find().map_err(usage)
}

/// The settings, once all of them are known to be right, the keys too.
fn settings(home: &Home) -> anyhow::Result<Settings> {
    let settings = home.settings().map_err(usage)?;
    Keymap::new(&settings)
        .with_context(|| home.config.display().to_string())
        .map_err(usage)?;
    Ok(settings)
}

/// Only our own events are logged: the HTTP crates' would hold headers.
fn log_to(path: &Path) -> anyhow::Result<()> {
    let file =
        files::open_private(path).with_context(|| format!("cannot write {}", path.display()))?;
    let log = tracing_subscriber::fmt()
        .with_max_level(Level::DEBUG)
        .with_writer(Mutex::new(file))
        .finish();
    tracing::subscriber::set_global_default(
        log.with(Targets::new().with_target("askgrid", Level::DEBUG)),
    )?;
    tracing::debug!(
        version = env!("CARGO_PKG_VERSION"),
        system = std::env::consts::OS,
        "started"
    );
    Ok(())
}
