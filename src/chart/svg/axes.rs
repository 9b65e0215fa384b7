//! Bars, lines, areas and points, with their axes and legend.

use itertools::Itertools;

use super::page::{
    ANCHOR_END, ANCHOR_MIDDLE, ANCHOR_START, AXIS_STROKE, FAINT, LINE_HEIGHT, MARGIN, Page,
    Position, WIDTH, label_width, margin_for,
};
use crate::chart::{Axes, Mark, Point, Scale, Series};

const COLOURS: [&str; 10] = [
    "#3b75af", "#e8862e", "#4a9d48", "#c53a32", "#8d69b8", "#84584e", "#d57dbe", "#3fb3c4",
    "#b5b534", "#7f7f7f",
];
/// Keeps text readable on top of a bar.
const HALO: &str =
    r##" stroke="#fff" stroke-width="4" stroke-linejoin="round" paint-order="stroke""##;
const GRID_STROKE: &str = r##"stroke="#e8e8e8""##;
const RULE_STROKE: &str = r##"stroke="#222" stroke-dasharray="5 4""##;

const UPRIGHT_HEIGHT: f64 = 280.0;
/// The share of a slot that its bars fill.
const BAR_FILL: f64 = 0.76;
/// More bars than this stay upright, even if that leaves some without a label.
const MAX_TURNED_BARS: usize = 60;
/// A longer run of a line has no dots.
const MAX_DOTS: usize = 100;

pub fn draw(page: &mut Page, axes: &Axes) {
    let horizontal = axes.horizontal || needs_turning(axes);
    let (side_title, bottom_title) = if horizontal {
        (&axes.base_title, &axes.value_title)
    } else {
        (&axes.value_title, &axes.base_title)
    };
    draw_legend(page, &axes.series);
    page.paragraph(FAINT, side_title);

    let frame = Frame::new(axes, horizontal, page.top);
    frame.draw_grid(page);
    for (index, series) in axes.series.iter().enumerate() {
        match series.mark {
            Mark::Bar => frame.draw_bars(page, series, &colour(index)),
            _ => frame.draw_trace(page, series, &colour(index)),
        }
    }
    frame.draw_rules(page);
    page.bottom_title(
        (frame.left + frame.width / 2.0, frame.bottom()),
        bottom_title,
    );
}

/// Every category needs its label, so bars lie down where theirs would not fit side by side.
fn needs_turning(axes: &Axes) -> bool {
    let (_, slot_share) = axes.base();
    let slot_width = slot_share * (WIDTH - 80.0);
    let is_crowded = axes
        .slots
        .iter()
        .any(|slot| label_width(&slot.label) + 6.0 > slot_width);
    is_crowded && axes.has_only_bars() && axes.is_discrete() && axes.slots.len() <= MAX_TURNED_BARS
}

/// Whether each bar has a lane to itself, so that its value can stand at its end.
fn has_only_unstacked_bars(axes: &Axes) -> bool {
    let is_unstacked = |slot| {
        axes.at(slot)
            .map(|(series, _)| axes.series[series].lane)
            .all_unique()
    };
    axes.has_only_bars() && (0..axes.slots.len()).all(is_unstacked)
}

fn value_texts(axes: &Axes) -> impl Iterator<Item = String> {
    axes.series
        .iter()
        .flat_map(|series| &series.points)
        .map(Point::label)
}

/// After the usual colours come hues a golden angle apart, so that no two series share one.
fn colour(series: usize) -> String {
    match COLOURS.get(series) {
        Some(&colour) => colour.into(),
        None => format!("hsl({},50%,68%)", series * 137 % 360),
    }
}

fn draw_legend(page: &mut Page, all_series: &[Series]) {
    let mut x = MARGIN;
    for (index, Series { name, .. }) in all_series.iter().enumerate() {
        if name.is_empty() {
            continue;
        }
        let width = label_width(name) + 30.0;
        if x + width > WIDTH {
            x = MARGIN;
            page.top += LINE_HEIGHT;
        }
        let y = page.top;
        page.rect((x, y + 5.0), (x + 10.0, y + 15.0), &colour(index), name);
        page.label((x + 15.0, y + 10.0), ANCHOR_START, name);
        x += width;
    }
    if x > MARGIN {
        page.top += LINE_HEIGHT;
    }
}

/// Where a plot lies on the page, and how its values map to positions.
struct Frame<'a> {
    axes: &'a Axes,
    horizontal: bool,
    left: f64,
    top: f64,
    width: f64,
    height: f64,
    base: Scale,
    /// The width of one slot, as a share of the base axis.
    slot_share: f64,
    values: Scale,
    ticks: Vec<f64>,
    /// Each bar has its value written at its end.
    shows_values: bool,
}

impl<'a> Frame<'a> {
    fn new(axes: &'a Axes, horizontal: bool, page_top: f64) -> Self {
        let (base, slot_share) = axes.base();
        let (values, ticks) = axes.extent().rounded(6);
        let mut shows_values = has_only_unstacked_bars(axes);

        let left = if horizontal {
            margin_for(axes.slots.iter().map(|slot| &slot.label))
        } else {
            margin_for(
                &ticks
                    .iter()
                    .map(|&tick| axes.tick_label(tick))
                    .collect_vec(),
            )
        };
        let right = if horizontal && shows_values {
            margin_for(value_texts(axes).collect::<Vec<_>>().iter())
        } else {
            2.0 * MARGIN
        };
        let width = WIDTH - left - right;
        let (top, height) = if horizontal {
            let bars = axes.slots.len() * axes.lanes();
            (page_top + 4.0, bars as f64 * LINE_HEIGHT * 1.15)
        } else {
            (page_top + 14.0, UPRIGHT_HEIGHT)
        };

        if shows_values && !horizontal {
            let bar_width = slot_share * width / axes.lanes() as f64;
            shows_values = value_texts(axes).all(|text| label_width(&text) < bar_width);
        }
        Self {
            axes,
            horizontal,
            left,
            top,
            width,
            height,
            base,
            slot_share,
            values,
            ticks,
            shows_values,
        }
    }

    fn bottom(&self) -> f64 {
        self.top + self.height
    }

    /// The position at a share of the base axis and a value.
    fn position(&self, base_share: f64, value: f64) -> Position {
        let value_share = self.values.share(value);
        let (x, y) = if self.horizontal {
            (value_share, base_share)
        } else {
            (base_share, 1.0 - value_share)
        };
        (self.left + x * self.width, self.top + y * self.height)
    }

    /// The ends of a line that crosses the whole plot at `value`.
    fn line_at(&self, value: f64) -> [Position; 2] {
        [self.position(0.0, value), self.position(1.0, value)]
    }

    fn base_share(&self, point: &Point) -> f64 {
        self.base.share(self.axes.slots[point.slot].at)
    }

    fn tooltip(&self, series: &Series, point: &Point) -> String {
        let slot = &self.axes.slots[point.slot].label;
        if series.name.is_empty() {
            format!("{slot}: {}", point.text)
        } else {
            format!("{slot}, {}: {}", series.name, point.text)
        }
    }

    fn draw_grid(&self, page: &mut Page) {
        for &tick in &self.ticks {
            let stroke = if tick == 0.0 {
                AXIS_STROKE
            } else {
                GRID_STROKE
            };
            page.polyline(&self.line_at(tick), stroke);
        }

        let value_labels = self
            .ticks
            .iter()
            .rev()
            .map(|&tick| (self.position(0.0, tick), self.axes.tick_label(tick)))
            .collect_vec();
        let base_labels = self
            .axes
            .base_ticks()
            .into_iter()
            .map(|(share, label)| (self.position(share, 0.0), label))
            .collect_vec();
        let (side_labels, bottom_labels) = if self.horizontal {
            (base_labels, value_labels)
        } else {
            (value_labels, base_labels)
        };

        let mut free_from = f64::MIN;
        for ((_, y), label) in side_labels {
            if y > free_from {
                page.label((self.left - 8.0, y), ANCHOR_END, &label);
                free_from = y + 12.0;
            }
        }
        let from_the_left = bottom_labels
            .into_iter()
            .map(|((x, _), label)| (x, label))
            .sorted_by(|(a, _), (b, _)| a.total_cmp(b));
        page.bottom_labels(self.bottom(), from_the_left);
    }

    fn draw_bars(&self, page: &mut Page, series: &Series, colour: &str) {
        let filled = self.slot_share * BAR_FILL;
        let thickness = filled / self.axes.lanes() as f64;
        for point in &series.points {
            let start = self.base_share(point) - filled / 2.0 + series.lane as f64 * thickness;
            if let Some((foot, value)) = point.span {
                page.rect(
                    self.position(start, foot),
                    self.position(start + thickness, value),
                    colour,
                    &self.tooltip(series, point),
                );
            }
            if self.shows_values {
                self.draw_bar_value(page, point, start + thickness / 2.0);
            }
        }
    }

    fn draw_bar_value(&self, page: &mut Page, point: &Point, base_share: f64) {
        let end = point.span.map_or(0.0, |(_, value)| value.max(0.0));
        let (x, y) = self.position(base_share, end);
        if self.horizontal {
            page.label((x + 5.0, y), ANCHOR_START, &point.label());
        } else {
            page.label((x, y - 9.0), ANCHOR_MIDDLE, &point.label());
        }
    }

    /// A line, an area or points. A null breaks the line.
    fn draw_trace(&self, page: &mut Page, series: &Series, colour: &str) {
        for run in series.points.split(|point| point.span.is_none()) {
            let mut tops = Vec::new();
            let mut feet = Vec::new();
            for point in run {
                let (foot, value) = point.span.unwrap_or_default();
                tops.push(self.position(self.base_share(point), value));
                feet.push(self.position(self.base_share(point), foot));
            }

            if series.mark == Mark::Area {
                let outline = tops.iter().chain(feet.iter().rev()).copied().collect_vec();
                page.polyline(&outline, &format!(r#"fill="{colour}" fill-opacity="0.45""#));
            }
            if series.mark != Mark::Point {
                let stroke =
                    format!(r#"stroke="{colour}" stroke-width="2" stroke-linejoin="round""#);
                page.polyline(&tops, &format!(r#"fill="none" {stroke}"#));
            }
            let dot_style = match series.mark {
                Mark::Point => r#"r="3.5" fill-opacity="0.75""#,
                _ if run.len() <= MAX_DOTS => r#"r="2.2""#,
                _ => continue,
            };
            for (point, position) in run.iter().zip(tops) {
                page.circle(position, dot_style, colour, &self.tooltip(series, point));
            }
        }
    }

    fn draw_rules(&self, page: &mut Page) {
        for (value, label) in &self.axes.rules {
            let [start, end] = self.line_at(*value);
            page.polyline(&[start, end], RULE_STROKE);
            let ((x, y), anchor) = if self.horizontal {
                (start, ANCHOR_MIDDLE)
            } else {
                (end, ANCHOR_END)
            };
            page.label((x, y - 9.0), &[anchor, HALO].concat(), label);
        }
    }
}
