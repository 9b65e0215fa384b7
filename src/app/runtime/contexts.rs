//! The effects on contexts and their turns.

use std::ops::Range;
use std::sync::Arc;

use tokio::sync::mpsc::UnboundedSender;
use tokio_util::sync::CancellationToken;

use super::drafts;
use crate::app::artifacts::id::ArtifactId;
use crate::app::artifacts::work::Work;
use crate::app::effect::Change;
use crate::app::event::{Event, SavedContext};
use crate::app::open_context::paging::PAGE;
use crate::conversation::{ContextId, TurnId, TurnIndex};
use crate::store::{ContextFilter, Order, Outcome};
use crate::workspace::{Baseline, Job, ResumeError, Workspace, compute};

/// The note in the store that names the context to return to.
pub const CURRENT: &str = "current context";

/// Runs a turn to its end, and sends the loop its progress.
pub async fn run(
    workspace: Arc<Workspace>,
    job: Job,
    baseline: Option<Baseline>,
    stop: CancellationToken,
    sender: UnboundedSender<Event>,
) -> anyhow::Result<Option<Event>> {
    let id = job.context.context_id();
    let report = |progress| {
        let _ = sender.send(Event::Progress(id.clone(), progress));
    };
    let turn = workspace.run_against(job, baseline, stop, report).await;
    if let Err(ResumeError::Store(error)) = &turn {
        sender.send(Event::error(error.to_string()))?;
    }
    sender.send(Event::Ended(id.clone(), turn.ok()))?;
    if workspace.has_refused(&id) {
        // A task of its own, because quitting waits for a stopped turn but not for the disk.
        tokio::spawn(async move {
            if workspace.until_saved(&id).await.is_ok() {
                let _ = sender.send(Event::Saved(id));
            }
        });
    }
    Ok(None)
}

/// Queues the reading at once, so that the list shows every change that was saved before.
pub fn list(
    workspace: &Workspace,
    filter: ContextFilter,
    limit: u32,
) -> impl Future<Output = anyhow::Result<Event>> + use<> {
    let rows = workspace.writer.run(move |store| {
        store.release_orphans()?;
        store.filtered_contexts(&filter, Order::PinnedFirst, Some(limit))
    });
    async { Ok(Event::Listed(rows.await?)) }
}

pub async fn open(workspace: &Workspace, id: ContextId) -> anyhow::Result<Event> {
    Ok(Event::Opened(read(workspace, id).await?))
}

pub async fn delete_turn(workspace: Arc<Workspace>, turn: TurnId) -> anyhow::Result<Event> {
    let id = turn.context.clone();
    workspace
        .writer
        .run(move |store| store.delete_turn(&turn))
        .await?;
    Ok(Event::TurnDeleted(read(&workspace, id).await?))
}

/// Reads a context with its last turns.
async fn read(workspace: &Workspace, id: ContextId) -> anyhow::Result<Box<SavedContext>> {
    let saved = workspace.reader.read(move |store| {
        let info = store.context(id.as_str())?;
        let bookmark = store.bookmark(id.as_str())?;
        Ok((info, bookmark))
    });
    let (info, bookmark) = saved.await?;
    let first = info.turns.saturating_sub(PAGE);
    let turns = workspace.turns(&info.id, first..info.turns).await?;
    let shapes = workspace
        .shapes(&info.context_id(), first..info.turns)
        .await?;
    Ok(Box::new(SavedContext {
        info,
        bookmark,
        first: TurnIndex(first),
        turns,
        shapes,
    }))
}

pub async fn load(
    workspace: Arc<Workspace>,
    context: ContextId,
    wanted: Range<usize>,
) -> anyhow::Result<Event> {
    let turns = workspace.turns(context.as_str(), wanted.clone()).await;
    Ok(Event::Loaded {
        context,
        wanted,
        turns: turns.map_err(anyhow::Error::from),
    })
}

/// Most turns have no shapes, and those need no event.
pub async fn shapes(
    workspace: Arc<Workspace>,
    context: ContextId,
    turns: Range<usize>,
) -> anyhow::Result<Option<Event>> {
    let shapes = workspace.shapes(&context, turns).await?;
    Ok((!shapes.0.is_empty()).then_some(Event::Shapes(context, shapes)))
}

pub async fn tables(workspace: Arc<Workspace>, context: ContextId) -> anyhow::Result<Event> {
    // A name that was given a moment ago may still be on its way to the store.
    workspace.flush().await?;
    Ok(Event::Tables(workspace.list_tables(&context).await?))
}

/// Queues a change at once. It is made whether or not anyone awaits the outcome.
pub fn save(workspace: &Workspace, context: ContextId, change: Change) -> Outcome<()> {
    workspace.writer.run(move |store| {
        let id = context.as_str();
        match change {
            Change::Bookmark {
                bookmark,
                draft_before,
            } => drafts::save_bookmark(store, &context, bookmark, draft_before),
            Change::Title(title) => store.rename(id, &title),
            Change::Pinned(pinned) => store.set_pinned(id, pinned),
            Change::Unread(unread) => store.set_unread(id, unread),
            Change::Current => store.set_note(CURRENT, id),
            Change::Delete => store.delete(id),
        }
    })
}

pub async fn work(
    workspace: Arc<Workspace>,
    context: ContextId,
    artifact: ArtifactId,
    work: Work,
) -> anyhow::Result<Event> {
    let mut log = None;
    if matches!(work, Work::RawEvents) {
        let turn = artifact.turn;
        let saved = workspace.saved_turns(&context, turn.0..turn.next().0).await;
        log = saved.unwrap_or_default().pop().map(|saved| saved.log);
    }
    let done =
        compute(|| work.run_within_limits(log.into_iter().flat_map(|log| log.records))).await;
    Ok(Event::Worked {
        context,
        artifact,
        done,
    })
}
