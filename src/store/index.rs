//! What is kept of our reading of a turn once it has ended: its text for searches, and the names of
//! its tables for local queries. Both can always be made again from the turn's records.

use itertools::Itertools;
use rusqlite::{Connection, params};

use super::search::{self, SearchEntry};
use super::{Placed, Result, Store, contexts, pieces};
use crate::artifact::{READER_VERSION, Turn};
use crate::conversation::{ContextId, TurnId, TurnIndex};

/// How many rows of each table a search looks through.
const SEARCHED_ROWS: usize = 1000;

/// What the catalogue knows of one turn.
#[derive(Debug)]
pub(crate) struct CatalogueEntry {
    pub index: TurnIndex,
    pub row: Option<Placed>,
    /// The names of its tables. They are missing if the turn must be read to know them, because it
    /// still runs, is not saved, or was last read by an earlier reader.
    pub names: Option<Vec<String>>,
}

/// The names of the turn's results that a local query can read.
pub(crate) fn table_names(turn: &Turn) -> Vec<String> {
    let mut names = Vec::new();
    for result in turn.results() {
        if let Some(table) = &result.table
            && !table.columns().is_empty()
        {
            names.push(result.name.clone());
        }
    }
    names
}

impl Store {
    /// Indexes a turn that has ended, and packs its log tightly.
    pub fn index(&mut self, placed: Placed, turn: &Turn) -> Result<()> {
        let db = self.writable()?;
        pieces::repack(db, placed.id)?;
        let entry = SearchEntry::new(db, placed.id, &turn.searchable(SEARCHED_ROWS))?;
        let names = serde_json::to_string(&table_names(turn))?;
        self.grow(entry.stored_len(), |db| {
            // The turn may have been deleted or resumed since it was read.
            let sql = "UPDATE turns SET indexed = 1 WHERE id = ? AND owner IS NULL";
            if db.prepare_cached(sql)?.execute([placed.id])? > 0 {
                entry.save(db, placed.id)?;
                db.prepare_cached("REPLACE INTO catalogue (turn, reader, names) VALUES (?, ?, ?)")?
                    .execute(params![placed.id, READER_VERSION, names])?;
            }
            Ok(())
        })?;
        if let Err(error) = search::gather(db) {
            tracing::debug!(%error, "the search filters stay loose");
        }
        Ok(())
    }

    /// Finishes what processes left undone when they died: their turns are indexed, and the
    /// contexts that they were importing or deleting are erased.
    pub fn catch_up(&mut self) -> Result<()> {
        self.release_orphans()?;
        self.erase_abandoned()?;
        let unindexed: Vec<(String, u32)> = self
            .connection
            .prepare("SELECT context, place FROM turns WHERE NOT indexed AND owner IS NULL")?
            .query_map([], |row| row.try_into())?
            .try_collect()?;
        for (context, place) in unindexed {
            self.index_saved(&ContextId::from(context).turn(TurnIndex(place as usize)))?;
        }
        Ok(())
    }

    fn index_saved(&mut self, turn: &TurnId) -> Result<()> {
        let Some(saved) = self.saved_turn(turn)? else {
            return Ok(());
        };
        let Some(row) = saved.row else {
            return Ok(());
        };
        // Reading this turn may be what killed its process. Its question alone is indexed first, so
        // that if reading kills this process too, no later one tries again.
        if self.index_question(row, &saved.log.question.text)? {
            self.index(row, &saved.log.into())?;
        }
        Ok(())
    }

    /// Returns false if another process has indexed, resumed or deleted the turn meanwhile. A turn
    /// that has just ended looks abandoned until its own process has indexed it.
    fn index_question(&self, turn: Placed, question: &str) -> Result<bool> {
        let entry = SearchEntry::new(&self.connection, turn.id, question)?;
        self.write(|db| {
            let sql = "UPDATE turns SET indexed = 1 WHERE id = ? AND owner IS NULL AND NOT indexed";
            if db.execute(sql, [turn.id])? == 0 {
                return Ok(false);
            }
            entry.save(db, turn.id)?;
            Ok(true)
        })
    }

    /// One entry for each turn of the context, in order. No turn is read.
    pub(crate) fn catalogue(&self, context: &ContextId) -> Result<Vec<CatalogueEntry>> {
        let mut select = self.connection.prepare_cached(
            "SELECT id, place, names FROM turns
             LEFT JOIN catalogue ON catalogue.turn = turns.id AND reader = ?
             WHERE context = ? ORDER BY place",
        )?;
        let mut rows = select.query(params![READER_VERSION, context.as_str()])?;
        let mut entries = Vec::new();
        while let Some(row) = rows.next()? {
            let placed = Placed::from_row(row)?;
            entries.push(CatalogueEntry {
                index: placed.index(),
                row: Some(placed),
                names: contexts::read_json(row, 2),
            });
        }
        for _ in 0..self.count_unplaced(context) {
            entries.push(CatalogueEntry {
                index: TurnIndex(entries.len()),
                row: None,
                names: None,
            });
        }
        Ok(entries)
    }
}

/// Takes a turn out of the indexes, because it is about to change.
pub(super) fn remove(db: &Connection, turn: i64) -> Result<()> {
    search::clear_lane(db, turn)?;
    for table in ["search_filters", "search_texts", "catalogue"] {
        db.execute(&format!("DELETE FROM {table} WHERE turn = ?"), [turn])?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tempfile::TempDir;

    use super::*;
    use crate::a2a::Dialect;
    use crate::conversation::{Kind, Log, Question, Record, State, Thread};
    use crate::settings::AgentChoice;
    use crate::store::{ContextInfo, Entry};

    #[test]
    fn catching_up_with_a_turn_that_its_own_process_has_just_indexed_keeps_its_answer_found() {
        let folder = TempDir::new().unwrap();
        let mut asking = Store::open(folder.path()).unwrap();
        let searching = Store::open(folder.path()).unwrap();
        let context = ContextInfo::new(AgentChoice::default());
        let question = Question::new(Kind::Ask, "Which animal?", Thread::default());
        let answer =
            json!({ "message": { "role": "ROLE_AGENT", "content": [{ "text": "A walrus." }] } });
        let ending = Entry {
            records: vec![Record::Event {
                dialect: Dialect::Google,
                text: answer.to_string().into(),
            }],
            state: State::Completed,
            elapsed_ms: 0,
        };
        let row = asking.begin(&context, &question).unwrap();
        asking.append(row, &ending).unwrap();
        let log = Log {
            question,
            records: ending.records,
            elapsed_ms: 0,
            is_live: false,
        };
        asking.index(row, &log.into()).unwrap();

        let is_claimed = searching.index_question(row, "Which animal?").unwrap();

        assert_eq!(searching.search("walrus", None, 9).unwrap().len(), 1);
        assert!(!is_claimed);
    }
}
