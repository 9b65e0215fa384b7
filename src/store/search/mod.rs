//! Finding text in titles and turns, in any script.
//!
//! Each turn has a small filter, and a search reads the text of only those turns whose filter lets
//! it through. The filters are gathered into blocks, in which hundreds are tested at once. No bit is
//! shared between turns, so deleting one leaves no trace of its words.

mod block;
mod candidates;
mod entry;
mod filter;
mod gather;
mod rebuild;
mod runs;
#[cfg(test)]
mod tests;
mod titles;

use std::collections::HashSet;
use std::ops::ControlFlow;

pub(super) use block::{Block, release_lane};
pub(super) use entry::SearchEntry;
pub(super) use gather::{clear_context, clear_lane, gather};
use itertools::Itertools;
pub(super) use rebuild::{
    FILTERS_PER_BATCH, discard_outdated_filters, rebuild_filters, unfiltered_turns,
};
use rusqlite::{Connection, OptionalExtension, params};

use self::candidates::Candidates;
use self::filter::Probe;
use self::titles::Titles;
use super::contexts::{COLUMNS, IS_VISIBLE, read_json};
use super::turns::parse_question;
use super::{ContextFilter, ContextInfo, Result, StarWords, Store, write_up};
use crate::text::{self, Phrase};

/// How many bytes of its line a snippet shows before the match, and how wide it is in all.
const SNIPPET_LEAD: usize = 24;
const SNIPPET_WIDTH: usize = 160;
/// With this many candidates, reading every title is no slower than looking theirs up.
const MAX_TITLE_LOOKUPS: usize = 500;

#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub context: ContextInfo,
    /// The turn that matched, and the words around the match. A matching title has neither.
    pub turn: Option<(usize, String)>,
}

impl Store {
    /// The contexts whose title holds every word of `typed`, and then the turns whose text does,
    /// the newest first. There are at most `most` of each. `within` names the one context to
    /// search.
    pub fn search(&self, typed: &str, within: Option<&str>, most: u32) -> Result<Vec<Hit>> {
        self.search_among(&ContextFilter::default(), typed, within, most)
    }

    /// Like [`Self::search`], in the contexts that pass `filter`.
    pub(crate) fn search_among(
        &self,
        filter: &ContextFilter,
        typed: &str,
        within: Option<&str>,
        most: u32,
    ) -> Result<Vec<Hit>> {
        let phrase = Phrase::new(typed);
        let search = Search {
            within,
            max_hits: most as usize,
            ..Search::new(self, filter, &phrase)
        };
        search.run()
    }

    /// The first hit in each context that has one.
    pub(crate) fn search_contexts(&self, filter: &ContextFilter, typed: &str) -> Result<Vec<Hit>> {
        let phrase = Phrase::new(typed);
        let search = Search {
            found_contexts: Some(HashSet::new()),
            ..Search::new(self, filter, &phrase)
        };
        search.run()
    }
}

struct Search<'a> {
    store: &'a Store,
    db: &'a Connection,
    filter: &'a ContextFilter,
    phrase: &'a Phrase<'a>,
    within: Option<&'a str>,
    max_hits: usize,
    /// The ids of the contexts that have a hit, if each may have only one.
    found_contexts: Option<HashSet<String>>,
    title_hits: Vec<Hit>,
    turn_hits: Vec<Hit>,
}

impl<'a> Search<'a> {
    fn new(store: &'a Store, filter: &'a ContextFilter, phrase: &'a Phrase<'a>) -> Self {
        Self {
            store,
            db: &store.connection,
            filter,
            phrase,
            within: None,
            max_hits: usize::MAX,
            found_contexts: None,
            title_hits: Vec::new(),
            turn_hits: Vec::new(),
        }
    }

    fn run(mut self) -> Result<Vec<Hit>> {
        if self.phrase.typed.is_empty() {
            return Ok(Vec::new());
        }
        let _snapshot = self.db.unchecked_transaction()?;
        let probe = Probe::new(self.phrase.typed);
        if let Some(context) = self.within {
            let candidates = candidates::in_context(self.db, &probe, context)?;
            self.search_turns(candidates.into_iter().map(Ok))?;
        } else {
            let mut candidates = Candidates::new(self.db, &probe)?;
            let newest: Vec<i64> = candidates.by_ref().take(MAX_TITLE_LOOKUPS).try_collect()?;
            let has_all = newest.len() < MAX_TITLE_LOOKUPS;
            self.search_titles(has_all.then_some(&newest[..]))?;
            self.search_turns(newest.into_iter().map(Ok).chain(candidates))?;
        }
        self.title_hits.append(&mut self.turn_hits);
        Ok(self.title_hits)
    }

    /// With all the candidates known, only some titles need be read.
    fn search_titles(&mut self, candidates: Option<&[i64]>) -> Result<()> {
        let titles = Titles {
            db: self.db,
            phrase: self.phrase,
        };
        titles.visit_matching(candidates, |id| {
            if self.title_hits.len() == self.max_hits {
                return Ok(ControlFlow::Break(()));
            }
            let context = self.store.context(id)?;
            if self.store.passes(&context, self.filter)? {
                self.mark_found(&context);
                self.title_hits.push(Hit {
                    context,
                    turn: None,
                });
            }
            Ok(ControlFlow::Continue(()))
        })
    }

    fn search_turns(&mut self, mut candidates: impl Iterator<Item = Result<i64>>) -> Result<()> {
        self.search_notes()?;
        self.search_unindexed_questions()?;
        let db = self.db;
        while self.turn_hits.len() < self.max_hits
            && let Some(turn) = candidates.next().transpose()?
        {
            self.check_turn(turn, || entry::read_text(db, turn))?;
        }
        Ok(())
    }

    /// The analyst's headings and notes are few, and are read whole.
    fn search_notes(&mut self) -> Result<()> {
        // The plus makes SQLite use the index of keys, and not that of turns.
        let mut select = self.db.prepare_cached(
            "SELECT turn, value FROM turn_annotations CROSS JOIN turns ON turn = id
             WHERE key BETWEEN ?1 AND ?1 || char(0x10ffff) AND coalesce(context = ?2, 1)
             ORDER BY +turn DESC",
        )?;
        let mut rows = select.query(params![write_up::STAR, self.within])?;
        while self.turn_hits.len() < self.max_hits
            && let Some(row) = rows.next()?
        {
            let words = read_json::<StarWords>(row, 1);
            self.check_turn(row.get(0)?, || {
                Ok(words.map(|words| format!("{}\n{}", words.heading, words.note)))
            })?;
        }
        Ok(())
    }

    /// A turn is indexed when it ends. Until then it is found by its question.
    fn search_unindexed_questions(&mut self) -> Result<()> {
        let mut select = self.db.prepare_cached(
            "SELECT id, question FROM turns INDEXED BY turns_unindexed
             WHERE NOT indexed AND coalesce(context = ?, 1)",
        )?;
        let mut rows = select.query([self.within])?;
        while self.turn_hits.len() < self.max_hits
            && let Some(row) = rows.next()?
        {
            let question = parse_question(row.get_ref(1)?.as_bytes().unwrap_or_default());
            self.check_turn(row.get(0)?, || {
                Ok(question.ok().map(|question| question.text))
            })?;
        }
        Ok(())
    }

    /// Adds a hit if the turn's text matches. The text is read only if its context still needs one.
    fn check_turn(
        &mut self,
        turn: i64,
        read_text: impl FnOnce() -> Result<Option<String>>,
    ) -> Result<()> {
        let Some((context, index)) = locate_turn(self.db, turn)? else {
            return Ok(());
        };
        if let Some(found) = &self.found_contexts
            && found.contains(&context.id)
        {
            return Ok(());
        }
        if let Some(text) = read_text()?
            && self.phrase.is_in(&text)
            && self.store.passes(&context, self.filter)?
        {
            self.mark_found(&context);
            self.turn_hits.push(Hit {
                context,
                turn: Some((index, self.snippet(&text))),
            });
        }
        Ok(())
    }

    fn mark_found(&mut self, context: &ContextInfo) {
        if let Some(found) = &mut self.found_contexts {
            found.insert(context.id.clone());
        }
    }

    /// The stretch of a line around the whole phrase, or else around its longest word.
    fn snippet(&self, text: &str) -> String {
        let match_start = self.phrase.locate(text).map_or(0, |found| found.start);

        let line_start = text[..match_start].rfind('\n').map_or(0, |end| end + 1);
        let lead_start = text.ceil_char_boundary(match_start.saturating_sub(SNIPPET_LEAD));
        let start = lead_start.max(line_start);
        let line = text[start..].lines().next().unwrap_or_default();
        let shown = text::clip(line.replace("**", "").trim(), SNIPPET_WIDTH);
        if start > line_start {
            format!("…{shown}")
        } else {
            shown
        }
    }
}

/// The context of a turn and its index there, unless that context is hidden.
fn locate_turn(db: &Connection, turn: i64) -> Result<Option<(ContextInfo, usize)>> {
    let sql = format!(
        "SELECT {COLUMNS}, place FROM turns JOIN contexts ON contexts.id = context
         WHERE turns.id = ? AND {IS_VISIBLE}"
    );
    let located = db.prepare_cached(&sql)?.query_row(params![turn], |row| {
        let place: u32 = row.get("place")?;
        Ok((ContextInfo::from_row(row)?, place as usize))
    });
    Ok(located.optional()?)
}
