//! Finding Markdown tables in prose, and reading them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::infer::Source;
use super::{Builder, Cell, Table};
use crate::text::markup::{self, plain_text};
use crate::text::{self, Rope};

/// The byte ranges of the tables in `prose`, leaving out those inside code fences.
pub fn locate(prose: &Rope) -> Vec<Range<usize>> {
    let mut locator = Locator::default();
    for piece in prose.pieces() {
        for fragment in fragments(piece) {
            locator.add(fragment);
        }
    }
    locator.end_line();
    locator.tables
}

#[derive(Clone, Copy, Default)]
struct Line {
    start: usize,
    has_bar: bool,
    is_rule: bool,
}

#[derive(Default)]
struct Locator {
    tables: Vec<Range<usize>>,
    above: Line,
    /// A line longer than a piece of the rope comes in several fragments.
    unfinished: Option<Line>,
    offset: usize,
    in_fence: bool,
}

impl Locator {
    fn add(&mut self, fragment: &str) {
        let mut line = match self.unfinished {
            Some(line) => line,
            None => {
                self.in_fence ^= text::is_fence(fragment);
                Line {
                    start: self.offset,
                    has_bar: false,
                    is_rule: text::is_table_rule(fragment),
                }
            }
        };
        line.has_bar |= !self.in_fence && fragment.bytes().any(|byte| byte == b'|');
        self.unfinished = Some(line);
        self.offset += fragment.len();
        if fragment.ends_with('\n') {
            self.end_line();
        }
    }

    fn end_line(&mut self) {
        let Some(line) = self.unfinished.take() else {
            return;
        };
        match self.tables.last_mut() {
            Some(table) if table.end == line.start && line.has_bar => table.end = self.offset,
            _ if line.is_rule && self.above.has_bar => {
                self.tables.push(self.above.start..self.offset);
            }
            _ => {}
        }
        self.above = line;
    }
}

/// The lines of `piece` with their line breaks. The last may go on in the next piece.
fn fragments(piece: &str) -> impl Iterator<Item = &str> {
    let ends = memchr::memchr_iter(b'\n', piece.as_bytes()).map(|at| at + 1);
    let unfinished = (!piece.ends_with('\n')).then_some(piece.len());
    let mut start = 0;
    ends.chain(unfinished).map(move |end| {
        let fragment = &piece[start..end];
        start = end;
        fragment
    })
}

impl Table {
    /// Reads the part of `prose` that [`locate`] found to be a table, with no copy of the whole.
    pub fn from_markdown(prose: &Rope, table: Range<usize>) -> Self {
        let pieces = prose.slice(table);
        let has_markup = pieces.iter().any(|piece| markup::may_have_markup(piece));
        let mut lines = whole_lines(&pieces);
        let header = lines.next().unwrap_or_default();
        let mut builder = Builder::new(cells(&header).map(plain_text));
        for line in lines.skip(1) {
            if has_markup && markup::may_have_markup(&line) {
                let texts: Vec<Cow<'_, str>> = cells(&line).map(plain_text).collect();
                builder.push(texts.iter().map(|text| Cell::Text(text)));
            } else {
                builder.push(cells(&line).map(Cell::Text));
            }
        }
        builder.finish_from(Source::Text)
    }
}

fn whole_lines(pieces: &[Arc<str>]) -> impl Iterator<Item = Cow<'_, str>> {
    let mut fragments = pieces.iter().flat_map(|piece| fragments(piece));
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

/// The cells of a row, with their markup still in them.
fn cells(line: &str) -> impl Iterator<Item = &str> {
    let line = line.trim_ascii();
    let mut rest = line.strip_prefix('|').unwrap_or(line);
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let end = cell_end(rest.as_bytes());
        let cell = rest[..end].trim_ascii();
        rest = rest.get(end + 1..).unwrap_or_default();
        Some(cell)
    })
}

/// Where the next bar is that no backslash escapes.
#[inline]
fn cell_end(bytes: &[u8]) -> usize {
    let mut end = 0;
    while let Some(&byte) = bytes.get(end) {
        match byte {
            b'|' => break,
            b'\\' if matches!(bytes.get(end + 1), Some(b'|' | b'\\')) => end += 2,
            _ => end += 1,
        }
    }
    end
}
