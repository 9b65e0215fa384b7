//! Text from outside: making it safe to show, measuring it, searching it and holding a lot of it.

mod indent;
pub(crate) mod json;
pub(crate) mod markup;
mod phrase;
mod rope;
pub(crate) mod sql;

use std::borrow::Cow;
use std::ops::Range;

pub(crate) use indent::IndentedJson;
pub(crate) use phrase::Phrase;
pub use rope::Rope;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// Whether a terminal would act on `c`, or reorder its neighbours, instead of drawing it.
fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn picture(c: char) -> char {
    match c {
        '\n' => '↵',
        '\0'..='\x1f' => char::from_u32(0x2400 + u32::from(c)).unwrap_or('\u{fffd}'),
        _ => '\u{fffd}',
    }
}

/// `text` for one row of the screen: tabs become spaces, and every other control a visible symbol.
pub fn line(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return text.into();
    }
    text.replace('\t', "    ")
        .chars()
        .map(|c| if is_active(c) { picture(c) } else { c })
        .collect()
}

/// `text` for a terminal's scrollback: like [`line`], but line breaks and tabs stay.
pub fn block(text: &str) -> String {
    let shown = |c| {
        if is_active(c) && c != '\n' && c != '\t' {
            picture(c)
        } else {
            c
        }
    };
    text.replace("\r\n", "\n").chars().map(shown).collect()
}

/// `text` without the two characters that XML forbids besides the controls.
pub(crate) fn legal_in_xml(text: &str) -> String {
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// The number, counted from 1, of the line that holds a byte of `source`.
pub(crate) fn line_number(source: &str, offset: usize) -> usize {
    let before = source.bytes().take(offset);
    before.filter(|&byte| byte == b'\n').count() + 1
}

/// `wanted` if that is free, and otherwise the first of `wanted_2`, `wanted_3` and so on that is.
pub(crate) fn free_name(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = wanted.to_owned();
    let mut number = 1;
    while is_taken(&name) {
        number += 1;
        name = format!("{wanted}_{number}");
    }
    name
}

/// Whether `c` can be part of a word or of a name in SQL.
pub fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether `text` has `phrase` as whole words, in any letter case.
pub fn mentions(text: &str, phrase: &str) -> bool {
    let text = text.to_lowercase();
    let phrase = phrase.to_lowercase();
    text.match_indices(&phrase).any(|(at, _)| {
        !text[..at].ends_with(is_word) && !text[at + phrase.len()..].starts_with(is_word)
    })
}

/// The cells that `text` takes, counted by grapheme as the screen draws it.
pub fn width(text: &str) -> usize {
    if text.is_ascii() {
        text.len()
    } else {
        text.graphemes(true).map(UnicodeWidthStr::width).sum()
    }
}

/// `text` as a safe line of at most `cells`, with an ellipsis where it was cut. Reads only what fits.
pub fn clip(text: &str, cells: usize) -> String {
    /// Few graphemes, even among emoji, take more bytes than this for each cell.
    const MAX_BYTES_PER_CELL: usize = 32;

    let enough = cells.saturating_add(1).saturating_mul(MAX_BYTES_PER_CELL);
    let head = &text[..text.floor_char_boundary(enough)];
    let safe = line(head);
    if head.len() == text.len() && width(&safe) <= cells {
        return safe.into_owned();
    }
    let Some(mut room) = cells.checked_sub(1) else {
        return String::new();
    };
    let mut clipped = String::new();
    for grapheme in safe.graphemes(true) {
        if grapheme.width() > room {
            break;
        }
        room -= grapheme.width();
        clipped.push_str(grapheme);
    }
    clipped + "…"
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

/// `text` clipped or padded to exactly `cells`.
pub fn fit(text: &str, cells: usize, align: Align) -> String {
    let text = clip(text, cells);
    let gap = " ".repeat(cells.saturating_sub(width(&text)));
    match align {
        Align::Left => text + &gap,
        Align::Right => gap + &text,
    }
}

/// Where `needle` first occurs in `text`, whatever the letter case of either.
pub fn find(text: &str, needle: &str) -> Option<Range<usize>> {
    let first = lower_case(needle.chars().next()?);
    let has_no_case = |byte: u8| byte.is_ascii() && !byte.is_ascii_alphabetic();
    if needle.bytes().all(has_no_case) {
        let start = memchr::memmem::find(text.as_bytes(), needle.as_bytes())?;
        return Some(start..start + needle.len());
    }

    let match_at = |start: usize| {
        let mut rest = text[start..].chars();
        for wanted in needle.chars() {
            if lower_case(rest.next()?) != lower_case(wanted) {
                return None;
            }
        }
        Some(start..text.len() - rest.as_str().len())
    };
    // Two letters outside ASCII, İ and the sign for kelvin, have their lower case within it.
    if first.is_ascii() && !matches!(first, 'i' | 'k') {
        let lower = first as u8;
        memchr::memchr2_iter(lower, lower.to_ascii_uppercase(), text.as_bytes()).find_map(match_at)
    } else {
        let mut starts = text.char_indices().filter(|&(_, c)| lower_case(c) == first);
        starts.find_map(|(start, _)| match_at(start))
    }
}

/// How [`find`] ignores case. The store's search filters are built with it, so it cannot change.
pub(crate) fn lower_case(c: char) -> char {
    if c.is_ascii() {
        c.to_ascii_lowercase()
    } else {
        c.to_lowercase().next().unwrap_or(c)
    }
}

/// Separates the thousands of a plain decimal. Anything else is returned as it is.
pub fn group_digits(number: &str) -> String {
    let unsigned = number.trim_start_matches('-');
    let (whole, fraction) = unsigned.split_at(unsigned.find('.').unwrap_or(unsigned.len()));
    if !whole.bytes().all(|byte| byte.is_ascii_digit()) {
        return number.to_owned();
    }
    let mut grouped = number[..number.len() - unsigned.len()].to_owned();
    for (index, digit) in whole.chars().enumerate() {
        if index > 0 && (whole.len() - index) % 3 == 0 {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped + fraction
}

/// An error with its causes, as a sentence.
pub fn sentence(error: &impl std::fmt::Display) -> String {
    let mut sentence = format!("{error:#}");
    // A message that opens with a name, such as a file's, keeps its spelling.
    let first_word = sentence.split(' ').next().unwrap_or_default();
    if !first_word.is_empty() && first_word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        sentence[..1].make_ascii_uppercase();
    }
    if !sentence.ends_with(['.', '?', '!']) {
        sentence.push('.');
    }
    sentence
}

/// The words with a capital as their first letter.
pub(crate) fn capitalized(words: &str) -> String {
    let mut letters = words.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}

/// `1 row`, `1,200 rows`.
pub fn count(amount: usize, noun: &str) -> String {
    let plural = if amount == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", group_digits(&amount.to_string()))
}

/// `512 B`, `1.5 KB`, `20.0 MB`.
pub fn size(bytes: usize) -> String {
    match bytes {
        0..1024 => format!("{bytes} B"),
        1024..0x10_0000 => format!("{:.1} KB", bytes as f64 / 1024.0),
        _ => format!("{:.1} MB", bytes as f64 / 1024.0 / 1024.0),
    }
}

/// `text` as a name that needs no quoting in SQL, Python or a shell.
pub fn identifier(text: &str) -> String {
    let words: Vec<_> = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let name: String = words.join("_").to_lowercase().chars().take(60).collect();
    if name.starts_with(char::is_numeric) {
        format!("t_{name}")
    } else {
        name
    }
}

/// Whether `line` is the rule under the header of a Markdown table.
pub fn is_table_rule(line: &str) -> bool {
    line.bytes().all(|byte| b"|:- \t\r\n".contains(&byte))
        && line.contains('|')
        && line.contains('-')
}

/// Whether `line` opens or closes a fenced Markdown block.
pub fn is_fence(line: &str) -> bool {
    let line = line.trim_ascii_start();
    line.starts_with("~~~")
        || line.starts_with("```") && !line.trim_start_matches('`').contains("```")
}

/// `body` as a fenced Markdown block that nothing in it can close.
pub(crate) fn fence(language: &str, body: &str) -> String {
    let longest = body.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{body}\n{fence}")
}

/// The language and body of `text`, if all of it is one fenced Markdown block.
pub fn fenced(text: &str) -> Option<(&str, &str)> {
    let (language, body) = text
        .trim()
        .strip_prefix("```")?
        .strip_suffix("```")?
        .split_once('\n')?;
    (!body.contains("\n```")).then(|| (language.trim(), body.trim_end_matches(['\r', '\n'])))
}

/// Milliseconds since 1970 as a time in UTC, to the second.
pub(crate) fn rfc3339(milliseconds: i64) -> Option<String> {
    let time = chrono::DateTime::from_timestamp_millis(milliseconds)?;
    Some(time.to_rfc3339_opts(chrono::SecondsFormat::Secs, true))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_found_in_any_letter_case() {
        let text = "Zürich · 1,200 · İzmir · 300 \u{212a} · ÉTÉ · WEST";
        let found = |needle| find(text, needle).map(|range| &text[range]);
        assert_eq!(found("zÜrich"), Some("Zürich"));
        assert_eq!(found(",200 "), Some(",200 "));
        assert_eq!(found("izmir"), Some("İzmir"));
        assert_eq!(found("k"), Some("\u{212a}"));
        assert_eq!(found("300 k"), Some("300 \u{212a}"));
        assert_eq!(found("été"), Some("ÉTÉ"));
        assert_eq!(found("west"), Some("WEST"));
        for absent in ["", "western", "1200"] {
            assert_eq!(found(absent), None);
        }
    }

    #[test]
    fn controls_become_visible() {
        assert_eq!(
            line("a\r\x1b[31mb\u{9b}\tc\u{202e}"),
            "a␍␛[31mb\u{fffd}    c\u{fffd}"
        );
        assert_eq!(block("select\r\n\tid\x07"), "select\n\tid␇");
    }

    #[test]
    fn wide_characters_are_cut_between_graphemes_and_padded() {
        assert_eq!(fit("東京都", 5, Align::Left), "東京…");
        assert_eq!(fit("東京都", 4, Align::Left), "東… ");
        assert_eq!(fit("Oslo", 5, Align::Right), " Oslo");
        assert_eq!(clip("Oslo", 0), "");
    }

    #[test]
    fn find_ignores_case_in_any_script() {
        assert_eq!(find("in МОСКВА", "москва"), Some(3..15));
        assert_eq!(find("abc", ""), None);
    }

    #[test]
    fn only_the_whole_part_is_grouped() {
        assert_eq!(group_digits("-1234567.12345"), "-1,234,567.12345");
        assert_eq!(group_digits("1e1000"), "1e1000");
    }
}
