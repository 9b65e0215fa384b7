//! A column: its cells, and the one reading that gives each of them a value.

use std::sync::Arc;

use serde::Serialize;

use super::calendar::Calendar;
use super::cell::Cells;
use super::format::ColumnFormat;
use super::number::{self, DecimalMark, Spelling};
use super::{Cell, DateStyle, Number, Precision, Unit, Value};
use crate::text::{self, Align};

#[derive(Clone, Debug, Default)]
pub struct Column {
    pub(super) name: String,
    /// Shared, so that a copy of a table costs little.
    pub(super) cells: Arc<Cells>,
    /// One more cell after those, so that a row of totals needs no copy of them.
    pub(super) footer: Option<Arc<Cells>>,
    pub(super) reading: Reading,
    pub(super) width: usize,
}

/// How a column's cells are taken. It is decided once, from all of them.
#[derive(Clone, Debug, Default)]
pub(super) struct Reading {
    pub kind: Kind,
    pub decimal_mark: DecimalMark,
    pub unit: Unit,
    pub precision: Precision,
    /// Some amount has more digits than that precision shows.
    pub hides_digits: bool,
    /// Set for text that names months, weekdays or quarters.
    pub calendar: Option<Calendar>,
    /// Every cell that came as a number is whole, so `11519.0` reads as `11519`.
    pub is_whole: bool,
    /// Its numbers measure things, where years and ids only name them.
    pub is_measure: bool,
    /// Some number may have more digits than a float keeps.
    pub has_long_numbers: bool,
    pub is_json: bool,
    /// Its amounts are rises and falls, so a rise shows its plus sign.
    pub is_difference: bool,
    /// Doubts about its values, which also hold for whatever is computed from them.
    pub caveats: Vec<String>,

    // What only a step can know.
    pub format: ColumnFormat,
    /// Without it, this is guessed from the column's name and unit.
    pub additivity: Option<Additivity>,
    /// Its figure for all of its rows together, where that is not their sum.
    pub overall: Option<Number<'static>>,
    /// It holds the weeks, months, quarters or years of some dates.
    pub is_period: bool,
    /// It holds shares that were rounded to 15 digits each.
    pub is_approximate: bool,
    pub spread: Option<Spread>,
}

/// What the columns that a pivot has made have in common, in words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Spread {
    /// What their cells hold.
    pub measure: String,
    /// The column whose values they are named after.
    pub across: String,
}

/// Whether the sum of a column means anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Additivity {
    Adds,
    /// It holds means, rates or the like.
    Averages,
    /// It holds labels, ranks, extremes or the like.
    Neither,
}

/// What a column holds. It decides alignment and order, and never changes a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    Number,
    Date(DateStyle),
    Boolean,
    #[default]
    Text,
}

/// A column's kind and unit in one word, as `types` has it in a result's JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ColumnType {
    Number,
    Percent,
    Money,
    Date,
    Boolean,
    Json,
    Text,
}

impl Column {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn kind(&self) -> Kind {
        self.reading.kind
    }

    pub(crate) fn unit(&self) -> Unit {
        self.reading.unit
    }

    /// The unit of one cell, which in a column of mixed units is the one that it spells.
    pub(crate) fn unit_of(&self, row: usize) -> Unit {
        match self.unit() {
            Unit::Currencies | Unit::Mixed => {
                Spelling::parse(self.cell(row).text()).map_or(Unit::Plain, |spelling| spelling.unit)
            }
            unit => unit,
        }
    }

    pub(crate) fn column_type(&self) -> ColumnType {
        match (self.kind(), self.unit()) {
            (Kind::Number, Unit::Plain | Unit::Mixed) => ColumnType::Number,
            (Kind::Number, Unit::Percent) => ColumnType::Percent,
            (Kind::Number, Unit::Money(_) | Unit::Currencies) => ColumnType::Money,
            (Kind::Date(_), _) => ColumnType::Date,
            (Kind::Boolean, _) => ColumnType::Boolean,
            (Kind::Text, _) if self.reading.is_json => ColumnType::Json,
            (Kind::Text, _) => ColumnType::Text,
        }
    }

    pub fn align(&self) -> Align {
        if self.kind() == Kind::Number {
            Align::Right
        } else {
            Align::Left
        }
    }

    /// The screen cells that its values need. It is fixed, so that scrolling shifts nothing.
    pub fn width(&self) -> usize {
        self.reading.format.width.unwrap_or(self.width)
    }

    /// Whether it holds amounts, as opposed to text, years or ids.
    pub fn is_measure(&self) -> bool {
        self.reading.is_measure
    }

    pub(crate) fn is_pivoted(&self) -> bool {
        self.spread().is_some()
    }

    pub(crate) fn spread(&self) -> Option<&Spread> {
        self.reading.spread.as_ref()
    }

    /// Whether it holds means or rates, of which a sum means nothing.
    pub(crate) fn holds_averages(&self) -> bool {
        self.additivity() == Additivity::Averages
    }

    pub(super) fn additivity(&self) -> Additivity {
        const AVERAGES: [&str; 6] = ["avg", "average", "mean", "median", "rate", "ratio"];
        const EXTREMES: [&str; 5] = ["min", "max", "minimum", "maximum", "rank"];

        let name = text::identifier(&self.name);
        let has_any = |words: &[&str]| name.split('_').any(|word| words.contains(&word));
        match (self.reading.additivity, self.unit()) {
            _ if !self.is_measure() => Additivity::Neither,
            (Some(known), _) => known,
            (None, unit) if unit == Unit::Percent || has_any(&AVERAGES) => Additivity::Averages,
            (None, Unit::Currencies | Unit::Mixed) => Additivity::Neither,
            (None, _) if has_any(&EXTREMES) => Additivity::Neither,
            (None, _) => Additivity::Adds,
        }
    }

    /// Doubts about its values, to be shown beside whatever is computed from them.
    pub(crate) fn caveats(&self) -> &[String] {
        &self.reading.caveats
    }

    #[inline]
    pub fn cell(&self, row: usize) -> Cell<'_> {
        match self.cells.get(row) {
            Cell::Number(digits) if self.reading.is_whole => {
                Cell::Number(digits.strip_suffix(".0").unwrap_or(digits))
            }
            Cell::Null if row == self.cells.len() => self
                .footer
                .as_ref()
                .map_or(Cell::Null, |footer| footer.get(0)),
            cell => cell,
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        let rows = self.cells.len() + usize::from(self.footer.is_some());
        (0..rows).map(|row| self.cell(row))
    }

    pub(super) fn set_footer(&mut self, cell: Cell<'_>) {
        self.footer = Some(Arc::new([cell].into_iter().collect()));
        self.width = self.width.max(text::width(&self.rounded(self.cells.len())));
    }

    /// A cell that is not of the column's kind, such as `n/a` among numbers, has no value.
    pub(crate) fn value(&self, row: usize) -> Value<'_> {
        let cell = self.cell(row);
        let value = match self.kind() {
            _ if cell == Cell::Null => None,
            Kind::Number => self.number(row).map(Value::Number),
            Kind::Date(style) => style.parse(cell.text()).map(Value::Date),
            Kind::Boolean => truth(cell.text()).map(Value::Boolean),
            Kind::Text => Some(Value::Text(cell.text())),
        };
        value.unwrap_or(Value::Null)
    }

    /// The cell as a number, whatever the column's kind.
    #[inline]
    pub(crate) fn number(&self, row: usize) -> Option<Number<'_>> {
        match self.cell(row) {
            Cell::Number(json) => Some(Number::from_json(json)),
            Cell::Text(text) => number::read(text, self.reading.decimal_mark),
            Cell::Null | Cell::Boolean(_) | Cell::Json(_) => None,
        }
    }

    /// Where a month, weekday or quarter falls in the calendar, if the column holds those.
    pub(crate) fn calendar_rank(&self, row: usize) -> Option<i32> {
        self.reading.calendar?.rank(self.cell(row).text())
    }

    /// Replaces each number's spelling with its plain digits, and each missing value with null.
    pub(super) fn respell_numbers(&mut self) {
        let mut cells = Cells::default();
        for (row, cell) in self.cells().enumerate() {
            match self.number(row) {
                _ if matches!(cell, Cell::Number(_)) => cells.push(cell),
                Some(number) if number.is_plain() => cells.push(Cell::Number(number.as_str())),
                _ if cell.is_missing() => cells.push(Cell::Null),
                _ => cells.push(cell),
            }
        }
        self.cells = cells.into();
        self.footer = None;
        self.reading.decimal_mark = DecimalMark::Point;
        if matches!(self.unit(), Unit::Currencies | Unit::Mixed) {
            self.reading.unit = Unit::Plain;
        }
    }

    /// These rows, in this order and with the same reading.
    pub(super) fn select(&self, rows: &[usize]) -> Self {
        self.with_cells(rows.iter().map(|&row| self.cell(row)).collect())
    }

    /// Other cells, with the same name and reading.
    pub(super) fn with_cells(&self, mut cells: Cells) -> Self {
        cells.shrink_to_fit();
        let mut column = Self {
            name: self.name.clone(),
            cells: cells.into(),
            footer: None,
            reading: self.reading.clone(),
            width: 0,
        };
        column.measure_width();
        column
    }
}

/// The value of `true` or `false`, in any letter case.
pub(crate) fn truth(text: &str) -> Option<bool> {
    if text.eq_ignore_ascii_case("true") {
        Some(true)
    } else if text.eq_ignore_ascii_case("false") {
        Some(false)
    } else {
        None
    }
}
