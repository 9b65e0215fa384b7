//! A Bloom filter of the runs of characters in a text, by which a search passes over most turns
//! without reading them. Its lengths are part of the stored format.

use super::runs::{Run, visit_runs};

/// A filter is halved for as long as at most this share of its bits is then set.
const MAX_DENSITY: f64 = 0.45;
/// A filter's length is this times a power of two, which fills SQLite's pages better than a power
/// of two alone. Formats 2 and 3 had 15 here, and chose other bits.
const MIN_BYTES: usize = 14;
const MAX_BYTES: usize = MIN_BYTES << 14;
/// A filter of this length or more has the optional runs too.
const MIN_LARGE_BYTES: usize = MIN_BYTES << 7;

/// The filter of a text. It starts out roomy, and is then made as small as it can usefully be.
pub fn build(text: &str) -> Vec<u8> {
    let roomy = (MIN_BYTES * (text.len() / 4).next_power_of_two()).min(MAX_BYTES);
    let mut required = vec![0; roomy];
    let mut optional = vec![0; roomy];
    visit_runs(text, |run| {
        if run.is_optional {
            set(&mut optional, run);
        } else {
            set(&mut required, run);
        }
    });
    let all = union(&required, &optional);
    let small = shrink(required);
    if small.len() < MIN_LARGE_BYTES {
        small
    } else {
        // With more bits set it folds no further than `small`, so its length says that it is large.
        shrink(all)
    }
}

/// Makes a filter let the words of one more text through.
pub fn add(filter: &mut [u8], text: &str) {
    visit_runs(text, |run| {
        if is_known(run, filter.len()) {
            set(filter, run);
        }
    });
}

/// Whether [`build`] makes filters of this length. Any other is empty, damaged or of an earlier
/// format, and rules nothing out.
pub fn is_current(filter_len: usize) -> bool {
    filter_len <= MAX_BYTES
        && filter_len.is_multiple_of(MIN_BYTES)
        && (filter_len / MIN_BYTES).is_power_of_two()
}

/// The runs that a text has if it holds every one of some words.
pub struct Probe {
    /// The longest come first, since they are the likeliest to rule a text out.
    runs: Vec<Run>,
}

impl Probe {
    pub fn new(words: &str) -> Self {
        let mut runs = Vec::new();
        visit_runs(words, |run| runs.push(run));
        runs.sort_unstable_by_key(|&run| std::cmp::Reverse((run.len, run)));
        runs.dedup();
        Self { runs }
    }

    /// The bits that a filter of this length must have.
    pub fn bits(&self, filter_len: usize) -> impl Iterator<Item = usize> {
        self.runs
            .iter()
            .filter(move |&&run| is_current(filter_len) && is_known(run, filter_len))
            .flat_map(move |run| run.bits(filter_len))
    }

    /// Whether the filter's text may hold the words.
    pub fn may_match(&self, filter: &[u8]) -> bool {
        self.bits(filter.len()).all(|bit| is_set(filter, bit))
    }
}

/// A bit past the end is not set.
pub fn is_set(bits: &[u8], index: usize) -> bool {
    bits.get(index / 8)
        .is_some_and(|byte| byte >> (index % 8) & 1 == 1)
}

fn is_known(run: Run, filter_len: usize) -> bool {
    !run.is_optional || filter_len >= MIN_LARGE_BYTES
}

fn set(filter: &mut [u8], run: Run) {
    for bit in run.bits(filter.len()) {
        filter[bit / 8] |= 1 << (bit % 8);
    }
}

/// Folds a filter in half for as long as it stays sparse.
fn shrink(mut filter: Vec<u8>) -> Vec<u8> {
    while filter.len() > MIN_BYTES {
        let (low, high) = filter.split_at(filter.len() / 2);
        let folded = union(low, high);
        if density(&folded) > MAX_DENSITY {
            break;
        }
        filter = folded;
    }
    filter
}

fn union(one: &[u8], other: &[u8]) -> Vec<u8> {
    one.iter().zip(other).map(|(a, b)| a | b).collect()
}

fn density(filter: &[u8]) -> f64 {
    let set: u32 = filter.iter().map(|byte| byte.count_ones()).sum();
    f64::from(set) / (filter.len() * 8) as f64
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::super::runs::mix;
    use super::*;

    fn amount(index: u64) -> String {
        let cents = mix(index) % 1_000_000;
        format!("{}.{:02}", cents / 100, cents % 100)
    }

    /// Three syllables of a few dozen, so that any thousand names share most runs of three letters.
    fn name(index: u64) -> String {
        let syllable = |place: u64| {
            let choice = mix(index * 3 + place) as usize;
            let consonant = b"bdklmnrst"[choice % 9];
            let vowel = b"aeiou"[choice / 9 % 5];
            [consonant, vowel].map(char::from)
        };
        (0..3).flat_map(syllable).collect()
    }

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(2026),
            failure_persistence: None,
            ..Config::default()
        })]

        #[test]
        fn whatever_a_search_would_find_passes_the_filter(
            before in "\\PC{0,200}",
            words in "[0-9a-zäσжİ東., -]{1,12}",
            after in "\\PC{0,200}",
            names in prop_oneof![9 => Just(0), 1 => 300..3000_u64],
        ) {
            let text = format!("{before}{words}{after} {}", (0..names).map(name).join(" "));
            let filter = build(&text);
            prop_assert!(is_current(filter.len()));
            for typed in [words.clone(), words.to_uppercase()] {
                prop_assert!(crate::text::find(&text, &typed).is_some());
                prop_assert!(Probe::new(&typed).may_match(&filter));
            }
        }
    }

    /// How many of 10,000 other cells pass the filter of a table of 1,000 that does not hold them.
    fn false_matches(cell: impl Fn(u64) -> String, other: impl Fn(u64) -> String) -> usize {
        let table = (0..1000).map(cell).join(" · ");
        let filter = build(&table);
        let others = (1000..11_000).map(other);
        let passed = others.filter(|other| Probe::new(other).may_match(&filter));
        passed.filter(|other| !table.contains(other)).count()
    }

    #[test]
    fn a_table_lets_few_numbers_through_that_it_does_not_hold() {
        let digits = |count: u32| {
            let lowest = 10_u64.pow(count - 1);
            move |index| (lowest + mix(index) % (9 * lowest)).to_string()
        };
        assert!(false_matches(amount, amount) < 30);
        assert!(false_matches(digits(7), digits(7)) < 30);
        assert!(false_matches(digits(7), digits(5)) < 300);
        assert!(false_matches(amount, digits(4)) < 1000);
    }

    #[test]
    fn a_large_table_lets_few_names_through_that_it_does_not_hold() {
        let with_amount = |index| format!("{} · {}", name(index), amount(index));
        assert!(false_matches(with_amount, name) < 500);
    }

    #[test]
    fn a_filter_of_an_earlier_format_rules_nothing_out() {
        for power in 0..=14 {
            assert!(Probe::new("walrus").may_match(&vec![0; 15 << power]));
            assert!(!Probe::new("walrus").may_match(&vec![0; MIN_BYTES << power]));
        }
    }
}
