//! A result as an Excel workbook: typed cells on the first sheet, and the SQL on the second.

use anyhow::{Context, ensure};
use chrono::{NaiveDate, NaiveTime, Timelike};
use rust_xlsxwriter::{Format, Workbook, Worksheet};

use crate::artifact::QueryResult;
use crate::table::{Cell, Column, DateStyle, Kind, Table, is_plain, precision};
use crate::text;

const MOST_ROWS: usize = 1_048_575;

pub(super) fn workbook(table: &Table, result: &QueryResult) -> anyhow::Result<Vec<u8>> {
    let most = text::count(MOST_ROWS, "row");
    ensure!(
        table.len() <= MOST_ROWS,
        "a sheet holds at most {most}; filter the table or export CSV"
    );
    let mut workbook = Workbook::new();
    let sheet = workbook
        .add_worksheet()
        .set_name("Data")?
        .set_freeze_panes(1, 0)?;
    for (across, column) in (0..).zip(table.columns()) {
        write_column(sheet, across, column)?;
    }
    let caveat = table
        .possibly_cut
        .then_some("-- The table may have been cut at its source's limit.");
    let lines: Vec<_> = caveat
        .into_iter()
        .chain(result.sql.iter().flat_map(|sql| sql.lines()))
        .collect();
    if !lines.is_empty() {
        let sheet = workbook
            .add_worksheet()
            .set_name("SQL")?
            .set_column_width(0, 120)?;
        for (down, line) in (0..).zip(lines) {
            sheet
                .write_string(down, 0, line)
                .context("a line of the SQL does not fit a cell")?;
        }
    }
    Ok(workbook.save_to_buffer()?)
}

fn write_column(sheet: &mut Worksheet, across: u16, column: &Column) -> anyhow::Result<()> {
    sheet.write_string_with_format(0, across, column.name(), &Format::new().set_bold())?;
    sheet.set_column_width(
        across,
        column.width().max(text::width(column.name())).clamp(6, 60) as f64 + 2.0,
    )?;
    // Digits that came as strings become numbers only if all of them read the same as numbers.
    let reads_same = |cell: Cell<'_>| {
        exact_float(cell.text()).is_some_and(|float| float.to_string() == cell.text())
    };
    let strings_are_numbers = column.kind() == Kind::Number
        && column
            .cells()
            .filter(|cell| matches!(cell, Cell::Text(_)))
            .all(reads_same);
    for (down, cell) in (1..).zip(column.cells()) {
        let text = cell.text();
        let number = match column.kind() {
            Kind::Date(style) => serial(style, text),
            _ if matches!(cell, Cell::Number(_)) || strings_are_numbers => {
                exact_float(text).zip(Some(pattern(text)))
            }
            _ => None,
        };
        let written = match (cell, number) {
            (Cell::Null, _) => continue,
            (Cell::Boolean(truth), _) => sheet.write_boolean(down, across, truth),
            (_, None) => sheet.write_string(down, across, text),
            (_, Some((number, pattern))) if pattern.is_empty() => {
                sheet.write_number(down, across, number)
            }
            (_, Some((number, pattern))) => sheet.write_number_with_format(
                down,
                across,
                number,
                &Format::new().set_num_format(pattern),
            ),
        };
        written.with_context(|| {
            format!(
                "row {down} of {} does not fit a cell; export CSV or JSON",
                column.name()
            )
        })?;
    }
    Ok(())
}

/// `number` as a float, if that loses no digit. A spreadsheet shows 15, so a longer whole number stays text.
fn exact_float(number: &str) -> Option<f64> {
    number
        .parse()
        .ok()
        .filter(|float: &f64| match precision(number) {
            0 => true,
            1..=15 => float.is_normal(),
            _ => float.fract() != 0.0 && float.to_string() == number,
        })
}

/// The number format that shows `number` as it came, where the general one would drop a zero or use an exponent.
fn pattern(number: &str) -> String {
    match number.split_once('.') {
        _ if !is_plain(number) => String::new(),
        Some((_, fraction)) if fraction.ends_with('0') => {
            format!("0.{}", "0".repeat(fraction.len().min(30)))
        }
        None if number.len() > 11 => "0".into(),
        _ => String::new(),
    }
}

/// Days since Excel's epoch, with their format. A sheet has no time zones, microseconds or days before March 1900.
fn serial(style: DateStyle, text: &str) -> Option<(f64, String)> {
    let moment = style
        .parse(text)
        .filter(|moment| !DateStyle::has_zone(text) && moment.nanosecond() % 1_000_000 == 0)?;
    let epoch = NaiveDate::from_ymd_opt(1899, 12, 30)?.and_time(NaiveTime::MIN);
    let days = (moment - epoch).num_milliseconds() as f64 / 86_400_000.0;
    (days >= 61.0).then(|| {
        (
            days,
            if text.contains(':') {
                "yyyy-mm-dd hh:mm:ss"
            } else {
                "yyyy-mm-dd"
            }
            .into(),
        )
    })
}
