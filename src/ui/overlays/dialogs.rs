//! A prompt for a line of text, and a question that takes a yes or a no.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::window::{self, DIALOG_WIDTH};
use crate::app::overlays::confirm::Decision;
use crate::app::overlays::prompt::{Prompt, Remark};
use crate::text;
use crate::ui::surface::{Surface, split_bottom, split_top};
use crate::ui::{composer, lines, theme};

/// The rows of a prompt that takes several lines.
const TEXT_ROWS: usize = 5;

pub fn prompt(surface: &mut Surface<'_>, body: Rect, prompt: &Prompt) {
    let width = window::text_width(body, DIALOG_WIDTH);
    let remark = match &prompt.remark {
        Some(Remark::Refusal(cause)) => {
            lines::plain(&format!("✗ {}", text::sentence(cause)), theme::BAD, width)
        }
        Some(Remark::Choices(choices)) => lines::plain(choices, theme::PLAIN, width),
        None => lines::plain(prompt.purpose.hint(), theme::FAINT, width),
    };
    let text_rows = if prompt.purpose.takes_lines() {
        TEXT_ROWS
    } else {
        1
    };
    let rows = text_rows + remark.len();
    // At the foot, it hides nothing of the table or title that it asks about.
    let (_, foot) = split_bottom(body, rows + 2);
    let inside = window::draw(surface, foot, &prompt.purpose.title(), DIALOG_WIDTH, rows);
    let (field, under_field) = split_top(inside, text_rows);
    composer::text_box(surface, field, &prompt.text, "", true);
    surface.put_all(under_field, &remark);
}

pub fn confirm(surface: &mut Surface<'_>, body: Rect, decision: &Decision) {
    let width = window::text_width(body, DIALOG_WIDTH);
    let mut lines = lines::plain(&decision.question(), theme::PLAIN, width);
    lines.push(Line::default());
    lines.push(Line::from(vec![
        Span::styled("y", theme::ACCENT.bold()),
        Span::raw(" yes   "),
        Span::styled("n", theme::ACCENT.bold()),
        Span::raw(" no"),
    ]));
    let inside = window::draw(surface, body, "Are you sure?", DIALOG_WIDTH, lines.len());
    surface.put_all(inside, &lines);
}
