//! Getting results and whole contexts out of askgrid.

pub mod report;
mod sheet;
pub mod turn;

use std::borrow::Cow;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, anyhow};
use itertools::Itertools;

use crate::artifact::QueryResult;
use crate::chart::svg;
use crate::table::{Cell, Table, is_plain};
use crate::text::{self, Align};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Csv,
    Tsv,
    Json,
    Markdown,
    Xlsx,
    Svg,
    VegaLite,
    Sql,
}

/// Whether text that a spreadsheet would run as a formula gets an apostrophe before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Formulas {
    Guarded,
    Raw,
}

impl Format {
    const EXTENSIONS: [(&str, Self); 8] = [
        (".csv", Self::Csv),
        (".tsv", Self::Tsv),
        (".xlsx", Self::Xlsx),
        (".md", Self::Markdown),
        (".svg", Self::Svg),
        (".vl.json", Self::VegaLite),
        (".json", Self::Json),
        (".sql", Self::Sql),
    ];

    pub fn of(path: &Path) -> anyhow::Result<Self> {
        by_extension(path, &Self::EXTENSIONS)
    }
}

fn by_extension<T: Copy>(path: &Path, formats: &[(&str, T)]) -> anyhow::Result<T> {
    let name = path.to_string_lossy().to_lowercase();
    let found = formats
        .iter()
        .find(|(extension, _)| name.ends_with(extension));
    found.map(|&(_, format)| format).with_context(|| {
        format!(
            "the name {} must end in one of {}",
            path.display(),
            formats.iter().map(|format| format.0).join(" ")
        )
    })
}

pub fn write(
    result: &QueryResult,
    format: Format,
    formulas: Formulas,
    out: &mut dyn Write,
) -> anyhow::Result<()> {
    let table = || {
        result
            .table
            .as_deref()
            .with_context(|| format!("{} has no table", result.name))
    };
    let chart = || {
        result
            .chart
            .as_deref()
            .with_context(|| format!("{} has no chart", result.name))
    };
    match format {
        Format::Csv => delimited(table()?, ',', formulas, true, out)?,
        Format::Tsv => delimited(table()?, '\t', formulas, true, out)?,
        Format::Json => json(table()?, out)?,
        Format::Markdown => markdown(table()?, usize::MAX, out)?,
        Format::Xlsx => out.write_all(&sheet::workbook(table()?, result)?)?,
        Format::Svg => out.write_all(
            svg::draw(chart()?)
                .map_err(|cause| anyhow!(cause))?
                .as_bytes(),
        )?,
        Format::VegaLite => writeln!(out, "{:#}", chart()?.standalone_spec())?,
        Format::Sql => writeln!(
            out,
            "{}",
            result
                .sql
                .as_deref()
                .with_context(|| format!("{} has no SQL", result.name))?
        )?,
    }
    Ok(())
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

/// Written by hand because null is an empty field and the empty string a quoted one, which `csv` cannot say.
pub fn delimited(
    table: &Table,
    separator: char,
    formulas: Formulas,
    with_header: bool,
    out: &mut dyn Write,
) -> std::io::Result<()> {
    let mut line = |cells: &mut dyn Iterator<Item = Cell<'_>>| {
        let field = |cell: Cell<'_>| {
            let is_text = matches!(cell, Cell::Text(_));
            let text = if is_text && formulas == Formulas::Guarded {
                guarded(cell.text())
            } else {
                cell.text().into()
            };
            // A semicolon is the separator of many locales' spreadsheets, so a formula could begin after one.
            let needs_quotes = text.contains([separator, '"', '\n', '\r', ';', '\t'])
                || (is_text && text.is_empty());
            if needs_quotes {
                format!("\"{}\"", text.replace('"', "\"\""))
            } else {
                text.into_owned()
            }
        };
        writeln!(
            out,
            "{}",
            cells.map(field).join(separator.encode_utf8(&mut [0; 4]))
        )
    };
    if with_header {
        line(&mut table.names().map(Cell::Text))?;
    }
    (0..table.len()).try_for_each(|row| line(&mut table.row(row)))
}

fn json(table: &Table, out: &mut dyn Write) -> anyhow::Result<()> {
    let keys: Vec<_> = table
        .unique_names()
        .iter()
        .map(serde_json::to_string)
        .try_collect()?;
    write!(out, "[")?;
    for row in 0..table.len() {
        let member =
            |(key, cell)| serde_json::to_string(&cell).map(|value| format!("{key}: {value}"));
        let members: Vec<_> = keys.iter().zip(table.row(row)).map(member).try_collect()?;
        write!(
            out,
            "{}\n  {{{}}}",
            if row == 0 { "" } else { "," },
            members.join(", ")
        )?;
    }
    Ok(writeln!(out, "\n]")?)
}

/// `text` as Markdown that shows exactly it, on one line.
fn literal(text: &str) -> String {
    let escape = |c: char| {
        "\\`*_[]<>|~&$"
            .contains(c)
            .then_some('\\')
            .into_iter()
            .chain([c])
    };
    text::block(text)
        .chars()
        .flat_map(escape)
        .collect::<String>()
        .replace('\n', "<br>")
}

fn markdown(table: &Table, most_rows: usize, out: &mut dyn Write) -> std::io::Result<()> {
    let rule = table.columns().iter().map(|column| {
        if column.align() == Align::Right {
            "---:"
        } else {
            "---"
        }
    });
    writeln!(
        out,
        "| {} |\n| {} |",
        table.names().map(literal).join(" | "),
        rule.format(" | ")
    )?;
    let cell = |cell: Cell<'_>| {
        if cell == Cell::Null {
            "*NULL*".into()
        } else {
            literal(cell.text())
        }
    };
    (0..table.len().min(most_rows))
        .try_for_each(|row| writeln!(out, "| {} |", table.row(row).map(cell).join(" | ")))
}
