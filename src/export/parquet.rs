//! A table as a Parquet file. Each column gets the type that keeps every one of its values.

use std::io::Write;
use std::sync::Arc;

use bigdecimal::BigDecimal;
use chrono::{NaiveDateTime, NaiveTime};
use itertools::Itertools;
use parquet::basic::{Compression, LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::data_type::{
    BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int32Type, Int64Type,
};
use parquet::errors::Result;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;

use crate::artifact::QueryResult;
use crate::table::{Cell, Column, DateStyle, Kind, Number, Table, Value, fits_float};

/// The most digits of a decimal that the usual readers take.
const MAX_PRECISION: usize = 38;
const ROWS_IN_A_GROUP: usize = 250_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Storage {
    Integer,
    Float,
    /// With this many digits after its point.
    Decimal(usize),
    Boolean,
    Date,
    Timestamp {
        is_utc: bool,
    },
    Text,
}

/// Total rows are left out, since a program would add them in. The SQL and the notes are in the
/// file's metadata.
pub(super) fn write(
    table: &Table,
    result: &QueryResult,
    out: &mut dyn Write,
) -> anyhow::Result<()> {
    let storages = table
        .columns()
        .iter()
        .map(|column| storage_of(column, table))
        .collect_vec();
    let names = table.unique_names();
    let fields = names
        .iter()
        .zip(&storages)
        .map(|(name, storage)| field(name, *storage).map(Arc::new));
    let schema = Type::group_type_builder("schema")
        .with_fields(fields.try_collect()?)
        .build()?;
    let metadata = [
        ("rows", Some(table.extent())),
        ("sql", result.sql.as_deref().map(str::to_owned)),
        ("notes", Some(table.notes.join("\n"))),
    ];
    let metadata = metadata.map(|(key, value)| KeyValue::new(format!("askgrid.{key}"), value));
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_key_value_metadata(Some(metadata.into()));

    let mut writer =
        SerializedFileWriter::new(Vec::new(), schema.into(), properties.build().into())?;
    for rows in &table.data_rows().chunks(ROWS_IN_A_GROUP) {
        let rows = rows.collect_vec();
        let mut group = writer.next_row_group()?;
        for (column, &storage) in table.columns().iter().zip(&storages) {
            if let Some(mut cells) = group.next_column()? {
                write_column(column, storage, &rows, &mut cells)?;
                cells.close()?;
            }
        }
        group.close()?;
    }
    Ok(out.write_all(&writer.into_inner()?)?)
}

/// A column with a word among its numbers or dates is text, so that the word is not lost.
fn storage_of(column: &Column, table: &Table) -> Storage {
    let filled = table
        .data_rows()
        .filter(|&row| !column.cell(row).is_missing());
    if filled.clone().any(|row| column.value(row) == Value::Null) {
        return Storage::Text;
    }
    match column.kind() {
        Kind::Text => Storage::Text,
        Kind::Boolean => Storage::Boolean,
        Kind::Date(_)
            if filled
                .clone()
                .all(|row| !column.cell(row).text().contains(':')) =>
        {
            Storage::Date
        }
        Kind::Date(_) => match filled
            .map(|row| DateStyle::has_zone(column.cell(row).text()))
            .all_equal_value()
        {
            Ok(is_utc) => Storage::Timestamp { is_utc },
            Err(_) => Storage::Text,
        },
        // Amounts in several currencies mean nothing without their symbols.
        Kind::Number if !filled.clone().map(|row| column.unit_of(row)).all_equal() => Storage::Text,
        Kind::Number => storage_of_numbers(filled.filter_map(|row| column.number(row))),
    }
}

fn storage_of_numbers<'a>(numbers: impl Iterator<Item = Number<'a>> + Clone) -> Storage {
    if numbers
        .clone()
        .all(|number| number.as_str().parse::<i64>().is_ok())
    {
        return Storage::Integer;
    }
    if numbers
        .clone()
        .all(|number| fits_float(number.as_str()) || number.as_str().ends_with("inf"))
    {
        return Storage::Float;
    }
    let scale = numbers
        .clone()
        .map(|number| number.decimals())
        .max()
        .unwrap_or(0);
    let fits = |number: Number<'_>| {
        let digits = number.as_str().bytes().filter(u8::is_ascii_digit).count();
        number.is_plain() && digits - number.decimals() + scale <= MAX_PRECISION
    };
    if numbers.clone().all(fits) {
        Storage::Decimal(scale)
    } else {
        Storage::Text
    }
}

fn field(name: &str, storage: Storage) -> Result<Type> {
    let (physical, logical) = match storage {
        Storage::Integer => (Physical::INT64, None),
        Storage::Float => (Physical::DOUBLE, None),
        Storage::Decimal(scale) => (
            Physical::BYTE_ARRAY,
            Some(LogicalType::decimal(scale as i32, MAX_PRECISION as i32)),
        ),
        Storage::Boolean => (Physical::BOOLEAN, None),
        Storage::Date => (Physical::INT32, Some(LogicalType::Date)),
        Storage::Timestamp { is_utc } => (
            Physical::INT64,
            Some(LogicalType::timestamp(is_utc, TimeUnit::MICROS)),
        ),
        Storage::Text => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
    };
    let mut field = Type::primitive_type_builder(name, physical)
        .with_repetition(Repetition::OPTIONAL)
        .with_logical_type(logical);
    if let Storage::Decimal(scale) = storage {
        field = field
            .with_precision(MAX_PRECISION as i32)
            .with_scale(scale as i32);
    }
    field.build()
}

fn write_column(
    column: &Column,
    storage: Storage,
    rows: &[usize],
    out: &mut SerializedColumnWriter<'_>,
) -> Result<()> {
    let moment = |row: usize| match column.value(row) {
        Value::Date(moment) => Some(moment),
        _ => None,
    };
    match storage {
        Storage::Integer => {
            write_values::<Int64Type>(rows, out, |row| column.number(row)?.as_str().parse().ok())
        }
        Storage::Float => {
            write_values::<DoubleType>(rows, out, |row| Some(column.number(row)?.float()))
        }
        Storage::Decimal(scale) => write_values::<ByteArrayType>(rows, out, |row| {
            Some(unscaled(&column.number(row)?.exact()?, scale))
        }),
        Storage::Boolean => write_values::<BoolType>(rows, out, |row| match column.value(row) {
            Value::Boolean(truth) => Some(truth),
            _ => None,
        }),
        Storage::Date => write_values::<Int32Type>(rows, out, |row| days_since_1970(moment(row)?)),
        Storage::Timestamp { .. } => write_values::<Int64Type>(rows, out, |row| {
            Some(moment(row)?.and_utc().timestamp_micros())
        }),
        Storage::Text => write_values::<ByteArrayType>(rows, out, |row| match column.cell(row) {
            Cell::Null => None,
            cell => Some(cell.text().into()),
        }),
    }
}

fn write_values<T: DataType>(
    rows: &[usize],
    out: &mut SerializedColumnWriter<'_>,
    value: impl Fn(usize) -> Option<T::T>,
) -> Result<()> {
    let mut values = Vec::with_capacity(rows.len());
    let mut is_present = Vec::with_capacity(rows.len());
    for &row in rows {
        let value = value(row);
        is_present.push(i16::from(value.is_some()));
        values.extend(value);
    }
    out.typed::<T>()
        .write_batch(&values, Some(&is_present), None)?;
    Ok(())
}

fn unscaled(number: &BigDecimal, scale: usize) -> ByteArray {
    let (digits, _) = number.with_scale(scale as i64).into_bigint_and_scale();
    digits.to_signed_bytes_be().into()
}

fn days_since_1970(moment: NaiveDateTime) -> Option<i32> {
    let seconds = moment.date().and_time(NaiveTime::MIN).and_utc().timestamp();
    (seconds / 86_400).try_into().ok()
}
