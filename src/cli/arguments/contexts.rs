//! The commands under `askgrid contexts`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::Delivery;
use crate::conversation::ContextId;
use crate::store::Period;
use crate::workspace::TurnRanges;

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
