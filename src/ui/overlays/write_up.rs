//! The write-up: the board on which it is put in order, and its preview.

use std::sync::Arc;

use ratatui::layout::{Rect, Size};
use ratatui::text::Line;

use super::window::{self, FULL_HEIGHT};
use crate::app::App;
use crate::app::action::WriteUpAction;
use crate::app::scroll::{self as cursor, Scroll};
use crate::app::viewport::Scrolled;
use crate::app::write_up::{Board, Preview, Row};
use crate::artifact::Block;
use crate::export::report::{Item, Section};
use crate::store::WriteUp;
use crate::ui::cache::Cache;
use crate::ui::lines::{self, Lines};
use crate::ui::surface::{Surface, below};
use crate::ui::theme::Palette;
use crate::ui::transcript::notices::note_lines;
use crate::ui::transcript::preview;
use crate::ui::{comparison, markdown, scroll, table, theme};

const WIDTH: u16 = 100;
const LINES_OF_A_ROW: usize = 2;

pub fn board(surface: &mut Surface<'_>, body: Rect, board: Board, app: &App) -> Option<Scrolled> {
    let inside = window::draw(surface, body, "Write-up", WIDTH, FULL_HEIGHT);
    let width = usize::from(inside.width);
    let write_up = app.write_up()?;
    let rows = Board::rows(write_up);
    let cursor = cursor::clamp(board.cursor, rows.len());
    let top = scroll::follow(
        board.top,
        cursor,
        usize::from(inside.height) / LINES_OF_A_ROW,
    );
    let mut lines = Lines::new();
    for (index, row) in rows.iter().enumerate().skip(top).take(inside.height.into()) {
        lines.extend(row_lines(row, index == cursor, write_up, app, width));
    }
    surface.put_all(inside, &lines);
    if write_up.stars.is_empty() {
        let advice = format!(
            "Nothing is starred yet. In the transcript or on a result, {} adds it here.",
            app.keys.label(WriteUpAction::Star)
        );
        surface.put_all(
            below(inside, lines.len() + 1),
            &lines::plain(&advice, theme::PLAIN, width),
        );
    }
    Some(Scrolled::List { top })
}

/// What the row is, and under it the start of its words.
fn row_lines(
    row: &Row<'_>,
    has_cursor: bool,
    write_up: &WriteUp,
    app: &App,
    width: usize,
) -> [Line<'static>; LINES_OF_A_ROW] {
    let (label, aside, words, if_empty) = match row {
        Row::Title => (
            "Title".to_owned(),
            String::new(),
            write_up.title_or(&app.context.info.title),
            "",
        ),
        Row::Summary => (
            "Summary".to_owned(),
            String::new(),
            write_up.summary.as_str(),
            "No summary",
        ),
        Row::Star(star) => {
            let what = if star.of.result.is_empty() {
                "turn"
            } else {
                "result of turn"
            };
            (
                format!("★ {}", star.heading()),
                format!("{what} {}", star.of.turn.number()),
                star.words.note.as_str(),
                "No note",
            )
        }
    };
    let first = if has_cursor {
        lines::ends((&label, theme::STRONG), (&aside, theme::PLAIN), width).style(theme::CURSOR)
    } else {
        lines::ends((&label, theme::STRONG), (&aside, theme::FAINT), width)
    };
    let room = width.saturating_sub(2);
    let second = match words.lines().next() {
        Some(start) if start.len() < words.len() => {
            lines::clipped(&format!("{start} …"), theme::PLAIN, room)
        }
        Some(start) => lines::clipped(start, theme::PLAIN, room),
        None => lines::clipped(if_empty, theme::FAINT, room),
    };
    [first, Line::from(vec![lines::gap(2), second])]
}

pub fn preview(
    surface: &mut Surface<'_>,
    body: Rect,
    scroll: Scroll,
    preview: &Arc<Preview>,
    cache: &mut Cache,
) -> Scrolled {
    let inside = window::draw(surface, body, "Preview of the write-up", WIDTH, FULL_HEIGHT);
    let size = inside.as_size();
    let palette = cache.palette;
    scroll::page(surface, inside, scroll, 1 + preview.items.len(), |entry| {
        cache.of(preview, (entry, size), || match entry.checked_sub(1) {
            Some(position) => item_lines(&preview.items[position], size, palette),
            None => {
                let mut lines = lines::plain(
                    &preview.front.title,
                    theme::ACCENT.bold(),
                    size.width.into(),
                );
                lines.extend(markdown::render(&preview.front.summary, size.width.into()));
                lines
            }
        })
    })
}

fn item_lines(item: &Item, size: Size, palette: Palette) -> Lines {
    let width = usize::from(size.width);
    let mut lines = vec![Line::default()];
    for section in item.sections() {
        lines.extend(match section {
            Section::Heading(heading) => lines::heading(&heading, width),
            Section::Aside(aside) => lines::plain(&aside, theme::FAINT, width),
            Section::Note(note) => note_lines(&note, width),
            Section::Prose(prose) => markdown::render(&prose, width),
            Section::Json(json) => vec![lines::clipped(&json, theme::PLAIN, width).into()],
            Section::Findings(summary) => comparison::findings(&summary, width),
            Section::Result(result) => {
                let block = Block::Result(Arc::new(result.clone()));
                let mut cache = Cache::with_palette(palette);
                let mut lines = preview::lines(&block, false, None, size, &mut cache).to_vec();
                // The box of a result that has a chart shows only that.
                let is_charted = result
                    .chart
                    .as_ref()
                    .is_some_and(|chart| chart.plots.is_ok());
                lines.extend(
                    result
                        .table
                        .iter()
                        .filter(|_| is_charted)
                        .flat_map(|rows| table::first_rows(rows, width)),
                );
                lines
            }
        });
    }
    lines
}
