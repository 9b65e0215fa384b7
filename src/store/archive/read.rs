//! Reading an archive in two passes: one checks the whole file, and one hands over each turn.

use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::bounded::Bounded;
use super::{Annotations, ArchivedTurn, FORMAT, VERSION};
use crate::a2a::Json;
use crate::limits::{self, Limit};
use crate::store::format::StoredContext;
use crate::store::{self, Error};

/// Why a file was not imported. Each message goes on from "cannot import FILE: ".
#[derive(Debug, thiserror::Error)]
pub(crate) enum ImportError {
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    #[error("it is {0}")]
    TooBig(#[from] Limit),
    #[error("it was cut short: {0}")]
    CutShort(serde_json::Error),
    #[error("it is not a context exported as JSON: {0}")]
    NotJson(serde_json::Error),
    #[error("it is not a context from `askgrid contexts export --output NAME.json`")]
    NotAnArchive,
    #[error("it is from a newer askgrid (format {0}); upgrade to import it")]
    Newer(u32),
    #[error("it is damaged: {0}")]
    Damaged(serde_json::Error),
    #[error("it has no turns")]
    Empty,
    /// The store failed, which is no fault of the file's.
    #[error(transparent)]
    Store(#[from] Error),
}

/// A file that can be read more than once.
pub(super) struct ArchiveFile(File);

impl ArchiveFile {
    pub fn open(path: &Path) -> Result<Self, ImportError> {
        let mut file = File::open(path)?;
        if !file.metadata()?.is_file() {
            // A pipe can be read only once, so it is copied first.
            let mut copy = tempfile::tempfile()?;
            io::copy(&mut file.take(limits::ARCHIVE.most() as u64 + 1), &mut copy)?;
            file = copy;
        }
        let len = file.metadata()?.len();
        limits::ARCHIVE.check(usize::try_from(len).unwrap_or(usize::MAX))?;
        Ok(Self(file))
    }

    /// The file from its start, as UTF-8 with no byte-order mark.
    pub fn reader(&self) -> io::Result<impl Read> {
        let mut file = &self.0;
        file.rewind()?;
        let decoded = DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(file);
        Ok(BufReader::new(Bounded::new(decoded)))
    }
}

/// All of an archive but its turns.
pub(super) struct Head {
    pub context: StoredContext,
    pub annotations: Annotations,
}

/// What any JSON object is read as at first, so that a file of another kind or of a newer format
/// is called that, and not damaged.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Outline {
    format: String,
    version: u32,
    context: Option<Json>,
    annotations: Option<Json>,
    turns: Vec<IgnoredAny>,
}

pub(super) fn head(reader: impl Read) -> Result<Head, ImportError> {
    let outline: Outline = serde_json::from_reader(reader).map_err(|error| {
        if error.is_io() {
            ImportError::Unreadable(error.into())
        } else if error.is_eof() {
            ImportError::CutShort(error)
        } else {
            ImportError::NotJson(error)
        }
    })?;
    if outline.format != FORMAT {
        return Err(ImportError::NotAnArchive);
    }
    if outline.version > VERSION {
        return Err(ImportError::Newer(outline.version));
    }
    if outline.turns.is_empty() {
        return Err(ImportError::Empty);
    }
    let context = outline.context.as_ref().map_or("{}", Json::text);
    let annotations = outline.annotations.as_ref().map_or("{}", Json::text);
    Ok(Head {
        context: serde_json::from_str(context).map_err(ImportError::Damaged)?,
        annotations: serde_json::from_str(annotations).map_err(ImportError::Damaged)?,
    })
}

/// Passes each turn to `add_turn` as soon as it has been read.
pub(super) fn turns(
    reader: impl Read,
    add_turn: &mut dyn FnMut(ArchivedTurn) -> store::Result<()>,
) -> Result<(), ImportError> {
    let mut visitor = TurnsVisitor {
        add_turn,
        refusal: None,
    };
    let parsed = serde_json::Deserializer::from_reader(reader).deserialize_map(&mut visitor);
    match visitor.refusal {
        Some(error) => Err(error.into()),
        None => parsed.map_err(ImportError::Damaged),
    }
}

/// Visits the archive's object, and then the list of turns in it.
struct TurnsVisitor<'a> {
    add_turn: &'a mut dyn FnMut(ArchivedTurn) -> store::Result<()>,
    /// The parser's errors can only be text, so the store's own is kept here.
    refusal: Option<Error>,
}

impl<'de> Visitor<'de> for &mut TurnsVisitor<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a context with a list of turns")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some(key) = members.next_key::<String>()? {
            if key == "turns" {
                members.next_value_seed(&mut *self)?;
            } else {
                members.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut turns: A) -> Result<(), A::Error> {
        while let Some(turn) = turns.next_element()? {
            if let Err(error) = (self.add_turn)(turn) {
                return Err(de::Error::custom(self.refusal.insert(error)));
            }
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut TurnsVisitor<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}
