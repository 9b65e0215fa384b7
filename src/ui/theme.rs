//! The few styles there are. They use only the terminal's own colours, and none of those that are
//! faint on white or on black.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Style};
use ratatui::text::Span;

use crate::chart::colour::Rgb;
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

pub const SERIES: [Color; 5] = [
    Color::Cyan,
    Color::Magenta,
    Color::Green,
    Color::Blue,
    Color::Red,
];
/// Text on a shade of a ramp. The terminal's own black and white may be any colour.
pub const ON_LIGHT: Color = Color::Indexed(16);
pub const ON_DARK: Color = Color::Indexed(231);

/// The colours that a chart can use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Palette {
    None,
    /// The terminal's own.
    #[default]
    Named,
    /// Also the cube of a terminal with 256.
    Indexed,
    Exact,
}

impl Palette {
    pub fn is_rich(self) -> bool {
        matches!(self, Self::Indexed | Self::Exact)
    }

    /// Nothing if the terminal has no colours but its own.
    pub fn nearest(self, Rgb([red, green, blue]): Rgb) -> Option<Color> {
        // The levels of the cube are 0, 95, 135, 175, 215 and 255.
        let level = |part: u8| {
            if part < 48 {
                0
            } else {
                (part.max(75) - 35) / 40
            }
        };
        match self {
            Self::None | Self::Named => None,
            Self::Indexed => Some(Color::Indexed(
                16 + 36 * level(red) + 6 * level(green) + level(blue),
            )),
            Self::Exact => Some(Color::Rgb(red, green, blue)),
        }
    }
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
        cell.fg = in_theme(theme, cell.fg);
        cell.bg = in_theme(theme, cell.bg);
    }
}

fn in_theme(theme: Theme, colour: Color) -> Color {
    match (theme, colour) {
        // Only a picture has exact colours where there are to be none, and it is nothing without them.
        (_, Color::Rgb(..)) => colour,
        (Theme::Mono, _) => Color::Reset,
        (Theme::Dark, Color::Blue) => Color::Yellow,
        (Theme::Light, Color::Cyan) => Color::Blue,
        (Theme::Light, Color::Blue) => Color::Cyan,
        _ => colour,
    }
}
