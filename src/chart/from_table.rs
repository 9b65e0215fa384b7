//! Charting the columns that the user picked, by writing the Vega-Lite spec that an agent would.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::{Value, json};

use super::Chart;
use crate::table::{Column, Kind, Table};

impl Chart {
    /// Charts the column `value` by the column `base`, with one series for each value of `split`.
    /// The title names the `conditions` by which the rows were chosen.
    pub fn of(
        table: Arc<Table>,
        base: usize,
        value: Option<usize>,
        split: Option<usize>,
        conditions: &[String],
    ) -> Self {
        let columns = table.columns();
        let selection = Selection {
            table: &table,
            base: &columns[base],
            value: value.map(|index| &columns[index]),
            split: split.map(|index| &columns[index]),
        };
        let spec = selection.spec(conditions);
        Self::read(spec.into(), Some(table))
    }
}

/// The columns to chart.
struct Selection<'a> {
    table: &'a Table,
    base: &'a Column,
    value: Option<&'a Column>,
    split: Option<&'a Column>,
}

/// The channel that holds a chart's amounts, and what the chart's title calls them.
struct Measure {
    channel: Value,
    title: String,
}

impl Selection<'_> {
    fn spec(&self, conditions: &[String]) -> Value {
        let measure = self.measure();
        let (mark, mut encoding) = self.mark_and_encoding(&measure.channel);
        if let Some(split) = self.split {
            encoding["color"] = channel(split, "nominal");
        }
        let mut title = format!("{} by {}", measure.title, self.base.name());
        if !conditions.is_empty() {
            title += &format!(", where {}", conditions.join(" and "));
        }
        json!({ "title": title, "mark": mark, "encoding": encoding })
    }

    fn measure(&self) -> Measure {
        let Some(value) = self.value else {
            return Measure {
                channel: json!({ "aggregate": "count", "type": "quantitative" }),
                title: "Rows".into(),
            };
        };
        let mut channel = channel(value, "quantitative");
        if self.is_scatter() || self.has_one_row_per_mark() {
            return Measure {
                channel,
                title: value.name().into(),
            };
        }
        // A sum of averages or of percentages means nothing.
        let aggregate = if value.holds_averages() {
            "mean"
        } else {
            "sum"
        };
        channel["aggregate"] = aggregate.into();
        Measure {
            channel,
            title: format!("{aggregate} of {}", value.name()),
        }
    }

    fn mark_and_encoding(&self, measure: &Value) -> (&'static str, Value) {
        let base = self.base;
        if matches!(base.kind(), Kind::Date(_)) {
            (
                "line",
                json!({ "x": channel(base, "temporal"), "y": measure }),
            )
        } else if self.is_scatter() {
            (
                "point",
                json!({ "x": channel(base, "quantitative"), "y": measure }),
            )
        } else if base.is_measure() {
            let bins = json!({ "field": field_of(base.name()), "bin": true });
            ("bar", json!({ "x": bins, "y": measure }))
        } else if base.kind() == Kind::Number {
            (
                "bar",
                json!({ "x": channel(base, "ordinal"), "y": measure }),
            )
        } else {
            let in_table_order =
                json!({ "field": field_of(base.name()), "type": "nominal", "sort": null });
            ("bar", json!({ "y": in_table_order, "x": measure }))
        }
    }

    fn is_scatter(&self) -> bool {
        self.base.is_measure() && self.value.is_some()
    }

    fn has_one_row_per_mark(&self) -> bool {
        self.table
            .data_rows()
            .map(|row| (self.base.cell(row), self.split.map(|split| split.cell(row))))
            .all_unique()
    }
}

fn channel(column: &Column, data_type: &str) -> Value {
    json!({ "field": field_of(column.name()), "type": data_type })
}

/// A column's name, escaped so that Vega-Lite does not read it as a path.
pub(super) fn field_of(name: &str) -> String {
    name.replace('\\', "\\\\")
        .replace('.', "\\.")
        .replace('[', "\\[")
        .replace(']', "\\]")
}
