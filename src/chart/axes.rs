//! A plot with two axes: series of bars, lines, areas or points over the slots of a base axis.

use itertools::Itertools;

use super::{NULL_TEXT, Scale, short};
use crate::table::denoised;

const MAX_READOUT_VALUES: usize = 20;

/// Series of values over the slots of a base axis.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Axes {
    pub base_title: String,
    pub value_title: String,
    /// The base axis runs downward, and values to the right.
    pub horizontal: bool,
    /// The base axis is a plain number line, so its ticks are round numbers instead of slots.
    pub numeric_base: bool,
    pub percent: bool,
    pub slots: Vec<Slot>,
    pub series: Vec<Series>,
    /// Labelled values that cross the whole plot.
    pub rules: Vec<(f64, String)>,
}

/// A category, a moment or a number on the base axis.
#[derive(Clone, Debug, PartialEq)]
pub struct Slot {
    /// Its position on the base axis, in that axis's own units. Slots are in order of it.
    pub at: f64,
    pub label: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Bar,
    Line,
    Area,
    Point,
}

impl Mark {
    /// Whether the mark covers the space from its foot to its value.
    pub(crate) fn is_filled(self) -> bool {
        matches!(self, Self::Bar | Self::Area)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub name: String,
    pub mark: Mark,
    /// Which of the bars that stand side by side in a slot this series is part of.
    pub lane: usize,
    /// In slot order.
    pub points: Vec<Point>,
}

impl Series {
    /// The bars of a plot that has no other series, and so needs no legend.
    pub(crate) fn unnamed_bars(points: Vec<Point>) -> Self {
        Self {
            name: String::new(),
            mark: Mark::Bar,
            lane: 0,
            points,
        }
    }

    fn points_in(&self, slot: usize) -> impl Iterator<Item = &Point> {
        let first = self.points.partition_point(|point| point.slot < slot);
        self.points[first..]
            .iter()
            .take_while(move |point| point.slot == slot)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Point {
    pub slot: usize,
    /// From its foot to its value, after stacking. A null has none: it is a gap, not a zero.
    pub span: Option<(f64, f64)>,
    /// The exact value.
    pub text: String,
}

impl Point {
    /// The value as it is written beside a mark. The cursor's readout has every digit.
    pub(crate) fn label(&self) -> String {
        super::rounded_label(&self.text)
    }
}

impl Axes {
    /// The points in one slot, each with the index of its series.
    pub fn at(&self, slot: usize) -> impl Iterator<Item = (usize, &Point)> {
        self.series
            .iter()
            .enumerate()
            .flat_map(move |(index, series)| {
                series.points_in(slot).map(move |point| (index, point))
            })
    }

    /// How many bars stand side by side in each slot.
    pub fn lanes(&self) -> usize {
        let last_lane = self.series.iter().map(|series| series.lane).max();
        last_lane.unwrap_or(0) + 1
    }

    pub fn has(&self, mark: Mark) -> bool {
        self.series.iter().any(|series| series.mark == mark)
    }

    /// The least and greatest value drawn. Bars and areas always include zero, so that their sizes
    /// compare.
    pub fn extent(&self) -> Scale {
        let ends = self.series.iter().flat_map(|series| {
            let spans = series.points.iter().filter_map(|point| point.span);
            spans.flat_map(|(foot, value)| {
                let start = if series.mark.is_filled() { foot } else { value };
                [start, value]
            })
        });
        let rules = self.rules.iter().map(|(value, _)| *value);
        Scale::over(ends.chain(rules))
    }

    /// The base axis, with a margin at its ends for bars, and the width of one slot as a share of
    /// it.
    pub fn base(&self) -> (Scale, f64) {
        if let [Slot { at, .. }] = self.slots[..] {
            let margin = (at.abs() / 1000.0).max(0.5);
            return (Scale { low: at, high: at }.padded(margin), 1.0);
        }
        let scale = Scale::over(self.slots.iter().map(|slot| slot.at));
        let narrowest_gap = self
            .slots
            .iter()
            .tuple_windows()
            .map(|(before, after)| after.at - before.at)
            .filter(|gap| *gap > 0.0)
            .fold(scale.length(), f64::min);
        let margin = if self.has(Mark::Bar) || self.horizontal {
            narrowest_gap / 2.0
        } else {
            0.0
        };
        let slot_width = narrowest_gap / (scale.length() + 2.0 * margin);
        (scale.padded(margin), slot_width)
    }

    /// Candidates for the base axis's labels, as shares of its length. The drawer drops those that
    /// would touch.
    pub fn base_ticks(&self) -> Vec<(f64, String)> {
        let (scale, _) = self.base();
        if self.numeric_base && !self.has(Mark::Bar) && self.slots.len() > 1 {
            return self.number_line_ticks(scale);
        }
        self.slots
            .iter()
            .map(|slot| (scale.share(slot.at), slot.label.clone()))
            .collect()
    }

    fn number_line_ticks(&self, scale: Scale) -> Vec<(f64, String)> {
        let is_years = scale.low >= 1000.0 && scale.high <= 2200.0;
        let label = if is_years { denoised } else { short };
        let is_whole = self.slots.iter().all(|slot| slot.at.fract() == 0.0);
        scale
            .ticks(10)
            .filter(|tick| !is_whole || tick.fract() == 0.0)
            .map(|tick| (scale.share(tick), label(tick)))
            .collect()
    }

    pub fn tick_label(&self, value: f64) -> String {
        if self.percent {
            format!("{}%", denoised(value * 100.0))
        } else {
            short(value)
        }
    }

    pub(super) fn readout(&self, slot: usize) -> String {
        let Some(Slot { label, .. }) = self.slots.get(slot) else {
            return String::new();
        };
        let mut values = self
            .at(slot)
            .take(MAX_READOUT_VALUES)
            .map(|(series, point)| format!("{} {}", self.series_title(series), point.text))
            .join(" · ");
        if values.is_empty() {
            values = NULL_TEXT.to_owned();
        }
        if label.is_empty() {
            values
        } else {
            format!("{label}: {values}")
        }
    }

    fn series_title(&self, index: usize) -> &str {
        let name = &self.series[index].name;
        if name.is_empty() {
            &self.value_title
        } else {
            name
        }
    }
}
