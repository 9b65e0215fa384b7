//! Reading the shapes in which agents put a table into JSON, a row at a time and digit for digit.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Builder, Cell, Table};

#[derive(Deserialize)]
struct Wrapper<'a> {
    #[serde(borrow)]
    rows: Option<&'a RawValue>,
    data: Option<&'a RawValue>,
    #[serde(default)]
    columns: Value,
    #[serde(default)]
    schema: Value,
    #[serde(default, rename = "possiblyCut")]
    possibly_cut: bool,
}

impl Table {
    /// An array of objects, `rows` with or without `columns`, or `schema.fields` with `data`.
    pub fn from_json(json: &str) -> Option<Self> {
        if json.trim_start().starts_with('[') {
            let rows = elements(json)
                .filter(|rows| !rows.is_empty() && rows.iter().all(|row| row.starts_with('{')))?;
            return read(Vec::new(), rows);
        }
        let wrapper: Wrapper<'_> = serde_json::from_str(json).ok()?;
        let fields = wrapper
            .columns
            .as_array()
            .or(wrapper.schema["fields"].as_array());
        let name = |field: &Value| {
            field
                .get("name")
                .unwrap_or(field)
                .as_str()
                .unwrap_or_default()
                .to_owned()
        };
        let names = fields.into_iter().flatten().map(name).collect();
        let rows = wrapper.rows.or(wrapper.data.filter(|_| fields.is_some()))?;
        Some(Self {
            possibly_cut: wrapper.possibly_cut,
            ..read(names, elements(rows.get())?)?
        })
    }

    pub fn from_json_lines(text: &str) -> Result<Self, String> {
        let lines = text
            .lines()
            .map(str::trim)
            .enumerate()
            .filter(|(_, line)| !line.is_empty());
        let (good, bad): (Vec<_>, Vec<_>) =
            lines.partition(|(_, line)| serde_json::from_str::<Members<'_>>(line).is_ok());
        let rows = Some(good.into_iter().map(|(_, line)| line).collect::<Vec<_>>())
            .filter(|rows| !rows.is_empty());
        let mut table = rows
            .and_then(|rows| read(Vec::new(), rows))
            .ok_or("no line of it is a JSON object")?;
        if let Some((index, _)) = bad.first() {
            let lines = crate::text::count(bad.len(), "line");
            table.notes.push(format!(
                "Skipped {lines} with no JSON object, first line {}.",
                index + 1
            ));
        }
        Ok(table)
    }
}

fn elements(array: &str) -> Option<Vec<&str>> {
    Some(
        serde_json::from_str::<Vec<&RawValue>>(array)
            .ok()?
            .into_iter()
            .map(RawValue::get)
            .collect(),
    )
}

fn read(names: Vec<String>, rows: Vec<&str>) -> Option<Table> {
    let mut builder = Builder::new(&names);
    let mut width = names.len();
    let mut places: HashMap<String, usize> = names.into_iter().zip(0..).collect();
    for row in rows {
        let values = if row.starts_with('[') {
            elements(row)?
        } else {
            let mut values = vec!["null"; width];
            for (Text(key), value) in serde_json::from_str::<Members<'_>>(row).ok()?.0 {
                let place = places.get(&*key).copied().unwrap_or_else(|| {
                    builder.add_column(&key);
                    places.insert(key.into_owned(), width);
                    values.push("null");
                    width += 1;
                    width - 1
                });
                values[place] = value.get();
            }
            values
        };
        if width > 16_384 {
            return None;
        }
        let unquote = |json| {
            str::starts_with(json, '"')
                .then(|| serde_json::from_str::<Text<'_>>(json).ok())
                .flatten()
        };
        let texts: Vec<_> = values.iter().copied().map(unquote).collect();
        builder.push(
            values
                .iter()
                .zip(&texts)
                .map(|(&json, text)| match (json, text) {
                    (_, Some(Text(text))) => Cell::Text(text),
                    ("null", _) => Cell::Null,
                    ("true" | "false", _) => Cell::Boolean(json == "true"),
                    _ if json.starts_with(['[', '{', '"']) => Cell::Json(json),
                    _ => Cell::Number(json),
                }),
        );
    }
    Some(builder.finish())
}

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// An object's members in their order, with the values still as text.
struct Members<'a>(Vec<(Text<'a>, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Object;
        impl<'de> Visitor<'de> for Object {
            type Value = Members<'de>;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("a row")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose())
                    .collect::<Result<_, _>>()
                    .map(Members)
            }
        }
        deserializer.deserialize_map(Object)
    }
}
