//! Reading one message or artifact into pieces. Each source of agents has a file for its own tags.

mod content;
pub(super) mod google;
mod loaded;

use std::borrow::Cow;

use super::ArtifactKey;
use super::piece::{Form, Piece};
use crate::a2a::{Content, Part};
use crate::conversation::{Entry, Kind, Origin};
use crate::table::Table;
use crate::text::{self, Rope};

/// Reads a part that has its source's own marks, and says whether the part had them.
type Source = fn(&Part, &mut Pieces<'_>) -> bool;

/// Asked in this order. A part that none of them knows is read by its content.
const SOURCES: [Source; 1] = [google::read];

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
    fn push_table(&mut self, mut table: Table, form: Form, offset: usize) {
        let key = ArtifactKey::of_table(self.entry.id, self.part, offset);
        table.origin = Some(key.as_origin());
        self.push(Piece::Table(table.into(), form));
    }

    /// Whether the agent sent the output while it was still working.
    fn is_progress(&self) -> bool {
        self.entry.output.origin.is_progress()
    }
}

pub(super) fn read(entry: Entry<'_>, kind: Kind) -> Vec<Piece> {
    let output = entry.output;
    let is_artifact = matches!(output.origin, Origin::Artifact { .. });
    let mut pieces = Pieces::new(entry);
    for run in output
        .parts
        .chunk_by(|last, next| is_artifact && continues(last, next))
    {
        let part = joined(run);
        if kind == Kind::Load {
            loaded::read(&part, &mut pieces);
        } else if !SOURCES.iter().any(|source| source(&part, &mut pieces)) {
            content::read(&part, &mut pieces);
        }
        pieces.part += run.len();
    }
    pieces.list
}

/// The text of a progress message, read as an answer.
pub(super) fn read_as_prose(entry: Entry<'_>) -> Vec<Piece> {
    let mut pieces = Pieces::new(entry);
    for (index, part) in entry.output.parts.iter().enumerate() {
        if let Content::Text(text) = &part.content {
            pieces.part = index;
            content::read_prose(text, &mut pieces);
        }
    }
    pieces.list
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
