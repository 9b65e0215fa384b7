//! A report as Markdown. The notebook's text cells and the page's prose are written the same way.

use std::io::{self, Write};

use itertools::Itertools;

use super::{Front, Item, Section, inert, notes, shown_rows};
use crate::artifact::QueryResult;
use crate::export::markdown::{literal, rounded_table};

pub(super) fn write(
    front: &Front,
    items: impl Iterator<Item = Item>,
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(out, "{}", opening(front))?;
    let mut methods = Vec::new();
    for item in items {
        for section in item.sections() {
            writeln!(out, "\n{}", of_section(&section, front))?;
            let Section::Result(result) = section else {
                continue;
            };
            methods.extend(appendix_entry(result, front));
            if let Some(table) = &result.table {
                writeln!(out)?;
                rounded_table(table, shown_rows(table), out)?;
                for note in notes(table) {
                    writeln!(out, "\n{}", literal(&note))?;
                }
            }
        }
    }
    if let Some(appendix) = appendix(&methods) {
        writeln!(out, "\n{appendix}")?;
    }
    Ok(())
}

/// The title and the summary.
pub(super) fn opening(front: &Front) -> String {
    let title = format!("# {}", literal(&front.title));
    if front.summary.is_empty() {
        return title;
    }
    format!("{title}\n\n{}", inert::prose(&front.summary))
}

/// Everything but a result's table.
pub(super) fn of_section(section: &Section<'_>, front: &Front) -> String {
    match section {
        Section::Heading(heading) => format!("## {}", literal(heading)),
        Section::Aside(aside) => format!("*{}*", literal(aside)),
        Section::Note(markdown) | Section::Prose(markdown) => markdown.clone(),
        Section::Json(json) => inert::code("json", json),
        Section::Findings(summary) => {
            let lines = summary
                .lines()
                .into_iter()
                .map(|line| format!("- {}", literal(&line)));
            format!(
                "**Compared: {}**\n\n{}",
                literal(&summary.sides),
                lines.format("\n")
            )
        }
        Section::Result(result) => {
            let caption = format!("**{}**", literal(&front.caption(result)));
            match &result.sql {
                Some(sql) if !front.is_write_up => {
                    format!("{caption}\n\n{}", inert::code("sql", sql))
                }
                _ => caption,
            }
        }
    }
}

/// A result's SQL and sources, if they go to the end of the report.
pub(super) fn appendix_entry(result: &QueryResult, front: &Front) -> Option<String> {
    let sources = (!result.sources.is_empty())
        .then(|| format!("From {}", literal(&result.sources.join(", "))));
    let sql = result.sql.as_ref().map(|sql| inert::code("sql", sql));
    let method = sql.into_iter().chain(sources).join("\n\n");
    (front.is_write_up && !method.is_empty())
        .then(|| format!("**{}**\n\n{method}", literal(&front.caption(result))))
}

pub(super) fn appendix(entries: &[String]) -> Option<String> {
    (!entries.is_empty()).then(|| format!("## SQL and sources\n\n{}", entries.join("\n\n")))
}
