//! A column of the week, month, quarter or year that each date falls in.

use chrono::{Datelike, NaiveDate, Weekday};
use serde::{Deserialize, Serialize};

use super::{Stage, StepError};
use crate::table::cell::Cells;
use crate::table::{Cell, Column, DateStyle, Kind, Unit, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Period {
    Day,
    /// It is named by its Monday.
    Week,
    Month,
    Quarter,
    Year,
}

impl Period {
    pub const ALL: [Self; 5] = [
        Self::Day,
        Self::Week,
        Self::Month,
        Self::Quarter,
        Self::Year,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Day => "day",
            Self::Week => "week",
            Self::Month => "month",
            Self::Quarter => "quarter",
            Self::Year => "year",
        }
    }

    /// `2026-01-26`, `2026-01`, `2026-Q1` or `2026`.
    fn label(self, date: NaiveDate) -> Option<String> {
        Some(match self {
            Self::Day => date.to_string(),
            Self::Week => date.week(Weekday::Mon).checked_first_day()?.to_string(),
            Self::Month => format!("{}-{:02}", date.year(), date.month()),
            Self::Quarter => format!("{}-Q{}", date.year(), date.quarter()),
            Self::Year => date.year().to_string(),
        })
    }
}

pub(super) fn add(stage: &Stage, name: &str, period: Period) -> Result<Stage, StepError> {
    let index = stage.table.index_of(name)?;
    let source = &stage.table.columns[index];
    if !matches!(source.kind(), Kind::Date(_)) {
        return Err(StepError::NotDates(name.to_owned()));
    }
    let mut cells = Cells::default();
    let mut has_zones = false;
    for &row in stage.rows().iter() {
        let label = match source.value(row as usize) {
            Value::Date(moment) => period.label(moment.date()),
            _ => None,
        };
        cells.push(match &label {
            Some(year) if period == Period::Year => Cell::Number(year),
            Some(label) => Cell::Text(label),
            None => Cell::Null,
        });
        has_zones |= DateStyle::zone(source.cell(row as usize).text())
            .is_some_and(|zone| zone.contains(|digit| ('1'..='9').contains(&digit)));
    }
    let mut column = Column::inferred(period.name(), cells, Unit::Plain);
    column.name = stage.free_name(period.name());
    column.reading.is_period = true;
    if has_zones {
        let caveat = format!("The {} of {name} is the one in UTC.", period.name());
        column.reading.caveats.push(caveat);
    }
    Ok(stage.with_new_column(column, Some(index)))
}
