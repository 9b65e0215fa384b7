//! A column that an SQL expression computes from the others in each row.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use itertools::Itertools;
use rusqlite::types::ValueRef;

use super::sources::Sources;
use super::statement::Statement;
use super::{QueryError, notes, open, output};
use crate::limits::{self, Limit};
use crate::table::cell::Cells;
use crate::table::column::Additivity;
use crate::table::decimal::FLOAT_DIGITS;
use crate::table::{Cell, Column, Table, Unit, denoised};
use crate::text::sql::{Dialect, Kind, tokenize};
use crate::threads::in_parts;
use crate::{sandbox, text};

/// What the query around the expression calls the table.
const TABLE: &str = "askgrid_rows";
const MAX_SIZE: Limit = Limit::Bytes("a computed column", limits::LOAD.most());

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum ExpressionError {
    #[error("type an expression, such as price * quantity")]
    Empty,
    #[error("a bracket or a quotation mark has no partner")]
    Unbalanced,
    #[error("an expression cannot hold a query; use /sql for that")]
    Query,
    #[error("that gives one value for all the rows; write sum(x) OVER () to have it in each")]
    Aggregate,
    #[error("that is {0}")]
    TooLarge(Limit),
    #[error("{0}")]
    Sql(String),
}

impl<E: Into<QueryError>> From<E> for ExpressionError {
    fn from(error: E) -> Self {
        Self::Sql(error.into().to_string())
    }
}

/// The expression as it is run: with no comments, and with a division that keeps its remainder.
pub(crate) fn runnable_expression(expression: &str) -> String {
    let tokens = tokenize(expression, Dialect::Sqlite).into_iter();
    let bare: String = tokens
        .map(|token| {
            if token.kind == Kind::Comment {
                " "
            } else {
                token.text
            }
        })
        .collect();
    let statement = Statement::new(bare.trim());
    statement
        .with_exact_division()
        .unwrap_or_else(|| statement.runnable())
}

/// The column `name`, with a cell for each of these rows of `table`.
pub(crate) fn compute(
    table: &Arc<Table>,
    rows: &[u32],
    name: &str,
    expression: &str,
) -> Result<Column, ExpressionError> {
    check(expression)?;
    let as_query = format!("SELECT {expression}\nFROM {TABLE}");
    let statement = Statement::new(&as_query);
    let tables = BTreeMap::from([(TABLE.to_owned(), table.clone())]);
    let sources = Sources::new(&statement, &tables);
    let values = evaluate(&sources, &statement, &runnable_expression(expression), rows)?;

    let used = sources
        .columns
        .iter()
        .filter(|source| !source.usages.is_empty());
    let used = used.map(|source| &source.column).collect_vec();
    let mut column = Column::inferred(name, values.cells, unit(&statement, &used));
    let caveats = &mut column.reading.caveats;
    caveats.extend(notes::before_running(&statement, &sources));
    if values.has_lost_digits {
        caveats.push(notes::LOST_DIGITS.into());
    }
    let is_average = |column: &&Column| column.additivity() == Additivity::Averages;
    if divides_by_column(expression) || (used.iter().all(is_average) && !used.is_empty()) {
        column.reading.additivity = Some(Additivity::Averages);
    } else if statement.has(&["over"]) {
        column.reading.additivity = Some(Additivity::Neither);
    }
    Ok(column)
}

fn evaluate(
    sources: &Sources,
    statement: &Statement<'_>,
    value: &str,
    rows: &[u32],
) -> Result<Values, ExpressionError> {
    let query = format!("SELECT ({value}) FROM {TABLE}");
    // Only an aggregate gives a row where there are none.
    if Values::of(&query, sources, &[])?.cells.len() > 0 {
        return Err(ExpressionError::Aggregate);
    }
    if statement.has(&["over"]) {
        // A window function needs all the rows, and gives them in an order of its own.
        let numbered = format!("SELECT *, row_number() OVER () AS askgrid_row FROM {TABLE}");
        let query = format!("SELECT ({value}) FROM ({numbered}) ORDER BY askgrid_row");
        return Values::of(&query, sources, rows);
    }
    let mut parts =
        in_parts(rows.len(), |part| Values::of(&query, sources, &rows[part])).into_iter();
    let mut values = parts.next().transpose()?.unwrap_or_default();
    for part in parts {
        values.append(&part?)?;
    }
    Ok(values)
}

/// Fails unless the text can only be one expression, whatever is written around it.
fn check(expression: &str) -> Result<(), ExpressionError> {
    let mut tokens = tokenize(expression, Dialect::Sqlite);
    tokens.retain(|token| token.is_significant());
    if tokens.is_empty() {
        return Err(ExpressionError::Empty);
    }
    let mut depth: usize = 0;
    for token in tokens {
        if token.is_any(&["select", "values", ";"]) {
            return Err(ExpressionError::Query);
        } else if token.kind == Kind::Unclosed || (token.is(")") && depth == 0) {
            return Err(ExpressionError::Unbalanced);
        } else if token.is("(") {
            depth += 1;
        } else if token.is(")") {
            depth -= 1;
        }
    }
    if depth == 0 {
        Ok(())
    } else {
        Err(ExpressionError::Unbalanced)
    }
}

/// Such a column holds ratios, which do not add up.
fn divides_by_column(expression: &str) -> bool {
    let tokens = tokenize(expression, Dialect::Sqlite).into_iter();
    let mut pairs = tokens
        .filter(|token| token.is_significant())
        .tuple_windows();
    pairs.any(|(first, second)| {
        first.is("safe_divide") || (first.is("/") && second.kind != Kind::Number)
    })
}

/// A sum or a difference of amounts in one unit is in that unit too.
fn unit(statement: &Statement<'_>, used: &[&Column]) -> Unit {
    let only_adds = !statement.has(&["*", "/", "%", "(", "<", ">", "=", "<=", ">=", "!=", "<>"]);
    match used.iter().map(|column| column.unit()).all_equal_value() {
        Ok(unit @ (Unit::Percent | Unit::Money(_))) if only_adds => unit,
        _ => Unit::Plain,
    }
}

#[derive(Default)]
struct Values {
    cells: Cells,
    /// Room in which each number is spelt.
    digits: String,
    has_lost_digits: bool,
}

impl Values {
    /// The one column that `query` gives for these rows.
    fn of(query: &str, sources: &Sources, rows: &[u32]) -> Result<Self, ExpressionError> {
        let mut database = open()?;
        sources.create_empty(&database)?;
        sources.fill(&database, true, Some(rows.to_vec()))?;
        let mut prepared = sandbox::prepare(&mut database, query)?;
        let mut results = prepared.query([])?;
        let mut values = Self::default();
        while let Some(row) = results.next()? {
            values.push(row.get_ref(0)?);
            values.check_size()?;
        }
        Ok(values)
    }

    fn append(&mut self, later: &Self) -> Result<(), ExpressionError> {
        for row in 0..later.cells.len() {
            self.cells.push(later.cells.get(row));
        }
        self.has_lost_digits |= later.has_lost_digits;
        self.check_size()
    }

    fn check_size(&self) -> Result<(), ExpressionError> {
        MAX_SIZE
            .check(self.cells.size())
            .map_err(ExpressionError::TooLarge)
    }

    fn push(&mut self, value: ValueRef<'_>) {
        self.digits.clear();
        match value {
            ValueRef::Null => self.cells.push(Cell::Null),
            ValueRef::Integer(whole) => {
                // Writing to a string cannot fail.
                let _ = write!(self.digits, "{whole}");
                self.cells.push(Cell::Number(&self.digits));
            }
            ValueRef::Real(float) if float.is_finite() => {
                self.spell(float);
                self.cells.push(Cell::Number(&self.digits));
            }
            ValueRef::Real(float) => self.cells.push(Cell::Text(&float.to_string())),
            ValueRef::Text(bytes) => self.cells.push(Cell::Text(&String::from_utf8_lossy(bytes))),
            ValueRef::Blob(bytes) => self
                .cells
                .push(Cell::Text(&text::count(bytes.len(), "byte"))),
        }
    }

    /// Writes [`denoised`] of `float`. That is slow, and most floats are a short decimal but for
    /// their last bit.
    fn spell(&mut self, float: f64) {
        const MILLIONTHS: f64 = 1e6;

        let nearest = (float * MILLIONTHS).round() / MILLIONTHS + 0.0;
        let _ = write!(self.digits, "{nearest}");
        let is_noise = (nearest - float).abs() <= float.abs() * f64::EPSILON * 2.0;
        if !is_noise || self.digits.len() > FLOAT_DIGITS {
            self.digits = denoised(float);
            self.has_lost_digits |= output::loses_digits(float);
        }
    }
}
