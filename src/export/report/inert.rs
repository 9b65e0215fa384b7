//! Markdown from an agent, made safe to put into a document: nothing in it runs, loads or spills over.

use std::collections::BTreeSet;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag};

use crate::text::{self, markup};

/// Escaping one construct can expose another that it enclosed. Past this many, all is shown as code.
const MAX_ROUNDS: usize = 8;

/// `markdown` with its raw HTML, images, odd links, dollar signs and operators escaped, so that
/// they show as text.
pub(super) fn prose(markdown: &str) -> String {
    let mut markdown = markup::escape_operators(text::block(markdown).trim()).into_owned();
    for _ in 0..MAX_ROUNDS {
        // A table's cells part what would otherwise be one code span, and not every reader knows tables.
        let mut offsets = active_offsets(&markdown, Options::empty());
        offsets.extend(active_offsets(&markdown, Options::ENABLE_TABLES));
        if offsets.is_empty() {
            return with_fence_closed(markdown);
        }
        markdown = with_backslashes(&markdown, offsets);
    }
    code("", &markdown)
}

/// A fenced block that nothing in `body` can close.
pub(super) fn code(language: &str, body: &str) -> String {
    text::fence(language, &text::block(body))
}

fn with_backslashes(markdown: &str, offsets: BTreeSet<usize>) -> String {
    let mut escaped = String::with_capacity(markdown.len() + offsets.len());
    let mut copied = 0;
    for offset in offsets {
        escaped.push_str(&markdown[copied..offset]);
        escaped.push('\\');
        copied = offset;
    }
    escaped + &markdown[copied..]
}

/// Where a backslash must go.
fn active_offsets(markdown: &str, options: Options) -> BTreeSet<usize> {
    let find = |mark: char, range: Range<usize>| {
        let start = range.start;
        markdown[range]
            .match_indices(mark)
            .map(move |(at, _)| start + at)
    };
    let is_unescaped = |at: &usize| {
        let before = markdown[..*at].bytes().rev();
        before.take_while(|&byte| byte == b'\\').count() % 2 == 0
    };
    let parser = Parser::new_ext(markdown, options);
    // A definition would also make links and images of bracketed text in other answers.
    let definitions = parser.reference_definitions().iter();
    let mut offsets: BTreeSet<usize> = definitions
        .map(|(_, definition)| definition.span.start)
        .collect();
    let mut verbatim_until = 0;
    for (event, range) in parser.into_offset_iter() {
        match event {
            Event::Html(_) | Event::InlineHtml(_) => offsets.extend(find('<', range)),
            Event::Start(Tag::Image { .. }) => {
                offsets.insert(range.start);
            }
            Event::Start(Tag::Link { dest_url, .. }) if !is_web_link(&dest_url) => {
                offsets.insert(range.start);
            }
            Event::Start(
                Tag::CodeBlock(_)
                | Tag::Link {
                    link_type: LinkType::Autolink,
                    ..
                },
            ) => {
                verbatim_until = range.end;
            }
            // Jupyter and GitHub would set what lies between two amounts as a formula.
            Event::Text(_) if range.start >= verbatim_until => {
                offsets.extend(find('$', range).filter(is_unescaped));
            }
            _ => {}
        }
    }
    offsets
}

fn is_web_link(url: &str) -> bool {
    ["https://", "http://", "mailto:"]
        .iter()
        .any(|scheme| url.starts_with(scheme))
}

/// Closes a fence that would take in whatever comes next.
fn with_fence_closed(markdown: String) -> String {
    let followed = format!("{markdown}\n\nnext");
    let open = Parser::new(&followed)
        .into_offset_iter()
        .find(|(event, range)| {
            let is_fenced = matches!(
                event,
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)))
            );
            is_fenced && range.end == followed.len()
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
