//! Reading tables from the formats in which agents send them and users keep them.

mod bigquery;
mod delimited;
mod job_rows;
mod json;
mod layout;
mod parquet;
mod workbook;

use std::borrow::Cow;

pub(crate) use delimited::delimited;
pub(crate) use job_rows::{JobRows, WireRow};
pub(crate) use json::{JsonTable, content_block, json_lines};

use super::builder::{MAX_CELLS, MAX_COLUMNS};
pub(crate) use super::infer::Source;
use super::{Builder, Table};
use crate::limits::{self, Limit};
use crate::panics;

const INCONSISTENT: &str = "its parts do not fit together";

/// Why a file or a text is no table. Each message follows "it cannot be read as a table:".
#[derive(Debug, thiserror::Error)]
pub(crate) enum ReadError {
    #[error("it holds no rows")]
    NoRows,
    #[error("it is not valid JSON")]
    NotJson,
    #[error("it is no array of objects")]
    NotJsonRows,
    #[error("no line of it is a JSON object")]
    NotJsonLines,
    #[error(
        "it is not UTF-8 text. Name its encoding, as in --encoding windows-1252, or save it from \
         the spreadsheet as “CSV UTF-8”"
    )]
    NotUtf8,
    #[error("it is not text in {0}. Name another with --encoding")]
    WrongEncoding(&'static str),
    #[error(
        "“{0}” is no known encoding. The usual ones for --encoding are windows-1252, shift_jis and gbk"
    )]
    UnknownEncoding(String),
    #[error("it is protected by a password; save a copy without one")]
    Password,
    #[error("it is in a format that askgrid does not read; save it as .xlsx or “CSV UTF-8”")]
    OtherSpreadsheet,
    #[error("it is a damaged workbook ({0}); save it again as .xlsx or “CSV UTF-8”")]
    DamagedWorkbook(String),
    #[error("it has no sheet “{wanted}”, only {}", .sheets.join(", "))]
    NoSheet { wanted: String, sheets: Vec<String> },
    #[error("it is damaged, or is not Parquet ({0})")]
    DamagedParquet(String),
    #[error("its column {column} has the Parquet type {name}, which askgrid does not read")]
    ParquetType { column: String, name: String },
    #[error("it is compressed with {0}; write it with Snappy, Zstandard, gzip or LZ4")]
    ParquetCompression(String),
    #[error("unpacked, it is {0}")]
    TooLarge(#[from] Limit),
    #[error("it has more than {} million cells or {MAX_COLUMNS} columns", MAX_CELLS / 1_000_000)]
    TooManyCells,
}

/// What the user says about a file of theirs, besides its name.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Deserialize)]
pub(crate) struct LoadOptions {
    /// A label of the WHATWG Encoding Standard. Without one the file is UTF-8.
    pub encoding: Option<String>,
    /// A sheet's name, or its number from 1. Without one it is the first that has rows.
    pub sheet: Option<String>,
}

/// The kinds of file that a user can load.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileFormat {
    Delimited,
    Json,
    JsonLines,
    Workbook,
    OtherSpreadsheet,
    Parquet,
}

impl FileFormat {
    pub fn of(file_name: &str) -> Self {
        let extension = file_name.rsplit('.').next().unwrap_or_default();
        match extension.to_ascii_lowercase().as_str() {
            "json" => Self::Json,
            "jsonl" | "ndjson" => Self::JsonLines,
            "xlsx" | "xlsm" => Self::Workbook,
            "xls" | "xlsb" | "ods" | "numbers" => Self::OtherSpreadsheet,
            "parquet" | "pq" => Self::Parquet,
            _ => Self::Delimited,
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Delimited => "text/csv",
            Self::Json => "application/json",
            Self::JsonLines => "application/jsonl",
            Self::Workbook => "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
            Self::OtherSpreadsheet => "application/octet-stream",
            Self::Parquet => "application/vnd.apache.parquet",
        }
    }

    /// The format of a file that was saved with [`Self::media_type`].
    pub fn from_media_type(media_type: &str) -> Self {
        [Self::Json, Self::JsonLines, Self::Workbook, Self::Parquet]
            .into_iter()
            .find(|format| format.media_type() == media_type)
            .unwrap_or(Self::Delimited)
    }

    /// Reads a file of the user's.
    pub fn read(self, bytes: &[u8], options: &LoadOptions) -> Result<Table, ReadError> {
        let text = || decode(bytes, options.encoding.as_deref());
        match self {
            Self::Delimited => delimited(&text()?, Source::UserFile),
            Self::Json => Table::from_json(&text()?).ok_or(ReadError::NotJsonRows),
            Self::JsonLines => json_lines(&text()?),
            Self::Workbook => panics::contain(|| workbook::read(bytes, options.sheet.as_deref()))
                .unwrap_or_else(|| Err(ReadError::DamagedWorkbook(INCONSISTENT.into()))),
            Self::OtherSpreadsheet => Err(ReadError::OtherSpreadsheet),
            Self::Parquet => panics::contain(|| parquet::read(bytes))
                .unwrap_or_else(|| Err(ReadError::DamagedParquet(INCONSISTENT.into()))),
        }
    }
}

/// The sheets of a workbook that are not hidden, or none if it cannot be read.
pub(crate) fn sheet_names(bytes: &[u8]) -> Vec<String> {
    let names = panics::contain(|| workbook::sheet_names(bytes));
    names.and_then(Result::ok).unwrap_or_default()
}

fn decode<'a>(bytes: &'a [u8], label: Option<&str>) -> Result<Cow<'a, str>, ReadError> {
    let encoding = match label {
        Some(label) => encoding_rs::Encoding::for_label_no_replacement(label.as_bytes())
            .ok_or_else(|| ReadError::UnknownEncoding(label.to_owned()))?,
        None => encoding_rs::UTF_8,
    };
    let (text, _, had_errors) = encoding.decode(bytes);
    if !had_errors && !text.contains('\0') {
        Ok(text)
    } else if label.is_some() {
        Err(ReadError::WrongEncoding(encoding.name()))
    } else {
        Err(ReadError::NotUtf8)
    }
}

/// A compressed file can be small and still hold more than fits the memory.
fn check_size(builder: &Builder) -> Result<(), ReadError> {
    if builder.is_full() {
        return Err(ReadError::TooManyCells);
    }
    Ok(limits::UNPACKED.check(builder.size())?)
}
