//! What some agents mean by the way that they complete a task, beyond what its state says.

use super::{Failure, Fault};
use crate::a2a::{Content, Json, Message, Role, Task, TaskState};

const FINISH_REASON_EXTENSION: &str =
    "https://geminidataanalytics.googleapis.com/a2a/extensions/finishreason/v1";

/// What LangGraph's server puts in the status of every completed task that is fetched.
const STOCK_COMPLETION: &str = "Task completed successfully";

/// Whether the metadata of an event says that the agent's time ran out. Google's data engineering
/// agent then completes the task all the same.
pub(super) fn is_out_of_time(metadata: &Json) -> bool {
    // Few events have a reason, and looking for this one is much cheaper than parsing.
    if !metadata.text().contains("DEADLINE_EXCEEDED") {
        return false;
    }
    let reason = &metadata.value()[FINISH_REASON_EXTENSION];
    reason.get("finishReason").unwrap_or(reason) == "DEADLINE_EXCEEDED"
}

pub(super) fn unfinished_work() -> Failure {
    Failure::new(
        Fault::Cut,
        "The agent ran out of time before it had finished.",
        "It keeps what it has done. Ask it to continue in this context, and it goes on from there.",
    )
}

/// Puts the answer in the status of a task that has it only in its history.
///
/// Only the stock words are replaced, since another agent's status is its answer, and its history
/// only its progress.
pub(super) fn restore_answer(task: &mut Task) {
    let status = &mut task.status;
    if status.state != TaskState::Completed || !status.message.as_ref().is_some_and(is_stock) {
        return;
    }
    let this_turn = task
        .history
        .iter()
        .rev()
        .take_while(|message| message.role == Role::Agent);
    let mut spoken = this_turn.filter(|message| has_text(message) && !is_stock(message));
    if !task.artifacts.is_empty() {
        status.message = None;
    } else if let Some(answer) = spoken.next() {
        status.message = Some(answer.clone());
    }
}

fn is_stock(message: &Message) -> bool {
    let [part] = &message.parts[..] else {
        return false;
    };
    part.content == Content::Text(STOCK_COMPLETION.into())
}

fn has_text(message: &Message) -> bool {
    message
        .parts
        .iter()
        .any(|part| matches!(&part.content, Content::Text(text) if !text.is_blank()))
}
