//! A context or its write-up for other people to read: Markdown, one HTML page, a notebook or a
//! workbook.

mod html;
mod inert;
mod item;
mod markdown;
mod notebook;
mod workbook;

use std::io::Write;
use std::path::Path;

pub(crate) use item::{Front, Item, Section};

use super::by_extension;
use crate::artifact::Turn;
use crate::table::Table;
use crate::{figures, text};

/// A page stays readable. The notebook, the workbook and the archive hold every row.
const MAX_ROWS: usize = 5000;

/// The reports of the released library. A new one goes into [`ReportFormat`] and not here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Report {
    Markdown,
    Html,
    Notebook,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ReportFormat {
    Text(Report),
    Workbook,
}

/// `.json` is no report, but the lossless archive.
const FORMATS: [(&str, Option<ReportFormat>); 5] = [
    (".md", Some(ReportFormat::Text(Report::Markdown))),
    (".html", Some(ReportFormat::Text(Report::Html))),
    (".ipynb", Some(ReportFormat::Text(Report::Notebook))),
    (".xlsx", Some(ReportFormat::Workbook)),
    (".json", None),
];

impl Report {
    /// The report that a file's name asks for. `.json` asks for none, but for the lossless archive.
    pub fn of(path: &Path) -> anyhow::Result<Option<Self>> {
        let released = FORMATS
            .into_iter()
            .filter_map(|(extension, format)| match format {
                Some(ReportFormat::Text(report)) => Some((extension, Some(report))),
                Some(ReportFormat::Workbook) => None,
                None => Some((extension, None)),
            });
        by_extension(path, released)
    }

    pub fn write(self, title: &str, turns: &[Turn], out: &mut dyn Write) -> anyhow::Result<()> {
        let front = Front {
            title: title.to_owned(),
            ..Front::default()
        };
        let items = figures::traced(turns.iter().cloned()).map(|(turn, trace)| {
            let agent = turn.question.agent().map(str::to_owned);
            Item::new(turn, trace, agent.as_deref())
        });
        ReportFormat::Text(self).write(&front, items, out)
    }
}

impl ReportFormat {
    /// The format that a file's name asks for, or none for the archive.
    pub fn of(path: &Path) -> anyhow::Result<Option<Self>> {
        by_extension(path, FORMATS.into_iter())
    }

    /// Writes each item before it takes the next, so that they need not all be in memory.
    pub fn write(
        self,
        front: &Front,
        items: impl Iterator<Item = Item>,
        out: &mut dyn Write,
    ) -> anyhow::Result<()> {
        match self {
            Self::Text(Report::Markdown) => Ok(markdown::write(front, items, out)?),
            Self::Text(Report::Html) => Ok(html::write(front, items, out)?),
            Self::Text(Report::Notebook) => notebook::write(front, items, out),
            Self::Workbook => workbook::write(front, items, out),
        }
    }
}

fn shown_rows(table: &Table) -> impl Iterator<Item = usize> {
    table.first_rows_and_total(MAX_ROWS)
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
