//! A small chart model, read from Vega-Lite and drawn by the screen and by the SVG export.

mod channel;
mod combine;
mod group;
mod layer;
mod spec;
pub mod svg;
mod time;

use std::sync::Arc;

use itertools::Itertools;
use serde_json::json;

use crate::a2a::Json;
use crate::table::Table;
use crate::table::summary::round_step;
use crate::table::{Kind, denoised};
use crate::text;

#[derive(Clone, Debug)]
pub struct Chart {
    /// The Vega-Lite spec, as it came.
    pub spec: Json,
    pub title: String,
    /// The result that the spec says it draws.
    pub table_name: Option<String>,
    pub data: Option<Arc<Table>>,
    /// One plot for each value scale, or the part of the spec that cannot be honoured.
    pub plots: Result<Vec<Plot>, String>,
    /// What the spec asks for that is left out, where the picture is right without it.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Plot {
    Axes(Axes),
    Heat(Heat),
}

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

#[derive(Clone, Debug, PartialEq)]
pub struct Slot {
    /// Its place on the base axis, in that axis's own units. Slots are in order of it.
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

#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub name: String,
    pub mark: Mark,
    /// Which of the bars that stand side by side in a slot this series is part of.
    pub lane: usize,
    /// In slot order.
    pub points: Vec<Point>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Point {
    pub slot: usize,
    /// From its foot to its value, after stacking. A null has none: it is a gap, not a zero.
    pub span: Option<(f64, f64)>,
    /// The exact value.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Heat {
    pub titles: [String; 3],
    pub columns: Vec<String>,
    pub rows: Vec<String>,
    /// Row by row: a value and its exact text.
    pub cells: Vec<Option<(f64, String)>>,
}

impl Chart {
    /// Charts the column `value` by the column `base`, with one series for each value of `split`.
    /// The title names the `conditions` by which the rows were chosen.
    pub fn of(
        table: Arc<Table>,
        base: usize,
        value: Option<usize>,
        split: Option<usize>,
        conditions: &[String],
    ) -> Self {
        let column = |at: usize| &table.columns()[at];
        let field = |at| {
            column(at)
                .name()
                .replace('\\', "\\\\")
                .replace('.', "\\.")
                .replace('[', "\\[")
                .replace(']', "\\]")
        };
        let is_repeated = !(0..table.len())
            .map(|row| (column(base).cell(row), split.map(|at| column(at).cell(row))))
            .all_unique();
        let is_scatter = column(base).is_measure() && value.is_some();
        // A sum of averages means nothing.
        let is_average = |word| {
            matches!(
                word,
                "avg" | "average" | "mean" | "median" | "rate" | "ratio"
            )
        };
        let name = value
            .map(|at| text::identifier(column(at).name()))
            .unwrap_or_default();
        let aggregate = if name.split('_').any(is_average) {
            "mean"
        } else {
            "sum"
        };
        let amount = match value.map(|at| column(at).name()) {
            None => "Rows".into(),
            Some(name) if is_repeated && !is_scatter => format!("{aggregate} of {name}"),
            Some(name) => name.into(),
        };
        let measure = match value {
            Some(at) if is_scatter || !is_repeated => {
                json!({ "field": field(at), "type": "quantitative" })
            }
            Some(at) => {
                json!({ "field": field(at), "type": "quantitative", "aggregate": aggregate })
            }
            None => json!({ "aggregate": "count", "type": "quantitative" }),
        };
        let along = |kind: &str| json!({ "field": field(base), "type": kind });
        let (mark, mut encoding) = match column(base).kind() {
            Kind::Date(_) => ("line", json!({ "x": along("temporal"), "y": measure })),
            _ if is_scatter => ("point", json!({ "x": along("quantitative"), "y": measure })),
            _ if column(base).is_measure() => (
                "bar",
                json!({ "x": { "field": field(base), "bin": true }, "y": measure }),
            ),
            Kind::Number => ("bar", json!({ "x": along("ordinal"), "y": measure })),
            _ => (
                "bar",
                json!({ "y": { "field": field(base), "type": "nominal", "sort": null }, "x": measure }),
            ),
        };
        if let Some(at) = split {
            encoding["color"] = json!({ "field": field(at), "type": "nominal" });
        }
        let scope = if conditions.is_empty() {
            String::new()
        } else {
            format!(", where {}", conditions.join(" and "))
        };
        let title = format!("{amount} by {}{scope}", column(base).name());
        Self::read(
            json!({ "title": title, "mark": mark, "encoding": encoding }).into(),
            Some(table),
        )
    }
}

impl Plot {
    /// How many places the cursor has.
    pub fn stops(&self) -> usize {
        match self {
            Self::Axes(axes) => axes.slots.len(),
            Self::Heat(heat) => heat.cells.len(),
        }
    }

    /// The exact values at one place of the cursor.
    pub fn readout(&self, stop: usize) -> String {
        match self {
            Self::Axes(axes) => {
                let name = |series: &Series| {
                    if series.name.is_empty() {
                        &axes.value_title
                    } else {
                        &series.name
                    }
                    .clone()
                };
                let values = axes.at(stop).take(20).map(|(series, point)| {
                    format!("{} {}", name(&axes.series[series]), point.text)
                });
                let label = axes.slots.get(stop).map_or("", |slot| &slot.label);
                format!("{label}: {}", values.collect::<Vec<_>>().join(" · "))
            }
            Self::Heat(Heat {
                titles,
                columns,
                rows,
                cells,
            }) => {
                let Some(cell) = cells.get(stop) else {
                    return String::new();
                };
                let value = cell.as_ref().map_or("∅", |(_, text)| text);
                format!(
                    "{}, {}: {} {value}",
                    rows[stop / columns.len()],
                    columns[stop % columns.len()],
                    titles[2]
                )
            }
        }
    }
}

impl Axes {
    /// The points in one slot, each with the index of its series.
    pub fn at(&self, slot: usize) -> impl Iterator<Item = (usize, &Point)> {
        self.series
            .iter()
            .enumerate()
            .flat_map(move |(index, series)| {
                let from = series.points.partition_point(|point| point.slot < slot);
                series.points[from..]
                    .iter()
                    .take_while(move |point| point.slot == slot)
                    .map(move |point| (index, point))
            })
    }

    pub fn lanes(&self) -> usize {
        self.series
            .iter()
            .map(|series| series.lane + 1)
            .max()
            .unwrap_or(1)
    }

    pub fn has(&self, mark: Mark) -> bool {
        self.series.iter().any(|series| series.mark == mark)
    }

    /// The least and greatest value drawn. Bars and areas always include zero, so that their sizes compare.
    pub fn extent(&self) -> Scale {
        let spans = self.series.iter().flat_map(|series| {
            series
                .points
                .iter()
                .filter_map(move |point| Some((series.mark, point.span?)))
        });
        let ends = spans.flat_map(|(mark, (from, to))| {
            [
                if matches!(mark, Mark::Bar | Mark::Area) {
                    from
                } else {
                    to
                },
                to,
            ]
        });
        Scale::over(ends.chain(self.rules.iter().map(|rule| rule.0)))
    }

    /// The base axis, with room at its ends for bars, and the width of one slot as a share of it.
    pub fn base(&self) -> (Scale, f64) {
        if let [Slot { at, .. }] = self.slots[..] {
            let margin = (at.abs() / 1000.0).max(0.5);
            return (
                Scale {
                    low: at - margin,
                    high: at + margin,
                },
                1.0,
            );
        }
        let Scale { low, high } = Scale::over(self.slots.iter().map(|slot| slot.at));
        let gaps = self.slots.windows(2).map(|pair| pair[1].at - pair[0].at);
        let gap = gaps.filter(|gap| *gap > 0.0).fold(high - low, f64::min);
        let has_margin = self.has(Mark::Bar) || self.horizontal;
        let margin = if has_margin { gap / 2.0 } else { 0.0 };
        (
            Scale {
                low: low - margin,
                high: high + margin,
            },
            gap / (high - low + 2.0 * margin),
        )
    }

    /// Candidates for the base axis's labels, as shares of its length. The drawer drops those that would touch.
    pub fn base_ticks(&self) -> Vec<(f64, String)> {
        let (scale, _) = self.base();
        if self.numeric_base && !self.has(Mark::Bar) && self.slots.len() > 1 {
            let is_years = scale.low >= 1000.0 && scale.high <= 2200.0;
            let label = |tick| {
                if is_years {
                    denoised(tick)
                } else {
                    short(tick)
                }
            };
            let is_whole = self.slots.iter().all(|slot| slot.at.fract() == 0.0);
            let ticks = scale
                .ticks(10)
                .filter(|tick| !is_whole || tick.fract() == 0.0);
            return ticks.map(|tick| (scale.share(tick), label(tick))).collect();
        }
        self.slots
            .iter()
            .map(|slot| (scale.share(slot.at), slot.label.clone()))
            .collect()
    }

    pub fn tick_label(&self, value: f64) -> String {
        if self.percent {
            format!("{}%", denoised(value * 100.0))
        } else {
            short(value)
        }
    }
}

impl Heat {
    /// The least and the greatest cell.
    pub fn extremes(&self) -> Option<[&(f64, String); 2]> {
        self.cells
            .iter()
            .flatten()
            .minmax_by(|a, b| a.0.total_cmp(&b.0))
            .into_option()
            .map(Into::into)
    }

    pub fn extent(&self) -> Scale {
        Scale::over(self.cells.iter().flatten().map(|cell| cell.0))
    }
}

/// `1.5M`, `20k`, `950`: short only where that loses no digit.
pub fn short(value: f64) -> String {
    let unit = [(1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")]
        .into_iter()
        .find(|(size, _)| value.abs() >= *size);
    let scaled = unit.map(|(size, suffix)| (value / size, suffix));
    match scaled.filter(|(scaled, _)| ((scaled * 100.0).round() - scaled * 100.0).abs() < 1e-6) {
        Some((scaled, suffix)) => denoised(scaled) + suffix,
        None => text::group_digits(&denoised(value)),
    }
}

/// A stretch of the number line that is never empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    pub low: f64,
    pub high: f64,
}

impl Scale {
    fn over(values: impl Iterator<Item = f64>) -> Self {
        let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| {
            (low.min(value), high.max(value))
        });
        match high - low {
            span if span > 0.0 => Self { low, high },
            0.0 if low != 0.0 => Self {
                low: low - low.abs() / 2.0,
                high: high + high.abs() / 2.0,
            },
            _ => Self {
                low: 0.0,
                high: 1.0,
            },
        }
    }

    /// Where `value` lies, from 0 to 1.
    pub fn share(self, value: f64) -> f64 {
        ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }

    /// The scale widened to round ends, and its ticks.
    pub fn rounded(self, most: usize) -> (Self, Vec<f64>) {
        let step = round_step(self.high - self.low, most);
        let wide = Self {
            low: (self.low / step + 1e-9).floor() * step,
            high: (self.high / step - 1e-9).ceil() * step,
        };
        let wide = if wide.high > wide.low { wide } else { self };
        (wide, wide.multiples(step).collect())
    }

    pub fn ticks(self, most: usize) -> impl Iterator<Item = f64> {
        self.multiples(round_step(self.high - self.low, most))
    }

    fn multiples(self, step: f64) -> impl Iterator<Item = f64> {
        let first = (self.low / step - 1e-9).ceil();
        (0..40)
            .map(move |index| (first + f64::from(index)) * step + 0.0)
            .take_while(move |tick| *tick <= self.high + step * 1e-9)
    }
}
