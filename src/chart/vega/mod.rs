//! Reading a Vega-Lite spec into the chart model. What cannot be drawn truthfully is refused by
//! name.
//!
//! This file walks the spec's layers. A [`Layer`] binds its channels to columns, gathers the rows
//! into groups, and makes a plot of them. The plots are then overlaid on shared axes.

mod aggregate;
mod cartesian;
mod channel;
mod data;
mod group;
mod layer;
mod overlay;
mod size;
mod sort;
mod stack;
mod time;
mod unsupported;

use std::sync::Arc;

use itertools::Itertools;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use self::layer::{Layer, mark_name};
use self::unsupported::Unsupported;
use super::{Chart, Plot};
use crate::a2a::Json;
use crate::table::Table;
use crate::text;

const MAX_LAYERS: usize = 60;
const MAX_SERIES: usize = 60;
const MAX_MARKS: usize = 50_000;

/// The keys that put several charts beside one another.
const COMPOSITIONS: [&str; 5] = ["facet", "repeat", "concat", "hconcat", "vconcat"];

type Result<T, E = Unsupported> = std::result::Result<T, E>;

impl Chart {
    pub fn is_spec(json: &Json) -> bool {
        if !json.text().starts_with('{') {
            return false;
        }
        json.read::<Outline>().is_some_and(|outline| {
            outline.schema.contains("vega") || outline.has_encoded_mark(false)
        })
    }

    /// Reads a spec. `table` stands in for data that the spec only names.
    pub fn read(spec: Json, table: Option<Arc<Table>>) -> Self {
        if size::is_too_large(&spec) {
            return size::refuse(spec, table);
        }
        let root = spec.value();
        let inline_data =
            data::first_rows(&root, &root).and_then(|rows| data::read_rows(rows).ok());
        let data = inline_data.or(table.clone());

        let mut reader = SpecReader {
            root: &root,
            layers: Vec::new(),
            notes: Vec::new(),
        };
        let plots = reader.read(table);
        let mut notes = reader.notes;
        if data.as_ref().is_some_and(|table| table.possibly_cut) {
            notes.push("Its table is possibly cut.".into());
        }
        if data
            .as_ref()
            .is_some_and(|table| !table.totals().is_empty())
        {
            notes.push("Total rows are left out.".into());
        }

        Self {
            title: title(&root),
            table_name: table_name(&root).map(str::to_owned),
            plots: plots.map_err(|unsupported| unsupported.sentence()),
            notes: notes.into_iter().unique().collect(),
            data,
            spec,
        }
    }

    /// Whether a tree of its spec would take too much memory, as [`Self::standalone_spec`] builds.
    pub(crate) fn is_too_large(&self) -> bool {
        size::is_too_large(&self.spec)
    }

    /// The spec with its rows inside it, so that any Vega-Lite viewer can draw it.
    pub fn standalone_spec(&self) -> Value {
        let mut spec = self.spec.value();
        let has_rows =
            data::first_rows(&spec, &spec).is_some() || spec["data"].get("url").is_some();
        if !has_rows
            && let Some(table) = &self.data
            && let Some(members) = spec.as_object_mut()
        {
            members.insert(
                "data".into(),
                json!({ "values": data::write_rows(&table.to_values()) }),
            );
        }
        spec
    }
}

/// Just enough of a JSON object to tell whether it is a spec, without reading its rows.
#[derive(Deserialize)]
struct Outline {
    #[serde(default, rename = "$schema")]
    schema: String,
    mark: Option<IgnoredAny>,
    encoding: Option<IgnoredAny>,
    #[serde(alias = "concat", alias = "hconcat", alias = "vconcat")]
    layer: Option<Vec<Self>>,
    spec: Option<Box<Self>>,
}

impl Outline {
    fn has_encoded_mark(&self, inherits_encoding: bool) -> bool {
        let is_encoded = inherits_encoding || self.encoding.is_some();
        if is_encoded && self.mark.is_some() {
            return true;
        }
        let mut children = self.layer.iter().flatten().chain(self.spec.as_deref());
        children.any(|child| child.has_encoded_mark(is_encoded))
    }
}

/// A title is a string, a list of lines, or an object with either as its `text`.
fn title(root: &Value) -> String {
    let title = root["title"].get("text").unwrap_or(&root["title"]);
    match title {
        Value::String(line) => label(line),
        Value::Array(lines) => label(&lines.iter().filter_map(Value::as_str).join(" ")),
        _ => String::new(),
    }
}

fn table_name(root: &Value) -> Option<&str> {
    root["usermeta"]["data_result_name"]
        .as_str()
        .or(root["data"]["name"].as_str())
}

/// Google's labels hold entities where its tables have the plain character.
fn label(text: &str) -> String {
    text::line(&html_escape::decode_html_entities(text)).into_owned()
}

/// Whether `number` can be added up and scaled without leaving the range of a float.
fn is_drawable(number: f64) -> bool {
    number == 0.0 || (1e-100..1e100).contains(&number.abs())
}

fn check_mark_count(marks: usize) -> Result<()> {
    if marks > MAX_MARKS {
        return Err(Unsupported::TooManyMarks);
    }
    Ok(())
}

struct SpecReader<'a> {
    root: &'a Value,
    /// One plot for each layer read so far, from the lowest.
    layers: Vec<Plot>,
    notes: Vec<String>,
}

impl SpecReader<'_> {
    fn read(&mut self, table: Option<Arc<Table>>) -> Result<Vec<Plot>> {
        self.visit(self.root, &json!({}), table)?;
        let plots = self.overlay_layers()?;
        if plots.is_empty() || plots.iter().any(|plot| plot.stops() == 0) {
            return Err(Unsupported::OnlyRulesOrText);
        }
        Ok(plots)
    }

    fn visit(
        &mut self,
        spec: &Value,
        inherited_encoding: &Value,
        inherited_table: Option<Arc<Table>>,
    ) -> Result<()> {
        let is_root = std::ptr::eq(spec, self.root);
        if !is_root && mark_name(&spec["mark"]) == "text" {
            self.notes.push("Text labels are not shown.".into());
            return Ok(());
        }
        if spec.get("projection").is_some() {
            return Err(Unsupported::Map);
        }
        if let Some(name) = COMPOSITIONS
            .into_iter()
            .find(|name| spec.get(name).is_some())
        {
            return Err(Unsupported::Composition(name));
        }

        let table = data::table_of(spec, self.root, inherited_table)?;
        let encoding = merge_encodings(inherited_encoding, &spec["encoding"]);
        if let Some(layers) = spec["layer"].as_array() {
            for layer in layers {
                self.visit(layer, &encoding, table.clone())?;
            }
            return Ok(());
        }

        if self.layers.len() == MAX_LAYERS {
            return Err(Unsupported::TooManyLayers);
        }
        let table = table.ok_or(Unsupported::NoRows)?;
        let layer = Layer {
            mark: &spec["mark"],
            encoding: &encoding,
            table: &table,
        };
        self.layers.push(layer.plot(&mut self.notes)?);
        Ok(())
    }

    /// Layers with value scales of their own stay plots of their own, because two scales on one
    /// plot mislead.
    fn overlay_layers(&mut self) -> Result<Vec<Plot>> {
        let scales = &self.root["resolve"]["scale"];
        let shares_scales = scales["x"] != "independent" && scales["y"] != "independent";
        let mut plots = Vec::new();
        for layer in self.layers.drain(..) {
            match (plots.last_mut(), layer) {
                (Some(Plot::Axes(below)), Plot::Axes(above))
                    if shares_scales
                        || above.series.is_empty()
                        || above.value_title == below.value_title =>
                {
                    overlay::overlay(below, above)?;
                }
                (_, layer) => plots.push(layer),
            }
        }
        Ok(plots)
    }
}

/// A layer's channel keeps those properties of its parent's that it does not set.
fn merge_encodings(parent: &Value, own: &Value) -> Value {
    let mut encoding = parent.as_object().cloned().unwrap_or_default();
    for (name, definition) in own.as_object().into_iter().flatten() {
        let is_constant = definition.get("datum").is_some() || definition.get("value").is_some();
        if !is_constant
            && let Some(Value::Object(inherited)) = encoding.get_mut(name)
            && let Value::Object(properties) = definition
        {
            inherited.extend(properties.clone());
        } else {
            encoding.insert(name.clone(), definition.clone());
        }
    }
    encoding.into()
}
