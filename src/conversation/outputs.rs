//! The messages and artifacts of a turn, as appends, replacements and duplicates leave them.

use std::collections::HashMap;

use itertools::Itertools;

use super::State;
use super::drafts::Drafts;
use super::parts::{cells_weight, checksum, continues_text, same_parts};
use crate::a2a::{Artifact, Content, Json, Message, Part};
use crate::text::Rope;

/// About what a kept part costs in memory beyond its text, once it is read and laid out.
const PART_WEIGHT: usize = 2048;

/// A message or an artifact of the agent's, as it stands now.
#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    pub origin: Origin,
    pub parts: Vec<Part>,
    /// This changes whenever the parts do, so that a reader can keep its reading of the others.
    pub revision: usize,
}

impl Output {
    /// Its text parts, each on a line of its own.
    pub(crate) fn text(&self) -> String {
        self.texts().join("\n")
    }

    pub(crate) fn is_artifact(&self) -> bool {
        matches!(self.origin, Origin::Artifact { .. })
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = &Rope> {
        self.parts.iter().filter_map(|part| match &part.content {
            Content::Text(text) => Some(text),
            Content::Data(_) | Content::File(_) => None,
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// The message of a status in this state.
    Status(State),
    Message,
    Artifact {
        name: String,
        description: String,
    },
}

impl Origin {
    /// Whether the agent said this while it was still working.
    pub(crate) fn is_progress(&self) -> bool {
        matches!(self, Self::Status(state) if state.is_running())
    }
}

/// An output with what else is known of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry<'a> {
    pub output: &'a Output,
    /// The id of its artifact, or its [`message_key`].
    pub id: &'a str,
    /// That of its message, or of the status that it stands for.
    pub metadata: Option<&'a Json>,
    /// It is the answer so far, put together from tokens.
    pub is_draft: bool,
}

/// What an [`Entry`] has besides its output.
#[derive(Clone, Debug, Default)]
pub(super) struct Label {
    pub id: String,
    pub metadata: Option<Json>,
    pub is_draft: bool,
}

/// The key by which a message is known again. One with no id is known by its content, or else
/// every snapshot of the task would repeat it.
pub(super) fn message_key(message: &Message) -> String {
    if message.message_id.is_empty() {
        format!("message #{}", checksum(&message.parts))
    } else {
        format!("message {}", message.message_id)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Outputs {
    pub(super) list: Vec<Output>,
    /// One for each of `list`.
    pub(super) labels: Vec<Label>,
    /// Indexes into `list`, by [`message_key`] or artifact id.
    indexes: HashMap<String, usize>,
    pub(super) drafts: Drafts,
    weight: usize,
}

impl Outputs {
    pub fn as_slice(&self) -> &[Output] {
        &self.list
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let outputs = self.list.iter().zip(&self.labels);
        outputs.map(|(output, label)| Entry {
            output,
            id: &label.id,
            metadata: label.metadata.as_ref(),
            is_draft: label.is_draft,
        })
    }

    /// What reading the outputs will cost in memory, beyond their text.
    pub fn weight(&self) -> usize {
        self.weight
    }

    /// The key and the checksum of each output.
    pub fn checksums(&self) -> impl Iterator<Item = (String, u32)> {
        let indexes = self.indexes.iter();
        indexes.map(|(key, &index)| (key.clone(), checksum(&self.list[index].parts)))
    }

    /// Adds a message. If it is a repeat, the known one only takes on its origin.
    pub fn add_message(&mut self, message: Message, origin: Origin, revision: usize) {
        let key = message_key(&message);
        if let Some(&index) = self.indexes.get(&key)
            && same_parts(&self.list[index].parts, &message.parts)
        {
            if !origin.is_progress() {
                let known = &mut self.list[index];
                known.origin = origin;
                known.revision = revision;
            }
            return;
        }
        self.weight += PART_WEIGHT * message.parts.len().max(1) + cells_weight(&message.parts);
        self.labels.push(Label {
            id: key.clone(),
            metadata: message.metadata,
            is_draft: false,
        });
        self.indexes.insert(key, self.list.len());
        self.list.push(Output {
            origin,
            parts: message.parts,
            revision,
        });
    }

    /// Whether a message is known by this key, and is no part of a draft.
    pub fn has_message(&self, key: &str) -> bool {
        self.indexes.contains_key(key)
    }

    pub(super) fn add_output_weight(&mut self) {
        self.weight += PART_WEIGHT;
    }

    /// Takes the last output's key out of use, since its message has become part of a draft.
    pub(super) fn unlist_last(&mut self) {
        if let Some(label) = self.labels.last() {
            self.indexes.remove(&label.id);
        }
    }

    /// Adds an artifact, replaces the one with its id, or appends to that one.
    pub fn add_artifact(&mut self, artifact: Artifact, append: bool, revision: usize) {
        let index = self.artifact_index(artifact.artifact_id, append);
        let output = &mut self.list[index];
        output.revision = revision;
        if !artifact.name.is_empty() || !artifact.description.is_empty() {
            output.origin = Origin::Artifact {
                name: artifact.name,
                description: artifact.description,
            };
        }
        self.weight += cells_weight(&artifact.parts);
        if !append {
            self.weight = self.weight.saturating_sub(cells_weight(&output.parts));
            output.parts.clear();
        }
        for part in artifact.parts {
            let Some(last) = output.parts.last_mut() else {
                output.parts.push(part);
                continue;
            };
            if continues_text(last, &part)
                && let Content::Text(text) = &mut last.content
                && let Content::Text(chunk) = &part.content
            {
                text.append(chunk);
            } else {
                self.weight += PART_WEIGHT;
                output.parts.push(part);
            }
        }
    }

    /// The index of the artifact with this id, which is added if it is new. Artifacts that have no
    /// id never replace each other.
    fn artifact_index(&mut self, id: String, append: bool) -> usize {
        if (append || !id.is_empty())
            && let Some(&index) = self.indexes.get(&id)
        {
            return index;
        }
        let index = self.list.len();
        self.labels.push(Label {
            id: id.clone(),
            ..Label::default()
        });
        self.indexes.insert(id, index);
        self.list.push(Output {
            origin: Origin::Artifact {
                name: String::new(),
                description: String::new(),
            },
            parts: Vec::new(),
            revision: 0,
        });
        self.weight += PART_WEIGHT;
        index
    }
}
