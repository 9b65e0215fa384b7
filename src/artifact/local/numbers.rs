//! Taking exact numbers through SQLite, which has only 64-bit integers and floats.

use std::collections::{HashMap, HashSet};

use rusqlite::types::ValueRef;

use crate::table::{Cell, Column, Kind, denoised, precision};

/// How the numbers of a query's tables were written, so that one which passes through keeps its digits.
#[derive(Default)]
pub(super) struct Numbers<'a> {
    /// Numbers that a float would change into one another, and whole ones beyond 64 bits. These go in as text.
    texts: HashSet<&'a str>,
    /// By their float, the numbers with more digits than a float is sure of.
    long: HashMap<u64, &'a str>,
    /// By column name and float, spellings such as `1.10`.
    padded: HashMap<&'a str, HashMap<u64, &'a str>>,
}

fn number(column: &Column, row: usize) -> Option<&str> {
    let cell = column.cell(row);
    (matches!(cell, Cell::Number(_)) || (column.kind() == Kind::Number && cell != Cell::Null))
        .then(|| cell.text())
}

/// The float that stands for `number`, unless it is whole or out of a float's range.
fn float(number: &str) -> Option<f64> {
    let float = number
        .contains(['.', 'e', 'E'])
        .then(|| number.parse::<f64>().ok())??;
    (float.is_normal() || precision(number) == 0).then_some(float)
}

impl<'a> Numbers<'a> {
    pub fn of(columns: impl Iterator<Item = &'a Column> + Clone) -> Self {
        let all = columns.flat_map(|column| {
            (0..column.cells().count())
                .filter_map(move |row| Some((column.name(), number(column, row)?)))
        });
        let mut numbers = Self::default();
        for (name, text) in all.clone().filter(|(_, text)| text.parse::<i64>().is_err()) {
            match float(text).map(f64::to_bits) {
                None => _ = numbers.texts.insert(text),
                Some(bits) if text.len() > 15 && precision(text) > 15 => {
                    _ = numbers.long.insert(bits, text)
                }
                Some(bits) if text.ends_with('0') || text.contains(['e', 'E']) => {
                    numbers.padded.entry(name).or_default().insert(bits, text);
                }
                Some(_) => {}
            }
        }
        let mut shared = Vec::new();
        for (bits, text) in all.filter_map(|(_, text)| Some((float(text)?.to_bits(), text))) {
            if let Some(&other) = numbers.long.get(&bits).filter(|other| **other != text) {
                numbers.texts.extend(
                    [text, other]
                        .into_iter()
                        .filter(|text| precision(text) > 15),
                );
                shared.push(bits);
            }
        }
        shared.iter().for_each(|bits| _ = numbers.long.remove(bits));
        numbers
    }

    pub fn value<'c>(&self, column: &'c Column, row: usize) -> ValueRef<'c> {
        let held = number(column, row).filter(|text| !self.is_held_as_text(text));
        let held = held.and_then(|text| {
            text.parse()
                .ok()
                .map(ValueRef::Integer)
                .or(float(text).map(ValueRef::Real))
        });
        held.unwrap_or_else(|| match column.cell(row) {
            Cell::Null => ValueRef::Null,
            Cell::Boolean(truth) => ValueRef::Integer(truth.into()),
            other => ValueRef::Text(other.text().as_bytes()),
        })
    }

    pub fn is_held_as_text(&self, text: &str) -> bool {
        self.texts.contains(text)
    }

    /// A float in the result's column `name`: as it went in if it did, else to the digits that are sure.
    pub fn spell(&self, name: &str, float: f64) -> String {
        let original = self
            .long
            .get(&float.to_bits())
            .or_else(|| self.padded.get(name)?.get(&float.to_bits()));
        original.map_or_else(|| denoised(float), |text| (*text).to_owned())
    }
}
