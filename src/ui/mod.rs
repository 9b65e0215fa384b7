//! Drawing the app. A frame costs what is visible.
//!
//! Drawing only reads the app. Where things landed, and how far each view had to scroll, goes into
//! a `Viewport` that the app takes in once the frame is done.

// The parts of the screen.
mod artifacts;
mod composer;
mod contexts;
mod overlays;
mod status;
mod transcript;

// What they are drawn with.
mod cache;
mod chart;
mod comparison;
mod lines;
mod markdown;
mod scroll;
mod surface;
mod table;
mod theme;

use cache::Cache;
use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::widgets::{Block, Borders, Widget};
use surface::{Surface, split_left};

pub(crate) use self::theme::Palette;
use crate::app::overlays::state::Overlay;
use crate::app::viewport::{Target, Viewport};
use crate::app::{App, Pane};
use crate::settings::Theme;

/// A pane's heading, and the rows that stay in sight from one page to the next.
const PAGE_OVERLAP: usize = 4;

#[derive(Default)]
pub struct Ui {
    theme: Theme,
    cache: Cache,
}

impl Ui {
    pub fn new(theme: Theme) -> Self {
        Self::with_palette(theme, Palette::Named)
    }

    /// For a terminal that has the colours of `palette`.
    pub(crate) fn with_palette(theme: Theme, palette: Palette) -> Self {
        let cache = match theme {
            Theme::Mono => Cache::with_palette(Palette::None),
            _ => Cache::with_palette(palette),
        };
        Self { theme, cache }
    }

    /// How many entries have been laid out so far, which is what a frame's cost grows with.
    pub fn layouts(&self) -> usize {
        self.cache.layouts
    }

    pub fn draw(&mut self, frame: &mut Frame<'_>, app: &mut App) {
        app.with_public_fields(|app| {
            let viewport = self.draw_frame(frame, app);
            app.frame_drawn(viewport);
        });
    }

    fn draw_frame(&mut self, frame: &mut Frame<'_>, app: &App) -> Viewport {
        let screen = frame.area();
        let mut surface = Surface::new(frame.buffer_mut());
        let body = status::draw(&mut surface, screen, app);
        self.draw_panes(&mut surface, overlays::room_for_panes(body, app), app);
        overlays::draw(&mut surface, body, app, &mut self.cache);
        self.cache.end_frame();

        theme::apply(self.theme, surface.buffer);
        let viewport = surface.viewport;
        if let Some(cursor) = surface.cursor {
            frame.set_cursor_position(cursor);
        }
        viewport
    }

    fn draw_panes(&mut self, surface: &mut Surface<'_>, body: Rect, app: &App) {
        let panes = lay_out(body, app);
        for (index, &(pane, mut area)) in panes.iter().enumerate() {
            if index > 0 {
                area = draw_divider(surface, area, pane);
            }
            surface.viewport.hit_areas.add(area, Target::Pane(pane));
            area = area.inner(Margin::new(1, 0));

            let is_alone = panes.len() == 1 && !app.zoomed;
            let has_form = matches!(app.open_overlay, Some(Overlay::Form(_)));
            if (pane == Pane::Transcript || is_alone) && !has_form {
                area = composer::draw(surface, area, app);
            }
            if pane == app.focus.column() {
                let rows = usize::from(area.height).saturating_sub(PAGE_OVERLAP);
                surface.viewport.page_rows = Some(rows.max(1));
            }
            match pane {
                Pane::Contexts => contexts::draw(surface, area, app),
                Pane::Artifacts => artifacts::draw(surface, area, app, &mut self.cache),
                Pane::Transcript | Pane::Composer => {
                    transcript::draw(surface, area, app, &mut self.cache);
                }
            }
        }
    }
}

/// The panes on show, from left to right.
fn lay_out(body: Rect, app: &App) -> Vec<(Pane, Rect)> {
    if app.zoomed {
        return vec![(app.focus.column(), body)];
    }
    let mut panes = Vec::new();
    let mut rest = body;
    for (pane, width) in app.room.widths(body.width, app.focus) {
        let (area, beside) = split_left(rest, width);
        panes.push((pane, area));
        rest = beside;
    }
    panes
}

/// Draws a line down the left of `area`, and returns the rest.
fn draw_divider(surface: &mut Surface<'_>, area: Rect, pane: Pane) -> Rect {
    Block::new()
        .borders(Borders::LEFT)
        .border_style(theme::FAINT)
        .render(area, surface.buffer);
    let (line, rest) = split_left(area, 1);
    surface.viewport.hit_areas.add(line, Target::Divider(pane));
    rest
}
