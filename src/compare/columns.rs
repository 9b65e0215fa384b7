//! Finding which column of the new table stands for which of the old: by name, and then by content.

use std::collections::BTreeSet;
use std::mem::discriminant;

use foldhash::HashSet;
use itertools::{EitherOrBoth, Itertools};

use super::fingerprints::{self, Fingerprint, Fingerprints};

/// How many distinct values of a column stand for it when it is likened to others.
const SKETCH_SIZE: usize = 128;
/// Columns that are less alike than this, out of 2 for the same values and words, are not paired.
const MIN_LIKENESS: f64 = 0.3;

/// A column of the old table and the one that stands for it in the new.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pair {
    pub old: usize,
    pub new: usize,
}

/// The pairs, in the order of the new table.
pub(super) fn pair(old: &Fingerprints<'_>, new: &Fingerprints<'_>) -> Vec<Pair> {
    let mut pairing = Pairing {
        old,
        new,
        pairs: Vec::new(),
        free_old: (0..old.columns.len()).collect(),
        free_new: (0..new.columns.len()).collect(),
    };
    pairing.by_name(|name| (!is_made_up(name)).then(|| name.to_owned()));
    pairing.by_name(|name| (!is_made_up(name)).then(|| words(name).concat()));
    let namesakes = pairing.namesakes();
    pairing.by_equal_values();
    pairing.uncross(&namesakes);
    pairing.by_likeness();
    pairing.by_name(|name| Some(name.to_owned()));
    pairing.by_elimination();
    pairing.pairs.sort_by_key(|pair| pair.new);
    pairing.pairs
}

struct Pairing<'a> {
    old: &'a Fingerprints<'a>,
    new: &'a Fingerprints<'a>,
    pairs: Vec<Pair>,
    free_old: BTreeSet<usize>,
    free_new: BTreeSet<usize>,
}

impl Pairing<'_> {
    /// Pairs two columns, unless one of them is taken.
    fn take(&mut self, old: usize, new: usize) {
        if self.free_old.contains(&old) && self.free_new.remove(&new) {
            self.free_old.remove(&old);
            self.pairs.push(Pair { old, new });
        }
    }

    fn by_name(&mut self, spelling: impl Fn(&str) -> Option<String>) {
        let named = |side: &Fingerprints<'_>, index: usize| {
            Some((spelling(side.column(index).name())?, index))
        };
        let free_new = self.free_new.iter().rev();
        let mut by_name = free_new
            .filter_map(|&index| named(self.new, index))
            .into_group_map();
        for index in self.free_old.clone() {
            if let Some((name, old)) = named(self.old, index)
                && let Some(new) = by_name.get_mut(&name).and_then(Vec::pop)
            {
                self.take(old, new);
            }
        }
    }

    /// The free columns of which one's name has all the words of the other's, and of no third.
    fn namesakes(&self) -> Vec<Pair> {
        let named = |side: &Fingerprints<'_>, free: &BTreeSet<usize>| {
            let given = free
                .iter()
                .filter(|&&index| !is_made_up(side.column(index).name()));
            given
                .map(|&index| (index, BTreeSet::from_iter(words(side.column(index).name()))))
                .collect_vec()
        };
        let (old, new) = (
            named(self.old, &self.free_old),
            named(self.new, &self.free_new),
        );
        let alike = old
            .iter()
            .cartesian_product(&new)
            .filter(|((_, old), (_, new))| old.is_subset(new) || new.is_subset(old));
        let alike = alike
            .map(|((old, _), (new, _))| Pair {
                old: *old,
                new: *new,
            })
            .collect_vec();
        let (of_old, of_new) = (
            alike.iter().counts_by(|pair| pair.old),
            alike.iter().counts_by(|pair| pair.new),
        );
        alike
            .into_iter()
            .filter(|pair| of_old[&pair.old] == 1 && of_new[&pair.new] == 1)
            .collect()
    }

    /// Where values pair two columns whose names each point to another, as when `orders` holds what
    /// `refund_count` does, the values were swapped and the names are right.
    fn uncross(&mut self, namesakes: &[Pair]) {
        let is_crossed = |pair: &mut Pair| {
            !namesakes.contains(pair)
                && namesakes.iter().any(|named| named.old == pair.old)
                && namesakes.iter().any(|named| named.new == pair.new)
        };
        for pair in self.pairs.extract_if(.., is_crossed) {
            self.free_old.insert(pair.old);
            self.free_new.insert(pair.new);
        }
        for pair in namesakes {
            if self.have_one_kind(pair.old, pair.new) {
                self.take(pair.old, pair.new);
            }
        }
    }

    /// Pairs columns that hold the same values. Where several do, as flags may, the rows in which
    /// the values stand tell them apart.
    fn by_equal_values(&mut self) {
        if self.free_old.is_empty() || self.free_new.is_empty() {
            return;
        }
        let (old, new) = (self.old, self.new);
        let values = |side: &Fingerprints<'_>, index: usize| {
            fingerprints::of_multiset(side.columns[index].iter().copied())
        };
        let placed = |rows: &[Fingerprint], column: &[Fingerprint]| {
            fingerprints::of_multiset(rows.iter().zip(column).map(fingerprints::of))
        };
        let (old_cells, new_cells) = (unordered_rows(old), unordered_rows(new));
        let by_values = self
            .free_new
            .iter()
            .copied()
            .into_group_map_by(|&index| values(new, index));
        let new_placings = new
            .columns
            .iter()
            .map(|column| placed(&new_cells, column))
            .collect_vec();

        let unchanged = self
            .pairs
            .iter()
            .filter(|pair| values(old, pair.old) == values(new, pair.new));
        let unchanged = unchanged.collect_vec();
        let mut old_rows = old.of_rows(unchanged.iter().map(|pair| pair.old));
        let mut new_rows = new.of_rows(unchanged.iter().map(|pair| pair.new));

        // The sure pairs and the labels come first, so that they can help to settle the others.
        let rivals = self.free_old.iter().counts_by(|&index| values(old, index));
        let candidates = self.free_old.iter().filter_map(|&index| {
            let values = values(old, index);
            let twins = by_values.get(&values)?;
            Some((
                twins.len() * rivals[&values],
                old.column(index).is_measure(),
                index,
                twins,
            ))
        });
        let mut rearranged = Vec::new();
        for (ways, _, index, twins) in candidates.sorted() {
            let placing = placed(&old_cells, &old.columns[index]);
            let among_paired = placed(&old_rows, &old.columns[index]);
            let free = twins
                .iter()
                .copied()
                .filter(|twin| self.free_new.contains(twin));
            let likeliest = free
                .sorted_by_key(|&twin| new_placings[twin] != placing)
                .collect_vec();
            let fitting = likeliest
                .iter()
                .find(|&&twin| placed(&new_rows, &new.columns[twin]) == among_paired);
            if let Some(&twin) = fitting {
                fingerprints::extend(&mut old_rows, &old.columns[index]);
                fingerprints::extend(&mut new_rows, &new.columns[twin]);
                self.take(index, twin);
            } else if ways == 1 {
                rearranged.push((index, twins[0]));
            }
        }
        // These hold the same values, but in other rows.
        for (old, new) in rearranged {
            self.take(old, new);
        }
    }

    /// Pairs columns of one kind that share many values, or words of their names.
    fn by_likeness(&mut self) {
        if self.free_old.is_empty() || self.free_new.is_empty() {
            return;
        }
        let portraits = |side: &Fingerprints<'_>, free: &BTreeSet<usize>| {
            let portray = |&index: &usize| {
                (
                    index,
                    sketch(&side.columns[index]),
                    words(side.column(index).name()),
                )
            };
            free.iter().map(portray).collect_vec()
        };
        let new_portraits = portraits(self.new, &self.free_new);
        let mut candidates = Vec::new();
        let holdings = new_portraits
            .iter()
            .flat_map(|(new, values, _)| values.iter().map(move |value| (value, *new)));
        let holders = holdings.into_group_map();
        for (old, old_values, old_words) in portraits(self.old, &self.free_old) {
            // In a wide table, most pairs share no value, and need no closer look.
            let sharers: HashSet<&usize> = old_values
                .iter()
                .filter_map(|value| holders.get(value))
                .flatten()
                .collect();
            for (new, new_values, new_words) in &new_portraits {
                let shared_words = old_words
                    .iter()
                    .filter(|word| new_words.contains(word))
                    .count();
                let most_words = old_words.len().max(new_words.len()).max(1);
                let shared_values = if sharers.contains(new) {
                    overlap(&old_values, new_values)
                } else {
                    0.0
                };
                let likeness = shared_values + shared_words as f64 / most_words as f64;
                if likeness >= MIN_LIKENESS && self.have_one_kind(old, *new) {
                    candidates.push((likeness, old, *new));
                }
            }
        }
        candidates.sort_by(|ours, theirs| theirs.0.total_cmp(&ours.0));
        for (_, old, new) in candidates {
            self.take(old, new);
        }
    }

    /// Pairs the only columns of a kind that are left, in tables that have something in common or
    /// are a single figure.
    fn by_elimination(&mut self) {
        let is_one_figure = |side: &Fingerprints<'_>| side.len() == 1 && side.columns.len() == 1;
        if is_one_figure(self.old) && is_one_figure(self.new) {
            return self.take(0, 0);
        }
        if self.pairs.is_empty() {
            return;
        }
        for old in self.free_old.clone() {
            let of_its_kind = self
                .free_new
                .iter()
                .filter(|&&new| self.have_one_kind(old, new));
            if let Ok(&new) = of_its_kind.exactly_one()
                && self
                    .free_old
                    .iter()
                    .filter(|&&rival| self.have_one_kind(rival, new))
                    .count()
                    == 1
            {
                self.take(old, new);
            }
        }
    }

    fn have_one_kind(&self, old: usize, new: usize) -> bool {
        discriminant(&self.old.column(old).kind()) == discriminant(&self.new.column(new).kind())
    }
}

/// Each row's fingerprint, whatever the order of the columns.
fn unordered_rows(side: &Fingerprints<'_>) -> Vec<Fingerprint> {
    let mut rows = vec![0_u64; side.len()];
    for column in &side.columns {
        for (row, cell) in rows.iter_mut().zip(column) {
            *row = row.wrapping_add(*cell);
        }
    }
    rows
}

/// The smallest distinct fingerprints, which are a sample that two columns draw alike.
fn sketch(column: &[Fingerprint]) -> Vec<Fingerprint> {
    let mut smallest = BTreeSet::new();
    for &value in column {
        if smallest.len() < SKETCH_SIZE {
            smallest.insert(value);
        } else if smallest.last().is_some_and(|&last| value < last) && smallest.insert(value) {
            smallest.pop_last();
        }
    }
    smallest.into_iter().collect()
}

/// About the share of their distinct values that two columns both have.
fn overlap(ours: &[Fingerprint], theirs: &[Fingerprint]) -> f64 {
    let union = ours
        .iter()
        .merge_join_by(theirs, Ord::cmp)
        .take(SKETCH_SIZE);
    let shared = union.clone().filter(EitherOrBoth::is_both).count();
    shared as f64 / union.count().max(1) as f64
}

/// A name's words in lower case and in the singular: `Total Orders` is `total`, `order`.
pub(super) fn words(name: &str) -> Vec<String> {
    let words = name
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    words
        .map(|word| word.to_lowercase().trim_end_matches('s').to_owned())
        .collect()
}

/// Whether a database or a reader gave the name, from the column's position.
fn is_made_up(name: &str) -> bool {
    let number = ["column_", "_col", "_c", "f"]
        .iter()
        .find_map(|prefix| name.strip_prefix(prefix));
    number.is_some_and(|number| number.trim_end_matches('_').parse::<usize>().is_ok())
}
