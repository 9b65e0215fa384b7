//! Every command, and the flags that several share. Here and in the files beside this one, the doc
//! comments are the text of `--help`.

mod agents;
mod contexts;
mod examples;
mod repeating;
mod turns;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

pub use self::agents::Agents;
pub use self::contexts::{Contexts, Delete, Filter};
pub use self::repeating::{Again, Compare, Run};
pub use self::turns::{Ask, BigQuery, Fetch, Sql};
use crate::conversation::ContextId;
use crate::settings::Auth;

/// Chat with data agents, and get back tables, charts and SQL. With no command, opens the screen.
#[derive(Parser)]
#[command(name = "askgrid", version, after_help = examples::ASKGRID)]
pub struct Arguments {
    #[command(flatten)]
    pub target: Target,
    /// Append a log of calls and their outcomes to this file; it holds no secrets
    #[arg(long, global = true, value_name = "FILE", display_order = 100)]
    pub debug_log: Option<PathBuf>,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Ask one question and print the answer
    #[command(after_help = examples::ASK)]
    Ask(Ask),
    /// Query the tables of a context on this machine, with SQLite
    #[command(after_help = examples::SQL)]
    Sql(Sql),
    /// Ask a question again in a fresh conversation, and compare the answers
    Again(Again),
    /// Say how two results or files differ, in their values and in their SQL
    #[command(after_help = examples::COMPARE)]
    Compare(Compare),
    /// Ask the questions of a routine, and check the answers
    #[command(after_help = examples::RUN)]
    Run(Run),
    /// Read all rows of an answer's BigQuery job, with no new query
    Fetch(Fetch),
    /// Run a SELECT of your own on BigQuery, after a dry run and under a cap
    #[command(name = "bigquery")]
    BigQuery(BigQuery),
    /// Show who an agent is and what it can do
    Card {
        #[command(flatten)]
        target: Target,
        /// Print the card as the agent sent it
        #[arg(long)]
        json: bool,
    },
    /// List, read, find and share saved contexts
    #[command(subcommand)]
    Contexts(Contexts),
    /// Find, save and sign in to agents
    #[command(subcommand)]
    Agents(Agents),
    /// Check the settings, the store and an agent, and say how to mend what fails
    Doctor(Target),
    /// Print every key of the screen, with its name in the settings
    Keys,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Args, Default, PartialEq)]
pub struct Target {
    /// `demo`, a saved agent's name, a Google resource name, an agent's URL, or a card's URL or
    /// file
    #[arg(long, short)]
    pub agent: Option<String>,
    /// Go on in this context, which remembers its agent and that agent's flags
    #[arg(long, short, value_name = "ID")]
    pub context: Option<ContextId>,
    #[command(flatten)]
    pub flags: AgentFlags,
}

#[derive(Args, Clone, Default, PartialEq)]
pub struct AgentFlags {
    /// Use Google credentials for an address that is not Google's
    #[arg(long)]
    pub auth: Option<Auth>,
    /// Send requests here, in place of Google's host or the one in the card
    #[arg(long, value_name = "URL")]
    pub endpoint: Option<String>,
    /// A table for Google's built-in BigQuery agent; repeatable
    #[arg(long, value_name = "PROJECT.DATASET.TABLE")]
    pub table: Vec<String>,
    /// Let another origin have the agent's credentials; repeatable
    #[arg(long, value_name = "ORIGIN")]
    pub trust: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum TextOrJson {
    #[default]
    Text,
    Json,
}

/// How a turn leaves askgrid.
#[derive(Args)]
pub struct Delivery {
    /// What to print
    #[arg(long, short, value_enum, default_value_t, ignore_case = true)]
    pub format: PrintFormat,
    /// Also write the last result to a .csv, .tsv, .xlsx, .json, .md, .parquet, .png, .svg, .vl.json or .sql file
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// In CSV and TSV, put no apostrophe before text that a spreadsheet would run as a formula
    #[arg(long)]
    pub raw: bool,
    /// Begin CSV and TSV with the byte-order mark that Excel needs to read them as UTF-8
    #[arg(long)]
    pub bom: bool,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum PrintFormat {
    #[default]
    Text,
    Json,
    Csv,
}
