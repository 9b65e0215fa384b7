//! What the reading of one spec shares: its parameters, its notes, and what it may still spend.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use super::params::Params;
use super::{Result, Unsupported};
use crate::text;

/// All that one spec may allocate for its rows, whether or not it is freed on the way.
const MAX_BYTES: usize = 400 << 20;
/// Operations of expressions and aggregates. Counting them bounds the time alike on every machine.
const MAX_STEPS: usize = 100_000_000;
const MAX_NOTES: usize = 20;

#[derive(Default)]
pub(super) struct Context {
    pub params: Params,
    /// A quantitative axis includes zero unless its own scale says otherwise.
    pub usually_has_zero: bool,
    notes: RefCell<Vec<String>>,
    /// The fields that a test or an expression has taken for text.
    used_as_text: RefCell<HashSet<String>>,
    bytes: Cell<usize>,
    steps: Cell<usize>,
}

impl Context {
    /// Tells the user of a way in which the picture is not quite the spec's.
    pub fn note(&self, note: impl AsRef<str>) {
        let mut notes = self.notes.borrow_mut();
        let note = if notes.len() < MAX_NOTES {
            text::clip(note.as_ref(), 300)
        } else {
            "More of the spec is not applied.".into()
        };
        if !notes.contains(&note) {
            notes.push(note);
        }
    }

    pub fn note_ignored(&self, place: &str, property: &str) {
        let property = text::clip(property, 60);
        self.note(format!("“{property}” in {place} is not applied."));
    }

    pub fn use_as_text(&self, field: &str) {
        self.used_as_text.borrow_mut().insert(field.into());
    }

    /// Vega-Lite parses a field that is drawn as time before any test, and then it is no text any more.
    pub fn note_if_used_as_text(&self, field: &str) {
        if self.used_as_text.borrow().contains(field) {
            self.note(format!("The field {field} is used both as text and as a date, which Vega-Lite does not allow."));
        }
    }

    pub fn take_notes(&self) -> Vec<String> {
        self.notes.take()
    }

    /// Call this before allocating.
    pub fn spend_bytes(&self, bytes: usize) -> Result<()> {
        self.bytes.set(self.bytes.get().saturating_add(bytes));
        if self.bytes.get() > MAX_BYTES {
            return Err(Unsupported::TooMuchData);
        }
        Ok(())
    }

    pub fn spend_steps(&self, steps: usize) -> Result<()> {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() > MAX_STEPS {
            return Err(Unsupported::TooMuchWork);
        }
        Ok(())
    }
}
