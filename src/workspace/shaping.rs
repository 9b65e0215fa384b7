//! What the analyst did to the results of a turn: reading it from the store, and saving it.
//!
//! Each shaped result has one annotation of its turn, under the result's key.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;
use serde_json::json;

use super::Workspace;
use crate::a2a::Json;
use crate::artifact::{ArtifactKey, QueryResult, Shape, Shapes, Turn};
use crate::conversation::{ContextId, TurnId, TurnIndex};
use crate::store::{self, Outcome, TurnAnnotation};

/// What the keys of these annotations begin with.
const PREFIX: &str = "shape:";

fn annotation_key(key: ArtifactKey) -> String {
    format!("{PREFIX}{key}")
}

fn read_shape(annotation: &TurnAnnotation) -> Option<(ArtifactKey, Shape)> {
    let key = ArtifactKey::parse(annotation.key.strip_prefix(PREFIX)?)?;
    Some((key, annotation.value.read()?))
}

/// The shapes of some turns of a context.
#[derive(Debug, Default)]
pub(crate) struct SavedShapes(pub BTreeMap<TurnIndex, Shapes>);

impl SavedShapes {
    /// The turn at `index`, with its results as the analyst has them.
    pub fn apply(&self, index: TurnIndex, turn: Turn) -> Turn {
        match self.0.get(&index) {
            Some(shapes) => turn.shaped(shapes),
            None => turn,
        }
    }
}

/// A result that the analyst has given a name.
pub(super) struct NamedResult {
    pub name: String,
    pub turn: TurnId,
    pub key: ArtifactKey,
    pub shape: Shape,
}

impl Workspace {
    pub(crate) async fn shapes(
        &self,
        context: &ContextId,
        turns: Range<usize>,
    ) -> store::Result<SavedShapes> {
        let id = context.clone();
        let read = self
            .reader
            .read(move |store| store.annotations_in(&id, turns, PREFIX));
        let mut shapes = SavedShapes::default();
        for annotation in read.await? {
            let of_turn = shapes.0.entry(annotation.turn.index).or_default();
            of_turn.extend(read_shape(&annotation));
        }
        Ok(shapes)
    }

    /// Queues the write at once. It is made whether or not anyone awaits the outcome.
    pub(crate) fn save_shape(&self, turn: TurnId, key: ArtifactKey, shape: &Shape) -> Outcome<()> {
        let value: Option<Json> = (!shape.is_empty()).then(|| json!(shape).into());
        self.writer
            .run(move |store| store.annotate_turn(&turn, &annotation_key(key), value.as_ref()))
    }

    /// Those of every context: first those of `context`, and within that the newest first.
    pub(super) async fn named_results(
        &self,
        context: &ContextId,
    ) -> store::Result<Vec<NamedResult>> {
        let mut named = Vec::new();
        for annotation in self
            .reader
            .read(|store| store.annotations_anywhere(PREFIX))
            .await?
        {
            if let Some((key, shape)) = read_shape(&annotation)
                && let Some(name) = shape.name.clone()
            {
                let turn = annotation.turn;
                named.push(NamedResult {
                    name,
                    turn,
                    key,
                    shape,
                });
            }
        }
        named.sort_by_key(|result| result.turn.context != *context);
        Ok(named)
    }

    /// Gives the results of a new answer the steps, charts and names of those in an earlier one.
    /// A result that is shaped already stays as it is.
    pub(crate) async fn carry_shaping(
        &self,
        from_context: &ContextId,
        from_turn: TurnIndex,
        to_context: &ContextId,
        to_turn: TurnIndex,
    ) -> store::Result<()> {
        let from = from_context.turn(from_turn);
        let saved = self.writer.read(move |store| store.turn_annotations(&from));
        let mut saved = saved.await?;
        if !saved.keys().any(|key| key.starts_with(PREFIX)) {
            return Ok(());
        }
        let old = self.read_turn(from_context, from_turn).await?;
        let new = self.read_turn(to_context, to_turn).await?;
        let (Some(old), Some(new)) = (old, new) else {
            return Ok(());
        };
        let mut carried = Vec::new();
        for (old_key, new_key) in counterparts(&old, &new) {
            if let Some(shape) = saved.remove(&annotation_key(old_key)) {
                carried.push((annotation_key(new_key), shape));
            }
        }
        let to = to_context.turn(to_turn);
        let written = self.writer.run(move |store| {
            let present = store.turn_annotations(&to)?;
            for (key, shape) in carried {
                if !present.contains_key(&key) {
                    store.annotate_turn(&to, &key, Some(&shape))?;
                }
            }
            Ok(())
        });
        written.await
    }
}

/// Pairs the tables of two answers to one question: by their names, then by their columns, and
/// what is left from the last backwards, since an answer ends with its main table.
fn counterparts(old: &Turn, new: &Turn) -> Vec<(ArtifactKey, ArtifactKey)> {
    type Likeness = fn(&QueryResult, &QueryResult) -> bool;
    const LIKENESSES: [Likeness; 4] = [
        |old, new| old.name == new.name && column_names(old) == column_names(new),
        |old, new| column_names(old) == column_names(new),
        |old, new| old.name == new.name,
        |_, _| true,
    ];
    let tables = |turn| -> Vec<_> {
        let results = Turn::keyed_results(turn);
        results
            .filter(|(_, result)| result.table.is_some())
            .collect()
    };
    let mut olds = tables(old);
    let mut news = tables(new);
    let mut pairs = Vec::new();
    for is_alike in LIKENESSES {
        for index in (0..olds.len()).rev() {
            let (_, old) = olds[index];
            if let Some(position) = news.iter().rposition(|(_, new)| is_alike(old, new)) {
                pairs.push((olds.remove(index).0, news.remove(position).0));
            }
        }
    }
    pairs
}

fn column_names(result: &QueryResult) -> Vec<&str> {
    let names = result.table.iter().flat_map(|table| table.names());
    names.sorted().collect()
}
