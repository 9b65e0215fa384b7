//! Drawing the layers that share two axes as one panel, and listing their values as its plot.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;

use super::channel::Channel;
use super::context::Context;
use super::painter::{Group, Painter};
use super::part::{Part, Scaled};
use super::position::Position;
use super::scales::Scales;
use super::slots::Slots;
use super::style::Palette;
use super::values::{self, Values};
use super::{Result, check_mark_count, label, lanes, stack};
use crate::chart::Plot;
use crate::chart::colour::Rgb;
use crate::chart::figure::{Layout, Mark, Panel, Series, Shape, Span};
use crate::text;

/// A layer of a view, by its place there.
pub(super) type Numbered<'a> = (usize, &'a Part);

/// What every panel of a figure is drawn with.
pub(super) struct Drawing<'a> {
    pub scales: &'a Scales,
    pub palette: Palette,
    /// Where each label of the legend stands in it.
    pub ranks: HashMap<String, Vec<usize>>,
    pub context: &'a Context,
}

/// The axes of one panel.
pub(super) struct Grid<'a> {
    pub layout: Layout,
    /// The names of the base axis and of the other.
    pub axes: [&'static str; 2],
    pub slots: Slots<'a>,
    /// Only a grid has rows.
    pub rows: Option<Slots<'a>>,
}

impl Grid<'_> {
    pub fn slot_of(&self, part: &Part, row: usize) -> Option<usize> {
        let [base, other] = self.axes.map(|axis| part.layer.channel(axis));
        let slot = self.slots.of(base, row)?;
        match &self.rows {
            Some(rows) => Some(rows.of(other, row)? * self.slots.len() + slot),
            None => Some(slot),
        }
    }

    pub fn label(&self, slot: usize) -> String {
        match &self.rows {
            Some(rows) => {
                let columns = self.slots.len();
                format!(
                    "{}, {}",
                    rows.label(slot / columns),
                    self.slots.label(slot % columns)
                )
            }
            None => self.slots.label(slot).into(),
        }
    }
}

impl<'a> Drawing<'a> {
    pub fn panel(&mut self, layers: &[Numbered<'_>]) -> Result<(Panel, Plot)> {
        let parts = layers.iter().map(|(_, part)| *part).collect_vec();
        let layout = layout(&parts);
        let axes = if layout == Layout::Horizontal {
            ["y", "x"]
        } else {
            ["x", "y"]
        };
        let principal = principal(&parts, axes);
        let grid = Grid {
            layout,
            axes,
            slots: Slots::along(axes[0], self.position(&parts, axes[0]), &principal),
            rows: (layout == Layout::Grid)
                .then(|| Slots::along("y", self.position(&parts, "y"), &principal)),
        };
        check_mark_count(grid.slots.len() * grid.rows.as_ref().map_or(1, Slots::len))?;

        let axis = |name| {
            self.position(&parts, name)
                .map(|position| position.axis.clone())
                .unwrap_or_default()
        };
        let mut panel = Panel {
            layout,
            x: axis("x"),
            y: axis("y"),
            x_title: axis_title(&principal, &parts, "x"),
            y_title: axis_title(&principal, &parts, "y"),
            slots: grid.slots.of_figure(),
            rows: grid.rows.as_ref().map(Slots::of_figure).unwrap_or_default(),
            ..Panel::default()
        };
        let mut values = Values::new(&grid);
        let mut placed = lanes::Lanes::default();
        for &(index, part) in layers {
            let is_principal = principal.iter().any(|other| std::ptr::eq(*other, part));
            let name = if is_principal {
                layer_name(part, &principal, axes[1])
            } else {
                String::new()
            };
            let painter = Painter::new(part, self.scales, self.context);
            panel.gauges.extend(painter.gauges().cloned());
            let first = panel.series.len();
            let mut listed = Vec::new();
            for mut group in painter.groups(self.context)? {
                self.finish_look(&mut group, &name, is_principal);
                if group.look.opacity == 0.0 {
                    continue;
                }
                let (mut series, entries) = self.series(part, &painter, &group, &grid)?;
                series.layer = index;
                panel.series.push(series);
                listed.push((group.name, entries));
            }
            let series = &mut panel.series[first..];
            placed.assign(part, series, layout);
            for (series, (name, entries)) in series.iter().zip(listed) {
                values.add(part, is_principal, series, &name, entries)?;
            }
        }
        panel.gauges = std::mem::take(&mut panel.gauges)
            .into_iter()
            .unique_by(Arc::as_ptr)
            .collect();
        self.note_cut_marks(&panel);
        let plot = values.finish(&panel, principal.first().copied());
        Ok((panel, plot))
    }

    fn position(&self, parts: &[&Part], axis: &str) -> Option<&'a Position> {
        let scaled = if axis == "x" { Scaled::X } else { Scaled::Y };
        let mut having = parts.iter().filter(|part| part.channel(scaled).is_some());
        self.scales.position(having.next()?, scaled)
    }

    /// A series that no channel names or colours takes both from its layer.
    pub fn finish_look(&mut self, group: &mut Group, layer_name: &str, is_principal: bool) {
        let look = &mut group.look;
        if !layer_name.is_empty() && look.label.is_empty() {
            look.label = layer_name.into();
        }
        if group.name.is_empty() {
            group.name = layer_name.into();
        }
        if group.is_plain && is_principal && !matches!(look.shape, Shape::Text | Shape::Rule) {
            let is_told_apart = look.symbol > 0 || look.dash > 0 || !group.ranks.is_empty();
            look.colour = if look.label.is_empty() || is_told_apart {
                self.palette.unnamed()
            } else {
                self.palette.colour(&look.label)
            };
        } else if group.is_plain && look.shape.is_filled() {
            look.colour = Rgb::SILVER;
        }
        // Labels say what they are, so the colours that keep them readable need no legend.
        if look.shape == Shape::Text && !is_principal {
            look.label.clear();
        }
        if !look.label.is_empty() {
            self.ranks
                .entry(look.label.clone())
                .or_insert_with(|| group.ranks.clone());
        }
    }

    fn series(
        &self,
        part: &Part,
        painter: &Painter<'_>,
        group: &Group,
        grid: &Grid<'_>,
    ) -> Result<(Series, Vec<values::Entry>)> {
        let layer = &part.layer;
        let [x, y] = self.scales.placers(part);
        if x.is_beyond_edge || y.is_beyond_edge {
            self.context
                .note("Marks that the spec puts beside the plot are at its edge.");
        }
        let mut series = painter.series(group.look.clone())?;
        let base = if grid.layout == Layout::Horizontal {
            &y
        } else {
            &x
        };
        series.lane = base.lane(group.rows[0]).unwrap_or(0);

        let mut rows = group.rows.clone();
        let order = stack::requested_order(layer).filter(|_| layer.stack.is_none());
        if let Some(order) = &order {
            order.sort(&mut rows);
        }
        let mut marks = Vec::new();
        for row in rows {
            let spans = [x.span(row), y.span(row)];
            let is_gap = spans[usize::from(!layer.horizontal)].is_none();
            if spans[usize::from(layer.horizontal)].is_none() || (is_gap && !layer.shape.is_path())
            {
                self.context
                    .note("Marks whose category is not in the domain of its scale are left out.");
                continue;
            }
            let mut mark = Mark {
                x: spans[0].unwrap_or_default(),
                y: spans[1].unwrap_or_default(),
                slot: grid.slot_of(part, row),
                is_gap,
                ..Mark::default()
            };
            let entry = values::describe(part, painter, row, &group.name, grid, &mut mark);
            self.context
                .spend_bytes(2 * (mark.description.len() + mark.label.len()))?;
            marks.push((mark, entry));
        }
        let keeps_data_order = layer.mark["order"] == false
            || layer.encoding["order"]
                .get("value")
                .is_some_and(|value| value.is_null() || value == false);
        if layer.shape.is_path() && order.is_none() && !keeps_data_order {
            let place = |mark: &Mark| {
                if layer.horizontal {
                    -mark.y.middle()
                } else {
                    mark.x.middle()
                }
            };
            marks.sort_by(|(a, _), (b, _)| place(a).total_cmp(&place(b)));
        }
        let entries;
        (series.marks, entries) = marks.into_iter().unzip();
        Ok((series, entries))
    }

    /// A bar may start below an axis that does not reach zero, so only where it ends counts.
    fn note_cut_marks(&self, panel: &Panel) {
        let [(_, base_title), (_, value_title)] = panel.base_and_values();
        let marks = || {
            panel
                .series
                .iter()
                .flat_map(|series| &series.marks)
                .filter(|mark| !mark.is_gap)
        };
        let is_outside = |share| !Span::at(share).is_inside();
        let cuts = [
            (
                base_title,
                marks().any(|mark| is_outside(panel.base_span(mark).middle())),
            ),
            (
                value_title,
                marks().any(|mark| is_outside(panel.value_span(mark).to)),
            ),
        ];
        for (title, _) in cuts.into_iter().filter(|(_, is_cut)| *is_cut) {
            let title = text::clip(title, 40);
            self.context.note(format!(
                "Some marks lie beyond the axis of {title}, and are cut off."
            ));
        }
    }
}

/// The layer that has both axes decides, unless it only labels the others.
fn layout(parts: &[&Part]) -> Layout {
    let lead = parts.iter().map(|part| &part.layer).min_by_key(|layer| {
        let missing = ["x", "y"]
            .iter()
            .filter(|axis| layer.channel(axis).is_none())
            .count();
        (
            missing,
            matches!(layer.shape, Shape::Text),
            matches!(layer.shape, Shape::Rule | Shape::Rect),
        )
    });
    let Some(lead) = lead else {
        return Layout::Upright;
    };
    let channels = ["x", "y"].map(|axis| lead.channel(axis));
    let is_cell = |channel: &Channel| {
        channel.is_banded() && (channel.is_prebinned() || lead.second(&channel.name).is_none())
    };
    let is_grid = channels.iter().flatten().all(|channel| is_cell(channel))
        && !lead.shape.is_path()
        && (channels.iter().all(Option::is_some) || lead.shape != Shape::Rule);
    if is_grid {
        Layout::Grid
    } else if lead.horizontal {
        Layout::Horizontal
    } else {
        Layout::Upright
    }
}

/// The layers that hold the chart's values, as opposed to labels, targets and highlights.
fn principal<'a>(parts: &[&'a Part], axes: [&str; 2]) -> Vec<&'a Part> {
    let is_annotation = |part: &Part| {
        let lacks_an_axis = axes.iter().any(|axis| part.layer.channel(axis).is_none());
        match part.layer.shape {
            Shape::Text => true,
            Shape::Rule | Shape::Rect => lacks_an_axis,
            _ => false,
        }
    };
    let principal = parts
        .iter()
        .copied()
        .filter(|part| !is_annotation(part))
        .collect_vec();
    if principal.is_empty() {
        parts.to_vec()
    } else {
        principal
    }
}

/// The channels along `axis`, one for each field.
fn fields<'a>(parts: &[&'a Part], axis: &str) -> Vec<&'a Channel> {
    let channels = parts.iter().filter_map(|part| part.layer.channel(axis));
    let fields = channels.filter(|channel| !channel.is_constant());
    fields
        .unique_by(|channel| channel.values.name.clone())
        .collect()
}

/// A field has the title that any of its layers gives it.
fn field_title(parts: &[&Part], channel: &Channel) -> String {
    let channels = parts
        .iter()
        .filter_map(|part| part.layer.channel(&channel.name));
    let given = channels
        .filter(|other| other.repeats(channel))
        .find_map(Channel::given_title);
    given.unwrap_or_else(|| channel.title())
}

fn axis_title(principal: &[&Part], all: &[&Part], axis: &str) -> String {
    let mut channels = fields(principal, axis);
    if channels.is_empty() {
        channels = fields(all, axis);
    }
    let given = channels
        .iter()
        .filter_map(|channel| channel.given_title())
        .unique()
        .join(", ");
    if !given.is_empty() {
        return given;
    }
    channels
        .iter()
        .map(|channel| field_title(all, channel))
        .unique()
        .join(", ")
}

/// Layers of different fields are told apart by those fields' titles.
fn layer_name(part: &Part, principal: &[&Part], axis: &str) -> String {
    let is_plain = |part: &Part| part.layer.role.is_empty() && part.layer.shape != Shape::Rule;
    let plain = principal
        .iter()
        .copied()
        .filter(|part| is_plain(part))
        .collect_vec();
    let channels = fields(&plain, axis);
    let Some(channel) = part
        .layer
        .channel(axis)
        .filter(|_| channels.len() > 1 && is_plain(part))
    else {
        return String::new();
    };
    let title = field_title(&plain, channel);
    let is_shared = channels
        .iter()
        .any(|other| !other.repeats(channel) && field_title(&plain, other) == title);
    if is_shared {
        label(&channel.values.name)
    } else {
        title
    }
}
