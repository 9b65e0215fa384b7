//! The short runs of characters by which a filter knows a text, and the bits of each. All of this is
//! part of the stored format.
//!
//! A word has every run of any part of it, which is what lets a search match part of a word.

use crate::text::lower_case;

/// Runs of up to this many characters take in punctuation. A large table has most of them by chance.
const MAX_SHORT_LEN: usize = 3;
/// The longer runs count only letters and digits, and note where punctuation came between them. So
/// `927.43` is a run of five, and is as rare as any other.
const MAX_LONG_LEN: usize = 5;
const MAX_BITS_PER_RUN: usize = 3;
/// A run's bits lie within this many of each other, so that a search finds them on one page.
const SPREAD: u32 = 64;
const CHAR_BITS: usize = 21;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Run {
    pub len: usize,
    hash: u64,
    bit_count: usize,
    /// It is long and ends in a letter. Only a large text needs such runs to rule a word out.
    pub is_optional: bool,
}

impl Run {
    /// Its bits in a filter of this length. Taking a remainder is what lets a filter be folded in
    /// half.
    pub fn bits(self, filter_len: usize) -> impl Iterator<Item = usize> {
        let filter_bits = filter_len as u32 * 8;
        let start = self.hash as u32 % filter_bits;
        let offsets = ((self.hash >> 32) as u32).to_le_bytes();
        let offsets = offsets.into_iter().take(self.bit_count);
        offsets.map(move |offset| ((start + u32::from(offset) % SPREAD) % filter_bits) as usize)
    }
}

/// Shows `visitor` each run within each word, whatever its case. Commas are passed over, so a number
/// has the same runs whether or not its digits are grouped.
pub fn visit_runs(text: &str, mut visitor: impl FnMut(Run)) {
    for word in text.split_whitespace() {
        let characters = word.chars().filter(|&c| c != ',').map(lower_case);
        visit_short_runs(characters.clone(), &mut visitor);
        visit_long_runs(characters, &mut visitor);
    }
}

fn visit_short_runs(word: impl Iterator<Item = char>, visitor: &mut impl FnMut(Run)) {
    // The characters read so far, with the latest lowest.
    let mut window = 0_u128;
    for (index, character) in word.enumerate() {
        window = window << CHAR_BITS | u128::from(character);
        for len in 1..=(index + 1).min(MAX_SHORT_LEN) {
            visitor(Run {
                len,
                hash: hash_lowest(window, len * CHAR_BITS),
                // One or two characters that end in ASCII rule out little. In Chinese, they are a word.
                bit_count: if character.is_ascii() {
                    len
                } else {
                    MAX_BITS_PER_RUN
                },
                is_optional: false,
            });
        }
    }
}

fn visit_long_runs(word: impl Iterator<Item = char>, visitor: &mut impl FnMut(Run)) {
    // Above each letter or digit is a bit that says whether punctuation came before it.
    let mut window = 0_u128;
    let mut count = 0;
    let mut follows_punctuation = false;
    for character in word {
        if character.is_ascii_punctuation() {
            follows_punctuation = true;
            continue;
        }
        window = window << 1 | u128::from(follows_punctuation);
        window = window << CHAR_BITS | u128::from(character);
        follows_punctuation = false;
        count += 1;
        for len in MAX_SHORT_LEN + 1..=count.min(MAX_LONG_LEN) {
            visitor(Run {
                len,
                // What came before the run's first character is no part of it.
                hash: hash_lowest(window, len * (CHAR_BITS + 1) - 1),
                bit_count: MAX_BITS_PER_RUN,
                is_optional: !character.is_ascii_digit(),
            });
        }
    }
}

fn hash_lowest(window: u128, bits: usize) -> u64 {
    let run = window & ((1 << bits) - 1);
    mix(run as u64 ^ mix((run >> 64) as u64))
}

/// The finaliser of SplitMix64. The standard library's hasher may change between releases.
pub fn mix(mut value: u64) -> u64 {
    value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}
