//! The list of saved contexts.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{Surface, WHOLE_ROW, lines, scroll, split_top, theme};
use crate::app::keys::Action;
use crate::app::{App, Pane, Target};
use crate::conversation::State;
use crate::store::ContextInfo;

/// From this width on, a row also names the agent, and says in words how the context stands.
const ROOMY: usize = 56;

pub fn draw(surface: &mut Surface<'_>, area: Rect, app: &mut App) {
    let (width, is_focused) = (usize::from(area.width), app.focus == Pane::Contexts);
    let new = format!("{} new", app.keymap.key(Action::NewContext));
    let new = if new.len() + 10 <= width { &new } else { "" };
    surface.put(
        area,
        0,
        &lines::ends(
            ("Contexts", theme::heading(is_focused)),
            (new, theme::FAINT),
            width,
        ),
    );
    surface.offer(
        area,
        0,
        (width - new.len(), new.len()),
        Target::Action(Action::NewContext),
    );

    let area = split_top(area, 2).1;
    if app.list.is_empty() {
        surface.put_all(
            area,
            &lines::plain("Ask a question, and it is saved here.", theme::FAINT, width),
        );
    }
    let current = app
        .list
        .iter()
        .position(|info| info.id == app.context.info.id);
    let cursor = if is_focused {
        app.list_cursor
    } else {
        current.unwrap_or(0)
    };
    scroll::follow(&mut app.list_top, cursor, area.height.into());
    for (row, (index, info)) in app
        .list
        .iter()
        .enumerate()
        .skip(app.list_top)
        .take(area.height.into())
        .enumerate()
    {
        let line = line(info, Some(index) == current, width);
        surface.put(
            area,
            row,
            &if is_focused && index == cursor {
                line.style(theme::CURSOR)
            } else {
                line
            },
        );
        surface.offer(area, row, WHOLE_ROW, Target::Context(index));
    }
}

fn line(info: &ContextInfo, is_current: bool, width: usize) -> Line<'static> {
    let notable = info.state.filter(|state| *state != State::Completed);
    let symbol = match notable {
        Some(state) => theme::symbol(state),
        None if info.unread => Span::styled("•", theme::ACCENT),
        None => Span::styled(if is_current { "›" } else { " " }, theme::ACCENT),
    };
    let mut aside: Vec<_> = info
        .pinned
        .then(|| if width < ROOMY { "★" } else { "★ pinned" }.into())
        .into_iter()
        .collect();
    if width >= ROOMY {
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
