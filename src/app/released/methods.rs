//! Methods of the app's own types that the app itself has no more use for.

use ratatui_textarea::CursorMove;

use crate::app::artifacts::grid::{Grid, Mode};
use crate::app::artifacts::id::Spot;
use crate::app::artifacts::pane::ArtifactPane;
use crate::app::open_context::Context;
use crate::app::scroll::Motion;
use crate::app::text_box::TextBox;
use crate::artifact::Turn;
use crate::conversation::TurnIndex;
use crate::table::query::{Filter, Sort};

impl Motion {
    /// Where a cursor in a list of `length` lands.
    #[deprecated]
    pub fn from(self, cursor: usize, length: usize) -> usize {
        self.apply(cursor, length)
    }
}

impl TextBox {
    /// Moves a row up or down, and says whether there was one.
    #[deprecated]
    pub fn climb(&mut self, up: bool) -> bool {
        self.try_move(if up { CursorMove::Up } else { CursorMove::Down })
    }

    /// Scrolls to the first line if the cursor is then still within `rows`, and says if it did.
    #[deprecated]
    pub fn unscroll(&mut self, rows: usize) -> bool {
        let is_needless = self.is_needlessly_scrolled(rows);
        if is_needless {
            self.scroll_to_top();
        }
        is_needless
    }
}

impl Context {
    /// Whether it holds something that the store does not.
    #[deprecated]
    pub fn is_precious(&self) -> bool {
        self.has_unsaved_state()
    }

    #[deprecated]
    pub fn active(&self) -> usize {
        self.active_turn().0
    }

    #[deprecated]
    pub fn bench(&self) -> Option<&ArtifactPane> {
        self.pane()
    }

    #[deprecated]
    pub fn bench_mut(&mut self) -> Option<&mut ArtifactPane> {
        self.pane_mut()
    }

    /// Selects the last result of a turn, or else its last file or data, if it has any.
    #[deprecated]
    pub fn select_in(&mut self, place: usize) -> bool {
        self.select_in_turn(TurnIndex(place))
    }

    /// The artifact before or after the selected one.
    #[deprecated]
    pub fn neighbour(&self, later: bool) -> Option<Spot> {
        let neighbour = if later {
            self.next_artifact()
        } else {
            self.previous_artifact()
        };
        neighbour.map(Spot::from)
    }

    /// Takes in turns from the store, except one that we are running ourselves and know better.
    #[deprecated]
    pub fn fill(&mut self, first: usize, turns: Vec<Turn>) {
        self.insert_saved(TurnIndex(first), turns);
    }
}

/// These change the grid and not its pane's steps, so the change lasts until the steps next change.
impl Grid {
    #[deprecated]
    pub fn cycle_sort(&mut self) {
        let Some(column) = self.current() else {
            return;
        };
        let descending = match self.query.sort.filter(|sort| sort.column == column) {
            None => Some(false),
            Some(sort) if !sort.descending => Some(true),
            Some(_) => None,
        };
        self.query.sort = descending.map(|descending| Sort { column, descending });
    }

    /// Adds a filter on the current column. Nothing typed removes that column's filters.
    #[deprecated]
    pub fn filter(&mut self, typed: &str) -> Result<(), String> {
        let Some(column) = self.current() else {
            return Ok(());
        };
        if typed.trim().is_empty() {
            self.query.filters.retain(|filter| filter.column != column);
        } else {
            let filter = Filter::parse(&self.view.table, column, typed)?;
            self.query.filters.push(filter);
        }
        Ok(())
    }

    #[deprecated]
    pub fn hide(&mut self) {
        let mut columns = self.view.columns.clone();
        if columns.len() > 1 {
            columns.remove(self.column);
            self.show_columns(columns);
        }
    }

    /// Undoes the latest kind of narrowing, and says whether there was any.
    #[deprecated]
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
    #[deprecated]
    pub fn chart_columns(&self) -> Option<(usize, Option<usize>, Option<usize>)> {
        Some(self.columns_to_chart()?.into())
    }
}
