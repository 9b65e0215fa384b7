//! One result while its answer is being put together, and what it is called.

use std::sync::Arc;

use super::QueryResult;
use super::amendment::{Amended, Amendment};
use super::piece::Form;
use crate::chart::Chart;
use crate::conversation::Origin;
use crate::table::Table;
use crate::text;

#[derive(Clone, Default)]
pub(super) struct PartialResult {
    pub result: QueryResult,
    /// The ways in which its table has been sent so far.
    pub sent_as: Vec<Sending>,
    label: TableLabel,
    amendment: Amendment,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Sending {
    form: Form,
    is_in_artifact: bool,
}

impl Sending {
    pub fn new(form: Form, origin: &Origin) -> Self {
        Self {
            form,
            is_in_artifact: matches!(origin, Origin::Artifact { .. }),
        }
    }
}

/// What the pieces before a table have said of it. Each field is from the `Piece` of its name.
#[derive(Clone, Default)]
pub(super) struct TableLabel {
    pub name: Option<String>,
    pub file_stem: Option<String>,
    pub tool_name: Option<String>,
    pub row_count: Option<u64>,
    pub is_at_row_limit: bool,
    pub is_open_ended: bool,
}

impl PartialResult {
    pub fn set_table(
        &mut self,
        table: Arc<Table>,
        label: TableLabel,
        sending: Sending,
        origin: &Origin,
    ) {
        let (artifact_name, description) = name_and_description(origin);
        let given_names = [&label.name, &label.file_stem, &label.tool_name];
        self.result.name = match given_names.into_iter().flatten().next() {
            Some(name) => name.clone(),
            None => name_from(artifact_name),
        };
        description.clone_into(&mut self.result.description);
        if table.is_column_order_arbitrary() {
            self.amendment.order_of = self.result.sql.clone();
        }
        self.amendment.total_rows = label.row_count;
        self.result.table = Some(table);
        self.sent_as.push(sending);
        self.label = label;
    }

    pub fn is_only_from_tool(&self) -> bool {
        self.sent_as
            .iter()
            .all(|sending| sending.form == Form::Tool)
    }

    /// Takes in that its table has come again. What a tool gave and the answer then shows is the
    /// answer's table, under the answer's name for it and with the tool's cut mark.
    pub fn repeat(&mut self, table: Arc<Table>, sending: Sending, origin: &Origin) {
        if self.is_only_from_tool()
            && let Some(from_tool) = self.result.table.replace(table)
        {
            let (artifact_name, _) = name_and_description(origin);
            self.result.name = name_from(artifact_name);
            self.amendment.is_possibly_cut = from_tool.possibly_cut;
            self.amendment.total_rows = from_tool.total_rows();
            self.amendment.origin = from_tool.origin;
        }
        self.sent_as.push(sending);
    }

    pub fn finish(mut self, has_answer_broken_off: bool, amended: &mut Amended) -> QueryResult {
        // BigQuery, which alone has jobs, sets no limit on rows.
        self.amendment.is_possibly_cut |= self.label.is_at_row_limit && self.result.job.is_none();
        self.amendment.has_broken_off = self.label.is_open_ended && has_answer_broken_off;
        let table = self.result.table.take();
        self.result.table = table.map(|table| amended.get(table, self.amendment));
        self.result.share_rows();
        self.result
    }
}

impl QueryResult {
    pub(super) fn holds(&self, table: &Table) -> bool {
        let known = self.table.as_ref();
        known.is_some_and(|known| known.same_values(table))
    }

    /// Gives the chart's rows to a result with no table, or the table's to a chart with no rows.
    fn share_rows(&mut self) {
        match (&self.chart, &self.table) {
            (Some(chart), None) => self.table = chart.data.clone(),
            (Some(chart), Some(table)) if chart.data.is_none() => {
                self.chart = Some(Chart::read(chart.spec.clone(), Some(table.clone())).into());
            }
            _ => {}
        }
    }
}

pub(super) fn name_and_description(origin: &Origin) -> (&str, &str) {
    match origin {
        Origin::Artifact { name, description } => (name, description),
        Origin::Status(_) | Origin::Message => ("", ""),
    }
}

/// An artifact's name as a table's, unless it would say nothing or is a word of SQL's own.
pub(super) fn name_from(artifact_name: &str) -> String {
    let name = text::identifier(artifact_name);
    if matches!(name.as_str(), "table" | "final_response" | "data_result") {
        String::new()
    } else {
        name
    }
}
