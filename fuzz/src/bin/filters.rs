//! A filter as it is typed, on the first line, over every column of the CSV that follows.
#![no_main]

use askgrid::table::Table;
use askgrid::table::query::{Filter, Query};

/// The rows that a filter keeps, if `typed` is one.
fn kept_rows(table: &Table, column: usize, typed: &str) -> Option<Vec<u32>> {
    let filter = Filter::parse(table, column, typed).ok()?;
    if filter.to_string().is_empty() {
        return None;
    }
    let query = Query {
        sort: None,
        filters: vec![filter],
    };
    Some(query.rows(table))
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some((typed, rows)) = text.split_once('\n') else {
        return;
    };
    let Ok(table) = Table::from_delimited(rows) else {
        return;
    };
    for column in 0..table.columns().len().min(8) {
        let kept = |typed: &str| kept_rows(&table, column, typed);
        assert!(kept(typed).is_none_or(|rows| rows.is_sorted() && rows.len() <= table.len()));
        // No row is both below a value and not below it.
        if let (Some(below), Some(rest)) =
            (kept(&format!("< {typed}")), kept(&format!(">= {typed}")))
        {
            assert!(below.iter().all(|row| !rest.contains(row)));
        }
    }
});
