//! Finding the rows that are totals of the others, so that nothing is counted twice.
//!
//! A total has a label that says so, and amounts that are the sums of the rows above it.

use std::collections::BTreeMap;

use memchr::memmem;

use super::cell::is_missing;
use super::number::Spelling;
use super::{Column, Table, rows_except};
use crate::text;

/// Words that mean a total, alone or beside the name of what is totalled.
const WORDS: [&str; 17] = [
    "total",
    "totals",
    "subtotal",
    "subtotals",
    "totale",
    "totaal",
    "totalt",
    "gesamt",
    "summe",
    "gesamtsumme",
    "zwischensumme",
    "gesamtergebnis",
    "итого",
    "合計",
    "小計",
    "合计",
    "总计",
];
/// Pieces of those words in their usual letter cases, to search a long column for.
const STEMS: [&str; 9] = [
    "ota", "OTA", "esamt", "ESAMT", "umme", "UMME", "того", "計", "计",
];
/// Words that mean a total only in a table's first or last row.
const EDGE_WORDS: [&str; 4] = ["sum", "all", "overall", "combined"];
const MAX_LABEL: usize = 80;
/// How many earlier subtotals one total can span, short of spanning the whole table.
const MAX_SPAN: usize = 500;

/// A row whose label says that it may be a total.
pub(super) struct Candidate {
    pub row: usize,
    column: usize,
    label: Label,
}

#[derive(Clone, Copy, PartialEq)]
enum Label {
    /// `Total`, `Grand total` or `Subtotal`.
    Bare,
    /// `North total`, but also `Total Energies`.
    Qualified,
    /// `All regions` or `Overall`.
    Weak,
}

impl Label {
    fn of(text: &str) -> Option<Self> {
        if text.len() > MAX_LABEL {
            return None;
        }
        let lower = text.to_lowercase();
        let words: Vec<&str> = lower
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !matches!(*word, "" | "grand" | "sub"))
            .collect();
        match words.as_slice() {
            [only] if WORDS.contains(only) => Some(Self::Bare),
            _ if words.iter().any(|word| WORDS.contains(word)) => Some(Self::Qualified),
            [first, ..] if EDGE_WORDS.contains(first) => Some(Self::Weak),
            _ => None,
        }
    }
}

/// In the order of their rows.
pub(super) fn candidates(table: &Table) -> Vec<Candidate> {
    if table.rows < 2 {
        return Vec::new();
    }
    let edges = [0, table.rows - 1];
    let mut found = BTreeMap::new();
    for (index, column) in table.columns.iter().enumerate() {
        for row in rows_with_stems(column).into_iter().chain(edges) {
            let label = match Label::of(column.cells.text(row)) {
                Some(Label::Weak) if !edges.contains(&row) => continue,
                Some(label) => label,
                None => continue,
            };
            found.entry(row).or_insert(Candidate {
                row,
                column: index,
                label,
            });
        }
    }
    found.into_values().collect()
}

fn rows_with_stems(column: &Column) -> Vec<usize> {
    let joined = column.cells.joined().as_bytes();
    // Finding the greatest byte is quicker than any search, and rules out numbers and dates.
    if joined.iter().fold(0, |most, &byte| byte.max(most)) < b'A' {
        return Vec::new();
    }
    STEMS
        .iter()
        .flat_map(|stem| memmem::find_iter(joined, stem))
        .map(|offset| column.cells.row_at(offset))
        .collect()
}

/// The amounts of one column over some rows.
#[derive(Clone, Copy)]
struct Tally {
    sum: f64,
    count: usize,
    least: f64,
    most: f64,
    /// What the last digit of the finest amount stands for.
    step: f64,
}

impl Tally {
    const EMPTY: Self = Self {
        sum: 0.0,
        count: 0,
        least: f64::INFINITY,
        most: f64::NEG_INFINITY,
        step: f64::INFINITY,
    };

    fn of_cell(column: &Column, row: usize) -> Self {
        let Some(number) = column.number(row) else {
            return Self::EMPTY;
        };
        let power = Spelling::parse(column.cells.text(row)).map_or(0, |spelling| {
            spelling.shift() - spelling.fraction(column.reading.decimal_mark).len() as i32
        });
        let amount = number.float();
        Self {
            sum: amount,
            count: 1,
            least: amount,
            most: amount,
            step: 10_f64.powi(power),
        }
    }

    fn include(&mut self, other: Self) {
        self.sum += other.sum;
        self.count += other.count;
        self.least = self.least.min(other.least);
        self.most = self.most.max(other.most);
        self.step = self.step.min(other.step);
    }

    /// Whether `claim` is the sum, given that it and each amount may have been rounded.
    fn adds_up_to(self, claim: Self) -> bool {
        let rounding = (self.count as f64 * self.step + claim.step) / 2.0;
        // Small whole numbers are counts, and 1 + 2 is not 4 by any rounding.
        let allowed = rounding.min(claim.sum.abs() / 50.0);
        let float_noise = self.most.abs().max(self.least.abs()) * self.count as f64 * 1e-13;
        self.count > 0 && (self.sum - claim.sum).abs() <= allowed + float_noise
    }
}

/// A tally for each measure of a table, over some rows.
#[derive(Clone)]
struct Block(Vec<Tally>);

impl Block {
    fn of(measures: &[&Column], rows: impl Iterator<Item = usize>) -> Self {
        let mut tallies = vec![Tally::EMPTY; measures.len()];
        for row in rows {
            for (tally, column) in tallies.iter_mut().zip(measures) {
                tally.include(Tally::of_cell(column, row));
            }
        }
        Self(tallies)
    }

    fn include(&mut self, other: &Self) {
        for (tally, more) in self.0.iter_mut().zip(&other.0) {
            tally.include(*more);
        }
    }

    /// If the row `claim` totals this block, the measures in which it is neither a sum nor an average.
    fn totalled_by(&self, claim: &Self, label: Label) -> Option<Vec<usize>> {
        let mut sums = 0;
        let mut strange = Vec::new();
        for (index, (tally, claimed)) in self.0.iter().zip(&claim.0).enumerate() {
            // Zero is the sum of too many things, and one row equals another by chance.
            let is_telling = label == Label::Bare
                || (claimed.sum != 0.0 && (tally.count > 1 || label == Label::Qualified));
            if claimed.count == 0 {
                continue;
            } else if tally.adds_up_to(*claimed) {
                let others_are_zero = claim.0.iter().all(|other| other.sum == 0.0);
                if is_telling && (claimed.sum != 0.0 || others_are_zero) {
                    sums += 1;
                }
            } else if !(tally.least..=tally.most).contains(&claimed.sum) {
                strange.push(index);
            }
        }
        let is_total = sums > 0 && (strange.is_empty() || label == Label::Bare);
        is_total.then_some(strange)
    }
}

/// Marks as totals the candidates whose amounts bear them out, and notes those left in doubt.
pub(super) fn confirm(table: &mut Table, candidates: &[Candidate]) {
    let measures: Vec<&Column> = table
        .columns
        .iter()
        .filter(|column| column.is_measure())
        .collect();
    if candidates.is_empty() || measures.is_empty() {
        return;
    }
    let mut totals = Vec::new();
    let mut doubts = Vec::new();
    // The data rows between one total and the next, and all of them together.
    let mut closed: Vec<Block> = Vec::new();
    let mut open = Block::of(&measures, 0..0);
    let mut everything = open.clone();
    let mut next_row = 0;
    for candidate in candidates {
        let above = Block::of(&measures, next_row..candidate.row);
        open.include(&above);
        everything.include(&above);
        let claim = Block::of(&measures, candidate.row..candidate.row + 1);
        let verdict = if candidate.row == 0 {
            // A total can also stand first, above the rows that it sums.
            let others: Vec<usize> = candidates.iter().map(|other| other.row).collect();
            let below = Block::of(&measures, rows_except(table.rows, &others));
            let label = if candidate.label == Label::Bare {
                Label::Bare
            } else {
                Label::Weak
            };
            below.totalled_by(&claim, label)
        } else {
            find_span(&open, &closed, &claim, candidate.label)
                .or_else(|| everything.totalled_by(&claim, candidate.label))
        };

        let label = text::clip(
            table.columns[candidate.column].cells.text(candidate.row),
            40,
        );
        let is_last = candidate.row + 1 == table.rows;
        match verdict {
            Some(strange) => {
                totals.push(candidate.row);
                closed.push(std::mem::replace(&mut open, Block::of(&measures, 0..0)));
                next_row = candidate.row + 1;
                if let Some(&index) = strange.first() {
                    doubts.push(format!(
                        "In the row “{label}”, {} is not the sum of the other rows.",
                        measures[index].name()
                    ));
                }
            }
            None => {
                next_row = candidate.row;
                let says_total = candidate.label == Label::Bare
                    || (candidate.label == Label::Qualified && is_last);
                if says_total {
                    doubts.push(format!(
                        "The row “{label}” is not the sum of the rows above it, so it counts as \
                         data and sums include it."
                    ));
                }
            }
        }
    }
    table.totals = totals;
    doubts.dedup();
    doubts.truncate(2);
    table.caveats.extend(doubts);
}

/// Tries the rows since the last total, and then ever longer spans, as nested subtotals need.
fn find_span(open: &Block, closed: &[Block], claim: &Block, label: Label) -> Option<Vec<usize>> {
    let mut span = open.clone();
    let mut earlier = closed.iter().rev().take(MAX_SPAN);
    loop {
        if let Some(strange) = span.totalled_by(claim, label) {
            return Some(strange);
        }
        span.include(earlier.next()?);
    }
}

/// SQL's ROLLUP leaves a total's label empty, and nothing tells that from a group with no name.
pub(super) fn warn_of_unlabelled(table: &mut Table) {
    let measures: Vec<&Column> = table
        .columns
        .iter()
        .filter(|column| column.is_measure())
        .collect();
    let has_labels = measures.len() < table.columns.len();
    if table.rows < 3 || !table.totals.is_empty() || measures.is_empty() || !has_labels {
        return;
    }
    let mut caveat = None;
    for (row, which) in [(0, "first"), (table.rows - 1, "last")] {
        let is_unlabelled = table
            .columns
            .iter()
            .all(|column| column.is_measure() || is_missing(column.cells.text(row)));
        if !is_unlabelled {
            continue;
        }
        let others = Block::of(&measures, rows_except(table.rows, &[row]));
        let claim = Block::of(&measures, row..row + 1);
        if others.totalled_by(&claim, Label::Weak).is_some() {
            caveat = Some(format!(
                "The {which} row has no label and equals the sum of the others. It may be their \
                 total, but it counts as data and sums include it."
            ));
        }
    }
    table.caveats.extend(caveat);
}
