//! Putting the tokens that arrive as messages together, into one output for each draft.
//!
//! This is done as the turn is folded, so that a token costs its bytes and not a whole output.

use std::collections::HashMap;

use super::outputs::{Label, Origin, Output, Outputs, message_key};
use super::parts::bare_text;
use super::tokens::{self, Joint, Style};
use crate::a2a::{Content, Message};
use crate::text::Rope;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arrival {
    Live,
    /// In the task as a whole, which repeats the messages that have come live.
    InSnapshot,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Drafts {
    open: Option<OpenDraft>,
    /// By [`message_key`], how many bytes of each message have gone into a draft.
    taken: HashMap<String, usize>,
}

/// The draft that the next token may join.
#[derive(Clone, Debug)]
struct OpenDraft {
    /// Its place among the outputs.
    index: usize,
    style: Style,
    has_long_tokens: bool,
    /// The key of its tokens, if they all have the same.
    shared_key: Option<String>,
}

impl Outputs {
    /// Adds a message to a draft if it is a token, and says whether it was.
    pub fn add_token(
        &mut self,
        message: &Message,
        origin: &Origin,
        arrival: Arrival,
        revision: usize,
    ) -> bool {
        let Some(text) = bare_text(&message.parts) else {
            return false;
        };
        let key = message_key(message);
        let has_id = !message.message_id.is_empty();
        let open = self.drafts.open.as_ref();
        let shares_key = open.is_some_and(|open| open.shared_key.as_ref() == Some(&key));
        if let Some(&taken) = self.drafts.taken.get(&key) {
            let is_all_so_far = text.byte_len() >= taken && self.has_ending_of_draft(text, taken);
            if shares_key && (arrival == Arrival::InSnapshot || is_all_so_far) {
                self.add_rest(key, text, taken, revision);
                return true;
            }
            if !shares_key && (has_id || arrival == Arrival::InSnapshot) {
                return true;
            }
        } else if arrival == Arrival::InSnapshot && self.has_message(&key) {
            return false;
        }

        let is_token = self.continue_draft(text, shares_key, revision)
            || self.begin_draft(&key, text, origin, revision);
        if is_token {
            let open = self.drafts.open.as_ref();
            let is_cumulative = open.is_some_and(|open| open.style == Style::Cumulative);
            let taken = self.drafts.taken.entry(key).or_default();
            if is_cumulative {
                *taken = 0;
            }
            *taken += text.byte_len();
        }
        is_token
    }

    fn text_at(&self, index: usize) -> Option<&Rope> {
        let output = self.list.get(index)?;
        let is_passing = output.origin.is_progress() || output.origin == Origin::Message;
        bare_text(&output.parts).filter(|_| is_passing)
    }

    fn text_mut(&mut self, index: usize, revision: usize) -> Option<&mut Rope> {
        let output = self.list.get_mut(index)?;
        output.revision = revision;
        match &mut output.parts.first_mut()?.content {
            Content::Text(text) => Some(text),
            Content::Data(_) | Content::File(_) => None,
        }
    }

    /// Whether the first `length` bytes of `text` end as the open draft does.
    fn has_ending_of_draft(&self, text: &Rope, length: usize) -> bool {
        let draft = self
            .drafts
            .open
            .as_ref()
            .and_then(|open| self.text_at(open.index));
        draft.is_some_and(|draft| {
            let whole = text.to_string();
            tokens::is_phrase(draft.head())
                && whole
                    .get(..length)
                    .is_some_and(|start| start.ends_with(draft.end()))
        })
    }

    /// Takes the whole of a message whose first `taken` bytes have come as tokens.
    fn add_rest(&mut self, key: String, whole: &Rope, taken: usize, revision: usize) {
        let whole = whole.to_string();
        if let Some(rest) = whole.get(taken..).filter(|rest| !rest.is_empty())
            && let Some(index) = self.drafts.open.as_ref().map(|open| open.index)
            && let Some(draft) = self.text_mut(index, revision)
        {
            draft.push(rest);
            self.drafts.taken.insert(key, whole.len());
        }
    }

    fn continue_draft(&mut self, text: &Rope, shares_key: bool, revision: usize) -> bool {
        let Some(open) = self.drafts.open.clone() else {
            return false;
        };
        let Some(draft) = self.text_at(open.index) else {
            return false;
        };
        let has_long_tokens = open.has_long_tokens || shares_key;
        let joint = if self.has_only_progress_after(open.index) {
            tokens::joint(draft, open.style, has_long_tokens, text)
        } else {
            // After a tool's call, the model begins a new response.
            Joint::BeginsAnew
        };
        match joint {
            Joint::BeginsAnew if shares_key => self.push_draft(open, text, revision),
            // Only the next text can tell the first token of a response from a word of progress.
            Joint::BeginsAnew | Joint::Apart => return false,
            Joint::Appends | Joint::Replaces => {
                match self.text_mut(open.index, revision) {
                    Some(draft) if joint == Joint::Appends => draft.append(text),
                    Some(draft) => draft.clone_from(text),
                    None => return false,
                }
                self.drafts.open = Some(OpenDraft {
                    has_long_tokens: open.has_long_tokens || tokens::is_phrase(text.head()),
                    ..open
                });
            }
        }
        true
    }

    /// Whether all that has come since the output at `index` is messages of several words.
    fn has_only_progress_after(&self, index: usize) -> bool {
        let mut newest_first = (index + 1..self.list.len()).rev();
        newest_first.all(|later| {
            self.text_at(later)
                .is_some_and(|text| tokens::is_phrase(text.head()))
        })
    }

    /// Opens a draft whose tokens come as those of the one `before` did.
    fn push_draft(&mut self, before: OpenDraft, text: &Rope, revision: usize) {
        let index = self.list.len();
        self.list.push(Output {
            origin: self.list[before.index].origin.clone(),
            parts: vec![Content::Text(text.clone()).into()],
            revision,
        });
        self.labels.push(Label {
            id: format!("draft {index}"),
            metadata: None,
            is_draft: true,
        });
        self.add_output_weight();
        self.drafts.open = Some(OpenDraft { index, ..before });
    }

    /// Makes a draft of the last output, if `text` shows that it was a token.
    fn begin_draft(&mut self, key: &str, text: &Rope, origin: &Origin, revision: usize) -> bool {
        let Some(index) = self.list.len().checked_sub(1) else {
            return false;
        };
        let Some(first) = self.lone_text(index, origin).cloned() else {
            return false;
        };
        let shares_key = self.labels[index].id == key && first != *text;
        let style = match tokens::first_joint(&first, text) {
            Joint::Replaces => Style::Cumulative,
            Joint::Appends => Style::Increments,
            _ if shares_key && *origin == Origin::Message => Style::Increments,
            _ => return false,
        };
        let has_long_tokens = tokens::is_phrase(first.head()) || tokens::is_phrase(text.head());
        let mut draft = text.clone();
        self.take_last();
        if style == Style::Increments {
            draft = first;
            draft.append(text);
            while let Some(before) = self.list.len().checked_sub(2)
                && let Some(earlier) = self.lone_text(before, origin)
                && tokens::is_missed_start(earlier, &draft)
            {
                let later = std::mem::replace(&mut draft, earlier.clone());
                draft.append(&later);
                self.list.pop();
                self.labels.pop();
                self.take_last();
            }
        }

        let index = self.list.len() - 1;
        if let Some(text) = self.text_mut(index, revision) {
            *text = draft;
        }
        self.labels[index].is_draft = true;
        self.drafts.open = Some(OpenDraft {
            index,
            style,
            has_long_tokens,
            shared_key: shares_key.then(|| key.to_owned()),
        });
        true
    }

    /// The text of a message that came as `origin` did, and is in no draft yet.
    fn lone_text(&self, index: usize, origin: &Origin) -> Option<&Rope> {
        let is_lone = !self.labels[index].is_draft && self.list[index].origin == *origin;
        self.text_at(index).filter(|_| is_lone)
    }

    /// Records that the last output's message is part of a draft.
    fn take_last(&mut self) {
        let last = self.list.len() - 1;
        let length = self.text_at(last).map_or(0, Rope::byte_len);
        *self
            .drafts
            .taken
            .entry(self.labels[last].id.clone())
            .or_default() += length;
        self.unlist_last();
    }
}
