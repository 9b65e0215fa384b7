//! Laying out a table's cells, for the grid and for the few rows that a preview shows.

use ratatui::text::{Line, Span};

use super::lines::{self, Lines};
use super::theme;
use crate::table::{Cell, Column, Kind, Table};
use crate::text::{self, Align};

/// The cells between two columns.
pub const GAP: usize = 2;
/// Text is not squeezed below this width to make a table fit.
const MIN_TEXT_WIDTH: usize = 18;
/// The width of text in a table that cannot be made to fit.
const OVERFLOW_TEXT_WIDTH: usize = MIN_TEXT_WIDTH + 8;

pub const PREVIEW_ROWS: usize = 5;
const PREVIEW_RECORDS: usize = 3;

struct Width {
    wanted: usize,
    least: usize,
}

impl Width {
    fn capped(&self, cap: usize, room: usize) -> usize {
        self.wanted.min(cap).max(self.least).min(room)
    }
}

/// The width of each column, with `spare` cells beside its name. Long text gives way first, and a
/// number never does.
pub fn widths<'a>(
    columns: impl Iterator<Item = &'a Column>,
    spare: usize,
    room: usize,
) -> Vec<usize> {
    let mut widths = Vec::new();
    for column in columns {
        let name = text::width(&text::clip(column.name(), room)) + spare;
        let can_be_cut = column.kind() == Kind::Text;
        widths.push(Width {
            wanted: column.width().max(name).max(1),
            least: if can_be_cut { 0 } else { column.width() },
        });
    }
    let fits = |cap: &usize| {
        let spans = widths.iter().map(|width| width.capped(*cap, room) + GAP);
        spans.sum::<usize>() <= room + GAP
    };
    let widest_cap = (MIN_TEXT_WIDTH..=room).take_while(fits).last();
    let cap = widest_cap.unwrap_or(OVERFLOW_TEXT_WIDTH);
    widths.iter().map(|width| width.capped(cap, room)).collect()
}

pub fn cell(column: &Column, row: usize, width: usize) -> Span<'static> {
    let style = match column.cell(row) {
        Cell::Null => theme::FAINT,
        _ => theme::PLAIN,
    };
    Span::styled(text::fit(&column.shown(row), width, column.align()), style)
}

/// The first rows and the columns that fit, or one record after another where not even two do.
pub fn first_rows(table: &Table, width: usize) -> Lines {
    let widths = widths(table.columns().iter(), 0, width);
    let mut columns = columns_that_fit(&widths, width);
    // One more row takes no more room than a line that says it is there.
    let mut rows = if table.len() <= PREVIEW_ROWS + 1 {
        table.len()
    } else {
        PREVIEW_ROWS
    };
    let mut lines;
    if columns >= widths.len().min(2) {
        lines = as_rows(&table.columns()[..columns], &widths, rows);
    } else {
        rows = rows.min(PREVIEW_RECORDS);
        columns = widths.len().min(PREVIEW_ROWS);
        lines = as_records(&table.columns()[..columns], rows, width);
    }

    let mut left_out = Vec::new();
    if rows < table.len() {
        left_out.push(text::count(table.len() - rows, "more row"));
    }
    if columns < widths.len() {
        left_out.push(text::count(widths.len() - columns, "more column"));
    }
    if !left_out.is_empty() {
        let words = format!("… {}", left_out.join(", "));
        lines.push(lines::clipped(&words, theme::FAINT, width).into());
    }
    lines
}

fn columns_that_fit(widths: &[usize], room: usize) -> usize {
    let mut start = 0;
    for (index, width) in widths.iter().enumerate() {
        if start + width > room {
            return index;
        }
        start += width + GAP;
    }
    widths.len()
}

fn as_rows(columns: &[Column], widths: &[usize], rows: usize) -> Lines {
    let names = columns.iter().zip(widths).map(|(column, &width)| {
        let name = text::fit(column.name(), width, column.align());
        Span::styled(name, theme::STRONG)
    });
    let mut lines = vec![with_gaps(names)];
    for row in 0..rows {
        let cells = columns.iter().zip(widths);
        let cells = cells.map(|(column, &width)| cell(column, row, width));
        lines.push(with_gaps(cells));
    }
    lines
}

fn with_gaps(cells: impl Iterator<Item = Span<'static>>) -> Line<'static> {
    itertools::intersperse(cells, lines::gap(GAP)).collect()
}

fn as_records(columns: &[Column], rows: usize, width: usize) -> Lines {
    let name_widths = columns.iter().map(|column| text::width(column.name()));
    let name_width = name_widths.max().unwrap_or(0).min(width / 2);
    let value_width = width.saturating_sub(name_width + 1);
    let mut lines = Lines::new();
    for row in 0..rows {
        if row > 0 {
            lines.push(Line::default());
        }
        for column in columns {
            let name = text::fit(column.name(), name_width, Align::Left) + " ";
            lines.push(Line::from(vec![
                Span::styled(name, theme::FAINT),
                lines::clipped(&column.shown(row), theme::PLAIN, value_width),
            ]));
        }
    }
    lines
}
