//! Opening the screen.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::time::Instant;

use anyhow::anyhow;

use super::arguments::Target;
use super::exit::{Exit, usage};
use super::login::login;
use crate::app::keymap::Keymap;
use crate::app::{App, CURRENT, runtime};
use crate::conversation::ContextId;
use crate::settings::AgentChoice;
use crate::store::ContextInfo;
use crate::terminal::{self, Terminal};
use crate::workspace::Workspace;

/// Opens on the context that `target` names. With no flags at all, that is where the user left off.
pub async fn open(workspace: &Arc<Workspace>, target: Target) -> anyhow::Result<Exit> {
    let names_context = target.context.is_some();
    let has_no_flags = target == Target::default();
    let context = target.context(workspace).await?;
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return Err(usage(anyhow!(
            "The screen needs a terminal. In a script, use `askgrid ask QUESTION`."
        )));
    }
    let saved = if names_context {
        remember_agent(workspace, context.clone()).await;
        Some(context.context_id())
    } else if has_no_flags {
        last_open_context(workspace).await
    } else {
        None
    };
    run(workspace, context.agent, saved).await?;
    Ok(Exit::Done)
}

async fn remember_agent(workspace: &Workspace, context: ContextInfo) {
    let writer = &workspace.writer;
    let saved = writer.run(move |store| store.set_agent(&context.id, &context.agent));
    // A store that cannot be written can still be read on the screen.
    let _ = saved.await;
}

async fn last_open_context(workspace: &Workspace) -> Option<ContextId> {
    let context = workspace.reader.read(|store| {
        let id = store.note(CURRENT)?.unwrap_or_default();
        store.context(&id)
    });
    Some(context.await.ok()?.context_id())
}

/// Clears the note of where the user left off, and returns what it held.
async fn take_current(workspace: &Workspace) -> Option<String> {
    let taken = workspace.writer.run(|store| {
        let current = store.note(CURRENT)?;
        store.set_note(CURRENT, "")?;
        Ok(current)
    });
    taken.await.ok()?
}

/// Runs the screen on the `saved` context, or else on a new one with `agent`.
async fn run(
    workspace: &Arc<Workspace>,
    agent: AgentChoice,
    saved: Option<ContextId>,
) -> anyhow::Result<()> {
    let settings = workspace.settings();
    let mut app = App::with_keys(&settings, Keymap::new(&settings)?, agent, Instant::now());
    app.graphics = terminal::graphics();
    if let Some(id) = saved {
        // Should reading this context end the process, the next start does not return to it.
        let current = take_current(workspace).await;
        let opened = app.start_in(workspace, id.into()).await;
        if let Some(current) = current {
            let writer = &workspace.writer;
            writer.run_detached(move |store| store.set_note(CURRENT, &current));
        }
        opened?;
    }
    let (mut terminal, inputs) = Terminal::open(&settings, app.mouse, async |agent| {
        login(workspace, agent).await
    })?;
    runtime::run(app, workspace.clone(), &mut terminal, inputs).await
}
