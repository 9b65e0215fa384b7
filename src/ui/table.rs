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
        if let Some(width) = column.format().width {
            widths.push(Width {
                wanted: width,
                least: width,
            });
            continue;
        }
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

pub fn cell(table: &Table, column: &Column, row: usize, width: usize) -> Span<'static> {
    let mut content = column.fitted(row, width);
    let style = match (column.cell(row), table.is_total(row)) {
        // A total has nothing to say in most columns, and lacks no value there.
        (Cell::Null, true) => {
            content.clear();
            theme::PLAIN
        }
        (Cell::Null, false) => theme::FAINT,
        (_, true) => theme::STRONG,
        (_, false) => theme::PLAIN,
    };
    Span::styled(text::fit(&content, width, column.align()), style)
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
    let mut total = None;
    if columns >= widths.len().min(2) {
        let widths = &widths[..columns];
        lines = vec![header_line(table, widths)];
        lines.extend((0..rows).map(|row| row_line(table, widths, row)));
        let last_total = table.totals().last().filter(|&&row| row >= rows);
        total = last_total.map(|&row| row_line(table, widths, row));
    } else {
        rows = rows.min(PREVIEW_RECORDS);
        columns = widths.len().min(PREVIEW_ROWS);
        lines = as_records(&table.columns()[..columns], rows, width);
    }

    let mut left_out = Vec::new();
    let more_rows = table.len() - rows - usize::from(total.is_some());
    if more_rows > 0 {
        left_out.push(text::count(more_rows, "more row"));
    }
    if columns < widths.len() {
        left_out.push(text::count(widths.len() - columns, "more column"));
    }
    if !left_out.is_empty() {
        let words = format!("… {}", left_out.join(", "));
        lines.push(lines::clipped(&words, theme::FAINT, width).into());
    }
    lines.extend(total);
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

/// Only the columns that have a width are shown.
fn header_line(table: &Table, widths: &[usize]) -> Line<'static> {
    let names = table.columns().iter().zip(widths).map(|(column, &width)| {
        let name = text::fit(column.name(), width, column.align());
        Span::styled(name, theme::STRONG)
    });
    with_gaps(names)
}

fn row_line(table: &Table, widths: &[usize], row: usize) -> Line<'static> {
    let columns = table.columns().iter().zip(widths);
    with_gaps(columns.map(|(column, &width)| cell(table, column, row, width)))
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
                Span::raw(column.fitted(row, value_width)),
            ]));
        }
    }
    lines
}
