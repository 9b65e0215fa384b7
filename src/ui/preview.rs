//! An artifact as the transcript shows it: a box with its chart, its first rows or its first lines.

use std::rc::Rc;
use std::sync::Arc;

use ratatui::layout::Size;
use ratatui::text::{Line, Span};

use super::cache::Cache;
use super::lines::{self, Lines};
use super::{chart, grid, theme};
use crate::artifact::{Block, QueryResult};
use crate::table::Table;
use crate::text::{self, Align};

const ROWS: usize = 5;
/// Past this, a longer bar is no easier to read.
const WIDEST: usize = 100;

/// `key` is the one that opens it.
pub fn of(
    block: &Block,
    is_selected: bool,
    key: Option<String>,
    size: Size,
    cache: &mut Cache,
) -> Rc<Lines> {
    let width = usize::from(size.width).min(WIDEST).saturating_sub(4);
    let frame = Frame {
        is_selected,
        key,
        width,
    };
    match block {
        Block::Result(result) => {
            // A top ten always fits, and a taller chart leaves room for its question and suggestions.
            let height = usize::from(size.height).saturating_sub(14).clamp(10, 16);
            let parts = (
                result.table.as_ref().map(Arc::as_ptr),
                result.chart.as_ref().map(Arc::as_ptr),
            );
            let key = (parts, &result.sql, result.caption(), &frame, height);
            let lay_out = || frame.around(&result.caption(), body(result, width, height));
            // A running turn makes its results anew from the same parts, so the parts are what is remembered.
            match (&result.chart, &result.table) {
                (Some(chart), _) => cache.of(chart, key, lay_out),
                (_, Some(table)) => cache.of(table, key, lay_out),
                _ => cache.get(key, lay_out),
            }
        }
        Block::File(file) => {
            let problem = file
                .problem
                .iter()
                .flat_map(|cause| lines::plain(&text::sentence(cause), theme::BAD, width));
            let caption = lines::clipped(&file.caption(), theme::PLAIN, width).into();
            frame
                .around("file", [caption].into_iter().chain(problem).collect())
                .into()
        }
        Block::Data(json) => {
            let start = lines::clipped(json.text(), theme::PLAIN, width);
            frame
                .around(
                    &format!("data · {}", text::size(json.text().len())),
                    vec![start.into()],
                )
                .into()
        }
        Block::Prose(_) => Rc::default(),
    }
}

#[derive(Hash)]
struct Frame {
    is_selected: bool,
    key: Option<String>,
    /// That of its inside.
    width: usize,
}

impl Frame {
    fn around(&self, caption: &str, body: Lines) -> Lines {
        let style = if self.is_selected {
            theme::ACCENT
        } else {
            theme::FAINT
        };
        let edge = |piece: String| Span::styled(piece, style);
        let rule =
            |beside: &Span<'_>| "─".repeat(self.width.saturating_sub(text::width(&beside.content)));
        let caption = lines::clipped(caption, theme::PLAIN, self.width);
        let key = self
            .key
            .as_ref()
            .map(|key| format!(" {key} opens "))
            .unwrap_or_default();
        let key = lines::clipped(&key, theme::FAINT, self.width);
        let top = vec![
            edge("╭ ".into()),
            caption.clone(),
            edge(format!(" {}╮", rule(&caption))),
        ];
        let bottom = vec![edge(format!("╰─{}", rule(&key))), key, edge("─╯".into())];
        let side = |line: Line<'static>| {
            let padding = lines::gap(self.width.saturating_sub(lines::width(&line)));
            let inside = line
                .spans
                .into_iter()
                .map(|span| span.patch_style(line.style));
            [edge("│ ".into())]
                .into_iter()
                .chain(inside)
                .chain([padding, edge(" │".into())])
                .collect()
        };
        [top.into()]
            .into_iter()
            .chain(body.into_iter().map(side))
            .chain([bottom.into()])
            .collect()
    }
}

fn body(result: &QueryResult, width: usize, height: usize) -> Lines {
    let mut lines = Lines::new();
    match (
        result.chart.as_deref().map(|chart| (chart, &chart.plots)),
        &result.table,
        &result.sql,
    ) {
        (Some((chart, Ok(plots))), ..) => lines = chart::preview(chart, plots, width, height),
        (_, Some(table), _) => lines = first_rows(table, width),
        (_, _, Some(sql)) => {
            lines = lines::sql(&sql[..sql.floor_char_boundary(4096)], width);
            if lines.len() > ROWS + 1 {
                lines.splice(ROWS.., [Line::styled("…", theme::FAINT)]);
            }
        }
        _ => {}
    }
    let refusal = result.chart.as_deref().and_then(chart::refusal);
    let notes = result
        .table
        .iter()
        .flat_map(|table| table.notes.iter().take(2))
        .chain(&refusal);
    lines.extend(notes.flat_map(|note| lines::plain(&text::sentence(note), theme::NOTABLE, width)));
    lines
}

/// The first rows and the columns that fit, or one record after another where not even two do.
pub fn first_rows(table: &Table, width: usize) -> Lines {
    let widths = grid::widths(table.columns().iter(), 0, width);
    let ends = widths.iter().scan(0, |start, cells| {
        Some(std::mem::replace(start, *start + cells + grid::GAP) + cells)
    });
    let fitting = ends.take_while(|end| *end <= width).count();
    let mut rows = if table.len() <= ROWS + 1 {
        table.len()
    } else {
        ROWS
    };
    let (mut lines, mut shown) = (Lines::new(), fitting);
    if fitting >= widths.len().min(2) {
        let columns = || table.columns().iter().zip(&widths).take(fitting);
        let line = |cells: Vec<Span<'static>>| {
            itertools::intersperse(cells, lines::gap(grid::GAP)).collect()
        };
        let name = |name, cells, align| Span::styled(text::fit(name, cells, align), theme::STRONG);
        lines.push(line(
            columns()
                .map(|(column, &cells)| name(column.name(), cells, column.align()))
                .collect(),
        ));
        lines.extend((0..rows).map(|row| {
            line(
                columns()
                    .map(|(column, &cells)| grid::cell(column, row, cells))
                    .collect(),
            )
        }));
    } else {
        (rows, shown) = (rows.min(3), widths.len().min(ROWS));
        let columns = &table.columns()[..shown];
        let room = columns
            .iter()
            .map(|column| text::width(column.name()))
            .max()
            .unwrap_or(0)
            .min(width / 2);
        for row in 0..rows {
            lines.extend((row > 0).then(Line::default));
            lines.extend(columns.iter().map(|column| {
                let name = Span::styled(
                    text::fit(column.name(), room, Align::Left) + " ",
                    theme::FAINT,
                );
                Line::from(vec![
                    name,
                    lines::clipped(
                        &column.shown(row),
                        theme::PLAIN,
                        width.saturating_sub(room + 1),
                    ),
                ])
            }));
        }
    }
    let more = [
        (table.len() - rows, "more row"),
        (widths.len() - shown, "more column"),
    ];
    let more: Vec<_> = more
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| text::count(*count, noun))
        .collect();
    lines
        .extend((!more.is_empty()).then(|| {
            lines::clipped(&format!("… {}", more.join(", ")), theme::FAINT, width).into()
        }));
    lines
}
