//! Which turns of a context are kept in memory: those near the end, the view and the selection.

use std::ops::Range;

use super::Context;
use crate::artifact::Turn;
use crate::conversation::TurnIndex;

/// The turns that opening a context loads, however long it is.
pub const PAGE: usize = 10;
/// The turns that are loaded on each side of one that the user has scrolled to.
const LOAD_REACH: usize = 3 * PAGE;
/// The turns that are kept on each side, once there are more than `MAX_LOADED` in all.
const KEEP_REACH: usize = 4 * PAGE;
const MAX_LOADED: usize = 8 * PAGE;

impl Context {
    /// The indices of the turns whose neighbours are wanted in memory.
    fn centres(&self) -> Vec<usize> {
        let mut centres = Vec::new();
        centres.extend(self.last_index().map(|last| last.0));
        centres.extend(self.scroll.anchor.map(|(turn, ..)| turn));
        centres.push(self.in_view);
        centres.extend(self.selected.map(|(turn, _)| turn));
        centres
    }

    /// Turns that should be in memory and are not.
    pub fn missing(&self) -> Option<Range<usize>> {
        self.centres()
            .into_iter()
            .find_map(|centre| self.missing_around(centre))
    }

    fn missing_around(&self, centre: usize) -> Option<Range<usize>> {
        let is_at_end = centre + 1 == self.info.turns && self.scroll.follows_end();
        let reach = if is_at_end { PAGE } else { LOAD_REACH };
        let near = centre.saturating_sub(reach - 1)..(centre + reach).min(self.info.turns);
        let mut missing = near.filter(|index| !self.turns.contains_key(index));
        let first = missing.next()?;
        let last = missing.next_back().unwrap_or(first);
        Some(first..last + 1)
    }

    /// Lets go of turns far from everything in view, so that memory levels off.
    pub fn evict(&mut self) {
        if self.turns.len() <= MAX_LOADED || self.unsaved.is_some() {
            return;
        }
        let centres = self.centres();
        let is_near = |index: usize| {
            centres
                .iter()
                .any(|centre| centre.abs_diff(index) <= KEEP_REACH)
        };
        self.turns.retain(|&index, _| is_near(index));
        self.drop_panes_of_unloaded_turns();
    }

    /// Takes in turns from the store, except those that we know to have ended or are running.
    pub(crate) fn insert_saved(&mut self, first: TurnIndex, turns: Vec<Turn>) {
        for (index, turn) in (first.0..).map(TurnIndex).zip(turns) {
            let has_ended = self
                .turn(index)
                .is_some_and(|known| !known.state.is_running());
            if !has_ended && self.run_of(index).is_none() {
                self.turns.insert(index.0, turn.into());
            }
        }
    }
}
