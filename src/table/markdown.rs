//! Finding Markdown tables in prose, and reading them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::infer::Source;
use super::{Builder, Cell, Table};
use crate::text::markup::{self, plain_text};
use crate::text::{self, Rope};
use crate::threads;

/// The names, and the rule under them.
const HEADER_LINES: usize = 2;
/// This many pieces are about a megabyte.
const MIN_HALVED_PIECES: usize = 256;

/// The byte ranges of the tables in `prose`, leaving out those inside code fences.
pub fn locate(prose: &Rope) -> Vec<Range<usize>> {
    let mut locator = Locator::default();
    for piece in prose.pieces() {
        locator.add_piece(piece);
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
    fn add_piece(&mut self, piece: &str) {
        if let Some(table) = self.tables.last_mut()
            && table.end == self.offset
            && is_all_rows(piece)
        {
            self.offset += piece.len();
            table.end = self.offset;
            return;
        }
        for fragment in fragments(piece) {
            self.add(fragment);
        }
    }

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

/// Whether `piece` is whole lines that each begin with a bar. It looks at every byte, which the
/// compiler does many at a time, and so is quicker than finding the lines.
fn is_all_rows(piece: &str) -> bool {
    let bytes = piece.as_bytes();
    let pairs = bytes.iter().zip(bytes.get(1..).unwrap_or_default());
    piece.starts_with('|')
        && piece.ends_with('\n')
        && pairs.fold(true, |is_all, (&byte, &next)| {
            is_all & ((byte != b'\n') | (next == b'|'))
        })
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
        let header = whole_lines(&pieces).next().unwrap_or_default();
        let mut builder = Builder::new(cells(&header).map(plain_text));
        let Some((earlier, later)) = halves(&pieces) else {
            push_rows(&mut builder, &pieces, HEADER_LINES);
            return builder.finish_from(Source::Text);
        };

        let mut later_builder = builder.for_later_rows();
        let halves = [
            (&mut builder, earlier, HEADER_LINES),
            (&mut later_builder, later, 0),
        ];
        threads::share(
            threads::READING_THREADS,
            halves.into_iter(),
            |(builder, pieces, skipped)| {
                push_rows(builder, pieces, skipped);
            },
        );
        if !builder.append(later_builder) {
            push_rows(&mut builder, later, 0);
        }
        builder.finish_from(Source::Text)
    }
}

type Pieces = [Arc<str>];

/// Cuts a long table between two of its rows, so that two threads can read it.
fn halves(pieces: &Pieces) -> Option<(&Pieces, &Pieces)> {
    if pieces.len() < MIN_HALVED_PIECES {
        return None;
    }
    let cut = (pieces.len() / 2..pieces.len()).find(|&cut| pieces[cut - 1].ends_with('\n'))?;
    let (earlier, later) = pieces.split_at(cut);
    let has_header = whole_lines(earlier).nth(HEADER_LINES).is_some();
    has_header.then_some((earlier, later))
}

fn push_rows(builder: &mut Builder, pieces: &Pieces, skipped_lines: usize) {
    let has_markup = pieces.iter().any(|piece| markup::may_have_markup(piece));
    for line in whole_lines(pieces).skip(skipped_lines) {
        if has_markup && markup::may_have_markup(&line) {
            let texts: Vec<Cow<'_, str>> = cells(&line).map(plain_text).collect();
            builder.push(texts.iter().map(|text| Cell::Text(text)));
        } else {
            builder.push(cells(&line).map(Cell::Text));
        }
    }
}

fn whole_lines(pieces: &Pieces) -> impl Iterator<Item = Cow<'_, str>> {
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

#[cfg(test)]
mod tests {
    use super::*;

    /// A table that is long enough to be halved, with `odd_line` in place of one row.
    fn long_table(odd_row: usize, odd_line: &str) -> String {
        let mut text = String::from("| id | words |\n|---|---|\n");
        for row in 0..12_000 {
            if row == odd_row {
                text += odd_line;
            } else {
                text += &format!("| {row} | {} |\n", "word ".repeat(20));
            }
        }
        text
    }

    #[test]
    fn a_table_that_is_read_in_halves_is_the_same_as_one_read_row_by_row() {
        let very_long = format!("| 1 | {} |\n", "long ".repeat(50_000));
        let odd_lines = [
            "| 1 |\n",
            "| 1 | 2 | 3 |\n",
            "| **1** | a\\|b |\n",
            &very_long,
        ];
        for (odd_row, odd_line) in itertools::iproduct!([5, 6_000, 11_999], odd_lines) {
            let prose = Rope::from(long_table(odd_row, odd_line).as_str());
            let pieces = prose.slice(0..usize::MAX);
            assert!(halves(&pieces).is_some());
            let mut builder = Builder::new(["id", "words"]);
            push_rows(&mut builder, &pieces, HEADER_LINES);
            let expected = builder.finish_from(Source::Text);

            let table = Table::from_markdown(&prose, 0..usize::MAX);
            assert_eq!(table.len(), 12_000);
            assert_eq!(table.notes, expected.notes);
            assert_eq!(table.columns().len(), expected.columns().len());
            for (ours, theirs) in table.columns().iter().zip(expected.columns()) {
                assert!(ours.cells().eq(theirs.cells()), "row {odd_row}");
            }
        }
    }

    #[test]
    fn a_long_table_ends_at_its_first_line_with_no_bar() {
        for odd_line in ["\n", "So far.\n", "```|\n"] {
            let text = long_table(7_000, odd_line);
            let end = text.find("| 7001 |").unwrap() - odd_line.len();
            let tables = locate(&Rope::from(text.as_str()));
            assert_eq!(
                (tables.len(), tables[0].clone()),
                (1, 0..end),
                "{odd_line:?}"
            );
        }
    }
}
