//! The state of a table on screen: its cursor, order, filters and columns.

use std::sync::Arc;

use super::context::Step;
use crate::table::query::{Filter, Query, Sort};
use crate::table::summary::Summary;
use crate::table::{Column, Kind, Table};

/// Some rows and columns of a table, in an order. It is cheap to clone and to hand to another thread.
#[derive(Clone, Debug)]
pub struct View {
    pub table: Arc<Table>,
    /// Every row in its own order, unless a query has chosen.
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
        self.rows
            .as_ref()
            .map_or(self.table.len(), |rows| rows.len())
    }

    /// The table's row at a position of the view.
    pub fn row(&self, position: usize) -> usize {
        self.rows.as_ref().map_or(position, |rows| {
            rows.get(position).map_or(usize::MAX, |&row| row as usize)
        })
    }

    pub fn column(&self, position: usize) -> Option<&Column> {
        self.table.columns().get(*self.columns.get(position)?)
    }

    pub fn to_table(&self) -> Arc<Table> {
        if self.rows.is_none() && self.columns.len() == self.table.columns().len() {
            return self.table.clone();
        }
        self.table
            .select(
                (0..self.height()).map(|position| self.row(position)),
                &self.columns,
            )
            .into()
    }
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
    /// What the user has asked for, and what `view` shows so far.
    pub query: Query,
    pub applied: Option<Query>,
    /// The statistics of a column under some filters.
    pub summary: Option<(usize, Vec<Filter>, Summary)>,
    pub mode: Mode,
    /// Positions in the view.
    pub row: usize,
    pub column: usize,
    pub top: usize,
    pub left: usize,
    pub frozen: usize,
    /// Columns of the table, in the order that they were marked.
    pub marked: Vec<usize>,
    pub needle: String,
    /// The grid that this one is a grouping of.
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

    pub fn source(&self) -> &Arc<Table> {
        self.parent
            .as_ref()
            .map_or(&self.view.table, |parent| parent.source())
    }

    /// Follows a table that is still arriving, keeping the cursor and the query if its columns are the same.
    pub fn replace(&mut self, table: Arc<Table>) {
        if self.parent.is_some() || !table.names().eq(self.view.table.names()) {
            *self = Self::new(table);
            return;
        }
        (self.view.table, self.view.rows, self.summary) = (table, None, None);
        self.applied = Some(Query::default());
        self.go(Step::By(0));
    }

    /// The table's column under the cursor.
    pub fn current(&self) -> Option<usize> {
        self.view.columns.get(self.column).copied()
    }

    /// Each filter in words.
    pub fn conditions(&self) -> impl Iterator<Item = String> {
        let name = |column: usize| {
            self.view
                .table
                .columns()
                .get(column)
                .map_or("", Column::name)
        };
        self.query
            .filters
            .iter()
            .map(move |filter| format!("{} {filter}", name(filter.column)))
    }

    pub fn is_settled(&self) -> bool {
        self.applied.as_ref() == Some(&self.query)
    }

    pub fn summary(&self) -> Option<&Summary> {
        let known = self.summary.as_ref().filter(|(column, filters, _)| {
            Some(*column) == self.current() && *filters == self.query.filters
        });
        known.map(|(.., summary)| summary)
    }

    pub fn go(&mut self, step: Step) {
        self.row = step.from(self.row, self.view.height());
    }

    pub fn slide(&mut self, by: isize) {
        self.column = Step::By(by).from(self.column, self.view.columns.len());
    }

    pub fn cycle_sort(&mut self) {
        let Some(column) = self.current() else { return };
        self.query.sort = match self.query.sort.filter(|sort| sort.column == column) {
            None => Some(Sort {
                column,
                descending: false,
            }),
            Some(Sort {
                descending: false, ..
            }) => Some(Sort {
                column,
                descending: true,
            }),
            Some(_) => None,
        };
    }

    /// Adds a filter on the current column. Nothing typed removes that column's filters.
    pub fn filter(&mut self, typed: &str) -> Result<(), String> {
        let Some(column) = self.current() else {
            return Ok(());
        };
        match typed.trim() {
            "" => self.query.filters.retain(|filter| filter.column != column),
            typed => self
                .query
                .filters
                .push(Filter::parse(&self.view.table, column, typed)?),
        }
        Ok(())
    }

    pub fn hide(&mut self) {
        if self.view.columns.len() > 1 {
            let hidden = self.view.columns.remove(self.column);
            self.marked.retain(|&column| column != hidden);
            self.frozen -= usize::from(self.column < self.frozen);
            self.slide(0);
        }
    }

    pub fn mark(&mut self) {
        match self
            .marked
            .iter()
            .position(|&column| Some(column) == self.current())
        {
            Some(at) => _ = self.marked.remove(at),
            None => self.marked.extend(self.current()),
        }
    }

    pub fn reset(&mut self) {
        *self = Self {
            parent: self.parent.take(),
            ..Self::new(self.view.table.clone())
        };
    }

    /// Undoes the latest kind of narrowing, and says whether there was any.
    pub fn back(&mut self) -> bool {
        if self.mode != Mode::Rows {
            self.mode = Mode::Rows;
        } else if !self.needle.is_empty() {
            self.needle.clear();
        } else if self.query.filters.pop().is_none() {
            let Some(parent) = self.parent.take() else {
                return false;
            };
            *self = *parent;
        }
        true
    }

    /// The base, value and series columns for a chart, as positions in the view.
    /// What the marks and the cursor leave open goes to the first column that suits.
    pub fn chart_columns(&self) -> Option<(usize, Option<usize>, Option<usize>)> {
        let position = |column: &usize| self.view.columns.iter().position(|shown| shown == column);
        let chosen: Vec<_> = if self.marked.is_empty() {
            vec![self.column]
        } else {
            self.marked.iter().filter_map(position).collect()
        };
        let is_measure = |at: &usize| self.view.column(*at).is_some_and(Column::is_measure);
        let (values, keys): (Vec<_>, Vec<_>) = chosen.into_iter().partition(is_measure);
        let mut all = 0..self.view.columns.len();
        let is_date = |at: &usize| {
            self.view
                .column(*at)
                .is_some_and(|column| matches!(column.kind(), Kind::Date(_)))
        };
        let columns = match (&keys[..], &values[..]) {
            ([], [base, value, ..]) => (*base, Some(*value), None),
            ([split], [base, value, ..]) => (*base, Some(*value), Some(*split)),
            ([], [value]) => all
                .find(|at| !is_measure(at))
                .map_or((*value, None, None), |base| (base, Some(*value), None)),
            ([split, base, ..], _) if is_date(base) => (
                *base,
                values.first().copied().or(all.find(is_measure)),
                Some(*split),
            ),
            ([base, rest @ ..], _) => (
                *base,
                values.first().copied().or(all.find(is_measure)),
                rest.first().copied(),
            ),
            ([], []) => return None,
        };
        self.view.column(columns.0).map(|_| columns)
    }
}
