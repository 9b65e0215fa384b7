//! When drafts and places are saved, and what of each draft the store is known to have.
//!
//! Other screens may be saving the same drafts. So a draft is saved as an edit of the text that
//! this screen last saved or read, and the store makes that edit to whatever it holds by then.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::app::effect::{Change, DraftEdit, Effect};
use crate::app::open_context::Context;
use crate::conversation::ContextId;

/// How long a draft or a scroll position may stay unsaved.
const DELAY: Duration = Duration::from_millis(400);

#[derive(Default)]
pub struct Bookmarks {
    due: Option<Instant>,
    /// By context. The draft of a new context has no id.
    saved_drafts: HashMap<Option<ContextId>, String>,
}

impl Bookmarks {
    pub fn due(&self) -> Option<Instant> {
        self.due
    }

    /// Notes that the draft or the user's place may have changed, to be saved soon.
    pub fn schedule(&mut self, now: Instant) {
        self.due.get_or_insert(now + DELAY);
    }

    pub(super) fn unschedule(&mut self) {
        self.due = None;
    }

    /// Notes what the store has of a draft: because it was read, or because a newer was refused.
    pub fn set_saved(&mut self, context: Option<ContextId>, draft: String) {
        self.saved_drafts.insert(context, draft);
    }

    /// Saves the user's place in a context, and `draft` with the questions that wait there.
    pub(super) fn save(&mut self, context: &Context, draft: &str) -> Effect {
        let bookmark = context.bookmark(draft);
        let saved = self.saved_drafts.entry(Some(context.id())).or_default();
        let draft_before = std::mem::replace(saved, bookmark.draft.clone());
        let change = Change::Bookmark {
            bookmark,
            draft_before,
        };
        Effect::Save(context.id(), change)
    }

    /// Saves the draft of a new context, if it has changed.
    pub(super) fn save_new_draft(&mut self, draft: String) -> Option<Effect> {
        let saved = self.saved_drafts.entry(None).or_default();
        if *saved == draft {
            return None;
        }
        Some(Effect::SaveNewDraft(DraftEdit {
            before: std::mem::replace(saved, draft.clone()),
            after: draft,
        }))
    }
}
