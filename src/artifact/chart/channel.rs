//! One Vega-Lite encoding channel, bound to a column: its keys, its values and its order.

use std::cmp::Ordering;

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, Timelike};
use itertools::Itertools;
use serde_json::Value;

use crate::artifact::Table;
use crate::artifact::table::summary::{round_step, total};
use crate::artifact::table::{Cell, Column, DateStyle, Kind, approximate};
use crate::text;

pub(super) struct Channel<'a> {
    pub definition: &'a Value,
    pub column: Option<&'a Column>,
    pub aggregate: Option<&'a str>,
    time_unit: Option<&'a str>,
    bin_step: Option<f64>,
}

/// What a row is, along a channel that groups rows.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Key {
    pub number: Option<f64>,
    pub label: String,
}

impl Key {
    pub fn order(&self, other: &Self) -> Ordering {
        self.number.partial_cmp(&other.number).unwrap_or(Ordering::Equal).then_with(|| self.label.cmp(&other.label))
    }
}

const TIME_UNITS: [(&str, &str); 8] = [
    ("year", "%Y"),
    ("quarter", "Q%q"),
    ("month", "%b"),
    ("date", "%-d"),
    ("day", "%a"),
    ("hours", "%Hh"),
    ("minutes", "%Mm"),
    ("seconds", "%Ss"),
];

pub(super) fn column<'a>(table: &'a Table, field: &str) -> Result<&'a Column, String> {
    let unescaped = field.replace("\\.", ".").replace("\\[", "[").replace("\\]", "]").replace("\\\\", "\\");
    table.column(&unescaped).or(table.column(field)).ok_or_else(|| format!("the field “{field}”, which its data lacks"))
}

/// Google's labels hold entities where its tables have the plain character.
pub(super) fn label(text: &str) -> String {
    text::clip(&html_escape::decode_html_entities(text), 200)
}

impl<'a> Channel<'a> {
    /// The channel `name`, if it takes its values from the data.
    pub fn read(encoding: &'a Value, name: &str, table: &'a Table) -> Result<Option<Self>, String> {
        let definition = &encoding[name];
        let column =
            definition["field"].as_str().filter(|field| *field != "*").map(|field| column(table, field)).transpose()?;
        let aggregate = match &definition["aggregate"] {
            Value::Null => None,
            other => Some(other.as_str().ok_or_else(|| format!("the aggregate {other}"))?),
        };
        if column.is_none() && aggregate.is_none() {
            return Ok(None);
        }
        let time_unit = definition["timeUnit"].get("unit").unwrap_or(&definition["timeUnit"]).as_str();
        let time_unit = time_unit.map(|unit| unit.trim_start_matches("binned").trim_start_matches("utc"));
        let unknown =
            |unit: &&str| !TIME_UNITS.iter().fold(*unit, |rest, (name, _)| rest.trim_start_matches(name)).is_empty();
        if time_unit.as_ref().is_some_and(unknown) || definition["timeUnit"].get("step").is_some() {
            return Err(format!("the time unit {}", definition["timeUnit"]));
        }
        let scale = &definition["scale"];
        if let Some(kind @ ("log" | "symlog" | "sqrt" | "pow")) = scale["type"].as_str().filter(|_| name != "color") {
            return Err(format!("a {kind} scale"));
        }
        let bin = &definition["bin"];
        if bin == "binned" || bin["binned"] == true || bin.get("extent").is_some() {
            return Err(format!("the binning {bin}"));
        }
        let bin_step = column.filter(|_| bin == true || bin.is_object()).map(|column| {
            let (low, high) = column.cells().filter_map(Cell::float).minmax().into_option().unwrap_or_default();
            let step = bin["step"]
                .as_f64()
                .unwrap_or_else(|| round_step(high - low, bin["maxbins"].as_f64().unwrap_or(10.0) as usize));
            if step.is_normal() { step.abs() } else { 1.0 }
        });
        Ok(Some(Self { definition, column, aggregate, time_unit, bin_step }))
    }

    fn declared(&self) -> &str {
        self.definition["type"].as_str().unwrap_or_default()
    }

    pub fn field(&self) -> Option<&str> {
        self.column.map(Column::name)
    }

    /// How surely this channel holds the amounts: not at all, by its data, by its type, or by an aggregate.
    pub fn measure_rank(&self) -> u8 {
        match self.declared() {
            _ if self.aggregate.is_some() => 3,
            _ if self.bin_step.is_some() || self.time_unit.is_some() => 0,
            "quantitative" => 2,
            "" => self.column.is_some_and(|column| column.kind() == Kind::Number).into(),
            _ => 0,
        }
    }

    fn is_temporal(&self) -> bool {
        self.declared() == "temporal" || self.time_unit.is_some()
    }

    /// Whether keys lie at their own numbers, as opposed to evenly in a row.
    pub fn is_continuous(&self) -> bool {
        let is_discrete = matches!(self.declared(), "nominal" | "ordinal");
        let is_cyclic = self.time_unit.is_some_and(|unit| !unit.starts_with("year"));
        self.bin_step.is_some() || (!is_discrete && !is_cyclic && (self.is_temporal() || self.measure_rank() > 0))
    }

    pub fn is_number_line(&self) -> bool {
        self.is_continuous() && !self.is_temporal() && self.bin_step.is_none()
    }

    pub fn title(&self) -> String {
        let given = [&self.definition["axis"]["title"], &self.definition["title"]].into_iter().find_map(Value::as_str);
        given.map(label).unwrap_or_else(|| match (self.aggregate, self.field()) {
            (Some("count"), _) | (_, None) => "count".into(),
            (Some(aggregate), Some(field)) => label(&format!("{aggregate} of {field}")),
            (None, Some(field)) => label(field),
        })
    }

    /// The key of a row. A null has no place on a continuous axis, and is a category on any other.
    pub fn key(&self, row: usize) -> Result<Option<Key>, String> {
        let Some(column) = self.column else { return Err("an aggregate on both axes".into()) };
        let cell = column.cell(row);
        let unreadable = |what| format!("“{}” in {} as a {what}", text::clip(cell.text(), 30), column.name());
        Ok(Some(if cell == Cell::Null {
            return Ok((!self.is_continuous()).then(|| Key { number: None, label: "null".into() }));
        } else if self.is_temporal() {
            self.time_key(moment(column, cell).ok_or_else(|| unreadable("date"))?, cell)
        } else if let Some(step) = self.bin_step {
            let start = (cell.float().ok_or_else(|| unreadable("number"))? / step + 1e-9).floor() * step + 0.0;
            Key { number: Some(start), label: format!("{} to {}", approximate(start), approximate(start + step)) }
        } else if self.is_continuous() {
            Key { number: Some(cell.float().ok_or_else(|| unreadable("number"))?), label: label(&column.show(cell)) }
        } else {
            Key { number: cell.float().filter(|_| column.kind() == Kind::Number), label: label(&column.show(cell)) }
        }))
    }

    fn time_key(&self, moment: NaiveDateTime, cell: Cell<'_>) -> Key {
        let Some(unit) = self.time_unit else {
            let label = if cell.text().len() <= 7 { cell.text().to_owned() } else { DateStyle::iso(moment) };
            return Key { number: Some(moment.and_utc().timestamp_millis() as f64), label };
        };
        let has = |part: &str| unit.contains(part);
        let keep = |part, value, otherwise| if has(part) { value } else { otherwise };
        let month = keep("month", moment.month(), keep("quarter", moment.month0() / 3 * 3 + 1, 1));
        // Vega puts what has no year into 2012, a leap year that begins on a Sunday.
        let day = keep("date", moment.day(), keep("day", moment.weekday().number_from_sunday(), 1));
        let date = NaiveDate::from_ymd_opt(if has("year") { moment.year() } else { 2012 }, month, day);
        let time =
            (keep("hours", moment.hour(), 0), keep("minutes", moment.minute(), 0), keep("seconds", moment.second(), 0));
        let start = date.and_then(|date| date.and_hms_opt(time.0, time.1, time.2)).unwrap_or(moment);
        let pattern = TIME_UNITS.iter().filter(|(name, _)| has(name)).map(|(_, pattern)| pattern).join(" ");
        let pattern = pattern.replace("%Y %b %-d", "%F").replace("%Y %b", "%Y-%m");
        Key { number: Some(start.and_utc().timestamp_millis() as f64), label: moment.format(&pattern).to_string() }
    }

    /// The value of a group of rows, and its exact text. Without an aggregate the group is one row.
    pub fn value(&self, rows: &[usize]) -> Result<Option<(f64, String)>, String> {
        aggregate(self.aggregate.unwrap_or("max"), self.column, rows)
    }
}

fn moment(column: &Column, cell: Cell<'_>) -> Option<NaiveDateTime> {
    let style = if let Kind::Date(style) = column.kind() { style } else { DateStyle::ISO };
    let written = ["", "-01", "-01-01"].iter().find_map(|rest| style.parse(&format!("{}{rest}", cell.text())));
    let epoch = || DateTime::from_timestamp_millis(cell.float().filter(|millis| millis.abs() > 1e8)? as i64);
    written.or_else(|| epoch().map(|moment| moment.naive_utc()))
}

pub(super) fn aggregate(
    operation: &str,
    column: Option<&Column>,
    rows: &[usize],
) -> Result<Option<(f64, String)>, String> {
    let counted = |count: usize| Ok(Some((count as f64, text::group_digits(&count.to_string()))));
    let Some(column) = column.filter(|_| operation != "count") else { return counted(rows.len()) };
    let cells = || rows.iter().map(|&row| column.cell(row)).filter(|cell| *cell != Cell::Null);
    match operation {
        "valid" => return counted(cells().count()),
        "missing" => return counted(rows.len() - cells().count()),
        "distinct" => return counted(cells().unique().count()),
        _ => {}
    }
    let number = |cell: Cell<'_>| {
        let number = cell.float().filter(|number| number.abs() < 1e150);
        number.ok_or_else(|| format!("“{}” in {} as a number", text::clip(cell.text(), 30), column.name()))
    };
    let mut sorted: Vec<(f64, Cell<'_>)> = cells().map(|cell| Ok::<_, String>((number(cell)?, cell))).try_collect()?;
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (Some(least), Some(most)) = (sorted.first(), sorted.last()) else { return Ok(None) };
    let (count, sum) = (sorted.len(), sorted.iter().map(|pair| pair.0).sum::<f64>());
    let computed = |value: f64| (value, approximate(value));
    let (value, text) = match operation {
        "min" => (least.0, least.1.text().to_owned()),
        "max" => (most.0, most.1.text().to_owned()),
        "sum" => (sum, total(cells())),
        "mean" | "average" => computed(sum / count as f64),
        "median" => computed(sorted[(count - 1) / 2].0.midpoint(sorted[count / 2].0)),
        other => return Err(format!("the aggregate “{other}”")),
    };
    Ok(Some((value, text::group_digits(&text))))
}
