//! What lies over the panes and takes the keys first: a prompt, a question, a form, a picker or a page.

pub mod confirm;
pub mod form;
pub(super) mod keys;
pub(super) mod lists;
pub mod picker;
pub mod prompt;
pub mod state;
