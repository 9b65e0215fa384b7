//! What was typed into a search, and whether a text holds it.

use std::iter;
use std::ops::Range;

use crate::text;

pub struct Phrase<'a> {
    pub typed: &'a str,
    words: Vec<Word<'a>>,
}

struct Word<'a> {
    typed: &'a str,
    /// A cell's digits are grouped on the screen, whether or not the agent grouped them. So a number
    /// is looked for both ways.
    regrouped: Option<String>,
}

impl<'a> Phrase<'a> {
    pub fn new(typed: &'a str) -> Self {
        Self {
            typed: typed.trim(),
            words: typed.split_whitespace().map(Word::new).collect(),
        }
    }

    /// Whether the text holds every word, in any order.
    pub fn is_in(&self, text: &str) -> bool {
        self.words.iter().all(|word| word.find(text).is_some())
    }

    /// The first place where the text has any of the words.
    pub fn first_word_in(&self, text: &str) -> Option<Range<usize>> {
        let matches = self.words.iter().filter_map(|word| word.find(text));
        matches.min_by_key(|found| found.start)
    }

    /// Where the text has the whole phrase, or else its longest word.
    pub fn locate(&self, text: &str) -> Option<Range<usize>> {
        let longest = self.words.iter().max_by_key(|word| word.typed.len())?;
        text::find(text, self.typed).or_else(|| longest.find(text))
    }
}

impl<'a> Word<'a> {
    fn new(typed: &'a str) -> Self {
        Self {
            typed,
            regrouped: regroup(typed),
        }
    }

    fn find(&self, text: &str) -> Option<Range<usize>> {
        let spellings = iter::once(self.typed).chain(self.regrouped.as_deref());
        let matches = spellings.filter_map(|spelling| text::find(text, spelling));
        matches.min_by_key(|found| found.start)
    }
}

/// The other spelling of a number that has thousands: with commas between them, or without. A sign
/// or a unit around it is kept.
fn regroup(word: &str) -> Option<String> {
    let start = word.find(|c: char| c.is_ascii_digit())?;
    let end = word.rfind(|c: char| c.is_ascii_digit())? + 1;
    let number = &word[start..end];
    let plain = number.replace(',', "");
    let grouped = text::group_digits(&plain);
    let other = if plain == grouped {
        return None;
    } else if number == plain {
        grouped
    } else if number == grouped {
        plain
    } else {
        return None;
    };
    Some(format!("{}{other}{}", &word[..start], &word[end..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_found_with_its_thousands_separated_or_not() {
        for (typed, text) in [
            ("4,927.43", "West · 4927.43"),
            ("4927.43", "It came to $4,927.43."),
            ("-1,200,000", "-1200000"),
            ("$1200 west", "West made $1,200"),
            ("1,250%", "1250%"),
        ] {
            assert!(Phrase::new(typed).is_in(text), "{typed}");
        }
    }

    #[test]
    fn a_comma_that_separates_no_thousands_is_matched_as_it_is() {
        for (typed, text) in [
            ("4,92", "492"),
            ("12", "1,2"),
            ("12,34", "1234"),
            ("1.234,5", "1.2345"),
            ("a,b", "ab"),
        ] {
            assert!(!Phrase::new(typed).is_in(text), "{typed}");
            assert!(Phrase::new(typed).is_in(typed), "{typed}");
        }
    }
}
