//! What an agent's parts mean: steps, prose, results and files.

mod assemble;
mod google;
pub mod local;
mod piece;
mod redaction;
mod released;
pub mod sql;

use std::sync::Arc;
use std::time::Duration;

pub use google::job_link;
#[allow(deprecated)]
pub use released::*;

use crate::a2a::{FileContent, Json};
use crate::conversation::{Failure, Fold, Log, Question, State, Thread, TurnLog, TurnRecord};
use crate::text::{self, Rope};

/// Raise this whenever the same records may come to give other tables, or other names for them. The
/// store keeps the names that each turn gave, and has a turn read again if an earlier reader gave them.
pub(crate) const READER_VERSION: u32 = 1;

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

/// A few kilobytes of Markdown, which is the unit of layout.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Passage {
    pub text: Arc<str>,
    /// It begins inside a fenced block.
    pub in_fence: bool,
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

/// Reads a turn again and again as it grows, without reading any unchanged output twice.
#[derive(Default)]
pub struct Reader {
    readings: Vec<(usize, Vec<piece::Piece>)>,
}

impl Reader {
    pub fn read(&mut self, fold: &Fold, elapsed: Duration) -> Turn {
        self.readings
            .resize_with(fold.outputs().len(), Default::default);
        for (output, reading) in fold.outputs().iter().zip(&mut self.readings) {
            if reading.0 != output.revision {
                *reading = (output.revision, piece::read(output, fold.question().kind));
            }
        }
        let mut turn = assemble::turn(
            fold,
            self.readings.iter().map(|(_, pieces)| pieces.as_slice()),
            elapsed,
        );
        if fold.is_redacted() {
            redaction::add_notes(&mut turn);
        }
        turn
    }
}

impl<Records: IntoIterator<Item = TurnRecord>> From<TurnLog<Records>> for Turn {
    fn from(log: TurnLog<Records>) -> Self {
        let elapsed = log.elapsed;
        Reader::default().read(&Fold::from(log), elapsed)
    }
}

impl From<Log> for Turn {
    fn from(log: Log) -> Self {
        TurnLog::from(log).into()
    }
}

impl Turn {
    /// A turn that has only just been asked.
    pub fn begun(question: Question) -> Self {
        Reader::default().read(&Fold::new(question), Duration::ZERO)
    }

    /// All of the answer's prose.
    pub fn text(&self) -> String {
        self.prose().collect()
    }

    /// [`Self::text`] in pieces, for writing out with no copy: each block trimmed, and an empty line between two.
    pub(crate) fn prose(&self) -> impl Iterator<Item = &str> {
        let blocks = self.blocks.iter().filter_map(|block| {
            if let Block::Prose(prose) = block {
                Some(prose)
            } else {
                None
            }
        });
        blocks
            .flat_map(|passages| ["\n\n"].into_iter().chain(Passage::trimmed(passages)))
            .skip(1)
    }

    pub fn results(&self) -> impl DoubleEndedIterator<Item = &Arc<QueryResult>> {
        self.blocks.iter().filter_map(|block| {
            if let Block::Result(result) = block {
                Some(result)
            } else {
                None
            }
        })
    }

    /// What a search of this turn looks through, with the cells of at most `rows` rows of each table.
    pub fn searchable(&self, rows: usize) -> String {
        let mut lines = vec![self.question.text.clone()];
        for block in &self.blocks {
            match block {
                Block::Prose(passages) => {
                    lines.push(Passage::join(&passages[..passages.len().min(64)]))
                }
                Block::File(file) => lines.push(file.name.clone()),
                Block::Data(_) => {}
                Block::Result(result) => {
                    lines.extend([
                        result.name.clone(),
                        result.sql.as_deref().unwrap_or_default().to_owned(),
                    ]);
                    let Some(table) = &result.table else { continue };
                    lines.push(table.names().collect::<Vec<_>>().join(" · "));
                    let cells = |row| {
                        table
                            .row(row)
                            .map(|cell| text::clip(cell.text(), 1000))
                            .collect::<Vec<_>>()
                    };
                    lines.extend((0..table.len().min(rows)).map(|row| cells(row).join(" · ")));
                }
            }
        }
        lines.join("\n")
    }
}

impl Passage {
    pub fn join(passages: &[Self]) -> String {
        passages.iter().map(|passage| &*passage.text).collect()
    }

    /// The text in pieces, without the white space at its ends.
    pub fn trimmed(passages: &[Self]) -> impl Iterator<Item = &str> {
        let is_filled = |passage: &Self| !passage.text.trim().is_empty();
        let first = passages.iter().position(is_filled).unwrap_or(1);
        let last = passages.iter().rposition(is_filled).unwrap_or(0);
        (first..=last).map(move |at| {
            let text = if at == first {
                passages[at].text.trim_start()
            } else {
                &passages[at].text
            };
            if at == last { text.trim_end() } else { text }
        })
    }

    /// Cuts Markdown that did not come from an agent's text part, such as a file's.
    pub fn split(markdown: &str) -> Vec<Self> {
        Self::from_pieces(Rope::from(markdown).slice(0..usize::MAX))
    }

    fn from_pieces(pieces: Vec<Arc<str>>) -> Vec<Self> {
        let mut in_fence = false;
        let passage = |text: Arc<str>| {
            let fences = text.lines().filter(|line| text::is_fence(line)).count();
            let after = in_fence ^ (fences % 2 == 1);
            Self {
                text,
                in_fence: std::mem::replace(&mut in_fence, after),
            }
        };
        pieces.into_iter().map(passage).collect()
    }
}

impl QueryResult {
    /// `revenue · 3 rows · verified SQL`.
    pub fn caption(&self) -> String {
        let extent = self.table.as_ref().map(|table| table.extent());
        let parts = [
            Some(self.name.clone()),
            extent,
            self.verified.then(|| "verified SQL".into()),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }
}

impl File {
    pub fn bytes(&self) -> Option<&Arc<[u8]>> {
        if let FileContent::Bytes(bytes) = &self.content {
            Some(bytes)
        } else {
            None
        }
    }

    /// `a.png · image/png · 512 B`.
    pub fn caption(&self) -> String {
        let size = self
            .bytes()
            .map_or_else(|| "linked".into(), |bytes| text::size(bytes.len()));
        format!("{} · {} · {size}", self.name, self.media_type)
    }
}
