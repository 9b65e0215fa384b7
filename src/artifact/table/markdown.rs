//! Finding Markdown tables in prose, and reading them.

use std::borrow::Cow;
use std::ops::Range;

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
    let mut fragments = prose.pieces().flat_map(|piece| piece.split_inclusive('\n')).peekable();
    // A line longer than a piece of the rope comes in several fragments.
    while let Some(fragment) = fragments.next() {
        let mut current = line.take().unwrap_or_else(|| {
            in_fence ^= text::is_fence(fragment);
            Line { start: offset, has_bar: false, is_rule: text::is_table_rule(fragment) }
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
    /// Reads text that [`locate`] found to be a table.
    pub fn from_markdown(markdown: &str) -> Self {
        let mut lines = markdown.lines();
        let mut builder = Builder::new(cells(lines.next().unwrap_or_default()));
        let mut row = Vec::new();
        for line in lines.skip(1) {
            row.clear();
            row.extend(cells(line));
            builder.push(row.iter().map(|cell| Cell::Text(cell)));
        }
        builder.finish_text()
    }
}

fn cells(line: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let line = line.trim_ascii();
    let mut rest = line.strip_prefix('|').unwrap_or(line);
    std::iter::from_fn(move || {
        let (bytes, mut end, mut has_escape) = (rest.as_bytes(), 0, false);
        while end < bytes.len() && bytes[end] != b'|' {
            let escapes = bytes[end] == b'\\' && bytes.get(end + 1).is_some_and(u8::is_ascii_punctuation);
            has_escape |= escapes;
            end += 1 + usize::from(escapes);
        }
        let cell = rest[..end].trim_ascii();
        rest = rest.get(end + 1..).unwrap_or_default();
        (!bytes.is_empty()).then(|| if has_escape { unescape(cell).into() } else { cell.into() })
    })
}

fn unescape(cell: &str) -> String {
    let mut chars = cell.chars().peekable();
    let next = || chars.next().map(|c| chars.next_if(|next| c == '\\' && next.is_ascii_punctuation()).unwrap_or(c));
    std::iter::from_fn(next).collect()
}
