//! Stacking series on one another.

use std::collections::HashMap;

use itertools::Itertools;
use serde_json::Value;

use super::{Result, Unsupported, check_mark_count};
use crate::chart::{Mark, NULL_TEXT, Point, Series};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stacking {
    None,
    FromZero,
    /// Each stack is scaled to a height of one.
    Normalized,
}

impl Stacking {
    /// Reads a channel's `stack`. Bars and areas stack unless it says otherwise.
    pub fn read(stack: Option<&Value>, mark: Mark) -> Result<Self> {
        match stack {
            None if mark.is_filled() => Ok(Self::FromZero),
            None | Some(Value::Null | Value::Bool(false)) => Ok(Self::None),
            Some(stack) if stack == "center" => Err(Unsupported::CentredStack),
            Some(stack) if stack == "normalize" => Ok(Self::Normalized),
            Some(_) => Ok(Self::FromZero),
        }
    }

    pub fn apply(self, all_series: &mut [Series], mark: Mark, slots: usize) -> Result<()> {
        if self == Self::None {
            return Ok(());
        }
        if matches!(mark, Mark::Line | Mark::Area) {
            check_mark_count(slots * all_series.len())?;
            for series in all_series.iter_mut() {
                fill_missing_slots(series, slots);
            }
        }
        if self == Self::Normalized {
            normalize(all_series);
        }
        stack(all_series);
        Ok(())
    }
}

/// Gives a series no thickness in the slots where it has no row, so that those stacked on it keep
/// their shape.
fn fill_missing_slots(series: &mut Series, slots: usize) {
    let missing = (0..slots)
        .filter(|slot| {
            series
                .points
                .binary_search_by_key(slot, |point| point.slot)
                .is_err()
        })
        .map(|slot| Point {
            slot,
            span: Some((0.0, 0.0)),
            text: NULL_TEXT.into(),
        })
        .collect_vec();
    series.points.extend(missing);
    series.points.sort_by_key(|point| point.slot);
}

/// Turns each value into its share of all those in its slot and lane.
fn normalize(all_series: &mut [Series]) {
    let mut totals: HashMap<(usize, usize), f64> = HashMap::new();
    for series in all_series.iter() {
        for point in &series.points {
            if let Some((_, value)) = point.span {
                *totals.entry((series.lane, point.slot)).or_default() += value.abs();
            }
        }
    }
    for series in all_series {
        for point in &mut series.points {
            if let Some((_, value)) = &mut point.span {
                *value /= totals[&(series.lane, point.slot)].max(f64::MIN_POSITIVE);
                point.text = format!("{} ({:.1}%)", point.text, *value * 100.0);
            }
        }
    }
}

/// Stacks the points that share a slot and lane: positive values upward from zero, and negative
/// ones downward.
fn stack(all_series: &mut [Series]) {
    let mut heights: HashMap<(usize, usize, bool), f64> = HashMap::new();
    for series in all_series {
        for point in &mut series.points {
            let Some((_, value)) = point.span else {
                continue;
            };
            let is_negative = value < 0.0;
            let height = heights
                .entry((series.lane, point.slot, is_negative))
                .or_default();
            point.span = Some((*height, *height + value));
            *height += value;
        }
    }
}
