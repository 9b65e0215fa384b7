//! Packed records as a JSON array, for `#[serde(with)]`. Only one record is unpacked at a time.

use std::fmt;

use serde::de::{Error, IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serializer};

use crate::a2a::Json;
use crate::limits::{self, Limit};
use crate::store::PackedRecords;
use crate::store::format::{Packer, StoredRecord};

/// Escaping an event's quotes and line breaks can double its length.
const MAX_ESCAPED_EVENT_BYTES: usize = 2 * limits::EVENT.most();

pub fn serialize<S: Serializer>(records: &PackedRecords, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(records.clone().into_iter().map(StoredRecord::from))
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PackedRecords, D::Error> {
    deserializer.deserialize_seq(RecordsVisitor)
}

struct RecordsVisitor;

impl<'de> Visitor<'de> for RecordsVisitor {
    type Value = PackedRecords;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of records")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut records: A) -> Result<PackedRecords, A::Error> {
        let mut packer = Packer::default();
        while let Some(json) = records.next_element::<Json>()? {
            check_size(&json).map_err(A::Error::custom)?;
            packer.push(json.into()).map_err(A::Error::custom)?;
            limits::TURN
                .check(packer.packed_len())
                .map_err(A::Error::custom)?;
        }
        packer.finish().map_err(A::Error::custom)
    }
}

/// Only a loaded file may be larger than an event. Unescaping anything else takes thrice its size.
fn check_size(record: &Json) -> Result<(), Limit> {
    #[derive(Deserialize)]
    struct LoadedFile {
        #[serde(rename = "file")]
        _file: IgnoredAny,
    }

    if record.text().len() > MAX_ESCAPED_EVENT_BYTES && record.read::<LoadedFile>().is_none() {
        return Err(limits::EVENT);
    }
    Ok(())
}
