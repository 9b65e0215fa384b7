//! Text from outside: making it safe to show, measuring it, searching it and holding a lot of it.

mod indent;
pub(crate) mod json;
pub(crate) mod markup;
mod rope;
pub(crate) mod sql;

use std::borrow::Cow;
use std::ops::Range;

pub(crate) use indent::IndentedJson;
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

/// Whether `c` can be part of a word or of a name in SQL.
pub fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether `text` has `phrase` as whole words, in any letter case.
pub fn mentions(text: &str, phrase: &str) -> bool {
    let (text, phrase) = (text.to_lowercase(), phrase.to_lowercase());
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
    let head = &text[..text.floor_char_boundary(cells.saturating_mul(32).saturating_add(32))];
    let safe = line(head);
    if head.len() == text.len() && width(&safe) <= cells {
        return safe.into_owned();
    }
    let mut used = 1;
    let kept = safe.graphemes(true).take_while(|grapheme| {
        used += grapheme.width();
        used <= cells
    });
    kept.chain((cells > 0).then_some("…")).collect()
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
    let fold = |c: char| {
        if c.is_ascii() {
            c.to_ascii_lowercase()
        } else {
            c.to_lowercase().next().unwrap_or(c)
        }
    };
    let first = fold(needle.chars().next()?);
    text.char_indices()
        .filter(|&(_, c)| fold(c) == first)
        .find_map(|(start, _)| {
            let mut rest = text[start..].chars();
            let matches = needle
                .chars()
                .all(|wanted| rest.next().is_some_and(|c| fold(c) == fold(wanted)));
            matches.then(|| start..text.len() - rest.as_str().len())
        })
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
    let text = format!("{error:#}");
    // A message that opens with a name, such as a file's, keeps its spelling.
    let is_word = text
        .split(' ')
        .next()
        .is_some_and(|word| word.bytes().all(|byte| byte.is_ascii_lowercase()));
    let (first, rest) = text.split_at(usize::from(is_word && !text.is_empty()));
    format!(
        "{}{rest}{}",
        first.to_uppercase(),
        if text.ends_with(['.', '?', '!']) {
            ""
        } else {
            "."
        }
    )
}

/// `1 row`, `1,200 rows`.
pub fn count(amount: usize, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        group_digits(&amount.to_string()),
        if amount == 1 { "" } else { "s" }
    )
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

#[cfg(test)]
mod tests {
    use super::*;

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
