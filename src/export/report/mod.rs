//! A whole context for other people to read: Markdown, one HTML page, or a notebook.

mod html;
mod inert;
mod notebook;

use std::io::{self, Write};
use std::path::Path;

use super::{by_extension, literal};
use crate::artifact::{Block, Passage, QueryResult, Turn};
use crate::table::Table;
use crate::text;

/// A page stays readable; the notebook and the archive hold every row.
const MOST_ROWS: usize = 5000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Report {
    Markdown,
    Html,
    Notebook,
}

impl Report {
    /// The report that a file's name asks for. `.json` asks for none, but for the lossless archive.
    pub fn of(path: &Path) -> anyhow::Result<Option<Self>> {
        let formats = [
            (".md", Some(Self::Markdown)),
            (".html", Some(Self::Html)),
            (".ipynb", Some(Self::Notebook)),
            (".json", None),
        ];
        by_extension(path, &formats)
    }

    pub fn write(self, title: &str, turns: &[Turn], out: &mut dyn Write) -> anyhow::Result<()> {
        match self {
            Self::Markdown => Ok(markdown(title, turns, out)?),
            Self::Html => Ok(html::write(title, turns, out)?),
            Self::Notebook => notebook::write(title, turns, out),
        }
    }
}

enum Section<'a> {
    Question(String),
    /// Markdown in which nothing runs or loads.
    Prose(String),
    Code(&'static str, String),
    Result(&'a QueryResult),
}

fn sections(turns: &[Turn]) -> impl Iterator<Item = Section<'_>> {
    turns.iter().flat_map(|turn| {
        let blocks = turn.blocks.iter().map(|block| match block {
            Block::Prose(passages) => Section::Prose(inert::prose(&Passage::join(passages))),
            Block::Result(result) => Section::Result(result),
            Block::File(file) => Section::Prose(format!("File: {}", literal(&file.caption()))),
            Block::Data(json) => Section::Code("json", format!("{:#}", json.value())),
        });
        let failure = turn
            .failure
            .iter()
            .map(|failure| format!("> **{}**: {}", turn.state, literal(&failure.message)));
        [Section::Question(turn.question.typed())]
            .into_iter()
            .chain(blocks)
            .chain(failure.map(Section::Prose))
    })
}

/// What to say under the first rows of a table.
fn notes(table: &Table) -> impl Iterator<Item = String> {
    let left_out = || {
        format!(
            "Only the first {} are shown.",
            text::count(MOST_ROWS, "row")
        )
    };
    table
        .notes
        .iter()
        .cloned()
        .chain((table.len() > MOST_ROWS).then(left_out))
}

impl Section<'_> {
    /// Everything but a result's table.
    fn markdown(&self) -> String {
        match self {
            Self::Question(question) => format!("## {}", literal(question)),
            Self::Prose(prose) => prose.clone(),
            Self::Code(language, body) => inert::code(language, body),
            Self::Result(result) => {
                let sql = result
                    .sql
                    .as_deref()
                    .map(|sql| format!("\n\n{}", inert::code("sql", sql)));
                format!(
                    "**{}**{}",
                    literal(&result.caption()),
                    sql.unwrap_or_default()
                )
            }
        }
    }
}

fn markdown(title: &str, turns: &[Turn], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "# {}", literal(title))?;
    for section in sections(turns) {
        writeln!(out, "\n{}", section.markdown())?;
        if let Section::Result(QueryResult {
            table: Some(table), ..
        }) = section
        {
            writeln!(out)?;
            super::markdown(table, MOST_ROWS, out)?;
            notes(table).try_for_each(|note| writeln!(out, "\n{}", literal(&note)))?;
        }
    }
    Ok(())
}
