//! Gathering a layer's rows into groups, each of which is drawn as one mark.

use std::collections::HashMap;

use super::aggregate::Amount;
use super::channel::{Channel, Key};
use super::layer::Layer;
use super::{Result, Unsupported, check_mark_count};
use crate::chart::{NULL_TEXT, Point};

/// The rows that make one mark.
pub(super) struct Group {
    /// Its slot on the base axis, its slice of a pie, or its column in a heatmap.
    pub base: Key,
    /// Its series, or its row in a heatmap.
    pub split: Key,
    pub rows: Vec<usize>,
    pub amount: Option<Amount>,
}

impl Group {
    pub fn value_or_zero(&self) -> f64 {
        self.amount.as_ref().map_or(0.0, |amount| amount.value)
    }
}

impl Layer<'_> {
    /// Groups the rows by a base key and a split key, which may be made of several channels.
    pub fn groups(
        &self,
        base: Option<&Channel<'_>>,
        splits: &[Channel<'_>],
        measure: &Channel<'_>,
    ) -> Result<Vec<Group>> {
        let mut groups: Vec<Group> = Vec::new();
        let mut index_by_labels = HashMap::new();
        for row in self.table.data_rows() {
            let Some(base) = base_key(base, row)? else {
                continue;
            };
            let split = split_key(splits, row)?;

            // Without an aggregate, each row is a mark of its own.
            let mut index = groups.len();
            if measure.aggregate.is_some() {
                let labels = (base.label.clone(), split.label.clone());
                index = *index_by_labels.entry(labels).or_insert(index);
            }
            match groups.get_mut(index) {
                Some(group) => group.rows.push(row),
                None => groups.push(Group {
                    base,
                    split,
                    rows: vec![row],
                    amount: None,
                }),
            }
            check_mark_count(groups.len())?;
        }
        if groups.is_empty() {
            return Err(Unsupported::NoRows);
        }
        for group in &mut groups {
            group.amount = measure.amount(&group.rows)?;
        }
        Ok(groups)
    }
}

/// A row has no base key, and is not drawn, when it is null on a continuous axis.
fn base_key(base: Option<&Channel<'_>>, row: usize) -> Result<Option<Key>> {
    match base {
        Some(channel) => channel.key(row),
        None => Ok(Some(Key::default())),
    }
}

/// The labels of all the channels, ordered by the number of the first.
fn split_key(splits: &[Channel<'_>], row: usize) -> Result<Key> {
    let Some((first, others)) = splits.split_first() else {
        return Ok(Key::default());
    };
    let mut key = first.key(row)?.unwrap_or_else(Key::null);
    for channel in others {
        key.label += ", ";
        key.label += &channel.key(row)?.unwrap_or_else(Key::null).label;
    }
    Ok(key)
}

pub(super) fn index_by_label(keys: &[Key]) -> HashMap<&str, usize> {
    keys.iter()
        .enumerate()
        .map(|(index, key)| (key.label.as_str(), index))
        .collect()
}

/// A point that stands on zero, or a gap where there is no amount.
pub(super) fn point(slot: usize, amount: Option<Amount>) -> Point {
    match amount {
        Some(Amount { value, text }) => Point {
            slot,
            span: Some((0.0, value)),
            text,
        },
        None => Point {
            slot,
            span: None,
            text: NULL_TEXT.into(),
        },
    }
}
