//! Respelling the dates and numbers of a user's own file, so that it joins with an agent's tables.

use std::borrow::Cow;

use chrono::NaiveTime;
use itertools::Itertools;

use super::{Builder, Cell, Column, DateStyle, Kind, Table, is_plain, spells_null};
use crate::text;

impl Table {
    /// The table with spaces trimmed, ISO dates and plain decimals. What could mean two things stays, with a note.
    pub fn tidied(&self) -> Self {
        let mut trimmed = Builder::new(self.names().map(str::trim));
        let cells = |row| self.row(row).map(|cell| cell.text().trim());
        for row in (0..self.rows).filter(|&row| !cells(row).all(|text| matches!(text, "" | "-"))) {
            trimmed.push(cells(row).map(Cell::Text));
        }
        let trimmed = trimmed.finish_text();

        let mut notes = self.notes.clone();
        let mark = trimmed
            .columns
            .iter()
            .filter_map(own_mark)
            .dedup()
            .exactly_one()
            .ok();
        let respelt = trimmed
            .columns
            .iter()
            .map(|column| respell(column, mark, &mut notes))
            .collect_vec();
        let mut builder = Builder::new(trimmed.names());
        (0..trimmed.rows)
            .for_each(|row| builder.push(respelt.iter().map(|column| Cell::Text(&column[row]))));
        let table = builder.finish_text();
        notes.extend(table.total_row());
        Self {
            notes: notes
                .into_iter()
                .chain(table.notes.clone())
                .unique()
                .collect(),
            ..table
        }
    }

    /// A warning, if the last row looks like a sheet's own total.
    fn total_row(&self) -> Option<String> {
        let first = self
            .row(self.rows.checked_sub(1)?)
            .map(Cell::text)
            .find(|text| !text.is_empty())?;
        let is_total = matches!(
            text::identifier(first).as_str(),
            "total" | "totals" | "grand_total" | "sum"
        );
        is_total.then(|| {
            format!("The last row, “{first}”, is loaded like any other, so sums will include it.")
        })
    }
}

/// The decimal mark of a column of numbers that can be read with only one.
fn own_mark(column: &Column) -> Option<char> {
    let fits = |mark: &char| {
        column
            .cells()
            .all(|cell| is_missing(cell.text()) || plain(cell.text(), *mark).is_some())
    };
    ['.', ',']
        .into_iter()
        .filter(fits)
        .exactly_one()
        .ok()
        .filter(|_| !matches!(column.kind, Kind::Date(_)))
}

/// `file_mark` is the decimal mark that the file's other columns agree on. It settles whether `1.200` is a thousand.
fn respell<'a>(
    column: &'a Column,
    file_mark: Option<char>,
    notes: &mut Vec<String>,
) -> Vec<Cow<'a, str>> {
    let texts = || column.cells().map(Cell::text);
    let each = |spell: &dyn Fn(&str) -> Option<String>| -> Option<Vec<Cow<'a, str>>> {
        texts()
            .map(|text| {
                if is_missing(text) {
                    Some("".into())
                } else {
                    spell(text).map(Cow::from)
                }
            })
            .collect()
    };
    let changed = match column.kind {
        Kind::Date(_) if texts().any(DateStyle::has_zone) => None,
        Kind::Date(style)
            if texts()
                .filter_map(|text| style.parse(text))
                .all(|at| at.time() == NaiveTime::MIN) =>
        {
            each(&|text| Some(style.parse(text)?.date().to_string()))
        }
        Kind::Date(style) => each(&|text| Some(style.parse(text)?.to_string())),
        Kind::Boolean => each(&|text| Some(text.to_lowercase())),
        Kind::Text if texts().all(is_missing) => None,
        Kind::Number | Kind::Text => match (
            each(&|text| plain(text, '.')),
            each(&|text| plain(text, ',')),
        ) {
            (Some(point), Some(comma)) if point != comma => {
                notes.extend(file_mark.is_none().then(|| doubt(column)));
                file_mark.map(|mark| if mark == '.' { point } else { comma })
            }
            (None, None) => {
                notes.extend(stray(column));
                None
            }
            (point, comma) => point.or(comma),
        },
    };
    changed.unwrap_or_else(|| texts().map(Cow::from).collect())
}

/// Names a value whose separator could mark thousands or decimals.
fn doubt(column: &Column) -> String {
    let value = column
        .cells()
        .map(Cell::text)
        .find(|text| plain(text, '.') != plain(text, ','))
        .unwrap_or_default();
    let (name, outcome) = (
        &column.name,
        if column.kind == Kind::Number {
            "is read as a decimal"
        } else {
            "stays text"
        },
    );
    format!(
        "In {name}, {value} could have a mark for thousands or decimals, and {outcome}. \
         A file without thousands separators has one meaning."
    )
}

/// Names the value that keeps a column of numbers from being one. Codes such as `00420` are meant to be text.
fn stray(column: &Column) -> Option<String> {
    let filled = || {
        column
            .cells()
            .map(Cell::text)
            .filter(|text| !is_missing(text))
    };
    let is_number = |text: &&str| plain(text, '.').or_else(|| plain(text, ',')).is_some();
    let is_code = |text: &str| {
        text.len() > 1 && text.starts_with('0') && text.bytes().all(|byte| byte.is_ascii_digit())
    };
    let numeric = filled()
        .filter(|text| is_number(&text.trim_end_matches('%')) || text.parse::<f64>().is_ok())
        .count();
    if numeric * 2 < filled().count() || filled().any(is_code) {
        return None;
    }
    let value = filled()
        .find(|text| !is_number(text))
        .or_else(|| filled().find(|text| !is_plain(text)))?;
    Some(format!(
        "In {}, “{}” is not a plain number, so the column is text.",
        column.name,
        text::clip(value, 30)
    ))
}

fn is_missing(text: &str) -> bool {
    spells_null(text)
        || ["null", "nan", "n/a", "#n/a", "na", "-"]
            .iter()
            .any(|word| text.eq_ignore_ascii_case(word))
}

/// `text` as a plain decimal, if it is a number with this decimal mark and properly grouped thousands.
fn plain(text: &str, mark: char) -> Option<String> {
    let group = if mark == '.' { ',' } else { '.' };
    let bracketed = text
        .strip_prefix('(')
        .and_then(|text| text.strip_suffix(')'));
    let negated = bracketed
        .or_else(|| text.strip_prefix(['-', '−']))
        .or_else(|| text.strip_suffix('-'));
    let unsigned = negated
        .unwrap_or(text)
        .trim_matches(['$', '€', '£', '¥', ' ', '\u{a0}']);
    let (whole, fraction) = unsigned
        .split_once(mark)
        .map_or((unsigned, None), |(whole, rest)| (whole, Some(rest)));
    let groups: Vec<_> = whole
        .split([group, ' ', '\u{a0}', '\u{202f}', '\''])
        .collect();
    let is_grouped = groups.len() == 1
        || ((1..=3).contains(&groups[0].len()) && groups[1..].iter().all(|g| g.len() == 3));
    let sign = if negated.is_some() { "-" } else { "" };
    let number = format!(
        "{sign}{}{}",
        groups.concat(),
        fraction
            .map(|digits| format!(".{digits}"))
            .unwrap_or_default()
    );
    (is_grouped && is_plain(&number)).then_some(number)
}
