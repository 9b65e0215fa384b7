//! The commands that add one turn to a context.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::{Delivery, Target};
use crate::conversation::ContextId;
use crate::settings::ByteCount;

#[derive(Args)]
pub struct Ask {
    /// The question, or - to read it from stdin
    pub question: String,
    #[command(flatten)]
    pub target: Target,
    /// Send a file, a URL as a link, or data:FILE as JSON data; repeatable
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub attach: Vec<String>,
    /// Wait for the whole answer in one response
    #[arg(long)]
    pub no_stream: bool,
    /// Keep the context's history here, but begin anew on the server
    #[arg(long, requires = "context")]
    pub fresh: bool,
    /// Keep nothing of this turn
    #[arg(long)]
    pub no_save: bool,
    #[command(flatten)]
    pub delivery: Delivery,
}

#[derive(Args)]
pub struct Sql {
    /// One SELECT, or - to read it from stdin
    #[arg(required_unless_present = "load", allow_hyphen_values = true)]
    pub query: Option<String>,
    /// The context whose tables to query
    #[arg(long, short, value_name = "ID", required_unless_present = "load")]
    pub context: Option<ContextId>,
    /// First add a CSV, TSV, JSON, .xlsx or Parquet file as a table named after it; repeatable
    #[arg(long, value_name = "FILE")]
    pub load: Vec<PathBuf>,
    /// The sheet of a loaded workbook, by its name or number; by default, the first with rows
    #[arg(long, value_name = "NAME", requires = "load")]
    pub sheet: Option<String>,
    /// The encoding of a loaded text file, such as windows-1252; by default, UTF-8
    #[arg(long, value_name = "NAME", requires = "load")]
    pub encoding: Option<String>,
    /// Keep nothing of the query or the loaded files
    #[arg(long)]
    pub no_save: bool,
    #[command(flatten)]
    pub delivery: Delivery,
}

#[derive(Args)]
pub struct Fetch {
    /// The context with the answer
    #[arg(long, short, value_name = "ID")]
    pub context: ContextId,
    /// The answer's turn, counted from 1; by default, the last that names a job
    #[arg(long, value_name = "N")]
    pub turn: Option<usize>,
    /// Which of that turn's results, by its name or number; by default, the last that is cut
    #[arg(long, value_name = "NAME", requires = "turn")]
    pub result: Option<String>,
    #[command(flatten)]
    pub delivery: Delivery,
}

#[derive(Args)]
pub struct BigQuery {
    /// One SELECT, or - to read it from stdin
    #[arg(allow_hyphen_values = true)]
    pub query: String,
    /// The context to save the result in, whose agent's Google credentials are used
    #[arg(long, short, value_name = "ID")]
    pub context: ContextId,
    /// Only print the bytes that it would read and the kind of statement, as JSON
    #[arg(long, conflicts_with = "output")]
    pub dry_run: bool,
    /// The most that it may bill, such as 500MB or 2TB; by default, `google.max_bytes` or 10GB
    #[arg(long, value_name = "SIZE")]
    pub max_bytes: Option<ByteCount>,
    #[command(flatten)]
    pub delivery: Delivery,
}
