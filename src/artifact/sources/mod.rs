//! Reading one message or artifact into pieces. Each source of agents has a file for its own tags.

mod adk;
mod agno;
mod content;
pub(super) mod google;
mod job_rows;
mod langgraph;
mod loaded;
mod strands;
mod tools;

use std::borrow::Cow;
use std::sync::Arc;

pub(super) use tools::{describe_members, readable};

use super::piece::{Form, Piece};
use super::prompt::Request;
use super::{ArtifactKey, Block, Passage, Step};
use crate::a2a::{Content, Json, Part};
use crate::conversation::{Entry, Origin};
use crate::table::Table;
use crate::text::{self, Rope};

/// Reads a part that has its source's own marks, and says whether the part had them.
type Source = fn(&Part, &mut Pieces<'_>) -> bool;

/// Asked in this order. A part that none of them knows is read by its content.
const SOURCES: &[Source] = &[
    google::read,
    adk::read,
    strands::read,
    langgraph::read,
    tools::read,
];

/// Each finds what a data part of its framework's asks of the user.
const REQUESTS: &[fn(&Json) -> Vec<Request>] =
    &[adk::requests, strands::requests, langgraph::requests];

/// The pieces of one output, as they are read.
struct Pieces<'a> {
    entry: Entry<'a>,
    /// The index of the part that is being read.
    part: usize,
    list: Vec<Piece>,
}

impl<'a> Pieces<'a> {
    fn new(entry: Entry<'a>) -> Self {
        Self {
            entry,
            part: 0,
            list: Vec::new(),
        }
    }

    fn push(&mut self, piece: Piece) {
        self.list.push(piece);
    }

    /// `offset` tells a table from the others in the same part.
    fn keyed(&self, mut table: Table, offset: usize) -> Arc<Table> {
        let key = ArtifactKey::of_table(self.entry.id, self.part, offset);
        table.origin = Some(key.as_origin());
        table.into()
    }

    fn push_table(&mut self, table: Table, form: Form, offset: usize) {
        self.push(Piece::Table(self.keyed(table, offset), form));
    }

    /// Keeps a data part for scripts, once other pieces show what it holds.
    fn fold_data(&mut self, data: &Json) {
        self.push(Piece::Block(Block::Data(data.folded())));
    }

    /// Our own words, and under them the agent's in a block where no markup can hide any of them.
    fn push_quotation(&mut self, introduction: &str, quotation: &str) {
        let markdown = format!("{introduction}\n\n{}", text::fence("", quotation));
        self.push(Piece::Block(Block::Prose(Passage::split(&markdown).into())));
    }

    /// Shows what the agent asks of the user, and says whether it asks anything.
    fn push_requests(&mut self, requests: Vec<Request>) -> bool {
        for request in &requests {
            self.push_quotation(request.wanted.introduction(), &request.in_full());
        }
        !requests.is_empty()
    }

    /// Whether the output only tells how the agent's work goes.
    fn is_progress(&self) -> bool {
        self.entry.output.origin.is_progress() && !self.entry.is_draft
    }

    /// Whether the agent stopped for the user with this output.
    fn is_waiting(&self) -> bool {
        matches!(self.entry.output.origin, Origin::Status(state) if state.is_waiting())
    }
}

pub(super) fn read(entry: Entry<'_>) -> Vec<Piece> {
    let output = entry.output;
    let is_artifact = output.is_artifact();
    let mut pieces = Pieces::new(entry);
    if output.parts.is_empty() {
        agno::read_notice(&mut pieces);
    }
    for run in output
        .parts
        .chunk_by(|last, next| is_artifact && continues(last, next))
    {
        let part = joined(run);
        if !SOURCES.iter().any(|source| source(&part, &mut pieces)) {
            content::read(&part, &mut pieces);
        }
        pieces.part += run.len();
    }
    pieces.list
}

/// The file of a `/load` turn, or the rows that BigQuery gave. `table` is what it holds, if that is known.
pub(super) fn read_loaded(entry: Entry<'_>, table: Option<Table>) -> Vec<Piece> {
    let mut pieces = Pieces::new(entry);
    if let Some(part) = entry.output.parts.first() {
        loaded::read(part, table, &mut pieces);
    }
    pieces.list
}

/// The text of a progress message, read as an answer.
pub(super) fn read_as_prose(entry: Entry<'_>) -> Vec<Piece> {
    let mut pieces = Pieces::new(entry);
    for (index, part) in entry.output.parts.iter().enumerate() {
        if let Content::Text(text) = &part.content
            && !adk::is_thought(part)
        {
            pieces.part = index;
            content::read_prose(text, &mut pieces);
        }
    }
    pieces.list
}

/// A draft, read as a progress message.
pub(super) fn read_as_step(entry: Entry<'_>) -> Arc<Step> {
    Step::from_text(&entry.output.texts().next().cloned().unwrap_or_default())
}

/// What a folded data part asks of the user.
pub(super) fn requests(data: &Json) -> Vec<Request> {
    REQUESTS
        .iter()
        .flat_map(|requests| requests(data))
        .collect()
}

/// Whether `next` is one more chunk of a text, and a part of its own only because its metadata differs.
fn continues(last: &Part, next: &Part) -> bool {
    let (Content::Text(before), Content::Text(after)) = (&last.content, &next.content) else {
        return false;
    };
    let mut lines = after.head().lines().filter(|line| !line.is_empty());
    let opens_table = lines.nth(1).is_some_and(text::is_table_rule);
    let is_fenced = |text: &Rope| text::fenced(text.head()).is_some();
    let stands_alone = opens_table || is_fenced(before) || is_fenced(after);
    last.metadata != next.metadata
        && last.media_type == next.media_type
        && !stands_alone
        && google::continues(last, next)
        && adk::is_thought(last) == adk::is_thought(next)
}

fn joined(run: &[Part]) -> Cow<'_, Part> {
    let mut whole = Cow::Borrowed(&run[0]);
    for part in &run[1..] {
        if let (Content::Text(text), Content::Text(more)) =
            (&mut whole.to_mut().content, &part.content)
        {
            text.append(more);
        }
    }
    whole
}
