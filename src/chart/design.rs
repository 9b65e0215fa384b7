//! A chart of the user's own, as the choices that make it. It names its columns, so that it can be
//! drawn again from whatever the table has become.

use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Chart;
use super::from_table::field_of;
use crate::table::step::{Aggregate, ColumnName, Stage};
use crate::table::{Column, Kind, Spread, Table, Unit};
use crate::text;

/// A row takes a few hundred bytes while it is being charted, even if the chart comes to a few bars.
const MAX_ROWS: usize = 1_000_000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum OwnChart {
    /// Made with one key from these columns, with everything else left to askgrid.
    Quick {
        base: ColumnName,
        value: Option<ColumnName>,
        series: Option<ColumnName>,
    },
    Designed(Design),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Design {
    pub kind: ChartKind,
    /// The column along the axis of labels.
    pub base: ColumnName,
    /// With none the rows are counted, and with several each is a series.
    pub values: Vec<ColumnName>,
    /// How the values of rows with the same label are combined, if not as suits the column.
    pub aggregate: Option<Aggregate>,
    pub series: Option<ColumnName>,
    pub order: Order,
    pub stacking: Stacking,
    /// If it is empty, the chart is named by its columns.
    pub title: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ChartKind {
    #[default]
    Bars,
    Columns,
    Line,
    Area,
    Points,
    Heatmap,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Order {
    #[default]
    Table,
    Label,
    LargestFirst,
    SmallestFirst,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stacking {
    #[default]
    Stacked,
    SideBySide,
    Shares,
}

impl OwnChart {
    /// Why no chart can be drawn of a stage, if none can.
    pub fn refusal(stage: &Stage) -> Option<String> {
        (stage.view.data_height() > MAX_ROWS).then(|| {
            let limit = text::count(MAX_ROWS, "row");
            format!(
                "That is over the limit of {limit} for a chart. Filter or group the rows first."
            )
        })
    }

    pub fn draw(&self, stage: &Stage) -> Chart {
        if let Some(refusal) = Self::refusal(stage) {
            return Chart {
                plots: Err(refusal),
                ..Chart::read(json!({}).into(), None)
            };
        }
        let design = match self {
            Self::Designed(design) => design.renamed(stage),
            Self::Quick {
                base,
                value,
                series,
            } => Design {
                base: stage.current_name(base),
                values: value.iter().map(|name| stage.current_name(name)).collect(),
                series: series.as_deref().map(|name| stage.current_name(name)),
                ..Design::default()
            },
        };
        let table = Arc::new(stage.extract(design.columns()));
        let index = |name: &ColumnName| table.names().position(|known| known == name);
        // Where a column is missing, the reader of the spec names it.
        if matches!(self, Self::Quick { .. }) && design.columns().all(|name| index(name).is_some())
        {
            let value = design.values.first().and_then(index);
            let series = design.series.as_ref().and_then(index);
            return Chart::of(table.clone(), 0, value, series, &stage.conditions);
        }
        let spec = Writer::new(&design, &table).spec(&stage.conditions);
        Chart::read(spec.into(), Some(table))
    }
}

impl Design {
    /// What askgrid would choose for a table: its first labels, and its amounts that are alike.
    pub fn suiting(columns: &[(String, &Column)]) -> Self {
        let (amounts, labels): (Vec<_>, Vec<_>) =
            columns.iter().partition(|(_, column)| column.is_measure());
        let Some((base, base_column)) = labels.first().copied().or(columns.first()) else {
            return Self::default();
        };
        let pivoted = amounts.iter().filter(|(_, column)| column.is_pivoted());
        let mut values = pivoted.map(|(name, _)| name.clone()).collect_vec();
        let mut series = None;
        if values.is_empty() {
            let others = amounts.iter().filter(|(name, _)| name != base);
            values.extend(others.take(1).map(|(name, _)| name.clone()));
            series = labels.get(1).map(|(name, _)| name.clone());
        }
        let kind = match base_column.kind() {
            Kind::Date(_) => ChartKind::Line,
            _ if values.len() > 1 => ChartKind::Columns,
            _ => ChartKind::Bars,
        };
        Self {
            kind,
            base: base.clone(),
            values,
            series,
            ..Self::default()
        }
    }

    /// The choices that come nearest to a chart, if it draws some of these columns.
    pub fn of(chart: &Chart, columns: &[(String, &Column)]) -> Option<Self> {
        if chart.is_too_large() {
            return None;
        }
        let root = chart.spec.value();
        let layer = root["layer"].get(0).unwrap_or(&root);
        let channel = |name: &str| {
            layer["encoding"]
                .get(name)
                .unwrap_or(&root["encoding"][name])
        };
        let column_of = |channel: &Value| {
            let mut names = columns.iter().map(|(name, _)| name);
            names
                .find(|name| channel["field"] == field_of(name))
                .cloned()
        };
        let is_amount =
            |channel: &Value| channel["type"] == "quantitative" || channel["aggregate"].is_string();
        let mark = layer["mark"]["type"].as_str().or(layer["mark"].as_str())?;
        let (kind, [base, value, series]) = match mark {
            "arc" => (ChartKind::Bars, ["color", "theta", "detail"]),
            "rect" => (ChartKind::Heatmap, ["x", "color", "y"]),
            "bar" if is_amount(channel("y")) => (ChartKind::Columns, ["x", "y", "color"]),
            "bar" => (ChartKind::Bars, ["y", "x", "color"]),
            "line" => (ChartKind::Line, ["x", "y", "color"]),
            "area" => (ChartKind::Area, ["x", "y", "color"]),
            _ => (ChartKind::Points, ["x", "y", "color"]),
        };
        let [base, value, series] = [base, value, series].map(channel);
        let values = match column_of(value) {
            _ if value["aggregate"] == "count" => Vec::new(),
            column => vec![column?],
        };
        let operation = value["aggregate"]
            .as_str()
            .map(|name| name.replace("average", "mean"));
        let is_offset = channel("xOffset").is_object() || channel("yOffset").is_object();
        Some(Self {
            kind,
            values,
            aggregate: Aggregate::ALL
                .into_iter()
                .find(|it| Some(it.name()) == operation.as_deref()),
            series: column_of(series).filter(|series| Some(series) != column_of(base).as_ref()),
            base: column_of(base)?,
            order: match base["sort"].as_str() {
                Some("-x" | "-y") => Order::LargestFirst,
                Some("x" | "y") => Order::SmallestFirst,
                _ => Order::Table,
            },
            stacking: match value["stack"].as_str() {
                Some("normalize") => Stacking::Shares,
                _ if is_offset || kind == ChartKind::Line => Stacking::SideBySide,
                _ => Stacking::Stacked,
            },
            // The old title would go on naming what the chart no longer shows.
            title: String::new(),
        })
    }

    /// The same chart, with the names that its columns have at a stage.
    pub fn renamed(&self, stage: &Stage) -> Self {
        Self {
            base: stage.current_name(&self.base),
            values: self
                .values
                .iter()
                .map(|name| stage.current_name(name))
                .collect(),
            series: self.series.as_deref().map(|name| stage.current_name(name)),
            ..self.clone()
        }
    }

    /// Those that it draws, the base first.
    fn columns(&self) -> impl Iterator<Item = &ColumnName> {
        [&self.base]
            .into_iter()
            .chain(&self.series)
            .chain(&self.values)
    }
}

/// Writes the Vega-Lite spec of a design for one table.
struct Writer<'a> {
    design: &'a Design,
    table: &'a Table,
    /// Where there are several values, the fields that they are folded into.
    folded: Option<[String; 2]>,
    /// What the values are, if all are columns of one pivot.
    spread: Option<&'a Spread>,
    aggregate: Option<Aggregate>,
}

impl<'a> Writer<'a> {
    fn new(design: &'a Design, table: &'a Table) -> Self {
        let free = |mut name: String| {
            while table.column(&name).is_some() {
                name.push('_');
            }
            name
        };
        let columns = design
            .values
            .iter()
            .map(|name| table.column(name)?.spread());
        let spread = columns
            .collect::<Option<Vec<_>>>()
            .and_then(|all| all.into_iter().all_equal_value().ok());
        let names = spread.map_or(["series", "value"], |it| {
            [&it.across, &it.measure].map(String::as_str)
        });
        // Vega-Lite would read a name with a dot or a bracket as a path.
        let names = names.map(|name| name.replace(['.', '[', ']', '\\'], " "));
        let folded = (design.values.len() > 1).then(|| names.map(free));
        let mut writer = Self {
            design,
            table,
            folded,
            spread,
            aggregate: None,
        };
        writer.aggregate = writer.choose_aggregate();
        writer
    }

    fn values(&self) -> impl Iterator<Item = &Column> {
        let names = self.design.values.iter();
        names.filter_map(|name| self.table.column(name))
    }

    /// Several values are the series themselves.
    fn series(&self) -> Option<&'a str> {
        match self.folded {
            Some(_) => None,
            None => self
                .design
                .series
                .as_deref()
                .filter(|series| *series != self.design.base),
        }
    }

    fn choose_aggregate(&self) -> Option<Aggregate> {
        if self.design.aggregate.is_some() || self.design.kind == ChartKind::Points {
            return self.design.aggregate;
        }
        let keys = [Some(self.design.base.as_str()), self.series()];
        let keys = keys.map(|name| self.table.column(name?));
        let mut marks = self
            .table
            .data_rows()
            .map(|row| keys.map(|key| Some(key?.cell(row))));
        if marks.all_unique() {
            None
        } else if self.values().any(Column::holds_averages) {
            Some(Aggregate::Mean)
        } else {
            Some(Aggregate::Sum)
        }
    }

    fn spec(&self, conditions: &[String]) -> Value {
        let design = self.design;
        let mut spec = json!({
            "$schema": "https://vega.github.io/schema/vega-lite/v5.json",
            "title": self.title(conditions),
        });
        if let Some(folded) = &self.folded {
            let fields = design
                .values
                .iter()
                .map(|name| field_of(name))
                .collect_vec();
            spec["transform"] = json!([{ "fold": fields, "as": folded }]);
        }
        spec["mark"] = match design.kind {
            ChartKind::Bars | ChartKind::Columns => "bar",
            ChartKind::Line => "line",
            ChartKind::Area => "area",
            ChartKind::Points => "point",
            ChartKind::Heatmap => "rect",
        }
        .into();
        let [base, value, series] = match design.kind {
            ChartKind::Bars => ["y", "x", "color"],
            ChartKind::Heatmap => ["x", "color", "y"],
            _ => ["x", "y", "color"],
        };
        let encoding = &mut spec["encoding"];
        encoding[base] = self.base_channel(value);
        encoding[value] = self.value_channel();
        let Some(series_channel) = self.series_channel() else {
            return spec;
        };
        match (design.kind, design.stacking) {
            (ChartKind::Line | ChartKind::Points | ChartKind::Heatmap, _) => {}
            (_, Stacking::Stacked) => {}
            (_, Stacking::Shares) => encoding[value]["stack"] = "normalize".into(),
            (ChartKind::Area, Stacking::SideBySide) => encoding[value]["stack"] = Value::Null,
            (_, Stacking::SideBySide) => encoding[format!("{base}Offset")] = series_channel.clone(),
        }
        encoding[series] = series_channel;
        spec
    }

    fn title(&self, conditions: &[String]) -> String {
        let design = self.design;
        if !design.title.is_empty() {
            return design.title.clone();
        }
        let spread = self.spread.filter(|_| self.folded.is_some());
        let values = spread.map_or_else(|| design.values.join(", "), |it| it.measure.clone());
        let values = match (values, self.aggregate) {
            (values, _) if values.is_empty() => "Rows".to_owned(),
            (values, Some(aggregate)) => format!("{} of {values}", aggregate.name()),
            (values, None) => values,
        };
        let mut title = format!("{values} by {}", design.base);
        if let Some(series) = self.series().or(spread.map(|it| it.across.as_str())) {
            title += &format!(" and {series}");
        }
        if !conditions.is_empty() {
            title += &format!(", where {}", conditions.join(" and "));
        }
        title
    }

    /// `value` is the name of the channel that holds the amounts.
    fn base_channel(&self, value: &str) -> Value {
        let design = self.design;
        let field = field_of(&design.base);
        let column = self.table.column(&design.base);
        let is_continuous = design.order == Order::Table
            && matches!(
                design.kind,
                ChartKind::Line | ChartKind::Area | ChartKind::Points
            );
        if is_continuous && matches!(column.map(Column::kind), Some(Kind::Date(_))) {
            return json!({ "field": field, "type": "temporal" });
        }
        if is_continuous && column.is_some_and(Column::is_measure) {
            return json!({ "field": field, "type": "quantitative" });
        }
        let sort: Value = match design.order {
            Order::Table => Value::Null,
            Order::Label => "ascending".into(),
            Order::LargestFirst => format!("-{value}").into(),
            Order::SmallestFirst => value.into(),
        };
        json!({ "field": field, "type": "ordinal", "sort": sort })
    }

    fn value_channel(&self) -> Value {
        let field = match (&self.folded, self.design.values.first()) {
            (Some([_, value]), _) => value.clone(),
            (None, Some(name)) => field_of(name),
            (None, None) => return json!({ "aggregate": "count", "type": "quantitative" }),
        };
        let mut channel = json!({ "field": field, "type": "quantitative" });
        if let Some(aggregate) = self.aggregate {
            channel["aggregate"] = aggregate.name().into();
        }
        let is_share = self.values().all(|column| column.unit() == Unit::Percent);
        if is_share && self.aggregate != Some(Aggregate::Distinct) {
            let guide = if self.design.kind == ChartKind::Heatmap {
                "legend"
            } else {
                "axis"
            };
            channel[guide] = json!({ "format": "%" });
        }
        channel
    }

    fn series_channel(&self) -> Option<Value> {
        let field = match &self.folded {
            Some([series, _]) => series.clone(),
            None => field_of(self.series()?),
        };
        Some(json!({ "field": field, "type": "nominal", "sort": null }))
    }
}
