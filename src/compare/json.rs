//! A comparison as the JSON that the commands print. Its keys are a contract with scripts.

use serde::{Serialize, Serializer};

use super::rows::Row;
use super::summary::RowCounts;
use super::tables::{Change, Entry};
use super::{Comparison, SqlChange};

#[derive(Serialize)]
struct ComparisonJson<'a> {
    same: bool,
    key: &'a [String],
    sql: Option<SqlChange>,
    columns: ColumnsJson<'a>,
    rows: RowCounts,
    changes: Vec<ChangeJson<'a>>,
    /// The keys of the rows that only one side has, or the whole rows if there is no key.
    added_rows: Vec<Vec<Entry<'a>>>,
    removed_rows: Vec<Vec<Entry<'a>>>,
    notes: &'a [String],
}

#[derive(Serialize)]
struct ColumnsJson<'a> {
    #[serde(serialize_with = "as_object")]
    renamed: &'a [(String, String)],
    added: &'a [String],
    removed: &'a [String],
}

#[derive(Serialize)]
struct ChangeJson<'a> {
    key: Vec<Entry<'a>>,
    column: &'a str,
    old: Entry<'a>,
    new: Entry<'a>,
    delta: Entry<'a>,
}

impl Serialize for Entry<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.cell().serialize(serializer)
    }
}

fn as_object<S: Serializer>(
    members: &[(String, String)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(members.iter().map(|(key, value)| (key, value)))
}

impl Comparison<'_> {
    /// Each list holds at most `limit` entries. The counts are always whole.
    pub fn json(&self, limit: usize) -> impl Serialize {
        let summary = &self.summary;
        let keys_of = |is_wanted: fn(&&Row) -> bool| {
            let rows = self.rows.iter().filter(is_wanted).take(limit);
            rows.map(|row| self.key_of(row)).collect()
        };
        let changes = self.changed_values().into_iter().take(limit);
        ComparisonJson {
            same: summary.is_same(),
            key: &summary.key,
            sql: summary.sql_change(),
            columns: ColumnsJson {
                renamed: &summary.columns.renamed,
                added: &summary.columns.added,
                removed: &summary.columns.removed,
            },
            rows: summary.rows,
            changes: changes
                .filter_map(|change| self.change_json(&change))
                .collect(),
            added_rows: keys_of(|row| matches!(row, Row::Added { .. })),
            removed_rows: keys_of(|row| matches!(row, Row::Removed { .. })),
            notes: &summary.notes,
        }
    }

    fn change_json(&self, &Change { row, column }: &Change<'_>) -> Option<ChangeJson<'_>> {
        let pair = column?;
        Some(ChangeJson {
            key: self.key_of(row),
            column: self.new_column(pair).name(),
            old: Entry::of(self.old_column(pair), row.in_old()?),
            new: Entry::of(self.new_column(pair), row.in_new()?),
            delta: self.delta(pair, row).map_or(Entry::NULL, Entry::Number),
        })
    }

    fn key_of(&self, row: &Row) -> Vec<Entry<'_>> {
        let cells = self.labels.iter().map(|&pair| self.label_at(pair, row));
        cells.map(|(column, at)| Entry::of(column, at)).collect()
    }
}
