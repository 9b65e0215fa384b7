//! Opening the screen.

use std::sync::Arc;

use crate::app::keys::Keymap;
use crate::settings::AgentChoice;
use crate::workspace::Workspace;

pub(super) async fn run(_: Arc<Workspace>, _: Keymap, _: AgentChoice, _: Option<String>) -> anyhow::Result<()> {
    anyhow::bail!("the screen is not built yet; use `askgrid ask`")
}
