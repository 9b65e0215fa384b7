//! The screen's state and how it changes. `update` does no I/O: it returns effects for the runtime to perform.

mod actions;
mod asking;
pub mod bench;
mod burst;
pub mod context;
pub mod editor;
pub mod grid;
mod input;
pub mod keys;
pub mod message;
pub mod overlay;
mod perform;
pub mod picker;
pub mod runtime;
mod switching;
pub mod tree;
pub mod work;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use asking::Recall;
use burst::Burst;
use context::{Context, Spot};
use editor::Editor;
use keys::{Action, Keymap};
use message::{Effect, Message};
use overlay::Overlay;
pub use perform::CURRENT;
use ratatui::layout::Rect;
use work::Graphics;

use crate::agent::Dossier;
use crate::conversation::Failure;
use crate::settings::{AgentChoice, Settings};
use crate::store::{Bookmark, ContextInfo};

/// How often a spinner turns, and how often a turn of another process is read again.
const SPIN: Duration = Duration::from_millis(125);
const POLL: Duration = Duration::from_secs(1);
/// How long a draft or scroll position may stay unsaved.
const BOOKMARK_DELAY: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pane {
    Contexts,
    Transcript,
    Composer,
    Artifacts,
}

/// Something on screen that the mouse can act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Pane(Pane),
    Context(usize),
    Turn(usize),
    Steps(usize),
    Artifact(Spot),
    Suggestion(usize),
    Tab(usize),
    Header(usize),
    Cell(usize, usize),
    /// A row of a tree or a picker.
    Row(usize),
    Action(Action),
}

/// A line for the user, shown until their next key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    Note(String),
    Error(String),
}

/// What is known of an agent: its card, cached or fresh, and why a fresh one could not be had.
#[derive(Debug, Default)]
pub struct Acquaintance {
    pub dossier: Option<Dossier>,
    pub failure: Option<Failure>,
}

pub struct App {
    pub keymap: Keymap,
    pub now: Instant,
    pub context: Context,
    /// Other open contexts, the most recently left last.
    parked: Vec<Context>,
    /// The contexts pane: pinned ones, then the newest.
    pub list: Vec<ContextInfo>,
    pub list_cursor: usize,
    pub list_top: usize,
    list_size: u32,
    /// The context being fetched to switch to, and the turn and text to land on.
    opening: Option<(String, Option<(usize, String)>)>,
    pub agents: HashMap<AgentChoice, Acquaintance>,
    /// The names and addresses in the settings.
    saved_agents: Vec<(String, String)>,

    pub focus: Pane,
    pub zoomed: bool,
    pub composer: Editor,
    pub overlay: Option<Overlay>,
    pub notice: Option<Notice>,
    pub graphics: Graphics,
    pub mouse: bool,
    is_watched: bool,
    /// Left by the last frame: what is where, topmost last, and the rows of a page.
    pub targets: Vec<(Rect, Target)>,
    pub page: isize,

    burst: Burst,
    recall: Option<Recall>,
    history: Vec<String>,
    /// What was typed into an empty context, which is not kept. The next new one begins with it.
    unasked: String,
    bookmark_at: Option<Instant>,
    poll_at: Instant,
    effects: Vec<Effect>,
}

impl App {
    /// Opens on an empty context with `agent`.
    pub fn new(settings: &Settings, keymap: Keymap, agent: AgentChoice, now: Instant) -> Self {
        let mut app = Self {
            keymap,
            now,
            context: Context::new(ContextInfo::new(agent), Bookmark::default()),
            parked: Vec::new(),
            list: Vec::new(),
            list_cursor: 0,
            list_top: 0,
            list_size: 0,
            opening: None,
            agents: HashMap::new(),
            saved_agents: settings.saved_agents(),
            focus: Pane::Composer,
            zoomed: false,
            composer: Editor::wrapping(""),
            overlay: None,
            notice: None,
            graphics: Graphics::default(),
            mouse: settings.mouse.unwrap_or(true),
            is_watched: true,
            targets: Vec::new(),
            page: 10,
            burst: Burst::default(),
            recall: None,
            history: Vec::new(),
            unasked: String::new(),
            bookmark_at: None,
            poll_at: now,
            effects: Vec::new(),
        };
        app.list_more();
        app
    }

    /// `at` is when the message arose: for a key, when it was pressed.
    pub fn update(&mut self, message: Message, at: Instant) {
        self.now = self.now.max(at);
        match message {
            Message::Input(event) => self.input(event, at),
            Message::Terminate => self.leave(),
            Message::Tick => self.tick(),
            Message::Progress(id, progress) => self.progress(&id, progress),
            Message::Ended(id, turn) => self.ended(&id, turn),
            Message::Listed(list) => self.listed(list),
            Message::Opened(info, bookmark, page) => self.opened(*info, bookmark, page),
            Message::Loaded(id, places, turns) => self.loaded(&id, places, turns),
            Message::Found(text, hits) => self.found(&text, hits),
            Message::Card(agent, outcome) => {
                let known = self.agents.entry(agent).or_default();
                match *outcome {
                    Ok(dossier) => {
                        *known = Acquaintance {
                            dossier: Some(dossier),
                            failure: None,
                        }
                    }
                    Err(failure) => known.failure = Some(failure),
                }
            }
            Message::Discovered(catalogue) => self.discovered(catalogue),
            Message::AgentsChanged(saved, agent) => {
                self.saved_agents = saved;
                self.new_context(agent);
            }
            Message::SignedIn => self.signed_in(),
            Message::Attached(id, attachment) => self.attached(&id, attachment),
            Message::Completions(typed, paths) => self.completed(&typed, paths),
            Message::Edited(text) => self.set_draft(text.trim_end()),
            Message::Worked(id, spot, done) => self.worked(&id, spot, done),
            Message::Exists(export) => self.confirm(overlay::Decision::Overwrite(export)),
            Message::Note(text) => self.note(text),
            Message::Error(text) => self.fail(text),
        }
        self.tend_bench();
    }

    /// What the runtime should now do, including whatever the last frame showed to be missing.
    pub fn take_effects(&mut self) -> Vec<Effect> {
        self.tend_bench();
        let context = &mut self.context;
        context.evict();
        if let Some(places) = context.missing().filter(|_| !context.loading) {
            context.loading = true;
            self.effects
                .push(Effect::Load(context.info.id.clone(), places));
        }
        if self.opening.is_none() && !self.agents.contains_key(&context.info.agent) {
            self.agents
                .insert(context.info.agent.clone(), Acquaintance::default());
            self.effects.push(Effect::Card(context.info.agent.clone()));
        }
        std::mem::take(&mut self.effects)
    }

    /// When the app next wants a [`Message::Tick`]. At rest it wants none.
    pub fn deadline(&self) -> Option<Instant> {
        let spins =
            self.context.run.is_some() || self.context.bench().is_some_and(bench::Bench::is_busy);
        let polls = self.context.runs_elsewhere().then_some(self.poll_at);
        [
            spins.then_some(self.now + SPIN),
            polls,
            self.bookmark_at,
            self.burst.deadline(),
        ]
        .into_iter()
        .flatten()
        .min()
    }

    fn tick(&mut self) {
        if let Some(key) = self.burst.expire(self.now) {
            self.press(key);
        }
        if self.bookmark_at.take_if(|due| *due <= self.now).is_some() {
            self.save_bookmark();
        }
        if self.context.runs_elsewhere() && self.poll_at <= self.now {
            self.poll_at = self.now + POLL;
            let last = self.context.info.turns - 1;
            self.effects.extend([
                Effect::Load(self.context.info.id.clone(), last..last + 1),
                Effect::List(self.list_size),
            ]);
        }
    }

    /// Notes that the user's place has changed, to be saved soon.
    fn touch(&mut self) {
        self.bookmark_at.get_or_insert(self.now + BOOKMARK_DELAY);
    }

    pub fn acquaintance(&self) -> Option<&Acquaintance> {
        self.agents.get(&self.context.info.agent)
    }

    pub fn dossier(&self) -> Option<&Dossier> {
        self.acquaintance()?.dossier.as_ref()
    }

    pub fn agent_name(&self) -> &str {
        let named = self
            .dossier()
            .map(|dossier| dossier.card.name.as_str())
            .filter(|name| !name.is_empty());
        named.unwrap_or_else(|| self.context.info.agent.label())
    }

    fn open_contexts(&self) -> impl Iterator<Item = &Context> {
        self.parked.iter().chain([&self.context])
    }

    fn context_mut(&mut self, id: &str) -> Option<&mut Context> {
        self.parked
            .iter_mut()
            .chain([&mut self.context])
            .find(|context| context.info.id == id)
    }

    /// How many turns run in contexts that are out of sight.
    pub fn background_turns(&self) -> usize {
        self.parked
            .iter()
            .filter(|context| context.run.is_some())
            .count()
    }

    fn note(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice::Note(text.into()));
    }

    fn fail(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice::Error(text.into()));
    }
}
