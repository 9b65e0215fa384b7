//! Google's `gda_message` tags. Nothing else knows of them.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::piece::{self, Piece};
use super::{Chart, Step};
use crate::a2a::{Content, Json, Part};
use crate::text::{self, Rope};

/// The row counts at which Google cuts a result, and a size just under the 3 MB at which it does.
const ROW_LIMITS: [usize; 2] = [1000, 5000];
const NEAR_SIZE_LIMIT: usize = 2_850_000;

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
    part.metadata
        .as_ref()
        .and_then(Json::read::<Metadata>)
        .map(|metadata| metadata.gda_message)
}

/// Whether the tags of two neighbouring texts, if they have any, let them be chunks of one.
pub(super) fn continues(last: &Part, next: &Part) -> bool {
    let [last, next] = [last, next].map(|part| tag(part).map(|tag| tag.sub_type));
    last == next
        && matches!(
            last.as_deref(),
            None | Some("final_response" | "result_data")
        )
}

/// Reads a tagged part into `pieces`. Returns false for a part to be shown by its content instead.
pub(super) fn read(part: &Part, pieces: &mut Vec<Piece>) -> bool {
    let Some(tag) = tag(part) else { return false };
    let empty = Rope::default();
    let (rope, data) = match &part.content {
        Content::Text(rope) => (rope, None),
        Content::Data(data) => (&empty, Some(data)),
        Content::File(_) => return false,
    };
    // The same thing has come as the part's text in one month and as the tag's value in the next.
    let text = || {
        if rope.is_blank() {
            tag.value.as_str().unwrap_or_default().to_owned()
        } else {
            rope.to_string()
        }
    };
    let sql = |verified| {
        let text = text();
        let sql = text::fenced(&text).map_or(text.as_str(), |(_, body)| body);
        (!sql.trim().is_empty()).then(|| Piece::Sql {
            text: sql.into(),
            verified,
            leads: true,
        })
    };
    match (tag.sub_type.as_str(), data) {
        ("thought", None) => thought(rope, pieces),
        ("final_response", None) => piece::prose(rope, pieces),
        ("generated_sql", None) => pieces.extend(sql(false)),
        ("matched_query_sql", None) => pieces.extend(sql(true)),
        ("matched_query_question", None) => pieces.push(Piece::Matched(text())),
        ("result_name", None) => pieces.push(Piece::Name(text().trim().to_owned())),
        ("query_data_result_name", None) => pieces.push(Piece::ChartOf(text())),
        ("query_datasource", Some(source)) => pieces.push(Piece::Source(table_name(source))),
        ("big_query_job", Some(job)) => pieces.push(Piece::Job(job.clone())),
        ("result_vega_config", Some(spec)) => {
            pieces.push(Piece::Chart(Chart::read(spec.clone(), None).into()))
        }
        ("result_data", _) => result_data(part, pieces),
        ("followup_questions", None) => {
            pieces.extend((!rope.is_blank()).then(|| Piece::FollowUp(text().trim().into())))
        }
        ("followup_questions", Some(data)) => {
            let data = data.value();
            let Some(questions) = data["recommendedQuestionsResponse"]["questions"].as_array()
            else {
                return false;
            };
            pieces.extend(
                questions
                    .iter()
                    .filter_map(Value::as_str)
                    .map(|question| Piece::FollowUp(question.into())),
            );
        }
        ("query_question" | "query_name" | "query_instructions", _) => {}
        ("big_query_job_destination_table" | "big_query_job_schema" | "result_schema", _) => {}
        (_, None) if rope.is_blank() => piece::prose(&text().as_str().into(), pieces),
        _ => return false,
    }
    true
}

/// A thought is a title and a body, or just one of them.
fn thought(text: &Rope, pieces: &mut Vec<Piece>) {
    if let Some(Piece::Step(step)) = pieces.last_mut()
        && step.body.is_blank()
    {
        *step = Arc::new(Step {
            title: step.title.clone(),
            body: text.clone(),
        });
    } else if !text.is_blank() {
        pieces.push(Piece::Step(piece::step(text)));
    }
}

fn result_data(part: &Part, pieces: &mut Vec<Piece>) {
    let start = pieces.len();
    let size = match &part.content {
        Content::Text(rope) => rope.pieces().map(str::len).sum(),
        Content::Data(json) => json.text().len(),
        Content::File(_) => 0,
    };
    piece::by_content(part, false, pieces);
    for piece in &mut pieces[start..] {
        if let Piece::Table(table) = piece
            && (ROW_LIMITS.contains(&table.len()) || size >= NEAR_SIZE_LIMIT)
        {
            Arc::make_mut(table).possibly_cut = true;
        }
    }
}

fn table_name(source: &Json) -> String {
    let reference = source.value();
    let path: Vec<_> = ["projectId", "datasetId", "tableId"]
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
    let job = job.value();
    let (project, id) = (job["projectId"].as_str()?, job["jobId"].as_str()?);
    let reference = format!("bq:{}:{id}", job["location"].as_str().unwrap_or("US"));
    let query = [
        ("project", project),
        ("j", &reference),
        ("page", "queryresults"),
    ];
    url::Url::parse_with_params("https://console.cloud.google.com/bigquery", query)
        .ok()
        .map(String::from)
}
