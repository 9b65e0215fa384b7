//! What comes into the app, and what it asks of the runtime.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::work::{Done, Work};
use crate::agent::AgentDetails;
use crate::agent::catalogue::Catalogue;
use crate::app::agents::SavedAgent;
use crate::app::artifacts::grid::View;
use crate::app::artifacts::id::Spot;
use crate::app::effect;
pub use crate::app::effect::Request;
use crate::app::event::{Event, SavedContext};
use crate::artifact::{File, QueryResult, Turn};
use crate::conversation::{Attachment, Failure, TurnIndex};
use crate::export::{CsvOptions, Formulas};
use crate::settings::AgentChoice;
use crate::store::{Bookmark, ContextInfo, Hit};
use crate::workspace::{Job, Progress};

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
    Card(AgentChoice, Box<Result<AgentDetails, Failure>>),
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

impl From<Message> for Event {
    fn from(message: Message) -> Self {
        match message {
            Message::Input(input) => Self::Input(input),
            Message::Terminate => Self::Terminate,
            Message::Tick => Self::Tick,
            Message::Progress(id, progress) => Self::Progress(id.into(), progress),
            Message::Ended(id, turn) => Self::Ended(id.into(), turn),
            Message::Listed(rows) => Self::Listed(rows),
            Message::Opened(info, bookmark, (first, turns)) => {
                Self::Opened(Box::new(SavedContext {
                    info: *info,
                    bookmark,
                    first: TurnIndex(first),
                    turns,
                    shapes: Default::default(),
                }))
            }
            Message::Loaded(id, wanted, turns) => Self::Loaded {
                context: id.into(),
                wanted,
                turns: turns.map_err(anyhow::Error::msg),
            },
            Message::Found(text, hits) => Self::Found {
                text,
                hits,
                questions: Vec::new(),
            },
            Message::Card(agent, outcome) => Self::Card(agent, outcome),
            Message::Discovered(catalogue) => Self::Discovered(catalogue),
            Message::AgentsChanged(saved, agent) => Self::AgentAdded {
                agent,
                saved: SavedAgent::list(saved),
            },
            Message::SignedIn => Self::SignedIn,
            Message::Attached(id, attachment) => Self::Attached(id.into(), attachment),
            Message::Completions(typed, candidates) => Self::Completions { typed, candidates },
            Message::Edited(text) => Self::Edited(text),
            Message::Worked(id, spot, done) => Self::Worked {
                context: id.into(),
                artifact: spot.into(),
                done: done.into(),
            },
            Message::Exists(export) => Self::WouldOverwrite(export.into()),
            Message::Note(text) => Self::note(text),
            Message::Error(text) => Self::error(text),
        }
    }
}

impl Effect {
    /// Work is translated by the caller, which has a way to run what has no form here.
    pub(super) fn of(effect: effect::Effect) -> Option<Self> {
        use effect::Effect as Private;
        Some(match effect {
            Private::Run(job) => Self::Run(job),
            Private::Stop(id) => Self::Stop(id.into()),
            Private::List { limit } => Self::List(limit),
            Private::Open(id) => Self::Open(id.into()),
            Private::Load { context, turns } => Self::Load(context.into(), turns),
            Private::Search { text, within } => Self::Search {
                text,
                within: within.map(String::from),
            },
            Private::Save(id, change) => Self::Save(id.into(), Change::of(change)?),
            Private::FetchCard(agent) => Self::Card(agent),
            Private::Discover(project) => Self::Discover(project),
            Private::AddAgent { name, address } => Self::AddAgent(name, address),
            Private::Attach { context, source } => Self::Attach(context.into(), source),
            Private::CompletePath(typed) => Self::Complete(typed),
            Private::Export(export) => Self::Export(Export::of(export)?),
            Private::SaveFile { file, agent, open } => Self::Fetch { file, agent, open },
            Private::Browse(url) => Self::Browse(url),
            Private::Terminal(request) => Self::Terminal(request),
            Private::Quit => Self::Quit,
            _ => return None,
        })
    }
}

impl Change {
    fn of(change: effect::Change) -> Option<Self> {
        Some(match change {
            effect::Change::Bookmark { bookmark, .. } => Self::Bookmark(bookmark),
            effect::Change::Title(title) => Self::Title(title),
            effect::Change::Pinned(pinned) => Self::Pinned(pinned),
            effect::Change::Unread(unread) => Self::Unread(unread),
            effect::Change::Current => Self::Current,
            effect::Change::Delete => Self::Delete,
            _ => return None,
        })
    }
}

impl Export {
    pub(super) fn of(export: effect::Export) -> Option<Self> {
        Some(Self {
            path: export.path,
            overwrite: export.overwrite,
            subject: Subject::of(export.subject)?,
        })
    }
}

impl From<Export> for effect::Export {
    fn from(export: Export) -> Self {
        Self {
            path: export.path,
            overwrite: export.overwrite,
            subject: export.subject.into(),
        }
    }
}

impl Subject {
    /// An open prompt is translated and back between events. So a subject must come to `None` if it
    /// holds anything that the way back would lose.
    pub(super) fn of(subject: effect::Subject) -> Option<Self> {
        match subject {
            effect::Subject::Result {
                result,
                view,
                options,
            } if !options.byte_order_mark => Some(Self::Result(result, view, options.formulas)),
            effect::Subject::Context(info) => Some(Self::Context(info)),
            _ => None,
        }
    }
}

impl From<Subject> for effect::Subject {
    fn from(subject: Subject) -> Self {
        match subject {
            Subject::Result(result, view, formulas) => Self::Result {
                result,
                view,
                options: CsvOptions {
                    formulas,
                    ..CsvOptions::default()
                },
            },
            Subject::Context(info) => Self::Context(info),
        }
    }
}
