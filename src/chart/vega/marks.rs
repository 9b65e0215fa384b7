//! From a spec's mark to its layers: most make one, and a box plot makes five.

use serde_json::{Value, json};

use super::context::Context;
use super::frame::Frame;
use super::layer::Layer;
use super::{Result, Unsupported, audit, channel, composite};
use crate::chart::figure::Shape;

pub(super) fn layers(
    mark: &Value,
    encoding: &Value,
    config: &Value,
    frame: Frame,
    context: &Context,
) -> Result<Vec<Layer>> {
    let name = mark
        .get("type")
        .unwrap_or(mark)
        .as_str()
        .unwrap_or_default();
    if matches!(name, "boxplot" | "errorbar" | "errorband") {
        let mark = merged([&config[name], mark, &json!({ "type": name })]);
        audit::COMPOSITE_MARK.check(&mark, "the mark", context);
        return composite::layers(&mark, encoding, frame, context);
    }

    let is_range = !encoding["x2"].is_null() || !encoding["y2"].is_null();
    let is_binned = ["x", "y"]
        .iter()
        .any(|axis| channel::is_prebinned(&encoding[axis]));
    let shape = match name {
        "bar" => Shape::Bar,
        "rect" => Shape::Rect,
        "area" => Shape::Area,
        "arc" => Shape::Arc,
        "line" if is_range && !is_binned => Shape::Rule,
        "line" | "trail" => Shape::Line,
        "point" | "circle" | "square" => Shape::Point,
        "tick" => Shape::Tick,
        "rule" => Shape::Rule,
        "text" => Shape::Text,
        "geoshape" => return Err(Unsupported::Map),
        "" => return Err(Unsupported::NoMark),
        other => return Err(Unsupported::Mark(other.into())),
    };
    let mark = with_defaults(name, mark, config);
    audit::MARK.check(&mark, "the mark", context);
    let mut encoding = match config.get("numberFormatType") {
        None => with_number_format(encoding, &config["numberFormat"]),
        Some(_) => encoding.clone(),
    };
    if !mark["size"].is_null() && !mark["timeUnitBandPosition"].is_null() {
        context.note_ignored("the mark", "size");
    }
    if !shape.is_filled() && shape != Shape::Rule {
        drop_ranges(&mut encoding, context);
    }
    let layer = Layer::read(shape, mark, encoding, frame, context)?;
    let overlays = overlays(&layer, context)?;
    Ok([layer].into_iter().chain(overlays).collect())
}

/// The members of all the objects, of which the later win.
pub(super) fn merged<'a>(objects: impl IntoIterator<Item = &'a Value>) -> Value {
    let members = objects.into_iter().filter_map(Value::as_object).flatten();
    members
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect()
}

fn with_defaults(name: &str, mark: &Value, config: &Value) -> Value {
    let styles = match &mark["style"] {
        Value::Array(styles) => styles,
        only => std::slice::from_ref(only),
    };
    let styles = [name]
        .into_iter()
        .chain(styles.iter().filter_map(Value::as_str));
    let defaults = [&config["mark"], &config[name]]
        .into_iter()
        .chain(styles.map(|style| &config["style"][style]));
    merged(defaults.chain([mark, &json!({ "type": name })]))
}

/// A mark that cannot stretch has no use for a far end, unless that is the end of its bin.
fn drop_ranges(encoding: &mut Value, context: &Context) {
    for (near, far) in [("x", "x2"), ("y", "y2")] {
        if !channel::is_prebinned(&encoding[near]) && !encoding[far].is_null() {
            context.note_ignored("the encoding", far);
            encoding[far] = Value::Null;
        }
    }
}

fn with_number_format(encoding: &Value, format: &Value) -> Value {
    let mut encoding = encoding.clone();
    for (_, definition) in encoding.as_object_mut().into_iter().flatten() {
        let is_amount = definition["type"] == "quantitative" || definition["aggregate"].is_string();
        let is_share = definition["stack"] == "normalize";
        if format.is_string() && is_amount && !is_share && definition["format"].is_null() {
            definition["format"] = format.clone();
        }
    }
    encoding
}

/// The line along an area, and the points on a line or an area.
fn overlays(layer: &Layer, context: &Context) -> Result<Vec<Layer>> {
    let is_wanted = |key: &str| layer.mark[key] == true || layer.mark[key].is_object();
    let has_symbols = !layer.encoding["shape"].is_null() && layer.mark.get("point").is_none();
    let mut encoding = layer.encoding.clone();
    if let Some(members) = encoding.as_object_mut() {
        members.retain(|name, _| !matches!(name.as_str(), "x2" | "y2"));
    }
    if let Some(stack) = &layer.stack
        && encoding[stack.axis]["stack"].is_null()
    {
        encoding[stack.axis]["stack"] = true.into();
    }

    let mut overlays = Vec::new();
    for (shape, key, is_drawn) in [
        (
            Shape::Line,
            "line",
            layer.shape == Shape::Area && is_wanted("line"),
        ),
        (
            Shape::Point,
            "point",
            layer.shape.is_path() && (is_wanted("point") || has_symbols),
        ),
    ] {
        if !is_drawn {
            continue;
        }
        audit::MARK.check(&layer.mark[key], "the mark", context);
        let mut inherited = json!({ "filled": true, "opacity": 1 });
        for property in ["color", "interpolate", "orient"] {
            inherited[property] = layer.mark[property].clone();
        }
        let mark = merged([&inherited, &layer.mark[key]]);
        overlays.push(Layer::read(
            shape,
            mark,
            encoding.clone(),
            layer.source.clone(),
            context,
        )?);
    }
    Ok(overlays)
}
