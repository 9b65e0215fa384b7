//! Parting the marks of a layer into series, and giving each its look.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::Value;

use super::channel::Channel;
use super::condition::Branch;
use super::context::Context;
use super::frame::{Field, group_rows};
use super::layer::{Layer, STYLES};
use super::part::{Part, Scaled};
use super::scales::Scales;
use super::style::{self, Style};
use super::{Result, Unsupported, text_of};
use crate::chart::colour::Rgb;
use crate::chart::figure::{Anchor, Curve, Gauge, Look, Mark, Series, Shape, TextPlacement};

const STYLED: [Scaled; 5] = [
    Scaled::Colour,
    Scaled::Symbol,
    Scaled::Dash,
    Scaled::Opacity,
    Scaled::Size,
];
/// The area of Vega-Lite's largest point, in square pixels.
const LARGEST_POINT: f64 = 361.0;
/// A thin mark that is brighter than this would not be seen on white.
const MAX_BRIGHTNESS: f64 = 0.93;

pub(super) struct Painter<'a> {
    part: &'a Part,
    styles: Vec<(Scaled, &'a Channel, &'a Style)>,
}

/// The marks of one series.
pub(super) struct Group {
    pub rows: Vec<usize>,
    /// What a readout calls it, which says more than its legend may.
    pub name: String,
    pub look: Look,
    /// Neither a channel nor the spec has given it a colour.
    pub is_plain: bool,
    /// Its place in each of the domains that tell it apart.
    pub ranks: Vec<usize>,
}

impl<'a> Painter<'a> {
    pub fn new(part: &'a Part, scales: &'a Scales, context: &Context) -> Self {
        let layer = &part.layer;
        let mut styles = Vec::new();
        for scaled in STYLED {
            let (Some(channel), Some(style)) = (part.channel(scaled), scales.style(part, scaled))
            else {
                continue;
            };
            if is_overridden(layer, channel) {
                continue;
            }
            let rivals = scaled
                .channels()
                .iter()
                .filter_map(|name| layer.channel(name));
            for rival in
                rivals.filter(|rival| rival.name != channel.name && !rival.repeats(channel))
            {
                context.note_ignored("the encoding", &rival.name);
            }
            let can_be_sized = matches!(layer.shape, Shape::Point | Shape::Text);
            if (layer.shape.is_path() && style.is_continuous())
                || (scaled == Scaled::Size && !can_be_sized)
            {
                context.note(format!(
                    "The {} that stands for {} is not shown.",
                    channel.name,
                    channel.title()
                ));
            }
            styles.push((scaled, channel, style));
        }
        Self { part, styles }
    }

    /// Whether a channel says no more than an axis does, and so needs no legend.
    fn is_redundant(&self, channel: &Channel) -> bool {
        let mut axes = ["x", "y"]
            .into_iter()
            .filter_map(|axis| self.part.layer.channel(axis));
        axes.any(|axis| axis.repeats(channel))
    }

    fn shows_amounts(&self, scaled: Scaled, channel: &Channel) -> bool {
        let shape = self.part.layer.shape;
        let can_be_sized = matches!(shape, Shape::Point | Shape::Text);
        !shape.is_path() && !self.is_redundant(channel) && (scaled != Scaled::Size || can_be_sized)
    }

    pub fn gauges(&self) -> impl Iterator<Item = &Arc<Gauge>> {
        let shown = self
            .styles
            .iter()
            .filter(|(scaled, channel, _)| self.shows_amounts(*scaled, channel));
        shown.filter_map(|(.., style)| style.gauge.as_ref())
    }

    /// The series in the order of their legends.
    pub fn groups(&self, context: &Context) -> Result<Vec<Group>> {
        let layer = &self.part.layer;
        let splitting = layer
            .channels
            .iter()
            .filter(|channel| self.splits(channel))
            .collect_vec();
        let mut keys = splitting
            .iter()
            .map(|channel| channel.values.clone())
            .collect_vec();
        let mut groups = Vec::new();
        if !layer.shape.is_path() {
            // The branch of a text changes what is written, and not how it looks.
            for (_, conditions) in layer.conditions.iter().filter(|(name, _)| *name != "text") {
                let first = self.part.rows.first().map(|&row| conditions.of_row(row).0);
                if self
                    .part
                    .rows
                    .iter()
                    .any(|&row| Some(conditions.of_row(row).0) != first)
                {
                    keys.push(Field::new(
                        "",
                        (0..layer.frame.len()).map(|row| conditions.of_row(row).0),
                    ));
                }
            }
        }
        for rows in group_rows(&keys, self.part.rows.iter().copied(), context)? {
            groups.push(self.group(rows, &splitting));
        }
        groups.sort_by(|a, b| a.ranks.cmp(&b.ranks));
        Ok(groups)
    }

    fn splits(&self, channel: &Channel) -> bool {
        let layer = &self.part.layer;
        let is_path = layer.shape.is_path();
        match channel.name.as_str() {
            "shape" | "xOffset" | "yOffset" => !is_path,
            _ if channel.reduction.is_some() => false,
            "detail" | "key" => true,
            "order" => layer.shape == Shape::Area,
            "strokeWidth" => is_path,
            "size" if layer.shape == Shape::Line => layer.mark["type"] != "trail",
            name => STYLES.contains(&name) && style::is_discrete(layer, channel),
        }
    }

    fn group(&self, rows: Vec<usize>, splitting: &[&Channel]) -> Group {
        let row = rows[0];
        let mut group = Group {
            rows,
            name: String::new(),
            look: self.constant_look(row),
            is_plain: false,
            ranks: Vec::new(),
        };
        group.is_plain = !group.look.is_colour_chosen;
        let mut labels = Vec::new();
        for scaled in STYLED {
            let mut is_constant = false;
            for (index, branch) in scaled
                .channels()
                .iter()
                .filter_map(|name| self.branch(name, row))
            {
                is_constant |= branch.value.is_some();
                if !branch.label.is_empty() {
                    labels.push(branch.label.clone());
                    group.ranks.push(usize::MAX / 2 + index);
                    if matches!(scaled, Scaled::Symbol | Scaled::Dash | Scaled::Size) {
                        let is_otherwise = branch.label == "otherwise";
                        group.look.symbol = if is_otherwise { 0 } else { index + 1 };
                        group.look.dash = group.look.symbol;
                    }
                }
            }
            let styled = self.styles.iter().find(|(of, ..)| *of == scaled);
            if let Some(&(_, channel, style)) = styled
                && (!is_constant || self.takes_field(channel, row))
            {
                labels.extend(self.apply(scaled, channel, style, &mut group));
            }
        }
        // Bars that only an offset tells apart need a legend too.
        if labels.is_empty() && group.is_plain {
            let offsets = splitting
                .iter()
                .filter(|channel| channel.name.ends_with("Offset"));
            labels.extend(offsets.map(|channel| channel.name_of(&channel.values.values[row])));
        }
        group.look.label = labels.iter().unique().join(", ");

        let naming = splitting
            .iter()
            .filter(|channel| !self.is_redundant(channel) && channel.name != "order");
        let names = naming.map(|channel| channel.name_of(&channel.values.values[row]));
        group.name = labels.into_iter().chain(names).unique().join(", ");
        group
    }

    /// Gives a group what one scale says of it, and returns its label in that scale's legend.
    fn apply(
        &self,
        scaled: Scaled,
        channel: &Channel,
        style: &Style,
        group: &mut Group,
    ) -> Option<String> {
        let datum = &channel.values.values[group.rows[0]];
        let look = &mut group.look;
        if scaled == Scaled::Colour {
            group.is_plain = false;
            look.colour = style.colour(datum).unwrap_or(Rgb::SILVER);
            look.is_colour_chosen = style.are_colours_chosen && !style.is_continuous();
        }
        if style.is_continuous() {
            return None;
        }
        if scaled == Scaled::Opacity {
            look.opacity = style.opacity(datum).unwrap_or(look.opacity);
        }
        let (index, label) = match style.category(datum) {
            Some((index, label)) => (index, label.to_owned()),
            None => (usize::MAX / 4, channel.name_of(datum)),
        };
        group.ranks.push(index);
        match scaled {
            Scaled::Symbol => look.symbol = index,
            Scaled::Dash => look.dash = index,
            Scaled::Size if self.shows_amounts(scaled, channel) => return None,
            _ => {}
        }
        (!self.is_redundant(channel)).then_some(label)
    }

    fn branch(&self, name: &str, row: usize) -> Option<(usize, &'a Branch)> {
        Some(self.part.layer.conditions.get(name)?.of_row(row))
    }

    fn takes_field(&self, channel: &Channel, row: usize) -> bool {
        self.branch(&channel.name, row)
            .is_none_or(|(_, branch)| branch.value.is_none())
    }

    /// What the encoding gives a mark as a constant, or else the mark's own property.
    fn constant(&self, name: &str, row: usize) -> &'a Value {
        let given = self
            .branch(name, row)
            .and_then(|(_, branch)| branch.value.as_ref());
        given.unwrap_or(&self.part.layer.mark[name])
    }

    fn constant_look(&self, row: usize) -> Look {
        let layer = &self.part.layer;
        let is_stroked = is_stroked(layer);
        let [own, other] = if is_stroked {
            ["stroke", "fill"]
        } else {
            ["fill", "stroke"]
        };
        let paint = |name| style::parse_colour(self.constant(name, row));
        let main = paint(own).or_else(|| paint("color"));
        let lacks_main = main.map_or(
            layer.mark.get(own).is_some_and(Value::is_null),
            |(_, opacity)| opacity == 0.0,
        );
        // An outline gives a mark its colour only where there is no fill.
        let chosen = match (lacks_main, is_stroked) {
            (true, _) => paint(other),
            (false, true) => main.or_else(|| paint(other)),
            (false, false) => main,
        };

        let usual = match layer.shape {
            Shape::Point => 0.75,
            Shape::Area if layer.stack.is_none() => 0.6,
            Shape::Area => 0.85,
            _ => 1.0,
        };
        let part = if is_stroked {
            "strokeOpacity"
        } else {
            "fillOpacity"
        };
        let given = ["opacity", part]
            .into_iter()
            .filter_map(|name| self.constant(name, row).as_f64());
        let mut opacity = given.product1().unwrap_or(usual);
        let has_outline = layer.channel(other).is_some();
        opacity *= chosen.map_or(f64::from(!lacks_main || has_outline), |(_, opacity)| {
            opacity
        });
        let mut colour = chosen.map_or(Rgb::INK, |(colour, _)| colour);
        if colour.brightness() > MAX_BRIGHTNESS && !matches!(layer.shape, Shape::Text | Shape::Tick)
        {
            colour = Rgb::SILVER;
        }
        let dashes = self.constant("strokeDash", row);
        Look {
            label: String::new(),
            shape: layer.shape,
            colour,
            is_colour_chosen: chosen.is_some(),
            is_hollow: (lacks_main || is_stroked) && layer.shape.is_filled(),
            opacity: f64::clamp(opacity, 0.0, 1.0),
            symbol: 0,
            dash: usize::from(dashes[1].as_f64().is_some_and(|gap| gap > 0.0)),
        }
    }

    /// Gives a mark its own shade and size, and returns the amounts that those stand for.
    pub fn shade(&self, row: usize, mark: &mut Mark) -> Vec<(&'a Channel, String)> {
        let mut amounts = Vec::new();
        if let Some((_, branch)) = self
            .branch("size", row)
            .filter(|(_, branch)| !branch.label.is_empty())
        {
            let area = branch.value.as_ref().and_then(Value::as_f64);
            mark.size = area.map(|area| (area / LARGEST_POINT).clamp(0.0, 1.0));
        }
        for &(scaled, channel, style) in &self.styles {
            let datum = &channel.values.values[row];
            let is_shown = self.shows_amounts(scaled, channel);
            if !self.takes_field(channel, row) {
                continue;
            }
            if scaled == Scaled::Size {
                mark.size = style.progress(datum);
            }
            if !style.is_continuous() {
                continue;
            }
            match scaled {
                Scaled::Colour => mark.colour = style.colour(datum),
                Scaled::Opacity => mark.opacity = style.opacity(datum),
                _ => {}
            }
            if is_shown && scaled != Scaled::Size {
                mark.shade = mark.shade.or(style.level(datum));
            }
            if !self.is_redundant(channel)
                && !amounts
                    .iter()
                    .any(|(other, _): &(&Channel, _)| other.repeats(channel))
            {
                amounts.push((channel, channel.exact(datum)));
            }
        }
        amounts
    }

    /// What a text mark says.
    pub fn text(&self, row: usize) -> String {
        let layer = &self.part.layer;
        match layer.channel("text") {
            Some(channel) if self.takes_field(channel, row) => {
                channel.label_of(&channel.values.values[row])
            }
            _ => match self.constant("text", row) {
                Value::Number(number) => number.to_string(),
                other => text_of(other),
            },
        }
    }

    /// A series with no marks yet.
    pub fn series(&self, look: Look) -> Result<Series> {
        let layer = &self.part.layer;
        let curve = match layer.mark["interpolate"].as_str().unwrap_or("linear") {
            "step" => Curve::StepMidway,
            "step-before" => Curve::StepBefore,
            "step-after" => Curve::StepAfter,
            // A smooth curve says no more than the points that it is drawn from.
            "linear" | "monotone" | "basis" | "cardinal" | "natural" | "catmull-rom" => {
                Curve::Straight
            }
            other => return Err(Unsupported::Interpolation(other.into())),
        };
        let pixels = |names: [&str; 2]| -> f64 {
            let given = names
                .into_iter()
                .filter_map(|name| layer.mark[name].as_f64());
            given.sum::<f64>().clamp(-60.0, 60.0)
        };
        let to_middle = match layer.mark["baseline"].as_str() {
            Some("top" | "line-top") => 6.0,
            Some("bottom" | "line-bottom" | "alphabetic") => -6.0,
            _ => 0.0,
        };
        Ok(Series {
            look,
            curve,
            runs_vertically: layer.horizontal,
            text_placement: TextPlacement {
                anchor: match layer.mark["align"].as_str() {
                    Some("left") => Anchor::Start,
                    Some("right") => Anchor::End,
                    _ => Anchor::Middle,
                },
                right: pixels(["dx", "xOffset"]),
                down: pixels(["dy", "yOffset"]) + to_middle,
            },
            ..Series::default()
        })
    }
}

/// Whether a layer's colour is that of its marks' outlines.
fn is_stroked(layer: &Layer) -> bool {
    match layer.shape {
        Shape::Line | Shape::Rule => true,
        Shape::Point => layer.mark["type"] == "point" && layer.mark["filled"] != true,
        _ => layer.mark["filled"] == false,
    }
}

/// A mark's own fill or stroke wins over the `color` channel.
fn is_overridden(layer: &Layer, channel: &Channel) -> bool {
    let own = if is_stroked(layer) { "stroke" } else { "fill" };
    channel.name == "color" && layer.mark[own].is_string()
}
