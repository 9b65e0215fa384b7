//! The sizes past which the pane refuses work, found without doing the work.

use super::grid::View;
use crate::limits::{self, Limit};
use crate::table::summary::Summary;
use crate::text;

/// Statistics take little for each row, but they are computed unasked for the footer.
const MAX_SUMMARISED_ROWS: usize = 3_000_000;

#[derive(Debug, thiserror::Error)]
pub(crate) enum TooLarge {
    #[error("That is {0}. Export it instead.")]
    Copy(Limit),
}

/// What stands in for the statistics of a view that has too many rows for them.
pub fn summary_in_place_of(view: &View) -> Option<Summary> {
    if view.height() <= MAX_SUMMARISED_ROWS {
        return None;
    }
    let limit = text::count(MAX_SUMMARISED_ROWS, "row");
    let advice = format!("over the limit of {limit}. Filter the rows, or use /sql.");
    Some(Summary {
        figures: vec![("Not counted:", advice)],
        ..Summary::default()
    })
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
    fn statistics_of_too_many_rows_give_way_to_the_limit() {
        let mut view = View::new(Builder::new(["n"]).finish().into());
        assert_eq!(summary_in_place_of(&view), None);
        view.rows = Some(vec![0; MAX_SUMMARISED_ROWS + 1].into());
        let (_, advice) = &summary_in_place_of(&view).unwrap().figures[0];
        assert!(advice.contains("limit of 3,000,000 rows"), "{advice}");
    }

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
