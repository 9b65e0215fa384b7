//! The list of saved contexts: the pinned ones, then the newest.

use std::cmp::Reverse;

use crate::app::effect::{Change, Effect};
use crate::app::open_context::Context;
use crate::app::outbox::Outbox;
use crate::app::scroll::{self, Motion};
use crate::conversation::{ContextId, State};
use crate::store::ContextInfo;

/// The contexts that are listed at first. The number doubles as the cursor nears the end.
pub const FIRST_LIMIT: u32 = 64;
const NEAR_THE_END: usize = 20;

/// The list's state, lent for as long as one event takes.
pub struct List<'a> {
    pub rows: &'a mut Vec<ContextInfo>,
    pub cursor: &'a mut usize,
    /// How many contexts are asked of the store.
    pub limit: &'a mut u32,
    pub is_filtered: bool,
    /// The contexts that are open, the current one included.
    pub open: Vec<&'a Context>,
    pub out: &'a mut Outbox,
}

impl List<'_> {
    /// Asks the store for the list again.
    pub fn reload(&mut self) {
        self.out.effect(Effect::List { limit: *self.limit });
    }

    pub fn go(&mut self, motion: Motion) {
        *self.cursor = motion.apply(*self.cursor, self.rows.len());
        let may_have_more = self.rows.len() >= *self.limit as usize;
        if may_have_more && *self.cursor + NEAR_THE_END > self.rows.len() {
            *self.limit *= 2;
            self.reload();
        }
    }

    /// Puts the cursor on a context, or at the top if it is not listed.
    pub fn point_at(&mut self, id: &ContextId) {
        *self.cursor = self.position(id.as_str()).unwrap_or(0);
    }

    /// Takes in the store's list.
    pub fn replace(&mut self, rows: Vec<ContextInfo>) {
        let under_cursor = self.id_under_cursor();
        *self.rows = rows;
        self.arrange(under_cursor);
    }

    /// Shows the open contexts as they now are.
    pub fn refresh(&mut self) {
        self.arrange(self.id_under_cursor());
    }

    pub fn change(&mut self, id: &ContextId, change: &Change) {
        if let Some(row) = self.position(id.as_str()) {
            change.apply_to(&mut self.rows[row]);
        }
        self.refresh();
    }

    pub fn remove(&mut self, id: &ContextId) {
        self.rows.retain(|info| info.id != id.as_str());
        self.refresh();
    }

    fn position(&self, id: &str) -> Option<usize> {
        self.rows.iter().position(|info| info.id == id)
    }

    fn id_under_cursor(&self) -> Option<ContextId> {
        Some(self.rows.get(*self.cursor)?.context_id())
    }

    /// Lays what we know of the open contexts over the list, since the store may be a step behind.
    fn arrange(&mut self, under_cursor: Option<ContextId>) {
        for context in self.open.iter().filter(|context| !context.is_new()) {
            let ours = ContextInfo {
                state: context.state(),
                ..context.info.clone()
            };
            match self.position(&ours.id) {
                Some(row) if is_ahead_of(&self.rows[row], context) => {}
                Some(row) => self.rows[row] = ours,
                None if self.is_filtered => {}
                None => self.rows.push(ours),
            }
        }
        self.rows
            .sort_by_key(|info| Reverse((info.pinned, info.updated_at)));
        *self.cursor = under_cursor
            .and_then(|id| self.position(id.as_str()))
            .unwrap_or(scroll::clamp(*self.cursor, self.rows.len()));
    }
}

/// The store knows better when another process has asked, or is still asking, in the context.
fn is_ahead_of(listed: &ContextInfo, context: &Context) -> bool {
    let runs_elsewhere = context.run.is_none() && context.state().is_some_and(State::is_running);
    listed.turns > context.info.turns || runs_elsewhere
}
