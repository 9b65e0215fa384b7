//! What a report is made of: a title, a summary, and turns or results with the analyst's words.

use std::iter;

use itertools::Either;

use super::inert;
use crate::artifact::{Block, ComparisonView, Passage, QueryResult, Turn};
use crate::compare::Summary;
use crate::export::markdown::literal;
use crate::figures::Trace;
use crate::text::{self, IndentedJson};

/// What stands above the items.
#[derive(Clone, Debug, Default)]
pub(crate) struct Front {
    pub title: String,
    /// Markdown.
    pub summary: String,
    /// It is for a reader who did not ask the questions, so how the numbers were made is out of the way.
    pub is_write_up: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Item {
    /// With its results as the analyst has shaped them.
    pub turn: Turn,
    pub trace: Trace,
    /// When it was asked, and of whom.
    pub byline: String,
    /// If it is empty, the question stands in.
    pub heading: String,
    /// Markdown.
    pub note: String,
    /// The position among the turn's artifacts of the one that is wanted, if only one is.
    pub artifact: Option<usize>,
}

pub(crate) enum Section<'a> {
    Heading(String),
    /// Plain text in small print.
    Aside(String),
    /// The analyst's own Markdown, made inert like the prose.
    Note(String),
    /// Markdown in which nothing runs or loads.
    Prose(String),
    Json(String),
    /// What a comparison found. Its table follows as a result.
    Findings(Box<Summary>),
    Result(&'a QueryResult),
}

impl Item {
    pub fn new(turn: Turn, trace: Trace, agent: Option<&str>) -> Self {
        Self {
            byline: turn.question.byline(agent),
            turn,
            trace,
            heading: String::new(),
            note: String::new(),
            artifact: None,
        }
    }

    pub fn title(&self) -> String {
        if self.heading.is_empty() {
            self.turn.question.typed()
        } else {
            self.heading.clone()
        }
    }

    /// Each is made only when it is wanted, so that a long answer is not in memory twice.
    pub fn sections(&self) -> impl Iterator<Item = Section<'_>> {
        let mut byline = self.byline.clone();
        if !self.heading.is_empty() {
            byline += &format!(" · asked as “{}”", self.turn.question.title());
        }
        let opening = [Section::Heading(self.title()), Section::Aside(byline)];
        let note = (!self.note.is_empty()).then(|| Section::Note(inert::prose(&self.note)));
        // The figures are those of the prose, which a lone result does not bring along.
        let figures = self
            .trace
            .report()
            .filter(|_| self.artifact.is_none())
            .map(Section::Aside);
        let failure = self.turn.failure.iter().map(|failure| {
            Section::Prose(format!(
                "> **{}**: {}",
                self.turn.state,
                literal(&failure.message)
            ))
        });
        let (comparison, answer): (Vec<_>, Vec<_>) = self
            .blocks()
            .partition(|block| block.comparison_view().is_some());
        let sections_of = |block| self.sections_of(block);
        opening
            .into_iter()
            .chain(note)
            .chain(answer.into_iter().flat_map(sections_of))
            .chain(figures)
            .chain(comparison.into_iter().flat_map(sections_of))
            .chain(failure)
    }

    /// A whole turn shows the changes of its comparison, and not both sides once more.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        match self.artifact {
            Some(position) => Either::Left(self.turn.artifacts().nth(position).into_iter()),
            None => Either::Right(
                self.turn
                    .shown_blocks()
                    .filter(|block| block.comparison_view() != Some(ComparisonView::SideBySide)),
            ),
        }
    }

    fn sections_of<'a>(&'a self, block: &'a Block) -> impl Iterator<Item = Section<'a>> {
        let findings = block.comparison_view().and_then(|_| self.turn.comparison());
        let sections = match block {
            Block::Prose(passages) => return Either::Left(prose_sections(passages)),
            Block::Result(result)
                if findings.is_some()
                    && result.table.as_ref().is_some_and(|table| table.is_empty()) =>
            {
                None
            }
            Block::Result(result) => Some(Section::Result(result)),
            Block::File(file) => Some(Section::Prose(format!(
                "File: {}",
                literal(&file.caption())
            ))),
            Block::Data(json) => Some(Section::Json(IndentedJson(json.text()).to_string())),
        };
        Either::Right(iter::chain(
            findings.map(Box::new).map(Section::Findings),
            sections,
        ))
    }
}

fn prose_sections<'a>(passages: &[Passage]) -> impl Iterator<Item = Section<'a>> {
    /// This many passages are about 4 MB.
    const MAX_PASSAGES: usize = 1024;

    passages.chunks(MAX_PASSAGES).map(|passages| {
        let fence = if passages[0].in_fence { "```\n" } else { "" };
        Section::Prose(inert::prose(&format!("{fence}{}", Passage::join(passages))))
    })
}

impl Front {
    pub(super) fn caption(&self, result: &QueryResult) -> String {
        self.in_words(&result.caption())
    }

    /// A write-up has words where the name of a result or a column has underscores.
    pub(super) fn in_words(&self, name: &str) -> String {
        if self.is_write_up {
            text::capitalized(&name.replace('_', " "))
        } else {
            name.to_owned()
        }
    }
}
