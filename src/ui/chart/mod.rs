//! Drawing a chart's figure: bars in block characters, lines in braille.

mod columns;
mod grid;
mod heat;
mod labels;
mod multiples;
mod pens;
mod rows;
mod ruler;
mod strip;

use itertools::Itertools;
use ratatui::text::Span;

use self::pens::Pens;
use super::lines::{self, Lines};
use super::theme::{self, Palette};
use crate::chart::figure::{self, Figure, Layout, Panel, Shape};
use crate::chart::{Axes, Chart, Plot, Point, Series, Slot};
use crate::table::DateStyle;
use crate::text;

const MAX_TITLE_LINES: usize = 2;
const MAX_NOTE_LINES: usize = 3;
const MAX_READOUT_LINES: usize = 3;
/// In fewer rows, as above the chart editor, the marks need those of the axes' titles.
const MIN_HEIGHT_FOR_TITLES: usize = 9;

/// The space that a panel has.
#[derive(Clone, Copy)]
struct Viewport {
    width: usize,
    height: usize,
    cursor: Option<usize>,
    is_preview: bool,
    /// Two of its rows are for the titles of its axes.
    has_titles: bool,
    /// No other panel's scale must be kept to.
    is_alone: bool,
}

impl Viewport {
    fn preview(width: usize, height: usize) -> Self {
        Self {
            width,
            height,
            cursor: None,
            is_preview: true,
            has_titles: false,
            is_alone: true,
        }
    }

    fn height_without_titles(self) -> usize {
        self.height
            .saturating_sub(if self.has_titles { 2 } else { 0 })
    }

    fn below(self, lines: &Lines) -> Self {
        Self {
            height: self.height.saturating_sub(lines.len()),
            ..self
        }
    }
}

struct Drawer<'a> {
    figure: &'a Figure,
    plots: &'a [Plot],
    pens: Pens,
}

/// Why a chart is not drawn, if it is not.
pub fn refusal(chart: &Chart) -> Option<String> {
    let cause = chart.plots.as_ref().err()?;
    Some(format!(
        "The chart is not drawn: {}.",
        cause.trim_end_matches('.')
    ))
}

pub fn preview(chart: &Chart, palette: Palette, width: usize, height: usize) -> Lines {
    let mut lines = Lines::new();
    if !chart.title.is_empty() {
        lines.push(lines::clipped(&chart.title, theme::STRONG, width).into());
    }
    lines.extend(draw(chart, palette, Viewport::preview(width, height)));
    lines
}

/// The chart with its title above, and the exact values at the cursor below.
pub fn whole(chart: &Chart, palette: Palette, cursor: usize, width: usize, height: usize) -> Lines {
    let mut lines = heading(chart, width);
    let readout_height = readout_height(chart, width);
    let height = height.saturating_sub(lines.len() + readout_height);
    let viewport = Viewport {
        cursor: Some(cursor),
        is_preview: false,
        has_titles: height >= MIN_HEIGHT_FOR_TITLES || chart.title.is_empty(),
        ..Viewport::preview(width, height)
    };
    lines.extend(draw(chart, palette, viewport).into_iter().take(height));
    if let Some(values) = chart.readout(cursor) {
        let arrows = Span::styled("◂▸ ", theme::ACCENT);
        let readout = lines::beside(arrows, width, |width| {
            let room = (width * readout_height).saturating_sub(12 * (readout_height - 1));
            lines::plain(&text::clip(&values, room), theme::STRONG, width)
        });
        lines.extend(readout.into_iter().take(readout_height));
    }
    lines
}

/// Labelled counts as bars.
pub fn counts(bars: &[(String, usize)], width: usize) -> Lines {
    let mut slots = Vec::new();
    let mut points = Vec::new();
    for (slot, (label, count)) in bars.iter().enumerate() {
        slots.push(Slot {
            at: slot as f64,
            label: label.clone(),
        });
        points.push(Point {
            slot,
            span: Some((0.0, *count as f64)),
            text: text::group_digits(&count.to_string()),
        });
    }
    let axes = Axes {
        slots,
        series: vec![Series::unnamed_bars(points)],
        ..Axes::default()
    };
    let pens = Pens::new(&Figure::default(), Palette::Named);
    rows::draw(
        &Panel::of_bars(&axes),
        &pens,
        Viewport::preview(width.min(80), bars.len()),
    )
}

fn heading(chart: &Chart, width: usize) -> Lines {
    let mut heading = Lines::new();
    if !chart.title.is_empty() {
        heading = lines::plain(&chart.title, theme::STRONG, width);
        heading.truncate(MAX_TITLE_LINES);
    }
    let mut notes = chart
        .notes
        .iter()
        .flat_map(|note| lines::plain(&text::sentence(note), theme::NOTABLE, width))
        .collect_vec();
    if notes.len() > MAX_NOTE_LINES {
        notes.truncate(MAX_NOTE_LINES - 1);
        let all = format!(
            "The Source tab has all {}.",
            text::count(chart.notes.len(), "note")
        );
        notes.push(lines::clipped(&all, theme::NOTABLE, width).into());
    }
    heading.extend(notes);
    heading
}

/// It depends on the chart alone, so that moving the cursor moves nothing else.
fn readout_height(chart: &Chart, width: usize) -> usize {
    let values = chart.plots.iter().flatten().map(|plot| match plot {
        Plot::Axes(axes) => axes.series.len(),
        Plot::Heat(_) => 1,
    });
    let estimated_length = 30 + 24 * values.max().unwrap_or(1);
    estimated_length
        .div_ceil(width.max(1))
        .min(MAX_READOUT_LINES)
}

/// The legend, and under it the panels.
fn draw(chart: &Chart, palette: Palette, viewport: Viewport) -> Lines {
    let (Ok(figure), Ok(plots)) = (chart.figure(), &chart.plots) else {
        return Lines::new();
    };
    let drawer = Drawer {
        pens: Pens::new(&figure, palette),
        figure: &figure,
        plots,
    };
    let mut lines = labels::legend(&figure, &drawer.pens, viewport.width);
    if let Some(first) = figure.panels.first().filter(|_| figure.shares_gauges()) {
        lines.extend(labels::gauges(first, &drawer.pens, viewport.width));
    }
    let viewport = viewport.below(&lines);
    let cursor = viewport.cursor.and_then(|cursor| chart.locate(cursor));
    lines.extend(match figure.panels.len() {
        0 => Lines::new(),
        1 => drawer.panel(
            0,
            Viewport {
                cursor: cursor.map(|(_, stop)| stop),
                ..viewport
            },
        ),
        _ => multiples::draw(&drawer, cursor, viewport),
    });
    lines
}

impl Drawer<'_> {
    fn panel(&self, index: usize, viewport: Viewport) -> Lines {
        let panel = &self.figure.panels[index];
        let pens = &self.pens;
        let mut lines = labels::rules(panel, pens, viewport.width);
        if !self.figure.shares_gauges() {
            lines.extend(labels::gauges(panel, pens, viewport.width));
        }
        let viewport = viewport.below(&lines);
        lines.extend(match (panel.layout, self.plots.get(index)) {
            // A terminal's cells are too coarse for angles.
            (Layout::Pie, Some(Plot::Axes(shares))) if !shares.slots.is_empty() => {
                rows::draw(&Panel::of_bars(shares), pens, viewport)
            }
            (Layout::Pie, _) => Lines::new(),
            _ if is_table(panel) => heat::draw(panel, pens, viewport),
            _ if is_in_rows(panel) || needs_turning(panel, viewport) => {
                rows::draw(panel, pens, viewport)
            }
            _ => columns::draw(panel, pens, viewport),
        });
        lines
    }
}

/// Whether it is a grid of categories, each of which gets a row or a column.
fn is_table(panel: &Panel) -> bool {
    let is_listed = |axis: &figure::Axis| axis.is_discrete || axis.tick_sets.is_empty();
    panel.layout == Layout::Grid && is_listed(&panel.x) && is_listed(&panel.y)
}

fn is_in_rows(panel: &Panel) -> bool {
    let has_paths = panel
        .series
        .iter()
        .any(|series| series.look.shape.is_path());
    let is_listed = panel.y.is_discrete || panel.y.tick_sets.is_empty() || is_bar_chart(panel);
    panel.layout == Layout::Horizontal && is_listed && !has_paths
}

/// How many rows a panel needs, if it gives each of its categories one.
fn rows_needed(panel: &Panel) -> Option<usize> {
    if panel.layout == Layout::Pie {
        Some(panel.series.len())
    } else if is_table(panel) {
        Some(panel.rows.len() + panel.gauges.len())
    } else {
        is_in_rows(panel).then(|| panel.slots.len() * panel.lanes())
    }
}

/// Whether it has bars, and beside them only labels and rules.
fn is_bar_chart(panel: &Panel) -> bool {
    let goes_with_bars = |series: &figure::Series| {
        matches!(series.look.shape, Shape::Bar | Shape::Text)
            || series.marks.iter().all(figure::Mark::crosses_plot)
    };
    panel.has(Shape::Bar) && panel.series.iter().all(goes_with_bars)
}

/// Upright marks are laid on their side when that is the only way to name each, or to give a
/// preview its values.
fn needs_turning(panel: &Panel, viewport: Viewport) -> bool {
    let has_paths = panel
        .series
        .iter()
        .any(|series| series.look.shape.is_path());
    let can_turn = is_bar_chart(panel) || (panel.x.is_discrete && !has_paths);
    if panel.layout != Layout::Upright || !can_turn {
        return false;
    }
    let lanes = panel.lanes();
    let height = viewport
        .height_without_titles()
        .saturating_sub(usize::from(!viewport.is_alone));
    let rows_fit = panel.slots.len() * lanes <= height;
    let slot_width = viewport.width.saturating_sub(8) / panel.slots.len();
    let labels_fit = slot_width > lanes
        && panel
            .slots
            .iter()
            .all(|slot| text::width(&slot.label) < slot_width);
    // A row is too coarse for the box of a box plot, but a column is not.
    let has_boxes = panel.has(Shape::Bar) && panel.has(Shape::Rule) && panel.has(Shape::Tick);
    if has_boxes && rows_fit {
        return true;
    }
    if labels_fit || (!viewport.is_alone && slot_width > lanes && !rows_fit) {
        return rows_fit && viewport.is_preview && is_bar_chart(panel);
    }
    // Dates and numbers can be read from every few labels, but names cannot.
    let is_name = |slot: &figure::Slot| {
        !slot
            .label
            .starts_with(|c: char| c.is_ascii_digit() || c == '-')
    };
    let is_date = |slot: &figure::Slot| DateStyle::ISO.period(&slot.label).is_some();
    if panel.x.is_discrete && !panel.slots.iter().all(is_date) {
        rows_fit || panel.slots.iter().any(is_name)
    } else {
        rows_fit && (viewport.is_preview || slot_width <= lanes)
    }
}

/// `↑ sales · → month`.
fn axis_titles(panel: &Panel) -> String {
    let arrow = if panel.y.is_discrete || panel.layout == Layout::Pie {
        '↓'
    } else {
        '↑'
    };
    let titles = [(arrow, &panel.y_title), ('→', &panel.x_title)].into_iter();
    titles
        .filter(|(_, title)| !title.is_empty())
        .map(|(arrow, title)| format!("{arrow} {title}"))
        .join(" · ")
}

/// The first of the `shown` items, out of `all`, that include the cursor. It moves a page at a
/// time.
fn page_start(cursor: Option<usize>, shown: usize, all: usize) -> usize {
    let page = cursor.unwrap_or(0) / shown.max(1);
    (page * shown).min(all.saturating_sub(shown))
}
