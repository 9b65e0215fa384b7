//! Reading JSON as protobuf's JSON mapping allows, which covers the other dialects too.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// Declares messages whose fields may be spelt `lowerCamel` or `snake_case`, be null, or be missing.
/// `field | "other"` accepts another name. Unknown fields are skipped here and kept in the saved event.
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
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                struct Members;
                impl<'de> serde::de::Visitor<'de> for Members {
                    type Value = $name;

                    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                        formatter.write_str("an object")
                    }

                    fn visit_map<A: serde::de::MapAccess<'de>>(self, mut map: A) -> Result<$name, A::Error> {
                        let mut message = $name::default();
                        while let Some(key) = map.next_key::<$crate::a2a::proto::Key<'de>>()? {
                            $(if key.names(stringify!($field)) $(|| key.names($alias))* {
                                if let Some(value) = map.next_value()? {
                                    message.$field = value;
                                }
                                continue;
                            })*
                            map.next_value::<serde::de::IgnoredAny>()?;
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
    pub(super) fn names(&self, snake_case: &str) -> bool {
        let letters = self
            .0
            .bytes()
            .filter(|&byte| byte != b'_')
            .map(|byte| byte.to_ascii_lowercase());
        letters.eq(snake_case.bytes().filter(|&byte| byte != b'_'))
    }
}

/// JSON kept as the text that came: its digits and key order are exact, and it costs only its bytes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Json(Arc<Box<RawValue>>);

impl Json {
    pub fn parse(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }

    pub fn text(&self) -> &str {
        self.0.get()
    }

    pub fn read<'a, T: Deserialize<'a>>(&'a self) -> Option<T> {
        serde_json::from_str(self.text()).ok()
    }

    pub fn value(&self) -> serde_json::Value {
        self.read().unwrap_or_default()
    }
}

impl From<serde_json::Value> for Json {
    fn from(value: serde_json::Value) -> Self {
        Self(Arc::new(
            serde_json::value::to_raw_value(&value).unwrap_or_default(),
        ))
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text()
    }
}
