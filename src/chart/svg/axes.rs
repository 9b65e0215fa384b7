//! Bars, lines, areas and points, with their axes and legend.

use itertools::Itertools;

use super::{END, LINE, MARGIN, MIDDLE, Page, Place, QUIET, START, WIDTH, length, room};
use crate::chart::{Axes, Mark, Point, Scale, Series};

const COLOURS: [&str; 10] = [
    "#3b75af", "#e8862e", "#4a9d48", "#c53a32", "#8d69b8", "#84584e", "#d57dbe", "#3fb3c4",
    "#b5b534", "#7f7f7f",
];
/// Keeps text readable on top of a bar.
const HALO: &str =
    r##" stroke="#fff" stroke-width="4" stroke-linejoin="round" paint-order="stroke""##;
/// The share of a slot that its bars fill.
const FILLED: f64 = 0.76;

/// After the usual colours come hues a golden angle apart, so that no two series share one.
fn colour(series: usize) -> String {
    COLOURS.get(series).map_or_else(
        || format!("hsl({},50%,68%)", series * 137 % 360),
        |&colour| colour.into(),
    )
}

/// Where a plot lies on the page.
struct Frame<'a> {
    axes: &'a Axes,
    horizontal: bool,
    corner: Place,
    size: Place,
    base: Scale,
    /// The width of one slot, as a share of the base axis.
    band: f64,
    values: Scale,
}

impl Frame<'_> {
    /// The place at a share of the base axis and a value.
    fn place(&self, along: f64, value: f64) -> Place {
        let share = self.values.share(value);
        let (x, y) = if self.horizontal {
            (share, along)
        } else {
            (along, 1.0 - share)
        };
        (
            self.corner.0 + x * self.size.0,
            self.corner.1 + y * self.size.1,
        )
    }

    fn across(&self, value: f64) -> [Place; 2] {
        [self.place(0.0, value), self.place(1.0, value)]
    }

    fn along(&self, point: &Point) -> f64 {
        self.base.share(self.axes.slots[point.slot].at)
    }

    fn tip(&self, series: &Series, point: &Point) -> String {
        let separator = if series.name.is_empty() { "" } else { ", " };
        format!(
            "{}{separator}{}: {}",
            self.axes.slots[point.slot].label, series.name, point.text
        )
    }
}

impl Page {
    pub(super) fn axes(&mut self, axes: &Axes) {
        let ((base, band), (values, ticks)) = (axes.base(), axes.extent().rounded(6));
        let tick_labels: Vec<_> = ticks.iter().map(|&tick| axes.tick_label(tick)).collect();
        let labels = || axes.slots.iter().map(|slot| &slot.label);
        let only_bars = axes.series.iter().all(|series| series.mark == Mark::Bar);
        // Every category needs its label, so bars lie down where theirs would not fit side by side.
        let is_crowded = labels().any(|label| length(label) + 6.0 > band * (WIDTH - 80.0));
        let horizontal = axes.horizontal
            || (is_crowded && only_bars && axes.is_discrete() && axes.slots.len() <= 60);
        let has_texts = only_bars && (0..axes.slots.len()).all(|slot| is_unstacked(axes, slot));
        let texts = || {
            axes.series
                .iter()
                .flat_map(|series| &series.points)
                .map(|point| &point.text)
        };

        let (side_title, foot_title) = if horizontal {
            (&axes.base_title, &axes.value_title)
        } else {
            (&axes.value_title, &axes.base_title)
        };
        self.legend(&axes.series);
        self.line(QUIET, side_title);
        let left = if horizontal {
            room(labels())
        } else {
            room(tick_labels.iter())
        };
        let right = if horizontal && has_texts {
            room(texts())
        } else {
            2.0 * MARGIN
        };
        let height = if horizontal {
            (axes.slots.len() * axes.lanes()) as f64 * LINE * 1.15
        } else {
            280.0
        };
        let (corner, size) = (
            (left, self.top + if horizontal { 4.0 } else { 14.0 }),
            (WIDTH - left - right, height),
        );
        let frame = Frame {
            axes,
            horizontal,
            corner,
            size,
            base,
            band,
            values,
        };

        self.grid(&frame, &ticks, tick_labels);
        let bar_width = band * size.0 / axes.lanes() as f64;
        let has_texts = has_texts && (horizontal || texts().all(|text| length(text) < bar_width));
        for (index, series) in axes.series.iter().enumerate() {
            match series.mark {
                Mark::Bar => self.bars(&frame, series, &colour(index), has_texts),
                _ => self.trace(&frame, series, &colour(index)),
            }
        }
        for (value, label) in &axes.rules {
            let [start, end] = frame.across(*value);
            self.path(&[start, end], r##"stroke="#222" stroke-dasharray="5 4""##);
            let (place, style) = if horizontal {
                (start, MIDDLE)
            } else {
                (end, END)
            };
            self.label((place.0, place.1 - 9.0), &[style, HALO].concat(), label);
        }
        self.foot_title((left + size.0 / 2.0, corner.1 + height), foot_title);
    }

    fn legend(&mut self, series: &[Series]) {
        let mut x = MARGIN;
        for (index, Series { name, .. }) in series
            .iter()
            .enumerate()
            .filter(|(_, series)| !series.name.is_empty())
        {
            let width = length(name) + 30.0;
            if x + width > WIDTH {
                (x, self.top) = (MARGIN, self.top + LINE);
            }
            self.rect(
                (x, self.top + 5.0),
                (x + 10.0, self.top + 15.0),
                &colour(index),
                name,
            );
            self.label((x + 15.0, self.top + 10.0), START, name);
            x += width;
        }
        self.top += if x > MARGIN { LINE } else { 0.0 };
    }

    fn grid(&mut self, frame: &Frame<'_>, ticks: &[f64], labels: Vec<String>) {
        for &tick in ticks {
            self.path(
                &frame.across(tick),
                if tick == 0.0 {
                    r##"stroke="#999""##
                } else {
                    r##"stroke="#e8e8e8""##
                },
            );
        }
        let values = ticks
            .iter()
            .map(|&tick| frame.place(0.0, tick))
            .zip(labels)
            .rev()
            .collect();
        let slots = frame
            .axes
            .base_ticks()
            .into_iter()
            .map(|(along, label)| (frame.place(along, 0.0), label))
            .collect();
        let (side, mut foot): (Vec<_>, Vec<_>) = if frame.horizontal {
            (slots, values)
        } else {
            (values, slots)
        };
        let mut free = f64::MIN;
        for ((_, y), label) in side {
            if y > free {
                self.label((frame.corner.0 - 8.0, y), END, &label);
                free = y + 12.0;
            }
        }
        foot.sort_by(|a, b| a.0.0.total_cmp(&b.0.0));
        self.foot_labels(
            frame.corner.1 + frame.size.1,
            foot.into_iter().map(|((x, _), label)| (x, label)),
        );
    }

    fn bars(&mut self, frame: &Frame<'_>, series: &Series, colour: &str, has_texts: bool) {
        let lane = frame.band * FILLED / frame.axes.lanes() as f64;
        for point in &series.points {
            let start = frame.along(point) - frame.band * FILLED / 2.0 + series.lane as f64 * lane;
            if let Some((from, to)) = point.span {
                self.rect(
                    frame.place(start, from),
                    frame.place(start + lane, to),
                    colour,
                    &frame.tip(series, point),
                );
            }
            let (x, y) = frame.place(
                start + lane / 2.0,
                point.span.map_or(0.0, |(_, to)| to.max(0.0)),
            );
            match (has_texts, frame.horizontal) {
                (true, true) => self.label((x + 5.0, y), START, &point.text),
                (true, false) => self.label((x, y - 9.0), MIDDLE, &point.text),
                (false, _) => {}
            }
        }
    }

    /// A line, an area or points. A null breaks the line.
    fn trace(&mut self, frame: &Frame<'_>, series: &Series, colour: &str) {
        for run in series.points.split(|point| point.span.is_none()) {
            let edges = |point: &Point| {
                let (from, to) = point.span.unwrap_or_default();
                (
                    frame.place(frame.along(point), to),
                    frame.place(frame.along(point), from),
                )
            };
            let (tops, feet): (Vec<_>, Vec<_>) = run.iter().map(edges).unzip();
            if series.mark == Mark::Area {
                let outline: Vec<_> = tops.iter().copied().chain(feet.into_iter().rev()).collect();
                self.path(&outline, &format!(r#"fill="{colour}" fill-opacity="0.45""#));
            }
            if series.mark != Mark::Point {
                self.path(
                    &tops,
                    &format!(
                        r#"fill="none" stroke="{colour}" stroke-width="2" stroke-linejoin="round""#
                    ),
                );
            }
            let style = if series.mark == Mark::Point {
                r#"r="3.5" fill-opacity="0.75""#
            } else {
                r#"r="2.2""#
            };
            for (point, (x, y)) in run
                .iter()
                .zip(tops)
                .filter(|_| series.mark == Mark::Point || run.len() <= 100)
            {
                self.mark(
                    "circle",
                    &format!(r#"cx="{x:.1}" cy="{y:.1}" {style}"#),
                    colour,
                    &frame.tip(series, point),
                );
            }
        }
    }
}

/// Whether each bar of a slot has a lane to itself, so that its value can stand at its end.
fn is_unstacked(axes: &Axes, slot: usize) -> bool {
    axes.at(slot)
        .map(|(series, _)| axes.series[series].lane)
        .all_unique()
}
