//! Reading a part that has no tags, by what it holds: prose, SQL, a table, a chart or a file.

use super::Pieces;
use crate::a2a::{Content, FileContent, Json, Part};
use crate::artifact::piece::{Form, Piece, Sql};
use crate::artifact::{Block, File, Passage, Step};
use crate::chart::Chart;
use crate::conversation::Origin;
use crate::table::read::{self, JsonTable, ReadError, Source};
use crate::table::{Table, markdown};
use crate::text::{self, Rope};

/// What a text in some format turns out to be.
enum Found {
    Sql(String),
    Table(JsonTable),
    Chart(Json),
}

pub(super) fn read(part: &Part, pieces: &mut Pieces<'_>) {
    match &part.content {
        Content::Text(text) if text.is_blank() => {}
        Content::Text(text) if pieces.is_progress() => {
            pieces.push(Piece::Step(Step::from_text(text)))
        }
        _ => read_as_answer(part, pieces),
    }
}

/// Reads a part as it would be read in an artifact, wherever it came.
pub(super) fn read_as_answer(part: &Part, pieces: &mut Pieces<'_>) {
    let media_type = part.media_type.split(';').next().unwrap_or_default();
    let media_type = media_type.trim().to_ascii_lowercase();
    match &part.content {
        Content::Text(text) => read_text(text, &media_type, pieces),
        Content::Data(json) => read_data(json, pieces),
        Content::File(content) => {
            let name = match &pieces.entry.output.origin {
                // ADK names a picture's artifact and not its part.
                Origin::Artifact { name, .. } if part.name.is_empty() && name.contains('.') => name,
                _ => &part.name,
            };
            read_file(name, media_type, content, pieces);
        }
    }
}

fn read_text(text: &Rope, media_type: &str, pieces: &mut Pieces<'_>) {
    let is_prose = matches!(media_type, "" | "text/plain" | "text/markdown");
    if is_prose && !text.head().trim_start().starts_with("```") {
        return read_prose(text, pieces);
    }
    let whole = text.to_string();
    let (language, body) = text::fenced(&whole).unwrap_or(("", &whole));
    let format = if is_prose { language } else { media_type };
    match by_format(&format.to_ascii_lowercase(), body) {
        // What stands beside the rows would be lost, so the text stays too.
        Some(Ok(Found::Table(read))) if read.has_more => {
            push_found(Found::Table(read), Form::Text, pieces);
            read_prose(text, pieces);
        }
        Some(Ok(found)) => push_found(found, Form::Text, pieces),
        Some(Err(_)) | None => read_prose(text, pieces),
    }
}

/// Markdown, with each table in it taken out as a table.
pub(super) fn read_prose(text: &Rope, pieces: &mut Pieces<'_>) {
    let mut start = 0;
    for table in markdown::locate(text) {
        push_prose(text, start..table.start, pieces);
        start = table.end;
        let is_row_closed = text.end().trim_end_matches(' ').ends_with(['|', '\n']);
        if table.end == text.byte_len() && (pieces.entry.is_draft || !is_row_closed) {
            pieces.push(Piece::OpenEnded);
        }
        let offset = table.start;
        pieces.push_table(Table::from_markdown(text, table), Form::Prose, offset);
    }
    push_prose(text, start..usize::MAX, pieces);
}

fn push_prose(text: &Rope, range: std::ops::Range<usize>, pieces: &mut Pieces<'_>) {
    let slices = text.slice(range);
    if slices.iter().any(|slice| !slice.trim().is_empty()) {
        for slice in &slices {
            let queries = fenced_queries(slice).map(|sql| Piece::LooseSql(sql.into()));
            pieces.list.extend(queries);
        }
        let passages = Passage::from_pieces(slices);
        pieces.push(Piece::Block(Block::Prose(passages.into())));
    }
}

fn fenced_queries(markdown: &str) -> impl Iterator<Item = &str> {
    let blocks = markdown.split("```sql\n").skip(1);
    let bodies = blocks.filter_map(|block| Some(block.split_once("\n```")?.0));
    bodies.filter(|body| text::sql::is_query(body))
}

fn read_data(json: &Json, pieces: &mut Pieces<'_>) {
    let found = in_json(json);
    if found.is_none()
        && let Some(wrapped) = JsonTable::find(json.text()).filter(|read| !read.is_bare)
    {
        let data = if wrapped.has_more {
            json.clone()
        } else {
            json.folded()
        };
        push_found(Found::Table(wrapped), Form::Data, pieces);
        return pieces.push(Piece::Block(Block::Data(data)));
    }
    let is_whole = match &found {
        Some(Found::Table(read)) => !read.has_more,
        other => other.is_some(),
    };
    if let Some(found) = found {
        push_found(found, Form::Data, pieces);
    }
    if !is_whole {
        pieces.push(Piece::Block(Block::Data(json.clone())));
    }
}

fn read_file(name: &str, mut media_type: String, content: &FileContent, pieces: &mut Pieces<'_>) {
    if media_type.is_empty() {
        media_type = mime_guess::from_path(name)
            .first_or_octet_stream()
            .to_string();
    }
    let problem = match content {
        FileContent::Undecodable => Some("its bytes are not valid base64".to_owned()),
        FileContent::Bytes(bytes) if !media_type.starts_with("image/") => {
            let outcome = read_file_bytes(name, &media_type, bytes, pieces);
            outcome.err().map(|problem| problem.to_string())
        }
        FileContent::Bytes(_) | FileContent::Link(_) => None,
    };
    let file = File {
        name: if name.is_empty() { "file" } else { name }.to_owned(),
        media_type,
        content: content.clone(),
        problem,
    };
    pieces.push(Piece::Block(Block::File(file.into())));
}

fn read_file_bytes(
    name: &str,
    media_type: &str,
    bytes: &[u8],
    pieces: &mut Pieces<'_>,
) -> Result<(), ReadError> {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let (text, _, had_errors) = encoding_rs::UTF_8.decode(bytes);
    let found =
        by_format(&extension.to_ascii_lowercase(), &text).or_else(|| by_format(media_type, &text));
    let Some(mut found) = found.transpose()? else {
        return Ok(());
    };
    if let Found::Table(read) = &mut found {
        if had_errors {
            let note = "The file is not UTF-8, so some letters show as �.";
            read.table.notes.push(note.into());
        }
        pieces.push(Piece::FileStem(text::identifier(stem)));
    }
    push_found(found, Form::File, pieces);
    Ok(())
}

/// Reads text in a format that a media type, a file extension or a fence's language names.
/// Nothing if the format is none of ours, or is JSON that holds no table or chart.
fn by_format(format: &str, text: &str) -> Option<Result<Found, ReadError>> {
    let table = |table| Found::Table(JsonTable::bare(table));
    match format.rsplit(['/', '+']).next()?.trim_start_matches("x-") {
        "sql" | "googlesql" | "bigquery" => Some(Ok(Found::Sql(text.to_owned()))),
        "csv" | "tsv" | "tab-separated-values" => {
            Some(read::delimited(text, Source::Text).map(table))
        }
        "jsonl" | "ndjson" | "jsonlines" => Some(read::json_lines(text).map(table)),
        "json" | "vega-lite" => match Json::parse(&text::json::quote_non_numbers(text)) {
            Some(json) => in_json(&json).map(Ok),
            None => Some(Err(ReadError::NotJson)),
        },
        _ => None,
    }
}

fn in_json(json: &Json) -> Option<Found> {
    if Chart::is_spec(json) {
        Some(Found::Chart(json.clone()))
    } else {
        JsonTable::read(json.text()).map(Found::Table)
    }
}

fn push_found(found: Found, form: Form, pieces: &mut Pieces<'_>) {
    let sql = |text: String, precedes_table| {
        Piece::Sql(Sql {
            text: text.into(),
            is_verified: false,
            precedes_table,
        })
    };
    match found {
        Found::Sql(text) => pieces.push(sql(text, false)),
        Found::Chart(spec) => pieces.push(Piece::Chart(Chart::read(spec, None).into())),
        Found::Table(read) => {
            if let Some(summary) = &read.summary {
                push_prose(&summary.as_str().into(), 0..usize::MAX, pieces);
            }
            if let Some(text) = read.sql {
                pieces.push(sql(text, true));
            }
            pieces.push_table(read.table, form, 0);
        }
    }
}
