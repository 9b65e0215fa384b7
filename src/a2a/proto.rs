//! Reading JSON as protobuf's JSON mapping allows, which covers the other dialects too.

use std::any::Any;
use std::borrow::Cow;
use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

/// Declares messages whose fields may be spelt `lowerCamel` or `snake_case`, be null, or be
/// missing.
///
/// `field | "other"` accepts another name too. Unknown fields are skipped here, and kept in the
/// saved event.
macro_rules! messages {
    ($($(#[$doc:meta])* $visibility:vis struct $name:ident {
        $($(#[$field_doc:meta])* $field:ident $(| $alias:literal)*: $type:ty,)*
    })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq)]
        $visibility struct $name {
            $($(#[$field_doc])* pub $field: $type,)*
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D>(deserializer: D) -> Result<Self, D::Error>
            where
                D: serde::Deserializer<'de>,
            {
                use serde::de::{IgnoredAny, MapAccess, Visitor};
                use $crate::a2a::proto::Key;

                struct Members;

                impl<'de> Visitor<'de> for Members {
                    type Value = $name;

                    fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                        out.write_str("an object")
                    }

                    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<$name, A::Error> {
                        let mut message = $name::default();
                        while let Some(key) = map.next_key::<Key<'de>>()? {
                            $(if key.names(stringify!($field)) $(|| key.names($alias))* {
                                if let Some(value) = map.next_value()? {
                                    message.$field = value;
                                }
                                continue;
                            })*
                            map.next_value::<IgnoredAny>()?;
                        }
                        Ok(message)
                    }
                }

                deserializer.deserialize_map(Members)
            }
        }
    )*};
}
pub(super) use messages;

#[derive(Deserialize)]
pub(super) struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl Key<'_> {
    /// Whether this key is `field` in either spelling.
    pub(super) fn names(&self, field: &str) -> bool {
        letters(&self.0).eq(letters(field))
    }
}

fn letters(name: &str) -> impl Iterator<Item = u8> {
    name.bytes()
        .filter(|&byte| byte != b'_')
        .map(|byte| byte.to_ascii_lowercase())
}

/// An enum value's name or number, with the dialects' differences in spelling taken out.
pub(super) fn enum_name(value: &Value, prefix: &str) -> String {
    let name = match value {
        Value::String(name) => name.to_ascii_lowercase(),
        number => number.to_string(),
    };
    name.trim_start_matches(prefix)
        .trim_end_matches(".0")
        .replace('-', "_")
}

pub(super) fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// JSON kept as the text that came. Its digits and key order are exact, and it costs only its
/// bytes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Json {
    raw: Arc<Box<RawValue>>,
    /// Behind a pointer, since a turn may hold millions of these and few have any.
    #[serde(skip)]
    extras: Option<Arc<Extras>>,
}

#[derive(Clone, Debug, Default)]
struct Extras {
    /// See [`Json::folded`].
    is_folded: bool,
    /// See [`Json::with_reading`].
    reading: Option<Arc<dyn Reading>>,
}

/// What a higher layer has made of some JSON. The bounds keep [`Json`]'s own.
pub(crate) trait Reading: Any + Debug + Send + Sync + UnwindSafe + RefUnwindSafe {}

impl<T: Any + Debug + Send + Sync + UnwindSafe + RefUnwindSafe> Reading for T {}

impl Json {
    pub fn parse(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }

    pub(crate) fn of(value: &impl Serialize) -> serde_json::Result<Self> {
        serde_json::from_str(&serde_json::to_string(value)?)
    }

    pub fn text(&self) -> &str {
        self.raw.get()
    }

    /// The same JSON, marked as a data part that its turn shows in another form, such as a step or a
    /// table. Scripts still find it among the turn's data.
    pub(crate) fn folded(&self) -> Self {
        let mut folded = self.clone();
        folded.extras_mut().is_folded = true;
        folded
    }

    /// The same JSON, carrying what was costly to make of it.
    pub(crate) fn with_reading(mut self, reading: Arc<impl Reading>) -> Self {
        self.extras_mut().reading = Some(reading);
        self
    }

    fn extras_mut(&mut self) -> &mut Extras {
        Arc::make_mut(self.extras.get_or_insert_default())
    }

    pub(crate) fn reading<T: Reading>(&self) -> Option<Arc<T>> {
        let reading: Arc<dyn Any + Send + Sync> = self.extras.as_ref()?.reading.clone()?;
        reading.downcast().ok()
    }

    pub(crate) fn is_folded(&self) -> bool {
        self.extras.as_ref().is_some_and(|extras| extras.is_folded)
    }

    pub fn read<'a, T: Deserialize<'a>>(&'a self) -> Option<T> {
        serde_json::from_str(self.text()).ok()
    }

    pub fn value(&self) -> Value {
        self.read().unwrap_or_default()
    }
}

impl From<Value> for Json {
    fn from(value: Value) -> Self {
        let raw = serde_json::value::to_raw_value(&value).unwrap_or_default();
        Self {
            raw: Arc::new(raw),
            extras: None,
        }
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text()
    }
}
