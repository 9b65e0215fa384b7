//! What a run leaves beside its context and turns, and finding an earlier run by it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Question, Routine, Verdict};
use crate::a2a::Json;
use crate::conversation::{ContextId, Kind, State, TurnId, TurnIndex};
use crate::store;
use crate::workspace::Workspace;

/// The annotation of a run's context, and of each turn that was judged in it.
const KEY: &str = "routine";
/// How many runs are searched for the latest answer to a question that has been failing.
const MAX_RUNS: usize = 10;

/// The run to compare with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Against {
    Last,
    Context(ContextId),
}

impl From<&str> for Against {
    fn from(typed: &str) -> Self {
        if typed.eq_ignore_ascii_case("last") {
            Self::Last
        } else {
            Self::Context(typed.into())
        }
    }
}

#[derive(Serialize, Deserialize)]
struct RunMark {
    path: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct TurnMark {
    name: String,
    agent: String,
    state: State,
}

/// The answers of earlier runs, the newest run first.
#[derive(Default)]
pub(super) struct History {
    judged: Vec<(TurnId, TurnMark)>,
    /// The questions of a context that was no run, which are known by their words.
    asked: Vec<(TurnId, String)>,
}

impl History {
    pub async fn read(
        workspace: &Workspace,
        routine: &Routine,
        against: &Against,
    ) -> store::Result<Self> {
        let contexts = match against {
            Against::Context(id) => vec![workspace.context(id).await?.context_id()],
            Against::Last => {
                let runs = workspace
                    .reader
                    .read(|store| store.annotated_contexts(KEY))
                    .await?;
                let is_ours = |mark: &Json| {
                    mark.read()
                        .is_some_and(|mark: RunMark| mark.path == routine.path)
                };
                runs.into_iter()
                    .filter(|(_, mark)| is_ours(mark))
                    .map(|(id, _)| id)
                    .take(MAX_RUNS)
                    .collect()
            }
        };
        let mut history = Self::default();
        for context in contexts {
            let id = context.clone();
            let marks = workspace
                .reader
                .read(move |store| store.annotations_in(&id, 0..usize::MAX, KEY))
                .await?;
            if marks.is_empty() {
                let turns = workspace
                    .saved_turns(&context, 0..usize::MAX)
                    .await?
                    .into_iter();
                let questions = turns.map(|saved| saved.log.question).enumerate();
                let asked = questions.filter(|(_, question)| question.kind == Kind::Ask);
                history.asked.extend(
                    asked.map(|(index, question)| (context.turn(TurnIndex(index)), question.text)),
                );
            }
            let marks = marks
                .into_iter()
                .filter_map(|mark| Some((mark.turn, mark.value.read()?)));
            history
                .judged
                .extend(marks.filter(|(_, mark): &(_, TurnMark)| mark.state == State::Completed));
        }
        Ok(history)
    }

    /// The latest answer to a question: this agent's if it has given one, and else any agent's.
    pub fn answer_to(&self, question: &Question, agent: &str) -> Option<&TurnId> {
        let mut named = self
            .judged
            .iter()
            .filter(|(_, mark)| mark.name == question.name);
        let judged = named
            .clone()
            .find(|(_, mark)| mark.agent == agent)
            .or_else(|| named.next());
        let asked = || {
            self.asked
                .iter()
                .rfind(|(_, text)| Some(text) == question.asks.last())
        };
        judged
            .map(|(turn, _)| turn)
            .or_else(|| asked().map(|(turn, _)| turn))
    }
}

pub(super) async fn is_run(workspace: &Workspace, context: &ContextId) -> store::Result<bool> {
    let id = context.clone();
    let annotations = workspace
        .reader
        .read(move |store| store.context_annotations(&id));
    Ok(annotations.await?.contains_key(KEY))
}

/// Marks a turn as the answer that `verdict` is about, and its context as a run of `routine`.
pub(super) async fn mark(
    workspace: &Workspace,
    routine: &Path,
    turn: TurnId,
    verdict: &Verdict,
) -> anyhow::Result<()> {
    let of_run = Json::of(&RunMark {
        path: routine.to_owned(),
    })?;
    let of_turn = Json::of(&TurnMark {
        name: verdict.name.clone(),
        agent: verdict.agent.clone(),
        state: verdict.state,
    })?;
    let marked = workspace.writer.run(move |store| {
        store.annotate_context(&turn.context, KEY, Some(&of_run))?;
        store.annotate_turn(&turn, KEY, Some(&of_turn))
    });
    Ok(marked.await?)
}
