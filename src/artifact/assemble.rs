//! Putting a turn together from the pieces of its outputs, so that each thing shows once.

use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;

use super::piece::Piece;
use super::results::{Blocks, RECENT};
use super::{Step, Turn, sources};
use crate::a2a::Content;
use crate::conversation::{Entry, Failure, Fault, Fold, Origin, Output, State};
use crate::text::Rope;

pub(super) fn turn<'a>(
    fold: &Fold,
    readings: impl Iterator<Item = &'a [Piece]>,
    elapsed: Duration,
) -> Turn {
    let state = fold.state();
    let artifacts: Vec<&Output> = fold
        .outputs()
        .iter()
        .rev()
        .filter(|output| matches!(output.origin, Origin::Artifact { .. }))
        .take(RECENT)
        .collect();
    let is_echo = |output: &Output| artifacts.iter().any(|artifact| same_text(artifact, output));

    let mut answer = Answer::default();
    let mut failure = fold.failure().cloned();
    let mut last_words = None;
    for (entry, pieces) in fold.entries().zip(readings) {
        let output = entry.output;
        match &output.origin {
            Origin::Artifact { .. } => answer.add(pieces, &output.origin),
            Origin::Status(state) if state.is_unsuccessful() => {
                if failure.is_none() {
                    failure = stated_failure(output);
                }
            }
            Origin::Status(state) if !state.is_waiting() && is_echo(output) => {}
            Origin::Status(_) | Origin::Message => {
                answer.add(pieces, &output.origin);
                if pieces.iter().any(|piece| matches!(piece, Piece::Step(_))) {
                    last_words = Some(entry);
                }
            }
        }
    }

    // Some agents never send an artifact, and what they last said while working is their answer.
    let is_unanswered =
        answer.blocks.is_empty() || (artifacts.is_empty() && !answer.blocks.has_prose());
    if state == State::Completed
        && is_unanswered
        && let Some(entry) = last_words
    {
        answer.promote(entry);
    }
    if failure.is_none() && state.is_unsuccessful() {
        let message = format!("The task ended as {state}, and the agent gave no reason.");
        failure = Some(Failure::new(Fault::Other, message, ""));
    }
    Turn {
        question: fold.question().clone(),
        state,
        elapsed,
        failure,
        thread: fold.thread(),
        is_resumable: fold.is_resumable(),
        steps: answer.steps,
        blocks: answer.blocks.finish(),
        follow_ups: answer.follow_ups,
    }
}

fn texts(output: &Output) -> impl Iterator<Item = &Rope> {
    output.parts.iter().filter_map(|part| match &part.content {
        Content::Text(text) => Some(text),
        Content::Data(_) | Content::File(_) => None,
    })
}

/// Whether `message` has only text, and says just what `artifact` does.
fn same_text(artifact: &Output, message: &Output) -> bool {
    let is_text =
        texts(message).count() == message.parts.len() && !texts(message).all(Rope::is_blank);
    is_text && texts(artifact).eq(texts(message))
}

fn stated_failure(output: &Output) -> Option<Failure> {
    let message = texts(output).join("\n");
    (!message.trim().is_empty()).then(|| Failure::new(Fault::Other, message, ""))
}

#[derive(Default)]
struct Answer {
    steps: Vec<Arc<Step>>,
    blocks: Blocks,
    follow_ups: Vec<String>,
}

impl Answer {
    fn add(&mut self, pieces: &[Piece], origin: &Origin) {
        for piece in pieces {
            match piece {
                Piece::Step(step) => self.steps.push(step.clone()),
                Piece::FollowUp(question) => {
                    if !self.follow_ups.iter().take(RECENT).contains(question) {
                        self.follow_ups.push(question.clone());
                    }
                }
                other => self.blocks.add(other.clone(), origin),
            }
        }
    }

    /// Makes prose of a message that was taken for the last step.
    fn promote(&mut self, entry: Entry<'_>) {
        self.steps.pop();
        self.add(&sources::read_as_prose(entry), &entry.output.origin);
    }
}
