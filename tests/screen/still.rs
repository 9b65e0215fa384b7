//! The app and its drawing with no loop around them, and a clock that only the test moves.

use std::sync::Arc;
use std::time::{Duration, Instant};

use askgrid::a2a::{Card, Dialect};
use askgrid::app::App;
use askgrid::app::keys::Keymap;
use askgrid::app::message::{Effect, Message};
use askgrid::artifact::Turn;
use askgrid::conversation::{Log, Question, Record};
use askgrid::settings::{Settings, Theme};
use askgrid::ui::Ui;
use askgrid::workspace::{Progress, Start};
use crossterm::event::{Event, KeyModifiers, MouseEvent, MouseEventKind};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use serde_json::Value;

use crate::spelling;
use crate::support::events;

pub struct Still {
    pub app: App,
    pub ui: Ui,
    pub terminal: Terminal<TestBackend>,
    /// The questions sent so far.
    pub asked: Vec<Question>,
    now: Instant,
}

/// Noon of 14 December 2026 in UTC.
const ASKED_AT: i64 = 1_797_249_600_000;

pub fn turn(mut question: Question, events: &[Value], is_live: bool) -> Turn {
    question.asked_at = ASKED_AT;
    question.thread = question.thread.for_agent("http://sales.test");
    let record = |event: &Value| Record::Event {
        dialect: Dialect::Google,
        text: event.to_string().into(),
    };
    Log {
        question,
        records: events.iter().map(record).collect(),
        elapsed_ms: 6000,
        is_live,
    }
    .into()
}

impl Still {
    pub fn new(width: u16, height: u16) -> Self {
        let settings = Settings::default();
        let now = Instant::now();
        let agent = settings.choose(Some("http://sales.test"));
        let mut app = App::new(
            &settings,
            Keymap::new(&settings).unwrap(),
            agent.clone(),
            now,
        );
        let card = Card::parse(events::card().to_string()).unwrap();
        app.update(Message::Card(agent, Ok(card.into()).into()), now);
        let terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        Self {
            app,
            ui: Ui::new(Theme::Auto),
            terminal,
            asked: Vec::new(),
            now,
        }
    }

    /// A screen on which one question has had this answer.
    pub fn answered(width: u16, height: u16, events: &[Value]) -> Self {
        let mut still = Self::new(width, height);
        still.ask("What is the revenue by region?").answer(events);
        still
    }

    /// Takes a message `after` the last one, then draws and computes until nothing is left to do.
    pub fn send(&mut self, after: Duration, message: Message) -> &mut Self {
        self.now += after;
        self.app.update(message, self.now);
        self.draw();
        for effect in self.app.take_effects() {
            match effect {
                Effect::Work(id, spot, work) => {
                    self.send(Duration::ZERO, Message::Worked(id, spot, work.run(None)));
                }
                Effect::Run(job) => {
                    if let Start::New(question) = job.start {
                        self.asked.push(question);
                    }
                }
                _ => {}
            }
        }
        self
    }

    fn draw(&mut self) {
        self.terminal
            .draw(|frame| self.ui.draw(frame, &mut self.app))
            .unwrap();
    }

    pub fn input(&mut self, event: Event) -> &mut Self {
        self.send(Duration::from_millis(100), Message::Input(event))
    }

    /// Presses keys whose names are parted by spaces.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        for name in keys.split(' ') {
            self.input(spelling::key(name));
        }
        self
    }

    pub fn paste(&mut self, text: &str) -> &mut Self {
        self.input(Event::Paste(text.into()))
    }

    pub fn ask(&mut self, text: &str) -> &mut Self {
        self.paste(text).press("enter")
    }

    /// Does something with the mouse on the first character of `text`.
    pub fn mouse(&mut self, kind: MouseEventKind, text: &str) -> &mut Self {
        let screen = self.screen();
        let found = screen
            .lines()
            .zip(0..)
            .find_map(|(line, row)| Some((&line[..line.find(text)?], row)));
        let (before, row) = found.unwrap_or_else(|| panic!("{text:?} is not in:\n{screen}"));
        let column = askgrid::text::width(before) as u16;
        self.input(Event::Mouse(MouseEvent {
            kind,
            column,
            row,
            modifiers: KeyModifiers::NONE,
        }))
    }

    pub fn resize(&mut self, width: u16, height: u16) -> &mut Self {
        self.terminal.backend_mut().resize(width, height);
        self.input(Event::Resize(width, height))
    }

    /// Shows the running turn as these events leave it, and ends it if they do.
    pub fn answer(&mut self, events: &[Value]) -> &mut Self {
        let turn = Arc::new(turn(self.asked.last().unwrap().clone(), events, true));
        let id = self.app.context.info.id.clone();
        self.send(
            Duration::ZERO,
            Message::Progress(id.clone(), Progress::Turn(turn.clone())),
        );
        if !turn.state.is_running() {
            self.send(Duration::ZERO, Message::Ended(id, Some(turn)));
        }
        self
    }

    pub fn screen(&mut self) -> String {
        self.draw();
        let screen = spelling::read(self.terminal.backend().buffer());
        // It reads the same in every time zone.
        let local_time = regex_lite::Regex::new(r"1[345] Dec 2026 \d\d:\d\d").unwrap();
        local_time.replace_all(&screen, "14 Dec 2026 12:00").into()
    }
}
