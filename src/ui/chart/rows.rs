//! A plot whose values run to the right: one row for each bar, with its label before it and its
//! value after it.

use std::collections::HashMap;
use std::ops::Range;

use itertools::{Itertools, iproduct};
use ratatui::style::Style;
use ratatui::text::{self as styled, Line};

use super::pens::{Pen, Pens, SOLID};
use super::strip::{self, LOW_FILL, Strip};
use super::{Viewport, labels, page_start};
use crate::chart::figure::{Mark, Panel, Series, Shape, Span};
use crate::text::{self, Align};
use crate::ui::lines::{self, Lines};
use crate::ui::theme;

/// Up to this many slots are all measured, so that the layout holds still as the cursor moves.
const MAX_MEASURED_SLOTS: usize = 500;

type Drawn<'a> = (&'a Series, Pen, &'a Mark);

pub fn draw(panel: &Panel, pens: &Pens, viewport: Viewport) -> Lines {
    let Viewport { width, cursor, .. } = viewport;
    let all = panel.slots.len();
    let lanes = panel.lanes();

    let mut height = viewport.height_without_titles();
    if !viewport.has_titles && (!viewport.is_preview || all * lanes > height) {
        // The last row has the ticks, or says how many more there are.
        height = height.saturating_sub(1);
    }
    let count = (height / lanes).clamp(1, all);
    let first = page_start(cursor, count, all);
    let shown = first..first + count;
    let is_spaced = viewport.is_alone && panel.has(Shape::Bar) && all * (lanes + 1) <= height + 1;
    let rows = Rows::new(panel, pens, viewport, shown.clone());

    let mut lines = Lines::new();
    if viewport.has_titles {
        lines.push(titles(panel, &shown, width));
    }
    for (slot, lane) in iproduct!(shown, 0..lanes).take(height.max(1)) {
        if is_spaced && lane == 0 && slot > first {
            lines.push(rows.gap());
        }
        let touches = all * lanes > 1 && (!is_spaced || lanes > 1);
        lines.push(rows.row(slot, lane, cursor == Some(slot), touches));
    }
    if count < all && !viewport.has_titles {
        let more = format!("… {} more", text::group_digits(&(all - count).to_string()));
        lines.push(lines::clipped(&more, theme::FAINT, width).into());
    } else if !viewport.is_preview {
        lines.push(rows.tick_labels(width));
    }
    lines
}

fn titles(panel: &Panel, shown: &Range<usize>, width: usize) -> Line<'static> {
    let all = panel.slots.len();
    let [(_, base_title), (_, value_title)] = panel.base_and_values();
    let mut base_title = base_title.to_owned();
    if shown.len() < all {
        base_title += &format!(" · {} to {} of {all}", shown.start + 1, shown.end);
    }
    lines::ends(
        (&base_title, theme::FAINT),
        (value_title, theme::FAINT),
        width,
    )
}

/// The marks of each row, and how a row is divided among its label, its bar and its value.
struct Rows<'a> {
    panel: &'a Panel,
    /// By slot and lane.
    marks: HashMap<(usize, usize), Vec<Drawn<'a>>>,
    /// Those that go through every row.
    crossing: Vec<Drawn<'a>>,
    label_width: usize,
    bar_width: usize,
    value_width: usize,
    /// The stretch of the value axis that the bars' cells cover.
    window: Span,
}

impl<'a> Rows<'a> {
    fn new(panel: &'a Panel, pens: &Pens, viewport: Viewport, shown: Range<usize>) -> Self {
        let width = viewport.width;
        let all = panel.slots.len();
        let measured = if viewport.is_preview || all > MAX_MEASURED_SLOTS {
            shown
        } else {
            0..all
        };

        let mut marks: HashMap<_, Vec<_>> = HashMap::new();
        let mut crossing = Vec::new();
        for (series, pen) in panel.series.iter().zip(pens.of_panel(panel)) {
            for mark in &series.marks {
                let drawn = || (series, pens.of_mark(pen, &series.look, mark), mark);
                match mark.slot {
                    Some(slot) if measured.contains(&slot) => {
                        marks.entry((slot, series.lane)).or_default().push(drawn())
                    }
                    Some(_) => {}
                    None => crossing.push(drawn()),
                }
            }
        }

        let slot_labels = panel.slots[measured].iter().map(|slot| &slot.label);
        let label_width = labels::widest(slot_labels).min(width * 2 / 5);
        let value_width =
            labels::widest(marks.values().map(|marks| value_text(marks))).min(width / 4 + 4);
        let bar_width = width.saturating_sub(label_width + value_width + 2);
        let mut rows = Self {
            panel,
            marks,
            crossing,
            label_width,
            bar_width,
            value_width,
            window: Span::WHOLE,
        };
        if viewport.is_alone && super::is_bar_chart(panel) {
            rows.narrow_to_marks(viewport.is_preview);
        }
        rows.align_zero();
        rows
    }

    /// Bars get all the room, and in a preview none goes to negative values that it does not show.
    fn narrow_to_marks(&mut self, is_preview: bool) {
        let panel = self.panel;
        let spans = || {
            panel
                .series
                .iter()
                .flat_map(|series| &series.marks)
                .map(|mark| panel.value_span(mark))
        };
        let in_view = self.marks.values().flatten().chain(&self.crossing);
        let low = if is_preview {
            in_view
                .map(|(.., mark)| panel.value_span(mark).low())
                .fold(1.0, f64::min)
        } else {
            spans().map(Span::low).fold(1.0, f64::min)
        };
        let high = spans().map(Span::high).fold(0.0, f64::max);
        let [_, (axis, _)] = panel.base_and_values();
        let window = Span {
            from: low.min(axis.zero.unwrap_or(0.0)).max(0.0),
            to: high.max(axis.zero.unwrap_or(0.0)).min(1.0),
        };
        if window.from < window.to {
            self.window = window;
        }
    }

    /// Puts zero on the edge of a cell, so that bars on both sides of it start from one line.
    fn align_zero(&mut self) {
        let [_, (axis, _)] = self.panel.base_and_values();
        let Span { from, to } = self.window;
        if let Some(zero) = axis
            .zero
            .filter(|zero| from < *zero && *zero < to && self.bar_width > 2)
        {
            let per_cell = (to - from) / (self.bar_width - 1) as f64;
            let from = zero - ((zero - from) / per_cell).ceil() * per_cell;
            self.window = Span {
                from,
                to: from + per_cell * self.bar_width as f64,
            };
        }
    }

    fn row(&self, slot: usize, lane: usize, is_at_cursor: bool, touches: bool) -> Line<'static> {
        let label = if lane == 0 {
            &self.panel.slots[slot].label
        } else {
            ""
        };
        let label_style = if is_at_cursor {
            theme::CURSOR
        } else {
            theme::PLAIN
        };
        let marks = self.marks.get(&(slot, lane)).map_or(&[][..], Vec::as_slice);

        let mut line = Line::default();
        line.push_span(styled::Span::styled(
            text::fit(label, self.label_width, Align::Left),
            label_style,
        ));
        line.push_span(lines::gap(1));
        line.extend(self.cells(marks, touches));
        line.push_span(lines::gap(1));
        line.push_span(text::fit(
            &value_text(marks),
            self.value_width,
            Align::Right,
        ));
        line
    }

    fn gap(&self) -> Line<'static> {
        let mut line = Line::from(lines::gap(self.label_width + 1));
        line.extend(self.cells(&[], false));
        line
    }

    /// One span for each cell: the bars, then the rules and other marks on top of them.
    fn cells(&self, marks: &[Drawn<'_>], touches: bool) -> Vec<styled::Span<'static>> {
        let is_band = |(series, ..): &&Drawn<'_>| series.look.shape.is_filled();
        let bands = self.crossing.iter().filter(is_band);
        let all = || {
            bands
                .clone()
                .chain(marks)
                .chain(self.crossing.iter().filter(|drawn| !is_band(drawn)))
        };
        let mut strip = Strip::new(self.bar_width);
        for &(_, mut pen, mark) in all().filter(is_band) {
            if touches && pen.fill == SOLID {
                pen.fill = LOW_FILL;
            }
            strip.fill(self.panel.value_span(mark).within(self.window), pen);
        }
        let mut cells = strip.cells(&strip::RIGHTWARD).collect_vec();

        let front_bar = marks
            .iter()
            .filter(is_band)
            .map(|(series, ..)| series.layer)
            .max();
        // A point takes a whole cell, which its error bar would hide.
        let thin = all().filter(|drawn| !is_band(drawn));
        for (series, pen, mark) in
            thin.sorted_by_key(|(series, ..)| series.look.shape == Shape::Point)
        {
            let span = self.panel.value_span(mark);
            let glyph = match series.look.shape {
                Shape::Text => continue,
                Shape::Rule if span.length() == 0.0 => '┆',
                shape => pen.glyph(shape),
            };
            if span.high() < self.window.from - 1e-6 || span.low() > self.window.to + 1e-6 {
                continue;
            }
            // A whisker ends at its box.
            let is_behind = glyph == '─' && front_bar > Some(series.layer);
            for cell in cells
                .iter_mut()
                .take(self.column_at(span.high()) + 1)
                .skip(self.column_at(span.low()))
            {
                if !is_behind || cell.is_none() {
                    *cell = Some(strip::over(*cell, glyph, pen.style()));
                }
            }
        }
        let span = |cell: Option<(char, Style)>| match cell {
            Some((glyph, style)) => styled::Span::styled(glyph.to_string(), style),
            None => lines::gap(1),
        };
        cells.into_iter().map(span).collect()
    }

    fn tick_labels(&self, width: usize) -> Line<'static> {
        let [_, (axis, _)] = self.panel.base_and_values();
        let is_shown = |share: f64| Span::at(share).within(self.window).is_inside();
        let column_at = |share| self.label_width + 1 + self.column_at(share);
        Line::styled(
            labels::along_part(axis, is_shown, column_at, width),
            theme::FAINT,
        )
    }

    fn column_at(&self, share: f64) -> usize {
        let column = Span::at(share).within(self.window).from * self.bar_width as f64;
        ((column + 1e-9) as usize).min(self.bar_width.saturating_sub(1))
    }
}

/// The spec's own labels, or else a bar's value, the total of a stack, or that of a lone mark.
fn value_text(marks: &[Drawn<'_>]) -> String {
    const MAX_LABELS: usize = 4;

    let labels_of = |shape: Shape| {
        let of_shape = marks
            .iter()
            .filter(move |(series, ..)| series.look.shape == shape);
        of_shape
            .map(|(.., mark)| mark.label.as_str())
            .filter(|label| !label.is_empty())
    };
    if labels_of(Shape::Text).next().is_some() {
        return labels_of(Shape::Text).take(MAX_LABELS).join(" ");
    }
    let shapes = [Shape::Bar, Shape::Point, Shape::Rule, Shape::Tick];
    let shape = shapes
        .into_iter()
        .find(|shape| marks.iter().any(|(series, ..)| series.look.shape == *shape));
    let only = shape.and_then(|shape| labels_of(shape).exactly_one().ok());
    only.unwrap_or_default().into()
}
