//! Taking JSON apart while it is still text, so that every number keeps its digits.

use std::borrow::Cow;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// A string that is copied only if it has escapes.
#[derive(Deserialize)]
struct Unescaped<'a>(#[serde(borrow)] Cow<'a, str>);

/// An object's members in their order, each value as its text.
pub(crate) struct Members<'a>(Vec<(Cow<'a, str>, &'a str)>);

impl<'a> Members<'a> {
    pub fn parse(json: &'a str) -> Option<Self> {
        serde_json::from_str(json).ok()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &'a str)> {
        self.0.iter().map(|(name, value)| (&**name, *value))
    }

    pub fn get(&self, name: &str) -> Option<&'a str> {
        self.iter()
            .find(|(known, _)| *known == name)
            .map(|(_, value)| value)
    }

    /// The value of the first of these members that there is.
    pub fn get_any(&self, names: &[&str]) -> Option<&'a str> {
        names.iter().find_map(|name| self.get(name))
    }

    /// What the first of these members says, if it is a string.
    pub fn string(&self, names: &[&str]) -> Option<Cow<'a, str>> {
        string(self.get_any(names)?)
    }

    pub fn take(&mut self, name: &str) -> Option<&'a str> {
        let index = self.0.iter().position(|(known, _)| known == name)?;
        Some(self.0.remove(index).1)
    }
}

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(MembersVisitor)
    }
}

struct MembersVisitor;

impl<'de> Visitor<'de> for MembersVisitor {
    type Value = Members<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some((Unescaped(name), value)) = map.next_entry::<_, &RawValue>()? {
            members.push((name, value.get()));
        }
        Ok(Members(members))
    }
}

/// The text of each element, if `json` is an array.
pub(crate) fn elements(json: &str) -> Option<Vec<&str>> {
    let elements: Vec<&RawValue> = serde_json::from_str(json).ok()?;
    Some(elements.into_iter().map(RawValue::get).collect())
}

/// What `json` says, if it is a string.
pub(crate) fn string(json: &str) -> Option<Cow<'_, str>> {
    if !json.starts_with('"') {
        return None;
    }
    let Unescaped(text) = serde_json::from_str(json).ok()?;
    Some(text)
}

/// The JSON inside `json`, if that is a string which holds an object or an array. Otherwise `json`.
pub(crate) fn unwrapped(json: &str) -> Cow<'_, str> {
    let Some(text) = string(json) else {
        return json.into();
    };
    let inner = quote_non_numbers(text.trim());
    if inner.starts_with(['{', '[']) && serde_json::from_str::<&RawValue>(&inner).is_ok() {
        inner.into_owned().into()
    } else {
        json.into()
    }
}

/// A hash of the value of `json`, whatever its spacing and the order of its members. A server that
/// keeps JSON in protobuf changes both, and writes 52 as `52.0`.
pub(crate) fn fingerprint(json: &str) -> u64 {
    /// Each level is parsed again, so deeper levels are compared as text.
    const MAX_DEPTH: usize = 12;

    fingerprint_within(json.trim(), MAX_DEPTH)
}

fn fingerprint_within(json: &str, depth: usize) -> u64 {
    let mut hasher = DefaultHasher::new();
    if depth == 0 {
        compact(json).hash(&mut hasher);
    } else if json.starts_with('{')
        && let Some(members) = Members::parse(json)
    {
        let hashed = |(name, value)| (name, fingerprint_within(value, depth - 1));
        let mut members: Vec<_> = members.iter().map(hashed).collect();
        members.sort_unstable();
        members.hash(&mut hasher);
    } else if json.starts_with('[') {
        for element in elements(json).unwrap_or_default() {
            fingerprint_within(element, depth - 1).hash(&mut hasher);
        }
    } else if let Some(text) = string(json) {
        ('"', text).hash(&mut hasher);
    } else {
        json.strip_suffix(".0").unwrap_or(json).hash(&mut hasher);
    }
    hasher.finish()
}

/// `json` without the spaces and line breaks between its tokens.
pub(crate) fn compact(json: &str) -> Cow<'_, str> {
    if !json.contains([' ', '\n', '\r', '\t']) {
        return json.into();
    }
    rewrite_outside_strings(json, |between| between.split_ascii_whitespace().collect()).into()
}

/// Python writes `NaN` and `Infinity` where JSON has no number. As strings they are valid.
pub(crate) fn quote_non_numbers(json: &str) -> Cow<'_, str> {
    if !json.contains("NaN") && !json.contains("Infinity") {
        return json.into();
    }
    let quote = |between: &str| {
        between
            .replace("NaN", "\"NaN\"")
            .replace("Infinity", "\"Infinity\"")
            .replace("-\"Infinity", "\"-Infinity")
    };
    rewrite_outside_strings(json, quote).into()
}

fn rewrite_outside_strings(json: &str, rewrite: impl Fn(&str) -> String) -> String {
    let mut rewritten = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(start) = rest.find('"') {
        let end = start + string_length(&rest[start..]);
        rewritten.push_str(&rewrite(&rest[..start]));
        rewritten.push_str(&rest[start..end]);
        rest = &rest[end..];
    }
    rewritten + &rewrite(rest)
}

/// The bytes of the string that `json` begins with, both quotation marks included.
pub(super) fn string_length(json: &str) -> usize {
    let bytes = json.as_bytes();
    let mut at = 1;
    while at < bytes.len() {
        match bytes[at] {
            b'"' => return at + 1,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    json.len()
}
