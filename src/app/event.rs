//! What happens to the app: the user's input, the clock, and the outcomes of its own effects.

use std::ops::Range;
use std::sync::Arc;

use super::agents::SavedAgent;
use super::artifacts::id::ArtifactId;
use super::artifacts::work::Done;
use super::effect::Export;
use super::figures::Traced;
use super::repeating;
use super::warehouse::DryRun;
use super::write_up::Preview;
use crate::agent::catalogue::Catalogue;
use crate::agent::{AgentDetails, Definition};
use crate::artifact::Turn;
use crate::artifact::local::LoadRequest;
use crate::bigquery::{JobFacts, JobReference};
use crate::conversation::{Attachment, ContextId, Failure, Question, TurnIndex};
use crate::settings::AgentChoice;
use crate::store::{Bookmark, ContextInfo, Hit, WriteUp};
use crate::workspace::Progress;
use crate::workspace::named::ListedTable;
use crate::workspace::shaping::SavedShapes;

#[derive(Debug)]
pub(crate) enum Event {
    Input(crossterm::event::Event),
    /// A signal, or the loss of the terminal.
    Terminate,
    /// The deadline that the app asked for has passed.
    Tick,
    Notice(Notice),

    Progress(ContextId, Progress),
    /// The context's turn is over. A resumption that found nothing to do has no turn.
    Ended(ContextId, Option<Arc<Turn>>),
    /// The store has taken every turn of the context that it had refused.
    Saved(ContextId),
    Repeat(repeating::News),

    Listed(Vec<ContextInfo>),
    Opened(Box<SavedContext>),
    TurnDeleted(Box<SavedContext>),
    WriteUp(ContextId, WriteUp),
    Previewed(ContextId, Preview),
    /// Text for the clipboard, and what to call it.
    Copy(String, &'static str),
    Loaded {
        context: ContextId,
        wanted: Range<usize>,
        turns: anyhow::Result<Vec<Turn>>,
    },
    Shapes(ContextId, SavedShapes),
    Tables(Vec<ListedTable>),
    /// What was typed into a new context when askgrid last ran.
    NewDraft(String),
    /// The store refused a draft, and still has `saved`. A new context's draft has no `context`.
    DraftRefused {
        context: Option<ContextId>,
        saved: String,
    },
    Found {
        text: String,
        hits: Vec<Hit>,
        /// For each hit in a turn, that turn's question.
        questions: Vec<Option<Question>>,
    },
    SearchFailed {
        text: String,
        cause: String,
    },

    Card(AgentChoice, Box<Result<AgentDetails, Failure>>),
    Definition(AgentChoice, Result<Arc<Definition>, Failure>),
    Discovered(Catalogue),
    AgentAdded {
        agent: AgentChoice,
        saved: Vec<SavedAgent>,
    },
    SignedIn,

    Attached(ContextId, Attachment),
    Sheets {
        context: ContextId,
        request: LoadRequest,
        sheets: Vec<String>,
    },
    Completions {
        typed: String,
        candidates: Vec<String>,
    },
    /// The draft as the user's editor left it.
    Edited(String),

    Worked {
        context: ContextId,
        artifact: ArtifactId,
        done: Done,
    },
    Traced(Vec<(TurnIndex, Traced)>),
    DryRun(Box<DryRun>),
    JobRead(JobReference, Box<Result<JobFacts, Failure>>),
    WouldOverwrite(Export),
}

impl Event {
    pub fn note(text: impl Into<String>) -> Self {
        Self::Notice(Notice::Note(text.into()))
    }

    pub fn error(text: impl Into<String>) -> Self {
        Self::Notice(Notice::Error(text.into()))
    }
}

/// A line for the user, shown until their next key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    Note(String),
    Error(String),
}

/// A context as the store has it, with its last few turns.
#[derive(Debug)]
pub(crate) struct SavedContext {
    pub info: ContextInfo,
    pub bookmark: Bookmark,
    /// The index of the first of `turns`.
    pub first: TurnIndex,
    pub turns: Vec<Turn>,
    pub shapes: SavedShapes,
}
