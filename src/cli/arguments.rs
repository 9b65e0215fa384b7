//! Every command and flag. The doc comments are the text of `--help`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};

use crate::compare::Tolerance;
use crate::conversation::ContextId;
use crate::routine::{Against, Plan};
use crate::settings::{Auth, ByteCount};
use crate::store::Period;
use crate::workspace::{TurnRanges, comparing};

const EXAMPLES: &str = "\
Examples:
  askgrid                                         Open the screen; with nothing set up, on the demo agent
  askgrid ask 'average arrival delay by carrier'  Ask once and print the answer
  askgrid agents add sales projects/P/locations/global/dataAgents/NAME
  askgrid --agent sales                           Begin a context with that agent
  askgrid contexts export ID --output report.html

Environment:
  ASKGRID_HOME   One folder for the settings (config.toml) and the data
  ASKGRID_TOKEN  A bearer token for the agent that you name

Exit codes:
  0 completed   1 failed, cancelled or cut off   2 wrong usage or settings   3 waiting for a reply or sign-in
  4 tables differ, or an answer is not as expected";

const ASK_EXAMPLES: &str = "\
Examples:
  askgrid ask 'average arrival delay by carrier from JFK'
  askgrid ask --context ID 'by month'
  askgrid ask --format csv 'flights by origin' > flights.csv
  askgrid ask --output delays.xlsx - < question.txt";

const SQL_EXAMPLES: &str = "\
Examples:
  askgrid sql --context ID 'SELECT * FROM flights_by_origin ORDER BY 2'
  askgrid sql --context ID --load targets.csv 'SELECT * FROM flights_by_origin JOIN targets USING (origin)'";

const COMPARE_EXAMPLES: &str = "\
Examples:
  askgrid compare last-week.csv this-week.xlsx
  askgrid compare ID:1 ID:4 --key region --tolerance 0.5%
  askgrid compare targets.csv ID --output changes.xlsx

The exit code is 0 if the values are the same, and 4 if they differ.";

const RUN_EXAMPLES: &str = "\
Examples:
  askgrid run weekly.toml --set month=August --against last --output weekly.html
  askgrid run questions.txt --agent sales --agent sales-v2 --repeat 3 --junit agent.xml

A routine:
  agent = \"demo\"
  [parameters]
  month = \"July\"
  [[question]]
  ask = \"flights by origin in {month}\"
  expect = { rows = 3 }";

/// Chat with data agents, and get back tables, charts and SQL. With no command, opens the screen.
#[derive(Parser)]
#[command(name = "askgrid", version, after_help = EXAMPLES)]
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
    #[command(after_help = ASK_EXAMPLES)]
    Ask(Ask),
    /// Query the tables of a context on this machine, with SQLite
    #[command(after_help = SQL_EXAMPLES)]
    Sql(Sql),
    /// Ask a question again in a fresh conversation, and compare the answers
    Again(Again),
    /// Say how two results or files differ, in their values and in their SQL
    #[command(after_help = COMPARE_EXAMPLES)]
    Compare(Compare),
    /// Ask the questions of a routine, and check the answers
    #[command(after_help = RUN_EXAMPLES)]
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

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum TextOrJson {
    #[default]
    Text,
    Json,
}

#[derive(Args)]
pub struct Fetch {
    /// The context with the answer
    #[arg(long, short, value_name = "ID")]
    pub context: ContextId,
    /// The answer's turn, counted from 1; by default, the last that names a job
    #[arg(long, value_name = "N")]
    pub turn: Option<usize>,
    /// Which of that turn's results; by default, the last that is cut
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

#[derive(Subcommand)]
pub enum Contexts {
    /// List the contexts, the newest first
    List {
        #[command(flatten)]
        filter: Filter,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print every turn of a context
    Show {
        id: ContextId,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Find the contexts whose title, questions, answers, SQL, cells or notes hold every word
    Search {
        #[arg(allow_hyphen_values = true)]
        text: String,
        #[command(flatten)]
        filter: Filter,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Give a context another title
    Rename {
        id: ContextId,
        #[arg(allow_hyphen_values = true)]
        title: String,
    },
    /// Delete a context, one of its turns, or several contexts, for good
    Delete(Delete),
    /// Write a context, some of its turns or its write-up to a file
    Export {
        id: ContextId,
        /// A .html, .md, .ipynb or .xlsx report, or the .json that `import` reads
        #[arg(long, short, value_name = "FILE")]
        output: PathBuf,
        /// Only these turns, such as 2,4-6
        #[arg(long)]
        turns: Option<TurnRanges>,
        /// Only what is starred, as a write-up with its title, summary and notes
        #[arg(long)]
        starred: bool,
    },
    /// Add a context that was exported as .json, and print its id
    Import { file: PathBuf },
    /// Fetch the rest of an interrupted answer, without asking its question again
    Resume {
        id: ContextId,
        #[command(flatten)]
        delivery: Delivery,
    },
}

#[derive(Args)]
#[group(id = "filter")]
pub struct Filter {
    /// Only contexts in which this agent was asked
    #[arg(long, short)]
    pub agent: Option<String>,
    /// Only contexts with a turn on or after this date: 2026-12-01, 2026-12, today, yesterday or 7d
    #[arg(long, value_name = "DATE")]
    pub since: Option<Period>,
    /// Only contexts with a turn on or before this date
    #[arg(long, value_name = "DATE")]
    pub until: Option<Period>,
    /// Only contexts with a starred turn or result
    #[arg(long)]
    pub starred: bool,
}

#[derive(Args)]
pub struct Delete {
    #[arg(value_name = "ID", conflicts_with = "filter")]
    pub ids: Vec<ContextId>,
    /// Delete only this turn, counted from 1; the later ones move up
    #[arg(long, value_name = "N")]
    pub turn: Option<NonZeroUsize>,
    #[command(flatten)]
    pub filter: Filter,
    /// Really delete several contexts; without it, they are only listed
    #[arg(long)]
    pub yes: bool,
}

#[derive(Subcommand)]
pub enum Agents {
    /// List the saved agents
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Save an agent under a name
    Add {
        name: String,
        /// A Google resource name, an agent's URL, or a card's URL or file
        agent: String,
        #[command(flatten)]
        flags: AgentFlags,
    },
    /// Forget a saved agent and its sign-in; its contexts stay
    Remove { name: String },
    /// Sign in to an agent in the way that its card asks for
    Login {
        /// A saved agent's name, or any agent's address
        agent: String,
        #[command(flatten)]
        flags: AgentFlags,
    },
    /// Forget the tokens and secrets that `login` kept for an agent
    Logout {
        /// A saved agent's name, or any agent's address
        agent: String,
    },
    /// List the data agents of a Google Cloud project
    Discover {
        /// By default, the project of your Google credentials
        #[arg(long)]
        project: Option<String>,
        /// By default, every location
        #[arg(long)]
        location: Option<String>,
        /// Send requests here, in place of Google's host
        #[arg(long, value_name = "URL")]
        endpoint: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}
