//! Finding the table in a sheet as people lay it out: under a title, beside a margin, and
//! perhaps with a row of units under its header.

use itertools::Itertools;

use crate::table::cell::is_missing;
use crate::table::number::Spelling;
use crate::table::{DateStyle, Unit};
use crate::text;

/// How many rows that are not empty are looked at.
pub(super) const SAMPLE: usize = 60;

const UNITS: [&str; 42] = [
    "%",
    "pct",
    "percent",
    "#",
    "count",
    "unit",
    "units",
    "pcs",
    "qty",
    "mg",
    "g",
    "kg",
    "t",
    "lb",
    "lbs",
    "oz",
    "mm",
    "cm",
    "m",
    "km",
    "in",
    "ft",
    "mi",
    "ml",
    "l",
    "ms",
    "s",
    "sec",
    "min",
    "h",
    "hrs",
    "hours",
    "days",
    "years",
    "kw",
    "kwh",
    "mwh",
    "pa",
    "hpa",
    "ppm",
    "thousands",
    "millions",
];

/// A row of the sample, as its cells' texts.
pub(super) type Row = Vec<String>;

pub(super) struct Layout {
    pub names: Vec<String>,
    /// How many rows come before the first one of data.
    pub skipped_rows: usize,
    /// How many empty columns come before the first one of data.
    pub margin: usize,
    pub notes: Vec<String>,
}

impl Layout {
    /// For a margin that turns out to hold something, further down than the sample reaches.
    pub const MARGIN_NOTE: &str =
        "The first column has no name and is empty at the top, so it was left out.";

    /// `sample` holds the first rows that are not empty. Nothing if there are none.
    pub fn of(sample: &[Row]) -> Option<Self> {
        let header_at = find_header(sample);
        let header = sample.get(header_at)?;
        let below = &sample[header_at + 1..];

        // Spreadsheets pad a sheet's used range with columns that have no name and no values.
        let width = header.len()
            - header
                .iter()
                .rev()
                .take_while(|name| is_empty(name))
                .count();
        let is_unused = |&column: &usize| {
            let mut rows = sample[header_at..].iter();
            rows.all(|row| row.get(column).is_none_or(|cell| is_empty(cell)))
        };
        let margin = (0..width).take_while(is_unused).count();

        let mut layout = Self {
            names: header[margin..width].to_vec(),
            skipped_rows: header_at + 1,
            margin,
            notes: Vec::new(),
        };
        if let Some(title) = sample[..header_at].first() {
            let title = title.iter().filter(|cell| !is_empty(cell)).join(" ");
            layout.notes.push(format!(
                "Skipped {} above the header: “{}”.",
                text::count(header_at, "line"),
                text::clip(&title, 40)
            ));
        }
        let is_first_value =
            |&(column, name): &(usize, &String)| is_amount(name) && holds_data(below, column);
        if let Some((_, name)) = header.iter().enumerate().find(is_first_value) {
            layout.notes.push(format!(
                "The first row is taken for the header, though “{}” is a number. If it is data, \
                 add a row of names above it.",
                text::clip(name.trim(), 40)
            ));
        }
        if let [units, body @ ..] = below
            && is_row_of_units(units, body)
        {
            let named = header
                .iter()
                .zip(units)
                .filter(|(_, unit)| !is_missing(unit))
                .map(|(name, unit)| format!("{} in {}", name.trim(), unit.trim()))
                .join(", ");
            layout.skipped_rows += 1;
            layout.notes.push(format!(
                "Set aside the row of units under the header: {}.",
                text::clip(&named, 120)
            ));
        }
        Some(layout)
    }
}

fn is_empty(cell: &str) -> bool {
    cell.trim().is_empty()
}

fn filled(row: &Row) -> usize {
    row.iter().filter(|cell| !is_empty(cell)).count()
}

/// Whether a cell is a number or a date, which a header seldom holds. It can hold years.
fn is_data(cell: &str) -> bool {
    let cell = cell.trim();
    let is_year = cell
        .parse()
        .is_ok_and(|year: u16| (1900..=2100).contains(&year));
    !is_year && (Spelling::parse(cell).is_some() || DateStyle::ISO.parse(cell).is_some())
}

fn holds_data(rows: &[Row], column: usize) -> bool {
    let mut cells = rows
        .iter()
        .filter_map(|row| row.get(column))
        .filter(|cell| !is_missing(cell))
        .peekable();
    cells.peek().is_some() && cells.all(|cell| is_data(cell) || cell.trim().parse::<u16>().is_ok())
}

/// The first row that is about as full as the body's. Titles and notes above it are emptier.
fn find_header(sample: &[Row]) -> usize {
    let usual = sample
        .iter()
        .map(filled)
        .counts()
        .into_iter()
        .max_by_key(|&(cells, rows)| (rows, cells))
        .map_or(0, |(cells, _)| cells);
    let is_full = |row: &Row| {
        // A header may leave its first name out, as pandas does for an index.
        let has_unnamed_index = row.len() == usual && is_empty(&row[0]) && filled(row) + 1 == usual;
        filled(row) >= usual
            || has_unnamed_index
            || (filled(row) > 2 && filled(row) * 3 >= usual * 2)
    };
    let first_full = sample.iter().position(is_full).unwrap_or(0);

    // The rows may instead have more fields than their header, which then stands above them.
    let several_names = sample[..first_full].iter().rposition(|row| filled(row) > 1);
    let Some(short_header) = several_names.or(first_full.checked_sub(1)) else {
        return first_full;
    };
    let above = &sample[short_header];
    let row = &sample[first_full];
    let has_names_over_data = (0..row.len()).any(|column| {
        let is_name = !is_missing(&row[column]) && Spelling::parse(row[column].trim()).is_none();
        is_name && !is_data(&row[column]) && holds_data(&sample[first_full + 1..], column)
    });
    let could_be_names = !above
        .iter()
        .any(|cell| is_data(cell) || cell.trim_end().ends_with(':'));
    let is_first_of_data = if filled(above) > 1 {
        !has_names_over_data
    } else {
        // One word above a row of amounts names their first column, unless those are dates or years.
        !has_names_over_data && row.iter().any(|cell| is_amount(cell))
    };
    if could_be_names && is_first_of_data {
        short_header
    } else {
        first_full
    }
}

fn is_amount(cell: &str) -> bool {
    is_data(cell) && Spelling::parse(cell.trim()).is_some()
}

/// Whether `row` has only units or nothing over the columns of numbers in `body`.
fn is_row_of_units(row: &Row, body: &[Row]) -> bool {
    let (over_data, over_text): (Vec<usize>, Vec<usize>) =
        (0..row.len()).partition(|&column| holds_data(body, column));
    let words: Vec<&str> = over_data
        .iter()
        .map(|&column| row[column].trim())
        .filter(|cell| !is_missing(cell))
        .collect();
    if words.is_empty() || words.iter().any(|word| is_data(word) || word.len() > 20) {
        return false;
    }
    if words.iter().any(|word| word.parse::<u16>().is_ok()) {
        return false;
    }
    let has_no_label = !over_text.is_empty() && over_text.iter().all(|&at| is_missing(&row[at]));
    has_no_label || words.iter().any(|word| is_unit(word))
}

fn is_unit(word: &str) -> bool {
    let is_bracketed = word.starts_with(['(', '[']) && word.ends_with([')', ']']);
    let first = word.split(['/', ' ']).next().unwrap_or_default();
    is_bracketed
        || word.starts_with('°')
        || Unit::from_symbol(first) != Unit::Plain
        || UNITS.contains(&first.to_lowercase().as_str())
}
