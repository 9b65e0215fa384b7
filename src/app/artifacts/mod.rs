//! The artifact pane: a result with its table, chart, SQL and source, or a file or a data part.

// State.
pub(crate) mod comparison;
pub mod grid;
pub mod id;
pub mod pane;
pub mod preview;
pub mod shaping;
pub mod tree;

// Work that runs off the loop: what it is, and how the pane asks for it and takes it in.
mod follow;
pub(super) mod limits;
pub(super) mod sync;
pub mod work;

// Actions.
pub(super) mod actions;
pub(super) mod follow_up;
pub mod forms;
pub mod menus;
pub(super) mod navigation;
pub(super) mod shape_actions;
mod steps;
pub(super) mod table;
