//! Tables: exact values kept compactly by column, and what can be asked of them.

mod build;
mod dates;
mod decimal;
mod delimited;
mod json;
pub mod markdown;
pub mod query;
pub(crate) mod step;
pub mod summary;
mod tidy;

use std::borrow::Cow;

pub use build::Builder;
pub use dates::DateStyle;
pub(crate) use decimal::{approximate, denoised, fits_float, is_plain, precision};
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::text::{self, Align};

#[derive(Clone, Debug, Default)]
pub struct Table {
    columns: Vec<Column>,
    rows: usize,
    /// What could not be read as it came, for the user.
    pub notes: Vec<String>,
    /// The table, or one that it was computed from, is as large as its source lets a result be.
    pub possibly_cut: bool,
}

/// One allocation for all of a column's text, and five bytes a cell to find it and tell its type.
#[derive(Clone, Debug, Default)]
pub struct Column {
    name: String,
    kind: Kind,
    text: String,
    ends: Vec<u32>,
    tags: Vec<Tag>,
    /// Every number is whole, so `11519.0` reads as `11519`.
    is_whole: bool,
    groups_digits: bool,
    width: usize,
}

/// What a column holds. It decides alignment and order, and never changes a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    Number,
    Date(DateStyle),
    Boolean,
    #[default]
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tag {
    Null,
    Number,
    Boolean,
    Text,
    Json,
}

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

impl<'a> Cell<'a> {
    /// The value as it is copied: null is empty.
    pub fn text(self) -> &'a str {
        match self {
            Self::Null => "",
            Self::Boolean(true) => "true",
            Self::Boolean(false) => "false",
            Self::Number(text) | Self::Text(text) | Self::Json(text) => text,
        }
    }

    /// Whether it is null, or text that stands for null among numbers and dates.
    pub(crate) fn is_blank(self) -> bool {
        spells_null(self.text())
    }

    /// The nearest float, for charts and ordering only.
    pub fn float(self) -> Option<f64> {
        self.text()
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
    }
}

fn spells_null(text: &str) -> bool {
    matches!(text, "" | "NULL" | "None" | "nan")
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

impl Column {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn align(&self) -> Align {
        if self.kind == Kind::Number {
            Align::Right
        } else {
            Align::Left
        }
    }

    /// The cells that its values need on screen, fixed when the table was read so that scrolling shifts nothing.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Whether it holds amounts, as opposed to text, years or ids.
    pub fn is_measure(&self) -> bool {
        self.groups_digits
    }

    pub fn cell(&self, row: usize) -> Cell<'_> {
        let Some(tag) = self.tags.get(row) else {
            return Cell::Null;
        };
        let text = self.raw(row);
        match tag {
            Tag::Null => Cell::Null,
            Tag::Number if self.is_whole => Cell::Number(text.strip_suffix(".0").unwrap_or(text)),
            Tag::Number => Cell::Number(text),
            Tag::Boolean => Cell::Boolean(text == "true"),
            Tag::Text => Cell::Text(text),
            Tag::Json => Cell::Json(text),
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        (0..self.tags.len()).map(|row| self.cell(row))
    }

    /// A value as the screen shows it: digits grouped, and null unlike any text.
    pub fn show<'a>(&self, cell: Cell<'a>) -> Cow<'a, str> {
        match cell {
            Cell::Null => "∅".into(),
            _ if self.groups_digits => text::group_digits(cell.text()).into(),
            _ => cell.text().into(),
        }
    }

    pub fn shown(&self, row: usize) -> Cow<'_, str> {
        self.show(self.cell(row))
    }

    /// Whether a cell has no value to order or count. In a column of text, only null has none.
    fn lacks(&self, cell: Cell<'_>) -> bool {
        if self.kind == Kind::Text {
            cell == Cell::Null
        } else {
            cell.is_blank()
        }
    }

    fn raw(&self, row: usize) -> &str {
        let start = row.checked_sub(1).map_or(0, |above| self.ends[above]);
        &self.text[start as usize..self.ends[row] as usize]
    }
}

impl Table {
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(Column::name)
    }

    /// The column names, with a number added to any that repeats, for formats that need keys.
    pub(crate) fn unique_names(&self) -> Vec<String> {
        let mut taken = std::collections::HashSet::new();
        let unique = |name: &str| {
            let numbered = (2..).map(|number| format!("{name}_{number}"));
            std::iter::once(name.to_owned())
                .chain(numbered)
                .find(|name| taken.insert(name.to_lowercase()))
        };
        self.names().filter_map(unique).collect()
    }

    pub fn len(&self) -> usize {
        self.rows
    }

    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    /// About the bytes that it takes in memory.
    pub(crate) fn size(&self) -> usize {
        self.columns
            .iter()
            .map(|column| column.text.len() + 5 * self.rows)
            .sum()
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = Cell<'_>> {
        self.columns.iter().map(move |column| column.cell(row))
    }

    /// The rows as JSON arrays, serialised one at a time.
    pub fn rows(&self) -> impl Serialize {
        struct Rows<'a>(&'a Table);
        impl Serialize for Rows<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer
                    .collect_seq((0..self.0.rows).map(|row| self.0.row(row).collect::<Vec<_>>()))
            }
        }
        Rows(self)
    }

    /// A new table of these rows and columns, in this order.
    pub fn select(&self, rows: impl Iterator<Item = usize>, columns: &[usize]) -> Self {
        let mut builder = Builder::new(columns.iter().map(|&at| self.columns[at].name()));
        rows.for_each(|row| builder.push(columns.iter().map(|&at| self.columns[at].cell(row))));
        let mut table = Self {
            possibly_cut: self.possibly_cut,
            ..builder.finish()
        };
        // Some of a column's rows can look like another kind than all of them do.
        for (column, source) in table
            .columns
            .iter_mut()
            .zip(columns.iter().map(|&at| &self.columns[at]))
        {
            (column.kind, column.is_whole, column.groups_digits) =
                (source.kind, source.is_whole, source.groups_digits);
            column.measure();
        }
        table.notes.clear();
        table
    }

    /// Whether both hold the same values under the same names, in any column order.
    pub fn same_values(&self, other: &Self) -> bool {
        let matches = |ours: &Column| {
            other.column(&ours.name).is_some_and(|theirs| {
                ours.cells()
                    .map(Cell::text)
                    .eq(theirs.cells().map(Cell::text))
            })
        };
        self.rows == other.rows
            && self.columns.len() == other.columns.len()
            && self.columns.iter().all(matches)
    }

    /// `3 rows`, and the warning that goes with it.
    pub fn extent(&self) -> String {
        text::count(self.rows, "row")
            + if self.possibly_cut {
                " (possibly cut)"
            } else {
                ""
            }
    }
}
