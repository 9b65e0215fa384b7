//! One open context: the turns of it that are in memory, and where the user is in them.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use itertools::Itertools;

use super::bench::Bench;
use crate::artifact::{Block, Turn};
use crate::conversation::{Attachment, State, Thread};
use crate::store::{Bookmark, ContextInfo};

/// Turns loaded on each side of one in view. Opening a context costs this much, however long it is.
pub const PAGE: usize = 10;

/// An artifact: its turn's place, and its place among that turn's results, files and data.
pub type Spot = (usize, usize);
/// A line of something that scrolls: its group (a turn, say), its entry, and its line in that.
pub type Anchor = (usize, usize, usize);

/// A scroll position. Only the drawing knows how long entries are, so it settles what is pending.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scroll {
    /// The top line, or nothing to stay at the end.
    pub anchor: Option<Anchor>,
    pub pending: isize,
}

impl Scroll {
    pub const TOP: Self = Self {
        anchor: Some((0, 0, 0)),
        pending: 0,
    };
    pub const END: Self = Self {
        anchor: None,
        pending: 0,
    };

    pub fn go(&mut self, step: Step) {
        match step {
            Step::By(lines) => self.pending += lines,
            Step::First => *self = Self::TOP,
            Step::Last => *self = Self::END,
        }
    }
}

impl Default for Scroll {
    fn default() -> Self {
        Self::TOP
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    By(isize),
    First,
    Last,
}

impl Step {
    /// Where a cursor in a list of `length` lands.
    pub fn from(self, cursor: usize, length: usize) -> usize {
        let wanted = match self {
            Self::By(rows) => cursor.saturating_add_signed(rows),
            Self::First => 0,
            Self::Last => usize::MAX,
        };
        wanted.min(length.saturating_sub(1))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub text: String,
    pub attachments: Vec<Attachment>,
}

#[derive(Debug)]
pub struct Run {
    pub place: usize,
    pub began: Instant,
    pub waiting: Option<String>,
}

#[derive(Debug)]
pub struct Context {
    pub info: ContextInfo,
    /// By place. Those far from the end, the view and the selection are left in the store.
    pub turns: BTreeMap<usize, Arc<Turn>>,
    pub loading: bool,
    pub run: Option<Run>,
    /// Questions sent during a turn.
    pub queue: VecDeque<Draft>,
    /// Its text is in the composer while this context is the current one.
    pub draft: Draft,
    /// The next question starts a new context on the server.
    pub is_fresh: bool,
    /// Why part of it exists only in memory.
    pub unsaved: Option<String>,

    pub scroll: Scroll,
    /// The answer has grown below the view since the user scrolled up.
    pub has_news: bool,
    /// The turn that the user has moved to, and the one at the middle or the very end of the view, which stands in.
    pub picked: Option<usize>,
    pub in_view: usize,
    pub open_steps: HashSet<usize>,
    /// Text to mark in the transcript, and the turn in which to scroll to it.
    pub highlight: String,
    pub seek: Option<usize>,

    pub selected: Option<Spot>,
    pub benches: BTreeMap<Spot, Bench>,
}

pub fn artifacts(turn: &Turn) -> impl Iterator<Item = &Block> {
    turn.blocks
        .iter()
        .filter(|block| !matches!(block, Block::Prose(_)))
}

impl Context {
    pub fn new(info: ContextInfo, bookmark: Bookmark) -> Self {
        let last = info.turns.saturating_sub(1);
        Self {
            turns: BTreeMap::new(),
            loading: false,
            run: None,
            queue: VecDeque::new(),
            draft: Draft {
                text: bookmark.draft,
                attachments: Vec::new(),
            },
            is_fresh: false,
            unsaved: None,
            scroll: Scroll {
                anchor: bookmark.scroll.filter(|anchor| anchor.0 <= last),
                pending: 0,
            },
            has_news: false,
            picked: None,
            in_view: last,
            open_steps: HashSet::new(),
            highlight: String::new(),
            seek: None,
            selected: bookmark.selected.filter(|spot| spot.0 <= last),
            benches: BTreeMap::new(),
            info,
        }
    }

    pub fn bookmark(&self, draft: &str) -> Bookmark {
        let texts = self
            .queue
            .iter()
            .map(|queued| queued.text.as_str())
            .chain([draft]);
        Bookmark {
            draft: texts.filter(|text| !text.is_empty()).join("\n"),
            scroll: self.scroll.anchor,
            selected: self.selected,
        }
    }

    pub fn last(&self) -> Option<&Arc<Turn>> {
        self.turns.get(&self.info.turns.checked_sub(1)?)
    }

    pub fn state(&self) -> Option<State> {
        self.last().map(|turn| turn.state).or(self.info.state)
    }

    /// Whether its last turn is running in another process.
    pub fn runs_elsewhere(&self) -> bool {
        self.run.is_none() && self.last().is_some_and(|turn| turn.state.is_running())
    }

    /// Whether it holds something that the store does not.
    pub fn is_precious(&self) -> bool {
        self.run.is_some() || self.unsaved.is_some() || !self.draft.attachments.is_empty()
    }

    pub fn thread(&self) -> Thread {
        self.last()
            .filter(|_| !self.is_fresh)
            .map(|turn| turn.thread.clone())
            .unwrap_or_default()
    }

    pub fn active(&self) -> usize {
        self.picked
            .unwrap_or(self.in_view)
            .min(self.info.turns.saturating_sub(1))
    }

    pub fn artifact(&self) -> Option<&Block> {
        let (place, index) = self.selected?;
        artifacts(self.turns.get(&place)?).nth(index)
    }

    pub fn bench(&self) -> Option<&Bench> {
        self.benches.get(&self.selected?)
    }

    pub fn bench_mut(&mut self) -> Option<&mut Bench> {
        self.benches.get_mut(&self.selected?)
    }

    /// Selects the last result of a turn, or else its last file or data, if it has any.
    pub fn select_in(&mut self, place: usize) -> bool {
        let blocks = || {
            self.turns
                .get(&place)
                .into_iter()
                .flat_map(|turn| artifacts(turn))
        };
        let index = blocks()
            .positions(|block| matches!(block, Block::Result(_)))
            .last()
            .or(blocks().count().checked_sub(1));
        self.selected = index.map(|index| (place, index)).or(self.selected);
        index.is_some()
    }

    /// The artifact before or after the selected one. A turn that is not loaded may hold one.
    pub fn neighbour(&self, later: bool) -> Option<Spot> {
        let selected = self.selected?;
        let spots = |place: usize| {
            let count = self
                .turns
                .get(&place)
                .map_or(1, |turn| artifacts(turn).count());
            (0..count).map(move |index| (place, index))
        };
        match later {
            true => (selected.0..self.info.turns)
                .flat_map(spots)
                .find(|spot| *spot > selected),
            false => (0..=selected.0)
                .flat_map(spots)
                .rfind(|spot| *spot < selected),
        }
    }

    fn centres(&self) -> impl Iterator<Item = usize> + use<> {
        let places = [
            self.info.turns.checked_sub(1),
            self.scroll.anchor.map(|anchor| anchor.0),
            Some(self.in_view),
        ];
        places
            .into_iter()
            .flatten()
            .chain(self.selected.map(|spot| spot.0))
    }

    /// Turns that should be in memory and are not.
    pub fn missing(&self) -> Option<Range<usize>> {
        self.centres().find_map(|centre| {
            let reach = if centre + 1 == self.info.turns && self.scroll.anchor.is_none() {
                PAGE
            } else {
                3 * PAGE
            };
            let near = centre.saturating_sub(reach - 1)..(centre + reach).min(self.info.turns);
            let (first, last) = near
                .filter(|place| !self.turns.contains_key(place))
                .minmax()
                .into_option()?;
            Some(first..last + 1)
        })
    }

    /// Lets go of turns far from everything in view, so that memory levels off.
    pub fn evict(&mut self) {
        if self.turns.len() > 8 * PAGE && self.unsaved.is_none() {
            let centres: Vec<_> = self.centres().collect();
            self.turns.retain(|place, _| {
                centres
                    .iter()
                    .any(|centre| centre.abs_diff(*place) <= 4 * PAGE)
            });
            self.benches
                .retain(|spot, _| self.turns.contains_key(&spot.0));
        }
    }

    /// Takes in turns from the store, except one that we are running ourselves and know better.
    pub fn fill(&mut self, first: usize, turns: Vec<Turn>) {
        for (place, turn) in (first..).zip(turns) {
            let is_known = self
                .turns
                .get(&place)
                .is_some_and(|known| !known.state.is_running());
            if !is_known && self.run.as_ref().is_none_or(|run| run.place != place) {
                self.turns.insert(place, turn.into());
            }
        }
    }
}
