//! The answers that no agent takes part in: a query over a context's tables, and a loaded file.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use anyhow::anyhow;
use itertools::Itertools;

use super::Turn;
use crate::a2a::Json;
use crate::conversation::{LocalResult, Record};
use crate::sandbox::SqlError;
use crate::table::read::{FileFormat, LoadOptions};
use crate::table::sql::QueryError;
use crate::table::{self, Table};
use crate::text;

/// How many tables an error names.
const MAX_LISTED: usize = 30;

/// A result's names in SQL: its own, which the newest of that name has, and one with its turn's number.
pub fn names(result_name: &str, turn_index: usize) -> [String; 2] {
    [
        result_name.to_owned(),
        format!("{result_name}_t{}", turn_index + 1),
    ]
}

/// Runs `sql` over the tables of `turns`, until it ends or `should_stop` says so.
pub fn query(
    turns: impl Iterator<Item = Turn>,
    sql: &str,
    should_stop: impl FnMut() -> bool + Send + 'static,
) -> anyhow::Result<Record> {
    let mut tables = Tables::default();
    for (index, turn) in turns.enumerate() {
        for result in turn.results() {
            let Some(table) = &result.table else { continue };
            if table.columns().is_empty() {
                continue;
            }
            tables.available.push(result.name.clone());
            for name in names(&result.name, index) {
                if text::mentions(sql, &name) {
                    let name = name.to_ascii_lowercase();
                    tables.named.insert(name, table.clone());
                }
            }
        }
    }
    run_query(&tables, sql, should_stop).map(Record::from)
}

/// What a query can read.
#[derive(Default)]
pub(crate) struct Tables {
    /// The tables that the query mentions, each under its name there in lower case.
    pub named: BTreeMap<String, Arc<Table>>,
    /// The names of all the context's tables, the oldest first.
    pub available: Vec<String>,
}

pub(crate) fn run_query(
    Tables { named, available }: &Tables,
    sql: &str,
    should_stop: impl FnMut() -> bool + Send + 'static,
) -> anyhow::Result<LocalResult> {
    match table::sql::run(sql, named, should_stop) {
        Ok(json) => Ok(LocalResult::Query {
            sql: sql.to_owned(),
            table: serde_json::from_str::<Json>(&json)?,
        }),
        Err(cause @ QueryError::Sql(SqlError::NoSuchTable(_))) if available.is_empty() => {
            Err(anyhow!("{cause}. This context has no tables yet."))
        }
        Err(cause @ QueryError::Sql(SqlError::NoSuchTable(_))) => {
            let names = available.iter().rev().unique().take(MAX_LISTED).join(", ");
            Err(anyhow!("{cause}. This context has {names}."))
        }
        Err(cause) => Err(cause.into()),
    }
}

/// The record of a file loaded as a table. It holds the file's own bytes.
pub fn file(name: &str, bytes: &[u8]) -> anyhow::Result<Record> {
    let (result, _) = load_file(name, bytes.into(), LoadOptions::default())?;
    Ok(result.into())
}

/// Returns the table too, which had to be read to see that the file is one.
pub(crate) fn load_file(
    name: &str,
    bytes: Arc<[u8]>,
    options: LoadOptions,
) -> anyhow::Result<(LocalResult, Table)> {
    let table = read_file(name, &bytes, &options)?;
    let result = LocalResult::File {
        name: name.to_owned(),
        media_type: FileFormat::of(name).media_type().to_owned(),
        bytes,
        encoding: options.encoding,
        sheet: options.sheet,
    };
    Ok((result, table))
}

pub(crate) fn read_file(name: &str, bytes: &[u8], options: &LoadOptions) -> anyhow::Result<Table> {
    let table = FileFormat::of(name).read(bytes, options);
    table.map_err(|cause| anyhow!("{name} cannot be read as a table: {cause}."))
}

/// What follows `/load`: a path, and then perhaps `--sheet NAME` and `--encoding NAME`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct LoadRequest {
    pub path: String,
    pub options: LoadOptions,
}

impl LoadRequest {
    /// Keeps only the option that a file of this kind has use for.
    pub fn new(path: String, mut options: LoadOptions) -> Self {
        match FileFormat::of(&path) {
            FileFormat::Workbook | FileFormat::OtherSpreadsheet => options.encoding = None,
            FileFormat::Delimited | FileFormat::Json | FileFormat::JsonLines => {
                options.sheet = None
            }
            FileFormat::Parquet => options = LoadOptions::default(),
        }
        Self { path, options }
    }

    /// Whether it is for a kind of file that has an encoding.
    pub fn is_for_text(&self) -> bool {
        matches!(
            FileFormat::of(&self.path),
            FileFormat::Delimited | FileFormat::Json | FileFormat::JsonLines
        )
    }

    /// Whether it is for a workbook, and does not say which sheet.
    pub fn lacks_sheet(&self) -> bool {
        FileFormat::of(&self.path) == FileFormat::Workbook && self.options.sheet.is_none()
    }

    /// A path and a sheet's name can both hold spaces, so each runs up to the next option.
    pub fn parse(typed: &str) -> Self {
        let mut request = Self::default();
        let mut rest = typed.trim();
        loop {
            let last_option = ["sheet", "encoding"]
                .into_iter()
                .filter_map(|name| Some((rest.rfind(&format!(" --{name}"))?, name)))
                .max();
            let Some((at, name)) = last_option else { break };
            let Some(value) = rest[at + 3 + name.len()..].strip_prefix([' ', '=']) else {
                break;
            };
            let value = Some(value.trim().trim_matches(['"', '\'']).to_owned());
            if name == "sheet" {
                request.options.sheet = value;
            } else {
                request.options.encoding = value;
            }
            rest = rest[..at].trim_end();
        }
        rest.clone_into(&mut request.path);
        request
    }
}

impl fmt::Display for LoadRequest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.path)?;
        if let Some(sheet) = &self.options.sheet {
            write!(formatter, " --sheet {sheet}")?;
        }
        if let Some(encoding) = &self.options.encoding {
            write!(formatter, " --encoding {encoding}")?;
        }
        Ok(())
    }
}
