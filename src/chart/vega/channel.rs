//! One encoding channel, bound to a column: its keys and its amounts.

use std::cmp::Ordering;

use itertools::Itertools;
use serde_json::Value;

use super::aggregate::{Aggregate, Amount, is_null, number};
use super::time::{self, TimeUnit};
use super::{Result, Unsupported, data, is_drawable, label};
use crate::chart::NULL_TEXT;
use crate::table::summary::{bin, round_step};
use crate::table::{Cell, Column, Kind, Table, Unit, Value as CellValue, denoised};

pub(super) struct Channel<'a> {
    pub definition: &'a Value,
    pub column: Option<&'a Column>,
    pub aggregate: Option<Aggregate>,
    field_type: FieldType<'a>,
}

/// How the cells of a channel's column are read.
#[derive(Clone, Copy, PartialEq)]
enum FieldType<'a> {
    Categories,
    /// Numbers that the spec calls quantitative.
    Quantitative,
    /// Numbers that the spec gives no type.
    UntypedNumbers,
    Bins {
        step: f64,
    },
    Moments,
    Periods(TimeUnit<'a>),
}

/// The evidence that a channel holds a chart's amounts, from the weakest to the strongest.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) enum Measure {
    #[default]
    No,
    ByData,
    ByType,
    ByAggregate,
}

/// What a row is, along a channel that groups rows. Its label tells it from every other.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Key {
    pub number: Option<f64>,
    pub label: String,
}

impl Key {
    pub fn null() -> Self {
        Self {
            number: None,
            label: NULL_TEXT.into(),
        }
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        self.number
            .partial_cmp(&other.number)
            .unwrap_or(Ordering::Equal)
            .then_with(|| self.label.cmp(&other.label))
    }
}

impl<'a> Channel<'a> {
    /// The channel `name`, if it takes its values from the data.
    pub fn read(encoding: &'a Value, name: &str, table: &'a Table) -> Result<Option<Self>> {
        // A selection dims the other marks, and with none made every mark meets the condition.
        let condition = &encoding[name]["condition"];
        let definition = if condition["field"].is_string() {
            condition
        } else {
            &encoding[name]
        };

        let column = match definition["field"].as_str() {
            None | Some("*") => None,
            Some(field) => Some(data::column(table, field)?),
        };
        let aggregate = match &definition["aggregate"] {
            Value::Null => None,
            operation => Some(Aggregate::read(operation)?),
        };
        if column.is_none() && aggregate.is_none() {
            return Ok(None);
        }

        if matches!(name, "x" | "y" | "theta")
            && let Some(scale @ ("log" | "symlog" | "sqrt" | "pow")) =
                definition["scale"]["type"].as_str()
        {
            return Err(Unsupported::Scale(scale.into()));
        }
        if !definition["impute"].is_null() {
            return Err(Unsupported::Imputation);
        }

        let field_type = match column {
            Some(column) => FieldType::read(definition, column, table)?,
            None => FieldType::Quantitative,
        };
        Ok(Some(Self {
            definition,
            column,
            aggregate,
            field_type,
        }))
    }

    /// Where the spec gives no type, takes each value as a category, as Vega-Lite does.
    pub fn or_categories(mut self) -> Self {
        let is_guessed = self.definition["type"].is_null()
            && matches!(
                self.field_type,
                FieldType::UntypedNumbers | FieldType::Moments
            );
        if is_guessed {
            self.field_type = FieldType::Categories;
        }
        self
    }

    pub fn field(&self) -> Option<&str> {
        self.column.map(Column::name)
    }

    /// Whether it tells rows apart in no other way than `other` does.
    pub fn repeats(&self, other: &Self) -> bool {
        self.field() == other.field()
            && ["aggregate", "timeUnit", "bin"]
                .into_iter()
                .all(|key| self.definition[key] == other.definition[key])
    }

    pub fn measure(&self) -> Measure {
        if self.aggregate.is_some() {
            return Measure::ByAggregate;
        }
        match self.field_type {
            FieldType::Quantitative => Measure::ByType,
            FieldType::UntypedNumbers => Measure::ByData,
            _ => Measure::No,
        }
    }

    pub fn is_measure(&self) -> bool {
        self.measure() != Measure::No
    }

    /// Whether keys lie at their own numbers, as opposed to evenly in a row.
    pub fn is_continuous(&self) -> bool {
        match self.field_type {
            FieldType::Categories => false,
            FieldType::Periods(unit) => !unit.is_cyclic() && !self.is_declared_discrete(),
            _ => true,
        }
    }

    fn is_declared_discrete(&self) -> bool {
        matches!(
            self.definition["type"].as_str(),
            Some("nominal" | "ordinal")
        )
    }

    pub fn is_number_line(&self) -> bool {
        matches!(
            self.field_type,
            FieldType::Quantitative | FieldType::UntypedNumbers
        )
    }

    pub fn title(&self) -> String {
        let axis_title = self.definition["axis"]["title"].as_str();
        if let Some(title) = axis_title.or(self.definition["title"].as_str()) {
            return label(title);
        }
        match (self.aggregate, self.field()) {
            (Some(Aggregate::Count), _) | (_, None) => "count".into(),
            (Some(aggregate), Some(field)) => label(&format!("{} of {field}", aggregate.name())),
            (None, Some(field)) => label(field),
        }
    }

    /// Whether its amounts are shares, which were written as percentages.
    pub fn is_share(&self) -> bool {
        let is_counted = matches!(
            self.aggregate,
            Some(Aggregate::Count | Aggregate::Valid | Aggregate::Missing | Aggregate::Distinct)
        );
        !is_counted
            && self
                .column
                .is_some_and(|column| column.unit() == Unit::Percent)
    }

    /// The key of a row. A null has none on a continuous axis, and is a category on any other.
    pub fn key(&self, row: usize) -> Result<Option<Key>> {
        let (Some(column), None) = (self.column, self.aggregate) else {
            return Err(Unsupported::TwoAggregates);
        };
        let has_key = match self.field_type {
            FieldType::Categories => column.cell(row) != Cell::Null,
            _ => !is_null(column, row),
        };
        if has_key {
            self.field_type.key(column, row).map(Some)
        } else if self.is_continuous() {
            Ok(None)
        } else {
            Ok(Some(Key::null()))
        }
    }

    /// The amount of a group of rows. Without an aggregate the group is one row, which is its own
    /// maximum.
    pub fn amount(&self, rows: &[usize]) -> Result<Option<Amount>> {
        self.aggregate
            .unwrap_or(Aggregate::Max)
            .apply(self.column, rows)
    }
}

impl<'a> FieldType<'a> {
    fn read(definition: &'a Value, column: &Column, table: &Table) -> Result<Self> {
        let time_unit = &definition["timeUnit"];
        if !time_unit.is_null() {
            return TimeUnit::read(time_unit).map(Self::Periods);
        }
        let bin = &definition["bin"];
        if !bin.is_null() && bin != false {
            return Ok(Self::Bins {
                step: bin_step(bin, column, table)?,
            });
        }
        let is_ascending = definition
            .get("sort")
            .is_none_or(|sort| sort == "ascending");
        Ok(match (definition["type"].as_str(), column.kind()) {
            (Some("quantitative"), _) => Self::Quantitative,
            (Some("temporal"), _) => Self::Moments,
            (None, Kind::Number) if is_ascending => Self::UntypedNumbers,
            (None, Kind::Date(_)) if is_ascending => Self::Moments,
            _ => Self::Categories,
        })
    }

    fn key(self, column: &Column, row: usize) -> Result<Key> {
        let cell = column.cell(row);
        let shown_as_is = |number| Key {
            number,
            label: label(&column.show(cell)),
        };
        Ok(match self {
            Self::Categories => shown_as_is(category_order(column, row)),
            Self::Quantitative | Self::UntypedNumbers => shown_as_is(Some(number(column, row)?)),
            Self::Bins { step } => bin_key(number(column, row)?, step),
            Self::Moments => time::moment_key(time::moment(column, cell)?, cell),
            Self::Periods(unit) => unit.key(time::moment(column, cell)?),
        })
    }
}

/// What orders a category that is a number, a date, a month or a weekday.
fn category_order(column: &Column, row: usize) -> Option<f64> {
    match column.value(row) {
        CellValue::Number(number) => Some(number.float()),
        CellValue::Date(moment) => Some(moment.and_utc().timestamp_micros() as f64),
        _ => column.calendar_rank(row).map(f64::from),
    }
}

fn bin_key(number: f64, step: f64) -> Key {
    let start = bin(number, step) * step;
    Key {
        number: Some(start),
        label: format!("{} to {}", denoised(start), denoised(start + step)),
    }
}

fn bin_step(bin: &Value, column: &Column, table: &Table) -> Result<f64> {
    let is_supported = match bin {
        Value::Bool(_) => true,
        Value::Object(options) => options
            .keys()
            .all(|key| matches!(key.as_str(), "step" | "maxbins" | "nice")),
        _ => false,
    };
    if !is_supported {
        return Err(Unsupported::Binning(bin.to_string()));
    }

    let step = bin["step"].as_f64().unwrap_or_else(|| {
        let numbers = table.data_rows().filter_map(|row| number(column, row).ok());
        let (low, high) = numbers.minmax().into_option().unwrap_or_default();
        let max_bins = bin["maxbins"].as_f64().unwrap_or(10.0) as usize;
        round_step(high - low, max_bins)
    });
    if step > 0.0 && is_drawable(step) {
        Ok(step)
    } else {
        Ok(1.0)
    }
}
