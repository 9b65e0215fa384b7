//! Tables and plain text as Markdown that shows exactly them.

use std::io::{self, Write};

use itertools::Itertools;

use crate::table::{Cell, Column, Table};
use crate::text::{self, Align};

/// `text` as Markdown that shows exactly it, on one line.
pub(crate) fn literal(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text::block(text).chars() {
        match c {
            '\n' => escaped.push_str("<br>"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '$' => {
                escaped.push('\\');
                escaped.push(c);
            }
            _ => escaped.push(c),
        }
    }
    escaped
}

/// Every row with every digit, for an export of the data.
pub(super) fn exact_table(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    write_table(table, 0..table.len(), out, |column, row| {
        literal(column.cell(row).text())
    })
}

/// These rows as the grid shows them, with totals in bold, for a report.
pub(super) fn rounded_table(
    table: &Table,
    rows: impl Iterator<Item = usize>,
    out: &mut dyn Write,
) -> io::Result<()> {
    write_table(table, rows, out, |column, row| {
        let text = literal(&column.rounded(row));
        if table.is_total(row) && !text.trim().is_empty() {
            format!("**{}**", text.trim())
        } else {
            text
        }
    })
}

fn write_table(
    table: &Table,
    rows: impl Iterator<Item = usize>,
    out: &mut dyn Write,
    spell: impl Fn(&Column, usize) -> String,
) -> io::Result<()> {
    let rule = table.columns().iter().map(|column| match column.align() {
        Align::Right => "---:",
        Align::Left => "---",
    });
    writeln!(out, "| {} |", table.names().map(literal).format(" | "))?;
    writeln!(out, "| {} |", rule.format(" | "))?;
    for row in rows {
        let cells = table.columns().iter().map(|column| match column.cell(row) {
            Cell::Null if table.is_total(row) => String::new(),
            Cell::Null => "*NULL*".to_owned(),
            _ => spell(column, row),
        });
        writeln!(out, "| {} |", cells.format(" | "))?;
    }
    Ok(())
}
