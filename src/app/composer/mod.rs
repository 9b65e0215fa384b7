//! The composer: the draft, its commands and attachments, and sending it.

pub(super) mod actions;
pub(super) mod burst;
pub(super) mod command;
pub(super) mod completion;
pub(super) mod history;
pub mod retry;
pub mod suggestions;
