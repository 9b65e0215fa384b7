//! The event loop. It takes a bounded batch of events, draws once, and waits for no I/O itself.

mod agents;
mod contexts;
mod drafts;
mod files;
mod perform;
mod repeating;
mod room;
mod warehouse;
mod write_up;

use std::collections::VecDeque;
use std::future::ready;
use std::pin::pin;
use std::sync::Arc;
use std::time::Instant;

pub use contexts::CURRENT;
use perform::Performer;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::effect::{Effect, Request};
use super::event::Event;
use super::message::Message;
use super::state::App;
use crate::conversation::ContextId;
use crate::workspace::Workspace;

/// The most inputs, and the most other events, that are handled between two frames.
const BATCH: usize = 256;

/// Keys and signals, each with the moment that it arrived.
pub type Inputs = UnboundedReceiver<(Message, Instant)>;

/// The real terminal, or what tests and benchmarks put in its place.
pub trait Screen {
    fn draw(&mut self, app: &mut App) -> anyhow::Result<()>;

    /// Does what only a terminal can. Some requests hand it to another program for a while.
    fn fulfil(&mut self, request: Request)
    -> impl Future<Output = anyhow::Result<Option<Message>>>;
}

/// Runs the screen until the user quits, a signal comes, or the screen can no longer be drawn.
pub async fn run(
    mut app: App,
    workspace: Arc<Workspace>,
    screen: &mut impl Screen,
    inputs: Inputs,
) -> anyhow::Result<()> {
    // A store that cannot be read has no draft to give.
    let new_draft = workspace.reader.read(drafts::read_new_draft).await;
    app.room = workspace.reader.read(room::read).await.unwrap_or_default();
    let (sender, events) = unbounded_channel();
    let mut event_loop = EventLoop {
        app,
        inputs,
        events,
        performer: Performer::new(workspace, sender)?,
        requests: VecDeque::new(),
        is_quitting: false,
    };
    event_loop.handle_one(Event::NewDraft(new_draft.unwrap_or_default()));
    let outcome = event_loop.run(screen).await;
    event_loop.performer.finish().await;
    outcome
}

struct EventLoop {
    app: App,
    inputs: Inputs,
    /// The outcomes of effects.
    events: UnboundedReceiver<Event>,
    performer: Performer,
    /// What the screen has yet to do. It does one thing at a time.
    requests: VecDeque<Request>,
    is_quitting: bool,
}

impl EventLoop {
    async fn run(&mut self, screen: &mut impl Screen) -> anyhow::Result<()> {
        loop {
            // Work starts before the frame is drawn, so that it need not wait for that.
            self.perform_effects();
            while let Some(request) = self.requests.pop_front() {
                self.fulfil(screen, request).await;
            }
            if self.is_quitting {
                return Ok(());
            }
            if let Err(error) = screen.draw(&mut self.app) {
                self.handle_one(Event::Terminate);
                self.perform_effects();
                return Err(error);
            }
            // The frame may have found something missing.
            self.perform_effects();
            if self.requests.is_empty() {
                let batch = self.next_batch().await;
                self.handle(batch);
            }
        }
    }

    fn handle_one(&mut self, event: Event) {
        self.handle([(event, Instant::now())]);
    }

    fn handle(&mut self, events: impl IntoIterator<Item = (Event, Instant)>) {
        self.app.with_public_fields(|app| {
            for (event, at) in events {
                app.handle(event, at);
            }
        });
    }

    fn perform_effects(&mut self) {
        for effect in self.app.drain_effects() {
            match effect {
                Effect::Quit => self.is_quitting = true,
                Effect::Terminal(request) => self.requests.push_back(request),
                effect => self.performer.perform(effect),
            }
        }
    }

    /// While another program has the terminal, nothing is drawn but the app goes on. So answers do
    /// not pile up unread, and a signal is obeyed.
    async fn fulfil(&mut self, screen: &mut impl Screen, request: Request) {
        let mut fulfilling = pin!(screen.fulfil(request));
        let outcome = loop {
            tokio::select! {
                biased;
                outcome = &mut fulfilling => break outcome,
                () = ready(()), if self.is_quitting => return,
                batch = self.next_batch() => {
                    self.handle(batch);
                    self.perform_effects();
                }
            }
        };
        match outcome {
            Ok(None) => {}
            Ok(Some(message)) => self.performer.relay(message.into()),
            Err(error) => self.performer.relay(Event::error(format!("{error:#}"))),
        }
    }

    /// Waits for one event, and takes with it those that are waiting too. Inputs go first.
    async fn next_batch(&mut self) -> Vec<(Event, Instant)> {
        let deadline = self.app.deadline();
        let tick = tokio::time::sleep_until(deadline.unwrap_or(self.app.now).into());
        let first = tokio::select! {
            biased;
            input = self.inputs.recv() => match input {
                Some((message, at)) => (message.into(), at),
                None => (Event::Terminate, Instant::now()),
            },
            () = tick, if deadline.is_some() => (Event::Tick, Instant::now()),
            Some(event) = self.events.recv() => (event, Instant::now()),
        };
        let mut batch = vec![first];
        while batch.len() < BATCH
            && let Ok((message, at)) = self.inputs.try_recv()
        {
            batch.push((message.into(), at));
        }
        while batch.len() < 2 * BATCH
            && let Ok(event) = self.events.try_recv()
        {
            batch.push((event, Instant::now()));
        }
        batch
    }
}

impl App {
    /// Opens a saved context before the loop starts, so that the first frame shows it.
    pub async fn start_in(&mut self, workspace: &Workspace, id: String) -> anyhow::Result<()> {
        let id = ContextId::from(id);
        let opened = contexts::open(workspace, id.clone()).await?;
        self.background.await_context(id, None);
        self.handle(opened, Instant::now());
        Ok(())
    }
}
