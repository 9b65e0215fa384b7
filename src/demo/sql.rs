//! The SQL that a question means.

use itertools::Itertools;

use super::question::{Measure, Question, Ranking};

/// Every value in a question was checked against the demo's language, so none needs escaping.
pub fn select(question: &Question) -> String {
    let measure = question.measure();
    let mut clauses = vec![
        format!("SELECT {}", columns(question, &measure)),
        "FROM flights".into(),
    ];
    let conditions = conditions(question);
    if !conditions.is_empty() {
        clauses.push(format!("WHERE {}", conditions.join(" AND ")));
    }
    if !question.groupings.is_empty() {
        clauses.push(format!("GROUP BY {}", grouped_columns(question)));
        clauses.push(format!("ORDER BY {}", order(question, &measure)));
    }
    if let Some(count) = question.top {
        clauses.push(format!("LIMIT {count}"));
    }
    clauses.join("\n")
}

fn columns(question: &Question, measure: &Measure) -> String {
    let mut columns = Vec::new();
    for grouping in &question.groupings {
        if grouping.expression == grouping.column {
            columns.push(grouping.column.to_owned());
        } else {
            columns.push(format!("{} AS {}", grouping.expression, grouping.column));
        }
    }
    columns.push(format!("{} AS {}", measure.sql, measure.column));
    columns.join(",\n       ")
}

fn conditions(question: &Question) -> Vec<String> {
    let months = question
        .months
        .iter()
        .map(|month| format!("2013-{:02}", month.number_from_month()))
        .collect();
    let mut conditions = Vec::new();
    for (expression, values) in [
        ("origin", &question.origins),
        ("dest", &question.destinations),
        ("carrier", &question.carriers),
        ("substr(date, 1, 7)", &months),
    ] {
        match &values[..] {
            [] => {}
            [value] => conditions.push(format!("{expression} = '{value}'")),
            _ => conditions.push(format!("{expression} IN ('{}')", values.join("', '"))),
        }
    }
    conditions
}

fn grouped_columns(question: &Question) -> String {
    question
        .groupings
        .iter()
        .map(|grouping| grouping.column)
        .join(", ")
}

fn order(question: &Question, measure: &Measure) -> String {
    if !question.is_ranked() {
        let groupings = question.groupings.iter();
        return groupings
            .map(|grouping| grouping.order.unwrap_or(grouping.column))
            .join(", ");
    }
    let direction = match question.ranking {
        Some(Ranking::LowestFirst) => "NULLS LAST",
        Some(Ranking::HighestFirst) | None => "DESC",
    };
    format!(
        "{} {direction}, {}",
        measure.column,
        grouped_columns(question)
    )
}
