//! A picker: a text box over the items that match it.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::window::{self, DIALOG_WIDTH};
use crate::app::overlays::picker::{Item, Picker};
use crate::app::viewport::{Scrolled, Target};
use crate::ui::lines::{self, Lines};
use crate::ui::surface::{Surface, below, split_top};
use crate::ui::{composer, scroll, theme};

pub fn draw(surface: &mut Surface<'_>, body: Rect, picker: &Picker) -> Scrolled {
    let wording = &picker.wording;
    let mut rows = usize::from(body.height) * 2 / 3;
    if rows > 1 {
        rows -= 1;
    }
    if let Some(lines) = picker.most_lines() {
        rows = rows.min(2 + lines.max(1));
    }
    let inside = window::draw(surface, body, wording.title, DIALOG_WIDTH, rows);
    let (field, _) = split_top(inside, 1);
    let list = below(inside, 2);
    composer::text_box(surface, field, &picker.editor, wording.placeholder, true);
    if picker.is_searching {
        surface.put(inside, 1, &Line::styled("◐ Searching…", theme::FAINT));
    } else if picker.has_search_failed {
        let warning = "✗ The search failed, so matches may be missing.";
        surface.put(inside, 1, &Line::styled(warning, theme::BAD));
    } else if picker.shown.is_empty() && !picker.editor.is_empty() {
        surface.put(list, 0, &Line::styled(wording.no_match, theme::FAINT));
    }
    draw_items(surface, list, picker)
}

fn draw_items(surface: &mut Surface<'_>, area: Rect, picker: &Picker) -> Scrolled {
    let height = usize::from(area.height);
    let excerpts = picker
        .shown
        .iter()
        .filter(|item| item.excerpt.is_some())
        .count();
    let items_in_view = height.saturating_sub(excerpts).max(height / 2);
    let top = scroll::follow(picker.top, picker.cursor, items_in_view);

    let typed = picker.typed();
    let mut row = 0;
    let mut unseen = picker.shown.len().saturating_sub(top);
    for (index, item) in picker.shown.iter().enumerate().skip(top) {
        if row >= height {
            break;
        }
        unseen -= 1;
        for line in item_lines(item, index == picker.cursor, area.width.into()) {
            surface.put(area, row, &lines::marked(&line, &typed));
            surface.clickable_row(area, row, Target::Row(index));
            row += 1;
        }
    }
    if unseen > 0 {
        window::footnote(surface, area, &format!("↓ {unseen} more"));
    }
    Scrolled::List { top }
}

fn item_lines(item: &Item, has_cursor: bool, width: usize) -> Lines {
    let label = (item.label.as_str(), theme::PLAIN);
    let first = if has_cursor {
        lines::ends(label, (&item.aside, theme::PLAIN), width).style(theme::CURSOR)
    } else {
        lines::ends(label, (&item.aside, theme::FAINT), width)
    };
    let mut lines = vec![first];
    if let Some(excerpt) = &item.excerpt {
        lines.push(lines::clipped(&format!("  {excerpt}"), theme::FAINT, width).into());
    }
    lines
}
