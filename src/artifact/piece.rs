//! What one part of an answer turns out to be, before the parts are joined into results.

use std::sync::Arc;

use super::{Block, Step};
use crate::a2a::Json;
use crate::chart::Chart;
use crate::table::Table;
use crate::text::{self, Rope};

#[derive(Clone, Debug)]
pub(super) enum Piece {
    Block(Block),
    Step(Arc<Step>),
    FollowUp(String),
    Sql(Sql),
    /// The question of a verified query, whose SQL comes next.
    MatchedQuestion(String),
    /// A table that the next query reads.
    Source(String),
    Job(Json),
    /// The name of the next table.
    Name(String),
    /// The name of the file that the next table is from, which may only repeat an earlier one.
    FileStem(String),
    Table(Arc<Table>, Form),
    /// The name of the table that the next chart draws.
    ChartOf(String),
    Chart(Arc<Chart>),
}

#[derive(Clone, Debug)]
pub(super) struct Sql {
    pub text: Arc<str>,
    pub is_verified: bool,
    /// It is known to come before its table, so it never joins one that came earlier.
    pub precedes_table: bool,
}

/// How a table was sent. Agents send one result in several forms, but never twice in the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Prose,
    /// A text that is all CSV or JSON.
    Text,
    Data,
    File,
}

impl Step {
    /// A short text is a step's title. A long one is its body, under its first words.
    pub(super) fn from_text(text: &Rope) -> Arc<Self> {
        const MAX_TITLE: usize = 100;

        let head = text.head().trim();
        let title = text::clip(head.lines().next().unwrap_or_default(), MAX_TITLE);
        let body = if title == head {
            Rope::default()
        } else {
            text.clone()
        };
        Arc::new(Self { title, body })
    }
}
