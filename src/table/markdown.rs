//! Finding Markdown tables in prose, and reading them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::{Builder, Cell, Table};
use crate::text::{self, Rope};

/// The byte ranges of the tables in `prose`, leaving out those inside code fences.
pub fn locate(prose: &Rope) -> Vec<Range<usize>> {
    #[derive(Clone, Copy, Default)]
    struct Line {
        start: usize,
        has_bar: bool,
        is_rule: bool,
    }
    let mut tables: Vec<Range<usize>> = Vec::new();
    let (mut above, mut line) = (Line::default(), None::<Line>);
    let (mut offset, mut in_fence) = (0, false);
    let mut fragments = prose
        .pieces()
        .flat_map(|piece| piece.split_inclusive('\n'))
        .peekable();
    // A line longer than a piece of the rope comes in several fragments.
    while let Some(fragment) = fragments.next() {
        let mut current = line.take().unwrap_or_else(|| {
            in_fence ^= text::is_fence(fragment);
            Line {
                start: offset,
                has_bar: false,
                is_rule: text::is_table_rule(fragment),
            }
        });
        current.has_bar |= !in_fence && fragment.contains('|');
        offset += fragment.len();
        if !fragment.ends_with('\n') && fragments.peek().is_some() {
            line = Some(current);
            continue;
        }
        match tables.last_mut() {
            Some(table) if table.end == current.start && current.has_bar => table.end = offset,
            _ if current.is_rule && above.has_bar => tables.push(above.start..offset),
            _ => {}
        }
        above = current;
    }
    tables
}

impl Table {
    /// Reads the part of `prose` that [`locate`] found to be a table, with no copy of the whole.
    pub fn from_markdown(prose: &Rope, table: Range<usize>) -> Self {
        let pieces = prose.slice(table);
        let mut lines = whole_lines(&pieces);
        let mut builder = Builder::new(cells(&lines.next().unwrap_or_default()).map(unescape));
        for line in lines.skip(1) {
            if line.contains('\\') {
                builder.push(
                    cells(&line)
                        .map(unescape)
                        .collect::<Vec<_>>()
                        .iter()
                        .map(|cell| Cell::Text(cell)),
                );
            } else {
                builder.push(cells(&line).map(Cell::Text));
            }
        }
        builder.finish_text()
    }
}

fn whole_lines(pieces: &[Arc<str>]) -> impl Iterator<Item = Cow<'_, str>> {
    let mut fragments = pieces.iter().flat_map(|piece| piece.split_inclusive('\n'));
    std::iter::from_fn(move || {
        let mut line = Cow::from(fragments.next()?);
        while !line.ends_with('\n')
            && let Some(more) = fragments.next()
        {
            line += more;
        }
        Some(line)
    })
}

/// The cells of a row, with their escapes still in them.
fn cells(line: &str) -> impl Iterator<Item = &str> {
    let line = line.trim_ascii();
    let mut rest = line.strip_prefix('|').unwrap_or(line);
    std::iter::from_fn(move || {
        let (bytes, mut end) = (rest.as_bytes(), 0);
        while end < bytes.len() && bytes[end] != b'|' {
            end += 1 + usize::from(
                bytes[end] == b'\\' && matches!(bytes.get(end + 1), Some(b'|' | b'\\')),
            );
        }
        let cell = rest[..end].trim_ascii();
        rest = rest.get(end + 1..).unwrap_or_default();
        (!bytes.is_empty()).then_some(cell)
    })
}

fn unescape(cell: &str) -> Cow<'_, str> {
    if !cell.contains('\\') {
        return cell.into();
    }
    let mut chars = cell.chars().peekable();
    let next = || {
        chars.next().map(|c| {
            chars
                .next_if(|next| c == '\\' && next.is_ascii_punctuation())
                .unwrap_or(c)
        })
    };
    std::iter::from_fn(next).collect()
}
