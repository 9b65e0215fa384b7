//! One encoding channel that takes its values from the data.

use std::rc::Rc;

use serde_json::Value;

use super::aggregate::{self, Aggregate};
use super::bin::{Bins, DEFAULT_MAX_BINS};
use super::context::Context;
use super::datum::Datum;
use super::format::{self, NumberFormat};
use super::frame::{Field, Frame, field_name};
use super::time::{self, TimeUnit};
use super::{Result, Unsupported, label, text_of};
use crate::chart::rounded_label;
use crate::table::{Unit, denoised};

/// How many bins a colour, a size or a facet gets, unless the spec says.
const MAX_LEGEND_BINS: f64 = 6.0;
/// A format that keeps fewer digits than this is followed by the exact value in a readout.
const TELLING_DIGITS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Discrete,
    Quantitative,
    Temporal,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Discrete => "nominal",
            Self::Quantitative => "quantitative",
            Self::Temporal => "temporal",
        }
    }
}

/// How the rows of a group become one value.
#[derive(Clone)]
pub(super) enum Reduction {
    Aggregate(Aggregate),
    /// The value in the row where another field is greatest, or least.
    AtExtreme {
        of: Rc<Field>,
        is_greatest: bool,
    },
}

#[derive(Clone)]
pub(super) struct Channel {
    pub name: String,
    pub definition: Rc<Value>,
    pub kind: Kind,
    pub reduction: Option<Reduction>,
    pub bins: Option<Bins>,
    pub unit: Option<TimeUnit>,
    /// It has no type in the spec, and is continuous only because its values are.
    pub is_guessed: bool,
    /// A value for each row of the data, binned but not yet aggregated.
    pub source: Field,
    /// A value for each mark, under the name that Vega gives it, such as `sum_sales`.
    pub values: Field,
    /// Where each mark's bin ends.
    pub ends: Option<Field>,
    number_format: Option<NumberFormat>,
}

/// Whether a channel's definition has values that go through a scale.
pub(super) fn has_data(definition: &Value) -> bool {
    ["field", "aggregate", "datum"]
        .iter()
        .any(|key| !definition[key].is_null())
}

/// Whether a channel's data holds the starts of bins already.
pub(super) fn is_prebinned(definition: &Value) -> bool {
    definition["bin"] == "binned" || definition["bin"]["binned"] == true
}

impl Channel {
    pub fn read(name: &str, definition: &Value, frame: &Frame, context: &Context) -> Result<Self> {
        if !definition["impute"].is_null() {
            return Err(Unsupported::Imputation);
        }
        let reduction = reduction(&definition["aggregate"], frame, context)?;
        let source = match (&definition["field"], &reduction) {
            (_, Some(Reduction::Aggregate(Aggregate::Count))) => constant("", &Datum::Null, frame),
            (Value::String(path), _) => frame.field(path, context)?,
            (Value::Null, Some(Reduction::Aggregate(aggregate))) => {
                return Err(Unsupported::AggregateWithoutField(aggregate.name()));
            }
            (Value::Null, _) => constant("", &Datum::of_literal(&definition["datum"]), frame),
            (other, _) => return Err(Unsupported::MissingField(other.to_string())),
        };
        context.spend_bytes(frame.len() * size_of::<Datum>())?;
        let mut channel = Self {
            name: name.into(),
            definition: Rc::new(definition.clone()),
            kind: kind(name, definition)?,
            reduction,
            bins: None,
            unit: None,
            is_guessed: false,
            values: source.clone(),
            source,
            ends: None,
            number_format: None,
        };
        channel.convert(context)?;
        channel.read_format(context);
        Ok(channel)
    }

    /// Reads the source's values as its type, bins and time unit ask.
    pub fn convert(&mut self, context: &Context) -> Result<()> {
        let bin = &self.definition["bin"];
        let mut key = self.source.name.clone();
        if !self.definition["timeUnit"].is_null() {
            let unit = TimeUnit::read(&self.definition["timeUnit"])?;
            self.source = unit.apply(&self.source, context)?;
            if !unit.is_binned {
                key = format!("{}_{key}", unit.name);
            }
            self.unit = Some(unit);
        } else if (bin == true || bin.is_object()) && !self.is_prebinned() {
            let max_bins = match self.name.as_str() {
                "x" | "y" | "theta" | "text" | "tooltip" | "detail" | "order" => DEFAULT_MAX_BINS,
                _ => MAX_LEGEND_BINS,
            };
            if self.kind == Kind::Temporal || self.reduction.is_some() {
                return Err(Unsupported::Binning(format!("of {key}")));
            }
            let bins = Bins::over(&self.source, bin, max_bins, context)?;
            let [starts, ends] = bins.apply(&self.source);
            key = format!("bin_{}_{key}", bins.step);
            self.source = starts;
            self.ends = Some(ends);
            self.bins = Some(bins);
        } else if !self.aggregate().is_some_and(Aggregate::is_count) {
            match self.kind {
                Kind::Temporal => self.source = time::moments(&self.source, context)?,
                Kind::Quantitative if self.has_scale() => {
                    self.source = aggregate::numbers(&self.source)?;
                }
                _ => {}
            }
        }
        let key = match &self.reduction {
            Some(Reduction::Aggregate(Aggregate::Count)) => "__count".into(),
            Some(Reduction::Aggregate(aggregate)) => format!("{}_{key}", aggregate.name()),
            Some(Reduction::AtExtreme { of, .. }) => format!("{key}_at_{}", of.name),
            None => key,
        };
        self.values = self.source.clone().named(&key);
        Ok(())
    }

    fn has_scale(&self) -> bool {
        !matches!(self.name.as_str(), "tooltip" | "text" | "order" | "detail")
    }

    fn read_format(&mut self, context: &Context) {
        let Some(pattern) = self.format() else {
            return;
        };
        let is_known = if self.is_time() {
            format::moment(0.0, pattern).is_some()
        } else {
            self.number_format = NumberFormat::parse(pattern).map(NumberFormat::trimmed);
            self.number_format.is_some()
        };
        let custom_type = self.guide("formatType").as_str();
        if custom_type.is_some_and(|name| !matches!(name, "number" | "time" | "utc")) {
            self.number_format = None;
            context.note_ignored(&self.place(), "formatType");
        } else if !is_known && self.name != "tooltip" {
            context.note_ignored(&self.place(), "format");
        }
    }

    /// Reduces the values to one for each of the `groups` of rows.
    pub fn reduce(&mut self, groups: &[Vec<usize>], context: &Context) -> Result<()> {
        let firsts: Vec<usize> = groups.iter().map(|rows| rows[0]).collect();
        let reduced = match &self.reduction {
            None => self.values.select(&firsts),
            Some(Reduction::Aggregate(aggregate)) => {
                aggregate.of_groups(Some(&self.source), groups, context)?
            }
            Some(Reduction::AtExtreme { of, is_greatest }) => {
                self.values.with_values(groups.iter().map(|rows| {
                    let row = aggregate::extreme_row(of, rows, *is_greatest);
                    row.map_or(Datum::Null, |row| self.source.values[row].clone())
                }))
            }
        };
        self.values = reduced.named(&self.values.name);
        self.ends = self.ends.as_ref().map(|ends| ends.select(&firsts));
        Ok(())
    }

    /// How a note names it.
    pub fn place(&self) -> String {
        format!("the {} channel", self.name)
    }

    pub fn aggregate(&self) -> Option<Aggregate> {
        match self.reduction {
            Some(Reduction::Aggregate(aggregate)) => Some(aggregate),
            _ => None,
        }
    }

    /// Whether it is one constant, given as a `datum`.
    pub fn is_constant(&self) -> bool {
        self.values.name.is_empty()
    }

    pub fn is_prebinned(&self) -> bool {
        is_prebinned(&self.definition)
    }

    pub fn is_binned(&self) -> bool {
        self.bins.is_some() || self.is_prebinned()
    }

    pub fn is_measure(&self) -> bool {
        self.kind == Kind::Quantitative && !self.is_binned()
    }

    /// Whether its values are categories, bins or periods.
    pub fn is_banded(&self) -> bool {
        self.kind == Kind::Discrete || self.is_binned() || self.unit.is_some()
    }

    pub fn is_time(&self) -> bool {
        self.kind == Kind::Temporal || self.unit.is_some() || self.guide("formatType") == "time"
    }

    /// Whether it tells marks apart in no other way than `other` does.
    pub fn repeats(&self, other: &Self) -> bool {
        !self.is_constant() && self.values.name == other.values.name
    }

    /// Where a mark's bin or period ends.
    pub fn end(&self, row: usize) -> Option<f64> {
        match (&self.ends, &self.unit) {
            (Some(ends), _) => ends.values[row].finite(),
            (None, Some(unit)) => unit.end(self.values.values[row].finite()?),
            (None, None) => None,
        }
    }

    /// A property of its axis, legend or header, or else its own.
    pub fn guide(&self, key: &str) -> &Value {
        let guides = ["axis", "legend", "header"].map(|guide| &self.definition[guide]);
        let found = guides.into_iter().find_map(|guide| guide.get(key));
        found.unwrap_or(&self.definition[key])
    }

    pub fn format(&self) -> Option<&str> {
        self.guide("format")
            .as_str()
            .filter(|format| !format.is_empty())
    }

    pub fn number_format(&self) -> Option<NumberFormat> {
        self.number_format
    }

    pub fn given_title(&self) -> Option<String> {
        let titles = [self.guide("title"), &self.definition["title"]];
        titles
            .into_iter()
            .map(text_of)
            .find(|title| !title.is_empty())
    }

    pub fn title(&self) -> String {
        let field = self.definition["field"].as_str().unwrap_or_default();
        let field = label(&field_name(field));
        self.given_title().unwrap_or_else(|| match &self.reduction {
            Some(Reduction::Aggregate(Aggregate::Count)) => "count".into(),
            Some(Reduction::Aggregate(aggregate)) => format!("{} of {field}", aggregate.name()),
            Some(Reduction::AtExtreme { of, is_greatest }) => {
                let extreme = if *is_greatest { "max" } else { "min" };
                format!("{field} for {extreme} {}", label(&of.name))
            }
            None => field,
        })
    }

    /// One of its values as the name of a category, a bin or a moment.
    pub fn name_of(&self, datum: &Datum) -> String {
        if let (Some(bins), Some(start)) = (self.bins, datum.finite()) {
            let has_unit = self
                .values
                .column
                .as_ref()
                .is_some_and(|column| column.unit() != Unit::Plain);
            let [start, end] = [start, start + bins.step].map(|edge| match self.number_format {
                Some(format) => format.apply(edge),
                None if has_unit => self.values.amount_of(&edge.into()),
                None => denoised(edge),
            });
            return format!("{start} to {end}");
        }
        // A continuous axis may leave the year out of its labels, but a readout must not.
        let is_named_by_format = self.kind == Kind::Discrete || self.name == "text";
        let formatted = match (self.number_format, self.format()) {
            _ if datum.is_null() => None,
            (Some(format), _) if !datum.is_moment() => {
                datum.quantity().map(|number| format.apply(number))
            }
            (_, Some(pattern)) if self.is_time() && is_named_by_format => datum
                .instant()
                .and_then(|moment| format::moment(moment, pattern)),
            _ => None,
        };
        formatted.map_or_else(|| self.unformatted(datum), |written| label(&written))
    }

    /// The name of a value, whatever format the spec asks for.
    pub fn unformatted(&self, datum: &Datum) -> String {
        let period = self.unit.as_ref().zip(datum.instant());
        let name = period.and_then(|(unit, start)| format::moment(start, &unit.pattern()));
        name.unwrap_or_else(|| self.values.name_of(datum))
    }

    /// One of its values as it is written beside a mark.
    pub fn label_of(&self, datum: &Datum) -> String {
        match (self.number_format, datum.finite()) {
            _ if self.kind != Kind::Quantitative && self.bins.is_none() => self.name_of(datum),
            // An axis's format such as `%` leaves the precision to its round ticks.
            (Some(format), Some(number)) if self.name != "text" && !format.has_precision() => {
                rounded_label(&format.apply(number))
            }
            (Some(format), Some(number)) => format.apply(number),
            _ => rounded_label(&self.values.amount_of(datum)),
        }
    }

    /// One of its values as the cursor reads it.
    pub fn exact(&self, datum: &Datum) -> String {
        if !self.is_measure() {
            return self.name_of(datum);
        }
        let exact = self.values.amount_of(datum);
        if self.number_format.is_none() || datum.is_missing() {
            return exact;
        }
        let formatted = self.label_of(datum);
        let digits = |text: &str| text.replace(|next: char| !next.is_ascii_digit(), "");
        let (kept, all) = (digits(&formatted), digits(&exact));
        if kept.len() >= TELLING_DIGITS || kept.trim_matches('0') == all.trim_matches('0') {
            formatted
        } else {
            format!("{formatted} ({exact})")
        }
    }
}

fn constant(name: &str, datum: &Datum, frame: &Frame) -> Field {
    Field::new(name, std::iter::repeat_n(datum.clone(), frame.len()))
}

fn reduction(aggregate: &Value, frame: &Frame, context: &Context) -> Result<Option<Reduction>> {
    for (key, is_greatest) in [("argmax", true), ("argmin", false)] {
        if let Some(path) = aggregate[key].as_str() {
            let of = frame.field(path, context)?.into();
            return Ok(Some(Reduction::AtExtreme { of, is_greatest }));
        }
    }
    if aggregate.is_null() {
        return Ok(None);
    }
    Ok(Some(Reduction::Aggregate(Aggregate::read(aggregate)?)))
}

/// A channel's type, which Vega-Lite takes from its other properties where it has none.
fn kind(name: &str, definition: &Value) -> Result<Kind> {
    let scale = definition["scale"]["type"].as_str().unwrap_or_default();
    let is_always_discrete = matches!(name, "row" | "column" | "facet" | "shape" | "strokeDash");
    if is_always_discrete || matches!(scale, "band" | "point" | "ordinal") {
        return Ok(Kind::Discrete);
    }
    let datum = &definition["datum"];
    let bin = &definition["bin"];
    let is_counted = Aggregate::read(&definition["aggregate"]).is_ok_and(Aggregate::is_count);
    let given = definition["type"].as_str().map(str::to_lowercase);
    Ok(match given.as_deref() {
        _ if is_counted => Kind::Quantitative,
        Some("nominal" | "ordinal" | "n" | "o") => Kind::Discrete,
        Some("quantitative" | "q") => Kind::Quantitative,
        Some("temporal" | "t") => Kind::Temporal,
        Some("geojson") => return Err(Unsupported::Map),
        Some(other) => return Err(Unsupported::Type(format!("“{other}”"))),
        None if definition["sort"].is_array() => Kind::Discrete,
        None if !definition["timeUnit"].is_null() || datum.is_object() => Kind::Temporal,
        None if matches!(scale, "time" | "utc") => Kind::Temporal,
        None if definition["aggregate"].is_string() || datum.is_number() => Kind::Quantitative,
        None if !scale.is_empty() || !(bin.is_null() || bin == false) => Kind::Quantitative,
        None => Kind::Discrete,
    })
}
