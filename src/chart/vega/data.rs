//! A spec's rows: taking them out of it as tables, and putting a table into one.

use std::collections::HashMap;
use std::sync::Arc;

use chrono::{NaiveDate, NaiveDateTime};
use serde_json::{Value, json};

use super::context::Context;
use super::datum::Datum;
use super::frame::{Field, Frame};
use super::{NESTED_LISTS, Result, Unsupported, aggregate, audit, children, time};
use crate::table::Table;

/// The tables of one spec. The spec refers to each by its place here, and so is cheap to copy.
#[derive(Default)]
pub(super) struct Sources {
    tables: Vec<Result<Arc<Table>>>,
    datasets: HashMap<String, usize>,
    /// The first table that is drawn, as opposed to looked up in.
    first: Option<usize>,
}

impl Sources {
    pub fn take_from(root: &mut Value) -> Self {
        let mut sources = Self::default();
        if let Some(Value::Object(datasets)) = root.get_mut("datasets").map(Value::take) {
            for (name, rows) in datasets {
                sources.datasets.insert(name, sources.tables.len());
                sources.tables.push(read_rows(&rows, &Value::Null));
            }
        }
        sources.take_from_spec(root);
        sources
    }

    fn take_from_spec(&mut self, spec: &mut Value) {
        let Some(members) = spec.as_object_mut() else {
            return;
        };
        if let Some(data) = members.get_mut("data") {
            let index = self.take_rows(data);
            self.first = self.first.or(index);
        }
        for (key, member) in members {
            if key == "spec" {
                self.take_from_spec(member);
            }
            for item in member.as_array_mut().into_iter().flatten() {
                if NESTED_LISTS.contains(&key.as_str()) {
                    self.take_from_spec(item);
                } else if let Some(data) = item.pointer_mut("/from/data") {
                    self.take_rows(data);
                }
            }
        }
    }

    fn take_rows(&mut self, data: &mut Value) -> Option<usize> {
        let index = match data.get("values") {
            Some(rows) => {
                self.tables.push(read_rows(rows, &data["format"]));
                self.tables.len() - 1
            }
            None => *self.datasets.get(data["name"].as_str()?)?,
        };
        data["values"] = json!(index);
        Some(index)
    }

    /// The rows to show as a table, whatever becomes of the drawing.
    pub fn first_table(&self) -> Option<Arc<Table>> {
        self.tables[self.first?].as_ref().ok().cloned()
    }

    /// The rows that a `data` object holds or makes, unless it only names some.
    pub fn frame(&self, data: &Value, context: &Context) -> Result<Option<Frame>> {
        if data.get("url").is_some() {
            return Err(Unsupported::DataAtUrl);
        }
        if data.get("sphere").is_some() || data.get("graticule").is_some() {
            return Err(Unsupported::Map);
        }
        audit::DATA.check(data, "the data", context);
        audit::DATA_FORMAT.check(&data["format"], "the data's format", context);
        if let Some(options) = data.get("sequence") {
            return sequence(options, context).map(Some);
        }
        let index = data["values"].as_u64().unwrap_or(u64::MAX);
        let Some(table) = self.tables.get(index as usize) else {
            return Ok(None);
        };
        let mut frame = frame_of(table.clone()?, context)?;
        for (path, kind) in data["format"]["parse"].as_object().into_iter().flatten() {
            if let Ok(field) = frame.field(path, context) {
                frame.set(parse(&field, kind, context)?, context)?;
            }
        }
        Ok(Some(frame))
    }
}

pub(super) fn frame_of(table: Arc<Table>, context: &Context) -> Result<Frame> {
    if table.possibly_cut {
        context.note("Its table is possibly cut.");
    }
    if !table.totals().is_empty() {
        context.note("Total rows are left out.");
    }
    context.spend_bytes(table.len() * size_of::<usize>())?;
    Ok(Frame::of_table(table))
}

/// Whether `spec` or any spec inside it has rows of its own.
pub(super) fn has_rows(spec: &Value, root: &Value) -> bool {
    let data = &spec["data"];
    let dataset = data["name"].as_str().map(|name| &root["datasets"][name]);
    ["values", "url", "sequence"]
        .iter()
        .any(|key| data.get(key).is_some())
        || dataset.is_some_and(|rows| !rows.is_null())
        || children(spec).any(|child| has_rows(child, root))
}

fn read_rows(mut rows: &Value, format: &Value) -> Result<Arc<Table>> {
    if format["type"] == "topojson" {
        return Err(Unsupported::Map);
    }
    for key in format["property"]
        .as_str()
        .unwrap_or_default()
        .split_terminator('.')
    {
        rows = &rows[key];
    }
    let table = match rows {
        Value::String(text) if format["type"] == "json" => Table::from_json(text),
        Value::String(text) if format["type"].is_string() => Table::from_delimited(text).ok(),
        Value::Array(items) if items.is_empty() => return Err(Unsupported::NoRows),
        // Vega gives plain values a field called "data".
        Value::Array(items) if !items.iter().any(|item| item.is_object() || item.is_array()) => {
            let objects: Value = items.iter().map(|item| json!({ "data": item })).collect();
            Table::from_json(&objects.to_string())
        }
        // A layer that draws only constants has one empty row.
        Value::Array(items) if items[..] == [json!({})] => Table::from_json(r#"[{"":null}]"#),
        Value::Object(members) if members.is_empty() => Table::from_json(r#"[{"":null}]"#),
        Value::Object(_) => {
            Table::from_json(&rows.to_string()).or_else(|| Table::from_json(&format!("[{rows}]")))
        }
        _ => Table::from_json(&rows.to_string()),
    };
    table.map(Arc::new).ok_or(Unsupported::NotRows)
}

/// The table as a list of objects, which is what `data.values` holds.
pub(super) fn write_rows(table: &Table) -> Value {
    let object = |row| -> Value {
        let values = table
            .row(row)
            .map(|cell| serde_json::to_value(cell).unwrap_or_default());
        table.names().zip(values).collect()
    };
    (0..table.len()).map(object).collect()
}

fn sequence(options: &Value, context: &Context) -> Result<Frame> {
    audit::SEQUENCE.check(options, "a sequence", context);
    let start = options["start"].as_f64().unwrap_or(0.0);
    let stop = options["stop"].as_f64().unwrap_or(0.0);
    let step = options["step"].as_f64().unwrap_or(1.0);
    let count = ((stop - start) / step).ceil() as usize;
    context.spend_bytes(count.saturating_mul(size_of::<Datum>()))?;
    let values = (0..count).map(|index| start + index as f64 * step);
    let mut frame = Frame::blank(count);
    let name = options["as"].as_str().unwrap_or("data");
    frame.set(Field::new(name, values), context)?;
    Ok(frame)
}

/// A field read as `format.parse` says.
fn parse(field: &Field, kind: &Value, context: &Context) -> Result<Field> {
    let kind = kind.as_str().unwrap_or_default();
    let convert = |convert: &dyn Fn(&Datum) -> Option<Datum>| {
        let values = field.values.iter().map(|datum| match datum {
            Datum::Null => Ok(Datum::Null),
            _ => convert(datum).ok_or_else(|| Unsupported::NotADate {
                cell: datum.text().into(),
                column: field.name.clone(),
            }),
        });
        Ok(field.with_values(values.collect::<Result<Vec<_>>>()?))
    };
    match kind.split_once(':') {
        Some(("date" | "utc", pattern)) => {
            let pattern = pattern.trim_matches(['\'', '"']).replace("%L", "%3f");
            convert(&|datum| parse_moment(&datum.text(), &pattern).map(Datum::Moment))
        }
        _ if kind == "date" => time::moments(field, context),
        _ if kind == "number" => aggregate::numbers(field),
        _ if kind == "string" => convert(&|datum| Some((*datum.text()).into())),
        _ if kind.is_empty() => Ok(field.clone()),
        _ => Err(Unsupported::Parse(kind.into())),
    }
}

/// A pattern may leave out the time, the day or the month.
fn parse_moment(text: &str, pattern: &str) -> Option<f64> {
    let moment = NaiveDateTime::parse_from_str(text, pattern)
        .ok()
        .or_else(|| {
            let completions = [("", ""), (" 1", " %d"), (" 1 1", " %d %m")];
            completions.into_iter().find_map(|(digits, fields)| {
                let date = NaiveDate::parse_from_str(
                    &[text, digits].concat(),
                    &[pattern, fields].concat(),
                );
                let has_time = pattern.contains("%H") || pattern.contains("%I");
                date.ok().filter(|_| !has_time).map(NaiveDateTime::from)
            })
        })?;
    Some(time::milliseconds(moment))
}
