//! The scales of colour, opacity, size, symbol and dash.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use serde_json::Value;

use super::Result;
use super::categories::Categories;
use super::channel::{Channel, Kind};
use super::context::Context;
use super::continuous::{Continuous, Defaults};
use super::datum::Datum;
use super::layer::Layer;
use super::part::{Scaled, Use, scale_property};
use crate::chart::colour::{self, Rgb};
use crate::chart::figure::{Gauge, Shape};

/// How many colours a gauge shows.
const GAUGE_STEPS: u32 = 12;
const USUAL_OPACITIES: [f64; 2] = [0.3, 0.8];

/// Gives each name its own colour, the same in every panel.
#[derive(Default)]
pub(super) struct Palette(HashMap<String, usize>);

pub(super) struct Style {
    domain: Domain,
    /// One for each category, or the stops of a ramp.
    colours: Vec<Rgb>,
    pub are_colours_chosen: bool,
    /// The numbers that the spec lists as the range.
    range: Vec<f64>,
    pub gauge: Option<Arc<Gauge>>,
}

enum Domain {
    Discrete(Categories),
    Continuous {
        scale: Continuous,
        midpoint: Option<f64>,
    },
    /// The data holds the colours or the opacities themselves.
    Literal,
}

impl Palette {
    /// That of a series with no name, which must not be taken for one that has.
    pub fn unnamed(&self) -> Rgb {
        if self.0.is_empty() {
            Rgb::of_series(0)
        } else {
            Rgb::SLATE
        }
    }

    pub fn colour(&mut self, name: &str) -> Rgb {
        let next = self.0.len();
        Rgb::of_series(*self.0.entry(name.into()).or_insert(next))
    }
}

/// Whether a channel's values part a layer into series.
pub(super) fn is_discrete(layer: &Layer, channel: &Channel) -> bool {
    let parts_lines =
        layer.shape.is_path() && channel.reduction.is_none() && channel.name != "size";
    let is_heat = layer.shape == Shape::Rect && channel.kind == Kind::Temporal;
    !is_heat && (channel.kind == Kind::Discrete || channel.is_binned() || parts_lines)
}

/// A colour of CSS, or the last of a gradient, with its opacity.
pub(super) fn parse_colour(value: &Value) -> Option<(Rgb, f64)> {
    let last_stop = value["stops"].as_array().and_then(|stops| stops.last());
    match last_stop.map_or(value, |stop| &stop["color"]).as_str()? {
        "none" => Some((Rgb::WHITE, 0.0)),
        text => Rgb::parse(text),
    }
}

impl Style {
    pub fn read(
        scaled: Scaled,
        uses: &[Use<'_>],
        palette: &mut Palette,
        context: &Context,
    ) -> Result<Self> {
        let (part, channel) = uses[0];
        let range = scale_property(uses, "range");
        if range.is_object() {
            context.note_ignored(&format!("the {} scale", channel.name), "range");
        }
        let listed = range.as_array().map_or(&[][..], Vec::as_slice);
        let colours = listed
            .iter()
            .filter_map(parse_colour)
            .map(|(colour, _)| colour)
            .collect_vec();
        let mut style = Self {
            domain: Domain::Literal,
            are_colours_chosen: !colours.is_empty(),
            colours,
            range: listed.iter().filter_map(Value::as_f64).collect(),
            gauge: None,
        };
        let is_literal = channel.definition.get("scale").is_some_and(Value::is_null);
        if is_literal && matches!(scaled, Scaled::Colour | Scaled::Opacity) {
            style.are_colours_chosen = true;
        } else if is_discrete(&part.layer, channel) {
            style.read_categories(scaled, uses, palette, context)?;
        } else {
            style.read_amounts(scaled, uses, context)?;
        }
        Ok(style)
    }

    fn read_categories(
        &mut self,
        scaled: Scaled,
        uses: &[Use<'_>],
        palette: &mut Palette,
        context: &Context,
    ) -> Result<()> {
        let channel = uses[0].1;
        let categories = Categories::read(uses, context)?;
        let labels = categories.labels();
        if scaled == Scaled::Colour && self.colours.is_empty() {
            self.colours = if channel.is_binned() {
                // The palest of a ramp is too pale for a thin mark.
                let ramp = ramp(uses, false);
                let shade = |index| colour::blend(&ramp, (index + 1) as f64 / labels.len() as f64);
                (0..labels.len()).map(shade).collect()
            } else {
                labels.iter().map(|label| palette.colour(label)).collect()
            };
        }
        if scale_property(uses, "reverse") == true {
            self.colours.reverse();
            self.range.reverse();
        }
        if let (Scaled::Size, Some(first), Some(last)) = (scaled, labels.first(), labels.last()) {
            self.gauge = Some(Arc::new(Gauge {
                title: channel.title(),
                is_size: true,
                ends: [first.clone(), last.clone()],
                colours: Vec::new(),
            }));
        }
        self.domain = Domain::Discrete(categories);
        Ok(())
    }

    fn read_amounts(&mut self, scaled: Scaled, uses: &[Use<'_>], context: &Context) -> Result<()> {
        let channel = uses[0].1;
        let data = uses
            .iter()
            .flat_map(|(part, channel)| part.rows.iter().map(|&row| &channel.values.values[row]));
        let values = data.filter_map(Datum::finite).collect_vec();
        let defaults = Defaults {
            includes_zero: scaled == Scaled::Size,
            ..Defaults::default()
        };
        let scale = Continuous::read(uses, &values, defaults, context)?;
        let domain = scale_property(uses, "domain");
        let listed_middle = domain[1].as_f64().filter(|_| !domain[2].is_null());
        let midpoint = scale_property(uses, "domainMid").as_f64().or(listed_middle);
        if self.colours.len() < 2 {
            self.colours = ramp(uses, midpoint.is_some());
        }
        self.domain = Domain::Continuous { scale, midpoint };

        let mut ends = [scale.low, scale.high];
        if scaled == Scaled::Size && scale.is_reversed {
            ends.reverse();
        }
        let as_datum = |value| match channel.kind {
            Kind::Temporal => Datum::Moment(value),
            _ => Datum::Number(value),
        };
        let colours = (0..GAUGE_STEPS).map(|step| {
            let progress = f64::from(step) / f64::from(GAUGE_STEPS - 1);
            let datum = Datum::Number(scale.value_at(progress));
            match scaled {
                Scaled::Colour => self.colour(&datum).unwrap_or_default(),
                _ => Rgb::WHITE.towards(Rgb::of_series(0), self.opacity(&datum).unwrap_or(1.0)),
            }
        });
        self.gauge = Some(Arc::new(Gauge {
            title: channel.title(),
            is_size: scaled == Scaled::Size,
            ends: ends.map(|end| channel.label_of(&as_datum(end))),
            colours: colours.collect(),
        }));
        Ok(())
    }

    pub fn is_continuous(&self) -> bool {
        matches!(self.domain, Domain::Continuous { .. })
    }

    /// A category's place in the domain, and its label.
    pub fn category(&self, datum: &Datum) -> Option<(usize, &str)> {
        let Domain::Discrete(categories) = &self.domain else {
            return None;
        };
        let index = categories.index_of(datum)?;
        Some((index, &categories.labels()[index]))
    }

    /// From 0 for the least amount or the first category to 1, whichever way the range runs.
    pub fn level(&self, datum: &Datum) -> Option<f64> {
        match &self.domain {
            Domain::Discrete(categories) => {
                Some((categories.index_of(datum)? + 1) as f64 / categories.len() as f64)
            }
            Domain::Continuous { scale, .. } => {
                let share = scale.share(datum.finite()?).clamp(0.0, 1.0);
                Some(if scale.is_reversed {
                    1.0 - share
                } else {
                    share
                })
            }
            Domain::Literal => None,
        }
    }

    /// How far along the range a value lies.
    pub fn progress(&self, datum: &Datum) -> Option<f64> {
        let Domain::Continuous { scale, midpoint } = &self.domain else {
            return self.level(datum);
        };
        let share = scale.share(datum.finite()?).clamp(0.0, 1.0);
        Some(match midpoint.map(|midpoint| scale.share(midpoint)) {
            None => share,
            Some(middle) if share < middle => 0.5 * share / middle,
            Some(middle) => 0.5 + 0.5 * (share - middle) / (1.0 - middle).max(f64::MIN_POSITIVE),
        })
    }

    pub fn colour(&self, datum: &Datum) -> Option<Rgb> {
        match &self.domain {
            Domain::Discrete(categories) => {
                let index = categories
                    .index_of(datum)?
                    .checked_rem(self.colours.len())?;
                Some(self.colours[index])
            }
            Domain::Continuous { .. } => Some(colour::blend(&self.colours, self.progress(datum)?)),
            Domain::Literal => Rgb::parse(&datum.text()).map(|(colour, _)| colour),
        }
    }

    pub fn opacity(&self, datum: &Datum) -> Option<f64> {
        let opacity = match (&self.domain, &self.range[..]) {
            (Domain::Literal, _) => datum.finite()?,
            (Domain::Discrete(categories), [_, ..]) => {
                self.range[categories.index_of(datum)? % self.range.len()]
            }
            (_, &[least, .., most]) => least + (most - least) * self.progress(datum)?,
            _ => {
                let [least, most] = USUAL_OPACITIES;
                least + (most - least) * self.progress(datum)?
            }
        };
        Some(opacity.clamp(0.0, 1.0))
    }
}

fn ramp(uses: &[Use<'_>], has_midpoint: bool) -> Vec<Rgb> {
    let scheme = scale_property(uses, "scheme");
    let name = scheme.get("name").unwrap_or(scheme).as_str();
    colour::ramp(name.unwrap_or_default(), has_midpoint)
}
