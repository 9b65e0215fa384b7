//! A context as a Jupyter notebook, in which each result is a pandas data frame.

use std::collections::HashMap;
use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::{Front, Item, Section, markdown};
use crate::chart::{Chart, png};
use crate::export::markdown::literal;
use crate::table::{Cell, Column, DateStyle, Kind, Table, fits_float};
use crate::text;

const IMPORTS: &str = "import json\nfrom decimal import Decimal\n\nimport pandas as pd";

pub(super) fn write(
    front: &Front,
    items: impl Iterator<Item = Item>,
    out: &mut dyn Write,
) -> anyhow::Result<()> {
    let mut cells = vec![prose_cell(&markdown::opening(front)), code_cell(IMPORTS)];
    let mut uses: HashMap<String, usize> = HashMap::new();
    let mut methods = Vec::new();
    for item in items {
        for section in item.sections() {
            cells.push(prose_cell(&markdown::of_section(&section, front)));
            let Section::Result(result) = section else {
                continue;
            };
            methods.extend(markdown::appendix_entry(result, front));
            cells.extend(result.chart.as_deref().and_then(chart_cell));
            let Some(table) = &result.table else { continue };
            let name = text::identifier(&result.name).replace(|c: char| !c.is_ascii(), "x");
            let count = uses.entry(name.clone()).or_default();
            *count += 1;
            let variable = match count {
                1 => format!("df_{name}"),
                _ => format!("df_{name}__{count}"),
            };
            for note in &table.notes {
                cells.push(prose_cell(&literal(note)));
            }
            cells.push(code_cell(&frame(&variable, &table.to_values())?));
        }
    }
    cells.extend(markdown::appendix(&methods).as_deref().map(prose_cell));
    let kernel = json!({ "name": "python3", "display_name": "Python 3", "language": "python" });
    let notebook = json!({
        "nbformat": 4,
        "nbformat_minor": 4,
        "metadata": { "kernelspec": kernel },
        "cells": cells,
    });
    Ok(writeln!(out, "{notebook:#}")?)
}

fn prose_cell(source: &str) -> Json {
    json!({ "cell_type": "markdown", "metadata": {}, "source": source })
}

/// The picture is attached to its cell, so the notebook needs no library to show it.
fn chart_cell(chart: &Chart) -> Option<Json> {
    let mut cell = prose_cell("![A chart of the table below](attachment:chart.png)");
    cell["attachments"] =
        json!({ "chart.png": { "image/png": STANDARD.encode(png::draw(chart).ok()?) } });
    Some(cell)
}

fn code_cell(source: &str) -> Json {
    json!({
        "cell_type": "code",
        "metadata": {},
        "execution_count": null,
        "outputs": [],
        "source": source,
    })
}

fn frame(variable: &str, table: &Table) -> serde_json::Result<String> {
    let names = table.unique_names();
    let named_columns = || names.iter().zip(table.columns());
    let rows = python(json!(serde_json::to_string(&table.rows())?));
    let columns = python(json!(names));
    let types = named_columns().filter_map(|(name, column)| Some((name, dtype(column)?)));
    let types = python(types.collect());
    let mut source = format!(
        "{variable} = pd.DataFrame(json.loads({rows}, parse_float=Decimal), \
         columns={columns}, dtype=object)\n\
         {variable} = {variable}.astype({types})\n"
    );
    for (name, column) in named_columns() {
        if has_plain_dates(column) {
            let series = format!("{variable}[{}]", python(json!(name)));
            source += &format!("{series} = pd.to_datetime({series}, format=\"ISO8601\")\n");
        }
    }
    Ok(source + variable)
}

/// JSON's strings are Python's too, so an agent's text never becomes code.
/// IPython also ends a line at three characters that JSON leaves as they are.
fn python(strings: Json) -> String {
    strings
        .to_string()
        .replace('\u{85}', "\\u0085")
        .replace('\u{2028}', "\\u2028")
        .replace('\u{2029}', "\\u2029")
}

/// The type that fits all of a column. Left to guess, pandas rounds a long id beside a null.
fn dtype(column: &Column) -> Option<&'static str> {
    let filled = || column.cells().filter(|cell| *cell != Cell::Null);
    let types = filled().map(|cell| match cell {
        Cell::Number(digits) if digits.parse::<i64>().is_ok() => "Int64",
        Cell::Number(digits) if digits.contains(['.', 'e', 'E']) && fits_float(digits) => "Float64",
        Cell::Boolean(_) => "boolean",
        Cell::Text(_) => "string",
        _ => "object",
    });
    match types.unique().sorted().collect_vec()[..] {
        [only] => Some(only),
        ["Float64", "Int64"] if filled().all(|cell| fits_float(cell.text())) => Some("Float64"),
        _ => None,
    }
}

/// Whether pandas can hold every one of a column's dates as it is.
fn has_plain_dates(column: &Column) -> bool {
    let is_plain = |text: &str| {
        let is_iso = text
            .bytes()
            .all(|byte| byte.is_ascii_digit() || b"-:.T ".contains(&byte));
        let is_in_range = ("1678".."2262").contains(&text);
        is_iso && is_in_range && !DateStyle::has_zone(text) && DateStyle::ISO.parse(text).is_some()
    };
    column.kind() == Kind::Date(DateStyle::ISO)
        && column
            .cells()
            .all(|cell| cell.text().is_empty() || is_plain(cell.text()))
}
