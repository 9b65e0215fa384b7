//! The commands that ask again and compare.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;

use super::{AgentFlags, PrintFormat, TextOrJson};
use crate::compare::Tolerance;
use crate::conversation::ContextId;
use crate::routine::{Against, Plan};
use crate::workspace::comparing;

#[derive(Args)]
pub struct Again {
    /// The context that holds the question, and gets the new turn
    #[arg(long, short, value_name = "ID")]
    pub context: ContextId,
    /// The turn to ask again, counted from 1; by default, the last that went to an agent
    #[arg(long, value_name = "N")]
    pub turn: Option<NonZeroUsize>,
    /// Ask this agent instead; the context then goes on with it
    #[arg(long, short)]
    pub agent: Option<String>,
    /// For a follow-up, first ask the questions that led up to it
    #[arg(long)]
    pub replay: bool,
    /// Count numbers as the same within this much, such as 0.01 or 0.5%
    #[arg(long)]
    pub tolerance: Option<Tolerance>,
    /// What to print
    #[arg(long, short, value_enum, default_value_t, ignore_case = true)]
    pub format: TextOrJson,
    #[command(flatten)]
    pub flags: AgentFlags,
}

#[derive(Args)]
pub struct Compare {
    #[command(flatten)]
    pub request: comparing::Request,
    /// What to print
    #[arg(long, short, value_enum, default_value_t, ignore_case = true)]
    pub format: PrintFormat,
    /// Also write the changes to a .csv, .tsv, .xlsx, .json, .md or .parquet file
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
pub struct Run {
    /// A .toml routine, or a .txt file with a question on each line
    pub file: PathBuf,
    /// Give a parameter its value; repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
    /// Ask this agent in place of the routine's; repeatable, to compare agents
    #[arg(long, short)]
    pub agent: Vec<String>,
    /// Ask each question this many times, and say how often the answers agree
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1000))]
    pub repeat: u16,
    /// How many questions to ask at once
    #[arg(long, value_name = "N", default_value_t = Plan::DEFAULT_JOBS, value_parser = clap::value_parser!(u8).range(1..=32))]
    pub jobs: u8,
    /// Compare each answer with that of the last run, or of the run with this id
    #[arg(long, value_name = "last|ID")]
    pub against: Option<Against>,
    /// Write the run as a .html, .md, .ipynb, .xlsx or .json report; repeatable
    #[arg(long, short, value_name = "FILE")]
    pub output: Vec<PathBuf>,
    /// Write the verdicts as JUnit XML, for CI
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// What to print
    #[arg(long, short, value_enum, default_value_t, ignore_case = true)]
    pub format: TextOrJson,
    /// Keep nothing of this run but its reports
    #[arg(long)]
    pub no_save: bool,
    #[command(flatten)]
    pub flags: AgentFlags,
}

fn assignment(typed: &str) -> Result<(String, String), &'static str> {
    let (name, value) = typed.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}
