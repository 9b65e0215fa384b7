//! Finding what a question replies to, so that it can be sent in the form that the agent needs.

use super::{Job, Workspace};
use crate::a2a::Part;
use crate::artifact::{Prompt, Turn};
use crate::conversation::{ContextId, Failure, Fault, Question};
use crate::store;

impl Workspace {
    /// The prompt that `question` would answer, with the turn that holds it. The context has `turns`
    /// turns, of which the question may be the last.
    pub(crate) async fn pending_prompt(
        &self,
        context: &ContextId,
        turns: usize,
        question: &Question,
    ) -> store::Result<Option<(Turn, Prompt)>> {
        if question.thread.task_id.is_empty() {
            return Ok(None);
        }
        for index in (0..turns).rev() {
            let Some(turn) = self.turns(context.as_str(), index..index + 1).await?.pop() else {
                continue;
            };
            if let Some(prompt) = Prompt::pending(&question.thread, [&turn]) {
                return Ok(Some((turn, prompt)));
            }
            if !turn.waits_in(&question.thread) {
                break;
            }
        }
        Ok(None)
    }

    /// The parts to send in place of the question's own, if it answers a prompt.
    pub(super) async fn reply_parts(
        &self,
        job: &Job,
        question: &Question,
    ) -> Result<Option<Vec<Part>>, Failure> {
        let context = job.context.context_id();
        let pending = self
            .pending_prompt(&context, job.context.turns, question)
            .await;
        // Sent as it is, a reply to a prompt that cannot be read might approve it.
        let pending =
            pending.map_err(|error| Failure::new(Fault::Other, error, "Nothing was sent."))?;
        let parts = pending
            .map(|(_, prompt)| prompt.reply(question))
            .transpose();
        parts.map_err(|no_choice| Failure::new(Fault::Setup, no_choice, ""))
    }
}
