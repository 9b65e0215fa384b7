//! Scrolling through something of unknown length, laying out only what comes into view.

use std::collections::HashMap;
use std::rc::Rc;

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::lines::Lines;
use super::surface::Surface;
use super::theme;
use crate::app::scroll::{Anchor, Scroll};
use crate::app::viewport::Scrolled;

/// One line of a document. Places order as their lines do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub group: usize,
    pub entry: usize,
    pub line: usize,
}

impl Place {
    pub fn start_of(group: usize) -> Self {
        Self::from((group, 0, 0))
    }
}

impl From<Anchor> for Place {
    fn from((group, entry, line): Anchor) -> Self {
        Self { group, entry, line }
    }
}

impl From<Place> for Anchor {
    fn from(place: Place) -> Self {
        (place.group, place.entry, place.line)
    }
}

/// The part of a document that is in view.
pub struct Window {
    /// The position, with nothing pending any more.
    pub scroll: Scroll,
    pub rows: Vec<Place>,
    pub has_more: bool,
}

/// Groups of entries, each entry any number of lines.
pub trait Document {
    fn groups(&self) -> usize;
    fn entries(&mut self, group: usize) -> usize;
    fn lines(&mut self, group: usize, entry: usize) -> Rc<Lines>;

    /// The first line at or after `place`, which need not exist itself.
    fn first_from(&mut self, mut place: Place) -> Option<Place> {
        while place.group < self.groups() {
            if place.entry >= self.entries(place.group) {
                place = Place::start_of(place.group + 1);
            } else if place.line >= self.lines(place.group, place.entry).len() {
                place.entry += 1;
                place.line = 0;
            } else {
                return Some(place);
            }
        }
        None
    }

    fn before(&mut self, mut place: Place) -> Option<Place> {
        while place.line == 0 {
            while place.entry == 0 {
                place.group = place.group.checked_sub(1)?;
                place.entry = self.entries(place.group);
            }
            place.entry -= 1;
            place.line = self.lines(place.group, place.entry).len();
        }
        place.line -= 1;
        Some(place)
    }

    /// The place that many `lines` up, or else the first.
    fn back(&mut self, mut place: Place, lines: usize) -> Place {
        for _ in 0..lines {
            match self.before(place) {
                Some(earlier) => place = earlier,
                None => break,
            }
        }
        place
    }

    /// The places of at most `count` lines from `top` on.
    fn places(&mut self, top: Place, count: usize) -> Vec<Place> {
        let mut places = Vec::new();
        let mut next = top;
        while places.len() < count
            && let Some(place) = self.first_from(next)
        {
            places.push(place);
            next = place;
            next.line += 1;
        }
        places
    }

    /// `top` if a view of `height` is full from there, and else the top of the last full view.
    fn clamp_top(&mut self, top: Option<Place>, height: usize) -> Place {
        match top {
            Some(top) if self.places(top, height).len() == height => top,
            _ => self.back(Place::start_of(self.groups()), height),
        }
    }

    /// Moves as far as `scroll` asks, and returns what is then in view.
    fn window(&mut self, mut scroll: Scroll, height: usize) -> Window {
        let mut top = self.clamp_top(scroll.anchor.map(Place::from), height);
        let distance = scroll.pending.unsigned_abs();
        if scroll.pending > 0 {
            let lower = self.places(top, distance + 1).pop();
            top = self.clamp_top(lower, height);
        } else {
            top = self.back(top, distance);
        }
        let mut rows = self.places(top, height + 1);
        let has_more = rows.len() > height;
        rows.truncate(height);
        if scroll.pending != 0 {
            scroll.pending = 0;
            // A view that is scrolled to the end follows the end again.
            scroll.anchor = has_more.then_some(top.into());
        }
        Window {
            scroll,
            rows,
            has_more,
        }
    }
}

/// A document of one group.
struct Page<F> {
    entries: usize,
    lay_out: F,
    /// Each entry is asked for once a line, and finding it in the cache means hashing it.
    laid_out: HashMap<usize, Rc<Lines>>,
}

impl<F: FnMut(usize) -> Rc<Lines>> Document for Page<F> {
    fn groups(&self) -> usize {
        1
    }

    fn entries(&mut self, _: usize) -> usize {
        self.entries
    }

    fn lines(&mut self, _: usize, entry: usize) -> Rc<Lines> {
        let lines = self.laid_out.entry(entry);
        lines.or_insert_with(|| (self.lay_out)(entry)).clone()
    }
}

/// Draws a page of `entries`. Its last row says so when there is more below.
pub fn page(
    surface: &mut Surface<'_>,
    area: Rect,
    scroll: Scroll,
    entries: usize,
    lay_out: impl FnMut(usize) -> Rc<Lines>,
) -> Scrolled {
    let mut page = Page {
        entries,
        lay_out,
        laid_out: HashMap::new(),
    };
    let mut window = page.window(scroll, area.height.into());
    if window.has_more && window.rows.len() > 3 {
        window.rows.pop();
        let more = Line::styled("↓ more", theme::FAINT);
        surface.put(area, window.rows.len(), &more);
    }
    for (row, place) in window.rows.into_iter().enumerate() {
        surface.put(area, row, &page.lines(place.group, place.entry)[place.line]);
    }
    Scrolled::Page(window.scroll)
}

/// Draws a page that is laid out already.
pub fn page_of(
    surface: &mut Surface<'_>,
    area: Rect,
    scroll: Scroll,
    lines: Rc<Lines>,
) -> Scrolled {
    page(surface, area, scroll, 1, |_| lines.clone())
}

/// The top of a list of `height` rows, moved as little as keeps `cursor` in view.
pub fn follow(top: usize, cursor: usize, height: usize) -> usize {
    let lowest_top = (cursor + 1).saturating_sub(height.max(1));
    top.clamp(lowest_top, cursor)
}
