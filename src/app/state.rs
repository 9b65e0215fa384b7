//! The whole state of the screen, what can be read from it, and lending each pane its part.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use ratatui::layout::Rect;

use super::agents::{CardState, Definitions, SavedAgent};
use super::artifacts::grid::Grid;
use super::artifacts::preview::Graphics;
use super::composer::actions::Composer;
use super::composer::burst::Burst;
use super::composer::history::History;
use super::composer::suggestions::suggestions;
use super::contexts::bookmarks::Bookmarks;
use super::contexts::list::{self, List};
use super::contexts::switcher::{Background, Switcher};
use super::contexts::tidying::Tidying;
use super::event::Notice;
use super::figures::Figures;
use super::focus::Pane;
use super::keymap::Keymap;
use super::keymap::scope::Scope;
use super::open_context::Context;
use super::outbox::Outbox;
use super::overlays::state::Overlay;
use super::released;
use super::repeating::Repeating;
use super::room::Room;
use super::text_box::TextBox;
use super::viewport::HitAreas;
use super::warehouse::KnownJobs;
use super::write_up::WriteUpState;
use crate::agent::Definition;
use crate::conversation::Failure;
use crate::conversation::Question;
use crate::settings::{AgentChoice, Settings, saved_name, short_form};
use crate::store::{Bookmark, ContextInfo};

pub struct App {
    pub now: Instant,
    pub focus: Pane,
    pub zoomed: bool,
    pub(crate) room: Room,
    /// The pane whose left edge the mouse holds.
    pub(super) dragged_divider: Option<Pane>,
    pub notice: Option<Notice>,
    pub(crate) keys: Keymap,
    pub(crate) open_overlay: Option<Overlay>,
    /// The overlay that closing help returns to.
    pub(super) under_help: Option<Overlay>,
    pub(super) out: Outbox,

    // The open contexts. Each holds its own transcript and artifacts.
    pub context: Context,
    pub(super) background: Background,
    pub(super) bookmarks: Bookmarks,
    /// When a turn that runs in another process is next read again.
    pub(super) poll_due: Instant,
    pub(crate) figures: Figures,

    pub(crate) repeating: Repeating,
    pub(super) write_up: WriteUpState,
    /// The last key was Ctrl+C on an idle screen, so one more ends askgrid.
    pub(super) is_about_to_quit: bool,

    // The contexts pane.
    pub list: Vec<ContextInfo>,
    pub list_cursor: usize,
    pub list_top: usize,
    pub(super) list_limit: u32,
    pub(crate) tidying: Tidying,

    // The composer.
    pub composer: TextBox,
    pub(super) history: History,
    pub(super) burst: Burst,

    // Agents.
    pub agents: HashMap<AgentChoice, CardState>,
    pub(super) saved_agents: Vec<SavedAgent>,
    pub(super) definitions: Definitions,
    /// What the card is searched for.
    pub(crate) card_search: String,
    pub(crate) jobs: KnownJobs,

    // The terminal, and what the last frame left on it.
    pub graphics: Graphics,
    pub mouse: bool,
    pub(super) terminal_has_focus: bool,
    pub(super) hit_areas: HitAreas,
    /// The rows that PageDown moves by.
    pub page: isize,

    // `keys`, `open_overlay` and `hit_areas` as other programs see them. See `released`.
    pub keymap: released::keys::Keymap,
    pub overlay: Option<released::overlay::Overlay>,
    pub targets: Vec<(Rect, released::target::Target)>,
}

impl App {
    /// Opens on an empty context with `agent`.
    pub(crate) fn with_keys(
        settings: &Settings,
        keys: Keymap,
        agent: AgentChoice,
        now: Instant,
    ) -> Self {
        let mut app = Self {
            keymap: (&keys).into(),
            overlay: None,
            targets: Vec::new(),
            now,
            focus: Pane::Composer,
            zoomed: false,
            room: Room::default(),
            dragged_divider: None,
            notice: None,
            keys,
            open_overlay: None,
            under_help: None,
            out: Outbox::default(),
            context: Context::new(ContextInfo::new(agent), Bookmark::default()),
            background: Background::default(),
            bookmarks: Bookmarks::default(),
            poll_due: now,
            figures: Figures::default(),
            repeating: Repeating::default(),
            write_up: WriteUpState::default(),
            is_about_to_quit: false,
            tidying: Tidying::default(),
            list: Vec::new(),
            list_cursor: 0,
            list_top: 0,
            list_limit: list::FIRST_LIMIT,
            composer: TextBox::wrapping(""),
            history: History::default(),
            burst: Burst::default(),
            agents: HashMap::new(),
            definitions: HashMap::new(),
            card_search: String::new(),
            jobs: HashMap::new(),
            saved_agents: SavedAgent::list(settings.saved_agents()),
            graphics: Graphics::default(),
            mouse: settings.mouse.unwrap_or(true),
            terminal_has_focus: true,
            hit_areas: HitAreas::default(),
            page: 10,
        };
        app.list_pane().reload();
        app
    }

    pub(super) fn composer_pane(&mut self) -> Composer<'_> {
        let card_state = self.agents.get(&self.context.info.agent);
        let definition = self.definitions.get(&self.context.info.agent);
        Composer {
            text: &mut self.composer,
            history: &mut self.history,
            context: &mut self.context,
            card: card_state.and_then(CardState::card),
            definition: definition.and_then(|definition| definition.as_deref().ok()),
            now: self.now,
            out: &mut self.out,
        }
    }

    pub(super) fn list_pane(&mut self) -> List<'_> {
        let background = self.background.contexts.iter();
        List {
            rows: &mut self.list,
            cursor: &mut self.list_cursor,
            limit: &mut self.list_limit,
            is_filtered: !self.tidying.filter.is_empty(),
            open: background.chain([&self.context]).collect(),
            out: &mut self.out,
        }
    }

    pub(super) fn switcher(&mut self) -> Switcher<'_> {
        Switcher {
            current: &mut self.context,
            background: &mut self.background,
            bookmarks: &mut self.bookmarks,
            draft: &mut self.composer,
            now: self.now,
            out: &mut self.out,
        }
    }

    /// Which keys work, given the pane in focus.
    pub(crate) fn key_scope(&self) -> Scope {
        match self.focus {
            Pane::Composer => Scope::Composer,
            Pane::Transcript => Scope::Transcript,
            Pane::Contexts => Scope::Contexts,
            Pane::Artifacts if self.grid().is_some() => Scope::Table,
            Pane::Artifacts => Scope::Artifacts,
        }
    }

    /// The grid, if the artifact pane is showing one.
    pub fn grid(&self) -> Option<&Grid> {
        self.context.pane()?.shown_grid()
    }

    /// The saved context that an action is about: the one under the list's cursor while the list
    /// has the focus, and else the current one.
    pub(super) fn subject(&self) -> Option<&ContextInfo> {
        let info = match self.focus {
            Pane::Contexts => self.list.get(self.list_cursor)?,
            _ => &self.context.info,
        };
        (info.turns > 0).then_some(info)
    }

    /// What is known of the current context's agent.
    pub(crate) fn card_state(&self) -> Option<&CardState> {
        self.agents.get(&self.context.info.agent)
    }

    /// The definition of the current context's agent, or why it could not be had.
    pub(crate) fn definition(&self) -> Option<&Result<Arc<Definition>, Failure>> {
        self.definitions.get(&self.context.info.agent)
    }

    pub fn agent_name(&self) -> &str {
        match self.card_state().and_then(CardState::card) {
            Some(card) if !card.name.is_empty() => &card.name,
            _ => self.context.info.agent.label(),
        }
    }

    /// When a question was asked, and of whom.
    pub(crate) fn byline(&self, question: &Question) -> String {
        let agent = question.agent().map(|address| {
            let saved = self
                .saved_agents
                .iter()
                .map(|saved| (&saved.name, &saved.address));
            saved_name(saved, address).unwrap_or_else(|| short_form(address))
        });
        question.byline(agent)
    }

    pub fn suggestions(&self) -> Vec<String> {
        suggestions(&self.context, self.card_state().and_then(CardState::card))
    }

    /// How many turns run in contexts that are out of sight.
    pub fn background_turns(&self) -> usize {
        let contexts = self.background.contexts.iter();
        contexts.filter(|context| context.run.is_some()).count()
    }
}
