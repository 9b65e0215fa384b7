//! Choosing a chart for an answer, and writing its Vega-Lite spec.

use itertools::Itertools;
use serde_json::{Value, json};

use super::flights::{Rows, cell_text};
use super::question::{Question, Subject};

/// With more values than this in both groupings, the chart is a heatmap.
const MAX_SERIES: usize = 4;

/// A mark and its encoding.
type Design = (&'static str, Value);

/// The chart of the result `name`, unless it has too little to draw.
pub fn spec(question: &Question, name: &str, rows: &Rows) -> Option<Value> {
    if rows.rows.len() < 2 {
        return None;
    }
    let field = rows.columns.last()?;
    let measure =
        json!({ "field": field, "type": "quantitative", "title": field.replace('_', " ") });
    let (mark, encoding) = match question.groupings[..] {
        [only] => by_one_column(question, only.column, &measure),
        [first, second] => by_two_columns(question, [first.column, second.column], &measure, rows),
        _ => return None,
    };

    let mut title = question.to_string();
    title[..1].make_ascii_uppercase();
    let values: Vec<Value> = rows
        .rows
        .iter()
        .map(|row| {
            rows.columns
                .iter()
                .cloned()
                .zip(row.iter().cloned())
                .collect()
        })
        .collect();
    Some(json!({
        "title": title,
        "mark": mark,
        "encoding": encoding,
        "usermeta": { "data_result_name": name },
        "data": { "values": values },
    }))
}

fn by_one_column(question: &Question, column: &str, measure: &Value) -> Design {
    let base = channel(question, column);
    let adds_up_to_all = question.subject == Some(Subject::Share) && question.top.is_none();
    if adds_up_to_all {
        ("arc", json!({ "theta": measure, "color": base }))
    } else if is_timeline(question, column) {
        ("line", json!({ "x": base, "y": fitted(measure) }))
    } else if question.is_ranked() {
        ("bar", json!({ "y": base, "x": measure }))
    } else {
        ("bar", json!({ "x": base, "y": measure }))
    }
}

fn by_two_columns(
    question: &Question,
    [first, second]: [&str; 2],
    measure: &Value,
    rows: &Rows,
) -> Design {
    let first_count = distinct_values(rows, 0);
    let second_count = distinct_values(rows, 1);
    if first_count.min(second_count) > MAX_SERIES {
        let y = channel(question, first);
        let x = channel(question, second);
        return ("rect", json!({ "y": y, "x": x, "color": measure }));
    }

    let (base_column, split_column) = if first_count >= second_count {
        (first, second)
    } else {
        (second, first)
    };
    let base = channel(question, base_column);
    let split = channel(question, split_column);
    if is_timeline(question, base_column) {
        (
            "line",
            json!({ "x": base, "y": fitted(measure), "color": split }),
        )
    } else if question.is_count() {
        ("bar", json!({ "y": base, "x": measure, "color": split }))
    } else {
        // Averages do not add up, so their bars stand side by side.
        (
            "bar",
            json!({ "y": base, "x": measure, "color": split, "yOffset": split }),
        )
    }
}

/// A line is read by its slope, so its axis need not reach down to zero.
fn fitted(measure: &Value) -> Value {
    let mut measure = measure.clone();
    measure["scale"] = json!({ "zero": false });
    measure
}

fn channel(question: &Question, column: &str) -> Value {
    if is_timeline(question, column) {
        json!({ "field": column, "type": "temporal" })
    } else if column == "hour" && !question.is_ranked() {
        json!({ "field": column, "type": "ordinal" })
    } else {
        json!({ "field": column, "type": "nominal", "sort": null })
    }
}

fn is_timeline(question: &Question, column: &str) -> bool {
    matches!(column, "month" | "date") && !question.is_ranked()
}

fn distinct_values(rows: &Rows, column: usize) -> usize {
    rows.rows
        .iter()
        .map(|row| cell_text(&row[column]))
        .unique()
        .count()
}
