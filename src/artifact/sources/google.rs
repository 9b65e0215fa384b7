//! Google's `gda_message` tags. Nothing else knows of them.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::{Pieces, content};
use crate::a2a::{Content, Json, Part};
use crate::artifact::Step;
use crate::artifact::piece::{Piece, Sql};
use crate::chart::Chart;
use crate::text::{self, Rope};

/// The row counts at which Google cuts a result from a database or from Looker, and a size just
/// under the 3 MB at which it cuts any.
const ROW_LIMITS: [usize; 2] = [1000, 5000];
const NEAR_SIZE_LIMIT: usize = 2_850_000;

const MESSAGE_LEVEL: &str =
    "https://geminidataanalytics.googleapis.com/a2a/extensions/messagelevel/v1";

/// Tags of parts that say nothing which another part does not.
const REDUNDANT: [&str; 6] = [
    "query_question",
    "query_name",
    "query_instructions",
    "big_query_job_destination_table",
    "big_query_job_schema",
    "result_schema",
];

#[derive(Deserialize)]
struct Metadata {
    #[serde(alias = "gdaMessage")]
    gda_message: Tag,
}

#[derive(Deserialize)]
struct Tag {
    #[serde(default, rename = "subType", alias = "sub_type")]
    sub_type: String,
    #[serde(default)]
    value: Value,
}

fn tag(part: &Part) -> Option<Tag> {
    let metadata: Metadata = part.metadata.as_ref()?.read()?;
    Some(metadata.gda_message)
}

/// Whether the tags of two neighbouring texts, if they have any, let them be chunks of one.
pub(super) fn continues(last: &Part, next: &Part) -> bool {
    let last = tag(last).map(|tag| tag.sub_type);
    let next = tag(next).map(|tag| tag.sub_type);
    last == next
        && matches!(
            last.as_deref(),
            None | Some("final_response" | "result_data")
        )
}

pub(super) fn read(part: &Part, pieces: &mut Pieces<'_>) -> bool {
    let Some(tag) = tag(part) else {
        return read_by_level(part, pieces);
    };
    match &part.content {
        Content::File(_) => false,
        _ if REDUNDANT.contains(&tag.sub_type.as_str()) => true,
        _ if tag.sub_type == "result_data" => {
            read_result(part, pieces);
            true
        }
        Content::Text(text) => read_text(&tag, text, pieces),
        Content::Data(data) => read_data(&tag, data, pieces),
    }
}

/// The data engineering agent says everything in status messages, and gives each a level.
fn read_by_level(part: &Part, pieces: &mut Pieces<'_>) -> bool {
    let (Content::Text(text), Some(metadata)) = (&part.content, pieces.entry.metadata) else {
        return false;
    };
    if !metadata.text().contains("messagelevel") || text.is_blank() {
        return false;
    }
    let metadata = metadata.value();
    let level = &metadata[MESSAGE_LEVEL];
    match level.get("messageLevel").unwrap_or(level).as_str() {
        Some("DEBUG" | "INFO" | "WARNING") => pieces.push(Piece::Aside(Step::from_text(text))),
        Some("USER") => content::read_prose(text, pieces),
        _ => return false,
    }
    true
}

fn read_text(tag: &Tag, text: &Rope, pieces: &mut Pieces<'_>) -> bool {
    // The same thing has come as the part's text in one month and as the tag's value in the next.
    let words = || {
        if text.is_blank() {
            tag.value.as_str().unwrap_or_default().to_owned()
        } else {
            text.to_string()
        }
    };
    match tag.sub_type.as_str() {
        "thought" => read_thought(text, pieces),
        "final_response" => content::read_prose(text, pieces),
        "generated_sql" => read_sql(&words(), false, pieces),
        "matched_query_sql" => read_sql(&words(), true, pieces),
        "matched_query_question" => pieces.push(Piece::MatchedQuestion(words())),
        "result_name" => pieces.push(Piece::Name(words().trim().to_owned())),
        "query_data_result_name" => pieces.push(Piece::ChartOf(words())),
        "followup_questions" if text.is_blank() => {}
        "followup_questions" => pieces.push(Piece::FollowUp(words().trim().to_owned())),
        _ if text.is_blank() => {
            let words = Content::Text(words().as_str().into());
            content::read(&words.into(), pieces);
        }
        _ => return false,
    }
    true
}

fn read_data(tag: &Tag, data: &Json, pieces: &mut Pieces<'_>) -> bool {
    match tag.sub_type.as_str() {
        "query_datasource" => pieces.push(Piece::Source(source_name(data))),
        "big_query_job" => pieces.push(Piece::Job(data.clone())),
        "result_vega_config" => pieces.push(Piece::Chart(Chart::read(data.clone(), None).into())),
        "followup_questions" => {
            let data = data.value();
            let Some(questions) = data["recommendedQuestionsResponse"]["questions"].as_array()
            else {
                return false;
            };
            for question in questions.iter().filter_map(Value::as_str) {
                pieces.push(Piece::FollowUp(question.to_owned()));
            }
        }
        _ => return false,
    }
    true
}

fn read_sql(text: &str, is_verified: bool, pieces: &mut Pieces<'_>) {
    let sql = text::fenced(text).map_or(text, |(_, body)| body);
    if !sql.trim().is_empty() {
        pieces.push(Piece::Sql(Sql {
            text: sql.into(),
            is_verified,
            precedes_table: true,
        }));
    }
}

/// A thought is a title and a body, or just one of them.
fn read_thought(text: &Rope, pieces: &mut Pieces<'_>) {
    if let Some(rows) = rows_returned(text.head()) {
        // It goes first, so that the thought's title is still the last piece.
        pieces.list.insert(0, Piece::RowCount(rows));
    }
    if let Some(Piece::Step(step)) = pieces.list.last_mut()
        && step.body.is_blank()
    {
        *step = Arc::new(Step {
            title: step.title.clone(),
            body: text.clone(),
        });
    } else if !text.is_blank() {
        pieces.push(Piece::Step(Step::from_text(text)));
    }
}

/// The number in `Query returned 25000 rows in 1.20s.`, which counts the rows before any cut.
fn rows_returned(thought: &str) -> Option<u64> {
    let (count, rest) = thought
        .trim()
        .strip_prefix("Query returned ")?
        .split_once(' ')?;
    count
        .replace(',', "")
        .parse()
        .ok()
        .filter(|_| rest.starts_with("row"))
}

fn read_result(part: &Part, pieces: &mut Pieces<'_>) {
    let size = match &part.content {
        Content::Text(text) => text.byte_len(),
        Content::Data(json) => json.text().len(),
        Content::File(_) => 0,
    };
    let start = pieces.list.len();
    content::read_as_answer(part, pieces);
    let mut is_at_row_limit = false;
    for piece in &mut pieces.list[start..] {
        if let Piece::Table(table, _) = piece {
            is_at_row_limit |= ROW_LIMITS.contains(&table.len());
            if size >= NEAR_SIZE_LIMIT {
                Arc::make_mut(table).possibly_cut = true;
            }
        }
    }
    if is_at_row_limit {
        pieces.list.insert(start, Piece::AtRowLimit);
    }
}

fn source_name(source: &Json) -> String {
    let reference = source.value();
    let keys = [
        "projectId",
        "datasetId",
        "tableId",
        "propertyGraphId",
        "lookmlModel",
        "explore",
    ];
    let path: Vec<&str> = keys
        .iter()
        .filter_map(|key| reference[key].as_str())
        .collect();
    if path.is_empty() {
        reference.to_string()
    } else {
        path.join(".")
    }
}

/// Where a BigQuery job is in Google's console.
pub fn job_link(job: &Json) -> Option<String> {
    const CONSOLE: &str = "https://console.cloud.google.com/bigquery";

    let job = job.value();
    let project = job["projectId"].as_str()?;
    let location = job["location"].as_str().unwrap_or("US");
    let reference = format!("bq:{location}:{}", job["jobId"].as_str()?);
    let query = [
        ("project", project),
        ("j", &reference),
        ("page", "queryresults"),
    ];
    url::Url::parse_with_params(CONSOLE, query)
        .ok()
        .map(String::from)
}
