//! Driving an `App` by hand, and keeping its public fields current.

use std::sync::Arc;
use std::time::Instant;

use ratatui::layout::Rect;

use super::keys::{Action, Keymap, Scope};
use super::message::{Effect, Message};
use super::overlay::Overlay;
use super::target::Target;
use super::work::Work;
use crate::agent::AgentDetails;
use crate::app::agents::CardState;
use crate::app::composer::retry::Remedy;
use crate::app::contexts::switcher::Landing;
use crate::app::event::Event;
use crate::app::state::App;
use crate::app::viewport::HitAreas;
use crate::app::{effect, keymap};
use crate::artifact::QueryResult;
use crate::conversation::TurnIndex;
use crate::settings::{AgentChoice, Settings};

impl App {
    /// Opens on an empty context with `agent`.
    pub fn new(settings: &Settings, keymap: Keymap, agent: AgentChoice, now: Instant) -> Self {
        let keys = keymap::Keymap::new(settings).unwrap_or_default();
        let mut app = Self::with_keys(settings, keys, agent, now);
        app.keymap = keymap;
        app
    }

    /// `at` is when the message arose: for a key, when it was pressed.
    pub fn update(&mut self, message: Message, at: Instant) {
        self.with_public_fields(|app| app.handle(message.into(), at));
    }

    /// `number` is which of the action's keys was pressed.
    pub fn act(&mut self, action: Action, number: usize) {
        self.with_public_fields(|app| {
            app.dispatch(action.into(), number);
            app.deliver_outcomes();
        });
    }

    /// Switches to a saved context, landing on a turn and some text in it if they are given.
    pub fn open(&mut self, id: String, landing: Option<(usize, String)>) {
        let landing = landing.map(|(turn, text)| Landing {
            turn: TurnIndex(turn),
            text,
        });
        self.open_context(id.into(), landing);
        self.deliver_outcomes();
    }

    /// What the runtime should now do, including whatever the last frame showed to be missing.
    ///
    /// Computing that has no form here is done on the spot. Other such effects are left out.
    pub fn take_effects(&mut self) -> Vec<Effect> {
        let mut effects = Vec::new();
        for effect in self.drain_effects() {
            let effect::Effect::Work {
                context,
                artifact,
                work,
            } = effect
            else {
                effects.extend(Effect::of(effect));
                continue;
            };
            match Work::of(work) {
                Ok(work) => effects.push(Effect::Work(context.into(), artifact.into(), work)),
                Err(work) => {
                    let worked = Event::Worked {
                        context,
                        artifact,
                        done: work.run_within_limits(std::iter::empty()),
                    };
                    self.with_public_fields(|app| app.handle(worked, app.now));
                    effects.extend(self.take_effects());
                }
            }
        }
        effects
    }

    /// Whether the footer and the palette offer the action.
    pub fn is_available(&self, action: Action) -> bool {
        self.offers(action.into())
    }

    pub fn scope(&self) -> Scope {
        Scope::nearest(self.key_scope())
    }

    pub fn acquaintance(&self) -> Option<&CardState> {
        self.card_state()
    }

    pub fn dossier(&self) -> Option<&AgentDetails> {
        self.card_state()?.dossier.as_ref()
    }

    pub fn result(&self) -> Option<&Arc<QueryResult>> {
        self.context.result()
    }

    /// What trying the last turn again would do, in words, if it went wrong.
    pub fn remedy(&self) -> Option<&'static str> {
        Some(Remedy::of(&self.context)?.description())
    }

    /// Runs `work` with `keymap`, `overlay` and `targets` read in before and written out after, so
    /// that a program which reads or sets those fields sees and changes what the app runs on.
    pub(crate) fn with_public_fields(&mut self, work: impl FnOnce(&mut Self)) {
        self.keymap.write_over(&mut self.keys);
        if let Some(overlay) = self.overlay.take() {
            self.open_overlay = Some(overlay.into());
        }
        if !targets_of(&self.hit_areas).eq(self.targets.iter().copied()) {
            let targets = self.targets.iter();
            let areas = targets.map(|&(area, target)| (area, target.into()));
            self.hit_areas = HitAreas(areas.collect());
        }

        work(self);

        match self.open_overlay.take().map(Overlay::of) {
            Some(Ok(overlay)) => self.overlay = Some(overlay),
            Some(Err(private)) => self.open_overlay = Some(private),
            None => {}
        }
        self.targets = targets_of(&self.hit_areas).collect();
    }
}

fn targets_of(hit_areas: &HitAreas) -> impl Iterator<Item = (Rect, Target)> {
    let areas = hit_areas.0.iter();
    areas.filter_map(|&(area, target)| Some((area, Target::of(target)?)))
}
