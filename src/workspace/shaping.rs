//! What the analyst did to the results of a turn: reading it from the store, and saving it.
//!
//! Each shaped result has one annotation of its turn, under the result's key.

use itertools::Itertools;

use super::Workspace;
use crate::artifact::{ArtifactKey, QueryResult, Turn};
use crate::conversation::{ContextId, TurnIndex};
use crate::store;

/// What the keys of these annotations begin with.
const PREFIX: &str = "shape:";

fn annotation_key(key: ArtifactKey) -> String {
    format!("{PREFIX}{key}")
}

impl Workspace {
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
