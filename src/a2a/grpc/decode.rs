//! From a protobuf message to its JSON form.
//!
//! The text is written as the message is read, with no tree of values in between. So a message
//! costs only its text, and the limits on an event hold while it is still being written.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chrono::{DateTime, SecondsFormat};
use serde::Serialize;

use super::schema::{Kind, Message, builtin};
use super::wire::{self, Malformed, WireValue};
use crate::a2a::Error;
use crate::a2a::framing::check_shape;
use crate::limits;

/// Up to here, a double holds every whole number.
const MAX_EXACT_INTEGER: f64 = (1_u64 << 53) as f64;

/// Fields that `schema` does not have are left out, since they have no name to be written under.
pub fn to_json(schema: Message, message: &[u8]) -> Result<String, Error> {
    let mut writer = JsonWriter::default();
    writer.message(schema, message)?;
    let json = String::from_utf8(writer.json).map_err(|_| Malformed)?;
    check_shape(&json)?;
    Ok(json)
}

#[derive(Default)]
struct JsonWriter {
    json: Vec<u8>,
    depth: usize,
}

impl JsonWriter {
    fn message(&mut self, schema: Message, message: &[u8]) -> Result<(), Error> {
        self.open(b'{')?;
        for field in schema {
            let Some(value) = wire::value(message, field.number)? else {
                continue;
            };
            self.key(field.name)?;
            match field.kind {
                Kind::Repeated(item_kind) => self.array(*item_kind, message, field.number)?,
                Kind::Map(value_kind) => self.object(*value_kind, message, field.number)?,
                kind => self.value(kind, value)?,
            }
        }
        self.close(b'}');
        Ok(())
    }

    /// Writes the repeated field `number` of `message`.
    fn array(&mut self, item_kind: Kind, message: &[u8], number: u64) -> Result<(), Error> {
        self.open(b'[')?;
        for item in wire::values(message, number) {
            self.separate();
            self.value(item_kind, item?)?;
        }
        self.close(b']');
        Ok(())
    }

    /// Writes the map field `number` of `message`, in the order that its entries came.
    fn object(&mut self, value_kind: Kind, message: &[u8], number: u64) -> Result<(), Error> {
        self.open(b'{')?;
        for entry in wire::values(message, number) {
            let entry = entry?.bytes()?;
            self.key(&String::from_utf8_lossy(wire::bytes(
                entry,
                builtin::ENTRY_KEY,
            )?))?;
            let value = wire::bytes(entry, builtin::ENTRY_VALUE)?;
            self.value(value_kind, WireValue::Bytes(value))?;
        }
        self.close(b'}');
        Ok(())
    }

    fn value(&mut self, kind: Kind, value: WireValue<'_>) -> Result<(), Error> {
        match kind {
            Kind::Bool => self.scalar(value.varint()? != 0),
            Kind::Int32 => self.scalar(value.varint()? as i32),
            Kind::String => self.scalar(String::from_utf8_lossy(value.bytes()?)),
            Kind::Bytes => self.scalar(STANDARD.encode(value.bytes()?)),
            Kind::Enum(names) => self.enum_value(names, value.varint()?),
            Kind::Timestamp => self.scalar(timestamp(value.bytes()?)?),
            Kind::Message(schema) => self.message(schema, value.bytes()?),
            Kind::Struct => self.object(Kind::Value, value.bytes()?, builtin::STRUCT_FIELDS),
            Kind::Value => self.any_json(value.bytes()?),
            // Protobuf has no lists of lists.
            Kind::Repeated(_) | Kind::Map(_) => Err(Malformed.into()),
        }
    }

    /// A value from a later version of the protocol is written as its number.
    fn enum_value(&mut self, names: &[&str], number: u64) -> Result<(), Error> {
        match usize::try_from(number)
            .ok()
            .and_then(|index| names.get(index))
        {
            Some(name) => self.scalar(name),
            None => self.scalar(number as i32),
        }
    }

    /// Writes a `google.protobuf.Value`, in which the one field that is set says what it is.
    fn any_json(&mut self, message: &[u8]) -> Result<(), Error> {
        let Some(record) = wire::records(message).last().transpose()? else {
            return self.scalar(());
        };
        let value = record.value;
        match record.number {
            builtin::NUMBER_VALUE => self.double(value.double()?),
            builtin::STRING_VALUE => self.value(Kind::String, value),
            builtin::BOOL_VALUE => self.value(Kind::Bool, value),
            builtin::STRUCT_VALUE => self.value(Kind::Struct, value),
            builtin::LIST_VALUE => self.array(Kind::Value, value.bytes()?, builtin::LIST_VALUES),
            _ => self.scalar(()),
        }
    }

    fn double(&mut self, number: f64) -> Result<(), Error> {
        if !number.is_finite() {
            // JSON has no such number, and null would say that there was no value.
            self.scalar(number.to_string())
        } else if number.fract() == 0.0 && number.abs() <= MAX_EXACT_INTEGER {
            self.scalar(number as i64)
        } else {
            self.scalar(number)
        }
    }

    fn scalar(&mut self, value: impl Serialize) -> Result<(), Error> {
        serde_json::to_writer(&mut self.json, &value).map_err(|_| Malformed)?;
        Ok(limits::EVENT.check(self.json.len())?)
    }

    fn key(&mut self, name: &str) -> Result<(), Error> {
        self.separate();
        self.scalar(name)?;
        self.json.push(b':');
        Ok(())
    }

    /// Writes the comma before any member or item but the first.
    fn separate(&mut self) {
        if !matches!(self.json.last(), Some(b'{' | b'[')) {
            self.json.push(b',');
        }
    }

    fn open(&mut self, bracket: u8) -> Result<(), Error> {
        self.depth += 1;
        limits::NESTING.check(self.depth)?;
        self.json.push(bracket);
        Ok(limits::EVENT.check(self.json.len())?)
    }

    fn close(&mut self, bracket: u8) {
        self.depth -= 1;
        self.json.push(bracket);
    }
}

/// The time in RFC 3339, or nothing if no calendar has it.
fn timestamp(message: &[u8]) -> Result<Option<String>, Malformed> {
    let seconds = wire::varint(message, builtin::TIMESTAMP_SECONDS)?.cast_signed();
    let nanoseconds = wire::varint(message, builtin::TIMESTAMP_NANOS)? as u32;
    let time = DateTime::from_timestamp(seconds, nanoseconds);
    Ok(time.map(|time| time.to_rfc3339_opts(SecondsFormat::AutoSi, true)))
}
