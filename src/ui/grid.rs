//! A table as a grid. Only the rows and columns in view are read.

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{Surface, lines, scroll, split_bottom, split_left, split_top, theme};
use crate::app::Target;
use crate::app::grid::Grid;
use crate::table::{Cell, Column, Kind};
use crate::text::{self, Align};

pub const GAP: usize = 2;
/// Text is not squeezed below this to make a table fit, and a column cut by the edge is not drawn below that.
const SQUEEZED: usize = 18;
const SLIVER: usize = 6;

/// The cells for each column, with `spare` beside its name. Long text gives way first, and a number never does.
pub fn widths<'a>(
    columns: impl Iterator<Item = &'a Column>,
    spare: usize,
    room: usize,
) -> Vec<usize> {
    let wanted: Vec<_> = columns
        .map(|column| {
            let name = text::width(&text::clip(column.name(), room)) + spare;
            (
                column.width().max(name).max(1),
                if column.kind() == Kind::Text {
                    0
                } else {
                    column.width()
                },
            )
        })
        .collect();
    let capped = |cap: usize| {
        wanted
            .iter()
            .map(move |&(wanted, least)| wanted.min(cap).max(least).min(room))
    };
    let fits = |cap: &usize| capped(*cap).map(|cells| cells + GAP).sum::<usize>() <= room + GAP;
    capped(
        (SQUEEZED..=room)
            .take_while(fits)
            .last()
            .unwrap_or(SQUEEZED + 8),
    )
    .collect()
}

pub fn cell(column: &Column, row: usize, cells: usize) -> Span<'static> {
    let style = if column.cell(row) == Cell::Null {
        theme::FAINT
    } else {
        theme::PLAIN
    };
    Span::styled(text::fit(&column.shown(row), cells, column.align()), style)
}

pub fn draw(surface: &mut Surface<'_>, area: Rect, grid: &mut Grid, is_focused: bool) {
    let footer = footer(grid, area.width.into());
    let (area, foot) = split_bottom(area, footer.len());
    surface.put_all(foot, &footer);
    let (head, body) = split_top(area, 1);
    scroll::follow(&mut grid.top, grid.row, body.height.into());
    grid.top = grid
        .top
        .min(grid.view.height().saturating_sub(body.height.into()));

    let digits = grid.view.table.len().to_string().len();
    let room = usize::from(area.width).saturating_sub(digits + GAP);
    let mut shown = columns_in_view(grid, room);
    if shown
        .last()
        .is_some_and(|&(at, _)| at + 1 < grid.view.columns.len())
    {
        shown = columns_in_view(grid, room.saturating_sub(GAP));
        surface.put(
            split_left(head, usize::from(head.width).saturating_sub(1)).1,
            0,
            &Line::styled("→", theme::ACCENT),
        );
    }
    let columns: Vec<_> = shown
        .iter()
        .filter_map(|&(at, cells)| Some((at, grid.view.column(at)?, cells)))
        .collect();
    let mut put_row =
        |area,
         row,
         lead: Span<'static>,
         cell: &dyn Fn(usize, &Column, usize) -> (Span<'static>, Target)| {
            let (mut line, mut left) = (Line::from(lead), digits + GAP);
            for &(at, column, cells) in &columns {
                let (span, target) = cell(at, column, cells);
                let is_edge =
                    left > digits + GAP && grid.frozen > 0 && at == grid.left.max(grid.frozen);
                line.extend([
                    Span::styled(if is_edge { " │" } else { "  " }, theme::FAINT),
                    span,
                ]);
                surface.offer(area, row, (left, cells), target);
                left += cells + GAP;
            }
            surface.put(area, row, &line);
        };
    put_row(head, 0, lines::gap(digits), &|at, column, cells| {
        (header(grid, at, column, cells), Target::Header(at))
    });
    for (row, position) in (grid.top..grid.view.height())
        .take(body.height.into())
        .enumerate()
    {
        let number = if is_focused && position == grid.row {
            theme::ACCENT.bold()
        } else {
            theme::FAINT
        };
        put_row(
            body,
            row,
            Span::styled(format!("{:>digits$}", position + 1), number),
            &|at, column, cells| {
                let mut span = cell(column, grid.view.row(position), cells);
                if !grid.needle.is_empty() && column.contains(grid.view.row(position), &grid.needle)
                {
                    span.style = theme::MATCH;
                }
                if is_focused && (position, at) == (grid.row, grid.column) {
                    span = span.patch_style(theme::CURSOR);
                }
                (span, Target::Cell(position, at))
            },
        );
    }
    if grid.view.height() == 0 {
        let words = if grid.query.filters.is_empty() {
            "No rows."
        } else {
            "No row passes the filter. Esc removes it."
        };
        surface.put_all(body, &lines::plain(words, theme::FAINT, body.width.into()));
    }
}

/// The positions and widths of the frozen columns, and of those from `left` on, which is moved to show the cursor.
fn columns_in_view(grid: &mut Grid, room: usize) -> Vec<(usize, usize)> {
    let view = &grid.view;
    let widths = widths(
        (0..view.columns.len()).filter_map(|at| view.column(at)),
        2,
        room,
    );
    let span = |range: std::ops::Range<usize>| {
        widths
            .iter()
            .take(range.end)
            .skip(range.start)
            .map(|cells| cells + GAP)
            .sum::<usize>()
    };
    // Frozen columns thaw when they would leave the cursor no room.
    let mut frozen = grid.frozen.min(widths.len());
    while frozen > 0
        && span(0..frozen) + span(grid.column.max(frozen)..grid.column + 1) > room + GAP
    {
        frozen -= 1;
    }
    grid.left = grid.left.min(grid.column).max(frozen);
    while grid.left < grid.column && span(0..frozen) + span(grid.left..grid.column + 1) > room + GAP
    {
        grid.left += 1;
    }
    while grid.left > frozen && span(0..frozen) + span(grid.left - 1..widths.len()) <= room + GAP {
        grid.left -= 1;
    }
    let mut free = room;
    let place = |at: usize| {
        let cells = widths[at].min(free);
        free = free.saturating_sub(cells + GAP);
        (cells >= widths[at].min(SLIVER)).then_some((at, cells))
    };
    (0..frozen)
        .chain(grid.left..widths.len())
        .map_while(place)
        .collect()
}

fn header(grid: &Grid, at: usize, column: &Column, cells: usize) -> Span<'static> {
    let index = grid.view.columns[at];
    let sort = grid.query.sort.filter(|sort| sort.column == index);
    let marks = [
        grid.marked.contains(&index).then_some("*"),
        sort.map(|sort| if sort.descending { "↓" } else { "↑" }),
    ];
    let marks = marks.into_iter().flatten().join("");
    let name = text::clip(column.name(), cells.saturating_sub(text::width(&marks)));
    let label = if column.align() == Align::Right {
        marks + &name
    } else {
        name + &marks
    };
    Span::styled(
        text::fit(&label, cells, column.align()),
        theme::heading(at == grid.column).underlined(),
    )
}

/// What narrows the table, then the figures of the current column and the cursor's place.
fn footer(grid: &Grid, width: usize) -> lines::Lines {
    let (table, view) = (&grid.view.table, &grid.view);
    let key = table.names().next().unwrap_or_default();
    let hidden = table.columns().len() - view.columns.len();
    let narrowings = (grid
        .parent
        .iter()
        .flat_map(|parent| parent.conditions().chain([format!("grouped by {key}")])))
    .chain(grid.conditions())
    .chain((hidden > 0).then(|| text::count(hidden, "hidden column")))
    .chain(
        table
            .possibly_cut
            .then(|| "possibly cut at the source's limit".into()),
    )
    .chain(table.notes.iter().cloned())
    .join(" · ");
    let mut lines = lines::plain(&narrowings, theme::NOTABLE, width);
    lines.truncate(if narrowings.is_empty() { 0 } else { 2 });

    let figure = |label| Some(format!("{label} {}", grid.summary()?.figure(label)?));
    let figures = ["sum", "mean"].into_iter().filter_map(figure).join(" · ");
    let number = |number: usize| text::group_digits(&number.to_string());
    let (row, column) = (
        number((grid.row + 1).min(view.height())),
        (grid.column + 1).min(view.columns.len()),
    );
    let place = format!(
        "row {row}/{} · column {column}/{}",
        number(view.height()),
        view.columns.len()
    );
    if !figures.is_empty() && text::width(&figures) + text::width(&place) + GAP > width {
        lines.extend(
            [figures, place].map(|words| lines::clipped(&words, theme::FAINT, width).into()),
        );
    } else {
        lines.push(lines::ends(
            (&place, theme::FAINT),
            (&figures, theme::FAINT),
            width,
        ));
    }
    lines
}
