//! The overlays that are only read: help, and the agent's card.

use std::rc::Rc;

use itertools::Itertools;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::window::{self, FULL_HEIGHT};
use crate::agent::AgentDetails;
use crate::app::App;
use crate::app::agents::CardState;
use crate::app::keymap::Keymap;
use crate::app::keymap::scope::Scope;
use crate::app::scroll::Scroll;
use crate::app::viewport::Scrolled;
use crate::text;
use crate::ui::cache::Cache;
use crate::ui::lines::{self, Lines};
use crate::ui::surface::Surface;
use crate::ui::{scroll, theme};

const HELP_WIDTH: u16 = 84;
const CARD_WIDTH: u16 = 100;

const COMMANDS: [(&str, &str); 6] = [
    ("/sql QUERY", "Query this context's tables by name, locally"),
    ("/load FILE", "Load a CSV as a table, to join with"),
    (
        "/compare OLD NEW",
        "Compare two turns by their numbers, or files, or ID:TURN",
    ),
    ("/fetch [TURN]", "Read all rows of an answer's BigQuery job"),
    (
        "/bigquery QUERY",
        "Run a SELECT on BigQuery, after its cost and your yes",
    ),
    ("/attach FILE", "Send a file or URL with the next question"),
];

pub fn help(surface: &mut Surface<'_>, body: Rect, scroll: Scroll, app: &App) -> Scrolled {
    let inside = window::draw(surface, body, "Keys", HELP_WIDTH, FULL_HEIGHT);
    let lines = help_lines(&app.keys, app.key_scope(), inside.width.into());
    scroll::page_of(surface, inside, scroll, lines.into())
}

/// Every key, those that work `here` first.
fn help_lines(keymap: &Keymap, here: Scope, width: usize) -> Lines {
    let mut sections: Vec<_> = keymap.sections().collect();
    sections.sort_by_key(|&(scope, _)| here.distance_to(scope).unwrap_or(usize::MAX));
    let mut lines = Lines::new();
    for (scope, bindings) in sections {
        if !lines.is_empty() {
            lines.push(Line::default());
        }
        lines.extend(lines::heading(scope.title(), width));
        for binding in bindings {
            lines.extend(help_row(&binding.keys_text(), binding.help, width));
        }
        if scope == Scope::Composer {
            for (command, help) in COMMANDS {
                lines.extend(help_row(command, help, width));
            }
        }
    }
    lines
}

fn help_row(keys: &str, help: &str, width: usize) -> Lines {
    let (keys, style) = match keys {
        "" => ("in the palette", theme::FAINT),
        keys => (keys, theme::ACCENT),
    };
    let lead = Span::styled(format!("  {keys:17} "), style);
    lines::beside(lead, width, |width| lines::plain(help, theme::PLAIN, width))
}

pub fn card(
    surface: &mut Surface<'_>,
    body: Rect,
    scroll: Scroll,
    raw: bool,
    app: &App,
    cache: &mut Cache,
) -> Scrolled {
    let search = app.card_search.as_str();
    let title = match search {
        "" => "Agent card".to_owned(),
        _ => format!("Agent card · what holds “{search}”"),
    };
    let inside = window::draw(surface, body, &title, CARD_WIDTH, FULL_HEIGHT);
    let width = window::text_width(body, CARD_WIDTH);
    let unknown = CardState::default();
    let state = app.card_state().unwrap_or(&unknown);
    let status = match (&state.failure, &state.dossier) {
        (Some(failure), _) => lines::plain(&format!("✗ {failure}\n"), theme::BAD, width),
        (None, None) => lines::plain("◐ Reading the card…", theme::FAINT, width),
        (None, Some(_)) => Lines::new(),
    };
    let content = match &state.dossier {
        Some(details) if raw => cache.of(&details.card, width, || raw_card(details, width)),
        Some(details) => {
            let sections = details.sections();
            cache.get((&sections, search, width), || {
                readable_card(&sections, search, width)
            })
        }
        None => Rc::default(),
    };
    let definition = match app.definition() {
        Some(Ok(definition)) if !raw => cache.of(definition, (search, width), || {
            readable_card(&definition.sections(), search, width)
        }),
        Some(Err(failure)) if !raw => {
            let words = format!("The agent's definition could not be read. {failure}");
            lines::plain(&words, theme::NOTABLE, width).into()
        }
        _ => Rc::default(),
    };
    let between = match (content.is_empty(), definition.is_empty()) {
        (false, false) => vec![Line::default()],
        (true, true) if !search.is_empty() => lines::plain("Nothing does.", theme::FAINT, width),
        _ => Lines::new(),
    };
    let entries = [Rc::new(status), content, Rc::new(between), definition];
    let entry = |index: usize| entries[index].clone();
    scroll::page(surface, inside, scroll, entries.len(), entry)
}

/// Of each value, only the lines that hold `search`, unless the section's title does.
fn matching<'a>(
    title: &str,
    rows: &[(&'a str, String)],
    search: &str,
) -> Option<Vec<(&'a str, String)>> {
    let holds = |line: &&str| text::find(line, search).is_some();
    if search.is_empty() || holds(&title) {
        return Some(rows.to_vec());
    }
    let found: Vec<_> = rows
        .iter()
        .map(|(label, value)| (*label, value.lines().filter(holds).join("\n")))
        .filter(|(_, value)| !value.is_empty())
        .collect();
    (!found.is_empty()).then_some(found)
}

fn readable_card(sections: &[(String, Vec<(&str, String)>)], search: &str, width: usize) -> Lines {
    let mut lines = Lines::new();
    for (title, rows) in sections {
        let Some(rows) = matching(title, rows, search) else {
            continue;
        };
        if !lines.is_empty() {
            lines.push(Line::default());
        }
        // Rows that follow each other under one label share it.
        let mut fields = Vec::new();
        for run in rows.chunk_by(|(a, _), (b, _)| a == b) {
            let (label, _) = run[0];
            fields.push((label, run.iter().map(|(_, value)| value).join("\n")));
        }
        lines.extend(lines::heading(title, width));
        lines.extend(lines::fields(&fields, width));
    }
    lines
        .iter()
        .map(|line| lines::marked(line, search))
        .collect()
}

fn raw_card(details: &AgentDetails, width: usize) -> Lines {
    let json = serde_json::from_str::<serde_json::Value>(details.card.text()).unwrap_or_default();
    lines::wrap([(format!("{json:#}").as_str(), theme::PLAIN)], width)
}
