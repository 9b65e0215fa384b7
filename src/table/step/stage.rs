//! A table as some steps have left it, and taking it one step further.

use std::sync::Arc;

use itertools::Itertools;

use super::group::Origin;
use super::{ColumnName, Step, StepError};
use super::{columns, group, period, pivot, retype, rows, totals, window};
use crate::table::query::{Filter, Query, Sort};
use crate::table::{Column, Table, View};
use crate::text;

/// Any step on a table of this many cells takes a small part of a frame.
const QUICK_CELLS: usize = 10_000;

#[derive(Clone, Debug)]
pub(crate) struct Stage {
    /// What is shown, with any totals.
    pub view: View,
    /// The keys of the latest sort.
    pub sort: Vec<Sort>,
    /// The filters on the rows of this table.
    pub filters: Vec<Filter>,
    /// Every filter so far in words, also those before a grouping.
    pub conditions: Vec<String>,
    /// Why the step that should have led here is left out.
    pub misfit: Option<StepError>,

    /// The old and the new name of each column that has been renamed, in order.
    pub(super) renames: Vec<(ColumnName, ColumnName)>,
    /// Every column so far, hidden or not.
    pub(super) table: Arc<Table>,
    /// The data rows that are left, in order, unless that is all of them as they came.
    pub(super) rows: Option<Arc<Vec<u32>>>,
    pub(super) columns: Vec<usize>,
    pub(super) has_totals: bool,
    /// Where the rows came from, if they are groups.
    pub(super) origin: Option<Arc<Origin>>,
}

impl Stage {
    /// The stage before any step.
    pub fn of(table: Arc<Table>) -> Self {
        let view = View::new(table.clone());
        Self {
            columns: view.columns.clone(),
            view,
            sort: Vec::new(),
            filters: Vec::new(),
            conditions: Vec::new(),
            misfit: None,
            renames: Vec::new(),
            table,
            rows: None,
            has_totals: false,
            origin: None,
        }
    }

    /// The stage after `step`. One that does not fit changes nothing, and says why.
    pub fn then(self: &Arc<Self>, step: &Step) -> Arc<Self> {
        let next = match self.apply(step) {
            Ok(next) => Self {
                view: next.make_view(),
                misfit: None,
                ..next
            },
            Err(error) => Self {
                misfit: Some(error),
                ..Self::clone(self)
            },
        };
        Arc::new(next)
    }

    fn apply(self: &Arc<Self>, step: &Step) -> Result<Self, StepError> {
        match step {
            Step::Sort { keys } => rows::sort(self, keys),
            Step::Filter { column, condition } => rows::filter(self, column, condition),
            Step::Top {
                column,
                count,
                with_rest,
            } => rows::top(self, column, *count, *with_rest),
            Step::Hide { column } => columns::hide(self, column),
            Step::Move { column, position } => columns::shift(self, column, *position),
            Step::Rename { column, name } => columns::rename(self, column, name),
            Step::Format { columns, format } => columns::format(self, columns, format),
            Step::Retype { column, to } => retype::retype(self, column, *to),
            Step::Compute { name, expression } => columns::compute(self, name, expression),
            Step::Window {
                function,
                column,
                within,
            } => window::add(self, *function, column, within),
            Step::Period { column, period } => period::add(self, column, *period),
            Step::Group { by, measures } => group::group(self, by, measures),
            Step::Pivot(pivot) => pivot::pivot(self, pivot),
            Step::Unpivot { keep } => pivot::unpivot(self, keep),
            Step::Drill { keys } => group::drill(self, keys),
            Step::Totals => Ok(Self {
                has_totals: true,
                ..Self::clone(self)
            }),
            Step::Unknown(_) => Err(StepError::Unknown),
        }
    }

    /// Whether `step` can be taken between two frames.
    pub fn is_quick(&self, step: &Step) -> bool {
        match step {
            // An expression can take any time.
            Step::Compute { .. } => false,
            Step::Drill { .. } => self
                .origin
                .as_ref()
                .is_none_or(|origin| origin.input.is_small()),
            Step::Hide { .. } | Step::Move { .. } | Step::Rename { .. } | Step::Format { .. } => {
                !self.has_totals || self.is_small()
            }
            _ => self.is_small(),
        }
    }

    pub fn is_small(&self) -> bool {
        self.table.len() * self.table.columns().len() <= QUICK_CELLS
    }

    /// The columns that show, each with the name by which a step knows it.
    pub fn named_columns(&self) -> Vec<(String, &Column)> {
        let names = self.table.unique_names();
        let named = |&index: &usize| (names[index].clone(), &self.table.columns[index]);
        self.columns.iter().map(named).collect()
    }

    /// What the column that once had `name` is called now.
    pub fn current_name(&self, name: &str) -> ColumnName {
        let mut current = name;
        if self.table.index_of(name).is_err() {
            for (old, new) in &self.renames {
                if old == current {
                    current = new;
                }
            }
        }
        current.to_owned()
    }

    /// A table of the data rows and of these columns, hidden or not, as far as there are such.
    pub fn extract<'a>(&self, names: impl Iterator<Item = &'a ColumnName>) -> Table {
        let rows: Vec<usize> = self.rows().iter().map(|&row| row as usize).collect();
        let mut columns = Vec::new();
        for name in names.unique() {
            if let Ok(index) = self.table.index_of(name) {
                let mut column = self.table.columns[index].select(&rows);
                column.name.clone_from(name);
                columns.push(column);
            }
        }
        self.table.derive(columns, rows.len())
    }

    fn make_view(&self) -> View {
        if self.has_totals {
            return totals::view(self);
        }
        // The table's own totals are those of all its rows, so beside fewer they would mislead.
        let totals = self.table.totals();
        let rows = match &self.rows {
            Some(rows) if self.has_every_row() && !totals.is_empty() => {
                let totals = totals.iter().map(|&row| row as u32);
                Some(Arc::new(rows.iter().copied().chain(totals).collect()))
            }
            rows => rows.clone(),
        };
        View {
            table: self.table.clone(),
            rows,
            columns: self.columns.clone(),
        }
    }

    pub(super) fn has_every_row(&self) -> bool {
        let rows = self.rows.as_ref();
        rows.is_none_or(|rows| rows.len() == self.table.data_len())
    }

    /// The data rows that are left, in order.
    pub(super) fn rows(&self) -> Arc<Vec<u32>> {
        match &self.rows {
            Some(rows) => rows.clone(),
            None => Query::default().rows(&self.table).into(),
        }
    }

    pub(super) fn with_rows(&self, rows: Vec<u32>) -> Self {
        Self {
            rows: Some(rows.into()),
            ..self.clone()
        }
    }

    /// This stage with its columns changed. Those that `change` leaves alone are shared.
    pub(super) fn with_columns(&self, change: impl FnOnce(&mut Vec<Column>)) -> Self {
        let mut table = Table::clone(&self.table);
        // A doubt about a column goes when the column's reading does.
        let caveats: Vec<_> = self
            .table
            .columns
            .iter()
            .flat_map(Column::caveats)
            .collect();
        table.notes.retain(|note| !caveats.contains(&note));
        change(&mut table.columns);
        table.note_caveats();
        Self {
            table: table.into(),
            ..self.clone()
        }
    }

    /// Adds a column that has a cell for each of [`Self::rows`], after the column `beside` or else
    /// at the end.
    pub(super) fn with_new_column(&self, column: Column, beside: Option<usize>) -> Self {
        let column = if self.rows.is_none() && self.table.totals().is_empty() {
            column
        } else {
            let mut positions = vec![usize::MAX; self.table.len()];
            for (position, &row) in self.rows().iter().enumerate() {
                positions[row as usize] = position;
            }
            column.select(&positions)
        };
        let mut next = self.with_columns(|columns| columns.push(column));
        let shown_at = self.columns.iter().position(|&shown| Some(shown) == beside);
        let position = shown_at.map_or(self.columns.len(), |position| position + 1);
        next.columns.insert(position, self.table.columns.len());
        next
    }

    /// The stage of a table that was made from this one's rows.
    pub(super) fn derived(&self, columns: Vec<Column>, rows: usize) -> Self {
        Self {
            conditions: self.conditions.clone(),
            renames: self.renames.clone(),
            has_totals: self.has_totals,
            ..Self::of(self.table.derive(columns, rows).with_unique_names().into())
        }
    }

    pub(super) fn has_column(&self, name: &str) -> bool {
        let names = self.table.unique_names();
        names
            .iter()
            .any(|known| known.to_lowercase() == name.to_lowercase())
    }

    /// `wanted`, with a number after it if a column has that name.
    pub fn free_name(&self, wanted: &str) -> String {
        text::free_name(wanted, |name| self.has_column(name))
    }
}
