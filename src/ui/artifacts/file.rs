//! A file or a data part in the artifact pane.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;

use crate::app::action::ArtifactAction;
use crate::app::artifacts::pane::ArtifactPane;
use crate::app::artifacts::preview::Preview;
use crate::app::artifacts::tree::{Node, Tree};
use crate::app::viewport::{Scrolled, Target};
use crate::app::{App, Pane};
use crate::ui::cache::Cache;
use crate::ui::surface::Surface;
use crate::ui::{lines, markdown, scroll, theme};

/// Returns where the view stands, if it scrolls.
pub fn draw(
    surface: &mut Surface<'_>,
    area: Rect,
    pane: &ArtifactPane,
    app: &App,
    cache: &mut Cache,
) -> Option<Scrolled> {
    let width = usize::from(area.width);
    match pane.preview.as_ref()? {
        Preview::Tree(tree) => Some(draw_tree(surface, area, tree, app.focus == Pane::Artifacts)),
        Preview::Markdown(passages) => {
            let lay_out = |index: usize| {
                let passage = &passages[index];
                cache.get((passage, width), || markdown::passage(passage, width))
            };
            let entries = passages.len();
            Some(scroll::page(surface, area, pane.scroll, entries, lay_out))
        }
        Preview::Text(passages) => {
            let lay_out = |index: usize| {
                let text = &*passages[index].text;
                let text = text.strip_suffix('\n').unwrap_or(text);
                cache.get((text, width), || lines::plain(text, theme::PLAIN, width))
            };
            let entries = passages.len();
            Some(scroll::page(surface, area, pane.scroll, entries, lay_out))
        }
        Preview::Picture(picture) => {
            // A terminal would draw the picture over the overlay.
            if app.open_overlay.is_none() {
                ratatui_image::Image::new(&picture.protocol).render(area, surface.buffer);
            }
            None
        }
        Preview::Nothing(cause) => {
            let save = app.keys.label(ArtifactAction::Export);
            let open = app.keys.label(ArtifactAction::OpenOutside);
            let words = format!(
                "{cause}\n\n{save} saves it in the working folder, and {open} opens it too."
            );
            surface.put_all(area, &lines::plain(&words, theme::FAINT, width));
            None
        }
    }
}

fn draw_tree(surface: &mut Surface<'_>, area: Rect, tree: &Tree, is_focused: bool) -> Scrolled {
    let height = usize::from(area.height);
    let top = scroll::follow(tree.top, tree.cursor, height);
    for (row, (node, is_branch)) in tree.rows(top).take(height).enumerate() {
        let mut line = node_line(node, is_branch, area.width.into());
        if is_focused && top + row == tree.cursor {
            line = line.style(theme::CURSOR);
        }
        surface.put(area, row, &line);
        surface.clickable_row(area, row, Target::Row(top + row));
    }
    Scrolled::List { top }
}

fn node_line(node: &Node, is_branch: bool, width: usize) -> Line<'static> {
    let (marker, value_style) = if !is_branch {
        ("  ", theme::PLAIN)
    } else if node.is_folded {
        ("▸ ", theme::FAINT)
    } else {
        ("▾ ", theme::FAINT)
    };
    let indent = lines::gap((2 * node.depth).min(width / 2));
    let mut line = Line::from(vec![indent, Span::styled(marker, theme::FAINT)]);
    if node.depth > 0 {
        line.push_span(lines::clipped(&node.key, theme::ACCENT, width / 2));
        line.push_span(": ");
    }
    let room = width.saturating_sub(lines::width(&line));
    line.push_span(lines::clipped(&node.value, value_style, room));
    line
}
