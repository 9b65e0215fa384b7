//! A turn as the JSON that `ask` and `contexts show` print. Its keys are a contract with scripts.

use itertools::Itertools;
use serde::{Serialize, Serializer};

use crate::a2a::{FileContent, Json};
use crate::artifact::{Block, Turn};
use crate::conversation::State;
use crate::table::Table;

#[derive(Serialize)]
struct TurnJson<'a, Rows> {
    context: &'a str,
    question: String,
    state: State,
    #[serde(serialize_with = "prose")]
    text: &'a Turn,
    error: Option<String>,
    results: Vec<ResultJson<'a, Rows>>,
    files: Vec<FileJson<'a>>,
    data: Vec<&'a Json>,
    follow_ups: &'a [String],
}

#[derive(Serialize)]
struct ResultJson<'a, Rows> {
    name: &'a str,
    columns: Option<Vec<&'a str>>,
    rows: Option<Rows>,
    sql: Option<&'a str>,
    verified: bool,
    chart: Option<&'a Json>,
    job: Option<&'a Json>,
    sources: &'a [String],
    possibly_cut: bool,
    notes: &'a [String],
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

pub fn json<'a>(context: &'a str, turn: &'a Turn) -> impl Serialize {
    let (mut results, mut files, mut data) = (Vec::new(), Vec::new(), Vec::new());
    for block in &turn.blocks {
        match block {
            Block::Prose(_) => {}
            Block::Data(json) => data.push(json),
            Block::File(file) => files.push(FileJson {
                name: &file.name,
                media_type: &file.media_type,
                size: file.bytes().map(|bytes| bytes.len()),
                url: if let FileContent::Link(url) = &file.content {
                    Some(url)
                } else {
                    None
                },
            }),
            Block::Result(result) => {
                let table = result.table.as_deref();
                results.push(ResultJson {
                    name: &result.name,
                    columns: table.map(|table| table.names().collect()),
                    rows: table.map(Table::rows),
                    sql: result.sql.as_deref(),
                    verified: result.verified,
                    chart: result.chart.as_ref().map(|chart| &chart.spec),
                    job: result.job.as_ref(),
                    sources: &result.sources,
                    possibly_cut: table.is_some_and(|table| table.possibly_cut),
                    notes: table.map_or(&[], |table| &table.notes),
                });
            }
        }
    }
    let (question, error) = (
        turn.question.typed(),
        turn.failure.as_ref().map(ToString::to_string),
    );
    TurnJson {
        context,
        question,
        state: turn.state,
        text: turn,
        error,
        results,
        files,
        data,
        follow_ups: &turn.follow_ups,
    }
}
