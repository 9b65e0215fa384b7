//! A plot whose values run upward: its marks, framed by both axes and their labels.

use ratatui::text::{Line, Span};

use super::grid::Grid;
use super::ruler::Ruler;
use super::{Viewport, labels};
use crate::chart::Axes;
use crate::text::{self, Align};
use crate::ui::lines::{self, Lines};
use crate::ui::theme;

const MAX_ROWS: usize = 30;
/// The base axis and its labels.
const BASE_AXIS_ROWS: usize = 2;
/// A space and the line of the value axis.
const VALUE_AXIS_COLUMNS: usize = 2;

pub fn draw(axes: &Axes, viewport: Viewport) -> Lines {
    let width = viewport.width;
    let max_rows = viewport
        .height_without_titles()
        .saturating_sub(BASE_AXIS_ROWS);
    let ruler = Ruler::new(axes, max_rows.clamp(2, MAX_ROWS));
    let tick_labels = ruler.ticks.iter().map(|&tick| axes.tick_label(tick));
    let label_width = labels::widest(tick_labels).min(width / 3);
    let margin = label_width + VALUE_AXIS_COLUMNS;

    let Some(mut grid) = Grid::new(axes, ruler.scale, width.saturating_sub(margin), ruler.rows)
    else {
        return Lines::new();
    };
    let cursor = viewport.cursor.filter(|slot| *slot < axes.slots.len());
    grid.draw(cursor);

    let value_axis = |row: usize, edge: char| {
        let label = ruler
            .tick_at(row)
            .map(|tick| axes.tick_label(tick))
            .unwrap_or_default();
        let label = text::fit(&label, label_width, Align::Right);
        Line::from(Span::styled(format!("{label} {edge}"), theme::FAINT))
    };

    let mut lines = Lines::new();
    if !viewport.is_preview() {
        lines.push(lines::clipped(&axes.value_title, theme::FAINT, width).into());
    }
    for (row, cells) in grid.rows().enumerate() {
        let edge = if ruler.tick_at(row).is_some() {
            '┤'
        } else {
            '│'
        };
        let mut line = value_axis(row, edge);
        line.extend(cells);
        lines.push(line);
    }

    let mut line = value_axis(ruler.rows, '└');
    line.extend(base_axis(&grid, cursor));
    lines.push(line);

    let base_labels = axes
        .base_ticks()
        .into_iter()
        .map(|(share, label)| (margin + grid.column_at(share), label))
        .collect();
    lines.push(labels::centred(labels::thinned(base_labels), width).into());
    if !viewport.is_preview() {
        let title = [((width + label_width) / 2, axes.base_title.clone())];
        lines.push(Line::styled(labels::centred(title, width), theme::FAINT));
    }
    lines
}

/// A line with a pointer under the cursor's slot.
fn base_axis(grid: &Grid<'_>, cursor: Option<usize>) -> impl Iterator<Item = Span<'static>> {
    let pointer = cursor.map(|slot| grid.column_of(slot));
    (0..grid.width()).map(move |column| {
        if Some(column) == pointer {
            Span::styled("▲", theme::STRONG)
        } else {
            Span::styled("─", theme::FAINT)
        }
    })
}
