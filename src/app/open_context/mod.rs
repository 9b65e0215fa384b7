//! One open context: the turns of it that are in memory, and where the user is in them.

pub mod paging;
pub mod selection;

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use itertools::Itertools;

use super::artifacts::id::Spot;
use super::artifacts::pane::ArtifactPane;
use super::scroll::{self, Scroll};
use crate::artifact::{Prompt, Turn};
use crate::conversation::{Attachment, ContextId, State, Thread, TurnIndex};
use crate::store::{Bookmark, ContextInfo};

/// A question that has not been sent, as the user typed it.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub text: String,
    pub attachments: Vec<Attachment>,
}

impl Draft {
    pub(crate) fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            attachments: Vec::new(),
        }
    }
}

/// A turn that this process is running.
#[derive(Debug)]
pub struct Run {
    /// The turn's index.
    pub place: usize,
    pub began: Instant,
    /// What the turn waits for, when that is not simply the answer.
    pub waiting: Option<String>,
}

impl Run {
    pub(crate) fn new(turn: TurnIndex, began: Instant) -> Self {
        Self {
            place: turn.0,
            began,
            waiting: None,
        }
    }

    pub(crate) fn turn(&self) -> TurnIndex {
        TurnIndex(self.place)
    }
}

#[derive(Debug)]
pub struct Context {
    pub info: ContextInfo,
    /// By index. Those far from the end, the view and the selection are left in the store.
    pub turns: BTreeMap<usize, Arc<Turn>>,
    pub loading: bool,
    pub run: Option<Run>,
    /// Why part of it exists only in memory.
    pub unsaved: Option<String>,

    // The composer's part.
    /// Questions sent during a turn.
    pub queue: VecDeque<Draft>,
    /// Its text is in the composer while this context is the current one.
    pub draft: Draft,
    /// The next question starts a new context on the server.
    pub is_fresh: bool,

    // The transcript's part.
    pub scroll: Scroll,
    /// The answer has grown below the view since the user scrolled up.
    pub has_news: bool,
    /// The turn that the user has moved to.
    pub picked: Option<usize>,
    /// The turn at the middle or the very end of the view, which stands in when none is picked.
    pub in_view: usize,
    /// The turns whose steps are unfolded.
    pub open_steps: HashSet<usize>,
    /// Text to mark in the transcript.
    pub highlight: String,
    /// The turn in which to scroll to the marked text.
    pub seek: Option<usize>,

    // The artifact pane's part, which is reached through `selection`.
    pub selected: Option<Spot>,
    pub benches: BTreeMap<Spot, ArtifactPane>,
}

impl Context {
    pub fn new(info: ContextInfo, bookmark: Bookmark) -> Self {
        let last = info.turns.saturating_sub(1);
        Self {
            info,
            turns: BTreeMap::new(),
            loading: false,
            run: None,
            unsaved: None,
            queue: VecDeque::new(),
            draft: Draft::new(bookmark.draft),
            is_fresh: false,
            scroll: Scroll {
                anchor: bookmark.scroll.filter(|&(turn, ..)| turn <= last),
                pending: 0,
            },
            has_news: false,
            picked: None,
            in_view: last,
            open_steps: HashSet::new(),
            highlight: String::new(),
            seek: None,
            selected: bookmark.selected.filter(|&(turn, _)| turn <= last),
            benches: BTreeMap::new(),
        }
    }

    pub(crate) fn id(&self) -> ContextId {
        self.info.context_id()
    }

    pub(crate) fn has_id(&self, id: &ContextId) -> bool {
        self.info.id == id.as_str()
    }

    /// Whether nothing has been asked in it. Such a context is not in the store.
    pub(crate) fn is_new(&self) -> bool {
        self.info.turns == 0
    }

    pub(crate) fn turn(&self, index: TurnIndex) -> Option<&Arc<Turn>> {
        self.turns.get(&index.0)
    }

    pub(crate) fn last_index(&self) -> Option<TurnIndex> {
        TurnIndex(self.info.turns).previous()
    }

    pub fn last(&self) -> Option<&Arc<Turn>> {
        self.turn(self.last_index()?)
    }

    /// The turn that the transcript's keys act on.
    pub(crate) fn active_turn(&self) -> TurnIndex {
        let index = self.picked.unwrap_or(self.in_view);
        TurnIndex(scroll::clamp(index, self.info.turns))
    }

    /// The run of a turn, if this process is running it.
    pub(crate) fn run_of(&self, index: TurnIndex) -> Option<&Run> {
        self.run.as_ref().filter(|run| run.turn() == index)
    }

    pub fn state(&self) -> Option<State> {
        self.last().map(|turn| turn.state).or(self.info.state)
    }

    /// Whether its last turn is running in another process.
    pub fn runs_elsewhere(&self) -> bool {
        self.run.is_none() && self.last().is_some_and(|turn| turn.state.is_running())
    }

    /// The turns in memory that other processes are running, which need not be the last.
    pub(crate) fn foreign_turns(&self) -> impl Iterator<Item = TurnIndex> {
        self.turns
            .iter()
            .filter(|(_, turn)| turn.state.is_running())
            .map(|(&index, _)| TurnIndex(index))
            .filter(|&index| self.run_of(index).is_none())
    }

    pub(crate) fn has_foreign_turns(&self) -> bool {
        self.foreign_turns().next().is_some()
    }

    /// Whether it holds something that the store does not.
    pub(crate) fn has_unsaved_state(&self) -> bool {
        self.run.is_some() || self.unsaved.is_some() || !self.draft.attachments.is_empty()
    }

    /// What the next question carries, to continue the conversation on the server.
    pub fn thread(&self) -> Thread {
        match self.last() {
            Some(turn) if !self.is_fresh => turn.thread.clone(),
            _ => Thread::default(),
        }
    }

    /// What the agent waits for, if the next question would be the reply to it.
    pub(crate) fn prompt(&self) -> Option<Prompt> {
        let last = self
            .last()
            .filter(|_| !self.is_fresh && self.run.is_none())?;
        Prompt::pending(&last.thread, self.turns.values().rev().map(Arc::as_ref))
    }

    /// Where the user is, given the text that is in the composer.
    pub fn bookmark(&self, draft: &str) -> Bookmark {
        Bookmark {
            draft: self.unsent_text(draft),
            scroll: self.scroll.anchor,
            selected: self.selected,
        }
    }

    /// The waiting questions and then `draft`, each on a line.
    fn unsent_text(&self, draft: &str) -> String {
        let queued = self.queue.iter().map(|queued| queued.text.as_str());
        queued
            .chain([draft])
            .filter(|text| !text.is_empty())
            .join("\n")
    }

    /// Empties the queue into the draft, whose text is now `draft`.
    pub(crate) fn return_queue_to_draft(&mut self, draft: &str) {
        self.draft.text = self.unsent_text(draft);
        for queued in self.queue.drain(..) {
            self.draft.attachments.extend(queued.attachments);
        }
    }
}
