//! One Vega-Lite encoding channel, bound to a column: its keys and its values.

use std::cmp::Ordering;

use itertools::Itertools;
use serde_json::Value;

use super::time::{self, TimeUnit};
use crate::table::summary::{bin, round_step, total};
use crate::table::{Cell, Column, Kind, Table, approximate, denoised};
use crate::text;

pub(super) struct Channel<'a> {
    pub definition: &'a Value,
    pub column: Option<&'a Column>,
    pub aggregate: Option<&'a str>,
    reading: Reading<'a>,
}

/// How the cells of a channel's column are taken.
#[derive(Clone, Copy, PartialEq)]
enum Reading<'a> {
    Categories,
    /// Numbers that the spec calls quantitative.
    Amounts,
    /// Numbers that the spec gives no type.
    Numbers,
    Bins(f64),
    Moments,
    Periods(TimeUnit<'a>),
}

/// How surely a channel holds a chart's amounts.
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
            label: "∅".into(),
        }
    }

    pub fn order(&self, other: &Self) -> Ordering {
        self.number
            .partial_cmp(&other.number)
            .unwrap_or(Ordering::Equal)
            .then_with(|| self.label.cmp(&other.label))
    }
}

pub(super) fn column<'a>(table: &'a Table, field: &str) -> Result<&'a Column, String> {
    let unescaped = field
        .replace("\\.", ".")
        .replace("\\[", "[")
        .replace("\\]", "]")
        .replace("\\\\", "\\");
    let found = table.column(&unescaped).or(table.column(field));
    found.ok_or_else(|| format!("the field “{field}”, which its data lacks"))
}

/// Google's labels hold entities where its tables have the plain character.
pub(super) fn label(text: &str) -> String {
    text::line(&html_escape::decode_html_entities(text)).into_owned()
}

/// Whether `number` can be added up and scaled without leaving the range of a float.
pub(super) fn is_drawable(number: &f64) -> bool {
    *number == 0.0 || (1e-100..1e100).contains(&number.abs())
}

impl<'a> Channel<'a> {
    /// The channel `name`, if it takes its values from the data.
    pub fn read(encoding: &'a Value, name: &str, table: &'a Table) -> Result<Option<Self>, String> {
        // A selection dims the other marks, and with none made every mark meets the condition.
        let condition = &encoding[name]["condition"];
        let definition = if condition["field"].is_string() {
            condition
        } else {
            &encoding[name]
        };
        let field = definition["field"].as_str().filter(|field| *field != "*");
        let column = field.map(|field| column(table, field)).transpose()?;
        let aggregate = match &definition["aggregate"] {
            Value::Null => None,
            other => Some(known_aggregate(other)?),
        };
        if column.is_none() && aggregate.is_none() {
            return Ok(None);
        }
        if let Some(kind @ ("log" | "symlog" | "sqrt" | "pow")) =
            definition["scale"]["type"].as_str()
            && matches!(name, "x" | "y" | "theta")
        {
            return Err(format!("a {kind} scale"));
        }
        if !definition["impute"].is_null() {
            return Err("imputed values".into());
        }
        let reading = column.map_or(Ok(Reading::Amounts), |column| {
            Reading::of(definition, column)
        })?;
        Ok(Some(Self {
            definition,
            column,
            aggregate,
            reading,
        }))
    }

    /// Where the spec gives no type, takes each value as a category, as Vega-Lite does.
    pub fn or_categories(self) -> Self {
        let is_guessed = matches!(self.reading, Reading::Numbers | Reading::Moments)
            && self.definition["type"].is_null();
        if is_guessed {
            Self {
                reading: Reading::Categories,
                ..self
            }
        } else {
            self
        }
    }

    pub fn field(&self) -> Option<&str> {
        self.column.map(Column::name)
    }

    /// Whether it tells rows apart in no other way than `other` does.
    pub fn repeats(&self, other: &Self) -> bool {
        let same = |key| self.definition[key] == other.definition[key];
        self.field() == other.field() && ["aggregate", "timeUnit", "bin"].into_iter().all(same)
    }

    pub fn measure(&self) -> Measure {
        match self.reading {
            _ if self.aggregate.is_some() => Measure::ByAggregate,
            Reading::Amounts => Measure::ByType,
            Reading::Numbers => Measure::ByData,
            _ => Measure::No,
        }
    }

    /// Whether keys lie at their own numbers, as opposed to evenly in a row.
    pub fn is_continuous(&self) -> bool {
        match self.reading {
            Reading::Categories => false,
            Reading::Periods(unit) => !unit.is_cyclic() && !is_declared_discrete(self.definition),
            _ => true,
        }
    }

    pub fn is_number_line(&self) -> bool {
        matches!(self.reading, Reading::Amounts | Reading::Numbers)
    }

    pub fn title(&self) -> String {
        let given = [&self.definition["axis"]["title"], &self.definition["title"]]
            .into_iter()
            .find_map(Value::as_str);
        given
            .map(label)
            .unwrap_or_else(|| match (self.aggregate, self.field()) {
                (Some("count"), _) | (_, None) => "count".into(),
                (Some(aggregate), Some(field)) => label(&format!("{aggregate} of {field}")),
                (None, Some(field)) => label(field),
            })
    }

    /// The key of a row. A null has no place on a continuous axis, and is a category on any other.
    pub fn key(&self, row: usize) -> Result<Option<Key>, String> {
        let column = self
            .column
            .filter(|_| self.aggregate.is_none())
            .ok_or("an aggregate on two channels")?;
        let cell = column.cell(row);
        if cell == Cell::Null || (self.reading != Reading::Categories && cell.is_blank()) {
            return Ok((!self.is_continuous()).then(Key::null));
        }
        let moment = || time::moment(column, cell).ok_or_else(|| unreadable(column, cell, "date"));
        let shown = |number| Key {
            number,
            label: label(&column.show(cell)),
        };
        Ok(Some(match self.reading {
            Reading::Categories => shown(cell.float().filter(|_| column.kind() == Kind::Number)),
            Reading::Amounts | Reading::Numbers => shown(Some(number(column, cell)?)),
            Reading::Bins(step) => {
                let start = bin(number(column, cell)?, step) * step;
                Key {
                    number: Some(start),
                    label: format!("{} to {}", denoised(start), denoised(start + step)),
                }
            }
            Reading::Moments => time::key(moment()?, cell),
            Reading::Periods(unit) => unit.key(moment()?),
        }))
    }

    /// The value of a group of rows, and its exact text. Without an aggregate the group is one row.
    pub fn value(&self, rows: &[usize]) -> Result<Option<(f64, String)>, String> {
        aggregate(self.aggregate.unwrap_or("max"), self.column, rows)
    }
}

fn is_declared_discrete(definition: &Value) -> bool {
    matches!(definition["type"].as_str(), Some("nominal" | "ordinal"))
}

impl<'a> Reading<'a> {
    fn of(definition: &'a Value, column: &Column) -> Result<Self, String> {
        let (unit, bin) = (&definition["timeUnit"], &definition["bin"]);
        let is_in_order = definition
            .get("sort")
            .is_none_or(|sort| sort == "ascending");
        Ok(match (definition["type"].as_str(), column.kind()) {
            _ if !unit.is_null() => Self::Periods(TimeUnit::read(unit)?),
            _ if !bin.is_null() && bin != false => Self::Bins(bin_step(bin, column)?),
            (Some("quantitative"), _) => Self::Amounts,
            (Some("temporal"), _) => Self::Moments,
            (None, Kind::Number) if is_in_order => Self::Numbers,
            (None, Kind::Date(_)) if is_in_order => Self::Moments,
            _ => Self::Categories,
        })
    }
}

fn bin_step(bin: &Value, column: &Column) -> Result<f64, String> {
    let is_known = |key: &String| matches!(key.as_str(), "step" | "maxbins" | "nice");
    if bin != true
        && !bin
            .as_object()
            .is_some_and(|options| options.keys().all(is_known))
    {
        return Err(format!("the binning {bin}"));
    }
    let (low, high) = column
        .cells()
        .filter_map(Cell::float)
        .minmax()
        .into_option()
        .unwrap_or_default();
    let most = bin["maxbins"].as_f64().unwrap_or(10.0) as usize;
    let step = bin["step"]
        .as_f64()
        .unwrap_or_else(|| round_step(high - low, most));
    Ok(if step > 0.0 && is_drawable(&step) {
        step
    } else {
        1.0
    })
}

fn unreadable(column: &Column, cell: Cell<'_>, what: &str) -> String {
    format!(
        "“{}” in {} as a {what}",
        text::clip(cell.text(), 30),
        column.name()
    )
}

fn number(column: &Column, cell: Cell<'_>) -> Result<f64, String> {
    cell.float()
        .filter(is_drawable)
        .ok_or_else(|| unreadable(column, cell, "number"))
}

pub(super) fn known_aggregate(operation: &Value) -> Result<&str, String> {
    const KNOWN: [&str; 10] = [
        "count", "valid", "missing", "distinct", "min", "max", "sum", "mean", "average", "median",
    ];
    operation
        .as_str()
        .filter(|name| KNOWN.contains(name))
        .ok_or_else(|| format!("the aggregate {operation}"))
}

/// Applies an operation that [`known_aggregate`] has accepted.
pub(super) fn aggregate(
    operation: &str,
    column: Option<&Column>,
    rows: &[usize],
) -> Result<Option<(f64, String)>, String> {
    let counted = |count: usize| Ok(Some((count as f64, text::group_digits(&count.to_string()))));
    if operation == "count" {
        return counted(rows.len());
    }
    let column = column.ok_or_else(|| format!("the {operation} of no field"))?;
    let cells = || {
        rows.iter()
            .map(|&row| column.cell(row))
            .filter(|cell| !cell.is_blank())
    };
    match operation {
        "valid" => return counted(cells().count()),
        "missing" => return counted(rows.len() - cells().count()),
        "distinct" => return counted(cells().unique().count()),
        _ => {}
    }
    let mut sorted: Vec<_> = cells()
        .map(|cell| number(column, cell).map(|number| (number, cell)))
        .try_collect()?;
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (Some(least), Some(most)) = (sorted.first(), sorted.last()) else {
        return Ok(None);
    };
    let (count, sum) = (sorted.len(), sorted.iter().map(|pair| pair.0).sum::<f64>());
    let computed = |value: f64| (value, text::group_digits(&approximate(value)));
    Ok(Some(match operation {
        "min" => (least.0, column.show(least.1).into_owned()),
        "max" => (most.0, column.show(most.1).into_owned()),
        "sum" => (sum, text::group_digits(&total(cells()))),
        "median" => computed(sorted[(count - 1) / 2].0.midpoint(sorted[count / 2].0)),
        _ => computed(sum / count as f64),
    }))
}
