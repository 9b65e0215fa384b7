//! Reducing the rows of one mark to the amount that it draws.

use itertools::Itertools;
use serde_json::Value;

use super::{Result, Unsupported, is_drawable};
use crate::table::summary::total;
use crate::table::{Cell, Column, approximate};
use crate::text;

/// A number to draw, and the exact text to show for it.
pub(super) struct Amount {
    pub value: f64,
    pub text: String,
}

impl Amount {
    fn count(count: usize) -> Self {
        Self {
            value: count as f64,
            text: text::group_digits(&count.to_string()),
        }
    }

    fn computed(value: f64) -> Self {
        Self {
            value,
            text: text::group_digits(&approximate(value)),
        }
    }

    fn of_cell(column: &Column, (value, cell): (f64, Cell<'_>)) -> Self {
        Self {
            value,
            text: column.show(cell).into_owned(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Aggregate {
    Count,
    Valid,
    Missing,
    Distinct,
    Min,
    Max,
    Sum,
    Mean,
    /// The mean under its other name, which an axis's title repeats.
    Average,
    Median,
}

impl Aggregate {
    const ALL: [Self; 10] = [
        Self::Count,
        Self::Valid,
        Self::Missing,
        Self::Distinct,
        Self::Min,
        Self::Max,
        Self::Sum,
        Self::Mean,
        Self::Average,
        Self::Median,
    ];

    pub fn read(operation: &Value) -> Result<Self> {
        Self::ALL
            .into_iter()
            .find(|aggregate| operation == aggregate.name())
            .ok_or_else(|| Unsupported::Aggregate(operation.to_string()))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Count => "count",
            Self::Valid => "valid",
            Self::Missing => "missing",
            Self::Distinct => "distinct",
            Self::Min => "min",
            Self::Max => "max",
            Self::Sum => "sum",
            Self::Mean => "mean",
            Self::Average => "average",
            Self::Median => "median",
        }
    }

    /// The amount of `rows`. Rows that are all null have none, unless they are being counted.
    pub fn apply(self, column: Option<&Column>, rows: &[usize]) -> Result<Option<Amount>> {
        match column {
            Some(column) => self.apply_to_column(column, rows),
            None if self == Self::Count => Ok(Some(Amount::count(rows.len()))),
            None => Err(Unsupported::AggregateWithoutField(self.name())),
        }
    }

    fn apply_to_column(self, column: &Column, rows: &[usize]) -> Result<Option<Amount>> {
        let cells = rows
            .iter()
            .map(|&row| column.cell(row))
            .filter(|cell| !cell.is_blank());
        let amount = match self {
            Self::Count => Some(Amount::count(rows.len())),
            Self::Valid => Some(Amount::count(cells.count())),
            Self::Missing => Some(Amount::count(rows.len() - cells.count())),
            Self::Distinct => Some(Amount::count(cells.unique().count())),
            Self::Min => Numbers::read(column, cells)?.map(|numbers| numbers.min(column)),
            Self::Max => Numbers::read(column, cells)?.map(|numbers| numbers.max(column)),
            Self::Sum => Numbers::read(column, cells)?.map(Numbers::sum),
            Self::Mean | Self::Average => Numbers::read(column, cells)?.map(Numbers::mean),
            Self::Median => Numbers::read(column, cells)?.map(Numbers::median),
        };
        Ok(amount)
    }
}

/// One or more cells with their values, in ascending order.
struct Numbers<'a>(Vec<(f64, Cell<'a>)>);

impl<'a> Numbers<'a> {
    fn read(column: &Column, cells: impl Iterator<Item = Cell<'a>>) -> Result<Option<Self>> {
        let mut numbers = Vec::new();
        for cell in cells {
            numbers.push((number(column, cell)?, cell));
        }
        if numbers.is_empty() {
            return Ok(None);
        }
        numbers.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        Ok(Some(Self(numbers)))
    }

    fn min(self, column: &Column) -> Amount {
        Amount::of_cell(column, self.0[0])
    }

    fn max(self, column: &Column) -> Amount {
        Amount::of_cell(column, self.0[self.0.len() - 1])
    }

    fn sum(self) -> Amount {
        let exact = total(self.0.iter().map(|(_, cell)| *cell));
        Amount {
            value: self.float_sum(),
            text: text::group_digits(&exact),
        }
    }

    fn mean(self) -> Amount {
        Amount::computed(self.float_sum() / self.0.len() as f64)
    }

    fn median(self) -> Amount {
        let (lower, _) = self.0[(self.0.len() - 1) / 2];
        let (upper, _) = self.0[self.0.len() / 2];
        Amount::computed(lower.midpoint(upper))
    }

    fn float_sum(&self) -> f64 {
        self.0.iter().map(|(value, _)| value).sum()
    }
}

pub(super) fn number(column: &Column, cell: Cell<'_>) -> Result<f64> {
    match cell.float() {
        Some(number) if is_drawable(number) => Ok(number),
        _ => Err(Unsupported::NotANumber {
            cell: cell.text().into(),
            column: column.name().into(),
        }),
    }
}
