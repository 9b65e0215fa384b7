//! Walking a spec's layers, concatenations, repeats and facets into a flat list of views.

use std::cell::Cell;
use std::rc::Rc;

use itertools::{Itertools, iproduct};
use serde_json::{Value, json};

use super::categories::Categories;
use super::channel::{self, Channel};
use super::context::Context;
use super::data::Sources;
use super::datum::Datum;
use super::frame::{Field, Frame, field_name};
use super::layer::{FACETS, Layer};
use super::part::{Part, Scaled};
use super::{MAX_LAYERS, MAX_PLOTS, Result, Unsupported, audit, marks, text_of, transform};
use crate::chart::figure::Shape;

/// The layers of all views together.
const MAX_ALL_LAYERS: usize = 1_000;
/// Vega-Lite's width and height, in pixels.
const USUAL_SIZE: f64 = 300.0;

/// Layers that are drawn over one another.
#[derive(Clone, Default)]
pub(super) struct View {
    pub title: String,
    pub starts_row: bool,
    pub parts: Vec<Part>,
}

/// What a spec takes from the one around it.
#[derive(Clone)]
struct Inherited {
    frame: Option<Frame>,
    encoding: Value,
    size: [f64; 2],
    is_in_layer: bool,
}

struct Composer<'a> {
    root: &'a Value,
    sources: &'a Sources,
    context: &'a Context,
    layers: Cell<usize>,
    scopes: Cell<usize>,
}

pub(super) fn views(
    root: &Value,
    frame: Option<Frame>,
    sources: &Sources,
    context: &Context,
) -> Result<Vec<View>> {
    let composer = Composer {
        root,
        sources,
        context,
        layers: Cell::new(0),
        scopes: Cell::new(0),
    };
    let inherited = Inherited {
        frame,
        encoding: json!({}),
        size: [USUAL_SIZE; 2],
        is_in_layer: false,
    };
    composer.visit(root, inherited)
}

impl Composer<'_> {
    fn visit(&self, spec: &Value, mut inherited: Inherited) -> Result<Vec<View>> {
        if spec.get("projection").is_some() {
            return Err(Unsupported::Map);
        }
        audit::SPEC.check(spec, "the spec", self.context);
        audit::TITLE.check(&spec["title"], "the title", self.context);
        audit::RESOLVE.check(&spec["resolve"], "“resolve”", self.context);

        if let Some(own) = self.sources.frame(&spec["data"], self.context)? {
            inherited.frame = Some(own);
        }
        inherited.encoding = merge_encodings(&inherited.encoding, &spec["encoding"]);
        if std::mem::take(&mut inherited.is_in_layer)
            && spec["transform"].is_array()
            && spec["mark"] != Value::Null
        {
            self.fix_bin_extents(&mut inherited)?;
        }
        for step in spec["transform"].as_array().into_iter().flatten() {
            let frame = inherited.frame.take().ok_or(Unsupported::NoRows)?;
            inherited.frame = Some(transform::apply(step, frame, self.sources, self.context)?);
        }
        for (size, key) in inherited.size.iter_mut().zip(["width", "height"]) {
            *size = spec[key]
                .as_f64()
                .filter(|size| *size >= 1.0)
                .unwrap_or(*size);
        }

        let mut facets = json!({});
        if let Some(encoding) = inherited.encoding.as_object_mut() {
            for name in FACETS {
                facets[name] = encoding.shift_remove(name).unwrap_or_default();
            }
        }
        let mut views = if FACETS.iter().any(|name| !facets[name].is_null()) {
            if spec.get("layer").is_some() {
                self.context.note(
                    "The layers are split into facets, which Vega-Lite does only with “facet”.",
                );
            }
            self.facet(spec, &facets, inherited, |inherited| {
                self.body(spec, inherited)
            })?
        } else {
            self.body(spec, inherited)?
        };
        let title = title(spec);
        if !title.is_empty() && !std::ptr::eq(spec, self.root) {
            for view in &mut views {
                view.title = join_titles(&title, &view.title);
            }
        }
        Ok(views)
    }

    /// A layer is binned before it is filtered, so that its bins are those of the other layers.
    fn fix_bin_extents(&self, inherited: &mut Inherited) -> Result<()> {
        let Some(frame) = &inherited.frame else {
            return Ok(());
        };
        for (_, channel) in inherited.encoding.as_object_mut().into_iter().flatten() {
            let is_free = channel["bin"] == true
                || (channel["bin"].is_object() && channel["bin"]["extent"].is_null());
            let name = field_name(channel["field"].as_str().unwrap_or_default());
            if is_free
                && let Some(field) = frame.get(&name, self.context)?
                && let Some(extent) = field
                    .values
                    .iter()
                    .filter_map(Datum::finite)
                    .minmax()
                    .into_option()
            {
                channel["bin"] = marks::merged([&channel["bin"], &json!({ "extent": extent })]);
            }
        }
        Ok(())
    }

    fn body(&self, spec: &Value, inherited: Inherited) -> Result<Vec<View>> {
        let columns = spec["columns"]
            .as_u64()
            .map(|columns| columns.max(1) as usize);
        if let Some(facet) = spec.get("facet") {
            let facets = if channel::has_data(facet) {
                json!({ "facet": facet })
            } else {
                facet.clone()
            };
            self.facet(spec, &facets, inherited, |inherited| {
                self.visit(&spec["spec"], inherited)
            })
        } else if let Some(repeat) = spec.get("repeat") {
            self.repeat(spec, repeat, &inherited)
        } else if let Some(layers) = spec["layer"].as_array() {
            self.layer(spec, layers, &inherited)
        } else if let Some(children) = spec["vconcat"].as_array() {
            self.concat(spec, children, Some(1), &inherited)
        } else if let Some(children) = spec["hconcat"].as_array().or(spec["concat"].as_array()) {
            self.concat(spec, children, columns, &inherited)
        } else {
            self.unit(spec, inherited)
        }
    }

    fn unit(&self, spec: &Value, inherited: Inherited) -> Result<Vec<View>> {
        self.layers.set(self.layers.get() + 1);
        if self.layers.get() > MAX_ALL_LAYERS {
            return Err(Unsupported::TooManyLayers);
        }
        let frame = inherited.frame.ok_or(Unsupported::NoRows)?;
        let config = &self.root["config"];
        let layers = marks::layers(
            &spec["mark"],
            &inherited.encoding,
            config,
            frame,
            self.context,
        )?;
        let parts = layers
            .into_iter()
            .map(|layer| Part::whole(Rc::new(layer), inherited.size));
        Ok(vec![View {
            parts: parts.collect(),
            ..View::default()
        }])
    }

    fn layer(&self, spec: &Value, children: &[Value], inherited: &Inherited) -> Result<Vec<View>> {
        let mut layered = View::default();
        for child in children {
            let mut inherited = inherited.clone();
            inherited.is_in_layer = true;
            let mut views = self.visit(child, inherited)?;
            self.resolve(spec, &[], &mut views);
            let view = views
                .into_iter()
                .exactly_one()
                .map_err(|_| Unsupported::ViewsInLayer)?;
            if layered.title.is_empty() {
                layered.title = view.title;
            }
            layered.parts.extend(view.parts);
            if layered.parts.len() > MAX_LAYERS {
                return Err(Unsupported::TooManyLayers);
            }
        }
        Ok(vec![layered])
    }

    fn concat(
        &self,
        spec: &Value,
        children: &[Value],
        columns: Option<usize>,
        inherited: &Inherited,
    ) -> Result<Vec<View>> {
        let mut all = Vec::new();
        for (index, child) in children.iter().enumerate() {
            let mut views = self.visit(child, inherited.clone())?;
            self.resolve(spec, &[Scaled::X, Scaled::Y], &mut views);
            append(&mut all, views, index, columns);
            if all.len() > MAX_PLOTS {
                return Err(Unsupported::TooManyPlots("concat"));
            }
        }
        Ok(all)
    }

    fn repeat(&self, spec: &Value, repeat: &Value, inherited: &Inherited) -> Result<Vec<View>> {
        audit::REPEAT.check(repeat, "“repeat”", self.context);
        let list = |names: &Value| names.as_array().cloned().unwrap_or(vec![Value::Null]);
        let [plain, rows, columns, layers] =
            [repeat, &repeat["row"], &repeat["column"], &repeat["layer"]].map(list);
        if plain
            .len()
            .saturating_mul(rows.len())
            .saturating_mul(columns.len())
            > MAX_PLOTS
        {
            return Err(Unsupported::TooManyPlots("repeat"));
        }
        if layers.len() > MAX_LAYERS {
            return Err(Unsupported::TooManyLayers);
        }

        // A tree of JSON takes about twenty times its text.
        let copy_size = 20 * spec["spec"].to_string().len();
        let mut children = Vec::new();
        for (item, row, column) in iproduct!(&plain, &rows, &columns) {
            let mut copies = Vec::new();
            for layer in &layers {
                self.context.spend_bytes(copy_size)?;
                let mut copy = spec["spec"].clone();
                let fields =
                    json!({ "repeat": item, "row": row, "column": column, "layer": layer });
                fill_in(&mut copy, &fields);
                copies.push(copy);
            }
            children.push(match repeat.get("layer") {
                Some(_) => json!({ "layer": copies }),
                None => copies.swap_remove(0),
            });
        }
        if repeat.get("layer").is_some() && children.len() == 1 {
            let layers = children[0]["layer"].as_array().ok_or(Unsupported::NoMark)?;
            return self.layer(spec, layers, inherited);
        }
        let per_row = match repeat {
            Value::Array(_) => spec["columns"].as_u64().map(|count| count.max(1) as usize),
            _ => Some(columns.len()),
        };
        self.concat(spec, &children, per_row, inherited)
    }

    /// The inner spec is read once, over rows that carry the number of their cell. So bins and
    /// orders are those of all the data, as they are in Vega-Lite.
    fn facet(
        &self,
        spec: &Value,
        facets: &Value,
        mut inherited: Inherited,
        inner: impl FnOnce(Inherited) -> Result<Vec<View>>,
    ) -> Result<Vec<View>> {
        let context = self.context;
        let mut frame = inherited.frame.take().ok_or(Unsupported::NoRows)?;
        let splitter = Layer::unaggregated(Shape::Point, facets.clone(), frame.clone(), context)?;
        let splitter = Part::whole(Rc::new(splitter), inherited.size);

        let mut titles = vec![String::new()];
        let mut cells = vec![0; frame.len()];
        let wrap = facets["facet"].get("columns").unwrap_or(&spec["columns"]);
        let mut columns = wrap.as_u64().map(|count| count.max(1) as usize);
        for channel in FACETS
            .iter()
            .filter_map(|name| splitter.layer.channel(name))
        {
            let categories = Categories::read(&[(&splitter, channel)], context)?;
            if titles.len() * categories.len() > MAX_PLOTS {
                return Err(Unsupported::TooManyPlots("facet"));
            }
            for (cell, datum) in cells.iter_mut().zip(channel.values.values.iter()) {
                *cell = *cell * categories.len() + categories.index_of(datum).unwrap_or(0);
            }
            titles = iproduct!(&titles, categories.labels())
                .map(|(outer, label)| join_titles(outer, &facet_title(channel, label)))
                .collect();
            match channel.name.as_str() {
                "row" => columns = Some(1),
                "column" => columns = Some(categories.len()),
                _ => {}
            }
        }

        let field = format!("facet cell {}", self.next_scope());
        frame.set(Field::new(&field, cells), context)?;
        frame.facets.push(field.clone());
        inherited.frame = Some(frame);
        let views = inner(inherited)?;
        if titles.len() * views.len() > MAX_PLOTS {
            return Err(Unsupported::TooManyPlots("facet"));
        }

        let mut layers = views
            .iter()
            .flat_map(|view| &view.parts)
            .map(|part| &part.layer);
        let is_aggregated = layers.any(|layer| layer.is_aggregated());
        let mut sorts = FACETS.iter().filter_map(|name| facets[name].get("sort"));
        if sorts.any(|sort| sort.is_null() || (is_aggregated && sort.get("field").is_some())) {
            context.note(
                "The facets are sorted as the spec asks, where Vega-Lite may lose that order.",
            );
        }

        let mut all = Vec::new();
        let cells = split(&views, &field, titles.len(), context)?;
        for (index, (mut views, title)) in cells.into_iter().zip(titles).enumerate() {
            for view in &mut views {
                view.title = join_titles(&title, &view.title);
            }
            self.resolve(spec, &[], &mut views);
            append(&mut all, views, index, columns);
        }
        Ok(all)
    }

    /// Gives the `views` of one child of `spec` scales of their own, where those are independent.
    fn resolve(&self, spec: &Value, usually: &[Scaled], views: &mut [View]) {
        let scope = self.next_scope();
        for scaled in Scaled::ALL {
            let mut asked = scaled
                .channels()
                .iter()
                .map(|name| &spec["resolve"]["scale"][name]);
            let is_independent = match asked.find(|resolution| !resolution.is_null()) {
                Some(resolution) => resolution == "independent",
                None => usually.contains(&scaled),
            };
            if is_independent {
                for part in views.iter_mut().flat_map(|view| &mut view.parts) {
                    part.scopes.push((scaled, scope));
                }
            }
        }
    }

    fn next_scope(&self) -> usize {
        self.scopes.replace(self.scopes.get() + 1)
    }
}

/// The `views` again for each cell of a facet, with only that cell's rows.
fn split(views: &[View], field: &str, count: usize, context: &Context) -> Result<Vec<Vec<View>>> {
    let mut cells = vec![Vec::new(); count];
    for view in views {
        let mut parts = vec![Vec::new(); count];
        for part in &view.parts {
            for (cell, part) in parts.iter_mut().zip(part.split(field, count, context)?) {
                cell.push(part);
            }
        }
        for (cell, parts) in cells.iter_mut().zip(parts) {
            cell.push(View {
                title: view.title.clone(),
                starts_row: view.starts_row,
                parts,
            });
        }
    }
    Ok(cells)
}

/// Adds the views of the child at `index`. One that has several rows itself gets them to itself.
fn append(all: &mut Vec<View>, mut views: Vec<View>, index: usize, columns: Option<usize>) {
    let has_rows = views.iter().skip(1).any(|view| view.starts_row);
    if let Some(first) = views.first_mut() {
        first.starts_row = has_rows || columns.is_some_and(|columns| index.is_multiple_of(columns));
    }
    all.append(&mut views);
}

/// A value that is not a name needs its field's to make sense.
fn facet_title(channel: &Channel, label: &str) -> String {
    let is_name = label.starts_with(char::is_alphabetic) && !matches!(label, "true" | "false");
    if is_name {
        label.into()
    } else {
        format!("{} {label}", channel.title())
    }
}

fn join_titles(outer: &str, inner: &str) -> String {
    [outer, inner]
        .into_iter()
        .filter(|title| !title.is_empty())
        .join(" · ")
}

/// A title is a string, a list of lines, or an object with either as its `text` and `subtitle`.
pub(super) fn title(spec: &Value) -> String {
    let title = &spec["title"];
    let main = text_of(title.get("text").unwrap_or(title));
    join_titles(&main, &text_of(&title["subtitle"]))
}

/// Puts a repeat's `fields` in the place of each reference such as `{"repeat": "row"}`.
fn fill_in(json: &mut Value, fields: &Value) {
    if let Some(field) = json["repeat"].as_str().map(|key| &fields[key])
        && !field.is_null()
    {
        *json = field.clone();
        return;
    }
    match json {
        Value::Object(members) => {
            for member in members.values_mut() {
                fill_in(member, fields);
            }
        }
        Value::Array(items) => {
            for item in items {
                fill_in(item, fields);
            }
        }
        _ => {}
    }
}

/// A layer's channel keeps those properties of its parent's that it does not set.
pub(super) fn merge_encodings(parent: &Value, own: &Value) -> Value {
    let mut encoding = parent.as_object().cloned().unwrap_or_default();
    for (name, definition) in own.as_object().into_iter().flatten() {
        let inherited = encoding.get(name).unwrap_or(&Value::Null);
        let definition = if channel::has_data(definition) {
            marks::merged([inherited, definition])
        } else if channel::has_data(&definition["condition"]) {
            let mut definition = definition.clone();
            definition["condition"] = marks::merged([inherited, &definition["condition"]]);
            definition
        } else if definition.is_object()
            && definition.get("value").is_none()
            && definition.get("condition").is_none()
        {
            marks::merged([inherited, definition])
        } else {
            definition.clone()
        };
        encoding.insert(name.clone(), definition);
    }
    encoding.into()
}
