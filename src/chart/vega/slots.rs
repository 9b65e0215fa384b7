//! The places along an axis at which the cursor can stop.

use std::collections::HashMap;

use itertools::Itertools;

use super::channel::Channel;
use super::part::Part;
use super::position::{self, Domain, Position};
use crate::chart::Slot;
use crate::chart::figure::{self, Span};

pub(super) struct Slots<'a> {
    position: Option<&'a Position>,
    /// From the left or the top, each with its place in the units of the axis.
    places: Vec<(f64, figure::Slot)>,
    indexes: HashMap<u64, usize>,
}

impl<'a> Slots<'a> {
    /// Every category, or each value that the `parts` have along `axis`. With no such axis there is
    /// one slot.
    pub fn along(axis: &str, position: Option<&'a Position>, parts: &[&Part]) -> Self {
        let mut places = match position {
            Some(Position {
                domain:
                    Domain::Discrete {
                        categories,
                        runs_backward,
                    },
                ..
            }) => {
                let labels = categories.labels().iter().cloned().enumerate();
                let places = labels.map(|(index, label)| {
                    let span = position::band(index, categories.len(), *runs_backward);
                    (index as f64, figure::Slot { span, label })
                });
                places.collect()
            }
            Some(position) => values(axis, position, parts),
            None => Vec::new(),
        };
        if places.is_empty() {
            let whole = figure::Slot {
                span: Span::WHOLE,
                label: String::new(),
            };
            places.push((0.0, whole));
        }
        places.sort_by(|(_, a), (_, b)| a.span.middle().total_cmp(&b.span.middle()));
        if axis == "y" {
            places.reverse();
        }
        Self {
            position,
            indexes: places.iter().map(|(at, _)| key(*at)).zip(0..).collect(),
            places,
        }
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn label(&self, index: usize) -> &str {
        &self.places[index].1.label
    }

    /// The slot of a mark, whose `channel` goes along this axis.
    pub fn of(&self, channel: Option<&Channel>, row: usize) -> Option<usize> {
        let (Some(position), Some(channel)) = (self.position, channel) else {
            return (self.places.len() == 1).then_some(0);
        };
        let at = match &position.domain {
            Domain::Discrete { categories, .. } => {
                categories.index_of(&channel.values.values[row])? as f64
            }
            Domain::Continuous { .. } => position::value_of(channel, row)?,
        };
        self.indexes.get(&key(at)).copied()
    }

    pub fn of_figure(&self) -> Vec<figure::Slot> {
        self.places.iter().map(|(_, slot)| slot.clone()).collect()
    }

    /// A plot's slots are in order of their places, so those of a reversed axis are negated.
    pub fn of_plot(&self) -> Vec<Slot> {
        let is_discrete = self
            .position
            .is_none_or(|position| position.axis.is_discrete);
        let is_reversed =
            self.places.first().map(|(at, _)| at) > self.places.last().map(|(at, _)| at);
        let slot = |(index, (at, slot)): (usize, &(f64, figure::Slot))| Slot {
            at: match (is_discrete, is_reversed) {
                (true, _) => index as f64,
                (false, true) => -at,
                (false, false) => *at,
            },
            label: slot.label.clone(),
        };
        self.places.iter().enumerate().map(slot).collect()
    }
}

fn key(at: f64) -> u64 {
    (at + 0.0).to_bits()
}

fn values(axis: &str, position: &Position, parts: &[&Part]) -> Vec<(f64, figure::Slot)> {
    let marks = parts.iter().flat_map(|part| {
        let channel = part.layer.channel(axis);
        part.rows.iter().filter_map(move |&row| {
            Some((position::value_of(channel?, row)?, *part, channel?, row))
        })
    });
    let places = marks
        .unique_by(|(at, ..)| key(*at))
        .filter_map(|(at, part, channel, row)| {
            let span = position.cell(&part.layer, channel, row)?;
            let label = match position::range_of(&part.layer, channel, row) {
                (start, Some(end)) => {
                    format!("{} to {}", channel.label_of(start), channel.label_of(end))
                }
                (value, None) => channel.name_of(value),
            };
            Some((at, figure::Slot { span, label }))
        });
    places.collect()
}
