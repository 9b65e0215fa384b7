//! Turning the values of a column into columns, and columns back into rows.

use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::group::{self, Across, Groups, Origin};
use super::measure::Measurer;
use super::{Aggregate, ColumnName, Measure, Stage, StepError, window};
use crate::table::cell::Cells;
use crate::table::column::Additivity;
use crate::table::{Cell, Column, Kind, Number, Spread, Table, Unit, Value};
use crate::text;

const MAX_COLUMNS: usize = 500;
const MAX_UNPIVOTED_CELLS: usize = 20_000_000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Pivot {
    pub rows: Vec<ColumnName>,
    /// The column whose values become columns.
    pub across: ColumnName,
    pub measure: Measure,
    /// Each cell is its share of this, in place of its amount.
    pub share_of: Option<Whole>,
    /// A last column has the measure of each whole row.
    pub with_total: bool,
}

/// What the cells of a pivot are shares of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Whole {
    Row,
    Column,
    Table,
}

impl Pivot {
    fn spread(&self) -> Spread {
        let amounts = match &self.measure {
            Measure::Count => "rows".to_owned(),
            Measure::Of(Aggregate::Sum, column) => column.clone(),
            Measure::Of(aggregate, column) => format!("{} of {column}", aggregate.name()),
        };
        Spread {
            measure: match self.share_of {
                Some(_) => format!("share of {amounts}"),
                None => amounts,
            },
            across: self.across.clone(),
        }
    }
}

pub(super) fn pivot(stage: &Arc<Stage>, pivot: &Pivot) -> Result<Stage, StepError> {
    let table = &stage.table;
    let keys = table.indices_of(&pivot.rows)?;
    let across_key = table.index_of(&pivot.across)?;
    if keys.is_empty() {
        return Err(StepError::NothingLeft);
    } else if keys.contains(&across_key) {
        return Err(StepError::RowsAndColumns(pivot.across.clone()));
    } else if pivot.share_of.is_some() && !pivot.measure.adds_up() {
        return Err(StepError::NoShares);
    }
    let rows = stage.rows();
    let across = Groups::of(table, rows.clone(), &[across_key]);
    if across.len() > MAX_COLUMNS {
        return Err(StepError::TooWide {
            column: pivot.across.clone(),
            values: text::group_digits(&across.len().to_string()),
            most: MAX_COLUMNS,
        });
    }
    let down = Groups::of(table, rows, &keys);
    group::check_size(down.len() * (keys.len() + across.len()))?;

    let row_order = down.ordered_by(table, &keys);
    let column_order = across.ordered_by(table, &[across_key]);
    let first_rows = down.first_rows_of(&row_order);
    let cells = Crossing::new(table, pivot, &down, &across)?;
    let mut columns = group::key_columns(table, &keys, &first_rows);
    for &value in &column_order {
        let mut column = cells.column(value, &row_order);
        column.name = heading(&table.columns[across_key], across.first_rows[value]);
        column.reading.spread = Some(pivot.spread());
        columns.push(column);
    }
    if pivot.with_total {
        let totals = Measurer::new(table, &down).column(&pivot.measure)?;
        let mut column = totals.select(&row_order);
        if pivot.measure.adds_up() && pivot.share_of.is_none() {
            column.name = "Total".into();
        }
        columns.push(column);
    }
    let origin = Origin {
        input: stage.clone(),
        keys,
        first_rows,
        across: Some(Across {
            key: across_key,
            first_rows: across.first_rows_of(&column_order),
        }),
    };
    Ok(Stage {
        origin: Some(origin.into()),
        ..stage.derived(columns, down.len())
    })
}

fn heading(column: &Column, row: usize) -> String {
    match column.cell(row).text() {
        _ if column.group_key(row) == Value::Null => "(null)".into(),
        "" => "(empty)".into(),
        _ => column.rounded(row).into_owned(),
    }
}

/// The cells of a pivot, row after row, as one column so that all are shown alike.
struct Crossing {
    cells: Column,
    width: usize,
    /// For shares of each row, the share that each column has of the whole table.
    overall: Vec<Option<Number<'static>>>,
}

impl Crossing {
    fn new(
        table: &Table,
        pivot: &Pivot,
        down: &Groups,
        across: &Groups,
    ) -> Result<Self, StepError> {
        let width = across.len();
        let places = down.numbers.iter().zip(&across.numbers);
        let numbers = places.map(|(row, column)| row * width as u32 + column);
        let groups = Groups::numbered(down.rows.clone(), numbers.collect(), down.len() * width);
        let mut crossing = Self {
            cells: Measurer::new(table, &groups).column(&pivot.measure)?,
            width,
            overall: vec![None; width],
        };
        if let Some(whole) = pivot.share_of {
            crossing.divide_by(whole, down.len());
        }
        Ok(crossing)
    }

    fn divide_by(&mut self, whole: Whole, height: usize) {
        let Self { cells, width, .. } = &*self;
        let of_rows = (0..height).map(|row| cells.sum(row * width..(row + 1) * width).total());
        let of_rows = of_rows.collect_vec();
        let of_column = |column| cells.sum((column..height * width).step_by(*width)).total();
        let of_columns = (0..*width).map(of_column).collect_vec();
        let of_table = cells.sum(0..height * width).total();

        let shares = (0..height * width).map(|cell| {
            let total = match whole {
                Whole::Row => &of_rows[cell / width],
                Whole::Column => &of_columns[cell % width],
                Whole::Table => &of_table,
            };
            window::ratio(&cells.number(cell)?, total.as_ref()?)
        });
        let mut shares = Column::of_shares("share", shares);
        shares.reading.caveats.extend_from_slice(cells.caveats());
        shares.reading.additivity = Some(match whole {
            Whole::Row => Additivity::Averages,
            Whole::Column | Whole::Table => Additivity::Adds,
        });
        if whole == Whole::Row {
            let share = |total: &Option<_>| window::ratio(total.as_ref()?, of_table.as_ref()?);
            self.overall = of_columns.iter().map(share).collect();
        }
        self.cells = shares;
    }

    fn column(&self, index: usize, row_order: &[usize]) -> Column {
        let cells = row_order.iter().map(|row| row * self.width + index);
        let mut column = self.cells.select(&cells.collect_vec());
        column.reading.overall.clone_from(&self.overall[index]);
        column
    }
}

pub(super) fn unpivot(stage: &Stage, keep: &[ColumnName]) -> Result<Stage, StepError> {
    let table = &stage.table;
    let kept = table.indices_of(keep)?;
    let mut turned = stage.named_columns();
    turned.retain(|(name, _)| !keep.contains(name));
    if turned.is_empty() {
        return Err(StepError::NothingLeft);
    }
    let rows = stage.rows();
    if rows.len() * turned.len() * (kept.len() + 2) > MAX_UNPIVOTED_CELLS {
        return Err(StepError::TooLarge {
            limit: text::count(MAX_UNPIVOTED_CELLS, "cell"),
            table: "an unpivoted table",
        });
    }

    let cells = rows
        .iter()
        .map(|&row| row as usize)
        .cartesian_product(&turned);
    let repeated_rows = cells.clone().map(|(row, _)| row).collect_vec();
    let mut columns = group::key_columns(table, &kept, &repeated_rows);
    let names = cells.clone().map(|(_, (name, _))| Cell::Text(name));
    columns.push(Column::inferred("name", names.collect(), Unit::Plain));
    columns.push(values(
        &turned,
        cells.map(|(row, (_, column))| (row, *column)),
    ));
    Ok(stage.derived(columns, repeated_rows.len()))
}

/// One column of the cells of several.
fn values<'a>(
    sources: &[(String, &Column)],
    cells: impl Iterator<Item = (usize, &'a Column)>,
) -> Column {
    let sources = sources.iter().map(|(_, column)| *column);
    let mut kinds = sources.clone().map(|column| (column.kind(), column.unit()));
    let mut column = match (kinds.all_equal_value(), sources.clone().next()) {
        (Ok((Kind::Number, Unit::Plain | Unit::Percent | Unit::Money(_))), Some(first)) => {
            first.amounts_like(cells.map(|(row, column)| column.number(row)))
        }
        _ => {
            let mut spelt = Cells::default();
            for (row, column) in cells {
                match column.cell(row) {
                    // Among other values, an amount has only its spelling to keep its unit.
                    Cell::Number(_) if column.unit() != Unit::Plain => {
                        spelt.push(Cell::Text(&column.exact(row)));
                    }
                    cell => spelt.push(cell),
                }
            }
            Column::inferred("value", spelt, Unit::Plain)
        }
    };
    column.name = "value".into();
    let additivity = sources.map(Column::additivity).all_equal_value();
    column.reading.additivity = Some(additivity.unwrap_or(Additivity::Neither));
    column
}
