//! Joining SQL, job, table and chart into results, and putting those among the other blocks.

use std::collections::HashSet;
use std::sync::Arc;

use super::amendment::Amended;
use super::partial::{PartialResult, Sending, TableLabel, name_and_description, name_from};
use super::piece::{Form, Piece, Sql};
use super::{Block, QueryResult, loose_sql};
use crate::a2a::Json;
use crate::chart::Chart;
use crate::conversation::Origin;
use crate::table::Table;
use crate::text;

/// How far back a repeat is looked for. Google repeats only the latest result.
pub(super) const RECENT: usize = 16;

/// The blocks of an answer while it is being put together.
#[derive(Default)]
pub(super) struct Blocks {
    slots: Vec<Slot>,
    results: Vec<PartialResult>,
    /// The result that the next piece joins, if it has room for it.
    open: Option<usize>,
    announced: Announced,
    /// Queries that came with no rows. Each goes to the table that has its columns, if one has.
    pub loose_sql: Vec<Arc<str>>,
    pub progress: Progress,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Progress {
    #[default]
    Whole,
    Arriving,
    BrokenOff,
}

enum Slot {
    Block(Block),
    /// An index into the results, which can still gain parts.
    Result(usize),
}

/// What has been said of a query, a table or a chart that is still to come.
#[derive(Default)]
struct Announced {
    sources: Vec<String>,
    matched_question: Option<String>,
    chart_of: Option<String>,
    table: TableLabel,
}

impl Blocks {
    pub fn is_empty(&self) -> bool {
        let is_folded = |slot: &Slot| matches!(slot, Slot::Block(block) if block.is_folded());
        self.slots.iter().all(is_folded)
    }

    pub fn has_prose(&self) -> bool {
        self.slots
            .iter()
            .any(|slot| matches!(slot, Slot::Block(Block::Prose(_))))
    }

    /// Adds a piece of the output that has this origin.
    pub fn add(&mut self, piece: Piece, origin: &Origin) {
        match piece {
            Piece::Block(block) => self.add_block(block),
            Piece::Sql(sql) => self.add_sql(sql),
            Piece::Job(job) => self.add_job(job),
            Piece::Table(table, form) => self.add_table(table, form, origin),
            Piece::Chart(chart) => self.add_chart(chart, origin),
            Piece::MatchedQuestion(question) => self.announced.matched_question = Some(question),
            Piece::Source(source) => self.announced.sources.push(source),
            Piece::Name(name) => self.announced.table.name = non_empty(name),
            Piece::FileStem(stem) => self.announced.table.file_stem = non_empty(stem),
            Piece::ChartOf(name) => self.announced.chart_of = Some(name),
            Piece::ToolName(name) => self.announced.table.tool_name = Some(text::identifier(&name)),
            Piece::RowCount(rows) => self.announced.table.row_count = Some(rows),
            Piece::AtRowLimit => self.announced.table.is_at_row_limit = true,
            Piece::OpenEnded => self.announced.table.is_open_ended = true,
            Piece::LooseSql(sql) => self.loose_sql.push(sql),
            Piece::Step(_)
            | Piece::Aside(_)
            | Piece::FollowUp(_)
            | Piece::Call(_)
            | Piece::Response(_) => {}
        }
    }

    fn result(&self, index: usize) -> &QueryResult {
        &self.results[index].result
    }

    /// The latest of the recent results that `matches`.
    fn find(&self, matches: impl Fn(&QueryResult) -> bool) -> Option<usize> {
        self.recent().find(|&index| matches(self.result(index)))
    }

    fn recent(&self) -> impl DoubleEndedIterator<Item = usize> + use<> {
        (0..self.results.len()).rev().take(RECENT)
    }

    fn begin(&mut self) -> usize {
        self.slots.push(Slot::Result(self.results.len()));
        self.results.push(PartialResult::default());
        self.results.len() - 1
    }

    fn open_or_begin(&mut self, has_room: impl Fn(&QueryResult) -> bool) -> usize {
        match self.open {
            Some(open) if has_room(self.result(open)) => open,
            _ => self.begin(),
        }
    }

    /// Makes a result the open one, and gives it the sources that were announced.
    fn join(&mut self, index: usize) -> &mut QueryResult {
        self.open = Some(index);
        let result = &mut self.results[index].result;
        for source in self.announced.sources.drain(..) {
            if !result.sources.contains(&source) {
                result.sources.push(source);
            }
        }
        result
    }

    fn add_block(&mut self, block: Block) {
        if let Block::Data(data) = &block
            && data.is_folded()
            && self
                .slots
                .iter()
                .rev()
                .take(RECENT)
                .any(|slot| matches!(slot, Slot::Block(Block::Data(known)) if known == data))
        {
            return;
        }
        // Prose ends a result, unless that still waits for its table.
        let has_table = self
            .open
            .is_some_and(|open| self.result(open).table.is_some());
        if has_table && matches!(block, Block::Prose(_)) {
            self.open = None;
        }
        self.slots.push(Slot::Block(block));
    }

    fn add_sql(&mut self, sql: Sql) {
        let repeated =
            self.find(|result| result.sql.as_deref().map(str::trim) == Some(sql.text.trim()));
        // A tool that runs the same query again may get other rows, as it does after a change.
        let repeated = repeated.filter(|_| self.announced.table.tool_name.is_none());
        let has_room = |open: &QueryResult| {
            open.sql.is_none() && !(sql.precedes_table && open.table.is_some())
        };
        let index = repeated.unwrap_or_else(|| self.open_or_begin(has_room));
        let matched_question = self.announced.matched_question.take();
        let result = self.join(index);
        result.sql.get_or_insert(sql.text);
        result.verified |= sql.is_verified;
        if result.matched_question.is_none() {
            result.matched_question = matched_question;
        }
    }

    fn add_job(&mut self, job: Json) {
        let repeated = self.find(|result| {
            let known = result.job.as_ref();
            known.is_some_and(|known| known.value() == job.value())
        });
        let index = repeated.or(self.open).unwrap_or_else(|| self.begin());
        self.join(index).job.get_or_insert(job);
    }

    fn add_table(&mut self, table: Arc<Table>, form: Form, origin: &Origin) {
        let label = std::mem::take(&mut self.announced.table);
        let sending = Sending::new(form, origin);
        let is_awaited = self
            .open
            .is_some_and(|open| self.result(open).table.is_none());
        if !is_awaited
            && let Some(index) = self.repeated_table(&table, label.name.as_deref(), sending)
        {
            self.results[index].repeat(table, sending, origin);
            self.open = Some(index);
            return;
        }
        if self.progress != Progress::Whole && form == Form::Prose && self.is_retyping(&table) {
            return;
        }

        let index = self.open_or_begin(|open| open.table.is_none());
        self.move_to_end(index);
        self.join(index);
        self.results[index].set_table(table, label, sending, origin);
    }

    /// The result that `table` only repeats. Two results can have equal values, as May's and
    /// June's do when both are zero, so a repeat must have the same name or come in another form.
    fn repeated_table(&self, table: &Table, name: Option<&str>, sending: Sending) -> Option<usize> {
        self.recent().rev().find(|&index| {
            let PartialResult {
                result, sent_as, ..
            } = &self.results[index];
            let may_repeat = match name {
                Some(name) => name == result.name,
                None => !sent_as.contains(&sending),
            };
            may_repeat && result.holds(table)
        })
    }

    /// Whether `table` is the start of a tool's rows, which the model is writing out again.
    fn is_retyping(&self, table: &Table) -> bool {
        self.recent().any(|index| {
            let partial = &self.results[index];
            let rows = partial.result.table.as_ref();
            partial.is_only_from_tool() && rows.is_some_and(|rows| rows.begins_as(table))
        })
    }

    /// A result stands where its table came, though its SQL may have come long before.
    fn move_to_end(&mut self, index: usize) {
        let is_its = |slot: &Slot| matches!(slot, Slot::Result(result) if *result == index);
        if let Some(slot) = self.slots.iter().rposition(is_its) {
            self.slots[slot..].rotate_left(1);
        }
    }

    fn add_chart(&mut self, chart: Arc<Chart>, origin: &Origin) {
        let announced = self.announced.chart_of.take();
        let table_name = chart.table_name.clone().or(announced);
        let is_repeat = |result: &QueryResult| {
            let known = result.chart.as_ref();
            known.is_some_and(|known| known.spec == chart.spec)
        };
        if self.find(is_repeat).is_some() {
            return;
        }
        let index = self.result_for_chart(&chart, table_name.as_deref());
        let result = self.join(index);
        if result.name.is_empty() {
            let (artifact_name, _) = name_and_description(origin);
            let title = if chart.title.is_empty() {
                artifact_name
            } else {
                &chart.title
            };
            result.name = table_name.unwrap_or_else(|| name_from(title));
        }
        result.chart = Some(chart);
    }

    fn result_for_chart(&mut self, chart: &Chart, table_name: Option<&str>) -> usize {
        if let Some(named) = self.find(|result| Some(result.name.as_str()) == table_name) {
            if self.result(named).chart.is_none() {
                return named;
            }
            // A second chart of a table is a result of its own.
            let index = self.begin();
            self.results[index] = self.results[named].clone();
            return index;
        }
        let drawn = self.find(|result| match &chart.data {
            Some(rows) => result.holds(rows),
            None => table_name.is_none() && result.table.is_some(),
        });
        match drawn {
            Some(index) if self.result(index).chart.is_none() => index,
            _ => self.open_or_begin(|open| open.chart.is_none()),
        }
    }

    pub fn finish(mut self, amended: &mut Amended) -> Vec<Block> {
        let first_recent = self.results.len().saturating_sub(RECENT);
        let recent = self.results[first_recent..].iter_mut();
        loose_sql::attach(
            &self.loose_sql,
            recent.map(|partial| &mut partial.result).collect(),
        );
        let mut taken = HashSet::new();
        let mut blocks = Vec::with_capacity(self.slots.len());
        for slot in self.slots {
            blocks.push(match slot {
                Slot::Block(block) => block,
                Slot::Result(index) => {
                    let mut result = std::mem::take(&mut self.results[index])
                        .finish(self.progress == Progress::BrokenOff, amended);
                    result.name = unique_name(&result.name, &mut taken);
                    Block::Result(result.into())
                }
            });
        }
        blocks
    }
}

/// A repeated name gets the result's number in its turn.
fn unique_name(wanted: &str, taken: &mut HashSet<String>) -> String {
    let base = if wanted.is_empty() { "result" } else { wanted };
    let mut name = base.to_owned();
    let mut number = taken.len();
    while !taken.insert(name.clone()) {
        number += 1;
        name = format!("{base}_{number}");
    }
    name
}

fn non_empty(text: String) -> Option<String> {
    (!text.is_empty()).then_some(text)
}
