//! The real loop, with its network and store, drawing into memory. The benchmarks drive it too.

use std::path::Path;
use std::sync::{Arc, Condvar, Mutex};
use std::thread::JoinHandle;
use std::time::Instant;

use askgrid::app::App;
use askgrid::app::keys::Keymap;
use askgrid::app::message::{Message, Request};
use askgrid::app::runtime::{self, Screen};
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

type Shared = Arc<(Mutex<Seen>, Condvar)>;

struct Memory {
    terminal: Terminal<TestBackend>,
    ui: Ui,
    shared: Shared,
}

impl Screen for Memory {
    fn draw(&mut self, app: &mut App) -> anyhow::Result<()> {
        let screen = spelling::read(self.terminal.draw(|frame| self.ui.draw(frame, app))?.buffer);
        let mut seen = self.shared.0.lock().unwrap();
        (seen.screen, seen.is_at_rest) = (screen, app.deadline().is_none());
        self.shared.1.notify_all();
        Ok(())
    }

    async fn fulfil(&mut self, request: Request) -> anyhow::Result<Option<Message>> {
        self.shared.0.lock().unwrap().requests.push(request);
        self.shared.1.notify_all();
        Ok(None)
    }
}

/// Dropping it ends the loop as a signal would.
pub struct Live {
    inputs: UnboundedSender<(Message, Instant)>,
    shared: Shared,
    thread: Option<JoinHandle<()>>,
}

impl Live {
    /// Opens at 120×35 on a saved `context`, or else on a new one with `agent`.
    pub fn open(home: &Path, agent: &str, context: Option<&str>) -> Self {
        let (home, agent, context) = (
            Home::at(home.into()),
            agent.to_owned(),
            context.map(str::to_owned),
        );
        let ((inputs, receiver), shared) = (unbounded_channel(), Shared::default());
        let terminal = Terminal::new(TestBackend::new(120, 35)).unwrap();
        let seen = shared.clone();
        let run = async move || {
            let settings = home.settings()?;
            let mut app = App::new(
                &settings,
                Keymap::new(&settings)?,
                settings.choose(Some(&agent)),
                Instant::now(),
            );
            let workspace = Workspace::open(home, settings)?;
            if let Some(id) = context {
                app.start_in(&workspace, id).await?;
            }
            runtime::run(
                app,
                workspace,
                &mut Memory {
                    terminal,
                    ui: Ui::default(),
                    shared: seen,
                },
                receiver,
            )
            .await
        };
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(2)
            .enable_all()
            .build()
            .unwrap();
        Self {
            inputs,
            shared,
            thread: Some(std::thread::spawn(move || runtime.block_on(run()).unwrap())),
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
        keys.split(' ')
            .fold(self, |live, name| live.input(spelling::key(name)))
    }

    pub fn paste(&self, text: &str) -> &Self {
        self.input(Event::Paste(text.into()))
    }

    pub fn enter(&self, text: &str) -> &Self {
        self.paste(text).press("enter")
    }

    #[track_caller]
    pub fn until(&self, what: &str, holds: impl Fn(&Seen) -> bool) -> &Self {
        let (seen, changed) = &*self.shared;
        let (seen, wait) = changed
            .wait_timeout_while(seen.lock().unwrap(), PATIENCE, |seen| !holds(seen))
            .unwrap();
        let screen = wait.timed_out().then(|| seen.screen.clone());
        drop(seen);
        screen.inspect(|screen| panic!("gave up waiting for {what:?} on:\n{screen}"));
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
