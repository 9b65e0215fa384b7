//! The artifact pane: its heading, and under it a result's tabs, or a file or a data part.

mod comparison;
mod file;
mod grid;
mod pages;
mod result;
mod steps;

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::cache::Cache;
use super::surface::{Surface, below};
use super::{lines, theme};
use crate::app::action::Navigation;
use crate::app::{App, Pane};
use crate::artifact::{Block, Shape};
use crate::compare::Summary;
use crate::table::step::Step;
use crate::text;

/// The cells that must be free beside the caption for the hint on going back to be shown.
const BACK_HINT_WIDTH: usize = 12;

pub fn draw(surface: &mut Surface<'_>, area: Rect, app: &App, cache: &mut Cache) {
    let width = usize::from(area.width);
    let summary = comparison::summary(app);
    surface.put(area, 0, &heading(app, summary.as_ref(), width));
    let (Some(block), Some(pane)) = (app.context.artifact(), app.context.pane()) else {
        let advice = "Ask a question. The table, chart and SQL of its answer open here, \
                      to sort, filter and export.";
        surface.put_all(below(area, 2), &lines::plain(advice, theme::FAINT, width));
        return;
    };
    if let (Some(summary), Block::Result(shown)) = (&summary, block) {
        surface.viewport.artifact =
            comparison::draw(surface, below(area, 1), (summary, shown), pane, app, cache);
        return;
    }
    let body;
    if let Block::Result(shown) = block {
        body = below(area, 3);
        result::draw_tabs(surface, below(area, 1), shown, pane);
        surface.viewport.artifact = result::draw(surface, body, shown, pane, app, cache);
    } else {
        body = below(area, 2);
        surface.viewport.artifact = file::draw(surface, body, pane, app, cache);
    }
    surface.viewport.artifact_size = Some(body.as_size());
}

fn heading(app: &App, comparison: Option<&Summary>, width: usize) -> Line<'static> {
    let is_focused = app.focus == Pane::Artifacts;
    let caption = match app.context.artifact() {
        Some(Block::Result(result)) => {
            let caption = comparison.map_or_else(|| result.caption(), Summary::title);
            match app.context.pane() {
                Some(pane) => shaped_caption(caption, pane.shaping.wanted()),
                None => caption,
            }
        }
        Some(Block::File(file)) => file.caption(),
        Some(Block::Data(_)) => "Data".into(),
        Some(Block::Prose(_)) | None => "Artifacts".into(),
    };
    let aside = match app.context.pane() {
        Some(pane) if pane.is_busy() => format!("◐ {}…", pane.busy.unwrap_or("Working")),
        _ if is_focused && text::width(&caption) + BACK_HINT_WIDTH < width => {
            format!("{} back", app.keys.label(Navigation::Back))
        }
        _ => String::new(),
    };
    lines::ends(
        (&caption, theme::heading(is_focused)),
        (&aside, theme::FAINT),
        width,
    )
}

/// A caption counts the rows that came, which after a pivot or a grouping are not those in view.
fn shaped_caption(caption: String, shape: &Shape) -> String {
    match &shape.name {
        Some(name) => format!("{name}, from {caption}"),
        None if shape.steps.iter().any(Step::replaces_rows) => format!("Shaped from {caption}"),
        None => caption,
    }
}
