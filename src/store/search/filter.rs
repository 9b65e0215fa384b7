//! A Bloom filter of the short runs of characters in a text, by which a search passes over most
//! turns without reading them. How its bits are chosen is part of the stored format.

use std::cmp::Reverse;

use crate::text::lower_case;

/// How many bits each run sets.
const BITS_PER_RUN: usize = 3;
/// A filter is halved for as long as at most this share of its bits is then set.
const MAX_DENSITY: f64 = 0.45;
/// A filter's length is this times a power of two, which fills SQLite's pages better than a power
/// of two alone.
const MIN_BYTES: usize = 15;
pub const MAX_BYTES: usize = MIN_BYTES << 14;

/// The filter of a text. It starts out roomy, and is folded in half until it is as small as it can
/// usefully be.
pub fn build(text: &str) -> Vec<u8> {
    let roomy = MIN_BYTES * (text.len() / 4).next_power_of_two();
    let mut filter = vec![0; roomy.min(MAX_BYTES)];
    add(&mut filter, text);
    while filter.len() > MIN_BYTES {
        let (low, high) = filter.split_at(filter.len() / 2);
        let folded: Vec<u8> = low.iter().zip(high).map(|(low, high)| low | high).collect();
        if density(&folded) > MAX_DENSITY {
            break;
        }
        filter = folded;
    }
    filter
}

/// Makes a filter let the words of one more text through.
pub fn add(filter: &mut [u8], text: &str) {
    visit_runs(text, |run, _| {
        for hash in hashes(run) {
            let bit = locate(hash, filter.len());
            filter[bit / 8] |= 1 << (bit % 8);
        }
    });
}

/// The bits that a text's filter has if the text holds every one of some words.
pub struct Probe {
    /// Those of the longest runs come first, since they are the likeliest to rule a text out.
    hashes: Vec<u32>,
}

impl Probe {
    pub fn new(words: &str) -> Self {
        let mut ranked = Vec::new();
        visit_runs(words, |run, len| {
            for (index, hash) in hashes(run).into_iter().enumerate() {
                ranked.push((Reverse(len), index, hash));
            }
        });
        ranked.sort_unstable();
        ranked.dedup();
        Self {
            hashes: ranked.into_iter().map(|(_, _, hash)| hash).collect(),
        }
    }

    /// The bits that a filter of this length must have.
    pub fn bits(&self, filter_len: usize) -> impl Iterator<Item = usize> {
        self.hashes
            .iter()
            .map(move |&hash| locate(hash, filter_len))
    }

    /// Whether the filter's text may hold the words. An empty filter rules nothing out.
    pub fn may_match(&self, filter: &[u8]) -> bool {
        filter.is_empty() || self.bits(filter.len()).all(|bit| is_set(filter, bit))
    }
}

/// A bit past the end is not set.
pub fn is_set(bits: &[u8], index: usize) -> bool {
    bits.get(index / 8)
        .is_some_and(|byte| byte >> (index % 8) & 1 == 1)
}

/// Shows `visitor` a number and a length for each run of one, two or three characters within a word,
/// whatever their case. A table of numbers soon holds every run of three digits, so the runs of five
/// that end in a digit count too.
fn visit_runs(text: &str, mut visitor: impl FnMut(u64, usize)) {
    for word in text.split_whitespace() {
        // The last characters read, at 21 bits each, with the latest lowest.
        let mut window = 0_u128;
        for (position, character) in word.chars().enumerate() {
            window = window << 21 | u128::from(lower_case(character));
            for len in 1..=(position + 1).min(3) {
                visitor(last_characters(window, len), len);
            }
            if position >= 4 && character.is_ascii_digit() {
                visitor(last_characters(window, 5), 5);
            }
        }
    }
}

fn last_characters(window: u128, len: usize) -> u64 {
    let run = window & ((1 << (21 * len)) - 1);
    (run as u64) ^ mix((run >> 64) as u64)
}

/// Makes as many hashes as a run needs from the two halves of one.
fn hashes(run: u64) -> [u32; BITS_PER_RUN] {
    let hash = mix(run);
    let first = hash as u32;
    let step = (hash >> 32) as u32;
    std::array::from_fn(|index| first.wrapping_add(step.wrapping_mul(index as u32)))
}

/// The finaliser of SplitMix64. The standard library's hasher may change between releases.
fn mix(mut value: u64) -> u64 {
    value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

/// The bit of a hash. Taking a remainder is what lets a filter be folded in half.
fn locate(hash: u32, filter_len: usize) -> usize {
    hash as usize % (filter_len * 8)
}

fn density(filter: &[u8]) -> f64 {
    let set: u32 = filter.iter().map(|byte| byte.count_ones()).sum();
    f64::from(set) / (filter.len() * 8) as f64
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(2026),
            failure_persistence: None,
            ..Config::default()
        })]

        #[test]
        fn whatever_a_search_would_find_passes_the_filter(
            before in "\\PC{0,200}",
            words in "[0-9a-zäσжİ東. -]{1,12}",
            after in "\\PC{0,200}",
        ) {
            let text = format!("{before}{words}{after}");
            for typed in [words.clone(), words.to_uppercase()] {
                prop_assert!(crate::text::find(&text, &typed).is_some());
                prop_assert!(Probe::new(&typed).may_match(&build(&text)));
            }
        }
    }

    #[test]
    fn a_table_of_numbers_lets_few_other_numbers_through() {
        let number = |index: u64| (mix(index) % 10_000_000).to_string();
        let table: Vec<_> = (0..1000).map(number).collect();
        let filter = build(&table.join(" · "));
        let others = (1000..2000).map(number);
        let passed = others.filter(|other| Probe::new(other).may_match(&filter));
        assert!(passed.count() < 20);
    }
}
