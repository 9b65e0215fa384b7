//! Naming one artifact of a context.

use crate::conversation::TurnIndex;

/// An artifact as a bookmark stores it: its turn's index, and its own index in that turn.
pub type Spot = (usize, usize);

/// Ids order as their artifacts do in the transcript.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ArtifactId {
    pub turn: TurnIndex,
    /// Its position among the turn's results, files and data.
    pub index: usize,
}

impl From<Spot> for ArtifactId {
    fn from((turn, index): Spot) -> Self {
        Self {
            turn: TurnIndex(turn),
            index,
        }
    }
}

impl From<ArtifactId> for Spot {
    fn from(artifact: ArtifactId) -> Self {
        (artifact.turn.0, artifact.index)
    }
}
