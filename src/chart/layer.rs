//! Turning one mark with its encoding into a plot.

use itertools::Itertools;
use serde_json::Value;

use super::channel::{self, Channel, Key, Measure};
use super::combine::{level, pile};
use super::group::{Group, check_marks, places};
use super::{Axes, Heat, Mark, Plot, Point, Series, Slot};
use crate::table::Table;

pub(super) const MOST_SERIES: usize = 60;

/// One mark over one table, with the encoding that it inherits merged in.
pub(super) struct Layer<'a> {
    pub mark: &'a Value,
    pub encoding: &'a Value,
    pub table: &'a Table,
}

impl Layer<'_> {
    pub fn kind(&self) -> &str {
        mark_name(self.mark)
    }

    pub fn channel(&self, name: &str) -> Result<Option<Channel<'_>>, String> {
        Channel::read(self.encoding, name, self.table)
    }

    fn colour(&self) -> Result<Option<Channel<'_>>, String> {
        Ok(self
            .channel("color")?
            .or(self.channel("fill")?)
            .or(self.channel("stroke")?))
    }

    pub fn plot(&self, notes: &mut Vec<String>) -> Result<Plot, String> {
        let has = |name: &&str| !self.encoding[name].is_null();
        if self.kind() == "geoshape" || ["latitude", "longitude"].iter().any(has) {
            return Err("a map".into());
        }
        if let Some(name) = ["x2", "y2", "theta2", "radius", "row", "column", "facet"]
            .into_iter()
            .find(has)
        {
            return Err(format!("the {name} channel"));
        }
        if self.mark["interpolate"]
            .as_str()
            .is_some_and(|curve| curve.starts_with("step"))
        {
            return Err("a stepped line".into());
        }
        let mark = match self.kind() {
            "bar" => Mark::Bar,
            "line" | "trail" => Mark::Line,
            "area" => Mark::Area,
            "point" | "circle" | "square" | "tick" => Mark::Point,
            "arc" => return self.shares().map(Plot::Axes),
            "rect" => return self.heat().map(Plot::Heat),
            "rule" => return self.rule().map(Plot::Axes),
            "" => return Err("a spec with no mark".into()),
            other => return Err(format!("the mark “{other}”")),
        };
        self.axes(mark, notes).map(Plot::Axes)
    }

    /// The base channel, the channel of amounts, and whether the base runs downward.
    fn orient(&self, mark: Mark) -> Result<(Option<Channel<'_>>, Channel<'_>, bool), String> {
        let (x, y) = (self.channel("x")?, self.channel("y")?);
        let [across, up] =
            [&x, &y].map(|channel| channel.as_ref().map(Channel::measure).unwrap_or_default());
        let prefers_upright =
            mark != Mark::Bar && up > Measure::No && across < Measure::ByAggregate;
        let horizontal = (across > up && !prefers_upright)
            || (across > Measure::No && self.mark["orient"] == "horizontal");
        let (base, measure) = if horizontal { (y, x) } else { (x, y) };
        let measure = measure
            .filter(|it| it.measure() > Measure::No)
            .ok_or("a chart with no quantitative axis")?;
        if matches!(mark, Mark::Line | Mark::Area) {
            if horizontal {
                return Err("a line that runs downward".into());
            }
            let order = self.encoding["order"]["field"]
                .as_str()
                .filter(|_| mark == Mark::Line);
            if order.is_some() && order != base.as_ref().and_then(Channel::field) {
                return Err("the order channel of a line".into());
            }
        }
        Ok((
            if mark == Mark::Bar {
                base.map(Channel::or_categories)
            } else {
                base
            },
            measure,
            horizontal,
        ))
    }

    fn axes(&self, mark: Mark, notes: &mut Vec<String>) -> Result<Axes, String> {
        let (base, measure, horizontal) = self.orient(mark)?;
        let offset = self.channel(if horizontal { "yOffset" } else { "xOffset" })?;
        let is_grouped = offset.is_some();
        let others: Vec<_> = ["detail", "strokeDash", "shape", "size", "opacity"]
            .iter()
            .map(|name| self.channel(name))
            .try_collect()?;
        // Where each row is a mark of its own, an amount only shades or sizes it. Elsewhere it parts the rows.
        let is_by_row = matches!(mark, Mark::Bar | Mark::Point) && measure.aggregate.is_none();
        let mut splits: Vec<Channel<'_>> = Vec::new();
        for split in [offset, self.colour()?].into_iter().chain(others).flatten() {
            if splits
                .iter()
                .chain(&base)
                .chain([&measure])
                .any(|known| split.repeats(known))
            {
                continue;
            }
            if split.aggregate.is_some()
                || (is_by_row && !is_grouped && split.measure() == Measure::ByType)
            {
                notes.push(format!(
                    "The shade or size that stands for {} is not shown.",
                    split.title()
                ));
            } else {
                splits.push(split.or_categories());
            }
        }
        let groups = self.groups(base.as_ref(), &splits, &measure)?;
        let (slots, names) = (
            self.ordered(&groups, 0, base.as_ref())?,
            self.ordered(&groups, 1, splits.first())?,
        );
        if names.len() > MOST_SERIES {
            return Err(format!("{} series", names.len()));
        }

        let stack = measure.definition.get("stack");
        if stack.is_some_and(|stack| stack == "center") {
            return Err("a centred stack".into());
        }
        let is_stacked = stack.map_or(matches!(mark, Mark::Bar | Mark::Area), |it| {
            !it.is_null() && it != false
        });
        let mut series = self.series(mark, groups, &slots, &names);
        if mark == Mark::Bar && (is_grouped || !is_stacked) {
            series
                .iter_mut()
                .zip(0..)
                .for_each(|(series, lane)| series.lane = lane);
        }
        let as_shares = stack.is_some_and(|stack| stack == "normalize");
        if is_stacked && matches!(mark, Mark::Line | Mark::Area) {
            check_marks(slots.len() * series.len())?;
            series
                .iter_mut()
                .for_each(|series| level(series, slots.len()));
        }
        if is_stacked {
            pile(&mut series, as_shares);
        }

        let is_continuous = base.as_ref().is_some_and(Channel::is_continuous);
        let slot = |(index, key): (usize, Key)| Slot {
            at: key.number.filter(|_| is_continuous).unwrap_or(index as f64),
            label: key.label,
        };
        let format = measure.definition["axis"]["format"]
            .as_str()
            .unwrap_or_default();
        Ok(Axes {
            base_title: base.as_ref().map(Channel::title).unwrap_or_default(),
            value_title: measure.title(),
            numeric_base: base.as_ref().is_some_and(Channel::is_number_line),
            percent: as_shares || format.ends_with('%'),
            slots: slots.into_iter().enumerate().map(slot).collect(),
            rules: Vec::new(),
            horizontal,
            series,
        })
    }

    fn series(&self, mark: Mark, groups: Vec<Group>, slots: &[Key], names: &[Key]) -> Vec<Series> {
        let constant = self.encoding["color"]["datum"].as_str().map(channel::label);
        let named = |key: &Key| {
            let name = constant
                .clone()
                .filter(|_| key.label.is_empty())
                .unwrap_or_else(|| key.label.clone());
            Series {
                name,
                mark,
                lane: 0,
                points: Vec::new(),
            }
        };
        let mut series: Vec<_> = names.iter().map(named).collect();
        let (slot_of, series_of) = (places(slots), places(names));
        for Group {
            keys: [slot, name],
            value,
            ..
        } in groups
        {
            series[series_of[name.label.as_str()]]
                .points
                .push(point(slot_of[slot.label.as_str()], value));
        }
        series
            .iter_mut()
            .for_each(|series| series.points.sort_by_key(|point| point.slot));
        series
    }

    /// A pie, as one bar for each share: a terminal's cells are too coarse for angles.
    fn shares(&self) -> Result<Axes, String> {
        let measure = self.channel("theta")?.ok_or("a pie with no theta field")?;
        let colour = self.colour()?;
        let mut groups = self.groups(colour.as_ref(), &[], &measure)?;
        let value = |group: &Group| group.value.as_ref().map_or(0.0, |value| value.0);
        let total: f64 = groups.iter().map(value).sum();
        if total <= 0.0 || groups.iter().any(|group| value(group) < 0.0) {
            return Err("a pie of negative values, or of nothing".into());
        }
        groups.sort_by(|a, b| value(b).total_cmp(&value(a)));
        let share = |(value, text): (f64, String)| {
            (
                value / total,
                format!("{text} ({:.1}%)", value / total * 100.0),
            )
        };
        let slice = |(
            slot,
            Group {
                keys: [key, _],
                value,
                ..
            },
        )| {
            (
                Slot {
                    at: slot as f64,
                    label: key.label,
                },
                point(slot, value.map(share)),
            )
        };
        let (slots, points) = groups.into_iter().enumerate().map(slice).unzip();
        Ok(Axes {
            base_title: colour.as_ref().map(Channel::title).unwrap_or_default(),
            value_title: format!("share of {}", measure.title()),
            horizontal: true,
            percent: true,
            slots,
            series: vec![Series {
                name: String::new(),
                mark: Mark::Bar,
                lane: 0,
                points,
            }],
            ..Axes::default()
        })
    }

    fn heat(&self) -> Result<Heat, String> {
        let measure = self
            .colour()?
            .filter(|colour| colour.measure() > Measure::No);
        let measure = measure.ok_or("rectangles with no amount as their colour")?;
        let (x, y) = self
            .channel("x")?
            .zip(self.channel("y")?)
            .ok_or("rectangles on one axis")?;
        let groups = self.groups(Some(&x), std::slice::from_ref(&y), &measure)?;
        if !groups
            .iter()
            .map(|group| (&group.keys[0].label, &group.keys[1].label))
            .all_unique()
        {
            return Err("a heatmap with several values for one cell and no aggregate".into());
        }
        let (columns, rows) = (
            self.ordered(&groups, 0, Some(&x))?,
            self.ordered(&groups, 1, Some(&y))?,
        );
        check_marks(columns.len() * rows.len())?;
        let (column_of, row_of) = (places(&columns), places(&rows));
        let mut cells = vec![None; columns.len() * rows.len()];
        for Group {
            keys: [column, row],
            value,
            ..
        } in groups
        {
            cells[row_of[row.label.as_str()] * columns.len() + column_of[column.label.as_str()]] =
                value;
        }
        let [columns, rows] =
            [columns, rows].map(|keys| keys.into_iter().map(|key| key.label).collect());
        Ok(Heat {
            titles: [x.title(), y.title(), measure.title()],
            columns,
            rows,
            cells,
        })
    }

    /// A line across the plot at one value, such as a mean or a target.
    fn rule(&self) -> Result<Axes, String> {
        let horizontal = self.encoding["y"].is_null();
        let (name, other) = if horizontal { ("x", "y") } else { ("y", "x") };
        if !self.encoding[other].is_null() {
            return Err("a rule for each row".into());
        }
        let Some(measure) = self.channel(name)? else {
            let datum = &self.encoding[name]["datum"];
            let value = datum
                .as_f64()
                .filter(channel::is_drawable)
                .ok_or("a rule that is not at a number")?;
            return Ok(Axes {
                horizontal,
                rules: vec![(value, datum.to_string())],
                ..Axes::default()
            });
        };
        let rule = |Group {
                        keys: [key, _],
                        value,
                        ..
                    }| {
            value.map(|(value, text)| {
                (
                    value,
                    format!("{} {} {text}", key.label, measure.title())
                        .trim()
                        .to_owned(),
                )
            })
        };
        let groups = self.groups(self.colour()?.as_ref(), &[], &measure)?;
        let rules = groups
            .into_iter()
            .filter_map(rule)
            .unique_by(|rule| rule.1.clone())
            .collect();
        Ok(Axes {
            horizontal,
            rules,
            ..Axes::default()
        })
    }
}

pub(super) fn mark_name(mark: &Value) -> &str {
    mark.get("type")
        .unwrap_or(mark)
        .as_str()
        .unwrap_or_default()
}

fn point(slot: usize, value: Option<(f64, String)>) -> Point {
    let (span, text) = value.map_or((None, "∅".into()), |(value, text)| {
        (Some((0.0, value)), text)
    });
    Point { slot, span, text }
}
