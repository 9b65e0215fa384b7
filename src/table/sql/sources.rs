//! Giving SQLite the values of the columns that a query uses.
//!
//! SQLite has only 64-bit integers, floats and text, so this is also where it is decided how
//! each cell can go in with the least change to its meaning.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use chrono::SecondsFormat;
use itertools::Itertools;
use rusqlite::Connection;
use rusqlite::functions::FunctionFlags;
use rusqlite::types::{ToSql, ToSqlOutput, Value as SqlValue};

use super::QueryError;
use super::statement::{Statement, Usage};
use crate::table::cell::is_missing;
use crate::table::{Cell, Column, DateStyle, Kind, Number, Table, fits_float};
use crate::text::sql::quote_name;

/// With the index of a source after it, the function through which SQLite reads that source's cells.
const CELL_FUNCTION: &str = "askgrid_cell";

/// The tables of one query.
pub(super) struct Sources {
    pub tables: Vec<SourceTable>,
    /// The columns of all of them that the query may use.
    pub columns: Arc<[Source]>,
}

pub(super) struct SourceTable {
    name: String,
    pub table: Arc<Table>,
}

/// One column, as a query sees it.
pub(super) struct Source {
    pub table_name: String,
    /// Unique within its table.
    pub name: String,
    pub column: Column,
    pub usages: Vec<Usage>,
    rows: usize,
    /// Its times have several offsets, so as text they would be out of order.
    has_mixed_zones: bool,
    /// Its numbers that a float would change.
    pub long_numbers: Vec<String>,
    /// Those of them that go in as text, so that they stay apart from their neighbours.
    pub held_as_text: HashSet<String>,
}

/// What the function of one source reads.
struct ColumnReader {
    sources: Arc<[Source]>,
    index: usize,
    /// The row at each position, if not all are read in order.
    rows: Option<Arc<Vec<u32>>>,
}

/// A function's result cannot borrow, so this stands for a cell until SQLite copies it.
struct CellRef {
    reader: Arc<ColumnReader>,
    position: usize,
}

impl ToSql for CellRef {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        let row = match &self.reader.rows {
            Some(rows) => rows
                .get(self.position)
                .map_or(usize::MAX, |&row| row as usize),
            None => self.position,
        };
        Ok(self.reader.sources[self.reader.index].value(row))
    }
}

impl Sources {
    pub fn new(statement: &Statement<'_>, tables: &BTreeMap<String, Arc<Table>>) -> Self {
        let takes_every_column = statement.takes_every_column();
        let mut columns = Vec::new();
        for (table_name, table) in tables {
            let named = table.unique_names().into_iter().zip(table.columns());
            let mut used: Vec<_> = named
                .clone()
                .filter(|(name, _)| takes_every_column || statement.mentions(name))
                .collect();
            if used.is_empty() {
                used.extend(named.take(1));
            }
            for (name, column) in used {
                columns.push(Source {
                    table_name: table_name.clone(),
                    usages: statement.usages(&name),
                    name,
                    column: column.clone(),
                    rows: table.len(),
                    has_mixed_zones: has_mixed_zones(column),
                    long_numbers: long_numbers(column),
                    held_as_text: HashSet::new(),
                });
            }
        }
        hold_as_text(&mut columns);
        let tables = tables.iter().map(|(name, table)| SourceTable {
            name: name.clone(),
            table: table.clone(),
        });
        Self {
            tables: tables.collect(),
            columns: columns.into(),
        }
    }

    fn columns_of<'a>(
        &'a self,
        table: &'a SourceTable,
    ) -> impl Iterator<Item = (usize, &'a Source)> {
        let columns = self.columns.iter().enumerate();
        columns.filter(|(_, source)| source.table_name == table.name)
    }

    /// The columns have no declared type, so SQLite converts nothing.
    pub fn create_empty(&self, database: &Connection) -> Result<(), QueryError> {
        for (index, source) in self.columns.iter().enumerate() {
            if let Some(calendar) = source.column.reading.calendar {
                let name = format!("calendar_{index}");
                database.create_collation(name.as_str(), move |left, right| {
                    calendar.compare(left, right)
                })?;
            }
        }
        for table in &self.tables {
            let columns = self
                .columns_of(table)
                .map(|(index, source)| quote_name(&source.name) + &source.collation(index))
                .join(", ");
            let create = format!("CREATE TABLE {} ({columns})", quote_name(&table.name));
            database
                .execute_batch(&create)
                .map_err(|cause| QueryError::Unusable {
                    table: table.name.clone(),
                    cause: cause.into(),
                })?;
        }
        Ok(())
    }

    /// Gives the empty tables their rows. A query that `reads_once` gets views that read our columns
    /// in place; any other gets copies, since SQLite can index only those.
    ///
    /// With `rows`, each table has only those of its rows, in that order.
    pub fn fill(
        &self,
        database: &Connection,
        reads_once: bool,
        rows: Option<Vec<u32>>,
    ) -> rusqlite::Result<()> {
        let chosen_rows = rows.as_ref().map(Vec::len);
        rusqlite::vtab::series::load_module(database)?;
        let rows = rows.map(Arc::new);
        for index in 0..self.columns.len() {
            let reader = Arc::new(ColumnReader {
                sources: self.columns.clone(),
                index,
                rows: rows.clone(),
            });
            database.create_scalar_function(
                format!("{CELL_FUNCTION}_{index}").as_str(),
                1,
                FunctionFlags::SQLITE_DETERMINISTIC,
                move |call| {
                    Ok(CellRef {
                        reader: reader.clone(),
                        position: call.get_raw(0).as_i64()? as usize,
                    })
                },
            )?;
        }
        for table in &self.tables {
            let name = quote_name(&table.name);
            let cells = self
                .columns_of(table)
                .map(|(index, source)| {
                    let collation = source.collation(index);
                    format!(
                        "{CELL_FUNCTION}_{index}(value){collation} AS {}",
                        quote_name(&source.name)
                    )
                })
                .join(", ");
            let mut select = format!(
                "SELECT {cells} FROM generate_series(0, {})",
                chosen_rows.unwrap_or(table.table.len()) as i64 - 1
            );
            if chosen_rows.is_none() && !table.table.totals().is_empty() {
                select += &format!(
                    " WHERE value NOT IN ({})",
                    table.table.totals().iter().join(",")
                );
            }
            // A table can have the name of the function that numbers the rows.
            if reads_once && !table.name.eq_ignore_ascii_case("generate_series") {
                database.execute_batch(&format!(
                    "DROP TABLE {name}; CREATE VIEW {name} AS {select}; SELECT * FROM {name} LIMIT 0"
                ))?;
            } else {
                database.execute_batch(&format!("INSERT INTO {name} {select}"))?;
            }
        }
        Ok(())
    }
}

impl Source {
    /// What follows the column's name so that months and weekdays order by the calendar.
    fn collation(&self, index: usize) -> String {
        match self.column.reading.calendar {
            Some(_) => format!(" COLLATE calendar_{index}"),
            None => String::new(),
        }
    }

    fn value(&self, row: usize) -> ToSqlOutput<'_> {
        const NULL: ToSqlOutput<'_> = ToSqlOutput::Owned(SqlValue::Null);

        let cell = self.column.cell(row);
        let text = || cell.text().into();
        match (self.column.kind(), cell) {
            (_, Cell::Null) => NULL,
            (_, Cell::Boolean(truth)) => truth.into(),
            (_, Cell::Number(json)) => self.number(&Number::from_json(json), cell),
            (Kind::Number, _) => match self.column.number(row) {
                Some(number) => self.number(&number, cell),
                None if is_missing(cell.text()) || self.is_taken_for_numbers() => NULL,
                None => text(),
            },
            (Kind::Text, _) => text(),
            _ if is_missing(cell.text()) => NULL,
            (Kind::Date(style), _) => self.date(style, cell.text()).map_or_else(text, Into::into),
            (Kind::Boolean, _) => text(),
        }
    }

    /// A stray word would count as zero, or as greater than any number. Where it is only
    /// selected or grouped by, it can stay.
    fn is_taken_for_numbers(&self) -> bool {
        self.usages.iter().any(|usage| {
            matches!(
                usage,
                Usage::Arithmetic | Usage::ComparedWithNumber | Usage::Value
            )
        })
    }

    fn number(&self, number: &Number<'_>, cell: Cell<'_>) -> ToSqlOutput<'static> {
        // An exponent makes a float of it, as it does in a query.
        let has_exponent = matches!(cell, Cell::Number(json) if json != number.as_str());
        if !has_exponent && let Ok(whole) = number.as_str().parse::<i64>() {
            whole.into()
        } else if !self.held_as_text.is_empty()
            && self.held_as_text.contains(spelling(number, cell))
        {
            spelling(number, cell).to_owned().into()
        } else {
            number.float().into()
        }
    }

    /// Nothing where the text is already one that SQLite reads and orders rightly.
    fn date(&self, style: DateStyle, text: &str) -> Option<String> {
        let is_padded =
            text.len() >= 10 && text.as_bytes()[7] == b'-' && text.as_bytes()[9].is_ascii_digit();
        if self.has_mixed_zones {
            let moment = style.parse(text)?.and_utc();
            Some(moment.to_rfc3339_opts(SecondsFormat::AutoSi, true))
        } else if style == DateStyle::ISO && is_padded && !text.ends_with('M') {
            None
        } else {
            style.parse(text).map(DateStyle::iso)
        }
    }

    /// By their float, the spellings that printing the float would not give back, such as `1.10`.
    pub fn spellings(&self) -> HashMap<u64, String> {
        let mut spellings = HashMap::new();
        for row in 0..self.rows {
            let Some(number) = self.column.number(row) else {
                continue;
            };
            let spelling = spelling(&number, self.column.cell(row));
            let is_unusual = spelling.len() > 15
                || spelling.contains(['e', 'E'])
                || (spelling.ends_with('0') && spelling.contains('.'));
            if is_unusual && number.is_plain() && !self.held_as_text.contains(spelling) {
                spellings.insert(number.float().to_bits(), spelling.to_owned());
            }
        }
        spellings
    }
}

/// A number as JSON can hold it: as it came if it came so, and otherwise its value.
fn spelling<'a>(number: &'a Number<'_>, cell: Cell<'a>) -> &'a str {
    match cell {
        Cell::Number(json) => json,
        _ => number.as_str(),
    }
}

fn has_mixed_zones(column: &Column) -> bool {
    let Kind::Date(_) = column.kind() else {
        return false;
    };
    let has_times = memchr::memchr(b':', column.cells.joined().as_bytes()).is_some();
    has_times
        && !column
            .cells()
            .filter_map(|cell| DateStyle::zone(cell.text()))
            .all_equal()
}

fn long_numbers(column: &Column) -> Vec<String> {
    if !column.reading.has_long_numbers {
        return Vec::new();
    }
    let mut long = Vec::new();
    for (row, cell) in column.cells().enumerate() {
        let is_number = column.kind() == Kind::Number || matches!(cell, Cell::Number(_));
        if is_number && let Some(number) = column.number(row) {
            let spelling = spelling(&number, cell);
            let is_safe = spelling.parse::<i64>().is_ok()
                || spelling.ends_with("inf")
                || fits_float(spelling);
            if !is_safe {
                long.push(spelling.to_owned());
            }
        }
    }
    long
}

/// Marks the long numbers for which the nearest float will not do: ids, those out of a float's
/// range, and those whose float is also another number's.
fn hold_as_text(sources: &mut [Source]) {
    let float_of = |spelling: &str| spelling.parse::<f64>().unwrap_or(f64::NAN);
    let mut owners: HashMap<u64, Number<'_>> = HashMap::new();
    for spelling in sources.iter().flat_map(|source| &source.long_numbers) {
        owners.insert(float_of(spelling).to_bits(), Number::from_json(spelling));
    }
    if owners.is_empty() {
        return;
    }
    let mut shared = HashSet::new();
    for source in sources
        .iter()
        .filter(|source| !source.long_numbers.is_empty())
    {
        for number in (0..source.rows).filter_map(|row| source.column.number(row)) {
            let bits = number.float().to_bits();
            if owners.get(&bits).is_some_and(|owner| *owner != number) {
                shared.insert(bits);
            }
        }
    }
    for source in sources {
        for spelling in &source.long_numbers {
            let float = float_of(spelling);
            if !source.column.is_measure()
                || !float.is_normal()
                || shared.contains(&float.to_bits())
            {
                source.held_as_text.insert(spelling.clone());
            }
        }
    }
}
