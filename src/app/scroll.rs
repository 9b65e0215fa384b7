//! Scroll positions, and the motions that move them and cursors.

use super::action::Navigation;
use crate::conversation::TurnIndex;

/// A line of something that scrolls: its group (a turn, say), its entry, and its line in that.
pub type Anchor = (usize, usize, usize);

/// A scroll position. Only drawing knows how long entries are, so it settles what is pending.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scroll {
    /// The top line, or nothing to stay at the end.
    pub anchor: Option<Anchor>,
    /// Lines to move by when the next frame is drawn.
    pub pending: isize,
}

impl Scroll {
    pub const TOP: Self = Self {
        anchor: Some((0, 0, 0)),
        pending: 0,
    };
    pub const END: Self = Self {
        anchor: None,
        pending: 0,
    };

    /// The position at which a turn begins at the top of the transcript.
    pub(crate) fn top_of(turn: TurnIndex) -> Self {
        Self {
            anchor: Some((turn.0, 0, 0)),
            pending: 0,
        }
    }

    pub(crate) fn follows_end(self) -> bool {
        self.anchor.is_none()
    }

    pub fn go(&mut self, motion: Motion) {
        match motion {
            Motion::By(lines) => self.pending += lines,
            Motion::First => *self = Self::TOP,
            Motion::Last => *self = Self::END,
        }
    }
}

impl Default for Scroll {
    fn default() -> Self {
        Self::TOP
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    By(isize),
    First,
    Last,
}

impl Motion {
    /// How far up or down a key moves, if it does. `page` is the rows of a page.
    pub(crate) fn of(navigation: Navigation, page: isize) -> Option<Self> {
        match navigation {
            Navigation::Up => Some(Self::By(-1)),
            Navigation::Down => Some(Self::By(1)),
            Navigation::PageUp => Some(Self::By(-page)),
            Navigation::PageDown => Some(Self::By(page)),
            Navigation::Top => Some(Self::First),
            Navigation::Bottom => Some(Self::Last),
            Navigation::Left | Navigation::Right | Navigation::Open | Navigation::Back => None,
        }
    }

    /// Where a cursor in a list of `length` lands.
    pub(crate) fn apply(self, cursor: usize, length: usize) -> usize {
        let wanted = match self {
            Self::By(rows) => cursor.saturating_add_signed(rows),
            Self::First => 0,
            Self::Last => usize::MAX,
        };
        clamp(wanted, length)
    }
}

/// The position nearest to `cursor` in a list of `length`.
pub(crate) fn clamp(cursor: usize, length: usize) -> usize {
    cursor.min(length.saturating_sub(1))
}
