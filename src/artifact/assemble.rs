//! Joining the pieces of a turn's outputs into its steps, prose and results, each shown once.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use super::piece::{self, Piece};
use super::{Block, Chart, QueryResult, Step, Table, Turn};
use crate::a2a::Content;
use crate::conversation::{Failure, Fault, Fold, Origin, Output, State};
use crate::text;

/// How many results back a repeat is looked for. Google repeats only the latest.
const RECENT: usize = 16;

pub(super) fn turn<'a>(
    fold: &Fold,
    readings: impl Iterator<Item = &'a [Piece]>,
    elapsed: Duration,
) -> Turn {
    let outputs = fold.outputs();
    let is_artifact = |output: &&Output| matches!(output.origin, Origin::Artifact { .. });
    let latest: Vec<_> = outputs
        .iter()
        .rev()
        .filter(is_artifact)
        .take(RECENT)
        .collect();
    let is_echo = |output: &Output| latest.iter().any(|artifact| same_text(artifact, output));

    let mut answer = Assembly::default();
    let mut failure = fold.failure().cloned();
    let mut last_words = None;
    for (output, pieces) in outputs.iter().zip(readings) {
        match &output.origin {
            Origin::Artifact { name, description } => answer.add(pieces, name, description),
            Origin::Status(state) if state.is_unsuccessful() => {
                let message = texts(output)
                    .map(ToString::to_string)
                    .collect::<Vec<_>>()
                    .join("\n");
                failure = failure
                    .or((!message.trim().is_empty())
                        .then(|| Failure::new(Fault::Other, message, "")));
            }
            Origin::Status(state) if !state.is_waiting() && is_echo(output) => {}
            Origin::Status(_) | Origin::Message => {
                answer.add(pieces, "", "");
                last_words = pieces
                    .iter()
                    .any(|piece| matches!(piece, Piece::Step(_)))
                    .then_some(output)
                    .or(last_words);
            }
        }
    }
    // Some agents never send an artifact, and what they last said while working is their answer.
    let has_prose = answer
        .slots
        .iter()
        .any(|slot| matches!(slot, Slot::Block(Block::Prose(_))));
    let is_unanswered = answer.slots.is_empty() || (latest.is_empty() && !has_prose);
    if let Some(output) = last_words.filter(|_| is_unanswered && fold.state() == State::Completed) {
        let mut pieces = Vec::new();
        texts(output).for_each(|text| piece::prose(text, &mut pieces));
        answer.steps.pop();
        answer.add(&pieces, "", "");
    }
    let state = fold.state();
    let unexplained = || {
        Failure::new(
            Fault::Other,
            format!("The task ended as {state}, and the agent gave no reason."),
            "",
        )
    };
    let failure = failure.or_else(|| state.is_unsuccessful().then(unexplained));
    let (steps, follow_ups) = (
        std::mem::take(&mut answer.steps),
        std::mem::take(&mut answer.follow_ups),
    );
    let question = fold.question().clone();
    Turn {
        question,
        state,
        elapsed,
        failure,
        thread: fold.thread(),
        is_resumable: fold.is_resumable(),
        steps,
        follow_ups,
        blocks: answer.finish(),
    }
}

fn texts(output: &Output) -> impl Iterator<Item = &text::Rope> {
    output.parts.iter().filter_map(|part| {
        if let Content::Text(text) = &part.content {
            Some(text)
        } else {
            None
        }
    })
}

fn same_text(artifact: &Output, message: &Output) -> bool {
    let is_text =
        texts(message).count() == message.parts.len() && !texts(message).all(text::Rope::is_blank);
    is_text && texts(artifact).eq(texts(message))
}

enum Slot {
    Block(Block),
    Result(usize),
}

#[derive(Default)]
struct Assembly {
    slots: Vec<Slot>,
    results: Vec<QueryResult>,
    steps: Vec<Arc<Step>>,
    follow_ups: Vec<String>,
    /// The result that the next piece joins, if it has room for it.
    open: Option<usize>,
    /// What has been said of a query, table or chart that is still to come.
    sources: Vec<String>,
    matched: Option<String>,
    name: Option<String>,
    chart_of: Option<String>,
}

impl Assembly {
    fn add(&mut self, pieces: &[Piece], artifact_name: &str, description: &str) {
        let mut stem = None;
        for piece in pieces.iter().cloned() {
            match piece {
                Piece::Block(block) => {
                    if matches!(block, Block::Prose(_)) {
                        self.open = self.open.filter(|&open| self.results[open].table.is_none());
                    }
                    self.slots.push(Slot::Block(block));
                }
                Piece::Step(step) => self.steps.push(step),
                Piece::FollowUp(question)
                    if self
                        .follow_ups
                        .iter()
                        .take(RECENT)
                        .any(|known| *known == question) => {}
                Piece::FollowUp(question) => self.follow_ups.push(question),
                Piece::Matched(question) => self.matched = Some(question),
                Piece::Source(source) => self.sources.push(source),
                Piece::Name(name) => self.name = Some(name),
                Piece::Stem(name) => stem = Some(name).filter(|name| !name.is_empty()),
                Piece::ChartOf(name) => self.chart_of = Some(name),
                Piece::Sql {
                    text,
                    verified,
                    leads,
                } => self.sql(text, verified, leads),
                Piece::Job(job) => {
                    let known = self.find(|result| {
                        result
                            .job
                            .as_ref()
                            .is_some_and(|known| known.value() == job.value())
                    });
                    let at = known.or(self.open).unwrap_or_else(|| self.begin());
                    self.join(at).job.get_or_insert(job);
                }
                Piece::Table(table) => {
                    self.table(
                        table,
                        stem.take().unwrap_or_else(|| name_from(artifact_name)),
                        description,
                    );
                }
                Piece::Chart(chart) => self.chart(chart, artifact_name),
            }
        }
    }

    fn find(&self, matches: impl Fn(&QueryResult) -> bool) -> Option<usize> {
        (0..self.results.len())
            .rev()
            .take(RECENT)
            .find(|&at| matches(&self.results[at]))
    }

    fn begin(&mut self) -> usize {
        self.slots.push(Slot::Result(self.results.len()));
        self.results.push(QueryResult::default());
        self.results.len() - 1
    }

    fn open_or_begin(&mut self, has_room: impl Fn(&QueryResult) -> bool) -> usize {
        self.open
            .filter(|&open| has_room(&self.results[open]))
            .unwrap_or_else(|| self.begin())
    }

    fn join(&mut self, at: usize) -> &mut QueryResult {
        self.open = Some(at);
        let result = &mut self.results[at];
        for source in self.sources.drain(..) {
            if !result.sources.contains(&source) {
                result.sources.push(source);
            }
        }
        result
    }

    fn sql(&mut self, text: Arc<str>, verified: bool, leads: bool) {
        let repeated =
            self.find(|result| result.sql.as_deref().map(str::trim) == Some(text.trim()));
        let at = repeated.unwrap_or_else(|| {
            self.open_or_begin(|open| open.sql.is_none() && !(leads && open.table.is_some()))
        });
        let matched = self.matched.take();
        let result = self.join(at);
        result.sql.get_or_insert(text);
        result.verified |= verified;
        result.matched_question = result.matched_question.take().or(matched);
    }

    fn table(&mut self, table: Arc<Table>, fallback_name: String, description: &str) {
        let name = self.name.take().filter(|name| !name.is_empty());
        let awaited = self
            .open
            .is_some_and(|open| self.results[open].table.is_none());
        let repeated = self.find(|result| {
            result.holds(&table) && name.as_ref().is_none_or(|name| *name == result.name)
        });
        if let Some(at) = repeated.filter(|_| !awaited) {
            self.open = Some(at);
            return;
        }
        let at = self.open_or_begin(|open| open.table.is_none());
        // A result stands where its table came: SQL can arrive long before, among the steps.
        if let Some(slot) = self
            .slots
            .iter()
            .rposition(|slot| matches!(slot, Slot::Result(result) if *result == at))
        {
            self.slots[slot..].rotate_left(1);
        }
        let result = self.join(at);
        result.name = name.unwrap_or(fallback_name);
        result.description = description.to_owned();
        result.table = Some(table);
    }

    fn chart(&mut self, chart: Arc<Chart>, artifact_name: &str) {
        let announced = self.chart_of.take();
        let name = chart.table_name.clone().or(announced);
        if self
            .find(|result| {
                result
                    .chart
                    .as_ref()
                    .is_some_and(|known| known.spec == chart.spec)
            })
            .is_some()
        {
            return;
        }
        let at = match self.find(|result| Some(&result.name) == name.as_ref()) {
            Some(at) if self.results[at].chart.is_none() => at,
            Some(first) => {
                let at = self.begin();
                self.results[at] = self.results[first].clone();
                at
            }
            None => {
                let is_drawn = |result: &QueryResult| match &chart.data {
                    Some(rows) => result.holds(rows),
                    None => name.is_none() && result.table.is_some(),
                };
                let drawn = self
                    .find(is_drawn)
                    .filter(|&at| self.results[at].chart.is_none());
                drawn.unwrap_or_else(|| self.open_or_begin(|open| open.chart.is_none()))
            }
        };
        let result = self.join(at);
        if result.name.is_empty() {
            result.name = name.unwrap_or_else(|| {
                name_from(if chart.title.is_empty() {
                    artifact_name
                } else {
                    &chart.title
                })
            });
        }
        result.chart = Some(chart);
    }

    fn finish(mut self) -> Vec<Block> {
        let mut taken = HashSet::new();
        let mut finished = |mut result: QueryResult| {
            let base = if result.name.is_empty() {
                "result".to_owned()
            } else {
                result.name
            };
            let numbered = (taken.len() + 1..).map(|number| format!("{base}_{number}"));
            result.name = [base.clone()]
                .into_iter()
                .chain(numbered)
                .find(|name| taken.insert(name.clone()))
                .unwrap_or(base);
            match (&result.chart, &result.table) {
                (Some(chart), None) => result.table = chart.data.clone(),
                (Some(chart), Some(table)) if chart.data.is_none() => {
                    result.chart =
                        Some(Chart::read(chart.spec.clone(), Some(table.clone())).into());
                }
                _ => {}
            }
            Block::Result(result.into())
        };
        let block = |slot| match slot {
            Slot::Block(block) => block,
            Slot::Result(at) => finished(std::mem::take(&mut self.results[at])),
        };
        self.slots.into_iter().map(block).collect()
    }
}

impl QueryResult {
    fn holds(&self, table: &Table) -> bool {
        self.table
            .as_ref()
            .is_some_and(|known| known.same_values(table))
    }
}

/// An artifact's name as a table's, unless it would say nothing or is a word of SQL's own.
fn name_from(artifact_name: &str) -> String {
    let name = text::identifier(artifact_name);
    if matches!(name.as_str(), "table" | "final_response" | "data_result") {
        String::new()
    } else {
        name
    }
}
