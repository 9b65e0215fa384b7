//! The cells between the axes of an upright plot, and the marks that are drawn in them.

use itertools::Itertools;
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;
use ratatui::widgets::Widget;
use ratatui::widgets::canvas::{self, Canvas};

use super::glyphs::{self, Segment};
use crate::chart::{Axes, Mark, Point, Scale, Series};
use crate::ui::theme;

const MAX_WIDTH: u16 = 1000;
const MAX_HEIGHT: u16 = 100;
/// The share of a slot that its bars fill.
const BAR_FILL: f64 = 0.8;
const MAX_BAR_WIDTH: usize = 10;
/// About how far apart the markers are that tell one line from another.
const COLUMNS_PER_MARKER: usize = 12;

/// A cell is addressed by its column and its level, which counts rows from the bottom.
pub struct Grid<'a> {
    axes: &'a Axes,
    values: Scale,
    base: Scale,
    /// The width of one slot, as a share of the base axis.
    slot_share: f64,
    buffer: Buffer,
}

impl<'a> Grid<'a> {
    /// A blank grid, unless it would have no cells.
    pub fn new(axes: &'a Axes, values: Scale, width: usize, height: usize) -> Option<Self> {
        let capped = |length: usize, max: u16| u16::try_from(length).unwrap_or(max).min(max);
        let area = Rect::new(0, 0, capped(width, MAX_WIDTH), capped(height, MAX_HEIGHT));
        if area.is_empty() {
            return None;
        }
        let (base, slot_share) = axes.base();
        Some(Self {
            axes,
            values,
            base,
            slot_share,
            buffer: Buffer::empty(area),
        })
    }

    pub fn width(&self) -> usize {
        self.buffer.area.width.into()
    }

    fn height(&self) -> usize {
        self.buffer.area.height.into()
    }

    /// The cells of each row, from the top.
    pub fn rows(&self) -> impl Iterator<Item = impl Iterator<Item = Span<'static>>> {
        self.buffer
            .content
            .chunks(self.width())
            .map(|cells| cells.iter().map(to_span))
    }

    /// The column at a share of the base axis.
    pub fn column_at(&self, share: f64) -> usize {
        ((share * self.width() as f64) as usize).min(self.width() - 1)
    }

    pub fn column_of(&self, slot: usize) -> usize {
        self.column_at(self.share_of(slot))
    }

    fn share_of(&self, slot: usize) -> f64 {
        self.base.share(self.axes.slots[slot].at)
    }

    fn level_of(&self, value: f64) -> usize {
        let rows = self.values.share(value) * self.height() as f64;
        (rows.ceil() as usize).saturating_sub(1)
    }

    /// Draws every mark, from the back to the front.
    pub fn draw(&mut self, cursor: Option<usize>) {
        let axes = self.axes;
        if let Some(slot) = cursor
            && !axes.has(Mark::Bar)
        {
            for level in 0..self.height() {
                self.set(self.column_of(slot), level, '┊', theme::FAINT);
            }
        }
        if axes.has(Mark::Area) {
            for column in 0..self.width() {
                self.draw_segments(column, &self.area_segments(column));
            }
        }
        if axes.has(Mark::Bar) {
            for slot in 0..axes.slots.len() {
                self.draw_bars(slot);
            }
        }
        for (value, _) in &axes.rules {
            for column in 0..self.width() {
                self.set(
                    column,
                    self.level_of(*value),
                    glyphs::rule(false),
                    theme::FAINT,
                );
            }
        }
        for (index, series) in axes.series.iter().enumerate() {
            if series.mark == Mark::Line {
                self.draw_line(index, series);
            }
        }
        for (index, series) in axes.series.iter().enumerate() {
            self.draw_markers(index, series);
        }
    }

    fn set(&mut self, column: usize, level: usize, glyph: char, style: Style) {
        if column >= self.width() || level >= self.height() {
            return;
        }
        let index = (self.height() - 1 - level) * self.width() + column;
        let cell = &mut self.buffer.content[index];
        // Where there are more bars than columns and some share a cell, the tallest shows.
        if cell.symbol() == "█" && glyphs::UPWARD.contains(glyph) {
            return;
        }
        cell.reset();
        cell.set_char(glyph).set_style(style);
    }

    fn draw_segments(&mut self, column: usize, segments: &[Segment]) {
        for level in 0..self.height() {
            if let Some((glyph, series)) = glyphs::in_cell(segments, level, &glyphs::UPWARD) {
                self.set(column, level, glyph, theme::series(series));
            }
        }
    }

    fn draw_bars(&mut self, slot: usize) {
        let lanes = self.axes.lanes();
        let slot_width = self.slot_share * self.width() as f64;
        let bar_width = ((slot_width * BAR_FILL / lanes as f64) as usize).clamp(1, MAX_BAR_WIDTH);
        let left = self.column_of(slot).saturating_sub(bar_width * lanes / 2);
        for lane in 0..lanes {
            let segments = glyphs::bar(self.axes, slot, lane, self.values, self.height());
            let start = left + lane * bar_width;
            for column in start..start + bar_width {
                self.draw_segments(column, &segments);
            }
        }
    }

    fn area_segments(&self, column: usize) -> Vec<Segment> {
        let share = (column as f64 + 0.5) / self.width() as f64;
        let mut segments = Vec::new();
        for (index, series) in self.axes.series.iter().enumerate() {
            if series.mark == Mark::Area
                && let Some(span) = self.interpolate(&series.points, share)
            {
                segments.push(Segment::new(index, span, self.values, self.height()));
            }
        }
        segments
    }

    /// The span at a share of the base axis, between the points on either side of it.
    fn interpolate(&self, points: &[Point], share: f64) -> Option<(f64, f64)> {
        let next = points.partition_point(|point| self.share_of(point.slot) < share);
        let left = points.get(next.checked_sub(1)?)?;
        let right = points.get(next)?;
        let start = self.share_of(left.slot);
        let progress = (share - start) / (self.share_of(right.slot) - start);
        let between = |from: f64, to: f64| from + (to - from) * progress;

        let (left_foot, left_top) = left.span?;
        let (right_foot, right_top) = right.span?;
        Some((between(left_foot, right_foot), between(left_top, right_top)))
    }

    fn draw_line(&mut self, index: usize, series: &Series) {
        let colour = theme::series(index).fg.unwrap_or_default();
        let mut strokes = Vec::new();
        for (from, to) in series.points.iter().tuple_windows() {
            if let (Some((x1, y1)), Some((x2, y2))) = (self.position(from), self.position(to)) {
                strokes.push(canvas::Line::new(x1, y1, x2, y2, colour));
            }
        }
        Canvas::default()
            .x_bounds([0.0, 1.0])
            .y_bounds([0.0, 1.0])
            .paint(|context| {
                for stroke in &strokes {
                    context.draw(stroke);
                }
            })
            .render(self.buffer.area, &mut self.buffer);
    }

    /// Where a point is, as shares of both axes.
    fn position(&self, point: &Point) -> Option<(f64, f64)> {
        let (_, value) = point.span?;
        Some((self.share_of(point.slot), self.values.share(value)))
    }

    /// Marks every point of a scatter. Of a line, it marks those that have no neighbour to be
    /// joined to, and a few more to tell it from other lines.
    fn draw_markers(&mut self, index: usize, series: &Series) {
        let points = &series.points;
        let glyph = glyphs::of_series(index, series.mark);
        let stride = (points.len() * COLUMNS_PER_MARKER)
            .div_ceil(self.width())
            .max(1);
        let has_rivals = self.axes.series.len() > 1;
        for (position, point) in points.iter().enumerate() {
            let is_marked = match series.mark {
                Mark::Point => true,
                Mark::Line => {
                    is_isolated(points, position) || (has_rivals && position % stride == 0)
                }
                Mark::Area => is_isolated(points, position),
                Mark::Bar => return,
            };
            if is_marked && let Some((_, value)) = point.span {
                let column = self.column_of(point.slot);
                self.set(column, self.level_of(value), glyph, theme::series(index));
            }
        }
    }
}

fn is_isolated(points: &[Point], position: usize) -> bool {
    let neighbours = [points[..position].last(), points.get(position + 1)];
    neighbours
        .into_iter()
        .flatten()
        .all(|point| point.span.is_none())
}

fn to_span(cell: &Cell) -> Span<'static> {
    let style = Style::new().fg(cell.fg).add_modifier(cell.modifier);
    Span::styled(cell.symbol().to_owned(), style)
}
