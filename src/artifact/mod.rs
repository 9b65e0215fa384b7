//! What an agent's parts mean: steps, prose, results and files.
//!
//! `sources` reads each part into pieces, and `assemble` joins the pieces of a whole turn.

mod amendment;
mod assemble;
mod calls;
mod comparison;
mod job_result;
mod key;
pub mod local;
mod loose_sql;
mod partial;
mod passage;
mod piece;
mod prompt;
mod reader;
mod redaction;
mod released;
mod repeats;
mod results;
mod shape;
mod sources;
pub mod sql;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use comparison::ComparisonView;
use itertools::Itertools;
pub(crate) use job_result::JobResult;
pub(crate) use key::ArtifactKey;
pub use passage::Passage;
pub(crate) use prompt::Prompt;
pub use reader::Reader;
#[allow(deprecated)]
pub use released::*;
pub(crate) use shape::{Shape, Shapes};
pub use sources::google::job_link;

use crate::a2a::{FileContent, Json};
use crate::conversation::{Failure, Fold, Question, State, Thread};
use crate::text::{self, Rope};

/// Raise this whenever the same records may come to give other tables, or other names for them. The
/// store keeps the names that each turn gave, and has a turn read again if an earlier reader gave them.
pub(crate) const READER_VERSION: u32 = 2;

/// A turn as it is shown: the question, where it stands, and our reading of the answer so far.
#[derive(Clone, Debug)]
pub struct Turn {
    pub question: Question,
    pub state: State,
    pub elapsed: Duration,
    pub failure: Option<Failure>,
    /// What the next question carries.
    pub thread: Thread,
    /// It was interrupted, and its task can be asked for.
    pub is_resumable: bool,
    pub steps: Vec<Arc<Step>>,
    pub blocks: Vec<Block>,
    pub follow_ups: Vec<String>,
}

/// Something that the agent thought or did on the way to its answer.
#[derive(Debug, PartialEq)]
pub struct Step {
    pub title: String,
    pub body: Rope,
}

#[derive(Clone, Debug)]
pub enum Block {
    Prose(Arc<[Passage]>),
    Result(Arc<QueryResult>),
    File(Arc<File>),
    /// A data part that is nothing more specific.
    Data(Json),
}

/// Everything that belongs to one query.
#[derive(Clone, Debug, Default)]
pub struct QueryResult {
    /// Unique within its turn.
    pub name: String,
    /// What the agent says of the artifact that holds the table.
    pub description: String,
    pub sql: Option<Arc<str>>,
    /// The agent's owner vouches for the SQL.
    pub verified: bool,
    pub matched_question: Option<String>,
    pub sources: Vec<String>,
    pub job: Option<Json>,
    pub table: Option<Arc<Table>>,
    pub chart: Option<Arc<Chart>>,
}

#[derive(Clone, Debug)]
pub struct File {
    pub name: String,
    pub media_type: String,
    pub content: FileContent,
    /// Why it could not be read as what it claims to be.
    pub problem: Option<String>,
}

impl Turn {
    /// A turn that has only just been asked.
    pub fn begun(question: Question) -> Self {
        Reader::default().read(&Fold::new(question), Duration::ZERO)
    }

    /// The blocks, without the data parts that show as steps or results.
    pub(crate) fn shown_blocks(&self) -> impl Iterator<Item = &Block> {
        self.blocks.iter().filter(|block| !block.is_folded())
    }

    /// All of the answer's prose.
    pub fn text(&self) -> String {
        self.prose().collect()
    }

    /// [`Self::text`] in pieces, for writing out with no copy. Each block is trimmed, and an
    /// empty line stands between two.
    pub(crate) fn prose(&self) -> impl Iterator<Item = &str> {
        let blocks = self.blocks.iter().filter_map(|block| match block {
            Block::Prose(passages) => Some(passages),
            _ => None,
        });
        blocks
            .flat_map(|passages| ["\n\n"].into_iter().chain(Passage::trimmed(passages)))
            .skip(1)
    }

    /// The passages of all of its prose.
    pub(crate) fn passages(&self) -> impl Iterator<Item = &Passage> {
        self.blocks.iter().flat_map(|block| match block {
            Block::Prose(passages) => &passages[..],
            _ => &[],
        })
    }

    pub fn results(&self) -> impl DoubleEndedIterator<Item = &Arc<QueryResult>> {
        self.blocks.iter().filter_map(|block| match block {
            Block::Result(result) => Some(result),
            _ => None,
        })
    }

    /// The result with this name, or with this number, counted from 1.
    pub(crate) fn result_called(&self, wanted: &str) -> Option<&Arc<QueryResult>> {
        let mut numbered = (1_usize..).zip(self.results());
        let (_, result) = numbered
            .find(|(number, result)| wanted == number.to_string() || wanted == result.name)?;
        Some(result)
    }

    /// What a search of this turn looks through, with at most `rows` rows of each table.
    pub fn searchable(&self, rows: usize) -> String {
        const MAX_PASSAGES: usize = 64;
        const MAX_CELL_WIDTH: usize = 1000;

        let mut lines = vec![self.question.text.clone()];
        for block in &self.blocks {
            match block {
                Block::Prose(passages) => {
                    lines.push(Passage::join(&passages[..passages.len().min(MAX_PASSAGES)]));
                }
                Block::File(file) => lines.push(file.name.clone()),
                Block::Data(_) => {}
                Block::Result(result) => {
                    lines.push(result.name.clone());
                    lines.push(result.sql.as_deref().unwrap_or_default().to_owned());
                    let Some(table) = &result.table else { continue };
                    lines.push(table.names().join(" · "));
                    for row in 0..table.len().min(rows) {
                        let mut cells = table
                            .row(row)
                            .map(|cell| text::clip(cell.text(), MAX_CELL_WIDTH));
                        lines.push(cells.join(" · "));
                    }
                }
            }
        }
        lines.join("\n")
    }
}

impl Block {
    fn is_folded(&self) -> bool {
        matches!(self, Self::Data(data) if data.is_folded())
    }
}

impl QueryResult {
    /// Those of its chart, if that is drawn, and of its table, each once.
    pub(crate) fn notes(&self) -> Vec<String> {
        let drawn = self.chart.iter().filter(|chart| chart.plots.is_ok());
        let of_chart = drawn.flat_map(|chart| &chart.notes);
        let of_table = self.table.iter().flat_map(|table| &table.notes);
        of_chart.chain(of_table).unique().cloned().collect()
    }

    /// `revenue · 3 rows · verified SQL`.
    pub fn caption(&self) -> String {
        let mut parts = vec![self.name.clone()];
        if let Some(table) = &self.table {
            parts.push(table.extent());
        }
        if self.verified {
            parts.push("verified SQL".into());
        }
        parts.join(" · ")
    }
}

impl File {
    pub fn bytes(&self) -> Option<&Arc<[u8]>> {
        match &self.content {
            FileContent::Bytes(bytes) => Some(bytes),
            FileContent::Link(_) | FileContent::Undecodable => None,
        }
    }

    /// `a.png · image/png · 512 B`.
    pub fn caption(&self) -> String {
        let size = match self.bytes() {
            Some(bytes) => text::size(bytes.len()),
            None => "linked".into(),
        };
        format!("{} · {} · {size}", self.name, self.media_type)
    }
}
