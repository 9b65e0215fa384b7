//! A result as an Excel workbook: typed cells on the first sheet, and the SQL on the second.

use anyhow::{Context, ensure};
use chrono::{NaiveDate, NaiveTime};
use rust_xlsxwriter::{Format, Workbook};

use crate::artifact::table::{Cell, Kind};
use crate::artifact::{QueryResult, Table};
use crate::text;

const MOST_ROWS: usize = 1_048_575;

pub(super) fn workbook(table: &Table, result: &QueryResult) -> anyhow::Result<Vec<u8>> {
    ensure!(
        table.len() <= MOST_ROWS,
        "a sheet holds at most {}; filter the table or export CSV",
        text::count(MOST_ROWS, "row")
    );
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().set_name("Data")?;
    let (day, moment) =
        (Format::new().set_num_format("yyyy-mm-dd"), Format::new().set_num_format("yyyy-mm-dd hh:mm:ss"));
    for (across, column) in (0..).zip(table.columns()) {
        sheet.write_string_with_format(0, across, column.name(), &Format::new().set_bold())?;
        sheet.set_column_width(across, column.width().max(text::width(column.name())).clamp(6, 60) as f64 + 2.0)?;
        for (down, cell) in (1..).zip(column.cells()) {
            let serial =
                if let Kind::Date(style) = column.kind() { style.parse(cell.text()).and_then(serial) } else { None };
            match (
                cell,
                exact_float(cell).filter(|_| matches!(cell, Cell::Number(_)) || column.kind() == Kind::Number),
                serial,
            ) {
                (Cell::Null, ..) => continue,
                (Cell::Boolean(truth), ..) => sheet.write_boolean(down, across, truth),
                (_, Some(number), _) => sheet.write_number(down, across, number),
                (.., Some(serial)) => sheet.write_number_with_format(
                    down,
                    across,
                    serial,
                    if serial.fract() == 0.0 { &day } else { &moment },
                ),
                _ => sheet.write_string(down, across, cell.text()),
            }
            .with_context(|| format!("row {down} of {} does not fit a cell; export CSV or JSON", column.name()))?;
        }
    }
    sheet.set_freeze_panes(1, 0)?;
    let caveat = table.possibly_cut.then_some("-- The table may have been cut at its source's limit.");
    let lines: Vec<_> = caveat.into_iter().chain(result.sql.iter().flat_map(|sql| sql.lines())).collect();
    if !lines.is_empty() {
        let sheet = workbook.add_worksheet().set_name("SQL")?.set_column_width(0, 120)?;
        for (down, line) in (0..).zip(lines) {
            sheet.write_string(down, 0, line)?;
        }
    }
    Ok(workbook.save_to_buffer()?)
}

/// The cell as a float, if that loses no digit. A spreadsheet shows 15, so a longer whole number stays text.
fn exact_float(cell: Cell<'_>) -> Option<f64> {
    let mantissa = cell.text().split(['e', 'E']).next()?;
    let digits = mantissa.replace(['-', '.'], "").trim_matches('0').len();
    cell.float().filter(|float| digits <= 15 || (float.fract() != 0.0 && float.to_string() == cell.text()))
}

/// Days since Excel's epoch, for dates after the leap day of 1900 that it invents.
fn serial(moment: chrono::NaiveDateTime) -> Option<f64> {
    let epoch = NaiveDate::from_ymd_opt(1899, 12, 30)?.and_time(NaiveTime::MIN);
    Some((moment - epoch).num_milliseconds() as f64 / 86_400_000.0).filter(|days| *days >= 61.0)
}
