//! A comparison as it is saved with a turn. It stands alone, so it outlives the results that it
//! was made from.

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::{Comparison, Summary, tables};
use crate::table::Table;

/// About the most cells that each saved table holds.
const MAX_CELLS: usize = 1_000_000;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SavedComparison {
    pub summary: Summary,
    /// What the commands print.
    pub json: Box<RawValue>,
    changes: Box<RawValue>,
    side_by_side: Box<RawValue>,
}

impl Comparison<'_> {
    pub fn save(&self) -> serde_json::Result<SavedComparison> {
        // Besides the labels, a change has a status, a column, two values and two differences.
        let max_changes = MAX_CELLS / (self.labels.len() + 6);
        let max_rows = MAX_CELLS / (self.old.columns().len() + self.new.columns().len() + 1);
        Ok(SavedComparison {
            summary: self.summary.clone(),
            json: to_raw_value(&self.json(max_changes))?,
            changes: to_raw_value(&self.changes(max_changes).json())?,
            side_by_side: to_raw_value(&self.side_by_side(max_rows).json())?,
        })
    }
}

impl SavedComparison {
    pub fn changes(&self) -> Table {
        self.table(&self.changes)
    }

    pub fn side_by_side(&self) -> Table {
        self.table(&self.side_by_side)
    }

    fn table(&self, json: &RawValue) -> Table {
        let mut table = Table::from_json(json.get()).unwrap_or_default();
        tables::present(&mut table);
        if table.possibly_cut {
            table.add_caveat(
                "Only the first rows are kept here. `askgrid compare` gives all the changes.",
            );
        }
        table
    }
}
