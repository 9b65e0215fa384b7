//! What the rest of an answer says about a table: its columns' order, and whether it is whole.

use std::sync::Arc;

use crate::table::Table;
use crate::text;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Amendment {
    /// The query whose order the columns take, since JSON objects may have lost theirs.
    pub order_of: Option<Arc<str>>,
    pub total_rows: Option<u64>,
    pub is_possibly_cut: bool,
    /// The answer ended while the table was arriving.
    pub has_broken_off: bool,
    /// That of the table which it stands in for, by which the screen knows it.
    pub origin: Option<u32>,
}

impl Amendment {
    fn apply(&self, table: &Table) -> Table {
        let mut table = table.clone();
        if let Some(sql) = &self.order_of {
            table.order_columns(&text::sql::selected_names(sql));
        }
        table.origin = self.origin.or(table.origin);
        table.possibly_cut |= self.is_possibly_cut || self.has_broken_off;
        if self.has_broken_off {
            table.add_caveat(
                "The answer broke off in this table, so even its last cell may be incomplete.",
            );
        }
        if let Some(total_rows) = self.total_rows.filter(|&total| total >= table.len() as u64) {
            table.set_total_rows(total_rows);
        }
        table
    }
}

/// The amended tables of a turn's last reading. The screen knows a table by its address, so one that
/// has not changed must not be made anew.
#[derive(Default)]
pub(super) struct Amended {
    earlier: Vec<Entry>,
    current: Vec<Entry>,
}

struct Entry {
    source: Arc<Table>,
    amendment: Amendment,
    table: Arc<Table>,
}

impl Amended {
    pub fn begin_reading(&mut self) {
        self.earlier = std::mem::take(&mut self.current);
    }

    pub fn get(&mut self, source: Arc<Table>, amendment: Amendment) -> Arc<Table> {
        if amendment == Amendment::default() {
            return source;
        }
        let is_it =
            |entry: &&Entry| Arc::ptr_eq(&entry.source, &source) && entry.amendment == amendment;
        let table = match self.earlier.iter().find(is_it) {
            Some(entry) => entry.table.clone(),
            None => Arc::new(amendment.apply(&source)),
        };
        self.current.push(Entry {
            source,
            amendment,
            table: table.clone(),
        });
        table
    }

    pub fn end_reading(&mut self) {
        self.earlier.clear();
    }
}
