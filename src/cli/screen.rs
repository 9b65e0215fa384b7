//! Opening the screen.

use std::sync::Arc;
use std::time::Instant;

use super::login::login;
use crate::app::keys::Keymap;
use crate::app::{App, runtime};
use crate::settings::AgentChoice;
use crate::terminal::{self, Terminal};
use crate::workspace::Workspace;

/// Opens on the saved `context`, or else on a new one with `agent`.
pub(super) async fn run(
    workspace: Arc<Workspace>,
    keymap: Keymap,
    agent: AgentChoice,
    context: Option<String>,
) -> anyhow::Result<()> {
    let settings = workspace.settings();
    let mut app = App::new(&settings, keymap, agent, Instant::now());
    app.graphics = terminal::graphics();
    if let Some(id) = context {
        app.start_in(&workspace, id).await?;
    }
    let (mut terminal, inputs) = Terminal::open(&settings, app.mouse, async |agent| {
        login(&workspace, agent).await
    })?;
    runtime::run(app, workspace.clone(), &mut terminal, inputs).await
}
