//! What the app asks the runtime to do. Most effects come back as an `Event`.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::artifacts::grid::View;
use super::artifacts::id::ArtifactId;
use super::artifacts::work::Work;
use super::copy_as::TableCopy;
use super::figures::Tracing;
use super::repeating;
use super::room::Room;
use crate::artifact::local::LoadRequest;
use crate::artifact::{ArtifactKey, File, QueryResult, Shape};
use crate::bigquery::JobReference;
use crate::conversation::{ContextId, TurnId};
use crate::export::CsvOptions;
use crate::routine::Plan;
use crate::settings::AgentChoice;
use crate::store::{Bookmark, ContextFilter, ContextInfo, WriteUpEdit};
use crate::workspace::{Baseline, Job};

#[derive(Debug)]
pub(crate) enum Effect {
    Run(Box<Job>),
    /// Runs a turn, and compares its answer with an earlier one.
    RunAgainst(Box<Job>, Baseline),
    RunRoutine(Box<Plan>),
    Stop(ContextId),
    Repeat(repeating::Task),
    List {
        limit: u32,
    },
    /// From now on, the list and the search hold only the contexts that pass.
    FilterContexts(ContextFilter),
    Open(ContextId),
    DeleteTurn(TurnId),
    ReadWriteUp(ContextId),
    EditWriteUp(ContextId, WriteUpEdit),
    PreviewWriteUp(Box<ContextInfo>),
    Load {
        context: ContextId,
        turns: Range<usize>,
    },
    Search {
        text: String,
        within: Option<ContextId>,
    },
    Save(ContextId, Change),
    /// Saves what was typed into a new context.
    SaveNewDraft(DraftEdit),
    /// Reads what has been done to the results of some turns.
    ReadShapes {
        context: ContextId,
        turns: Range<usize>,
    },
    SaveShape {
        turn: TurnId,
        key: ArtifactKey,
        shape: Box<Shape>,
    },
    SaveRoom(Room),
    /// Lists the tables that a local query in this context can use.
    ListTables(ContextId),
    FetchCard(AgentChoice),
    /// Lists Google's data agents in `PROJECT` or `PROJECT/LOCATION`, or else in the user's own.
    Discover(Option<String>),
    /// With an empty name, the agent is used without being saved.
    AddAgent {
        name: String,
        address: String,
    },
    /// Reads the file or URL that the user named.
    Attach {
        context: ContextId,
        source: String,
    },
    /// Finds out which sheets a workbook has, before it is loaded.
    ListSheets {
        context: ContextId,
        request: LoadRequest,
    },
    CompletePath(String),
    Work {
        context: ContextId,
        artifact: ArtifactId,
        work: Work,
    },
    /// Asks BigQuery what a `/bigquery` draft would read.
    DryRun {
        context: Box<ContextInfo>,
        draft: String,
    },
    /// Lets the turn with this text run its query.
    ApproveQuery {
        context: ContextId,
        text: String,
    },
    ReadJob {
        agent: AgentChoice,
        job: JobReference,
    },
    Trace(Tracing),
    CopyTable(TableCopy),
    Export(Export),
    SaveFile {
        file: Arc<File>,
        agent: AgentChoice,
        open: bool,
    },
    Browse(String),
    Terminal(Request),
    Quit,
}

/// A change to a saved context.
#[derive(Debug)]
pub(crate) enum Change {
    Bookmark {
        bookmark: Bookmark,
        /// The draft as this screen last saved or read it.
        draft_before: String,
    },
    Title(String),
    Pinned(bool),
    Unread(bool),
    /// This is the context to return to.
    Current,
    Delete,
}

impl Change {
    /// Makes the change to our own copy, without waiting for the store.
    pub fn apply_to(&self, info: &mut ContextInfo) {
        match self {
            Self::Title(title) => info.title.clone_from(title),
            Self::Pinned(pinned) => info.pinned = *pinned,
            Self::Unread(unread) => info.unread = *unread,
            Self::Bookmark { .. } | Self::Current | Self::Delete => {}
        }
    }
}

/// How a draft has changed since this screen last saved or read it.
#[derive(Debug)]
pub(crate) struct DraftEdit {
    pub before: String,
    pub after: String,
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
pub(crate) struct Export {
    pub path: PathBuf,
    pub overwrite: bool,
    pub subject: Subject,
}

/// What is exported.
#[derive(Clone, Debug)]
pub(crate) enum Subject {
    Result {
        result: Box<QueryResult>,
        /// The table as it is shown.
        view: Option<View>,
        options: CsvOptions,
    },
    Context(Box<ContextInfo>),
    WriteUp(Box<ContextInfo>),
}
