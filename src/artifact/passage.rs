//! Prose in pieces that are small enough to lay out one at a time.

use std::borrow::Cow;
use std::sync::Arc;

use pulldown_cmark::Options;

use crate::text::{self, Rope};

/// A few kilobytes of Markdown, which is the unit of layout.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Passage {
    pub text: Arc<str>,
    /// It begins inside a fenced block.
    pub in_fence: bool,
}

impl Passage {
    /// The extensions with which prose is read.
    pub(crate) const MARKDOWN: Options =
        Options::ENABLE_STRIKETHROUGH.union(Options::ENABLE_TASKLISTS);

    /// The text, with the fence that it begins in opened again.
    pub(crate) fn markdown(&self) -> Cow<'_, str> {
        if self.in_fence {
            format!("```\n{}", self.text).into()
        } else {
            (*self.text).into()
        }
    }

    pub fn join(passages: &[Self]) -> String {
        passages.iter().map(|passage| &*passage.text).collect()
    }

    /// The text in pieces, without the white space at its ends.
    pub fn trimmed(passages: &[Self]) -> impl Iterator<Item = &str> {
        let is_filled = |passage: &Self| !passage.text.trim().is_empty();
        let start = passages.iter().position(is_filled).unwrap_or(0);
        let end = passages
            .iter()
            .rposition(is_filled)
            .map_or(0, |last| last + 1);
        (start..end).map(move |index| {
            let mut text = &*passages[index].text;
            if index == start {
                text = text.trim_start();
            }
            if index + 1 == end {
                text = text.trim_end();
            }
            text
        })
    }

    /// Cuts Markdown that did not come from an agent's text part, such as a file's.
    pub fn split(markdown: &str) -> Vec<Self> {
        Self::from_pieces(Rope::from(markdown).slice(0..usize::MAX))
    }

    pub(super) fn from_pieces(pieces: Vec<Arc<str>>) -> Vec<Self> {
        let mut passages = Vec::with_capacity(pieces.len());
        let mut in_fence = false;
        for text in pieces {
            let fences = text.lines().filter(|line| text::is_fence(line)).count();
            passages.push(Self { text, in_fence });
            in_fence ^= fences % 2 == 1;
        }
        passages
    }
}
