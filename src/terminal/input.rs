//! Keys and signals on their way to the loop. Each is stamped as it arrives, so that keys which
//! wait for a slow frame are not taken for a paste.

use std::io;
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, EventStream, MouseEventKind};
use futures_util::StreamExt;
use tokio::sync::mpsc::UnboundedSender;
use tokio::task::JoinHandle;

use super::paste::Flood;
use crate::app::message::Message;

/// A pause this long ends a flood of events.
const PAUSE: Duration = Duration::from_millis(1);
/// A long paste comes in pieces, and it takes a longer pause to end one.
const PAUSE_IN_PASTE: Duration = Duration::from_millis(100);

pub type Sender = UnboundedSender<(Message, Instant)>;

/// Reads the terminal until the task is aborted, which is how it is lent to another program.
pub fn forward_keys(sender: Sender) -> JoinHandle<()> {
    tokio::spawn(async move {
        tokio::select! {
            _ = forward_until_closed(&sender) => {}
            _ = tokio::signal::ctrl_c() => {}
        }
        let _ = sender.send((Message::Terminate, Instant::now()));
    })
}

async fn forward_until_closed(sender: &Sender) -> io::Result<()> {
    let mut stream = EventStream::new();
    while let Some(first) = stream.next().await {
        let at = Instant::now();
        for event in read_flood(first?)? {
            let is_hover =
                matches!(event, Event::Mouse(mouse) if mouse.kind == MouseEventKind::Moved);
            if !is_hover {
                let _ = sender.send((Message::Input(event), at));
            }
        }
    }
    Ok(())
}

/// `first`, and all that follows it without a pause. They are read directly, because the stream
/// goes through another thread for each event.
fn read_flood(first: Event) -> io::Result<Vec<Event>> {
    let mut flood = Flood::default();
    flood.push(first);
    loop {
        let pause = if flood.is_in_paste() {
            PAUSE_IN_PASTE
        } else {
            PAUSE
        };
        if !event::poll(pause)? {
            return Ok(flood.into_events());
        }
        flood.push(event::read()?);
    }
}

/// Asks the loop to end when a signal says so, and ends the process if the loop takes too long.
#[cfg(unix)]
pub fn forward_signals(sender: Sender) -> io::Result<JoinHandle<()>> {
    use tokio::signal::unix::{SignalKind, signal};

    /// Ample for saving. Only something that is stuck takes longer, such as a password prompt.
    const GRACE: Duration = Duration::from_secs(10);

    let mut terminate = signal(SignalKind::terminate())?;
    let mut hang_up = signal(SignalKind::hangup())?;
    let mut quit = signal(SignalKind::quit())?;
    Ok(tokio::spawn(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = hang_up.recv() => {}
            _ = quit.recv() => {}
        }
        let _ = sender.send((Message::Terminate, Instant::now()));
        tokio::time::sleep(GRACE).await;
        // Even this can block, on a terminal that has stopped reading.
        let restored = tokio::task::spawn_blocking(super::modes::undo);
        let _ = tokio::time::timeout(Duration::from_secs(1), restored).await;
        std::process::exit(1);
    }))
}
