//! Reducing the rows of one mark to the amount that it draws.

use itertools::Itertools;
use serde_json::Value;

use super::{Result, Unsupported, is_drawable};
use crate::table::{Column, Value as CellValue};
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

    fn of_row(column: &Column, (value, row): (f64, usize)) -> Self {
        Self {
            value,
            text: column.exact(row),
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
        let filled = rows.iter().copied().filter(|&row| !is_null(column, row));
        let amount = match self {
            Self::Count => Some(Amount::count(rows.len())),
            Self::Valid => Some(Amount::count(filled.count())),
            Self::Missing => Some(Amount::count(rows.len() - filled.count())),
            Self::Distinct => {
                let values = filled.map(|row| column.value(row));
                Some(Amount::count(values.unique().count()))
            }
            Self::Min => Numbers::read(column, filled)?.map(Numbers::min),
            Self::Max => Numbers::read(column, filled)?.map(Numbers::max),
            Self::Sum => Numbers::read(column, filled)?.and_then(Numbers::sum),
            Self::Mean | Self::Average => Numbers::read(column, filled)?.and_then(Numbers::mean),
            Self::Median => Numbers::read(column, filled)?.and_then(Numbers::median),
        };
        Ok(amount)
    }
}

/// One or more rows of a column with their values, in ascending order.
struct Numbers<'a> {
    column: &'a Column,
    sorted: Vec<(f64, usize)>,
}

impl<'a> Numbers<'a> {
    fn read(column: &'a Column, rows: impl Iterator<Item = usize>) -> Result<Option<Self>> {
        let mut sorted = Vec::new();
        for row in rows {
            sorted.push((number(column, row)?, row));
        }
        if sorted.is_empty() {
            return Ok(None);
        }
        sorted.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        Ok(Some(Self { column, sorted }))
    }

    fn min(self) -> Amount {
        Amount::of_row(self.column, self.sorted[0])
    }

    fn max(self) -> Amount {
        Amount::of_row(self.column, self.sorted[self.sorted.len() - 1])
    }

    fn sum(self) -> Option<Amount> {
        let rows = self.sorted.iter().map(|&(_, row)| row);
        let total = self.column.sum(rows).total()?;
        Some(Amount {
            value: total.float(),
            text: self.column.spell(&total),
        })
    }

    fn mean(self) -> Option<Amount> {
        self.mean_of(&self.sorted)
    }

    fn median(self) -> Option<Amount> {
        let count = self.sorted.len();
        self.mean_of(&self.sorted[(count - 1) / 2..=count / 2])
    }

    fn mean_of(&self, numbers: &[(f64, usize)]) -> Option<Amount> {
        let mean = self
            .column
            .sum(numbers.iter().map(|&(_, row)| row))
            .mean()?;
        Some(Amount {
            value: mean.float(),
            text: self.column.spell_mean(&mean),
        })
    }
}

/// Whether a row has nothing to draw. Among text, only a program's own words for null count.
pub(super) fn is_null(column: &Column, row: usize) -> bool {
    match column.value(row) {
        CellValue::Null => true,
        CellValue::Text(text) => matches!(text, "" | "NULL" | "None" | "nan"),
        _ => false,
    }
}

pub(super) fn number(column: &Column, row: usize) -> Result<f64> {
    match column.number(row).map(|number| number.float()) {
        Some(number) if is_drawable(number) => Ok(number),
        _ => Err(Unsupported::NotANumber {
            cell: column.cell(row).text().into(),
            column: column.name().into(),
        }),
    }
}
