//! Reading CSV and its relatives as people and spreadsheets save them.

use csv::{Reader, ReaderBuilder, StringRecord};
use itertools::Itertools;

use super::layout::{Layout, Row, SAMPLE};
use super::{ReadError, Source};
use crate::table::{Builder, Cell, Table};
use crate::text;

/// Reads text with any usual separator, skipping empty rows and a title above the header.
pub(crate) fn delimited(text: &str, source: Source) -> Result<Table, ReadError> {
    let text = text::fenced(text).map_or(text, |(_, body)| body);
    let declared = text
        .strip_prefix("sep=")
        .and_then(|rest| rest.split_once('\n'));
    let (separator, text) = match declared {
        Some((separator, rest)) => (separator.bytes().next().unwrap_or(b','), rest),
        None => (find_separator(text), text),
    };
    let layout = Layout::of(&sample(text, separator)).ok_or(ReadError::NoRows)?;

    let is_user_file = source == Source::UserFile;
    let mut builder = Builder::new(layout.names.iter().map(|name| tidy(name, source)));
    let mut has_text_in_margin = false;
    let mut records = Records::new(text, separator);
    for _ in 0..layout.skipped_rows {
        records.next();
    }
    while let Some(record) = records.next() {
        if is_user_file && record.iter().all(|cell| matches!(cell.trim(), "" | "-")) {
            continue;
        }
        if is_user_file && builder.is_full() {
            return Err(ReadError::TooManyCells);
        }
        // Empty fields past the header's end are padding, and not a ragged row.
        let mut end = record.len();
        while end > layout.margin + layout.names.len() && record[end - 1].is_empty() {
            end -= 1;
        }
        has_text_in_margin |= record
            .iter()
            .take(layout.margin)
            .any(|cell| !cell.trim().is_empty());
        let cells = record.iter().take(end).skip(layout.margin);
        builder.push(cells.map(|cell| Cell::Text(tidy(cell, source))));
    }

    let mut table = builder.finish_from(source);
    table.notes.splice(..0, layout.notes);
    if has_text_in_margin {
        table.notes.push(Layout::MARGIN_NOTE.into());
    }
    if memchr::memchr_iter(b'"', text.as_bytes()).count() % 2 == 1 {
        let note = "A quotation mark is never closed, so some rows may have run together.";
        table.notes.push(note.into());
    }
    Ok(table)
}

/// People type spaces around a separator, and mean nothing by them.
fn tidy(cell: &str, source: Source) -> &str {
    if source == Source::UserFile {
        cell.trim()
    } else {
        cell
    }
}

/// The records that are not empty, read into one buffer.
struct Records<'a> {
    reader: Reader<&'a [u8]>,
    record: StringRecord,
}

impl<'a> Records<'a> {
    fn new(text: &'a str, separator: u8) -> Self {
        let reader = ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        Self {
            reader,
            record: StringRecord::new(),
        }
    }

    fn next(&mut self) -> Option<&StringRecord> {
        // Neither error of the reader can occur: the input is in memory and is UTF-8.
        while self.reader.read_record(&mut self.record).ok()? {
            if !self.record.as_slice().trim().is_empty() {
                return Some(&self.record);
            }
        }
        None
    }
}

fn sample(text: &str, separator: u8) -> Vec<Row> {
    let mut records = Records::new(text, separator);
    let mut rows = Vec::new();
    while rows.len() < SAMPLE
        && let Some(record) = records.next()
    {
        rows.push(record.iter().map(str::to_owned).collect());
    }
    rows
}

/// The separator that cuts the most lines into the same number of fields. A tie goes against
/// the comma, which may be a decimal mark.
fn find_separator(text: &str) -> u8 {
    // With the wrong separator, a quotation mark can make one record of all the rest.
    const MAX_BYTES: usize = 1 << 20;

    let text = &text[..text.floor_char_boundary(MAX_BYTES)];
    let lines = sample(text, b'\0').len();
    let mut best = None;
    for separator in *b",|;\t" {
        let widths = sample(text, separator).iter().map(Vec::len).counts();
        let scores = widths
            .into_iter()
            .filter(|&(width, cut)| width > 1 && cut * 3 >= lines)
            .map(|(width, cut)| ((cut, separator != b',', width), separator));
        best = best.max(scores.max());
    }
    best.map_or(b',', |(_, separator)| separator)
}
