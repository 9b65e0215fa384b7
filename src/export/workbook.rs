//! A result as an Excel workbook: values with fitting formats on the first sheet, and the SQL and
//! the notes on a second.

use anyhow::{Context, ensure};
use chrono::{NaiveDate, NaiveDateTime, NaiveTime, Timelike};
use rust_xlsxwriter::{Format, FormatAlign, FormatBorder, Workbook, Worksheet, XlsxError};

use crate::artifact::QueryResult;
use crate::table::{
    Cell, Column, DateStyle, Kind, Number, Precision, Table, Unit, Value, significant_digits,
};
use crate::text::{self, Align};

const MAX_ROWS: usize = 1_048_575;
/// The digits that a spreadsheet shows of a number.
const SHEET_DIGITS: usize = 15;
const DAY: &str = "yyyy-mm-dd";
const MOMENT: &str = "yyyy-mm-dd hh:mm:ss";

pub(super) fn bytes(table: &Table, result: &QueryResult) -> anyhow::Result<Vec<u8>> {
    let mut workbook = Workbook::new();
    write_table(workbook.add_worksheet().set_name("Data")?, table)?;

    let lines = sql_sheet_lines(table, result);
    if !lines.is_empty() {
        let name = if result.sql.is_some() { "SQL" } else { "Notes" };
        let sheet = workbook
            .add_worksheet()
            .set_name(name)?
            .set_column_width(0, 120)?;
        for (down, line) in (0..).zip(lines) {
            sheet
                .write_string(down, 0, line)
                .context("a line of the SQL does not fit a cell")?;
        }
    }
    Ok(workbook.save_to_buffer()?)
}

/// Fills a sheet with a table, under a header that stays in view.
pub(super) fn write_table(sheet: &mut Worksheet, table: &Table) -> anyhow::Result<()> {
    ensure!(
        table.len() <= MAX_ROWS,
        "a sheet holds at most {}; filter the table or export CSV",
        text::count(MAX_ROWS, "row")
    );
    sheet.set_freeze_panes(1, 0)?;
    for (across, column) in (0..).zip(table.columns()) {
        write_column(sheet, across, column, table)?;
    }
    Ok(())
}

/// What must be known of the rows, as comments above the query.
fn sql_sheet_lines(table: &Table, result: &QueryResult) -> Vec<String> {
    let mut lines = Vec::new();
    if table.possibly_cut {
        lines.push(format!(
            "-- The table may have been cut at its source's limit: it has {}.",
            table.extent()
        ));
    }
    for note in &table.notes {
        lines.push(format!("-- {}", text::clip(note, 1000)));
    }
    if let Some(sql) = &result.sql {
        lines.extend(sql.lines().map(str::to_owned));
    }
    lines
}

fn write_column(
    sheet: &mut Worksheet,
    across: u16,
    column: &Column,
    table: &Table,
) -> anyhow::Result<()> {
    let align = match column.align() {
        Align::Left => FormatAlign::Left,
        Align::Right => FormatAlign::Right,
    };
    let header = Format::new()
        .set_bold()
        .set_align(align)
        .set_border_bottom(FormatBorder::Thin);
    sheet.write_string_with_format(0, across, column.name(), &header)?;

    let date_pattern = match (column.kind(), column.format().date) {
        (_, Some(form)) => form.patterns().sheet,
        (Kind::Date(_), _) if column.cells().any(|cell| cell.text().contains(':')) => MOMENT,
        (Kind::Date(_), _) => DAY,
        _ => "",
    };
    let width = column
        .width()
        .max(text::width(column.name()))
        .max(date_pattern.len());
    let width = column.format().width.unwrap_or(width.clamp(6, 60));
    sheet.set_column_width(across, width as f64 + 3.0)?;

    for (down, row) in (1..).zip(0..table.len()) {
        let mut format = Format::new();
        if table.is_total(row) {
            format = format.set_bold().set_border_top(FormatBorder::Thin);
        }
        let entry = Entry::of(column, row, date_pattern);
        entry
            .write(sheet, (down, across), format)
            .with_context(|| {
                format!(
                    "row {down} of {} does not fit a cell; export CSV or JSON",
                    column.name()
                )
            })?;
    }
    Ok(())
}

/// What goes into one cell of the sheet.
enum Entry<'a> {
    Blank,
    Boolean(bool),
    /// With its number format, which is empty for the general one.
    Number(f64, String),
    Text(&'a str),
}

impl<'a> Entry<'a> {
    fn of(column: &'a Column, row: usize, date_pattern: &str) -> Self {
        let cell = column.cell(row);
        let number = match (cell, column.value(row)) {
            (Cell::Null, _) => return Self::Blank,
            (Cell::Boolean(truth), _) | (_, Value::Boolean(truth)) => return Self::Boolean(truth),
            (_, Value::Null) if cell.is_missing() => return Self::Blank,
            (_, Value::Date(moment)) if !DateStyle::has_zone(cell.text()) => {
                serial(moment).map(|days| (days, date_pattern.to_owned()))
            }
            (_, Value::Number(number)) => {
                exact_float(&number).map(|float| (float, number_pattern(column, row, &number)))
            }
            (Cell::Number(json), _) => {
                exact_float(&Number::from_json(json)).map(|float| (float, String::new()))
            }
            _ => None,
        };
        match number {
            Some((float, pattern)) => Self::Number(float, pattern),
            None => Self::Text(cell.text()),
        }
    }

    fn write(
        self,
        sheet: &mut Worksheet,
        (down, across): (u32, u16),
        format: Format,
    ) -> Result<(), XlsxError> {
        match self {
            Self::Blank => sheet.write_blank(down, across, &format)?,
            Self::Boolean(truth) => {
                sheet.write_boolean_with_format(down, across, truth, &format)?
            }
            Self::Text(text) => sheet.write_string_with_format(down, across, text, &format)?,
            Self::Number(float, pattern) => sheet.write_number_with_format(
                down,
                across,
                float,
                &format.set_num_format(pattern),
            )?,
        };
        Ok(())
    }
}

/// `number` as a float, if that loses no digit. A longer whole number, such as an id, stays text.
fn exact_float(number: &Number<'_>) -> Option<f64> {
    let float = number.float();
    let is_exact = match significant_digits(number.as_str()) {
        _ if !number.is_plain() => false,
        0 => true,
        1..=SHEET_DIGITS => float.is_normal(),
        _ => float.fract() != 0.0 && float.to_string() == number.normalized(),
    };
    is_exact.then_some(float)
}

/// The number format that shows `number` as the grid does.
fn number_pattern(column: &Column, row: usize, number: &Number<'_>) -> String {
    if !column.is_measure() {
        return "0".into();
    }
    let unit = column.unit_of(row);
    let shift = if unit == Unit::Percent { 2 } else { 0 };
    let digits = match column.precision() {
        // A small amount must not show as zero.
        Precision::Decimals(decimals)
            if column.format().decimals.is_some()
                || number.is_zero()
                || !number.rounded(decimals + shift).is_zero() =>
        {
            let point = if decimals > 0 { "." } else { "" };
            format!("#,##0{point}{}", "0".repeat(decimals))
        }
        Precision::Decimals(_) | Precision::Scientific => "0.00E+00".into(),
    };
    // Each comma after the digits divides by a thousand.
    let digits = match column.format().scale {
        Some(scale) => format!(
            "{digits}{}\"{}\"",
            ",".repeat(scale.places() / 3),
            scale.letter()
        ),
        None => digits,
    };
    match unit {
        Unit::Percent => format!("{digits}%"),
        Unit::Money(currency) => format!("\"{}\"{digits}", currency.prefix()),
        Unit::Plain | Unit::Currencies | Unit::Mixed => digits,
    }
}

/// Days since Excel's epoch. A sheet has no microseconds, and no days before March 1900.
fn serial(moment: NaiveDateTime) -> Option<f64> {
    if !moment.nanosecond().is_multiple_of(1_000_000) {
        return None;
    }
    let epoch = NaiveDate::from_ymd_opt(1899, 12, 30)?.and_time(NaiveTime::MIN);
    let days = (moment - epoch).num_milliseconds() as f64 / 86_400_000.0;
    (days >= 61.0).then_some(days)
}
