//! Finding which row of the new table stands for which of the old, and what changed in it.

use std::cmp::Ordering;

use chrono::NaiveDate;
use foldhash::{HashMap, HashMapExt};
use itertools::Itertools;

use super::Tolerance;
use super::columns::Pair;
use super::fingerprints::{Fingerprint, Fingerprints};
use crate::table::{Column, Number, Unit};

/// What became of a row. Its numbers are those of the rows in the two tables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Row {
    Same {
        old: usize,
        new: usize,
    },
    Changed {
        old: usize,
        new: usize,
        columns: Vec<Pair>,
    },
    Added {
        new: usize,
    },
    Removed {
        old: usize,
    },
}

impl Row {
    pub fn in_old(&self) -> Option<usize> {
        match *self {
            Self::Same { old, .. } | Self::Changed { old, .. } | Self::Removed { old } => Some(old),
            Self::Added { .. } => None,
        }
    }

    pub fn in_new(&self) -> Option<usize> {
        match *self {
            Self::Same { new, .. } | Self::Changed { new, .. } | Self::Added { new } => Some(new),
            Self::Removed { .. } => None,
        }
    }

    pub fn status(&self) -> &'static str {
        match self {
            Self::Same { .. } => "same",
            Self::Changed { .. } => "changed",
            Self::Added { .. } => "added",
            Self::Removed { .. } => "gone",
        }
    }
}

pub(super) struct Matcher<'a> {
    pub old: &'a Fingerprints<'a>,
    pub new: &'a Fingerprints<'a>,
    pub pairs: &'a [Pair],
    pub tolerance: Option<&'a Tolerance>,
}

impl Matcher<'_> {
    /// Matches rows by their values in `key`. An empty key matches two tables of one row.
    pub fn by_key(&self, key: &[Pair]) -> Vec<Row> {
        self.judge(&self.partners(key))
    }

    /// Matches whole rows, each at most once.
    pub fn as_multiset(&self) -> Vec<Row> {
        if self.pairs.is_empty() {
            return self.judge(&vec![None; self.new.len()]);
        }
        let mut partners = self.partners(self.pairs);
        if self.tolerance.is_some() {
            self.pair_near_rows(&mut partners);
        }
        self.judge(&partners)
    }

    /// For each new row, an old one with the same values in `columns`.
    fn partners(&self, columns: &[Pair]) -> Vec<Option<usize>> {
        let old = self.old.of_rows(columns.iter().map(|pair| pair.old));
        let new = self.new.of_rows(columns.iter().map(|pair| pair.new));
        // The rows with equal values form a chain, from `first` through `next`.
        let mut first: HashMap<Fingerprint, Option<usize>> = HashMap::with_capacity(old.len());
        let mut next = vec![None; old.len()];
        for (row, &values) in old.iter().enumerate().rev() {
            next[row] = first.insert(values, Some(row)).flatten();
        }
        let take = |values: &Fingerprint| {
            let head = first.get_mut(values)?;
            let row = (*head)?;
            *head = next[row];
            Some(row)
        };
        new.iter().map(take).collect()
    }

    /// Walks through the rows that are left in the order of their values, and pairs those that
    /// differ only within the tolerance.
    fn pair_near_rows(&self, partners: &mut [Option<usize>]) {
        let labels_first = self
            .pairs
            .iter()
            .sorted_by_key(|pair| self.new.column(pair.new).is_measure());
        let (old_columns, new_columns): (Vec<&Column>, Vec<&Column>) = labels_first
            .map(|pair| (self.old.column(pair.old), self.new.column(pair.new)))
            .unzip();
        let old_values = |row: usize| {
            old_columns
                .iter()
                .map(|column| column.value(self.old.rows[row]))
                .collect_vec()
        };
        let new_values = |row: usize| {
            new_columns
                .iter()
                .map(|column| column.value(self.new.rows[row]))
                .collect_vec()
        };
        let mut old_rows = self
            .left_over(partners)
            .sorted_by_cached_key(|&row| old_values(row))
            .peekable();
        let unpaired = partners.iter().positions(Option::is_none);
        let mut new_rows = unpaired
            .sorted_by_cached_key(|&row| new_values(row))
            .peekable();
        while let (Some(&old), Some(&new)) = (old_rows.peek(), new_rows.peek()) {
            if self.changed_columns(old, new).is_empty() {
                partners[new] = old_rows.next();
                new_rows.next();
            } else if old_values(old).cmp(&new_values(new)) == Ordering::Less {
                old_rows.next();
            } else {
                new_rows.next();
            }
        }
    }

    /// The old rows that are nobody's partner.
    fn left_over(&self, partners: &[Option<usize>]) -> impl Iterator<Item = usize> + use<> {
        let mut is_taken = vec![false; self.old.len()];
        for &old in partners.iter().flatten() {
            is_taken[old] = true;
        }
        is_taken.into_iter().positions(|is_taken| !is_taken)
    }

    /// The new rows in their order, and then the old ones that are gone.
    fn judge(&self, partners: &[Option<usize>]) -> Vec<Row> {
        let mut rows = Vec::with_capacity(partners.len());
        for (position, partner) in partners.iter().enumerate() {
            let new = self.new.rows[position];
            let Some(partner) = *partner else {
                rows.push(Row::Added { new });
                continue;
            };
            let old = self.old.rows[partner];
            let columns = self.changed_columns(partner, position);
            rows.push(if columns.is_empty() {
                Row::Same { old, new }
            } else {
                Row::Changed { old, new, columns }
            });
        }
        let gone = self.left_over(partners);
        rows.extend(gone.map(|position| Row::Removed {
            old: self.old.rows[position],
        }));
        rows
    }

    fn changed_columns(&self, old: usize, new: usize) -> Vec<Pair> {
        let has_changed = |pair: &Pair| {
            self.old.columns[pair.old][old] != self.new.columns[pair.new][new]
                && !self.is_tolerated(*pair, old, new)
        };
        self.pairs.iter().copied().filter(has_changed).collect()
    }

    /// Only amounts have a tolerance: an id or a year that is nearly the same is another.
    fn is_tolerated(&self, pair: Pair, old: usize, new: usize) -> bool {
        let Some(tolerance) = self.tolerance else {
            return false;
        };
        let (old_column, old_row) = (self.old.column(pair.old), self.old.rows[old]);
        let (new_column, new_row) = (self.new.column(pair.new), self.new.rows[new]);
        let (Some(old), Some(new)) = (old_column.number(old_row), new_column.number(new_row))
        else {
            return false;
        };
        (old_column.is_measure() || new_column.is_measure())
            && !(is_date(&old) && is_date(&new))
            && !are_two_currencies(old_column.unit_of(old_row), new_column.unit_of(new_row))
            && tolerance.allows(&old, &new)
    }
}

/// Whether a number is a day written as `20260131`.
fn is_date(number: &Number<'_>) -> bool {
    let digits = number.as_str();
    digits.len() == 8
        && ("1900".."2100").contains(&digits)
        && NaiveDate::parse_from_str(digits, "%Y%m%d").is_ok()
}

pub(super) fn are_two_currencies(old: Unit, new: Unit) -> bool {
    matches!((old, new), (Unit::Money(old), Unit::Money(new)) if old != new)
}
