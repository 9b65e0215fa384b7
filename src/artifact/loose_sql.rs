//! Finding the table of a query that came with no rows, as one in the prose does.

use std::sync::Arc;

use itertools::Itertools;

use super::QueryResult;
use super::results::RECENT;
use crate::text;

/// Gives a query to a table that has none, where each fits the other and nothing else does. A
/// query beside the wrong rows would be worse than none.
pub(super) fn attach(queries: &[Arc<str>], mut results: Vec<&mut QueryResult>) {
    let queries = queries.iter().take(RECENT);
    let queries: Vec<_> = queries
        .unique_by(|sql| sql.split_whitespace().join(" "))
        .collect();
    for index in 0..results.len() {
        if results[index].sql.is_some() {
            continue;
        }
        let fitting = queries
            .iter()
            .filter(|sql| selects_columns_of(sql, results[index]));
        let Ok(&sql) = fitting.exactly_one() else {
            continue;
        };
        let rivals = results
            .iter()
            .filter(|result| selects_columns_of(sql, result));
        if rivals.count() == 1 {
            results[index].sql = Some(sql.clone());
        }
    }
}

fn selects_columns_of(sql: &str, result: &QueryResult) -> bool {
    let Some(table) = &result.table else {
        return false;
    };
    let selected = text::sql::selected_names(sql);
    let selected: Vec<String> = selected.iter().map(|name| text::identifier(name)).collect();
    let mut names = table.names().map(text::identifier);
    selected.len() == table.columns().len() && names.all(|name| selected.contains(&name))
}
