//! The screen as the released library presents it to other programs.
//!
//! These types cannot grow, so the app runs on private ones and is translated here. Whatever is
//! added to the private types has no form here, and needs no change here.
//!
//! The rest of the crate touches this folder in three places only, each forced by a released
//! signature: three public fields of `App`, the call of `App::with_public_fields` that keeps them
//! current, and the `Message` in which a terminal speaks to the loop.

// Each translation has an arm for the private variants that are yet to come.
#![allow(unreachable_patterns)]

mod app;
pub mod keys;
pub mod message;
mod methods;
pub mod overlay;
pub(super) mod target;
pub mod work;

pub use target::Target;

pub use super::agents::CardState as Acquaintance;

pub mod bench {
    pub use crate::app::artifacts::pane::{ArtifactPane as Bench, Tab};
}

pub mod context {
    pub use crate::app::artifacts::id::Spot;
    pub use crate::app::open_context::paging::PAGE;
    pub use crate::app::open_context::{Context, Draft, Run};
    pub use crate::app::scroll::{Anchor, Motion as Step, Scroll};
    use crate::artifact::{Block, Turn};

    /// A turn's results, files and data.
    pub fn artifacts(turn: &Turn) -> impl Iterator<Item = &Block> {
        turn.artifacts()
    }
}

pub mod editor {
    pub use crate::app::text_box::TextBox as Editor;
}

pub mod grid {
    pub use crate::app::artifacts::grid::{Grid, Mode, View};
}

pub mod picker {
    pub use crate::app::overlays::picker::{Item, Kind, Picker};
}

pub mod tree {
    pub use crate::app::artifacts::tree::{Node, Tree};
}
