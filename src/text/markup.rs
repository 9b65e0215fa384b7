//! Markdown as language models write it, read as they meant it.
//!
//! CommonMark takes the stars of `3*4*5` and `COUNT(*)` for emphasis, and does not take those of
//! `**12.5%**増加` for it. Whatever shows or exports an agent's Markdown goes through here.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CowStr, Event, LinkType, Options, Parser, Tag, TagEnd};

/// Stands inside the stars of bold text, where a parser wants to see a letter. It is a
/// noncharacter, so no real text has it.
const FILLER: char = '\u{fdd0}';
/// Tags that only say how their content looks.
const STYLE_TAGS: [&str; 9] = [
    "b", "strong", "i", "em", "u", "code", "span", "small", "mark",
];

/// The events of `markdown`, with no operator lost and bold text recognised in any script.
pub(crate) fn events(markdown: &str, options: Options) -> Vec<Event<'static>> {
    let escaped = escape_operators(markdown);
    let filled = fill_bold_marks(&escaped);
    let without_filler = |text: CowStr<'_>| CowStr::from(text.replace(FILLER, ""));
    Parser::new_ext(&filled, options)
        .map(|event| match event {
            Event::Text(text) => Event::Text(without_filler(text)),
            Event::Code(text) => Event::Code(without_filler(text)),
            other => other.into_static(),
        })
        .collect()
}

/// `markdown` with a backslash before each star and underscore that is no emphasis.
pub(crate) fn escape_operators(markdown: &str) -> Cow<'_, str> {
    if !markdown.contains('*') && !markdown.contains("__") {
        return markdown.into();
    }
    let mut escaped = String::with_capacity(markdown.len());
    let mut copied = 0;
    let mut name_end = 0;
    for run in delimiter_runs(markdown) {
        let before = &markdown[..run.start];
        let after = &markdown[run.end..];
        let is_literal = match &markdown[run.clone()] {
            "*" => is_operator(before, after),
            "**" => is_power(before, after),
            "__" if run.end == name_end => true,
            "__" => match underscored_name(after) {
                Some(length) => {
                    name_end = run.end + length;
                    true
                }
                None => false,
            },
            _ => false,
        };
        if is_literal {
            for at in run {
                escaped.push_str(&markdown[copied..at]);
                escaped.push('\\');
                copied = at;
            }
        }
    }
    escaped.push_str(&markdown[copied..]);
    escaped.into()
}

/// Whether a lone star between these texts multiplies them, or is the star of `COUNT(*)`.
fn is_operator(before: &str, after: &str) -> bool {
    let ends_operand = before.ends_with(|c: char| c.is_ascii_alphanumeric() || ")]%".contains(c));
    let begins_operand =
        after.starts_with(|c: char| c.is_ascii_alphanumeric() || "($€£".contains(c));
    let is_negative = after
        .strip_prefix(['-', '.'])
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    (ends_operand && (begins_operand || is_negative))
        || (before.ends_with('(') && after.starts_with(')'))
}

/// As in `2**3`.
fn is_power(before: &str, after: &str) -> bool {
    before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == ')')
        && after.starts_with(|c: char| c.is_ascii_digit())
}

/// The bytes up to the end of a name such as `__TABLES__`, given what follows its first underscores.
fn underscored_name(after: &str) -> Option<usize> {
    let length = after
        .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .unwrap_or(after.len());
    (length > 2 && after[..length].ends_with("__")).then_some(length)
}

/// Chinese, Japanese and Korean put no space around bold text. Where such text begins or ends
/// with punctuation, CommonMark then leaves its stars as they are.
fn fill_bold_marks(markdown: &str) -> Cow<'_, str> {
    if markdown.is_ascii() || !markdown.contains("**") {
        return markdown.into();
    }
    let is_unspaced_script = |c: char| c >= '\u{1100}' && c.is_alphanumeric();
    let is_punctuation = |c: char| !c.is_alphanumeric() && !c.is_whitespace();
    let mut filled = String::with_capacity(markdown.len());
    let mut copied = 0;
    let mut opening: Option<Range<usize>> = None;
    for run in delimiter_runs(markdown) {
        if &markdown[run.clone()] != "**" {
            continue;
        }
        let open = opening
            .take()
            .filter(|open| !markdown[open.end..run.start].contains('\n'));
        let Some(open) = open else {
            opening = Some(run);
            continue;
        };
        let inside = &markdown[open.end..run.start];
        filled.push_str(&markdown[copied..open.end]);
        if markdown[..open.start].ends_with(is_unspaced_script)
            && inside.starts_with(is_punctuation)
        {
            filled.push(FILLER);
        }
        filled.push_str(inside);
        if markdown[run.end..].starts_with(char::is_alphanumeric)
            && inside.ends_with(is_punctuation)
        {
            filled.push(FILLER);
        }
        copied = run.start;
    }
    filled.push_str(&markdown[copied..]);
    filled.into()
}

/// The runs of stars and of underscores that are not escaped, nor in code, HTML or an address.
fn delimiter_runs(markdown: &str) -> Vec<Range<usize>> {
    let bytes = markdown.as_bytes();
    let mut verbatim = verbatim_ranges(markdown).into_iter().peekable();
    let mut runs = Vec::new();
    let mut at = 0;
    while at < bytes.len() {
        if let Some(range) = verbatim.next_if(|range| range.start <= at) {
            at = at.max(range.end);
            continue;
        }
        let start = at;
        at += 1;
        match bytes[start] {
            b'\\' => at += 1,
            delimiter @ (b'*' | b'_') => {
                while bytes.get(at) == Some(&delimiter) {
                    at += 1;
                }
                runs.push(start..at);
            }
            _ => {}
        }
    }
    runs
}

fn verbatim_ranges(markdown: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        let is_verbatim = matches!(
            event,
            Event::Code(_)
                | Event::InlineHtml(_)
                | Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock)
                | Event::Start(Tag::Link {
                    link_type: LinkType::Autolink,
                    ..
                })
        );
        if is_verbatim {
            ranges.push(range);
        }
    }
    ranges
}

/// A quick test for a long table: where it is false, [`plain_text`] would change no cell.
pub(crate) fn may_have_markup(text: &str) -> bool {
    let bytes = text.as_bytes();
    memchr::memchr3(b'\\', b'*', b'<', bytes).is_some()
        || memchr::memchr3(b'&', b'[', b'`', bytes).is_some()
        || memchr::memchr(b'_', bytes).is_some()
}

/// The text that the Markdown in a table's cell means. A link keeps its address.
pub(crate) fn plain_text(cell: &str) -> Cow<'_, str> {
    let has_marks = cell.bytes().any(|byte| b"*<&[`".contains(&byte))
        || (cell.starts_with('_') && cell.ends_with('_'));
    if !has_marks {
        return unescape(cell);
    }
    // The word before it keeps a cell such as `- 5` or `# of orders` from opening a block.
    let line = format!("x {}", cell.replace("\\|", "|"));
    let mut text = String::new();
    let mut links = Vec::new();
    for event in events(&line, Options::empty()) {
        match event {
            Event::Text(words) | Event::Code(words) => text.push_str(&words),
            Event::InlineHtml(tag) => text.push_str(meaning_of_tag(&tag, cell)),
            Event::SoftBreak | Event::HardBreak => text.push('\n'),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                links.push((text.len(), dest_url));
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                if let Some((start, address)) = links.pop()
                    && text[start..] != *address
                {
                    text.push_str(&format!(" ({address})"));
                }
            }
            _ => {}
        }
    }
    text.get(2..).unwrap_or_default().to_owned().into()
}

/// A break is a line break, and a pair of style tags is nothing. Any other, such as the
/// `<STRING>` of `ARRAY<STRING>`, is text.
fn meaning_of_tag<'a>(tag: &'a str, cell: &str) -> &'a str {
    let name = tag
        .trim_start_matches(['<', '/'])
        .split([' ', '/', '>'])
        .next()
        .unwrap_or_default();
    if name.eq_ignore_ascii_case("br") {
        "\n"
    } else if STYLE_TAGS.contains(&name) && cell.contains(&format!("</{name}>")) {
        ""
    } else {
        tag
    }
}

fn unescape(cell: &str) -> Cow<'_, str> {
    if !cell.contains('\\') {
        return cell.into();
    }
    let mut text = String::with_capacity(cell.len());
    let mut chars = cell.chars().peekable();
    while let Some(c) = chars.next() {
        match chars.peek() {
            Some(&next) if c == '\\' && next.is_ascii_punctuation() => {
                text.push(next);
                chars.next();
            }
            _ => text.push(c),
        }
    }
    text.into()
}
