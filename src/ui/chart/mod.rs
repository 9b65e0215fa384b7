//! Drawing the chart model: bars in block characters, lines in braille.

mod columns;
mod glyphs;
mod grid;
mod heat;
mod labels;
mod rows;
mod ruler;

use ratatui::text::{Line, Span};

use super::lines::{self, Lines};
use super::theme;
use crate::chart::{Axes, Chart, Plot, Point, Series, Slot};
use crate::text;

const MAX_TITLE_LINES: usize = 2;
const MAX_NOTE_LINES: usize = 3;
const MAX_READOUT_LINES: usize = 3;

/// The space that a plot has. Only the large chart has a cursor, and with it axis titles.
#[derive(Clone, Copy)]
struct Viewport {
    width: usize,
    height: usize,
    cursor: Option<usize>,
}

impl Viewport {
    fn is_preview(self) -> bool {
        self.cursor.is_none()
    }

    /// The rows that are left once the large chart has its two for titles.
    fn height_without_titles(self) -> usize {
        if self.is_preview() {
            self.height
        } else {
            self.height.saturating_sub(2)
        }
    }
}

/// Why a chart is not drawn, if it is not.
pub fn refusal(chart: &Chart) -> Option<String> {
    let cause = chart.plots.as_ref().err()?;
    Some(format!(
        "The chart is not drawn: {}.",
        cause.trim_end_matches('.')
    ))
}

pub fn preview(chart: &Chart, plots: &[Plot], width: usize, height: usize) -> Lines {
    let mut lines = Lines::new();
    if !chart.title.is_empty() {
        lines.push(lines::clipped(&chart.title, theme::STRONG, width).into());
    }
    lines.extend(draw_plots(
        plots,
        Viewport {
            width,
            height,
            cursor: None,
        },
    ));
    lines
}

/// The chart with its title above, and the exact values at the cursor below.
pub fn whole(chart: &Chart, plots: &[Plot], cursor: usize, width: usize, height: usize) -> Lines {
    let mut lines = heading(chart, width);
    let readouts_height: usize = plots.iter().map(|plot| readout_height(plot, width)).sum();
    let height = height.saturating_sub(lines.len() + readouts_height);
    let viewport = Viewport {
        width,
        height,
        cursor: Some(cursor),
    };
    lines.extend(draw_plots(plots, viewport).take(height));
    for plot in plots {
        if cursor < plot.stops() {
            lines.extend(readout(plot, cursor, width));
        }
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
    rows::draw(
        &axes,
        Viewport {
            width: width.min(80),
            height: bars.len(),
            cursor: None,
        },
    )
}

fn heading(chart: &Chart, width: usize) -> Lines {
    let mut heading = Lines::new();
    if !chart.title.is_empty() {
        heading = lines::plain(&chart.title, theme::STRONG, width);
        heading.truncate(MAX_TITLE_LINES);
    }
    let notes = chart
        .notes
        .iter()
        .flat_map(|note| lines::plain(&text::sentence(note), theme::NOTABLE, width));
    heading.extend(notes.take(MAX_NOTE_LINES));
    heading
}

/// It depends on the plot alone, so that moving the cursor moves nothing else.
fn readout_height(plot: &Plot, width: usize) -> usize {
    let values = match plot {
        Plot::Axes(axes) => axes.series.len(),
        Plot::Heat(_) => 1,
    };
    let estimated_length = 30 + 24 * values;
    estimated_length
        .div_ceil(width.max(1))
        .min(MAX_READOUT_LINES)
}

fn readout(plot: &Plot, cursor: usize, width: usize) -> Lines {
    let arrows = Span::styled("◂▸ ", theme::ACCENT);
    let mut readout = lines::beside(arrows, width, |width| {
        lines::plain(&plot.readout(cursor), theme::STRONG, width)
    });
    readout.truncate(readout_height(plot, width));
    readout
}

/// The plots one above another, each with an equal share of the height.
fn draw_plots(plots: &[Plot], viewport: Viewport) -> impl Iterator<Item = Line<'static>> {
    let viewport = Viewport {
        height: viewport.height / plots.len().max(1),
        ..viewport
    };
    let is_one_of_several = plots.len() > 1;
    plots.iter().flat_map(move |plot| match plot {
        _ if plot.stops() == 0 => vec![Line::styled("There is nothing to draw.", theme::FAINT)],
        Plot::Heat(heat) => heat::draw(heat, viewport),
        Plot::Axes(axes) => draw_axes(axes, viewport, is_one_of_several),
    })
}

fn draw_axes(axes: &Axes, viewport: Viewport, is_one_of_several: bool) -> Lines {
    let mut lines = labels::legend(axes, viewport.width);
    if is_one_of_several && viewport.is_preview() {
        lines.push(lines::clipped(&axes.value_title, theme::FAINT, viewport.width).into());
    }
    let viewport = Viewport {
        height: viewport.height.saturating_sub(lines.len()),
        ..viewport
    };
    if axes.horizontal || needs_turning(axes, viewport) {
        lines.extend(rows::draw(axes, viewport));
    } else {
        lines.extend(columns::draw(axes, viewport));
    }
    lines
}

/// Upright bars are laid on their side when that is the only way to name each, or to give a
/// preview its values.
fn needs_turning(axes: &Axes, viewport: Viewport) -> bool {
    if !axes.has_only_bars() {
        return false;
    }
    let rows_fit = axes.slots.len() * axes.lanes() <= viewport.height_without_titles();
    let slot_width = viewport.width.saturating_sub(8) / axes.slots.len();
    let labels_fit = slot_width > axes.lanes()
        && axes
            .slots
            .iter()
            .all(|slot| text::width(&slot.label) < slot_width);
    if labels_fit {
        return rows_fit && viewport.is_preview();
    }
    // Dates and numbers can be read from every few labels, but names cannot.
    let is_name = |slot: &Slot| {
        !slot
            .label
            .starts_with(|c: char| c.is_ascii_digit() || c == '-')
    };
    rows_fit || axes.slots.iter().any(is_name)
}

/// The first of the `shown` items, out of `all`, that include the cursor. It moves a page at a
/// time.
fn page_start(cursor: Option<usize>, shown: usize, all: usize) -> usize {
    let page = cursor.unwrap_or(0) / shown.max(1);
    (page * shown).min(all.saturating_sub(shown))
}
