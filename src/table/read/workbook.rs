//! Reading one sheet of an Excel workbook, with its dates as dates and its formats as units.

use std::io::{self, Cursor, Read};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use chrono::NaiveDate;
use itertools::Itertools;

use super::layout::{Layout, Row, SAMPLE};
use super::{ReadError, check_size};
use crate::limits;
use crate::table::builder::MAX_COLUMNS;
use crate::table::{Builder, Cell, DateStyle, Table, Unit, denoised};
use crate::text;

/// How a compound file begins: an encrypted workbook, or one in Excel's old format.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// A cell of a sheet, which owns its text.
#[derive(Clone, Default)]
enum SheetCell {
    #[default]
    Empty,
    Number(String, Unit),
    Boolean(bool),
    Text(String),
}

impl SheetCell {
    fn as_cell(&self) -> Cell<'_> {
        match self {
            Self::Empty => Cell::Null,
            Self::Number(digits, _) => Cell::Number(digits),
            Self::Boolean(truth) => Cell::Boolean(*truth),
            Self::Text(text) => Cell::Text(text),
        }
    }
}

/// The worksheets that the user can see, in order.
pub(super) fn sheet_names(bytes: &[u8]) -> Result<Vec<String>, ReadError> {
    Ok(visible_sheets(&open(bytes)?))
}

pub(super) fn read(bytes: &[u8], wanted: Option<&str>) -> Result<Table, ReadError> {
    let mut workbook = open(bytes)?;
    let sheets = visible_sheets(&workbook);
    if let Some(wanted) = wanted {
        let sheet = find_sheet(&workbook, &sheets, wanted)?;
        return read_sheet(&mut workbook, &sheet);
    }
    for sheet in &sheets {
        let mut table = match read_sheet(&mut workbook, sheet) {
            Err(ReadError::NoRows) => continue,
            outcome => outcome?,
        };
        if sheets.len() > 1 {
            let others = sheets.iter().filter(|other| *other != sheet).join(", ");
            table.notes.push(format!(
                "This is the sheet “{sheet}”. --sheet NAME loads another: {}.",
                text::clip(&others, 120)
            ));
        }
        return Ok(table);
    }
    Err(ReadError::NoRows)
}

fn open(bytes: &[u8]) -> Result<Workbook<'_>, ReadError> {
    if bytes.starts_with(COMPOUND_FILE) {
        return Err(match Xlsx::new(Cursor::new(bytes)) {
            Err(XlsxError::Password) => ReadError::Password,
            _ => ReadError::OtherSpreadsheet,
        });
    }
    check_unpacked_size(bytes)?;
    Xlsx::new(Cursor::new(bytes)).map_err(damaged)
}

fn damaged(cause: impl ToString) -> ReadError {
    ReadError::DamagedWorkbook(cause.to_string())
}

/// Unpacks every part to nowhere, since the sizes that a zip file states need not be true.
fn check_unpacked_size(bytes: &[u8]) -> Result<(), ReadError> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut total = 0;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        let room = limits::UNPACKED.most() - total + 1;
        total += io::copy(&mut part.take(room as u64), &mut io::sink()).map_err(damaged)? as usize;
        limits::UNPACKED.check(total)?;
    }
    Ok(())
}

fn visible_sheets(workbook: &Workbook<'_>) -> Vec<String> {
    workbook
        .sheets_metadata()
        .iter()
        .filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible)
        .map(|sheet| sheet.name.clone())
        .collect()
}

/// A name wins over a number, since a sheet can be named `2`.
fn find_sheet(
    workbook: &Workbook<'_>,
    visible: &[String],
    wanted: &str,
) -> Result<String, ReadError> {
    let named = workbook
        .sheet_names()
        .into_iter()
        .find(|name| name.trim().to_lowercase() == wanted.trim().to_lowercase());
    let numbered = || {
        let number: usize = wanted.parse().ok()?;
        visible.get(number.checked_sub(1)?).cloned()
    };
    named.or_else(numbered).ok_or_else(|| ReadError::NoSheet {
        wanted: wanted.to_owned(),
        sheets: visible.to_vec(),
    })
}

fn read_sheet(workbook: &mut Workbook<'_>, name: &str) -> Result<Table, ReadError> {
    let mut reader = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let units: Vec<Unit> = reader.styles().iter().map(unit_of_style).collect();
    let mut sheet = Sheet::default();
    let mut row = Vec::new();
    let mut row_number = 0;
    let mut has_empty_cells = false;
    while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(damaged)? {
        let (down, across) = cell.get_position();
        if down != row_number {
            sheet.add_row(std::mem::take(&mut row))?;
            row_number = down;
        }
        let unit = units.get(style).copied().unwrap_or_default();
        match sheet_cell(cell.get_value(), unit) {
            SheetCell::Empty => has_empty_cells = true,
            _ if across as usize >= MAX_COLUMNS => return Err(ReadError::TooManyCells),
            cell => {
                row.resize(row.len().max(across as usize + 1), SheetCell::Empty);
                row[across as usize] = cell;
            }
        }
    }
    drop(reader);
    sheet.add_row(row)?;
    let mut table = sheet.finish()?;
    if has_empty_cells && has_uncomputed_formulas(workbook, name)? {
        table.caveats.push(
            "Some formulas were saved without their values, so their cells are empty here. \
             Open the workbook in a spreadsheet and save it again."
                .into(),
        );
        table.note_caveats();
    }
    Ok(table)
}

fn has_uncomputed_formulas(workbook: &mut Workbook<'_>, name: &str) -> Result<bool, ReadError> {
    let mut reader = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    while let Some(cell) = reader.next_cell_with_formula().map_err(damaged)? {
        if cell.formula.is_some() && cell.value == DataRef::Empty {
            return Ok(true);
        }
    }
    Ok(false)
}

/// What a number format such as `0.0%` or `[$€-407]#,##0.00` says that its numbers are.
fn unit_of_style(style: &calamine::Style) -> Unit {
    let Some(format) = &style.number_format else {
        return Unit::Plain;
    };
    let positive = format.format_code.split(';').next().unwrap_or_default();
    // A percent sign in quotation marks is only a label, and does not multiply the number.
    let unquoted = positive.split('"').step_by(2).join("");
    if unquoted.replace("\\%", "").contains('%') {
        return Unit::Percent;
    }
    let symbols = positive.replace("[$", " ");
    symbols
        .split(|c: char| c.is_ascii_digit() || "#,.\"\\_*()[]- ".contains(c))
        .map(Unit::from_symbol)
        .find(|unit| matches!(unit, Unit::Money(_)))
        .unwrap_or_default()
}

fn sheet_cell(value: &DataRef<'_>, unit: Unit) -> SheetCell {
    let text = |text: &str| match text.trim() {
        "" => SheetCell::Empty,
        text => SheetCell::Text(text.to_owned()),
    };
    match value {
        DataRef::Empty => SheetCell::Empty,
        DataRef::Int(whole) => SheetCell::Number(whole.to_string(), unit),
        // A spreadsheet shows 15 digits, and what follows them is the noise of its arithmetic.
        DataRef::Float(float) if float.is_finite() => SheetCell::Number(denoised(*float), unit),
        DataRef::Float(float) => text(&float.to_string()),
        DataRef::Bool(truth) => SheetCell::Boolean(*truth),
        DataRef::SharedString(shared) => text(shared),
        DataRef::String(own) | DataRef::DateTimeIso(own) | DataRef::DurationIso(own) => text(own),
        DataRef::DateTime(moment) => text(&date_or_time(moment)),
        DataRef::Error(error) => text(&error.to_string()),
    }
}

fn date_or_time(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    if moment.is_duration() || days < 1.0 {
        let sign = if days < 0.0 { "-" } else { "" };
        let seconds = (days.abs() * 86_400.0).round() as u64;
        return format!(
            "{sign}{:02}:{:02}:{:02}",
            seconds / 3600,
            seconds / 60 % 60,
            seconds % 60
        );
    }
    let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
    NaiveDate::from_ymd_opt(year.into(), month.into(), day.into())
        .and_then(|date| {
            date.and_hms_milli_opt(hour.into(), minute.into(), second.into(), milli.into())
        })
        .map_or_else(|| denoised(days), DateStyle::iso)
}

/// The rows of a sheet on their way into a table. The first ones wait until the header is known.
#[derive(Default)]
struct Sheet {
    waiting: Vec<Vec<SheetCell>>,
    body: Option<Body>,
}

struct Body {
    layout: Layout,
    builder: Builder,
    /// By column, the units that its numbers are formatted with.
    units: Vec<Vec<Unit>>,
    has_cells_in_margin: bool,
}

impl Sheet {
    fn add_row(&mut self, row: Vec<SheetCell>) -> Result<(), ReadError> {
        if row.is_empty() {
            return Ok(());
        }
        if let Some(body) = &mut self.body {
            return body.push(row);
        }
        self.waiting.push(row);
        if self.waiting.len() == SAMPLE {
            self.body = Some(self.begin_body()?);
        }
        Ok(())
    }

    fn begin_body(&mut self) -> Result<Body, ReadError> {
        let texts = |row: &Vec<SheetCell>| -> Row {
            row.iter()
                .map(|cell| cell.as_cell().text().to_owned())
                .collect()
        };
        let sample: Vec<Row> = self.waiting.iter().map(texts).collect();
        let layout = Layout::of(&sample).ok_or(ReadError::NoRows)?;
        let mut body = Body {
            builder: Builder::new(&layout.names),
            units: vec![Vec::new(); layout.names.len()],
            has_cells_in_margin: false,
            layout,
        };
        for row in self.waiting.drain(..).skip(body.layout.skipped_rows) {
            body.push(row)?;
        }
        Ok(body)
    }

    fn finish(mut self) -> Result<Table, ReadError> {
        let body = match self.body.take() {
            Some(body) => body,
            None => self.begin_body()?,
        };
        Ok(body.finish())
    }
}

impl Body {
    fn push(&mut self, mut row: Vec<SheetCell>) -> Result<(), ReadError> {
        // A sheet stores no empty cells, so a row that ends early is not ragged.
        let margin = self.layout.margin;
        row.resize(
            row.len().max(margin + self.layout.names.len()),
            SheetCell::Empty,
        );
        self.has_cells_in_margin |= row[..margin]
            .iter()
            .any(|cell| cell.as_cell() != Cell::Null);
        for (cell, units) in row[margin..].iter().zip(&mut self.units) {
            if let SheetCell::Number(_, unit) = cell
                && !units.contains(unit)
            {
                units.push(*unit);
            }
        }
        self.builder
            .push(row[margin..].iter().map(SheetCell::as_cell));
        check_size(&self.builder)
    }

    fn finish(mut self) -> Table {
        let mut caveats = Vec::new();
        for (index, units) in self.units.iter().enumerate() {
            let currencies = units.iter().filter(|unit| matches!(unit, Unit::Money(_)));
            if let [only] = units[..] {
                self.builder.declare_unit(index, only);
            } else if currencies.clone().count() > 1 {
                caveats.push(format!(
                    "In {}, amounts are formatted as {}. Sums and sorts take them as one currency.",
                    self.layout.names[index],
                    currencies.map(|unit| unit.symbol()).join(" and ")
                ));
            }
        }
        let mut table = self.builder.finish();
        table.notes.splice(..0, self.layout.notes);
        if self.has_cells_in_margin {
            table.notes.push(Layout::MARGIN_NOTE.into());
        }
        table.caveats.extend(caveats);
        table.note_caveats();
        table
    }
}
