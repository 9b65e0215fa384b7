//! Markdown from an agent, made safe to put into a document: nothing in it runs, loads or spills over.

use std::ops::Range;

use itertools::Itertools;
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag};

use crate::text;

/// `markdown` with its raw HTML, images, odd links and dollar signs escaped, so that they show as text.
pub(super) fn prose(markdown: &str) -> String {
    let mut markdown = text::block(markdown).trim().to_owned();
    // Escaping one construct can expose another that it enclosed, so repeat until none is left.
    for _ in 0..8 {
        // A table's cells part what would otherwise be one code span, and not every reader knows tables.
        let readings = [Options::empty(), Options::ENABLE_TABLES];
        let cuts = readings
            .into_iter()
            .flat_map(|options| active(&markdown, options))
            .sorted()
            .dedup()
            .collect_vec();
        if cuts.is_empty() {
            return closed(markdown);
        }
        let bounds = [0].into_iter().chain(cuts).chain([markdown.len()]);
        markdown = bounds
            .tuple_windows()
            .map(|(start, end)| &markdown[start..end])
            .join("\\");
    }
    code("", &markdown)
}

/// A fenced block that nothing in `body` can close.
pub(super) fn code(language: &str, body: &str) -> String {
    let longest = body.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text::block(body))
}

/// Where a backslash must go.
fn active(markdown: &str, options: Options) -> Vec<usize> {
    let is_web_link = |url: &str| {
        ["https://", "http://", "mailto:"]
            .iter()
            .any(|scheme| url.starts_with(scheme))
    };
    let find = |mark, range: Range<usize>| {
        markdown[range.clone()]
            .match_indices(mark)
            .map(move |(at, _)| range.start + at)
    };
    let is_bare = |at: &usize| {
        markdown[..*at]
            .bytes()
            .rev()
            .take_while(|&byte| byte == b'\\')
            .count()
            % 2
            == 0
    };
    let parser = Parser::new_ext(markdown, options);
    // A definition would also make links and images of bracketed text in other answers.
    let mut cuts = parser
        .reference_definitions()
        .iter()
        .map(|(_, definition)| definition.span.start)
        .collect_vec();
    let mut verbatim_until = 0;
    for (event, range) in parser.into_offset_iter() {
        match event {
            Event::Html(_) | Event::InlineHtml(_) => cuts.extend(find('<', range)),
            Event::Start(Tag::Image { .. }) => cuts.push(range.start),
            Event::Start(Tag::Link { dest_url, .. }) if !is_web_link(&dest_url) => {
                cuts.push(range.start)
            }
            Event::Start(
                Tag::CodeBlock(_)
                | Tag::Link {
                    link_type: LinkType::Autolink,
                    ..
                },
            ) => verbatim_until = range.end,
            // Jupyter and GitHub would set what lies between two amounts as a formula.
            Event::Text(_) if range.start >= verbatim_until => {
                cuts.extend(find('$', range).filter(is_bare))
            }
            _ => {}
        }
    }
    cuts
}

/// Closes a fence that would take in whatever comes next.
fn closed(markdown: String) -> String {
    let followed = format!("{markdown}\n\nnext");
    let open = Parser::new(&followed)
        .into_offset_iter()
        .find(|(event, range)| {
            matches!(
                event,
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)))
            ) && range.end == followed.len()
        });
    let Some((_, block)) = open else {
        return markdown;
    };
    let opening = followed[block].trim_start();
    let fence: String = opening
        .chars()
        .take_while(|&c| opening.starts_with(c))
        .collect();
    format!("{markdown}\n{fence}")
}
