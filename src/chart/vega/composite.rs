//! Box plots, error bars and error bands, as layers of plain marks over their statistics.

use itertools::Itertools;
use serde_json::{Value, json};

use super::aggregate::Aggregate;
use super::channel::Channel;
use super::context::Context;
use super::datum::Datum;
use super::frame::{Field, Frame, Precision};
use super::layer::{self, Layer};
use super::marks::merged;
use super::{Result, Unsupported};
use crate::chart::figure::Shape;

/// How many times the box's length a whisker may reach, unless the spec says.
const TUKEY_REACH: f64 = 1.5;

struct Composite<'a> {
    mark: &'a Value,
    /// Every channel but those of the measure.
    encoding: Value,
    measure: Channel,
    frame: Frame,
    groups: Vec<Vec<usize>>,
    context: &'a Context,
}

pub(super) fn layers(
    mark: &Value,
    encoding: &Value,
    frame: Frame,
    context: &Context,
) -> Result<Vec<Layer>> {
    let axis = measured_axis(mark, encoding)?;
    let mut definition = encoding[axis].clone();
    if definition["aggregate"] == mark["type"] {
        definition["aggregate"] = Value::Null;
    } else if !definition["aggregate"].is_null() {
        return Err(Unsupported::Aggregate(definition["aggregate"].to_string()));
    }
    let measure = Channel::read(axis, &definition, &frame, context)?;

    let mut others = encoding.clone();
    let range = ["2", "Error", "Error2"].map(|suffix| format!("{axis}{suffix}"));
    if let Some(members) = others.as_object_mut() {
        let is_of_outliers = |name: &str| name == "tooltip" && mark["type"] == "boxplot";
        members.retain(|name, _| name != axis && !is_of_outliers(name) && !range.contains(name));
    }
    let keys = layer::channels(&others, &frame, context)?
        .into_iter()
        .filter(|channel| channel.reduction.is_none())
        .map(|channel| channel.values)
        .collect_vec();
    let mut composite = Composite {
        mark,
        encoding: others,
        measure,
        groups: frame.groups(&keys, context)?,
        frame,
        context,
    };
    if mark["type"] == "boxplot" {
        return composite.box_plot();
    }
    let given = range.map(|name| encoding[name]["field"].as_str());
    match given {
        [None, None, _] => composite.estimate_range()?,
        _ => composite.take_range(given)?,
    }
    composite.error_marks()
}

fn measured_axis(mark: &Value, encoding: &Value) -> Result<&'static str> {
    let is_continuous = |axis: &str| {
        let channel = &encoding[axis];
        let is_measure = channel["type"] == "quantitative" && channel["bin"].is_null();
        is_measure || channel["aggregate"] == mark["type"]
    };
    let has_range = |axis: &str| {
        let mut names = ["2", "Error"].into_iter();
        names.any(|suffix| !encoding[format!("{axis}{suffix}")].is_null())
    };
    match (is_continuous("x"), is_continuous("y")) {
        (true, true) if has_range("x") || mark["orient"] == "horizontal" => Ok("x"),
        (_, true) => Ok("y"),
        (true, false) => Ok("x"),
        (false, false) => Err(Unsupported::NoQuantitativeAxis),
    }
}

impl Composite<'_> {
    fn statistic(&self, aggregate: Aggregate) -> Result<Vec<f64>> {
        let field = aggregate.of_groups(Some(&self.measure.source), &self.groups, self.context)?;
        Ok(field.values.iter().map(Datum::number).collect())
    }

    /// Gives every row its group's value, as the field `name`.
    fn set(&mut self, name: &str, of_groups: &[f64]) -> Result<()> {
        let mut values = vec![Datum::Null; self.frame.len()];
        for (rows, &value) in self.groups.iter().zip(of_groups) {
            for &row in rows {
                values[row] = value.into();
            }
        }
        let field = Field {
            precision: Precision::Endless,
            ..self.measure.source.with_values(values)
        };
        self.frame.set(field.named(name), self.context)
    }

    /// A layer with one mark for each group, at one field or from one to another.
    fn layer(
        &self,
        shape: Shape,
        role: &'static str,
        fields: &[&str],
        mark: Value,
    ) -> Result<Layer> {
        let mut encoding = self.encoding.clone();
        for (field, suffix) in fields.iter().zip(["", "2"]) {
            let own = json!({
                "field": field,
                "aggregate": "min",
                "type": "quantitative",
                "title": self.measure.title(),
                "stack": null,
            });
            encoding[self.measure.name.clone() + suffix] =
                merged([&*self.measure.definition, &own]);
        }
        // The lines of a box plot are told apart by their box.
        if self.mark["type"] == "boxplot"
            && shape != Shape::Bar
            && let Some(members) = encoding.as_object_mut()
        {
            let keys = ["color", "size", "detail"].map(|name| members.shift_remove(name));
            members.insert("detail".into(), keys.into_iter().flatten().collect());
        }
        let mut layer = Layer::read(shape, mark, encoding, self.frame.clone(), self.context)?;
        layer.role = role;
        Ok(layer)
    }

    fn is_wanted(&self, part: &str) -> bool {
        self.mark[part] == true || self.mark[part].is_object()
    }

    fn box_plot(mut self) -> Result<Vec<Layer>> {
        let reach = match &self.mark["extent"] {
            Value::Null => TUKEY_REACH,
            extent if extent == "min-max" => f64::INFINITY,
            extent => extent
                .as_f64()
                .ok_or_else(|| Unsupported::Extent(extent.to_string()))?,
        };
        let firsts = self.statistic(Aggregate::Q1)?;
        let thirds = self.statistic(Aggregate::Q3)?;
        let (mut lows, mut highs, mut outliers) = (Vec::new(), Vec::new(), Vec::new());
        for ((rows, first), third) in self.groups.iter().zip(&firsts).zip(&thirds) {
            let margin = reach * (third - first);
            let (mut low, mut high) = (f64::NAN, f64::NAN);
            for &row in rows {
                match self.measure.source.values[row].finite() {
                    Some(value) if value < first - margin || value > third + margin => {
                        outliers.push(row)
                    }
                    Some(value) => {
                        low = low.min(value);
                        high = high.max(value);
                    }
                    None => {}
                }
            }
            lows.push(low);
            highs.push(high);
        }
        self.set("box low", &lows)?;
        self.set("box q1", &firsts)?;
        self.set("box median", &self.statistic(Aggregate::Median)?)?;
        self.set("box q3", &thirds)?;
        self.set("box high", &highs)?;

        let ink = json!({ "color": "#333" });
        let colour = json!({ "color": self.mark["color"] });
        let mut layers = Vec::new();
        if self.mark["outliers"] != false {
            let mut encoding = self.encoding.clone();
            encoding[&self.measure.name] = (*self.measure.definition).clone();
            let frame = self.frame.select(&outliers, self.context)?;
            let mut layer =
                Layer::read(Shape::Point, colour.clone(), encoding, frame, self.context)?;
            layer.role = "outlier";
            layers.push(layer);
        }
        layers.push(self.layer(Shape::Rule, "low", &["box low", "box q1"], ink.clone())?);
        layers.push(self.layer(Shape::Rule, "high", &["box q3", "box high"], ink.clone())?);
        if self.is_wanted("ticks") {
            layers.push(self.layer(Shape::Tick, "lowest", &["box low"], ink.clone())?);
            layers.push(self.layer(Shape::Tick, "highest", &["box high"], ink.clone())?);
        }
        layers.push(self.layer(Shape::Bar, "middle half", &["box q1", "box q3"], colour)?);
        layers.push(self.layer(Shape::Tick, "median", &["box median"], ink)?);
        Ok(layers)
    }

    /// The range of each group, from its rows.
    fn estimate_range(&mut self) -> Result<()> {
        let is_about_median = self.mark["center"] == "median";
        let usual = if is_about_median { "iqr" } else { "stderr" };
        let (lows, highs) = match self.mark["extent"].as_str().unwrap_or(usual) {
            "iqr" => (
                self.statistic(Aggregate::Q1)?,
                self.statistic(Aggregate::Q3)?,
            ),
            "ci" => (
                self.statistic(Aggregate::ConfidenceLow)?,
                self.statistic(Aggregate::ConfidenceHigh)?,
            ),
            spread @ ("stderr" | "stdev") => {
                let centre = if is_about_median {
                    Aggregate::Median
                } else {
                    Aggregate::Mean
                };
                let spreads = self.statistic(Aggregate::read(&spread.into())?)?;
                let pairs = self.statistic(centre)?.into_iter().zip(spreads);
                pairs
                    .map(|(centre, spread)| (centre - spread, centre + spread))
                    .unzip()
            }
            other => return Err(Unsupported::Extent(format!("“{other}”"))),
        };
        self.set("range low", &lows)?;
        self.set("range high", &highs)
    }

    /// The range of each row, from the field of its far end, or those of its errors.
    fn take_range(&mut self, paths: [Option<&str>; 3]) -> Result<()> {
        let mut fields = Vec::new();
        for path in paths {
            fields.push(
                path.map(|path| self.frame.field(path, self.context))
                    .transpose()?,
            );
        }
        let (mut lows, mut highs) = (Vec::new(), Vec::new());
        for row in 0..self.frame.len() {
            let number = |field: &Field| field.values[row].finite().unwrap_or(f64::NAN);
            let [far, above, below] = [0, 1, 2].map(|index| fields[index].as_ref().map(number));
            let value = number(&self.measure.source);
            let above = above.unwrap_or(0.0);
            lows.push(value + below.unwrap_or(-above));
            highs.push(far.unwrap_or(value + above));
        }
        self.groups = (0..self.frame.len()).map(|row| vec![row]).collect();
        self.set("range low", &lows)?;
        self.set("range high", &highs)?;
        // Rows that share every other channel are still marks of their own.
        if self.mark["type"] == "errorbar" {
            self.frame
                .set(Field::new("range row", 0..self.frame.len()), self.context)?;
            self.encoding["tooltip"] = json!({ "field": "range row" });
        }
        Ok(())
    }

    fn error_marks(self) -> Result<Vec<Layer>> {
        const ENDS: [&str; 2] = ["range low", "range high"];

        let mut mark =
            json!({ "color": self.mark["color"], "interpolate": self.mark["interpolate"] });
        let mut layers = Vec::new();
        if self.mark["type"] == "errorbar" {
            if self.is_wanted("ticks") {
                layers.push(self.layer(Shape::Tick, "from", &ENDS[..1], mark.clone())?);
                layers.push(self.layer(Shape::Tick, "to", &ENDS[1..], mark.clone())?);
            }
            layers.push(self.layer(Shape::Rule, "range", &ENDS, mark)?);
            return Ok(layers);
        }
        let has_base = !self.encoding["x"].is_null() || !self.encoding["y"].is_null();
        let (band, border) = if has_base {
            (Shape::Area, Shape::Line)
        } else {
            (Shape::Rect, Shape::Rule)
        };
        mark["opacity"] = 0.3.into();
        layers.push(self.layer(band, "range", &ENDS, mark.clone())?);
        if self.is_wanted("borders") {
            layers.push(self.layer(border, "from", &ENDS[..1], mark.clone())?);
            layers.push(self.layer(border, "to", &ENDS[1..], mark)?);
        }
        Ok(layers)
    }
}
