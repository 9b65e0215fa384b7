//! One key with its modifiers: as it is reported, as the settings spell it, and as it is shown.

use std::fmt;
use std::str::FromStr;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use itertools::Itertools;

const NAMED: [(&str, KeyCode); 15] = [
    ("Enter", KeyCode::Enter),
    ("Tab", KeyCode::Tab),
    ("Esc", KeyCode::Esc),
    ("Space", KeyCode::Char(' ')),
    ("Backspace", KeyCode::Backspace),
    ("Delete", KeyCode::Delete),
    ("Insert", KeyCode::Insert),
    ("Home", KeyCode::Home),
    ("End", KeyCode::End),
    ("PageUp", KeyCode::PageUp),
    ("PageDown", KeyCode::PageDown),
    ("Up", KeyCode::Up),
    ("Down", KeyCode::Down),
    ("Left", KeyCode::Left),
    ("Right", KeyCode::Right),
];
const MODIFIERS: [(&str, KeyModifiers); 3] = [
    ("Ctrl", KeyModifiers::CONTROL),
    ("Alt", KeyModifiers::ALT),
    ("Shift", KeyModifiers::SHIFT),
];
/// AltGr arrives as Ctrl and Alt together, and types a character.
const ALT_GR: KeyModifiers = KeyModifiers::CONTROL.union(KeyModifiers::ALT);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    pub code: KeyCode,
    pub modifiers: KeyModifiers,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum KeyError {
    #[error("{0:?} is not ctrl, alt or shift")]
    UnknownModifier(String),
    #[error("Ctrl+Alt is how AltGr types characters")]
    AltGr,
    #[error("{0:?} is not a key")]
    UnknownKey(String),
}

impl Key {
    pub(super) const fn new(code: KeyCode, modifiers: KeyModifiers) -> Self {
        Self { code, modifiers }
    }

    /// Reads a key as `config.toml` spells it, such as `ctrl+p`.
    pub(super) fn parse(text: &str) -> Result<Self, KeyError> {
        let mut name = text.trim();
        let mut modifiers = KeyModifiers::NONE;
        // A plus sign at the end is the key itself.
        while let Some((prefix, rest)) = name.split_once('+')
            && !rest.is_empty()
        {
            modifiers |= look_up(&MODIFIERS, prefix.trim())
                .ok_or_else(|| KeyError::UnknownModifier(prefix.to_owned()))?;
            name = rest.trim();
        }
        if modifiers.contains(ALT_GR) {
            return Err(KeyError::AltGr);
        }
        let code = look_up(&NAMED, name)
            .or_else(|| function_key(name))
            .or_else(|| character_key(name, modifiers))
            .ok_or_else(|| KeyError::UnknownKey(text.to_owned()))?;
        Ok(KeyEvent::new(code, modifiers).into())
    }

    /// The character that this key types, if it is no shortcut.
    pub fn typed(self) -> Option<char> {
        if self.modifiers.is_empty() {
            self.code.as_char()
        } else {
            None
        }
    }
}

fn look_up<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    let (_, value) = table
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name))?;
    Some(*value)
}

fn function_key(name: &str) -> Option<KeyCode> {
    let number = name.strip_prefix(['f', 'F'])?.parse().ok()?;
    (1..=24).contains(&number).then_some(KeyCode::F(number))
}

fn character_key(name: &str, modifiers: KeyModifiers) -> Option<KeyCode> {
    let written = name.chars().exactly_one().ok()?;
    let character = if modifiers.is_empty() {
        written
    } else if modifiers.contains(KeyModifiers::SHIFT) {
        written.to_ascii_uppercase()
    } else {
        written.to_ascii_lowercase()
    };
    Some(KeyCode::Char(character))
}

impl From<KeyEvent> for Key {
    fn from(event: KeyEvent) -> Self {
        let code = event.code;
        let modifiers = event.modifiers & (ALT_GR | KeyModifiers::SHIFT);
        match code {
            KeyCode::BackTab => Self::new(KeyCode::Tab, modifiers | KeyModifiers::SHIFT),
            KeyCode::Char(_) if modifiers.contains(ALT_GR) => Self::new(code, KeyModifiers::NONE),
            // The character says already whether Shift was held.
            KeyCode::Char(_) => Self::new(code, modifiers - KeyModifiers::SHIFT),
            _ => Self::new(code, modifiers),
        }
    }
}

impl FromStr for Key {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        Ok(Self::parse(text)?)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, modifier) in MODIFIERS {
            if self.modifiers.contains(modifier) {
                write!(formatter, "{name}+")?;
            }
        }
        if let Some((name, _)) = NAMED.iter().find(|(_, code)| *code == self.code) {
            return formatter.write_str(name);
        }
        match self.code {
            KeyCode::Char(letter) if !self.modifiers.is_empty() => {
                write!(formatter, "{}", letter.to_ascii_uppercase())
            }
            code => write!(formatter, "{code}"),
        }
    }
}
