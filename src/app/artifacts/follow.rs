//! Bringing a pane's grid and chart in line with its shape and with the agent's table.
//!
//! What is quick is done at once, so that a small table never shows a frame between two states.

use std::sync::Arc;

use super::grid::Grid;
use super::pane::ArtifactPane;
use super::work::Work;
use crate::app::outbox::Outbox;
use crate::table::query::Query;
use crate::table::step::{Pipeline, Step};
use crate::table::{Column, Table};
use crate::text;

/// Does what is quick, and returns the work for the rest.
pub(super) fn follow(
    pane: &mut ArtifactPane,
    source: &Arc<Table>,
    out: &mut Outbox,
) -> Option<Work> {
    if pane.shaping.shown.is_none() {
        show(pane, Pipeline::new(source.clone()));
    }
    let is_same_source = Arc::ptr_eq(pane.shaping.shown()?.source(), source);
    if !is_same_source || !pane.shaping.is_settled() {
        let start = pane.shaping.head_start(source);
        let steps = &pane.shaping.wanted().steps;
        if start.steps().len() < steps.len() {
            let is_running = std::mem::replace(&mut pane.running.shape, true);
            return (!is_running).then(|| Work::Shape(start, steps.clone()));
        }
        // Another table may have another key, under which the shape has yet to be saved.
        pane.shaping.is_unsaved |= !is_same_source && !pane.shaping.shape().is_empty();
        show(pane, start);
    }
    if let Some(index) = pane.shaping.on_trial.take()
        && let Some(misfit) = pane.shaping.shown()?.misfit(index)
    {
        out.error(text::sentence(misfit));
        pane.shaping.take_back();
        return follow(pane, source, out);
    }
    follow_chart(pane)
}

fn follow_chart(pane: &mut ArtifactPane) -> Option<Work> {
    let shaping = &mut pane.shaping;
    let stage = shaping.shown()?.last().clone();
    let Some(chart) = shaping.wanted().chart.clone() else {
        if shaping.charted.take().is_some() {
            pane.chart = None;
        }
        return None;
    };
    let charted = shaping.charted.as_ref();
    let is_current = charted.is_some_and(|(of, drawn)| Arc::ptr_eq(of, &stage) && *drawn == chart);
    if is_current || pane.running.chart {
        return None;
    }
    shaping.charted = Some((stage.clone(), chart.clone()));
    pane.chart_cursor = 0;
    if stage.is_small() {
        pane.chart = Some(chart.draw(&stage).into());
        return None;
    }
    pane.running.chart = true;
    Some(Work::Chart(stage, chart))
}

fn show(pane: &mut ArtifactPane, pipeline: Pipeline) {
    let stage = pipeline.last().clone();
    let source = pipeline.source().clone();
    let old = pane
        .grid
        .take()
        .unwrap_or_else(|| Grid::new(source.clone()));
    let change = pane
        .shaping
        .shown()
        .map(|before| Change::between(before, &pipeline));
    let change = change.unwrap_or_default();
    let name = old.current_column().map(|column| column.name().to_owned());
    let mut cursor = old.cursor();
    let leaves_draft = pane.shaping.is_draft_shown;
    let earlier_cursor = pane.shaping.show(pipeline, cursor);

    let mut grid = if change.replaces_rows {
        cursor.column = 0;
        Grid::new(stage.view.table.clone())
    } else {
        old
    };
    if !change.keeps_figures {
        grid.summary = None;
        pane.running.is_summary_stale = pane.running.summarise;
    }
    let is_new = |column: &Column| grid.view.table.column(column.name()).is_none();
    let added = stage.view.shown_columns().position(is_new);
    let same = stage
        .view
        .shown_columns()
        .position(|column| Some(column.name()) == name.as_deref());
    if change.moves_rows {
        cursor.row = 0;
    }
    cursor.column = added.or(same).unwrap_or(cursor.column);

    grid.view.table = stage.view.table.clone();
    grid.view.rows.clone_from(&stage.view.rows);
    grid.show_columns(stage.view.columns.clone());
    grid.move_to(match earlier_cursor {
        Some(earlier) if change.replaces_rows || leaves_draft => earlier,
        _ => cursor,
    });
    grid.query = Query {
        sort: stage.sort.first().copied(),
        filters: stage.filters.clone(),
    };
    grid.applied = Some(grid.query.clone());
    let is_derived = !Arc::ptr_eq(&source, &grid.view.table);
    grid.parent = is_derived.then(|| Grid::new(source).into());
    pane.grid = Some(grid);
}

/// How one pipeline's table differs from another's.
#[derive(Default)]
struct Change {
    /// They are tables of different things.
    replaces_rows: bool,
    /// A position in one is not the same row in the other.
    moves_rows: bool,
    /// Each column has the same statistics in both.
    keeps_figures: bool,
}

impl Change {
    fn between(before: &Pipeline, after: &Pipeline) -> Self {
        let shared = before.shared_with(after.steps());
        let steps = before.steps()[shared..]
            .iter()
            .chain(&after.steps()[shared..]);
        let has_same_columns = before.source().names().eq(after.source().names());
        let replaces_rows = !has_same_columns || steps.clone().any(Step::replaces_rows);
        let is_filter = |step: &Step| matches!(step, Step::Filter { .. });
        let is_sort = |step: &Step| matches!(step, Step::Sort { .. });
        Self {
            replaces_rows,
            moves_rows: replaces_rows || steps.clone().any(|step| is_filter(step) || is_sort(step)),
            keeps_figures: Arc::ptr_eq(&before.last().view.table, &after.last().view.table)
                && steps
                    .clone()
                    .all(|step| step.only_arranges() && !is_filter(step)),
        }
    }
}
