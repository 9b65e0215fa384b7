//! The list of saved contexts.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::surface::{Surface, below};
use super::{lines, scroll, theme};
use crate::app::action::ContextsAction;
use crate::app::viewport::Target;
use crate::app::{App, Pane};
use crate::conversation::State;
use crate::store::ContextInfo;

/// From this width on, a row also names the agent, and says in words how the context stands.
const ROOMY: usize = 56;

pub fn draw(surface: &mut Surface<'_>, area: Rect, app: &App) {
    let width = usize::from(area.width);
    let is_focused = app.focus == Pane::Contexts;
    draw_heading(surface, area, app, is_focused);

    let filter = &app.tidying.filter;
    surface.put(
        area,
        1,
        &lines::clipped(&filter.to_string(), theme::NOTABLE, width).into(),
    );
    let area = below(area, 2);
    if app.list.is_empty() {
        let advice = if filter.is_empty() {
            "Ask a question, and it is saved here."
        } else {
            "No context passes this filter."
        };
        surface.put_all(area, &lines::plain(advice, theme::FAINT, width));
    }
    let current_id = &app.context.info.id;
    let current = app.list.iter().position(|info| info.id == *current_id);
    let cursor = if is_focused {
        app.list_cursor
    } else {
        current.unwrap_or(0)
    };
    let top = scroll::follow(app.list_top, cursor, area.height.into());
    surface.viewport.list_top = Some(top);

    let in_view = app.list.iter().skip(top).take(area.height.into());
    for (row, info) in in_view.enumerate() {
        let index = top + row;
        let mut line = line(info, Some(index) == current, width);
        if app.tidying.marked.contains(&info.id) {
            line.spans[0] = Span::styled("x", theme::BAD.bold());
        }
        if is_focused && index == cursor {
            line = line.style(theme::CURSOR);
        }
        surface.put(area, row, &line);
        surface.clickable_row(area, row, Target::Context(index));
    }
}

fn draw_heading(surface: &mut Surface<'_>, area: Rect, app: &App, is_focused: bool) {
    const TITLE: &str = "Contexts";
    let width = usize::from(area.width);
    let mut hint = format!("{} new", app.keys.label(ContextsAction::New));
    if TITLE.len() + 2 + hint.len() > width {
        hint.clear();
    }
    let title = (TITLE, theme::heading(is_focused));
    surface.put(area, 0, &lines::ends(title, (&hint, theme::FAINT), width));
    let target = Target::Action(ContextsAction::New.into());
    surface.clickable(area, 0, width - hint.len(), hint.len(), target);
}

fn line(info: &ContextInfo, is_current: bool, width: usize) -> Line<'static> {
    let symbol = match info.state {
        Some(state) if state != State::Completed => theme::symbol(state),
        _ if info.unread => Span::styled("•", theme::ACCENT),
        _ if is_current => Span::styled("›", theme::ACCENT),
        _ => Span::styled(" ", theme::ACCENT),
    };
    let is_roomy = width >= ROOMY;
    let mut aside = Vec::new();
    if info.pinned {
        aside.push(if is_roomy { "⚑ pinned" } else { "⚑" }.to_owned());
    }
    if is_roomy {
        aside.extend(info.particulars());
    }
    let style = if is_current || info.unread {
        theme::STRONG
    } else {
        theme::PLAIN
    };
    let mut line = lines::ends(
        (&info.title, style),
        (&aside.join(" · "), theme::FAINT),
        width.saturating_sub(2),
    );
    line.spans.splice(..0, [symbol, lines::gap(1)]);
    line
}
