//! Telling the tokens of a model's answer from messages about its progress.
//!
//! Both arrive as short texts from a working task, and nothing marks which is which. What does is
//! how one text meets the next: a token carries the space before its word, or repeats all the text
//! so far, while a progress message stands alone.

use crate::text::Rope;

/// A first token is seldom longer than this many bytes.
const MAX_LONE_TOKEN: usize = 24;
/// A text that repeats a draft of this many bytes is the whole answer, and no chance likeness.
const MIN_REPEATED: usize = 16;

/// How an agent sends the tokens of a draft.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Style {
    /// Each message holds only the new text.
    Increments,
    /// Each message holds all the text so far.
    Cumulative,
}

/// What a text does to the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Joint {
    Appends,
    Replaces,
    /// It is the first token of another response of the model's, which some frameworks run on
    /// from the last with nothing between.
    BeginsAnew,
    Apart,
}

/// How `next` meets `first`, which has not yet been taken for a token.
pub(super) fn first_joint(first: &Rope, next: &Rope) -> Joint {
    if first == next || first.is_blank() || next.head().is_empty() {
        Joint::Apart
    } else if next.starts_with(first) {
        Joint::Replaces
    } else if leans_back(next.head())
        || leans_forward(first)
        || is_cut_word(first, next)
        || is_unspaced_pair(first, next)
    {
        Joint::Appends
    } else {
        Joint::Apart
    }
}

/// How `next` meets a draft. `has_long_tokens` says that the draft came in phrases, not words.
pub(super) fn joint(draft: &Rope, style: Style, has_long_tokens: bool, next: &Rope) -> Joint {
    let repeats_draft = next.starts_with(draft);
    if style == Style::Cumulative {
        return if repeats_draft {
            Joint::Replaces
        } else {
            Joint::Apart
        };
    }
    let start = next.head();
    if repeats_draft && draft.head().len() >= MIN_REPEATED {
        Joint::Replaces
    } else if !has_long_tokens && is_message(start) {
        Joint::Apart
    } else if ends_sentence(draft) && opens_response(start) {
        Joint::BeginsAnew
    } else {
        Joint::Appends
    }
}

/// Whether `text` is too long for a token, and does not begin as one that follows another does.
fn is_message(text: &str) -> bool {
    text.contains(' ')
        && is_phrase(text)
        && !text.starts_with(char::is_whitespace)
        && !leans_back(text)
}

/// Whether a sentence that begins in `first` was cut inside a word. Progress messages are all
/// written alike, so a capital is not followed by a small letter among them.
fn is_cut_word(first: &Rope, next: &Rope) -> bool {
    first.head().starts_with(char::is_uppercase)
        && is_phrase(first.head())
        && first.end().ends_with(char::is_alphabetic)
        && next.head().starts_with(char::is_lowercase)
}

/// Whether `text` has more words than a token does.
pub(super) fn is_phrase(text: &str) -> bool {
    let mut words = text.split_whitespace();
    words.clone().nth(1).is_some() && words.any(|word| word.contains(char::is_alphabetic))
}

/// Whether `earlier` is a token that came before anything showed that `draft` was made of tokens,
/// as `Rev` does before `enue` and ` by`.
pub(super) fn is_missed_start(earlier: &Rope, draft: &Rope) -> bool {
    let word = earlier.head();
    let begins_sentence =
        draft.head().starts_with(char::is_uppercase) || draft.head().starts_with(['#', '|']);
    let is_token = word.len() <= MAX_LONE_TOKEN && !word.contains(char::is_whitespace);
    let stands_alone =
        word.ends_with(['.', '…']) || (begins_sentence && word.contains(char::is_alphabetic));
    is_token && !stands_alone
}

/// Whether `text` makes sense only after another.
fn leans_back(text: &str) -> bool {
    let follows_word = text.starts_with(' ') && !text.starts_with("  ");
    let is_punctuation = text.starts_with(['.', ',', ';', ':', '!', '?', ')', '\'', '’']);
    follows_word || text.trim().is_empty() || (is_punctuation && !text.starts_with(".."))
}

/// Whether `text` is a word with the space before one that is still to come.
fn leans_forward(text: &Rope) -> bool {
    text.end().ends_with(' ') && !is_phrase(text.end())
}

/// Chinese and Japanese have no spaces to go by, but their tokens are a character or two long.
fn is_unspaced_pair(first: &Rope, next: &Rope) -> bool {
    let is_token = |text: &str| {
        text.chars().nth(2).is_none()
            && text.starts_with(|c: char| c >= '\u{2e80}' && c.is_alphabetic())
    };
    is_token(first.head()) && is_token(next.head())
}

/// A dot also stands in `U.S.`, in `10.5` and, in code, between a table and its column.
fn ends_sentence(draft: &Rope) -> bool {
    let end = draft.end();
    let Some(before) = end.strip_suffix(['.', '!', '?', ':']) else {
        return false;
    };
    let last_word = before.rsplit(' ').next().unwrap_or_default();
    let is_word = last_word.len() > 2 && last_word.chars().all(char::is_lowercase);
    let is_figure = last_word.ends_with(|c: char| c.is_ascii_digit() || c == '%');
    before.contains(' ') && !before.contains('`') && (is_word || is_figure)
}

fn opens_response(token: &str) -> bool {
    token.starts_with(char::is_uppercase) || token.starts_with('#')
}
