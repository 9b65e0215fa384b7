//! What the analyst has made of a result: its steps, its chart and its name.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{ArtifactKey, Block, QueryResult, Turn};
use crate::chart::design::OwnChart;
use crate::table::step::{Pipeline, Step};
use crate::text;

/// This is also the form in which it is saved.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Shape {
    pub steps: Vec<Step>,
    pub chart: Option<OwnChart>,
    /// The name of the shaped table in local SQL.
    pub name: Option<String>,
}

/// The shapes of the results of one turn.
pub(crate) type Shapes = HashMap<ArtifactKey, Shape>;

impl Shape {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The result as the analyst has it. Its SQL goes on to say how it was made.
    pub fn apply(&self, result: &QueryResult) -> QueryResult {
        let Some(table) = &result.table else {
            return result.clone();
        };
        let pipeline = Pipeline::new(table.clone()).through(&self.steps);
        let own_chart = self.chart.as_ref().map(|chart| chart.draw(pipeline.last()));
        let mut shaped = Arc::unwrap_or_clone(pipeline.to_table());
        shaped.origin = table.origin;
        // A reader must not take some of the rows for all of them.
        let filters = self
            .steps
            .iter()
            .filter(|step| matches!(step, Step::Filter { .. }));
        shaped
            .notes
            .extend(filters.map(|step| format!("Rows are left out by a filter: {step}.")));
        QueryResult {
            name: self.name.clone().unwrap_or_else(|| result.name.clone()),
            sql: result.sql_through(&pipeline),
            table: Some(Arc::new(shaped)),
            chart: own_chart.map(Arc::new).or_else(|| result.chart.clone()),
            ..result.clone()
        }
    }
}

impl QueryResult {
    /// Its own query, and under that the steps of `pipeline` as a local one.
    pub(crate) fn sql_through(&self, pipeline: &Pipeline) -> Option<Arc<str>> {
        if pipeline.steps().is_empty() {
            return self.sql.clone();
        }
        let own = match self.sql.as_deref().map(str::trim_end) {
            Some(sql) if sql.ends_with(';') => format!("{sql}\n\n"),
            Some(sql) if sql.lines().last().is_some_and(|last| last.contains("--")) => {
                format!("{sql}\n;\n\n")
            }
            Some(sql) => format!("{sql};\n\n"),
            None => String::new(),
        };
        let name = text::line(&self.name);
        let steps = pipeline.to_sql(&self.name);
        Some(format!("{own}-- The steps, as a local query of {name}\n{steps}").into())
    }
}

impl Turn {
    /// The turn with each of its results as the analyst has it.
    pub(crate) fn shaped(mut self, shapes: &Shapes) -> Self {
        if shapes.is_empty() {
            return self;
        }
        let keys: Vec<_> = self.keyed_results().map(|(key, _)| key).collect();
        let results = self.blocks.iter_mut().filter_map(|block| match block {
            Block::Result(result) => Some(result),
            _ => None,
        });
        for (result, key) in results.zip(keys) {
            if let Some(shape) = shapes.get(&key) {
                *result = shape.apply(result).into();
            }
        }
        self
    }
}
