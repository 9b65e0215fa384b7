//! What comes into `update`, and what it asks the runtime to do.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::context::Spot;
use super::work::{Done, Work};
use crate::agent::Dossier;
use crate::agent::catalogue::Catalogue;
use crate::artifact::{File, QueryResult, Turn};
use crate::conversation::{Attachment, Failure};
use crate::export::Formulas;
use crate::settings::AgentChoice;
use crate::store::{Bookmark, ContextInfo, Hit};
use crate::workspace::{Job, Progress};

use super::grid::View;

#[derive(Debug)]
pub enum Message {
    Input(crossterm::event::Event),
    /// A signal, or the loss of the terminal.
    Terminate,
    /// The deadline that the app asked for has passed.
    Tick,
    Progress(String, Progress),
    /// The context's turn is over. A resumption that found nothing to do has no turn.
    Ended(String, Option<Arc<Turn>>),
    Listed(Vec<ContextInfo>),
    Opened(Box<ContextInfo>, Bookmark, Page),
    Loaded(String, Range<usize>, Result<Vec<Turn>, String>),
    Found(String, Vec<Hit>),
    Card(AgentChoice, Box<Result<Dossier, Failure>>),
    Discovered(Catalogue),
    AgentsChanged(Vec<(String, String)>, AgentChoice),
    SignedIn,
    Attached(String, Attachment),
    Completions(String, Vec<String>),
    Edited(String),
    Worked(String, Spot, Done),
    /// The export would overwrite a file.
    Exists(Export),
    Note(String),
    Error(String),
}

/// Turns from a place on.
pub type Page = (usize, Vec<Turn>);

#[derive(Debug)]
pub enum Effect {
    Run(Box<Job>),
    Stop(String),
    List(u32),
    Open(String),
    Load(String, Range<usize>),
    Search {
        text: String,
        within: Option<String>,
    },
    Save(String, Change),
    Card(AgentChoice),
    Discover(Option<String>),
    AddAgent(String, String),
    Attach(String, String),
    Complete(String),
    Work(String, Spot, Work),
    Export(Export),
    Fetch {
        file: Arc<File>,
        agent: AgentChoice,
        open: bool,
    },
    Browse(String),
    Terminal(Request),
    Quit,
}

#[derive(Debug)]
pub enum Change {
    Bookmark(Bookmark),
    Title(String),
    Pinned(bool),
    Unread(bool),
    /// This is where the user left off.
    Current,
    Delete,
}

/// What only the real terminal can do.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    Copy(String),
    Notify(String),
    Mouse(bool),
    Suspend,
    Edit(String),
    SignIn(Box<AgentChoice>),
}

#[derive(Clone, Debug)]
pub struct Export {
    pub path: PathBuf,
    pub overwrite: bool,
    pub subject: Subject,
}

#[derive(Clone, Debug)]
pub enum Subject {
    Result(Box<QueryResult>, Option<View>, Formulas),
    Context(Box<ContextInfo>),
}
