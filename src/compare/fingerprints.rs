//! A table's values as 64-bit fingerprints, so that matching columns and rows reads no cell twice.
//!
//! Equal values have the same fingerprint, however they are spelt. The hash is seeded anew in each
//! process, so no table can be made to collide.

use std::hash::{BuildHasher, Hash};
use std::sync::LazyLock;

use foldhash::quality::RandomState;
use icu_normalizer::ComposingNormalizerBorrowed;

use crate::table::{Cell, Column, Kind, Table, Unit, Value, truth};
use crate::text::json;

pub(super) type Fingerprint = u64;

static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);

pub(super) fn of(value: impl Hash) -> Fingerprint {
    HASHER.hash_one(value)
}

/// One side of a comparison. Rows are counted among its data rows, without its totals.
pub(super) struct Fingerprints<'a> {
    pub table: &'a Table,
    /// Where each data row is in the table.
    pub rows: Vec<usize>,
    /// By column, and then by row.
    pub columns: Vec<Vec<Fingerprint>>,
}

impl<'a> Fingerprints<'a> {
    pub fn new(table: &'a Table) -> Self {
        let rows: Vec<usize> = table.data_rows().collect();
        let read = |column: &Column| {
            let values = rows.iter().map(|&row| of_cell(column, row, column.kind()));
            values.collect()
        };
        let columns = table.columns().iter().map(read).collect();
        Self {
            table,
            rows,
            columns,
        }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn column(&self, index: usize) -> &'a Column {
        &self.table.columns()[index]
    }

    /// Reads a column again in the light of the one that it is compared with. A few words make a
    /// column of numbers text, and `$5` equals `5` but not `€5`.
    pub fn adapt(&mut self, index: usize, other: &Column) {
        let column = self.column(index);
        let is_money = |column: &Column| matches!(column.unit(), Unit::Money(_) | Unit::Currencies);
        let cells = self.rows.iter().zip(&mut self.columns[index]);
        if column.kind() == Kind::Text && other.kind() != Kind::Text {
            for (&row, fingerprint) in cells {
                *fingerprint = of_cell(column, row, other.kind());
            }
        } else if is_money(column) && is_money(other) {
            for (&row, fingerprint) in cells.filter(|(row, _)| column.number(**row).is_some()) {
                *fingerprint = of((*fingerprint, column.unit_of(row).symbol()));
            }
        }
    }

    /// One fingerprint for each row, of its values in these columns.
    pub fn of_rows(&self, columns: impl IntoIterator<Item = usize>) -> Vec<Fingerprint> {
        let mut rows = vec![0; self.len()];
        for column in columns {
            extend(&mut rows, &self.columns[column]);
        }
        rows
    }
}

/// Adds one more column to the fingerprints of rows.
pub(super) fn extend(rows: &mut [Fingerprint], column: &[Fingerprint]) {
    for (row, cell) in rows.iter_mut().zip(column) {
        *row = of((*row, cell));
    }
}

/// The same for the same values in any order.
pub(super) fn of_multiset(values: impl IntoIterator<Item = Fingerprint>) -> Fingerprint {
    values.into_iter().fold(0, u64::wrapping_add)
}

fn of_cell(column: &Column, row: usize, kind: Kind) -> Fingerprint {
    let cell = column.cell(row);
    let value = match kind {
        Kind::Number => column.number(row).map(Value::Number),
        Kind::Date(style) => style.parse(cell.text()).map(Value::Date),
        Kind::Boolean => truth(cell.text()).map(Value::Boolean),
        Kind::Text => None,
    };
    match (value, cell) {
        (Some(value), _) => of(value),
        // A CSV file cannot tell empty text from null.
        _ if cell.text().is_empty() || (kind != Kind::Text && cell.is_missing()) => of(Value::Null),
        (None, Cell::Json(nested)) => of(json::fingerprint(nested)),
        (None, _) if cell.text().is_ascii() => of(Value::Text(cell.text())),
        // A Mac may save `ü` as two characters.
        (None, _) => of(Value::Text(
            &ComposingNormalizerBorrowed::new_nfc().normalize(cell.text()),
        )),
    }
}
