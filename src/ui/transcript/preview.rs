//! An artifact as the transcript shows it: a box with its chart, its first rows or its first lines.

use std::rc::Rc;
use std::sync::Arc;

use ratatui::layout::Size;
use ratatui::text::{Line, Span};

use crate::artifact::{Block, File, QueryResult, Turn};
use crate::text;
use crate::ui::cache::Cache;
use crate::ui::lines::{self, Lines};
use crate::ui::table::{self, PREVIEW_ROWS};
use crate::ui::theme::Palette;
use crate::ui::{chart, comparison, theme};

/// Past this, a longer bar is no easier to read.
const MAX_WIDTH: usize = 100;
const MAX_SQL_BYTES: usize = 4096;
const MAX_NOTES: usize = 3;

/// `key` is the one that opens the artifact, if one key does.
pub fn lines(
    block: &Block,
    is_selected: bool,
    key: Option<String>,
    size: Size,
    cache: &mut Cache,
) -> Rc<Lines> {
    let frame = Frame::new(is_selected, key, size);
    let width = frame.width;
    match block {
        Block::Result(result) => {
            // A top ten always fits, and a taller chart leaves room for what is around it.
            let chart_height = usize::from(size.height).saturating_sub(14).clamp(10, 16);
            framed_result(result, &frame, chart_height, cache)
        }
        Block::File(file) => frame.around("file", file_body(file, width)).into(),
        Block::Data(json) => {
            let caption = format!("data · {}", text::size(json.text().len()));
            let start = lines::clipped(json.text(), theme::PLAIN, width);
            frame.around(&caption, vec![start.into()]).into()
        }
        Block::Prose(_) => Rc::default(),
    }
}

/// What a turn's comparison found, and its largest changes.
pub fn comparison(
    turn: &Turn,
    is_selected: bool,
    key: Option<String>,
    size: Size,
    cache: &mut Cache,
) -> Rc<Lines> {
    let frame = Frame::new(is_selected, key, size);
    let Some(changes) = turn
        .results()
        .next_back()
        .and_then(|result| result.table.as_ref())
    else {
        return Rc::default();
    };
    cache.of(changes, &frame, || {
        let Some(summary) = turn.comparison() else {
            return Lines::new();
        };
        let mut lines = comparison::findings(&summary, frame.width);
        if !changes.is_empty() {
            lines.extend(table::first_rows(changes, frame.width));
        }
        frame.around(&summary.sides, lines)
    })
}

fn framed_result(
    result: &QueryResult,
    frame: &Frame,
    chart_height: usize,
    cache: &mut Cache,
) -> Rc<Lines> {
    // A running turn makes its results anew from the same parts, so the parts are the key.
    let table = result.table.as_ref().map(Arc::as_ptr);
    let chart = result.chart.as_ref().map(Arc::as_ptr);
    let caption = result.caption();
    let key = (table, chart, &result.sql, &caption, frame, chart_height);
    let palette = cache.palette;
    let lay_out = || {
        frame.around(
            &caption,
            result_body(result, palette, frame.width, chart_height),
        )
    };
    match (&result.chart, &result.table) {
        (Some(chart), _) => cache.of(chart, key, lay_out),
        (None, Some(table)) => cache.of(table, key, lay_out),
        (None, None) => cache.get(key, lay_out),
    }
}

fn result_body(result: &QueryResult, palette: Palette, width: usize, chart_height: usize) -> Lines {
    let mut lines = if let Some(chart) = &result.chart
        && chart.plots.is_ok()
    {
        chart::preview(chart, palette, width, chart_height)
    } else if let Some(table) = &result.table {
        table::first_rows(table, width)
    } else if let Some(sql) = &result.sql {
        first_lines_of_sql(sql, width)
    } else {
        Lines::new()
    };
    let mut notes = result.notes();
    if notes.len() > MAX_NOTES {
        let more = text::count(notes.len() - (MAX_NOTES - 1), "more note");
        notes.truncate(MAX_NOTES - 1);
        notes.push(format!("The Source tab has {more}"));
    }
    notes.extend(result.chart.as_deref().and_then(chart::refusal));
    for note in &notes {
        lines.extend(lines::plain(&text::sentence(note), theme::NOTABLE, width));
    }
    lines
}

fn first_lines_of_sql(sql: &str, width: usize) -> Lines {
    let mut lines = lines::sql(&sql[..sql.floor_char_boundary(MAX_SQL_BYTES)], width);
    if lines.len() > PREVIEW_ROWS + 1 {
        lines.truncate(PREVIEW_ROWS);
        lines.push(Line::styled("…", theme::FAINT));
    }
    lines
}

fn file_body(file: &File, width: usize) -> Lines {
    let mut lines = vec![lines::clipped(&file.caption(), theme::PLAIN, width).into()];
    if let Some(cause) = &file.problem {
        lines.extend(lines::plain(&text::sentence(cause), theme::BAD, width));
    }
    lines
}

#[derive(Hash)]
struct Frame {
    is_selected: bool,
    key: Option<String>,
    /// That of its inside.
    width: usize,
}

impl Frame {
    fn new(is_selected: bool, key: Option<String>, size: Size) -> Self {
        Self {
            is_selected,
            key,
            width: usize::from(size.width).min(MAX_WIDTH).saturating_sub(4),
        }
    }

    fn around(&self, caption: &str, body: Lines) -> Lines {
        let mut lines = vec![self.top(caption)];
        lines.extend(body.into_iter().map(|line| self.sides(line)));
        lines.push(self.bottom());
        lines
    }

    fn top(&self, caption: &str) -> Line<'static> {
        let caption = lines::clipped(caption, theme::PLAIN, self.width);
        let rest = self.edge(&format!(" {}╮", self.rule_beside(&caption)));
        Line::from(vec![self.edge("╭ "), caption, rest])
    }

    fn sides(&self, inside: Line<'static>) -> Line<'static> {
        let padding = lines::gap(self.width.saturating_sub(lines::width(&inside)));
        let mut line = Line::from(self.edge("│ "));
        for span in inside.spans {
            line.push_span(span.patch_style(inside.style));
        }
        line.push_span(padding);
        line.push_span(self.edge(" │"));
        line
    }

    fn bottom(&self) -> Line<'static> {
        let hint = match &self.key {
            Some(key) => format!(" {key} opens "),
            None => String::new(),
        };
        let hint = lines::clipped(&hint, theme::FAINT, self.width);
        let start = self.edge(&format!("╰─{}", self.rule_beside(&hint)));
        Line::from(vec![start, hint, self.edge("─╯")])
    }

    fn edge(&self, piece: &str) -> Span<'static> {
        Span::styled(piece.to_owned(), theme::border(self.is_selected))
    }

    fn rule_beside(&self, label: &Span<'_>) -> String {
        "─".repeat(self.width.saturating_sub(text::width(&label.content)))
    }
}
