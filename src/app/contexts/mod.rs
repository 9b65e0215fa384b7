//! The contexts pane, and contexts as a whole: listing, opening, leaving and deleting them.

pub mod actions;
pub mod bookmarks;
pub mod list;
pub mod switcher;
pub mod tidying;
