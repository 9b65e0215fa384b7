//! The box that an overlay is drawn in.

use ratatui::layout::{Margin, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType, Clear, Widget};

use crate::ui::surface::{Surface, at_most, split_left};
use crate::ui::{lines, theme};

pub const DIALOG_WIDTH: u16 = 76;
/// For a box that takes all the rows that there are.
pub const FULL_HEIGHT: usize = usize::MAX;

/// The cells that text has in a box of `width`.
pub fn text_width(body: Rect, width: u16) -> usize {
    usize::from(body.width.min(width)).saturating_sub(4)
}

/// Draws an empty box around `rows`, and returns its inside. Its top stays put however tall it is.
pub fn draw(surface: &mut Surface<'_>, body: Rect, title: &str, width: u16, rows: usize) -> Rect {
    // A strip of a cell or two beside the box would only show debris.
    let width = if body.width <= width + 6 {
        body.width
    } else {
        width
    };
    let height = at_most(rows.saturating_add(2), body.height);
    let area = Rect {
        x: body.x + (body.width - width) / 2,
        y: body.y + (body.height / 6).min(body.height - height),
        width,
        height,
    };
    let title_width = usize::from(width).saturating_sub(2);
    let title = lines::clipped(&format!(" {title} "), theme::heading(true), title_width);
    Clear.render(area, surface.buffer);
    Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(theme::ACCENT)
        .title(title)
        .render(area, surface.buffer);
    area.inner(Margin::new(2, 1))
}

/// Writes at the right of a box's lower edge, which lies just below `inside`.
pub fn footnote(surface: &mut Surface<'_>, inside: Rect, words: &str) {
    let line = Line::styled(format!(" {words} "), theme::FAINT);
    let edge = Rect {
        y: inside.bottom(),
        height: 1,
        ..inside
    };
    let edge = edge.intersection(surface.buffer.area);
    let (_, corner) = split_left(edge, usize::from(edge.width).saturating_sub(line.width()));
    surface.put(corner, 0, &line);
}
