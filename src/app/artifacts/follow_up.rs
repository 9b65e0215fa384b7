//! The start of a question about the cell or the row under the cursor.

use itertools::Itertools;

use super::grid::{Grid, Mode};
use crate::table::{Cell, Column, Kind};
use crate::text;

const MAX_NAMED_VALUES: usize = 6;
const MAX_VALUE_WIDTH: usize = 80;

/// Names the row by its labels, and then the cell's amount, or in the record view all of them.
pub fn opening(grid: &Grid) -> Option<String> {
    if grid.view.height() == 0 {
        return None;
    }
    let row = grid.view.row(grid.row);
    let current = grid.current_column()?;
    let is_current = |column: &Column| std::ptr::eq(column, current);
    let (mut amounts, mut labels): (Vec<&Column>, Vec<&Column>) = grid
        .view
        .shown_columns()
        .partition(|column| column.is_measure());
    if grid.mode != Mode::Record && current.is_measure() {
        amounts.retain(|column| is_current(column));
    }
    if labels
        .iter()
        .skip(MAX_NAMED_VALUES)
        .any(|column| is_current(column))
    {
        labels.insert(0, current);
    }
    let name_all = |columns: Vec<&Column>| {
        let named = columns.into_iter().take(MAX_NAMED_VALUES);
        named.map(|column| name_value(column, row)).join(", ")
    };
    Some(match (name_all(labels), name_all(amounts)) {
        (only, none) | (none, only) if none.is_empty() => format!("Where {only}: "),
        (labels, amounts) => format!("Where {labels} ({amounts}): "),
    })
}

fn name_value(column: &Column, row: usize) -> String {
    let name = text::clip(column.name(), MAX_VALUE_WIDTH);
    let value = text::clip(column.cell(row).text(), MAX_VALUE_WIDTH);
    match (column.cell(row), column.kind()) {
        (Cell::Null, _) => format!("{name} is null"),
        (_, Kind::Text) => format!("{name} is \"{value}\""),
        _ => format!("{name} is {value}"),
    }
}
