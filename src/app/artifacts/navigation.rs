//! Moving about in the artifact pane, by key and by mouse.

use super::comparison::{self, ComparisonTab};
use super::grid::{CellPosition, Mode};
use super::pane::{ArtifactPane, Tab};
use super::steps;
use crate::app::open_context::Context;
use crate::app::scroll::Motion;
use crate::chart::Chart;
use crate::chart::design::OwnChart;
use crate::table::step::Step;

/// Moves up or down.
pub fn go(context: &mut Context, motion: Motion) {
    let stops = chart_stops(context);
    let motion = match motion {
        Motion::By(rows) => Motion::By(rows * stops_in_a_row(context).cast_signed()),
        to_an_end => to_an_end,
    };
    if let Some(pane) = context.pane_mut() {
        pane.go(motion, stops);
    }
}

/// Moves sideways.
pub fn slide(context: &mut Context, by: isize) {
    if let Some(shown @ ComparisonTab::Sql) = ComparisonTab::of(context) {
        return comparison::show(context, shown.beside(by));
    }
    let stops = chart_stops(context);
    let Some(pane) = context.pane_mut() else {
        return;
    };
    if let Some(tree) = pane.tree_mut() {
        tree.fold(Some(by < 0));
    } else if let Some(grid) = pane.shown_grid_mut() {
        match grid.mode {
            Mode::Record => grid.go(Motion::By(by)),
            Mode::Rows | Mode::Statistics => grid.slide(by),
        }
    } else if pane.tab == Tab::Chart {
        pane.chart_cursor = Motion::By(by).apply(pane.chart_cursor, stops);
    } else {
        pane.show(pane.tab.beside(by));
    }
}

fn chart(context: &Context) -> Option<&Chart> {
    Some(context.pane()?.chart(context.result()?)?)
}

/// How many places the chart's cursor has.
fn chart_stops(context: &Context) -> usize {
    chart(context).map_or(0, Chart::stops)
}

fn stops_in_a_row(context: &Context) -> usize {
    match (context.pane(), chart(context)) {
        (Some(pane), Some(chart)) if pane.tab == Tab::Chart => {
            chart.stops_in_a_row(pane.chart_cursor)
        }
        _ => 1,
    }
}

pub fn can_open(pane: &ArtifactPane) -> bool {
    pane.shows_tree() || pane.shown_grid().is_some()
}

/// Opens or closes the node or the row under the cursor. A group opens into the rows behind it.
pub fn open(context: &mut Context) {
    let Some(pane) = context.pane_mut() else {
        return;
    };
    if let Some(tree) = pane.tree_mut() {
        tree.fold(None);
    } else if let Some(step) = drill(pane) {
        pane.shaping.add(step);
    } else {
        pane.toggle_mode(Mode::Record);
    }
}

fn drill(pane: &ArtifactPane) -> Option<Step> {
    let grid = pane.shown_grid()?;
    if grid.mode != Mode::Rows || !pane.shaping.is_settled() {
        return None;
    }
    let stage = pane.shaping.shown()?.last();
    stage.drill_into(grid.view.row(grid.row), grid.current()?)
}

/// Undoes the latest thing that narrowed or covered the table, and says whether there was any.
pub fn back(context: &mut Context) -> bool {
    let Some(pane) = context.pane_mut() else {
        return false;
    };
    match (pane.tab, &mut pane.grid) {
        (Tab::Table, Some(grid)) if grid.mode != Mode::Rows => grid.mode = Mode::Rows,
        (Tab::Table, Some(grid)) if !grid.needle.is_empty() => grid.needle.clear(),
        _ if pane.shaping.shows_original => pane.shaping.shows_original = false,
        (Tab::Table, Some(_)) => return steps::back(&mut pane.shaping),
        (Tab::Chart, _) if matches!(pane.shaping.shape().chart, Some(OwnChart::Quick { .. })) => {
            pane.shaping.edit(|shape| shape.chart = None);
            pane.chart_cursor = 0;
            pane.tab = Tab::Table;
        }
        _ => return false,
    }
    true
}

/// A header has no `row`, and leaves the cursor in its own.
pub fn click_cell(context: &mut Context, row: Option<usize>, column: usize) {
    if let Some(grid) = context.pane_mut().and_then(ArtifactPane::shown_grid_mut) {
        let row = row.unwrap_or(grid.row);
        grid.move_to(CellPosition { row, column });
    }
}

pub fn click_node(context: &mut Context, row: usize) {
    if let Some(tree) = context.pane_mut().and_then(ArtifactPane::tree_mut) {
        tree.go(Motion::First);
        tree.go(Motion::By(row.cast_signed()));
        tree.fold(None);
    }
}
