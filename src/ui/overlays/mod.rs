//! What lies over the panes: prompts, questions, pickers, help and the agent's card.

mod dialogs;
mod form;
mod pages;
mod picker;
mod window;
pub(super) mod write_up;

use ratatui::layout::Rect;

use super::cache::Cache;
use super::surface::Surface;
use super::theme;
use crate::app::App;
use crate::app::overlays::state::Overlay;

/// All of `body`, unless a form stands at its foot.
pub fn room_for_panes(body: Rect, app: &App) -> Rect {
    match &app.open_overlay {
        Some(Overlay::Form(form)) => form::split(body, form).0,
        _ => body,
    }
}

pub fn draw(surface: &mut Surface<'_>, body: Rect, app: &App, cache: &mut Cache) {
    let Some(overlay) = &app.open_overlay else {
        return;
    };
    surface.cursor = None;
    if !matches!(overlay, Overlay::Form(_)) {
        surface.buffer.set_style(body, theme::FAINT);
    }
    surface.viewport.overlay = match overlay {
        Overlay::Prompt(prompt) => {
            dialogs::prompt(surface, body, prompt);
            None
        }
        Overlay::Confirm(decision) => {
            dialogs::confirm(surface, body, decision);
            None
        }
        Overlay::Form(form) => {
            form::draw(surface, body, form);
            None
        }
        Overlay::Picker(picker) => Some(picker::draw(surface, body, picker)),
        Overlay::WriteUp(board) => write_up::board(surface, body, *board, app),
        Overlay::Preview {
            preview, scroll, ..
        } => Some(write_up::preview(surface, body, *scroll, preview, cache)),
        Overlay::Help(scroll) => Some(pages::help(surface, body, *scroll, app)),
        Overlay::Card { raw, scroll } => {
            Some(pages::card(surface, body, *scroll, *raw, app, cache))
        }
    };
}
