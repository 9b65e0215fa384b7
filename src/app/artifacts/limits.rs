//! The sizes past which the pane refuses work, found without doing the work.

use std::collections::HashSet;

use super::grid::View;
use crate::limits::{self, Limit};
use crate::table::step::Derivation;
use crate::text;

/// A group takes a few hundred bytes while it is being summed.
const MAX_GROUPED_CELLS: usize = 1_000_000;
/// So does a row while it is being charted, even if the chart comes to a few bars.
const MAX_CHARTED_ROWS: usize = 1_000_000;

#[derive(Debug, thiserror::Error)]
pub(crate) enum TooLarge {
    #[error("That is {0}. Export it instead.")]
    Copy(Limit),
    #[error(
        "That is over the limit of {} for a grouped table. Filter rows or hide columns first.",
        text::count(MAX_GROUPED_CELLS, "cell")
    )]
    Grouping,
    #[error(
        "That is over the limit of {} for a chart. Filter or group the rows first.",
        text::count(MAX_CHARTED_ROWS, "row")
    )]
    Chart,
}

pub fn check_derivation(view: &View, derivation: &Derivation) -> Result<(), TooLarge> {
    match derivation {
        Derivation::Group { by } => check_grouping(view, *by),
    }
}

fn check_grouping(view: &View, by: usize) -> Result<(), TooLarge> {
    // Each group has its key, its count, and the sum and mean of every measure.
    let measures = view.shown_columns().filter(|column| column.is_measure());
    let max_groups = MAX_GROUPED_CELLS / (2 + 2 * measures.count());
    if let Some(key) = view.column(by)
        && view.height() > max_groups
    {
        let mut keys = HashSet::new();
        for position in 0..view.height() {
            keys.insert(key.cell(view.row(position)).text());
            if keys.len() > max_groups {
                return Err(TooLarge::Grouping);
            }
        }
    }
    Ok(())
}

pub fn check_chart(view: &View) -> Result<(), TooLarge> {
    if view.height() > MAX_CHARTED_ROWS {
        return Err(TooLarge::Chart);
    }
    Ok(())
}

pub fn check_copy(view: &View) -> Result<(), TooLarge> {
    let mut bytes = 0;
    for column in view.shown_columns() {
        for position in 0..view.height() {
            bytes += column.cell(view.row(position)).text().len() + "\t".len();
        }
    }
    check_text_to_copy(bytes)
}

pub fn check_text_to_copy(bytes: usize) -> Result<(), TooLarge> {
    limits::COPY.check(bytes).map_err(TooLarge::Copy)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::{Builder, Cell};

    #[test]
    fn a_copy_is_measured_by_the_rows_that_show() {
        let megabyte = "x".repeat(1 << 20);
        let mut builder = Builder::new(["text"]);
        builder.push([Cell::Text(&megabyte)]);
        let mut view = View::new(builder.finish().into());
        view.rows = Some(vec![0; 63].into());
        check_copy(&view).unwrap();
        view.rows = Some(vec![0; 65].into());
        let refusal = check_copy(&view).unwrap_err().to_string();
        assert!(refusal.contains("limit of 64 MB"), "{refusal}");
    }
}
