//! Grouping a table by one of its columns.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::{Builder, Cell, Column, Number, Sum, Table, Unit, Value};

struct Group {
    /// The row whose cell stands for the group.
    first_row: usize,
    count: usize,
    /// One for each measure.
    sums: Vec<Sum>,
}

impl Table {
    /// One row for each value of a column, with the sum and mean of every measure.
    ///
    /// The largest group comes first, except that months and weekdays keep the calendar's order.
    pub fn grouped(&self, by: usize) -> Self {
        let key = &self.columns[by];
        let measures: Vec<&Column> = self
            .columns
            .iter()
            .filter(|column| column.is_measure() && column.name != key.name)
            .collect();
        let mut groups = self.groups(key, &measures);
        if key.reading.calendar.is_some() {
            groups.sort_by_key(|group| key.calendar_rank(group.first_row).unwrap_or(i32::MAX));
        } else {
            groups.sort_by_key(|group| Reverse(group.count));
        }

        let first_rows: Vec<usize> = groups.iter().map(|group| group.first_row).collect();
        let counts = groups
            .iter()
            .map(|group| Some(Number::from_plain(group.count.to_string())));
        let mut columns = vec![
            key.select(&first_rows),
            amounts("count", Unit::Plain, counts),
        ];
        for (index, measure) in measures.iter().enumerate() {
            let sums = groups.iter().map(|group| &group.sums[index]);
            let name = measure.name();
            let mut sum = amounts(
                &format!("sum_{name}"),
                measure.unit(),
                sums.clone().map(Sum::total),
            );
            sum.reading.caveats.extend_from_slice(measure.caveats());
            if !sums.clone().all(Sum::is_exact) {
                let caveat = format!("In {name}, some numbers are too large to be added exactly.");
                sum.reading.caveats.push(caveat);
            }
            columns.push(sum);
            columns.push(amounts(
                &format!("mean_{name}"),
                measure.unit(),
                sums.map(Sum::mean),
            ));
        }
        self.derive(columns, groups.len())
    }

    /// In the order in which they first occur.
    fn groups(&self, key: &Column, measures: &[&Column]) -> Vec<Group> {
        let mut groups: Vec<Group> = Vec::new();
        let mut known = HashMap::new();
        for row in self.data_rows() {
            let index = *known.entry(key.group_key(row)).or_insert(groups.len());
            if index == groups.len() {
                groups.push(Group {
                    first_row: row,
                    count: 0,
                    sums: vec![Sum::default(); measures.len()],
                });
            }
            let group = &mut groups[index];
            group.count += 1;
            for (sum, measure) in group.sums.iter_mut().zip(measures) {
                if let Some(number) = measure.number(row) {
                    sum.add(&number);
                }
            }
        }
        groups
    }
}

impl Column {
    /// The value, but for a stray word or an amount in one of several currencies, which is
    /// told from the others by its spelling.
    fn group_key(&self, row: usize) -> Value<'_> {
        let text = self.cell(row).text();
        match self.value(row) {
            Value::Null if super::cell::is_missing(text) => Value::Null,
            Value::Null => Value::Text(text),
            Value::Number(_) if self.unit() == Unit::Currencies => Value::Text(text),
            value => value,
        }
    }
}

/// A computed column, which holds amounts whatever its name and values look like.
fn amounts<'a>(
    name: &str,
    unit: Unit,
    numbers: impl Iterator<Item = Option<Number<'a>>>,
) -> Column {
    // A name that says nothing keeps the numbers from being taken for ids or years.
    let mut builder = Builder::new(["amount"]);
    if !matches!(unit, Unit::Currencies | Unit::Mixed) {
        builder.declare_unit(0, unit);
    }
    for number in numbers {
        builder.push([match &number {
            Some(number) if number.is_plain() => Cell::Number(number.as_str()),
            Some(number) => Cell::Text(number.as_str()),
            None => Cell::Null,
        }]);
    }
    let mut column = builder.finish().columns.pop().unwrap_or_default();
    name.clone_into(&mut column.name);
    column
}
