//! Finding text in titles and turns, in any script.

use itertools::Itertools;
use rusqlite::functions::FunctionFlags;
use rusqlite::{Connection, named_params, params};

use super::contexts::COLUMNS;
use super::{ContextInfo, Placed, Result, Store};
use crate::artifact::Turn;
use crate::text;

/// The rows of each table whose cells can be found.
pub(super) const INDEXED_ROWS: usize = 1000;

#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub context: ContextInfo,
    /// The turn that matched, and the words around the match. A matching title has neither.
    pub turn: Option<(usize, String)>,
}

/// Adds `has_words(text, words)`: whether the text holds each of them, whatever the case.
pub(super) fn register(connection: &Connection) -> Result<()> {
    Ok(connection.create_scalar_function(
        "has_words",
        2,
        FunctionFlags::SQLITE_DETERMINISTIC,
        |call| {
            let (text, words) = (call.get_raw(0).as_str()?, call.get_raw(1).as_str()?);
            Ok(words
                .split_whitespace()
                .all(|word| text::find(text, word).is_some()))
        },
    )?)
}

/// Indexes a turn. That is done when it has ended and no sooner, as taking text out costs more as the index grows.
pub(super) fn put(store: &Connection, turn: Placed, text: &str) -> Result<()> {
    let mut put = store
        .prepare_cached("REPLACE INTO search (rowid, text) SELECT id, ? FROM turns WHERE id = ?")?;
    put.execute(params![text.replace('\0', " "), turn.id])?;
    let mut mark =
        store.prepare_cached("UPDATE turns SET indexed = 1 WHERE id = ? AND owner IS NULL")?;
    Ok(mark.execute([turn.id]).map(drop)?)
}

impl Store {
    /// Contexts whose title, then turns whose text, hold every word of `typed`; the newest first.
    pub fn search(&self, typed: &str, within: Option<&str>, most: u32) -> Result<Vec<Hit>> {
        let typed = typed.replace('\0', " ");
        let Some(longest) = typed.split_whitespace().max_by_key(|word| word.len()) else {
            return Ok(Vec::new());
        };
        let sql = format!(
            "SELECT {COLUMNS} FROM contexts WHERE has_words(title, ?) ORDER BY updated_at DESC LIMIT ?"
        );
        let titled = |row: &rusqlite::Row<'_>| {
            Ok(Hit {
                context: ContextInfo::from_row(row)?,
                turn: None,
            })
        };
        let titles = if within.is_some() { 0 } else { most };
        let mut hits: Vec<_> = self
            .connection
            .prepare_cached(&sql)?
            .query_map(params![typed, titles], titled)?
            .try_collect()?;

        let matched = |row: &rusqlite::Row<'_>| {
            let turn = (
                row.get::<_, u32>(9)? as usize,
                snippet(row.get_ref(10)?.as_str()?, typed.trim(), longest),
            );
            Ok(Hit {
                context: ContextInfo::from_row(row)?,
                turn: Some(turn),
            })
        };
        let sql = format!(
            "SELECT {COLUMNS}, place, question ->> 'text' AS text FROM turns INDEXED BY turns_unindexed
             CROSS JOIN contexts ON contexts.id = context
             WHERE NOT indexed AND coalesce(context = ?, 1) AND has_words(text, ?) LIMIT ?"
        );
        let mut unindexed = self.connection.prepare_cached(&sql)?;
        let asked = unindexed.query_map(params![within, typed, most], matched)?;

        // The index is of trigrams, so a shorter word is looked for in the text itself.
        let (long, short): (Vec<_>, Vec<_>) = typed
            .split_whitespace()
            .partition(|word| word.chars().nth(2).is_some());
        let phrases = long
            .iter()
            .map(|word| format!("\"{}\"", word.replace('"', "\"\"")))
            .join(" ");
        let lookup = if long.is_empty() {
            ":phrases = ''"
        } else {
            "search MATCH :phrases"
        };
        let sql = format!(
            "SELECT {COLUMNS}, place, text FROM search CROSS JOIN turns ON turns.id = search.rowid
             CROSS JOIN contexts ON contexts.id = context
             WHERE {lookup} AND indexed AND coalesce(context = :within, 1)
                 AND (:short = '' OR has_words(text, :short))
             ORDER BY search.rowid DESC LIMIT :most"
        );
        let values = named_params! { ":phrases": phrases, ":short": short.join(" "), ":within": within, ":most": most };
        let mut indexed = self.connection.prepare_cached(&sql)?;
        for hit in asked
            .chain(indexed.query_map(values, matched)?)
            .take(most as usize)
        {
            hits.push(hit?);
        }
        Ok(hits)
    }

    pub fn index(&mut self, placed: Placed, turn: &Turn) -> Result<()> {
        let text = turn.searchable(INDEXED_ROWS);
        self.write(|store| put(store, placed, &text))
    }

    /// Indexes the turns whose process ended before it could.
    pub fn catch_up(&mut self) -> Result<()> {
        self.release_orphans()?;
        let sql = "SELECT id, context, place FROM turns WHERE NOT indexed AND owner IS NULL";
        let pending: Vec<(i64, String, u32)> = self
            .connection
            .prepare(sql)?
            .query_map([], |row| row.try_into())?
            .try_collect()?;
        for (id, context, place) in pending {
            let place = place as usize;
            if let Some(log) = self.turn_logs(&context.into(), place..place + 1)?.pop() {
                self.index(Placed { id, place }, &log.into())?;
            }
        }
        Ok(())
    }
}

/// The stretch of a line around the whole phrase, or else around one word of it.
fn snippet(text: &str, phrase: &str, word: &str) -> String {
    let at = text::find(text, phrase)
        .or_else(|| text::find(text, word))
        .map_or(0, |found| found.start);
    let line_start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    let start = text
        .ceil_char_boundary(at.saturating_sub(24))
        .max(line_start);
    let line = text[start..]
        .lines()
        .next()
        .unwrap_or_default()
        .replace("**", "");
    format!(
        "{}{}",
        if start > line_start { "…" } else { "" },
        text::clip(line.trim(), 160)
    )
}
