//! Telling a paste from typing, on terminals that deliver a paste as plain keys.

use std::time::{Duration, Instant};

use crossterm::event::{KeyCode, KeyModifiers};

use crate::app::key::Key;

/// Nobody types this fast.
const GAP: Duration = Duration::from_millis(8);
/// How long a suspicious Enter waits for more of the paste.
const HOLD: Duration = Duration::from_millis(25);

const ENTER: Key = Key::new(KeyCode::Enter, KeyModifiers::NONE);
const TAB: Key = Key::new(KeyCode::Tab, KeyModifiers::NONE);
const LINE_FEED: Key = Key::new(KeyCode::Char('j'), KeyModifiers::CONTROL);

/// An Enter in the middle of a burst of keys is a line break. One that ends a single line, as a
/// script's does, sends.
#[derive(Debug, Default)]
pub struct Burst {
    /// When the latest key came, if a burst could go on from it.
    last_key: Option<Instant>,
    /// An Enter is being held back until then.
    held_until: Option<Instant>,
    has_lines: bool,
    follows_enter: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stroke {
    Key(Key),
    Text(char),
}

impl Burst {
    /// What a key comes to, together with the Enter that was held before it, if any.
    pub fn feed(&mut self, key: Key, at: Instant) -> Vec<Stroke> {
        let continues = self.is_continued_by(key, at);
        let mut strokes = Vec::new();
        if self.held_until.take().is_some() {
            self.has_lines = true;
            strokes.push(if continues {
                Stroke::Text('\n')
            } else {
                Stroke::Key(ENTER)
            });
        }
        if !continues {
            self.has_lines = false;
        }
        match key {
            // The second half of a Windows line ending.
            LINE_FEED if continues && self.follows_enter => {}
            ENTER if self.has_lines => strokes.push(Stroke::Text('\n')),
            TAB if self.has_lines => strokes.push(Stroke::Text('\t')),
            ENTER if continues => self.held_until = Some(at + HOLD),
            _ => strokes.push(Stroke::Key(key)),
        }
        self.follows_enter = key == ENTER;
        self.last_key = (continues || key.typed().is_some()).then_some(at);
        strokes
    }

    fn is_continued_by(&self, key: Key, at: Instant) -> bool {
        let is_text = key.typed().is_some() || [ENTER, LINE_FEED, TAB].contains(&key);
        let is_in_time = match (self.held_until, self.last_key) {
            (Some(held_until), _) => at < held_until,
            (None, Some(last_key)) => at - last_key < GAP,
            (None, None) => false,
        };
        is_text && is_in_time
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.held_until
    }

    /// The held Enter, if nothing has followed it in time.
    pub fn expire(&mut self, now: Instant) -> Option<Key> {
        self.held_until.take_if(|until| now >= *until)?;
        Some(ENTER)
    }
}
