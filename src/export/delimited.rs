//! A table as CSV or TSV, in which no cell can run as a formula.

use std::borrow::Cow;
use std::io::{self, Write};

use crate::table::{Cell, Table, is_plain};

/// Without it, Excel takes a CSV file for text in the computer's old local encoding.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Whether text that a spreadsheet would run as a formula gets an apostrophe before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Formulas {
    Guarded,
    Raw,
}

/// How CSV and TSV are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CsvOptions {
    pub formulas: Formulas,
    pub byte_order_mark: bool,
}

impl Default for CsvOptions {
    fn default() -> Self {
        Self {
            formulas: Formulas::Guarded,
            byte_order_mark: false,
        }
    }
}

impl CsvOptions {
    pub fn write_delimited(
        self,
        table: &Table,
        separator: char,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        if self.byte_order_mark {
            out.write_all(BYTE_ORDER_MARK)?;
        }
        delimited(table, separator, self.formulas, true, out)
    }
}

/// `text` as a spreadsheet will show it and not run it. A negative number is left a number.
pub fn guarded(text: &str) -> Cow<'_, str> {
    let could_run =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if could_run && !is_plain(text) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// Null is an empty field and the empty string a quoted one, which the `csv` crate cannot say.
pub fn delimited(
    table: &Table,
    separator: char,
    formulas: Formulas,
    with_header: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut writer = Writer {
        separator,
        formulas,
        line: String::new(),
    };
    if with_header {
        writer.write_row(table.names().map(Cell::Text), out)?;
    }
    for row in 0..table.len() {
        writer.write_row(table.row(row), out)?;
    }
    Ok(())
}

struct Writer {
    separator: char,
    formulas: Formulas,
    line: String,
}

impl Writer {
    fn write_row<'a>(
        &mut self,
        cells: impl Iterator<Item = Cell<'a>>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        self.line.clear();
        for (index, cell) in cells.enumerate() {
            if index > 0 {
                self.line.push(self.separator);
            }
            self.push_field(cell);
        }
        self.line.push('\n');
        out.write_all(self.line.as_bytes())
    }

    fn push_field(&mut self, cell: Cell<'_>) {
        let text = match (cell, self.formulas) {
            (Cell::Text(text), Formulas::Guarded) => guarded(text),
            _ => cell.text().into(),
        };
        // Many locales' spreadsheets part fields at a semicolon, so a formula could begin after one.
        let needs_quotes =
            cell == Cell::Text("") || text.contains([self.separator, '"', '\n', '\r', ';', '\t']);
        if needs_quotes {
            self.line.push('"');
            self.line.push_str(&text.replace('"', "\"\""));
            self.line.push('"');
        } else {
            self.line.push_str(&text);
        }
    }
}
