//! Which rows and which column a figure speaks of, judged by the names around it.

use std::ops::Range;

use itertools::{EitherOrBoth, Itertools};

use super::labels::{Labels, Mention, Rows};
use super::prose::Prose;
use super::sheet::{Amounts, Sheet};
use super::stated::{Measure, Stated};
use super::wording;
use crate::table::Unit;

/// How many sentences back a row's name still holds.
const MAX_LEADS: usize = 3;

/// The name that a figure goes with in one column of labels.
#[derive(Clone, Copy)]
pub struct Owner<'a> {
    pub column: usize,
    pub mention: &'a Mention,
    /// It stands in the figure's own clause.
    pub is_close: bool,
}

pub struct Subject<'a> {
    pub owners: Vec<Owner<'a>>,
    /// The figure's clause names something that the table does not know, and may be about that.
    pub has_stranger: bool,
    /// The word by which the sentence picks a column of amounts, in the singular.
    amount_word: Option<String>,
    /// A word that narrows what is counted, and picks a column too: "late" in "12 flights that
    /// were late".
    qualifier: Option<String>,
}

impl<'a> Subject<'a> {
    pub fn of(figure: &Stated, all: &[Stated], sheet: &'a Sheet<'_>, prose: &Prose) -> Self {
        let mut owners: Vec<Owner<'a>> = sheet
            .labels
            .iter()
            .filter_map(|labels| owner(figure, all, labels, prose))
            .collect();
        if is_the_whole(figure, all, prose) {
            for owner in &mut owners {
                owner.is_close = false;
            }
        }
        Self {
            owners,
            has_stranger: !sheet.labels.is_empty() && has_stranger(figure, sheet, prose),
            amount_word: amount_word(figure, all, sheet, prose),
            qualifier: qualifier(figure, all, sheet, prose),
        }
    }

    /// Whether the figure may be from this column, for all that its sentence says.
    pub fn allows(&self, amounts: &Amounts<'_>) -> bool {
        let is_named = |word: &String| amounts.has(word);
        self.amount_word.as_ref().is_none_or(is_named)
            || self.qualifier.as_ref().is_some_and(is_named)
    }

    /// The rows that all of the chosen owners name. With no owner, that is every row.
    pub fn rows(&self, sheet: &Sheet<'_>, is_chosen: impl Fn(&Owner<'_>) -> bool) -> Rows {
        let chosen = self.owners.iter().filter(|owner| is_chosen(owner));
        chosen
            .map(|owner| owner.mention.rows.clone())
            .reduce(|rows, others| common_rows(&rows, &others))
            .unwrap_or_else(|| sheet.all_rows())
    }
}

pub fn common_rows(rows: &[usize], others: &[usize]) -> Rows {
    let merged = rows.iter().merge_join_by(others, Ord::cmp);
    merged
        .filter_map(EitherOrBoth::both)
        .map(|(&row, _)| row)
        .collect()
}

/// A name before the figure in its clause comes first, then one after it there, then the nearest
/// in the sentence, and last the only one in a sentence that this one goes on from.
fn owner<'a>(
    figure: &Stated,
    all: &[Stated],
    labels: &'a Labels,
    prose: &Prose,
) -> Option<Owner<'a>> {
    let sentence = prose.sentence_of(figure.word);
    let clause = prose.clause_of(figure.word);
    let before = labels.within(sentence.start..figure.word).last();
    let after = labels.within(figure.word..sentence.end).first();
    let close = respective(figure, all, labels, prose)
        .or(before.filter(|mention| mention.words.end > clause.start))
        .or(after.filter(|mention| mention.words.start < clause.end));
    let mention = close
        .or(before)
        .or(after)
        .or_else(|| inherited(figure, labels, prose))?;
    Some(Owner {
        column: labels.column,
        mention,
        is_close: close.is_some(),
    })
}

/// In "West and North had 5 and 3, respectively", names and figures pair up in their order.
fn respective<'a>(
    figure: &Stated,
    all: &[Stated],
    labels: &'a Labels,
    prose: &Prose,
) -> Option<&'a Mention> {
    let sentence = prose.sentence_of(figure.word);
    if !prose.has_any(sentence.clone(), &["respectively"]) {
        return None;
    }
    let figures = figures_within(all, sentence.clone());
    let position = figures.iter().position(|other| other.word == figure.word)?;
    let mentions = labels.within(sentence);
    (mentions.len() == figures.len()).then(|| &mentions[position])
}

fn inherited<'a>(figure: &Stated, labels: &'a Labels, prose: &Prose) -> Option<&'a Mention> {
    let lead_of = |&sentence: &usize| prose.sentences[sentence].lead;
    let leads = std::iter::successors(lead_of(&prose.words[figure.word].sentence), lead_of);
    let mentions = leads
        .take(MAX_LEADS)
        .map(|lead| labels.within(prose.sentences[lead].words.clone()))
        .find(|mentions| !mentions.is_empty())?;
    let is_one_name = mentions.iter().map(|mention| &mention.rows).all_equal();
    is_one_name.then(|| &mentions[0])
}

fn figures_within(all: &[Stated], words: Range<usize>) -> &[Stated] {
    let before = |word| all.partition_point(|figure| figure.word < word);
    &all[before(words.start)..before(words.end)]
}

/// Whether the figure is the second in "1,730 of the 3,880".
pub fn is_the_whole(figure: &Stated, all: &[Stated], prose: &Prose) -> bool {
    const REACH: usize = 6;

    let sentence = prose.sentence_of(figure.word);
    let near = figure.word.saturating_sub(REACH).max(sentence.start)..figure.word;
    let Some(part) = figures_within(all, near).last() else {
        return false;
    };
    let is_linked = |at| prose.beside(part.last_word, at) == "of";
    (1..=3).any(is_linked)
        && matches!(
            prose.beside(figure.word, -1),
            "of" | "the" | "all" | "total"
        )
}

/// Looks for a capitalised word before the figure in its clause, or as in "1,730 in East".
fn has_stranger(figure: &Stated, sheet: &Sheet<'_>, prose: &Prose) -> bool {
    let clause = prose.clause_of(figure.word);
    // A title before a colon names no row, unless the figure is all that follows it.
    let after_title = (clause.start..figure.word)
        .rfind(|&word| prose.gap_before(word).contains(':'))
        .unwrap_or(clause.start);
    let is_introduced = |&word: &usize| matches!(prose.beside(word, -1), "in" | "for" | "at");
    let after = (figure.last_word + 1..clause.end).filter(is_introduced);
    (after_title..figure.word).chain(after).any(|word| {
        let written = prose.written(word);
        let lower = prose.words[word].lower.as_str();
        let common = [
            wording::OPENERS,
            wording::TOTAL,
            wording::MEAN,
            wording::ROUGHLY,
            wording::HIGHEST,
            wording::LOWEST,
            wording::CLAUSE_OPENERS,
        ];
        written.starts_with(char::is_uppercase)
            && !sheet.is_in_label(word)
            && !sheet.topic.contains(&wording::singular(lower))
            && !common.iter().any(|words| words.contains(&lower))
            && Unit::from_symbol(written) == Unit::Plain
    })
}

/// The word right after the figure, as in "35 orders", or else the nearest before it in its clause.
fn amount_word(
    figure: &Stated,
    all: &[Stated],
    sheet: &Sheet<'_>,
    prose: &Prose,
) -> Option<String> {
    let clause = prose.clause_of(figure.word);
    let skips = usize::from(prose.beside(figure.last_word, 1) == "in");
    let after = Some(figure.last_word + 1 + skips).filter(|word| clause.contains(word));
    // The word after an earlier figure is that figure's own.
    let earlier = figures_within(all, clause.start..figure.word).last();
    let start = earlier.map_or(clause.start, |earlier| earlier.last_word + 2);
    after
        .into_iter()
        .chain((start..figure.word).rev())
        .filter(|&word| !sheet.is_in_label(word))
        // "The delay of all flights" and "revenue per order" are no numbers of flights or orders.
        .filter(|&word| !matches!(prose.beside(word, -1), "all" | "per" | "each"))
        .map(|word| wording::singular(&prose.words[word].lower))
        .find(|word| sheet.is_amount_word(word))
}

/// The column's word in a phrase that follows the counted noun, as in "35 orders with a refund".
fn qualifier(figure: &Stated, all: &[Stated], sheet: &Sheet<'_>, prose: &Prose) -> Option<String> {
    if !figure.is_whole
        || figure.measure != Measure::Plain
        || !wording::BEFORE_QUALIFIER.contains(&prose.beside(figure.last_word, 2))
    {
        return None;
    }
    let phrase = figure.last_word + 3..prose.clause_of(figure.word).end;
    // In "35 orders with a revenue of 900", the revenue has a figure of its own.
    if phrase.is_empty() || !figures_within(all, phrase.clone()).is_empty() {
        return None;
    }
    phrase
        .map(|word| wording::singular(&prose.words[word].lower))
        .find(|word| sheet.is_amount_word(word))
}
