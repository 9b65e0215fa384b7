//! A plot whose values run to the right: one row for each bar, with its label before it and its
//! value after it.

use std::ops::Range;

use itertools::{Itertools, iproduct};
use ratatui::text::{Line, Span};

use super::{Viewport, glyphs, labels, page_start};
use crate::chart::{Axes, Mark, Scale};
use crate::table::approximate;
use crate::text::{self, Align};
use crate::ui::lines::{self, Lines};
use crate::ui::theme;

/// Up to this many slots are all measured, so that the layout holds still as the cursor moves.
const MAX_MEASURED_SLOTS: usize = 500;

pub fn draw(axes: &Axes, viewport: Viewport) -> Lines {
    let Viewport { width, cursor, .. } = viewport;
    let all = axes.slots.len();
    let lanes = axes.lanes();

    let mut height = viewport.height_without_titles();
    if viewport.is_preview() && all * lanes > height {
        // The last row says how many more there are.
        height = height.saturating_sub(1);
    }
    let count = (height / lanes).clamp(1, all);
    let first = page_start(cursor, count, all);
    let shown = first..first + count;
    let layout = Layout::new(axes, viewport, shown.clone());

    let mut lines = Lines::new();
    if !viewport.is_preview() {
        lines.push(titles(axes, &shown, width));
    }
    for (slot, lane) in iproduct!(shown, 0..lanes).take(height.max(1)) {
        lines.push(layout.row(slot, lane, cursor == Some(slot)));
    }
    if !viewport.is_preview() {
        lines.push(layout.tick_labels(width));
    } else if count < all {
        let more = format!("… {} more", text::group_digits(&(all - count).to_string()));
        lines.push(lines::clipped(&more, theme::FAINT, width).into());
    }
    lines
}

fn titles(axes: &Axes, shown: &Range<usize>, width: usize) -> Line<'static> {
    let all = axes.slots.len();
    let mut base_title = axes.base_title.clone();
    if shown.len() < all {
        base_title += &format!(" · {} to {} of {all}", shown.start + 1, shown.end);
    }
    lines::ends(
        (&base_title, theme::FAINT),
        (&axes.value_title, theme::FAINT),
        width,
    )
}

/// How each row is divided among its label, its bar and its value.
struct Layout<'a> {
    axes: &'a Axes,
    label_width: usize,
    bar_width: usize,
    value_width: usize,
    scale: Scale,
}

impl<'a> Layout<'a> {
    fn new(axes: &'a Axes, viewport: Viewport, shown: Range<usize>) -> Self {
        let width = viewport.width;
        let all = axes.slots.len();
        let measured = if viewport.is_preview() || all > MAX_MEASURED_SLOTS {
            shown
        } else {
            0..all
        };

        let slot_labels = axes.slots[measured.clone()].iter().map(|slot| &slot.label);
        let label_width = labels::widest(slot_labels).min(width * 2 / 5);
        let values = iproduct!(measured.clone(), 0..axes.lanes())
            .map(|(slot, lane)| value_text(axes, slot, lane));
        let value_width = labels::widest(values).min(width / 4 + 4);
        let bar_width = width.saturating_sub(label_width + value_width + 2);

        let mut scale = axes.extent();
        // A preview leaves no room for negative values that it does not show.
        if viewport.is_preview()
            && scale.high > 0.0
            && axes.rules.is_empty()
            && !has_negative_value(axes, measured)
        {
            scale.low = scale.low.max(0.0);
        }
        let scale = align_zero(scale, bar_width);
        Self {
            axes,
            label_width,
            bar_width,
            value_width,
            scale,
        }
    }

    fn row(&self, slot: usize, lane: usize, is_at_cursor: bool) -> Line<'static> {
        let label = if lane == 0 {
            &self.axes.slots[slot].label
        } else {
            ""
        };
        let label_style = if is_at_cursor {
            theme::CURSOR
        } else {
            theme::PLAIN
        };
        let value = value_text(self.axes, slot, lane);

        let mut line = Line::default();
        line.push_span(Span::styled(
            text::fit(label, self.label_width, Align::Left),
            label_style,
        ));
        line.push_span(lines::gap(1));
        line.extend(self.marks(slot, lane));
        line.push_span(lines::gap(1));
        line.push_span(text::fit(&value, self.value_width, Align::Right));
        line
    }

    /// One span for each cell: the bar, then the rules and other marks on top of it.
    fn marks(&self, slot: usize, lane: usize) -> Vec<Span<'static>> {
        let axes = self.axes;
        let bar = glyphs::bar(axes, slot, lane, self.scale, self.bar_width);
        let mut cells = (0..self.bar_width)
            .map(
                |cell| match glyphs::in_cell(&bar, cell, &glyphs::RIGHTWARD) {
                    Some((glyph, series)) => Span::styled(glyph.to_string(), theme::series(series)),
                    None => lines::gap(1),
                },
            )
            .collect_vec();
        let mut put = |value: f64, glyph: char, style| {
            if let Some(cell) = cells.get_mut(self.column_of(value)) {
                *cell = Span::styled(glyph.to_string(), style);
            }
        };

        for (value, _) in &axes.rules {
            put(*value, glyphs::rule(true), theme::FAINT);
        }
        if lane == 0 {
            for (series, point) in axes.at(slot) {
                let mark = axes.series[series].mark;
                if mark != Mark::Bar
                    && let Some((_, value)) = point.span
                {
                    put(
                        value,
                        glyphs::of_series(series, mark),
                        theme::series(series),
                    );
                }
            }
        }
        cells
    }

    fn tick_labels(&self, width: usize) -> Line<'static> {
        let max_steps = (self.bar_width / 8).clamp(1, 8);
        let ticks = self.scale.ticks(max_steps).map(|tick| {
            (
                self.label_width + 1 + self.column_of(tick),
                self.axes.tick_label(tick),
            )
        });
        Line::styled(labels::centred(ticks, width), theme::FAINT)
    }

    fn column_of(&self, value: f64) -> usize {
        let column = (self.scale.share(value) * self.bar_width as f64) as usize;
        column.min(self.bar_width.saturating_sub(1))
    }
}

fn has_negative_value(axes: &Axes, slots: Range<usize>) -> bool {
    slots
        .flat_map(|slot| axes.at(slot))
        .filter_map(|(_, point)| point.span)
        .any(|(_, value)| value < 0.0)
}

/// Puts zero on the edge of a cell, so that bars on both sides of it start from one line.
fn align_zero(scale: Scale, cells: usize) -> Scale {
    if scale.low >= 0.0 || scale.high <= 0.0 || cells <= 2 {
        return scale;
    }
    let per_cell = scale.length() / (cells - 1) as f64;
    let low = (scale.low / per_cell).floor() * per_cell;
    Scale {
        low,
        high: low + per_cell * cells as f64,
    }
}

/// A bar's exact value, or the total of a stack.
fn value_text(axes: &Axes, slot: usize, lane: usize) -> String {
    let has_bars = axes.has(Mark::Bar);
    let points = axes
        .at(slot)
        .filter(|&(index, _)| {
            let series = &axes.series[index];
            series.lane == lane && (series.mark == Mark::Bar || !has_bars)
        })
        .map(|(_, point)| point)
        .collect_vec();
    if let [only] = points[..] {
        return only.label();
    }

    // Only bars that stand on one another add up to something.
    let spans = || points.iter().filter_map(|point| point.span);
    let is_stack = has_bars && spans().any(|(foot, _)| foot != 0.0);
    if axes.percent || !is_stack {
        return String::new();
    }
    let total = spans().map(|(foot, top)| top - foot).sum();
    text::group_digits(&approximate(total))
}
