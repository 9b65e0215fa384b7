//! Reading and exporting the turns of a context.

use std::ops::Range;
use std::path::Path;

use super::{Workspace, compute, lock};
use crate::artifact::Turn;
use crate::conversation::{ContextId, TurnLog};
use crate::export::report::Report;
use crate::files;
use crate::store::{self, ContextInfo, archive};

impl Workspace {
    pub(crate) async fn context(&self, id: &ContextId) -> store::Result<ContextInfo> {
        let id = id.clone();
        self.reader
            .read(move |store| store.context(id.as_str()))
            .await
    }

    /// The logs of the turns at these indexes of a context, with whatever could not be saved.
    pub(crate) async fn turn_logs(
        &self,
        context: &ContextId,
        indexes: Range<usize>,
    ) -> store::Result<Vec<TurnLog>> {
        let wanted = indexes.len();
        let id = context.clone();
        let read = self.reader.read(move |store| store.turn_logs(&id, indexes));
        let mut logs = read.await?;
        for (_, unsaved) in lock(&self.unsaved).iter().filter(|(id, _)| id == context) {
            let is_same_turn = |log: &&mut TurnLog| log.question.id == unsaved.question.id;
            if let Some(log) = logs.iter_mut().find(is_same_turn) {
                log.records.extend(unsaved.records.iter().cloned());
                log.is_live = false;
            } else if logs.len() < wanted {
                logs.push(unsaved.clone());
            }
        }
        Ok(logs)
    }

    /// The turns at these indexes of a context, as they are shown.
    pub async fn turns(&self, context: &str, indexes: Range<usize>) -> store::Result<Vec<Turn>> {
        let logs = self.turn_logs(&context.into(), indexes).await?;
        Ok(compute(|| logs.into_iter().map(Turn::from).collect()).await)
    }

    /// Writes a context in the format that the file's name asks for.
    pub async fn export(&self, context: ContextInfo, path: &Path) -> anyhow::Result<()> {
        let report = Report::of(path)?;
        let path = path.to_owned();
        let logs = self.turn_logs(&context.context_id(), 0..usize::MAX).await?;
        compute(move || {
            files::write(&path, |out| match report {
                Some(report) => {
                    let turns: Vec<_> = logs.into_iter().map(Turn::from).collect();
                    report.write(&context.title, &turns, out)
                }
                None => archive::write(&context, logs, out),
            })
        })
        .await
    }
}
