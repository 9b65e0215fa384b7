//! The exact values of a panel's marks: what is written at each, and the plot that the cursor reads.

use std::collections::HashMap;

use itertools::Itertools;

use super::channel::{Channel, Kind};
use super::painter::Painter;
use super::panel::Grid;
use super::part::Part;
use super::transform::stack::Stacking;
use super::{Result, Unsupported, position};
use crate::chart::figure::{self, Layout, Panel, Shape};
use crate::chart::{Axes, Heat, Mark, NULL_TEXT, Plot, Point, Series};

/// What a grid's cell reads as if its mark has no value.
const PRESENT: &str = "●";

/// One mark's value.
pub(super) struct Entry {
    slot: Option<usize>,
    span: Option<(f64, f64)>,
    text: String,
    /// What the value is of.
    title: String,
}

/// Writes a mark's label and description, and gives it its shade and size.
pub(super) fn describe(
    part: &Part,
    painter: &Painter<'_>,
    row: usize,
    series: &str,
    grid: &Grid<'_>,
    mark: &mut figure::Mark,
) -> Entry {
    let layer = &part.layer;
    let mut amounts = painter.shade(row, mark).into_iter();
    let mut entry = Entry {
        slot: mark.slot,
        span: Some((0.0, 0.0)),
        text: String::new(),
        title: String::new(),
    };
    if layer.shape == Shape::Text {
        mark.label = painter.text(row);
    }
    match (layer.channel(grid.axes[1]), grid.layout) {
        (Some(channel), Layout::Upright | Layout::Horizontal) => {
            measure(part, channel, row, mark, &mut entry)
        }
        _ => {
            if let Some((channel, exact)) = amounts.next() {
                entry.span = channel.values.values[row]
                    .finite()
                    .map(|value| (0.0, value));
                entry.text = exact;
                if layer.shape != Shape::Text {
                    mark.label = channel.label_of(&channel.values.values[row]);
                }
                entry.title = channel.title();
            } else {
                let words = [mark.label.as_str(), series, PRESENT];
                entry.text = words
                    .into_iter()
                    .find(|words| !words.is_empty())
                    .unwrap_or_default()
                    .into();
            }
        }
    }
    let others = amounts
        .map(|(channel, exact)| format!("{} {exact}", channel.title()))
        .join(", ");
    if !others.is_empty() {
        entry.text += &format!(" ({others})");
    }
    let slot = mark.slot.map(|slot| grid.label(slot)).unwrap_or_default();
    let names = [&slot, series, layer.role]
        .into_iter()
        .filter(|name| !name.is_empty())
        .join(", ");
    mark.description = [names.as_str(), &entry.text]
        .into_iter()
        .filter(|words| !words.is_empty())
        .join(": ");
    entry
}

/// The value of a mark along the value axis.
fn measure(part: &Part, channel: &Channel, row: usize, mark: &mut figure::Mark, entry: &mut Entry) {
    let layer = &part.layer;
    let (datum, far) = position::range_of(layer, channel, row);
    let value = match channel.kind {
        Kind::Discrete => Some(0.0),
        _ => position::value_of(channel, row),
    };
    let mut label = channel.label_of(datum);
    entry.span = value.map(|value| (0.0, value));
    entry.text = channel.exact(datum);

    if let Some(stack) = layer.stack_along(&channel.name) {
        let (start, end) = (stack.starts[row], stack.ends[row]);
        entry.span = (!mark.is_gap).then_some((start, end));
        if stack.stacking == Stacking::Normalized {
            label = format!("{:.1}%", (end - start) * 100.0);
            entry.text = with_share(&channel.values.amount_of(datum), &label);
        }
        if let Some(total) = stack.labels.get(&row) {
            mark.inner_label = std::mem::replace(&mut label, total.clone());
        }
    } else if let Some(far) = far {
        entry.span = value.zip(far.finite().or(value));
        entry.text += &format!(" to {}", channel.exact(far));
        label += &format!(" to {}", channel.label_of(far));
    }

    let crosses_plot = layer
        .channel(if channel.name == "x" { "y" } else { "x" })
        .is_none();
    match layer.shape {
        Shape::Text => {}
        Shape::Rule if crosses_plot && far.is_none() => {
            mark.label = format!("{} {label}", channel.title()).trim().into()
        }
        _ => mark.label = label,
    }
}

/// `120 (35.4%)`, or the share alone where the amount is that share already.
pub(super) fn with_share(amount: &str, share: &str) -> String {
    if amount.trim_end_matches('%') == share.trim_end_matches('%') {
        share.to_owned()
    } else {
        format!("{amount} ({share})")
    }
}

/// Gathers the entries of a panel's marks into its plot.
pub(super) struct Values<'a> {
    grid: &'a Grid<'a>,
    axes: Axes,
    /// The series of each layer and name.
    indexes: HashMap<(usize, String), usize>,
    cells: HashMap<usize, (usize, Entry)>,
}

impl<'a> Values<'a> {
    pub fn new(grid: &'a Grid<'a>) -> Self {
        Self {
            grid,
            axes: Axes::default(),
            indexes: HashMap::new(),
            cells: HashMap::new(),
        }
    }

    pub fn add(
        &mut self,
        part: &Part,
        is_principal: bool,
        series: &figure::Series,
        name: &str,
        entries: Vec<Entry>,
    ) -> Result<()> {
        let layer = &part.layer;
        if !is_principal {
            if layer.shape == Shape::Rule && layer.channel(self.grid.axes[1]).is_some() {
                for (mark, entry) in series.marks.iter().zip(entries) {
                    let label = format!("{name} {}", mark.label).trim().to_owned();
                    self.axes
                        .rules
                        .extend(entry.span.map(|(_, value)| (value, label)));
                }
            }
            return Ok(());
        }
        if self.grid.layout == Layout::Grid {
            return self.add_cells(series, entries);
        }

        let name = [name, layer.role]
            .into_iter()
            .filter(|name| !name.is_empty())
            .join(" ");
        let next = self.axes.series.len();
        let index = *self
            .indexes
            .entry((series.layer, name.clone()))
            .or_insert(next);
        if index == next {
            self.axes.series.push(Series {
                name,
                mark: match layer.shape {
                    Shape::Bar | Shape::Rect => Mark::Bar,
                    Shape::Line => Mark::Line,
                    Shape::Area => Mark::Area,
                    _ => Mark::Point,
                },
                lane: series.lane,
                points: Vec::new(),
            });
        }
        let points = entries.into_iter().filter_map(|entry| {
            Some(Point {
                slot: entry.slot?,
                span: entry.span,
                text: entry.text,
            })
        });
        self.axes.series[index].points.extend(points);
        Ok(())
    }

    /// A cell reads as its first mark, and then as the others that share it.
    fn add_cells(&mut self, series: &figure::Series, entries: Vec<Entry>) -> Result<()> {
        const MAX_CELL_TEXT: usize = 200;

        for entry in entries {
            let Some(slot) = entry.slot else { continue };
            match self.cells.get_mut(&slot) {
                None => {
                    self.cells.insert(slot, (series.layer, entry));
                }
                Some((_, first)) if first.text == entry.text => {}
                Some((layer, _)) if *layer == series.layer && series.look.shape == Shape::Rect => {
                    return Err(Unsupported::HeatmapWithRepeats);
                }
                Some((_, first)) if first.text.len() < MAX_CELL_TEXT => {
                    first.text +=
                        &format!(" · {}", format!("{} {}", entry.title, entry.text).trim());
                }
                Some(_) => {}
            }
        }
        Ok(())
    }

    pub fn finish(mut self, panel: &Panel, lead: Option<&Part>) -> Plot {
        if self.grid.layout == Layout::Grid {
            return Plot::Heat(self.heat(panel));
        }
        for series in &mut self.axes.series {
            series.points.sort_by_key(|point| point.slot);
        }
        // Points on their own line would be read out twice.
        let mut kept: Vec<Series> = Vec::new();
        let mut by_name: HashMap<String, usize> = HashMap::new();
        for series in std::mem::take(&mut self.axes.series) {
            let namesake = *by_name.entry(series.name.clone()).or_insert(kept.len());
            if kept
                .get(namesake)
                .is_none_or(|old| old.points != series.points)
            {
                kept.push(series);
            }
        }

        let [(_, base_title), (_, value_title)] = panel.base_and_values();
        let [base, measure] = self
            .grid
            .axes
            .map(|axis| lead.and_then(|part| part.layer.channel(axis)));
        let stack = lead.and_then(|part| part.layer.stack.as_ref());
        let is_percent = |channel: &Channel| {
            channel.values.is_share()
                || channel
                    .number_format()
                    .is_some_and(|format| format.is_percent())
        };
        Plot::Axes(Axes {
            base_title: base_title.into(),
            value_title: value_title.into(),
            horizontal: self.grid.layout == Layout::Horizontal,
            numeric_base: base.is_some_and(Channel::is_measure),
            percent: measure.is_some_and(is_percent)
                || stack.is_some_and(|stack| stack.stacking == Stacking::Normalized),
            slots: self.grid.slots.of_plot(),
            series: kept,
            rules: self
                .axes
                .rules
                .into_iter()
                .unique_by(|(_, label)| label.clone())
                .collect(),
        })
    }

    fn heat(&mut self, panel: &Panel) -> Heat {
        let labels =
            |slots: &[figure::Slot]| slots.iter().map(|slot| slot.label.clone()).collect_vec();
        let first = self.cells.iter().min_by_key(|(slot, _)| **slot);
        let title = first
            .map(|(_, (_, entry))| entry.title.clone())
            .unwrap_or_default();
        let cells = (0..panel.slots.len() * panel.rows.len()).map(|slot| {
            let (_, entry) = self.cells.remove(&slot)?;
            let (_, value) = entry.span.filter(|_| entry.text != NULL_TEXT)?;
            Some((value, entry.text))
        });
        Heat {
            cells: cells.collect(),
            titles: [panel.x_title.clone(), panel.y_title.clone(), title],
            columns: labels(&panel.slots),
            rows: labels(&panel.rows),
        }
    }
}
