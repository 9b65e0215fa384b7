//! A form, which stands under the panes so that they can show what it would give.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::window;
use crate::app::overlays::form::{Form, Input, Options};
use crate::app::viewport::Target;
use crate::text::{self, Align};
use crate::ui::lines::{self, Lines};
use crate::ui::surface::{Surface, below, split_bottom, split_left, split_top};
use crate::ui::{composer, theme};

const WIDTH: u16 = u16::MAX - 6;
const MAX_REMARK_ROWS: usize = 3;
const MAX_OPTION_WIDTH: usize = 28;
/// The cells at each end of a row of options for the mark that there are more.
const EDGE: usize = 2;

/// The part of `body` that is left for the panes, and the part that the form takes.
pub fn split(body: Rect, form: &Form) -> (Rect, Rect) {
    split_bottom(body, form.fields.len() + remark(body, form).len() + 2)
}

fn remark(body: Rect, form: &Form) -> Lines {
    let width = window::text_width(body, WIDTH);
    let mut lines = match (&form.error, &form.hint) {
        (Some(error), _) => {
            lines::plain(&format!("✗ {}", text::sentence(error)), theme::BAD, width)
        }
        (None, Some(hint)) => vec![lines::clipped(hint, theme::FAINT, width).into()],
        (None, None) => Lines::new(),
    };
    lines.truncate(MAX_REMARK_ROWS);
    lines
}

pub fn draw(surface: &mut Surface<'_>, body: Rect, form: &Form) {
    let (_, foot) = split(body, form);
    let inside = window::draw(surface, foot, form.title, WIDTH, window::FULL_HEIGHT);
    let labels = form.fields.iter().map(|field| text::width(field.label));
    let label_width = labels.max().unwrap_or(0) + 1;
    for (index, field) in form.fields.iter().enumerate() {
        let (row, _) = split_top(below(inside, index), 1);
        let is_focused = index == form.focus;
        let style = if is_focused {
            theme::ACCENT.bold()
        } else {
            theme::FAINT
        };
        let label = text::fit(field.label, label_width, Align::Left);
        surface.put(row, 0, &Line::styled(label, style));
        let target = Target::Field {
            field: index,
            option: None,
        };
        surface.clickable_row(row, 0, target);
        let (_, room) = split_left(row, label_width);
        match &field.input {
            Input::Text(text) => {
                let (_, room) = split_left(room, EDGE + 1);
                composer::text_box(surface, room, text, "", is_focused);
            }
            Input::Options(options) => draw_options(surface, room, options, index, is_focused),
        }
    }
    surface.put_all(below(inside, form.fields.len()), &remark(body, form));
}

/// As many as fit around the cursor.
fn draw_options(
    surface: &mut Surface<'_>,
    area: Rect,
    options: &Options,
    field: usize,
    is_focused: bool,
) {
    let count = options.labels.len();
    if count == 0 {
        surface.put(
            split_left(area, EDGE + 1).1,
            0,
            &Line::styled("none", theme::FAINT),
        );
        return;
    }
    let span = |index| option(options, index, is_focused);
    let room = usize::from(area.width).saturating_sub(2 * EDGE);
    // The option after the cursor stays in sight too.
    let mut first = (options.cursor + 1).min(count - 1);
    let mut used = span(first).width();
    while first > 0 && (first > options.cursor || used + span(first - 1).width() <= room) {
        first -= 1;
        used += span(first).width();
    }

    let mut line = Line::from(Span::styled(
        if first > 0 { "‹ " } else { "  " },
        theme::ACCENT,
    ));
    for index in first..count {
        let span = span(index);
        let start = line.width();
        if start + span.width() > EDGE + room && index > options.cursor {
            line.push_span(Span::styled(" ›", theme::ACCENT));
            break;
        }
        let option = Some(index);
        surface.clickable(
            area,
            0,
            start,
            span.width(),
            Target::Field { field, option },
        );
        line.push_span(span);
    }
    surface.put(area, 0, &line);
}

fn option(options: &Options, index: usize, is_focused: bool) -> Span<'static> {
    let label = text::clip(&options.labels[index], MAX_OPTION_WIDTH);
    let is_chosen = options.is_chosen(index);
    let content = match (&options.ticked, is_chosen) {
        (Some(_), true) => format!(" ☑ {label} "),
        (Some(_), false) => format!(" ☐ {label} "),
        (None, true) => format!("[{label}]"),
        (None, false) => format!(" {label} "),
    };
    let style = if is_chosen {
        theme::STRONG
    } else {
        theme::FAINT
    };
    if is_focused && index == options.cursor {
        Span::styled(content, theme::CURSOR)
    } else {
        Span::styled(content, style)
    }
}
