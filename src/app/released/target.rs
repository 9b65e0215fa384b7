//! The targets of the mouse.

use super::keys::Action;
use crate::app::artifacts::id::Spot;
use crate::app::focus::Pane;
use crate::app::viewport::Target as Private;
use crate::conversation::TurnIndex;

/// Something on screen that the mouse can act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Pane(Pane),
    Context(usize),
    Turn(usize),
    Steps(usize),
    Artifact(Spot),
    Suggestion(usize),
    Tab(usize),
    Header(usize),
    Cell(usize, usize),
    /// A row of a tree or a picker.
    Row(usize),
    Action(Action),
}

impl Target {
    pub(super) fn of(target: Private) -> Option<Self> {
        Some(match target {
            Private::Pane(pane) => Self::Pane(pane),
            Private::Context(row) => Self::Context(row),
            Private::Turn(turn) => Self::Turn(turn.0),
            Private::Steps(turn) => Self::Steps(turn.0),
            Private::Artifact(artifact) => Self::Artifact(artifact.into()),
            Private::Suggestion(number) => Self::Suggestion(number),
            Private::Tab(number) => Self::Tab(number),
            Private::Header { column } => Self::Header(column),
            Private::Cell { row, column } => Self::Cell(row, column),
            Private::Row(row) => Self::Row(row),
            Private::Action(action) => Self::Action(Action::of(action)?),
            _ => return None,
        })
    }
}

impl From<Target> for Private {
    fn from(target: Target) -> Self {
        match target {
            Target::Pane(pane) => Self::Pane(pane),
            Target::Context(row) => Self::Context(row),
            Target::Turn(turn) => Self::Turn(TurnIndex(turn)),
            Target::Steps(turn) => Self::Steps(TurnIndex(turn)),
            Target::Artifact(spot) => Self::Artifact(spot.into()),
            Target::Suggestion(number) => Self::Suggestion(number),
            Target::Tab(number) => Self::Tab(number),
            Target::Header(column) => Self::Header { column },
            Target::Cell(row, column) => Self::Cell { row, column },
            Target::Row(row) => Self::Row(row),
            Target::Action(action) => Self::Action(action.into()),
        }
    }
}
