//! A whole context for other people to read: Markdown, one HTML page, or a notebook.

use std::io::Write;
use std::path::Path;

use html_escape::{encode_double_quoted_attribute, encode_text};
use itertools::Itertools;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::{Value, json};

use super::{by_extension, literal};
use crate::artifact::chart::svg;
use crate::artifact::table::{Cell, Kind};
use crate::artifact::{Block, Passage, QueryResult, Table, Turn, sql};
use crate::text::{self, Align};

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
            Self::Markdown => markdown(title, turns, out),
            Self::Html => html(title, turns, out),
            Self::Notebook => notebook(title, turns, out),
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
            Block::Prose(passages) => Section::Prose(inert(&text::block(&Passage::join(passages)))),
            Block::Result(result) => Section::Result(result),
            Block::File(file) => Section::Prose(format!("File: {}", literal(&file.caption()))),
            Block::Data(json) => Section::Code("json", format!("{:#}", json.value())),
        });
        let failure = turn
            .failure
            .iter()
            .map(|failure| Section::Prose(format!("> **{}**: {}", turn.state, literal(&failure.message))));
        [Section::Question(turn.question.typed())].into_iter().chain(blocks).chain(failure)
    })
}

fn is_web_link(url: &str) -> bool {
    ["https://", "http://", "mailto:"].iter().any(|scheme| url.starts_with(scheme))
}

/// An agent's Markdown with its raw HTML, images and odd links escaped, so that they show as text.
fn inert(markdown: &str) -> String {
    let mut markdown = markdown.to_owned();
    // Escaping one construct can expose another that it enclosed, so repeat until none is left.
    for _ in 0..8 {
        let active = Parser::new(&markdown).into_offset_iter().flat_map(|(event, range)| match event {
            Event::Html(_) | Event::InlineHtml(_) => {
                markdown[range.clone()].match_indices('<').map(|(at, _)| range.start + at).collect()
            }
            Event::Start(Tag::Image { .. }) => vec![range.start],
            Event::Start(Tag::Link { dest_url, .. }) if !is_web_link(&dest_url) => vec![range.start],
            _ => Vec::new(),
        });
        let cuts: Vec<usize> = active.sorted().dedup().collect();
        if cuts.is_empty() {
            let is_open = markdown.lines().filter(|line| text::is_fence(line)).count() % 2 == 1;
            return markdown.trim().to_owned() + if is_open { "\n```" } else { "" };
        }
        let bounds = [0].into_iter().chain(cuts).chain([markdown.len()]);
        markdown = bounds.tuple_windows().map(|(start, end)| &markdown[start..end]).join("\\");
    }
    code("", &markdown)
}

fn code(language: &str, body: &str) -> String {
    let longest = body.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text::block(body))
}

/// The first rows of a table, and what to say about it.
fn excerpt(table: &Table) -> (Table, Vec<String>) {
    let left_out =
        (table.len() > MOST_ROWS).then(|| format!("Only the first {} are shown.", text::count(MOST_ROWS, "row")));
    let columns: Vec<_> = (0..table.columns().len()).collect();
    (table.select(0..table.len().min(MOST_ROWS), &columns), table.notes.iter().cloned().chain(left_out).collect())
}

impl Section<'_> {
    /// Everything but a result's table.
    fn markdown(&self) -> String {
        match self {
            Self::Question(question) => format!("## {}", literal(question)),
            Self::Prose(prose) => prose.clone(),
            Self::Code(language, body) => code(language, body),
            Self::Result(result) => {
                let sql = result.sql.as_deref().map(|sql| format!("\n\n{}", code("sql", sql)));
                format!("**{}**{}", literal(&result.caption()), sql.unwrap_or_default())
            }
        }
    }
}

fn markdown(title: &str, turns: &[Turn], out: &mut dyn Write) -> anyhow::Result<()> {
    writeln!(out, "# {}", literal(title))?;
    for section in sections(turns) {
        writeln!(out, "\n{}", section.markdown())?;
        if let Section::Result(QueryResult { table: Some(table), .. }) = section {
            let (rows, notes) = excerpt(table);
            writeln!(out)?;
            super::markdown(&rows, out)?;
            notes.iter().try_for_each(|note| writeln!(out, "\n{}", literal(note)))?;
        }
    }
    Ok(())
}

fn html(title: &str, turns: &[Turn], out: &mut dyn Write) -> anyhow::Result<()> {
    let (title, style) = (encode_text(title), include_str!("../../../assets/report.css"));
    writeln!(
        out,
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{title}</title>\n<style>\n{style}</style>\n<h1>{title}</h1>"
    )?;
    for section in sections(turns) {
        match section {
            Section::Question(question) => writeln!(out, "<h2 class=\"question\">{}</h2>", encode_text(&question))?,
            Section::Result(result) => html_result(result, out)?,
            other => {
                let markdown = other.markdown();
                let events =
                    Parser::new_ext(&markdown, Options::ENABLE_STRIKETHROUGH).filter_map(|event| match event {
                        Event::InlineHtml(raw) if &*raw == "<br>" => Some(Event::HardBreak),
                        Event::Html(raw) | Event::InlineHtml(raw) => Some(Event::Text(raw)),
                        Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => None,
                        other => Some(other),
                    });
                pulldown_cmark::html::write_html_io(&mut *out, events)?;
            }
        }
    }
    Ok(writeln!(out, "</html>")?)
}

fn html_result(result: &QueryResult, out: &mut dyn Write) -> anyhow::Result<()> {
    let note = |note: &str| format!("<p class=\"note\">{}</p>", encode_text(note));
    writeln!(out, "<figure>\n<figcaption>{}</figcaption>", encode_text(&result.caption()))?;
    if let Some(chart) = &result.chart {
        writeln!(out, "{}", svg::draw(chart).unwrap_or_else(|cause| note(&cause)))?;
    }
    if let Some(table) = &result.table {
        let (rows, notes) = excerpt(table);
        let class = |align| if align == Align::Right { " class=\"number\"" } else { "" };
        let header = table
            .columns()
            .iter()
            .map(|column| format!("<th{}>{}</th>", class(column.align()), encode_text(column.name())));
        writeln!(out, "<div class=\"rows\"><table>\n<tr>{}</tr>", header.format(""))?;
        for row in 0..rows.len() {
            let cells = table.columns().iter().map(|column| match column.cell(row) {
                Cell::Null => format!("<td{}><i>NULL</i></td>", class(column.align())),
                cell => format!("<td{}>{}</td>", class(column.align()), encode_text(cell.text())),
            });
            writeln!(out, "<tr>{}</tr>", cells.format(""))?;
        }
        writeln!(out, "</table></div>{}", notes.iter().map(|text| note(text)).format(""))?;
    }
    if let Some(query) = &result.sql {
        let spans = sql::tokens(query).into_iter().map(|(slice, role)| match role {
            sql::Role::Plain => encode_text(slice).into_owned(),
            role => format!("<span class=\"{}\">{}</span>", format!("{role:?}").to_lowercase(), encode_text(slice)),
        });
        writeln!(out, "<pre>{}</pre>", spans.format(""))?;
    }
    if let Some(link) = result.job.as_ref().and_then(crate::artifact::job_link) {
        writeln!(
            out,
            "<p class=\"note\"><a href=\"{}\">The BigQuery job</a></p>",
            encode_double_quoted_attribute(&link)
        )?;
    }
    Ok(writeln!(out, "</figure>")?)
}

fn notebook(title: &str, turns: &[Turn], out: &mut dyn Write) -> anyhow::Result<()> {
    let prose = |source: String| json!({ "cell_type": "markdown", "metadata": {}, "source": source });
    let python = |source: String| json!({ "cell_type": "code", "metadata": {}, "execution_count": null, "outputs": [], "source": source });
    let mut cells = vec![prose(format!("# {}", literal(title))), python("import json\n\nimport pandas as pd".into())];
    let mut variables = Vec::new();
    for section in sections(turns) {
        cells.push(prose(section.markdown()));
        let Section::Result(QueryResult { name, table: Some(table), .. }) = section else { continue };
        let base = format!("df_{}", text::identifier(name).replace(|c: char| !c.is_ascii(), "_"));
        let earlier = variables.iter().filter(|known| **known == base).count();
        let variable = if earlier == 0 { base.clone() } else { format!("{base}__{}", earlier + 1) };
        variables.push(base);
        // A JSON string is also a Python string, so the agent's text never becomes code.
        let (rows, names) = (Value::from(serde_json::to_string(&table.rows())?), json!(table.unique_names()));
        let mut source =
            format!("{variable} = pd.DataFrame(json.loads({rows}), columns={names}, dtype=object).convert_dtypes()\n");
        for (name, column) in table.unique_names().into_iter().zip(table.columns()) {
            if column.kind() == Kind::Date(crate::artifact::table::DateStyle::ISO) {
                let series = format!("{variable}[{}]", json!(name));
                source += &format!("{series} = pd.to_datetime({series}, format=\"ISO8601\", errors=\"coerce\")\n");
            }
        }
        cells.push(python(source + &variable));
    }
    let kernel = json!({ "name": "python3", "display_name": "Python 3", "language": "python" });
    let notebook = json!({ "nbformat": 4, "nbformat_minor": 4, "metadata": { "kernelspec": kernel }, "cells": cells });
    Ok(writeln!(out, "{notebook:#}")?)
}
