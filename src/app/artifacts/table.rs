//! The actions on a table. Those that reshape it edit its steps, and nothing else.

use super::grid::{Grid, Mode, View};
use super::pane::Tab;
use super::shaping::Shaping;
use super::sync;
use super::work::Work;
use crate::app::action::TableAction;
use crate::app::focus::Pane;
use crate::app::open_context::Context;
use crate::app::outbox::Outbox;
use crate::app::overlays::prompt::Purpose;
use crate::table::step::{ColumnName, Step, StepError};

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
    let Some(grid) = &mut pane.grid else {
        return;
    };
    pane.tab = Tab::Table;
    let shaping = &mut pane.shaping;
    match action {
        TableAction::Sort => cycle_sort(grid, shaping),
        TableAction::Filter => ask_for_filter(grid, out),
        TableAction::Hide => hide(grid, shaping),
        TableAction::Group => group(grid, shaping),
        TableAction::Reset => {
            grid.reset();
            shaping.remove_all(grid, |_| true);
        }
        TableAction::Freeze => grid.toggle_freeze(),
        TableAction::Mark => grid.mark(),
        TableAction::Statistics => pane.toggle_mode(Mode::Statistics),
        TableAction::Find => out.prompt(Purpose::Find, ""),
        TableAction::FindNext => start(context, "Finding", find_next, out),
        TableAction::FindPrevious => start(context, "Finding", find_previous, out),
        TableAction::Chart => start(context, "Charting", chart, out),
        TableAction::CopyRow => start(context, "Copying", copy_row, out),
        TableAction::CopyColumn => start(context, "Copying", copy_column, out),
        TableAction::CopyTable => start(context, "Copying", copy_table, out),
    }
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
        pane.shaping.remove_all(grid, is_on_current);
        return Ok(());
    }
    let step = Step::Filter {
        column: current,
        condition: condition.to_owned(),
    };
    step.check(&grid.view.table)?;
    pane.shaping.add(grid, step);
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
    ColumnName::of(&grid.view.table, grid.current()?)
}

/// Sorts by the current column: upwards, then downwards, then not at all.
fn cycle_sort(grid: &mut Grid, shaping: &mut Shaping) {
    let Some(column) = current_name(grid) else {
        return;
    };
    let before = grid.query.sort;
    shaping.remove_all(grid, |step| matches!(step, Step::Sort { .. }));
    let descending = match before.filter(|sort| Some(sort.column) == grid.current()) {
        None => false,
        Some(sort) if !sort.descending => true,
        Some(_) => return,
    };
    shaping.add(grid, Step::Sort { column, descending });
}

fn ask_for_filter(grid: &Grid, out: &mut Outbox) {
    if let Some(column) = grid.current_column() {
        let column = column.name().to_owned();
        out.prompt(Purpose::Filter { column }, "");
    }
}

fn hide(grid: &mut Grid, shaping: &mut Shaping) {
    if let Some(column) = current_name(grid)
        && grid.view.columns.len() > 1
    {
        shaping.add(grid, Step::Hide { column });
    }
}

fn group(grid: &mut Grid, shaping: &mut Shaping) {
    if let Some(column) = current_name(grid)
        && shaping.pending().is_none()
    {
        shaping.add(grid, Step::Group { column });
    }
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

fn chart(grid: &Grid) -> Option<Work> {
    let mut conditions = Vec::new();
    if let Some(parent) = &grid.parent {
        conditions.extend(parent.conditions());
    }
    conditions.extend(grid.conditions());
    Some(Work::Chart {
        view: grid.view.clone(),
        columns: grid.columns_to_chart()?,
        conditions,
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
