//! The columns whose values name a row on both sides: found by trial, or chosen by the user.

use std::cmp::Reverse;

use foldhash::{HashSet, HashSetExt};
use itertools::Itertools;

use super::CompareError;
use super::columns::{Pair, words};
use super::fingerprints::{self, Fingerprint, Fingerprints};
use crate::table::{Column, Kind, Precision};

/// A key of several columns is sought among this many, which keeps wide tables quick.
const MAX_CANDIDATES: usize = 32;
const MAX_KEY_COLUMNS: usize = 6;
const MIN_ROWS_FOR_A_NUMBER: usize = 20;
/// In larger tables, other keys are not tried before the user asks for one.
const MAX_ROWS_FOR_OTHERS: usize = 50_000;
/// Words in the names of columns that only number the rows of one answer.
const ORDINALS: [&str; 7] = [
    "rank", "ranking", "position", "index", "row", "rn", "rownum",
];

/// Columns that tell every row from the others, and how many rows they find on both sides.
struct Key {
    columns: Vec<Pair>,
    shared_rows: usize,
}

/// The key, or no columns if there is none.
pub(super) fn find(old: &Fingerprints<'_>, new: &Fingerprints<'_>, pairs: &[Pair]) -> Vec<Pair> {
    if old.len() == 0 && new.len() == 0 {
        return Vec::new();
    }
    let search = Search { old, new };
    let is_label =
        |pair: &Pair| !old.column(pair.old).is_measure() || !new.column(pair.new).is_measure();
    let is_ordinal = |pair: &Pair| {
        let name = new.column(pair.new).name();
        name == "#"
            || words(name)
                .iter()
                .any(|word| ORDINALS.contains(&word.as_str()))
    };
    let labels = pairs
        .iter()
        .copied()
        .filter(|pair| is_label(pair) && !is_ordinal(pair))
        .collect_vec();
    let of_labels = search.best_among(&labels);
    if let Some(key) = &of_labels
        && key.shared_rows > 0
    {
        return key.columns.clone();
    }
    if old.len() == 1 && new.len() == 1 {
        return Vec::new();
    }
    // An id can pass for an amount. It is believed only if most rows bear it out, and a few rows
    // bear out nothing unless it leads the table.
    let could_name = |pair: &Pair| {
        let is_credible = pair.new == 0 || old.len().min(new.len()) >= MIN_ROWS_FOR_A_NUMBER;
        is_label(pair)
            || (is_credible && is_whole(old.column(pair.old)) && is_whole(new.column(pair.new)))
    };
    let candidates = pairs.iter().copied().filter(could_name).collect_vec();
    let of_any = search.best_among(&candidates);
    let believed =
        of_any.filter(|key| search.finds_most_rows(key) && key.columns.len() < pairs.len());
    believed
        .or(of_labels)
        .map(|key| key.columns)
        .unwrap_or_default()
}

/// The columns other than `key` that could each be the key.
pub(super) fn others(
    old: &Fingerprints<'_>,
    new: &Fingerprints<'_>,
    pairs: &[Pair],
    key: &[Pair],
) -> Vec<Pair> {
    let is_large = old.len().max(new.len()) > MAX_ROWS_FOR_OTHERS;
    let could_be_key = |pair: &Pair| {
        is_large || shared_rows(&old.columns[pair.old], &new.columns[pair.new]).is_some()
    };
    let others = pairs.iter().copied().filter(|pair| [*pair] != key);
    others.take(MAX_CANDIDATES).filter(could_be_key).collect()
}

/// The key that the user named, by either side's names.
pub(super) fn chosen(
    old: &Fingerprints<'_>,
    new: &Fingerprints<'_>,
    pairs: &[Pair],
    names: &[String],
) -> Result<Vec<Pair>, CompareError> {
    let mut key = Vec::new();
    for name in names {
        let is_named = |pair: &&Pair| {
            let spellings = [new.column(pair.new).name(), old.column(pair.old).name()];
            spellings
                .iter()
                .any(|spelling| spelling.to_lowercase() == name.to_lowercase())
        };
        let Some(pair) = pairs.iter().find(is_named) else {
            let shared = pairs.iter().map(|pair| new.column(pair.new).name());
            return Err(CompareError::NoSuchKey {
                name: name.clone(),
                shared: shared.take(MAX_CANDIDATES).join(", "),
            });
        };
        if !key.contains(pair) {
            key.push(*pair);
        }
    }
    let old_columns = key.iter().map(|pair| pair.old).collect_vec();
    let new_columns = key.iter().map(|pair| pair.new).collect_vec();
    for (side, which, columns) in [(old, "old", old_columns), (new, "new", new_columns)] {
        if let Err(row) = distinct(&side.of_rows(columns.iter().copied())) {
            let mut cells = columns
                .iter()
                .map(|&index| side.column(index).shown(side.rows[row]));
            return Err(CompareError::RepeatedKey {
                key: names.join(", "),
                value: cells.join(", "),
                side: which,
            });
        }
    }
    Ok(key)
}

struct Search<'a> {
    old: &'a Fingerprints<'a>,
    new: &'a Fingerprints<'a>,
}

impl Search<'_> {
    fn best_among(&self, candidates: &[Pair]) -> Option<Key> {
        let most_rows = self.old.len().min(self.new.len());
        let mut best: Option<Key> = None;
        for &pair in candidates {
            let (old, new) = (&self.old.columns[pair.old], &self.new.columns[pair.new]);
            let Some(shared_rows) = shared_rows(old, new) else {
                continue;
            };
            if best
                .as_ref()
                .is_none_or(|best| shared_rows > best.shared_rows)
            {
                best = Some(Key {
                    columns: vec![pair],
                    shared_rows,
                });
            }
            if shared_rows == most_rows {
                break;
            }
        }
        match best {
            Some(key) if self.finds_most_rows(&key) => Some(key),
            single => {
                let keys = self.composite(candidates).into_iter().chain(single);
                keys.max_by_key(|key| key.shared_rows)
            }
        }
    }

    fn finds_most_rows(&self, key: &Key) -> bool {
        key.shared_rows > 0 && key.shared_rows * 2 >= self.old.len().min(self.new.len())
    }

    /// Adds the column that tells most rows apart and still finds them on both sides, until the
    /// columns are a key.
    fn composite(&self, candidates: &[Pair]) -> Option<Key> {
        let mut candidates = candidates[..candidates.len().min(MAX_CANDIDATES)].to_vec();
        let mut columns = Vec::new();
        let mut rows = (self.old.of_rows([]), self.new.of_rows([]));
        while columns.len() < MAX_KEY_COLUMNS {
            let trials = candidates.iter().enumerate().map(|(position, pair)| {
                let (mut old, mut new) = rows.clone();
                fingerprints::extend(&mut old, &self.old.columns[pair.old]);
                fingerprints::extend(&mut new, &self.new.columns[pair.new]);
                (position, (old, new))
            });
            let (position, extended) = trials.min_by_key(|(_, (old, new))| {
                let old: HashSet<_> = old.iter().collect();
                let new: HashSet<_> = new.iter().collect();
                Reverse((old.intersection(&new).count(), old.len() + new.len()))
            })?;
            columns.push(candidates.remove(position));
            rows = extended;
            if let Some(shared_rows) = shared_rows(&rows.0, &rows.1) {
                columns.sort_by_key(|pair| pair.new);
                return Some(Key {
                    columns,
                    shared_rows,
                });
            }
        }
        None
    }
}

/// How many values both sides have, if neither has one twice.
fn shared_rows(old: &[Fingerprint], new: &[Fingerprint]) -> Option<usize> {
    let (old, new) = (distinct(old).ok()?, distinct(new).ok()?);
    Some(old.intersection(&new).count())
}

/// The values as a set, or the first row that repeats an earlier one.
fn distinct(values: &[Fingerprint]) -> Result<HashSet<Fingerprint>, usize> {
    let mut seen = HashSet::with_capacity(values.len());
    match values.iter().position(|&value| !seen.insert(value)) {
        Some(row) => Err(row),
        None => Ok(seen),
    }
}

fn is_whole(column: &Column) -> bool {
    column.kind() == Kind::Number
        && column.precision() == Precision::Decimals(0)
        && !column.hides_digits()
}
