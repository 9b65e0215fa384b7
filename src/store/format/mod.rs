//! How contexts, questions and records are spelt in the store and in archives.
//!
//! These types are the stored format, and they are kept apart from the live ones so that renaming a
//! variant or a field elsewhere cannot damage a store. Add to them, and never change them.

mod context;
mod question;
mod record;

pub(super) use context::{StoredAgent, StoredBookmark, StoredContext, StoredState};
pub(super) use question::StoredQuestion;
pub(super) use record::StoredRecord;
