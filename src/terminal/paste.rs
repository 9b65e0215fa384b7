//! Turning a long run of keys back into the paste that it was, where the terminal did not mark one.
//!
//! Key by key, a long paste would be slow, and outside the composer its letters would be commands.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use itertools::Itertools;

use crate::app::key::Key;

/// A script that drives askgrid sends fewer keys at once. The composer sorts out shorter pastes.
const MIN_PASTE_BYTES: usize = 256;

/// Events that have arrived with no pause between them.
#[derive(Default)]
pub struct Flood {
    events: Vec<Event>,
    /// What the latest keys typed, which is not in `events` yet.
    text: String,
}

impl Flood {
    pub fn push(&mut self, event: Event) {
        match event {
            Event::Key(key) if key.kind == KeyEventKind::Release => {}
            Event::Key(key) if let Some(character) = character_of(key) => self.text.push(character),
            other => {
                self.end_text();
                self.events.push(other);
            }
        }
    }

    pub fn is_in_paste(&self) -> bool {
        self.text.len() >= MIN_PASTE_BYTES
    }

    pub fn into_events(mut self) -> Vec<Event> {
        self.end_text();
        self.events
    }

    fn end_text(&mut self) {
        // A key that was held down while a connection stalled comes as a long run too.
        let is_paste = self.is_in_paste() && !self.text.chars().all_equal();
        let text = std::mem::take(&mut self.text);
        if !is_paste {
            self.events.extend(text.chars().map(key_of));
            return;
        }
        // One line and then Enter is how a script asks a question.
        match text.strip_suffix('\r') {
            Some(line) if !line.contains(['\r', '\n']) => {
                self.events.push(Event::Paste(line.to_owned()));
                self.events.push(key_of('\r'));
            }
            _ => self.events.push(Event::Paste(text)),
        }
    }
}

/// The character of a paste that a terminal would report as this key.
fn character_of(event: KeyEvent) -> Option<char> {
    let key = Key::from(event);
    match (key.code, key.modifiers) {
        (KeyCode::Enter, KeyModifiers::NONE) => Some('\r'),
        (KeyCode::Tab, KeyModifiers::NONE) => Some('\t'),
        (KeyCode::Char('j'), KeyModifiers::CONTROL) => Some('\n'),
        _ => key.typed(),
    }
}

fn key_of(character: char) -> Event {
    Event::Key(match character {
        '\r' => KeyCode::Enter.into(),
        '\t' => KeyCode::Tab.into(),
        '\n' => KeyEvent::new(KeyCode::Char('j'), KeyModifiers::CONTROL),
        other => KeyCode::Char(other).into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn events_of(typed: &str) -> Vec<Event> {
        let mut flood = Flood::default();
        for character in typed.chars() {
            flood.push(key_of(character));
        }
        flood.into_events()
    }

    #[test]
    fn a_long_run_of_lines_is_one_paste_with_its_last_line_break() {
        let text = "select\t1\r\n".repeat(100) + "from t\r";
        assert_eq!(events_of(&text), [Event::Paste(text)]);
    }

    #[test]
    fn a_long_line_that_ends_in_enter_is_sent() {
        let line = "word ".repeat(100);
        let events = events_of(&format!("{line}\r"));
        assert_eq!(events, [Event::Paste(line), key_of('\r')]);
    }

    #[test]
    fn a_short_run_and_a_held_key_stay_keys() {
        for typed in ["\tlsf> 1\r".to_owned(), "j".repeat(1000)] {
            let keys: Vec<_> = typed.chars().map(key_of).collect();
            assert_eq!(events_of(&typed), keys);
        }
    }
}
