//! Telling a paste from typing, on terminals that deliver a paste as plain keys.

use std::time::{Duration, Instant};

use crossterm::event::{KeyCode, KeyModifiers};

use super::keys::Key;

/// Nobody types this fast.
const GAP: Duration = Duration::from_millis(8);
/// How long a suspicious Enter waits for more of the paste.
const HOLD: Duration = Duration::from_millis(25);

/// An Enter in the middle of a burst of keys is a line break. One that ends a single line, as a script's does, sends.
#[derive(Debug, Default)]
pub struct Burst {
    last_key: Option<Instant>,
    held_until: Option<Instant>,
    has_lines: bool,
    after_return: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stroke {
    Key(Key),
    Text(char),
}

const ENTER: Key = Key {
    code: KeyCode::Enter,
    modifiers: KeyModifiers::NONE,
};
const TAB: Key = Key {
    code: KeyCode::Tab,
    modifiers: KeyModifiers::NONE,
};
const LINE_FEED: Key = Key {
    code: KeyCode::Char('j'),
    modifiers: KeyModifiers::CONTROL,
};

impl Burst {
    pub fn feed(&mut self, key: Key, at: Instant) -> Vec<Stroke> {
        let is_text = key.typed().is_some() || [ENTER, LINE_FEED, TAB].contains(&key);
        let was_held = self.held_until.take();
        let continues = is_text
            && was_held.map_or_else(
                || self.last_key.is_some_and(|last| at - last < GAP),
                |until| at < until,
            );
        let after_return = std::mem::replace(&mut self.after_return, key == ENTER);
        let mut strokes = Vec::from_iter(was_held.map(|_| {
            if continues {
                Stroke::Text('\n')
            } else {
                Stroke::Key(ENTER)
            }
        }));
        self.has_lines = continues && (self.has_lines || was_held.is_some());
        self.last_key = (is_text && (continues || key.typed().is_some())).then_some(at);
        match key {
            LINE_FEED if continues && after_return => {}
            ENTER if self.has_lines => strokes.push(Stroke::Text('\n')),
            TAB if self.has_lines => strokes.push(Stroke::Text('\t')),
            ENTER if continues => self.held_until = Some(at + HOLD),
            _ => strokes.push(Stroke::Key(key)),
        }
        strokes
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.held_until
    }

    /// The held Enter, if nothing has followed it in time.
    pub fn expire(&mut self, now: Instant) -> Option<Key> {
        self.held_until
            .take_if(|until| now >= *until)
            .map(|_| ENTER)
    }
}
