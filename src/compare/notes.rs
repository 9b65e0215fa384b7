//! Why the counts of a comparison may not mean what they seem to.

use itertools::Itertools;

use super::rows::Row;
use super::{Comparison, Tolerance};
use crate::table::{Column, Table};

const MAX_LISTED: usize = 3;

impl Comparison<'_> {
    pub(super) fn notes(&self, tolerance: Option<&Tolerance>) -> Vec<String> {
        let mut notes = Vec::new();
        for (table, side, unseen) in [(self.old, "old", "added"), (self.new, "new", "gone")] {
            if table.columns().is_empty() {
                notes.push(format!("The {side} answer has no table."));
            } else if table.possibly_cut {
                notes.push(format!(
                    "The {side} side is cut ({}), so a row that seems {unseen} may only be unseen, \
                     and unseen rows may differ.",
                    table.extent()
                ));
            }
        }
        let counts = self.summary.rows;
        if self.pairs().next().is_none() && notes.is_empty() {
            notes.push("The tables have nothing in common: no column matches another.".to_owned());
        } else if counts.same + counts.changed == 0 && counts.added > 0 && counts.removed > 0 {
            notes.push("The tables have no row in common.".to_owned());
        }
        notes.extend(self.note_on_totals().map(str::to_owned));
        if tolerance.is_some() {
            notes.extend(self.note_on_tolerance());
        }
        // How a cell such as 1,200 was taken can decide whether it differs.
        if !self.summary.is_same() {
            let columns = self
                .pairs()
                .flat_map(|pair| [self.old_column(pair), self.new_column(pair)]);
            notes.extend(
                columns
                    .flat_map(Column::caveats)
                    .unique()
                    .take(MAX_LISTED)
                    .cloned(),
            );
        }
        notes
    }

    fn note_on_totals(&self) -> Option<&'static str> {
        match (self.old.totals(), self.new.totals()) {
            ([], []) => None,
            (_, []) => Some("The old side's total is left out."),
            ([], _) => Some("The new side's total is left out."),
            _ if self.summary.has_other_totals => {
                Some("The total rows differ. They are not among the changes.")
            }
            _ => None,
        }
    }

    /// Whether the amounts of the two last total rows lie further apart than the tolerance.
    pub(super) fn has_other_totals(&self, tolerance: Option<&Tolerance>) -> bool {
        let last_total = |table: &Table| table.totals().last().copied();
        let Some((old_row, new_row)) = last_total(self.old).zip(last_total(self.new)) else {
            return false;
        };
        self.pairs().any(|pair| {
            let amounts = self
                .old_column(pair)
                .number(old_row)
                .zip(self.new_column(pair).number(new_row));
            amounts.is_some_and(|(old, new)| {
                old != new && !tolerance.is_some_and(|most| most.allows(&old, &new))
            })
        })
    }

    /// A code can pass for an amount, so the columns in which the tolerance mattered are named.
    fn note_on_tolerance(&self) -> Option<String> {
        let tolerated = self.pairs().filter(|&pair| {
            let (old, new) = (self.old_column(pair), self.new_column(pair));
            self.rows.iter().any(|row| match *row {
                Row::Same {
                    old: at_old,
                    new: at_new,
                } => old.number(at_old) != new.number(at_new),
                _ => false,
            })
        });
        let names = tolerated
            .map(|pair| self.new_column(pair).name())
            .join(", ");
        (!names.is_empty()).then(|| {
            format!(
                "The tolerance covers differences in {}.",
                crate::text::clip(&names, 200)
            )
        })
    }
}
