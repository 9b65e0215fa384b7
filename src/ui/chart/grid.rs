//! The cells between the two axes of a plot, and the marks that are drawn in them.

use std::ops::Range;

use itertools::Itertools;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text as styled;
use ratatui::widgets::Widget;
use ratatui::widgets::canvas::{self, Canvas};

use super::pens::{Pen, Pens, SOLID};
use super::strip::{self, Strip};
use crate::chart::figure::{Anchor, Layout, Mark, Panel, Series, Shape, Span};
use crate::text;
use crate::ui::theme;

const MAX_WIDTH: usize = 1000;
/// The share of a slot that its bars fill.
const BAR_FILL: f64 = 0.8;
const MAX_BAR_WIDTH: usize = 10;
/// It leaves a hairline between bars that are one column wide and have none to spare.
const NARROW_FILL: char = '▊';
/// About how far apart the markers are that tell one line from another.
const COLUMNS_PER_MARKER: usize = 12;

/// A cell is addressed by its column and its level, which counts rows from the bottom.
pub struct Grid<'a> {
    panel: &'a Panel,
    pens: &'a Pens,
    /// The stretch of the y axis that the rows cover.
    window: Span,
    width: usize,
    height: usize,
    lanes: usize,
    /// The last layer that has bars.
    front_bars: Option<usize>,
    cells: Vec<Option<(char, Style)>>,
    /// For each level, the texts on it with their first columns.
    texts: Vec<Vec<(usize, styled::Span<'static>)>>,
}

impl<'a> Grid<'a> {
    /// A blank grid, unless it would have no cells.
    pub fn new(
        panel: &'a Panel,
        pens: &'a Pens,
        window: Span,
        width: usize,
        height: usize,
    ) -> Option<Self> {
        let width = width.min(MAX_WIDTH);
        let bars = panel
            .series
            .iter()
            .filter(|series| series.look.shape == Shape::Bar);
        (width > 0 && height > 0).then(|| Self {
            panel,
            pens,
            window,
            width,
            height,
            lanes: panel.lanes(),
            front_bars: bars.map(|series| series.layer).max(),
            cells: vec![None; width * height],
            texts: vec![Vec::new(); height],
        })
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// The cells of a row, counted from the top.
    pub fn row(&self, row: usize) -> Vec<styled::Span<'static>> {
        let level = self.height - 1 - row;
        let mut spans = Vec::new();
        let mut column = 0;
        while column < self.width {
            let written = self.texts[level].iter().find(|(start, _)| *start == column);
            let span = match (written, self.cells[level * self.width + column]) {
                (Some((_, words)), _) => words.clone(),
                (None, Some((glyph, style))) => styled::Span::styled(glyph.to_string(), style),
                (None, None) => " ".into(),
            };
            column += text::width(&span.content).max(1);
            spans.push(span);
        }
        spans
    }

    /// The column at a share of the x axis.
    pub fn column_at(&self, share: f64) -> usize {
        ((share * self.width as f64) as usize).min(self.width - 1)
    }

    pub fn level_at(&self, share: f64) -> usize {
        let rows = Span::at(share).within(self.window).from * self.height as f64;
        ((rows - 1e-9).ceil() as usize).clamp(1, self.height) - 1
    }

    /// Draws every mark, from the back to the front.
    pub fn draw(&mut self, cursor: Option<usize>) {
        let panel = self.panel;
        let pens = self.pens.of_panel(panel);
        let all = || panel.series.iter().zip(pens.iter().copied());
        if let Some(slot) = cursor.and_then(|slot| panel.slots.get(slot))
            && panel.layout == Layout::Upright
            && !panel.has(Shape::Bar)
        {
            let column = self.column_at(slot.span.middle());
            for level in 0..self.height {
                self.set(column, level, '┊', theme::FAINT);
            }
        }
        self.draw_fills(all().filter(|(series, _)| series.look.shape.is_filled()));
        self.draw_strokes(all());
        // A point takes a whole cell, which its error bar would hide.
        for (series, pen) in all().sorted_by_key(|(series, _)| series.look.shape == Shape::Point) {
            match series.look.shape {
                Shape::Line | Shape::Area => self.draw_path_markers(series, pen),
                Shape::Bar | Shape::Rect | Shape::Arc => {}
                _ => {
                    for mark in &series.marks {
                        self.draw_mark(series, mark, self.pens.of_mark(pen, &series.look, mark));
                    }
                }
            }
        }
        if let Some(cell) = cursor.filter(|_| panel.layout == Layout::Grid) {
            let columns = panel.slots.len();
            let column = self.column_at(panel.slots[cell % columns].span.middle());
            self.set(
                column,
                self.level_at(panel.rows[cell / columns].span.middle()),
                '◆',
                theme::STRONG,
            );
        }
    }

    fn set(&mut self, column: usize, level: usize, glyph: char, style: Style) {
        let cell = &mut self.cells[level * self.width + column];
        *cell = Some(strip::over(*cell, glyph, style));
    }

    fn draw_fills(&mut self, filled: impl Iterator<Item = (&'a Series, Pen)>) {
        let mut strips = vec![Strip::new(self.height); self.width];
        for (series, pen) in filled {
            if series.look.shape == Shape::Area {
                self.fill_area(series, pen, &mut strips);
                continue;
            }
            for mark in series
                .marks
                .iter()
                .filter(|mark| mark.x.high() >= 0.0 && mark.x.low() <= 1.0)
            {
                let mut pen = self.pens.of_mark(pen, &series.look, mark);
                let (columns, is_cramped) = self.columns_of(series, mark);
                if is_cramped && pen.fill == SOLID {
                    pen.fill = NARROW_FILL;
                }
                for strip in
                    &mut strips[columns.start.min(self.width - 1)..columns.end.min(self.width)]
                {
                    strip.fill(mark.y.within(self.window), pen);
                }
            }
        }
        for (column, strip) in strips.iter().enumerate() {
            for (level, cell) in strip.cells(&strip::UPWARD).enumerate() {
                if cell.is_some() {
                    self.cells[level * self.width + column] = cell;
                }
            }
        }
    }

    /// The columns of a bar or a rectangle, and whether it is a bar that touches its neighbours.
    fn columns_of(&self, series: &Series, mark: &Mark) -> (Range<usize>, bool) {
        let (width, lanes) = (self.width as f64, self.lanes);
        let is_bar = series.look.shape != Shape::Rect && self.panel.layout == Layout::Upright;
        let slot = mark
            .slot
            .filter(|_| is_bar)
            .map(|slot| self.panel.slots[slot].span);
        let is_narrower = |slot: &Span| lanes > 1 || mark.x.length() < slot.length() * 0.99;
        let room = slot.unwrap_or(mark.x).length() * width;
        let is_cramped =
            is_bar && (1.0..2.0).contains(&(room / lanes as f64)) && room < lanes as f64 + 1.0;

        // Bars in bands are all of one width, so that none looks larger for its place.
        if let Some(slot) = slot.filter(is_narrower) {
            let usable = (room * BAR_FILL).min(room.floor() - 1.0);
            let bar_width = ((usable / lanes as f64) as usize).clamp(1, MAX_BAR_WIDTH);
            let left = (slot.middle() * width - (bar_width * lanes) as f64 / 2.0).round() as usize;
            let start = left + series.lane * bar_width;
            return (start..start + bar_width, is_cramped);
        }
        let start = (mark.x.low() * width).round() as usize;
        let end = (mark.x.high() * width).round() as usize;
        let end = if is_bar {
            end.saturating_sub(1)
                .min(start + (room as usize).saturating_sub(1))
        } else {
            end
        };
        (start..end.max(start + 1), is_cramped)
    }

    fn fill_area(&self, series: &Series, pen: Pen, strips: &mut [Strip]) {
        let flip = |(x, y): (f64, f64)| {
            if series.runs_vertically {
                (y, x)
            } else {
                (x, y)
            }
        };
        let steps = if series.runs_vertically {
            self.height
        } else {
            self.width
        };
        for (tops, feet) in series
            .runs(|span| span.to)
            .zip(series.runs(|span| span.from))
        {
            let edges = tops.into_iter().map(flip).zip(feet.into_iter().map(flip));
            for (((start, top), (_, foot)), ((end, next_top), (_, next_foot))) in
                edges.tuple_windows()
            {
                let mut base = Span {
                    from: start,
                    to: end,
                };
                if series.runs_vertically {
                    base = base.within(self.window);
                }
                // The cells whose middles lie between the two corners.
                let index = |share: f64| ((share * steps as f64).round() as usize).min(steps);
                for step in index(base.low())..index(base.high()) {
                    let middle = (step as f64 + 0.5) / steps as f64;
                    let progress = Span::at(middle).within(base).from;
                    let span = Span {
                        from: foot + (next_foot - foot) * progress,
                        to: top + (next_top - top) * progress,
                    };
                    if series.runs_vertically {
                        for strip in
                            &mut strips[self.column_at(span.low())..=self.column_at(span.high())]
                        {
                            strip.fill(Span::around(middle, 1.0 / steps as f64), pen);
                        }
                    } else {
                        strips[step].fill(span.within(self.window), pen);
                    }
                }
            }
        }
    }

    /// Lines and slanting rules, in braille.
    fn draw_strokes(&mut self, all: impl Iterator<Item = (&'a Series, Pen)>) {
        let mut strokes = Vec::new();
        for (series, pen) in all {
            let stroke = |((x1, y1), (x2, y2))| canvas::Line::new(x1, y1, x2, y2, pen.colour);
            if series.look.shape == Shape::Line {
                for run in series.runs(|span| span.to) {
                    strokes.extend(run.into_iter().tuple_windows().map(stroke));
                }
            } else if series.look.shape == Shape::Rule {
                let slanting = series.marks.iter().filter(|mark| is_slanting(mark));
                strokes.extend(
                    slanting
                        .map(|mark| stroke(((mark.x.from, mark.y.from), (mark.x.to, mark.y.to)))),
                );
            }
        }
        if strokes.is_empty() {
            return;
        }
        let mut buffer = Buffer::empty(Rect::new(0, 0, self.width as u16, self.height as u16));
        Canvas::default()
            .x_bounds([0.0, 1.0])
            .y_bounds([self.window.from, self.window.to])
            .paint(|context| {
                for stroke in &strokes {
                    context.draw(stroke);
                }
            })
            .render(buffer.area, &mut buffer);
        for (index, cell) in buffer.content.iter().enumerate() {
            if let Some(glyph @ '\u{2801}'..='\u{28ff}') = cell.symbol().chars().next() {
                let level = self.height - 1 - index / self.width;
                self.set(index % self.width, level, glyph, Style::new().fg(cell.fg));
            }
        }
    }

    /// Marks those points of a line that have no neighbour to be joined to, and a few more to tell
    /// it from other lines.
    fn draw_path_markers(&mut self, series: &Series, pen: Pen) {
        let stride = (series.marks.len() * COLUMNS_PER_MARKER)
            .div_ceil(self.width)
            .max(1);
        let has_rivals = series.look.shape == Shape::Line && series.key.is_some();
        for run in series.marks.split(|mark| mark.is_gap) {
            if has_rivals || run.len() == 1 {
                for mark in run.iter().step_by(stride) {
                    self.draw_point(mark, pen.marker, pen.style());
                }
            }
        }
    }

    fn draw_point(&mut self, mark: &Mark, glyph: char, style: Style) {
        if Span::at(mark.x.to).is_inside() && Span::at(mark.y.to).is_inside() {
            self.set(
                self.column_at(mark.x.to),
                self.level_at(mark.y.to),
                glyph,
                style,
            );
        }
    }

    fn draw_mark(&mut self, series: &Series, mark: &Mark, pen: Pen) {
        let shape = series.look.shape;
        if shape == Shape::Point {
            return self.draw_point(mark, pen.marker, pen.style());
        }
        let is_out_of_sight = [mark.x, mark.y]
            .iter()
            .any(|span| span.high() < -1e-6 || span.low() > 1.0 + 1e-6);
        if is_out_of_sight || is_slanting(mark) {
            return;
        }
        if shape == Shape::Text {
            return self.draw_text(series, mark, pen);
        }
        let is_level = mark.x.length() > 0.0;
        let glyph = match (shape, mark.crosses_plot(), is_level) {
            (Shape::Tick, _, true) => '━',
            (Shape::Tick, _, false) => '┃',
            (_, true, true) => '┄',
            (_, true, false) => '┆',
            (_, false, true) => '─',
            (_, false, false) => '│',
        };
        let columns = if shape == Shape::Tick && is_level && self.panel.layout == Layout::Upright {
            self.columns_of(series, mark).0
        } else {
            let column = self.column_at(mark.x.low());
            column..self.column_at(mark.x.high()) + 1
        };
        let is_behind = shape == Shape::Rule && self.front_bars > Some(series.layer);
        for level in self.level_at(mark.y.low())..=self.level_at(mark.y.high()) {
            for column in columns.start..columns.end.min(self.width) {
                // A whisker or a wick ends at its box.
                if is_behind && self.cells[level * self.width + column].is_some() {
                    continue;
                }
                self.set(column, level, glyph, pen.style());
            }
        }
    }

    /// Text that would touch other text is left to the cursor's readout.
    fn draw_text(&mut self, series: &Series, mark: &Mark, pen: Pen) {
        let words = text::clip(&mark.label, self.width);
        let length = text::width(&words);
        let placement = series.text_placement;
        let column = self.column_at(mark.x.to);
        let start = match placement.anchor {
            Anchor::Start => column + usize::from(placement.right > 0.0),
            Anchor::Middle => column.saturating_sub(length / 2),
            Anchor::End => column.saturating_sub(length),
        };
        let start = start.min(self.width.saturating_sub(length));
        let level = match (self.level_at(mark.y.to), placement.down) {
            (level, ..-3.0) => (level + 1).min(self.height - 1),
            (level, 8.0..) => level.saturating_sub(1),
            (level, _) => level,
        };
        let touches = |(other, words): &(usize, styled::Span<'_>)| {
            start <= other + words.width() && *other <= start + length
        };
        if length > 0 && !self.texts[level].iter().any(touches) {
            self.texts[level].push((start, styled::Span::styled(words, pen.style())));
        }
    }
}

fn is_slanting(mark: &Mark) -> bool {
    mark.x.length() > 0.0 && mark.y.length() > 0.0
}
