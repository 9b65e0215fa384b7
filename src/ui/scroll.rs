//! Scrolling through something of unknown length, laying out only what comes into view.

use std::rc::Rc;

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::lines::Lines;
use super::{Surface, theme};
use crate::app::context::{Anchor, Scroll};

/// Groups of entries, each entry any number of lines.
pub trait Document {
    fn groups(&self) -> usize;
    fn entries(&mut self, group: usize) -> usize;
    fn lines(&mut self, group: usize, entry: usize) -> Rc<Lines>;

    /// The first line at or after `at`, which need not exist itself.
    fn onward(&mut self, (mut group, mut entry, mut line): Anchor) -> Option<Anchor> {
        while group < self.groups() {
            if entry >= self.entries(group) {
                (group, entry, line) = (group + 1, 0, 0);
            } else if line >= self.lines(group, entry).len() {
                (entry, line) = (entry + 1, 0);
            } else {
                return Some((group, entry, line));
            }
        }
        None
    }

    fn after(&mut self, (group, entry, line): Anchor) -> Option<Anchor> {
        self.onward((group, entry, line + 1))
    }

    fn before(&mut self, (mut group, mut entry, mut line): Anchor) -> Option<Anchor> {
        while line == 0 {
            while entry == 0 {
                group = group.checked_sub(1)?;
                entry = self.entries(group);
            }
            entry -= 1;
            line = self.lines(group, entry).len();
        }
        Some((group, entry, line - 1))
    }

    fn back(&mut self, from: Anchor, lines: usize) -> Anchor {
        std::iter::successors(Some(from), |&at| self.before(at))
            .take(lines + 1)
            .last()
            .unwrap_or(from)
    }

    /// The places of at most `most` lines from `top` on.
    fn run(&mut self, top: Anchor, most: usize) -> Vec<Anchor> {
        let first = self.onward(top);
        std::iter::successors(first, |&at| self.after(at))
            .take(most)
            .collect()
    }

    /// Moves `scroll` as far as was asked, and returns the lines in view and whether more follow.
    fn settle(&mut self, scroll: &mut Scroll, height: usize) -> (Vec<Anchor>, bool) {
        let (end, pending) = ((self.groups(), 0, 0), std::mem::take(&mut scroll.pending));
        let within = |document: &mut Self, top: Option<Anchor>| {
            top.filter(|&top| document.run(top, height).len() == height)
                .unwrap_or_else(|| document.back(end, height))
        };
        let was = within(self, scroll.anchor);
        let top = match usize::try_from(pending) {
            Ok(0) => was,
            Ok(down) => {
                let lower = self.run(was, down + 1).pop();
                within(self, lower)
            }
            Err(_) => self.back(was, pending.unsigned_abs()),
        };
        let mut rows = self.run(top, height + 1);
        let has_more = rows.len() > height;
        rows.truncate(height);
        if pending != 0 {
            scroll.anchor = has_more.then_some(top);
        }
        (rows, has_more)
    }
}

/// A document of one group.
struct Page<F>(usize, F);

impl<F: FnMut(usize) -> Rc<Lines>> Document for Page<F> {
    fn groups(&self) -> usize {
        1
    }

    fn entries(&mut self, _: usize) -> usize {
        self.0
    }

    fn lines(&mut self, _: usize, entry: usize) -> Rc<Lines> {
        self.1(entry)
    }
}

impl Surface<'_> {
    /// Draws a page of `entries`. Its last row says so when there is more below.
    pub fn page(
        &mut self,
        area: Rect,
        scroll: &mut Scroll,
        entries: usize,
        mut lines: impl FnMut(usize) -> Rc<Lines>,
    ) {
        // Each entry is asked for once a line, and finding it in the cache means hashing it.
        let mut kept = std::collections::HashMap::new();
        let mut page = Page(entries, |entry| {
            kept.entry(entry).or_insert_with(|| lines(entry)).clone()
        });
        let (mut rows, has_more) = page.settle(scroll, area.height.into());
        if has_more && rows.len() > 3 {
            rows.pop();
            self.put(area, rows.len(), &Line::styled("↓ more", theme::FAINT));
        }
        for (row, (group, entry, line)) in rows.into_iter().enumerate() {
            self.put(area, row, &page.lines(group, entry)[line]);
        }
    }
}

/// Moves the top of a window of `height` rows as little as keeps `cursor` in it.
pub fn follow(top: &mut usize, cursor: usize, height: usize) {
    *top = (*top)
        .min(cursor)
        .max((cursor + 1).saturating_sub(height.max(1)));
}
