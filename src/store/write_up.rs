//! A context's write-up: its title and summary, and its starred turns and results.
//!
//! Each star is an annotation of its turn, so it follows the turn through archives and deletions,
//! and two screens that star different things lose nothing of each other's.

use serde::{Deserialize, Serialize};

use super::turns::parse_question;
use super::{Result, Store};
use crate::a2a::Json;
use crate::conversation::{ContextId, TurnIndex};

pub(super) const TITLE: &str = "write-up title";
pub(super) const SUMMARY: &str = "write-up summary";
/// The key of a turn's star. That of a result's has the result's own key after it.
pub(super) const STAR: &str = "star:";

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct WriteUp {
    /// If it is empty, the context's title stands in.
    pub title: String,
    pub summary: String,
    /// In the analyst's order.
    pub stars: Vec<Star>,
}

/// A turn, or one result of a turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Starred {
    pub turn: TurnIndex,
    /// The result's `ArtifactKey` as text. It is empty for the whole turn.
    pub result: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Star {
    pub of: Starred,
    /// The title of the turn's question, which stands in for an empty heading.
    pub question: String,
    pub words: StarWords,
}

/// What is stored of a star.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct StarWords {
    /// Stars are ordered by this.
    pub rank: i64,
    pub heading: String,
    /// Markdown.
    pub note: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum WriteUpEdit {
    Title(String),
    Summary(String),
    Put(Star),
    Remove(Starred),
}

impl Starred {
    pub fn turn(turn: TurnIndex) -> Self {
        Self {
            turn,
            result: String::new(),
        }
    }
}

impl Star {
    pub fn heading(&self) -> &str {
        if self.words.heading.is_empty() {
            &self.question
        } else {
            &self.words.heading
        }
    }
}

impl WriteUp {
    pub fn star(&self, of: &Starred) -> Option<&Star> {
        self.stars.iter().find(|star| star.of == *of)
    }

    pub fn title_or<'a>(&'a self, of_context: &'a str) -> &'a str {
        if self.title.is_empty() {
            of_context
        } else {
            &self.title
        }
    }

    /// The rank that puts a star after all the others.
    pub fn next_rank(&self) -> i64 {
        self.stars
            .last()
            .map_or(0, |star| star.words.rank.saturating_add(1))
    }

    pub fn apply(&mut self, edit: WriteUpEdit) {
        match edit {
            WriteUpEdit::Title(title) => self.title = title,
            WriteUpEdit::Summary(summary) => self.summary = summary,
            WriteUpEdit::Remove(of) => self.stars.retain(|star| star.of != of),
            WriteUpEdit::Put(put) => {
                self.stars.retain(|star| star.of != put.of);
                self.stars.push(put);
                self.sort();
            }
        }
    }

    fn sort(&mut self) {
        self.stars
            .sort_by_key(|star| (star.words.rank, star.of.turn));
    }
}

impl Store {
    pub(crate) fn write_up(&self, context: &ContextId) -> Result<WriteUp> {
        let annotations = self.context_annotations(context)?;
        let text = |key: &str| {
            annotations
                .get(key)
                .and_then(Json::read)
                .unwrap_or_default()
        };
        let mut write_up = WriteUp {
            title: text(TITLE),
            summary: text(SUMMARY),
            stars: Vec::new(),
        };

        let mut select = self.connection.prepare_cached(
            "SELECT place, key, value, question FROM turns JOIN turn_annotations ON turn = id
             WHERE context = ? AND key GLOB ? || '*'",
        )?;
        let mut rows = select.query([context.as_str(), STAR])?;
        while let Some(row) = rows.next()? {
            let (place, key, value): (u32, String, String) =
                (row.get(0)?, row.get(1)?, row.get(2)?);
            let question = parse_question(row.get_ref(3)?.as_bytes().unwrap_or_default());
            write_up.stars.push(Star {
                of: Starred {
                    turn: TurnIndex(place as usize),
                    result: key[STAR.len()..].to_owned(),
                },
                question: question
                    .map(|question| question.title())
                    .unwrap_or_default(),
                // What cannot be read is shown as the note, so that it is not lost.
                words: serde_json::from_str(&value).unwrap_or(StarWords {
                    note: value,
                    ..StarWords::default()
                }),
            });
        }
        write_up.sort();
        Ok(write_up)
    }

    pub(crate) fn edit_write_up(&mut self, context: &ContextId, edit: &WriteUpEdit) -> Result<()> {
        let key = |of: &Starred| format!("{STAR}{}", of.result);
        match edit {
            WriteUpEdit::Title(title) => {
                self.annotate_context(context, TITLE, Some(&Json::of(title)?))
            }
            WriteUpEdit::Summary(summary) => {
                self.annotate_context(context, SUMMARY, Some(&Json::of(summary)?))
            }
            WriteUpEdit::Put(Star { of, words, .. }) => {
                self.annotate_turn(&context.turn(of.turn), &key(of), Some(&Json::of(words)?))
            }
            WriteUpEdit::Remove(of) => self.annotate_turn(&context.turn(of.turn), &key(of), None),
        }
    }
}
