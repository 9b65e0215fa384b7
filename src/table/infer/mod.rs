//! Deciding what each column holds, from all of its cells and from the columns beside it.

mod names;
mod respell;
mod survey;

use itertools::Itertools;

use self::names::Name;
use self::survey::Survey;
use super::calendar::Calendar;
use super::cell::is_missing;
use super::column::{Reading, truth};
use super::dates::Inferred;
use super::number::DecimalMark;
use super::unit::Currency;
use super::{Cell, Column, DateStyle, Kind, Precision, Table, Unit, rows_except, totals};
use crate::{text, threads};

/// Where a table's cells came from, which says how far their types can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    /// Numbers came as numbers, as in JSON.
    Typed,
    /// Everything came as text, as in Markdown.
    Text,
    /// A CSV file of the user's. Its dates and numbers are respelt in the usual way.
    UserFile,
}

/// Gives each column of a new table its reading, and finds the table's totals.
///
/// `declared_units` are those that the source states for plain numbers, by column.
pub(super) fn interpret(table: &mut Table, source: Source, declared_units: &[Unit]) {
    // The word Total would spoil a column of years, so likely totals are set aside at first.
    let candidates = totals::candidates(table);
    let set_aside: Vec<usize> = candidates.iter().map(|candidate| candidate.row).collect();
    let mut surveys = read_columns(table, &set_aside, source, declared_units);
    totals::confirm(table, &candidates);
    if table.totals != set_aside {
        surveys = read_columns(table, &table.totals.clone(), source, declared_units);
    }
    totals::warn_of_unlabelled(table);
    warn_of_currency_column(table);

    let columns = table.columns.iter_mut().zip(&surveys);
    threads::by_column(table.rows, columns, |(column, survey)| {
        respell::settle(column, survey, source, &table.totals);
        column.measure_width();
    });
    table.note_caveats();
}

fn read_columns(
    table: &mut Table,
    set_aside: &[usize],
    source: Source,
    declared_units: &[Unit],
) -> Vec<Survey> {
    let rows = rows_except(table.rows, set_aside);
    let surveys = threads::by_column(table.rows, table.columns.iter_mut(), |column| {
        let survey = Survey::of(&column.cells, rows.clone());
        column.reading = Reading::default();
        if !holds_numbers(&survey, &Name::new(&column.name)) {
            read_other_kinds(column, rows.clone());
        }
        survey
    });
    let table_mark = surveys
        .iter()
        .filter(|survey| survey.strays == 0)
        .filter_map(Survey::sure_mark)
        .all_equal_value()
        .ok();

    for (index, (column, survey)) in table.columns.iter_mut().zip(&surveys).enumerate() {
        let inference = Inference {
            survey,
            source,
            table_mark,
            declared_unit: declared_units.get(index).copied().unwrap_or_default(),
            name: Name::new(&column.name),
        };
        if holds_numbers(survey, &inference.name) {
            inference.read_numbers(column, rows.clone());
        } else if column.kind() == Kind::Text {
            let caveat = inference.why_not_numbers(column);
            column.reading.caveats.extend(caveat);
        }
        column.reading.has_long_numbers = survey.has_long_numbers;
    }
    surveys
}

fn holds_numbers(survey: &Survey, name: &Name) -> bool {
    let is_code = name.is_postcode_or_phone()
        || (name.is_version() && survey.has_marks())
        || (name.is_label() && !survey.is_all_json);
    let has_few_strays = match survey.strays {
        0 => true,
        1 => survey.numbers >= 2,
        strays => strays * 4 <= survey.numbers,
    };
    survey.numbers > 0
        && has_few_strays
        && survey.first_code().is_none()
        && survey.mixed_marks().is_none()
        && !(is_code && survey.has_text)
}

/// What is known of one column before it has a reading.
struct Inference<'a> {
    survey: &'a Survey,
    source: Source,
    /// The decimal mark that the table's columns agree on, if they do.
    table_mark: Option<DecimalMark>,
    declared_unit: Unit,
    name: Name,
}

impl Inference<'_> {
    /// Names the cell that keeps a column of mostly numbers from being one of numbers.
    fn why_not_numbers(&self, column: &Column) -> Option<String> {
        let survey = self.survey;
        let is_meant_as_text = survey.has_padded_code
            || self.name.is_label()
            || self.name.is_version()
            || self.name.is_postcode_or_phone();
        if is_meant_as_text || survey.numbers < survey.strays {
            return None;
        }
        let name = column.name();
        if let Some((point, comma)) = survey.mixed_marks() {
            return Some(format!(
                "In {name}, {} and {} have different decimal marks, so the column is text.",
                quoted(column, point),
                quoted(column, comma)
            ));
        }
        let stray = quoted(column, survey.first_code().or(survey.first_stray)?);
        Some(format!(
            "In {name}, {stray} is not a plain number, so the column is text."
        ))
    }

    fn read_numbers(&self, column: &mut Column, rows: impl Iterator<Item = usize> + Clone) {
        let survey = self.survey;
        let unit = survey.unit().unwrap_or(self.declared_unit);
        let (decimal_mark, is_guess) = self.decimal_mark(unit);
        column.reading.kind = Kind::Number;
        column.reading.unit = unit;
        column.reading.decimal_mark = decimal_mark;

        let mut decimals = survey.decimals(decimal_mark);
        if survey.unit().is_none() && unit == Unit::Percent {
            decimals.written = decimals.written.saturating_sub(2);
            decimals.significant = decimals.significant.saturating_sub(2);
        }
        let may_be_label = unit == Unit::Plain && decimals.significant == 0;
        let years = rows.map(|row| column.cells.text(row));
        column.reading.is_measure = !(may_be_label && self.name.names_things(years));
        let precision = Precision::choose(decimals, unit, column.typical_size());
        column.reading.precision = precision;
        column.reading.hides_digits =
            !matches!(precision, Precision::Decimals(shown) if shown >= decimals.significant);

        let guess = match survey.first_ambiguous {
            Some((row, written)) if is_guess => Some(guess_caveat(column, row, written)),
            _ => None,
        };
        let caveats = [guess, self.stray_caveat(column), self.unit_caveat(column)];
        column.reading.caveats.extend(caveats.into_iter().flatten());
    }

    /// The column's decimal mark, and whether that is a guess which the user must be told of.
    fn decimal_mark(&self, unit: Unit) -> (DecimalMark, bool) {
        let survey = self.survey;
        if let Some(mark) = survey.sure_mark() {
            return (mark, false);
        }
        let Some((_, written)) = survey.first_ambiguous else {
            return (DecimalMark::Point, false);
        };
        let is_user_file = self.source == Source::UserFile;
        let is_euros = unit == Unit::Money(Currency::EURO);
        match (self.table_mark, written) {
            // An agent's plain decimals are seldom anything else, whatever stands beside them.
            (Some(DecimalMark::Comma), DecimalMark::Point) => (DecimalMark::Comma, !is_user_file),
            (Some(mark), _) => (mark, false),
            (None, DecimalMark::Comma) => {
                let is_sure = matches!(unit, Unit::Money(_)) && !is_euros;
                (DecimalMark::Point, !is_sure)
            }
            (None, DecimalMark::Point) if unit == Unit::Percent => (DecimalMark::Point, false),
            (None, DecimalMark::Point) if is_euros => (DecimalMark::Comma, true),
            (None, DecimalMark::Point) => (
                DecimalMark::Point,
                is_user_file || survey.may_group_with_points(),
            ),
        }
    }

    fn stray_caveat(&self, column: &Column) -> Option<String> {
        let stray = quoted(column, self.survey.first_stray?);
        let name = column.name();
        Some(match self.survey.strays {
            1 => format!("In {name}, {stray} is not a number, so sums leave it out."),
            strays => format!(
                "In {name}, {} such as {stray} are not numbers, so sums leave them out.",
                text::count(strays, "cell")
            ),
        })
    }

    fn unit_caveat(&self, column: &Column) -> Option<String> {
        let name = column.name();
        let currencies = &self.survey.currencies;
        if currencies.len() > 1 {
            return Some(format!(
                "In {name}, amounts are in {}. Sums and sorts take them as one currency.",
                currencies.iter().join(" and ")
            ));
        }
        let mixes_percent = column.unit() == Unit::Mixed && self.survey.has_percent;
        mixes_percent.then(|| {
            format!("In {name}, percentages stand among other amounts, and 50% counts as 0.5.")
        })
    }
}

/// Says how a cell such as `1,200` was taken.
fn guess_caveat(column: &Column, row: usize, written: DecimalMark) -> String {
    let reading = if written == column.reading.decimal_mark {
        "a decimal"
    } else {
        "thousands"
    };
    format!(
        "In {}, {} could have a mark for thousands or decimals, and is read as {reading}.",
        column.name(),
        column.cells.text(row)
    )
}

fn quoted(column: &Column, row: usize) -> String {
    format!("“{}”", text::clip(column.cells.text(row), 30))
}

/// Tries a column that does not hold numbers as booleans, dates, nested values or months.
fn read_other_kinds(column: &mut Column, rows: impl Iterator<Item = usize> + Clone) {
    let cells = &column.cells;
    let filled = rows
        .map(|row| cells.get(row))
        .filter(|cell| !is_missing(cell.text()));
    if filled.clone().next().is_none() {
        return;
    }
    let texts = filled.clone().map(Cell::text);
    let reading = &mut column.reading;
    if texts.clone().all(|text| truth(text).is_some()) {
        reading.kind = Kind::Boolean;
        return;
    }
    match DateStyle::infer(texts.clone()) {
        Inferred::Dates(style) => reading.kind = Kind::Date(style),
        Inferred::Ambiguous(text) => reading.caveats.push(format!(
            "In {}, {text} could be day first or month first, so it is ordered as text. \
             Dates written as 2026-02-01 have one meaning.",
            column.name
        )),
        Inferred::NotDates => {
            reading.is_json = filled.clone().all(|cell| matches!(cell, Cell::Json(_)));
            reading.calendar = Calendar::of(texts);
        }
    }
}

/// Amounts can also get their currency from a column beside them.
fn warn_of_currency_column(table: &mut Table) {
    if !table.columns.iter().any(Column::is_measure) {
        return;
    }
    for column in &table.columns {
        if column.kind() != Kind::Text || !Name::new(column.name()).is_currency() {
            continue;
        }
        let currencies = rows_except(table.rows, &table.totals)
            .map(|row| column.cells.text(row))
            .filter(|text| !is_missing(text));
        if let Some((first, second)) = currencies.dedup().next_tuple() {
            table.caveats.push(format!(
                "{} holds both {} and {}, so a sum across them adds different currencies.",
                column.name(),
                text::clip(first, 12),
                text::clip(second, 12)
            ));
        }
    }
}
