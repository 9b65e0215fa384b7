//! The steps done to a result's table, and keeping its grid in line with them.
//!
//! An action only edits the list of steps. The grid takes its query and its columns from the list,
//! and `sync` then starts whatever work those need.

use std::sync::Arc;

use super::grid::Grid;
use crate::table::Table;
use crate::table::step::{Derivation, Step, StepError, Steps};

#[derive(Debug, Default)]
pub(crate) struct Shaping {
    steps: Steps,
    /// How to make the next table, while the grid has not reached the last stage.
    next: Option<Derivation>,
    /// The steps as they were when a derivation that is still running began.
    deriving: Option<Steps>,
    misfits: Vec<StepError>,
}

impl Shaping {
    /// Why steps of the stage on show are left out.
    pub fn misfits(&self) -> &[StepError] {
        &self.misfits
    }

    /// A grid of `table` under these steps.
    pub(super) fn first_grid(&mut self, table: Arc<Table>) -> Grid {
        let mut grid = Grid::new(table);
        self.apply(&mut grid);
        grid
    }

    /// Follows a source that has changed. The steps stay only if it has merely grown.
    pub(super) fn replace_source(&mut self, grid: &mut Grid, table: Arc<Table>) {
        if grid.can_grow_into(&table) {
            self.deriving = None;
        } else {
            *self = Self::default();
        }
        grid.replace(table);
    }

    /// Adds a step to the stage on show.
    pub(super) fn add(&mut self, grid: &mut Grid, step: Step) {
        self.steps.add(grid.stage(), step);
        self.apply(grid);
    }

    /// Removes every step of the stage on show that `matches`.
    pub(super) fn remove_all(&mut self, grid: &mut Grid, matches: impl Fn(&Step) -> bool) {
        self.steps.remove_all(grid.stage(), matches);
        self.apply(grid);
    }

    /// Undoes the latest filter, or else returns to the stage before. Says whether it could.
    pub(super) fn back(&mut self, grid: &mut Grid) -> bool {
        let is_filter = |step: &Step| matches!(step, Step::Filter { .. });
        if self.steps.remove_last(grid.stage(), is_filter).is_none() {
            let Some(parent) = grid.parent.take() else {
                return false;
            };
            *grid = *parent;
            self.steps.end_at(grid.stage());
        }
        self.apply(grid);
        true
    }

    /// The derivation that the grid is waiting for.
    pub(super) fn pending(&self) -> Option<&Derivation> {
        self.next.as_ref()
    }

    pub(super) fn begin_deriving(&mut self) {
        self.deriving = Some(self.steps.clone());
    }

    /// Moves the grid on to a derived table, unless the steps have changed since it was asked for.
    pub(super) fn finish_deriving(&mut self, grid: &mut Grid, table: Table) {
        if self.deriving.take().as_ref() != Some(&self.steps) {
            return;
        }
        let parent = std::mem::replace(grid, Grid::new(table.into()));
        grid.parent = Some(Box::new(parent));
        self.apply(grid);
    }

    /// Takes back the step whose derivation was running, if one was.
    pub(super) fn abandon_deriving(&mut self, grid: &mut Grid) {
        if self.deriving.take().as_ref() == Some(&self.steps) {
            self.steps.end_at(grid.stage());
            self.apply(grid);
        }
    }

    fn apply(&mut self, grid: &mut Grid) {
        let plan = self.steps.plan(grid.stage(), &grid.view.table);
        grid.query = plan.query;
        grid.show_columns(plan.columns);
        self.next = plan.derivation;
        self.misfits = plan.misfits;
    }
}
