//! Reading a Parquet file. Decimals keep their digits, and nested values become JSON.

use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::BigInt;
use bytes::Bytes;
use chrono::{DateTime, NaiveTime, SecondsFormat, Utc};
use itertools::Itertools;
use parquet::basic::{Compression, ConvertedType, LogicalType, TimeUnit};
use parquet::errors::ParquetError;
use parquet::file::metadata::ParquetMetaData;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::{ColumnDescriptor, Type};
use serde_json::Value;

use super::json::push_values;
use super::{ReadError, check_size};
use crate::limits;
use crate::table::builder::MAX_COLUMNS;
use crate::table::{Builder, DateStyle, Table};

pub(super) fn read(bytes: &[u8]) -> Result<Table, ReadError> {
    let reader = SerializedFileReader::new(Bytes::copy_from_slice(bytes)).map_err(damaged)?;
    check(reader.metadata())?;
    let fields = reader.metadata().file_metadata().schema().get_fields();
    let mut builder = Builder::new(fields.iter().map(|field| field.name()));
    for row in reader.get_row_iter(None).map_err(damaged)? {
        let row = row.map_err(damaged)?;
        let values: Vec<String> = row
            .get_column_iter()
            .zip(fields)
            .map(|((_, value), field)| json(value, logical_type(field)))
            .collect();
        push_values(&mut builder, &values);
        check_size(&builder)?;
    }
    Ok(builder.finish())
}

fn damaged(error: ParquetError) -> ReadError {
    match error {
        ParquetError::General(cause) | ParquetError::EOF(cause) => ReadError::DamagedParquet(cause),
        other => ReadError::DamagedParquet(other.to_string()),
    }
}

/// Refuses by name, before any row is read, what could not be read or would not fit.
fn check(metadata: &ParquetMetaData) -> Result<(), ReadError> {
    let schema = metadata.file_metadata().schema_descr();
    if schema.num_columns() == 0 {
        return Err(ReadError::NoRows);
    }
    if schema.num_columns() > MAX_COLUMNS {
        return Err(ReadError::TooManyCells);
    }
    for column in schema.columns() {
        if let Some(name) = lacking_type(column) {
            let column = column.path().string();
            return Err(ReadError::ParquetType { column, name });
        }
    }
    let mut unpacked: usize = 0;
    for chunk in metadata
        .row_groups()
        .iter()
        .flat_map(|group| group.columns())
    {
        match chunk.compression() {
            Compression::BROTLI(_) => return Err(ReadError::ParquetCompression("Brotli".into())),
            Compression::LZO => return Err(ReadError::ParquetCompression("LZO".into())),
            _ => {}
        }
        let size = usize::try_from(chunk.uncompressed_size()).unwrap_or(usize::MAX);
        unpacked = unpacked.saturating_add(size);
    }
    Ok(limits::UNPACKED.check(unpacked)?)
}

/// The name of the column's type, if its values would be unreadable or mean something else here.
fn lacking_type(column: &ColumnDescriptor) -> Option<String> {
    let is_nested = column.path().parts().len() > 1;
    let name = match column.logical_type_ref() {
        Some(LogicalType::Geometry(_)) => "GEOMETRY",
        Some(LogicalType::Geography(_)) => "GEOGRAPHY",
        Some(LogicalType::Timestamp(kind)) if is_nested && kind.unit == TimeUnit::NANOS => {
            "TIMESTAMP in nanoseconds, inside a nested value"
        }
        _ if column.converted_type() == ConvertedType::INTERVAL => "INTERVAL",
        _ if column.converted_type() == ConvertedType::BSON => "BSON",
        _ => return None,
    };
    Some(name.to_owned())
}

fn logical_type(field: &Type) -> Option<&LogicalType> {
    field.get_basic_info().logical_type_ref()
}

/// The text of the JSON that stands for a value. `logical` is known only for a whole column.
fn json(value: &Field, logical: Option<&LogicalType>) -> String {
    let string = |text: String| Value::from(text).to_string();
    let moment = |moment: Option<DateTime<Utc>>| match moment {
        Some(moment) => string(timestamp(moment, logical)),
        None => "null".into(),
    };
    match (value, logical) {
        (Field::Null, _) => "null".into(),
        (Field::Bool(truth), _) => truth.to_string(),
        (Field::Long(nanos), Some(LogicalType::Timestamp(_))) => {
            moment(Some(DateTime::from_timestamp_nanos(*nanos)))
        }
        (Field::Long(nanos), Some(LogicalType::Time(_))) => string(time_of_day(*nanos)),
        (Field::Byte(whole), _) => whole.to_string(),
        (Field::Short(whole), _) => whole.to_string(),
        (Field::Int(whole), _) => whole.to_string(),
        (Field::Long(whole), _) => whole.to_string(),
        (Field::UByte(whole), _) => whole.to_string(),
        (Field::UShort(whole), _) => whole.to_string(),
        (Field::UInt(whole), _) => whole.to_string(),
        (Field::ULong(whole), _) => whole.to_string(),
        (Field::Float16(half), _) => float(half.to_string()),
        (Field::Float(single), _) => float(format!("{single:?}")),
        (Field::Double(double), _) => float(format!("{double:?}")),
        (Field::Decimal(decimal), _) => {
            let digits = BigInt::from_signed_bytes_be(decimal.data());
            BigDecimal::new(digits, decimal.scale().into()).to_plain_string()
        }
        (Field::Str(text), Some(LogicalType::Json))
            if serde_json::from_str::<Value>(text).is_ok() =>
        {
            text.trim().to_owned()
        }
        (Field::Str(text), _) => Value::from(text.as_str()).to_string(),
        (Field::Bytes(bytes), _) => string(binary(bytes.data(), logical)),
        (Field::Date(days), _) => match DateTime::from_timestamp(i64::from(*days) * 86_400, 0) {
            Some(day) => string(day.date_naive().to_string()),
            None => "null".into(),
        },
        (Field::TimeMillis(millis), _) => string(time_of_day(i64::from(*millis) * 1_000_000)),
        (Field::TimeMicros(micros), _) => string(time_of_day(micros.saturating_mul(1000))),
        (Field::TimestampMillis(millis), _) => moment(DateTime::from_timestamp_millis(*millis)),
        (Field::TimestampMicros(micros), _) => moment(DateTime::from_timestamp_micros(*micros)),
        (Field::Group(record), _) => {
            let members = record.get_column_iter();
            object(members.map(|(name, value)| (name.clone(), value)))
        }
        (Field::ListInternal(list), _) => {
            let items = list.elements().iter().map(|item| json(item, None));
            format!("[{}]", items.format(","))
        }
        (Field::MapInternal(map), _) => {
            object(map.entries().iter().map(|(key, value)| match key {
                Field::Str(name) => (name.clone(), value),
                other => (json(other, None).trim_matches('"').to_owned(), value),
            }))
        }
    }
}

fn object<'a>(members: impl Iterator<Item = (String, &'a Field)>) -> String {
    let members =
        members.map(|(name, value)| format!("{}:{}", Value::from(name), json(value, None)));
    format!("{{{}}}", members.format(","))
}

/// JSON has no number for NaN or infinity, so those go as the words that a column understands.
fn float(spelt: String) -> String {
    if spelt.ends_with(|last: char| last.is_ascii_digit()) {
        spelt
    } else {
        format!("\"{spelt}\"")
    }
}

fn timestamp(moment: DateTime<Utc>, logical: Option<&LogicalType>) -> String {
    match logical {
        Some(LogicalType::Timestamp(kind)) if kind.is_adjusted_to_u_t_c => {
            moment.to_rfc3339_opts(SecondsFormat::AutoSi, true)
        }
        // pandas keeps a day as a time at midnight.
        _ => DateStyle::iso(moment.naive_utc()),
    }
}

fn time_of_day(nanos: i64) -> String {
    (NaiveTime::MIN + chrono::TimeDelta::nanoseconds(nanos)).to_string()
}

/// Old writers mark no text as such, so bytes that are UTF-8 are taken for text.
fn binary(bytes: &[u8], logical: Option<&LogicalType>) -> String {
    use base64::Engine;

    if logical == Some(&LogicalType::Uuid)
        && let Ok(uuid) = uuid::Uuid::from_slice(bytes)
    {
        return uuid.to_string();
    }
    match std::str::from_utf8(bytes) {
        Ok(text) => text.to_owned(),
        Err(_) => base64::engine::general_purpose::STANDARD.encode(bytes),
    }
}
