//! Drawing the app. A frame costs what is visible, and reports back where things landed.

mod artifact;
mod cache;
mod chart;
mod composer;
mod contexts;
mod entry;
mod grid;
mod lines;
mod markdown;
mod overlay;
mod pages;
mod preview;
mod scroll;
mod status;
mod theme;
mod transcript;

use cache::Cache;
use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Block, Borders, Widget};

use crate::app::{App, Pane, Target};
use crate::settings::Theme;

/// The widths from which the artifact pane, and then the contexts pane, stand beside the transcript.
const TWO_PANES: u16 = 100;
const THREE_PANES: u16 = 120;

#[derive(Default)]
pub struct Ui {
    theme: Theme,
    cache: Cache,
}

impl Ui {
    pub fn new(theme: Theme) -> Self {
        Self {
            theme,
            cache: Cache::default(),
        }
    }

    /// How many entries have been laid out so far, which is what a frame's cost grows with.
    pub fn layouts(&self) -> usize {
        self.cache.layouts
    }

    pub fn draw(&mut self, frame: &mut Frame<'_>, app: &mut App) {
        let screen = frame.area();
        let mut surface = Surface {
            buffer: frame.buffer_mut(),
            targets: Vec::new(),
            cursor: None,
        };
        let body = status::draw(&mut surface, screen, app);
        let panes = panes(body, app);
        for (index, &(pane, mut area)) in panes.iter().enumerate() {
            if index > 0 {
                Block::new()
                    .borders(Borders::LEFT)
                    .border_style(theme::FAINT)
                    .render(area, surface.buffer);
                area = split_left(area, 1).1;
            }
            surface.targets.push((area, Target::Pane(pane)));
            let mut area = area.inner(Margin::new(1, 0));
            if pane == Pane::Transcript || (panes.len() == 1 && !app.zoomed) {
                area = composer::draw(&mut surface, area, app);
            }
            if pane == app.focus || (pane, app.focus) == (Pane::Transcript, Pane::Composer) {
                app.page = usize::from(area.height)
                    .saturating_sub(4)
                    .max(1)
                    .cast_signed();
            }
            match pane {
                Pane::Contexts => contexts::draw(&mut surface, area, app),
                Pane::Artifacts => artifact::draw(&mut surface, area, app, &mut self.cache),
                Pane::Transcript | Pane::Composer => {
                    transcript::draw(&mut surface, area, app, &mut self.cache)
                }
            }
        }
        overlay::draw(&mut surface, body, app, &mut self.cache);

        let Surface {
            buffer,
            targets,
            cursor,
        } = surface;
        theme::apply(self.theme, buffer);
        app.targets = targets;
        cursor
            .into_iter()
            .for_each(|cursor| frame.set_cursor_position(cursor));
        self.cache.end_frame();
    }
}

/// The panes that there is room for, from left to right. The one in focus is always among them.
fn panes(body: Rect, app: &App) -> Vec<(Pane, Rect)> {
    let list_width = (body.width / 7).clamp(22, 34);
    let with_artifacts = |area: Rect| {
        let (transcript, artifacts) = split_left(area, area.width / 2 + 3);
        vec![(Pane::Transcript, transcript), (Pane::Artifacts, artifacts)]
    };
    match (if app.zoomed { 0 } else { body.width }, app.focus) {
        (..TWO_PANES, Pane::Composer) => vec![(Pane::Transcript, body)],
        (..TWO_PANES, pane) => vec![(pane, body)],
        (..THREE_PANES, Pane::Contexts) => {
            let (list, transcript) = split_left(body, body.width / 3);
            vec![(Pane::Contexts, list), (Pane::Transcript, transcript)]
        }
        (..THREE_PANES, _) => with_artifacts(body),
        _ => {
            let (list, rest) = split_left(body, list_width);
            [vec![(Pane::Contexts, list)], with_artifacts(rest)].concat()
        }
    }
}

/// A frame being drawn. Nothing drawn through it can fall outside its area.
struct Surface<'a> {
    buffer: &'a mut Buffer,
    targets: Vec<(Rect, Target)>,
    cursor: Option<Position>,
}

impl Surface<'_> {
    fn put(&mut self, area: Rect, row: usize, line: &Line<'_>) {
        line.render(row_of(area, row), self.buffer);
    }

    fn put_all(&mut self, area: Rect, lines: &[Line<'_>]) {
        lines
            .iter()
            .take(area.height.into())
            .enumerate()
            .for_each(|(row, line)| self.put(area, row, line));
    }

    /// Makes `cells` of a row, from `column` on, something to click.
    fn offer(&mut self, area: Rect, row: usize, (column, cells): (usize, usize), target: Target) {
        self.targets.push((
            split_left(split_left(row_of(area, row), column).1, cells).0,
            target,
        ));
    }
}

const WHOLE_ROW: (usize, usize) = (0, usize::MAX);

fn row_of(area: Rect, row: usize) -> Rect {
    split_top(split_top(area, row).1, 1).0
}

fn at_most(wanted: impl TryInto<u16>, most: u16) -> u16 {
    wanted.try_into().map_or(most, |wanted| wanted.min(most))
}

fn split_top(area: Rect, rows: usize) -> (Rect, Rect) {
    let height = at_most(rows, area.height);
    (
        Rect { height, ..area },
        Rect {
            y: area.y + height,
            height: area.height - height,
            ..area
        },
    )
}

fn split_bottom(area: Rect, rows: usize) -> (Rect, Rect) {
    split_top(area, usize::from(area.height).saturating_sub(rows))
}

fn split_left(area: Rect, cells: impl TryInto<u16>) -> (Rect, Rect) {
    let width = at_most(cells, area.width);
    (
        Rect { width, ..area },
        Rect {
            x: area.x + width,
            width: area.width - width,
            ..area
        },
    )
}
