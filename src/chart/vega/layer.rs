//! Turning one mark with its encoding into a plot.

use itertools::Itertools;
use serde_json::Value;

use super::aggregate::Amount;
use super::channel::{Channel, Key};
use super::group::{index_by_label, point};
use super::{Result, Unsupported, check_mark_count, is_drawable};
use crate::chart::{Axes, Heat, Mark, Plot, Series, Slot};
use crate::table::Table;

const UNSUPPORTED_CHANNELS: [&str; 7] = ["x2", "y2", "theta2", "radius", "row", "column", "facet"];

/// One mark over one table, with the encoding that it inherits merged in.
pub(super) struct Layer<'a> {
    pub mark: &'a Value,
    pub encoding: &'a Value,
    pub table: &'a Table,
}

/// A mark is a name, or an object with the name as its `type`.
pub(super) fn mark_name(mark: &Value) -> &str {
    mark.get("type")
        .unwrap_or(mark)
        .as_str()
        .unwrap_or_default()
}

impl<'a> Layer<'a> {
    pub fn mark_name(&self) -> &str {
        mark_name(self.mark)
    }

    pub fn channel(&self, name: &str) -> Result<Option<Channel<'a>>> {
        Channel::read(self.encoding, name, self.table)
    }

    pub fn colour(&self) -> Result<Option<Channel<'a>>> {
        let colour = self.channel("color")?;
        let fill = self.channel("fill")?;
        let stroke = self.channel("stroke")?;
        Ok(colour.or(fill).or(stroke))
    }

    fn encodes(&self, channel: &str) -> bool {
        !self.encoding[channel].is_null()
    }

    pub fn plot(&self, notes: &mut Vec<String>) -> Result<Plot> {
        // A doubt about a column's values is a doubt about their picture.
        for name in ["x", "y", "theta", "color"] {
            if let Ok(Some(Channel {
                column: Some(column),
                ..
            })) = self.channel(name)
            {
                notes.extend_from_slice(column.caveats());
            }
        }
        self.check_supported()?;
        let axes = match self.mark_name() {
            "bar" => self.cartesian(Mark::Bar, notes)?,
            "line" | "trail" => self.cartesian(Mark::Line, notes)?,
            "area" => self.cartesian(Mark::Area, notes)?,
            "point" | "circle" | "square" | "tick" => self.cartesian(Mark::Point, notes)?,
            "arc" => self.pie()?,
            "rule" => self.rules()?,
            "rect" => return self.heatmap().map(Plot::Heat),
            "" => return Err(Unsupported::NoMark),
            other => return Err(Unsupported::Mark(other.into())),
        };
        Ok(Plot::Axes(axes))
    }

    fn check_supported(&self) -> Result<()> {
        if self.mark_name() == "geoshape" || self.encodes("latitude") || self.encodes("longitude") {
            return Err(Unsupported::Map);
        }
        if let Some(name) = UNSUPPORTED_CHANNELS
            .into_iter()
            .find(|name| self.encodes(name))
        {
            return Err(Unsupported::Channel(name));
        }
        let curve = self.mark["interpolate"].as_str().unwrap_or_default();
        if curve.starts_with("step") {
            return Err(Unsupported::SteppedLine);
        }
        Ok(())
    }

    /// A pie, as one bar for each share: a terminal's cells are too coarse for angles.
    fn pie(&self) -> Result<Axes> {
        let measure = self.channel("theta")?.ok_or(Unsupported::PieWithoutTheta)?;
        let colour = self.colour()?;
        let mut groups = self.groups(colour.as_ref(), &[], &measure)?;
        let total: f64 = groups.iter().map(|group| group.value_or_zero()).sum();
        if total <= 0.0 || groups.iter().any(|group| group.value_or_zero() < 0.0) {
            return Err(Unsupported::PieWithoutShares);
        }
        groups.sort_by(|a, b| b.value_or_zero().total_cmp(&a.value_or_zero()));

        let mut slots = Vec::new();
        let mut points = Vec::new();
        for (index, group) in groups.into_iter().enumerate() {
            slots.push(Slot {
                at: index as f64,
                label: group.base.label,
            });
            points.push(point(
                index,
                group.amount.map(|amount| share_of(total, &amount)),
            ));
        }
        Ok(Axes {
            base_title: colour.as_ref().map(Channel::title).unwrap_or_default(),
            value_title: format!("share of {}", measure.title()),
            horizontal: true,
            percent: true,
            slots,
            series: vec![Series::unnamed_bars(points)],
            ..Axes::default()
        })
    }

    fn heatmap(&self) -> Result<Heat> {
        let measure = self
            .colour()?
            .filter(Channel::is_measure)
            .ok_or(Unsupported::HeatmapWithoutAmount)?;
        let (Some(x), Some(y)) = (self.channel("x")?, self.channel("y")?) else {
            return Err(Unsupported::HeatmapOnOneAxis);
        };
        let groups = self.groups(Some(&x), std::slice::from_ref(&y), &measure)?;
        if !groups
            .iter()
            .map(|group| (&group.base.label, &group.split.label))
            .all_unique()
        {
            return Err(Unsupported::HeatmapWithRepeats);
        }
        let columns = self.sorted_keys(&groups, |group| &group.base, Some(&x))?;
        let rows = self.sorted_keys(&groups, |group| &group.split, Some(&y))?;
        check_mark_count(columns.len() * rows.len())?;

        let column_index = index_by_label(&columns);
        let row_index = index_by_label(&rows);
        let mut cells = vec![None; columns.len() * rows.len()];
        for group in groups {
            let row = row_index[group.split.label.as_str()];
            let column = column_index[group.base.label.as_str()];
            cells[row * columns.len() + column] =
                group.amount.map(|amount| (amount.value, amount.text));
        }
        Ok(Heat {
            titles: [x.title(), y.title(), measure.title()],
            columns: into_labels(columns),
            rows: into_labels(rows),
            cells,
        })
    }

    /// Lines across the plot, each at one value such as a mean or a target.
    fn rules(&self) -> Result<Axes> {
        if self.encodes("x") && self.encodes("y") {
            return Err(Unsupported::RulePerRow);
        }
        let horizontal = !self.encodes("y");
        let name = if horizontal { "x" } else { "y" };
        let rules = match self.channel(name)? {
            Some(measure) => self.rules_from_data(&measure)?,
            None => vec![constant_rule(&self.encoding[name]["datum"])?],
        };
        Ok(Axes {
            horizontal,
            rules,
            ..Axes::default()
        })
    }

    fn rules_from_data(&self, measure: &Channel<'_>) -> Result<Vec<(f64, String)>> {
        let title = measure.title();
        let groups = self.groups(self.colour()?.as_ref(), &[], measure)?;
        let rules = groups.into_iter().filter_map(|group| {
            let amount = group.amount?;
            let label = format!("{} {title} {}", group.base.label, amount.text);
            Some((amount.value, label.trim().to_owned()))
        });
        Ok(rules.unique_by(|(_, label)| label.clone()).collect())
    }
}

fn constant_rule(datum: &Value) -> Result<(f64, String)> {
    match datum.as_f64() {
        Some(value) if is_drawable(value) => Ok((value, datum.to_string())),
        _ => Err(Unsupported::RuleWithoutNumber),
    }
}

fn share_of(total: f64, amount: &Amount) -> Amount {
    let share = amount.value / total;
    Amount {
        value: share,
        text: format!("{} ({:.1}%)", amount.text, share * 100.0),
    }
}

fn into_labels(keys: Vec<Key>) -> Vec<String> {
    keys.into_iter().map(|key| key.label).collect()
}
