//! Keys and signals on their way to the loop. Each is stamped as it arrives, so that keys which
//! wait for a slow frame are not taken for a paste.

use std::time::Instant;

use crossterm::event::{Event, EventStream, MouseEventKind};
use futures_util::StreamExt;
use tokio::sync::mpsc::UnboundedSender;
use tokio::task::JoinHandle;

use crate::app::message::Message;

pub type Sender = UnboundedSender<(Message, Instant)>;

/// Reads the terminal until the task is aborted, which is how it is lent to another program.
pub fn forward_keys(sender: Sender) -> JoinHandle<()> {
    tokio::spawn(async move {
        let mut events = EventStream::new();
        let forward = async {
            while let Some(Ok(event)) = events.next().await {
                if !matches!(event, Event::Mouse(mouse) if mouse.kind == MouseEventKind::Moved) {
                    let _ = sender.send((Message::Input(event), Instant::now()));
                }
            }
        };
        tokio::select! {
            () = forward => {}
            _ = tokio::signal::ctrl_c() => {}
        }
        let _ = sender.send((Message::Terminate, Instant::now()));
    })
}

#[cfg(unix)]
pub fn forward_signals(sender: &Sender) -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    for kind in [
        SignalKind::terminate(),
        SignalKind::hangup(),
        SignalKind::quit(),
    ] {
        let (mut signal, sender) = (signal(kind)?, sender.clone());
        tokio::spawn(async move {
            signal.recv().await;
            let _ = sender.send((Message::Terminate, Instant::now()));
        });
    }
    Ok(())
}
