//! What is worked out for each group of rows: a count, a sum, a mean and the like.

use std::cmp::Ordering;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::group::Groups;
use super::{ColumnName, StepError};
use crate::table::column::Additivity;
use crate::table::{Column, Kind, Number, Sum, Table, Unit, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Aggregate {
    Sum,
    Mean,
    Median,
    Min,
    Max,
    /// The number of different values, not counting null.
    Distinct,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Measure {
    /// The number of rows.
    Count,
    Of(Aggregate, ColumnName),
}

impl Aggregate {
    pub const ALL: [Self; 6] = [
        Self::Sum,
        Self::Mean,
        Self::Median,
        Self::Min,
        Self::Max,
        Self::Distinct,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Sum => "sum",
            Self::Mean => "mean",
            Self::Median => "median",
            Self::Min => "min",
            Self::Max => "max",
            Self::Distinct => "distinct",
        }
    }

    /// Whether it means something for a column.
    pub fn suits(self, column: &Column) -> bool {
        match self {
            Self::Sum | Self::Mean | Self::Median => column.kind() == Kind::Number,
            Self::Min | Self::Max => matches!(column.kind(), Kind::Number | Kind::Date(_)),
            Self::Distinct => true,
        }
    }
}

impl Measure {
    /// The name of its column.
    pub(super) fn name(&self) -> String {
        match self {
            Self::Count => "count".into(),
            Self::Of(aggregate, column) => format!("{}_{column}", aggregate.name()),
        }
    }

    /// Whether those of two groups add up to that of both.
    pub(super) fn adds_up(&self) -> bool {
        matches!(self, Self::Count | Self::Of(Aggregate::Sum, _))
    }
}

/// Works out measures of one set of groups.
pub(super) struct Measurer<'a> {
    table: &'a Table,
    groups: &'a Groups,
    /// The sums of the column that was added up last, since its mean is often wanted next.
    sums: Option<(usize, Vec<Sum>)>,
}

impl<'a> Measurer<'a> {
    pub fn new(table: &'a Table, groups: &'a Groups) -> Self {
        Self {
            table,
            groups,
            sums: None,
        }
    }

    /// A column with a cell for each group.
    pub fn column(&mut self, measure: &Measure) -> Result<Column, StepError> {
        let name = measure.name();
        let Measure::Of(aggregate, source_name) = measure else {
            return Ok(counts(&name, &self.groups.sizes, Additivity::Adds));
        };
        let index = self.table.index_of(source_name)?;
        let source = &self.table.columns[index];
        if !aggregate.suits(source) {
            return Err(StepError::NotNumbers(source_name.clone()));
        }
        let mut column = match aggregate {
            Aggregate::Sum => source.amounts_like(self.sums(index).iter().map(Sum::total)),
            Aggregate::Mean => source.amounts_like(self.sums(index).iter().map(Sum::mean)),
            Aggregate::Median => source.amounts_like(self.medians(source).into_iter()),
            Aggregate::Min => source.select(&self.extremes(source, Ordering::Less)),
            Aggregate::Max => source.select(&self.extremes(source, Ordering::Greater)),
            Aggregate::Distinct => counts(&name, &self.distinct(source), Additivity::Neither),
        };
        column.name = name;
        column.reading.overall = None;
        column.reading.spread = None;
        column.reading.additivity = Some(match aggregate {
            Aggregate::Sum => source.additivity(),
            Aggregate::Mean | Aggregate::Median => Additivity::Averages,
            Aggregate::Min | Aggregate::Max | Aggregate::Distinct => Additivity::Neither,
        });
        let caveat = self.caveat(*aggregate, index);
        column.reading.caveats.extend(caveat);
        Ok(column)
    }

    fn caveat(&mut self, aggregate: Aggregate, index: usize) -> Option<String> {
        let source = &self.table.columns[index];
        let name = source.name();
        let combines_averages = source.additivity() == Additivity::Averages
            && self.groups.sizes.iter().any(|&size| size > 1);
        match aggregate {
            Aggregate::Mean if combines_averages => Some(format!(
                "The mean of {name} is a mean of means, in which every row weighs the same."
            )),
            Aggregate::Sum if combines_averages => {
                Some(format!("The sum of {name} adds up averages."))
            }
            Aggregate::Sum if !self.sums(index).iter().all(Sum::is_exact) => Some(format!(
                "In {name}, some numbers are too large to be added exactly."
            )),
            _ => None,
        }
    }

    fn sums(&mut self, index: usize) -> &[Sum] {
        self.sums.take_if(|(summed, _)| *summed != index);
        let column = &self.table.columns[index];
        let (_, sums) = self
            .sums
            .get_or_insert_with(|| (index, self.groups.sums(column)));
        sums
    }

    fn medians(&self, column: &Column) -> Vec<Option<Number<'static>>> {
        let median = |mut rows: Vec<u32>| {
            rows.retain(|&row| column.number(row as usize).is_some());
            column.sort(&mut rows, false);
            let middle = [rows.len().checked_sub(1)? / 2, rows.len() / 2];
            column.sum(middle.map(|at| rows[at] as usize)).mean()
        };
        self.groups.split().into_iter().map(median).collect()
    }

    /// For each group, the row whose value stands in `order` to all the others.
    fn extremes(&self, column: &Column, order: Ordering) -> Vec<usize> {
        let mut extremes = vec![(Value::Null, usize::MAX); self.groups.len()];
        for (row, group) in self.groups.members() {
            let value = column.value(row);
            let (extreme, _) = &extremes[group];
            if value != Value::Null && (*extreme == Value::Null || value.cmp(extreme) == order) {
                extremes[group] = (value, row);
            }
        }
        extremes.into_iter().map(|(_, row)| row).collect()
    }

    fn distinct(&self, column: &Column) -> Vec<usize> {
        let mut seen = HashSet::default();
        let mut counts = vec![0; self.groups.len()];
        for (row, group) in self.groups.members() {
            let key = column.group_key(row);
            if key != Value::Null && seen.insert((group, key)) {
                counts[group] += 1;
            }
        }
        counts
    }
}

fn counts(name: &str, counts: &[usize], additivity: Additivity) -> Column {
    let numbers = counts
        .iter()
        .map(|count| Some(Number::from_plain(count.to_string())));
    let mut column = Column::of_amounts(name, Unit::Plain, numbers);
    column.reading.additivity = Some(additivity);
    column
}
