//! The transforms of a spec. One that is unknown, or has an unknown option, refuses the chart.

mod reshape;
pub(super) mod stack;
mod summarise;
mod window;

use itertools::Itertools;
use serde_json::Value;

use super::bin::{Bins, DEFAULT_MAX_BINS};
use super::context::Context;
use super::data::Sources;
use super::datum::Datum;
use super::expression::Expression;
use super::frame::{Field, Frame};
use super::time::TimeUnit;
use super::{Result, Unsupported, predicate};

/// One transform of a spec, and what it may draw on.
#[derive(Clone, Copy)]
struct Step<'a> {
    options: &'a Value,
    sources: &'a Sources,
    context: &'a Context,
}

type Apply = fn(Step<'_>, Frame) -> Result<Frame>;

/// Each transform's key, its options, and what it does.
const TRANSFORMS: [(&str, &[&str], Apply); 13] = [
    ("filter", &[], filter),
    ("calculate", &["as"], calculate),
    ("bin", &["field", "as"], bin),
    ("timeUnit", &["field", "as"], time_unit),
    ("aggregate", &["groupby"], summarise::aggregate),
    ("joinaggregate", &["groupby"], summarise::join_aggregate),
    (
        "pivot",
        &["value", "groupby", "limit", "op"],
        summarise::pivot,
    ),
    (
        "regression",
        &["on", "groupby", "method", "as"],
        summarise::regression,
    ),
    (
        "window",
        &["groupby", "sort", "frame", "ignorePeers"],
        window::apply,
    ),
    ("stack", &["groupby", "sort", "offset", "as"], stack::apply),
    ("fold", &["as"], reshape::fold),
    ("flatten", &["as"], reshape::flatten),
    ("lookup", &["from", "as", "default"], reshape::lookup),
];

pub(super) fn apply(
    options: &Value,
    frame: Frame,
    sources: &Sources,
    context: &Context,
) -> Result<Frame> {
    let keys = || {
        options
            .as_object()
            .into_iter()
            .flat_map(|options| options.keys())
    };
    let Some((name, known, apply)) = TRANSFORMS
        .into_iter()
        .find(|(name, ..)| options.get(name).is_some())
    else {
        let is_option = |key: &str| TRANSFORMS.iter().any(|(_, known, _)| known.contains(&key));
        let name = keys().find(|key| !is_option(key)).cloned();
        return Err(Unsupported::Transform(name.unwrap_or_default()));
    };
    if let Some(unknown) = keys().find(|key| *key != name && !known.contains(&key.as_str())) {
        return Err(Unsupported::TransformOption(name, unknown.clone()));
    }
    let step = Step {
        options,
        sources,
        context,
    };
    apply(step, frame)
}

impl<'a> Step<'a> {
    /// An option that must be there, and be text.
    fn word(self, key: &str) -> Result<&'a str> {
        let word = self.options[key].as_str();
        word.ok_or_else(|| Unsupported::Incomplete(key.into()))
    }

    fn field(self, key: &str, frame: &Frame) -> Result<Field> {
        frame.field(self.word(key)?, self.context)
    }

    fn keys(self, frame: &Frame) -> Result<Vec<Field>> {
        let groupby = &self.options["groupby"];
        if !groupby.is_null() && !groupby.is_array() {
            return Err(Unsupported::Incomplete("groupby".into()));
        }
        frame.fields(groupby, self.context)
    }

    /// The names of a range's start and end, of which `as` may give only the first.
    fn range_names(self) -> Result<[String; 2]> {
        let names = &self.options["as"];
        let start = names[0].as_str().map_or_else(|| self.word("as"), Ok)?;
        let end = names[1].as_str().map(str::to_owned);
        Ok([start.into(), end.unwrap_or_else(|| format!("{start}_end"))])
    }
}

fn filter(step: Step<'_>, frame: Frame) -> Result<Frame> {
    let passes = predicate::test(&step.options["filter"], &frame, step.context)?;
    let rows = passes.iter().positions(|passes| *passes).collect_vec();
    frame.select(&rows, step.context)
}

fn calculate(step: Step<'_>, mut frame: Frame) -> Result<Frame> {
    let expression = Expression::parse(step.word("calculate")?, step.context)?;
    let field = expression.evaluate(&frame, step.context)?;
    frame.set(field.named(step.word("as")?), step.context)?;
    Ok(frame)
}

fn bin(step: Step<'_>, mut frame: Frame) -> Result<Frame> {
    let field = step.field("field", &frame)?;
    let bins = Bins::over(&field, &step.options["bin"], DEFAULT_MAX_BINS, step.context)?;
    for (edges, name) in bins.apply(&field).into_iter().zip(step.range_names()?) {
        frame.set(edges.named(&name), step.context)?;
    }
    Ok(frame)
}

fn time_unit(step: Step<'_>, mut frame: Frame) -> Result<Frame> {
    let unit = TimeUnit::read(&step.options["timeUnit"])?;
    let starts = unit.apply(&step.field("field", &frame)?, step.context)?;
    let ends = starts.values.iter().map(|start| {
        let end = start.finite().and_then(|start| unit.end(start));
        end.map_or(Datum::Null, Datum::Moment)
    });
    let [start_name, end_name] = step.range_names()?;
    frame.set(Field::new(&end_name, ends), step.context)?;
    frame.set(starts.named(&start_name), step.context)?;
    Ok(frame)
}
