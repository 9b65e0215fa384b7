//! A turn's entry in the search index: its text, and the filter of that text.

use rusqlite::{Connection, OptionalExtension, params};

use super::{clear_lane, filter};
use crate::store::format::compression;
use crate::store::{Error, Result, pieces};

/// A short turn's text is mostly in its log already, so it is compressed with the log as a
/// dictionary. A longer log would take more time to read than it would save room.
const MAX_DICTIONARY_BYTES: usize = 32 << 10;

pub struct SearchEntry {
    filter: Vec<u8>,
    dictionary_len: usize,
    compressed_text: Vec<u8>,
}

impl SearchEntry {
    /// Does all the work of indexing that needs no lock.
    pub fn new(db: &Connection, turn: i64, text: &str) -> Result<Self> {
        let dictionary = match pieces::first(db, turn, MAX_DICTIONARY_BYTES) {
            Ok(Some(start)) => start,
            Ok(None) | Err(Error::Damaged(..)) => Vec::new(),
            Err(other) => return Err(other),
        };
        Ok(Self {
            filter: filter::build(text),
            dictionary_len: dictionary.len(),
            compressed_text: compression::compress_with(text.as_bytes(), &dictionary)?,
        })
    }

    pub fn stored_len(&self) -> usize {
        self.filter.len() + self.compressed_text.len()
    }

    /// Saves the entry, if the turn is marked as indexed.
    pub fn save(&self, db: &Connection, turn: i64) -> Result<()> {
        clear_lane(db, turn)?;
        db.prepare_cached(
            "REPLACE INTO search_filters (turn, bits)
             SELECT id, ? FROM turns WHERE id = ? AND indexed",
        )?
        .execute(params![self.filter, turn])?;
        db.prepare_cached(
            "REPLACE INTO search_texts (turn, dictionary, text)
             SELECT id, ?, ? FROM turns WHERE id = ? AND indexed",
        )?
        .execute(params![
            self.dictionary_len as i64,
            self.compressed_text,
            turn
        ])?;
        Ok(())
    }
}

/// The text that was indexed for a turn. A damaged entry has none, so that it stops no search.
pub fn read_text(db: &Connection, turn: i64) -> Result<Option<String>> {
    match read_intact_text(db, turn) {
        Err(Error::Damaged(..)) => Ok(None),
        outcome => outcome,
    }
}

fn read_intact_text(db: &Connection, turn: i64) -> Result<Option<String>> {
    let sql = "SELECT dictionary, CAST(text AS BLOB) FROM search_texts WHERE turn = ?";
    let entry = db
        .prepare_cached(sql)?
        .query_row([turn], |row| row.try_into());
    let Some((dictionary_len, stored)): Option<(u32, Vec<u8>)> = entry.optional()? else {
        return Ok(None);
    };
    let mut dictionary = Vec::new();
    if dictionary_len > 0 {
        dictionary = pieces::first(db, turn, usize::MAX)?.unwrap_or_default();
        dictionary.truncate(dictionary_len as usize);
    }
    let bytes = compression::decompress_with(&stored, &dictionary).map_err(Error::damaged)?;
    let text = String::from_utf8(bytes.into_owned()).map_err(Error::damaged)?;
    Ok(Some(text))
}
