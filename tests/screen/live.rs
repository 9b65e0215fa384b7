//! The real loop, with its network and store, drawing into memory. The benchmarks drive it too.

use std::path::Path;
use std::sync::{Arc, Condvar, Mutex};
use std::thread::JoinHandle;
use std::time::Instant;

use askgrid::app::App;
use askgrid::app::keys::Keymap;
use askgrid::app::message::{Message, Request};
use askgrid::app::runtime::{self, Inputs, Screen};
use askgrid::settings::Home;
use askgrid::ui::Ui;
use askgrid::workspace::Workspace;
use crossterm::event::Event;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use crate::spelling;
use crate::support::PATIENCE;

#[derive(Default)]
pub struct Seen {
    pub screen: String,
    pub requests: Vec<Request>,
    /// Whether the app has asked for no timer.
    pub is_at_rest: bool,
}

/// What the loop has done so far, and a way to wait for more.
#[derive(Default)]
struct Shared {
    seen: Mutex<Seen>,
    changed: Condvar,
}

struct Memory {
    terminal: Terminal<TestBackend>,
    ui: Ui,
    shared: Arc<Shared>,
}

impl Screen for Memory {
    fn draw(&mut self, app: &mut App) -> anyhow::Result<()> {
        let frame = self.terminal.draw(|frame| self.ui.draw(frame, app))?;
        let screen = spelling::read(frame.buffer);
        let mut seen = self.shared.seen.lock().unwrap();
        seen.screen = screen;
        seen.is_at_rest = app.deadline().is_none();
        self.shared.changed.notify_all();
        Ok(())
    }

    async fn fulfil(&mut self, request: Request) -> anyhow::Result<Option<Message>> {
        self.shared.seen.lock().unwrap().requests.push(request);
        self.shared.changed.notify_all();
        Ok(None)
    }
}

async fn run(
    home: Home,
    agent: String,
    context: Option<String>,
    shared: Arc<Shared>,
    inputs: Inputs,
) -> anyhow::Result<()> {
    let settings = home.settings()?;
    let agent = settings.choose(Some(&agent));
    let mut app = App::new(&settings, Keymap::new(&settings)?, agent, Instant::now());
    let workspace = Workspace::open(home, settings)?;
    if let Some(id) = context {
        app.start_in(&workspace, id).await?;
    }
    let mut screen = Memory {
        terminal: Terminal::new(TestBackend::new(120, 35))?,
        ui: Ui::default(),
        shared,
    };
    runtime::run(app, workspace, &mut screen, inputs).await
}

/// Dropping it ends the loop as a signal would.
pub struct Live {
    inputs: UnboundedSender<(Message, Instant)>,
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

impl Live {
    /// Opens at 120×35 on a saved `context`, or else on a new one with `agent`.
    pub fn open(home: &Path, agent: &str, context: Option<&str>) -> Self {
        let home = Home::at(home.into());
        let agent = agent.to_owned();
        let context = context.map(str::to_owned);
        let shared = Arc::new(Shared::default());
        let for_loop = shared.clone();
        let (inputs, receiver) = unbounded_channel();
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(2)
            .enable_all()
            .build()
            .unwrap();
        let thread = std::thread::spawn(move || {
            let running = run(home, agent, context, for_loop, receiver);
            runtime.block_on(running).unwrap();
        });
        Self {
            inputs,
            shared,
            thread: Some(thread),
        }
    }

    pub fn input(&self, event: Event) -> &Self {
        self.inputs
            .send((Message::Input(event), Instant::now()))
            .unwrap();
        self
    }

    /// Presses keys whose names are parted by spaces.
    pub fn press(&self, keys: &str) -> &Self {
        for name in keys.split(' ') {
            self.input(spelling::key(name));
        }
        self
    }

    pub fn paste(&self, text: &str) -> &Self {
        self.input(Event::Paste(text.into()))
    }

    pub fn enter(&self, text: &str) -> &Self {
        self.paste(text).press("enter")
    }

    #[track_caller]
    pub fn until(&self, what: &str, holds: impl Fn(&Seen) -> bool) -> &Self {
        let Shared { seen, changed } = &*self.shared;
        let (seen, wait) = changed
            .wait_timeout_while(seen.lock().unwrap(), PATIENCE, |seen| !holds(seen))
            .unwrap();
        if wait.timed_out() {
            let screen = seen.screen.clone();
            // A panic would poison the lock, which the loop still needs.
            drop(seen);
            panic!("gave up waiting for {what:?} on:\n{screen}");
        }
        self
    }

    #[track_caller]
    pub fn shows(&self, text: &str) -> &Self {
        self.until(text, |seen| seen.screen.contains(text))
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        let _ = self.inputs.send((Message::Terminate, Instant::now()));
        let ended = self.thread.take().map(JoinHandle::join);
        assert!(
            std::thread::panicking() || matches!(ended, Some(Ok(()))),
            "the loop panicked"
        );
    }
}
