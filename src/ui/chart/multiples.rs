//! Several panels side by side and one above another, a page at a time.

use std::ops::Range;

use itertools::Itertools;
use ratatui::text::Line;

use super::{Drawer, Viewport, axis_titles};
use crate::chart::figure::Panel;
use crate::text;
use crate::ui::lines::{self, Lines};
use crate::ui::theme;

const MIN_WIDTH: usize = 34;
const GUTTER: usize = 3;
/// A heading, four rows of marks, and an axis with its labels.
const MIN_HEIGHT: usize = 7;
const MAX_HEIGHT: usize = 16;

/// `cursor` is the index of a panel and a position in it.
pub fn draw(drawer: &Drawer<'_>, cursor: Option<(usize, usize)>, viewport: Viewport) -> Lines {
    let panels = &drawer.figure.panels;
    let most_columns = ((viewport.width + GUTTER) / (MIN_WIDTH + GUTTER)).max(1);
    let rows = rows(panels, most_columns);
    let columns = rows.iter().map(Range::len).max().unwrap_or(1);

    // The last line is the caption.
    let height = viewport.height.saturating_sub(1);
    let needed = panels
        .iter()
        .map(|panel| super::rows_needed(panel).map_or(MIN_HEIGHT, |rows| rows + 2));
    let needed = needed.max().unwrap_or(MIN_HEIGHT);
    let per_page = (height / needed).clamp(1, rows.len());
    let current = cursor.and_then(|(index, _)| rows.iter().position(|row| row.contains(&index)));
    let page = rows
        .chunks(per_page)
        .nth(current.unwrap_or(0) / per_page)
        .unwrap_or_default();

    let share_titles = panels.iter().map(axis_titles).all_equal();
    let cell = Viewport {
        width: (viewport.width + GUTTER) / columns - GUTTER.min(viewport.width / columns),
        height: (height / per_page)
            .min(needed.max(MAX_HEIGHT))
            .saturating_sub(1),
        has_titles: false,
        is_alone: false,
        ..viewport
    };
    let mut lines = Lines::new();
    for row in page {
        let drawn = row.clone().map(|index| {
            let cursor = cursor.filter(|(at, _)| *at == index).map(|(_, stop)| stop);
            let mut lines = vec![heading(
                &panels[index],
                share_titles,
                cursor.is_some(),
                cell.width,
            )];
            lines.extend(
                drawer
                    .panel(index, Viewport { cursor, ..cell })
                    .into_iter()
                    .take(cell.height),
            );
            lines
        });
        lines.extend(side_by_side(&drawn.collect_vec(), cell.width));
    }

    let mut caption = Vec::new();
    if let (Some(first), Some(last)) = (page.first(), page.last())
        && page.len() < rows.len()
    {
        let shown = match last.end - first.start {
            1 => format!("Plot {}", last.end),
            _ => format!("Plots {} to {}", first.start + 1, last.end),
        };
        caption.push(format!("{shown} of {}", panels.len()));
    }
    if share_titles {
        caption.push(axis_titles(&panels[0]));
    }
    lines.push(lines::clipped(&caption.join(" · "), theme::FAINT, viewport.width).into());
    lines
}

/// The panels of each row. One that is too long for the width goes on in the next.
fn rows(panels: &[Panel], most_columns: usize) -> Vec<Range<usize>> {
    let mut rows: Vec<Range<usize>> = Vec::new();
    for (index, panel) in panels.iter().enumerate() {
        match rows.last_mut() {
            Some(row) if !panel.starts_row && row.len() < most_columns => row.end += 1,
            _ => rows.push(index..index + 1),
        }
    }
    rows
}

fn heading(panel: &Panel, share_titles: bool, has_cursor: bool, width: usize) -> Line<'static> {
    let mut line = Line::from(lines::clipped(
        &panel.title,
        theme::heading(has_cursor),
        width,
    ));
    if !share_titles {
        let gap = if panel.title.is_empty() { "" } else { "  " };
        let room = width.saturating_sub(text::width(&panel.title));
        line.push_span(lines::clipped(
            &format!("{gap}{}", axis_titles(panel)),
            theme::FAINT,
            room,
        ));
    }
    line
}

fn side_by_side(panels: &[Lines], width: usize) -> Lines {
    let height = panels.iter().map(Vec::len).max().unwrap_or(0);
    let joined = |row: usize| {
        let mut line = Line::default();
        for (column, part) in panels.iter().enumerate() {
            let Some(part) = part.get(row) else { continue };
            line.push_span(lines::gap(
                (column * (width + GUTTER)).saturating_sub(lines::width(&line)),
            ));
            line.extend(
                part.iter()
                    .map(|span| span.clone().style(part.style.patch(span.style))),
            );
        }
        line
    };
    (0..height).map(joined).collect()
}
