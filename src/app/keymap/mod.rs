//! The keys in force: the built-in table, with the user's own keys in place of some.

pub mod scope;
mod table;

use itertools::Itertools;
use scope::Scope;

use super::action::Action;
use super::key::{Key, KeyError};
use crate::settings::Settings;

#[derive(Clone, Debug)]
pub(crate) struct Binding {
    pub action: Action,
    /// The action's name under `[keys]` in the settings.
    pub name: &'static str,
    pub scope: Scope,
    pub keys: Vec<Key>,
    pub help: &'static str,
    /// The word by which the footer offers the action, if it does.
    pub hint: Option<&'static str>,
    pub gives_way: bool,
}

impl Binding {
    /// Its keys as help lists them. A long run is shortened, as in `Alt+1…9`.
    pub fn keys_text(&self) -> String {
        match &self.keys[..] {
            [first, _, _, .., last] => format!("{first}…{}", last.code),
            keys => keys.iter().join(", "),
        }
    }

    /// Whether there is a place where both bindings work.
    fn overlaps(&self, other: &Self) -> bool {
        self.scope.is_within(other.scope) || other.scope.is_within(self.scope)
    }
}

/// A mistake under `[keys]` in the settings.
#[derive(Debug, thiserror::Error)]
#[error("line {line}")]
pub(crate) struct KeymapError {
    line: usize,
    source: BindingError,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum BindingError {
    #[error("there is no action `{0}`; `askgrid keys` lists them")]
    UnknownAction(String),
    #[error(transparent)]
    Key(#[from] KeyError),
    #[error("{0} is needed for typing")]
    NeededForTyping(Key),
    #[error("{0} is the key of both `{1}` and `{2}`")]
    Conflict(Key, &'static str, &'static str),
}

#[derive(Clone, Debug)]
pub(crate) struct Keymap {
    /// In the order of the table, so those of one scope are together.
    pub bindings: Vec<Binding>,
}

impl Default for Keymap {
    fn default() -> Self {
        let mut bindings = Vec::new();
        for &(scope, rows) in table::SECTIONS {
            for row in rows {
                bindings.push(Binding {
                    action: row.action,
                    name: row.name,
                    scope,
                    keys: row.keys.iter().flat_map(|key| Key::parse(key)).collect(),
                    help: row.help,
                    hint: row.hint,
                    gives_way: row.gives_way,
                });
            }
        }
        Self { bindings }
    }
}

impl Keymap {
    pub fn new(settings: &Settings) -> Result<Self, KeymapError> {
        let mut keymap = Self::default();
        let mut rebound = Vec::new();
        for (name, keys) in &settings.keys {
            let line = settings.line_of(name);
            let index = keymap
                .rebind(name.get_ref(), keys.list())
                .map_err(|source| KeymapError { line, source })?;
            rebound.push((index, line));
        }
        for &(index, _) in &rebound {
            keymap.make_way_for(index);
        }
        // Two actions may swap keys, so conflicts count only once every change is made.
        for (index, line) in rebound {
            keymap
                .check(&keymap.bindings[index])
                .map_err(|source| KeymapError { line, source })?;
        }
        Ok(keymap)
    }

    /// Gives an action other keys, and returns the index of its binding.
    fn rebind(&mut self, name: &str, keys: &[String]) -> Result<usize, BindingError> {
        let index = self
            .bindings
            .iter()
            .position(|binding| binding.name == name)
            .ok_or_else(|| BindingError::UnknownAction(name.to_owned()))?;
        self.bindings[index].keys = keys.iter().map(|key| Key::parse(key)).try_collect()?;
        self.bindings[index].gives_way = false;
        Ok(index)
    }

    /// Takes the keys of the binding at `index` from the built-in bindings that give way.
    fn make_way_for(&mut self, index: usize) {
        let chosen = self.bindings[index].clone();
        for binding in &mut self.bindings {
            if binding.gives_way && binding.overlaps(&chosen) {
                binding.keys.retain(|key| !chosen.keys.contains(key));
            }
        }
    }

    /// Fails if a key of `binding` has another meaning where it works.
    pub fn check(&self, binding: &Binding) -> Result<(), BindingError> {
        for &key in &binding.keys {
            if key.typed().is_some() && Scope::Composer.is_within(binding.scope) {
                return Err(BindingError::NeededForTyping(key));
            }
            for other in &self.bindings {
                let is_rival = other.action != binding.action && other.overlaps(binding);
                if is_rival && other.keys.contains(&key) {
                    return Err(BindingError::Conflict(key, binding.name, other.name));
                }
            }
        }
        Ok(())
    }

    /// The bindings that work in `scope`.
    pub fn in_scope(&self, scope: Scope) -> impl Iterator<Item = &Binding> {
        self.bindings
            .iter()
            .filter(move |binding| scope.is_within(binding.scope))
    }

    /// The action of `key`, and which of its keys that is, for actions with a key for each number.
    pub fn find(&self, scope: Scope, key: Key) -> Option<(Action, usize)> {
        self.in_scope(scope).find_map(|binding| {
            let number = binding.keys.iter().position(|known| *known == key)?;
            Some((binding.action, number))
        })
    }

    pub fn keys(&self, action: impl Into<Action>) -> &[Key] {
        let action = action.into();
        let binding = self.bindings.iter().find(|known| known.action == action);
        binding.map_or(&[], |binding| &binding.keys)
    }

    /// How the screen names an action: by its first key, or by the way to it through the palette.
    pub fn label(&self, action: impl Into<Action>) -> String {
        match self.keys(action).first() {
            Some(key) => key.to_string(),
            None => "the command palette".into(),
        }
    }

    /// Each scope with its own bindings.
    pub fn sections(&self) -> impl Iterator<Item = (Scope, &[Binding])> {
        self.bindings
            .chunk_by(|a, b| a.scope == b.scope)
            .map(|bindings| (bindings[0].scope, bindings))
    }

    /// The key reference, as Markdown.
    pub fn reference(&self) -> String {
        let mut page = String::from("# Keys\n");
        for (scope, bindings) in self.sections() {
            page += &format!("\n## {}\n\n", scope.title());
            page += "| Keys | Action | Name in `[keys]` |\n|---|---|---|\n";
            for binding in bindings {
                let Binding { help, name, .. } = binding;
                page += &format!("| {} | {help} | `{name}` |\n", binding.keys_text());
            }
        }
        page
    }
}

/// An action's name under `[keys]` in the settings.
pub(super) fn name_of(action: Action) -> &'static str {
    let mut rows = table::SECTIONS.iter().flat_map(|(_, rows)| *rows);
    rows.find(|row| row.action == action)
        .map_or("", |row| row.name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_has_keys_that_parse_and_a_description() {
        for row in table::SECTIONS.iter().flat_map(|(_, rows)| *rows) {
            assert!(!row.help.is_empty(), "{} has no description", row.name);
            for key in row.keys {
                Key::parse(key).unwrap();
            }
        }
    }

    #[test]
    fn no_name_or_key_has_two_meanings() {
        let keymap = Keymap::default();
        let mut names = keymap.bindings.iter().map(|binding| binding.name);
        assert!(names.all_unique());
        for binding in &keymap.bindings {
            keymap.check(binding).unwrap();
        }
    }
}
