//! Finding the texts that an agent sends more than once: as tokens, as a message and as an artifact.

use super::Block;
use super::piece::Piece;
use super::results::RECENT;
use crate::conversation::{Entry, Fold, Origin, Output, State};
use crate::text::Rope;

/// Two texts that begin with this many equal characters are taken for the same.
const COMPARED_LENGTH: usize = 120;

/// What becomes of a draft, which is text that came as tokens.
pub(super) enum DraftRole {
    /// Nothing has taken its place, so it is the answer so far.
    Answer,
    /// The agent went on to do or to say something else.
    Step,
    /// Its text has come again, whole.
    Replaced,
}

pub(super) struct Repeats<'a> {
    state: State,
    entries: Vec<Entry<'a>>,
    readings: &'a [&'a [Piece]],
    /// The latest of them.
    artifacts: Vec<&'a Output>,
}

impl<'a> Repeats<'a> {
    pub fn new(fold: &'a Fold, readings: &'a [&'a [Piece]]) -> Self {
        let newest_first = fold.outputs().iter().rev();
        Self {
            state: fold.state(),
            entries: fold.entries().collect(),
            readings,
            artifacts: newest_first
                .filter(|output| output.is_artifact())
                .take(RECENT)
                .collect(),
        }
    }

    pub fn has_artifacts(&self) -> bool {
        !self.artifacts.is_empty()
    }

    /// Whether `output` is a status that has only text, and says just what an artifact does.
    pub fn is_echo(&self, output: &Output) -> bool {
        let is_text =
            output.texts().count() == output.parts.len() && !output.texts().all(Rope::is_blank);
        matches!(output.origin, Origin::Status(state) if !state.is_waiting())
            && is_text
            && self
                .artifacts
                .iter()
                .any(|artifact| artifact.texts().eq(output.texts()))
    }

    pub fn role_of_draft(&self, index: usize) -> DraftRole {
        let draft = self.entries[index].output;
        let later = index + 1..self.entries.len();
        let later_messages = later
            .clone()
            .take(RECENT)
            .chain(later.clone().rev().take(RECENT));
        let finished = later_messages.filter(|&at| !self.entries[at].is_draft);
        let mut others = finished
            .map(|at| self.entries[at].output)
            .chain(self.artifacts.iter().copied());
        if let Some(whole) = others.find(|other| repeats(other, draft)) {
            // A message that repeats the draft while the task works is only a step, and until the
            // task ends the draft must stay in sight.
            let is_kept = whole.origin.is_progress() && self.state != State::Completed;
            if !is_kept || self.is_overtaken(index) {
                return DraftRole::Replaced;
            }
        }
        let has_other_answer = self.state == State::Completed
            && (0..index)
                .any(|at| self.entries[at].output.is_artifact() && has_prose(self.readings[at]));
        if has_other_answer || self.is_overtaken(index) {
            DraftRole::Step
        } else {
            DraftRole::Answer
        }
    }

    /// Whether the agent has since called a tool, or begun to say something else.
    fn is_overtaken(&self, index: usize) -> bool {
        let uses_tool = |piece: &Piece| matches!(piece, Piece::Call(_) | Piece::Response(_));
        let length = |output: &Output| output.texts().map(Rope::byte_len).sum::<usize>();
        (index + 1..self.entries.len()).any(|at| {
            let output = self.entries[at].output;
            match output.origin {
                Origin::Status(state) if state.is_unsuccessful() => false,
                // A few closing words, such as "Done", are not the answer.
                Origin::Status(State::Completed)
                    if length(output) < length(self.entries[index].output) =>
                {
                    false
                }
                _ => has_prose(self.readings[at]) || self.readings[at].iter().any(uses_tool),
            }
        })
    }
}

fn has_prose(pieces: &[Piece]) -> bool {
    pieces
        .iter()
        .any(|piece| matches!(piece, Piece::Block(Block::Prose(_))))
}

/// Whether some text of `output` begins as `draft` does, or is what the draft went on to say after
/// some opening words.
fn repeats(output: &Output, draft: &Output) -> bool {
    let without_spaces = |text: &Rope| -> String { text.head().split_whitespace().collect() };
    let start = |text: &str| -> String { text.chars().take(COMPARED_LENGTH).collect() };
    let Some(draft) = draft.texts().next().map(without_spaces) else {
        return false;
    };
    output.texts().map(without_spaces).any(|text| {
        let is_its_ending = text.len() * 2 > draft.len() && draft.contains(&start(&text));
        text.contains(&start(&draft)) || is_its_ending
    })
}
