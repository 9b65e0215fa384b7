//! Which numbers of the prose are figures, and which values each of them can stand for.

use std::ops::{Range, RangeInclusive};

use super::prose::{self, Prose};
use super::wording;
use crate::table::{self, Number, Unit};

const YEARS: RangeInclusive<f64> = 1900.0..=2100.0;
/// A longer number is an id, and a float could not tell it from its neighbours.
const MAX_DIGITS: usize = 15;
/// However round it is, "about 1,000" is within this part of its value.
const MAX_ROUGHNESS: f64 = 0.05;
/// What adding floats may be off by, as a part of the sum.
const FLOAT_NOISE: f64 = 1e-14;

/// A figure as the prose states it.
#[derive(Debug)]
pub struct Stated {
    /// The word with its digits.
    pub word: usize,
    /// Its last word, which may be "million" or "percent".
    pub last_word: usize,
    pub span: Range<usize>,
    pub measure: Measure,
    pub sign: Option<Direction>,
    /// How many digits it vouches for. The fewer, the sooner it matches by chance.
    pub digits: usize,
    /// It has no decimals and no scale, so it can be a count.
    pub is_whole: bool,
    /// The sizes that round to it.
    sizes: RangeInclusive<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Plain,
    Money(Unit),
    Percent,
    /// A difference between percentages.
    Points,
    Times,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Up,
    Down,
}

enum Hedge {
    None,
    Roughly,
    Over,
    Under,
}

impl Stated {
    /// Whether `value` rounds to the figure, whatever the sign of either.
    pub fn has_size(&self, value: f64) -> bool {
        let noise = value.abs() * FLOAT_NOISE;
        value.is_finite()
            && (self.sizes.start() - noise..=self.sizes.end() + noise).contains(&value.abs())
    }
}

/// The figures of `prose`, without the numbers that it repeats from the question.
pub fn figures(prose: &Prose, question: &str) -> Vec<Stated> {
    let asked: Vec<Number<'_>> = prose::words(question)
        .filter_map(|word| table::written_number(split_suffix(word).0))
        .collect();
    (0..prose.words.len())
        .filter_map(|word| read(prose, word, &asked))
        .collect()
}

/// `1.2M` as `1.2` and `M`.
fn split_suffix(word: &str) -> (&str, &str) {
    let end = word.find(|c: char| !matches!(c, '0'..='9' | '.' | ','));
    word.split_at(end.unwrap_or(word.len()))
}

fn read(prose: &Prose, word: usize, asked: &[Number<'_>]) -> Option<Stated> {
    let (digits, suffix) = split_suffix(prose.written(word));
    if digits.is_empty() || prose.words[word].is_code || is_part_of_something(prose, word) {
        return None;
    }
    let number = table::written_number(digits)?;
    let prefix = Prefix::read(prose, word);
    let tail = Tail::read(prose, word, suffix)?;
    let measure = match prefix.currency {
        Some(currency) => Measure::Money(currency),
        None => tail.measure,
    };
    let is_bare = measure == Measure::Plain
        && suffix.is_empty()
        && tail.scale == 0
        && prefix.sign.is_none()
        && !digits.contains(['.', ',']);
    let shown_digits = number.as_str().replace('.', "");
    let shown_digits = shown_digits.trim_start_matches('0');
    if asked.contains(&number)
        || shown_digits.len() > MAX_DIGITS && number.decimals() == 0
        || is_bare && names_something(prose, word, number.float())
    {
        return None;
    }

    let size = number.float() * 10_f64.powi(tail.scale);
    let step = 10_f64.powi(tail.scale - number.decimals() as i32);
    let hedge = Hedge::read(prose, word);
    let round_zeros = match hedge {
        Hedge::None => 0,
        _ if number.decimals() > 0 => 0,
        _ => shown_digits.len() - shown_digits.trim_end_matches('0').len(),
    };
    let round_step = step * 10_f64.powi(round_zeros as i32);
    let leeway = |most: f64| most.min(size * MAX_ROUGHNESS).max(step / 2.0);
    let sizes = match hedge {
        Hedge::None | Hedge::Roughly => {
            size - leeway(round_step / 2.0)..=size + leeway(round_step / 2.0)
        }
        Hedge::Over => size..=size + leeway(round_step),
        Hedge::Under => size - leeway(round_step)..=size,
    };
    Some(Stated {
        word,
        last_word: tail.last_word,
        span: prose.words[word].span.start - prefix.len..tail.end,
        measure,
        sign: prefix.sign,
        digits: shown_digits.len() - round_zeros,
        is_whole: number.decimals() == 0 && tail.scale == 0,
        sizes,
    })
}

/// Whether the digits belong to a date, a time, a code, an address or a word such as "30-day".
fn is_part_of_something(prose: &Prose, word: usize) -> bool {
    let written = prose.written(word);
    let before = prose.gap_before(word);
    let after = prose.gap_after(word);
    let is_joint = |gap: &str| matches!(gap, "-" | "/" | ":" | "_" | "." | "=");
    let has_unit_after = matches!(after, "/" | "-") && before.ends_with(['$', '€', '£']);
    let is_padded = written.starts_with('0') && written[1..].starts_with(char::is_numeric);
    (word > 0 && is_joint(before))
        || (is_joint(after) && !has_unit_after)
        || before.ends_with(['#', '№'])
        || is_padded
        || written.matches('.').count() > 1 && !written.contains(',')
}

/// Whether a bare whole number is a year, a day, an hour, an id or the number of a list's item.
fn names_something(prose: &Prose, word: usize, value: f64) -> bool {
    let sentence = prose.sentence_of(word);
    let before = prose.gap_before(word);
    let after = prose.gap_after(word);
    let has_word_before = word > sentence.start && matches!(before, " " | ". ");
    let has_word_after = word + 1 < sentence.end && after == " ";
    let is_day = value <= 31.0
        && (has_word_before && wording::is_month(prose.written(word - 1))
            || has_word_after && wording::is_month(prose.written(word + 1)));
    let begins_line = word == 0 || before.contains('\n');
    let is_list_number = begins_line && (after.starts_with(". ") || after.starts_with(") "));
    YEARS.contains(&value)
        || is_day
        || is_list_number
        || matches!(prose.beside(word, 1), "am" | "pm")
        || has_word_before && wording::BEFORE_NON_FIGURES.contains(&prose.beside(word, -1))
}

/// The sign and the currency before a figure's digits.
struct Prefix {
    len: usize,
    sign: Option<Direction>,
    currency: Option<Unit>,
}

impl Prefix {
    fn read(prose: &Prose, word: usize) -> Self {
        let gap = prose.gap_before(word);
        let mut prefix = Self {
            len: 0,
            sign: None,
            currency: None,
        };
        for (at, symbol) in gap.char_indices().rev().take(2) {
            // A dash that touches the word before it joins a range.
            let stands_free = at > 0 || word == 0;
            match (symbol, Unit::from_symbol(symbol.encode_utf8(&mut [0; 4]))) {
                (_, money @ Unit::Money(_)) => prefix.currency = Some(money),
                ('-' | '−', _) if stands_free && !gap[..at].ends_with('%') => {
                    prefix.sign = Some(Direction::Down);
                }
                ('+', _) => prefix.sign = Some(Direction::Up),
                _ => break,
            }
            prefix.len = gap.len() - at;
        }
        prefix
    }
}

/// The scale and the unit after a figure's digits.
struct Tail {
    last_word: usize,
    /// Where the figure ends in the text.
    end: usize,
    /// A power of ten.
    scale: i32,
    measure: Measure,
}

impl Tail {
    /// Nothing if `suffix` makes the word something else, as in "3rd".
    fn read(prose: &Prose, word: usize, suffix: &str) -> Option<Self> {
        let mut tail = Self {
            last_word: word,
            end: prose.words[word].span.end,
            scale: 0,
            measure: Measure::Plain,
        };
        let gap = prose.gap_after(word);
        let is_money = Prefix::read(prose, word).currency.is_some();
        match suffix {
            "" if gap.starts_with('%') || gap.starts_with(" %") => {
                tail.measure = Measure::Percent;
                tail.end += gap.find('%').unwrap_or(0) + 1;
            }
            "" if gap.starts_with('×') => {
                tail.measure = Measure::Times;
                tail.end += '×'.len_utf8();
            }
            "" if gap == " " => tail.read_words(prose),
            "" => {}
            "k" | "K" => tail.scale = 3,
            "M" | "MM" | "mn" => tail.scale = 6,
            "m" if is_money => tail.scale = 6,
            "B" | "bn" => tail.scale = 9,
            "T" | "tn" => tail.scale = 12,
            "x" => tail.measure = Measure::Times,
            "pp" => tail.measure = Measure::Points,
            // "The 1990s" is no number of seconds.
            "s" if prose.written(word).len() == 5 => return None,
            unit if wording::ATTACHED_UNITS.contains(&unit.to_lowercase().as_str()) => {}
            _ => return None,
        }
        Some(tail)
    }

    fn read_words(&mut self, prose: &Prose) {
        let word = self.last_word;
        let (words, scale, measure) = match (prose.beside(word, 1), prose.beside(word, 2)) {
            ("thousand", _) => (1, 3, Measure::Plain),
            ("million", _) => (1, 6, Measure::Plain),
            ("billion", _) => (1, 9, Measure::Plain),
            ("trillion", _) => (1, 12, Measure::Plain),
            ("percent", _) => (1, 0, Measure::Percent),
            ("per", "cent") => (2, 0, Measure::Percent),
            ("percentage", "point" | "points") => (2, 0, Measure::Points),
            ("pp", _) => (1, 0, Measure::Points),
            ("times", "as" | "the" | "that" | "more" | "higher" | "larger" | "greater") => {
                (1, 0, Measure::Times)
            }
            _ => return,
        };
        self.last_word += words;
        self.end = prose.words[self.last_word].span.end;
        self.scale = scale;
        self.measure = measure;
    }
}

impl Hedge {
    fn read(prose: &Prose, word: usize) -> Self {
        match (prose.beside(word, -2), prose.beside(word, -1)) {
            _ if prose.gap_before(word).contains(['~', '≈']) => Self::Roughly,
            (_, before) if wording::ROUGHLY.contains(&before) => Self::Roughly,
            ("close", "to") => Self::Roughly,
            (_, "over" | "above") | ("more", "than") => Self::Over,
            (_, "under" | "below") | ("less" | "fewer", "than") => Self::Under,
            _ => Self::None,
        }
    }
}
