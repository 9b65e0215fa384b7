//! Judging a run's conversations in the routine's order, and saving them.

use std::sync::Arc;

use super::history::{self, Against, History};
use super::plan::{Case, Plan};
use super::{Outcome, Verdict};
use crate::artifact::Turn;
use crate::compare::Options;
use crate::conversation::{ContextId, State, TurnIndex, TurnRecord};
use crate::store::ContextInfo;
use crate::workspace::{Answer, Workspace, compute};

/// A conversation that has ended.
pub(super) struct Conversation {
    pub case: Case,
    pub held_in: ContextId,
    pub turns: usize,
    /// There is none if the run was stopped before the conversation began.
    pub last: Option<Arc<Turn>>,
}

pub(super) struct Judge<'a> {
    workspace: &'a Workspace,
    plan: &'a Plan,
    history: History,
    /// How many turns the run's context has.
    turns: usize,
    /// The first answer of each agent to the question in hand.
    firsts: Vec<(Case, Answer)>,
    unsaved: Option<String>,
}

impl<'a> Judge<'a> {
    pub async fn new(workspace: &'a Workspace, plan: &'a Plan) -> anyhow::Result<Self> {
        // With nothing to compare with, the last run still has steps to hand on.
        let against = plan.against.as_ref().unwrap_or(&Against::Last);
        Ok(Self {
            workspace,
            plan,
            history: History::read(workspace, &plan.routine, against).await?,
            turns: 0,
            firsts: Vec::new(),
            unsaved: None,
        })
    }

    pub fn into_outcome(self, verdicts: Vec<Verdict>) -> Outcome {
        Outcome {
            routine: self.plan.routine.name(),
            context: ContextInfo {
                turns: self.turns,
                ..self.plan.context.clone()
            },
            verdicts,
            unsaved: self.unsaved,
        }
    }

    pub async fn judge(&mut self, conversation: Conversation) -> Verdict {
        let case = conversation.case;
        let question = &self.plan.routine.questions[case.question];
        let agent = &self.plan.agents[case.agent];
        let mut verdict = Verdict::unasked(
            &question.name,
            agent.name.as_ref().unwrap_or(&agent.address),
        );
        verdict.repeat = (self.plan.repeats > 1).then_some(case.repeat + 1);
        self.firsts
            .retain(|(first, _)| first.question == case.question);
        let Some(turn) = conversation.last else {
            return verdict;
        };

        self.turns += conversation.turns;
        let index = TurnIndex(self.turns - 1);
        verdict.answered_by(&turn, index, conversation.turns == question.asks.len());
        let mut records = Vec::new();
        if verdict.state == State::Completed {
            records.extend(self.examine(case, turn, index, &mut verdict).await);
        }
        if let Err(error) = self
            .save(case, &conversation.held_in, records, &verdict)
            .await
        {
            self.unsaved = Some(crate::text::sentence(&error));
        }
        verdict
    }

    /// Holds an answer against the expectations and its baseline. Returns the comparison's record.
    async fn examine(
        &mut self,
        case: Case,
        turn: Arc<Turn>,
        index: TurnIndex,
        verdict: &mut Verdict,
    ) -> Option<TurnRecord> {
        let answer = Answer::of_turn(&turn, Some(index), &self.workspace.settings());
        let own_first = self
            .firsts
            .iter()
            .find(|(first, _)| first.agent == case.agent);
        let own_first = own_first.map(|(_, first)| first.clone());
        let baseline = match self.earlier_answer(case, &verdict.agent, &answer).await {
            Some(earlier) => Some(earlier),
            None => self.firsts.first().map(|(_, first)| first.clone()),
        };
        if own_first.is_none() {
            self.firsts.push((case, answer.clone()));
        }

        let routine = self.plan.routine.clone();
        let (failures, agrees, compared) = compute(move || {
            let question = &routine.questions[case.question];
            let options = Options {
                key: Vec::new(),
                tolerance: question.tolerance.clone(),
            };
            let agrees = answer.has_table().then(|| {
                own_first.is_none_or(|first| {
                    first
                        .compare(&answer, &options)
                        .is_ok_and(|found| found.summary.is_same())
                })
            });
            let baseline = baseline.filter(|baseline| baseline.has_table() || answer.has_table());
            let compared = baseline.map(|baseline| baseline.record(&answer, &options));
            (
                question.expect.failures(&turn, &answer, &options),
                agrees,
                compared,
            )
        })
        .await;

        verdict.failures = failures;
        verdict.agrees_with_first = agrees;
        match compared? {
            Ok((record, summary)) => {
                verdict.compared(summary, &record);
                Some(record)
            }
            Err(error) => {
                verdict.failures.push(format!("comparison: {error:#}"));
                None
            }
        }
    }

    async fn earlier_answer(&self, case: Case, agent: &str, new: &Answer) -> Option<Answer> {
        self.plan.against.as_ref()?;
        let id = self
            .history
            .answer_to(&self.plan.routine.questions[case.question], agent)?;
        let turn = self
            .workspace
            .existing_turn(&id.context, id.index)
            .await
            .ok()?;
        let answer = Answer::of_turn(&turn, Some(id.index), &self.workspace.settings());
        let mut answer = answer.matching(&turn, new).within(&id.context);
        answer.place = format!("run {}", id.context);
        Some(answer)
    }

    async fn save(
        &self,
        case: Case,
        held_in: &ContextId,
        records: Vec<TurnRecord>,
        verdict: &Verdict,
    ) -> anyhow::Result<()> {
        let context = ContextInfo {
            agent: self.plan.agents[case.agent].clone(),
            ..self.plan.context.clone()
        };
        let Some(index) = self.workspace.move_held(held_in, &context, records).await? else {
            return Ok(());
        };
        let turn = context.context_id().turn(index);
        let question = &self.plan.routine.questions[case.question];
        if let Some(earlier) = self.history.answer_to(question, &verdict.agent) {
            self.workspace
                .carry_shaping(&earlier.context, earlier.index, &turn.context, index)
                .await?;
        }
        history::mark(self.workspace, &self.plan.routine.path, turn, verdict).await
    }
}
