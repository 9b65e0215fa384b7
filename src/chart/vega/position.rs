//! The scales of x and y, and where on them the marks of a layer lie.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::Value;

use super::categories::Categories;
use super::channel::{Channel, Kind};
use super::context::Context;
use super::continuous::{Continuous, Defaults, MAX_THICKNESS};
use super::datum::Datum;
use super::layer::Layer;
use super::part::{Part, Use, scale_property};
use super::ticks::Ticker;
use super::transform::stack::Stacking;
use super::{Result, Unsupported};
use crate::chart::figure::{Axis, Shape, Span, Tick};

/// The share of its band that a bar fills.
const BAR_FILL: f64 = 0.8;
/// Vega-Lite's band, in pixels.
const BAND_PIXELS: f64 = 20.0;
/// The share of a continuous axis that a tick takes.
const TICK_LENGTH: f64 = 0.03;

pub(super) struct Position {
    pub domain: Domain,
    pub axis: Arc<Axis>,
}

pub(super) enum Domain {
    Discrete {
        categories: Categories,
        /// The first category is at the far end, as it is at the top of y.
        runs_backward: bool,
    },
    Continuous {
        scale: Continuous,
        /// The least distance between two values.
        gap: f64,
    },
}

impl Position {
    pub fn read(uses: &[Use<'_>], context: &Context) -> Result<Self> {
        let mut fields = uses
            .iter()
            .map(|(_, channel)| *channel)
            .filter(|channel| !channel.is_constant());
        let channel = fields.clone().next().unwrap_or(uses[0].1);
        if fields.any(|other| other.kind != channel.kind) {
            return Err(Unsupported::DifferentAxes);
        }
        if uses
            .iter()
            .any(|(_, channel)| channel.definition.get("scale").is_some_and(Value::is_null))
        {
            return Err(Unsupported::NoScale);
        }
        if !scale_property(uses, "range").is_null() {
            context.note_ignored(&format!("the {} scale", channel.name), "range");
        }
        // Constants take their type from the fields that share their scale.
        let uses = uses
            .iter()
            .copied()
            .sorted_by_key(|(_, channel)| channel.is_constant())
            .collect_vec();
        if channel.kind == Kind::Discrete {
            Self::discrete(&uses, context)
        } else {
            Self::continuous(&uses, context)
        }
    }

    fn discrete(uses: &[Use<'_>], context: &Context) -> Result<Self> {
        let categories = Categories::read(uses, context)?;
        let runs_backward = (uses[0].1.name == "y") != (scale_property(uses, "reverse") == true);
        let ticks = categories
            .labels()
            .iter()
            .enumerate()
            .map(|(index, label)| Tick {
                share: band(index, categories.len(), runs_backward).middle(),
                label: label.clone(),
            });
        let axis = Axis {
            is_discrete: true,
            tick_sets: vec![
                ticks
                    .sorted_by(|a, b| a.share.total_cmp(&b.share))
                    .collect(),
            ],
            zero: None,
        };
        Ok(Self {
            axis: axis.into(),
            domain: Domain::Discrete {
                categories,
                runs_backward,
            },
        })
    }

    fn continuous(uses: &[Use<'_>], context: &Context) -> Result<Self> {
        let (first, channel) = uses[0];
        let is_temporal = channel.kind == Kind::Temporal;
        let mut values = Vec::new();
        for &(part, channel) in uses {
            if is_temporal && channel.definition["datum"].is_string() {
                context.note(
                    "A constant that is text is read as a date, which Vega-Lite does not do.",
                );
            }
            gather(part, channel, is_temporal, &mut values)?;
        }
        values.sort_by(f64::total_cmp);
        values.dedup();
        let gaps = values
            .iter()
            .tuple_windows()
            .map(|(before, after)| after - before);
        let gap = gaps.min_by(f64::total_cmp).unwrap_or(f64::INFINITY);

        let has_free_bars = uses.iter().any(|(part, channel)| {
            let layer = &part.layer;
            layer.shape == Shape::Bar
                && is_base(layer, channel)
                && !fills_band(layer, channel)
                && layer.second(&channel.name).is_none()
        });
        let is_along_path = matches!(first.layer.shape, Shape::Bar | Shape::Line | Shape::Area)
            && is_base(&first.layer, channel);
        let is_ranged = first.layer.second(&channel.name).is_some();
        let must_have_zero = matches!(first.layer.shape, Shape::Bar | Shape::Area) && !is_ranged;
        let defaults = Defaults {
            includes_zero: !channel.is_binned()
                && !channel.is_guessed
                && !is_along_path
                && (must_have_zero || context.usually_has_zero),
            is_rounded: !channel.is_binned(),
            bar_gap: has_free_bars.then_some(gap),
        };
        let scale = Continuous::read(uses, &values, defaults, context)?;

        let is_normalized = |(part, channel): &Use<'_>| {
            let stack = part.layer.stack_along(&channel.name);
            stack.is_some_and(|stack| stack.stacking == Stacking::Normalized)
        };
        let formatted = uses.iter().find(|(_, channel)| channel.format().is_some());
        let ticker = Ticker {
            scale,
            channel: formatted.unwrap_or(&uses[0]).1,
            values: &values,
            is_percent: channel.values.is_share() || uses.iter().any(is_normalized),
            fills_periods: uses.iter().any(|(part, channel)| {
                fills_band(&part.layer, channel) && band_shift(&part.layer, channel) == 0.0
            }),
            context,
        };
        let has_zero = !is_temporal && (scale.low..=scale.high).contains(&0.0);
        let axis = Axis {
            is_discrete: false,
            tick_sets: ticker.sets(),
            zero: has_zero.then(|| scale.share(0.0)),
        };
        Ok(Self {
            axis: axis.into(),
            domain: Domain::Continuous { scale, gap },
        })
    }

    /// The stretch of the axis that belongs to a mark: its category's band, its bin or its period,
    /// or else the room up to its neighbours.
    pub fn cell(&self, layer: &Layer, channel: &Channel, row: usize) -> Option<Span> {
        let datum = &channel.values.values[row];
        match &self.domain {
            Domain::Discrete {
                categories,
                runs_backward,
            } => Some(band(
                categories.index_of(datum)?,
                categories.len(),
                *runs_backward,
            )),
            Domain::Continuous { scale, gap } => {
                if let Some([start, end]) = band_edges(layer, channel, row) {
                    return Some(Span {
                        from: scale.share(start),
                        to: scale.share(end),
                    });
                }
                let room = (gap / (scale.high - scale.low)).min(MAX_THICKNESS);
                Some(Span::around(scale.share(value_of(channel, row)?), room))
            }
        }
    }
}

pub(super) fn band(index: usize, count: usize, runs_backward: bool) -> Span {
    let edge = |index: usize| {
        let share = index as f64 / count as f64;
        if runs_backward { 1.0 - share } else { share }
    };
    Span {
        from: edge(index),
        to: edge(index + 1),
    }
}

fn is_base(layer: &Layer, channel: &Channel) -> bool {
    layer.axes()[0] == channel.name
}

/// Whether marks reach from the start of their bin or period to its end.
fn fills_band(layer: &Layer, channel: &Channel) -> bool {
    let is_wide = matches!(layer.shape, Shape::Bar | Shape::Rect | Shape::Tick)
        || layer.offset(&channel.name).is_some();
    let is_range = channel.name.ends_with('2') || layer.second(&channel.name).is_some();
    is_wide && (channel.is_binned() || (channel.unit.is_some() && !is_range))
}

/// By what share of its period a bar is moved, as when it is centred on the period's start.
fn band_shift(layer: &Layer, channel: &Channel) -> f64 {
    let given = channel.definition["bandPosition"]
        .as_f64()
        .or(layer.mark["timeUnitBandPosition"].as_f64());
    let is_shifted = channel.unit.is_some() && layer.offset(&channel.name).is_none();
    given
        .filter(|_| is_shifted)
        .map_or(0.0, |position| position.clamp(0.0, 1.0) - 0.5)
}

/// The start and the end of a mark's bin, or of the period that it fills.
fn band_edges(layer: &Layer, channel: &Channel, row: usize) -> Option<[f64; 2]> {
    if !channel.is_binned() && !fills_band(layer, channel) {
        return None;
    }
    let start = value_of(channel, row)?;
    let end = match layer.second(&channel.name) {
        Some(second) => value_of(second, row)?,
        None => channel.end(row)?,
    };
    let shift = band_shift(layer, channel) * (end - start);
    Some([start + shift, end + shift])
}

/// A constant may be a date that is written as text.
pub(super) fn value_of(channel: &Channel, row: usize) -> Option<f64> {
    let datum = &channel.values.values[row];
    datum
        .finite()
        .or_else(|| datum.instant().filter(|_| channel.is_constant()))
}

/// Adds the values that a scale must hold for one of its uses.
fn gather(part: &Part, channel: &Channel, is_temporal: bool, values: &mut Vec<f64>) -> Result<()> {
    let layer = &part.layer;
    if let Some(bins) = channel.bins {
        values.extend([bins.start, bins.stop]);
    }
    for &row in &part.rows {
        if let Some(stack) = layer.stack_along(&channel.name) {
            values.extend(
                [stack.starts[row], stack.ends[row]]
                    .into_iter()
                    .filter(|edge| edge.is_finite()),
            );
            continue;
        }
        let value = value_of(channel, row);
        if channel.is_constant()
            && (value.is_none()
                || (is_temporal && channel.kind == Kind::Quantitative && value < Some(1e8)))
        {
            return Err(Unsupported::DifferentAxes);
        }
        values.extend(value);
        values.extend(
            layer
                .second(&channel.name)
                .and_then(|second| value_of(second, row)),
        );
        if let Some(edges) = band_edges(layer, channel, row) {
            values.extend(edges);
        } else if channel.definition["bandPosition"].as_f64() > Some(0.0) {
            values.extend(channel.end(row));
        }
    }
    Ok(())
}

/// Places the marks of one part along one axis.
pub(super) struct Placer<'a> {
    part: &'a Part,
    axis: &'static str,
    scaled: Option<(&'a Channel, &'a Position)>,
    offset: Option<(&'a Channel, &'a Categories)>,
    /// Where the spec puts the near and the far end in pixels, as shares.
    pixels: [Option<f64>; 2],
    /// The spec puts them outside the plot, where there is no room.
    pub is_beyond_edge: bool,
    /// The share of its band that a bar fills.
    fill: f64,
}

impl<'a> Placer<'a> {
    pub fn new(
        part: &'a Part,
        axis: &'static str,
        position: Option<&'a Position>,
        offsets: Option<&'a Categories>,
    ) -> Self {
        let layer = &part.layer;
        let length = match position.map(|position| &position.domain) {
            Some(Domain::Discrete { categories, .. }) => {
                BAND_PIXELS * categories.len().max(1) as f64
            }
            _ => part.size[usize::from(axis == "y")],
        };
        let pixels = [axis.to_owned(), format!("{axis}2")].map(|name| {
            let given = layer.encoding[&name]
                .get("value")
                .unwrap_or(&layer.mark[&name]);
            let share = if given.is_string() {
                1.0
            } else {
                given.as_f64()? / length
            };
            Some(if axis == "y" { 1.0 - share } else { share })
        });
        let size = layer.encoding["size"]
            .get("value")
            .unwrap_or(&layer.mark["size"]);
        Self {
            part,
            axis,
            scaled: layer.channel(axis).zip(position),
            offset: layer.offset(axis).zip(offsets),
            is_beyond_edge: pixels
                .iter()
                .flatten()
                .any(|share| !Span::at(*share).is_inside()),
            pixels: pixels.map(|end| end.map(|share| share.clamp(0.0, 1.0))),
            fill: size
                .as_f64()
                .map_or(BAR_FILL, |size| (size / BAND_PIXELS).clamp(0.2, BAR_FILL)),
        }
    }

    /// Which of the lanes of its band a mark's offset puts it in.
    pub fn lane(&self, row: usize) -> Option<usize> {
        let (channel, lanes) = self.offset?;
        lanes.index_of(&channel.values.values[row])
    }

    /// Nothing if the mark has no value here, or one that the scale lacks.
    pub fn span(&self, row: usize) -> Option<Span> {
        let layer = &self.part.layer;
        let Some((channel, position)) = self.scaled else {
            return Some(self.unscaled(row));
        };
        let holds_values = layer.axes()[1] == self.axis;
        let can_stretch = layer.shape.is_filled() || layer.shape == Shape::Rule;

        if let Domain::Continuous { scale, .. } = &position.domain {
            if let Some(stack) = layer.stack_along(self.axis) {
                let has_value = stack.is_imputed(row) || value_of(channel, row).is_some();
                let [from, to] = [stack.starts[row], stack.ends[row]].map(|edge| scale.share(edge));
                let span = Span { from, to };
                let progress = channel.definition["bandPosition"].as_f64().unwrap_or(1.0);
                let span = if can_stretch {
                    span
                } else {
                    Span::at(span.along(progress))
                };
                return (has_value && to.is_finite()).then_some(span);
            }
            let is_alone = layer.channel(layer.axes()[0]).is_none();
            let is_free = layer.second(self.axis).is_none() && self.pixels[1].is_none();
            let grows = match layer.shape {
                Shape::Bar | Shape::Area => holds_values,
                Shape::Rule => holds_values && !is_alone,
                shape => shape == Shape::Rect,
            };
            if grows && is_free && !fills_band(layer, channel) && !channel.is_binned() {
                return Some(Span {
                    from: scale.baseline(),
                    to: scale.share(value_of(channel, row)?),
                });
            }
        }

        let cell = position.cell(layer, channel, row)?;
        if can_stretch && !channel.is_prebinned() {
            let far = match layer.second(self.axis) {
                Some(second) => Some(position.cell(layer, second, row)?.middle()),
                None => self.pixels[1],
            };
            if let Some(to) = far {
                return Some(Span {
                    from: cell.middle(),
                    to,
                });
            }
        }
        Some(self.within(cell, channel, position, row))
    }

    /// Where in its cell a mark lies that does not stretch along this axis.
    fn within(&self, cell: Span, channel: &Channel, position: &Position, row: usize) -> Span {
        let layer = &self.part.layer;
        if self.offset.is_some() {
            return self.in_lane(cell, row);
        }
        let is_continuous = matches!(position.domain, Domain::Continuous { .. });
        match layer.shape {
            Shape::Rect => cell,
            Shape::Bar if is_continuous && channel.is_binned() => cell,
            Shape::Bar => Span::around(cell.middle(), cell.length() * self.fill),
            Shape::Tick if is_base(layer, channel) && channel.is_banded() => {
                Span::around(cell.middle(), cell.length() * BAR_FILL)
            }
            Shape::Tick if is_base(layer, channel) => Span::around(cell.middle(), TICK_LENGTH),
            _ => Span::at(
                match (
                    channel.definition["bandPosition"].as_f64(),
                    &position.domain,
                ) {
                    (Some(progress), Domain::Continuous { scale, .. })
                        if channel.unit.is_some() =>
                    {
                        let to = channel
                            .end(row)
                            .map_or(cell.middle(), |end| scale.share(end));
                        Span {
                            from: cell.middle(),
                            to,
                        }
                        .along(progress)
                    }
                    (Some(progress), _) if channel.is_banded() => cell.along(progress),
                    _ => cell.middle(),
                },
            ),
        }
    }

    fn in_lane(&self, cell: Span, row: usize) -> Span {
        let count = self.offset.map_or(1, |(_, lanes)| lanes.len().max(1));
        let lane = band(self.lane(row).unwrap_or(0), count, false);
        // Lanes run from the left or the top, even on a reversed axis.
        let length = BAR_FILL
            * if self.axis == "y" {
                -cell.length()
            } else {
                cell.length()
            };
        let [from, to] = [lane.from, lane.to].map(|edge| cell.middle() + (edge - 0.5) * length);
        let span = Span { from, to };
        match self.part.layer.shape {
            Shape::Bar | Shape::Rect | Shape::Tick => span,
            _ => Span::at(span.middle()),
        }
    }

    /// With no channel, a mark crosses the whole plot or lies in its middle.
    fn unscaled(&self, row: usize) -> Span {
        let layer = &self.part.layer;
        let is_range = layer.second("x").or(layer.second("y")).is_some();
        match (self.pixels, layer.shape) {
            ([Some(from), Some(to)], _) => Span { from, to },
            ([Some(at), None], _) => Span::at(at),
            _ if self.offset.is_some() => self.in_lane(band(0, 1, self.axis == "y"), row),
            (_, Shape::Rule) if is_range => Span::at(0.5),
            (_, Shape::Rule | Shape::Rect | Shape::Area) => Span::WHOLE,
            (_, Shape::Bar | Shape::Tick) => Span::around(0.5, self.fill),
            _ => Span::at(0.5),
        }
    }
}

/// A value of `channel` and, if it has one, the far end of its range.
pub(super) fn range_of<'a>(
    layer: &'a Layer,
    channel: &'a Channel,
    row: usize,
) -> (&'a Datum, Option<&'a Datum>) {
    let far = layer
        .second(&channel.name)
        .map(|second| &second.values.values[row]);
    (&channel.values.values[row], far)
}
