//! A context as a Jupyter notebook, in which each result is a pandas data frame.

use std::io::Write;

use itertools::Itertools;
use serde_json::{Value, json};

use super::{Section, sections};
use crate::artifact::{QueryResult, Turn};
use crate::export::literal;
use crate::table::{Cell, Column, DateStyle, Kind, Table, fits_float};
use crate::text;

const IMPORTS: &str = "import json\nfrom decimal import Decimal\n\nimport pandas as pd";

pub(super) fn write(title: &str, turns: &[Turn], out: &mut dyn Write) -> anyhow::Result<()> {
    let prose =
        |source: String| json!({ "cell_type": "markdown", "metadata": {}, "source": source });
    let code = |source: String| {
        let mut cell =
            json!({ "cell_type": "code", "metadata": {}, "execution_count": null, "outputs": [] });
        cell["source"] = source.into();
        cell
    };
    let mut cells = vec![prose(format!("# {}", literal(title))), code(IMPORTS.into())];
    let mut variables = Vec::new();
    for section in sections(turns) {
        cells.push(prose(section.markdown()));
        let Section::Result(QueryResult {
            name,
            table: Some(table),
            ..
        }) = section
        else {
            continue;
        };
        let base = format!(
            "df_{}",
            text::identifier(name).replace(|c: char| !c.is_ascii(), "x")
        );
        let earlier = variables.iter().filter(|known| **known == base).count();
        let variable = if earlier == 0 {
            base.clone()
        } else {
            format!("{base}__{}", earlier + 1)
        };
        variables.push(base);
        cells.push(code(frame(&variable, table)?));
    }
    let kernel = json!({ "name": "python3", "display_name": "Python 3", "language": "python" });
    let notebook = json!({ "nbformat": 4, "nbformat_minor": 4, "metadata": { "kernelspec": kernel }, "cells": cells });
    Ok(writeln!(out, "{notebook:#}")?)
}

fn frame(variable: &str, table: &Table) -> serde_json::Result<String> {
    let (rows, names) = (
        python(json!(serde_json::to_string(&table.rows())?)),
        table.unique_names(),
    );
    let types = names
        .iter()
        .zip(table.columns())
        .filter_map(|(name, column)| Some((name, dtype(column)?)));
    let (columns, types) = (python(json!(names)), python(types.collect()));
    let mut source = format!(
        "{variable} = pd.DataFrame(json.loads({rows}, parse_float=Decimal), columns={columns}, dtype=object)\n\
         {variable} = {variable}.astype({types})\n"
    );
    for (name, _) in names
        .iter()
        .zip(table.columns())
        .filter(|(_, column)| has_plain_dates(column))
    {
        let series = format!("{variable}[{}]", python(json!(name)));
        source += &format!("{series} = pd.to_datetime({series}, format=\"ISO8601\")\n");
    }
    Ok(source + variable)
}

/// JSON's strings are Python's too, so an agent's text never becomes code.
/// IPython also ends a line at three characters that JSON leaves as they are.
fn python(strings: Value) -> String {
    strings
        .to_string()
        .replace('\u{85}', "\\u0085")
        .replace('\u{2028}', "\\u2028")
        .replace('\u{2029}', "\\u2029")
}

/// The type that fits all of a column. Left to guess, pandas rounds a long id when its column has a null.
fn dtype(column: &Column) -> Option<&'static str> {
    let types = column
        .cells()
        .filter(|cell| *cell != Cell::Null)
        .map(|cell| match cell {
            Cell::Number(digits) if digits.parse::<i64>().is_ok() => "Int64",
            Cell::Number(digits) if digits.contains(['.', 'e', 'E']) && fits_float(digits) => {
                "Float64"
            }
            Cell::Boolean(_) => "boolean",
            Cell::Text(_) => "string",
            _ => "object",
        });
    match types.unique().sorted().collect_vec()[..] {
        [only] => Some(only),
        ["Float64", "Int64"]
            if column
                .cells()
                .all(|cell| cell == Cell::Null || fits_float(cell.text())) =>
        {
            Some("Float64")
        }
        _ => None,
    }
}

/// Whether pandas can hold every one of a column's dates as it is.
fn has_plain_dates(column: &Column) -> bool {
    let is_plain = |text: &str| {
        let is_iso = text
            .bytes()
            .all(|byte| byte.is_ascii_digit() || b"-:.T ".contains(&byte));
        is_iso
            && !DateStyle::has_zone(text)
            && ("1678".."2262").contains(&text)
            && DateStyle::ISO.parse(text).is_some()
    };
    column.kind() == Kind::Date(DateStyle::ISO)
        && column
            .cells()
            .all(|cell| cell.text().is_empty() || is_plain(cell.text()))
}
