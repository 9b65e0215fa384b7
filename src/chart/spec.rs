//! Walking a Vega-Lite spec: its data, transforms and layers. What we cannot honour is refused by name.

use std::sync::Arc;

use itertools::Itertools;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::channel::{column, label};
use super::layer::{Layer, MOST_SERIES, mark_name};
use super::{Chart, Plot};
use crate::a2a::Json;
use crate::table::{Builder, Cell, Table};
use crate::{limits, text};

const COMPOSITIONS: [&str; 5] = ["facet", "repeat", "concat", "hconcat", "vconcat"];

impl Chart {
    pub fn is_spec(json: &Json) -> bool {
        #[derive(Deserialize)]
        struct Signs {
            #[serde(default, rename = "$schema")]
            schema: String,
            mark: Option<IgnoredAny>,
            encoding: Option<IgnoredAny>,
            #[serde(alias = "concat", alias = "hconcat", alias = "vconcat")]
            layer: Option<Vec<Self>>,
            spec: Option<Box<Self>>,
        }
        fn is_chart(signs: &Signs, is_encoded: bool) -> bool {
            let is_encoded = is_encoded || signs.encoding.is_some();
            let mut inner = signs.layer.iter().flatten().chain(signs.spec.as_deref());
            (signs.mark.is_some() && is_encoded) || inner.any(|inner| is_chart(inner, is_encoded))
        }
        let signs = json
            .text()
            .starts_with('{')
            .then(|| json.read::<Signs>())
            .flatten();
        signs.is_some_and(|signs| signs.schema.contains("vega") || is_chart(&signs, false))
    }

    /// Reads a spec. `table` stands in for data that the spec only names.
    pub fn read(spec: Json, table: Option<Arc<Table>>) -> Self {
        let root = spec.value();
        let title = root["title"].get("text").unwrap_or(&root["title"]);
        let lines = title
            .as_array()
            .map_or(std::slice::from_ref(title), Vec::as_slice);
        let named = [&root["usermeta"]["data_result_name"], &root["data"]["name"]]
            .into_iter()
            .find_map(Value::as_str);
        let mut walk = Walk {
            root: &root,
            plots: Vec::new(),
            notes: Vec::new(),
        };
        let data = first_rows(&root, &root)
            .and_then(|rows| read_rows(rows).ok())
            .or(table.clone());
        let plots = walk
            .visit(&root, &json!({}), table)
            .and_then(|()| walk.finish());
        if data.as_ref().is_some_and(|table| table.possibly_cut) {
            walk.notes.push("Its table is possibly cut.".into());
        }
        Self {
            title: label(&lines.iter().filter_map(Value::as_str).join(" ")),
            table_name: named.map(str::to_owned),
            plots: plots.map_err(|part| format!("askgrid cannot draw {}.", text::clip(&part, 200))),
            notes: walk.notes.into_iter().unique().collect(),
            data,
            spec,
        }
    }

    /// The spec with its rows inside it, so that any Vega-Lite viewer can draw it.
    pub fn standalone_spec(&self) -> Value {
        let mut spec = self.spec.value();
        let lacks_rows = first_rows(&spec, &spec).is_none() && spec["data"].get("url").is_none();
        if let (true, Some(table), Some(members)) = (lacks_rows, &self.data, spec.as_object_mut()) {
            let values = |row| {
                table
                    .row(row)
                    .map(|cell| serde_json::to_value(cell).unwrap_or_default())
            };
            let rows: Value = (0..table.len())
                .map(|row| table.names().zip(values(row)).collect::<Value>())
                .collect();
            members.insert("data".into(), json!({ "values": rows }));
        }
        spec
    }
}

fn own_rows<'a>(spec: &'a Value, root: &'a Value) -> Option<&'a Value> {
    spec["data"]
        .get("values")
        .or_else(|| root["datasets"].get(spec["data"]["name"].as_str()?))
}

/// The first rows anywhere in a spec, to show as a table whatever becomes of the drawing.
fn first_rows<'a>(spec: &'a Value, root: &'a Value) -> Option<&'a Value> {
    let lists = COMPOSITIONS
        .iter()
        .chain(&["layer"])
        .filter_map(|name| spec[name].as_array());
    own_rows(spec, root).or_else(|| {
        lists
            .flatten()
            .chain(spec.get("spec"))
            .find_map(|inner| first_rows(inner, root))
    })
}

fn read_rows(rows: &Value) -> Result<Arc<Table>, &'static str> {
    let cause = if *rows == json!([]) {
        "a chart with no rows"
    } else {
        "data that is not a list of rows"
    };
    Table::from_json(&rows.to_string())
        .map(Arc::new)
        .ok_or(cause)
}

struct Walk<'a> {
    root: &'a Value,
    plots: Vec<Plot>,
    notes: Vec<String>,
}

impl Walk<'_> {
    fn visit(
        &mut self,
        spec: &Value,
        inherited: &Value,
        table: Option<Arc<Table>>,
    ) -> Result<(), String> {
        if mark_name(&spec["mark"]) == "text" && !std::ptr::eq(spec, self.root) {
            self.notes.push("Text labels are not shown.".into());
            return Ok(());
        }
        if spec.get("projection").is_some() {
            return Err("a map".into());
        }
        if let Some(name) = COMPOSITIONS.iter().find(|name| spec.get(name).is_some()) {
            return Err(format!("several charts in one (“{name}”)"));
        }
        if spec["data"].get("url").is_some() {
            return Err("data at a URL, which it never fetches".into());
        }
        if spec["data"].get("sequence").is_some() {
            return Err("a generated sequence".into());
        }
        let mut table = own_rows(spec, self.root)
            .map(read_rows)
            .transpose()?
            .or(table);
        for transform in spec["transform"].as_array().into_iter().flatten() {
            table = table
                .map(|table| fold(&table, transform).map(Arc::new))
                .transpose()?;
        }
        let encoding = merged(inherited, &spec["encoding"]);
        if let Some(layers) = spec["layer"].as_array() {
            return layers
                .iter()
                .try_for_each(|layer| self.visit(layer, &encoding, table.clone()));
        }
        if self.plots.len() == MOST_SERIES {
            return Err(format!("more than {MOST_SERIES} layers"));
        }
        let table = table.ok_or("a chart with no rows")?;
        self.plots.push(
            Layer {
                mark: &spec["mark"],
                encoding: &encoding,
                table: &table,
            }
            .plot(&mut self.notes)?,
        );
        Ok(())
    }

    /// Layers with value scales of their own become plots of their own: two scales on one plot mislead.
    fn finish(&mut self) -> Result<Vec<Plot>, String> {
        let is_independent = ["x", "y"]
            .iter()
            .any(|axis| self.root["resolve"]["scale"][axis] == "independent");
        let mut plots: Vec<Plot> = Vec::new();
        for plot in self.plots.drain(..) {
            match (plots.last_mut(), plot) {
                (Some(Plot::Axes(below)), Plot::Axes(above))
                    if !is_independent
                        || above.series.is_empty()
                        || above.value_title == below.value_title =>
                {
                    below.overlay(above)?;
                }
                (_, plot) => plots.push(plot),
            }
        }
        let is_drawable = !plots.is_empty() && plots.iter().all(|plot| plot.stops() > 0);
        if is_drawable {
            Ok(plots)
        } else {
            Err("a chart of only rules or text".into())
        }
    }
}

/// A layer's channel keeps those properties of its parent's that it does not set.
fn merged(parent: &Value, own: &Value) -> Value {
    let mut encoding = parent.as_object().cloned().unwrap_or_default();
    for (name, definition) in own.as_object().into_iter().flatten() {
        let is_constant = definition
            .get("datum")
            .or(definition.get("value"))
            .is_some();
        match (encoding.get_mut(name), definition) {
            (Some(Value::Object(inherited)), Value::Object(own)) if !is_constant => {
                inherited.extend(own.clone())
            }
            _ => _ = encoding.insert(name.clone(), definition.clone()),
        }
    }
    encoding.into()
}

/// The one transform that askgrid applies: several columns become rows of a key and a value.
fn fold(table: &Table, transform: &Value) -> Result<Table, String> {
    let Some(fields) = transform["fold"].as_array() else {
        let mut keys = transform
            .as_object()
            .into_iter()
            .flat_map(|members| members.keys());
        let name = keys.find(|key| {
            !matches!(
                key.as_str(),
                "as" | "field" | "frame" | "groupby" | "on" | "sort"
            )
        });
        return Err(format!(
            "the transform “{}”",
            name.map_or("", String::as_str)
        ));
    };
    limits::EVENT
        .check(table.size() * fields.len())
        .map_err(|_| "a fold of so much data")?;
    let folded: Vec<_> = fields
        .iter()
        .map(|field| column(table, field.as_str().unwrap_or_default()))
        .try_collect()?;
    let added = [
        transform["as"][0].as_str().unwrap_or("key"),
        transform["as"][1].as_str().unwrap_or("value"),
    ];
    let mut builder = Builder::new(added.into_iter().chain(table.names()));
    for (row, column) in (0..table.len()).cartesian_product(folded) {
        builder.push(
            [Cell::Text(column.name()), column.cell(row)]
                .into_iter()
                .chain(table.row(row)),
        );
    }
    Ok(builder.finish())
}
