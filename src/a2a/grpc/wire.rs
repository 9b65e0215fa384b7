//! Protobuf's wire format: a message is a run of records, each a field's number and one value.

use bytes::{Buf, BufMut};

use crate::a2a::Error;

const VARINT: u64 = 0;
const FIXED_64: u64 = 1;
const LENGTH_PREFIXED: u64 = 2;
const FIXED_32: u64 = 5;

#[derive(Clone, Copy)]
pub enum WireValue<'a> {
    Varint(u64),
    Fixed64(u64),
    Fixed32(u32),
    /// A string, bytes, or a message.
    Bytes(&'a [u8]),
}

#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub number: u64,
    pub value: WireValue<'a>,
}

/// The bytes are no message, or not one of the expected type.
#[derive(Debug)]
pub struct Malformed;

impl From<Malformed> for Error {
    fn from(Malformed: Malformed) -> Self {
        Self::Foreign("a malformed gRPC message".into())
    }
}

impl<'a> WireValue<'a> {
    pub fn varint(self) -> Result<u64, Malformed> {
        match self {
            Self::Varint(number) => Ok(number),
            _ => Err(Malformed),
        }
    }

    pub fn double(self) -> Result<f64, Malformed> {
        match self {
            Self::Fixed64(bits) => Ok(f64::from_bits(bits)),
            _ => Err(Malformed),
        }
    }

    pub fn bytes(self) -> Result<&'a [u8], Malformed> {
        match self {
            Self::Bytes(bytes) => Ok(bytes),
            _ => Err(Malformed),
        }
    }
}

/// The records of a message, up to and including the first that is malformed.
pub fn records(mut message: &[u8]) -> impl Iterator<Item = Result<Record<'_>, Malformed>> {
    std::iter::from_fn(move || {
        if message.is_empty() {
            return None;
        }
        let record = take_record(&mut message);
        if record.is_err() {
            message = &[];
        }
        Some(record)
    })
}

/// Every value of one field.
pub fn values(
    message: &[u8],
    number: u64,
) -> impl Iterator<Item = Result<WireValue<'_>, Malformed>> {
    records(message).filter_map(move |record| match record {
        Ok(record) if record.number == number => Some(Ok(record.value)),
        Ok(_) => None,
        Err(malformed) => Some(Err(malformed)),
    })
}

/// The value of a field that is not repeated. If it comes twice, the last one counts.
pub fn value(message: &[u8], number: u64) -> Result<Option<WireValue<'_>>, Malformed> {
    values(message, number).last().transpose()
}

/// The value of a string, bytes or message field, which is empty if it is missing.
pub fn bytes(message: &[u8], number: u64) -> Result<&[u8], Malformed> {
    value(message, number)?.map_or(Ok(&[]), WireValue::bytes)
}

/// The value of an integer field, which is zero if it is missing.
pub fn varint(message: &[u8], number: u64) -> Result<u64, Malformed> {
    value(message, number)?.map_or(Ok(0), WireValue::varint)
}

fn take_record<'a>(input: &mut &'a [u8]) -> Result<Record<'a>, Malformed> {
    let tag = take_varint(input)?;
    let value = match tag & 0b111 {
        VARINT => WireValue::Varint(take_varint(input)?),
        FIXED_64 => WireValue::Fixed64(input.try_get_u64_le().map_err(|_| Malformed)?),
        FIXED_32 => WireValue::Fixed32(input.try_get_u32_le().map_err(|_| Malformed)?),
        LENGTH_PREFIXED => {
            let length = usize::try_from(take_varint(input)?).map_err(|_| Malformed)?;
            WireValue::Bytes(input.split_off(..length).ok_or(Malformed)?)
        }
        _ => return Err(Malformed),
    };
    Ok(Record {
        number: tag >> 3,
        value,
    })
}

/// A varint has seven bits in each byte, lowest first. The eighth says that another byte follows.
fn take_varint(input: &mut &[u8]) -> Result<u64, Malformed> {
    let mut number = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let byte = input.split_off_first().ok_or(Malformed)?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return Ok(number);
        }
    }
    Err(Malformed)
}

pub fn put_record(message: &mut Vec<u8>, number: u64, value: WireValue<'_>) {
    let tag = number << 3;
    match value {
        WireValue::Varint(varint) => {
            put_varint(message, tag | VARINT);
            put_varint(message, varint);
        }
        WireValue::Fixed64(bits) => {
            put_varint(message, tag | FIXED_64);
            message.put_u64_le(bits);
        }
        WireValue::Fixed32(bits) => {
            put_varint(message, tag | FIXED_32);
            message.put_u32_le(bits);
        }
        WireValue::Bytes(bytes) => {
            put_varint(message, tag | LENGTH_PREFIXED);
            put_varint(message, bytes.len() as u64);
            message.extend_from_slice(bytes);
        }
    }
}

fn put_varint(message: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        message.push(number as u8 | 0x80);
        number >>= 7;
    }
    message.push(number as u8);
}
