//! The released library's forms of calls that this crate now makes with types of its own.

use std::ops::Range;
use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::{Job, Progress, Workspace};
use crate::agent::AgentDetails;
use crate::artifact::Turn;
use crate::conversation::{Failure, Log};
use crate::settings::AgentChoice;
use crate::store;

impl Workspace {
    /// Runs a turn until it ends or `stop` is cancelled. Returns nothing if the turn that was to be
    /// resumed could not be taken up.
    pub async fn run(
        &self,
        job: Job,
        stop: CancellationToken,
        report: impl FnMut(Progress) + Send,
    ) -> Option<Arc<Turn>> {
        self.run_turn(job, stop, report).await.ok()
    }

    #[deprecated(note = "use `Workspace::agent_details`")]
    pub async fn dossier(&self, choice: &AgentChoice) -> Result<AgentDetails, Failure> {
        self.agent_details(choice).await
    }

    /// The logs of the turns at these indexes of a context, with whatever could not be saved.
    pub async fn logs(&self, context: &str, places: Range<usize>) -> store::Result<Vec<Log>> {
        let turns = self.saved_turns(&context.into(), places).await?;
        Ok(turns.into_iter().map(|saved| saved.log.into()).collect())
    }
}
