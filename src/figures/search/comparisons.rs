//! A difference, a ratio or a change between two rows that the sentence names.

use itertools::Itertools;

use super::{Found, Search, shown};
use crate::figures::labels::{Labels, Mention};
use crate::figures::sheet::Amounts;
use crate::figures::stated::{Direction, Measure};
use crate::figures::subject::common_rows;
use crate::figures::wording;
use crate::table::{Column, Kind, Unit};

impl Search<'_> {
    pub(super) fn comparison(&self) -> Option<Found> {
        for labels in &self.sheet.labels {
            let Some((subject, base)) = self.compared_names(labels) else {
                continue;
            };
            let others = self
                .subject
                .rows(self.sheet, |owner| owner.column != labels.column);
            let rows = common_rows(&subject.rows, &others);
            let base_rows = common_rows(&base.rows, &others);
            if self.sheet.table.possibly_cut && rows.len() + base_rows.len() > 2 {
                continue;
            }
            for amounts in self.columns() {
                if let Some((value, base)) = amounts.sum(&rows).zip(amounts.sum(&base_rows))
                    && let Some(found) = self.compare(value, base, &rows, amounts)
                {
                    return Some(found);
                }
            }
        }
        None
    }

    /// The two names that are nearest to the figure: what is measured, and what against.
    fn compared_names<'l>(&self, labels: &'l Labels) -> Option<(&'l Mention, &'l Mention)> {
        let distance = |mention: &&Mention| mention.words.start.abs_diff(self.figure.word);
        let mut mentions = labels
            .within(self.sentence())
            .iter()
            .sorted_by_key(distance);
        let nearest = mentions.next()?;
        let other = mentions.find(|mention| mention.rows != nearest.rows)?;
        let (first, second) = if nearest.words.start < other.words.start {
            (nearest, other)
        } else {
            (other, nearest)
        };

        let column = &self.sheet.table.columns()[labels.column];
        let lead_in = self.sentence().start..first.words.start;
        let between = first.words.end..second.words.start;
        let is_first_the_base = if self.prose.has_any(between, wording::BEFORE_BASE) {
            false
        } else if self.prose.has_any(lead_in, wording::BEFORE_BASE) {
            true
        } else {
            is_earlier(column, first.rows[0], second.rows[0])
        };
        Some(if is_first_the_base {
            (second, first)
        } else {
            (first, second)
        })
    }

    fn compare(
        &self,
        value: f64,
        base: f64,
        rows: &[usize],
        amounts: &Amounts<'_>,
    ) -> Option<Found> {
        let figure = self.figure;
        let difference = value - base;
        let is_difference = match self.direction(self.sentence()) {
            Some(Direction::Up) => difference > 0.0,
            Some(Direction::Down) => difference < 0.0,
            None => self.prose.has_any(self.sentence(), wording::DIFFERENCE),
        };
        let has_unit = match (figure.measure, amounts.column.unit()) {
            (Measure::Money(stated), unit @ Unit::Money(_)) => stated == unit,
            _ => true,
        };
        let (value_text, base_text) = (shown(value), shown(base));
        let how = match figure.measure {
            Measure::Times if figure.has_size(value / base) => {
                format!("{value_text} divided by {base_text}")
            }
            Measure::Percent if self.is_part_of_named_row() => {
                return self.as_share(value, base, rows, amounts);
            }
            Measure::Percent
                if is_difference && base > 0.0 && figure.has_size(difference / base * 100.0) =>
            {
                format!("the change from {base_text} to {value_text}")
            }
            Measure::Points
                if is_difference
                    && amounts.is_rate()
                    && (figure.has_size(difference) || figure.has_size(difference * 100.0)) =>
            {
                format!("the difference between {value_text} and {base_text}")
            }
            Measure::Plain | Measure::Money(_)
                if is_difference
                    && has_unit
                    && self.is_said_as_difference()
                    && figure.has_size(difference) =>
            {
                format!("the difference between {value_text} and {base_text}")
            }
            _ => return None,
        };
        Some(Found::new(how, rows, amounts))
    }

    /// In "West leads with 530, ahead of North", 530 is given as West's own, and is no difference.
    fn is_said_as_difference(&self) -> bool {
        let before = self
            .figure
            .word
            .saturating_sub(2)
            .max(self.sentence().start)..self.figure.word;
        self.is_difference()
            || self.is_change()
                && !self
                    .prose
                    .has_any(before.clone(), &["with", "at", "to", "from"])
            || self.prose.has_any(before, &["by"])
            || self.prose.has_any(self.clause(), wording::DIFFERENCE)
            || self.prose.has_any(self.sentence(), &["between"])
    }

    /// Whether the figure goes on as in "69% of West".
    fn is_part_of_named_row(&self) -> bool {
        let last = self.figure.last_word;
        self.prose.beside(last, 1) == "of" && self.sheet.is_in_label(last + 2)
    }
}

/// Whether the column tells the time, and one row's is before another's.
fn is_earlier(column: &Column, row: usize, other: usize) -> bool {
    match column.kind() {
        Kind::Date(_) | Kind::Number => column.value(row) < column.value(other),
        Kind::Text | Kind::Boolean => column.calendar_rank(row) < column.calendar_rank(other),
    }
}
