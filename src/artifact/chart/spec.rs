//! Walking a Vega-Lite spec: its data, transforms and layers. What we cannot honour is refused by name.

use std::sync::Arc;

use itertools::Itertools;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::channel::{column, label};
use super::layer::Layer;
use super::{Chart, Plot};
use crate::a2a::Json;
use crate::artifact::Table;
use crate::artifact::table::{Builder, Cell};

const COMPOSITIONS: [&str; 6] = ["facet", "repeat", "concat", "hconcat", "vconcat", "projection"];

impl Chart {
    pub fn is_spec(json: &Json) -> bool {
        #[derive(Deserialize)]
        struct Signs {
            #[serde(default, rename = "$schema")]
            schema: String,
            mark: Option<IgnoredAny>,
            encoding: Option<IgnoredAny>,
            #[serde(alias = "hconcat", alias = "vconcat")]
            layer: Option<Vec<Self>>,
        }
        fn has_mark(signs: &Signs) -> bool {
            signs.mark.is_some() || signs.layer.iter().flatten().any(has_mark)
        }
        let signs = json.text().starts_with('{').then(|| json.read::<Signs>()).flatten();
        signs.is_some_and(|signs| {
            signs.schema.contains("vega") || (has_mark(&signs) && (signs.encoding.is_some() || signs.layer.is_some()))
        })
    }

    /// Reads a spec. `table` stands in for data that the spec only names.
    pub fn read(spec: Json, table: Option<Arc<Table>>) -> Self {
        let root = spec.value();
        let title = root["title"].get("text").unwrap_or(&root["title"]);
        let title = title
            .as_array()
            .map_or(std::slice::from_ref(title), Vec::as_slice)
            .iter()
            .filter_map(Value::as_str)
            .join(" ");
        let named = [&root["usermeta"]["data_result_name"], &root["data"]["name"]].into_iter().find_map(Value::as_str);
        let mut walk = Walk { root: &root, data: table.clone(), plots: Vec::new(), notes: Vec::new() };
        let plots = walk.visit(&root, &json!({}), table).and_then(|()| walk.finish());
        Self {
            title: label(&title),
            table_name: named.map(str::to_owned),
            data: walk.data,
            plots: plots.map_err(|part| format!("askgrid cannot draw {part}.")),
            notes: walk.notes.into_iter().unique().collect(),
            spec,
        }
    }
}

struct Walk<'a> {
    root: &'a Value,
    /// The first rows found, to show as a table whatever becomes of the drawing.
    data: Option<Arc<Table>>,
    plots: Vec<Plot>,
    notes: Vec<String>,
}

impl Walk<'_> {
    fn visit(&mut self, spec: &Value, inherited: &Value, table: Option<Arc<Table>>) -> Result<(), String> {
        let named = spec["data"]["name"].as_str().and_then(|name| self.root["datasets"].get(name));
        let own =
            spec["data"].get("values").or(named).and_then(|rows| Table::from_json(&rows.to_string())).map(Arc::new);
        self.data = self.data.take().or(own.clone());
        if spec["data"].get("url").is_some() {
            return Err("data at a URL, which it never fetches".into());
        }
        if let Some(&name) = COMPOSITIONS.iter().find(|name| spec.get(name).is_some()) {
            return Err(if name == "projection" { "a map".into() } else { format!("“{name}”") });
        }
        let mut table = own.or(table);
        for transform in spec["transform"].as_array().into_iter().flatten() {
            table = table.map(|table| fold(&table, transform).map(Arc::new)).transpose()?;
        }
        let encoding = merged(inherited, &spec["encoding"]);
        if let Some(layers) = spec["layer"].as_array() {
            return layers.iter().try_for_each(|layer| self.visit(layer, &encoding, table.clone()));
        }
        let table = table.ok_or("a chart with no rows")?;
        let layer = Layer { mark: &spec["mark"], encoding: &encoding, table: &table };
        if layer.kind() == "text" && spec != self.root {
            self.notes.push("Text labels are not shown.".into());
        } else {
            self.plots.push(layer.plot(&mut self.notes)?);
        }
        Ok(())
    }

    /// Layers with value scales of their own become plots of their own: two scales on one plot mislead.
    fn finish(&mut self) -> Result<Vec<Plot>, String> {
        let is_independent = ["x", "y"].iter().any(|axis| self.root["resolve"]["scale"][axis] == "independent");
        let mut plots: Vec<Plot> = Vec::new();
        for plot in self.plots.drain(..) {
            match (plots.last_mut(), plot) {
                (Some(Plot::Axes(below)), Plot::Axes(above)) if !is_independent || above.series.is_empty() => {
                    below.overlay(above)?
                }
                (_, plot) => plots.push(plot),
            }
        }
        let is_drawable = !plots.is_empty() && plots.iter().all(|plot| plot.stops() > 0);
        if is_drawable { Ok(plots) } else { Err("a chart of only rules or text".into()) }
    }
}

/// A layer's channel keeps those properties of its parent's that it does not set.
fn merged(parent: &Value, own: &Value) -> Value {
    let mut encoding = parent.as_object().cloned().unwrap_or_default();
    for (name, definition) in own.as_object().into_iter().flatten() {
        let is_constant = definition.get("datum").or(definition.get("value")).is_some();
        match (encoding.get_mut(name), definition) {
            (Some(Value::Object(inherited)), Value::Object(own)) if !is_constant => inherited.extend(own.clone()),
            _ => _ = encoding.insert(name.clone(), definition.clone()),
        }
    }
    encoding.into()
}

/// The one transform that askgrid applies: several columns become rows of a key and a value.
fn fold(table: &Table, transform: &Value) -> Result<Table, String> {
    let Some(fields) = transform["fold"].as_array() else {
        let name = transform
            .as_object()
            .and_then(|members| members.keys().find(|key| !matches!(key.as_str(), "as" | "groupby" | "sort")));
        return Err(format!("the transform “{}”", name.map_or("", String::as_str)));
    };
    let folded: Vec<_> = fields.iter().map(|field| column(table, field.as_str().unwrap_or_default())).try_collect()?;
    let added = [transform["as"][0].as_str().unwrap_or("key"), transform["as"][1].as_str().unwrap_or("value")];
    let mut builder = Builder::new(added.into_iter().chain(table.names()));
    for (row, column) in (0..table.len()).cartesian_product(folded) {
        builder.push([Cell::Text(column.name()), column.cell(row)].into_iter().chain(table.row(row)));
    }
    Ok(builder.finish())
}
