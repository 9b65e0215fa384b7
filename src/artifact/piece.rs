//! What each part of one output is, before parts are joined into results.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Block, Chart, File, Passage, Step, Table, google};
use crate::a2a::{Content, FileContent, Json, Part};
use crate::conversation::{Kind, Origin, Output};
use crate::table::markdown;
use crate::text::{self, Rope};

#[derive(Clone, Debug)]
pub(super) enum Piece {
    Block(Block),
    Step(Arc<Step>),
    FollowUp(String),
    /// `leads` is set for SQL that is known to come before its table, never after.
    Sql {
        text: Arc<str>,
        verified: bool,
        leads: bool,
    },
    Matched(String),
    Source(String),
    Job(Json),
    /// The name of the next table.
    Name(String),
    /// The name of the file that the next table is from, which may only repeat an earlier one.
    Stem(String),
    Table(Arc<Table>),
    /// The name of the table that the next chart draws.
    ChartOf(String),
    Chart(Arc<Chart>),
}

pub(super) fn read(output: &Output, kind: Kind) -> Vec<Piece> {
    let is_progress = matches!(output.origin, Origin::Status(state) if state.is_running());
    let mut pieces = Vec::new();
    let is_artifact = matches!(output.origin, Origin::Artifact { .. });
    for run in output.parts.chunk_by(|a, b| is_artifact && continues(a, b)) {
        let part = joined(run);
        if !google::read(&part, &mut pieces) {
            by_content(&part, is_progress, &mut pieces);
        }
    }
    if kind == Kind::Load {
        let is_delimited = output
            .parts
            .iter()
            .all(|part| part.media_type == "text/csv");
        pieces.retain(|piece| !matches!(piece, Piece::Block(Block::File(_))));
        for piece in &mut pieces {
            if let (true, Piece::Table(table)) = (is_delimited, piece) {
                *table = table.tidied().into();
            }
        }
    }
    pieces
}

/// Whether `next` is one more chunk of a text, and a part of its own only because its metadata differs.
fn continues(last: &Part, next: &Part) -> bool {
    let (Content::Text(before), Content::Text(after)) = (&last.content, &next.content) else {
        return false;
    };
    let opens_table = after
        .head()
        .lines()
        .filter(|line| !line.is_empty())
        .nth(1)
        .is_some_and(text::is_table_rule);
    let is_fenced = |text: &Rope| text::fenced(text.head()).is_some();
    let stands_alone = opens_table || is_fenced(before) || is_fenced(after);
    last.metadata != next.metadata
        && last.media_type == next.media_type
        && !stands_alone
        && google::continues(last, next)
}

fn joined(run: &[Part]) -> Cow<'_, Part> {
    let mut whole = Cow::Borrowed(&run[0]);
    for part in &run[1..] {
        if let (Content::Text(text), Content::Text(more)) =
            (&mut whole.to_mut().content, &part.content)
        {
            text.append(more);
        }
    }
    whole
}

pub(super) fn by_content(part: &Part, is_progress: bool, pieces: &mut Vec<Piece>) {
    let media_type = part
        .media_type
        .split(';')
        .next()
        .unwrap_or_default()
        .trim()
        .to_ascii_lowercase();
    match &part.content {
        Content::Text(text) if text.is_blank() => {}
        Content::Text(text) if is_progress => pieces.push(Piece::Step(step(text))),
        Content::Text(text) => {
            let is_prose = matches!(media_type.as_str(), "" | "text/plain" | "text/markdown");
            if is_prose && !text.head().trim_start().starts_with("```") {
                return prose(text, pieces);
            }
            let whole = text.to_string();
            let (language, body) = text::fenced(&whole).unwrap_or(("", &whole));
            match by_format(
                &if is_prose {
                    language.to_ascii_lowercase()
                } else {
                    media_type
                },
                body,
            ) {
                Some(Ok(piece)) => pieces.push(piece),
                _ => prose(text, pieces),
            }
        }
        Content::Data(json) => pieces.push(data(json.clone())),
        Content::File(content) => file(&part.name, media_type, content, pieces),
    }
}

/// Reads text in a format that a media type, a file extension or a fence's language names.
fn by_format(format: &str, text: &str) -> Option<Result<Piece, String>> {
    let table = |table: Result<Table, String>| table.map(|table| Piece::Table(table.into()));
    Some(
        match format.rsplit(['/', '+']).next()?.trim_start_matches("x-") {
            "sql" | "googlesql" | "bigquery" => Ok(Piece::Sql {
                text: text.into(),
                verified: false,
                leads: false,
            }),
            "csv" | "tsv" | "tab-separated-values" => table(Table::from_delimited(text)),
            "jsonl" | "ndjson" | "jsonlines" => table(Table::from_json_lines(text)),
            "json" | "vega-lite" => match Json::parse(text).map(data) {
                Some(Piece::Block(_)) => return None,
                piece => piece.ok_or_else(|| "it is not valid JSON".into()),
            },
            _ => return None,
        },
    )
}

fn data(json: Json) -> Piece {
    if Chart::is_spec(&json) {
        return Piece::Chart(Chart::read(json, None).into());
    }
    match Table::from_json(json.text()) {
        Some(table) => Piece::Table(table.into()),
        None => Piece::Block(Block::Data(json)),
    }
}

fn file(name: &str, media_type: String, content: &FileContent, pieces: &mut Vec<Piece>) {
    let guessed = || {
        mime_guess::from_path(name)
            .first_or_octet_stream()
            .to_string()
    };
    let media_type = if media_type.is_empty() {
        guessed()
    } else {
        media_type
    };
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let mut problem = matches!(content, FileContent::Undecodable)
        .then(|| "its bytes are not valid base64".to_owned());
    if let FileContent::Bytes(bytes) = content
        && !media_type.starts_with("image/")
    {
        let (text, _, had_errors) = encoding_rs::UTF_8.decode(bytes);
        match by_format(&extension.to_ascii_lowercase(), &text)
            .or_else(|| by_format(&media_type, &text))
        {
            Some(Ok(Piece::Table(mut table))) => {
                if had_errors {
                    Arc::make_mut(&mut table)
                        .notes
                        .push("The file is not UTF-8, so some letters show as �.".into());
                }
                pieces.extend([Piece::Stem(text::identifier(stem)), Piece::Table(table)]);
            }
            Some(Ok(piece)) => pieces.push(piece),
            Some(Err(cause)) => problem = Some(cause),
            None => {}
        }
    }
    let name = if name.is_empty() { "file" } else { name }.to_owned();
    pieces.push(Piece::Block(Block::File(
        File {
            name,
            media_type,
            content: content.clone(),
            problem,
        }
        .into(),
    )));
}

/// Markdown, with each table in it taken out as a table.
pub(super) fn prose(text: &Rope, pieces: &mut Vec<Piece>) {
    let mut start = 0;
    for table in markdown::locate(text).into_iter().map(Some).chain([None]) {
        let before = text.slice(start..table.as_ref().map_or(usize::MAX, |table| table.start));
        if before.iter().any(|piece| !piece.trim().is_empty()) {
            pieces.push(Piece::Block(Block::Prose(
                Passage::from_pieces(before).into(),
            )));
        }
        if let Some(table) = table {
            start = table.end;
            pieces.push(Piece::Table(Table::from_markdown(text, table).into()));
        }
    }
}

/// A short text is a step's title; a long one is its body, under its first words.
pub(super) fn step(text: &Rope) -> Arc<Step> {
    let head = text.head().trim();
    let title = text::clip(head.lines().next().unwrap_or_default(), 100);
    Arc::new(Step {
        body: if title == head {
            Rope::default()
        } else {
            text.clone()
        },
        title,
    })
}
