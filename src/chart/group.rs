//! Gathering a layer's rows into marks, and putting their keys in the order that the spec asks for.

use std::collections::HashMap;

use itertools::Itertools;
use serde_json::Value;

use super::channel::{self, Channel, Key, Measure};
use super::layer::Layer;
use crate::text;

const MOST_MARKS: usize = 50_000;

/// The rows that make one mark.
pub(super) struct Group {
    pub keys: [Key; 2],
    pub value: Option<(f64, String)>,
    rows: Vec<usize>,
}

pub(super) fn check_marks(marks: usize) -> Result<(), String> {
    if marks > MOST_MARKS {
        Err(format!("more than {}", text::count(MOST_MARKS, "mark")))
    } else {
        Ok(())
    }
}

pub(super) fn places(keys: &[Key]) -> HashMap<&str, usize> {
    keys.iter().map(|key| key.label.as_str()).zip(0..).collect()
}

impl Layer<'_> {
    /// Groups the rows by two keys. The second may be made of several channels.
    pub fn groups(
        &self,
        first: Option<&Channel<'_>>,
        second: &[Channel<'_>],
        measure: &Channel<'_>,
    ) -> Result<Vec<Group>, String> {
        let mut groups: Vec<Group> = Vec::new();
        let mut places = HashMap::new();
        for row in 0..self.table.len() {
            let Some(key) = first.map_or(Ok(Some(Key::default())), |channel| channel.key(row))?
            else {
                continue;
            };
            let parts: Vec<_> = second
                .iter()
                .map(|channel| channel.key(row))
                .try_collect()?;
            let parts = parts.into_iter().map(|part| part.unwrap_or_else(Key::null));
            let other = parts
                .reduce(|a, b| Key {
                    label: format!("{}, {}", a.label, b.label),
                    ..a
                })
                .unwrap_or_default();
            let identity = (
                key.label.clone(),
                other.label.clone(),
                measure.aggregate.is_none().then_some(row),
            );
            let place = *places.entry(identity).or_insert(groups.len());
            if place == groups.len() {
                groups.push(Group {
                    keys: [key, other],
                    rows: Vec::new(),
                    value: None,
                });
            }
            groups[place].rows.push(row);
            check_marks(groups.len())?;
        }
        for group in &mut groups {
            group.value = measure.value(&group.rows)?;
        }
        if groups.is_empty() {
            Err("a chart with no rows".into())
        } else {
            Ok(groups)
        }
    }

    /// The distinct keys on one side of the groups, in the order that their channel asks for.
    pub fn ordered(
        &self,
        groups: &[Group],
        side: usize,
        channel: Option<&Channel<'_>>,
    ) -> Result<Vec<Key>, String> {
        let keys = groups
            .iter()
            .map(|group| &group.keys[side])
            .unique_by(|key| &key.label)
            .cloned();
        let asked = channel
            .filter(|channel| !channel.is_continuous())
            .and_then(|channel| {
                let domain =
                    Some(&channel.definition["scale"]["domain"]).filter(|domain| domain.is_array());
                Some((channel, domain.or(channel.definition.get("sort"))?))
            });
        let Some((channel, sort)) = asked else {
            return Ok(keys.sorted_by(Key::order).collect());
        };
        let members = groups
            .iter()
            .into_group_map_by(|group| group.keys[side].label.as_str());
        let rank = |key: Key| {
            let rows = members[key.label.as_str()]
                .iter()
                .flat_map(|group| &group.rows)
                .copied()
                .collect_vec();
            self.rank(channel, sort, &key, &rows)
                .map(|rank| (rank, key))
        };
        let mut ranked: Vec<_> = keys.map(rank).try_collect()?;
        let is_descending = sort["order"] == "descending"
            || sort
                .as_str()
                .is_some_and(|by| by == "descending" || by.starts_with('-'));
        ranked.sort_by(|a, b| {
            if is_descending {
                b.0.order(&a.0)
            } else {
                a.0.order(&b.0)
            }
        });
        Ok(ranked.into_iter().map(|(_, key)| key).collect())
    }

    /// What `sort` orders a key by, given its rows.
    fn rank(
        &self,
        own: &Channel<'_>,
        sort: &Value,
        key: &Key,
        rows: &[usize],
    ) -> Result<Key, String> {
        let ranked = |number| Key {
            number,
            label: String::new(),
        };
        let amount = |value: Option<(f64, String)>| ranked(value.map(|value| value.0));
        let by = sort
            .as_str()
            .or(sort["encoding"].as_str())
            .unwrap_or_default()
            .trim_start_matches('-');
        match sort {
            Value::Null => Ok(Key::default()),
            Value::Array(listed) => {
                let is_it = |item: &Value| match item {
                    Value::String(text) => channel::label(text) == key.label,
                    Value::Number(number) => number.as_f64() == key.number,
                    other => other
                        .as_bool()
                        .is_some_and(|truth| key.label.parse() == Ok(truth)),
                };
                Ok(ranked(Some(
                    listed.iter().position(is_it).unwrap_or(listed.len()) as f64,
                )))
            }
            _ if sort["field"].is_string() || sort["op"] == "count" => {
                let column = sort["field"]
                    .as_str()
                    .map(|field| channel::column(self.table, field))
                    .transpose()?;
                let usual = if self.kind() == "bar" { "sum" } else { "min" };
                let operation = sort.get("op").map_or(Ok(usual), channel::known_aggregate)?;
                let least_text = |_| {
                    let texts = rows
                        .iter()
                        .filter_map(|&row| Some(column?.cell(row).text()));
                    Key {
                        number: None,
                        label: texts.min().unwrap_or_default().into(),
                    }
                };
                Ok(channel::aggregate(operation, column, rows).map_or_else(least_text, amount))
            }
            _ if matches!(by, "" | "ascending" | "descending") => Ok(key.clone()),
            _ => match self
                .channel(by)?
                .ok_or_else(|| format!("the sort {sort}"))?
            {
                other if other.repeats(own) => Ok(key.clone()),
                other if other.measure() == Measure::No => {
                    Ok(other.key(rows[0])?.unwrap_or_default())
                }
                other => channel::aggregate(other.aggregate.unwrap_or("sum"), other.column, rows)
                    .map(amount),
            },
        }
    }
}
