//! Reading the turns of a context, be they saved or still waiting to be.

use std::ops::Range;

use tokio::sync::oneshot;

use super::{Workspace, compute, lock};
use crate::artifact::Turn;
use crate::conversation::ContextId;
use crate::store::{self, ContextInfo, Outcome, SavedTurn, Worker};

impl Workspace {
    pub(crate) async fn context(&self, id: &ContextId) -> store::Result<ContextInfo> {
        let id = id.clone();
        self.reader
            .read(move |store| store.context(id.as_str()))
            .await
    }

    /// The turns at these indexes of a context, as they are shown.
    pub async fn turns(&self, context: &str, indexes: Range<usize>) -> store::Result<Vec<Turn>> {
        let saved = self.saved_turns(&context.into(), indexes).await?;
        let tables = self.tables.clone();
        Ok(compute(move || saved.into_iter().map(|saved| tables.read(saved)).collect()).await)
    }

    /// The turns at these indexes of a context, still packed.
    pub(crate) async fn saved_turns(
        &self,
        context: &ContextId,
        indexes: Range<usize>,
    ) -> store::Result<Vec<SavedTurn>> {
        let id = context.clone();
        let reader = self.reader_of(context);
        reader
            .read(move |store| store.saved_turns(&id, indexes))
            .await
    }

    /// Whether the store has ever refused a turn of this context.
    pub(crate) fn has_refused(&self, context: &ContextId) -> bool {
        lock(&self.refused_contexts).contains(context)
    }

    /// Whether no turn of this context waits to be saved.
    pub(crate) async fn is_saved(&self, context: &ContextId) -> bool {
        let waiting = self.watch_unsaved(context).await;
        waiting.is_ok_and(|waiting| waiting.is_empty())
    }

    /// Waits for as long as any turn of this context waits to be saved.
    pub(crate) async fn until_saved(&self, context: &ContextId) -> store::Result<()> {
        while let Some(saved) = self.watch_unsaved(context).await?.pop() {
            // The news is that the sender is dropped.
            let _ = saved.await;
        }
        Ok(())
    }

    fn watch_unsaved(&self, context: &ContextId) -> Outcome<Vec<oneshot::Receiver<()>>> {
        let id = context.clone();
        self.writer.run(move |store| Ok(store.watch_unsaved(&id)))
    }

    /// Waits for the writes that are queued, and tries once more those that were refused.
    pub(crate) async fn flush(&self) -> store::Result<()> {
        let flushed = self.writer.run(|store| {
            store.retry_unsaved();
            Ok(())
        });
        flushed.await
    }

    /// The worker to read a context with. What the store has refused or holds waits in the writer, so only
    /// that one has all of such a context.
    pub(super) fn reader_of(&self, context: &ContextId) -> &Worker {
        if self.has_refused(context) || self.is_held(context) {
            &self.writer
        } else {
            &self.reader
        }
    }
}
