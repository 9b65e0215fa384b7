//! Putting a channel's keys in the order that the spec asks for.

use itertools::Itertools;
use serde_json::Value;

use super::aggregate::{Aggregate, Amount};
use super::channel::{Channel, Key};
use super::group::Group;
use super::layer::Layer;
use super::{Result, Unsupported, data, label};
use crate::table::Column;

impl Layer<'_> {
    /// The distinct keys that `key_of` picks from the groups, in the order of their channel.
    pub fn sorted_keys(
        &self,
        groups: &[Group],
        key_of: fn(&Group) -> &Key,
        channel: Option<&Channel<'_>>,
    ) -> Result<Vec<Key>> {
        let keys = groups
            .iter()
            .map(key_of)
            .unique_by(|key| &key.label)
            .cloned();
        let (Some(channel), Some(sort)) = (channel, channel.and_then(requested_sort)) else {
            return Ok(keys.sorted_by(Key::compare).collect());
        };

        let groups_by_label = groups
            .iter()
            .into_group_map_by(|group| key_of(group).label.as_str());
        let mut ranked = Vec::new();
        for key in keys {
            let members = &groups_by_label[key.label.as_str()];
            let rows = members
                .iter()
                .flat_map(|group| &group.rows)
                .copied()
                .collect_vec();
            ranked.push((self.rank(channel, sort, &key, &rows)?, key));
        }
        if is_descending(sort) {
            ranked.sort_by(|(a, _), (b, _)| b.compare(a));
        } else {
            ranked.sort_by(|(a, _), (b, _)| a.compare(b));
        }
        Ok(ranked.into_iter().map(|(_, key)| key).collect())
    }

    /// What `sort` orders a key of `channel` by, given the key's rows.
    fn rank(&self, channel: &Channel<'_>, sort: &Value, key: &Key, rows: &[usize]) -> Result<Key> {
        if sort.is_null() {
            // Equal ranks keep the order of the data.
            return Ok(Key::default());
        }
        if let Some(list) = sort.as_array() {
            let position = list.iter().position(|item| names_key(item, key));
            return Ok(number_rank(position.unwrap_or(list.len()) as f64));
        }
        if sort["field"].is_string() || sort["op"] == "count" {
            return self.rank_by_field(sort, rows);
        }

        let name = sort
            .as_str()
            .or(sort["encoding"].as_str())
            .unwrap_or_default();
        let name = name.trim_start_matches('-');
        if matches!(name, "" | "ascending" | "descending") {
            return Ok(key.clone());
        }
        let other = self
            .channel(name)?
            .ok_or_else(|| Unsupported::Sort(sort.to_string()))?;
        if other.repeats(channel) {
            Ok(key.clone())
        } else if other.is_measure() {
            let aggregate = other.aggregate.unwrap_or(Aggregate::Sum);
            aggregate.apply(other.column, rows).map(amount_rank)
        } else {
            Ok(other.key(rows[0])?.unwrap_or_default())
        }
    }

    fn rank_by_field(&self, sort: &Value, rows: &[usize]) -> Result<Key> {
        let column = match sort["field"].as_str() {
            Some(field) => Some(data::column(self.table, field)?),
            None => None,
        };
        let aggregate = match sort.get("op") {
            Some(operation) => Aggregate::read(operation)?,
            None if self.mark_name() == "bar" => Aggregate::Sum,
            None => Aggregate::Min,
        };
        match (aggregate.apply(column, rows), column) {
            (Err(Unsupported::NotANumber { .. }), Some(column)) => Ok(text_rank(column, rows)),
            (amount, _) => amount.map(amount_rank),
        }
    }
}

/// A continuous axis is always in order. On any other, a listed domain wins over `sort`.
fn requested_sort<'a>(channel: &Channel<'a>) -> Option<&'a Value> {
    if channel.is_continuous() {
        return None;
    }
    let domain = &channel.definition["scale"]["domain"];
    if domain.is_array() {
        Some(domain)
    } else {
        channel.definition.get("sort")
    }
}

fn is_descending(sort: &Value) -> bool {
    match sort.as_str() {
        Some(sort) => sort == "descending" || sort.starts_with('-'),
        None => sort["order"] == "descending",
    }
}

fn names_key(item: &Value, key: &Key) -> bool {
    match item {
        Value::String(text) => label(text) == key.label,
        Value::Number(number) => number.as_f64() == key.number,
        Value::Bool(truth) => key.label.parse() == Ok(*truth),
        _ => false,
    }
}

fn number_rank(number: f64) -> Key {
    Key {
        number: Some(number),
        label: String::new(),
    }
}

fn amount_rank(amount: Option<Amount>) -> Key {
    amount
        .map(|amount| number_rank(amount.value))
        .unwrap_or_default()
}

fn text_rank(column: &Column, rows: &[usize]) -> Key {
    let least = rows.iter().map(|&row| column.cell(row).text()).min();
    Key {
        number: None,
        label: least.unwrap_or_default().into(),
    }
}
