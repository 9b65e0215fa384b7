//! Asking a routine's questions, a few conversations at a time.
//!
//! Each conversation runs in a context that is held in memory, and moves into the run's context when
//! all those before it have. So the run reads in the routine's order, however the answers arrive.

use std::sync::Arc;

use futures_util::{StreamExt, stream};
use itertools::iproduct;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::history::{self, Against, History};
use super::pace::Pace;
use super::{Outcome, Routine, Verdict};
use crate::agent::address;
use crate::artifact::Turn;
use crate::compare::Options;
use crate::conversation::{ContextId, Kind, Question, State, Thread, TurnIndex, TurnRecord};
use crate::settings::AgentChoice;
use crate::store::ContextInfo;
use crate::workspace::comparing::Answer;
use crate::workspace::{Job, Start, Workspace, compute};

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub routine: Arc<Routine>,
    /// The context that the run becomes.
    pub context: ContextInfo,
    pub agents: Vec<AgentChoice>,
    pub repeats: usize,
    /// How many conversations run at once.
    pub jobs: usize,
    pub against: Option<Against>,
}

impl Plan {
    pub const DEFAULT_JOBS: u8 = 3;

    /// A plan to ask each question once of `agent`.
    pub fn new(routine: Routine, agent: AgentChoice) -> Self {
        let mut context = ContextInfo::new(agent.clone());
        context.title = format!(
            "{} · {}",
            routine.name(),
            chrono::Local::now().format("%-d %b %Y")
        );
        Self {
            routine: Arc::new(routine),
            context,
            agents: vec![agent],
            repeats: 1,
            jobs: Self::DEFAULT_JOBS.into(),
            against: None,
        }
    }

    pub fn conversations(&self) -> usize {
        self.routine.questions.len() * self.agents.len() * self.repeats
    }

    /// How many questions are sent in all, follow-ups included.
    pub fn questions(&self) -> usize {
        let once: usize = self
            .routine
            .questions
            .iter()
            .map(|question| question.asks.len())
            .sum();
        once * self.agents.len() * self.repeats
    }
}

/// One question of the routine, on one agent, once. The numbers are indexes.
#[derive(Clone, Copy)]
struct Case {
    question: usize,
    agent: usize,
    repeat: usize,
}

/// A conversation that has ended.
struct Conversation {
    case: Case,
    held_in: ContextId,
    turns: usize,
    /// There is none if the run was stopped before the conversation began.
    last: Option<Arc<Turn>>,
}

/// Runs until every question is judged or `stop` is cancelled. `report` hears of each verdict.
pub(crate) async fn run(
    workspace: &Workspace,
    plan: &Plan,
    stop: &CancellationToken,
    mut report: impl FnMut(&Verdict) + Send,
) -> anyhow::Result<Outcome> {
    // With nothing to compare with, the last run still has steps to hand on.
    let history = History::read(
        workspace,
        &plan.routine,
        plan.against.as_ref().unwrap_or(&Against::Last),
    )
    .await?;
    let asker = Asker {
        workspace,
        plan,
        stop,
        jobs: Semaphore::new(plan.jobs),
        pace: Pace::default(),
    };
    let mut judge = Judge {
        workspace,
        plan,
        history,
        turns: 0,
        firsts: Vec::new(),
        unsaved: None,
    };
    let cases = iproduct!(
        0..plan.routine.questions.len(),
        0..plan.agents.len(),
        0..plan.repeats
    );
    let cases = cases.map(|(question, agent, repeat)| Case {
        question,
        agent,
        repeat,
    });

    // The conversations go on while one is judged, so that judging adds nothing to their times.
    let (sender, mut ended) = tokio::sync::mpsc::unbounded_channel();
    let asking = async {
        let sender = sender;
        let mut conversations = stream::iter(cases)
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
    Ok(Outcome {
        routine: plan.routine.name(),
        context: ContextInfo {
            turns: judge.turns,
            ..plan.context.clone()
        },
        verdicts,
        unsaved: judge.unsaved,
    })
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

/// Judges the conversations in the routine's order, and saves them.
struct Judge<'a> {
    workspace: &'a Workspace,
    plan: &'a Plan,
    history: History,
    /// How many turns the run's context has.
    turns: usize,
    /// The first answer of each agent to the question in hand.
    firsts: Vec<(Case, Answer)>,
    unsaved: Option<String>,
}

impl Judge<'_> {
    async fn judge(&mut self, conversation: Conversation) -> Verdict {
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
