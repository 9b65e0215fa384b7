//! How the user wants a column shown. A format never changes a value.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Column, Kind, Precision, Unit};
use crate::text;

/// What is left unsaid stays as askgrid chose it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ColumnFormat {
    /// `%`, the symbol of a currency, or empty for neither.
    pub unit: Option<String>,
    pub decimals: Option<usize>,
    pub scale: Option<Scale>,
    pub date: Option<DateForm>,
    /// In cells of the screen.
    pub width: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Scale {
    Thousands,
    Millions,
    Billions,
}

impl Scale {
    pub const ALL: [Self; 3] = [Self::Thousands, Self::Millions, Self::Billions];

    pub fn name(self) -> &'static str {
        match self {
            Self::Thousands => "thousands",
            Self::Millions => "millions",
            Self::Billions => "billions",
        }
    }

    /// Its power of ten.
    pub fn places(self) -> usize {
        3 * (self as usize + 1)
    }

    pub fn letter(self) -> char {
        match self {
            Self::Thousands => 'k',
            Self::Millions => 'M',
            Self::Billions => 'B',
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum DateForm {
    Iso,
    DayFirst,
    MonthFirst,
    DayMonthName,
    MonthNameDay,
    MonthName,
    Minute,
}

/// One form of a date, as people, chrono and spreadsheets write it.
pub(crate) struct DatePatterns {
    pub example: &'static str,
    pub strftime: &'static str,
    pub sheet: &'static str,
}

impl DateForm {
    pub const ALL: [Self; 7] = [
        Self::Iso,
        Self::DayFirst,
        Self::MonthFirst,
        Self::DayMonthName,
        Self::MonthNameDay,
        Self::MonthName,
        Self::Minute,
    ];

    pub fn patterns(self) -> DatePatterns {
        let (example, strftime, sheet) = match self {
            Self::Iso => ("2026-01-31", "%F", "yyyy-mm-dd"),
            Self::DayFirst => ("31/01/2026", "%d/%m/%Y", "dd/mm/yyyy"),
            Self::MonthFirst => ("01/31/2026", "%m/%d/%Y", "mm/dd/yyyy"),
            Self::DayMonthName => ("31 Jan 2026", "%-d %b %Y", "d mmm yyyy"),
            Self::MonthNameDay => ("Jan 31, 2026", "%b %-d, %Y", "mmm d, yyyy"),
            Self::MonthName => ("Jan 2026", "%b %Y", "mmm yyyy"),
            Self::Minute => ("2026-01-31 09:30", "%F %R", "yyyy-mm-dd hh:mm"),
        };
        DatePatterns {
            example,
            strftime,
            sheet,
        }
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum FormatError {
    #[error("the column {0} does not hold numbers")]
    NotNumbers(String),
    #[error("the column {0} does not hold dates")]
    NotDates(String),
    #[error("the column {0} has several units, which one format would hide")]
    SeveralUnits(String),
    #[error("the column {column} is in {currency}, and a format converts nothing")]
    OtherCurrency {
        column: String,
        currency: &'static str,
    },
    #[error("askgrid knows no currency {0}")]
    NoCurrency(String),
    #[error("a percentage cannot be in thousands or millions")]
    ScaledPercent,
}

impl ColumnFormat {
    pub const MAX_DECIMALS: usize = 15;
    pub const WIDTHS: std::ops::RangeInclusive<usize> = 3..=200;

    pub(super) fn is_for_amounts(&self) -> bool {
        self.unit.is_some() || self.decimals.is_some() || self.scale.is_some()
    }
}

impl Column {
    /// The format that the user gave it.
    pub(crate) fn format(&self) -> &ColumnFormat {
        &self.reading.format
    }

    /// The same cells, shown in `format`.
    pub(super) fn formatted(&self, format: &ColumnFormat) -> Result<Self, FormatError> {
        let mut column = self.clone();
        let reading = &mut column.reading;
        reading.format = format.clone();
        let widths = ColumnFormat::WIDTHS;
        reading.format.width = format
            .width
            .map(|width| width.clamp(*widths.start(), *widths.end()));
        if format.date.is_some() && !matches!(self.kind(), Kind::Date(_)) {
            return Err(FormatError::NotDates(self.name.clone()));
        }
        if format.is_for_amounts() {
            reading.unit = self.unit_in(format)?;
            reading.additivity = Some(self.additivity());
            reading.is_measure = true;
            reading.hides_digits = true;
            reading.precision = match (format.decimals, reading.unit) {
                (Some(decimals), _) => {
                    Precision::Decimals(decimals.min(ColumnFormat::MAX_DECIMALS))
                }
                _ if format.scale.is_some() => Precision::Decimals(1),
                (None, unit) if unit == self.unit() => self.precision(),
                (None, Unit::Percent) => Precision::Decimals(1),
                (None, Unit::Money(_)) if self.precision() == Precision::Decimals(0) => {
                    self.precision()
                }
                (None, _) => Precision::Decimals(2),
            };
        }
        column.measure_width();
        Ok(column)
    }

    fn unit_in(&self, format: &ColumnFormat) -> Result<Unit, FormatError> {
        let column = self.name.clone();
        if self.kind() != Kind::Number {
            return Err(FormatError::NotNumbers(column));
        }
        let unit = match &format.unit {
            None => self.unit(),
            Some(symbol) => match Unit::from_symbol(symbol) {
                Unit::Plain if !symbol.is_empty() => {
                    return Err(FormatError::NoCurrency(symbol.clone()));
                }
                unit => unit,
            },
        };
        // A currency that an earlier format gave is only a label, and can be changed.
        let came_as_money = matches!(self.unit(), Unit::Money(_)) && self.format().unit.is_none();
        match (self.unit(), unit) {
            (Unit::Currencies | Unit::Mixed, _) => Err(FormatError::SeveralUnits(column)),
            (own, Unit::Money(_)) if came_as_money && own != unit => {
                let currency = own.symbol();
                Err(FormatError::OtherCurrency { column, currency })
            }
            (_, Unit::Percent) if format.scale.is_some() => Err(FormatError::ScaledPercent),
            _ => Ok(unit),
        }
    }
}

impl fmt::Display for ColumnFormat {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut words = Vec::new();
        words.extend(self.unit.as_deref().map(|unit| match unit {
            "" => "plain numbers".to_owned(),
            symbol => symbol.to_owned(),
        }));
        words.extend(self.scale.map(|scale| scale.name().to_owned()));
        words.extend(
            self.decimals
                .map(|decimals| text::count(decimals, "decimal")),
        );
        words.extend(self.date.map(|form| form.patterns().example.to_owned()));
        words.extend(self.width.map(|width| format!("{width} wide")));
        if words.is_empty() {
            return out.write_str("it came");
        }
        out.write_str(&words.join(", "))
    }
}
