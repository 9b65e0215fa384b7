//! A plot on two axes: its marks, framed by both axes and their labels.

use ratatui::text::{Line, Span};

use super::grid::Grid;
use super::pens::Pens;
use super::ruler::Ruler;
use super::{Viewport, labels};
use crate::chart::figure::{Layout, Panel};
use crate::text::{self, Align};
use crate::ui::lines::{self, Lines};
use crate::ui::theme;

const MAX_ROWS: usize = 30;
/// The x axis and its labels.
const X_AXIS_ROWS: usize = 2;
/// A space and the line of the y axis.
const Y_AXIS_COLUMNS: usize = 2;

pub fn draw(panel: &Panel, pens: &Pens, viewport: Viewport) -> Lines {
    let width = viewport.width;
    let max_rows = viewport.height_without_titles().saturating_sub(X_AXIS_ROWS);
    let ruler = Ruler::new(panel, max_rows.clamp(2, MAX_ROWS));
    let label_width = labels::widest(ruler.labels.iter().flatten()).min(width / 3);
    let margin = label_width + Y_AXIS_COLUMNS;

    let Some(mut grid) = Grid::new(
        panel,
        pens,
        ruler.window,
        width.saturating_sub(margin),
        ruler.rows,
    ) else {
        return Lines::new();
    };
    grid.draw(viewport.cursor);
    let slot = viewport
        .cursor
        .and_then(|slot| panel.slots.get(slot))
        .map(|slot| slot.span.middle());
    let (pointed_column, pointed_row) = match (panel.layout, slot) {
        (Layout::Upright, Some(share)) => (Some(grid.column_at(share)), None),
        (Layout::Horizontal, Some(share)) => (None, Some(ruler.rows - 1 - grid.level_at(share))),
        _ => (None, None),
    };

    let y_axis = |row: usize, edge: &'static str| {
        let label = text::fit(
            ruler.labels[row].unwrap_or_default(),
            label_width,
            Align::Right,
        );
        let edge = if pointed_row == Some(row) {
            Span::styled("▶", theme::STRONG)
        } else {
            Span::styled(edge, theme::FAINT)
        };
        Line::from_iter([Span::styled(label + " ", theme::FAINT), edge])
    };

    let mut lines = Lines::new();
    if viewport.has_titles {
        lines.push(lines::clipped(&panel.y_title, theme::FAINT, width).into());
    }
    for row in 0..ruler.rows {
        let mut line = y_axis(
            row,
            if ruler.labels[row].is_some() {
                "┤"
            } else {
                "│"
            },
        );
        line.extend(grid.row(row));
        lines.push(line);
    }

    let mut line = y_axis(ruler.rows, "└");
    line.extend((0..grid.width()).map(|column| {
        if Some(column) == pointed_column {
            Span::styled("▲", theme::STRONG)
        } else {
            Span::styled("─", theme::FAINT)
        }
    }));
    lines.push(line);

    let column_at = |share| margin + grid.column_at(share);
    lines.push(labels::along(&panel.x, column_at, width).into());
    if viewport.has_titles {
        let title = [((width + label_width) / 2, panel.x_title.clone())];
        lines.push(Line::styled(labels::centred(title, width), theme::FAINT));
    }
    lines
}
