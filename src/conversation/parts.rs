//! What the fold needs to know of parts: which continue each other, whether they have changed, and what they weigh.

use crate::a2a::{Content, FileContent, Part};
use crate::text;

/// About what a table's cell costs in memory while the table is read again.
const CELL_WEIGHT: usize = 32;

/// Adds `next` to `last` if it is one more chunk of the same text. A table or a fenced block is a part of its own.
pub(super) fn extend(last: &mut Part, next: &Part) -> bool {
    let same_kind = (next.metadata.is_none() || next.metadata == last.metadata)
        && (next.media_type.is_empty() || next.media_type == last.media_type);
    match (&mut last.content, &next.content) {
        (Content::Text(text), Content::Text(more)) if same_kind => {
            let (first, second) = more.head().split_once('\n').unwrap_or_default();
            let opens_table =
                first.starts_with('|') && second.lines().next().is_some_and(text::is_table_rule);
            if opens_table
                || text::fenced(more.head()).is_some()
                || ends_fenced_part(text)
                || leaves_table(text, more)
            {
                return false;
            }
            text.append(more);
            true
        }
        _ => false,
    }
}

fn ends_fenced_part(text: &text::Rope) -> bool {
    text.head().starts_with("```") && text::fenced(text.head()).is_some()
}

/// Whether `text` is a table whose last row is whole, and `more` would run on in that row's line.
fn leaves_table(text: &text::Rope, more: &text::Rope) -> bool {
    let last = text.pieces().next_back().unwrap_or_default();
    if !last.ends_with('|') || more.head().chars().next().is_none_or(char::is_whitespace) {
        return false;
    }
    let (mut lines, row) = (
        text.head().trim_start().lines(),
        last.rsplit('\n').next().unwrap_or_default(),
    );
    let (header, rule) = (
        lines.next().unwrap_or_default(),
        lines.next().unwrap_or_default(),
    );
    let bars = |line: &str| line.replace("\\|", "").matches('|').count();
    text::is_table_rule(rule)
        && header.trim_end().ends_with('|')
        && bars(row) == bars(header)
        && !more.head().contains('|')
}

pub(super) fn checksum(parts: &[Part]) -> u32 {
    let mut crc = flate2::Crc::new();
    for part in parts {
        match &part.content {
            Content::Text(text) => text.pieces().for_each(|piece| crc.update(piece.as_bytes())),
            Content::Data(json) => crc.update(json.text().as_bytes()),
            Content::File(FileContent::Bytes(bytes)) => crc.update(bytes),
            Content::File(FileContent::Link(url)) => crc.update(url.as_bytes()),
            Content::File(FileContent::Undecodable) => {}
        }
    }
    crc.sum()
}

/// What the tables in `parts` will cost beyond their text, going by the marks that separate cells.
pub(super) fn cells_weight(parts: &[Part]) -> usize {
    let count = |mark, bytes: &[u8]| memchr::memchr_iter(mark, bytes).count();
    let cells = |part: &Part| match &part.content {
        Content::Text(text) => text
            .pieces()
            .map(|piece| count(b'|', piece.as_bytes()))
            .sum(),
        Content::Data(json) => count(b',', json.text().as_bytes()),
        Content::File(FileContent::Bytes(bytes)) => count(b',', bytes),
        Content::File(_) => 0,
    };
    CELL_WEIGHT * parts.iter().map(cells).sum::<usize>()
}
