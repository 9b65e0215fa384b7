//! A table on screen: the rows and columns that show, and the cursor.
//!
//! A grid shows the last stage of its pane's steps. `follow` sets its view and its query from that.

use std::sync::Arc;

use crate::app::scroll::{self, Motion};
pub use crate::table::View;
use crate::table::query::{Filter, Query};
use crate::table::summary::Summary;
use crate::table::{Column, Kind, Table};

/// A cell, by its position in a view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CellPosition {
    pub row: usize,
    pub column: usize,
}

/// The columns of a chart, by their positions in a view.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ChartColumns {
    pub base: usize,
    pub value: Option<usize>,
    pub series: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Rows,
    Record,
    Statistics,
}

#[derive(Debug)]
pub struct Grid {
    pub view: View,
    /// The order and filters that the steps ask for.
    pub query: Query,
    /// Those that `view` shows so far.
    pub applied: Option<Query>,
    /// The statistics of a column under some filters.
    pub summary: Option<(usize, Vec<Filter>, Summary)>,
    pub mode: Mode,
    /// The cursor, as a position in the view.
    pub row: usize,
    pub column: usize,
    /// The first row and the first unfrozen column in sight.
    pub top: usize,
    pub left: usize,
    /// How many columns stay put while the others scroll.
    pub frozen: usize,
    /// Columns of the table, in the order that they were marked.
    pub marked: Vec<usize>,
    /// The text being found.
    pub needle: String,
    /// A grid of the agent's own table, if this one's was derived from it.
    pub parent: Option<Box<Self>>,
}

impl Grid {
    pub fn new(table: Arc<Table>) -> Self {
        Self {
            view: View::new(table),
            query: Query::default(),
            applied: Some(Query::default()),
            summary: None,
            mode: Mode::Rows,
            row: 0,
            column: 0,
            top: 0,
            left: 0,
            frozen: 0,
            marked: Vec::new(),
            needle: String::new(),
            parent: None,
        }
    }

    /// The agent's own table.
    pub fn source(&self) -> &Arc<Table> {
        match &self.parent {
            Some(parent) => parent.source(),
            None => &self.view.table,
        }
    }

    /// Whether `table` can be the one on show with more rows, as when it is still arriving.
    fn can_grow_into(&self, table: &Table) -> bool {
        self.parent.is_none() && table.names().eq(self.view.table.names())
    }

    /// Shows another table, keeping the cursor and the query if it is this one grown.
    pub fn replace(&mut self, table: Arc<Table>) {
        if !self.can_grow_into(&table) {
            *self = Self::new(table);
            return;
        }
        self.view.table = table;
        self.view.rows = None;
        self.summary = None;
        self.applied = Some(Query::default());
        self.move_to(self.cursor());
    }

    /// Shows all of its table again, from the first cell.
    pub fn reset(&mut self) {
        *self = Self {
            parent: self.parent.take(),
            ..Self::new(self.view.table.clone())
        };
    }

    /// Leaves no column marked or frozen and no text found, and goes to the first cell.
    pub(crate) fn forget_marks(&mut self) {
        self.marked.clear();
        self.needle.clear();
        self.frozen = 0;
        self.mode = Mode::Rows;
        self.move_to(CellPosition { row: 0, column: 0 });
    }

    /// Shows these columns of the table. One that goes takes its mark and its freezing with it.
    pub(crate) fn show_columns(&mut self, columns: Vec<usize>) {
        let frozen = self.view.columns.iter().take(self.frozen);
        self.frozen = frozen.filter(|column| columns.contains(column)).count();
        self.marked.retain(|column| columns.contains(column));
        self.view.columns = columns;
        self.move_to(self.cursor());
    }

    /// The index in the table of the column under the cursor.
    pub fn current(&self) -> Option<usize> {
        self.view.columns.get(self.column).copied()
    }

    pub(crate) fn current_column(&self) -> Option<&Column> {
        self.view.column(self.column)
    }

    /// Each filter in words.
    pub fn conditions(&self) -> impl Iterator<Item = String> {
        self.query.filters.iter().map(|filter| {
            let column = self.view.table.columns().get(filter.column);
            format!("{} {filter}", column.map_or("", Column::name))
        })
    }

    /// Whether the view has caught up with the query.
    pub fn is_settled(&self) -> bool {
        self.applied.as_ref() == Some(&self.query)
    }

    /// The statistics of the current column under the current filters, if they are known.
    pub fn summary(&self) -> Option<&Summary> {
        let (column, filters, summary) = self.summary.as_ref()?;
        let is_current = Some(*column) == self.current() && *filters == self.query.filters;
        is_current.then_some(summary)
    }

    pub(crate) fn cursor(&self) -> CellPosition {
        CellPosition {
            row: self.row,
            column: self.column,
        }
    }

    /// Moves the cursor to a cell, or to the nearest that there is.
    pub(crate) fn move_to(&mut self, cell: CellPosition) {
        self.row = scroll::clamp(cell.row, self.view.height());
        self.column = scroll::clamp(cell.column, self.view.columns.len());
    }

    /// Moves the cursor up or down.
    pub fn go(&mut self, motion: Motion) {
        self.row = motion.apply(self.row, self.view.height());
    }

    /// Moves the cursor sideways.
    pub fn slide(&mut self, by: isize) {
        self.column = Motion::By(by).apply(self.column, self.view.columns.len());
    }

    /// Marks the current column for a chart, or takes its mark away.
    pub fn mark(&mut self) {
        let Some(column) = self.current() else {
            return;
        };
        if self.marked.contains(&column) {
            self.marked.retain(|&marked| marked != column);
        } else {
            self.marked.push(column);
        }
    }

    pub(crate) fn toggle_freeze(&mut self) {
        let up_to_cursor = self.column + 1;
        if self.frozen == up_to_cursor {
            self.frozen = 0;
        } else {
            self.frozen = up_to_cursor;
        }
    }

    /// The positions of the marked columns, or else that of the current one.
    pub(super) fn chosen_columns(&self) -> Vec<usize> {
        if self.marked.is_empty() {
            return vec![self.column];
        }
        let position = |column| self.view.columns.iter().position(|shown| shown == column);
        self.marked.iter().filter_map(position).collect()
    }

    /// What the marks and the cursor leave open goes to the first column that suits.
    pub(crate) fn columns_to_chart(&self) -> Option<ChartColumns> {
        let view = &self.view;
        let is_measure = |at: &usize| view.column(*at).is_some_and(Column::is_measure);
        let is_date = |at: usize| matches!(view.column(at).map(Column::kind), Some(Kind::Date(_)));
        let first_measure = (0..view.columns.len()).find(is_measure);
        let first_key = (0..view.columns.len()).find(|at| !is_measure(at));

        let (measures, keys): (Vec<_>, Vec<_>) =
            self.chosen_columns().into_iter().partition(is_measure);
        let measure = measures.first().copied().or(first_measure);
        let (base, value, series) = match (&keys[..], &measures[..]) {
            ([], []) => return None,
            ([], &[base, value, ..]) => (base, Some(value), None),
            (&[series], &[base, value, ..]) => (base, Some(value), Some(series)),
            ([], &[only]) => match first_key {
                Some(base) => (base, Some(only), None),
                None => (only, None, None),
            },
            (&[series, base, ..], _) if is_date(base) => (base, measure, Some(series)),
            ([base, others @ ..], _) => (*base, measure, others.first().copied()),
        };
        view.column(base)?;
        Some(ChartColumns {
            base,
            value,
            series,
        })
    }
}
