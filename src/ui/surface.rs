//! A frame being drawn, and cutting areas out of it. Nothing can fall outside the area it is given.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::text::Line;
use ratatui::widgets::Widget;

use crate::app::viewport::{Target, Viewport};

pub struct Surface<'a> {
    pub buffer: &'a mut Buffer,
    pub viewport: Viewport,
    pub cursor: Option<Position>,
}

impl<'a> Surface<'a> {
    pub fn new(buffer: &'a mut Buffer) -> Self {
        Self {
            buffer,
            viewport: Viewport::default(),
            cursor: None,
        }
    }

    pub fn put(&mut self, area: Rect, row: usize, line: &Line<'_>) {
        line.render(row_of(area, row), self.buffer);
    }

    pub fn put_all(&mut self, area: Rect, lines: &[Line<'_>]) {
        for (row, line) in lines.iter().take(area.height.into()).enumerate() {
            self.put(area, row, line);
        }
    }

    /// Makes a whole row something to click.
    pub fn clickable_row(&mut self, area: Rect, row: usize, target: Target) {
        self.viewport.hit_areas.add(row_of(area, row), target);
    }

    /// Makes `width` cells of a row, from `column` on, something to click.
    pub fn clickable(&mut self, area: Rect, row: usize, column: usize, width: usize, to: Target) {
        let (_, from_column) = split_left(row_of(area, row), column);
        let (cells, _) = split_left(from_column, width);
        self.viewport.hit_areas.add(cells, to);
    }
}

fn row_of(area: Rect, row: usize) -> Rect {
    split_top(below(area, row), 1).0
}

pub fn at_most(wanted: impl TryInto<u16>, most: u16) -> u16 {
    wanted.try_into().map_or(most, |wanted| wanted.min(most))
}

/// What is left of `area` under its first `rows`.
pub fn below(area: Rect, rows: usize) -> Rect {
    split_top(area, rows).1
}

/// The first `rows` of an area, and the rest.
pub fn split_top(area: Rect, rows: usize) -> (Rect, Rect) {
    let height = at_most(rows, area.height);
    let rest = Rect {
        y: area.y + height,
        height: area.height - height,
        ..area
    };
    (Rect { height, ..area }, rest)
}

/// The rest of an area, and its last `rows`.
pub fn split_bottom(area: Rect, rows: usize) -> (Rect, Rect) {
    split_top(area, usize::from(area.height).saturating_sub(rows))
}

/// The first `columns` of an area, and the rest.
pub fn split_left(area: Rect, columns: impl TryInto<u16>) -> (Rect, Rect) {
    let width = at_most(columns, area.width);
    let rest = Rect {
        x: area.x + width,
        width: area.width - width,
        ..area
    };
    (Rect { width, ..area }, rest)
}

/// The last `columns` of an area.
pub fn right_edge(area: Rect, columns: usize) -> Rect {
    split_left(area, usize::from(area.width).saturating_sub(columns)).1
}
