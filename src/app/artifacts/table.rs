//! The actions on a table. Those that reshape it edit its steps, and nothing else.

use super::grid::{Grid, Mode, View};
use super::pane::{ArtifactPane, Tab};
use super::steps::{self, OtherKeys};
use super::sync;
use super::work::Work;
use crate::app::action::TableAction;
use crate::app::focus::Pane;
use crate::app::open_context::Context;
use crate::app::outbox::Outbox;
use crate::app::overlays::prompt::Purpose;
use crate::chart::design::{ChartKind, Design, OwnChart, Stacking};
use crate::table::query::Filter;
use crate::table::step::{ColumnName, Step, StepError};
use crate::table::{Column, Kind};

pub fn is_available(context: &Context) -> bool {
    context
        .result()
        .is_some_and(|result| result.table.is_some())
}

pub fn act(action: TableAction, context: &mut Context, out: &mut Outbox) {
    out.focus(Pane::Artifacts);
    let Some(pane) = context.pane_mut() else {
        return;
    };
    let edits_shape = matches!(
        action,
        TableAction::Sort
            | TableAction::Filter
            | TableAction::Hide
            | TableAction::Group
            | TableAction::Reset
            | TableAction::Chart
    );
    if edits_shape && refuses_change(pane, out) {
        return;
    }
    let Some(grid) = &mut pane.grid else {
        return;
    };
    let Some(column) = current_name(grid) else {
        return;
    };
    pane.tab = Tab::Table;
    let shaping = &mut pane.shaping;
    match action {
        TableAction::Sort => steps::cycle_sort(shaping, column, OtherKeys::Drop),
        TableAction::Filter => out.prompt(Purpose::Filter { column }, ""),
        TableAction::Hide if grid.view.columns.len() == 1 => {}
        TableAction::Hide => shaping.add(Step::Hide { column }),
        TableAction::Group => shaping.add(Step::Group {
            by: vec![column],
            measures: Vec::new(),
        }),
        TableAction::Reset => {
            grid.forget_marks();
            steps::remove_latest(shaping, Step::only_arranges);
        }
        TableAction::Freeze => grid.toggle_freeze(),
        TableAction::Mark => grid.mark(),
        TableAction::Statistics => pane.toggle_mode(Mode::Statistics),
        TableAction::Find => out.prompt(Purpose::Find, ""),
        TableAction::FindNext => start(context, "Finding", find_next, out),
        TableAction::FindPrevious => start(context, "Finding", find_previous, out),
        TableAction::Chart => {
            if let Some(refusal) = shaping.shown().and_then(|it| OwnChart::refusal(it.last())) {
                out.error(refusal);
            } else {
                shaping.edit(|shape| shape.chart = quick_chart(grid));
                pane.tab = Tab::Chart;
            }
        }
        TableAction::CopyRow => start(context, "Copying", copy_row, out),
        TableAction::CopyColumn => start(context, "Copying", copy_column, out),
        TableAction::CopyTable => start(context, "Copying", copy_table, out),
    }
}

/// A step names the columns of the table that it will be applied to, so that table must be on show.
/// Says whether it is not, and then tells the user.
pub(super) fn refuses_change(pane: &mut ArtifactPane, out: &mut Outbox) -> bool {
    let shaping = &mut pane.shaping;
    if shaping.shows_original && !shaping.shape().steps.is_empty() {
        shaping.shows_original = false;
        out.note("That was the table as it came. Here is yours again, to go on with.");
        return true;
    }
    let steps = &shaping.shape().steps;
    let done = shaping.shown().map_or(0, |shown| shown.shared_with(steps));
    let is_waiting = !steps[done..].iter().all(Step::only_arranges);
    if is_waiting {
        out.note("The last step is still being worked out.");
    }
    is_waiting
}

/// Answers [`Purpose::Filter`]. An empty condition removes the current column's filters.
pub fn filter(context: &mut Context, condition: &str) -> Result<(), StepError> {
    let Some(pane) = context.pane_mut() else {
        return Ok(());
    };
    let Some(grid) = &mut pane.grid else {
        return Ok(());
    };
    let Some(current) = current_name(grid) else {
        return Ok(());
    };
    if condition.is_empty() {
        let is_on_current =
            |step: &Step| matches!(step, Step::Filter { column, .. } if *column == current);
        steps::remove_latest(&mut pane.shaping, is_on_current);
        return Ok(());
    }
    Filter::read(
        &grid.view.table,
        grid.current().unwrap_or_default(),
        condition,
    )?;
    pane.shaping.add(Step::Filter {
        column: current,
        condition: condition.to_owned(),
    });
    Ok(())
}

/// Answers [`Purpose::Find`].
pub fn find(context: &mut Context, needle: &str, out: &mut Outbox) {
    if let Some(grid) = context.pane_mut().and_then(|pane| pane.grid.as_mut()) {
        grid.needle = needle.to_owned();
    }
    act(TableAction::FindNext, context, out);
}

fn current_name(grid: &Grid) -> Option<ColumnName> {
    steps::name_at(grid, grid.column)
}

fn quick_chart(grid: &Grid) -> Option<OwnChart> {
    let name = |position| steps::name_at(grid, position);
    let is_measure = |at: &usize| grid.view.column(*at).is_some_and(Column::is_measure);
    let (measures, keys): (Vec<_>, Vec<_>) =
        grid.chosen_columns().into_iter().partition(is_measure);
    // Two amounts make a scatter. More than that are series along the first labels.
    if measures.len() > 2 {
        let labels = (0..grid.view.columns.len()).find(|at| !is_measure(at));
        let (base, values) = match keys.first().copied().or(labels) {
            Some(base) => (base, &measures[..]),
            None => (measures[0], &measures[1..]),
        };
        let is_date = matches!(grid.view.column(base)?.kind(), Kind::Date(_));
        return Some(OwnChart::Designed(Design {
            kind: if is_date {
                ChartKind::Line
            } else {
                ChartKind::Columns
            },
            base: name(base)?,
            values: values.iter().copied().filter_map(name).collect(),
            stacking: Stacking::SideBySide,
            ..Design::default()
        }));
    }
    let columns = grid.columns_to_chart()?;
    Some(OwnChart::Quick {
        base: name(columns.base)?,
        value: columns.value.and_then(name),
        series: columns.series.and_then(name),
    })
}

/// Starts the work that `plan` makes of the grid, if it makes any.
fn start(
    context: &mut Context,
    activity: &'static str,
    plan: fn(&Grid) -> Option<Work>,
    out: &mut Outbox,
) {
    let grid = context.pane().and_then(|pane| pane.grid.as_ref());
    if let Some(work) = grid.and_then(plan) {
        sync::start(context, activity, work, out);
    }
}

fn find_next(grid: &Grid) -> Option<Work> {
    find_from_cursor(grid, false)
}

fn find_previous(grid: &Grid) -> Option<Work> {
    find_from_cursor(grid, true)
}

fn find_from_cursor(grid: &Grid, backward: bool) -> Option<Work> {
    if grid.needle.is_empty() {
        return None;
    }
    Some(Work::Find {
        view: grid.view.clone(),
        needle: grid.needle.clone(),
        from: grid.cursor(),
        backward,
    })
}

fn copy_row(grid: &Grid) -> Option<Work> {
    if grid.view.height() == 0 {
        return None;
    }
    let row = u32::try_from(grid.view.row(grid.row)).ok()?;
    let view = View {
        rows: Some(vec![row].into()),
        ..grid.view.clone()
    };
    Some(Work::Copy {
        view,
        with_header: false,
    })
}

fn copy_column(grid: &Grid) -> Option<Work> {
    let view = View {
        columns: vec![grid.current()?],
        ..grid.view.clone()
    };
    Some(Work::Copy {
        view,
        with_header: true,
    })
}

fn copy_table(grid: &Grid) -> Option<Work> {
    Some(Work::Copy {
        view: grid.view.clone(),
        with_header: true,
    })
}
