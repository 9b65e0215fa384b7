//! Drawing one layer over another, on shared axes.

use std::collections::HashMap;

use itertools::Itertools;

use super::{Result, Unsupported};
use crate::chart::{Axes, Mark, Series, Slot};

/// Adds the layer `above` to the plot `below`.
pub(super) fn overlay(below: &mut Axes, mut above: Axes) -> Result<()> {
    if !can_share_axes(below, &above) {
        return Err(Unsupported::DifferentAxes);
    }
    below.rules.append(&mut above.rules);
    if below.series.is_empty() {
        above.rules = std::mem::take(&mut below.rules);
        *below = above;
        return Ok(());
    }

    let slots = merge_slots(below, &above);
    move_to_slots(below, &slots);
    move_to_slots(&mut above, &slots);
    below.slots = slots;

    if below.has(Mark::Bar) {
        for series in &mut above.series {
            if series.mark == Mark::Bar {
                series.lane += below.lanes();
            }
        }
    }

    let titles_differ = !above.series.is_empty() && below.value_title != above.value_title;
    if titles_differ {
        name_series_by_title(below);
        name_series_by_title(&mut above);
    }
    above
        .series
        .retain(|new| !below.series.iter().any(|old| covers(old, new)));
    if titles_differ && !above.series.is_empty() {
        below.value_title = format!("{}, {}", below.value_title, above.value_title);
    }
    below.percent |= above.percent;
    below.series.append(&mut above.series);
    Ok(())
}

fn can_share_axes(below: &Axes, above: &Axes) -> bool {
    if below.horizontal != above.horizontal {
        return false;
    }
    below.slots.is_empty()
        || above.slots.is_empty()
        || below.is_discrete() == above.is_discrete()
        || labels(below).eq(labels(above))
}

fn labels(axes: &Axes) -> impl Iterator<Item = &str> {
    axes.slots.iter().map(|slot| slot.label.as_str())
}

/// The slots of both plots, each once and in order.
fn merge_slots(below: &Axes, above: &Axes) -> Vec<Slot> {
    let both = below.slots.iter().chain(&above.slots);
    let mut slots = both.unique_by(|slot| &slot.label).cloned().collect_vec();
    if below.is_discrete() {
        for (index, slot) in slots.iter_mut().enumerate() {
            slot.at = index as f64;
        }
    } else {
        slots.sort_by(|a, b| a.at.total_cmp(&b.at));
    }
    slots
}

/// Makes the points of `axes` refer to `slots` instead of its own, all of which are among them.
fn move_to_slots(axes: &mut Axes, slots: &[Slot]) {
    let index_by_label: HashMap<&str, usize> = slots
        .iter()
        .enumerate()
        .map(|(index, slot)| (slot.label.as_str(), index))
        .collect();
    for series in &mut axes.series {
        for point in &mut series.points {
            point.slot = index_by_label[axes.slots[point.slot].label.as_str()];
        }
        series.points.sort_by_key(|point| point.slot);
    }
}

fn name_series_by_title(axes: &mut Axes) {
    for series in &mut axes.series {
        if series.name.is_empty() {
            series.name.clone_from(&axes.value_title);
        }
    }
}

/// Points on top of their own line add nothing at this resolution.
fn covers(old: &Series, new: &Series) -> bool {
    old.mark != Mark::Point && old.name == new.name && old.points == new.points
}
