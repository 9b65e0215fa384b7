//! What a column holds, in figures: its statistics and the spread of its values.

use std::cmp::Reverse;
use std::collections::HashMap;

use itertools::Itertools;

use super::display::{self, Precision};
use super::{Cell, Column, Kind, Number, Sum, Unit, Value, denoised};
use crate::text;

const BARS: usize = 10;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    /// Labelled figures, ready to show.
    pub figures: Vec<(&'static str, String)>,
    /// A histogram for a measure with many values, else the most frequent ones.
    pub bars: Vec<(String, usize)>,
    pub is_histogram: bool,
}

/// How often a value occurs, and the first row that has it.
struct Frequency {
    row: usize,
    count: usize,
}

impl Summary {
    pub fn of(column: &Column, rows: &[u32]) -> Self {
        let mut filled = rows.to_vec();
        filled.retain(|&row| column.value(row as usize) != Value::Null);
        column.sort(&mut filled, false);
        let filled: Vec<usize> = filled.into_iter().map(|row| row as usize).collect();
        let frequencies = frequencies(column, &filled);

        let count = |count: usize| text::group_digits(&count.to_string());
        let mut summary = Self {
            figures: vec![
                ("count", count(filled.len())),
                ("nulls", count(rows.len() - filled.len())),
                ("distinct", count(frequencies.len())),
            ],
            ..Self::default()
        };
        let (Some(&least), Some(&most)) = (filled.first(), filled.last()) else {
            return summary;
        };
        summary.figures.push(("min", column.exact(least)));
        summary.figures.push(("max", column.exact(most)));
        if column.kind() == Kind::Number {
            summary.add_amounts(column, &filled);
            if frequencies.len() > BARS {
                summary.bars = histogram(column, &filled);
                summary.is_histogram = !summary.bars.is_empty();
            }
        }
        if !summary.is_histogram {
            summary.bars = frequencies
                .iter()
                .enumerate()
                .k_smallest_by_key(BARS, |(order, frequency)| {
                    (Reverse(frequency.count), *order)
                })
                .map(|(_, frequency)| (column.exact(frequency.row), frequency.count))
                .collect();
        }
        summary
    }

    /// `sorted` are the rows that have a number, in its order.
    fn add_amounts(&mut self, column: &Column, sorted: &[usize]) {
        if column.unit() == Unit::Currencies {
            self.figures.push(("sum", sum_by_currency(column, sorted)));
            return;
        }
        let sum = column.sum(sorted.iter().copied());
        let middle = column.sum([sorted[(sorted.len() - 1) / 2], sorted[sorted.len() / 2]]);
        if let Some(total) = column.total_of(&sum) {
            let doubt = if sum.is_exact() { "" } else { "≈" };
            self.figures
                .push(("sum", format!("{doubt}{}", column.spell(&total))));
        }
        if let Some(mean) = sum.mean() {
            self.figures.push(("mean", column.spell_mean(&mean)));
        }
        if let Some(median) = middle.mean() {
            self.figures.push(("median", column.spell(&median)));
        }
    }

    pub fn figure(&self, label: &str) -> Option<&str> {
        self.figures
            .iter()
            .find(|(name, _)| *name == label)
            .map(|(_, value)| value.as_str())
    }
}

impl Column {
    pub(crate) fn sum(&self, rows: impl IntoIterator<Item = usize>) -> Sum {
        let mut sum = Sum::default();
        for row in rows {
            self.add_to(&mut sum, row);
        }
        sum
    }

    /// What a sum of its cells comes to. That of shares is without their rounding errors, so that
    /// a whole is 100%.
    pub(super) fn total_of(&self, sum: &Sum) -> Option<Number<'static>> {
        const SURE_DECIMALS: usize = 12;

        let total = sum.total()?;
        if !self.reading.is_approximate {
            return Some(total);
        }
        Some(Number::from_plain(
            total.rounded(SURE_DECIMALS).normalized().to_owned(),
        ))
    }

    /// Adds the number in a row, if it has one.
    #[inline]
    pub(super) fn add_to(&self, sum: &mut Sum, row: usize) {
        // Most cells are short, plain digits, and need no other reading.
        if let Cell::Number(digits) = self.cell(row)
            && sum.add_small(digits).is_some()
        {
            return;
        }
        if let Some(number) = self.number(row) {
            sum.add(&number);
        }
    }

    /// A mean has endless digits, so it is shown to two decimals, or four digits if that is more.
    pub(crate) fn spell_mean(&self, mean: &Number<'_>) -> String {
        let size = mean.float().abs();
        if !size.is_normal() {
            return self.spell(mean);
        }
        let least = if self.unit() == Unit::Percent {
            4.0
        } else {
            2.0
        };
        let decimals = (3.0 - size.log10().floor()).max(least) as usize;
        self.spell(&mean.rounded(decimals))
    }
}

/// In the order of `sorted`.
fn frequencies(column: &Column, sorted: &[usize]) -> Vec<Frequency> {
    // Text sorts without regard to letter case, so equal texts need not be neighbours.
    if column.kind() == Kind::Text {
        let mut frequencies = Vec::new();
        let mut known = HashMap::new();
        for &row in sorted {
            let index = *known.entry(column.cell(row)).or_insert(frequencies.len());
            if index == frequencies.len() {
                frequencies.push(Frequency { row, count: 0 });
            }
            frequencies[index].count += 1;
        }
        return frequencies;
    }
    sorted
        .iter()
        .map(|&row| (column.value(row), row))
        .dedup_by_with_count(|left, right| left.0 == right.0)
        .map(|(count, (_, row))| Frequency { row, count })
        .collect()
}

/// `$10 + €5`, since no one number is the sum of two currencies.
fn sum_by_currency(column: &Column, rows: &[usize]) -> String {
    let mut sums: Vec<(Unit, Sum)> = Vec::new();
    for &row in rows {
        let Some(number) = column.number(row) else {
            continue;
        };
        let unit = column.unit_of(row);
        let index = sums.iter().position(|(known, _)| *known == unit);
        let index = index.unwrap_or_else(|| {
            sums.push((unit, Sum::default()));
            sums.len() - 1
        });
        sums[index].1.add(&number);
    }
    sums.iter()
        .filter_map(|(unit, sum)| {
            let total = sum.total()?;
            let precision = Precision::Decimals(total.decimals());
            Some(display::write(&total, *unit, precision))
        })
        .join(" + ")
}

/// The smallest of 1, 2 and 5 times a power of ten that cuts `span` into at most `parts`.
pub(crate) fn round_step(span: f64, parts: usize) -> f64 {
    let least = span / parts.max(1) as f64;
    let power = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0, 10.0]
        .map(|factor| factor * power)
        .into_iter()
        .find(|&step| step >= least)
        .unwrap_or(least)
}

/// The number of whole steps below `value`. A value on an edge belongs above it, though floats
/// put 0.3 below 3 × 0.1.
pub(crate) fn bin(value: f64, step: f64) -> f64 {
    (value / step + 1e-9).floor()
}

/// Nothing if the values have no range that a float can divide.
fn histogram(column: &Column, sorted: &[usize]) -> Vec<(String, usize)> {
    let float = |row: &usize| {
        column
            .number(*row)
            .map_or(f64::NAN, |number| number.float())
    };
    let least = sorted.first().map_or(f64::NAN, float);
    let most = sorted.last().map_or(f64::NAN, float);
    if !(most - least).is_normal() {
        return Vec::new();
    }
    let step = round_step(most - least, BARS);
    let first = bin(least, step);
    let edge = |index: usize| {
        let edge = Number::from_plain(denoised((first + index as f64) * step));
        column.spell(&edge)
    };
    let mut bars = Vec::new();
    let mut rest = sorted;
    while !rest.is_empty() && bars.len() <= BARS + 1 {
        let index = bars.len();
        let count = rest.partition_point(|row| bin(float(row), step) - first <= index as f64);
        bars.push((format!("{} to {}", edge(index), edge(index + 1)), count));
        rest = &rest[count..];
    }
    bars
}
