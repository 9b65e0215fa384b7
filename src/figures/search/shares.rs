//! A percentage as a part of a whole.

use itertools::Itertools;

use super::{Found, MAX_PAIRED_COLUMNS, Search, TELLING_DIGITS, shown};
use crate::figures::sheet::Amounts;
use crate::figures::stated::Measure;

impl Search<'_> {
    pub(super) fn share(&self) -> Option<Found> {
        if self.figure.measure != Measure::Percent || self.is_change() {
            return None;
        }
        self.share_of_column()
            .or_else(|| self.share_of_group())
            .or_else(|| self.share_within_row())
    }

    /// Whether the figure has a sign, or a word such as "grew" right beside it.
    pub(super) fn is_change(&self) -> bool {
        let clause = self.clause();
        let start = self.figure.word.saturating_sub(2).max(clause.start);
        let end = (self.figure.last_word + 2).min(clause.end);
        self.direction(start..end).is_some()
    }

    pub(super) fn as_share(
        &self,
        part: f64,
        whole: f64,
        rows: &[usize],
        amounts: &Amounts<'_>,
    ) -> Option<Found> {
        let is_stated = part >= 0.0 && whole > 0.0 && self.figure.has_size(part / whole * 100.0);
        is_stated.then(|| {
            Found::new(
                format!("{} of {}", shown(part), shown(whole)),
                rows,
                amounts,
            )
        })
    }

    /// The whole is the column, or the rows that have all but one of the figure's names.
    fn share_of_column(&self) -> Option<Found> {
        let owners = &self.subject.owners;
        let mut wholes = Vec::new();
        for left_out in owners {
            wholes.push(
                self.subject
                    .rows(self.sheet, |owner| owner.column != left_out.column),
            );
        }
        if owners.len() > 1 {
            wholes.push(self.sheet.all_rows());
        }
        wholes.retain(|whole| whole.len() > self.rows.len());
        for amounts in self.columns().filter(|amounts| !amounts.is_rate()) {
            for whole in &wholes {
                if let Some((part, whole)) = amounts.sum(&self.rows).zip(amounts.sum(whole))
                    && let Some(found) = self.as_share(part, whole, &self.rows, amounts)
                {
                    return Some(found);
                }
            }
        }
        None
    }

    fn share_of_group(&self) -> Option<Found> {
        self.columns().find_map(|amounts| {
            let rows = self.group(amounts)?;
            let whole = amounts.sum(&self.sheet.all_rows())?;
            self.as_share(amounts.sum(&rows)?, whole, &rows, amounts)
        })
    }

    /// One cell of a row as a part of another, such as late flights of all flights.
    fn share_within_row(&self) -> Option<Found> {
        let columns = &self.sheet.amounts;
        let &[row] = &self.rows[..] else {
            return None;
        };
        let has_few_pairs = columns.len() == 2 && self.figure.digits > 1;
        if columns.len() > MAX_PAIRED_COLUMNS
            || self.figure.digits < TELLING_DIGITS && !has_few_pairs
        {
            return None;
        }
        let mut pairs = columns.iter().cartesian_product(columns);
        pairs.find_map(|(parts, wholes)| {
            let part = parts.value(row)?;
            let whole = wholes.value(row).filter(|&whole| whole > part)?;
            self.as_share(part, whole, &[row], parts)
        })
    }
}
