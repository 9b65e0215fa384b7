//! Routing an action to the pane that owns it, and a pane's outcomes to those that they concern.

use super::action::{Action, AppAction, ContextsAction, Navigation, OverlayAction};
use super::artifacts::pane::Tab;
use super::contexts::switcher::Landing;
use super::effect::{Change, Effect, Request};
use super::focus::Pane;
use super::outbox::Outcome;
use super::overlays::confirm::Decision;
use super::overlays::lists;
use super::overlays::state::Overlay;
use super::scroll::{Motion, Scroll};
use super::state::App;
use super::{artifacts, composer, contexts, transcript};
use crate::conversation::ContextId;

impl App {
    /// Whether an action has anything to act on. The footer offers only those that have.
    pub(crate) fn offers(&self, action: Action) -> bool {
        let context = &self.context;
        match action {
            Action::App(AppAction::Interrupt) => {
                context.run.is_some() || self.repeating.routine.is_some()
            }
            Action::Navigate(Navigation::Open) if self.focus == Pane::Artifacts => {
                context.pane().is_some_and(artifacts::navigation::can_open)
            }
            Action::Overlay(OverlayAction::CopyAs) => !context.is_new(),
            Action::App(_) | Action::Navigate(_) | Action::Overlay(_) => true,
            Action::Composer(action) => {
                composer::actions::is_available(action, &self.composer, context)
            }
            Action::Transcript(action) => transcript::actions::is_available(action, context),
            Action::Check(action) => self.can_check(action),
            Action::Repeat(action) => self.offers_repeating(action),
            Action::WriteUp(action) => self.offers_write_up(action),
            Action::Tidy(action) => self.offers_tidying(action),
            Action::Contexts(action) => contexts::actions::is_available(action, self.subject()),
            Action::Artifact(action) => artifacts::actions::is_available(action, context),
            Action::Table(_) => artifacts::table::is_available(context),
            Action::Shape(action) => artifacts::shape_actions::is_available(action, context),
        }
    }

    /// `number` is which of the action's keys was pressed.
    pub(super) fn dispatch(&mut self, action: Action, number: usize) {
        match action {
            Action::App(action) => self.act_on_app(action),
            Action::Navigate(navigation) => self.navigate(navigation),
            Action::Overlay(action) => {
                self.under_help = match action {
                    OverlayAction::Help => self.open_overlay.take().filter(Overlay::holds_work),
                    _ => None,
                };
                self.open_overlay = Some(self.overlay_for(action));
            }
            Action::Composer(action) => self.composer_pane().act(action, number),
            Action::Transcript(action) => {
                transcript::actions::act(action, &mut self.context, &mut self.out);
            }
            Action::Check(action) => self.check(action),
            Action::Repeat(action) => self.act_on_repeating(action),
            Action::WriteUp(action) => self.act_on_write_up(action),
            Action::Tidy(action) => self.tidy(action),
            Action::Contexts(ContextsAction::Delete) if !self.marked_contexts().is_empty() => {
                self.out
                    .confirm(Decision::DeleteSeveral(self.marked_contexts()));
            }
            Action::Contexts(action) => {
                let subject = self.subject().cloned();
                contexts::actions::act(action, &self.context, subject, &mut self.out);
            }
            Action::Artifact(action) => {
                artifacts::actions::act(action, number, &mut self.context, &mut self.out);
            }
            Action::Shape(action) => {
                artifacts::shape_actions::act(action, &mut self.context, &self.keys, &mut self.out);
            }
            Action::Table(action) => {
                artifacts::table::act(action, &mut self.context, &mut self.out);
            }
        }
    }

    /// Delivers what the panes have handed back, and whatever that leads to in turn.
    pub(super) fn deliver_outcomes(&mut self) {
        while let Some(outcome) = self.out.next_outcome() {
            match outcome {
                Outcome::Act(action) => self.dispatch(action, 0),
                Outcome::Notice(notice) => self.notice = Some(notice),
                Outcome::Focus(pane) => self.focus = pane,
                Outcome::Show(overlay) => self.open_overlay = Some(overlay),
                Outcome::Offer { text, attachments } => {
                    self.composer_pane().offer(&text, attachments);
                    self.focus_composer();
                }
                Outcome::ReturnQueue => {
                    self.composer_pane().take_back_queue();
                    self.bookmarks.schedule(self.now);
                }
                Outcome::Remember(text) => self.history.remember(text),
                Outcome::CopyArtifact => {
                    artifacts::actions::copy_whole(&mut self.context, &mut self.out);
                }
                Outcome::StartContext(agent) => {
                    self.switcher().start_new(agent);
                    self.focus_composer();
                }
                Outcome::ChangeContext(id, change) => self.change_context(id, change),
                Outcome::RefreshList => self.list_pane().refresh(),
                Outcome::SaveBookmark => self.switcher().save_bookmark(),
            }
        }
    }

    fn act_on_app(&mut self, action: AppAction) {
        match action {
            AppAction::Interrupt => {
                if self.context.run.is_some() {
                    self.out.effect(Effect::Stop(self.context.id()));
                } else if let Some(routine) = &self.repeating.routine {
                    self.out.effect(Effect::Stop(routine.context.clone()));
                } else if self.composer_pane().has_draft() {
                    self.composer_pane().clear();
                } else if self.is_about_to_quit {
                    self.switcher().ask_to_quit();
                } else {
                    self.is_about_to_quit = true;
                    let key = self.keys.label(AppAction::Interrupt);
                    self.out.note(format!("Press {key} again to quit."));
                }
            }
            AppAction::Quit if self.repeating.routine.is_some() => {
                let running = 1 + self.background_turns() + usize::from(self.context.run.is_some());
                self.out.confirm(Decision::Quit { running });
            }
            AppAction::Quit => self.switcher().ask_to_quit(),
            AppAction::NextPane => {
                let completed = self.focus == Pane::Composer && self.composer_pane().complete();
                if !completed {
                    self.move_focus(Pane::next);
                }
            }
            AppAction::PreviousPane => self.move_focus(Pane::previous),
            AppAction::Zoom => self.zoomed = !self.zoomed,
            AppAction::Room(action) => self.resize(action),
            AppAction::ListTables => {
                self.out.note("Looking for the tables…");
                self.out.effect(Effect::ListTables(self.context.id()));
            }
            AppAction::ToggleMouse => {
                self.mouse = !self.mouse;
                self.out.request(Request::Mouse(self.mouse));
                self.out.note(if self.mouse {
                    "The mouse scrolls and picks."
                } else {
                    "The mouse is the terminal's, for selecting text."
                });
            }
            AppAction::SignIn => {
                let agent = self.context.info.agent.clone();
                self.out.request(Request::SignIn(agent.into()));
            }
            AppAction::Suspend => self.out.request(Request::Suspend),
        }
    }

    fn move_focus(&mut self, neighbour: fn(Pane) -> Pane) {
        self.focus = neighbour(self.focus);
        if self.focus == Pane::Artifacts && self.context.selection().is_none() {
            self.focus = neighbour(self.focus);
        }
        if self.focus == Pane::Contexts {
            let current = self.context.id();
            let mut list = self.list_pane();
            list.point_at(&current);
            list.reload();
        }
    }

    pub(super) fn focus_composer(&mut self) {
        self.focus = Pane::Composer;
        self.zoomed = false;
    }

    fn navigate(&mut self, navigation: Navigation) {
        if let Some(motion) = Motion::of(navigation, self.page) {
            self.go(self.focus, motion);
            return;
        }
        let context = &mut self.context;
        match (navigation, self.focus) {
            (Navigation::Left, Pane::Artifacts) => artifacts::navigation::slide(context, -1),
            (Navigation::Right, Pane::Artifacts) => artifacts::navigation::slide(context, 1),
            (Navigation::Open, Pane::Transcript) => {
                transcript::actions::open(context, &mut self.out);
            }
            (Navigation::Open, Pane::Contexts) => self.open_subject(),
            (Navigation::Open, Pane::Artifacts)
                if context.pane().is_some_and(|pane| pane.tab == Tab::Source) =>
            {
                self.ask_about_job();
            }
            (Navigation::Open, Pane::Artifacts | Pane::Composer) => {
                self.focus = Pane::Artifacts;
                artifacts::navigation::open(context);
            }
            (Navigation::Back, _) => self.back(),
            _ => {}
        }
    }

    /// Moves a pane up or down, whether or not it has the focus.
    pub(super) fn go(&mut self, pane: Pane, motion: Motion) {
        match pane {
            Pane::Artifacts => artifacts::navigation::go(&mut self.context, motion),
            Pane::Contexts => self.list_pane().go(motion),
            Pane::Transcript | Pane::Composer => transcript::actions::go(&mut self.context, motion),
        }
    }

    fn back(&mut self) {
        let stays = self.focus == Pane::Artifacts && artifacts::navigation::back(&mut self.context);
        if !stays {
            transcript::actions::leave(&mut self.context);
            self.focus_composer();
        }
    }

    fn overlay_for(&mut self, action: OverlayAction) -> Overlay {
        match action {
            OverlayAction::Commands => lists::commands(&self.keys, |action| self.offers(action)),
            OverlayAction::FindContext => {
                self.list_pane().reload();
                lists::contexts(&self.list, !self.tidying.filter.is_empty())
            }
            OverlayAction::FindInTranscript => lists::turns(self.context.id()),
            OverlayAction::CopyAs => self.copy_as_picker(),
            OverlayAction::Agents => lists::agents(&self.saved_agents),
            OverlayAction::Help => Overlay::Help(Scroll::TOP),
            OverlayAction::Card => {
                let agent = self.context.info.agent.clone();
                self.out.effect(Effect::FetchCard(agent));
                self.card_search.clear();
                Overlay::CARD
            }
        }
    }

    fn open_subject(&mut self) {
        if let Some(info) = self.subject() {
            self.open_context(info.context_id(), None);
        }
    }

    pub(super) fn open_context(&mut self, id: ContextId, landing: Option<Landing>) {
        self.focus = Pane::Composer;
        self.switcher().open(id, landing);
    }

    fn change_context(&mut self, id: ContextId, change: Change) {
        self.switcher().change(&id, &change);
        self.list_pane().change(&id, &change);
        self.out.effect(Effect::Save(id, change));
    }
}
