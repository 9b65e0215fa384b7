//! Columns that hold each row against the others: shares, running totals, ranks and changes.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::group::Groups;
use super::{ColumnName, Stage, StepError};
use crate::table::column::Additivity;
use crate::table::{Column, Kind, Number, Sum, Unit, denoised};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Window {
    Share,
    RunningTotal,
    /// The largest is 1, and equal values share a rank.
    Rank,
    /// The difference from the row before.
    Change,
    /// That difference over the size of the value before.
    PercentChange,
}

impl Window {
    pub const ALL: [Self; 5] = [
        Self::Share,
        Self::RunningTotal,
        Self::Rank,
        Self::Change,
        Self::PercentChange,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Share => "share",
            Self::RunningTotal => "running total",
            Self::Rank => "rank",
            Self::Change => "change",
            Self::PercentChange => "percent change",
        }
    }

    pub(super) fn reads_order(self) -> bool {
        !matches!(self, Self::Share | Self::Rank)
    }
}

/// Each set of rows with the same values in the columns `within` is worked out by itself.
pub(super) fn add(
    stage: &Stage,
    function: Window,
    name: &str,
    within: &[ColumnName],
) -> Result<Stage, StepError> {
    let index = stage.table.index_of(name)?;
    let source = &stage.table.columns[index];
    if source.kind() != Kind::Number {
        return Err(StepError::NotNumbers(name.to_owned()));
    }
    let groups = Groups::of(&stage.table, stage.rows(), &stage.table.indices_of(within)?);
    let mut column = match function {
        Window::Share => Column::of_shares(name, shares(source, &groups)),
        Window::RunningTotal => source.amounts_like(running_totals(source, &groups)),
        Window::Rank => Column::of_amounts(name, Unit::Plain, ranks(source, &groups)),
        Window::Change => {
            source.amounts_like(changes(source, &groups).map(|change| Some(change?.difference)))
        }
        Window::PercentChange => Column::of_shares(
            name,
            changes(source, &groups).map(|change| change?.relative()),
        ),
    };
    column.name = stage.free_name(&format!("{name}_{}", function.name().replace(' ', "_")));
    column.reading.additivity = Some(match function {
        Window::Share if within.is_empty() => Additivity::Adds,
        Window::Share | Window::PercentChange => Additivity::Averages,
        Window::RunningTotal | Window::Rank | Window::Change => Additivity::Neither,
    });
    if matches!(function, Window::Share | Window::RunningTotal)
        && source.additivity() == Additivity::Averages
    {
        let caveat = format!("The {} of {name} adds up averages.", function.name());
        column.reading.caveats.push(caveat);
    }
    Ok(stage.with_new_column(column, Some(index)))
}

/// To the 15 digits that a float is sure of. There is no share of zero.
pub(super) fn ratio(part: &Number<'_>, whole: &Number<'_>) -> Option<Number<'static>> {
    let ratio = part.float() / whole.float();
    ratio
        .is_finite()
        .then(|| Number::from_plain(denoised(ratio)))
}

fn shares(column: &Column, groups: &Groups) -> impl Iterator<Item = Option<Number<'static>>> {
    let totals: Vec<_> = groups.sums(column).iter().map(Sum::total).collect();
    let members = groups.members();
    members.map(move |(row, group)| ratio(&column.number(row)?, totals[group].as_ref()?))
}

fn running_totals(
    column: &Column,
    groups: &Groups,
) -> impl Iterator<Item = Option<Number<'static>>> {
    let mut sums = vec![Sum::default(); groups.len()];
    groups.members().map(move |(row, group)| {
        if let Some(number) = column.number(row) {
            sums[group].add(&number);
        }
        sums[group].total()
    })
}

fn ranks(column: &Column, groups: &Groups) -> impl Iterator<Item = Option<Number<'static>>> {
    let number = |row: u32| column.number(row as usize);
    let mut ranks = HashMap::default();
    for mut rows in groups.split() {
        rows.retain(|&row| number(row).is_some());
        column.sort(&mut rows, true);
        let mut rank = 1;
        for tied in rows.chunk_by(|&left, &right| number(left) == number(right)) {
            ranks.extend(tied.iter().map(|&row| (row, rank)));
            rank += tied.len();
        }
    }
    let rows = groups.rows.iter();
    rows.map(move |row| Some(Number::from_plain(ranks.get(row)?.to_string())))
}

struct Change<'a> {
    before: Number<'a>,
    difference: Number<'static>,
}

impl Change<'_> {
    fn relative(&self) -> Option<Number<'static>> {
        if self.before.is_negative() {
            ratio(&self.difference, &self.before.negated())
        } else {
            ratio(&self.difference, &self.before)
        }
    }
}

fn changes<'a>(column: &'a Column, groups: &Groups) -> impl Iterator<Item = Option<Change<'a>>> {
    let mut latest = vec![None; groups.len()];
    groups.members().map(move |(row, group)| {
        let number = column.number(row);
        let before = std::mem::replace(&mut latest[group], number.clone())?;
        let mut difference = Sum::default();
        difference.add(&number?);
        difference.add(&before.negated());
        Some(Change {
            before,
            difference: difference.total()?,
        })
    })
}
