//! The real terminal: the screen that the loop draws on, and what only a terminal can do.

mod environment;
mod input;
mod modes;
mod paste;
mod programs;

use std::io::{self, BufWriter, Stdout, Write};

use crossterm::clipboard::CopyToClipboard;
use crossterm::terminal::{BeginSynchronizedUpdate, EndSynchronizedUpdate};
use crossterm::{execute, queue};
pub use environment::graphics;
pub use modes::Modes;
use ratatui::backend::CrosstermBackend;
use tokio::task::JoinHandle;

use crate::app::App;
use crate::app::effect::Request;
use crate::app::message::Message;
use crate::app::runtime::{Inputs, Screen};
use crate::settings::{AgentChoice, Notify, Settings};
use crate::text;
use crate::ui::Ui;

/// Enough for a whole frame to go out in one write.
const FRAME_BYTES: usize = 1 << 16;
const MAX_NOTIFICATION_WIDTH: usize = 120;

type Frames = ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>;

fn new_frames() -> io::Result<Frames> {
    let out = BufWriter::with_capacity(FRAME_BYTES, io::stdout());
    Frames::new(CrosstermBackend::new(out))
}

pub struct Terminal<SignIn> {
    frames: Frames,
    ui: Ui,
    /// Missing while another program has the terminal.
    hold: Option<Hold>,
    #[cfg(unix)]
    signals: JoinHandle<()>,
    sender: input::Sender,
    mouse: bool,
    notify: Notify,
    /// On X11 and Wayland, what was copied lasts only as long as this does.
    clipboard: Option<arboard::Clipboard>,
    sign_in: SignIn,
}

/// Our hold on the terminal: its modes, and the task that reads its keys.
struct Hold {
    _modes: Modes,
    keys: JoinHandle<()>,
}

impl<SignIn: AsyncFn(&AgentChoice) -> anyhow::Result<()>> Terminal<SignIn> {
    /// Takes the terminal. `sign_in` is run on the plain console.
    pub fn open(settings: &Settings, mouse: bool, sign_in: SignIn) -> io::Result<(Self, Inputs)> {
        let (sender, inputs) = tokio::sync::mpsc::unbounded_channel();
        // The theme leaves the colours out: crossterm's own way also drops bold and reversed text.
        crossterm::style::force_color_output(true);
        let mut terminal = Self {
            frames: new_frames()?,
            ui: Ui::with_palette(environment::theme(settings.theme), environment::palette()),
            hold: None,
            #[cfg(unix)]
            signals: input::forward_signals(sender.clone())?,
            sender,
            mouse,
            notify: settings.notify,
            clipboard: None,
            sign_in,
        };
        terminal.take()?;
        Ok((terminal, inputs))
    }

    fn take(&mut self) -> io::Result<()> {
        self.frames = new_frames()?;
        self.hold = Some(Hold {
            _modes: Modes::set(self.mouse)?,
            keys: input::forward_keys(self.sender.clone()),
        });
        Ok(())
    }

    /// Gives the terminal back as it was found for as long as `work` runs.
    async fn lend<T>(
        &mut self,
        work: impl AsyncFnOnce(&Self) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        if let Some(hold) = self.hold.take() {
            hold.keys.abort();
            let _ = hold.keys.await;
        }
        let outcome = work(self).await;
        self.take()?;
        outcome
    }

    async fn sign_in(&self, agent: &AgentChoice) -> anyhow::Result<()> {
        tokio::select! {
            outcome = (self.sign_in)(agent) => outcome,
            _ = tokio::signal::ctrl_c() => anyhow::bail!("Signing in was stopped."),
        }
    }

    /// The terminal is asked too, because that is what works over SSH.
    fn copy(&mut self, content: String) -> io::Result<()> {
        execute!(io::stdout(), CopyToClipboard::to_clipboard_from(&content))?;
        if environment::is_remote() {
            return Ok(());
        }
        if self.clipboard.is_none() {
            self.clipboard = arboard::Clipboard::new().ok();
        }
        if let Some(clipboard) = &mut self.clipboard {
            // If this fails, the terminal may still have taken the text.
            let _ = clipboard.set_text(content);
        }
        Ok(())
    }

    fn notify(&self, words: &str) -> io::Result<()> {
        let mut out = io::stdout();
        match self.notify {
            Notify::Off => {}
            Notify::Bell => write!(out, "\x07")?,
            Notify::Desktop => {
                let words = text::clip(words, MAX_NOTIFICATION_WIDTH);
                write!(out, "\x1b]9;askgrid: {words}\x07")?;
            }
        }
        out.flush()
    }
}

impl<SignIn: AsyncFn(&AgentChoice) -> anyhow::Result<()>> Screen for Terminal<SignIn> {
    fn draw(&mut self, app: &mut App) -> anyhow::Result<()> {
        queue!(self.frames.backend_mut(), BeginSynchronizedUpdate)?;
        self.frames.draw(|frame| self.ui.draw(frame, app))?;
        execute!(self.frames.backend_mut(), EndSynchronizedUpdate)?;
        Ok(())
    }

    async fn fulfil(&mut self, request: Request) -> anyhow::Result<Option<Message>> {
        match request {
            Request::Copy(content) => self.copy(content)?,
            Request::Notify(words) => self.notify(&words)?,
            Request::Mouse(is_wanted) => {
                self.mouse = is_wanted;
                modes::capture_mouse(is_wanted)?;
            }
            Request::Suspend => {
                self.lend(async |_| programs::suspend()).await?;
                // Any message has the screen drawn again.
                return Ok(Some(Message::Tick));
            }
            Request::Edit(draft) => {
                let edited = self.lend(async |_| programs::edit(&draft).await).await?;
                return Ok(Some(Message::Edited(edited)));
            }
            Request::SignIn(agent) => {
                self.lend(async |terminal| terminal.sign_in(&agent).await)
                    .await?;
                return Ok(Some(Message::SignedIn));
            }
        }
        Ok(None)
    }
}

impl<SignIn> Drop for Terminal<SignIn> {
    fn drop(&mut self) {
        #[cfg(unix)]
        self.signals.abort();
        if let Some(hold) = &self.hold {
            hold.keys.abort();
        }
    }
}
