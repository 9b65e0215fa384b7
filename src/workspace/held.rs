//! Contexts whose new turns stay in memory: for good under `--no-save`, or until a routine gives
//! them their place.

use super::{Workspace, lock};
use crate::conversation::{ContextId, TurnIndex, TurnRecord};
use crate::store::{self, ContextInfo, PackedRecords, Placed};

impl Workspace {
    pub(crate) fn hold(&self, context: &ContextId) {
        lock(&self.held_contexts).insert(context.clone());
        let context = context.clone();
        self.writer.run_detached(move |store| {
            store.hold(context);
            Ok(())
        });
    }

    pub(crate) fn is_held(&self, context: &ContextId) -> bool {
        lock(&self.held_contexts).contains(context)
    }

    /// Moves the turns of a held context to the end of another, the last of them with `more`
    /// records. Returns that one's index, if it has been written.
    pub(crate) async fn move_held(
        &self,
        from: &ContextId,
        to: &ContextInfo,
        more: Vec<TurnRecord>,
    ) -> store::Result<Option<TurnIndex>> {
        lock(&self.held_contexts).remove(from);
        let (from, context) = (from.clone(), to.clone());
        let moved = self.writer.run(move |store| {
            let row = store.move_held(&from, &context, PackedRecords::pack(more)?)?;
            Ok(row.map(Placed::index))
        });
        let refused = |_: &store::Error| {
            lock(&self.refused_contexts).insert(to.context_id());
        };
        moved.await.inspect_err(refused)
    }
}
