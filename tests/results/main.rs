//! What askgrid makes of an agent's parts: tables, results, charts, local SQL and exports.

mod charts;
mod drafts;
mod exports;
mod frameworks;
mod joining;
mod loading;
mod local_sql;
mod properties;
mod queries;
mod recordings;
mod refusals;
mod reports;
mod sql_functions;
#[path = "../support/mod.rs"]
mod support;
mod tables;
mod tools;
mod totals;
mod values;
mod vega;

use std::sync::Arc;

use askgrid::a2a::{Dialect, Json};
use askgrid::artifact::{QueryResult, Turn, local};
use askgrid::chart::{Axes, Chart, Plot};
use askgrid::conversation::{Kind, Log, Question, Record, Thread};
use askgrid::export::report::Report;
use askgrid::export::{self, Format, Formulas};
use askgrid::table::Table;
use serde_json::Value;
use support::events::{artifact, completed, data, text};

fn replay(kind: Kind, records: impl IntoIterator<Item = Record>) -> Turn {
    let question = Question::new(kind, "What sold?", Thread::default());
    Turn::from(Log {
        question,
        records: records.into_iter().collect(),
        elapsed_ms: 0,
        is_live: false,
    })
}

fn record(event: Value) -> Record {
    Record::Event {
        dialect: Dialect::Google,
        text: event.to_string().into(),
    }
}

/// The turn that these events make, once it has completed.
fn turn(events: impl IntoIterator<Item = Value>) -> Turn {
    replay(
        Kind::Ask,
        events.into_iter().chain([completed()]).map(record),
    )
}

/// A turn in which each part is an artifact of its own.
fn turn_of(parts: impl IntoIterator<Item = Value>) -> Turn {
    turn(
        (0..)
            .zip(parts)
            .map(|(id, part): (u32, _)| artifact(&id.to_string(), [part])),
    )
}

#[track_caller]
fn only_result(turn: &Turn) -> &QueryResult {
    let results: Vec<_> = turn.results().collect();
    assert_eq!(results.len(), 1, "{:#?}", turn.blocks);
    results[0]
}

#[track_caller]
fn only_table(turn: &Turn) -> Arc<Table> {
    only_result(turn).table.clone().unwrap()
}

/// A data part, written as text so that its digits are exactly these.
fn json_part(json: &str) -> Value {
    data(serde_json::from_str(json).unwrap())
}

#[track_caller]
fn json_table(json: &str) -> Arc<Table> {
    only_table(&turn_of([json_part(json)]))
}

#[track_caller]
fn markdown_table(markdown: &str) -> Arc<Table> {
    only_table(&turn_of([text(markdown)]))
}

/// A Markdown table of one column, whose cells are separated by semicolons here.
fn one_column(name: &str, cells: &str) -> String {
    format!("| {name} |\n|-|\n| {} |\n", cells.replace(';', " |\n| "))
}

#[track_caller]
fn column(name: &str, cells: &str) -> Arc<Table> {
    markdown_table(&one_column(name, cells))
}

/// The turn as `ask --format json` prints it.
fn printed(turn: &Turn) -> Value {
    let mut json = serde_json::to_value(export::turn::json("", turn)).unwrap();
    // Two readings of one answer may be a second apart.
    json["asked_at"].take();
    json
}

fn run_sql(turns: &[Turn], sql: &str) -> Result<Turn, String> {
    let record =
        local::query(turns.iter().cloned(), sql, || false).map_err(|error| format!("{error:#}"))?;
    Ok(replay(Kind::Sql, [record]))
}

#[track_caller]
fn selected(turns: &[Turn], sql: &str) -> String {
    rows(&only_table(&run_sql(turns, sql).unwrap()))
}

fn report(format: Report, title: &str, turns: &[Turn]) -> String {
    let mut bytes = Vec::new();
    format.write(title, turns, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// The rows as compact JSON, which shows both digits and types.
fn rows(table: &Table) -> String {
    serde_json::to_string(&table.rows()).unwrap()
}

/// `k,v [["a",1]]`.
fn contents(table: &Table) -> String {
    format!(
        "{} {}",
        table.names().collect::<Vec<_>>().join(","),
        rows(table)
    )
}

fn exported_bytes(result: &QueryResult, format: Format, formulas: Formulas) -> Vec<u8> {
    let mut bytes = Vec::new();
    export::write(result, format, formulas, &mut bytes).unwrap();
    bytes
}

fn exported(result: &QueryResult, format: Format) -> String {
    String::from_utf8(exported_bytes(result, format, Formulas::Guarded)).unwrap()
}

fn holding(table: Arc<Table>) -> QueryResult {
    QueryResult {
        name: "sales".into(),
        table: Some(table),
        ..QueryResult::default()
    }
}

/// A spec that draws the rows of a CSV text.
fn chart(csv: &str, spec: Value) -> Chart {
    Chart::read(
        Json::from(spec),
        Some(Table::from_delimited(csv).unwrap().into()),
    )
}

#[track_caller]
fn axes(chart: &Chart) -> &Axes {
    match chart.plots.as_deref() {
        Ok([Plot::Axes(axes)]) => axes,
        other => panic!("not one plot with axes: {other:?}"),
    }
}

/// What the cursor reads at each of its stops.
#[track_caller]
fn readouts(chart: &Chart) -> Vec<String> {
    let plots = chart.plots.as_ref().unwrap().iter();
    plots
        .flat_map(|plot| (0..plot.stops()).map(|stop| plot.readout(stop)))
        .collect()
}
