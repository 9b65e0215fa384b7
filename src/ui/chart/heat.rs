//! A table of cells, each with a shade, a symbol or a text.

use std::collections::HashMap;

use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};

use super::pens::{Pens, SOLID};
use super::{Viewport, labels, page_start};
use crate::chart::figure::{Panel, Shape};
use crate::text::{self, Align};
use crate::ui::lines::{self, Lines};
use crate::ui::theme;

/// The most marks that are measured for the width of a cell.
const MAX_MEASURED: usize = 500;

#[derive(Default)]
struct Cell {
    fill: Option<(char, Style)>,
    /// The fill is dark, so text on it must be light.
    is_dark: bool,
    words: Option<(String, Style)>,
}

pub fn draw(panel: &Panel, pens: &Pens, viewport: Viewport) -> Lines {
    let Viewport {
        width,
        height,
        cursor,
        ..
    } = viewport;
    let all_columns = panel.slots.len();
    let all_rows = panel.rows.len();

    let label_width =
        labels::widest(panel.rows.iter().take(MAX_MEASURED).map(|row| &row.label)).min(width / 3);
    let margin = label_width + 1;
    let grid_width = width.saturating_sub(margin);
    let cell_width = cell_width(panel, grid_width);

    // The labels of the columns take a row, and so does the caption.
    let has_caption =
        viewport.is_alone || all_rows >= height || all_columns * cell_width > grid_width;
    let columns = all_columns.min(grid_width / cell_width);
    let rows = all_rows.min(height.saturating_sub(1 + usize::from(has_caption)).max(1));
    let left = page_start(
        cursor.map(|index| index % all_columns),
        columns,
        all_columns,
    );
    let top = page_start(cursor.map(|index| index / all_columns), rows, all_rows);

    let column_labels = (0..columns).map(|column| {
        let centre = margin + column * cell_width + cell_width / 2;
        (centre, panel.slots[left + column].label.clone())
    });
    let mut lines = vec![Line::from(labels::centred(column_labels, width))];
    let is_in_view = |index: usize| {
        (top..top + rows).contains(&(index / all_columns))
            && (left..left + columns).contains(&(index % all_columns))
    };
    let mut cells = cells(panel, pens, is_in_view);
    for row in top..top + rows {
        let mut line =
            Line::from(text::fit(&panel.rows[row].label, label_width, Align::Left) + " ");
        for index in (left..left + columns).map(|column| row * all_columns + column) {
            let mut cell = cells.remove(&index).unwrap_or_default();
            if cursor == Some(index) {
                let words = cell.words.take().map_or("◆".into(), |(words, _)| words);
                cell.words = Some((words, theme::CURSOR));
            }
            line.push_span(cell.span(cell_width));
        }
        lines.push(line);
    }
    if has_caption {
        lines.push(lines::clipped(&caption(panel, rows, columns), theme::FAINT, width).into());
    }
    lines
}

/// Wide enough for a cell's text, and for its column's label where there is room.
fn cell_width(panel: &Panel, grid_width: usize) -> usize {
    let texts = panel
        .series
        .iter()
        .filter(|series| series.look.shape == Shape::Text);
    let texts = texts
        .flat_map(|series| &series.marks)
        .take(MAX_MEASURED)
        .map(|mark| &mark.label);
    let least = (labels::widest(texts) + 1).min(grid_width).max(1);
    let most = labels::widest(
        panel
            .slots
            .iter()
            .take(MAX_MEASURED)
            .map(|slot| &slot.label),
    )
    .max(5)
        + 1;
    (grid_width / panel.slots.len()).min(most).max(least)
}

fn cells(panel: &Panel, pens: &Pens, is_in_view: impl Fn(usize) -> bool) -> HashMap<usize, Cell> {
    let mut cells: HashMap<usize, Cell> = HashMap::new();
    for (series, pen) in panel.series.iter().zip(pens.of_panel(panel)) {
        for mark in &series.marks {
            let Some(index) = mark.slot.filter(|index| is_in_view(*index)) else {
                continue;
            };
            let pen = pens.of_mark(pen, &series.look, mark);
            let cell = cells.entry(index).or_default();
            match series.look.shape {
                Shape::Text => cell.words = Some((mark.label.clone(), pen.style())),
                shape if shape.is_filled() => {
                    cell.fill = Some((pen.fill, pen.style()));
                    cell.is_dark = mark.colour.unwrap_or(series.look.colour).brightness() < 0.55;
                }
                shape => cell.words = Some((pen.glyph(shape).to_string(), pen.style())),
            }
        }
    }
    cells
}

impl Cell {
    fn span(self, width: usize) -> Span<'static> {
        let Some((words, style)) = self.words else {
            return match self.fill {
                Some((glyph, style)) => Span::styled(glyph.to_string().repeat(width), style),
                None => Span::styled(format!("{:^width$}", "·"), theme::FAINT),
            };
        };
        let words = text::clip(&words, width);
        let spare = width.saturating_sub(text::width(&words));
        let padded = |pad: char| {
            let pad = pad.to_string();
            pad.repeat(spare / 2) + &words + &pad.repeat(spare - spare / 2)
        };
        match self.fill {
            Some((
                SOLID,
                Style {
                    fg: Some(shade @ (Color::Rgb(..) | Color::Indexed(_))),
                    ..
                },
            )) => {
                let ink = if self.is_dark {
                    theme::ON_DARK
                } else {
                    theme::ON_LIGHT
                };
                Span::styled(padded(' '), style.fg(ink).bg(shade))
            }
            Some((glyph, fill)) if style != theme::CURSOR => Span::styled(padded(glyph), fill),
            _ => Span::styled(padded(' '), style),
        }
    }
}

/// The titles of the axes, and how much of the table is in view if that is not all of it.
fn caption(panel: &Panel, rows: usize, columns: usize) -> String {
    let all_rows = panel.rows.len();
    let all_columns = panel.slots.len();
    let titles = super::axis_titles(panel);
    if rows < all_rows || columns < all_columns {
        format!("{rows} of {all_rows} rows, {columns} of {all_columns} columns · {titles}")
    } else {
        titles
    }
}
