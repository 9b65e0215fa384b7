//! Comparing two results: their columns, their rows and their SQL.
//!
//! `columns` pairs the columns, `key` finds what names a row, and `rows` matches the rows. The
//! outcome is told by `summary`, `tables` and `json`, and kept by `saved`.

mod columns;
mod fingerprints;
mod json;
mod key;
mod notes;
mod rows;
mod saved;
mod sql;
mod summary;
mod tables;
#[cfg(test)]
mod tests;
mod tolerance;

use itertools::Itertools;
pub(crate) use saved::SavedComparison;
pub(crate) use sql::{MarkedSql, SqlChange};
pub(crate) use summary::{Reference, Summary};
pub(crate) use tolerance::Tolerance;

use self::columns::Pair;
use self::fingerprints::Fingerprints;
use self::rows::{Matcher, Row};
use self::summary::{ColumnChanges, RowCounts};
use crate::table::{Column, Table};
use crate::threads;

/// One of the two results.
pub(crate) struct Side<'a> {
    pub name: &'a str,
    /// What tells it from the other side: a date, an agent or a file's name.
    pub label: String,
    /// The label is an agent's name, which says more than “before” and “after” would.
    pub is_agent: bool,
    pub reference: Reference,
    pub table: &'a Table,
    pub sql: Option<&'a str>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Options {
    /// With no columns, the key is found by trial.
    pub key: Vec<String>,
    pub tolerance: Option<Tolerance>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum CompareError {
    #[error("the key {name} is not a column of both tables, which share: {shared}")]
    NoSuchKey { name: String, shared: String },
    #[error("{key} is no key, since {value} stands in more than one row of the {side} table")]
    RepeatedKey {
        key: String,
        value: String,
        side: &'static str,
    },
}

pub(crate) struct Comparison<'a> {
    pub summary: Summary,
    old: &'a Table,
    new: &'a Table,
    /// What the old side's values and the new side's are called.
    words: [String; 2],
    /// The columns that say which row it is: the key, or all of them if whole rows were matched.
    labels: Vec<Pair>,
    /// The columns in which a row can change.
    values: Vec<Pair>,
    rows: Vec<Row>,
}

pub(crate) fn compare<'a>(
    old: Side<'a>,
    new: Side<'a>,
    options: &Options,
) -> Result<Comparison<'a>, CompareError> {
    let tables = [old.table, new.table];
    let fingerprints = threads::share(tables.len(), tables.into_iter(), Fingerprints::new);
    let (mut old_values, mut new_values) = fingerprints
        .into_iter()
        .collect_tuple()
        .expect("each table has its fingerprints");
    let pairs = columns::pair(&old_values, &new_values);
    for pair in &pairs {
        old_values.adapt(pair.old, &new.table.columns()[pair.new]);
        new_values.adapt(pair.new, &old.table.columns()[pair.old]);
    }
    let key = if options.key.is_empty() {
        key::find(&old_values, &new_values, &pairs)
    } else {
        key::chosen(&old_values, &new_values, &pairs, &options.key)?
    };

    let matcher = Matcher {
        old: &old_values,
        new: &new_values,
        pairs: &pairs,
        tolerance: options.tolerance.as_ref(),
    };
    let is_one_row = old_values.len() == 1 && new_values.len() == 1 && !pairs.is_empty();
    let (rows, labels) = if key.is_empty() && !is_one_row {
        (matcher.as_multiset(), pairs.clone())
    } else {
        (matcher.by_key(&key), key.clone())
    };

    let names = |pairs: &[Pair]| {
        pairs
            .iter()
            .map(|pair| new_values.column(pair.new).name().to_owned())
            .collect()
    };
    let summary = Summary {
        name: new.name.to_owned(),
        sides: format!("{} against {}", new.label, old.label),
        references: [old.reference, new.reference],
        key: names(&key),
        other_keys: names(&key::others(&old_values, &new_values, &pairs, &key)),
        tolerance: options.tolerance.as_ref().map(Tolerance::to_string),
        sql: old.sql.zip(new.sql).map(|(old, new)| sql::diff(old, new)),
        columns: column_changes(old.table, new.table, &pairs),
        rows: count(&rows),
        has_other_totals: false,
        notes: Vec::new(),
    };
    let mut comparison = Comparison {
        summary,
        old: old.table,
        new: new.table,
        words: if new.is_agent {
            [old.label, new.label]
        } else {
            ["before", "after"].map(str::to_owned)
        },
        values: pairs
            .into_iter()
            .filter(|pair| !labels.contains(pair))
            .collect(),
        labels,
        rows,
    };
    comparison.summary.has_other_totals = comparison.has_other_totals(options.tolerance.as_ref());
    comparison.summary.notes = comparison.notes(options.tolerance.as_ref());
    Ok(comparison)
}

impl<'a> Comparison<'a> {
    fn pairs(&self) -> impl Iterator<Item = Pair> {
        self.labels.iter().chain(&self.values).copied()
    }

    fn old_column(&self, pair: Pair) -> &'a Column {
        &self.old.columns()[pair.old]
    }

    fn new_column(&self, pair: Pair) -> &'a Column {
        &self.new.columns()[pair.new]
    }

    /// Where a row's label is read: on the new side, unless the row is gone.
    fn label_at(&self, pair: Pair, row: &Row) -> (&'a Column, usize) {
        match *row {
            Row::Removed { old } => (self.old_column(pair), old),
            Row::Same { new, .. } | Row::Changed { new, .. } | Row::Added { new } => {
                (self.new_column(pair), new)
            }
        }
    }
}

fn count(rows: &[Row]) -> RowCounts {
    let mut counts = RowCounts::default();
    for row in rows {
        match row {
            Row::Same { .. } => counts.same += 1,
            Row::Changed { .. } => counts.changed += 1,
            Row::Added { .. } => counts.added += 1,
            Row::Removed { .. } => counts.removed += 1,
        }
    }
    counts
}

fn column_changes(old: &Table, new: &Table, pairs: &[Pair]) -> ColumnChanges {
    let (old_names, new_names) = (old.names().collect_vec(), new.names().collect_vec());
    let unpaired = |names: &[&str], side: fn(&Pair) -> usize| {
        let indexes = (0..names.len()).filter(|index| !pairs.iter().map(side).contains(index));
        indexes.map(|index| names[index].to_owned()).collect()
    };
    let names = pairs.iter().map(|pair| {
        (
            old_names[pair.old].to_owned(),
            new_names[pair.new].to_owned(),
        )
    });
    ColumnChanges {
        renamed: names.filter(|(old, new)| old != new).collect(),
        added: unpaired(&new_names, |pair| pair.new),
        removed: unpaired(&old_names, |pair| pair.old),
    }
}
