//! The screen's state, and how events change it. Only [`runtime`] does any I/O.
//!
//! Each pane has a folder with its state and its actions. A pane changes only what it is lent, and
//! asks for everything else through an `Outbox`. [`App`] holds the state and routes between them.

// What the panes are built from.
pub(crate) mod action;
pub(crate) mod agents;
pub(crate) mod effect;
pub(crate) mod event;
pub(crate) mod figures;
mod focus;
pub(crate) mod key;
pub(crate) mod keymap;
pub(crate) mod open_context;
mod outbox;
pub(crate) mod room;
pub(crate) mod scroll;
pub(crate) mod text_box;
pub(crate) mod viewport;

// The panes.
pub(crate) mod artifacts;
pub(crate) mod composer;
mod contexts;
pub(crate) mod overlays;
mod transcript;

// `App`. Each of these calls only into those before it: state, resize, route, answers, input, update.
mod answers;
mod checks;
pub(crate) mod copy_as;
mod input;
pub(crate) mod repeating;
mod resize;
mod route;
mod state;
mod update;
pub(crate) mod warehouse;
pub(crate) mod write_up;

mod released;
pub mod runtime;

pub use event::Notice;
pub use focus::Pane;
pub use released::*;
pub use runtime::CURRENT;
pub use state::App;
