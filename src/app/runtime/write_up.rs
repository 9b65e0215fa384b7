//! Reading a context's write-up, and putting its preview together.

use std::sync::Arc;

use crate::app::event::Event;
use crate::app::write_up::Preview;
use crate::conversation::ContextId;
use crate::store::ContextInfo;
use crate::workspace::Workspace;

pub async fn read(workspace: Arc<Workspace>, context: ContextId) -> anyhow::Result<Event> {
    let write_up = workspace.write_up(&context).await?;
    Ok(Event::WriteUp(context, write_up))
}

pub async fn preview(workspace: Arc<Workspace>, context: ContextInfo) -> anyhow::Result<Event> {
    let (front, items) = workspace.write_up_preview(&context).await?;
    Ok(Event::Previewed(
        context.context_id(),
        Preview { front, items },
    ))
}
