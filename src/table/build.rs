//! Building a table row by row, and inferring what its columns hold.

use super::{Cell, Column, DateStyle, Kind, Table, Tag, is_plain, spells_null};
use crate::text;

/// Keeps a sparse table, which is small on the wire, from filling the memory with its nulls.
const MOST_CELLS: usize = 50_000_000;
const MOST_COLUMNS: usize = 16_384;
/// Rows measured for a column's width, besides its longest.
const SAMPLE: usize = 500;

pub struct Builder {
    table: Table,
    named: usize,
    ragged: usize,
    dropped: usize,
}

impl Builder {
    pub fn new<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Self {
        let mut builder = Self {
            table: Table::default(),
            named: 0,
            ragged: 0,
            dropped: 0,
        };
        names
            .into_iter()
            .for_each(|name| builder.add_column(name.as_ref()));
        builder
    }

    /// Adds a column that is null in every row so far.
    pub(super) fn add_column(&mut self, name: &str) {
        self.widen(name);
        self.named = self.table.columns.len();
    }

    fn widen(&mut self, name: &str) -> bool {
        let (rows, number) = (self.table.rows, self.table.columns.len() + 1);
        let fits = number <= MOST_COLUMNS && number * rows <= MOST_CELLS;
        if fits {
            let name = if name.is_empty() {
                format!("column_{number}")
            } else {
                name.to_owned()
            };
            let (ends, tags) = (vec![0; rows], vec![Tag::Null; rows]);
            self.table.columns.push(Column {
                name,
                ends,
                tags,
                ..Column::default()
            });
        }
        fits
    }

    /// Adds a row. A short one is padded with nulls, and a long one gets new columns.
    pub fn push<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) {
        if self.table.rows * self.table.columns.len() > MOST_CELLS {
            self.dropped += 1;
            return;
        }
        let mut filled = 0;
        for cell in cells {
            if filled == self.table.columns.len() && !self.widen("") {
                self.dropped += 1;
                break;
            }
            self.table.columns[filled].push(cell);
            filled += 1;
        }
        self.table.columns[filled..]
            .iter_mut()
            .for_each(|column| column.push(Cell::Null));
        if self.named == 0 {
            self.named = filled;
        }
        self.ragged += usize::from(filled != self.named);
        self.table.rows += 1;
    }

    /// Finishes a table whose cells came with types.
    pub fn finish(mut self) -> Table {
        let Table { notes, columns, .. } = &mut self.table;
        if self.ragged > 0 {
            let (rows, cells) = (
                text::count(self.ragged, "row"),
                text::count(self.named, "cell"),
            );
            notes.push(format!(
                "{rows} did not have {cells}: missing ones are null, extra ones have new columns."
            ));
        }
        if self.dropped > 0 {
            let rows = text::count(self.dropped, "row");
            notes.push(format!("{rows} did not fit whole in 50 million cells and 16,384 columns; see the raw events."));
        }
        notes.extend(columns.iter_mut().filter_map(Column::infer));
        self.table
    }

    /// Finishes a table whose cells all came as text, by the rule in `docs/results.md`.
    pub(super) fn finish_text(mut self) -> Table {
        self.table.columns.iter_mut().for_each(Column::find_numbers);
        self.finish()
    }
}

impl Column {
    fn push(&mut self, cell: Cell<'_>) {
        self.text.push_str(cell.text());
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

    /// The text of every cell, in one walk.
    fn raws(&self) -> impl Iterator<Item = &str> {
        let mut start = 0;
        self.ends
            .iter()
            .map(move |&end| &self.text[std::mem::replace(&mut start, end as usize)..end as usize])
    }

    fn find_numbers(&mut self) {
        let tag = |text| {
            if is_plain(text) {
                Some(Tag::Number)
            } else {
                spells_null(text).then_some(Tag::Null)
            }
        };
        let tags: Option<Vec<_>> = self.raws().map(tag).collect();
        if let Some(tags) = tags.filter(|tags| tags.contains(&Tag::Number)) {
            self.tags = tags;
        }
    }

    /// Decides the kind and the width. Returns a note if the values leave the kind in doubt.
    fn infer(&mut self) -> Option<String> {
        self.text.shrink_to_fit();
        self.ends.shrink_to_fit();
        let rows = 0..self.tags.len();
        let is_whole = |text: &str| {
            text.strip_suffix(".0")
                .unwrap_or(text)
                .bytes()
                .all(|b| b == b'-' || b.is_ascii_digit())
        };
        self.is_whole = rows
            .clone()
            .all(|row| self.tags[row] != Tag::Number || is_whole(self.raw(row)));

        let filled = || self.cells().filter(|cell| !cell.is_blank());
        let is_boolean = |cell: Cell<'_>| {
            ["true", "false"]
                .iter()
                .any(|word| cell.text().eq_ignore_ascii_case(word))
        };
        let mut note = None;
        self.kind = if filled().next().is_none() {
            Kind::Text
        } else if rows
            .clone()
            .all(|row| matches!(self.tags[row], Tag::Number | Tag::Null) || is_plain(self.raw(row)))
        {
            Kind::Number
        } else if filled().all(is_boolean) {
            Kind::Boolean
        } else {
            match DateStyle::infer(|| filled().map(Cell::text)) {
                Ok(style) => style.map_or(Kind::Text, Kind::Date),
                Err(value) => {
                    let advice =
                        "so it is ordered as text. Dates written as 2026-02-01 have one meaning";
                    note = Some(format!(
                        "In {}, {value} could be day first or month first, {advice}.",
                        self.name
                    ));
                    Kind::Text
                }
            }
        };
        self.groups_digits = self.kind == Kind::Number && !self.is_label();
        self.measure();
        note
    }

    pub(super) fn measure(&mut self) {
        let lengths = self.ends.windows(2).map(|pair| pair[1] - pair[0]);
        let longest = lengths.zip(1..).max().map(|(_, row)| row);
        let rows = (0..self.tags.len()).take(SAMPLE).chain(longest);
        self.width = rows
            .map(|row| text::width(&text::clip(&self.shown(row), 200)))
            .max()
            .unwrap_or(0);
    }

    /// Whether its numbers name things, as years and ids do, instead of measuring them.
    fn is_label(&self) -> bool {
        const NAMING: [&str; 11] = [
            "ids", "key", "code", "zip", "zipcode", "postcode", "phone", "sku", "no", "number",
            "yyyymm",
        ];
        const AMOUNTS: [&str; 9] = [
            "count", "total", "sum", "mean", "revenue", "amount", "sales", "per", "of",
        ];
        let name = text::identifier(&self.name);
        let words: Vec<_> = name.split('_').collect();
        let ends_in = |endings: &[&str]| words.last().is_some_and(|last| endings.contains(last));
        let is_amount = words.iter().any(|word| AMOUNTS.contains(word));
        let is_id = self.name.ends_with("Id")
            || self.name.ends_with("ID")
            || ends_in(&["id"])
            || words[0] == "id";
        let is_year = |cell: Cell<'_>| {
            cell.text()
                .parse()
                .is_ok_and(|year: u16| (1900..=2100).contains(&year))
        };
        let all_years = || self.cells().all(|cell| cell == Cell::Null || is_year(cell));
        let is_period = ends_in(&["year", "yr", "fy", "quarter", "month", "week", "hour"]);
        let is_named = if is_amount {
            is_period && all_years()
        } else {
            is_period || ends_in(&NAMING) || all_years()
        };
        self.is_whole && (is_id || is_named)
    }
}
