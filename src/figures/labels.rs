//! Where the prose names the values of a column that tells rows apart, such as its regions.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use chrono::{Datelike, NaiveDateTime};
use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::prose::{self, Prose};
use super::stated::Stated;
use super::wording::{self, MONTHS};
use crate::table::{Column, Table, Value};

/// A column with more values than this has them looked for only as they are spelt.
const MAX_ALIASED_VALUES: usize = 5000;
/// A longer cell is a text, which no sentence repeats to name its row.
const MAX_LABEL_BYTES: usize = 200;
/// An abbreviation has at least this many letters.
const STEM: usize = 3;

/// Rows of a table, in their order.
pub type Rows = Rc<[usize]>;

/// Some words that name rows.
#[derive(Clone, Debug)]
pub struct Mention {
    pub words: Range<usize>,
    pub rows: Rows,
}

/// One column's mentions, in the order of the prose.
pub struct Labels {
    pub column: usize,
    pub mentions: Vec<Mention>,
    /// How many different values it has, unless they are very many.
    pub distinct: Option<usize>,
}

/// The prose's words, ready to be looked up.
pub struct WordIndex<'a> {
    prose: &'a Prose,
    figures: HashSet<usize>,
    spellings: HashSet<&'a str>,
    by_stem: HashMap<&'a str, Vec<usize>>,
}

fn stem(lower: &str) -> &str {
    &lower[..lower.ceil_char_boundary(STEM)]
}

impl<'a> WordIndex<'a> {
    pub fn new(prose: &'a Prose, stated: &[Stated]) -> Self {
        let mut by_stem: HashMap<&str, Vec<usize>> = HashMap::default();
        for (index, word) in prose.words.iter().enumerate() {
            by_stem.entry(stem(&word.lower)).or_default().push(index);
        }
        Self {
            prose,
            figures: stated.iter().map(|figure| figure.word).collect(),
            spellings: (0..prose.words.len())
                .map(|word| prose.written(word))
                .collect(),
            by_stem,
        }
    }

    /// The places where the prose says `name`, which is a value of `column` or a part of one.
    fn find(&self, name: &str, column: &Column) -> Vec<Range<usize>> {
        let mut words: Vec<&str> = prose::words(name).collect();
        if words.len() > 1 {
            words.retain(|word| !wording::FILLERS.contains(word));
        }
        let Some(first) = words.first().map(|first| first.to_lowercase()) else {
            return Vec::new();
        };
        let starts = self.by_stem.get(stem(&first)).into_iter().flatten();
        starts
            .filter_map(|&start| Some(start..self.end_of(&words, start)?))
            .filter(|found| !self.is_only_a_figure(found, column))
            .collect()
    }

    fn end_of(&self, name: &[&str], start: usize) -> Option<usize> {
        let mut at = start;
        for word in name {
            while at > start && wording::FILLERS.contains(&self.prose.words.get(at)?.lower.as_str())
            {
                at += 1;
            }
            if at >= self.prose.words.len() || !self.says(at, word, name.len() > 1) {
                return None;
            }
            at += 1;
        }
        Some(at)
    }

    /// One of several words may be an abbreviation, as in "Rec/Park" for "Recreation and Parks".
    fn says(&self, at: usize, word: &str, is_one_of_several: bool) -> bool {
        // The codes IN and US are not the words "in" and "us", and May is not "may".
        if !is_one_of_several && word.len() <= STEM && word.contains(char::is_uppercase) {
            return self.prose.written(at) == word;
        }
        let Some(ending) = self.prose.words[at]
            .lower
            .strip_prefix(&word.to_lowercase())
        else {
            return false;
        };
        let can_grow = word.len() >= STEM && word.chars().all(char::is_alphabetic);
        let is_ordinal = matches!(ending, "st" | "nd" | "rd" | "th") && word.parse::<u8>().is_ok();
        ending.is_empty()
            || is_ordinal
            || can_grow && (is_one_of_several || matches!(ending, "s" | "es" | "ly"))
    }

    /// A lone figure names no row that has it for an id, unless it comes as in "store 12" or in
    /// "12 is the highest".
    fn is_only_a_figure(&self, words: &Range<usize>, column: &Column) -> bool {
        let before = self.prose.beside(words.start, -1);
        let opens_clause = before.is_empty()
            || wording::CLAUSE_OPENERS.contains(&before)
            || self.prose.gap_before(words.start).contains(',');
        let is_subject =
            opens_clause && wording::AFTER_SUBJECT.contains(&self.prose.beside(words.start, 1));
        words.len() == 1
            && !is_subject
            && self.figures.contains(&words.start)
            && !prose::words(column.name()).any(|word| word.eq_ignore_ascii_case(before))
    }
}

impl Labels {
    pub fn find(table: &Table, position: usize, index: &WordIndex<'_>) -> Self {
        let column = &table.columns()[position];
        let all_values = rows_by_value(table, column, MAX_ALIASED_VALUES, |_| true);
        let distinct = all_values.as_ref().map(HashMap::len);
        let values = all_values.or_else(|| {
            let is_spelt =
                |text: &str| prose::words(text).all(|word| index.spellings.contains(word));
            rows_by_value(table, column, usize::MAX, is_spelt)
        });

        // Of the names that overlap, the first and then the longest comes first.
        let mut places: BTreeMap<(usize, Reverse<usize>), Vec<Name<'_>>> = BTreeMap::new();
        for (&value, rows) in values.iter().flatten() {
            for (number, alias) in aliases(column, rows[0]).iter().enumerate() {
                for words in index.find(alias, column) {
                    let names = places.entry((words.start, Reverse(words.end))).or_default();
                    names.push(Name {
                        is_part: number > 0,
                        value,
                        rows,
                    });
                }
            }
        }
        let mut mentions: Vec<Mention> = Vec::new();
        let mut known_rows: HashMap<Vec<&str>, Rows> = HashMap::default();
        for ((start, Reverse(end)), names) in places {
            if mentions.last().is_some_and(|last| last.words.end > start) {
                continue;
            }
            // "Paris" is the row Paris if there is one, and only otherwise "Paris, Texas".
            let names = names.into_iter().min_set_by_key(|name| name.is_part);
            let values = names.iter().map(|name| name.value).sorted().collect();
            let rows = known_rows.entry(values).or_insert_with(|| {
                let rows = names.iter().map(|name| name.rows.iter().copied());
                rows.kmerge().dedup().collect()
            });
            mentions.push(Mention {
                words: start..end,
                rows: rows.clone(),
            });
        }
        Self {
            column: position,
            mentions,
            distinct,
        }
    }

    /// The mentions that begin among these words.
    pub fn within(&self, words: Range<usize>) -> &[Mention] {
        let before = |word| self.mentions.partition_point(|at| at.words.start < word);
        &self.mentions[before(words.start)..before(words.end)]
    }

    pub fn covers(&self, word: usize) -> bool {
        let last = self.within(0..word + 1).last();
        last.is_some_and(|mention| mention.words.contains(&word))
    }
}

/// A value that some words of the prose can mean.
struct Name<'a> {
    /// They give only a part of it, or another spelling.
    is_part: bool,
    value: &'a str,
    rows: &'a [usize],
}

/// The rows of each value that is wanted. Nothing if there are more than `most` such values.
fn rows_by_value<'a>(
    table: &Table,
    column: &'a Column,
    most: usize,
    is_wanted: impl Fn(&str) -> bool,
) -> Option<HashMap<&'a str, Vec<usize>>> {
    let mut values: HashMap<&str, Vec<usize>> = HashMap::default();
    for row in table.data_rows() {
        let text = column.cell(row).text();
        if !text.is_empty() && is_wanted(text) {
            values.entry(text).or_default().push(row);
            if values.len() > most {
                return None;
            }
        }
    }
    Some(values)
}

/// What prose may call the value in this row, its own spelling first.
fn aliases(column: &Column, row: usize) -> Vec<String> {
    let text = column.cell(row).text();
    if text.len() > MAX_LABEL_BYTES {
        return Vec::new();
    }
    let mut aliases = vec![text.to_owned()];
    match column.value(row) {
        Value::Date(date) => aliases.extend(date_aliases(date)),
        Value::Number(number) if column.name().to_lowercase().contains("month") => {
            let index = number.as_str().parse::<usize>().ok();
            let month = index.and_then(|index| MONTHS.get(index.checked_sub(1)?));
            aliases.extend(month.into_iter().flat_map(|name| month_spellings(name)));
        }
        Value::Text(_) => {
            let month = MONTHS.iter().find(|name| name.starts_with(text));
            if wording::is_month(text) {
                aliases.extend(month.into_iter().flat_map(|name| month_spellings(name)));
            }
            aliases.extend(parts(text));
        }
        _ => {}
    }
    aliases
}

fn month_spellings(name: &str) -> [String; 2] {
    [name.to_owned(), name[..STEM].to_owned()]
}

fn date_aliases(date: NaiveDateTime) -> Vec<String> {
    let year = date.year();
    let day = date.day();
    let quarter = date.month0() / 3 + 1;
    let mut aliases = vec![
        date.date().to_string(),
        format!("{year}-{:02}", date.month()),
        year.to_string(),
        format!("Q{quarter}"),
        format!("Q{quarter} {year}"),
    ];
    for month in month_spellings(MONTHS[date.month0() as usize]) {
        aliases.extend([
            format!("{month} {year}"),
            format!("{month} {day}"),
            format!("{day} {month}"),
            format!("{month} {day} {year}"),
            format!("{day} {month} {year}"),
            month,
        ]);
    }
    aliases
}

/// The parts of a label such as `Platanus :: London Plane`, and a company without its "Inc.".
fn parts(label: &str) -> Vec<String> {
    let separated = label.replace(" - ", ":").replace(" (", ":");
    let mut parts = Vec::new();
    for part in separated.split([':', ',', '|', '>']) {
        let endings = [" Inc.", " Inc", " Co.", " Corp.", " Ltd", " LLC"];
        let short = endings.iter().find_map(|ending| part.strip_suffix(ending));
        let part = short.unwrap_or(part).trim();
        if part != label && part.len() > STEM && part.contains(char::is_alphabetic) {
            parts.push(part.to_owned());
        }
    }
    parts
}
