//! A heatmap: one value for each pair of a row and a column.

use itertools::Itertools;

use super::{NULL_TEXT, Scale};

#[derive(Clone, Debug, PartialEq)]
pub struct Heat {
    /// The titles of the columns, the rows and the values.
    pub titles: [String; 3],
    pub columns: Vec<String>,
    pub rows: Vec<String>,
    /// Row by row: a value and its exact text.
    pub cells: Vec<Option<(f64, String)>>,
}

impl Heat {
    /// The least and the greatest cell.
    pub fn extremes(&self) -> Option<[&(f64, String); 2]> {
        let (least, greatest) = self
            .cells
            .iter()
            .flatten()
            .minmax_by(|(a, _), (b, _)| a.total_cmp(b))
            .into_option()?;
        Some([least, greatest])
    }

    pub fn extent(&self) -> Scale {
        Scale::over(self.cells.iter().flatten().map(|(value, _)| *value))
    }

    pub(super) fn readout(&self, index: usize) -> String {
        let text = match self.cells.get(index) {
            Some(Some((_, text))) => text,
            Some(None) => NULL_TEXT,
            None => return String::new(),
        };
        let row = &self.rows[index / self.columns.len()];
        let column = &self.columns[index % self.columns.len()];
        let [_, _, value_title] = &self.titles;
        let names = [row, column].into_iter().filter(|name| !name.is_empty());
        let value = format!("{value_title} {text}");
        format!("{}: {}", names.format(", "), value.trim_start())
    }
}
