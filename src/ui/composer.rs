//! The composer, and the one-line text boxes of overlays.

use itertools::Itertools;
use ratatui::layout::{Position, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Widget};

use super::{Surface, at_most, lines, split_bottom, split_left, split_top, theme};
use crate::app::editor::Editor;
use crate::app::{App, Pane, Target};
use crate::conversation::State;

const PROMPT: &str = "› ";
const PROMPT_WIDTH: usize = 2;

/// Draws at the foot of `area`, as tall as the draft needs, and returns what is left above.
pub fn draw(surface: &mut Surface<'_>, area: Rect, app: &mut App) -> Rect {
    let (width, is_focused) = (usize::from(area.width), app.focus == Pane::Composer);
    let names = app
        .context
        .draft
        .attachments
        .iter()
        .map(|attachment| attachment.name())
        .join(", ");
    let mut head = vec![Line::styled(
        "─".repeat(width),
        if is_focused {
            theme::ACCENT
        } else {
            theme::FAINT
        },
    )];
    if !names.is_empty() {
        head.push(lines::ends(
            (&format!("+ {names}"), theme::NOTABLE),
            ("Backspace removes", theme::FAINT),
            width,
        ));
    }
    let most = usize::from(area.height) * if app.zoomed && is_focused { 2 } else { 1 } / 3;
    let rows = rows(
        &app.composer,
        width.saturating_sub(PROMPT_WIDTH),
        most.max(1),
    );
    let (above, own) = split_bottom(area, head.len() + rows);
    let (head_area, text_area) = split_top(own, head.len());
    surface.put_all(head_area, &head);
    surface.targets.push((own, Target::Pane(Pane::Composer)));

    let is_refused = app
        .context
        .last()
        .is_some_and(|turn| turn.failure.is_some());
    let placeholder = match app.context.state() {
        Some(State::AuthRequired) if is_refused => {
            "Sign in first; a secret typed here would be saved"
        }
        Some(State::InputRequired | State::AuthRequired) => "Reply to the agent",
        Some(state) if state.is_running() => "Ask the next question; it waits for this answer",
        Some(_) if app.context.selected.is_some() => {
            "Ask a follow-up, or query the tables with /sql"
        }
        _ => "Ask a question",
    };
    text_box(
        surface,
        text_area,
        &mut app.composer,
        placeholder,
        is_focused,
    );
    above
}

fn rows(editor: &Editor, width: usize, most: usize) -> usize {
    let rows = |line: &String| {
        lines::plain(
            &line[..line.floor_char_boundary(4 * most * width)],
            theme::PLAIN,
            width,
        )
        .len()
    };
    editor
        .area
        .lines()
        .iter()
        .take(most)
        .map(rows)
        .sum::<usize>()
        .min(most)
}

pub fn text_box(
    surface: &mut Surface<'_>,
    area: Rect,
    editor: &mut Editor,
    placeholder: &str,
    is_focused: bool,
) {
    surface.put(
        area,
        0,
        &Span::styled(
            PROMPT,
            if is_focused {
                theme::ACCENT.bold()
            } else {
                theme::FAINT
            },
        )
        .into(),
    );
    let area = split_left(area, PROMPT_WIDTH).1;
    if area.is_empty() {
        return;
    }
    editor.area.render(area, surface.buffer);
    if editor.unscroll(area.height.into()) {
        Clear.render(area, surface.buffer);
        editor.area.render(area, surface.buffer);
    }
    if editor.is_empty() {
        surface.put(
            area,
            0,
            &lines::clipped(placeholder, theme::FAINT, area.width.into()).into(),
        );
    }
    if is_focused {
        let (cursor, (top, left)) = (editor.area.screen_cursor(), editor.area.scroll_offset());
        surface.cursor = Some(Position {
            x: area.x + at_most(cursor.col.saturating_sub(left.into()), area.width),
            y: area.y + at_most(cursor.row.saturating_sub(top.into()), area.height - 1),
        });
    }
}
