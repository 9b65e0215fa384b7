//! The terminal's modes: setting them, and undoing them on every way out.

use std::io::{self, Write};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use crossterm::event::{
    DisableBracketedPaste, DisableFocusChange, DisableMouseCapture, EnableBracketedPaste,
    EnableFocusChange, EnableMouseCapture,
};
use crossterm::terminal::{
    self, Clear, ClearType, EndSynchronizedUpdate, EnterAlternateScreen, LeaveAlternateScreen,
};
use crossterm::{cursor, execute};

/// Asks for Shift+Enter to differ from Enter, and for the wheel not to arrive as arrow keys. A
/// terminal that knows neither ignores them, which spares a query that some never answer.
const KEYS_ON: &str = "\x1b[>1u\x1b[?1007s\x1b[?1007l";
const KEYS_OFF: &str = "\x1b[<1u\x1b[?1007r";

static IS_SET: AtomicBool = AtomicBool::new(false);

/// The modes hold for as long as this lives.
pub struct Modes(());

impl Modes {
    pub fn set(mouse: bool) -> io::Result<Self> {
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let report = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                undo();
                report(panic);
                // The thread may not be the loop's, which would go on drawing over the report.
                std::process::exit(101);
            }));
        });
        terminal::enable_raw_mode()?;
        IS_SET.store(true, Ordering::SeqCst);
        let modes = Self(());
        execute!(
            io::stdout(),
            EnterAlternateScreen,
            Clear(ClearType::All),
            EnableBracketedPaste,
            EnableFocusChange
        )?;
        write!(io::stdout(), "{KEYS_ON}")?;
        capture_mouse(mouse)?;
        Ok(modes)
    }
}

impl Drop for Modes {
    fn drop(&mut self) {
        undo();
    }
}

pub fn capture_mouse(is_wanted: bool) -> io::Result<()> {
    if is_wanted {
        execute!(io::stdout(), EnableMouseCapture)
    } else {
        execute!(io::stdout(), DisableMouseCapture)
    }
}

/// Each step is tried whatever became of the one before: the terminal may be gone.
pub(super) fn undo() {
    if IS_SET.swap(false, Ordering::SeqCst) {
        let mut out = io::stdout();
        // Keyboard flags belong to the screen that they were set on, so they go before it does.
        let _ = write!(out, "{KEYS_OFF}");
        let _ = capture_mouse(false);
        let _ = execute!(
            out,
            EndSynchronizedUpdate,
            DisableFocusChange,
            DisableBracketedPaste
        );
        let _ = execute!(out, LeaveAlternateScreen, cursor::Show);
        let _ = terminal::disable_raw_mode();
    }
}
