//! The overlay that is open.

use super::confirm::Decision;
use super::form::Form;
use super::picker::Picker;
use super::prompt::Prompt;
use crate::app::scroll::{Motion, Scroll};
use crate::app::viewport::Scrolled;

#[derive(Debug)]
pub(crate) enum Overlay {
    Prompt(Box<Prompt>),
    Confirm(Decision),
    Form(Box<Form>),
    Picker(Box<Picker>),
    Help(Scroll),
    Card { raw: bool, scroll: Scroll },
}

impl Overlay {
    pub const CARD: Self = Self::Card {
        raw: false,
        scroll: Scroll::TOP,
    };

    /// Whether it is only read, so that letters are free to move about in it.
    pub fn is_page(&self) -> bool {
        matches!(self, Self::Help(_) | Self::Card { .. })
    }

    pub fn go(&mut self, motion: Motion) {
        match self {
            Self::Help(scroll) | Self::Card { scroll, .. } => scroll.go(motion),
            Self::Picker(picker) => picker.cursor = motion.apply(picker.cursor, picker.shown.len()),
            Self::Form(form) => form.go(motion),
            Self::Prompt(_) | Self::Confirm(_) => {}
        }
    }

    /// Takes in where the last frame left the view.
    pub fn settle(&mut self, scrolled: Scrolled) {
        match (self, scrolled) {
            (Self::Help(scroll) | Self::Card { scroll, .. }, Scrolled::Page(settled)) => {
                *scroll = settled;
            }
            (Self::Picker(picker), Scrolled::List { top }) => picker.top = top,
            _ => {}
        }
    }
}
