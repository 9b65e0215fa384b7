//! The transcript: a context's turns as one document that scrolls.

use std::collections::HashMap;
use std::rc::Rc;

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::cache::Cache;
use super::entry::{self, Entry};
use super::lines::{self, Lines};
use super::scroll::Document;
use super::{Surface, WHOLE_ROW, split_left, split_top, theme};
use crate::app::context::Anchor;
use crate::app::keys::Action;
use crate::app::{App, Pane, Target};
use crate::text;

/// How far into a turn a found text is looked for. The search index reads no further.
const SOUGHT_ENTRIES: usize = 80;

struct Transcript<'a> {
    app: &'a App,
    cache: &'a mut Cache,
    area: Rect,
    /// The turns that this frame has met.
    turns: HashMap<usize, Vec<Met<'a>>>,
}

/// An entry, with its lines once they have been needed.
type Met<'a> = (Entry<'a>, Option<Rc<Lines>>);

impl<'a> Transcript<'a> {
    fn turn(&mut self, place: usize) -> &mut [Met<'a>] {
        self.turns.entry(place).or_insert_with(|| {
            entry::of(self.app, place)
                .map(|entry| (entry, None))
                .collect()
        })
    }

    /// A little above the first line of a turn that holds one of `words`.
    fn seek(&mut self, place: usize, words: &str) -> Option<Anchor> {
        let holds = |line: &Line<'_>| {
            words
                .split_whitespace()
                .any(|word| text::find(&line.to_string(), word).is_some())
        };
        let found = (0..self.entries(place).min(SOUGHT_ENTRIES)).find_map(|entry| {
            Some((
                place,
                entry,
                self.lines(place, entry).iter().position(holds)?,
            ))
        })?;
        Some(
            self.back(found, usize::from(self.area.height) / 2)
                .max((place, 0, 0)),
        )
    }
}

impl Document for Transcript<'_> {
    fn groups(&self) -> usize {
        self.app.context.info.turns.max(1)
    }

    fn entries(&mut self, place: usize) -> usize {
        self.turn(place).len()
    }

    fn lines(&mut self, place: usize, index: usize) -> Rc<Lines> {
        let (entry, known) = self.turn(place)[index].clone();
        let lines =
            known.unwrap_or_else(|| entry.lines(self.app, place, self.area.as_size(), self.cache));
        self.turn(place)[index].1.insert(lines).clone()
    }
}

pub fn draw(surface: &mut Surface<'_>, area: Rect, app: &mut App, cache: &mut Cache) {
    let (width, context) = (usize::from(area.width), &app.context);
    let title = if context.info.turns == 0 {
        "New context"
    } else {
        &context.info.title
    };
    let heading = theme::heading(app.focus == Pane::Transcript);
    surface.put(
        area,
        0,
        &lines::ends((title, heading), (app.agent_name(), theme::FAINT), width),
    );
    surface.offer(
        area,
        0,
        (width - width / 3, width),
        Target::Action(Action::Card),
    );
    let area = split_top(area, 2).1;

    let mut scroll = context.scroll;
    let mut transcript = Transcript {
        app,
        cache,
        area,
        turns: HashMap::new(),
    };
    let sought = context
        .seek
        .filter(|place| context.turns.contains_key(place));
    if let Some(place) = sought {
        scroll.anchor = transcript.seek(place, &context.highlight).or(scroll.anchor);
    }
    let (rows, has_more) = transcript.settle(&mut scroll, area.height.into());
    for (row, &(place, index, line)) in rows.iter().enumerate() {
        surface.put(
            area,
            row,
            &lines::marked(&transcript.lines(place, index)[line], &context.highlight),
        );
        surface.offer(
            area,
            row,
            WHOLE_ROW,
            transcript.turn(place)[index].0.target(place),
        );
    }
    if has_more {
        let what = if context.has_news {
            "new output"
        } else {
            "more"
        };
        let marker = format!(" ↓ {what} · {} ", app.keymap.key(Action::Bottom));
        let corner = split_left(area, width.saturating_sub(text::width(&marker))).1;
        let style = if context.has_news {
            theme::ACCENT
        } else {
            theme::FAINT
        };
        surface.put(
            corner,
            rows.len().saturating_sub(1),
            &Line::from(lines::clipped(&marker, style.reversed(), width)),
        );
    }

    let context = &mut app.context;
    context.scroll = scroll;
    context.has_news &= has_more;
    context.seek = context.seek.filter(|_| sought.is_none());
    let eye = if has_more {
        rows.get(rows.len() / 2)
    } else {
        rows.last()
    };
    context.in_view = eye.map_or(context.in_view, |&(place, ..)| place);
}
