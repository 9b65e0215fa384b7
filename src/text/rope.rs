//! Long text in small shared pieces.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::de::{Deserialize, Deserializer, Visitor};

const PIECE: usize = 4096;

/// Text that is cheap to append to, to clone and to lay out a screenful at a time.
///
/// Pieces end at a paragraph, else a line, else a word. Where they end depends only on the text,
/// never on how it was chunked, so an answer looks the same streamed or whole.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rope {
    sealed: Vec<Arc<str>>,
    tail: String,
}

impl Rope {
    pub fn push(&mut self, mut text: &str) {
        while self.tail.len() + text.len() > PIECE {
            let to_overflow = (PIECE + 1).saturating_sub(self.tail.len());
            let (head, rest) = text.split_at(text.ceil_char_boundary(to_overflow));
            self.tail.push_str(head);
            text = rest;
            let full = &self.tail[..self.tail.floor_char_boundary(PIECE)];
            let after = |mark: &str| full.rfind(mark).map(|at| at + mark.len());
            // Searching forwards is many times faster, and a long table has no paragraphs to find.
            let has_paragraph = memchr::memmem::find(full.as_bytes(), b"\n\n").is_some();
            let end = has_paragraph
                .then(|| after("\n\n"))
                .flatten()
                .or_else(|| after("\n"))
                .or_else(|| after(" "))
                .unwrap_or(full.len());
            self.sealed.push(full[..end].into());
            self.tail.drain(..end);
        }
        self.tail.push_str(text);
    }

    pub fn append(&mut self, other: &Self) {
        for piece in other.pieces() {
            self.push(piece);
        }
    }

    pub fn pieces(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.sealed
            .iter()
            .map(|piece| &**piece)
            .chain([self.tail.as_str()])
            .filter(|piece| !piece.is_empty())
    }

    /// The pieces within a byte range, shared where the range covers them whole.
    pub fn slice(&self, range: Range<usize>) -> Vec<Arc<str>> {
        let mut slices = Vec::new();
        let mut offset = 0;
        for (index, piece) in self.pieces().enumerate() {
            let start = range.start.saturating_sub(offset);
            let end = range.end.saturating_sub(offset).min(piece.len());
            offset += piece.len();
            match self.sealed.get(index) {
                _ if start >= end => {}
                Some(whole) if end - start == piece.len() => slices.push(whole.clone()),
                _ => slices.push(piece[start..end].into()),
            }
        }
        slices
    }

    /// The first piece: the whole text when that is short.
    pub fn head(&self) -> &str {
        self.pieces().next().unwrap_or_default()
    }

    /// The last piece: the whole text when that is short.
    pub(crate) fn end(&self) -> &str {
        self.pieces().next_back().unwrap_or_default()
    }

    pub(crate) fn byte_len(&self) -> usize {
        self.pieces().map(str::len).sum()
    }

    pub(crate) fn starts_with(&self, prefix: &Self) -> bool {
        let mut pieces = self.pieces().map(str::as_bytes);
        let mut ours: &[u8] = &[];
        for mut theirs in prefix.pieces().map(str::as_bytes) {
            while !theirs.is_empty() {
                if ours.is_empty() {
                    let Some(piece) = pieces.next() else {
                        return false;
                    };
                    ours = piece;
                }
                let shared = ours.len().min(theirs.len());
                if ours[..shared] != theirs[..shared] {
                    return false;
                }
                ours = &ours[shared..];
                theirs = &theirs[shared..];
            }
        }
        true
    }

    pub fn is_blank(&self) -> bool {
        self.pieces().all(|piece| piece.trim().is_empty())
    }
}

impl From<&str> for Rope {
    fn from(text: &str) -> Self {
        let mut rope = Self::default();
        rope.push(text);
        rope
    }
}

impl fmt::Display for Rope {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pieces()
            .try_for_each(|piece| formatter.write_str(piece))
    }
}

impl<'de> Deserialize<'de> for Rope {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Text;
        impl Visitor<'_> for Text {
            type Value = Rope;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("a string")
            }

            fn visit_str<E>(self, text: &str) -> Result<Rope, E> {
                Ok(text.into())
            }
        }
        deserializer.deserialize_str(Text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_do_not_depend_on_chunking() {
        let text = format!(
            "{}\n\n{}{}",
            "wörd ".repeat(700),
            "売".repeat(3000),
            "a line\n".repeat(900)
        );
        let mut streamed = Rope::default();
        for c in text.chars() {
            streamed.push(c.encode_utf8(&mut [0; 4]));
        }
        assert_eq!(streamed, Rope::from(text.as_str()));
        assert_eq!(streamed.to_string(), text);
        assert!(streamed.pieces().all(|piece| piece.len() <= PIECE));
        assert_eq!(streamed.slice(6..14_000).concat(), text[6..14_000]);
    }
}
