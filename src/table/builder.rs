//! Building a table row by row.

use super::cell::Cells;
use super::infer::{self, Source};
use super::{Cell, Column, Table, Unit};
use crate::{text, threads};

/// Keeps a sparse table, which is small on the wire, from filling the memory with its nulls.
pub(super) const MAX_CELLS: usize = 50_000_000;
pub(super) const MAX_COLUMNS: usize = 16_384;

pub struct Builder {
    names: Vec<String>,
    columns: Vec<Cells>,
    /// By column, the unit that the source states for its plain numbers.
    units: Vec<Unit>,
    rows: usize,
    max_cells: usize,
    /// How many cells a row should have.
    expected: usize,
    ragged_rows: usize,
    dropped_rows: usize,
}

impl Builder {
    pub fn new<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Self {
        let mut builder = Self {
            names: Vec::new(),
            columns: Vec::new(),
            units: Vec::new(),
            rows: 0,
            max_cells: MAX_CELLS,
            expected: 0,
            ragged_rows: 0,
            dropped_rows: 0,
        };
        for name in names {
            builder.add_column(name.as_ref());
        }
        builder
    }

    /// Adds a column that is null in every row so far.
    pub(super) fn add_column(&mut self, name: &str) {
        if self.has_room_for_column() {
            self.widen(name);
        }
        self.expected = self.columns.len();
    }

    fn has_room_for_column(&self) -> bool {
        let columns = self.columns.len() + 1;
        columns <= MAX_COLUMNS && columns * self.rows <= self.max_cells
    }

    fn widen(&mut self, name: &str) {
        let name = if name.is_empty() {
            format!("column_{}", self.columns.len() + 1)
        } else {
            name.to_owned()
        };
        self.names.push(name);
        self.columns.push(Cells::nulls(self.rows));
        self.units.push(Unit::Plain);
    }

    /// Says what a column's plain numbers are counted in.
    pub(crate) fn declare_unit(&mut self, column: usize, unit: Unit) {
        if let Some(declared) = self.units.get_mut(column) {
            *declared = unit;
        }
    }

    /// Whether another row would be dropped.
    pub(super) fn is_full(&self) -> bool {
        self.rows * self.columns.len() > self.max_cells
    }

    /// About the bytes that the rows so far take.
    pub(super) fn size(&self) -> usize {
        self.columns.iter().map(Cells::size).sum()
    }

    /// Adds a row. A short one is padded with nulls, and a long one gets new columns.
    pub fn push<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) {
        if self.is_full() {
            self.dropped_rows += 1;
            return;
        }
        let mut filled = 0;
        for cell in cells {
            if filled == self.columns.len() {
                if !self.has_room_for_column() {
                    self.dropped_rows += 1;
                    break;
                }
                self.widen("");
            }
            self.columns[filled].push(cell);
            filled += 1;
        }
        for column in &mut self.columns[filled..] {
            column.push(Cell::Null);
        }
        if self.expected == 0 {
            self.expected = filled;
        }
        if filled != self.expected {
            self.ragged_rows += 1;
        }
        self.rows += 1;
    }

    /// A builder in which another thread can collect later rows, for [`Self::append`]. It holds
    /// fewer cells, so that the two together take little more memory than one may.
    pub(super) fn for_later_rows(&self) -> Self {
        Self {
            max_cells: self.max_cells / 8,
            ..Self::new(&self.names)
        }
    }

    /// Adds the rows of `later`, unless pushing them one by one could have another outcome. Returns
    /// whether it did.
    pub(super) fn append(&mut self, later: Self) -> bool {
        let is_regular = later.columns.len() == self.columns.len()
            && later.expected == self.expected
            && later.dropped_rows == 0
            && (self.rows + later.rows) * self.columns.len() <= self.max_cells;
        if is_regular {
            self.rows += later.rows;
            self.ragged_rows += later.ragged_rows;
            let columns = self.columns.iter_mut().zip(later.columns);
            threads::by_column(self.rows, columns, |(column, later)| column.append(later));
        }
        is_regular
    }

    /// Finishes a table whose cells came with types.
    pub fn finish(self) -> Table {
        self.finish_from(Source::Typed)
    }

    pub(super) fn finish_from(self, source: Source) -> Table {
        let mut table = Table {
            rows: self.rows,
            notes: self.notes(),
            possibly_cut: self.dropped_rows > 0,
            ..Table::default()
        };
        for (name, mut cells) in self.names.into_iter().zip(self.columns) {
            cells.shrink_to_fit();
            table.columns.push(Column {
                name,
                cells: cells.into(),
                ..Column::default()
            });
        }
        infer::interpret(&mut table, source, &self.units);
        table
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.ragged_rows > 0 {
            notes.push(format!(
                "{} did not have {}: missing ones are null, extra ones have new columns.",
                text::count(self.ragged_rows, "row"),
                text::count(self.expected, "cell")
            ));
        }
        if self.dropped_rows > 0 {
            notes.push(format!(
                "{} did not fit whole in 50 million cells and 16,384 columns; see the raw events.",
                text::count(self.dropped_rows, "row")
            ));
        }
        notes
    }
}
