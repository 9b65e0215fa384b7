//! A context as one web page, with no script and nothing to fetch.

use std::io::{self, Write};

use html_escape::{encode_double_quoted_attribute, encode_text};
use itertools::Itertools;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{MOST_ROWS, Section, notes, sections};
use crate::artifact::{QueryResult, Turn, job_link, sql};
use crate::chart::svg;
use crate::table::{Cell, Column, Table};
use crate::text::{self, Align};

fn escaped(content: &str) -> String {
    encode_text(&text::block(content)).into_owned()
}

fn note(content: &str) -> String {
    format!("<p class=\"note\">{}</p>", escaped(content))
}

pub(super) fn write(title: &str, turns: &[Turn], out: &mut dyn Write) -> io::Result<()> {
    let (title, style) = (escaped(title), include_str!("../../../assets/report.css"));
    writeln!(
        out,
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{title}</title>\n<style>\n{style}</style>\n<h1>{title}</h1>"
    )?;
    for section in sections(turns) {
        match section {
            Section::Question(question) => {
                writeln!(out, "<h2 class=\"question\">{}</h2>", escaped(&question))?
            }
            Section::Result(found) => result(found, out)?,
            other => prose(&other.markdown(), out)?,
        }
    }
    writeln!(out, "</html>")
}

fn prose(markdown: &str, out: &mut dyn Write) -> io::Result<()> {
    let events =
        Parser::new_ext(markdown, Options::ENABLE_STRIKETHROUGH).filter_map(|event| match event {
            Event::InlineHtml(raw) if &*raw == "<br>" => Some(Event::HardBreak),
            Event::Html(raw) | Event::InlineHtml(raw) => Some(Event::Text(raw)),
            Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => None,
            other => Some(other),
        });
    pulldown_cmark::html::write_html_io(out, events)
}

fn result(result: &QueryResult, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "<figure>\n<figcaption>{}</figcaption>",
        escaped(&result.caption())
    )?;
    if let Some(chart) = &result.chart {
        writeln!(
            out,
            "{}",
            svg::draw(chart).unwrap_or_else(|cause| note(&cause))
        )?;
    }
    if let Some(rows) = &result.table {
        table(rows, out)?;
    }
    if let Some(query) = &result.sql {
        let spans = sql::tokens(query)
            .into_iter()
            .map(|(slice, role)| match role {
                sql::Role::Plain => escaped(slice),
                role => format!(
                    "<span class=\"{}\">{}</span>",
                    format!("{role:?}").to_lowercase(),
                    escaped(slice)
                ),
            });
        writeln!(out, "<pre>{}</pre>", spans.format(""))?;
    }
    if !result.sources.is_empty() {
        writeln!(
            out,
            "{}",
            note(&format!("From {}", result.sources.join(", ")))
        )?;
    }
    if let Some(link) = result.job.as_ref().and_then(job_link) {
        let link = encode_double_quoted_attribute(&link);
        writeln!(
            out,
            "<p class=\"note\"><a href=\"{link}\">The BigQuery job</a></p>"
        )?;
    }
    writeln!(out, "</figure>")
}

fn table(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    let class = |column: &Column| {
        if column.align() == Align::Right {
            " class=\"number\""
        } else {
            ""
        }
    };
    let header = table
        .columns()
        .iter()
        .map(|column| format!("<th{}>{}</th>", class(column), escaped(column.name())));
    writeln!(
        out,
        "<div class=\"rows\"><table>\n<tr>{}</tr>",
        header.format("")
    )?;
    for row in 0..table.len().min(MOST_ROWS) {
        let cells = table.columns().iter().map(|column| match column.cell(row) {
            Cell::Null => format!("<td{}><i>NULL</i></td>", class(column)),
            cell => format!("<td{}>{}</td>", class(column), escaped(cell.text())),
        });
        writeln!(out, "<tr>{}</tr>", cells.format(""))?;
    }
    writeln!(
        out,
        "</table></div>{}",
        notes(table).map(|text| note(&text)).format("")
    )
}
