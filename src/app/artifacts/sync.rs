//! Keeping the pane up to date with its artifact: asking for the work that it needs, and taking in
//! the work that is done.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::follow;
use super::grid::{Grid, Mode};
use super::id::ArtifactId;
use super::pane::{ArtifactPane, Tab};
use super::preview::{Graphics, Preview};
use super::work::{Done, Work};
use crate::app::effect::Effect;
use crate::app::open_context::Context;
use crate::app::outbox::Outbox;
use crate::artifact::Block;
use crate::table::{Column, Table};

/// How often the source tab reads the events of a turn that is still running.
const EVENTS_REFRESH: Duration = Duration::from_secs(1);

/// Gives the selected artifact a pane that shows it as it now is, and starts what that needs.
pub fn sync(context: &mut Context, graphics: Graphics, now: Instant, out: &mut Outbox) {
    let (Some(artifact), Some(block)) = (context.selection(), context.artifact().cloned()) else {
        return;
    };
    // Our own turn has its last events saved only after it says that it has ended.
    let turn = context.turn(artifact.turn);
    let is_running =
        context.run_of(artifact.turn).is_some() || turn.is_some_and(|turn| turn.state.is_running());
    let pane = context.pane_or_default(artifact);
    let work = if let Block::Result(result) = &block {
        pane.preview = None;
        let for_shape = follow_table(pane, result.table.as_ref(), out);
        for_shape.or_else(|| match pane.tab {
            Tab::Table => start_table_work(pane),
            Tab::Source => start_reading_events(pane, is_running, now),
            Tab::Chart | Tab::Sql => None,
        })
    } else {
        follow_table(pane, None, out);
        start_preview(pane, block, graphics)
    };
    if std::mem::take(&mut pane.shaping.is_unsaved) {
        save_shape(context, artifact, out);
    }
    if let Some(work) = work {
        send(context, work, out);
    }
}

fn save_shape(context: &Context, artifact: ArtifactId, out: &mut Outbox) {
    if let (Some(turn), Some(pane)) = (context.turn(artifact.turn), context.pane())
        && let Some(&key) = turn.artifact_keys().get(artifact.index)
    {
        out.effect(Effect::SaveShape {
            turn: context.id().turn(artifact.turn),
            key,
            shape: pane.shaping.shape().clone().into(),
        });
    }
}

/// Starts work that the user asked for, unless they are waiting on some already.
pub(super) fn start(context: &mut Context, activity: &'static str, work: Work, out: &mut Outbox) {
    if let Some(pane) = context.pane_mut()
        && pane.busy.is_none()
    {
        pane.busy = Some(activity);
        send(context, work, out);
    }
}

fn send(context: &Context, work: Work, out: &mut Outbox) {
    if let Some(artifact) = context.selection() {
        out.effect(Effect::Work {
            context: context.id(),
            artifact,
            work,
        });
    }
}

fn follow_table(
    pane: &mut ArtifactPane,
    table: Option<&Arc<Table>>,
    out: &mut Outbox,
) -> Option<Work> {
    if table.is_none() && pane.grid.take().is_some() {
        pane.shaping = Default::default();
    }
    follow::follow(pane, table?, out)
}

/// The next job that the grid needs: its rows, if another program has set its query, or its figures.
fn start_table_work(pane: &mut ArtifactPane) -> Option<Work> {
    let grid = pane.grid.as_ref()?;
    if !grid.is_settled() {
        if pane.running.arrange {
            return None;
        }
        pane.running.arrange = true;
        return Some(Work::Arrange(grid.view.table.clone(), grid.query.clone()));
    }
    if pane.running.summarise || pane.running.shape || !lacks_summary(grid) {
        return None;
    }
    let column = grid.current()?;
    pane.running.summarise = true;
    Some(Work::Summarise {
        view: grid.view.clone(),
        column,
        filters: grid.query.filters.clone(),
    })
}

/// The statistics page shows any column's figures, and the footer shows a measure's.
fn lacks_summary(grid: &Grid) -> bool {
    let is_measure = grid.current_column().is_some_and(Column::is_measure);
    (grid.mode == Mode::Statistics || is_measure) && grid.summary().is_none()
}

fn start_reading_events(pane: &mut ArtifactPane, is_running: bool, now: Instant) -> Option<Work> {
    let is_stale = match pane.events_due {
        Some(due) => due <= now || !is_running,
        None => pane.events.is_none() || is_running,
    };
    if pane.running.read || !is_stale {
        return None;
    }
    pane.running.read = true;
    pane.events_due = is_running.then_some(now + EVENTS_REFRESH);
    Some(Work::RawEvents)
}

fn start_preview(pane: &mut ArtifactPane, block: Block, graphics: Graphics) -> Option<Work> {
    // Until a frame has measured the pane, there is nothing to fit a picture to.
    let awaits_frame = matches!(block, Block::File(_)) && pane.area.width == 0;
    if pane.running.read || awaits_frame {
        return None;
    }
    let before = pane.previewed.replace(block.clone());
    let is_same = before.is_some_and(|before| has_same_content(&before, &block));
    let is_current = match &pane.preview {
        Some(Preview::Picture(picture)) => is_same && picture.area == pane.area,
        Some(_) => is_same,
        None => false,
    };
    if is_current {
        return None;
    }
    let work = match block {
        Block::Data(json) => Work::PreviewData(json),
        Block::File(file) => Work::PreviewFile(file, pane.area, graphics),
        Block::Result(_) | Block::Prose(_) => return None,
    };
    pane.running.read = true;
    Some(work)
}

/// Mostly they are the very same value, which spares comparing their bytes.
fn has_same_content(a: &Block, b: &Block) -> bool {
    match (a, b) {
        (Block::Data(a), Block::Data(b)) => std::ptr::eq(a.text(), b.text()) || a == b,
        (Block::File(a), Block::File(b)) => {
            Arc::ptr_eq(a, b) || (a.media_type == b.media_type && a.content == b.content)
        }
        _ => false,
    }
}

/// Takes in finished work. What no longer fits the pane is dropped, and [`sync`] asks again.
pub fn finish(pane: &mut ArtifactPane, done: Done, out: &mut Outbox) {
    match done {
        Done::Arranged { table, query, rows } => {
            pane.running.arrange = false;
            if let Some(grid) = grid_of(pane, &table)
                && grid.query == query
            {
                grid.view.rows = rows;
                grid.applied = Some(query);
                grid.row = 0;
            }
        }
        Done::Shaped(pipeline) => {
            pane.running.shape = false;
            pane.shaping.computed = Some(pipeline);
        }
        Done::Derived(table) => {
            let mut grid = Grid::new(table.into());
            grid.parent = pane.grid.take().map(Box::new);
            pane.grid = Some(grid);
        }
        Done::Summarised {
            table,
            column,
            filters,
            summary,
        } => {
            pane.running.summarise = false;
            let is_stale = std::mem::take(&mut pane.running.is_summary_stale);
            if !is_stale && let Some(grid) = grid_of(pane, &table) {
                grid.summary = Some((column, filters, summary));
            }
        }
        Done::Charted(chart) => {
            if std::mem::take(&mut pane.running.chart) && pane.shaping.charted.is_some() {
                pane.chart = Some(chart.into());
            }
        }
        // The pane that asked has moved with its artifact, and this one has taken its place.
        Done::Found(_) | Done::Copied { .. } if pane.busy.is_none() => {}
        Done::Found(cell) => {
            pane.busy = None;
            match (cell, &mut pane.grid) {
                (Some(cell), Some(grid)) => grid.move_to(cell),
                _ => out.note("No cell holds that."),
            }
        }
        Done::Copied { text, what } => {
            pane.busy = None;
            out.copy(text, &what);
        }
        Done::Refused(too_large) => {
            pane.busy = None;
            out.error(too_large.to_string());
        }
        Done::Previewed(_) if !pane.running.read => {}
        Done::Previewed(preview) => {
            pane.running.read = false;
            pane.preview = Some(preview);
        }
        Done::RawEvents(events) => {
            pane.running.read = false;
            pane.events = Some(events);
        }
    }
}

/// The pane's grid, if it still shows `table`.
fn grid_of<'a>(pane: &'a mut ArtifactPane, table: &Arc<Table>) -> Option<&'a mut Grid> {
    pane.grid
        .as_mut()
        .filter(|grid| Arc::ptr_eq(&grid.view.table, table))
}
