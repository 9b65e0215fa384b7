//! Putting a turn together from the pieces of its outputs, so that each thing shows once.

use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;

use super::amendment::Amended;
use super::calls::Calls;
use super::piece::Piece;
use super::repeats::{DraftRole, Repeats};
use super::results::{Blocks, Progress, RECENT};
use super::{Block, Passage, Step, Turn, sources};
use crate::conversation::{Entry, Failure, Fault, Fold, Origin, Output, State};
use crate::text::Rope;

pub(super) fn turn(
    fold: &Fold,
    readings: &[&[Piece]],
    amended: &mut Amended,
    elapsed: Duration,
) -> Turn {
    let state = fold.state();
    let repeats = Repeats::new(fold, readings);
    let mut answer = Answer::default();
    if state.is_running() {
        answer.blocks.progress = Progress::Arriving;
    } else if state != State::Completed && !state.is_waiting() {
        answer.blocks.progress = Progress::BrokenOff;
    }
    let mut failure = fold.failure().cloned();
    for (index, (entry, pieces)) in fold.entries().zip(readings).enumerate() {
        let output = entry.output;
        match &output.origin {
            Origin::Status(state) if state.is_unsuccessful() => {
                if failure.is_none() {
                    failure = stated_failure(output);
                }
            }
            _ if entry.is_draft => match repeats.role_of_draft(index) {
                DraftRole::Answer => {
                    answer.check_beginning(entry);
                    answer.add(pieces, entry);
                }
                DraftRole::Step => answer.add_words(sources::read_as_step(entry), entry),
                DraftRole::Replaced => {}
            },
            _ if repeats.is_echo(output) => {}
            _ => answer.add(pieces, entry),
        }
    }

    // Some agents never send an artifact, and what they last said while working is their answer.
    let is_unanswered =
        answer.blocks.is_empty() || (!repeats.has_artifacts() && !answer.blocks.has_prose());
    if state == State::Completed && is_unanswered {
        answer.promote_last_words();
    }
    if answer.may_lack_beginning && !state.is_running() {
        answer.add_note(
            "The agent sent no final text. This was put together from its messages, and may \
             go on from the step before it.",
        );
    }
    if failure.is_none() && state.is_unsuccessful() {
        let message = format!("The task ended as {state}, and the agent gave no reason.");
        failure = Some(Failure::new(Fault::Other, message, ""));
    }
    answer
        .blocks
        .loose_sql
        .extend(answer.calls.unanswered_queries());
    Turn {
        question: fold.question().clone(),
        state,
        elapsed,
        failure,
        thread: fold.thread(),
        is_resumable: fold.is_resumable(),
        steps: answer.steps,
        blocks: answer.blocks.finish(amended),
        follow_ups: answer.follow_ups,
    }
}

fn stated_failure(output: &Output) -> Option<Failure> {
    let message = output.text();
    (!message.trim().is_empty()).then(|| Failure::new(Fault::Other, message, ""))
}

#[derive(Default)]
struct Answer<'a> {
    steps: Vec<Arc<Step>>,
    blocks: Blocks,
    follow_ups: Vec<String>,
    calls: Calls,
    /// The last step that could be the answer instead: its index, and the message that it is from.
    last_words: Option<(usize, Entry<'a>)>,
    may_lack_beginning: bool,
}

impl<'a> Answer<'a> {
    fn add(&mut self, pieces: &[Piece], entry: Entry<'a>) {
        for piece in pieces {
            match piece {
                Piece::Step(step) => self.add_words(step.clone(), entry),
                Piece::Aside(step) => {
                    if !self.steps.iter().rev().take(RECENT).contains(step) {
                        self.steps.push(step.clone());
                    }
                }
                Piece::FollowUp(question) => {
                    if !self.follow_ups.iter().take(RECENT).contains(question) {
                        self.follow_ups.push(question.clone());
                    }
                }
                Piece::Call(call) => {
                    let pieces = self.calls.call(call);
                    self.add(&pieces, entry);
                }
                Piece::Response(response) => {
                    let pieces = self.calls.response(response);
                    self.add(&pieces, entry);
                }
                other => self.blocks.add(other.clone(), &entry.output.origin),
            }
        }
    }

    fn add_words(&mut self, step: Arc<Step>, entry: Entry<'a>) {
        self.last_words = Some((self.steps.len(), entry));
        self.steps.push(step);
    }

    /// Notes whether a message that is taken for the answer could be the rest of the last step, as
    /// "25 million" could be of "Revenue was 1".
    fn check_beginning(&mut self, entry: Entry<'_>) {
        let Some(step) = self.steps.last() else {
            return;
        };
        let said = if step.body.is_blank() {
            &step.title
        } else {
            step.body.end()
        };
        let start = entry.output.texts().next().map_or("", Rope::head);
        let cuts_number = start.starts_with(|c: char| c.is_ascii_digit())
            && said
                .trim_end_matches([',', '.'])
                .ends_with(|c: char| c.is_ascii_digit());
        let cuts_sentence = start.starts_with(char::is_lowercase)
            && said.contains(' ')
            && said.ends_with(char::is_alphanumeric);
        self.may_lack_beginning |= cuts_number || cuts_sentence;
    }

    fn add_note(&mut self, note: &str) {
        let prose = Block::Prose(Passage::split(&format!("> {note}")).into());
        self.blocks.add(Piece::Block(prose), &Origin::Message);
    }

    /// Makes prose of the message that was taken for the last step.
    fn promote_last_words(&mut self) {
        if let Some((index, entry)) = self.last_words {
            self.steps.remove(index);
            self.check_beginning(entry);
            self.add(&sources::read_as_prose(entry), entry);
        }
    }
}
