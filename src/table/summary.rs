//! What a column holds, in figures: its statistics, and the table grouped by it.

use std::collections::HashMap;

use itertools::Itertools;

use super::decimal::Sum;
use super::{Builder, Cell, Column, Kind, Table, approximate, denoised};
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

impl Summary {
    pub fn of(column: &Column, rows: &[u32]) -> Self {
        let cell = |&row: &u32| column.cell(row as usize);
        let mut filled: Vec<u32> = rows
            .iter()
            .copied()
            .filter(|row| !column.lacks(cell(row)))
            .collect();
        column.sort(&mut filled, false);
        let frequencies = filled.iter().map(cell).counts();
        let shown = |cell| column.show(cell).into_owned();
        let whole = |amount: usize| text::group_digits(&amount.to_string());

        let mut figures = vec![
            ("count", whole(filled.len())),
            ("nulls", whole(rows.len() - filled.len())),
            ("distinct", whole(frequencies.len())),
        ];
        let Some((least, most)) = filled.first().map(cell).zip(filled.last().map(cell)) else {
            return Self {
                figures,
                ..Self::default()
            };
        };
        figures.extend([("min", shown(least)), ("max", shown(most))]);
        if column.kind() == Kind::Number {
            let add = |rows: &[u32]| rows.iter().map(cell).fold(Sum::default(), added);
            let spell = |sum: Sum| {
                format!(
                    "{}{}",
                    if sum.is_exact() { "" } else { "≈" },
                    column.show(Cell::Number(&sum.to_string()))
                )
            };
            let sum = add(&filled);
            let middle = add(&[filled[(filled.len() - 1) / 2], filled[filled.len() / 2]]).halved();
            let mean = sum.mean().map(approximate).unwrap_or_default();
            figures.extend([
                ("sum", spell(sum)),
                ("mean", text::group_digits(&mean)),
                ("median", spell(middle)),
            ]);
        }
        if let Some((least, most)) = least.float().zip(most.float())
            && column.kind() == Kind::Number
            && frequencies.len() > BARS
            && (most - least).is_normal()
        {
            let bars = histogram(
                filled.iter().filter_map(|row| cell(row).float()),
                least,
                most,
            );
            return Self {
                figures,
                bars,
                is_histogram: true,
            };
        }
        let frequent = frequencies
            .into_iter()
            .k_smallest_by_key(BARS, |&(cell, times)| (usize::MAX - times, cell));
        Self {
            figures,
            bars: frequent.map(|(cell, times)| (shown(cell), times)).collect(),
            is_histogram: false,
        }
    }

    pub fn figure(&self, label: &str) -> Option<&str> {
        self.figures
            .iter()
            .find(|(name, _)| *name == label)
            .map(|(_, value)| value.as_str())
    }
}

fn added(mut sum: Sum, cell: Cell<'_>) -> Sum {
    sum.add(cell.text());
    sum
}

/// The exact sum of numeric cells, where a float's would pick up noise.
pub(crate) fn total<'a>(cells: impl Iterator<Item = Cell<'a>>) -> String {
    cells.fold(Sum::default(), added).to_string()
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

/// The number of whole steps below `value`. A value on an edge belongs above it, though floats put 0.3 below 3 × 0.1.
pub(crate) fn bin(value: f64, step: f64) -> f64 {
    (value / step + 1e-9).floor()
}

fn histogram(values: impl Iterator<Item = f64>, least: f64, most: f64) -> Vec<(String, usize)> {
    let step = round_step(most - least, BARS);
    let first = bin(least, step);
    let counts = values.counts_by(|value| (bin(value, step) - first) as usize);
    let edge = |bin: usize| text::group_digits(&denoised((first + bin as f64) * step));
    let bar = |bin| {
        (
            format!("{} to {}", edge(bin), edge(bin + 1)),
            counts.get(&bin).copied().unwrap_or(0),
        )
    };
    (0..=counts.keys().copied().max().unwrap_or(0))
        .map(bar)
        .collect()
}

impl Table {
    /// One row for each value of a column, largest group first, with the sum and mean of every measure.
    pub fn grouped(&self, by: usize) -> Self {
        let key = &self.columns[by];
        let measures: Vec<_> = self
            .columns
            .iter()
            .filter(|column| column.is_measure() && column.name != key.name)
            .collect();
        let mut groups: HashMap<Cell<'_>, (usize, usize, Vec<Sum>)> = HashMap::new();
        for (row, cell) in key.cells().enumerate() {
            let (_, count, sums) = groups
                .entry(cell)
                .or_insert_with(|| (row, 0, vec![Sum::default(); measures.len()]));
            *count += 1;
            sums.iter_mut()
                .zip(&measures)
                .for_each(|(sum, column)| sum.add(column.cell(row).text()));
        }
        let computed = measures
            .iter()
            .flat_map(|column| ["sum", "mean"].map(|what| format!("{what}_{}", column.name)));
        let mut builder = Builder::new(
            [key.name.clone(), "count".into()]
                .into_iter()
                .chain(computed),
        );
        for (cell, (_, count, sums)) in groups
            .into_iter()
            .sorted_by_key(|(_, (first, count, _))| (usize::MAX - count, *first))
        {
            let figures = sums.iter().flat_map(|sum| {
                [
                    sum.mean().map(|_| sum.to_string()),
                    sum.mean().map(approximate),
                ]
            });
            let figures: Vec<_> = [Some(count.to_string())]
                .into_iter()
                .chain(figures)
                .collect();
            builder.push(
                [cell].into_iter().chain(
                    figures
                        .iter()
                        .map(|text| text.as_deref().map_or(Cell::Null, Cell::Number)),
                ),
            );
        }
        Self {
            possibly_cut: self.possibly_cut,
            ..builder.finish()
        }
    }
}
