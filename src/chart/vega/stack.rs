//! Whether and how the marks of a layer stand on one another.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use serde_json::Value;

use super::aggregate::Aggregate;
use super::channel::{Channel, Kind};
use super::context::Context;
use super::datum::Datum;
use super::frame::{Field, Order, group_rows};
use super::layer::{Layer, STYLES};
use super::transform::stack::Stacking;
use super::{Result, check_mark_count};
use crate::chart::figure::{Shape, TOLERANCE};

pub(super) struct Stack {
    /// The channel whose values are stacked.
    pub axis: &'static str,
    pub stacking: Stacking,
    /// What is written at the bars that have others in their stack: its total at the last of them,
    /// and nothing at the rest.
    pub labels: HashMap<usize, String>,
    pub starts: Vec<f64>,
    pub ends: Vec<f64>,
    /// The rows from here on are not in the data.
    first_imputed: usize,
}

impl Stack {
    /// Gives a stacked line or area the rows that it lacks.
    pub fn read(layer: &mut Layer, context: &Context) -> Result<Option<Self>> {
        let Some((axis, stacking)) = stacked_axis(layer)? else {
            return Ok(None);
        };
        let is_log = layer.encoding[axis]["scale"]["type"] == "log";
        let is_lone = (layer.is_aggregated() || is_log) && parts(layer, axis).is_empty();
        // A pie has no angles without a stack.
        if is_lone && axis != "theta" {
            if !layer.is_aggregated() {
                context
                    .note("On a log scale the marks are not stacked, as a stack starts from zero.");
            }
            return Ok(None);
        }
        if stacking == Stacking::Centred && !layer.frame.facets.is_empty() {
            context.note("The stacks of each facet are centred on its own tallest.");
        }
        let first_imputed = layer.frame.len();
        if layer.shape.is_path() {
            impute(layer, axis, context)?;
        }

        let mut stacks = layer
            .frame
            .groups(&values_of(dimensions(layer, axis)), context)?;
        let order = order(layer, axis);
        for rows in &mut stacks {
            order.sort(rows);
        }
        let Some(measure) = layer.channel(axis) else {
            return Ok(None);
        };
        let mut labels = HashMap::new();
        let mut totals = Vec::new();
        for rows in stacks.iter().filter(|rows| {
            layer.shape == Shape::Bar && (rows.len() > 1 || stacking == Stacking::Normalized)
        }) {
            labels.extend(rows.iter().map(|&row| (row, String::new())));
            let last = rows
                .iter()
                .rfind(|&&row| !measure.values.values[row].is_missing());
            if let (Some(&last), Stacking::FromZero) = (last, stacking) {
                let total = Aggregate::Sum.of_rows(Some(&measure.values), rows, context)?;
                totals.push((last, total));
            }
        }
        if !are_wholes(totals.iter().map(|(_, total)| total.number())) {
            for (row, total) in &totals {
                labels.insert(*row, measure.label_of(total));
            }
        }
        let [starts, ends] =
            stacking.apply(&measure.values, &stacks, &layer.frame.groups(&[], context)?);
        Ok(Some(Self {
            axis,
            stacking,
            labels,
            starts,
            ends,
            first_imputed,
        }))
    }

    pub fn is_imputed(&self, row: usize) -> bool {
        row >= self.first_imputed
    }
}

/// Whether several stacks all come to 100%, which says nothing of any of them.
fn are_wholes(mut totals: impl ExactSizeIterator<Item = f64>) -> bool {
    totals.len() > 1 && totals.all(|total| (total - 1.0).abs() < TOLERANCE)
}

/// Bars, areas and arcs stack unless their channel says otherwise.
fn stacked_axis(layer: &Layer) -> Result<Option<(&'static str, Stacking)>> {
    let measure = |axis| layer.channel(axis).filter(|channel| channel.is_measure());
    let asks = |channel: &Channel| {
        !matches!(
            channel.definition["stack"],
            Value::Null | Value::Bool(false)
        )
    };
    let axis = match (measure("x"), measure("y")) {
        (Some(x), Some(_)) if asks(x) => "x",
        (Some(_), Some(y)) if asks(y) => "y",
        (Some(x), Some(y)) if x.reduction.is_some() && y.reduction.is_none() => "x",
        (Some(_), Some(_)) => layer.axes()[1],
        (Some(_), None) => "x",
        (None, Some(_)) => "y",
        (None, None) => "theta",
    };
    let Some(channel) = measure(axis).filter(|channel| !channel.is_constant()) else {
        return Ok(None);
    };
    let is_base = matches!(layer.shape, Shape::Bar | Shape::Area)
        && layer.axes()[0] == axis
        && !asks(channel);
    if is_base || layer.second(axis).is_some() || layer.shape == Shape::Rect {
        return Ok(None);
    }
    let stacking = match channel.definition.get("stack") {
        Some(stack) => Stacking::read(stack)?,
        None => layer.shape.is_filled().then_some(Stacking::FromZero),
    };
    Ok(stacking.map(|stacking| (axis, stacking)))
}

/// The channels that tell one stack from another.
fn dimensions<'a>(layer: &'a Layer, axis: &str) -> Vec<&'a Channel> {
    let base = match axis {
        "x" => "y",
        "y" => "x",
        _ => return Vec::new(),
    };
    let is_the_measure = |channel: &Channel| {
        layer
            .channel(axis)
            .is_some_and(|measure| measure.repeats(channel))
    };
    let channels = layer.channel(base).into_iter().chain(layer.offset(base));
    channels
        .filter(|channel| !is_the_measure(channel))
        .collect()
}

/// The channels that tell the parts of one stack apart.
fn parts<'a>(layer: &'a Layer, axis: &str) -> Vec<&'a Channel> {
    let dimensions = dimensions(layer, axis);
    let names = STYLES.into_iter().chain(["order", "text", "detail", "key"]);
    names
        .flat_map(|name| {
            layer
                .channels
                .iter()
                .filter(move |channel| channel.name == name)
        })
        .filter(|channel| channel.reduction.is_none() && !channel.is_constant())
        .filter(|channel| {
            !dimensions
                .iter()
                .any(|dimension| dimension.repeats(channel))
        })
        .collect()
}

fn values_of(channels: Vec<&Channel>) -> Vec<Field> {
    channels
        .iter()
        .map(|channel| channel.values.clone())
        .collect()
}

/// The order that the `order` channel asks for, if it has fields.
pub(super) fn requested_order(layer: &Layer) -> Option<Order> {
    let channels = layer
        .channels
        .iter()
        .filter(|channel| channel.name == "order");
    let keys = channels.map(|channel| {
        (
            channel.values.clone(),
            channel.definition["sort"] == "descending",
        )
    });
    Some(Order(keys.collect())).filter(|order| !order.0.is_empty())
}

/// Unless the spec asks otherwise, an upright stack reads from the top as its legend does.
fn order(layer: &Layer, axis: &str) -> Order {
    if let Some(order) = requested_order(layer) {
        return order;
    }
    if let Some(ranks) = ranks_in_colour_domain(layer) {
        return Order(vec![(ranks, axis != "x")]);
    }
    let is_descending = match layer.encoding["order"]["sort"].as_str() {
        Some(sort) => sort == "descending",
        None => axis == "y",
    };
    let keys = values_of(parts(layer, axis)).into_iter();
    Order(keys.map(|field| (field, is_descending)).collect())
}

/// The nominal colour channel of a layer, and its domain, if the spec lists that.
pub(super) fn listed_colours(layer: &Layer) -> Option<(&Channel, &[Value])> {
    let colour = layer.channel("fill").or(layer.channel("color"))?;
    let is_nominal = colour.kind == Kind::Discrete && colour.definition["type"] != "ordinal";
    let domain = colour.definition["scale"]["domain"].as_array()?;
    (is_nominal && layer.encoding["order"].is_null()).then_some((colour, domain))
}

fn ranks_in_colour_domain(layer: &Layer) -> Option<Field> {
    let (colour, domain) = listed_colours(layer)?;
    let offset = layer.offset("x").or(layer.offset("y"));
    if offset.is_some_and(|offset| offset.definition["sort"].is_null()) {
        return None;
    }
    let places: HashMap<_, _> = domain
        .iter()
        .map(|listed| Datum::of_literal(listed).identity())
        .zip(0_usize..)
        .collect();
    let ranks = colour.values.values.iter().map(|datum| {
        let place = places.get(&datum.identity());
        place.map_or(Datum::Null, |&place| place.into())
    });
    Some(Field::new("", ranks))
}

/// Gives a series no thickness where it has no row, so that those stacked on it keep their shape.
fn impute(layer: &mut Layer, axis: &str, context: &Context) -> Result<()> {
    let Some(base) = dimensions(layer, axis).first().map(|base| (*base).clone()) else {
        return Ok(());
    };
    let keys = values_of(parts(layer, axis));
    // Each row has its place on the base axis from one row, and all else from another.
    let mut places = (0..layer.frame.len()).collect_vec();
    let mut others = places.clone();
    for cell in layer.frame.groups(&[], context)? {
        let slots = group_rows(
            std::slice::from_ref(&base.values),
            cell.iter().copied(),
            context,
        )?;
        for series in group_rows(&keys, cell, context)? {
            let place = |row: usize| base.values.values[row].identity();
            let filled: HashSet<_> = series.iter().map(|&row| place(row)).collect();
            for slot in slots
                .iter()
                .filter(|slot| !filled.contains(&place(slot[0])))
            {
                places.push(slot[0]);
                others.push(series[0]);
            }
            check_mark_count(places.len())?;
        }
    }

    let known = layer.frame.len();
    if base.is_binned() && places.len() > known {
        context.note("A series is drawn as zero in the bins where it has no rows.");
    }
    layer.frame = layer.frame.select(&others, context)?;
    for channel in &mut layer.channels {
        let rows = if channel.repeats(&base) {
            &places
        } else {
            &others
        };
        channel.ends = channel.ends.as_ref().map(|ends| ends.select(rows));
        channel.values = if channel.name == axis {
            let nulls = std::iter::repeat_n(Datum::Null, rows.len() - known);
            channel
                .values
                .with_values(channel.values.values.iter().cloned().chain(nulls))
        } else {
            channel.values.select(rows)
        };
    }
    Ok(())
}
