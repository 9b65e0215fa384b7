//! A turn as the JSON that `ask` and `contexts show` print. Its keys are a contract with scripts.

use itertools::Itertools;
use serde::{Serialize, Serializer};

use crate::a2a::{FileContent, Json};
use crate::artifact::{Block, File, QueryResult, Turn};
use crate::conversation::{State, TurnIndex};
use crate::figures::{Figure, Trace, Tracer};
use crate::table::{Column, ColumnType, Table};
use crate::text;

#[derive(Serialize)]
struct TurnJson<'a> {
    context: Option<&'a str>,
    turn: Option<usize>,
    asked_at: Option<String>,
    agent: Option<&'a str>,
    question: String,
    state: State,
    #[serde(serialize_with = "prose")]
    text: &'a Turn,
    error: Option<String>,
    results: Vec<ResultJson<'a>>,
    figures: Vec<FigureJson>,
    files: Vec<FileJson<'a>>,
    data: Vec<&'a Json>,
    follow_ups: &'a [String],
    choices: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    comparison: Option<&'a Json>,
}

#[derive(Serialize)]
struct ResultJson<'a> {
    name: &'a str,
    columns: Option<Vec<&'a str>>,
    types: Option<Vec<ColumnType>>,
    #[serde(serialize_with = "rows")]
    rows: Option<&'a Table>,
    total_rows: Option<u64>,
    sql: Option<&'a str>,
    verified: bool,
    chart: Option<&'a Json>,
    job: Option<&'a Json>,
    sources: &'a [String],
    possibly_cut: bool,
    notes: &'a [String],
}

#[derive(Serialize)]
struct FigureJson {
    text: String,
    found: bool,
    how: Option<String>,
}

#[derive(Serialize)]
struct FileJson<'a> {
    name: &'a str,
    media_type: &'a str,
    size: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<&'a str>,
}

fn prose<S: Serializer>(turn: &Turn, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&turn.prose().format(""))
}

fn rows<S: Serializer>(table: &Option<&Table>, serializer: S) -> Result<S::Ok, S::Error> {
    table.map(Table::rows).serialize(serializer)
}

/// Figures are looked for only in the turn's own tables.
pub fn json<'a>(context: &'a str, turn: &'a Turn) -> impl Serialize {
    let trace = Tracer::default().trace(TurnIndex(0), turn);
    placed_json(Some(context), None, turn.question.agent(), turn, trace)
}

/// A turn that is not saved has no `context` and no `index`.
pub(crate) fn placed_json<'a>(
    context: Option<&'a str>,
    index: Option<TurnIndex>,
    agent: Option<&'a str>,
    turn: &'a Turn,
    trace: Trace,
) -> impl Serialize {
    let mut json = TurnJson {
        context,
        turn: index.map(TurnIndex::number),
        asked_at: text::rfc3339(turn.question.asked_at),
        agent,
        comparison: turn.comparison_json(),
        question: turn.question.typed(),
        state: turn.state,
        text: turn,
        error: turn.failure.as_ref().map(ToString::to_string),
        results: Vec::new(),
        figures: trace.figures.into_iter().map(FigureJson::new).collect(),
        files: Vec::new(),
        data: Vec::new(),
        follow_ups: &turn.follow_ups,
        choices: turn
            .prompt()
            .map(|prompt| prompt.choices())
            .unwrap_or_default(),
    };
    for block in turn.answer_blocks() {
        match block {
            Block::Prose(_) => {}
            Block::Result(result) => json.results.push(ResultJson::new(result)),
            Block::File(file) => json.files.push(FileJson::new(file)),
            Block::Data(data) => json.data.push(data),
        }
    }
    json
}

impl<'a> ResultJson<'a> {
    fn new(result: &'a QueryResult) -> Self {
        let table = result.table.as_deref();
        Self {
            name: &result.name,
            columns: table.map(|table| table.names().collect()),
            types: table.map(|table| table.columns().iter().map(Column::column_type).collect()),
            rows: table,
            total_rows: table.and_then(Table::total_rows),
            sql: result.sql.as_deref(),
            verified: result.verified,
            chart: result.chart.as_ref().map(|chart| &chart.spec),
            job: result.job.as_ref(),
            sources: &result.sources,
            possibly_cut: table.is_some_and(|table| table.possibly_cut),
            notes: table.map_or(&[], |table| &table.notes),
        }
    }
}

impl FigureJson {
    fn new(figure: Figure) -> Self {
        Self {
            text: figure.text,
            found: figure.finding.is_some(),
            how: figure.finding.map(|finding| finding.how),
        }
    }
}

impl<'a> FileJson<'a> {
    fn new(file: &'a File) -> Self {
        Self {
            name: &file.name,
            media_type: &file.media_type,
            size: file.bytes().map(|bytes| bytes.len()),
            url: match &file.content {
                FileContent::Link(url) => Some(url),
                FileContent::Bytes(_) | FileContent::Undecodable => None,
            },
        }
    }
}
