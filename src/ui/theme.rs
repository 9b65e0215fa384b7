//! The few styles there are. They use only the terminal's own colours, and none of those that are
//! faint on white or on black.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Style};
use ratatui::text::Span;

use crate::conversation::State;
use crate::settings::Theme;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dim();
pub const ACCENT: Style = Style::new().cyan();
pub const GOOD: Style = Style::new().green();
pub const BAD: Style = Style::new().red();
pub const NOTABLE: Style = Style::new().magenta();
pub const CURSOR: Style = Style::new().reversed();
pub const MATCH: Style = Style::new().magenta().bold().underlined();
/// A figure that was not found in the tables, and the one that the user has stepped to.
pub const DOUBT: Style = Style::new().magenta().underlined();
pub const FIGURE: Style = Style::new().reversed().underlined();

pub fn series(index: usize) -> Style {
    const COLOURS: [Color; 5] = [
        Color::Cyan,
        Color::Magenta,
        Color::Green,
        Color::Blue,
        Color::Red,
    ];
    Style::new().fg(COLOURS[index % COLOURS.len()])
}

pub fn heading(is_focused: bool) -> Style {
    if is_focused { ACCENT.bold() } else { STRONG }
}

pub fn border(is_focused: bool) -> Style {
    if is_focused { ACCENT } else { FAINT }
}

/// A state as a symbol, so that it can be told without colour.
pub fn symbol(state: State) -> Span<'static> {
    match state {
        State::Submitted | State::Working => Span::styled("◐", ACCENT),
        State::Completed => Span::styled("✓", GOOD),
        State::InputRequired | State::AuthRequired => Span::styled("?", NOTABLE),
        State::Cancelled => Span::styled("■", NOTABLE),
        State::Failed | State::Rejected | State::Interrupted => Span::styled("✗", BAD),
    }
}

/// Fits a finished frame to the user's theme.
pub fn apply(theme: Theme, buffer: &mut Buffer) {
    for cell in &mut buffer.content {
        cell.fg = match (theme, cell.fg) {
            // Only a picture has exact colours, and it is nothing without them.
            (_, exact @ Color::Rgb(..)) => exact,
            (Theme::Mono, _) => Color::Reset,
            (Theme::Dark, Color::Blue) => Color::Yellow,
            (Theme::Light, Color::Cyan) => Color::Blue,
            (Theme::Light, Color::Blue) => Color::Cyan,
            (_, colour) => colour,
        };
    }
}
