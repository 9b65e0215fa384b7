//! A comparison in the artifact pane: its changes, both sides next to each other, and their SQL.

use std::sync::Arc;

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::result;
use crate::app::App;
use crate::app::artifacts::comparison::ComparisonTab;
use crate::app::artifacts::pane::ArtifactPane;
use crate::app::viewport::Scrolled;
use crate::artifact::QueryResult;
use crate::compare::Summary;
use crate::ui::cache::Cache;
use crate::ui::surface::{Surface, below};
use crate::ui::{comparison, scroll};

/// The summary of the selected result's turn, if that result is part of a comparison.
pub fn summary(app: &App) -> Option<Summary> {
    ComparisonTab::of(&app.context)?;
    app.context
        .turn(app.context.selection()?.turn)?
        .comparison()
}

/// Draws the tabs and what is under them, and returns where that stands if it scrolls.
pub fn draw(
    surface: &mut Surface<'_>,
    area: Rect,
    (summary, result): (&Summary, &Arc<QueryResult>),
    pane: &ArtifactPane,
    app: &App,
    cache: &mut Cache,
) -> Option<Scrolled> {
    let shown = ComparisonTab::of(&app.context)?;
    let tabs = ComparisonTab::ALL.map(|tab| match tab {
        ComparisonTab::Changes => ("Changes", true),
        ComparisonTab::SideBySide => ("Side by side", true),
        ComparisonTab::Sql => ("SQL", summary.sql.is_some()),
    });
    result::draw_tab_names(surface, area, &tabs, shown as usize);

    let (body, width) = (below(area, 1), usize::from(area.width));
    if shown == ComparisonTab::Sql {
        let lines = cache.of(result, ("queries", width), || {
            comparison::queries(summary, width)
        });
        return Some(scroll::page_of(surface, body, pane.scroll, lines));
    }
    let mut findings = comparison::findings(summary, width);
    findings.truncate(usize::from(body.height) / 2);
    findings.push(Line::default());
    surface.put_all(body, &findings);
    if result.table.as_ref().is_some_and(|table| table.is_empty()) {
        return None;
    }
    let rest = below(body, findings.len());
    surface.viewport.artifact_size = Some(rest.as_size());
    result::draw(surface, rest, result, pane, app, cache)
}
