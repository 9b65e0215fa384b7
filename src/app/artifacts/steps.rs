//! The changes to a list of steps that take one key and ask nothing.

use super::grid::Grid;
use super::shaping::Shaping;
use crate::chart::design::OwnChart;
use crate::table::step::{ColumnName, SortKey, Step};

/// The name by which a step knows the column at a position of the grid.
pub(super) fn name_at(grid: &Grid, position: usize) -> Option<ColumnName> {
    let index = *grid.view.columns.get(position)?;
    grid.view.table.unique_names().into_iter().nth(index)
}

/// The index after the last step that `is_boundary`.
fn after_last(steps: &[Step], is_boundary: impl Fn(&Step) -> bool) -> usize {
    steps
        .iter()
        .rposition(is_boundary)
        .map_or(0, |index| index + 1)
}

/// Removes the steps that `matches` among those that work on the rows on show.
pub(super) fn remove_latest(shaping: &mut Shaping, matches: impl Fn(&Step) -> bool) {
    shaping.edit(|shape| {
        let start = after_last(&shape.steps, Step::replaces_rows);
        let latest = shape.steps.split_off(start);
        shape
            .steps
            .extend(latest.into_iter().filter(|step| !matches(step)));
    });
}

/// What a sort by one more column does with the keys that there are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OtherKeys {
    Drop,
    Keep,
}

/// Sorts by a column: upwards, then downwards, then not at all.
pub(super) fn cycle_sort(shaping: &mut Shaping, column: ColumnName, others: OtherKeys) {
    shaping.edit(|shape| {
        // A sort that a later step relies on stays as it is.
        let start = after_last(&shape.steps, |step| {
            step.replaces_rows() || step.reads_order() || matches!(step, Step::Rename { .. })
        });
        let is_sort = |step: &mut Step| matches!(step, Step::Sort { .. });
        let mut keys = match shape.steps.extract_if(start.., is_sort).last() {
            Some(Step::Sort { keys }) => keys,
            _ => Vec::new(),
        };
        if others == OtherKeys::Drop {
            keys.retain(|key| key.column == column);
        }
        match keys.iter().position(|key| key.column == column) {
            None => keys.push(SortKey {
                column,
                descending: false,
            }),
            Some(index) if !keys[index].descending => keys[index].descending = true,
            Some(index) => drop(keys.remove(index)),
        }
        if !keys.is_empty() {
            shape.steps.push(Step::Sort { keys });
        }
    });
}

/// Moves the current column sideways. A run of such moves is one step.
pub(super) fn move_column(shaping: &mut Shaping, grid: &Grid, by: isize) {
    let position = grid.column.checked_add_signed(by);
    let position = position.filter(|&position| position < grid.view.columns.len());
    let (Some(column), Some(position)) = (name_at(grid, grid.column), position) else {
        return;
    };
    shaping.edit(|shape| {
        let is_same =
            |step: &mut Step| matches!(step, Step::Move { column: it, .. } if *it == column);
        shape.steps.pop_if(is_same);
        shape.steps.push(Step::Move { column, position });
    });
}

pub(super) fn toggle_totals(shaping: &mut Shaping) {
    shaping.edit(|shape| {
        if shape.steps.contains(&Step::Totals) {
            shape.steps.retain(|step| *step != Step::Totals);
        } else {
            shape.steps.push(Step::Totals);
        }
    });
}

/// Takes back the latest filter, or else the latest look into a table: a grouping by one key, or the
/// rows behind a group. It says whether there was any.
///
/// A filter or a grouping stays once something has been built on it. Undo still removes it.
pub(super) fn back(shaping: &mut Shaping) -> bool {
    let shape = shaping.shape();
    let start = after_last(&shape.steps, |step| !step.only_arranges());
    let is_filter = |step: &Step| matches!(step, Step::Filter { .. });
    let filter = shape.steps[start..].iter().rposition(is_filter);
    let last_other = shape.steps[..start].last();
    let is_drilled = matches!(last_other, Some(Step::Drill { .. }));
    let is_grouped =
        matches!(last_other, Some(Step::Group { measures, .. }) if measures.is_empty());
    let is_built_on = shape.name.is_some() || matches!(shape.chart, Some(OwnChart::Designed(_)));
    match filter {
        _ if is_built_on && !is_drilled => return false,
        Some(offset) => shaping.edit(|shape| drop(shape.steps.remove(start + offset))),
        None if is_drilled || is_grouped => shaping.edit(|shape| shape.steps.truncate(start - 1)),
        None => return false,
    }
    true
}
