//! The transcript: a context's turns as one document that scrolls.

mod entry;
mod figures;
pub(super) mod notices;
pub(super) mod preview;
mod steps;

use std::collections::HashMap;
use std::rc::Rc;

use entry::Entry;
use ratatui::layout::{Rect, Size};
use ratatui::text::Line;

use super::cache::Cache;
use super::lines::{self, Lines};
use super::scroll::{Document, Place};
use super::surface::{Surface, below, right_edge, split_bottom};
use super::theme;
use crate::app::action::{Navigation, OverlayAction};
use crate::app::viewport::{Target, TranscriptViewport};
use crate::app::{App, Pane};
use crate::conversation::TurnIndex;
use crate::text::{self, Phrase};

/// How far into a turn a found text is looked for. The search index reads no further.
const MAX_SOUGHT_ENTRIES: usize = 80;

pub fn draw(surface: &mut Surface<'_>, area: Rect, app: &App, cache: &mut Cache) {
    let context = &app.context;
    draw_heading(surface, area, app);
    let area = below(area, 2);
    let mut transcript = Transcript {
        app,
        cache,
        size: area.as_size(),
        turns: HashMap::new(),
    };

    let mut scroll = context.scroll;
    let sought = context.seek.filter(|turn| context.turns.contains_key(turn));
    if let Some(turn) = sought
        && let Some(top) = transcript.seek(turn, &context.highlight)
    {
        scroll.anchor = Some(top.into());
    }
    let window = transcript.window(scroll, area.height.into());
    for (row, place) in window.rows.iter().enumerate() {
        let line = &transcript.lines(place.group, place.entry)[place.line];
        surface.put(area, row, &lines::marked(line, &context.highlight));
        let entry = &transcript.turn(place.group)[place.entry].entry;
        surface.clickable_row(area, row, entry.target(TurnIndex(place.group)));
    }

    let row_in_view = if window.has_more {
        draw_more_marker(surface, area, app);
        window.rows.get(window.rows.len() / 2)
    } else {
        window.rows.last()
    };
    surface.viewport.transcript = Some(TranscriptViewport {
        scroll: window.scroll,
        shows_end: !window.has_more,
        turn_in_view: row_in_view.map(|place| TurnIndex(place.group)),
        has_sought: sought.is_some(),
    });
}

fn draw_heading(surface: &mut Surface<'_>, area: Rect, app: &App) {
    let width = usize::from(area.width);
    let title = if app.context.is_new() {
        "New context"
    } else {
        &app.context.info.title
    };
    let title = (title, theme::heading(app.focus == Pane::Transcript));
    let agent = (app.agent_name(), theme::FAINT);
    surface.put(area, 0, &lines::ends(title, agent, width));
    let card = Target::Action(OverlayAction::Card.into());
    surface.clickable_row(right_edge(area, width / 3), 0, card);
}

fn draw_more_marker(surface: &mut Surface<'_>, area: Rect, app: &App) {
    let (what, style) = if app.context.has_news {
        ("new output", theme::ACCENT)
    } else {
        ("more", theme::FAINT)
    };
    let marker = format!(" ↓ {what} · {} ", app.keys.label(Navigation::Bottom));
    let (_, last_row) = split_bottom(area, 1);
    let corner = right_edge(last_row, text::width(&marker));
    let marker = lines::clipped(&marker, style.reversed(), area.width.into());
    surface.put(corner, 0, &marker.into());
}

/// The transcript as a document, in which each turn is a group.
struct Transcript<'a> {
    app: &'a App,
    cache: &'a mut Cache,
    size: Size,
    /// The turns that this frame has looked at.
    turns: HashMap<usize, Vec<LazyEntry<'a>>>,
}

/// An entry, with its lines once they have been needed.
struct LazyEntry<'a> {
    entry: Entry<'a>,
    lines: Option<Rc<Lines>>,
}

impl<'a> Transcript<'a> {
    fn turn(&mut self, turn: usize) -> &mut [LazyEntry<'a>] {
        self.turns.entry(turn).or_insert_with(|| {
            let entries = entry::of_turn(self.app, TurnIndex(turn)).into_iter();
            entries
                .map(|entry| LazyEntry { entry, lines: None })
                .collect()
        })
    }

    /// The top of a view with the first line of a turn that holds one of `words` at its middle.
    /// With no words, it is the line with the figure that the user has stepped to.
    fn seek(&mut self, turn: usize, words: &str) -> Option<Place> {
        let phrase = Phrase::new(words);
        for entry in 0..self.entries(turn).min(MAX_SOUGHT_ENTRIES) {
            let lines = self.lines(turn, entry);
            let is_sought = |line: &Line<'_>| match words {
                "" => figures::holds_current(line),
                _ => phrase.first_word_in(&line.to_string()).is_some(),
            };
            if let Some(line) = lines.iter().position(is_sought) {
                let found = Place::from((turn, entry, line));
                let top = self.back(found, usize::from(self.size.height) / 2);
                return Some(top.max(Place::start_of(turn)));
            }
        }
        None
    }
}

impl Document for Transcript<'_> {
    fn groups(&self) -> usize {
        // A new context has its welcome where the first turn will be.
        self.app.context.info.turns.max(1)
    }

    fn entries(&mut self, turn: usize) -> usize {
        self.turn(turn).len()
    }

    fn lines(&mut self, turn: usize, index: usize) -> Rc<Lines> {
        let lazy = &self.turn(turn)[index];
        if let Some(lines) = &lazy.lines {
            return lines.clone();
        }
        let entry = lazy.entry.clone();
        let lines = entry.lines(self.app, TurnIndex(turn), self.size, self.cache);
        self.turn(turn)[index].lines = Some(lines.clone());
        lines
    }
}
