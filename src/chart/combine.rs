//! Putting series together: stacking them, and overlaying layers on shared axes.

use std::collections::HashMap;

use itertools::Itertools;

use super::{Axes, Mark, Point, Series, Slot};

/// Gives a series no thickness in the slots where it has no row, so that those stacked on it keep their shape.
pub(super) fn level(series: &mut Series, slots: usize) {
    let absent = (0..slots).filter(|slot| {
        series
            .points
            .binary_search_by_key(slot, |point| point.slot)
            .is_err()
    });
    let absent = absent
        .map(|slot| Point {
            slot,
            span: Some((0.0, 0.0)),
            text: "∅".into(),
        })
        .collect_vec();
    series.points.extend(absent);
    series.points.sort_by_key(|point| point.slot);
}

/// Stacks the points that share a slot and lane: positive values upward from zero, negative ones downward.
pub(super) fn pile(series: &mut [Series], as_shares: bool) {
    let mut totals: HashMap<_, f64> = HashMap::new();
    for (lane, point) in series
        .iter()
        .flat_map(|series| series.points.iter().map(|point| (series.lane, point)))
    {
        *totals.entry((lane, point.slot)).or_default() +=
            point.span.map_or(0.0, |span| span.1.abs());
    }
    let mut heights: HashMap<_, f64> = HashMap::new();
    for Series { lane, points, .. } in series {
        for point in points {
            let Some((_, mut value)) = point.span else {
                continue;
            };
            if as_shares {
                value /= totals[&(*lane, point.slot)].max(f64::MIN_POSITIVE);
                point.text = format!("{} ({:.1}%)", point.text, value * 100.0);
            }
            let height = heights.entry((*lane, point.slot, value < 0.0)).or_default();
            point.span = Some((*height, *height + value));
            *height += value;
        }
    }
}

impl Axes {
    /// Whether the slots are categories, which stand evenly in a row.
    pub(super) fn is_discrete(&self) -> bool {
        !self.numeric_base
            && (0..)
                .zip(&self.slots)
                .all(|(index, slot)| slot.at == f64::from(index))
    }

    /// Draws `layer` over this plot, on the same axes.
    pub(super) fn overlay(&mut self, mut layer: Self) -> Result<(), String> {
        let same_labels = layer
            .slots
            .iter()
            .map(|slot| &slot.label)
            .eq(self.slots.iter().map(|slot| &slot.label));
        let bases_differ = !self.slots.is_empty()
            && !layer.slots.is_empty()
            && self.is_discrete() != layer.is_discrete();
        if self.horizontal != layer.horizontal || (bases_differ && !same_labels) {
            return Err("layers with different axes".into());
        }
        self.rules.append(&mut layer.rules);
        if self.series.is_empty() {
            *self = Self {
                rules: std::mem::take(&mut self.rules),
                ..layer
            };
            return Ok(());
        }
        let is_discrete = self.is_discrete();
        let all = self
            .slots
            .iter()
            .chain(&layer.slots)
            .unique_by(|slot| &slot.label)
            .cloned()
            .enumerate();
        let all = all.map(|(index, slot)| Slot {
            at: if is_discrete { index as f64 } else { slot.at },
            ..slot
        });
        let merged: Vec<Slot> = all.sorted_by(|a, b| a.at.total_cmp(&b.at)).collect();
        let place: HashMap<&str, usize> = merged
            .iter()
            .map(|slot| slot.label.as_str())
            .zip(0..)
            .collect();

        let lanes = if self.has(Mark::Bar) { self.lanes() } else { 0 };
        layer
            .series
            .iter_mut()
            .filter(|series| series.mark == Mark::Bar)
            .for_each(|series| series.lane += lanes);
        let titles_differ = !layer.series.is_empty() && self.value_title != layer.value_title;
        for axes in [&mut *self, &mut layer] {
            for series in &mut axes.series {
                series
                    .points
                    .iter_mut()
                    .for_each(|point| point.slot = place[axes.slots[point.slot].label.as_str()]);
                series.points.sort_by_key(|point| point.slot);
                if titles_differ && series.name.is_empty() {
                    series.name.clone_from(&axes.value_title);
                }
            }
        }
        // Points on top of their own line add nothing at this resolution.
        let covers = |old: &Series, new: &Series| {
            old.mark != Mark::Point && old.name == new.name && old.points == new.points
        };
        layer
            .series
            .retain(|new| !self.series.iter().any(|old| covers(old, new)));
        self.percent |= layer.percent;
        if titles_differ && !layer.series.is_empty() {
            self.value_title = format!("{}, {}", self.value_title, layer.value_title);
        }
        self.series.append(&mut layer.series);
        self.slots = merged;
        Ok(())
    }
}
