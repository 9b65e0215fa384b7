//! What a comparison found, in counts and in words.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::sql::{SqlChange, SqlDiff};
use crate::text;

/// How many changes of a query, or names of columns, one sentence lists.
const MAX_LISTED: usize = 3;
const MAX_ITEM_WIDTH: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Summary {
    /// The name of the new result.
    pub name: String,
    /// Which side is which, as in `14 Dec against 7 Dec`.
    pub sides: String,
    /// Where the old side and the new are.
    pub references: [Reference; 2],
    /// By the new side's names. With none, whole rows were compared.
    pub key: Vec<String>,
    /// The other columns that could each be the key.
    pub other_keys: Vec<String>,
    pub tolerance: Option<String>,
    /// There is none unless both sides have SQL.
    pub sql: Option<SqlDiff>,
    pub columns: ColumnChanges,
    pub rows: RowCounts,
    pub has_other_totals: bool,
    /// Why the counts may not mean what they seem to.
    pub notes: Vec<String>,
}

/// How to find a side again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reference {
    /// As `/compare` takes it.
    pub typed: String,
    /// That of its turn, which still tells the turn after a deletion has changed its number.
    pub asked_at: Option<i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ColumnChanges {
    /// The old name and the new.
    pub renamed: Vec<(String, String)>,
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RowCounts {
    pub same: usize,
    pub changed: usize,
    pub added: usize,
    pub removed: usize,
}

impl Summary {
    /// Whether both sides hold the same values. Their SQL may differ all the same.
    pub fn is_same(&self) -> bool {
        let RowCounts {
            changed,
            added,
            removed,
            ..
        } = self.rows;
        changed + added + removed == 0
            && !self.has_other_totals
            && self.columns.added.is_empty()
            && self.columns.removed.is_empty()
    }

    pub fn sql_change(&self) -> Option<SqlChange> {
        self.sql.as_ref().map(|diff| diff.change)
    }

    pub fn has_new_logic(&self) -> bool {
        self.sql_change() == Some(SqlChange::Logic)
    }

    /// `orders_by_region · 14 Dec against 7 Dec`.
    pub fn title(&self) -> String {
        format!("{} · {}", self.name, self.sides)
    }

    /// What to know first. A change of logic comes before everything, even if the numbers agree.
    pub fn headline(&self) -> String {
        let Some(diff) = &self.sql else {
            let verdict = if self.is_same() {
                "The values are the same."
            } else {
                "The values differ."
            };
            return verdict.to_owned();
        };
        let edits = list(&diff.edits, "; ");
        match (diff.change, self.is_same()) {
            (SqlChange::Logic, false) => format!("⚠ The query's logic changed: {edits}"),
            (SqlChange::Logic, true) => {
                format!("⚠ The query's logic changed, though the values agree: {edits}")
            }
            (SqlChange::Literals, false) => {
                format!("Same logic; only literals and data changed: {edits}")
            }
            (SqlChange::Literals, true) => {
                format!("Same logic and values; only literals changed: {edits}")
            }
            (SqlChange::Same, false) => "The query is the same, so the data changed.".to_owned(),
            (SqlChange::Same, true) => "The query and the values are the same.".to_owned(),
        }
    }

    /// `1 changed · 1 added · 1 gone · 1 the same`, without the counts that are zero.
    pub fn counts(&self) -> String {
        let RowCounts {
            same,
            changed,
            added,
            removed,
        } = self.rows;
        let counts = [
            (changed, "changed"),
            (added, "added"),
            (removed, "gone"),
            (same, "the same"),
        ];
        let mut parts = counts
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .peekable();
        if parts.peek().is_none() {
            return "no rows".to_owned();
        }
        parts
            .map(|(count, word)| format!("{} {word}", text::group_digits(&count.to_string())))
            .join(" · ")
    }

    /// The counts, and how rows were matched.
    pub fn tally(&self) -> String {
        let mut parts = vec![self.counts()];
        if !self.key.is_empty() {
            parts.push(format!("matched on {}", self.key.join(", ")));
        } else if self.rows.added + self.rows.removed > 0 {
            parts.push("no key, so whole rows are matched".to_owned());
        }
        parts.extend(
            self.tolerance
                .iter()
                .map(|tolerance| format!("within {tolerance}")),
        );
        parts.join(" · ")
    }

    /// What became of the columns, if anything did.
    pub fn column_changes(&self) -> Option<String> {
        let ColumnChanges {
            renamed,
            added,
            removed,
        } = &self.columns;
        let renamed = renamed
            .iter()
            .map(|(old, new)| format!("{old} → {new}"))
            .collect_vec();
        let groups = [("renamed", &renamed), ("added", added), ("gone", removed)];
        let groups = groups.into_iter().filter(|(_, names)| !names.is_empty());
        let changes = groups
            .map(|(word, names)| format!("{word}: {}", list(names, ", ")))
            .join(" · ");
        (!changes.is_empty()).then(|| format!("Columns {changes}"))
    }

    /// What makes the two sides differ, in one line.
    pub fn differences(&self) -> String {
        let has_other_columns = !self.columns.added.is_empty() || !self.columns.removed.is_empty();
        let columns = self.column_changes().filter(|_| has_other_columns);
        let totals = self
            .has_other_totals
            .then(|| "the totals differ".to_owned());
        [self.counts()]
            .into_iter()
            .chain(columns)
            .chain(totals)
            .join(" · ")
    }

    /// The headline, the tally, the columns and the notes, a line for each.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = vec![self.headline(), self.tally()];
        lines.extend(self.column_changes());
        lines.extend(self.notes.iter().cloned());
        lines
    }
}

fn list(items: &[String], separator: &str) -> String {
    let mut listed = items
        .iter()
        .take(MAX_LISTED)
        .map(|item| text::clip(item, MAX_ITEM_WIDTH))
        .join(separator);
    if items.len() > MAX_LISTED {
        listed += &format!(" and {} more", items.len() - MAX_LISTED);
    }
    listed
}
