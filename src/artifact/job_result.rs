//! A result that askgrid read from BigQuery itself, as it is saved.
//!
//! It is saved as a file: a line for each row, and then one line that says what the rows are.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::a2a::Json;
use crate::conversation::LocalResult;
use crate::table::Table;
use crate::table::read::JobRows;

pub(super) const MEDIA_TYPE: &str = "application/x-askgrid-job-rows";
const OWN_NOTE: &str = "This is your own query, not the agent's.";

/// All that is saved of the result but its rows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct JobResult {
    pub name: String,
    pub sql: Option<Arc<str>>,
    pub verified: bool,
    /// The user wrote the SQL.
    pub is_own: bool,
    pub job: Option<Json>,
    pub sources: Vec<String>,
    /// Missing if no page came.
    pub schema: Option<Json>,
    pub total_rows: Option<u64>,
    /// The last page came.
    pub is_whole: bool,
}

impl JobResult {
    pub fn to_record(&self, mut lines: Vec<u8>) -> LocalResult {
        // A `Value` is written on one line, however the JSON inside it was spelt.
        let mut head = serde_json::to_value(self).unwrap_or_default().to_string();
        head.push('\n');
        lines.extend_from_slice(head.as_bytes());
        LocalResult::File {
            name: self.name.clone(),
            media_type: MEDIA_TYPE.into(),
            bytes: lines.into(),
            encoding: None,
            sheet: None,
        }
    }

    /// `known` is the table in the rows, if that has been built already.
    pub(super) fn read(bytes: &[u8], known: Option<Table>) -> Option<(Self, Option<Table>)> {
        let text = str::from_utf8(bytes).ok()?.trim_end();
        let (lines, head) = text.rsplit_once('\n').unwrap_or(("", text));
        let result: Self = serde_json::from_str(head).ok()?;
        let mut table = match (known, &result.schema) {
            (Some(table), _) => table,
            (None, Some(schema)) => JobRows::read(schema.text(), lines)?,
            (None, None) => return Some((result, None)),
        };
        if let Some(total_rows) = result.total_rows {
            table.set_total_rows(total_rows);
        }
        let has_every_row = result.total_rows == Some(table.len() as u64);
        table.possibly_cut |= !result.is_whole && !has_every_row;
        if result.is_own {
            table.notes.insert(0, OWN_NOTE.into());
        }
        Some((result, Some(table)))
    }
}
