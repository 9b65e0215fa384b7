//! Functions of the released library whose errors are sentences. The crate uses their typed twins.

use super::infer::Source;
use super::query::Filter;
use super::{Builder, Cell, Table, read};

impl Table {
    /// Reads a file with any usual separator, skipping empty rows and a title above the header.
    pub fn from_delimited(text: &str) -> Result<Self, String> {
        read::delimited(text, Source::Text).map_err(|error| error.to_string())
    }

    pub fn from_json_lines(text: &str) -> Result<Self, String> {
        read::json_lines(text).map_err(|error| error.to_string())
    }

    /// The table as it would be if its text were a CSV file of the user's.
    #[deprecated(note = "a loaded file is tidied as it is read")]
    pub fn tidied(&self) -> Self {
        let mut builder = Builder::new(self.names().map(str::trim));
        for row in 0..self.len() {
            let texts: Vec<&str> = self.row(row).map(|cell| cell.text().trim()).collect();
            if !texts.iter().all(|text| matches!(*text, "" | "-")) {
                builder.push(texts.into_iter().map(Cell::Text));
            }
        }
        let mut table = builder.finish_from(Source::UserFile);
        let our_own = self.columns.iter().flat_map(|column| column.caveats());
        let superseded: Vec<&String> = our_own.chain(&self.caveats).collect();
        let kept = self.notes.iter().filter(|note| !superseded.contains(note));
        table.notes.splice(..0, kept.cloned());
        table
    }
}

impl Filter {
    /// Reads text to look for, or a comparison such as `> 100`, `= West` or `!= null`.
    pub fn parse(table: &Table, column: usize, typed: &str) -> Result<Self, String> {
        Self::read(table, column, typed).map_err(|error| error.to_string())
    }
}
