//! Turning one mark with its encoding into a plot.

use std::collections::HashMap;

use itertools::Itertools;
use serde_json::Value;

use super::channel::{self, Channel, Key};
use super::combine::pile;
use super::{Axes, Heat, Mark, Plot, Point, Series, Slot};
use crate::artifact::Table;
use crate::text;

const MOST_MARKS: usize = 50_000;
const MOST_SERIES: usize = 60;

/// One mark over one table, with the encoding that it inherits merged in.
pub(super) struct Layer<'a> {
    pub mark: &'a Value,
    pub encoding: &'a Value,
    pub table: &'a Table,
}

/// The rows that make one mark.
struct Group {
    keys: [Key; 2],
    rows: Vec<usize>,
    value: Option<(f64, String)>,
}

impl Layer<'_> {
    pub fn kind(&self) -> &str {
        self.mark.get("type").unwrap_or(self.mark).as_str().unwrap_or_default()
    }

    fn channel(&self, name: &str) -> Result<Option<Channel<'_>>, String> {
        Channel::read(self.encoding, name, self.table)
    }

    fn colour(&self) -> Result<Option<Channel<'_>>, String> {
        Ok(self.channel("color")?.or(self.channel("fill")?).or(self.channel("stroke")?))
    }

    pub fn plot(&self, notes: &mut Vec<String>) -> Result<Plot, String> {
        let refused = ["x2", "y2", "theta2", "radius", "row", "column", "facet", "latitude", "longitude"];
        if let Some(name) = refused.iter().find(|name| !self.encoding[name].is_null()) {
            return Err(format!("the {name} channel"));
        }
        for name in ["size", "opacity"].iter().filter(|name| self.encoding[name].get("field").is_some()) {
            notes.push(format!("The {name} of marks is not shown."));
        }
        let mark = match self.kind() {
            "bar" => Mark::Bar,
            "line" | "trail" => Mark::Line,
            "area" => Mark::Area,
            "point" | "circle" | "square" | "tick" => Mark::Point,
            "arc" => return self.shares().map(Plot::Axes),
            "rect" => return self.heat().map(Plot::Heat),
            "rule" => return self.rule().map(Plot::Axes),
            "geoshape" => return Err("a map".into()),
            "" => return Err("a spec with no mark".into()),
            other => return Err(format!("the mark “{other}”")),
        };
        self.axes(mark, notes).map(Plot::Axes)
    }

    /// Groups the rows by two keys. The second may be made of several channels.
    fn groups(
        &self,
        first: Option<&Channel<'_>>,
        second: &[Channel<'_>],
        measure: &Channel<'_>,
    ) -> Result<Vec<Group>, String> {
        let blank = Key { number: None, label: String::new() };
        let mut groups: Vec<Group> = Vec::new();
        let mut places = HashMap::new();
        for row in 0..self.table.len() {
            let Some(key) = first.map_or(Ok(Some(blank.clone())), |channel| channel.key(row))? else { continue };
            let parts: Vec<Key> = second.iter().filter_map(|channel| channel.key(row).transpose()).try_collect()?;
            let other = Key {
                number: parts.first().and_then(|key| key.number),
                label: parts.iter().map(|key| &key.label).join(", "),
            };
            let identity = (key.label.clone(), other.label.clone(), measure.aggregate.is_none().then_some(row));
            let place = *places.entry(identity).or_insert(groups.len());
            if place == groups.len() {
                groups.push(Group { keys: [key, other], rows: Vec::new(), value: None });
            }
            groups[place].rows.push(row);
            if groups.len() > MOST_MARKS {
                return Err(format!("more than {}", text::count(MOST_MARKS, "mark")));
            }
        }
        for group in &mut groups {
            group.value = measure.value(&group.rows)?;
        }
        if groups.is_empty() { Err("a chart with no rows".into()) } else { Ok(groups) }
    }

    /// The distinct keys on one side of the groups, in the order that their channel asks for.
    fn ordered(
        &self,
        groups: &[Group],
        side: usize,
        channel: Option<&Channel<'_>>,
        own_name: &str,
    ) -> Result<Vec<Key>, String> {
        let mut keys: Vec<Key> =
            groups.iter().map(|group| &group.keys[side]).unique_by(|key| &key.label).cloned().collect();
        let ascending = Value::from("ascending");
        let sort =
            channel.filter(|channel| !channel.is_continuous()).and_then(|channel| channel.definition.get("sort"));
        let sort = sort.unwrap_or(&ascending);
        let by = sort.as_str().or(sort["encoding"].as_str()).unwrap_or_default();
        let descending = by.starts_with('-') || by == "descending" || sort["order"] == "descending";
        let by = by.trim_start_matches('-');
        let members = groups.iter().into_group_map_by(|group| group.keys[side].label.as_str());
        let rows =
            |key: &Key| members[key.label.as_str()].iter().flat_map(|group| group.rows.iter().copied()).collect_vec();
        let rank: Box<dyn Fn(&Key) -> Result<Key, String>> = match sort {
            Value::Null => return Ok(keys),
            Value::Array(listed) => Box::new(move |key| {
                let is_it = |item: &Value| {
                    item.as_str().map_or_else(|| item.as_f64() == key.number, |text| channel::label(text) == key.label)
                };
                Ok(number(listed.iter().position(is_it).unwrap_or(listed.len()) as f64))
            }),
            _ if sort["field"].is_string() || sort["op"] == "count" => Box::new(|key| {
                let column = sort["field"].as_str().map(|field| channel::column(self.table, field)).transpose()?;
                let operation = sort["op"].as_str().unwrap_or(if self.kind() == "bar" { "sum" } else { "min" });
                let least_text = || rows(key).iter().filter_map(|&row| Some(column?.cell(row).text().to_owned())).min();
                Ok(match channel::aggregate(operation, column, &rows(key)) {
                    Ok(value) => Key { number: value.map(|value| value.0), label: String::new() },
                    Err(_) => Key { number: None, label: least_text().unwrap_or_default() },
                })
            }),
            _ if matches!(by, "" | "ascending" | "descending") || by == own_name => Box::new(|key| Ok(key.clone())),
            _ => {
                let other = self.channel(by)?.ok_or_else(|| format!("the sort {sort}"))?;
                Box::new(move |key| match other.measure_rank() {
                    0 => Ok(other.key(rows(key)[0])?.unwrap_or(number(0.0))),
                    _ => Ok(number(
                        channel::aggregate(other.aggregate.unwrap_or("sum"), other.column, &rows(key))?
                            .map_or(f64::MIN, |value| value.0),
                    )),
                })
            }
        };
        let mut ranked: Vec<(Key, Key)> = keys.drain(..).map(|key| rank(&key).map(|rank| (rank, key))).try_collect()?;
        ranked.sort_by(|a, b| if descending { b.0.order(&a.0) } else { a.0.order(&b.0) });
        Ok(ranked.into_iter().map(|(_, key)| key).collect())
    }

    fn axes(&self, mark: Mark, notes: &mut Vec<String>) -> Result<Axes, String> {
        let (x, y) = (self.channel("x")?, self.channel("y")?);
        let rank = |channel: &Option<Channel<'_>>| channel.as_ref().map_or(0, Channel::measure_rank);
        let is_scatter = mark == Mark::Point && rank(&y) > 0;
        let horizontal = (rank(&x) > rank(&y) && !is_scatter) || (rank(&x) > 0 && self.mark["orient"] == "horizontal");
        let (base, measure, base_name) = if horizontal { (y, x, "y") } else { (x, y, "x") };
        let measure =
            measure.filter(|channel| channel.measure_rank() > 0).ok_or("a chart with no quantitative axis")?;
        if horizontal && matches!(mark, Mark::Line | Mark::Area) {
            return Err("a line that runs downward".into());
        }
        if mark == Mark::Line && self.encoding["order"].get("field").is_some() {
            return Err("the order channel of a line".into());
        }

        let offset = self.channel(if horizontal { "yOffset" } else { "xOffset" })?;
        let is_grouped = offset.is_some();
        let mut splits = Vec::new();
        for split in
            [offset, self.colour()?, self.channel("detail")?, self.channel("strokeDash")?, self.channel("shape")?]
        {
            let Some(split) = split else { continue };
            let is_known = splits.iter().chain(&base).chain([&measure]).any(|known| {
                known.definition["timeUnit"] == split.definition["timeUnit"] && known.field() == split.field()
            });
            match split.measure_rank() {
                _ if is_known => {}
                2.. => notes.push(format!("The shading by {} is not shown.", split.title())),
                _ => splits.push(split),
            }
        }
        let groups = self.groups(base.as_ref(), &splits, &measure)?;
        let slots = self.ordered(&groups, 0, base.as_ref(), base_name)?;
        let names = self.ordered(&groups, 1, splits.first(), "color")?;
        if names.len() > MOST_SERIES {
            return Err(format!("{} series", names.len()));
        }

        let stack = measure.definition.get("stack");
        if stack.is_some_and(|stack| stack == "center") {
            return Err("a centred stack".into());
        }
        let is_stacked =
            matches!(mark, Mark::Bar | Mark::Area) && stack.is_none_or(|stack| !stack.is_null() && stack != false);
        let has_lanes = mark == Mark::Bar && (is_grouped || !is_stacked);
        let mut series: Vec<_> = (0..)
            .zip(&names)
            .map(|(index, name)| Series {
                name: name.label.clone(),
                mark,
                lane: if has_lanes { index } else { 0 },
                points: Vec::new(),
            })
            .collect();
        let (slot_of, series_of) = (places(&slots), places(&names));
        for Group { keys: [slot, name], value, .. } in groups {
            let (span, text) = value.map_or((None, "∅".into()), |(value, text)| (Some((0.0, value)), text));
            series[series_of[name.label.as_str()]].points.push(Point {
                slot: slot_of[slot.label.as_str()],
                span,
                text,
            });
        }
        series.iter_mut().for_each(|series| series.points.sort_by_key(|point| point.slot));
        let percent = stack.is_some_and(|stack| stack == "normalize");
        if is_stacked {
            pile(&mut series, percent);
        }
        let is_continuous = base.as_ref().is_some_and(Channel::is_continuous);
        let slot = |(index, key): (usize, Key)| Slot {
            at: key.number.filter(|_| is_continuous).unwrap_or(index as f64),
            label: key.label,
        };
        Ok(Axes {
            base_title: base.as_ref().map(Channel::title).unwrap_or_default(),
            value_title: measure.title(),
            numeric_base: base.as_ref().is_some_and(Channel::is_number_line),
            slots: slots.into_iter().enumerate().map(slot).collect(),
            rules: Vec::new(),
            horizontal,
            percent,
            series,
        })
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
        let point = |(slot, group): (usize, &Group)| match &group.value {
            Some((value, text)) => Point {
                slot,
                span: Some((0.0, value / total)),
                text: format!("{text} ({:.1}%)", value / total * 100.0),
            },
            None => Point { slot, span: None, text: "∅".into() },
        };
        let points = groups.iter().enumerate().map(point).collect();
        Ok(Axes {
            base_title: colour.as_ref().map(Channel::title).unwrap_or_default(),
            value_title: format!("share of {}", measure.title()),
            horizontal: true,
            percent: true,
            slots: (0..)
                .zip(groups)
                .map(|(at, Group { keys: [key, _], .. })| Slot { at: f64::from(at), label: key.label })
                .collect(),
            series: vec![Series { name: String::new(), mark: Mark::Bar, lane: 0, points }],
            ..Axes::default()
        })
    }

    fn heat(&self) -> Result<Heat, String> {
        let measure = self
            .colour()?
            .filter(|colour| colour.measure_rank() > 0)
            .ok_or("rectangles with no amount as their colour")?;
        let (Some(x), Some(y)) = (self.channel("x")?, self.channel("y")?) else {
            return Err("rectangles on one axis".into());
        };
        let groups = self.groups(Some(&x), std::slice::from_ref(&y), &measure)?;
        let (columns, rows) = (self.ordered(&groups, 0, Some(&x), "x")?, self.ordered(&groups, 1, Some(&y), "y")?);
        if columns.len() * rows.len() > MOST_MARKS {
            return Err(format!("more than {}", text::count(MOST_MARKS, "cell")));
        }
        let (column_of, row_of) = (places(&columns), places(&rows));
        let mut cells = vec![None; columns.len() * rows.len()];
        for Group { keys: [column, row], value, .. } in groups {
            cells[row_of[row.label.as_str()] * columns.len() + column_of[column.label.as_str()]] = value;
        }
        let labels = |keys: Vec<Key>| keys.into_iter().map(|key| key.label).collect();
        Ok(Heat {
            titles: [x.title(), y.title(), measure.title()],
            columns: labels(columns),
            rows: labels(rows),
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
        let rules = match self.channel(name)? {
            Some(measure) => {
                let values = self.groups(None, &[], &measure)?.into_iter().filter_map(|group| group.value);
                values
                    .unique_by(|value| value.1.clone())
                    .map(|(value, text)| (value, format!("{} {text}", measure.title())))
                    .collect()
            }
            None => {
                let datum = &self.encoding[name]["datum"];
                vec![(datum.as_f64().ok_or("a rule with no value")?, datum.to_string())]
            }
        };
        Ok(Axes { horizontal, rules, ..Axes::default() })
    }
}

fn number(value: f64) -> Key {
    Key { number: Some(value), label: String::new() }
}

fn places(keys: &[Key]) -> HashMap<&str, usize> {
    keys.iter().map(|key| key.label.as_str()).zip(0..).collect()
}
