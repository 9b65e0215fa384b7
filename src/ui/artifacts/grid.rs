//! A table as a grid. Only the rows and columns in view are read.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::app::artifacts::grid::Grid;
use crate::app::viewport::{Scrolled, Target};
use crate::table::Column;
use crate::table::query::Sort;
use crate::text::{self, Align};
use crate::ui::lines::{self, Lines};
use crate::ui::surface::{Surface, right_edge, split_bottom, split_top};
use crate::ui::table::{self, GAP};
use crate::ui::{scroll, theme};

/// A column that the edge would cut to less than this is not drawn.
const MIN_CUT_WIDTH: usize = 6;
/// The cells beside a column's name for the marks of a sort and a chart.
const MARKS_WIDTH: usize = 2;
/// Remarks take at most one row in this many.
const ROWS_PER_REMARK_ROW: usize = 4;
const MIN_REMARK_ROWS: usize = 2;

/// `later_sorts` are the keys of its sort after the first.
pub fn draw(
    surface: &mut Surface<'_>,
    area: Rect,
    grid: &Grid,
    later_sorts: &[Sort],
    is_focused: bool,
) -> Scrolled {
    let width = usize::from(area.width);
    let remark_rows = (usize::from(area.height) / ROWS_PER_REMARK_ROW).max(MIN_REMARK_ROWS);
    let mut footer = remarks(grid, width, remark_rows);
    footer.extend(readout(grid, width));
    let (area, foot) = split_bottom(area, footer.len());
    surface.put_all(foot, &footer);

    let (head, body) = split_top(area, 1);
    let layout = Layout::new(grid, width);
    if layout.has_more {
        surface.put(right_edge(head, 1), 0, &Line::styled("→", theme::ACCENT));
    }
    draw_header(surface, head, grid, later_sorts, &layout);

    let height = usize::from(body.height);
    let last_top = grid.view.height().saturating_sub(height);
    let top = scroll::follow(grid.top, grid.row, height).min(last_top);
    for (row, position) in (top..grid.view.height()).take(height).enumerate() {
        surface.put(body, row, &row_line(grid, &layout, position, is_focused));
        for slot in &layout.slots {
            let target = Target::Cell {
                row: position,
                column: slot.position,
            };
            surface.clickable(body, row, slot.start, slot.width, target);
        }
    }
    if grid.view.height() == 0 {
        let words = if grid.query.filters.is_empty() {
            "No rows."
        } else {
            "No row passes the filter. Esc removes it."
        };
        surface.put_all(body, &lines::plain(words, theme::FAINT, width));
    }
    Scrolled::Grid {
        top,
        left: layout.left,
    }
}

/// Where the columns in view go.
struct Layout<'a> {
    /// The width of the row numbers.
    digits: usize,
    /// The position of the first column in view that is not frozen.
    left: usize,
    slots: Vec<Slot<'a>>,
    /// More columns lie to the right.
    has_more: bool,
}

/// A column in view.
struct Slot<'a> {
    column: &'a Column,
    /// Its position in the view.
    position: usize,
    /// The cell of the row at which it starts.
    start: usize,
    width: usize,
    /// What stands before it: a gap, or the line that parts it from the frozen columns.
    separator: &'static str,
}

impl<'a> Layout<'a> {
    fn new(grid: &'a Grid, width: usize) -> Self {
        let digits = grid.view.table.len().to_string().len();
        let room = width.saturating_sub(digits + GAP);
        let layout = Self::fit(grid, grid.left, digits, room);
        if !layout.has_more {
            return layout;
        }
        // The arrow that says so needs room of its own.
        Self {
            has_more: true,
            ..Self::fit(grid, layout.left, digits, room.saturating_sub(GAP))
        }
    }

    /// The frozen columns, and those from `left` on, which is moved to keep the cursor in view.
    fn fit(grid: &'a Grid, left: usize, digits: usize, room: usize) -> Self {
        let columns: Vec<_> = grid.view.shown_columns().collect();
        let widths = table::widths(columns.iter().copied(), MARKS_WIDTH, room);
        let (frozen, left) = scroll_sideways(grid, left, &widths, room);

        let mut slots: Vec<Slot<'a>> = Vec::new();
        let mut used = 0;
        for position in (0..frozen).chain(left..columns.len()) {
            let width = widths[position].min(room.saturating_sub(used));
            if width < widths[position].min(MIN_CUT_WIDTH) {
                break;
            }
            let follows_frozen = frozen > 0 && position == left.max(grid.frozen);
            slots.push(Slot {
                column: columns[position],
                position,
                start: digits + GAP + used,
                width,
                separator: if follows_frozen { " │" } else { "  " },
            });
            used += width + GAP;
        }
        let last = slots.last();
        Self {
            digits,
            left,
            has_more: last.is_some_and(|slot| slot.position + 1 < columns.len()),
            slots,
        }
    }
}

/// How many columns stay frozen, and which is the first in view after them.
fn scroll_sideways(grid: &Grid, left: usize, widths: &[usize], room: usize) -> (usize, usize) {
    let fits = |frozen: usize, others: Range<usize>| {
        let positions = (0..frozen).chain(others);
        let shown = positions.filter_map(|position| widths.get(position));
        shown.map(|width| width + GAP).sum::<usize>() <= room + GAP
    };
    let cursor = grid.column;
    // Frozen columns thaw when they would leave the cursor no room.
    let mut frozen = grid.frozen.min(widths.len());
    while frozen > 0 && !fits(frozen, cursor.max(frozen)..cursor + 1) {
        frozen -= 1;
    }
    let mut left = left.min(cursor).max(frozen);
    while left < cursor && !fits(frozen, left..cursor + 1) {
        left += 1;
    }
    // Room that is left over at the right goes to columns that have scrolled out at the left.
    while left > frozen && fits(frozen, left - 1..widths.len()) {
        left -= 1;
    }
    (frozen, left)
}

fn draw_header(
    surface: &mut Surface<'_>,
    area: Rect,
    grid: &Grid,
    later_sorts: &[Sort],
    layout: &Layout<'_>,
) {
    let mut line = Line::from(lines::gap(layout.digits));
    for slot in &layout.slots {
        line.push_span(Span::styled(slot.separator, theme::FAINT));
        line.push_span(header(grid, later_sorts, slot));
        let column = slot.position;
        surface.clickable(area, 0, slot.start, slot.width, Target::Header { column });
    }
    surface.put(area, 0, &line);
}

fn header(grid: &Grid, later_sorts: &[Sort], slot: &Slot<'_>) -> Span<'static> {
    let index = grid.view.columns[slot.position];
    let mut marks = String::new();
    if grid.marked.contains(&index) {
        marks.push('*');
    }
    let mut sorts = grid.query.sort.iter().chain(later_sorts);
    if let Some(sort) = sorts.find(|sort| sort.column == index) {
        marks.push(if sort.descending { '↓' } else { '↑' });
    }
    let room = slot.width.saturating_sub(text::width(&marks));
    let name = text::clip(slot.column.name(), room);
    let align = slot.column.align();
    let label = if align == Align::Right {
        marks + &name
    } else {
        name + &marks
    };
    let style = theme::heading(slot.position == grid.column).underlined();
    Span::styled(text::fit(&label, slot.width, align), style)
}

fn row_line(grid: &Grid, layout: &Layout<'_>, position: usize, is_focused: bool) -> Line<'static> {
    let has_cursor = is_focused && position == grid.row;
    let number_style = if has_cursor {
        theme::ACCENT.bold()
    } else {
        theme::FAINT
    };
    let number = match grid.view.row_number(position) {
        Some(number) => number.to_string(),
        None => "Σ".to_owned(),
    };
    let number = text::fit(&number, layout.digits, Align::Right);
    let mut line = Line::from(Span::styled(number, number_style));
    let row = grid.view.row(position);
    for slot in &layout.slots {
        let mut cell = table::cell(&grid.view.table, slot.column, row, slot.width);
        if !grid.needle.is_empty() && slot.column.contains(row, &grid.needle) {
            cell.style = theme::MATCH;
        }
        if has_cursor && slot.position == grid.column {
            cell = cell.patch_style(theme::CURSOR);
        }
        line.push_span(Span::styled(slot.separator, theme::FAINT));
        line.push_span(cell);
    }
    line
}

/// What the user should know of the table.
fn remarks(grid: &Grid, width: usize, max_rows: usize) -> Lines {
    let table = &grid.view.table;
    let mut remarks = Vec::new();
    let hidden = table.columns().len() - grid.view.columns.len();
    if hidden > 0 {
        remarks.push(text::count(hidden, "hidden column"));
    }
    if table.is_known_to_be_cut() {
        remarks.push(format!("only {} came", table.extent()));
    } else if table.possibly_cut {
        remarks.push("possibly cut at the source's limit".into());
    }
    remarks.extend(table.notes.iter().cloned());
    if remarks.is_empty() {
        return Lines::new();
    }
    let mut lines = lines::plain(&remarks.join(" · "), theme::NOTABLE, width);
    if lines.len() > max_rows {
        lines.truncate(max_rows - 1);
        let words = "… The Source tab has every note.";
        lines.push(lines::clipped(words, theme::NOTABLE, width).into());
    }
    lines
}

/// The cursor's place and the figures of the current column, on one line if they fit. In a column
/// that is shown rounded, a line above them has every digit of the current cell.
fn readout(grid: &Grid, width: usize) -> Lines {
    let mut figures = Vec::new();
    for label in ["sum", "mean"] {
        if let Some(value) = grid.summary().and_then(|summary| summary.figure(label)) {
            let is_of_means =
                label == "mean" && grid.current_column().is_some_and(Column::holds_averages);
            let label = if is_of_means { "mean of means" } else { label };
            figures.push(format!("{label} {value}"));
        }
    }
    let figures = figures.join(" · ");

    let mut lines = Lines::new();
    if let Some(column) = grid.current_column()
        && (column.hides_digits() || column.width() > width / 2)
        && column.is_measure()
        && grid.view.height() > 0
    {
        let exact = format!("= {}", column.exact(grid.view.row(grid.row)));
        lines.extend(lines::plain(&exact, theme::PLAIN, width));
        lines.truncate(MIN_REMARK_ROWS);
    }
    let place = place(grid);
    if figures.is_empty() || text::width(&figures) + GAP + text::width(&place) <= width {
        let place = (place.as_str(), theme::FAINT);
        lines.push(lines::ends(place, (&figures, theme::FAINT), width));
    } else {
        // A figure is never cut, so those that do not fit side by side are wrapped.
        lines.extend(lines::plain(&figures, theme::FAINT, width));
        lines.push(lines::clipped(&place, theme::FAINT, width).into());
    }
    lines
}

fn place(grid: &Grid) -> String {
    let rows = grid.view.data_height();
    let row = match grid.view.row_number(grid.row) {
        Some(number) => format!(
            "row {}/{}",
            text::group_digits(&number.min(rows).to_string()),
            text::group_digits(&rows.to_string()),
        ),
        None => "total, not summed".to_owned(),
    };
    let columns = grid.view.columns.len();
    format!(
        "{row} · column {}/{columns}",
        (grid.column + 1).min(columns)
    )
}
