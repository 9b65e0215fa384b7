//! A result as plain text, with its table's columns lined up.

use std::io::{self, Write};

use itertools::Itertools;

use crate::artifact::QueryResult;
use crate::compare::Summary;
use crate::table::{Cell, Column, Table};
use crate::text::{self, Align};

/// How many rows a terminal gets. A pipe gets all of them.
const MAX_TERMINAL_ROWS: usize = 40;
const MAX_COLUMN_WIDTH: usize = 48;

/// Writes the result's caption, table and notes.
pub fn write(result: &QueryResult, is_terminal: bool, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}", text::line(&result.caption()))?;
    if let Some(table) = &result.table {
        write_table(table, is_terminal, out)?;
        for remark in &table.notes {
            writeln!(out, "{}", text::line(remark))?;
        }
    }
    Ok(())
}

/// Writes what a comparison found, and under that its `changes` if there are any.
pub fn write_comparison(
    summary: &Summary,
    changes: &QueryResult,
    is_terminal: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    for line in [summary.title()].into_iter().chain(summary.lines()) {
        writeln!(out, "{}", text::line(&line))?;
    }
    if let Some(table) = changes.table.as_ref().filter(|table| !table.is_empty()) {
        writeln!(out)?;
        write_table(table, is_terminal, out)?;
        for remark in &table.notes {
            writeln!(out, "{}", text::line(remark))?;
        }
    }
    Ok(())
}

fn write_table(table: &Table, is_terminal: bool, out: &mut dyn Write) -> io::Result<()> {
    let rows = if is_terminal {
        table.len().min(MAX_TERMINAL_ROWS)
    } else {
        table.len()
    };
    let columns = table.columns().iter();
    let columns = columns.map(|column| PrintedColumn::new(column, rows, is_terminal));
    let columns = columns.collect_vec();

    write_line(&columns, PrintedColumn::header, out)?;
    let rule = |column: &PrintedColumn<'_>| "-".repeat(column.width);
    write_line(&columns, rule, out)?;
    for row in 0..rows {
        if is_terminal && row > 0 && table.is_total(row) {
            write_line(&columns, rule, out)?;
        }
        write_line(&columns, |column| column.cell(row), out)?;
    }
    if rows < table.len() {
        let rest = text::count(table.len() - rows, "more row");
        writeln!(out, "… and {rest}; a pipe or a file gets them all")?;
    }
    Ok(())
}

fn write_line<'a>(
    columns: &[PrintedColumn<'a>],
    text_of: impl Fn(&PrintedColumn<'a>) -> String,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut cells = columns.iter().map(|column| column.pad(text_of(column)));
    writeln!(out, "{}", cells.join("  ").trim_end())
}

/// A column as it is printed. A terminal gets cells as the screen shows them, and a pipe gets them
/// whole and exact.
struct PrintedColumn<'a> {
    column: &'a Column,
    is_terminal: bool,
    width: usize,
}

impl<'a> PrintedColumn<'a> {
    fn new(column: &'a Column, rows: usize, is_terminal: bool) -> Self {
        let mut printed = Self {
            column,
            is_terminal,
            width: 0,
        };
        let mut widest = text::width(&printed.header());
        for row in 0..rows {
            widest = widest.max(text::width(&printed.cell(row)));
        }
        printed.width = widest.min(MAX_COLUMN_WIDTH);
        printed
    }

    fn header(&self) -> String {
        self.safe_text(self.column.name())
    }

    fn cell(&self, row: usize) -> String {
        let cell = self.column.cell(row);
        if self.is_terminal || cell == Cell::Null {
            self.column.fitted(row, MAX_COLUMN_WIDTH)
        } else {
            self.safe_text(cell.text())
        }
    }

    fn safe_text(&self, text: &str) -> String {
        if self.is_terminal {
            text::clip(text, MAX_COLUMN_WIDTH)
        } else {
            text::line(text).into_owned()
        }
    }

    fn pad(&self, text: String) -> String {
        let padding = " ".repeat(self.width.saturating_sub(text::width(&text)));
        if self.column.align() == Align::Right {
            padding + &text
        } else {
            text + &padding
        }
    }
}
