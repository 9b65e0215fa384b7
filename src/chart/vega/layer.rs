//! One mark over one table: its channels, aggregated and stacked, with a row for each mark.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use serde_json::Value;

use super::channel::{Channel, Kind};
use super::condition::{self, Conditions};
use super::context::Context;
use super::datum::Datum;
use super::frame::Frame;
use super::stack::Stack;
use super::{Result, Unsupported, audit, check_mark_count};
use crate::chart::figure::Shape;
use crate::text;

pub(super) const POSITIONS: [&str; 7] = ["x", "y", "x2", "y2", "xOffset", "yOffset", "theta"];
/// The channels that change how a mark looks, in the order in which they sort a stack.
pub(super) const STYLES: [&str; 9] = [
    "color",
    "fill",
    "stroke",
    "opacity",
    "fillOpacity",
    "strokeOpacity",
    "strokeDash",
    "size",
    "shape",
];
pub(super) const FACETS: [&str; 3] = ["row", "column", "facet"];
/// They group rows and are not seen themselves, but for text.
const OTHERS: [&str; 7] = [
    "order",
    "text",
    "detail",
    "key",
    "tooltip",
    "href",
    "description",
];
/// They are noted as left out if they vary, and still group rows.
const NOT_DRAWN: [&str; 2] = ["strokeWidth", "angle"];

/// Gaps that differ by less than this, as those between months do, count as even.
const EVEN_GAPS: f64 = 1.15;

pub(super) struct Layer {
    pub shape: Shape,
    /// The mark's properties, over those of the config.
    pub mark: Value,
    pub encoding: Value,
    /// What it is of a composite mark, such as the median of a box plot.
    pub role: &'static str,
    pub channels: Vec<Channel>,
    /// The rows of the data.
    pub source: Frame,
    /// A row for each mark.
    pub frame: Frame,
    /// Its marks grow along x.
    pub horizontal: bool,
    pub stack: Option<Stack>,
    pub conditions: HashMap<String, Conditions>,
    /// The rows of `frame` that are drawn.
    pub rows: Vec<usize>,
}

impl Layer {
    pub fn read(
        shape: Shape,
        mark: Value,
        encoding: Value,
        source: Frame,
        context: &Context,
    ) -> Result<Self> {
        let mut layer = Self::unaggregated(shape, encoding, source, context)?;
        layer.mark = mark;
        layer.guess_types(context)?;
        layer.horizontal = layer.is_horizontal();
        layer.aggregate(context)?;
        check_mark_count(layer.frame.len())?;
        layer.stack = Stack::read(&mut layer, context)?;
        for (name, definition) in layer.encoding.as_object().into_iter().flatten() {
            if STYLES.contains(&name.as_str()) || name == "text" {
                let conditions = Conditions::read(definition, &layer.frame, context)?;
                layer.conditions.insert(name.clone(), conditions);
            }
        }
        layer.rows = layer.valid_rows(context)?;
        Ok(layer)
    }

    /// The channels bound to the data, with a row for each of its rows.
    pub fn unaggregated(
        shape: Shape,
        encoding: Value,
        source: Frame,
        context: &Context,
    ) -> Result<Self> {
        Ok(Self {
            channels: channels(&encoding, &source, context)?,
            shape,
            mark: Value::Null,
            encoding,
            role: "",
            rows: (0..source.len()).collect(),
            frame: source.clone(),
            source,
            horizontal: false,
            stack: None,
            conditions: HashMap::new(),
        })
    }

    pub fn channel(&self, name: &str) -> Option<&Channel> {
        self.channels.iter().find(|channel| channel.name == name)
    }

    /// The channel of the far end of a range along `axis`.
    pub fn second(&self, axis: &str) -> Option<&Channel> {
        let mut channels = self.channels.iter();
        channels.find(|channel| channel.name.strip_suffix('2') == Some(axis))
    }

    pub fn offset(&self, axis: &str) -> Option<&Channel> {
        let mut channels = self.channels.iter();
        channels.find(|channel| channel.name.strip_suffix("Offset") == Some(axis))
    }

    /// The names of its base axis and its value axis.
    pub fn axes(&self) -> [&'static str; 2] {
        if self.horizontal {
            ["y", "x"]
        } else {
            ["x", "y"]
        }
    }

    pub fn is_aggregated(&self) -> bool {
        self.channels
            .iter()
            .any(|channel| channel.reduction.is_some())
    }

    pub fn stack_along(&self, axis: &str) -> Option<&Stack> {
        self.stack.as_ref().filter(|stack| stack.axis == axis)
    }

    /// Vega-Lite takes a field with no type for categories. Where that would lose the amounts or
    /// the distances that a chart is about, this reads them as such and says so.
    fn guess_types(&mut self, context: &Context) -> Result<()> {
        for name in ["y", "x", "theta", "color"] {
            let has_measure = self.channels.iter().any(|channel| {
                POSITIONS.contains(&channel.name.as_str()) && channel.kind == Kind::Quantitative
            });
            let shape = self.shape;
            let Some(channel) = self
                .channels
                .iter_mut()
                .find(|channel| channel.name == name)
            else {
                continue;
            };
            let Some(kind) = kind_of_values(channel) else {
                continue;
            };
            let is_amount = kind == Kind::Quantitative
                && match name {
                    "color" => shape == Shape::Rect,
                    "x" if shape.is_path() => false,
                    _ => !has_measure && !matches!(shape, Shape::Rect | Shape::Text),
                };
            let is_distance = matches!(name, "x" | "y")
                && matches!(shape, Shape::Line | Shape::Area | Shape::Point)
                && has_measure
                && !is_evenly_spaced(channel);
            if is_amount || is_distance {
                context.note(format!(
                    "The field {} has no type, and is drawn to scale where Vega-Lite would list its values.",
                    channel.title()
                ));
                channel.kind = kind;
                channel.is_guessed = !is_amount;
                channel.convert(context)?;
            }
        }
        Ok(())
    }

    fn is_horizontal(&self) -> bool {
        let is_range = |axis| {
            let is_prebinned = self.channel(axis).is_some_and(Channel::is_prebinned);
            !self.encoding[format!("{axis}2")].is_null() && !is_prebinned
        };
        let can_be_turned = matches!(self.shape, Shape::Bar | Shape::Area | Shape::Line);
        let orient = self.mark["orient"].as_str().filter(|_| can_be_turned);
        let (x, y) = match (self.channel("x"), self.channel("y")) {
            (Some(x), Some(y)) => (x, y),
            _ if orient.is_some() => return orient == Some("horizontal"),
            (Some(x), None) if can_be_turned && !is_range("x") => return x.is_measure(),
            (None, Some(y)) if can_be_turned && !is_range("y") => return !y.is_measure(),
            (Some(x), None) => return !x.is_banded() && !is_range("y"),
            (None, Some(y)) => return y.is_banded(),
            (None, None) => return false,
        };
        let is_aggregated = [x, y].map(|channel| channel.reduction.is_some());
        if self.shape == Shape::Bar && is_aggregated[0] != is_aggregated[1] {
            return is_aggregated[0];
        }
        if let Some(orient) = orient {
            return orient == "horizontal";
        }
        if is_range("x") != is_range("y") {
            return is_range("x");
        }
        match (x.is_measure(), y.is_measure()) {
            (true, true) => false,
            (false, false) if self.shape.is_path() => y.kind == Kind::Temporal && x.kind != y.kind,
            (false, false) => y.is_banded() && !x.is_banded(),
            (x_is_measure, _) => x_is_measure,
        }
    }

    /// If any channel has an aggregate, all the others group the rows.
    fn aggregate(&mut self, context: &Context) -> Result<()> {
        let (reduced, keys): (Vec<_>, Vec<_>) = self
            .channels
            .iter()
            .partition(|channel| channel.reduction.is_some());
        if !reduced.is_empty() {
            let keys = keys
                .iter()
                .map(|channel| channel.values.clone())
                .collect_vec();
            let groups = self.source.groups(&keys, context)?;
            self.frame = self.source.keys_of(&groups, &[], context)?;
            for channel in &mut self.channels {
                channel.reduce(&groups, context)?;
            }
        } else if self.is_constant() {
            // A constant is drawn once, not once for each row.
            let groups = self.source.groups(&[], context)?;
            let firsts = groups.iter().map(|rows| rows[0]).collect_vec();
            self.frame = self.source.select(&firsts, context)?;
            for channel in &mut self.channels {
                channel.reduce(&groups, context)?;
            }
        }
        for channel in &self.channels {
            self.frame.set(channel.values.clone(), context)?;
        }
        Ok(())
    }

    fn is_constant(&self) -> bool {
        let mut definitions = self.encoding.as_object().into_iter().flatten();
        self.channels.iter().all(Channel::is_constant)
            && definitions.all(|(_, definition)| definition["condition"].is_null())
    }

    /// A null on a continuous scale leaves a mark out, but in a line it stays as a gap.
    fn valid_rows(&self, context: &Context) -> Result<Vec<usize>> {
        let mode = self.mark.get("invalid");
        let keeps_gaps = self.shape.is_path() && mode.is_none_or(|mode| mode != "filter");
        let mut dropped = HashSet::new();
        for channel in &self.channels {
            let name = channel.name.as_str();
            let is_scaled = POSITIONS.contains(&name) || STYLES.contains(&name);
            if !is_scaled || channel.kind == Kind::Discrete {
                continue;
            }
            let nulls = channel.values.values.iter().positions(Datum::is_missing);
            let is_imputed = |row: &usize| {
                self.stack
                    .as_ref()
                    .is_some_and(|stack| stack.is_imputed(*row))
            };
            let nulls = nulls.filter(|row| !is_imputed(row)).collect_vec();
            if nulls.is_empty() {
                continue;
            }
            if mode.is_some_and(|mode| mode.is_null() || mode == "show") {
                return Err(Unsupported::NullsShown);
            }
            if keeps_gaps && name.starts_with(self.axes()[1]) {
                continue;
            }
            let rows = channel
                .source
                .values
                .iter()
                .filter(|datum| datum.is_missing());
            let lacking = match channel.reduction {
                Some(_) => text::count(nulls.len(), "group"),
                None => text::count(rows.count(), "row"),
            };
            context.note(format!(
                "Left out for having no {}: {lacking}.",
                channel.title()
            ));
            dropped.extend(nulls);
        }
        Ok((0..self.frame.len())
            .filter(|row| !dropped.contains(row))
            .collect())
    }
}

/// The channels of an encoding that have data. Every other property of it is accounted for.
pub(super) fn channels(encoding: &Value, frame: &Frame, context: &Context) -> Result<Vec<Channel>> {
    let mut channels: Vec<Channel> = Vec::new();
    let definitions = encoding.as_object().into_iter().flatten();
    // The far end of a range has the type of its near end, so it is read after that.
    for (name, definitions) in definitions.sorted_by_key(|(name, _)| name.ends_with('2')) {
        let definitions = match definitions {
            Value::Array(definitions) => definitions,
            only => std::slice::from_ref(only),
        };
        for definition in definitions
            .iter()
            .filter(|definition| !definition.is_null())
        {
            check_channel(name, definition, context)?;
            let Some(mut definition) = condition::data_definition(definition) else {
                continue;
            };
            let near = name.strip_suffix('2');
            if let Some(near) = channels
                .iter()
                .find(|channel| Some(channel.name.as_str()) == near)
            {
                definition["type"] = near.kind.name().into();
                definition["format"] = near.format().into();
            }
            check_definition(name, &definition, context);
            match Channel::read(name, &definition, frame, context) {
                // A tooltip is not shown, so it is no matter if its field is not there.
                Err(Unsupported::MissingField(_)) if name == "tooltip" => {}
                channel => channels.push(channel?),
            }
        }
    }
    Ok(channels)
}

fn check_channel(name: &str, definition: &Value, context: &Context) -> Result<()> {
    let is_conditional = !definition["condition"].is_null();
    if name.starts_with("latitude") || name.starts_with("longitude") {
        return Err(Unsupported::Map);
    } else if NOT_DRAWN.contains(&name) {
        if is_conditional || condition::data_definition(definition).is_some() {
            context.note_ignored("the encoding", name);
        }
    } else if POSITIONS.contains(&name) {
        if is_conditional {
            return Err(Unsupported::Channel(format!("conditional {name}")));
        }
    } else if ![&STYLES[..], &FACETS, &OTHERS].concat().contains(&name) {
        return Err(Unsupported::Channel(name.into()));
    }
    if !definition.is_object() && name != "tooltip" {
        context.note_ignored("the encoding", name);
    }
    check_definition(name, definition, context);
    Ok(())
}

fn check_definition(name: &str, definition: &Value, context: &Context) {
    if name == "tooltip" {
        return;
    }
    audit::CHANNEL.check(definition, &format!("the {name} channel"), context);
    audit::SORT.check(&definition["sort"], &format!("the sort of {name}"), context);
    let scale = if STYLES.contains(&name) {
        audit::STYLE_SCALE
    } else {
        audit::SCALE
    };
    scale.check(&definition["scale"], &format!("the {name} scale"), context);
    for guide in ["axis", "legend", "header"] {
        audit::GUIDE.check(&definition[guide], &format!("the {name} {guide}"), context);
    }
}

/// What a channel with no type holds, if that is numbers or dates in their own order.
fn kind_of_values(channel: &Channel) -> Option<Kind> {
    let definition = &channel.definition;
    let is_ascending = definition
        .get("sort")
        .is_none_or(|sort| sort == "ascending");
    let is_untyped = definition["type"].is_null() && definition["scale"]["type"].is_null();
    if !is_untyped || !is_ascending || channel.kind != Kind::Discrete || channel.is_constant() {
        return None;
    }
    let known = channel
        .source
        .values
        .iter()
        .filter(|datum| !datum.is_missing());
    let kinds = known.map(|datum| match datum.quantity() {
        Some(_) if datum.is_moment() => Some(Kind::Temporal),
        Some(_) => Some(Kind::Quantitative),
        None => None,
    });
    kinds.dedup().exactly_one().ok()?
}

fn is_evenly_spaced(channel: &Channel) -> bool {
    let values = channel.source.values.iter().filter_map(Datum::finite);
    let places = values.sorted_by(f64::total_cmp).dedup();
    let gaps = places.tuple_windows().map(|(before, after)| after - before);
    let extremes = gaps.minmax().into_option();
    extremes.is_none_or(|(least, most)| most <= least * EVEN_GAPS)
}
