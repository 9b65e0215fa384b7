//! One table as an answer's prose sees it: the rows that it names, and the amounts in them.

use std::cell::OnceCell;

use foldhash::HashSet;
use itertools::Itertools;

use super::labels::{Labels, Rows, WordIndex};
use super::prose::{self, Prose};
use super::stated::Stated;
use super::wording;
use crate::artifact::QueryResult;
use crate::table::{Column, Table, Unit};
use crate::text;

pub struct Sheet<'a> {
    pub table: &'a Table,
    pub labels: Vec<Labels>,
    pub amounts: Vec<Amounts<'a>>,
    /// The words, in the singular, that a count of its rows can be a count of.
    pub row_words: HashSet<String>,
    /// The words of the question, the query and the table's names, in the singular. They say what
    /// the whole table is about.
    pub topic: HashSet<String>,
    all_rows: OnceCell<Rows>,
}

/// A column of numbers that measure something.
pub struct Amounts<'a> {
    pub position: usize,
    pub column: &'a Column,
    /// The words of its name, in the singular.
    pub words: Vec<String>,
    rows: usize,
    /// By row, and NaN where there is no number. They are read when the first sum wants them.
    floats: OnceCell<Vec<f64>>,
}

fn singular_words(text: &str) -> impl Iterator<Item = String> {
    prose::words(text).map(|word| wording::singular(&word.to_lowercase()))
}

impl<'a> Sheet<'a> {
    pub fn new(
        result: &'a QueryResult,
        question: &str,
        prose: &Prose,
        stated: &[Stated],
    ) -> Option<Self> {
        let table = result.table.as_deref()?;
        let index = WordIndex::new(prose, stated);
        let mut sheet = Self {
            table,
            labels: Vec::new(),
            amounts: Vec::new(),
            row_words: wording::ROWS.iter().map(|&word| word.to_owned()).collect(),
            topic: HashSet::default(),
            all_rows: OnceCell::new(),
        };
        for (position, column) in table.columns().iter().enumerate() {
            if column.is_measure() {
                sheet.amounts.push(Amounts {
                    position,
                    column,
                    words: singular_words(column.name()).collect(),
                    rows: table.len(),
                    floats: OnceCell::new(),
                });
            } else {
                sheet.labels.push(Labels::find(table, position, &index));
            }
        }
        // In `orders_by_region`, it is the amounts that count orders, and not the rows.
        for word in singular_words(&result.name) {
            if !result.name.contains("_by_") && !sheet.is_amount_word(&word) {
                sheet.row_words.insert(word);
            }
        }
        let sql = result.sql.as_deref().unwrap_or_default();
        for text in [question, sql, &result.name]
            .into_iter()
            .chain(table.names())
        {
            sheet.topic.extend(singular_words(text));
        }
        Some(sheet)
    }

    /// Every row but the totals.
    pub fn all_rows(&self) -> Rows {
        let rows = self
            .all_rows
            .get_or_init(|| self.table.data_rows().collect());
        rows.clone()
    }

    /// Whether a word is part of a row's name, as the number in "Terminal 5" is.
    pub fn is_in_label(&self, word: usize) -> bool {
        self.labels.iter().any(|labels| labels.covers(word))
    }

    /// Whether a word in the singular picks out some of the columns of amounts.
    pub fn is_amount_word(&self, word: &str) -> bool {
        !wording::GENERIC.contains(&word) && self.amounts.iter().any(|amounts| amounts.has(word))
    }

    /// What a row is called, such as `West, 2026-01`.
    pub fn row_name(&self, row: usize) -> String {
        const MAX_LABELS: usize = 3;
        const MAX_WIDTH: usize = 40;

        let columns = self.labels.iter().take(MAX_LABELS);
        columns
            .map(|labels| self.table.columns()[labels.column].cell(row).text())
            .filter(|text| !text.is_empty())
            .map(|text| text::clip(text, MAX_WIDTH))
            .join(", ")
    }
}

impl Amounts<'_> {
    pub fn name(&self) -> &str {
        self.column.name()
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|own| own == word)
    }

    pub fn has_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.has(&wording::singular(word)))
    }

    /// Whether its numbers may be percentages or shares.
    pub fn is_rate(&self) -> bool {
        self.column.unit() == Unit::Percent
            || self.name().contains('%')
            || self.has_any(wording::PERCENT_COLUMNS)
    }

    pub fn value(&self, row: usize) -> Option<f64> {
        self.column.number(row).map(|number| number.float())
    }

    /// The numbers that these rows have, each with its row.
    pub fn values(&self, rows: &[usize]) -> impl Iterator<Item = (usize, f64)> {
        /// Fewer rows than this are not worth reading the whole column for.
        const MANY_ROWS: usize = 1000;

        let floats = (rows.len() >= MANY_ROWS).then(|| {
            self.floats.get_or_init(|| {
                let rows = 0..self.rows;
                rows.map(|row| self.value(row).unwrap_or(f64::NAN))
                    .collect()
            })
        });
        rows.iter().filter_map(move |&row| {
            let value = match floats {
                Some(floats) => floats[row],
                None => self.value(row)?,
            };
            (!value.is_nan()).then_some((row, value))
        })
    }

    /// Nothing if the rows have no number.
    pub fn sum(&self, rows: &[usize]) -> Option<f64> {
        self.values(rows)
            .map(|(_, value)| value)
            .reduce(|sum, value| sum + value)
    }

    pub fn mean(&self, rows: &[usize]) -> Option<f64> {
        Some(self.sum(rows)? / self.values(rows).count() as f64)
    }
}
