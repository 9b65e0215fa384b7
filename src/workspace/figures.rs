//! Tracing the figures of one answer, for a caller that does not have the turns before it.

use std::sync::Arc;

use super::{Workspace, compute};
use crate::artifact::Turn;
use crate::conversation::{ContextId, TurnIndex};
use crate::figures::{self, Trace, Tracer};

/// A turn that is packed into more than this has tables too large to count for a later answer.
const MAX_PACKED_BYTES: usize = 4 << 20;

impl Workspace {
    /// Earlier turns are read only if a figure is not in the turn's own tables. One that cannot be
    /// read has no tables to offer.
    pub(crate) async fn trace(
        &self,
        context: &ContextId,
        index: TurnIndex,
        turn: &Arc<Turn>,
    ) -> Trace {
        let answer = turn.clone();
        let trace = compute(move || Tracer::default().trace(index, &answer)).await;
        let earlier = figures::turns_before(index);
        if trace.missing().next().is_none() || earlier.is_empty() {
            return trace;
        }
        let saved = self.saved_turns(context, earlier.clone()).await;
        let answer = turn.clone();
        compute(move || {
            let mut tracer = Tracer::default();
            for (at, saved) in earlier.zip(saved.unwrap_or_default()) {
                if saved.log.records.packed_len() <= MAX_PACKED_BYTES {
                    tracer.remember(TurnIndex(at), &Turn::from(saved.log));
                }
            }
            tracer.trace(index, &answer)
        })
        .await
    }
}
