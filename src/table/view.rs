//! A choice of a table's rows and columns, which shares its cells.

use std::sync::Arc;

use super::{Column, Table};

/// Some rows and columns of a table, in an order. It is cheap to clone and to send to a thread.
#[derive(Clone, Debug)]
pub struct View {
    pub table: Arc<Table>,
    /// Every row in its own order, unless a query has chosen. Then any totals come last.
    pub rows: Option<Arc<Vec<u32>>>,
    pub columns: Vec<usize>,
}

impl View {
    pub fn new(table: Arc<Table>) -> Self {
        Self {
            columns: (0..table.columns().len()).collect(),
            table,
            rows: None,
        }
    }

    pub fn height(&self) -> usize {
        match &self.rows {
            Some(rows) => rows.len(),
            None => self.table.len(),
        }
    }

    /// The table's row at a position of the view. Past the end, it is a row of nulls.
    pub fn row(&self, position: usize) -> usize {
        match &self.rows {
            Some(rows) => rows.get(position).map_or(usize::MAX, |&row| row as usize),
            None => position,
        }
    }

    /// The number of rows that are not totals.
    pub(crate) fn data_height(&self) -> usize {
        match &self.rows {
            Some(rows) => rows.partition_point(|&row| !self.table.is_total(row as usize)),
            None => self.table.data_len(),
        }
    }

    /// The number by which the row at a position is shown. A total has none.
    pub(crate) fn row_number(&self, position: usize) -> Option<usize> {
        if self.table.is_total(self.row(position)) {
            return None;
        }
        let totals_above = match &self.rows {
            Some(_) => 0,
            None => self.table.totals().partition_point(|&row| row < position),
        };
        Some(position + 1 - totals_above)
    }

    pub fn column(&self, position: usize) -> Option<&Column> {
        self.table.columns().get(*self.columns.get(position)?)
    }

    pub(crate) fn shown_columns(&self) -> impl Iterator<Item = &Column> {
        (0..self.columns.len()).filter_map(|position| self.column(position))
    }

    pub fn to_table(&self) -> Arc<Table> {
        let has_every_column = self
            .columns
            .iter()
            .copied()
            .eq(0..self.table.columns().len());
        if self.rows.is_none() && has_every_column {
            return self.table.clone();
        }
        let rows = (0..self.height()).map(|position| self.row(position));
        self.table.select(rows, &self.columns).into()
    }
}
