//! The composer, and the one-line text boxes of overlays.

use itertools::Itertools;
use ratatui::layout::{Position, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Clear, Widget};

use super::lines::{self, Lines};
use super::surface::{Surface, at_most, split_bottom, split_left, split_top};
use super::theme;
use crate::app::open_context::Context;
use crate::app::text_box::TextBox;
use crate::app::viewport::Target;
use crate::app::{App, Pane};
use crate::conversation::State;

const PROMPT: &str = "› ";
const PROMPT_WIDTH: usize = 2;

/// Draws at the foot of `area`, as tall as the draft needs, and returns what is left above.
pub fn draw(surface: &mut Surface<'_>, area: Rect, app: &App) -> Rect {
    let width = usize::from(area.width);
    let is_focused = app.focus == Pane::Composer;
    let head = head(&app.context, is_focused, width);
    let thirds = if app.zoomed && is_focused { 2 } else { 1 };
    let max_rows = (usize::from(area.height) * thirds / 3).max(1);
    let rows = rows_needed(&app.composer, width.saturating_sub(PROMPT_WIDTH), max_rows);

    let (above, own) = split_bottom(area, head.len() + rows);
    let (head_area, text_area) = split_top(own, head.len());
    let target = Target::Pane(Pane::Composer);
    surface.viewport.hit_areas.add(own, target);
    surface.put_all(head_area, &head);

    let placeholder = placeholder(&app.context);
    text_box(surface, text_area, &app.composer, placeholder, is_focused);
    // The box scrolls as the draft wraps, a frame before it is given the room not to.
    if app.composer.is_needlessly_scrolled(text_area.height.into()) {
        let mut from_top = app.composer.clone();
        from_top.scroll_to_top();
        Clear.render(text_area, surface.buffer);
        text_box(surface, text_area, &from_top, placeholder, is_focused);
        surface.viewport.composer_at_top = true;
    }
    above
}

/// A rule, and the attachments if there are any.
fn head(context: &Context, is_focused: bool, width: usize) -> Lines {
    let rule = Line::styled("─".repeat(width), theme::border(is_focused));
    let attachments = context.draft.attachments.iter();
    let names = attachments.map(|attachment| attachment.name()).join(", ");
    if names.is_empty() {
        return vec![rule];
    }
    let attached = lines::ends(
        (&format!("+ {names}"), theme::NOTABLE),
        ("Backspace removes", theme::FAINT),
        width,
    );
    vec![rule, attached]
}

fn placeholder(context: &Context) -> &'static str {
    let has_failed = context.last().is_some_and(|turn| turn.failure.is_some());
    match context.state() {
        Some(State::AuthRequired) if has_failed => {
            "Sign in first; a secret typed here would be saved"
        }
        Some(State::InputRequired | State::AuthRequired) => "Reply to the agent",
        Some(state) if state.is_running() => "Ask the next question; it waits for this answer",
        Some(_) if context.selection().is_some() => {
            "Ask a follow-up, or query the tables with /sql"
        }
        _ => "Ask a question",
    }
}

fn rows_needed(text: &TextBox, width: usize, max_rows: usize) -> usize {
    // No more than this can be in view, at four bytes to a character.
    let max_bytes = 4 * max_rows * width;
    let mut rows = 0;
    for line in text.area.lines().iter().take(max_rows) {
        let start = &line[..line.floor_char_boundary(max_bytes)];
        // A last space can put the cursor on a row of its own, though it wraps no text.
        let cursor = if start.ends_with(' ') { "_" } else { "" };
        rows += lines::plain(&format!("{start}{cursor}"), theme::PLAIN, width).len();
    }
    rows.min(max_rows)
}

pub fn text_box(
    surface: &mut Surface<'_>,
    area: Rect,
    text: &TextBox,
    placeholder: &str,
    is_focused: bool,
) {
    let (prompt_area, area) = split_left(area, PROMPT_WIDTH);
    let prompt_style = if is_focused {
        theme::ACCENT.bold()
    } else {
        theme::FAINT
    };
    surface.put(prompt_area, 0, &Line::styled(PROMPT, prompt_style));
    if area.is_empty() {
        return;
    }
    text.area.render(area, surface.buffer);
    if text.is_empty() {
        let placeholder = lines::clipped(placeholder, theme::FAINT, area.width.into());
        surface.put(area, 0, &placeholder.into());
    }
    if is_focused {
        let cursor = text.area.screen_cursor();
        let (top, left) = text.area.scroll_offset();
        surface.cursor = Some(Position {
            x: area.x + at_most(cursor.col.saturating_sub(left.into()), area.width),
            y: area.y + at_most(cursor.row.saturating_sub(top.into()), area.height - 1),
        });
    }
}
