//! The calculations that a figure's sentence allows, tried from the plainest.

mod comparisons;
mod shares;

use std::ops::Range;

use itertools::Itertools;

use super::labels::{Labels, Rows};
use super::prose::{self, Prose};
use super::sheet::{Amounts, Sheet};
use super::stated::{Direction, Measure, Stated};
use super::subject::{self, Subject};
use super::wording;
use crate::table::{Unit, approximate};
use crate::text;

/// A figure with this many digits seldom matches by chance, so it needs no word such as "total".
const TELLING_DIGITS: usize = 3;
/// Among more columns or rows than these, no pair of columns is tried.
const MAX_PAIRED_COLUMNS: usize = 6;
const MAX_WEIGHTED_ROWS: usize = 1000;

pub struct Found {
    pub how: String,
    pub row: usize,
    pub column: usize,
}

impl Found {
    fn new(how: String, rows: &[usize], amounts: &Amounts<'_>) -> Self {
        Self {
            how,
            row: rows.first().copied().unwrap_or(0),
            column: amounts.position,
        }
    }
}

/// The search for one figure in one table.
pub struct Search<'a> {
    sheet: &'a Sheet<'a>,
    prose: &'a Prose,
    figure: &'a Stated,
    subject: Subject<'a>,
    /// The rows that the sentence gives the figure to.
    rows: Rows,
    is_the_whole: bool,
}

fn shown(value: f64) -> String {
    text::group_digits(&approximate(value))
}

impl<'a> Search<'a> {
    pub fn new(sheet: &'a Sheet<'a>, prose: &'a Prose, all: &[Stated], figure: &'a Stated) -> Self {
        let subject = Subject::of(figure, all, sheet, prose);
        Self {
            sheet,
            prose,
            figure,
            rows: subject.rows(sheet, |_| true),
            subject,
            is_the_whole: subject::is_the_whole(figure, all, prose),
        }
    }

    pub fn run(&self) -> Option<Found> {
        let owners = &self.subject.owners;
        let is_pinned = owners.iter().any(|owner| owner.is_close)
            && (self.rows.len() == 1 || owners.len() == self.sheet.labels.len());
        if self.subject.has_stranger && !is_pinned {
            return None;
        }
        if let Some(found) = self.cell().or_else(|| self.comparison()) {
            return Some(found);
        }
        if self.is_difference() {
            return None;
        }
        // What is computed from some of a query's rows says nothing of the query.
        if self.sheet.table.possibly_cut {
            return self.count_of_cut_table();
        }
        self.share()
            .or_else(|| self.aggregate(&self.rows))
            .or_else(|| self.aggregate_of_wider_rows())
            .or_else(|| self.sum_of_group())
            .or_else(|| self.count())
    }

    pub fn has_named_rows(&self) -> bool {
        !self.subject.owners.is_empty() && !self.rows.is_empty()
    }

    /// Whether the figure is given as an earlier value, as in "up from 120".
    pub fn looks_back(&self) -> bool {
        self.prose.has_any(self.clause(), wording::BACK)
    }

    fn clause(&self) -> Range<usize> {
        self.prose.clause_of(self.figure.word)
    }

    fn sentence(&self) -> Range<usize> {
        self.prose.sentence_of(self.figure.word)
    }

    /// The columns that the figure can be from.
    fn columns(&self) -> impl Iterator<Item = &'a Amounts<'a>> {
        let columns = self.sheet.amounts.iter();
        columns.filter(|amounts| self.subject.allows(amounts))
    }

    /// Which of two lists has the word among `words` that is nearest to the figure.
    fn nearest<T: Copy>(&self, words: Range<usize>, lists: [(&[&str], T); 2]) -> Option<T> {
        let by_distance = words.sorted_by_key(|word| word.abs_diff(self.figure.word));
        by_distance
            .filter(|&word| !self.sheet.is_in_label(word))
            .filter(|&word| !wording::BEFORE_IDLE_UP.contains(&self.prose.beside(word, -1)))
            .find_map(|word| {
                let lower = self.prose.words[word].lower.as_str();
                let list = lists.iter().find(|(list, _)| list.contains(&lower));
                list.map(|&(_, meaning)| meaning)
            })
    }

    /// The figure's sign, or else the way that the nearest of `words` points.
    fn direction(&self, words: Range<usize>) -> Option<Direction> {
        let lists = [
            (wording::UP, Direction::Up),
            (wording::DOWN, Direction::Down),
        ];
        self.figure.sign.or_else(|| self.nearest(words, lists))
    }

    /// Whether the figure is how far one row is from another, as in "530 more than North".
    fn is_difference(&self) -> bool {
        let is_comparative =
            |by| wording::COMPARATIVES.contains(&self.prose.beside(self.figure.last_word, by));
        let follows_by = self.prose.beside(self.figure.word, -1) == "by";
        let names_two = |labels: &Labels| labels.within(self.clause()).len() > 1;
        is_comparative(1)
            || is_comparative(2) && self.prose.beside(self.figure.last_word, 3) == "than"
            || follows_by && self.sheet.labels.iter().any(names_two)
    }

    /// Whether the figure states `value`, which is in the unit of this column.
    fn states(&self, value: f64, amounts: &Amounts<'_>, unit: Unit) -> bool {
        let figure = self.figure;
        let has_size = match (figure.measure, unit) {
            (Measure::Percent | Measure::Points, Unit::Percent) => figure.has_size(value * 100.0),
            (Measure::Percent | Measure::Points, Unit::Plain) if amounts.is_rate() => {
                figure.has_size(value) || value.abs() <= 1.0 && figure.has_size(value * 100.0)
            }
            (Measure::Percent | Measure::Points, _) => false,
            (Measure::Money(stated), Unit::Money(_)) => stated == unit && figure.has_size(value),
            (Measure::Money(_), Unit::Percent) => false,
            (Measure::Money(_) | Measure::Plain | Measure::Times, _) => figure.has_size(value),
        };
        if !has_size {
            return false;
        }
        let direction = self.direction(self.clause());
        if value < 0.0 {
            direction == Some(Direction::Down)
        } else if amounts.has_any(wording::CHANGE_COLUMNS) {
            direction != Some(Direction::Down)
        } else {
            figure.sign != Some(Direction::Down)
        }
    }

    fn cell(&self) -> Option<Found> {
        let table = self.sheet.table;
        let is_named = !self.subject.owners.is_empty();
        // The more rows a name leaves open, the more digits it takes to pick one.
        let most_rows = match self.figure.digits {
            _ if !is_named && !self.sheet.labels.is_empty() => 1,
            0..=1 => 1,
            2 => 2,
            3 => 4,
            _ => 12,
        };
        let mut rows = Vec::new();
        if self.rows.len() <= most_rows {
            rows.extend(self.rows.iter());
        }
        let is_general = self.subject.owners.iter().all(|owner| !owner.is_close);
        if is_general && self.prose.has_any(self.clause(), wording::TOTAL) {
            rows.extend(table.totals().last());
        }
        for (row, amounts) in rows
            .into_iter()
            .cartesian_product(self.columns().collect_vec())
        {
            let fits = !self.is_difference() || amounts.has_any(wording::CHANGE_COLUMNS);
            let unit = amounts.column.unit_of(row);
            if fits
                && amounts
                    .value(row)
                    .is_some_and(|value| self.states(value, amounts, unit))
            {
                let how = match self.sheet.row_name(row) {
                    name if name.is_empty() => format!("the cell of {}", amounts.name()),
                    name => format!("{} of {name}", amounts.name()),
                };
                return Some(Found::new(how, &[row], amounts));
            }
        }
        None
    }

    /// A sum, a mean or an extreme of several rows.
    fn aggregate(&self, rows: &[usize]) -> Option<Found> {
        if rows.len() < 2 {
            return None;
        }
        let lists = [(wording::MEAN, true), (wording::TOTAL, false)];
        let says_mean = self.nearest(self.clause(), lists);
        let may_be_mean = self.prose.has_any(self.clause(), wording::MEAN);
        let may_be_sum = match says_mean {
            Some(says_mean) => !says_mean,
            None => self.is_the_whole || self.figure.digits >= TELLING_DIGITS,
        };
        let over = text::count(rows.len(), "row");
        for amounts in self.columns() {
            let name = amounts.name();
            let states = |value| self.states(value, amounts, amounts.column.unit());
            let how = if may_be_sum && amounts.sum(rows).is_some_and(states) {
                format!("the sum of {name} over {over}")
            } else if may_be_mean && amounts.mean(rows).is_some_and(states) {
                format!("the mean of {name} over {over}")
            } else if may_be_mean && let Some(weights) = self.weights(amounts, rows) {
                format!("the mean of {name} over {over}, weighted by {weights}")
            } else if let Some(found) = self.extreme(amounts, rows) {
                return Some(found);
            } else {
                continue;
            };
            return Some(Found::new(how, rows, amounts));
        }
        None
    }

    /// The name of the column that, as weights, makes the figure the mean of a column of means.
    fn weights(&self, means: &Amounts<'_>, rows: &[usize]) -> Option<&'a str> {
        let columns = &self.sheet.amounts;
        if !(means.has_any(wording::MEAN) || means.is_rate())
            || self.figure.digits < TELLING_DIGITS
            || columns.len() > MAX_PAIRED_COLUMNS
            || rows.len() > MAX_WEIGHTED_ROWS
        {
            return None;
        }
        let gives_figure = |weights: &&Amounts<'_>| {
            let mut sum = 0.0;
            let mut total_weight = 0.0;
            for (row, mean) in means.values(rows) {
                let weight = weights.value(row).unwrap_or(0.0);
                sum += mean * weight;
                total_weight += weight;
            }
            self.states(sum / total_weight, means, means.column.unit())
        };
        let mut others = columns
            .iter()
            .filter(|other| other.position != means.position);
        others.find(gives_figure).map(Amounts::name)
    }

    fn extreme(&self, amounts: &Amounts<'_>, rows: &[usize]) -> Option<Found> {
        let is_range = self.prose.has_any(self.sentence(), wording::RANGE);
        let wants = |words| is_range || self.prose.has_any(self.clause(), words);
        if !wants(wording::HIGHEST) && !wants(wording::LOWEST) {
            return None;
        }
        let values = amounts.values(rows);
        let (lowest, highest) = values.minmax_by(|a, b| a.1.total_cmp(&b.1)).into_option()?;
        let ends = [
            (wording::HIGHEST, "highest", highest),
            (wording::LOWEST, "lowest", lowest),
        ];
        let (_, end, (row, _)) = ends.into_iter().find(|&(words, _, (row, value))| {
            wants(words) && self.states(value, amounts, amounts.column.unit_of(row))
        })?;
        let how = format!("the {end} {}", amounts.name());
        Some(Found::new(how, &[row], amounts))
    }

    /// In "West leads, and the total is 3,880", the total is not West's.
    fn aggregate_of_wider_rows(&self) -> Option<Found> {
        let cues = [wording::TOTAL, wording::MEAN, wording::RANGE];
        let has_cue = self.is_the_whole
            || cues
                .iter()
                .any(|words| self.prose.has_any(self.clause(), words));
        if !has_cue || self.subject.owners.iter().all(|owner| owner.is_close) {
            return None;
        }
        self.aggregate(&self.subject.rows(self.sheet, |owner| owner.is_close))
    }

    fn sum_of_group(&self) -> Option<Found> {
        self.columns().find_map(|amounts| {
            let rows = self.group(amounts)?;
            let is_stated = self.states(amounts.sum(&rows)?, amounts, amounts.column.unit());
            let over = text::count(rows.len(), "row");
            let how = format!("the sum of {} over {over}", amounts.name());
            is_stated.then(|| Found::new(how, &rows, amounts))
        })
    }

    /// The rows that the sentence takes as one: "the top three", or "West and North together".
    fn group(&self, amounts: &Amounts<'_>) -> Option<Rows> {
        if let Some(count) = self.top_count() {
            let values = amounts.values(&self.sheet.all_rows()).collect_vec();
            let largest = values
                .into_iter()
                .k_largest_by(count, |a, b| a.1.total_cmp(&b.1));
            return Some(largest.map(|(row, _)| row).sorted().collect());
        }
        if !self.prose.has_any(self.sentence(), wording::TOGETHER) {
            return None;
        }
        self.sheet.labels.iter().find_map(|labels| {
            let mentions = labels.within(self.sentence().start..self.figure.word);
            if mentions.len() < 2 {
                return None;
            }
            let named = mentions.iter().map(|mention| mention.rows.iter().copied());
            let named = named.kmerge().dedup().collect_vec();
            let others = self
                .subject
                .rows(self.sheet, |owner| owner.column != labels.column);
            Some(subject::common_rows(&named, &others))
        })
    }

    /// The number in a "top 3" or a "top three" before the figure.
    fn top_count(&self) -> Option<usize> {
        let mut before = self.sentence().start..self.figure.word;
        let top = before.rfind(|&word| self.prose.words[word].lower == "top")?;
        let count = self.prose.beside(top, 1);
        let spelt = wording::SMALL_NUMBERS
            .iter()
            .position(|&word| word == count);
        let count = spelt.map(|index| index + 2).or(count.parse().ok())?;
        (count <= self.sheet.table.data_len()).then_some(count)
    }

    /// The next two words, in the singular, if the figure can be a count of them.
    fn counted_words(&self) -> Option<[String; 2]> {
        let figure = self.figure;
        let is_count = figure.is_whole && figure.measure == Measure::Plain && figure.sign.is_none();
        is_count.then(|| [1, 2].map(|by| wording::singular(self.prose.beside(figure.word, by))))
    }

    fn count(&self) -> Option<Found> {
        let counted = self.counted_words()?;
        let is_general = self.subject.owners.iter().all(|owner| !owner.is_close);
        let found = |how, rows: &[usize], column| {
            let row = rows.first().copied().unwrap_or(0);
            Some(Found { how, row, column })
        };
        let mut counts_rows = counted
            .iter()
            .any(|word| self.sheet.row_words.contains(word));
        for labels in &self.sheet.labels {
            let name = self.sheet.table.columns()[labels.column].name();
            let is_counted =
                |word: &str| counted.contains(&wording::singular(&word.to_lowercase()));
            if !prose::words(name).any(is_counted) {
                continue;
            }
            // Each row has an id of its own, so counting ids counts rows.
            counts_rows |= labels
                .distinct
                .is_none_or(|count| count == self.sheet.table.data_len());
            let is_of_all = self
                .subject
                .owners
                .iter()
                .all(|owner| !owner.is_close || owner.column == labels.column);
            if is_of_all
                && labels
                    .distinct
                    .is_some_and(|count| self.figure.has_size(count as f64))
            {
                return found(
                    format!("the number of values of {name}"),
                    &[],
                    labels.column,
                );
            }
        }
        if !counts_rows {
            return None;
        }
        if self.rows.len() > 1 && self.figure.has_size(self.rows.len() as f64) {
            return found("the number of rows".into(), &self.rows, 0);
        }
        if is_general && self.figure.has_size(self.sheet.table.data_len() as f64) {
            return found("the number of rows".into(), &[], 0);
        }
        None
    }

    fn count_of_cut_table(&self) -> Option<Found> {
        let [counted, _] = self.counted_words()?;
        let table = self.sheet.table;
        if !self.sheet.row_words.contains(&counted) || !self.subject.owners.is_empty() {
            return None;
        }
        let is_stated = |rows: u64| self.figure.has_size(rows as f64);
        let how = if table.total_rows().is_some_and(is_stated) {
            "the number of rows that the query had"
        } else if counted == "row" && is_stated(table.data_len() as u64) {
            "the number of rows that came, which may not be all"
        } else {
            return None;
        };
        Some(Found {
            how: how.into(),
            row: 0,
            column: 0,
        })
    }
}
