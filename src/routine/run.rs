//! Asking a routine's questions, a few conversations at a time.
//!
//! Each conversation runs in a context that is held in memory, and moves into the run's context when
//! all those before it have. So the run reads in the routine's order, however the answers arrive.

use futures_util::{StreamExt, stream};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::judge::{Conversation, Judge};
use super::pace::Pace;
use super::plan::{Case, Plan};
use super::{Outcome, Verdict};
use crate::agent::address;
use crate::conversation::{Kind, Question, State, Thread};
use crate::store::ContextInfo;
use crate::workspace::{Job, Start, Workspace};

/// Runs until every question is judged or `stop` is cancelled. `report` hears of each verdict.
pub(crate) async fn run(
    workspace: &Workspace,
    plan: &Plan,
    stop: &CancellationToken,
    mut report: impl FnMut(&Verdict) + Send,
) -> anyhow::Result<Outcome> {
    let mut judge = Judge::new(workspace, plan).await?;
    let asker = Asker {
        workspace,
        plan,
        stop,
        jobs: Semaphore::new(plan.jobs),
        pace: Pace::default(),
    };

    // The conversations go on while one is judged, so that judging adds nothing to their times.
    let (sender, mut ended) = tokio::sync::mpsc::unbounded_channel();
    let asking = async {
        let sender = sender;
        let mut conversations = stream::iter(plan.cases())
            .map(|case| asker.converse(case))
            .buffered(plan.conversations());
        while let Some(conversation) = conversations.next().await {
            let _ = sender.send(conversation);
        }
    };
    let judging = async {
        let mut verdicts = Vec::new();
        while let Some(conversation) = ended.recv().await {
            let verdict = judge.judge(conversation).await;
            report(&verdict);
            verdicts.push(verdict);
        }
        verdicts
    };
    let ((), verdicts) = tokio::join!(asking, judging);
    Ok(judge.into_outcome(verdicts))
}

struct Asker<'a> {
    workspace: &'a Workspace,
    plan: &'a Plan,
    stop: &'a CancellationToken,
    jobs: Semaphore,
    pace: Pace,
}

impl Asker<'_> {
    /// Asks a question and its follow-ups. An answer that does not complete ends the conversation,
    /// so no follow-up is ever taken for a reply to a prompt.
    async fn converse(&self, case: Case) -> Conversation {
        let _job = self.jobs.acquire().await;
        let context = ContextInfo::new(self.plan.agents[case.agent].clone());
        let is_paced =
            address::is_at_google(&self.workspace.settings().profile(&context.agent).address);
        let mut conversation = Conversation {
            case,
            held_in: context.context_id(),
            turns: 0,
            last: None,
        };
        self.workspace.hold(&conversation.held_in);

        let mut thread = Thread::default();
        for text in &self.plan.routine.questions[case.question].asks {
            if is_paced {
                self.stop.run_until_cancelled(self.pace.wait()).await;
            }
            if self.stop.is_cancelled() {
                break;
            }
            let job = Job {
                context: context.clone(),
                start: Start::New(Question::new(Kind::Ask, text, thread)),
                streaming: true,
            };
            let Ok(turn) = self
                .workspace
                .run_turn(job, self.stop.clone(), |_| {})
                .await
            else {
                break;
            };
            conversation.turns += 1;
            conversation.last = Some(turn.clone());
            if turn.state != State::Completed {
                break;
            }
            thread = turn.thread.clone();
        }
        conversation
    }
}
