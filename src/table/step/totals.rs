//! The row of totals under a stage. It is made anew for each, so it is always that of its rows.

use std::sync::Arc;

use super::Stage;
use crate::table::column::Additivity;
use crate::table::{Cell, Column, Number, Table, View};

pub(super) const LABEL: &str = "Total";

pub(super) fn view(stage: &Stage) -> View {
    let rows = stage.rows();
    let mut table = Table::clone(&stage.table);
    for &index in &stage.columns {
        let column = &stage.table.columns[index];
        let total = known_total(stage, column).or_else(|| sum(column, &rows));
        let footer = match &total {
            _ if Some(index) == label_column(stage) => Cell::Text(LABEL),
            Some(total) => total.to_cell(),
            None => Cell::Null,
        };
        table.columns[index].set_footer(footer);
    }
    let total_row = table.rows;
    table.totals.push(total_row);
    table.rows += 1;
    let is_in_order = stage.rows.is_none() && stage.table.totals().is_empty();
    let with_total = || rows.iter().copied().chain([total_row as u32]).collect();
    View {
        table: table.into(),
        rows: (!is_in_order).then(|| Arc::new(with_total())),
        columns: stage.columns.clone(),
    }
}

/// The column in which a row that stands for others is named.
pub(super) fn label_column(stage: &Stage) -> Option<usize> {
    let mut shown = stage.columns.iter().copied();
    shown.find(|&index| !stage.table.columns[index].is_measure())
}

/// Nothing for a column whose sum would mean nothing, such as one of averages.
pub(super) fn sum(column: &Column, rows: &[u32]) -> Option<Number<'static>> {
    if column.additivity() != Additivity::Adds {
        return None;
    }
    column.total_of(&column.sum(rows.iter().map(|&row| row as usize)))
}

/// The total that a pivot worked out from the rows behind it, while all of its own are there.
pub(super) fn known_total(stage: &Stage, column: &Column) -> Option<Number<'static>> {
    if stage.has_every_row() {
        column.reading.overall.clone()
    } else {
        None
    }
}
