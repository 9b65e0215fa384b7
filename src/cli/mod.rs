//! The commands, on the same client, fold and store as the screen.

mod agents;
mod arguments;
mod card;
mod compare;
mod console;
mod contexts;
mod deleting;
mod delivery;
mod doctor;
mod exit;
mod login;
mod print;
mod routine;
mod runner;
mod screen;
mod target;
mod turn;
mod warehouse;

use std::path::Path;
use std::process::ExitCode;
use std::sync::{Arc, Mutex};

use anyhow::{Context, anyhow};
use clap::{CommandFactory, Parser};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;

use self::arguments::{Arguments, Command, Target};
use self::exit::{Exit, usage};
use crate::app::keymap::Keymap;
use crate::files;
use crate::settings::{Home, Settings};
use crate::store::{self, Store, Upgrade};
use crate::workspace::Workspace;

pub fn main() -> ExitCode {
    let exit = start(Arguments::parse()).unwrap_or_else(|error| exit::report(&error));
    ExitCode::from(exit as u8)
}

fn start(arguments: Arguments) -> anyhow::Result<Exit> {
    if let Some(path) = &arguments.debug_log {
        log_to(path).map_err(usage)?;
    }
    if arguments.command.is_some() && arguments.target != Target::default() {
        return Err(usage(anyhow!(
            "Flags go after the command, as in `askgrid ask --agent demo QUESTION`."
        )));
    }
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(2)
        .enable_all()
        .build()?;
    let outcome = runtime.block_on(run(arguments));
    // A name lookup or a read of the terminal may never return, so they are not waited for. The
    // store's writes have been.
    runtime.shutdown_background();
    outcome
}

async fn run(arguments: Arguments) -> anyhow::Result<Exit> {
    let Some(command) = arguments.command else {
        return in_workspace(async |workspace| screen::open(workspace, arguments.target).await)
            .await;
    };
    match command {
        Command::Ask(ask) => in_workspace(async |workspace| turn::ask(workspace, ask).await).await,
        Command::Sql(sql) => in_workspace(async |workspace| turn::sql(workspace, sql).await).await,
        Command::Again(again) => {
            in_workspace(async |workspace| compare::again(workspace, again).await).await
        }
        Command::Compare(sides) => {
            in_workspace(async |workspace| compare::compare(workspace, sides).await).await
        }
        Command::Run(run) => {
            in_workspace(async |workspace| routine::run(workspace, run).await).await
        }
        Command::Fetch(fetch) => {
            in_workspace(async |workspace| warehouse::fetch(workspace, fetch).await).await
        }
        Command::BigQuery(query) => {
            in_workspace(async |workspace| warehouse::query(workspace, query).await).await
        }
        Command::Card { target, json } => {
            in_workspace(async |workspace| card::run(workspace, target, json).await).await
        }
        Command::Contexts(command) => {
            in_workspace(async |workspace| contexts::run(workspace, command).await).await
        }
        Command::Agents(command) => agents::run(command).await,
        Command::Doctor(target) => doctor::run(target).await,
        Command::Keys => print_keys(),
        Command::Completions { shell } => print_completions(shell),
    }
}

/// A wrong `[keys]` sends the user to this command, so it prints the defaults before it fails.
fn print_keys() -> anyhow::Result<Exit> {
    let settings = settings(&home()?);
    let keymap = match &settings {
        Ok(settings) => Keymap::new(settings)?,
        Err(_) => Keymap::new(&Settings::default())?,
    };
    console::print_text(&keymap.reference())?;
    settings?;
    Ok(Exit::Done)
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "askgrid", &mut script);
    console::print(|out| out.write_all(&script))?;
    Ok(Exit::Done)
}

/// Runs a command on the store, and then waits for the writes that it has queued.
async fn in_workspace(
    command: impl AsyncFnOnce(&Arc<Workspace>) -> anyhow::Result<Exit>,
) -> anyhow::Result<Exit> {
    let home = home()?;
    let settings = settings(&home)?;
    let workspace = Workspace::with_store(open_store(&home)?, home, settings)?;
    let outcome = command(&workspace).await;
    workspace.flush().await?;
    outcome
}

/// Opens the store, and says how it is going if that takes a long upgrade.
fn open_store(home: &Home) -> store::Result<Store> {
    Store::open_reporting(&home.data, &mut |upgrade| match upgrade {
        Upgrade::Converting(percent) => console::note(&format!("Upgrading the store: {percent}%")),
        Upgrade::Indexing(percent) => console::note(&format!("Indexing the store: {percent}%")),
        Upgrade::Compacting => console::note("Compacting the store"),
    })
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

/// Starts the debug log. Only our own events go into it, since the HTTP crates' would hold headers.
fn log_to(path: &Path) -> anyhow::Result<()> {
    let file =
        files::open_private(path).with_context(|| format!("cannot write {}", path.display()))?;
    let subscriber = tracing_subscriber::fmt()
        .with_max_level(Level::DEBUG)
        .with_writer(Mutex::new(file))
        .finish()
        .with(Targets::new().with_target("askgrid", Level::DEBUG));
    tracing::subscriber::set_global_default(subscriber)?;
    tracing::debug!(
        version = env!("CARGO_PKG_VERSION"),
        system = std::env::consts::OS,
        "started"
    );
    Ok(())
}
