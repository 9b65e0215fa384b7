//! A context as one web page, with no script and nothing to fetch.

use std::io::{self, Write};

use html_escape::{encode_double_quoted_attribute, encode_text};
use pulldown_cmark::{Event, Options, Tag, TagEnd};

use super::{Front, Item, Section, inert, markdown, notes, shown_rows};
use crate::artifact::sql::{self, Role};
use crate::artifact::{QueryResult, job_link};
use crate::chart::svg;
use crate::table::{Cell, Column, Table};
use crate::text::{self, Align, markup};

const STYLE: &str = include_str!("../../../assets/report.css");
/// A short table is printed on one page. In a write-up, any other is folded under its chart.
const MAX_SHORT_ROWS: usize = 20;

fn escaped(content: &str) -> String {
    encode_text(&text::block(content)).into_owned()
}

fn write_note(content: &str, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "<p class=\"note\">{}</p>", escaped(content))
}

pub(super) fn write(
    front: &Front,
    items: impl Iterator<Item = Item>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let title = escaped(&front.title);
    writeln!(
        out,
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" \
         content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{title}</title>\n<style>\n{STYLE}</style>\n<h1>{title}</h1>"
    )?;
    if !front.summary.is_empty() {
        write_box("summary", &inert::prose(&front.summary), out)?;
    }
    for item in items {
        writeln!(out, "<section>")?;
        for section in item.sections() {
            write_section(&section, front, out)?;
        }
        writeln!(out, "</section>")?;
    }
    writeln!(out, "</html>")
}

fn write_section(section: &Section<'_>, front: &Front, out: &mut dyn Write) -> io::Result<()> {
    match section {
        Section::Heading(heading) => {
            writeln!(out, "<h2 class=\"question\">{}</h2>", escaped(heading))
        }
        Section::Aside(aside) => write_note(aside, out),
        Section::Note(note) => write_box("own", note, out),
        Section::Findings(summary) => {
            let class = if summary.has_new_logic() {
                "findings logic"
            } else {
                "findings"
            };
            write_box(class, &markdown::of_section(section, front), out)
        }
        Section::Prose(_) | Section::Json(_) => {
            write_prose(&markdown::of_section(section, front), out)
        }
        Section::Result(result) => write_result(result, front, out),
    }
}

fn write_box(class: &str, markdown: &str, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "<div class=\"{class}\">")?;
    write_prose(markdown, out)?;
    writeln!(out, "</div>")
}

fn write_prose(markdown: &str, out: &mut dyn Write) -> io::Result<()> {
    let events = markup::events(markdown, Options::ENABLE_STRIKETHROUGH);
    let inert = events.into_iter().filter_map(|event| match event {
        Event::InlineHtml(raw) if &*raw == "<br>" => Some(Event::HardBreak),
        Event::Html(raw) | Event::InlineHtml(raw) => Some(Event::Text(raw)),
        Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => None,
        other => Some(other),
    });
    pulldown_cmark::html::write_html_io(out, inert)
}

fn write_result(result: &QueryResult, front: &Front, out: &mut dyn Write) -> io::Result<()> {
    let caption = escaped(&front.caption(result));
    let picture = result.chart.as_deref().map(svg::draw);
    let is_led_by_chart = front.is_write_up && matches!(picture, Some(Ok(_)));
    writeln!(out, "<figure>")?;
    // A chart has a title of its own, so the caption then goes with the table.
    if !is_led_by_chart {
        writeln!(out, "<figcaption>{caption}</figcaption>")?;
    }
    match &picture {
        Some(Ok(picture)) => writeln!(out, "{picture}")?,
        Some(Err(cause)) => write_note(cause, out)?,
        None => {}
    }
    if let Some(table) = &result.table {
        if is_led_by_chart {
            writeln!(out, "<p class=\"note caption\">{caption}</p>")?;
        }
        if is_led_by_chart && table.len() > MAX_SHORT_ROWS {
            writeln!(out, "<details><summary>The table</summary>")?;
            write_table(table, front, out)?;
            writeln!(out, "</details>")?;
        } else {
            write_table(table, front, out)?;
        }
        for note in notes(table) {
            write_note(&note, out)?;
        }
    }
    if result.sql.is_some() || !result.sources.is_empty() || result.job.is_some() {
        let open = if front.is_write_up { "" } else { " open" };
        writeln!(out, "<details{open}><summary>SQL and sources</summary>")?;
        write_method(result, out)?;
        writeln!(out, "</details>")?;
    }
    writeln!(out, "</figure>")
}

fn write_method(result: &QueryResult, out: &mut dyn Write) -> io::Result<()> {
    if let Some(query) = &result.sql {
        write_sql(query, out)?;
    }
    if !result.sources.is_empty() {
        write_note(&format!("From {}", result.sources.join(", ")), out)?;
    }
    if let Some(link) = result.job.as_ref().and_then(job_link) {
        let link = encode_double_quoted_attribute(&link);
        writeln!(
            out,
            "<p class=\"note\"><a href=\"{link}\">The BigQuery job</a></p>"
        )?;
    }
    Ok(())
}

fn write_sql(query: &str, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "<pre>")?;
    for (slice, role) in sql::tokens(query) {
        let class = match role {
            Role::Keyword => "keyword",
            Role::Function => "function",
            Role::Text => "text",
            Role::Number => "number",
            Role::Comment => "comment",
            Role::Plain => {
                write!(out, "{}", escaped(slice))?;
                continue;
            }
        };
        write!(out, "<span class=\"{class}\">{}</span>", escaped(slice))?;
    }
    writeln!(out, "</pre>")
}

fn write_table(table: &Table, front: &Front, out: &mut dyn Write) -> io::Result<()> {
    let class = |column: &Column| match column.align() {
        Align::Right => " class=\"number\"",
        Align::Left => "",
    };
    let length = if table.len() <= MAX_SHORT_ROWS {
        " short"
    } else {
        ""
    };
    write!(out, "<div class=\"rows{length}\"><table>\n<thead><tr>")?;
    for column in table.columns() {
        let name = escaped(&front.in_words(column.name()));
        write!(out, "<th{}>{name}</th>", class(column))?;
    }
    writeln!(out, "</tr></thead>")?;
    for row in shown_rows(table) {
        let is_total = table.is_total(row);
        write!(
            out,
            "<tr{}>",
            if is_total { " class=\"total\"" } else { "" }
        )?;
        for column in table.columns() {
            let content = match column.cell(row) {
                Cell::Null if is_total => String::new(),
                Cell::Null => "<i>NULL</i>".to_owned(),
                _ => escaped(&column.rounded(row)),
            };
            write!(out, "<td{}>{content}</td>", class(column))?;
        }
        writeln!(out, "</tr>")?;
    }
    writeln!(out, "</table></div>")
}
