//! Tables: cells kept as they were spelt, the values that they stand for, and what can be asked of them.

mod builder;
mod calendar;
mod cell;
mod column;
mod computed;
mod dates;
mod decimal;
mod display;
pub(crate) mod format;
mod infer;
pub mod markdown;
mod number;
pub mod query;
pub(crate) mod read;
mod released;
pub(crate) mod sql;
pub(crate) mod step;
pub mod summary;
mod totals;
mod unit;
mod view;

use std::collections::HashSet;

pub use builder::Builder;
pub use cell::Cell;
pub(crate) use cell::Value;
pub use column::{Column, Kind};
pub(crate) use column::{ColumnType, Spread, truth};
pub use dates::DateStyle;
pub(crate) use decimal::{
    Number, Sum, approximate, denoised, fits_float, is_plain, significant_digits,
};
pub(crate) use display::Precision;
use itertools::Itertools;
pub(crate) use number::written_number;
use serde::{Serialize, Serializer};
pub(crate) use unit::Unit;
pub use view::View;

use crate::text;

#[derive(Clone, Debug, Default)]
pub struct Table {
    columns: Vec<Column>,
    /// The number of rows, totals included.
    rows: usize,
    /// The rows that are totals or subtotals of the others, in order.
    totals: Vec<usize>,
    /// Doubts about the rows, which also hold for whatever is computed from them.
    caveats: Vec<String>,
    /// How many rows the query had, where its source says so.
    total_rows: Option<u64>,
    /// Its rows came as JSON objects, whose members a server may put in any order.
    is_column_order_arbitrary: bool,
    /// A checksum of where in an answer it was read, by which it is known again.
    pub(crate) origin: Option<u32>,
    /// What could not be read as it came, for the user.
    pub notes: Vec<String>,
    /// The table, or one that it was computed from, may lack rows that its source left out.
    pub possibly_cut: bool,
}

impl Table {
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name() == name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(Column::name)
    }

    /// The column names, with a number added to any that repeats, for formats that need keys.
    pub(crate) fn unique_names(&self) -> Vec<String> {
        let mut taken = HashSet::new();
        let mut names = Vec::new();
        for name in self.names() {
            let unique = text::free_name(name, |name| taken.contains(&name.to_lowercase()));
            taken.insert(unique.to_lowercase());
            names.push(unique);
        }
        names
    }

    /// What must not be left behind when the table travels: that it is cut, and its notes.
    pub(crate) fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        if self.possibly_cut {
            remarks.push(format!("The table has {}.", self.extent()));
        }
        remarks.extend(self.notes.iter().cloned());
        remarks
    }

    /// The number of rows as they came, totals included.
    pub fn len(&self) -> usize {
        self.rows
    }

    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    /// The rows that are totals or subtotals of the others, in order.
    pub(crate) fn totals(&self) -> &[usize] {
        &self.totals
    }

    pub(crate) fn is_total(&self, row: usize) -> bool {
        self.totals.binary_search(&row).is_ok()
    }

    /// Every row but the totals. Sorts, sums, charts and local SQL work on these.
    pub(crate) fn data_rows(&self) -> impl Iterator<Item = usize> + Clone {
        rows_except(self.rows, &self.totals)
    }

    /// At most `most` rows from the top, and the last total even where rows before it are left out.
    pub(crate) fn first_rows_and_total(&self, most: usize) -> impl Iterator<Item = usize> {
        let late_total = self.totals.last().copied().filter(|&row| row >= most);
        (0..self.rows.min(most)).chain(late_total)
    }

    /// The number of rows that are not totals.
    pub(crate) fn data_len(&self) -> usize {
        self.rows - self.totals.len()
    }

    pub(crate) fn total_rows(&self) -> Option<u64> {
        self.total_rows
    }

    /// Its source has said that the query had more rows than these.
    pub(crate) fn is_known_to_be_cut(&self) -> bool {
        self.total_rows
            .is_some_and(|total| total > self.rows as u64)
    }

    /// Records how many rows the query had, which also settles whether the table is cut.
    pub(crate) fn set_total_rows(&mut self, total_rows: u64) {
        self.total_rows = Some(total_rows);
        self.possibly_cut = total_rows > self.rows as u64;
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = Cell<'_>> {
        self.columns.iter().map(move |column| column.cell(row))
    }

    /// The rows as JSON arrays, serialised one at a time.
    pub fn rows(&self) -> impl Serialize {
        Rows(self)
    }

    /// The table as a local result is saved, which [`Self::from_json`] reads back.
    pub(crate) fn json(&self) -> impl Serialize {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Saved<'a> {
            columns: Vec<serde_json::Value>,
            possibly_cut: bool,
            rows: Rows<'a>,
        }
        let describe = |column: &Column| serde_json::json!({ "name": column.name(), "unit": column.unit().symbol() });
        Saved {
            columns: self.columns.iter().map(describe).collect(),
            possibly_cut: self.possibly_cut,
            rows: Rows(self),
        }
    }

    /// Gives a plus sign to the rises in the last columns, if they have these names.
    pub(crate) fn show_as_differences(&mut self, names: &[&str]) {
        for (column, name) in self.columns.iter_mut().rev().zip(names.iter().rev()) {
            if column.name() == *name {
                column.reading.is_difference = true;
                column.measure_width();
            }
        }
    }

    /// A new table of these rows and columns, in this order. Each column is read as it is here.
    pub fn select(&self, rows: impl Iterator<Item = usize>, columns: &[usize]) -> Self {
        let rows: Vec<usize> = rows.collect();
        let columns = columns
            .iter()
            .map(|&index| self.columns[index].select(&rows))
            .collect();
        let mut table = self.derive(columns, rows.len());
        table.totals = (0..rows.len())
            .filter(|&position| self.is_total(rows[position]))
            .collect();
        table
    }

    /// The data rows with their numbers as plain digits, for a program that computes with them.
    pub(crate) fn to_values(&self) -> Self {
        let all: Vec<usize> = (0..self.columns.len()).collect();
        let mut table = self.select(self.data_rows(), &all);
        for column in &mut table.columns {
            if column.kind() == Kind::Number {
                column.respell_numbers();
            }
        }
        table
    }

    /// A table computed from this one, which inherits its cut mark and its doubts.
    fn derive(&self, columns: Vec<Column>, rows: usize) -> Self {
        let mut table = Self {
            columns,
            rows,
            caveats: self.caveats.clone(),
            possibly_cut: self.possibly_cut,
            ..Self::default()
        };
        table.note_caveats();
        table
    }

    /// Adds a doubt about the rows, which whatever is computed from them inherits.
    pub(crate) fn add_caveat(&mut self, caveat: &str) {
        self.caveats.push(caveat.to_owned());
        self.note_caveats();
    }

    /// Adds the doubts about the rows and about each column to the notes.
    fn note_caveats(&mut self) {
        let of_columns = self.columns.iter().flat_map(Column::caveats);
        for caveat in of_columns.chain(&self.caveats) {
            if !self.notes.contains(caveat) {
                self.notes.push(caveat.clone());
            }
        }
    }

    /// Whether both hold the same values under the same names, in any column order.
    pub fn same_values(&self, other: &Self) -> bool {
        let has_twin = |ours: &Column| {
            other
                .column(ours.name())
                .is_some_and(|theirs| self.same_column(ours, other, theirs))
        };
        self.same_shape(other) && self.columns.iter().all(has_twin)
    }

    /// Whether `other` could be this table cut short, perhaps in the middle of its last row.
    pub(crate) fn begins_as(&self, other: &Self) -> bool {
        let whole_rows = other.rows.saturating_sub(1);
        let begins_as = |theirs: &Column| {
            let ours = self.column(theirs.name());
            ours.is_some_and(|ours| (0..whole_rows).all(|row| ours.value(row) == theirs.value(row)))
        };
        other.rows <= self.rows
            && other.columns.len() == self.columns.len()
            && other.columns.iter().all(begins_as)
    }

    pub(crate) fn is_column_order_arbitrary(&self) -> bool {
        self.is_column_order_arbitrary
    }

    /// Puts the columns in the order of `names`, if those name them all.
    pub(crate) fn order_columns(&mut self, names: &[String]) {
        let place = |column: &Column| {
            let mut names = names.iter();
            names.position(|name| name.eq_ignore_ascii_case(column.name()))
        };
        // A column that the query gave no name has one of the database's making.
        let unnamed = self.columns.iter().filter(|column| place(column).is_none());
        if !self.is_column_order_arbitrary
            || names.len() != self.columns.len()
            || !names.iter().all_unique()
            || unnamed.count() > 1
        {
            return;
        }
        let free = (0..names.len())
            .find(|&at| self.columns.iter().all(|column| place(column) != Some(at)));
        self.columns.sort_by_key(|column| place(column).or(free));
    }

    fn same_shape(&self, other: &Self) -> bool {
        self.data_len() == other.data_len() && self.columns.len() == other.columns.len()
    }

    fn same_column(&self, ours: &Column, other: &Self, theirs: &Column) -> bool {
        self.data_rows()
            .zip(other.data_rows())
            .all(|(our_row, their_row)| {
                ours.cell(our_row).text() == theirs.cell(their_row).text()
                    || ours.value(our_row) == theirs.value(their_row)
            })
    }

    /// `3 rows`, with whatever must be said beside that number.
    pub fn extent(&self) -> String {
        let rows = text::count(self.data_len(), "row");
        let mut extent = match self.total_rows {
            Some(total) if self.is_known_to_be_cut() => format!(
                "{} of {} rows",
                text::group_digits(&self.data_len().to_string()),
                text::group_digits(&total.to_string())
            ),
            _ if self.possibly_cut => format!("{rows} (possibly cut)"),
            _ => rows,
        };
        match self.totals.len() {
            0 => {}
            1 => extent.push_str(" and a total"),
            totals => extent.push_str(&format!(" and {}", text::count(totals, "total"))),
        }
        extent
    }
}

/// The numbers below `rows` that are not in the ordered list `excepted`.
fn rows_except(rows: usize, excepted: &[usize]) -> impl Iterator<Item = usize> + Clone {
    let starts = [0].into_iter().chain(excepted.iter().map(|row| row + 1));
    let ends = excepted.iter().copied().chain([rows]);
    starts.zip(ends).flat_map(|(start, end)| start..end)
}

struct Rows<'a>(&'a Table);

impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(table) = self;
        serializer.collect_seq((0..table.rows).map(|row| table.row(row).collect::<Vec<_>>()))
    }
}
