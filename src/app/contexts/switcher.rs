//! Which contexts are open, switching between them, and saving the user's place in each.

use std::time::Instant;

use super::bookmarks::Bookmarks;
use crate::app::effect::{Change, Effect};
use crate::app::event::SavedContext;
use crate::app::open_context::Context;
use crate::app::open_context::paging::PAGE;
use crate::app::outbox::{Outbox, Outcome};
use crate::app::overlays::confirm::Decision;
use crate::app::text_box::TextBox;
use crate::app::transcript::{actions as transcript, turns};
use crate::conversation::{ContextId, TurnIndex};
use crate::settings::AgentChoice;
use crate::store::{Bookmark, ContextInfo};

/// Idle contexts that are kept open out of sight, with their sorts and filters.
const MAX_IDLE: usize = 8;

/// Where a search leads within a context.
pub struct Landing {
    pub turn: TurnIndex,
    pub text: String,
}

/// The context being fetched to switch to.
struct Opening {
    id: ContextId,
    landing: Option<Landing>,
}

/// The open contexts other than the current one.
#[derive(Default)]
pub struct Background {
    /// The most recently left comes last.
    pub contexts: Vec<Context>,
    opening: Option<Opening>,
    /// What was typed into a new context that has been left. The next new one begins with it.
    new_draft: String,
}

impl Background {
    /// The open context with this id, be it the `current` one or one of these.
    pub fn find<'a>(
        &'a mut self,
        current: &'a mut Context,
        id: &ContextId,
    ) -> Option<&'a mut Context> {
        let mut open = self.contexts.iter_mut().chain([current]);
        open.find(|context| context.has_id(id))
    }

    fn remove(&mut self, id: &ContextId) -> Option<Context> {
        let index = self.contexts.iter().position(|open| open.has_id(id))?;
        Some(self.contexts.remove(index))
    }

    /// Keeps a context open, and closes the idle one that was left longest ago if there are many.
    fn add(&mut self, context: Context) {
        self.contexts.push(context);
        let is_idle = |context: &Context| !context.has_unsaved_state();
        while self.contexts.iter().filter(|open| is_idle(open)).count() > MAX_IDLE
            && let Some(oldest) = self.contexts.iter().position(is_idle)
        {
            self.contexts.remove(oldest);
        }
    }

    /// Says that the next context to arrive with this id is to become the current one.
    pub fn await_context(&mut self, id: ContextId, landing: Option<Landing>) {
        self.opening = Some(Opening { id, landing });
    }

    pub fn is_opening(&self) -> bool {
        self.opening.is_some()
    }
}

/// The open contexts, lent for as long as one event takes.
pub struct Switcher<'a> {
    pub current: &'a mut Context,
    pub background: &'a mut Background,
    pub bookmarks: &'a mut Bookmarks,
    /// The composer's text, which belongs to the current context.
    pub draft: &'a mut TextBox,
    pub now: Instant,
    pub out: &'a mut Outbox,
}

impl Switcher<'_> {
    fn get_mut(&mut self, id: &ContextId) -> Option<&mut Context> {
        self.background.find(self.current, id)
    }

    fn all(&self) -> impl Iterator<Item = &Context> {
        self.background.contexts.iter().chain([&*self.current])
    }

    fn running(&self) -> Vec<ContextId> {
        let running = self.all().filter(|context| context.run.is_some());
        running.map(Context::id).collect()
    }

    /// Switches to a saved context: at once if it is open, and else when the store has read it.
    pub fn open(&mut self, id: ContextId, landing: Option<Landing>) {
        let Some(open) = self.get_mut(&id) else {
            self.out.effect(Effect::Open(id.clone()));
            self.background.await_context(id, landing);
            return;
        };
        // Other processes may have added turns, though those would not fit among unsaved ones.
        if open.unsaved.is_none() {
            self.out.effect(Effect::Open(id.clone()));
        }
        self.background.opening = None;
        if let Some(open) = self.background.remove(&id) {
            self.switch_to(open);
        }
        self.arrive(landing);
    }

    /// Takes in a context that the store has read.
    pub fn opened(&mut self, saved: SavedContext) {
        let id = saved.info.context_id();
        let Some(opening) = self.background.opening.take_if(|opening| opening.id == id) else {
            self.catch_up(&id, saved);
            return;
        };
        if !self.current.has_id(&id) {
            let next = self.background.remove(&id).unwrap_or_else(|| {
                let draft = saved.bookmark.draft.clone();
                self.bookmarks.set_saved(Some(id), draft);
                Context::new(saved.info, saved.bookmark)
            });
            self.switch_to(next);
        }
        self.current.insert_saved(saved.first, saved.turns);
        self.current.adopt_shapes(saved.shapes);
        self.arrive(opening.landing);
    }

    /// Adds to an open context what other processes have asked in it.
    fn catch_up(&mut self, id: &ContextId, saved: SavedContext) {
        if let Some(context) = self.get_mut(id)
            && context.run.is_none()
            && context.info.turns < saved.info.turns
        {
            context.info.turns = saved.info.turns;
            context.insert_saved(saved.first, saved.turns);
            context.adopt_shapes(saved.shapes);
        }
    }

    /// Makes the user at home in the context that has just become the current one.
    fn arrive(&mut self, landing: Option<Landing>) {
        let context = &mut *self.current;
        if context.selection().is_none() {
            select_latest_artifact(context);
        }
        if let Some(Landing { turn, text }) = landing {
            transcript::go_to_match(context, turn, text);
        }
        if context.info.unread {
            context.info.unread = false;
            self.out
                .effect(Effect::Save(context.id(), Change::Unread(false)));
        }
        self.out.effect(Effect::Save(context.id(), Change::Current));
        turns::resume(context, self.now, self.out);
        self.out.outcome(Outcome::RefreshList);
    }

    pub fn start_new(&mut self, agent: AgentChoice) {
        let draft = if self.current.is_new() {
            self.draft.text()
        } else {
            self.background.new_draft.clone()
        };
        let bookmark = Bookmark {
            draft,
            ..Bookmark::default()
        };
        self.background.opening = None;
        self.switch_to(Context::new(ContextInfo::new(agent), bookmark));
    }

    fn switch_to(&mut self, next: Context) {
        self.save_bookmark();
        let typed = self.draft.text();
        self.out.outcome(Outcome::Remember(typed.clone()));
        *self.draft = TextBox::wrapping(&next.draft.text);
        let mut left = std::mem::replace(self.current, next);
        if left.is_new() {
            self.background.new_draft = typed;
        } else {
            left.draft.text = typed;
            self.background.add(left);
        }
        if self.current.is_new() {
            // The composer has that draft now.
            self.background.new_draft.clear();
        }
    }

    pub fn change(&mut self, id: &ContextId, change: &Change) {
        if let Some(context) = self.get_mut(id) {
            change.apply_to(&mut context.info);
        }
    }

    /// Answers [`Decision::Delete`].
    pub fn delete(&mut self, id: &ContextId) {
        if self.current.has_id(id) {
            self.start_new(self.current.info.agent.clone());
        }
        self.background.remove(id);
        self.out.effect(Effect::Stop(id.clone()));
        self.out.effect(Effect::Save(id.clone(), Change::Delete));
    }

    /// Saves the current context's draft and place, and the draft of a new context.
    pub fn save_bookmark(&mut self) {
        self.bookmarks.unschedule();
        let new_draft = if self.current.is_new() {
            self.draft.text()
        } else {
            let save = self.bookmarks.save(self.current, &self.draft.text());
            self.out.effect(save);
            self.background.new_draft.clone()
        };
        if let Some(save) = self.bookmarks.save_new_draft(new_draft) {
            self.out.effect(save);
        }
    }

    /// Takes up what was typed into a new context when askgrid last ran. `key` starts such a one.
    pub fn restore_new_draft(&mut self, draft: String, key: &str) {
        if draft.is_empty() {
            return;
        }
        if self.current.is_new() {
            self.draft.insert(&draft);
        } else {
            self.background.new_draft.clone_from(&draft);
            self.out
                .note(format!("{key} returns to your unsent question."));
        }
        self.bookmarks.set_saved(None, draft);
    }

    /// Quits, but asks first if that would stop a turn or lose an answer.
    pub fn ask_to_quit(&mut self) {
        let running = self.running().len();
        if running > 0 || self.all().any(|context| context.unsaved.is_some()) {
            self.out.confirm(Decision::Quit { running });
        } else {
            self.quit();
        }
    }

    /// Answers [`Decision::Quit`].
    pub fn stop_and_quit(&mut self) {
        for id in self.running() {
            self.out.effect(Effect::Stop(id));
        }
        self.quit();
    }

    pub fn quit(&mut self) {
        self.save_bookmark();
        for context in &self.background.contexts {
            let save = self.bookmarks.save(context, &context.draft.text);
            self.out.effect(save);
        }
        self.out.effect(Effect::Quit);
    }
}

pub(super) fn select_latest_artifact(context: &mut Context) {
    for index in (0..context.info.turns).rev().take(PAGE) {
        if context.select_in_turn(TurnIndex(index)) {
            return;
        }
    }
}
