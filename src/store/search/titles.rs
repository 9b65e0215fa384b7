//! Finding the contexts whose title, or whose write-up's title and summary, hold some words.

use std::collections::HashSet;
use std::ops::ControlFlow;

use rusqlite::{Connection, Params};

use crate::store::contexts::IS_VISIBLE;
use crate::store::{Result, write_up};
use crate::text::Phrase;

pub struct Titles<'a> {
    pub db: &'a Connection,
    pub phrase: &'a Phrase<'a>,
}

impl Titles<'_> {
    /// Shows `visitor` the id of each context that matches, the newest first.
    ///
    /// `candidates` are all the turns whose filters let the words through. With them, the only
    /// titles read are those that they stand for and those that no turn stands for.
    pub fn visit_matching(
        &self,
        candidates: Option<&[i64]>,
        visitor: impl FnMut(&str) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        // The plus makes SQLite use the index of keys, and not that of contexts.
        let mut known = self.matching_ids(
            "SELECT context, group_concat(value ->> '$', ' ') FROM context_annotations
             WHERE key IN (?, ?) AND json_valid(value) GROUP BY +context",
            [write_up::TITLE, write_up::SUMMARY],
        )?;
        let Some(candidates) = candidates else {
            return self.visit_among("true", [], &known, visitor);
        };
        known.extend(self.matching_ids(
            "SELECT id, title FROM contexts
             WHERE title_turn IS NULL OR title_turn IN (SELECT value FROM json_each(?))",
            [serde_json::to_string(candidates)?],
        )?);
        let is_known = "id IN (SELECT value FROM json_each(?))";
        self.visit_among(is_known, [serde_json::to_string(&known)?], &known, visitor)
    }

    /// Visits the contexts that meet an SQL `condition`, and whose title matches or whose id is
    /// `known` to.
    fn visit_among(
        &self,
        condition: &str,
        values: impl Params,
        known: &HashSet<String>,
        mut visitor: impl FnMut(&str) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let mut select = self.db.prepare_cached(&format!(
            "SELECT id, title FROM contexts WHERE {condition} AND {IS_VISIBLE}
             ORDER BY updated_at DESC, rowid DESC"
        ))?;
        let mut rows = select.query(values)?;
        while let Some(row) = rows.next()? {
            let id = row.get_ref(0)?.as_str().unwrap_or_default();
            let title = row.get_ref(1)?.as_str().unwrap_or_default();
            let is_match = known.contains(id) || self.phrase.is_in(title);
            if is_match && visitor(id)?.is_break() {
                break;
            }
        }
        Ok(())
    }

    /// `sql` selects an id and a text.
    fn matching_ids(&self, sql: &str, values: impl Params) -> Result<HashSet<String>> {
        let mut select = self.db.prepare_cached(sql)?;
        let mut rows = select.query(values)?;
        let mut ids = HashSet::new();
        while let Some(row) = rows.next()? {
            if self
                .phrase
                .is_in(row.get_ref(1)?.as_str().unwrap_or_default())
            {
                ids.insert(row.get(0)?);
            }
        }
        Ok(ids)
    }
}
