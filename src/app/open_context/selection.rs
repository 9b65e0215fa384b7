//! The selected artifact of a context, and the one lookup from an artifact to its pane's state.

use std::sync::Arc;

use itertools::Itertools;

use super::Context;
use crate::app::artifacts::id::{ArtifactId, Spot};
use crate::app::artifacts::pane::ArtifactPane;
use crate::artifact::{Block, QueryResult, Turn};
use crate::conversation::TurnIndex;
use crate::workspace::shaping::SavedShapes;

impl Context {
    pub(crate) fn selection(&self) -> Option<ArtifactId> {
        self.selected.map(ArtifactId::from)
    }

    pub(crate) fn select(&mut self, artifact: ArtifactId) {
        self.selected = Some(artifact.into());
    }

    /// The selected artifact, if its turn is in memory.
    pub fn artifact(&self) -> Option<&Block> {
        let selection = self.selection()?;
        self.turn(selection.turn)?.artifacts().nth(selection.index)
    }

    /// The selected artifact, if it is a result.
    pub(crate) fn result(&self) -> Option<&Arc<QueryResult>> {
        match self.artifact()? {
            Block::Result(result) => Some(result),
            _ => None,
        }
    }

    /// Selects a turn's last result, or else its last file or data, and says whether it has any.
    pub(crate) fn select_in_turn(&mut self, turn: TurnIndex) -> bool {
        let Some(loaded) = self.turn(turn) else {
            return false;
        };
        let last_result = loaded
            .artifacts()
            .positions(|block| matches!(block, Block::Result(_)))
            .last();
        let last_artifact = loaded.artifacts().count().checked_sub(1);
        let Some(index) = last_result.or(last_artifact) else {
            return false;
        };
        self.select(ArtifactId { turn, index });
        true
    }

    pub(crate) fn next_artifact(&self) -> Option<ArtifactId> {
        let selection = self.selection()?;
        (selection.turn.0..self.info.turns)
            .flat_map(|turn| self.artifact_ids(TurnIndex(turn)))
            .find(|artifact| *artifact > selection)
    }

    pub(crate) fn previous_artifact(&self) -> Option<ArtifactId> {
        let selection = self.selection()?;
        (0..=selection.turn.0)
            .flat_map(|turn| self.artifact_ids(TurnIndex(turn)))
            .rfind(|artifact| *artifact < selection)
    }

    /// A turn that is not in memory may hold an artifact, so it counts as holding one.
    fn artifact_ids(&self, turn: TurnIndex) -> impl DoubleEndedIterator<Item = ArtifactId> {
        let count = self.turn(turn).map_or(1, |turn| turn.artifacts().count());
        (0..count).map(move |index| ArtifactId { turn, index })
    }

    /// The state of the pane for the selected artifact.
    pub(crate) fn pane(&self) -> Option<&ArtifactPane> {
        self.benches.get(&pane_key(self.selection()?))
    }

    pub(crate) fn pane_mut(&mut self) -> Option<&mut ArtifactPane> {
        self.pane_of(self.selection()?)
    }

    pub(crate) fn pane_of(&mut self, artifact: ArtifactId) -> Option<&mut ArtifactPane> {
        self.benches.get_mut(&pane_key(artifact))
    }

    pub(crate) fn pane_or_default(&mut self, artifact: ArtifactId) -> &mut ArtifactPane {
        self.benches.entry(pane_key(artifact)).or_default()
    }

    /// Gives the results of the turns that are in memory the shapes that the store has for them.
    pub(crate) fn adopt_shapes(&mut self, saved: SavedShapes) {
        for (turn, mut shapes) in saved.0 {
            let keys = self.turn(turn).map(|turn| turn.artifact_keys());
            for (index, key) in keys.into_iter().flatten().enumerate() {
                if let Some(shape) = shapes.remove(&key) {
                    let pane = self.pane_or_default(ArtifactId { turn, index });
                    pane.shaping.adopt(shape);
                }
            }
        }
    }

    /// Puts in a newer reading of a turn. Its artifacts may have moved, and the selection and the
    /// state of each pane move with them.
    pub(crate) fn replace_turn(&mut self, index: TurnIndex, turn: Arc<Turn>) {
        let Some(before) = self.turns.insert(index.0, turn.clone()) else {
            return;
        };
        if self.benches.keys().any(|(turn, _)| *turn == index.0) {
            self.move_panes(index, &before, &turn);
        }
        let has_lost_selection = self
            .selection()
            .is_some_and(|selection| selection.turn == index)
            && self.artifact().is_none();
        if has_lost_selection && !self.select_in_turn(index) {
            self.selected = None;
        }
    }

    fn move_panes(&mut self, index: TurnIndex, before: &Turn, turn: &Turn) {
        let keys = turn.artifact_keys();
        let selection = self.selection();
        let mut moved = Vec::new();
        for (from, key) in before.artifact_keys().into_iter().enumerate() {
            let Some(to) = keys.iter().position(|other| *other == key) else {
                continue;
            };
            let [from, to] = [from, to].map(|at| ArtifactId {
                turn: index,
                index: at,
            });
            if from != to {
                moved.extend(self.benches.remove(&pane_key(from)).map(|pane| (to, pane)));
                if selection == Some(from) {
                    self.select(to);
                }
            }
        }
        for (artifact, mut pane) in moved {
            pane.abandon_work();
            self.benches.insert(pane_key(artifact), pane);
        }
    }

    pub(super) fn drop_panes_of_unloaded_turns(&mut self) {
        self.benches
            .retain(|(turn, _), _| self.turns.contains_key(turn));
    }
}

/// Where the state of an artifact's pane is kept. Every lookup goes through here.
fn pane_key(artifact: ArtifactId) -> Spot {
    artifact.into()
}
