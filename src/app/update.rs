//! The app as the loop sees it: events and frames come in, and effects and a deadline go out.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::action::ContextsAction;
use super::agents::CardState;
use super::artifacts::pane::ArtifactPane;
use super::composer::completion::{self, Completion};
use super::effect::{Effect, Request};
use super::event::Event;
use super::focus::Pane;
use super::outbox::Outcome;
use super::overlays::confirm::Decision;
use super::overlays::state::Overlay;
use super::state::App;
use super::transcript::turns::{self, Visibility};
use super::viewport::Viewport;
use super::{artifacts, overlays, transcript};
use crate::agent::catalogue::Catalogue;
use crate::artifact::Turn;
use crate::conversation::{Attachment, ContextId, Kind, Question};
use crate::store::Hit;

/// How often a spinner turns.
const SPIN: Duration = Duration::from_millis(125);
/// How often a turn of another process is read again.
const POLL: Duration = Duration::from_secs(1);

impl App {
    /// `at` is when the event arose: for a key, when it was pressed.
    pub(crate) fn handle(&mut self, event: Event, at: Instant) {
        self.now = self.now.max(at);
        self.route_event(event, at);
        self.deliver_outcomes();
        artifacts::forms::draft(&mut self.open_overlay, &mut self.context);
        self.sync_artifact_pane();
        if artifacts::forms::settle(&mut self.open_overlay, &mut self.context) {
            self.sync_artifact_pane();
        }
    }

    fn sync_artifact_pane(&mut self) {
        artifacts::sync::sync(&mut self.context, self.graphics, self.now, &mut self.out);
        self.deliver_outcomes();
    }

    fn route_event(&mut self, event: Event, at: Instant) {
        match event {
            Event::Input(input) => self.input(input, at),
            Event::Terminate => self.switcher().quit(),
            Event::Tick => self.tick(),
            Event::Notice(notice) => self.notice = Some(notice),

            Event::Progress(id, progress) => {
                let keep_selection = self.focus == Pane::Artifacts && self.context.has_id(&id);
                if let Some(context) = self.background.find(&mut self.context, &id) {
                    turns::progress(context, progress, keep_selection);
                }
            }
            Event::Ended(id, turn) => self.turn_ended(&id, turn),
            Event::Repeat(news) => self.hear_of_repeating(news),
            Event::Saved(id) => {
                if let Some(context) = self.background.find(&mut self.context, &id) {
                    turns::saved(context, &mut self.out);
                }
            }

            Event::Listed(rows) => self.list_pane().replace(rows),
            Event::TurnDeleted(saved) => self.turn_deleted(*saved),
            Event::WriteUp(id, write_up) => self.write_up_read(&id, write_up),
            Event::Previewed(id, preview) => self.previewed(&id, preview),
            Event::Copy(text, what) => self.out.copy(text, what),
            Event::Opened(saved) => self.switcher().opened(*saved),
            Event::Loaded {
                context,
                wanted,
                turns,
            } => {
                let visibility = self.visibility(&context);
                if let Some(context) = self.background.find(&mut self.context, &context) {
                    turns::loaded(context, wanted, turns, visibility, self.now, &mut self.out);
                }
            }
            Event::Shapes(id, shapes) => {
                if let Some(context) = self.background.find(&mut self.context, &id) {
                    context.adopt_shapes(shapes);
                }
            }
            Event::Tables(tables) => {
                self.notice = None;
                self.out.show(overlays::lists::tables(tables));
            }
            Event::NewDraft(draft) => {
                let key = self.keys.label(ContextsAction::New);
                self.switcher().restore_new_draft(draft, &key);
            }
            Event::DraftRefused { context, saved } => self.bookmarks.set_saved(context, saved),
            Event::Found {
                text,
                hits,
                questions,
            } => self.found(&text, hits, &questions),
            Event::SearchFailed { text, cause } => {
                if let Some(Overlay::Picker(picker)) = &mut self.open_overlay {
                    picker.search_failed(&text);
                }
                self.out.error(cause);
            }

            Event::Card(agent, outcome) => self.agents.entry(agent).or_default().update(*outcome),
            Event::Definition(agent, definition) => {
                self.definitions.insert(agent, definition);
            }
            Event::Discovered(catalogue) => self.discovered(catalogue),
            Event::AgentAdded { agent, saved } => {
                self.saved_agents = saved;
                self.out.outcome(Outcome::StartContext(agent));
            }
            Event::SignedIn => {
                self.agents.clear();
                self.composer_pane().signed_in();
            }

            Event::Attached(id, attachment) => self.attached(&id, attachment),
            Event::Sheets {
                context,
                request,
                sheets,
            } => {
                if self.context.has_id(&context) {
                    self.composer_pane().sheets_listed(&request, &sheets);
                } else {
                    self.out.note(format!("{} was not loaded.", request.path));
                }
            }
            Event::Completions { typed, candidates } => self.completed(&typed, &candidates),
            Event::Edited(text) => {
                self.composer_pane().set_text(text.trim_end());
                self.bookmarks.schedule(self.now);
            }

            Event::Worked {
                context,
                artifact,
                done,
            } => {
                if let Some(context) = self.background.find(&mut self.context, &context)
                    && let Some(pane) = context.pane_of(artifact)
                {
                    artifacts::sync::finish(pane, done, &mut self.out);
                }
            }
            Event::Traced(traces) => self.figures.traced(traces),
            Event::DryRun(dry_run) => self.dry_run_ended(*dry_run),
            Event::JobRead(job, facts) => {
                self.jobs.insert(job, Some(*facts));
            }
            Event::WouldOverwrite(export) => self.out.confirm(Decision::Overwrite(export)),
        }
    }

    /// Takes in where a frame put things.
    pub(crate) fn frame_drawn(&mut self, viewport: Viewport) {
        self.hit_areas = viewport.hit_areas;
        if let Some(rows) = viewport.page_rows {
            self.page = rows.cast_signed();
        }
        if let Some(top) = viewport.list_top {
            self.list_top = top;
        }
        if viewport.composer_at_top {
            self.composer.scroll_to_top();
        }
        if let Some(transcript) = viewport.transcript {
            transcript::actions::settle(&mut self.context, transcript);
        }
        if let Some(pane) = self.context.pane_mut() {
            pane.settle(viewport.artifact_size, viewport.artifact);
        }
        if let (Some(overlay), Some(scrolled)) = (&mut self.open_overlay, viewport.overlay) {
            overlay.settle(scrolled);
        }
    }

    /// What the runtime should now do, including whatever the last frame showed to be missing.
    pub(crate) fn drain_effects(&mut self) -> Vec<Effect> {
        self.sync_artifact_pane();
        self.request_write_up();
        turns::load_missing(&mut self.context, &mut self.out);
        self.figures.request_missing(&self.context, &mut self.out);
        let agent = &self.context.info.agent;
        if !self.background.is_opening() && !self.agents.contains_key(agent) {
            self.agents.insert(agent.clone(), CardState::default());
            self.out.effect(Effect::FetchCard(agent.clone()));
        }
        self.out.take_effects()
    }

    /// When the app next wants a tick. At rest it wants none.
    pub fn deadline(&self) -> Option<Instant> {
        let pane_is_busy = self.context.pane().is_some_and(ArtifactPane::is_busy);
        let spins = self.context.run.is_some() || pane_is_busy;
        let deadlines = [
            spins.then_some(self.now + SPIN),
            self.context.has_foreign_turns().then_some(self.poll_due),
            self.bookmarks.due(),
            self.burst.deadline(),
        ];
        deadlines.into_iter().flatten().min()
    }

    fn tick(&mut self) {
        if let Some(key) = self.burst.expire(self.now) {
            self.press(key);
        }
        let bookmark_due = self.bookmarks.due();
        if bookmark_due.is_some_and(|due| due <= self.now) {
            self.switcher().save_bookmark();
        }
        if self.context.has_foreign_turns() && self.poll_due <= self.now {
            self.poll_due = self.now + POLL;
            turns::poll(&self.context, &mut self.out);
            self.list_pane().reload();
        }
    }

    fn visibility(&self, id: &ContextId) -> Visibility {
        if self.context.has_id(id) {
            Visibility::Current
        } else {
            Visibility::Background
        }
    }

    fn turn_ended(&mut self, id: &ContextId, turn: Option<Arc<Turn>>) {
        if self.continue_series(id, turn.as_deref()) {
            return;
        }
        let visibility = self.visibility(id);
        let Some(context) = self.background.find(&mut self.context, id) else {
            return;
        };
        if let Some(turn) = &turn {
            if visibility == Visibility::Background || !self.terminal_has_focus {
                let words = format!("{}: {}", context.info.title, turn.state);
                self.out.request(Request::Notify(words));
            }
            // The agent answers after all, so a card that could not be had is worth another try.
            let has_answered = turn.question.kind == Kind::Ask && turn.failure.is_none();
            let card_state = self.agents.get(&context.info.agent);
            if has_answered && card_state.is_some_and(|state| state.failure.is_some()) {
                self.agents.remove(&context.info.agent);
            }
        }
        turns::ended(context, turn.as_ref(), visibility, self.now, &mut self.out);
        self.bookmarks.schedule(self.now);
    }

    fn found(&mut self, text: &str, hits: Vec<Hit>, questions: &[Option<Question>]) {
        let bylines = questions
            .iter()
            .map(|question| Some(self.byline(question.as_ref()?)));
        let bylines: Vec<_> = bylines.collect();
        if let Some(Overlay::Picker(picker)) = &mut self.open_overlay
            && let Some(choice) = picker.found(text, hits, &bylines)
        {
            self.choose(choice);
        }
    }

    fn discovered(&mut self, catalogue: Catalogue) {
        self.notice = None;
        if !catalogue.unreachable.is_empty() {
            let locations = catalogue.unreachable.join(", ");
            self.out
                .note(format!("Google could not list the agents of {locations}."));
        } else if catalogue.data_agents.is_empty() {
            self.out
                .note("That project has no data agents that you can use.");
        }
        if !catalogue.data_agents.is_empty() {
            self.out.show(overlays::lists::discovered(catalogue));
        }
    }

    fn attached(&mut self, id: &ContextId, attachment: Attachment) {
        if self.context.has_id(id) {
            self.composer_pane().attached(attachment);
        } else if let Some(context) = self.background.find(&mut self.context, id) {
            context.draft.attachments.push(attachment);
        }
    }

    fn completed(&mut self, typed: &str, candidates: &[String]) {
        let Some(completion) = Completion::new(typed, candidates) else {
            self.out.note(completion::NO_CANDIDATES);
            return;
        };
        match &mut self.open_overlay {
            Some(Overlay::Prompt(prompt)) => overlays::keys::completed(prompt, typed, completion),
            Some(_) => {}
            None => {
                self.composer_pane().completed(typed, completion);
                self.bookmarks.schedule(self.now);
            }
        }
    }
}
