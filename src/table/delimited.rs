//! Reading CSV and its relatives as people and spreadsheets save them.

use csv::{ReaderBuilder, StringRecord};
use itertools::Itertools;

use super::{Builder, Cell, Table, is_plain};
use crate::text;

/// Records looked at to find the separator and the header.
const SAMPLE: usize = 60;

impl Table {
    /// Reads a file with any usual separator, skipping empty rows and a title above the header.
    pub fn from_delimited(text: &str) -> Result<Self, String> {
        let text = text::fenced(text).map_or(text, |(_, body)| body);
        let declared = text
            .strip_prefix("sep=")
            .and_then(|rest| rest.split_once('\n'));
        let (separator, text) = match declared {
            Some((separator, rest)) => (separator.bytes().next().unwrap_or(b','), rest),
            None => (separator(text), text),
        };
        let sample: Vec<_> = records(text, separator).take(SAMPLE).collect();
        let above = header_place(&sample);
        let mut records = records(text, separator).skip(above);
        let header = records.next().ok_or("it holds no rows")?;

        // Spreadsheets pad a sheet's used range with columns that have no name and no values.
        let width = header.len()
            - header
                .iter()
                .rev()
                .take_while(|name| name.is_empty())
                .count();
        let is_margin = |at: &usize| {
            sample[above..]
                .iter()
                .all(|record| record.get(*at).is_none_or(str::is_empty))
        };
        let margin = (0..width)
            .take_while(is_margin)
            .count()
            .min(usize::from(sample.len() < SAMPLE) * width);
        let mut builder = Builder::new(header.iter().take(width).skip(margin));
        for record in records {
            let padding = (width..record.len())
                .rev()
                .take_while(|&at| record[at].is_empty())
                .count();
            builder.push(
                record
                    .iter()
                    .take(record.len() - padding)
                    .skip(margin)
                    .map(Cell::Text),
            );
        }
        let mut table = builder.finish_text();
        if let Some(title) = sample[..above].first() {
            let title = text::clip(&title.iter().filter(|cell| !cell.is_empty()).join(" "), 40);
            table.notes.push(format!(
                "Skipped {} above the header: “{title}”.",
                text::count(above, "line")
            ));
        }
        if memchr::memchr_iter(b'"', text.as_bytes()).count() % 2 == 1 {
            table.notes.push(
                "A quotation mark is never closed, so some rows may have run together.".into(),
            );
        }
        Ok(table)
    }
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let reader = ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    // Neither error of the reader can occur: the input is in memory and is UTF-8.
    reader
        .into_records()
        .flatten()
        .filter(|record| !record.as_slice().trim().is_empty())
}

/// The separator that cuts the most lines into the same number of fields. A tie goes against the comma,
/// which may be a decimal mark.
fn separator(text: &str) -> u8 {
    let score = |separator: &u8| {
        let widths = records(text, *separator)
            .take(SAMPLE)
            .map(|record| record.len())
            .filter(|&width| width > 1)
            .counts();
        widths
            .into_iter()
            .map(|(width, lines)| (lines, *separator != b',', width))
            .max()
    };
    let lines = records(text, b'\n').take(SAMPLE).count();
    let is_usual = |separator: &u8| score(separator).is_some_and(|(cut, ..)| cut * 3 >= lines);
    b",|;\t"
        .iter()
        .copied()
        .filter(is_usual)
        .max_by_key(score)
        .unwrap_or(b',')
}

/// The first record that is about as full as the body's. Titles and notes above it are emptier.
fn header_place(sample: &[StringRecord]) -> usize {
    let filled =
        |record: &StringRecord| record.iter().filter(|cell| !cell.trim().is_empty()).count();
    let usual = sample
        .iter()
        .map(filled)
        .counts()
        .into_iter()
        .max_by_key(|&(cells, lines)| (lines, cells));
    let usual = usual.map_or(0, |(cells, _)| cells);
    // A header may leave its first name out, as pandas does for an index.
    let is_header = |record: &StringRecord| {
        let unnamed_index =
            record.get(0) == Some("") && record.len() == usual && filled(record) + 1 == usual;
        filled(record) >= usual
            || unnamed_index
            || (filled(record) > 2 && filled(record) * 3 >= usual * 2)
    };
    let place = sample.iter().position(is_header).unwrap_or(0);
    // Amounts under fewer names are the rows of a ragged table, not a header under a title. A header can hold years.
    let has_amount =
        |record: &StringRecord| record.iter().any(|cell| is_plain(cell) && cell.len() != 4);
    let names = sample[..place]
        .iter()
        .rposition(|record| filled(record) > 1 && !has_amount(record));
    names
        .filter(|_| has_amount(&sample[place]))
        .unwrap_or(place)
}
