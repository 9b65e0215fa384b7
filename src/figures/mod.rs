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
        Block::Result(result) if result.table.is_some() => Some(Source {
            turn: index,
            artifact,
            result: result.clone(),
        }),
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

        let mut findings = vec![None; stated.len()];
        let mut is_in_label = vec![false; stated.len()];
        for source in &sources {
            if findings.iter().all(Option::is_some) {
                break;
            }
            let Some(sheet) = Sheet::new(&source.result, &turn.question.text, &prose, &stated)
            else {
                continue;
            };
            for (number, figure) in stated.iter().enumerate() {
                is_in_label[number] |= sheet.is_in_label(figure.word);
                if findings[number].is_none() && !is_in_label[number] {
                    let found = Search::new(&sheet, &prose, &stated, figure).run();
                    findings[number] = found.map(|found| source.finding(found, index));
                }
            }
        }

        let mut figures = Vec::new();
        for ((figure, finding), is_in_label) in stated.iter().zip(findings).zip(is_in_label) {
            if finding.is_some() || !is_in_label {
                figures.push(Figure {
                    text: prose.text[figure.span.clone()].to_owned(),
                    excerpt: prose.excerpt(figure.word).to_owned(),
                    place: prose.place(figure.span.clone()),
                    finding,
                });
            }
        }
        Trace {
            figures,
            has_tables: !sources.is_empty(),
            is_partial,
        }
    }
}

impl Source {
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
