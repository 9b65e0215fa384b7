//! Reading a column as what the user says that it is.

use serde::{Deserialize, Serialize};

use super::{Stage, StepError};
use crate::table::cell::Cells;
use crate::table::column::Reading;
use crate::table::number::{self, DecimalMark};
use crate::table::{Cell, Column, DateStyle, Kind, Number, Unit};
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Retype {
    Text,
    /// Amounts such as `1,200.5`.
    Number,
    /// Amounts such as `1.200,5`.
    DecimalComma,
    /// Amounts in which 74.6 means 74.6%.
    Percent,
    /// Numbers that name things, as years and ids do.
    Label,
    DayFirst,
    MonthFirst,
    YearFirst,
}

impl Retype {
    pub const ALL: [Self; 8] = [
        Self::Text,
        Self::Number,
        Self::DecimalComma,
        Self::Percent,
        Self::Label,
        Self::DayFirst,
        Self::MonthFirst,
        Self::YearFirst,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Number => "number 1,200.5",
            Self::DecimalComma => "number 1.200,5",
            Self::Percent => "percent (5 is 5%)",
            Self::Label => "id or year",
            Self::DayFirst => "date, day first",
            Self::MonthFirst => "date, month first",
            Self::YearFirst => "date, year first",
        }
    }
}

pub(super) fn retype(stage: &Stage, name: &str, to: Retype) -> Result<Stage, StepError> {
    let index = stage.table.index_of(name)?;
    let source = &stage.table.columns[index];
    let unit = match source.unit() {
        Unit::Currencies | Unit::Mixed => Unit::Plain,
        unit => unit,
    };
    let amounts = |mark| source.cells().map(move |cell| amount(cell, mark));
    let mut column = match to {
        Retype::Text => as_text(source),
        Retype::Number => Column::of_amounts(name, unit, amounts(DecimalMark::Point)),
        Retype::DecimalComma => Column::of_amounts(name, unit, amounts(DecimalMark::Comma)),
        Retype::Percent => {
            let places = if unit == Unit::Percent { 0 } else { -2 };
            let amounts = amounts(source.reading.decimal_mark);
            let shares = amounts.map(|amount| Some(amount?.shifted(places)));
            Column::of_amounts(name, Unit::Percent, shares)
        }
        Retype::Label => {
            let mut column = Column::of_amounts(name, unit, amounts(source.reading.decimal_mark));
            column.reading.is_measure = false;
            column.measure_width();
            column
        }
        Retype::DayFirst => as_dates(source, &["%d"]),
        Retype::MonthFirst => as_dates(source, &["%m", "%B"]),
        Retype::YearFirst => as_dates(source, &["%Y"]),
    };
    column.name.clone_from(&source.name);
    if to != Retype::Text && matches!(source.unit(), Unit::Currencies | Unit::Mixed) {
        column.reading.caveats.extend_from_slice(source.caveats());
    }
    column
        .reading
        .caveats
        .extend(lost_cells(stage, source, &column, to));
    Ok(stage.with_columns(|columns| columns[index] = column))
}

/// Says which cells could not be read as the new type.
fn lost_cells(stage: &Stage, before: &Column, after: &Column, to: Retype) -> Option<String> {
    let is_lost = |&row: &usize| after.cell(row) == Cell::Null && !before.cell(row).is_missing();
    let mut lost = stage.table.data_rows().filter(is_lost);
    let first = text::clip(before.cell(lost.next()?).text(), 30);
    Some(format!(
        "In {}, {} such as “{first}” became null when it was read as {}.",
        before.name(),
        text::count(1 + lost.count(), "cell"),
        to.name()
    ))
}

fn amount(cell: Cell<'_>, mark: DecimalMark) -> Option<Number<'_>> {
    let text = cell.text().trim();
    if matches!(cell, Cell::Number(_)) && mark == DecimalMark::Point {
        return Some(Number::from_json(text));
    }
    // Zeros in front would mark it as a code.
    let is_digits = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    match text.trim_start_matches('0') {
        "" if is_digits => Some(Number::from_plain("0")),
        digits if is_digits => Some(Number::from_plain(digits)),
        _ => number::read(text, mark),
    }
}

fn as_text(source: &Column) -> Column {
    let cells = source.cells().map(|cell| match cell {
        Cell::Null => Cell::Null,
        cell => Cell::Text(cell.text()),
    });
    let plain = Column {
        reading: Reading::default(),
        ..source.clone()
    };
    plain.with_cells(cells.collect())
}

/// Takes each cell in the first style that fits it, among those that begin with one of `starts`.
fn as_dates(source: &Column, starts: &[&str]) -> Column {
    let styles = DateStyle::starting_with(starts);
    let mut cells = Cells::default();
    for cell in source.cells() {
        let text = cell.text().trim();
        let moment = styles.iter().find_map(|style| style.parse(text));
        // A month such as 2026-01 is taken for its first day.
        let moment = moment.or_else(|| Some(DateStyle::ISO.period(text)?.start));
        cells.push(
            moment
                .map(DateStyle::iso)
                .as_deref()
                .map_or(Cell::Null, Cell::Text),
        );
    }
    let mut dates = Column::default();
    dates.reading.kind = Kind::Date(DateStyle::ISO);
    dates.with_cells(cells)
}
