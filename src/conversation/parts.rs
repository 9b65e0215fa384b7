//! What the fold needs to know of parts: which continue each other, whether they have changed, and
//! what they weigh.

use crate::a2a::{Content, FileContent, Json, Part};
use crate::text::json::fingerprint;
use crate::text::{self, Rope};

/// About what a table's cell costs in memory while the table is read again.
const CELL_WEIGHT: usize = 32;

/// Whether `next` is one more chunk of the text in `last`. A table or a fenced block is a part of
/// its own.
pub(super) fn continues_text(last: &Part, next: &Part) -> bool {
    let (Content::Text(text), Content::Text(chunk)) = (&last.content, &next.content) else {
        return false;
    };
    // Some agents tag only the first chunk of a text. A thought is tagged in each of its chunks.
    let is_thought = |metadata: &Json| metadata.text().contains("_thought\"");
    let has_same_metadata = next.metadata == last.metadata
        || (next.metadata.is_none() && !last.metadata.as_ref().is_some_and(is_thought));
    let has_same_type = next.media_type.is_empty() || next.media_type == last.media_type;
    has_same_metadata
        && has_same_type
        && !opens_table(chunk)
        && text::fenced(chunk.head()).is_none()
        && !is_fenced_block(text)
        && !leaves_table(text, chunk)
}

fn opens_table(chunk: &Rope) -> bool {
    let (header, rest) = chunk.head().split_once('\n').unwrap_or_default();
    header.starts_with('|') && rest.lines().next().is_some_and(text::is_table_rule)
}

fn is_fenced_block(text: &Rope) -> bool {
    text.head().starts_with("```") && text::fenced(text.head()).is_some()
}

/// Whether `text` is a table whose last row is whole, and `chunk` would run on in that row's line.
fn leaves_table(text: &Rope, chunk: &Rope) -> bool {
    let tail = text.end();
    let starts_with_word = chunk.head().starts_with(|c: char| !c.is_whitespace());
    if !tail.ends_with('|') || !starts_with_word {
        return false;
    }
    let mut lines = text.head().trim_start().lines();
    let header = lines.next().unwrap_or_default();
    let rule = lines.next().unwrap_or_default();
    let last_row = tail.rsplit('\n').next().unwrap_or_default();
    text::is_table_rule(rule)
        && header.trim_end().ends_with('|')
        && count_bars(last_row) == count_bars(header)
        && !chunk.head().contains('|')
}

/// Counts the bars that separate a row's cells. An escaped bar is part of a cell.
fn count_bars(row: &str) -> usize {
    row.replace("\\|", "").matches('|').count()
}

/// Whether both say the same, though a snapshot of the task may spell its JSON another way.
pub(super) fn same_parts(ours: &[Part], theirs: &[Part]) -> bool {
    let same_json = |ours: &Json, theirs: &Json| {
        ours == theirs || fingerprint(ours.text()) == fingerprint(theirs.text())
    };
    let same_part = |(ours, theirs): (&Part, &Part)| {
        let same_content = match (&ours.content, &theirs.content) {
            (Content::Data(ours), Content::Data(theirs)) => same_json(ours, theirs),
            (ours, theirs) => ours == theirs,
        };
        let same_metadata = match (&ours.metadata, &theirs.metadata) {
            (Some(ours), Some(theirs)) => same_json(ours, theirs),
            (ours, theirs) => ours == theirs,
        };
        same_content && same_metadata && ours.name == theirs.name
    };
    ours.len() == theirs.len() && ours.iter().zip(theirs).all(same_part)
}

/// The text of a message that has nothing else, as a token's has not.
pub(super) fn bare_text(parts: &[Part]) -> Option<&Rope> {
    match parts {
        [
            Part {
                content: Content::Text(text),
                metadata: None,
                ..
            },
        ] => Some(text),
        _ => None,
    }
}

pub(super) fn checksum(parts: &[Part]) -> u32 {
    let mut crc = flate2::Crc::new();
    for part in parts {
        match &part.content {
            Content::Text(text) => {
                for piece in text.pieces() {
                    crc.update(piece.as_bytes());
                }
            }
            Content::Data(json) => crc.update(json.text().as_bytes()),
            Content::File(FileContent::Bytes(bytes)) => crc.update(bytes),
            Content::File(FileContent::Link(url)) => crc.update(url.as_bytes()),
            Content::File(FileContent::Undecodable) => {}
        }
    }
    crc.sum()
}

/// What the tables in `parts` will cost in memory beyond their text.
pub(super) fn cells_weight(parts: &[Part]) -> usize {
    CELL_WEIGHT * parts.iter().map(estimate_cells).sum::<usize>()
}

/// Estimates the cells in a part by counting the marks that would separate them.
fn estimate_cells(part: &Part) -> usize {
    let count = |mark, bytes: &[u8]| memchr::memchr_iter(mark, bytes).count();
    match &part.content {
        Content::Text(text) => text
            .pieces()
            .map(|piece| count(b'|', piece.as_bytes()))
            .sum(),
        Content::Data(json) => count(b',', json.text().as_bytes()),
        Content::File(FileContent::Bytes(bytes)) => count(b',', bytes),
        Content::File(_) => 0,
    }
}
