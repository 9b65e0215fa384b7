//! A cell as it was spelt, the value that it stands for, and how a column's cells are kept.

use chrono::NaiveDateTime;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::Number;

/// A cell as it came. Copies, pipes and data exports use this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Cell<'a> {
    Null,
    /// A JSON number, with the digits that came.
    Number(&'a str),
    Boolean(bool),
    Text(&'a str),
    /// A nested array or object.
    Json(&'a str),
}

/// What a cell means in its column. Sorts, sums, charts and local SQL use this.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Value<'a> {
    Null,
    Number(Number<'a>),
    /// A time with an offset is moved to UTC.
    Date(NaiveDateTime),
    Boolean(bool),
    Text(&'a str),
}

impl<'a> Cell<'a> {
    /// The cell as it is copied: null is empty.
    pub fn text(self) -> &'a str {
        match self {
            Self::Null => "",
            Self::Boolean(true) => "true",
            Self::Boolean(false) => "false",
            Self::Number(text) | Self::Text(text) | Self::Json(text) => text,
        }
    }

    /// Whether it is null, or is one of the usual ways to write "no value".
    pub(crate) fn is_missing(self) -> bool {
        is_missing(self.text())
    }

    /// The nearest float to a plain decimal. A cell such as `82%` has a value only in its column.
    pub fn float(self) -> Option<f64> {
        let number: f64 = self.text().parse().ok()?;
        number.is_finite().then_some(number)
    }
}

impl Serialize for Cell<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Null => serializer.serialize_none(),
            Self::Boolean(value) => serializer.serialize_bool(value),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Number(json) | Self::Json(json) => serde_json::from_str::<&RawValue>(json)
                .map_err(serde::ser::Error::custom)?
                .serialize(serializer),
        }
    }
}

/// Whether `text` is one of the usual ways to write "no value" among numbers or dates.
pub(super) fn is_missing(text: &str) -> bool {
    const SPELLINGS: [&str; 23] = [
        "",
        "-",
        "--",
        "---",
        "–",
        "—",
        "−",
        "∅",
        "null",
        "(null)",
        "<null>",
        "none",
        "nil",
        "nan",
        "nat",
        "na",
        "n/a",
        "n.a.",
        "#n/a",
        "<na>",
        "\\n",
        "(blank)",
        "undefined",
    ];
    if text.ends_with(|last: char| last.is_ascii_digit()) {
        return false;
    }
    let text = text.trim();
    SPELLINGS
        .iter()
        .any(|spelling| text.eq_ignore_ascii_case(spelling))
}

/// Which variant of [`Cell`] a stored text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tag {
    Null,
    Number,
    Boolean,
    Text,
    Json,
}

/// One allocation for all of a column's text, and five bytes a cell to find it and tell its type.
#[derive(Clone, Debug, Default)]
pub(super) struct Cells {
    text: String,
    ends: Vec<u32>,
    tags: Vec<Tag>,
}

impl<'a> FromIterator<Cell<'a>> for Cells {
    fn from_iter<I: IntoIterator<Item = Cell<'a>>>(cells: I) -> Self {
        let mut collected = Self::default();
        for cell in cells {
            collected.push(cell);
        }
        collected
    }
}

/// How much room to add to a full buffer. Doubling a large one would ask for far more address space
/// than the table needs, which fails under a cap on memory.
fn growth(length: usize) -> usize {
    const LARGE: usize = 1 << 20;

    if length < LARGE {
        length.max(8)
    } else {
        length / 8
    }
}

impl Cells {
    pub fn nulls(rows: usize) -> Self {
        Self {
            text: String::new(),
            ends: vec![0; rows],
            tags: vec![Tag::Null; rows],
        }
    }

    /// Makes room for one more cell with this many bytes.
    #[cold]
    fn grow(&mut self, bytes: usize) {
        if self.text.capacity() - self.text.len() < bytes {
            self.text.reserve_exact(growth(self.text.len()).max(bytes));
        }
        if self.tags.len() == self.tags.capacity() {
            self.tags.reserve_exact(growth(self.len()));
            self.ends.reserve_exact(growth(self.len()));
        }
    }

    #[inline(always)]
    pub fn push(&mut self, cell: Cell<'_>) {
        let text = cell.text();
        if self.text.capacity() - self.text.len() < text.len()
            || self.tags.len() == self.tags.capacity()
        {
            self.grow(text.len());
        }
        self.text.push_str(text);
        self.ends
            .push(u32::try_from(self.text.len()).unwrap_or(u32::MAX));
        self.tags.push(match cell {
            Cell::Null => Tag::Null,
            Cell::Number(_) => Tag::Number,
            Cell::Boolean(_) => Tag::Boolean,
            Cell::Text(_) => Tag::Text,
            Cell::Json(_) => Tag::Json,
        });
    }

    pub fn append(&mut self, later: Self) {
        let start = u32::try_from(self.text.len()).unwrap_or(u32::MAX);
        self.text.reserve_exact(later.text.len());
        self.text.push_str(&later.text);
        self.ends.reserve_exact(later.len());
        self.ends
            .extend(later.ends.iter().map(|end| end.saturating_add(start)));
        self.tags.reserve_exact(later.len());
        self.tags.extend_from_slice(&later.tags);
    }

    pub fn len(&self) -> usize {
        self.tags.len()
    }

    pub fn size(&self) -> usize {
        self.text.len() + 5 * self.len()
    }

    pub fn shrink_to_fit(&mut self) {
        self.text.shrink_to_fit();
        self.ends.shrink_to_fit();
        self.tags.shrink_to_fit();
    }

    /// A row past the end is null.
    #[inline(always)]
    pub fn get(&self, row: usize) -> Cell<'_> {
        let Some(tag) = self.tags.get(row) else {
            return Cell::Null;
        };
        let text = self.text(row);
        match tag {
            Tag::Null => Cell::Null,
            Tag::Number => Cell::Number(text),
            Tag::Boolean => Cell::Boolean(text == "true"),
            Tag::Text => Cell::Text(text),
            Tag::Json => Cell::Json(text),
        }
    }

    #[inline]
    pub fn text(&self, row: usize) -> &str {
        let start = if row == 0 { 0 } else { self.ends[row - 1] };
        &self.text[start as usize..self.ends[row] as usize]
    }

    /// The bytes of a cell, which are quicker to find than its text. Null has none.
    #[inline]
    pub fn spelling(&self, row: usize) -> Option<&[u8]> {
        let start = if row == 0 { 0 } else { self.ends[row - 1] };
        let bytes = &self.text.as_bytes()[start as usize..self.ends[row] as usize];
        (self.tags[row] != Tag::Null).then_some(bytes)
    }

    /// Gives every cell the tag that `tag_of` finds for its text.
    pub fn retag(&mut self, tag_of: impl Fn(&str) -> Tag) {
        for row in 0..self.len() {
            self.tags[row] = tag_of(self.text(row));
        }
    }

    /// The text of all cells, with nothing between them.
    pub fn joined(&self) -> &str {
        &self.text
    }

    /// The row that holds a byte of [`Self::joined`].
    pub fn row_at(&self, offset: usize) -> usize {
        self.ends.partition_point(|&end| end as usize <= offset)
    }

    /// The row with the most bytes.
    pub fn longest(&self) -> Option<usize> {
        let mut longest = None;
        let mut most = 0;
        let mut start = 0;
        for (row, &end) in self.ends.iter().enumerate() {
            if end - start > most {
                most = end - start;
                longest = Some(row);
            }
            start = end;
        }
        longest
    }
}
