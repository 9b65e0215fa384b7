//! What a pane hands back: effects for the runtime, and outcomes for the rest of the screen.

use std::collections::VecDeque;

use super::action::Action;
use super::artifacts::limits;
use super::effect::{Change, Effect, Request};
use super::event::Notice;
use super::focus::Pane;
use super::overlays::confirm::Decision;
use super::overlays::prompt::{Prompt, Purpose};
use super::overlays::state::Overlay;
use crate::conversation::{Attachment, ContextId};
use crate::settings::AgentChoice;

/// Something that a pane wants of another pane, or of the screen as a whole.
#[derive(Debug)]
pub(super) enum Outcome {
    Act(Action),
    Notice(Notice),
    Focus(Pane),
    Show(Overlay),
    /// Puts text into the composer for the user to finish. Attachments, if given, replace its own.
    Offer {
        text: String,
        attachments: Option<Vec<Attachment>>,
    },
    /// The current context's waiting questions will not be sent, and go back to the composer.
    ReturnQueue,
    /// This text has left the composer, and can be recalled.
    Remember(String),
    /// Copies the selected artifact whole.
    CopyArtifact,
    StartContext(AgentChoice),
    /// Saves a change to a context, and shows it at once wherever the context is on screen.
    ChangeContext(ContextId, Change),
    /// An open context has changed in a way that the list of contexts shows.
    RefreshList,
    /// Saves the draft and the user's place now, without the usual delay.
    SaveBookmark,
}

#[derive(Default)]
pub(super) struct Outbox {
    effects: Vec<Effect>,
    outcomes: VecDeque<Outcome>,
}

impl Outbox {
    pub fn effect(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    pub fn outcome(&mut self, outcome: Outcome) {
        self.outcomes.push_back(outcome);
    }

    pub fn request(&mut self, request: Request) {
        self.effect(Effect::Terminal(request));
    }

    pub fn note(&mut self, text: impl Into<String>) {
        self.outcome(Outcome::Notice(Notice::Note(text.into())));
    }

    pub fn error(&mut self, text: impl Into<String>) {
        self.outcome(Outcome::Notice(Notice::Error(text.into())));
    }

    pub fn focus(&mut self, pane: Pane) {
        self.outcome(Outcome::Focus(pane));
    }

    pub fn show(&mut self, overlay: Overlay) {
        self.outcome(Outcome::Show(overlay));
    }

    /// Asks for a line of text, which starts out as `text`.
    pub fn prompt(&mut self, purpose: Purpose, text: &str) {
        self.show(Overlay::Prompt(Box::new(Prompt::new(purpose, text))));
    }

    pub fn confirm(&mut self, decision: Decision) {
        self.show(Overlay::Confirm(decision));
    }

    /// Copies `text`, and tells the user that `what` was copied.
    pub fn copy(&mut self, text: String, what: &str) {
        if let Err(too_large) = limits::check_text_to_copy(text.len()) {
            self.error(too_large.to_string());
            return;
        }
        self.note(format!("Copied {what}."));
        self.request(Request::Copy(text));
    }

    pub fn next_outcome(&mut self) -> Option<Outcome> {
        self.outcomes.pop_front()
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }
}
