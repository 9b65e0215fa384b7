//! Reading a Vega-Lite spec into a figure. What cannot be drawn truthfully is refused by name, and
//! what is left out is noted.
//!
//! | Stage | Modules |
//! |---|---|
//! | Rows, and what is done to them | `data`, `frame`, `datum`, `transform`, `expression`, `predicate` |
//! | Views of layers | `compose`, `marks`, `composite`, `layer`, `channel`, `stack` |
//! | The scales that layers share | `scales`, `categories`, `continuous`, `position`, `style`, `ticks` |
//! | Panels of marks, and their values | `assemble`, `panel`, `pie`, `painter`, `values` |
//!
//! At every stage, `audit` accounts for each property that the spec has.

mod aggregate;
mod assemble;
mod audit;
mod bin;
mod categories;
mod channel;
mod compose;
mod composite;
mod condition;
mod context;
mod continuous;
mod data;
mod datum;
mod expression;
mod format;
mod frame;
mod lanes;
mod layer;
mod marks;
mod painter;
mod panel;
mod params;
mod part;
mod pie;
mod position;
mod predicate;
mod scales;
mod size;
mod slots;
mod stack;
mod style;
mod ticks;
mod time;
mod transform;
mod unsupported;
mod values;

use std::sync::Arc;

use itertools::Itertools;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use self::context::Context;
use self::data::Sources;
use self::unsupported::Unsupported;
use super::figure::Figure;
use super::{Chart, Plot};
use crate::a2a::Json;
use crate::table::Table;
use crate::text;

const MAX_LAYERS: usize = 60;
const MAX_SERIES: usize = 60;
const MAX_PLOTS: usize = 200;
const MAX_MARKS: usize = 50_000;
const MAX_LABEL_BYTES: usize = 500;

/// The keys under which a spec lists others.
const NESTED_LISTS: [&str; 4] = ["layer", "concat", "hconcat", "vconcat"];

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
        let mut root = spec.value();
        let sources = Sources::take_from(&mut root);
        let data = sources.first_table().or(table.clone());
        let table_name = table_name(&root).map(str::to_owned);

        let mut context = Context::default();
        let drawn = draw(&mut root, table, &sources, &mut context);
        let (spec, plots) = match drawn {
            Ok((figure, plots)) => (spec.with_reading(Arc::new(figure)), Ok(plots)),
            Err(unsupported) => (spec, Err(unsupported.sentence())),
        };
        Self {
            title: compose::title(&root),
            notes: context.take_notes(),
            table_name,
            plots,
            data,
            spec,
        }
    }

    /// What is drawn, or the sentence that says why nothing is.
    ///
    /// A released type cannot gain a field, so the figure travels with the spec that it was read
    /// from. A chart that a caller has put together by hand is read again.
    pub(crate) fn figure(&self) -> Result<Arc<Figure>, String> {
        self.plots.as_ref()?;
        if let Some(figure) = self.spec.reading() {
            return Ok(figure);
        }
        let again = Self::read(self.spec.clone(), self.data.clone());
        again.plots?;
        Ok(again.spec.reading().unwrap_or_default())
    }

    /// Whether a tree of its spec would take too much memory, as [`Self::standalone_spec`] builds.
    pub(crate) fn is_too_large(&self) -> bool {
        size::is_too_large(&self.spec)
    }

    /// The spec with its rows inside it, so that any Vega-Lite viewer can draw it.
    pub fn standalone_spec(&self) -> Value {
        let mut spec = self.spec.value();
        if !data::has_rows(&spec, &spec)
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

fn draw(
    root: &mut Value,
    table: Option<Arc<Table>>,
    sources: &Sources,
    context: &mut Context,
) -> Result<(Figure, Vec<Plot>)> {
    params::read(root, &Value::Null, context)?;
    params::substitute(root, context);
    let config = &root["config"];
    audit::CONFIG.check(config, "the config", context);
    audit::SCALE_CONFIG.check(&config["scale"], "the config of scales", context);
    context.usually_has_zero = config["scale"]["zero"] != false;

    let stand_in = table.filter(|_| root["data"].get("values").is_none());
    let frame = stand_in
        .map(|table| data::frame_of(table, context))
        .transpose()?;
    let views = compose::views(root, frame, sources, context)?;
    assemble::figure(views, context)
}

/// The specs directly inside `spec`.
fn children(spec: &Value) -> impl Iterator<Item = &Value> {
    let lists = NESTED_LISTS
        .into_iter()
        .filter_map(|key| spec[key].as_array());
    lists.flatten().chain(spec.get("spec"))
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

/// A title or a text, which is a string or a list of lines.
fn text_of(text: &Value) -> String {
    match text {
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
    let kept = &text[..text.floor_char_boundary(MAX_LABEL_BYTES)];
    let ellipsis = if kept.len() < text.len() { "…" } else { "" };
    text::line(&html_escape::decode_html_entities(kept)).into_owned() + ellipsis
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
