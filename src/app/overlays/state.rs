//! The overlay that is open.

use std::sync::Arc;

use super::confirm::Decision;
use super::form::Form;
use super::picker::Picker;
use super::prompt::{Prompt, Purpose};
use crate::app::effect::Subject;
use crate::app::scroll::{Motion, Scroll};
use crate::app::viewport::Scrolled;
use crate::app::write_up::{Board, Preview};

#[derive(Debug)]
pub(crate) enum Overlay {
    Prompt(Box<Prompt>),
    Confirm(Decision),
    Form(Box<Form>),
    Picker(Box<Picker>),
    WriteUp(Board),
    /// `board` is where it was opened from.
    Preview {
        preview: Arc<Preview>,
        scroll: Scroll,
        board: Board,
    },
    Help(Scroll),
    Card {
        raw: bool,
        scroll: Scroll,
    },
}

impl Overlay {
    pub const CARD: Self = Self::Card {
        raw: false,
        scroll: Scroll::TOP,
    };

    /// Whether it is only read, so that letters are free to move about in it.
    pub fn is_page(&self) -> bool {
        matches!(
            self,
            Self::Help(_) | Self::Card { .. } | Self::Preview { .. }
        )
    }

    /// Whether the user would have to type or choose again if it were closed.
    pub fn holds_work(&self) -> bool {
        match self {
            Self::Form(_) | Self::WriteUp(_) => true,
            Self::Prompt(prompt) => prompt.purpose.takes_lines(),
            _ => false,
        }
    }

    /// The overlay that it was opened from, and that closing it returns to.
    pub fn beneath(self) -> Option<Self> {
        match self {
            Self::Prompt(prompt) => match prompt.purpose {
                Purpose::WriteUp(_, board) => board.map(Self::WriteUp),
                Purpose::Export(Subject::WriteUp(_)) => Some(Self::WriteUp(Board::default())),
                _ => None,
            },
            Self::Confirm(Decision::Unstar(_, board)) => board.map(Self::WriteUp),
            _ => None,
        }
    }

    pub fn go(&mut self, motion: Motion) {
        match self {
            Self::Help(scroll) | Self::Card { scroll, .. } | Self::Preview { scroll, .. } => {
                scroll.go(motion)
            }
            Self::Picker(picker) => picker.cursor = motion.apply(picker.cursor, picker.shown.len()),
            Self::Form(form) => form.go(motion),
            Self::WriteUp(board) => {
                board.cursor = motion.apply(board.cursor, usize::from(u16::MAX))
            }
            Self::Prompt(_) | Self::Confirm(_) => {}
        }
    }

    /// Takes in where the last frame left the view.
    pub fn settle(&mut self, scrolled: Scrolled) {
        match (self, scrolled) {
            (
                Self::Help(scroll) | Self::Card { scroll, .. } | Self::Preview { scroll, .. },
                Scrolled::Page(settled),
            ) => {
                *scroll = settled;
            }
            (Self::Picker(picker), Scrolled::List { top }) => picker.top = top,
            (Self::WriteUp(board), Scrolled::List { top }) => board.top = top,
            _ => {}
        }
    }
}
