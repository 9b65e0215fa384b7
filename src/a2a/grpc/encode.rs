//! From a request's JSON form to protobuf.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Map, Value};

use super::schema::{Kind, Message, builtin};
use super::wire::{WireValue, put_record};

/// Encodes `json`, which we wrote ourselves and so fits `schema`.
pub fn message(schema: Message, json: &Value) -> Vec<u8> {
    let mut encoded = Vec::new();
    for field in schema {
        if let Some(value) = json.get(field.name) {
            put_field(&mut encoded, field.number, field.kind, value);
        }
    }
    encoded
}

fn put_field(out: &mut Vec<u8>, number: u64, kind: Kind, json: &Value) {
    let text = json.as_str().unwrap_or_default();
    match kind {
        Kind::Bool => put_varint(out, number, u64::from(json == true)),
        Kind::Int32 => {
            let capped = json.as_u64().unwrap_or_default().min(i32::MAX as u64);
            put_varint(out, number, capped);
        }
        Kind::Enum(names) => {
            let index = names
                .iter()
                .position(|name| *name == text)
                .unwrap_or_default();
            put_varint(out, number, index as u64);
        }
        Kind::String => put_bytes(out, number, text.as_bytes()),
        Kind::Bytes => put_bytes(out, number, &STANDARD.decode(text).unwrap_or_default()),
        Kind::Message(schema) => put_bytes(out, number, &message(schema, json)),
        Kind::Repeated(item_kind) => {
            for item in json.as_array().into_iter().flatten() {
                put_field(out, number, *item_kind, item);
            }
        }
        Kind::Map(value_kind) => {
            for (key, value) in json.as_object().into_iter().flat_map(Map::iter) {
                let mut entry = Vec::new();
                put_bytes(&mut entry, builtin::ENTRY_KEY, key.as_bytes());
                put_field(&mut entry, builtin::ENTRY_VALUE, *value_kind, value);
                put_bytes(out, number, &entry);
            }
        }
        Kind::Struct => {
            let mut object = Vec::new();
            put_field(
                &mut object,
                builtin::STRUCT_FIELDS,
                Kind::Map(&Kind::Value),
                json,
            );
            put_bytes(out, number, &object);
        }
        Kind::Value => put_bytes(out, number, &any_json(json)),
        // No request has one.
        Kind::Timestamp => {}
    }
}

/// Encodes a `google.protobuf.Value`, whose every number is a double.
fn any_json(json: &Value) -> Vec<u8> {
    let mut out = Vec::new();
    match json {
        Value::Null => put_varint(&mut out, builtin::NULL_VALUE, 0),
        Value::Bool(_) => put_field(&mut out, builtin::BOOL_VALUE, Kind::Bool, json),
        Value::String(_) => put_field(&mut out, builtin::STRING_VALUE, Kind::String, json),
        Value::Object(_) => put_field(&mut out, builtin::STRUCT_VALUE, Kind::Struct, json),
        Value::Number(number) => {
            let double = number.as_f64().unwrap_or(f64::NAN);
            put_record(
                &mut out,
                builtin::NUMBER_VALUE,
                WireValue::Fixed64(double.to_bits()),
            );
        }
        Value::Array(_) => {
            let mut list = Vec::new();
            put_field(
                &mut list,
                builtin::LIST_VALUES,
                Kind::Repeated(&Kind::Value),
                json,
            );
            put_bytes(&mut out, builtin::LIST_VALUE, &list);
        }
    }
    out
}

fn put_varint(out: &mut Vec<u8>, number: u64, varint: u64) {
    put_record(out, number, WireValue::Varint(varint));
}

fn put_bytes(out: &mut Vec<u8>, number: u64, bytes: &[u8]) {
    put_record(out, number, WireValue::Bytes(bytes));
}
