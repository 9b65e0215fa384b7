//! What lies over the panes: prompts, questions, pickers, help and the agent's card.

use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Widget};

use super::cache::Cache;
use super::lines::{self, Lines};
use super::{Surface, WHOLE_ROW, at_most, composer, pages, scroll, split_bottom, split_top, theme};
use crate::app::overlay::Overlay;
use crate::app::picker::{Item, Kind, Picker};
use crate::app::{App, Target};

const DIALOGUE: u16 = 76;
const PAGE: u16 = 100;

pub fn draw(surface: &mut Surface<'_>, body: Rect, app: &mut App, cache: &mut Cache) {
    let (scope, known) = (app.scope(), app.agents.get(&app.context.info.agent));
    let Some(overlay) = &mut app.overlay else {
        return;
    };
    surface.cursor = None;
    surface.buffer.set_style(body, theme::FAINT);
    let inside = |most: u16| usize::from(body.width.min(most)).saturating_sub(4);
    match overlay {
        Overlay::Prompt(prompt) => {
            let (title, hint) = prompt.purpose.words();
            let remark = match &prompt.remark {
                Some(Err(cause)) => lines::plain(
                    &format!("✗ {}", crate::text::sentence(cause)),
                    theme::BAD,
                    inside(DIALOGUE),
                ),
                Some(Ok(choices)) => lines::plain(choices, theme::PLAIN, inside(DIALOGUE)),
                None => lines::plain(hint, theme::FAINT, inside(DIALOGUE)),
            };
            // At the foot, it hides nothing of the table or title that it asks about.
            let foot = split_bottom(body, 3 + remark.len()).1;
            let (field, below) =
                split_top(window(surface, foot, &title, DIALOGUE, 1 + remark.len()), 1);
            composer::text_box(surface, field, &mut prompt.editor, "", true);
            surface.put_all(below, &remark);
        }
        Overlay::Confirm(decision) => {
            let mut lines = lines::plain(
                &(decision.question() + "\n"),
                theme::PLAIN,
                inside(DIALOGUE),
            );
            let key = |key| Span::styled(key, theme::ACCENT.bold());
            lines.push(vec![key("y"), Span::raw(" yes   "), key("n"), Span::raw(" no")].into());
            let area = window(surface, body, "Are you sure?", DIALOGUE, lines.len());
            surface.put_all(area, &lines);
        }
        Overlay::Picker(list) => picker(surface, body, list),
        Overlay::Help(scroll) => {
            let area = window(surface, body, "Keys", PAGE - 16, usize::MAX);
            surface.page(area, scroll, 1, |_| {
                pages::help(&app.keymap, scope, area.width.into()).into()
            });
        }
        Overlay::Card { raw, scroll } => {
            let (area, width) = (
                window(surface, body, "Agent card", PAGE, usize::MAX),
                inside(PAGE),
            );
            let (dossier, failure) = known.map_or((None, None), |known| {
                (known.dossier.as_ref(), known.failure.as_ref())
            });
            surface.page(area, scroll, 2, |entry| match (entry, dossier, failure) {
                (0, _, Some(failure)) => {
                    lines::plain(&format!("✗ {failure}\n"), theme::BAD, width).into()
                }
                (0, None, None) => lines::plain("◐ Reading the card…", theme::FAINT, width).into(),
                (1, Some(dossier), _) if *raw => {
                    cache.of(&dossier.card, width, || pages::raw_card(dossier, width))
                }
                (1, Some(dossier), _) => {
                    let sections = dossier.sections();
                    cache.get((&sections, width), || pages::card(&sections, width))
                }
                _ => Lines::new().into(),
            });
        }
    }
}

/// Draws an empty box around `rows`, and returns its inside. Its top stays put however tall it is.
fn window(surface: &mut Surface<'_>, body: Rect, title: &str, width: u16, rows: usize) -> Rect {
    // A strip of a cell or two beside the box would only show debris.
    let width = if body.width <= width + 6 {
        body.width
    } else {
        width
    };
    let height = at_most(rows.saturating_add(2), body.height);
    let y = body.y + (body.height / 6).min(body.height - height);
    let area = Rect {
        x: body.x + (body.width - width) / 2,
        y,
        width,
        height,
    };
    Clear.render(area, surface.buffer);
    let title = lines::clipped(
        &format!(" {title} "),
        theme::heading(true),
        usize::from(width).saturating_sub(2),
    );
    Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(theme::ACCENT)
        .title(title)
        .render(area, surface.buffer);
    area.inner(Margin::new(2, 1))
}

fn picker(surface: &mut Surface<'_>, body: Rect, picker: &mut Picker) {
    let (title, placeholder, nothing) = match picker.kind {
        Kind::Commands => ("Commands", "Type to search", "No command is called that."),
        Kind::Contexts => (
            "Find a context",
            "A title, or any text of a question, answer, query or cell",
            "Nothing saved holds that.",
        ),
        Kind::Turns => (
            "Find in this transcript",
            "Any text of a question, answer, query or cell",
            "No turn holds that.",
        ),
        Kind::Agents => (
            "Agents",
            "Choose one, or paste a URL or a Google resource name",
            "Paste a whole URL or resource name to add an agent.",
        ),
    };
    let area = window(
        surface,
        body,
        title,
        DIALOGUE,
        usize::from(body.height) * 2 / 3 - usize::from(body.height > 2),
    );
    let (field, list) = (split_top(area, 1).0, split_top(area, 2).1);
    composer::text_box(surface, field, &mut picker.editor, placeholder, true);
    if picker.is_searching {
        surface.put(area, 1, &Line::styled("◐ Searching…", theme::FAINT));
    } else if picker.shown.is_empty() && !picker.editor.is_empty() {
        surface.put(list, 0, &Line::styled(nothing, theme::FAINT));
    }

    let (width, typed) = (usize::from(list.width), picker.editor.text());
    let tallest = if picker.shown.iter().any(|item| item.excerpt.is_some()) {
        2
    } else {
        1
    };
    scroll::follow(
        &mut picker.top,
        picker.cursor,
        usize::from(list.height) / tallest,
    );
    let rows = picker.shown.iter().enumerate().skip(picker.top).flat_map(
        |(
            index,
            Item {
                label,
                aside,
                excerpt,
                ..
            },
        )| {
            let is_cursor = index == picker.cursor;
            let first = lines::ends(
                (label, theme::PLAIN),
                (
                    aside,
                    if is_cursor {
                        theme::PLAIN
                    } else {
                        theme::FAINT
                    },
                ),
                width,
            );
            let first = if is_cursor {
                first.style(theme::CURSOR)
            } else {
                first
            };
            let second = excerpt
                .as_ref()
                .map(|excerpt| lines::clipped(&format!("  {excerpt}"), theme::FAINT, width).into());
            [first]
                .into_iter()
                .chain(second)
                .map(move |line| (index, line))
        },
    );
    for (row, (index, line)) in rows.take(list.height.into()).enumerate() {
        surface.put(list, row, &lines::marked(&line, &typed));
        surface.offer(list, row, WHOLE_ROW, Target::Row(index));
    }
}
