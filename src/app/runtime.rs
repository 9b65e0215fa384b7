//! The event loop. It takes a bounded batch of messages, draws once, and waits for no I/O itself.

use std::sync::Arc;
use std::time::Instant;

use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::App;
use super::message::{Effect, Message, Request};
use super::perform::Performer;
use crate::workspace::Workspace;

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

pub async fn run(
    mut app: App,
    workspace: Arc<Workspace>,
    screen: &mut impl Screen,
    mut inputs: Inputs,
) -> anyhow::Result<()> {
    let (sender, mut messages) = unbounded_channel();
    let mut performer = Performer::new(workspace.clone(), sender)?;
    let mut drawn = Ok(());
    loop {
        let mut is_quitting = drawn.is_err();
        // Before the frame, so that work starts at once, and after it, for what the frame found missing.
        for is_drawn in [false, true] {
            if is_drawn && !is_quitting {
                drawn = screen.draw(&mut app);
            }
            for effect in app.take_effects() {
                match effect {
                    Effect::Quit => is_quitting = true,
                    Effect::Terminal(request) => {
                        let outcome = screen
                            .fulfil(request)
                            .await
                            .unwrap_or_else(|error| Some(Message::Error(format!("{error:#}"))));
                        outcome
                            .into_iter()
                            .for_each(|message| performer.relay(message));
                    }
                    effect => performer.perform(effect),
                }
            }
        }
        if is_quitting {
            performer.finish().await;
            return drawn;
        }

        let deadline = app.deadline();
        let tick = tokio::time::sleep_until(deadline.unwrap_or(app.now).into());
        let (message, at) = tokio::select! {
            biased;
            () = async {}, if drawn.is_err() => (Message::Terminate, Instant::now()),
            input = inputs.recv() => input.unwrap_or((Message::Terminate, Instant::now())),
            () = tick, if deadline.is_some() => (Message::Tick, Instant::now()),
            Some(message) = messages.recv() => (message, Instant::now()),
        };
        app.update(message, at);
        let waiting = std::iter::from_fn(|| inputs.try_recv().ok()).take(BATCH);
        waiting.for_each(|(message, at)| app.update(message, at));
        std::iter::from_fn(|| messages.try_recv().ok())
            .take(BATCH)
            .for_each(|message| app.update(message, Instant::now()));
    }
}
