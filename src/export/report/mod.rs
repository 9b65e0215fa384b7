//! A whole context for other people to read: Markdown, one HTML page, or a notebook.

mod html;
mod inert;
mod notebook;

use std::io::{self, Write};
use std::iter;
use std::path::Path;

use itertools::Either;

use super::by_extension;
use super::markdown::{literal, rounded_table};
use crate::artifact::{Block, Passage, QueryResult, Turn};
use crate::figures::{self, Trace};
use crate::table::Table;
use crate::text::{self, IndentedJson};

/// A page stays readable. The notebook and the archive hold every row.
const MAX_ROWS: usize = 5000;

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
        by_extension(path, formats.into_iter())
    }

    pub fn write(self, title: &str, turns: &[Turn], out: &mut dyn Write) -> anyhow::Result<()> {
        self.write_each(title, turns.iter().cloned(), out)
    }

    /// Writes each turn before it takes the next, so that they need not all be in memory.
    pub(crate) fn write_each(
        self,
        title: &str,
        turns: impl Iterator<Item = Turn>,
        out: &mut dyn Write,
    ) -> anyhow::Result<()> {
        match self {
            Self::Markdown => Ok(write_markdown(title, turns, out)?),
            Self::Html => Ok(html::write(title, turns, out)?),
            Self::Notebook => notebook::write(title, turns, out),
        }
    }
}

enum Section<'a> {
    Question(String),
    /// Markdown in which nothing runs or loads.
    Prose(String),
    Json(String),
    Result(&'a QueryResult),
}

/// Each is made only when it is wanted, so that a long answer is not in memory twice.
fn sections<'a>(turn: &'a Turn, trace: &Trace) -> impl Iterator<Item = Section<'a>> {
    let answer = turn.shown_blocks().flat_map(|block| {
        let section = match block {
            Block::Prose(passages) => return Either::Left(prose_sections(passages)),
            Block::Result(result) => Section::Result(result),
            Block::File(file) => Section::Prose(format!("File: {}", literal(&file.caption()))),
            Block::Data(json) => Section::Json(IndentedJson(json.text()).to_string()),
        };
        Either::Right(iter::once(section))
    });
    let failure = turn.failure.iter().map(|failure| {
        Section::Prose(format!(
            "> **{}**: {}",
            turn.state,
            literal(&failure.message)
        ))
    });
    let figures = trace
        .report()
        .map(|report| Section::Prose(format!("*{}*", literal(&report))));
    iter::once(Section::Question(turn.question.typed()))
        .chain(answer)
        .chain(figures)
        .chain(failure)
}

fn prose_sections<'a>(passages: &[Passage]) -> impl Iterator<Item = Section<'a>> {
    /// This many passages are about 4 MB.
    const MAX_PASSAGES: usize = 1024;

    passages.chunks(MAX_PASSAGES).map(|passages| {
        let fence = if passages[0].in_fence { "```\n" } else { "" };
        Section::Prose(inert::prose(&format!("{fence}{}", Passage::join(passages))))
    })
}

/// The first rows of a table. Its total is among them even where rows before it are left out.
fn shown_rows(table: &Table) -> impl Iterator<Item = usize> {
    let late_total = table
        .totals()
        .last()
        .copied()
        .filter(|&row| row >= MAX_ROWS);
    (0..table.len().min(MAX_ROWS)).chain(late_total)
}

/// What to say under those rows.
fn notes(table: &Table) -> Vec<String> {
    let mut notes = table.notes.clone();
    if table.len() > shown_rows(table).count() {
        notes.push(format!(
            "Only the first {} are shown.",
            text::count(MAX_ROWS, "row")
        ));
    }
    notes
}

impl Section<'_> {
    /// Everything but a result's table.
    fn markdown(&self) -> String {
        match self {
            Self::Question(question) => format!("## {}", literal(question)),
            Self::Prose(prose) => prose.clone(),
            Self::Json(json) => inert::code("json", json),
            Self::Result(result) => {
                let caption = format!("**{}**", literal(&result.caption()));
                match &result.sql {
                    Some(sql) => format!("{caption}\n\n{}", inert::code("sql", sql)),
                    None => caption,
                }
            }
        }
    }
}

fn write_markdown(
    title: &str,
    turns: impl Iterator<Item = Turn>,
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(out, "# {}", literal(title))?;
    for (turn, trace) in figures::traced(turns) {
        for section in sections(&turn, &trace) {
            write_markdown_section(&section, out)?;
        }
    }
    Ok(())
}

fn write_markdown_section(section: &Section<'_>, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\n{}", section.markdown())?;
    if let Section::Result(result) = section
        && let Some(table) = &result.table
    {
        writeln!(out)?;
        rounded_table(table, shown_rows(table), out)?;
        for note in notes(table) {
            writeln!(out, "\n{}", literal(&note))?;
        }
    }
    Ok(())
}
