//! The last step of reading a column: which cells `rows` prints as numbers, and how a user's own
//! file is respelt so that it looks the same however it was saved.

use std::sync::Arc;

use chrono::NaiveTime;

use super::Source;
use super::names::Name;
use super::survey::{Survey, is_json_null, is_plausible_number};
use crate::table::cell::{Cells, Tag, is_missing};
use crate::table::number::DecimalMark;
use crate::table::{Cell, Column, DateStyle, Kind};

pub(super) fn settle(column: &mut Column, survey: &Survey, source: Source, totals: &[usize]) {
    if source != Source::Typed && has_json_numbers(column, survey, totals) {
        Arc::make_mut(&mut column.cells).retag(json_tag);
    } else if source == Source::UserFile {
        respell(column, survey);
    }
    column.reading.is_whole = is_whole(&column.cells);
}

/// Whether the column's numbers can be printed as JSON numbers with no change in their spelling.
fn has_json_numbers(column: &Column, survey: &Survey, totals: &[usize]) -> bool {
    // Postcodes are text, but where all are digits, scripts have always been given numbers.
    let is_digits = Name::new(column.name()).is_postcode_or_phone()
        && survey.numbers > 0
        && survey.first_code().is_none()
        && !survey.has_marks();
    let totals_are_json = totals.iter().all(|&row| {
        let text = column.cells.text(row);
        is_plausible_number(text) || is_json_null(text)
    });
    (column.kind() == Kind::Number || is_digits)
        && survey.is_all_json
        && totals_are_json
        && column.reading.decimal_mark == DecimalMark::Point
}

fn json_tag(text: &str) -> Tag {
    if text.ends_with(|last: char| last.is_ascii_digit()) {
        Tag::Number
    } else if is_json_null(text) {
        Tag::Null
    } else {
        // JSON has no number for infinity.
        Tag::Text
    }
}

fn is_whole(cells: &Cells) -> bool {
    let has_no_fraction = |row| match cells.get(row) {
        Cell::Number(digits) => !digits.trim_end_matches(".0").contains(['.', 'e', 'E']),
        _ => true,
    };
    memchr::memchr3(b'.', b'e', b'E', cells.joined().as_bytes()).is_none()
        || (0..cells.len()).all(has_no_fraction)
}

fn respell(column: &mut Column, survey: &Survey) {
    match column.kind() {
        // Plain digits would lose which rows are percentages, or which currency each is in.
        Kind::Number if survey.has_percent || survey.currencies.len() > 1 => {}
        Kind::Number if survey.strays > 0 => {}
        Kind::Number => column.respell_numbers(),
        Kind::Date(style) => {
            if let Some(cells) = iso_dates(&column.cells, style) {
                column.cells = cells.into();
                column.reading.kind = Kind::Date(DateStyle::ISO);
            }
        }
        Kind::Boolean => {
            column.cells = respell_texts(&column.cells, |text| Some(text.to_lowercase())).into();
        }
        Kind::Text => {}
    }
}

/// Nothing if the dates need no change, or have zones that the change would lose.
fn iso_dates(cells: &Cells, style: DateStyle) -> Option<Cells> {
    let mut texts = (0..cells.len()).map(|row| cells.text(row));
    let is_iso_day = |text: &str| text.len() == 10 && text.as_bytes()[4] == b'-';
    let is_settled = style == DateStyle::ISO && texts.clone().all(is_iso_day);
    if is_settled || texts.clone().any(DateStyle::has_zone) {
        return None;
    }
    let has_times = texts.any(|text| {
        style
            .parse(text)
            .is_some_and(|moment| moment.time() != NaiveTime::MIN)
    });
    Some(respell_texts(cells, |text| {
        let moment = style.parse(text)?;
        if has_times {
            Some(moment.to_string())
        } else {
            Some(moment.date().to_string())
        }
    }))
}

/// A missing value becomes empty, and a cell that `respell` cannot read stays as it is.
fn respell_texts(cells: &Cells, respell: impl Fn(&str) -> Option<String>) -> Cells {
    let mut respelt = Cells::default();
    for text in (0..cells.len()).map(|row| cells.text(row)) {
        if is_missing(text) {
            respelt.push(Cell::Text(""));
        } else {
            respelt.push(Cell::Text(respell(text).as_deref().unwrap_or(text)));
        }
    }
    respelt
}
