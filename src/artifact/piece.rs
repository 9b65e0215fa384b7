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
    /// What the agent said while it worked, which is its answer if it gives no other.
    Step(Arc<Step>),
    /// A step that is never the answer, such as a thought.
    Aside(Arc<Step>),
    Call(Arc<Call>),
    Response(Arc<Response>),
    /// A query that stands in prose, and so may or may not be that of a table.
    LooseSql(Arc<str>),
    /// How many rows the next table's query had.
    RowCount(u64),
    /// The next table has as many rows as some sources allow.
    AtRowLimit,
    /// The next table runs to the end of a text that may have been going on.
    OpenEnded,
    /// The tool that the next table is from.
    ToolName(String),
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

impl Sql {
    /// The query that a tool ran for the table that comes next.
    pub fn of_tool(text: Arc<str>) -> Self {
        Self {
            text,
            is_verified: false,
            precedes_table: true,
        }
    }
}

/// A tool's call. Its id is empty if the agent gave none.
#[derive(Debug)]
pub(super) struct Call {
    pub id: String,
    pub name: String,
    /// Of its arguments.
    pub fingerprint: u64,
    pub sql: Option<Arc<str>>,
    pub step: Arc<Step>,
}

#[derive(Debug)]
pub(super) struct Response {
    pub id: String,
    pub name: String,
    pub fingerprint: u64,
    pub outcome: Outcome,
}

#[derive(Debug)]
pub(super) enum Outcome {
    Rows {
        table: Arc<Table>,
        sql: Option<Arc<str>>,
        /// Only its call can tell whether the list is a query's rows.
        is_bare: bool,
        /// What shows if it is not.
        otherwise: Arc<Step>,
    },
    /// The tool is an agent itself, and this is its answer.
    Pieces(Vec<Piece>),
    /// An error, or an answer that holds no rows.
    Step(Arc<Step>),
}

/// How a table was sent. Agents send one result in several forms, but never twice in the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Prose,
    /// A text that is all CSV or JSON.
    Text,
    Data,
    File,
    Tool,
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

    /// Whether it is a message that begins with `words`.
    pub(crate) fn begins_with(&self, words: &str) -> bool {
        let words = words.trim();
        self.title.starts_with(words) || self.body.head().trim_start().starts_with(words)
    }

    /// A model's thought, which often has a title in bold.
    pub(super) fn from_thought(text: &Rope) -> Arc<Self> {
        let whole = text.to_string();
        let titled = whole
            .trim_start()
            .strip_prefix("**")
            .and_then(|rest| rest.split_once("**\n"));
        match titled {
            Some((title, body)) if !title.contains('\n') => Arc::new(Self {
                title: title.to_owned(),
                body: body.trim().into(),
            }),
            _ => Self::from_text(text),
        }
    }
}
