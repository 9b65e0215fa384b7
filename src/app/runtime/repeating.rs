//! The effects of asking again and of routines.

use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;
use tokio::sync::mpsc::UnboundedSender;
use tokio_util::sync::CancellationToken;

use crate::agent;
use crate::app::event::Event;
use crate::app::repeating::{Candidate, Inclusion, News, RoutineDraft, Task};
use crate::conversation::{Kind, Question, TurnIndex};
use crate::routine::draft::{self, Entry};
use crate::routine::{self, Against, Plan, Routine};
use crate::settings::AgentChoice;
use crate::store::ContextInfo;
use crate::workspace::{Workspace, compute};

pub async fn perform(workspace: Arc<Workspace>, task: Task) -> anyhow::Result<Event> {
    let news = match task {
        Task::PlanRepetition(context, turn) => {
            let repetition = workspace.plan_repetition(&context, Some(turn)).await?;
            News::Planned(context.context_id(), Box::new(repetition))
        }
        Task::ListQuestions(context) => {
            News::Questions(Box::new(list_questions(&workspace, *context).await?))
        }
        Task::LookForRoutine(path) => {
            let exists = path.exists();
            News::LookedForRoutine { path, exists }
        }
        Task::SaveRoutine(draft, path) => return save(&workspace, *draft, path).await,
        Task::ReadRoutine(path, agent) => {
            News::RoutineRead(Box::new(read(&workspace, path, *agent).await?))
        }
    };
    Ok(Event::Repeat(news))
}

/// The questions that went to an agent, without the replies to its prompts. Of one that was asked
/// several times, the latest is chosen.
async fn list_questions(
    workspace: &Workspace,
    context: ContextInfo,
) -> anyhow::Result<RoutineDraft> {
    let saved = workspace
        .saved_turns(&context.context_id(), 0..usize::MAX)
        .await?;
    let questions = saved
        .into_iter()
        .map(|saved| saved.log.question)
        .enumerate();
    let asked = questions
        .filter(|(_, question)| question.kind == Kind::Ask && question.thread.task_id.is_empty());
    let latest = asked.rev().unique_by(|(_, question)| question.text.clone());
    let mut candidates = latest
        .map(|(index, question)| Candidate {
            turn: TurnIndex(index),
            inclusion: if leans_on_earlier(&question) {
                Inclusion::FollowUp
            } else {
                Inclusion::Question
            },
            question,
        })
        .collect_vec();
    candidates.reverse();
    Ok(RoutineDraft {
        context,
        candidates,
        expects_tables: false,
    })
}

/// A first guess at whether a question means nothing alone, as `only in July` does.
fn leans_on_earlier(question: &Question) -> bool {
    const OPENINGS: [&str; 12] = [
        "and", "but", "by", "for", "from", "in", "just", "now", "only", "per", "then", "without",
    ];
    const POINTERS: [&str; 9] = [
        "about", "instead", "it", "same", "that", "them", "these", "those", "too",
    ];

    let text = question.text.to_lowercase();
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect_vec();
    let is_fragment = words.len() <= 2 || OPENINGS.contains(&words[0]);
    question.thread.has_history()
        && (is_fragment || words.iter().any(|word| POINTERS.contains(word)))
}

async fn save(workspace: &Workspace, draft: RoutineDraft, path: PathBuf) -> anyhow::Result<Event> {
    let mut entries: Vec<Entry> = Vec::new();
    for Candidate {
        turn,
        question,
        inclusion,
    } in draft.candidates
    {
        if inclusion == Inclusion::LeftOut {
            continue;
        }
        let answer = workspace
            .existing_turn(&draft.context.context_id(), turn)
            .await?;
        match entries.last_mut() {
            Some(entry) if inclusion == Inclusion::FollowUp => {
                entry.asks.push(question);
                entry.answer = answer;
                entry.turn = turn;
            }
            _ => entries.push(Entry {
                asks: vec![question],
                answer,
                turn,
            }),
        }
    }
    let written = format!(
        "Wrote {}. `askgrid run` runs it.",
        std::path::absolute(&path)?.display()
    );
    let remarks = draft::save(
        workspace,
        path,
        draft.context,
        entries,
        draft.expects_tables,
    )
    .await?;
    Ok(Event::note([written].into_iter().chain(remarks).join(" ")))
}

/// On the screen, a run is always compared with the last one.
async fn read(workspace: &Workspace, path: PathBuf, current: AgentChoice) -> anyhow::Result<Plan> {
    let routine = compute(move || Routine::read(&path, &[])).await?;
    let settings = workspace.settings();
    let agent = match &routine.agent {
        Some((named, _)) if *named != current.address => {
            agent::checked(settings.choose(Some(named)), &settings)?
        }
        _ => current,
    };
    Ok(Plan {
        against: Some(Against::Last),
        ..Plan::new(routine, agent)
    })
}

pub async fn run(
    workspace: Arc<Workspace>,
    plan: Plan,
    stop: CancellationToken,
    sender: UnboundedSender<Event>,
) -> anyhow::Result<Event> {
    let report = |_: &routine::Verdict| {
        let _ = sender.send(Event::Repeat(News::Judged));
    };
    let outcome = routine::run(&workspace, &plan, &stop, report).await;
    Ok(Event::Repeat(News::RoutineEnded(Box::new(outcome))))
}
