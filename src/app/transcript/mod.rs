//! The transcript: running a context's turns, and moving about in them.

pub(super) mod actions;
pub(super) mod turns;
