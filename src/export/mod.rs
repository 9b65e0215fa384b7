//! Getting results and whole contexts out of askgrid.

pub(crate) mod clipboard;
mod delimited;
mod markdown;
mod parquet;
pub mod report;
pub mod turn;
mod workbook;

use std::io::Write;
use std::path::Path;

use anyhow::{Context, anyhow};
pub(crate) use delimited::CsvOptions;
pub use delimited::{Formulas, delimited, guarded};
use itertools::Itertools;
pub(crate) use markdown::literal;

use crate::artifact::QueryResult;
use crate::chart::{Chart, png, svg};
use crate::table::Table;

/// The formats of the released library. A new one goes into [`FORMATS`] and not here.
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

/// The part of a result that a format holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Table,
    Chart,
    Sql,
}

/// A kind of file that a result can be written to.
pub(crate) struct Exporter {
    extension: &'static str,
    pub holds: Part,
    released: Option<Format>,
    write: fn(&QueryResult, CsvOptions, &mut dyn Write) -> anyhow::Result<()>,
}

/// Every format for a result. `.vl.json` stands before `.json`, since the first match wins.
const FORMATS: &[Exporter] = &[
    Exporter {
        extension: ".csv",
        holds: Part::Table,
        released: Some(Format::Csv),
        write: |result, options, out| Ok(options.write_delimited(table_of(result)?, ',', out)?),
    },
    Exporter {
        extension: ".tsv",
        holds: Part::Table,
        released: Some(Format::Tsv),
        write: |result, options, out| Ok(options.write_delimited(table_of(result)?, '\t', out)?),
    },
    Exporter {
        extension: ".xlsx",
        holds: Part::Table,
        released: Some(Format::Xlsx),
        write: |result, _, out| Ok(out.write_all(&workbook::bytes(table_of(result)?, result)?)?),
    },
    Exporter {
        extension: ".parquet",
        holds: Part::Table,
        released: None,
        write: |result, _, out| parquet::write(table_of(result)?, result, out),
    },
    Exporter {
        extension: ".md",
        holds: Part::Table,
        released: Some(Format::Markdown),
        write: |result, _, out| Ok(markdown::exact_table(table_of(result)?, out)?),
    },
    Exporter {
        extension: ".svg",
        holds: Part::Chart,
        released: Some(Format::Svg),
        write: write_svg,
    },
    Exporter {
        extension: ".png",
        holds: Part::Chart,
        released: None,
        write: |result, _, out| Ok(out.write_all(&png::draw(chart_of(result)?)?)?),
    },
    Exporter {
        extension: ".vl.json",
        holds: Part::Chart,
        released: Some(Format::VegaLite),
        write: write_spec,
    },
    Exporter {
        extension: ".json",
        holds: Part::Table,
        released: Some(Format::Json),
        write: write_json,
    },
    Exporter {
        extension: ".sql",
        holds: Part::Sql,
        released: Some(Format::Sql),
        write: write_sql,
    },
];

impl Exporter {
    /// The format that a file's name asks for.
    pub fn of(path: &Path) -> anyhow::Result<&'static Self> {
        by_extension(
            path,
            FORMATS.iter().map(|format| (format.extension, format)),
        )
    }

    pub fn write(
        &self,
        result: &QueryResult,
        options: CsvOptions,
        out: &mut dyn Write,
    ) -> anyhow::Result<()> {
        (self.write)(result, options, out)
    }
}

impl Part {
    pub fn name(self) -> &'static str {
        match self {
            Self::Table => "table",
            Self::Chart => "chart",
            Self::Sql => "SQL",
        }
    }

    pub fn is_in(self, result: &QueryResult) -> bool {
        match self {
            Self::Table => result.table.is_some(),
            Self::Chart => result.chart.is_some(),
            Self::Sql => result.sql.is_some(),
        }
    }

    fn missing_from(self, result: &QueryResult) -> anyhow::Error {
        anyhow!("{} has no {}", result.name, self.name())
    }
}

impl Format {
    pub fn of(path: &Path) -> anyhow::Result<Self> {
        let released = FORMATS
            .iter()
            .filter_map(|format| Some((format.extension, format.released?)));
        by_extension(path, released)
    }
}

pub fn write(
    result: &QueryResult,
    format: Format,
    formulas: Formulas,
    out: &mut dyn Write,
) -> anyhow::Result<()> {
    let exporter = FORMATS
        .iter()
        .find(|exporter| exporter.released == Some(format))
        .with_context(|| format!("there is no exporter for {format:?}"))?;
    let options = CsvOptions {
        formulas,
        byte_order_mark: false,
    };
    exporter.write(result, options, out)
}

fn by_extension<T>(
    path: &Path,
    formats: impl Iterator<Item = (&'static str, T)> + Clone,
) -> anyhow::Result<T> {
    let name = path.to_string_lossy().to_lowercase();
    match formats
        .clone()
        .find(|(extension, _)| name.ends_with(extension))
    {
        Some((_, format)) => Ok(format),
        None => Err(anyhow!(
            "the name {} must end in one of {}",
            path.display(),
            formats.map(|(extension, _)| extension).join(" ")
        )),
    }
}

fn table_of(result: &QueryResult) -> anyhow::Result<&Table> {
    let table = result.table.as_deref();
    table.ok_or_else(|| Part::Table.missing_from(result))
}

fn chart_of(result: &QueryResult) -> anyhow::Result<&Chart> {
    let chart = result.chart.as_deref();
    chart.ok_or_else(|| Part::Chart.missing_from(result))
}

fn write_json(result: &QueryResult, _: CsvOptions, out: &mut dyn Write) -> anyhow::Result<()> {
    let table = table_of(result)?;
    let keys: Vec<String> = table
        .unique_names()
        .iter()
        .map(serde_json::to_string)
        .try_collect()?;
    write!(out, "[")?;
    for row in 0..table.len() {
        write!(out, "{}\n  {{", if row == 0 { "" } else { "," })?;
        for (index, (key, cell)) in keys.iter().zip(table.row(row)).enumerate() {
            write!(out, "{}{key}: ", if index == 0 { "" } else { ", " })?;
            serde_json::to_writer(&mut *out, &cell)?;
        }
        write!(out, "}}")?;
    }
    Ok(writeln!(out, "\n]")?)
}

fn write_svg(result: &QueryResult, _: CsvOptions, out: &mut dyn Write) -> anyhow::Result<()> {
    let chart = chart_of(result)?;
    let picture = svg::draw(chart).map_err(|cause| anyhow!(cause))?;
    Ok(out.write_all(picture.as_bytes())?)
}

fn write_spec(result: &QueryResult, _: CsvOptions, out: &mut dyn Write) -> anyhow::Result<()> {
    let chart = chart_of(result)?;
    if chart.is_too_large() {
        // What makes it so is its rows, which are therefore inside it already.
        return Ok(writeln!(out, "{}", chart.spec.text())?);
    }
    Ok(writeln!(out, "{:#}", chart.standalone_spec())?)
}

fn write_sql(result: &QueryResult, _: CsvOptions, out: &mut dyn Write) -> anyhow::Result<()> {
    let sql = result
        .sql
        .as_deref()
        .ok_or_else(|| Part::Sql.missing_from(result))?;
    Ok(writeln!(out, "{sql}")?)
}
