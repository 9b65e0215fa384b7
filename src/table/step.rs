//! What has been done to a table, as a list of steps that can be saved and applied again.
//!
//! Most steps *arrange* a table: they choose its rows and columns, and their order. Others *derive*
//! a new table from the arranged one. So a list falls into stages, one for each table. Stage 0
//! arranges the source, and each deriving step ends one stage and begins the next.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Table;
use super::query::{Filter, FilterError, Query, Sort};

/// A column by its name, so that a step still fits when a new answer orders its columns otherwise.
///
/// A name that repeats within a table carries a number, as in `total_2`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct ColumnName(String);

impl ColumnName {
    pub fn of(table: &Table, column: usize) -> Option<Self> {
        table.unique_names().into_iter().nth(column).map(Self)
    }

    fn index_in(&self, names: &[String]) -> Result<usize, StepError> {
        let index = names.iter().position(|name| *name == self.0);
        index.ok_or_else(|| StepError::NoColumn(self.0.clone()))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "step")]
pub(crate) enum Step {
    #[serde(rename = "sort")]
    Sort {
        column: ColumnName,
        descending: bool,
    },
    /// The condition is as the user typed it, such as `> 100`.
    #[serde(rename = "filter")]
    Filter {
        column: ColumnName,
        condition: String,
    },
    #[serde(rename = "hide")]
    Hide { column: ColumnName },
    #[serde(rename = "group")]
    Group { column: ColumnName },
}

/// Why a step does not fit a table.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum StepError {
    #[error("there is no column {0}")]
    NoColumn(String),
    #[error(transparent)]
    Condition(#[from] FilterError),
}

impl Step {
    fn derives_table(&self) -> bool {
        matches!(self, Self::Group { .. })
    }

    /// Fails if the step could not be applied to `table`.
    pub fn check(&self, table: &Table) -> Result<(), StepError> {
        Plan::new(table).add(self, table, &table.unique_names())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Steps(Vec<Step>);

impl Steps {
    /// Adds a step after the arranging steps of a stage.
    pub fn add(&mut self, stage: usize, step: Step) {
        self.0.insert(self.arranging(stage).end, step);
    }

    /// Removes every arranging step of a stage that `matches`.
    pub fn remove_all(&mut self, stage: usize, matches: impl Fn(&Step) -> bool) {
        for index in self.arranging(stage).rev() {
            if matches(&self.0[index]) {
                self.0.remove(index);
            }
        }
    }

    /// Removes and returns the latest arranging step of a stage that `matches`.
    pub fn remove_last(&mut self, stage: usize, matches: impl Fn(&Step) -> bool) -> Option<Step> {
        let index = self
            .arranging(stage)
            .rfind(|&index| matches(&self.0[index]))?;
        Some(self.0.remove(index))
    }

    /// Makes `stage` the last one, by removing the step that ends it and all that follow.
    pub fn end_at(&mut self, stage: usize) {
        self.0.truncate(self.arranging(stage).end);
    }

    /// What the steps of a stage come to for `table`, which the stage begins with.
    pub fn plan(&self, stage: usize, table: &Table) -> Plan {
        let names = table.unique_names();
        let arranging = self.arranging(stage);
        let deriving = self.0.get(arranging.end);
        let mut plan = Plan::new(table);
        for step in self.0[arranging].iter().chain(deriving) {
            if let Err(error) = plan.add(step, table, &names) {
                plan.misfits.push(error);
            }
        }
        plan
    }

    /// The indices of a stage's arranging steps. The step that ends the stage comes right after.
    fn arranging(&self, stage: usize) -> Range<usize> {
        let mut start = 0;
        for _ in 0..stage {
            start = (self.next_deriving(start) + 1).min(self.0.len());
        }
        start..self.next_deriving(start)
    }

    /// The index of the first deriving step from `start` on, or else the length of the list.
    fn next_deriving(&self, start: usize) -> usize {
        (start..self.0.len())
            .find(|&index| self.0[index].derives_table())
            .unwrap_or(self.0.len())
    }
}

/// The steps of one stage, with their columns found in a table. Making one reads no rows.
#[derive(Debug)]
pub(crate) struct Plan {
    /// Which rows show, and in what order.
    pub query: Query,
    /// The indices of the columns that show.
    pub columns: Vec<usize>,
    /// How the next stage's table is made, if there is one.
    pub derivation: Option<Derivation>,
    /// Why steps were left out.
    pub misfits: Vec<StepError>,
}

impl Plan {
    fn new(table: &Table) -> Self {
        Self {
            query: Query::default(),
            columns: (0..table.columns().len()).collect(),
            derivation: None,
            misfits: Vec::new(),
        }
    }

    fn add(&mut self, step: &Step, table: &Table, names: &[String]) -> Result<(), StepError> {
        match step {
            Step::Sort { column, descending } => {
                self.query.sort = Some(Sort {
                    column: column.index_in(names)?,
                    descending: *descending,
                });
            }
            Step::Filter { column, condition } => {
                let filter = Filter::read(table, column.index_in(names)?, condition)?;
                self.query.filters.push(filter);
            }
            Step::Hide { column } => {
                let hidden = column.index_in(names)?;
                self.columns.retain(|&shown| shown != hidden);
            }
            Step::Group { column } => {
                let key = column.index_in(names)?;
                let by = self.columns.iter().position(|&shown| shown == key);
                let by = by.ok_or_else(|| StepError::NoColumn(column.0.clone()))?;
                self.derivation = Some(Derivation::Group { by });
            }
        }
        Ok(())
    }
}

/// A deriving step, with its columns given by their positions in the arranged table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Derivation {
    Group { by: usize },
}

impl Derivation {
    /// What the user is told while it runs.
    pub fn activity(&self) -> &'static str {
        match self {
            Self::Group { .. } => "Grouping",
        }
    }

    pub fn run(&self, arranged: &Table) -> Table {
        match self {
            Self::Group { by } => arranged.grouped(*by),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::table::{Builder, Cell};

    /// A table of two orders, with its columns in the given order.
    fn orders(names: [&str; 2]) -> Table {
        let mut builder = Builder::new(names);
        for (region, amount) in [("West", "1200"), ("East", "90")] {
            builder.push(names.map(|name| match name {
                "region" => Cell::Text(region),
                _ => Cell::Number(amount),
            }));
        }
        builder.finish()
    }

    fn saved_steps() -> Steps {
        let saved = json!([
            { "step": "filter", "column": "amount", "condition": "> 100" },
            { "step": "group", "column": "region" },
            { "step": "sort", "column": "count", "descending": true },
        ]);
        serde_json::from_value(saved).unwrap()
    }

    #[test]
    fn saved_steps_fit_an_answer_whose_columns_have_moved() {
        for (names, by) in [(["region", "amount"], 0), (["amount", "region"], 1)] {
            let table = orders(names);
            let plan = saved_steps().plan(0, &table);
            assert_eq!(plan.query.rows(&table), [0]);
            assert_eq!(plan.query.sort, None);
            assert_eq!(plan.derivation, Some(Derivation::Group { by }));
        }
    }

    #[test]
    fn a_step_that_no_longer_fits_is_named_and_the_others_still_apply() {
        let plan = saved_steps().plan(0, &orders(["region", "total"]));
        assert_eq!(plan.misfits, [StepError::NoColumn("amount".into())]);
        assert_eq!(plan.derivation, Some(Derivation::Group { by: 0 }));
    }

    #[test]
    fn editing_one_stage_leaves_the_others() {
        let table = orders(["region", "amount"]);
        let mut steps = saved_steps();
        steps.remove_all(0, |_| true);
        assert_eq!(steps.plan(0, &table).query, Query::default());
        assert!(steps.plan(1, &table.grouped(0)).query.sort.is_some());
        steps.end_at(0);
        assert_eq!(steps, Steps::default());
    }

    #[test]
    fn columns_of_one_name_are_told_apart() {
        let table = orders(["amount", "amount"]);
        let column = ColumnName::of(&table, 1).unwrap();
        let mut steps = Steps::default();
        steps.add(0, Step::Hide { column });
        assert_eq!(steps.plan(0, &table).columns, [0]);
    }
}
