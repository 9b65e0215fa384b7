//! Cutting a range of numbers into bins, at the edges that Vega picks.

use itertools::Itertools;
use serde_json::Value;

use super::context::Context;
use super::datum::Datum;
use super::frame::{Field, Precision};
use super::{Result, Unsupported, aggregate, audit, is_drawable};
use crate::table::{denoised, summary};

pub(super) const DEFAULT_MAX_BINS: f64 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bins {
    pub start: f64,
    pub stop: f64,
    pub step: f64,
}

impl Bins {
    /// `options` is `true` or an object, and may ask for other than `max_bins`.
    pub fn over(field: &Field, options: &Value, max_bins: f64, context: &Context) -> Result<Self> {
        audit::BIN.check(options, "a bin", context);
        let numbers = aggregate::numbers(field)?;
        let values = numbers.values.iter().filter_map(Datum::finite);
        let (mut low, mut high) = values.minmax().into_option().unwrap_or_default();
        let extent = &options["extent"];
        if let (Some(from), Some(to)) = (extent[0].as_f64(), extent[1].as_f64()) {
            low = from;
            high = to;
        } else if !extent.is_null() && !context.params.is_empty_selection(&extent["param"]) {
            return Err(Unsupported::Binning(options.to_string()));
        }

        let span = [high - low, low.abs(), 1.0]
            .into_iter()
            .find(|span| *span != 0.0);
        let max_bins = options["maxbins"].as_f64().unwrap_or(max_bins);
        let step = step(options, span.unwrap_or(1.0), max_bins.max(1.0));
        if step <= 0.0 || !is_drawable(step) || high < low {
            return Err(Unsupported::Binning(options.to_string()));
        }
        if options["nice"] != false {
            low = summary::bin(low, step) * step;
            high = -summary::bin(-high, step) * step;
        }
        let count = (-summary::bin(low - high, step)).max(1.0);
        if let Some(anchor) = options["anchor"].as_f64() {
            low += (anchor - low).rem_euclid(step);
        }
        let bins = Self {
            start: low,
            stop: low + count * step,
            step,
        };
        if bins.differ_from_vega(field) {
            context.note(
                "A value on the edge of a bin may be in the next one in Vega-Lite, whose floats are less exact.",
            );
        }
        Ok(bins)
    }

    /// The starts and the ends of the bins of a field's values. The last bin includes its end.
    pub fn apply(self, field: &Field) -> [Field; 2] {
        let last = ((self.stop - self.start) / self.step).round() - 1.0;
        let index = |datum: &Datum| {
            let value = datum.finite()?;
            let index = summary::bin(value - self.start, self.step);
            (index >= 0.0 && value <= self.edge(last + 1.0)).then_some(index.min(last))
        };
        [0.0, 1.0].map(|side| {
            let edges = field.values.iter().map(|datum| match index(datum) {
                Some(index) => self.edge(index + side).into(),
                None => Datum::Null,
            });
            Field {
                precision: Precision::Computed,
                ..field.with_values(edges)
            }
        })
    }

    /// Whether the error of its floats makes Vega put a value on an edge into another bin.
    fn differ_from_vega(self, field: &Field) -> bool {
        let rounded_stop = (self.stop / self.step).round() * self.step;
        let count = ((rounded_stop - self.start) / self.step).ceil();
        let last = ((self.stop - self.start) / self.step).round() - 1.0;
        let values = field.values.iter().filter_map(Datum::finite);
        values
            .filter(|value| (self.start..=self.stop).contains(value))
            .any(|value| {
                let offset = value - self.start;
                let theirs = (1e-14 + offset / self.step).floor().min(count - 1.0);
                theirs != summary::bin(offset, self.step).min(last)
            })
    }

    fn edge(self, index: f64) -> f64 {
        let edge = self.start + index * self.step;
        if edge.abs() < self.step * 1e-9 {
            0.0
        } else if edge.fract() == 0.0 {
            edge
        } else {
            denoised(edge).parse().unwrap_or(edge)
        }
    }
}

fn step(options: &Value, span: f64, max_bins: f64) -> f64 {
    if let Some(step) = options["step"].as_f64() {
        return step;
    }
    if let Some(steps) = options["steps"].as_array() {
        let steps = steps.iter().filter_map(Value::as_f64).collect_vec();
        let smaller = steps.iter().take_while(|step| **step < span / max_bins);
        return smaller.last().or(steps.first()).copied().unwrap_or(0.0);
    }
    let least = options["minstep"].as_f64().unwrap_or(0.0);
    let mut step = least.max(10_f64.powf(span.log10().round() - max_bins.log10().ceil()));
    while step > 0.0 && (span / step).ceil() > max_bins {
        step *= 10.0;
    }
    for divisor in [5.0, 2.0] {
        let finer = step / divisor;
        if finer >= least && span / finer <= max_bins {
            step = finer;
        }
    }
    step
}
