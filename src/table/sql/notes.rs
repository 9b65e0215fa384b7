//! The notes that a local result carries wherever SQLite would surprise, each with the way round.

use itertools::Itertools;

use super::sources::{Source, Sources};
use super::statement::{Statement, Usage};
use crate::table::decimal::FLOAT_DIGITS;
use crate::table::{Cell, Kind, Unit, significant_digits};

pub(super) const WHOLE_DIVISION: &str = "Dividing whole numbers dropped a remainder, as 7 / 2 is 3 \
    in SQLite. To keep it, write 1.0 * a / b or safe_divide(a, b).";
pub(super) const LOST_DIGITS: &str = "SQLite keeps 15 digits of a decimal, so digits were lost \
    here. A column's statistics and grouping in the table pane add up every digit.";

/// The notes that follow from the query's text and from the columns that it uses.
pub(super) fn before_running(statement: &Statement<'_>, sources: &Sources) -> Vec<String> {
    let mut notes = Vec::new();
    for source in sources.columns.iter() {
        let is_used = !source.usages.is_empty();
        if is_used || statement.takes_every_column() {
            notes.extend_from_slice(source.column.caveats());
        }
        notes.extend(misuse(source));
        if is_used {
            notes.extend(long_numbers(source));
        }
    }
    for source in &sources.tables {
        notes.extend_from_slice(&source.table.caveats);
    }
    notes.extend(two_currencies(statement, sources));
    let is_long = |number: &str| {
        !number.starts_with("0x")
            && number.parse::<i64>().is_err()
            && significant_digits(number) > FLOAT_DIGITS
    };
    if statement.numbers().any(is_long) {
        notes.push(LOST_DIGITS.into());
    }
    notes.into_iter().unique().collect()
}

/// A column used as what it is not.
fn misuse(source: &Source) -> Option<String> {
    let name = &source.name;
    let used = |usage| source.usages.contains(&usage);
    let has_text = || {
        source
            .column
            .cells()
            .any(|cell| matches!(cell, Cell::Text(_)))
    };
    let is_taken_for_number = used(Usage::Arithmetic) || used(Usage::ComparedWithNumber);
    match source.column.kind() {
        Kind::Text if used(Usage::Arithmetic) && has_text() => Some(format!(
            "{name} holds text, and in arithmetic SQLite takes a text's first digits, or else 0. \
             Pick its numbers out with CAST(regexp_extract({name}, '-?[0-9.]+') AS REAL)."
        )),
        Kind::Text if used(Usage::ComparedWithNumber) && has_text() => Some(format!(
            "{name} holds text, which to SQLite is greater than any number and equal to none. \
             Put the number in single quotes, or write CAST({name} AS REAL)."
        )),
        Kind::Date(_) if is_taken_for_number => Some(format!(
            "{name} holds dates, which SQLite has as text. Compare it with a date in single \
             quotes, and count days with date_diff(a, b, DAY)."
        )),
        Kind::Boolean if (is_taken_for_number || used(Usage::Condition)) && has_text() => {
            Some(format!(
                "{name} holds the words true and false, and SQLite takes both for 0. \
                 Write lower({name}) = 'true', or countif({name})."
            ))
        }
        Kind::Number if used(Usage::ComparedWithString) && source.column.caveats().is_empty() => {
            source.held_as_text.is_empty().then(|| {
                format!(
                    "{name} holds numbers, which to SQLite are less than any text and equal to \
                     none. Write the number plainly, with no quotes."
                )
            })
        }
        _ => None,
    }
}

fn long_numbers(source: &Source) -> Option<String> {
    let name = &source.name;
    let is_computed_with = source.usages.iter().any(|usage| {
        matches!(
            usage,
            Usage::Arithmetic | Usage::ComparedWithNumber | Usage::Value
        )
    });
    if !source.held_as_text.is_empty() && is_computed_with {
        Some(format!(
            "{name} has numbers too long for SQLite, which it compares as text and adds with 15 \
             digits. The table pane sorts, filters and adds them exactly."
        ))
    } else if source.held_as_text.is_empty() && !source.long_numbers.is_empty() {
        Some(format!(
            "{name} has numbers with more digits than the 15 that SQLite computes with. The table \
             pane sorts, filters and adds them exactly."
        ))
    } else {
        None
    }
}

fn two_currencies(statement: &Statement<'_>, sources: &Sources) -> Option<String> {
    let is_combined = |source: &&Source| !source.usages.is_empty() || statement.is_compound();
    let combines = statement.has(&["+", "-", "<", ">", "<=", ">=", "coalesce", "case"])
        || statement.is_compound();
    let in_money = sources
        .columns
        .iter()
        .filter(|source| matches!(source.column.unit(), Unit::Money(_)));
    let (first, second) = in_money
        .filter(is_combined)
        .unique_by(|source| source.column.unit().symbol())
        .next_tuple()?;
    combines.then(|| {
        format!(
            "{} is in {} and {} is in {}. Nothing converts one currency to the other.",
            first.name,
            first.column.unit().symbol(),
            second.name,
            second.column.unit().symbol()
        )
    })
}
