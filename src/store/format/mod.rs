//! How contexts, questions and records are spelt in the store and in archives.
//!
//! These types are the stored format, and they are kept apart from the live ones so that renaming a
//! variant or a field elsewhere cannot damage a store. Add to them, and never change them.

pub(super) mod compression;
mod context;
mod packed;
mod question;
mod record;

pub(super) use context::{StoredAgent, StoredBookmark, StoredContext, StoredState};
pub(crate) use packed::PackedRecords;
pub(super) use packed::{PIECE_BYTES, Packer};
pub(super) use question::StoredQuestion;
pub(super) use record::StoredRecord;
