//! The steps that choose and order rows.

use super::{SortKey, Stage, StepError, totals};
use crate::table::cell::Cells;
use crate::table::query::{Filter, Sort};
use crate::table::{Cell, Column};
use crate::text;

pub(super) fn sort(stage: &Stage, keys: &[SortKey]) -> Result<Stage, StepError> {
    let mut sorts = Vec::new();
    for key in keys {
        sorts.push(Sort {
            column: stage.table.index_of(&key.column)?,
            descending: key.descending,
        });
    }
    let mut rows = stage.rows().to_vec();
    // Each sort keeps the order of its ties, so the last one to run decides first.
    for sort in sorts.iter().rev() {
        stage.table.columns[sort.column].sort(&mut rows, sort.descending);
    }
    Ok(Stage {
        sort: sorts,
        ..stage.with_rows(rows)
    })
}

pub(super) fn filter(stage: &Stage, name: &str, condition: &str) -> Result<Stage, StepError> {
    let index = stage.table.index_of(name)?;
    let filter = Filter::read(&stage.table, index, condition)?;
    let mut rows = stage.rows().to_vec();
    filter.retain(&stage.table.columns[index], &mut rows);
    rows.shrink_to_fit();
    let mut next = stage.with_rows(rows);
    next.conditions.push(format!("{name} {filter}"));
    next.filters.push(filter);
    Ok(next)
}

pub(super) fn top(
    stage: &Stage,
    name: &str,
    count: usize,
    with_rest: bool,
) -> Result<Stage, StepError> {
    let column = stage.table.index_of(name)?;
    let mut rows = stage.rows().to_vec();
    stage.table.columns[column].sort(&mut rows, true);
    let rest = rows.split_off(count.min(rows.len()));
    rows.shrink_to_fit();
    if !with_rest || rest.is_empty() {
        let descending = true;
        return Ok(Stage {
            sort: vec![Sort { column, descending }],
            ..stage.with_rows(rows)
        });
    }

    let label = format!("Other ({})", text::group_digits(&rest.len().to_string()));
    let mut columns = Vec::new();
    for (index, column) in stage.table.columns.iter().enumerate() {
        let sum = totals::sum(column, &rest);
        let last = match &sum {
            _ if Some(index) == totals::label_column(stage) => Cell::Text(&label),
            Some(sum) => sum.to_cell(),
            None => Cell::Null,
        };
        columns.push(with_last_row(column, &rows, last));
    }
    Ok(Stage {
        columns: stage.columns.clone(),
        ..stage.derived(columns, rows.len() + 1)
    })
}

fn with_last_row(column: &Column, rows: &[u32], last: Cell<'_>) -> Column {
    let mut cells = Cells::default();
    for &row in rows {
        cells.push(column.cell(row as usize));
    }
    cells.push(last);
    column.with_cells(cells)
}
