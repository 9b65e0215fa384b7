//! Making a column of values that askgrid has worked out.

use super::cell::Cells;
use super::format::ColumnFormat;
use super::infer::{self, Source};
use super::{Cell, Column, Kind, Number, Precision, Table, Unit};

impl Column {
    /// A column that is read as any other is, from its cells and its name. Its plain numbers are
    /// counted in `unit`.
    pub(super) fn inferred(name: &str, mut cells: Cells, unit: Unit) -> Self {
        cells.shrink_to_fit();
        let mut table = Table {
            rows: cells.len(),
            ..Table::default()
        };
        table.columns.push(Self {
            name: name.to_owned(),
            cells: cells.into(),
            ..Self::default()
        });
        infer::interpret(&mut table, Source::Typed, &[unit]);
        table.columns.pop().unwrap_or_default()
    }

    /// A column that holds amounts, whatever its name and its values look like.
    pub(super) fn of_amounts<'a>(
        name: &str,
        unit: Unit,
        numbers: impl Iterator<Item = Option<Number<'a>>>,
    ) -> Self {
        let mut cells = Cells::default();
        for number in numbers {
            cells.push(number.as_ref().map_or(Cell::Null, Number::to_cell));
        }
        let unit = match unit {
            Unit::Currencies | Unit::Mixed => Unit::Plain,
            unit => unit,
        };
        // A name that says nothing keeps the numbers from being taken for ids or years.
        let mut column = Self::inferred("amount", cells, unit);
        name.clone_into(&mut column.name);
        // That holds also where there is not one number among them.
        column.reading.kind = Kind::Number;
        column.reading.unit = unit;
        column.reading.is_measure = true;
        column
    }

    /// Percentages, which are shown with one decimal.
    pub(super) fn of_shares<'a>(
        name: &str,
        shares: impl Iterator<Item = Option<Number<'a>>>,
    ) -> Self {
        let mut column = Self::of_amounts(name, Unit::Percent, shares);
        column.reading.is_approximate = true;
        column.reading.precision = Precision::Decimals(1);
        column.reading.hides_digits = true;
        column.measure_width();
        column
    }

    /// Amounts that were worked out from this column's, and so have its unit, format and doubts.
    pub(super) fn amounts_like<'a>(
        &self,
        numbers: impl Iterator<Item = Option<Number<'a>>>,
    ) -> Self {
        let mut column = Self::of_amounts(self.name(), self.unit(), numbers);
        column.reading.caveats.extend_from_slice(self.caveats());
        if self.unit() == Unit::Percent && self.hides_digits() {
            column.reading.precision = self.precision();
            column.reading.hides_digits = true;
            column.measure_width();
        }
        if !self.format().is_for_amounts() {
            return column;
        }
        let format = ColumnFormat {
            width: None,
            ..self.format().clone()
        };
        column.formatted(&format).unwrap_or(column)
    }
}
