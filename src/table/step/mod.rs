//! What has been done to a table, as a list of steps that can be saved and applied again.
//!
//! A step takes one [`Stage`] to the next. Most steps only choose rows or add a column, and share
//! all the other cells with the stage before.

mod columns;
mod group;
mod measure;
mod period;
mod pipeline;
mod pivot;
mod retype;
mod rows;
mod sql;
mod stage;
mod totals;
mod window;
mod words;

pub(crate) use measure::{Aggregate, Measure};
pub(crate) use period::Period;
pub(crate) use pipeline::Pipeline;
pub(crate) use pivot::{Pivot, Whole};
pub(crate) use retype::Retype;
use serde::{Deserialize, Serialize};
pub(crate) use stage::Stage;
pub(crate) use window::Window;

use super::format::{ColumnFormat, FormatError};
use super::query::FilterError;
use super::{Table, sql::ExpressionError};

/// A column by its name, so that a step still fits when a new answer orders its columns otherwise.
///
/// A name that repeats within a table carries a number, as in `total_2`.
pub(crate) type ColumnName = String;

/// This is also the form in which steps are saved, so a name in it never changes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub(crate) enum Step {
    /// Rows that tie on every key keep their order.
    Sort {
        keys: Vec<SortKey>,
    },
    /// The condition is as the user typed it, such as `> 100`.
    Filter {
        column: ColumnName,
        condition: String,
    },
    /// The rows with the largest values, and perhaps one row for all the others.
    Top {
        column: ColumnName,
        count: usize,
        with_rest: bool,
    },
    Hide {
        column: ColumnName,
    },
    /// The position counts the columns that show, from 0.
    Move {
        column: ColumnName,
        position: usize,
    },
    Rename {
        column: ColumnName,
        name: String,
    },
    Format {
        columns: Vec<ColumnName>,
        format: ColumnFormat,
    },
    Retype {
        column: ColumnName,
        to: Retype,
    },
    Compute {
        name: String,
        expression: String,
    },
    Window {
        function: Window,
        column: ColumnName,
        within: Vec<ColumnName>,
    },
    Period {
        column: ColumnName,
        period: Period,
    },
    /// With no measures, it has the count and the sum and mean of every column of amounts.
    Group {
        by: Vec<ColumnName>,
        measures: Vec<Measure>,
    },
    Pivot(Pivot),
    /// Turns every column but those that it keeps into rows.
    Unpivot {
        keep: Vec<ColumnName>,
    },
    /// The rows behind one group, or one cell of a pivot.
    Drill {
        keys: Vec<GroupKey>,
    },
    /// A row of totals under this and every later stage.
    Totals,
    /// A step of a later version of askgrid, which is kept for it.
    #[serde(untagged)]
    Unknown(serde_json::Value),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SortKey {
    pub column: ColumnName,
    pub descending: bool,
}

/// The value that the rows of a group have in one column.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct GroupKey {
    pub column: ColumnName,
    pub value: Option<String>,
}

/// Why a step does not fit a table.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum StepError {
    #[error("there is no column {0}")]
    NoColumn(String),
    #[error("the column {0} does not hold numbers")]
    NotNumbers(String),
    #[error("the column {0} does not hold dates; correct its type if it should")]
    NotDates(String),
    #[error("there is a column named {0} already")]
    NameTaken(String),
    #[error("the column needs a name")]
    NoName,
    #[error("no column would be left")]
    NothingLeft,
    #[error("the column {0} cannot be both the rows and the columns")]
    RowsAndColumns(String),
    #[error("only sums and counts have shares")]
    NoShares,
    #[error("there are no groups to show the rows of")]
    NoGroups,
    #[error(
        "the column {column} has {values} values, and a pivot has at most {most} columns. \
         Filter it first, or make it the rows"
    )]
    TooWide {
        column: String,
        values: String,
        most: usize,
    },
    #[error("that is over the limit of {limit} for {table}. Filter rows or hide columns first")]
    TooLarge { limit: String, table: &'static str },
    #[error("it needs a later version of askgrid")]
    Unknown,
    #[error(transparent)]
    Condition(#[from] FilterError),
    #[error(transparent)]
    Format(#[from] FormatError),
    #[error(transparent)]
    Expression(#[from] ExpressionError),
}

impl Step {
    /// Whether it only chooses or orders the rows and columns that there are.
    pub fn only_arranges(&self) -> bool {
        matches!(
            self,
            Self::Sort { .. } | Self::Filter { .. } | Self::Hide { .. } | Self::Move { .. }
        )
    }

    /// Whether the rows after it are other rows than those before it.
    pub fn replaces_rows(&self) -> bool {
        matches!(
            self,
            Self::Top { .. }
                | Self::Group { .. }
                | Self::Pivot(_)
                | Self::Unpivot { .. }
                | Self::Drill { .. }
        )
    }

    /// Whether what it gives can depend on the order of the rows.
    pub fn reads_order(&self) -> bool {
        match self {
            Self::Top { .. } => true,
            Self::Window { function, .. } => function.reads_order(),
            Self::Compute { expression, .. } => crate::text::mentions(expression, "over"),
            _ => false,
        }
    }
}

impl Table {
    /// The index of the column that a step calls `name`.
    fn index_of(&self, name: &str) -> Result<usize, StepError> {
        let index = self.unique_names().iter().position(|known| known == name);
        index.ok_or_else(|| StepError::NoColumn(name.to_owned()))
    }

    fn indices_of(&self, names: &[ColumnName]) -> Result<Vec<usize>, StepError> {
        names.iter().map(|name| self.index_of(name)).collect()
    }

    /// Gives the columns of a table that a step has made the names by which later steps know them.
    fn with_unique_names(mut self) -> Self {
        let names = self.unique_names();
        for (column, name) in self.columns.iter_mut().zip(names) {
            column.name = name;
        }
        self
    }
}

#[cfg(test)]
mod tests;
