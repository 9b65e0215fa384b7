//! A plot whose values run upward: bars, areas, lines and points over a base axis.

use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use ratatui::widgets::canvas::{self, Canvas};

use super::ink::{self, Stretch};
use super::{Room, labels};
use crate::chart::{Axes, Mark, Scale, Series};
use crate::text::{self, Align};
use crate::ui::lines::{self, Lines};
use crate::ui::{at_most, theme};

const TALLEST: usize = 30;

pub fn draw(
    axes: &Axes,
    Room {
        width,
        height,
        cursor,
    }: Room,
) -> Lines {
    let most = height
        .saturating_sub(if cursor.is_some() { 4 } else { 2 })
        .clamp(2, TALLEST);
    let Ruler {
        scale,
        ticks,
        rows,
        rows_a_step,
    } = Ruler::new(axes, most);
    let tick_labels: Vec<_> = ticks.iter().map(|&tick| axes.tick_label(tick)).collect();
    let margin = tick_labels
        .iter()
        .map(|label| text::width(label))
        .max()
        .unwrap_or(0)
        .min(width / 3);
    let area = Rect::new(
        0,
        0,
        at_most(width.saturating_sub(margin + 2), 1000),
        at_most(rows, 100),
    );
    if area.is_empty() {
        return Lines::new();
    }
    let (base, band) = axes.base();
    let mut drawing = Drawing {
        axes,
        scale,
        base,
        buffer: Buffer::empty(area),
    };
    drawing.fill(band, cursor);

    let mut lines = Vec::from_iter(
        cursor.map(|_| lines::clipped(&axes.value_title, theme::FAINT, width).into()),
    );
    let lead = |label: &str, edge| {
        Span::styled(
            format!("{} {edge}", text::fit(label, margin, Align::Right)),
            theme::FAINT,
        )
    };
    let tick = |row: usize| {
        tick_labels
            .iter()
            .rev()
            .nth(row / rows_a_step)
            .filter(|_| row.is_multiple_of(rows_a_step))
    };
    for (row, cells) in drawing.buffer.content.chunks(area.width.into()).enumerate() {
        let cells = cells.iter().map(|cell| {
            Span::styled(
                cell.symbol().to_owned(),
                Style::new().fg(cell.fg).add_modifier(cell.modifier),
            )
        });
        lines.push(
            [tick(row).map_or(lead("", '│'), |label| lead(label, '┤'))]
                .into_iter()
                .chain(cells)
                .collect(),
        );
    }
    let pointer = cursor
        .filter(|slot| *slot < axes.slots.len())
        .map(|slot| drawing.column(drawing.along(slot)));
    let axis = (0..area.width.into()).map(|column| match Some(column) == pointer {
        true => Span::styled("▲", theme::STRONG),
        false => Span::styled("─", theme::FAINT),
    });
    lines.push(
        [lead(tick(rows).map_or("", String::as_str), '└')]
            .into_iter()
            .chain(axis)
            .collect(),
    );
    let placed = axes
        .base_ticks()
        .into_iter()
        .map(|(along, label)| (margin + 2 + drawing.column(along), label));
    lines.push(labels(thinned(placed.collect()), width).into());
    lines.extend(cursor.map(|_| {
        Line::styled(
            labels([((width + margin) / 2, axes.base_title.clone())], width),
            theme::FAINT,
        )
    }));
    lines
}

/// The value axis. Every tick is as many rows from the next, starting at the top row.
struct Ruler {
    scale: Scale,
    ticks: Vec<f64>,
    rows: usize,
    rows_a_step: usize,
}

impl Ruler {
    /// Bars and areas stand on the base axis, so their ticks mark the top of a row. A line's mark the middle.
    fn new(axes: &Axes, most: usize) -> Self {
        let (extent, is_centred) = (axes.extent(), !axes.has(Mark::Bar) && !axes.has(Mark::Area));
        let ruler = |wanted: usize| {
            let (Scale { low, high }, ticks) = extent.rounded(wanted);
            let steps = ticks.len().saturating_sub(1).max(1);
            let rows_a_step = ((most - usize::from(is_centred)) / steps).max(1);
            let half_row = if is_centred {
                (high - low) / (2 * steps * rows_a_step) as f64
            } else {
                0.0
            };
            let scale = Scale {
                low: low - half_row,
                high: high + half_row,
            };
            Self {
                scale,
                ticks,
                rows: steps * rows_a_step + usize::from(is_centred),
                rows_a_step,
            }
        };
        let rows_for_data = |ruler: &Self| match ruler.rows <= most {
            true => {
                ruler.rows as f64 * (ruler.scale.share(extent.high) - ruler.scale.share(extent.low))
            }
            false => 0.0,
        };
        let better = |best: Self, next: Self| {
            if rows_for_data(&next) > rows_for_data(&best) * 1.15 {
                next
            } else {
                best
            }
        };
        [4, 6, 8, 3, 2]
            .map(ruler)
            .into_iter()
            .fold(ruler(5), better)
    }
}

/// Every nth label, so that those left are evenly spaced.
fn thinned(labels: Vec<(usize, String)>) -> impl Iterator<Item = (usize, String)> {
    let widest = labels
        .iter()
        .map(|(_, label)| text::width(label))
        .max()
        .unwrap_or(0)
        .min(24);
    let reach = labels
        .last()
        .zip(labels.first())
        .map_or(0, |(last, first)| last.0.saturating_sub(first.0));
    let stride = ((widest + 1) * labels.len().saturating_sub(1)).div_ceil(reach.max(1));
    labels
        .into_iter()
        .step_by(stride.max(1))
        .map(|(column, label)| (column, text::clip(&label, 24)))
}

struct Drawing<'a> {
    axes: &'a Axes,
    scale: Scale,
    base: Scale,
    buffer: Buffer,
}

impl Drawing<'_> {
    fn size(&self) -> (usize, usize) {
        (
            self.buffer.area.width.into(),
            self.buffer.area.height.into(),
        )
    }

    fn along(&self, slot: usize) -> f64 {
        self.base.share(self.axes.slots[slot].at)
    }

    fn column(&self, along: f64) -> usize {
        ((along * self.size().0 as f64) as usize).min(self.size().0 - 1)
    }

    /// The cell that holds a value, counted from the bottom.
    fn level(&self, value: f64) -> usize {
        ((self.scale.share(value) * self.size().1 as f64).ceil() as usize).saturating_sub(1)
    }

    fn set(&mut self, column: usize, level: usize, glyph: char, style: Style) {
        let (width, height) = self.size();
        if column < width && level < height {
            let cell = &mut self.buffer.content[(height - 1 - level) * width + column];
            // Where more bars than columns share a cell, the tallest shows.
            if cell.symbol() != "█" || !ink::UPWARD.contains(&glyph) {
                cell.reset();
                cell.set_char(glyph).set_style(style);
            }
        }
    }

    fn fill(&mut self, band: f64, cursor: Option<usize>) {
        let (axes, (width, height)) = (self.axes, self.size());
        if let Some(slot) = cursor.filter(|slot| *slot < axes.slots.len() && !axes.has(Mark::Bar)) {
            (0..height).for_each(|level| {
                self.set(self.column(self.along(slot)), level, '┊', theme::FAINT)
            });
        }
        if axes.has(Mark::Area) {
            (0..width).for_each(|column| self.stack(column, &self.areas(column)));
        }
        if axes.has(Mark::Bar) {
            (0..axes.slots.len()).for_each(|slot| self.bars(slot, band * width as f64));
        }
        for (value, _) in &axes.rules {
            (0..width).for_each(|column| {
                self.set(column, self.level(*value), ink::rule(false), theme::FAINT)
            });
        }
        let series = || axes.series.iter().enumerate();
        series()
            .filter(|(_, series)| series.mark == Mark::Line)
            .for_each(|(index, series)| self.line(index, series));
        series().for_each(|(index, series)| self.markers(index, series));
    }

    fn stack(&mut self, column: usize, stretches: &[Stretch]) {
        for level in 0..self.size().1 {
            if let Some((glyph, series)) = ink::cell(stretches, level, &ink::UPWARD) {
                self.set(column, level, glyph, theme::series(series));
            }
        }
    }

    fn bars(&mut self, slot: usize, band: f64) {
        let (lanes, height) = (self.axes.lanes(), self.size().1);
        let thickness = ((band * 0.8 / lanes as f64) as usize).clamp(1, 10);
        let left = self
            .column(self.along(slot))
            .saturating_sub(thickness * lanes / 2);
        for lane in 0..lanes {
            let bar = ink::bar(self.axes, slot, lane, self.scale, height);
            (0..thickness).for_each(|column| self.stack(left + lane * thickness + column, &bar));
        }
    }

    /// Each area's stretch in one column, between the points on either side of it.
    fn areas(&self, column: usize) -> Vec<Stretch> {
        let (width, height) = self.size();
        let along = (column as f64 + 0.5) / width as f64;
        let stretch = |(index, series): (usize, &Series)| {
            let next = series
                .points
                .partition_point(|point| self.along(point.slot) < along);
            let (left, right) = (
                series.points.get(next.checked_sub(1)?)?,
                series.points.get(next)?,
            );
            let share =
                (along - self.along(left.slot)) / (self.along(right.slot) - self.along(left.slot));
            let ((foot, top), (next_foot, next_top)) = left.span.zip(right.span)?;
            let span = (
                foot + (next_foot - foot) * share,
                top + (next_top - top) * share,
            );
            Some(Stretch::new(index, span, self.scale, height))
        };
        self.axes
            .series
            .iter()
            .enumerate()
            .filter(|(_, series)| series.mark == Mark::Area)
            .filter_map(stretch)
            .collect()
    }

    fn line(&mut self, index: usize, series: &Series) {
        let place = |point: &crate::chart::Point| {
            Some((self.along(point.slot), self.scale.share(point.span?.1)))
        };
        let places: Vec<_> = series.points.iter().map(place).collect();
        let colour = theme::series(index).fg.unwrap_or_default();
        let paint = |context: &mut canvas::Context<'_>| {
            for (from, to) in places
                .iter()
                .tuple_windows()
                .filter_map(|(from, to)| from.zip(*to))
            {
                context.draw(&canvas::Line::new(from.0, from.1, to.0, to.1, colour));
            }
        };
        Canvas::default()
            .x_bounds([0.0, 1.0])
            .y_bounds([0.0, 1.0])
            .paint(paint)
            .render(self.buffer.area, &mut self.buffer);
    }

    /// Every point of a scatter; of a line, those that it does not pass through, and a few to tell it from others.
    fn markers(&mut self, index: usize, series: &Series) {
        let points = &series.points;
        let stride = (points.len() * 12).div_ceil(self.size().0).max(1);
        let is_gap = |at: Option<usize>| at.and_then(|at| points.get(at)?.span).is_none();
        for (at, point) in points.iter().enumerate() {
            let is_alone = is_gap(at.checked_sub(1)) && is_gap(Some(at + 1));
            let is_marked = match series.mark {
                Mark::Point => true,
                Mark::Line => is_alone || (self.axes.series.len() > 1 && at % stride == 0),
                Mark::Area => is_alone,
                Mark::Bar => return,
            };
            if let Some((_, value)) = point.span.filter(|_| is_marked) {
                let column = self.column(self.along(point.slot));
                self.set(
                    column,
                    self.level(value),
                    ink::key(index, series.mark),
                    theme::series(index),
                );
            }
        }
    }
}
