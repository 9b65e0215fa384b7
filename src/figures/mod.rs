//! Tracing the figures in an answer's prose to its tables, with no model and no network.
//!
//! `prose` cuts the answer into words and `stated` picks the figures among them. For each table,
//! `labels` finds where the prose names its rows, `subject` decides which rows a figure speaks of,
//! and `search` tries the few calculations that the sentence allows. With enough arithmetic any
//! number can be found, so every doubt ends in "not found".

mod labels;
mod prose;
mod search;
mod sheet;
mod stated;
mod subject;
#[cfg(test)]
mod tests;
#[rustfmt::skip]
mod wording;

use std::ops::Range;
use std::sync::Arc;

use self::prose::Prose;
use self::search::Search;
use self::sheet::Sheet;
use self::stated::Stated;
use crate::artifact::{Block, QueryResult, Turn};
use crate::conversation::{Kind, TurnIndex};
use crate::text;

/// How many turns before an answer have their tables looked in.
const EARLIER_TURNS: usize = 9;
/// A larger table counts only in its own turn, so that going through a context holds little.
const MAX_EARLIER_CELLS: usize = 200_000;
const MAX_FIGURES: usize = 500;

/// The indexes of the turns whose tables an answer's figures may come from, besides its own.
pub(crate) fn turns_before(answer: TurnIndex) -> Range<usize> {
    answer.0.saturating_sub(EARLIER_TURNS)..answer.0
}

/// The figures of one answer, in the order that it states them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trace {
    pub figures: Vec<Figure>,
    /// There was a table to look in.
    pub has_tables: bool,
    /// The answer goes on past what was traced.
    is_partial: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Figure {
    /// As the answer spells it, such as `74.6%`.
    pub text: String,
    /// The words around it.
    pub excerpt: String,
    pub place: Place,
    pub finding: Option<Finding>,
}

/// Where a figure stands in the prose.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    /// Counted through all of the turn's prose.
    pub passage: usize,
    /// Among the bytes of that passage's text events, which leave out its markup.
    pub bytes: Range<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Finding {
    /// Such as `8,511 of 11,409`.
    pub how: String,
    pub turn: TurnIndex,
    /// The result's position among that turn's artifacts.
    pub artifact: usize,
    /// The first cell that it comes from.
    pub row: usize,
    pub column: usize,
}

impl Trace {
    pub fn missing(&self) -> impl Iterator<Item = &Figure> {
        self.figures
            .iter()
            .filter(|figure| figure.finding.is_none())
    }

    /// `7 of 8 figures are in the tables`. There is nothing to say without figures and tables.
    pub fn summary(&self) -> Option<String> {
        let all = self.figures.len();
        if all == 0 || !self.has_tables {
            return None;
        }
        let found = all - self.missing().count();
        let first = if self.is_partial { "the first " } else { "" };
        let verb = if found == 1 || all == 1 { "is" } else { "are" };
        let figures = text::count(all, "figure");
        Some(format!("{found} of {first}{figures} {verb} in the tables"))
    }

    /// The summary as a sentence, and then the figures that were not found.
    pub fn report(&self) -> Option<String> {
        const MAX_LISTED: usize = 20;

        let mut report = self.summary()? + ".";
        let missing: Vec<&str> = self.missing().map(|figure| &*figure.text).collect();
        if !missing.is_empty() {
            let listed = missing[..missing.len().min(MAX_LISTED)].join("; ");
            let end = if missing.len() > MAX_LISTED {
                "…"
            } else {
                "."
            };
            report += &format!(" Not found: {listed}{end}");
        }
        Some(report)
    }
}

/// A result with a table, and where it is in its context.
#[derive(Clone)]
struct Source {
    turn: TurnIndex,
    artifact: usize,
    result: Arc<QueryResult>,
}

fn sources(index: TurnIndex, turn: &Turn) -> impl Iterator<Item = Source> {
    let artifacts = turn.artifacts().enumerate();
    artifacts.filter_map(move |(artifact, block)| match block {
        Block::Result(result) if result.table.is_some() && result.comparison_view().is_none() => {
            Some(Source {
                turn: index,
                artifact,
                result: result.clone(),
            })
        }
        _ => None,
    })
}

/// Each turn of a context, from its first, with its figures.
pub(crate) fn traced(turns: impl Iterator<Item = Turn>) -> impl Iterator<Item = (Turn, Trace)> {
    let mut tracer = Tracer::default();
    turns.enumerate().map(move |(index, turn)| {
        let trace = tracer.trace(TurnIndex(index), &turn);
        tracer.remember(TurnIndex(index), &turn);
        (turn, trace)
    })
}

/// Traces answers, with the tables of the turns that it has been shown before them.
#[derive(Default)]
pub(crate) struct Tracer {
    /// The oldest first.
    earlier: Vec<Source>,
}

impl Tracer {
    /// Keeps a turn's tables for the answers after it. Turns must come in their order.
    pub fn remember(&mut self, index: TurnIndex, turn: &Turn) {
        self.earlier
            .retain(|source| turns_before(index.next()).contains(&source.turn.0));
        for source in sources(index, turn) {
            let table = source.result.table.as_ref();
            if table.is_some_and(|table| table.len() * table.columns().len() <= MAX_EARLIER_CELLS) {
                self.earlier.push(source);
            }
        }
    }

    pub fn trace(&self, index: TurnIndex, turn: &Turn) -> Trace {
        if turn.question.kind != Kind::Ask {
            return Trace::default();
        }
        let prose = Prose::of(turn);
        let mut stated = stated::figures(&prose, &turn.question.text);
        if stated.is_empty() {
            return Trace::default();
        }
        let is_partial = prose.is_partial || stated.len() > MAX_FIGURES;
        stated.truncate(MAX_FIGURES);

        let mut sources: Vec<Source> = sources(index, turn).collect();
        let earlier = self.earlier.iter().rev();
        let is_near = |source: &&Source| turns_before(index).contains(&source.turn.0);
        sources.extend(earlier.filter(is_near).cloned());

        let mut attempts: Vec<Attempt<'_>> = stated.iter().map(Attempt::new).collect();
        for source in &sources {
            if attempts.iter().all(Attempt::is_over) {
                break;
            }
            let Some(sheet) = Sheet::new(&source.result, &turn.question.text, &prose, &stated)
            else {
                continue;
            };
            for attempt in attempts.iter_mut().filter(|attempt| !attempt.is_over()) {
                attempt.is_label = sheet.is_in_label(attempt.stated.word);
                let search = Search::new(&sheet, &prose, &stated, attempt.stated);
                if attempt.is_label || attempt.is_superseded(source, &search) {
                    continue;
                }
                attempt.finding = search.run().map(|found| source.finding(found, index));
                if search.has_named_rows() {
                    attempt.missed_in.push(source);
                }
            }
        }

        let attempts = attempts.into_iter().filter(|attempt| !attempt.is_label);
        let figures = attempts.map(|attempt| Figure {
            text: prose.text[attempt.stated.span.clone()].to_owned(),
            excerpt: prose.excerpt(attempt.stated.word),
            place: prose.place(attempt.stated.span.clone()),
            finding: attempt.finding,
        });
        Trace {
            figures: figures.collect(),
            has_tables: !sources.is_empty(),
            is_partial,
        }
    }
}

/// How the search for one figure stands, as it goes from table to table.
struct Attempt<'a> {
    stated: &'a Stated,
    finding: Option<Finding>,
    /// The number has turned out to be part of a row's name, and so no figure.
    is_label: bool,
    /// The tables so far that have the figure's row, but not the figure.
    missed_in: Vec<&'a Source>,
}

impl<'a> Attempt<'a> {
    fn new(stated: &'a Stated) -> Self {
        Self {
            stated,
            finding: None,
            is_label: false,
            missed_in: Vec::new(),
        }
    }

    fn is_over(&self) -> bool {
        self.finding.is_some() || self.is_label
    }

    /// Where a later turn has the same row in the same columns, an old value of it is stale,
    /// unless the sentence looks back.
    fn is_superseded(&self, source: &Source, search: &Search<'_>) -> bool {
        let replaces =
            |later: &&Source| later.turn > source.turn && later.names().eq(source.names());
        self.missed_in.iter().any(replaces) && !search.looks_back()
    }
}

impl Source {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.result.table.iter().flat_map(|table| table.names())
    }

    fn finding(&self, found: search::Found, answer: TurnIndex) -> Finding {
        let mut how = found.how;
        if self.turn != answer {
            how += &format!(", in turn {}", self.turn.number());
        }
        Finding {
            how,
            turn: self.turn,
            artifact: self.artifact,
            row: found.row,
            column: found.column,
        }
    }
}
