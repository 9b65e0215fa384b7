//! A comparison as tables: its changes, the largest first, and both sides next to each other.

use itertools::Itertools;

use super::Comparison;
use super::columns::Pair;
use super::rows::{Row, are_two_currencies};
use crate::table::{Builder, Cell, Column, Kind, Number, Table, Unit};

/// A row that is added or gone has a line for each of its values, if it has at most this many.
const MAX_LINES_FOR_A_ROW: usize = 8;

/// A cell that is on its way into a table.
#[derive(Clone)]
pub(super) enum Entry<'a> {
    AsItCame(Cell<'a>),
    Number(Number<'a>),
    Text(String),
}

impl<'a> Entry<'a> {
    pub const NULL: Self = Self::AsItCame(Cell::Null);

    /// A cell by its value, so that `1.200,5` and `$1,200.50` are both the number 1200.5.
    pub fn of(column: &'a Column, row: usize) -> Self {
        match column.number(row) {
            Some(number) if column.kind() == Kind::Number && number.is_plain() => {
                Self::Number(number)
            }
            _ => Self::AsItCame(column.cell(row)),
        }
    }

    /// Spells out a number's unit, unless its new column has that unit.
    fn in_column(self, own: Unit, shared: Unit) -> Self {
        match self {
            Self::Number(number) if own == Unit::Percent && own != shared => {
                Self::Text(format!("{}%", number.shifted(2).as_str()))
            }
            Self::Number(number) if own != Unit::Plain && own != shared => {
                Self::Text(format!("{} {}", number.as_str(), own.symbol()))
            }
            entry => entry,
        }
    }

    pub fn cell(&self) -> Cell<'_> {
        match self {
            Self::AsItCame(cell) => *cell,
            Self::Number(number) => Cell::Number(number.as_str()),
            Self::Text(text) => Cell::Text(text),
        }
    }
}

/// One line of the changes: a row, and the column that it is about.
pub(super) struct Change<'a> {
    pub row: &'a Row,
    pub column: Option<Pair>,
}

impl Comparison<'_> {
    /// At most `limit` lines: the changed values, then the rows that were added, then those gone.
    pub fn changes(&self, limit: usize) -> Table {
        let names_column = self.values.len() > 1;
        let has_amounts = self.values.iter().any(|&pair| self.is_amount(pair));
        let unit = self.shared_unit(&self.values);
        let mut columns = self.leading_columns();
        if names_column {
            columns.push(("column".to_owned(), Unit::Plain));
        }
        if !self.values.is_empty() {
            columns.extend(self.words.clone().map(|word| (word, unit)));
        }
        if has_amounts {
            columns.extend([
                ("change".to_owned(), unit),
                ("percent".to_owned(), Unit::Plain),
            ]);
        }

        let lines = self
            .changed_values()
            .into_iter()
            .chain(self.unmatched_rows());
        let lines = lines.map(|Change { row, column }| {
            let mut entries = self.leading_entries(row);
            if let Some(pair) = column {
                if names_column {
                    entries.push(Entry::Text(self.new_column(pair).name().to_owned()));
                }
                entries.extend(self.before_and_after(pair, row, unit));
                if let Some(delta) = self.delta(pair, row) {
                    let own = row
                        .in_new()
                        .map_or(unit, |new| self.new_column(pair).unit_of(new));
                    entries.push(Entry::Number(delta).in_column(own, unit));
                    let share = self
                        .share(pair, row)
                        .map(|share| Number::from_plain(format!("{:.2}", share * 100.0)));
                    entries.extend(share.map(Entry::Number));
                }
            }
            entries
        });
        build(&columns, lines, limit)
    }

    /// Every row of both sides, with each value before and after.
    pub fn side_by_side(&self, limit: usize) -> Table {
        let [before, after] = &self.words;
        let mut columns = self.leading_columns();
        let units = self
            .values
            .iter()
            .map(|&pair| self.shared_unit(&[pair]))
            .collect_vec();
        for (&pair, &unit) in self.values.iter().zip(&units) {
            columns.push((format!("{} {before}", self.old_column(pair).name()), unit));
            columns.push((format!("{} {after}", self.new_column(pair).name()), unit));
        }
        let only_old = (0..self.old.columns().len())
            .filter(|&index| self.pairs().all(|pair| pair.old != index));
        let only_old = only_old
            .map(|index| &self.old.columns()[index])
            .collect_vec();
        let only_new = (0..self.new.columns().len())
            .filter(|&index| self.pairs().all(|pair| pair.new != index));
        let only_new = only_new
            .map(|index| &self.new.columns()[index])
            .collect_vec();
        for (side, word) in [(&only_old, before), (&only_new, after)] {
            columns.extend(side.iter().map(|column| {
                (
                    format!("{} {word}", column.name()),
                    plain_unit(column.unit()),
                )
            }));
        }

        let lines = self.rows.iter().map(|row| {
            let mut entries = self.leading_entries(row);
            for (&pair, &unit) in self.values.iter().zip(&units) {
                entries.extend(self.before_and_after(pair, row, unit));
            }
            for (side, at) in [(&only_old, row.in_old()), (&only_new, row.in_new())] {
                entries.extend(
                    side.iter()
                        .map(|column| entry(column, at, plain_unit(column.unit()))),
                );
            }
            entries
        });
        build(&columns, lines, limit)
    }

    /// The values that changed, the largest change first. Changes in different columns can only be
    /// ranked by their shares.
    pub(super) fn changed_values(&self) -> Vec<Change<'_>> {
        let mut changes = Vec::new();
        for row in &self.rows {
            let Row::Changed { columns, .. } = row else {
                continue;
            };
            for &pair in columns {
                let size = match self.delta(pair, row) {
                    Some(delta) if self.values.len() == 1 => delta.float().abs(),
                    Some(_) => self.share(pair, row).map_or(f64::INFINITY, f64::abs),
                    None => 0.0,
                };
                changes.push((
                    size,
                    Change {
                        row,
                        column: Some(pair),
                    },
                ));
            }
        }
        changes.sort_by(|ours, theirs| theirs.0.total_cmp(&ours.0));
        changes.into_iter().map(|(_, change)| change).collect()
    }

    fn unmatched_rows(&self) -> impl Iterator<Item = Change<'_>> {
        let columns = match self.values.len() {
            1..=MAX_LINES_FOR_A_ROW => self.values.iter().copied().map(Some).collect_vec(),
            // With no column in common, a row would be only its status.
            0 if self.labels.is_empty() => Vec::new(),
            _ => vec![None],
        };
        let rows = self
            .rows
            .iter()
            .filter(|row| matches!(row, Row::Added { .. } | Row::Removed { .. }));
        rows.cartesian_product(columns)
            .map(|(row, column)| Change { row, column })
    }

    fn is_amount(&self, pair: Pair) -> bool {
        self.old_column(pair).is_measure() || self.new_column(pair).is_measure()
    }

    /// The new amount less the old, to every digit.
    pub(super) fn delta(&self, pair: Pair, row: &Row) -> Option<Number<'static>> {
        let (old, new) = (self.old_column(pair), self.new_column(pair));
        let (old_row, new_row) = (row.in_old()?, row.in_new()?);
        if !self.is_amount(pair) || are_two_currencies(old.unit_of(old_row), new.unit_of(new_row)) {
            return None;
        }
        let delta = new.number(new_row)?.exact()? - old.number(old_row)?.exact()?;
        Some(Number::from_plain(delta.to_plain_string()))
    }

    /// The change as a share of the old amount's size. A change from zero has none.
    fn share(&self, pair: Pair, row: &Row) -> Option<f64> {
        let old = self.old_column(pair).number(row.in_old()?)?;
        let share = self.delta(pair, row)?.float() / old.float().abs();
        share.is_finite().then_some(share)
    }

    fn leading_columns(&self) -> Vec<(String, Unit)> {
        let labels = self.labels.iter().map(|&pair| {
            (
                self.new_column(pair).name().to_owned(),
                self.shared_unit(&[pair]),
            )
        });
        [("row".to_owned(), Unit::Plain)]
            .into_iter()
            .chain(labels)
            .collect()
    }

    fn leading_entries(&self, row: &Row) -> Vec<Entry<'_>> {
        let mut entries = vec![Entry::AsItCame(Cell::Text(row.status()))];
        for &pair in &self.labels {
            let (column, at) = self.label_at(pair, row);
            entries.push(entry(column, Some(at), self.shared_unit(&[pair])));
        }
        entries
    }

    fn before_and_after(&self, pair: Pair, row: &Row, unit: Unit) -> [Entry<'_>; 2] {
        [
            entry(self.old_column(pair), row.in_old(), unit),
            entry(self.new_column(pair), row.in_new(), unit),
        ]
    }

    /// The unit that these columns have on both sides, if they all have the same.
    fn shared_unit(&self, pairs: &[Pair]) -> Unit {
        let mut units = pairs
            .iter()
            .flat_map(|&pair| [self.old_column(pair).unit(), self.new_column(pair).unit()]);
        units.all_equal_value().map_or(Unit::Plain, plain_unit)
    }
}

/// A unit that a column of plain numbers can be declared to have.
fn plain_unit(unit: Unit) -> Unit {
    Unit::from_symbol(unit.symbol())
}

fn entry(column: &Column, row: Option<usize>, unit: Unit) -> Entry<'_> {
    row.map_or(Entry::NULL, |row| {
        Entry::of(column, row).in_column(column.unit_of(row), unit)
    })
}

fn build<'a>(
    columns: &[(String, Unit)],
    mut lines: impl Iterator<Item = Vec<Entry<'a>>>,
    limit: usize,
) -> Table {
    let mut builder = Builder::new(columns.iter().map(|(name, _)| name));
    for (index, (_, unit)) in columns.iter().enumerate() {
        builder.declare_unit(index, *unit);
    }
    for mut entries in lines.by_ref().take(limit) {
        entries.resize(columns.len(), Entry::NULL);
        builder.push(entries.iter().map(Entry::cell));
    }
    let mut table = builder.finish();
    table.possibly_cut |= lines.next().is_some();
    present(&mut table);
    table
}

/// Words among the numbers of `before` are expected, and so are rows with no value.
pub(super) fn present(table: &mut Table) {
    table.notes.clear();
    table.show_as_differences(&["change", "percent"]);
}
