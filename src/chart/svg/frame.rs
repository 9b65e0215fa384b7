//! Where a panel lies on the page, and its axes.

use std::sync::Arc;

use itertools::Itertools;

use super::page::{
    ANCHOR_END, ANCHOR_MIDDLE, FAINT, LINE_HEIGHT, MARGIN, Page, Position, WIDTH, label_width,
    widest,
};
use crate::chart::figure::{Axis, Layout, Mark, Panel, Shape, Tick};

const AXIS_STROKE: &str = r##"stroke="#999""##;
const GRID_STROKE: &str = r##"stroke="#e8e8e8""##;

const LONE_HEIGHT: f64 = 280.0;
const SMALL_HEIGHT: f64 = 160.0;
const MAX_HEIGHT: f64 = 4000.0;
/// Of a panel with no axis down its side.
const STRIP_HEIGHT: f64 = 40.0;
/// More bars than this stay upright, even if that leaves some without a label.
const MAX_TURNED_BARS: usize = 60;
/// The room that a label needs across its height.
const LABEL_HEIGHT: f64 = 12.0;
/// It keeps the first label under a panel from the last of its neighbour.
const MIN_MARGIN: f64 = 12.0;
const MAX_SLANTED_LABEL: f64 = 130.0;

pub struct Frame<'a> {
    pub panel: &'a Panel,
    /// The panel's x runs down the page, and its y to the right.
    pub is_turned: bool,
    /// Where the labels at its side begin.
    pub outer_left: f64,
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
    /// It does not leave those labels to the panel on its left.
    has_side_labels: bool,
}

impl<'a> Frame<'a> {
    /// Frames of equal width, for a row that has room for so many `columns`.
    pub fn row(panels: &'a [Panel], columns: usize, is_alone: bool) -> Vec<Self> {
        let mut frames: Vec<Self> = Vec::new();
        let mut margins = Vec::new();
        for panel in panels {
            let mut frame = Self::new(panel, WIDTH / columns as f64, is_alone);
            frame.has_side_labels = frames.last().is_none_or(|last| {
                !Arc::ptr_eq(last.side().0, frame.side().0) || last.is_turned != frame.is_turned
            });
            let labels = frame.side_ticks().iter().map(|tick| &tick.label);
            let labels = if frame.has_side_labels {
                widest(labels) + 8.0
            } else {
                0.0
            };
            let most =
                WIDTH * 0.45 / columns.min(2) as f64 / if frames.is_empty() { 1.0 } else { 2.0 };
            margins.push((
                labels.clamp(MIN_MARGIN, most.max(MIN_MARGIN)),
                frame.room_for_values().min(most / 2.0),
            ));
            frames.push(frame);
        }

        let taken: f64 = margins
            .iter()
            .map(|(left, right)| left + right + MARGIN)
            .sum();
        let width = (WIDTH - taken - MARGIN * (2 + columns - panels.len()) as f64) / columns as f64;
        let mut x = MARGIN;
        for (frame, (left, right)) in frames.iter_mut().zip(margins) {
            frame.outer_left = x;
            frame.left = x + left;
            frame.width = width.max(MARGIN);
            x = frame.left + frame.width + right + MARGIN;
        }
        frames
    }

    fn new(panel: &'a Panel, room: f64, is_alone: bool) -> Self {
        let mut frame = Self {
            panel,
            is_turned: is_alone && needs_turning(panel, room - 80.0),
            outer_left: 0.0,
            left: 0.0,
            top: 0.0,
            width: 0.0,
            height: if is_alone { LONE_HEIGHT } else { SMALL_HEIGHT },
            has_side_labels: true,
        };
        let (side, _) = frame.side();
        if side.is_discrete {
            let row_height = if is_alone { 23.0 } else { 16.0 };
            let rows = side.ticks(|_| true).len() * panel.lanes();
            frame.height = (rows as f64 * row_height).clamp(row_height, MAX_HEIGHT);
        } else if side.tick_sets.is_empty() && panel.layout != Layout::Pie {
            frame.height = STRIP_HEIGHT;
        }
        frame
    }

    /// The axis down its side, and that axis's title.
    fn side(&self) -> (&'a Arc<Axis>, &'a str) {
        let panel = self.panel;
        if self.is_turned {
            (&panel.x, &panel.x_title)
        } else {
            (&panel.y, &panel.y_title)
        }
    }

    fn bottom(&self) -> (&'a Arc<Axis>, &'a str) {
        let panel = self.panel;
        if self.is_turned {
            (&panel.y, &panel.y_title)
        } else {
            (&panel.x, &panel.x_title)
        }
    }

    fn side_ticks(&self) -> &'a [Tick] {
        self.side()
            .0
            .ticks(|ticks| ticks.len() as f64 * 28.0 <= self.height + 28.0)
    }

    /// Whether its values run to the right on the page.
    pub fn is_horizontal(&self) -> bool {
        self.is_turned || self.panel.layout == Layout::Horizontal
    }

    /// Whether bars may have their values written at their ends.
    pub fn labels_bars(&self) -> bool {
        let (bars, others): (Vec<_>, Vec<_>) = self
            .panel
            .series
            .iter()
            .partition(|series| series.look.shape == Shape::Bar);
        self.panel.layout != Layout::Grid
            && bars.iter().map(|series| series.layer).all_equal()
            && others
                .iter()
                .flat_map(|series| &series.marks)
                .all(Mark::crosses_plot)
    }

    fn room_for_values(&self) -> f64 {
        let labels_bars = self.labels_bars();
        let is_written = |shape| shape == Shape::Text || (shape == Shape::Bar && labels_bars);
        if !self.is_horizontal() {
            return 0.0;
        }
        let written = self
            .panel
            .series
            .iter()
            .filter(|series| is_written(series.look.shape));
        widest(
            written
                .flat_map(|series| &series.marks)
                .map(|mark| &mark.label),
        )
    }

    /// Leaves room above the plot for the title of its side.
    pub fn place_below(&mut self, top: f64) {
        let (side, title) = self.side();
        let gap = if side.is_discrete { 4.0 } else { 14.0 };
        self.top = top + gap + if title.is_empty() { 0.0 } else { LINE_HEIGHT };
    }

    pub fn bounds(&self) -> [f64; 4] {
        [self.left, self.top, self.width, self.height]
    }

    /// The position at a share of the panel's x and of its y.
    pub fn position(&self, (x, y): (f64, f64)) -> Position {
        let (across, down) = if self.is_turned { (y, x) } else { (x, 1.0 - y) };
        (
            self.left + across * self.width,
            self.top + down * self.height,
        )
    }

    /// Returns the y at which they end.
    pub fn draw_axes(&self, page: &mut Page) -> f64 {
        page.open("g", r#"class="side""#);
        self.draw_side(page);
        page.close("g");
        page.open("g", r#"class="bottom""#);
        let labels_end = self.draw_bottom(page);
        page.close("g");

        if self.has_side_labels {
            let gap = if self.side().0.is_discrete { 4.0 } else { 14.0 };
            let position = (self.outer_left, self.top - gap - LINE_HEIGHT / 2.0);
            let room = self.left + self.width - self.outer_left;
            page.label_within(position, FAINT, self.side().1, room);
        }
        let position = (self.left + self.width / 2.0, labels_end + LINE_HEIGHT / 2.0);
        page.label_within(
            position,
            &[ANCHOR_MIDDLE, FAINT].concat(),
            self.bottom().1,
            self.width + MARGIN,
        );
        labels_end + LINE_HEIGHT
    }

    fn draw_side(&self, page: &mut Page) {
        let (axis, _) = self.side();
        let y_of = |share: f64| self.position((share, share)).1;
        let ticks = self.side_ticks();
        let stride = if axis.is_discrete {
            (ticks.len() as f64 * LABEL_HEIGHT / self.height).ceil() as usize
        } else {
            1
        };
        let mut last = f64::MAX;
        for tick in ticks.iter().step_by(stride.max(1)) {
            let y = y_of(tick.share);
            if !axis.is_discrete {
                page.line(
                    [(self.left, y), (self.left + self.width, y)],
                    stroke(axis, tick),
                );
            }
            if self.has_side_labels && (y - last).abs() >= LABEL_HEIGHT - 1.0 {
                page.label_within(
                    (self.left - 8.0, y),
                    ANCHOR_END,
                    &tick.label,
                    self.left - 8.0 - self.outer_left,
                );
                last = y;
            }
        }
    }

    /// Returns the y at which the labels end.
    fn draw_bottom(&self, page: &mut Page) -> f64 {
        let (axis, _) = self.bottom();
        let x_of = |tick: &Tick| self.left + tick.share * self.width;
        let room =
            |tick: &Tick| label_width(&tick.label) / 2.0 + if axis.is_discrete { 2.0 } else { 9.0 };
        let fit = |ticks: &[Tick]| {
            let mut neighbours = ticks.iter().tuple_windows();
            neighbours.all(|(a, b)| x_of(b) - x_of(a) >= room(a) + room(b))
        };
        let ticks = axis.ticks(fit);
        let y = self.top + self.height;
        let longest = widest(ticks.iter().map(|tick| &tick.label));
        let has_names = ticks
            .iter()
            .any(|tick| tick.label.starts_with(char::is_alphabetic));
        let slants = axis.is_discrete && has_names && !fit(ticks);
        let needed = if slants { LABEL_HEIGHT } else { longest + 6.0 };
        let stride = if fit(ticks) {
            1.0
        } else {
            (ticks.len() as f64 * needed / self.width).ceil()
        };

        let has_grid = !axis.is_discrete && (self.is_horizontal() || !self.panel.has(Shape::Bar));
        for tick in ticks.iter().step_by((stride as usize).max(1)) {
            let x = x_of(tick);
            if has_grid {
                page.line([(x, self.top), (x, y)], stroke(axis, tick));
            }
            page.line([(x, y), (x, y + 4.0)], AXIS_STROKE);
            if slants {
                let turn = format!(
                    r#"{ANCHOR_END} transform="rotate(-60 {x:.1} {:.1})""#,
                    y + 8.0
                );
                page.label_within((x, y + 8.0), &turn, &tick.label, MAX_SLANTED_LABEL);
            } else {
                let half = label_width(&tick.label) / 2.0 + 2.0;
                page.label(
                    (x.clamp(half, WIDTH - half), y + 14.0),
                    ANCHOR_MIDDLE,
                    &tick.label,
                );
            }
        }
        y + if slants {
            longest.min(MAX_SLANTED_LABEL) * 0.87 + 12.0
        } else {
            24.0
        }
    }
}

fn stroke(axis: &Axis, tick: &Tick) -> &'static str {
    if axis.zero == Some(tick.share) {
        AXIS_STROKE
    } else {
        GRID_STROKE
    }
}

/// Every category needs its label, so bars lie down where theirs would not fit side by side.
fn needs_turning(panel: &Panel, width: f64) -> bool {
    let slot_width = width / panel.slots.len() as f64;
    let is_crowded = widest(panel.slots.iter().map(|slot| &slot.label)) + 6.0 > slot_width;
    let has_only_bars = panel
        .series
        .iter()
        .all(|series| series.look.shape == Shape::Bar);
    panel.layout == Layout::Upright
        && panel.x.is_discrete
        && is_crowded
        && has_only_bars
        && panel.slots.len() <= MAX_TURNED_BARS
}
