//! What the environment says of the terminal and of the user's wishes.

use std::env;

use crate::app::artifacts::preview::Graphics;
use crate::settings::Theme;
use crate::ui::Palette;

fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty())
}

/// A theme that the user has named wins over `NO_COLOR`.
pub(super) fn theme(setting: Theme) -> Theme {
    if setting == Theme::Auto && is_set("NO_COLOR") {
        Theme::Mono
    } else {
        setting
    }
}

pub(super) fn palette() -> Palette {
    let mentions = |variable, word| env::var(variable).is_ok_and(|value| value.contains(word));
    if mentions("COLORTERM", "truecolor") || mentions("COLORTERM", "24bit") {
        Palette::Exact
    } else if mentions("TERM", "256color") {
        Palette::Indexed
    } else {
        Palette::Named
    }
}

pub(super) fn is_remote() -> bool {
    is_set("SSH_CONNECTION")
}

/// The command line of the user's editor.
pub(super) fn editor() -> String {
    let mut named = ["VISUAL", "EDITOR"].into_iter().flat_map(env::var);
    let fallback = if cfg!(windows) { "notepad" } else { "vi" };
    named
        .find(|command| !command.is_empty())
        .unwrap_or_else(|| fallback.into())
}

/// How pictures are drawn here. The environment says so, since a query would hold up the start.
pub fn graphics() -> Graphics {
    let Some((width, height)) = cell_size() else {
        return Graphics::HalfBlocks;
    };
    if is_set("TMUX") {
        Graphics::HalfBlocks
    } else if is_one_of(["kitty", "ghostty"]) {
        Graphics::Kitty(width, height)
    } else if is_one_of(["iTerm", "WezTerm"]) {
        Graphics::ITerm(width, height)
    } else if is_one_of(["foot", "mlterm"]) {
        Graphics::Sixel(width, height)
    } else {
        Graphics::HalfBlocks
    }
}

/// The width and height of a cell in pixels, if the terminal tells them.
fn cell_size() -> Option<(u16, u16)> {
    let window = crossterm::terminal::window_size().ok()?;
    let width = window.width.checked_div(window.columns)?;
    let height = window.height.checked_div(window.rows)?;
    (width > 0 && height > 0).then_some((width, height))
}

fn is_one_of(terminals: [&str; 2]) -> bool {
    let variables = ["TERM", "TERM_PROGRAM", "LC_TERMINAL"];
    let mut values = variables.into_iter().flat_map(env::var);
    values.any(|value| terminals.iter().any(|name| value.contains(name)))
}
