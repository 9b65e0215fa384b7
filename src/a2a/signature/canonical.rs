//! The text of a card that a signature is made over. Signers disagree on it, so there are several.

use serde_json::{Map, Value};

use crate::a2a::Card;
use crate::a2a::proto::is_empty;

/// Every form that is in use.
pub fn forms(card: &Card) -> Vec<String> {
    let mut unsigned: Value = serde_json::from_str(card.text()).unwrap_or_default();
    remove_member(&mut unsigned, "signatures");
    vec![
        rfc_8785(&unsigned),
        form_of_specification(unsigned.clone()),
        form_of_sdk_1_0(unsigned.clone()),
        form_of_sdk_0_3(unsigned),
    ]
}

fn rfc_8785(card: &Value) -> String {
    serde_json_canonicalizer::to_string(card).unwrap_or_default()
}

/// A2A 1.0 drops each field that has its default value, unless it is required or optional.
fn form_of_specification(mut card: Value) -> String {
    drop_defaults(&mut card, "");
    rfc_8785(&card)
}

/// `field` is the name of the field that holds `value`, which is empty for the card itself.
fn drop_defaults(value: &mut Value, field: &str) {
    match value {
        Value::Array(items) => {
            for item in items {
                drop_defaults(item, field);
            }
        }
        // These hold the agent's own names and values, and no fields of the protocol.
        Value::Object(_) if matches!(field, "params" | "scopes") => {}
        Value::Object(map) if matches!(field, "securitySchemes" | "schemes") => {
            for entry in map.values_mut() {
                drop_defaults(entry, "entry");
            }
        }
        Value::Object(message) => drop_default_fields(message, field),
        _ => {}
    }
}

fn drop_default_fields(message: &mut Map<String, Value>, parent: &str) {
    let always_kept = kept_fields(parent);
    message.retain(|name, value| always_kept.contains(&name.as_str()) || !is_default(name, value));
    for (name, value) in message {
        drop_defaults(value, name);
    }
}

/// An empty map is a default. An empty message is not, since it differs from a missing one.
fn is_default(field: &str, value: &Value) -> bool {
    match value {
        Value::Bool(flag) => !flag,
        Value::Object(members) => {
            members.is_empty() && matches!(field, "securitySchemes" | "schemes" | "scopes")
        }
        other => is_empty(other),
    }
}

/// The required and the optional fields of the message that the field `parent` holds.
fn kept_fields(parent: &str) -> &'static [&'static str] {
    match parent {
        "" => &[
            "name",
            "description",
            "supportedInterfaces",
            "version",
            "documentationUrl",
            "defaultInputModes",
            "defaultOutputModes",
            "skills",
            "iconUrl",
        ],
        "supportedInterfaces" => &["url", "protocolBinding", "protocolVersion"],
        "provider" => &["url", "organization"],
        "capabilities" => &["streaming", "pushNotifications", "extendedAgentCard"],
        "skills" => &["id", "name", "description", "tags"],
        "apiKeySecurityScheme" => &["location", "name"],
        "httpAuthSecurityScheme" => &["scheme"],
        "openIdConnectSecurityScheme" => &["openIdConnectUrl"],
        "authorizationCode" | "clientCredentials" | "deviceCode" => &[
            "authorizationUrl",
            "deviceAuthorizationUrl",
            "tokenUrl",
            "scopes",
        ],
        _ => &[],
    }
}

fn form_of_sdk_1_0(mut card: Value) -> String {
    prune(&mut card);
    rfc_8785(&card)
}

/// This SDK drops its model's defaults too, and writes JSON as Python does.
fn form_of_sdk_0_3(mut card: Value) -> String {
    for (key, default) in [
        ("protocolVersion", "0.3.0"),
        ("preferredTransport", "JSONRPC"),
    ] {
        if card[key] == default {
            remove_member(&mut card, key);
        }
    }
    if let Some(Value::Object(schemes)) = card.get_mut("securitySchemes") {
        for scheme in schemes.values_mut() {
            remove_member(scheme, "type");
        }
    }
    prune(&mut card);
    card.sort_all_objects();
    escape_non_ascii(&card.to_string())
}

fn escape_non_ascii(json: &str) -> String {
    let mut escaped = String::new();
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ ..0x7f) => escaped.push(byte.into()),
            _ => escaped += &format!("\\u{unit:04x}"),
        }
    }
    escaped
}

fn remove_member(object: &mut Value, key: &str) {
    if let Some(members) = object.as_object_mut() {
        members.shift_remove(key);
    }
}

/// Drops nulls and empty strings, lists and objects, at every depth.
fn prune(value: &mut Value) {
    match value {
        Value::Object(members) => {
            for member in members.values_mut() {
                prune(member);
            }
            members.retain(|_, member| !is_empty(member));
        }
        Value::Array(items) => {
            for item in items.iter_mut() {
                prune(item);
            }
            items.retain(|item| !is_empty(item));
        }
        _ => {}
    }
}
