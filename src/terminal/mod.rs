//! The real terminal: the screen that the loop draws on, and what only a terminal can do.

mod input;
mod modes;

use std::env;
use std::io::{self, BufWriter, Stdout, Write};

use anyhow::{Context, ensure};
use crossterm::clipboard::CopyToClipboard;
use crossterm::terminal::{BeginSynchronizedUpdate, EndSynchronizedUpdate};
use crossterm::{execute, queue};
pub use modes::Modes;
use ratatui::backend::CrosstermBackend;
use tokio::task::JoinHandle;

use crate::app::App;
use crate::app::message::{Message, Request};
use crate::app::runtime::{Inputs, Screen};
use crate::app::work::Graphics;
use crate::settings::{AgentChoice, Notify, Settings, Theme};
use crate::ui::Ui;
use crate::{files, limits, text};

type Frames = ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>;

pub struct Terminal<SignIn> {
    frames: Frames,
    ui: Ui,
    /// Missing while another program has the terminal.
    hold: Option<(Modes, JoinHandle<()>)>,
    sender: input::Sender,
    mouse: bool,
    notify: Notify,
    /// On X11 and Wayland, what was copied lasts only as long as this does.
    clipboard: Option<arboard::Clipboard>,
    sign_in: SignIn,
}

fn frames() -> io::Result<Frames> {
    Frames::new(CrosstermBackend::new(BufWriter::with_capacity(
        1 << 16,
        io::stdout(),
    )))
}

fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty())
}

/// How pictures are drawn here. The environment says so, since a query would hold up the start.
pub fn graphics() -> Graphics {
    let cell = crossterm::terminal::window_size().ok().and_then(|size| {
        Some((
            size.width.checked_div(size.columns)?,
            size.height.checked_div(size.rows)?,
        ))
    });
    let Some((width @ 1.., height @ 1..)) = cell.filter(|_| !is_set("TMUX")) else {
        return Graphics::HalfBlocks;
    };
    let names = ["TERM", "TERM_PROGRAM", "LC_TERMINAL"]
        .map(|name| env::var(name).unwrap_or_default())
        .concat();
    match |known: &[&str]| known.iter().any(|name| names.contains(name)) {
        is if is(&["kitty", "ghostty"]) => Graphics::Kitty(width, height),
        is if is(&["iTerm", "WezTerm"]) => Graphics::ITerm(width, height),
        is if is(&["foot", "mlterm"]) => Graphics::Sixel(width, height),
        _ => Graphics::HalfBlocks,
    }
}

impl<SignIn: AsyncFn(&AgentChoice) -> anyhow::Result<()>> Terminal<SignIn> {
    /// Takes the terminal. `sign_in` is run on the plain console.
    pub fn open(settings: &Settings, mouse: bool, sign_in: SignIn) -> io::Result<(Self, Inputs)> {
        let (sender, inputs) = tokio::sync::mpsc::unbounded_channel();
        #[cfg(unix)]
        input::forward_signals(&sender)?;
        // The theme does the leaving out: crossterm's own way also drops bold and reversed text.
        crossterm::style::force_color_output(true);
        let ui = Ui::new(if settings.theme == Theme::Auto && is_set("NO_COLOR") {
            Theme::Mono
        } else {
            settings.theme
        });
        let notify = settings.notify;
        let mut terminal = Self {
            frames: frames()?,
            ui,
            hold: None,
            sender,
            mouse,
            notify,
            clipboard: None,
            sign_in,
        };
        terminal.take()?;
        Ok((terminal, inputs))
    }

    fn take(&mut self) -> io::Result<()> {
        self.frames = frames()?;
        self.hold = Some((
            Modes::set(self.mouse)?,
            input::forward_keys(self.sender.clone()),
        ));
        Ok(())
    }

    /// Gives the terminal back as it was found for as long as `work` runs.
    async fn lend<T>(
        &mut self,
        work: impl AsyncFnOnce(&Self) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        if let Some((_modes, keys)) = self.hold.take() {
            keys.abort();
            let _ = keys.await;
        }
        let outcome = work(self).await;
        self.take()?;
        outcome
    }

    /// The terminal is asked too, because that is what works over SSH.
    fn copy(&mut self, content: String) -> io::Result<()> {
        execute!(io::stdout(), CopyToClipboard::to_clipboard_from(&content))?;
        if !is_set("SSH_CONNECTION") {
            self.clipboard = self
                .clipboard
                .take()
                .or_else(|| arboard::Clipboard::new().ok());
            self.clipboard
                .as_mut()
                .map(|clipboard| clipboard.set_text(content));
        }
        Ok(())
    }

    fn notify(&self, words: &str) -> io::Result<()> {
        match self.notify {
            Notify::Off => Ok(()),
            Notify::Bell => write!(io::stdout(), "\x07"),
            Notify::Desktop => write!(
                io::stdout(),
                "\x1b]9;askgrid: {}\x07",
                text::clip(words, 120)
            ),
        }?;
        io::stdout().flush()
    }
}

impl<SignIn: AsyncFn(&AgentChoice) -> anyhow::Result<()>> Screen for Terminal<SignIn> {
    fn draw(&mut self, app: &mut App) -> anyhow::Result<()> {
        queue!(self.frames.backend_mut(), BeginSynchronizedUpdate)?;
        self.frames.draw(|frame| self.ui.draw(frame, app))?;
        Ok(execute!(self.frames.backend_mut(), EndSynchronizedUpdate)?)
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
                self.lend(async |_| suspend()).await?;
                return Ok(Some(Message::Tick));
            }
            Request::Edit(draft) => {
                return Ok(Some(Message::Edited(
                    self.lend(async |_| edit(&draft).await).await?,
                )));
            }
            Request::SignIn(agent) => {
                let sign_in = async |terminal: &Self| {
                    tokio::select! {
                        outcome = (terminal.sign_in)(&agent) => outcome,
                        _ = tokio::signal::ctrl_c() => anyhow::bail!("Signing in was stopped."),
                    }
                };
                return self.lend(sign_in).await.map(|()| Some(Message::SignedIn));
            }
        }
        Ok(None)
    }
}

impl<SignIn> Drop for Terminal<SignIn> {
    fn drop(&mut self) {
        self.hold.iter().for_each(|(_, keys)| keys.abort());
    }
}

#[cfg(unix)]
fn suspend() -> anyhow::Result<()> {
    Ok(signal_hook::low_level::raise(signal_hook::consts::SIGTSTP)?)
}

#[cfg(not(unix))]
fn suspend() -> anyhow::Result<()> {
    anyhow::bail!("This system cannot suspend a program.")
}

async fn edit(draft: &str) -> anyhow::Result<String> {
    let named = ["VISUAL", "EDITOR"]
        .into_iter()
        .filter_map(|name| env::var(name).ok())
        .find(|value| !value.is_empty());
    let editor = named.unwrap_or_else(|| if cfg!(windows) { "notepad" } else { "vi" }.into());
    let words = shlex::split(&editor).unwrap_or_default();
    let (program, arguments) = words
        .split_first()
        .with_context(|| format!("$EDITOR is no command: {editor}"))?;
    let file = tempfile::Builder::new()
        .prefix("askgrid-")
        .suffix(".md")
        .tempfile()?;
    write!(file.as_file(), "{draft}")?;
    let status = tokio::process::Command::new(program)
        .args(arguments)
        .arg(file.path())
        .status()
        .await;
    let status = status.with_context(|| format!("Cannot run {program}; set $EDITOR"))?;
    ensure!(
        status.success(),
        "{program} ended with {status}, so the draft is as it was."
    );
    files::read_text(file.path(), limits::QUESTION)
}
