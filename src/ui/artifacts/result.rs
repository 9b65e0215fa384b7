//! The tabs of a result: its table, chart, SQL and source.

use std::rc::Rc;
use std::sync::Arc;

use ratatui::layout::{Rect, Size};
use ratatui::text::{Line, Span};

use super::{grid, pages, steps};
use crate::app::action::{ArtifactAction, ShapeAction, TableAction};
use crate::app::artifacts::grid::{Grid, Mode};
use crate::app::artifacts::pane::{ArtifactPane, Tab};
use crate::app::viewport::{Scrolled, Target};
use crate::app::{App, Pane};
use crate::artifact::QueryResult;
use crate::chart::Chart;
use crate::ui::cache::Cache;
use crate::ui::lines::{self, Lines};
use crate::ui::surface::{Surface, below};
use crate::ui::{chart, scroll, table, theme};

pub fn draw_tabs(surface: &mut Surface<'_>, area: Rect, result: &QueryResult, pane: &ArtifactPane) {
    let tabs = Tab::ALL.map(|tab| match tab {
        Tab::Table => ("Table", result.table.is_some()),
        Tab::Chart => ("Chart", pane.chart(result).is_some()),
        Tab::Sql => ("SQL", result.sql.is_some() || has_steps(pane)),
        Tab::Source => ("Source", true),
    });
    draw_tab_names(surface, area, &tabs, pane.tab as usize);
}

/// Each tab has a name, and whether there is anything in it.
pub fn draw_tab_names(surface: &mut Surface<'_>, area: Rect, tabs: &[(&str, bool)], shown: usize) {
    let mut line = Line::default();
    for (number, &(name, has_content)) in tabs.iter().enumerate() {
        let span = if number == shown {
            Span::styled(format!("[{name}]"), theme::ACCENT.bold())
        } else if has_content {
            Span::styled(format!(" {name} "), theme::PLAIN)
        } else {
            Span::styled(format!(" {name} "), theme::FAINT)
        };
        surface.clickable(area, 0, line.width(), span.width(), Target::Tab(number));
        line.push_span(span);
    }
    surface.put(area, 0, &line);
}

fn has_steps(pane: &ArtifactPane) -> bool {
    let pipeline = pane.shaping.shown();
    pipeline.is_some_and(|pipeline| !pipeline.steps().is_empty())
}

/// Draws `lines` at the top of `area`, and returns the rest.
fn under(lines: &Lines, surface: &mut Surface<'_>, area: Rect) -> Rect {
    surface.put_all(area, lines);
    below(area, lines.len())
}

/// Draws the tab that is on show, and returns where it stands if it scrolls.
pub fn draw(
    surface: &mut Surface<'_>,
    area: Rect,
    result: &Arc<QueryResult>,
    pane: &ArtifactPane,
    app: &App,
    cache: &mut Cache,
) -> Option<Scrolled> {
    let width = usize::from(area.width);
    let absence = match (pane.tab, &pane.grid, pane.chart(result)) {
        (Tab::Table, Some(grid), _) => {
            let is_focused = app.focus == Pane::Artifacts;
            let steps = steps::lines(&pane.shaping, app, width);
            for row in 0..steps.len() {
                surface.clickable_row(area, row, Target::Action(ShapeAction::Steps.into()));
            }
            let area = under(&steps, surface, area);
            return Some(draw_table(surface, area, grid, pane, is_focused, cache));
        }
        (Tab::Chart, _, Some(chart)) => {
            let area = under(&steps::over_chart(pane, app, width), surface, area);
            let lines = chart_lines(chart, pane.chart_cursor, area.as_size(), cache);
            surface.put_all(area, &lines);
            return None;
        }
        (Tab::Sql, ..) if result.sql.is_some() || has_steps(pane) => {
            let lay_out = || pages::sql(result, &pane.sql(result).unwrap_or_default(), width);
            let lines = match pane.shaping.shown() {
                Some(pipeline) => cache.of(pipeline.last(), (&result.sql, width), lay_out),
                None => cache.of(result, ("sql", width), lay_out),
            };
            return Some(scroll::page_of(surface, area, pane.scroll, lines));
        }
        (Tab::Source, ..) => return Some(draw_source(surface, area, result, pane, app, cache)),

        (Tab::Table, None, _) => format!(
            "This result has no table. {} shows its other tabs.",
            app.keys.label(ArtifactAction::NextTab)
        ),
        (Tab::Chart, _, None) => format!(
            "The agent sent no chart. {} charts the table's current column, and {} opens the chart editor.",
            app.keys.label(TableAction::Chart),
            app.keys.label(ShapeAction::EditChart)
        ),
        (Tab::Sql, ..) => "The agent sent no SQL with this result.".into(),
    };
    surface.put_all(area, &lines::plain(&absence, theme::FAINT, width));
    None
}

fn draw_table(
    surface: &mut Surface<'_>,
    area: Rect,
    grid: &Grid,
    pane: &ArtifactPane,
    is_focused: bool,
    cache: &mut Cache,
) -> Scrolled {
    let width = usize::from(area.width);
    let view = &grid.view;
    let page = match grid.mode {
        Mode::Rows => {
            let stage = pane.shaping.shown().map(|pipeline| pipeline.last());
            let later_sorts = stage.and_then(|stage| stage.sort.get(1..));
            return grid::draw(
                surface,
                area,
                grid,
                later_sorts.unwrap_or_default(),
                is_focused,
            );
        }
        Mode::Record => {
            let row = (grid.row, view.row(grid.row), view.height());
            let key = (row, &view.columns, width);
            cache.of(&view.table, key, || pages::record(grid, width))
        }
        Mode::Statistics => pages::statistics(grid, width).into(),
    };
    scroll::page_of(surface, area, pane.scroll, page)
}

fn chart_lines(chart: &Arc<Chart>, cursor: usize, size: Size, cache: &mut Cache) -> Rc<Lines> {
    let width = usize::from(size.width);
    let palette = cache.palette;
    cache.of(chart, (cursor, size), || match &chart.plots {
        Ok(_) => chart::whole(chart, palette, cursor, width, size.height.into()),
        Err(_) => refused_chart(chart, width),
    })
}

/// Why a chart is not drawn, and the start of its data in its place.
fn refused_chart(chart: &Chart, width: usize) -> Lines {
    let refusal = chart::refusal(chart).unwrap_or_default() + "\n";
    let mut lines = lines::plain(&refusal, theme::NOTABLE, width);
    if let Some(data) = &chart.data {
        lines.extend(table::first_rows(data, width));
    }
    lines
}

fn draw_source(
    surface: &mut Surface<'_>,
    area: Rect,
    result: &QueryResult,
    pane: &ArtifactPane,
    app: &App,
    cache: &mut Cache,
) -> Scrolled {
    let width = usize::from(area.width);
    let events = pane.events.as_deref().unwrap_or_default();
    scroll::page(surface, area, pane.scroll, 1 + events.len(), |entry| {
        if entry == 0 {
            return pages::source(result, app, width).into();
        }
        let event = &events[entry - 1];
        cache.get((event, width), || lines::plain(event, theme::PLAIN, width))
    })
}
