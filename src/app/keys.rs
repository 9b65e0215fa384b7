//! The one table of keys. Dispatch, the footer, help, the palette and `docs/keys.md` all read it.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, bail, ensure};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use itertools::Itertools;

use crate::settings::Settings;

/// Where a key works.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Anywhere,
    Composer,
    Panes,
    Transcript,
    Contexts,
    Artifacts,
    Table,
}

impl Scope {
    pub fn title(self) -> &'static str {
        match self {
            Self::Anywhere => "Anywhere",
            Self::Composer => "Composer",
            Self::Panes => "Any other pane",
            Self::Transcript => "Transcript",
            Self::Contexts => "Contexts",
            Self::Artifacts => "Artifacts",
            Self::Table => "Table",
        }
    }

    /// This scope and those around it, innermost first.
    pub fn chain(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |scope| match scope {
            Self::Anywhere => None,
            Self::Composer | Self::Panes => Some(Self::Anywhere),
            Self::Transcript | Self::Contexts | Self::Artifacts => Some(Self::Panes),
            Self::Table => Some(Self::Artifacts),
        })
    }
}

macro_rules! actions {
    ($($scope:ident { $($action:ident [$($key:literal),*] $help:literal $($hint:literal)?,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Action {
            $($(#[doc = $help] $action,)*)*
        }

        /// Each action's scope, keys, description and, if the footer offers it, its word there.
        const TABLE: &[(Action, Scope, &[&str], &str, &[&str])] =
            &[$($((Action::$action, Scope::$scope, &[$($key),*], $help, &[$($hint)?]),)*)*];
    };
}

actions! {
    Anywhere {
        Interrupt ["ctrl+c"] "Stop the turn, else clear the draft, else quit" "stop",
        Retry ["ctrl+r"] "Send a failed question again" "retry",
        NextPane ["tab"] "Go to the next pane" "panes",
        PreviousPane ["shift+tab"] "Go to the previous pane",
        PageUp ["pageup"] "Scroll up a page",
        PageDown ["pagedown"] "Scroll down a page",
        NewContext ["ctrl+n"] "Start a new context with this agent",
        FindContext ["ctrl+o"] "Find and open a context" "contexts",
        FindInTranscript ["ctrl+f"] "Find in this transcript",
        ExportContext ["ctrl+s"] "Export this context",
        ToggleSteps ["ctrl+t"] "Open or fold the steps of a turn",
        Commands ["ctrl+p"] "Search every command" "commands",
        Help ["f1"] "Show help" "help",
        Card ["f2"] "Show the agent card",
        Agents ["f3"] "Choose or add an agent",
        Zoom ["f4"] "Fill the screen with this pane",
        Attach ["f5"] "Attach a file or URL to the question",
        Load ["f6"] "Load a CSV as a table of this context",
        Mouse ["f7"] "Release or take the mouse",
        SignIn [] "Sign in to this agent",
        FreshThread [] "Go on in a fresh context on the server",
        Suspend ["ctrl+z"] "Suspend askgrid",
        Quit ["ctrl+q"] "Quit",
    }
    Composer {
        Send ["enter"] "Send the question" "send",
        NewLine ["alt+enter", "ctrl+j", "shift+enter"] "Start a new line" "new line",
        Earlier ["up"] "Recall an earlier question",
        Later ["down"] "Recall a later question, or a suggested one",
        Suggestion ["alt+1", "alt+2", "alt+3", "alt+4", "alt+5", "alt+6", "alt+7", "alt+8", "alt+9"] "Ask a suggested question",
        Editor ["ctrl+g"] "Open the draft in $EDITOR",
    }
    Panes {
        Up ["up", "k"] "Move up",
        Down ["down", "j"] "Move down",
        Left ["left", "h"] "Move left",
        Right ["right", "l"] "Move right",
        Top ["home", "g"] "Go to the top",
        Bottom ["end", "G"] "Go to the end",
        Open ["enter"] "Open the context, result, row or node" "open",
        Back ["esc", "q"] "Go back a step, or to the composer" "back",
    }
    Transcript {
        PreviousTurn ["["] "Go to the previous turn" "earlier",
        NextTurn ["]"] "Go to the next turn" "later",
        EditQuestion ["e"] "Edit the question and ask it again" "edit",
        CopyAnswer ["y"] "Copy the answer" "copy",
        PickSuggestion ["1", "2", "3", "4", "5", "6", "7", "8", "9"] "Pick a suggested question",
    }
    Contexts {
        Rename ["r"] "Rename the context" "rename",
        Pin ["p"] "Pin or unpin the context" "pin",
        Delete ["d", "delete"] "Delete the context" "delete",
    }
    Artifacts {
        NextTab ["t"] "Switch between table, chart, SQL and source" "tab",
        ShowTab ["1", "2", "3", "4"] "Show a tab by its number",
        Export ["e"] "Export the result (Excel, CSV, SVG…), or save the file" "export",
        ExportRaw ["E"] "Export with no guard against formulas",
        Copy ["y"] "Copy the cell, value or SQL" "copy",
        PreviousArtifact ["["] "Show the previous result or file" "earlier",
        NextArtifact ["]"] "Show the next result or file" "later",
        LocalSql [":"] "Query the table with local SQL" "SQL",
        OpenOutside ["o"] "Open the file or BigQuery job in another program" "open",
    }
    Table {
        Sort ["s"] "Sort by the column: up, down, off" "sort",
        Filter ["f"] "Filter the column by text or comparison" "filter",
        Chart ["c"] "Chart the column, or the marked ones" "chart",
        Find ["/"] "Find a cell" "find",
        FindNext ["n"] "Go to the next match",
        FindPrevious ["N"] "Go to the previous match",
        Statistics ["i"] "Show the column's statistics" "stats",
        Group ["b"] "Group by the column" "group",
        Mark ["space"] "Mark the column for a chart",
        Freeze ["p"] "Freeze the columns up to this one",
        Hide ["x"] "Hide the column",
        Reset ["X"] "Show all rows and columns, unsorted",
        CopyRow ["R"] "Copy the row",
        CopyColumn ["C"] "Copy the column",
        CopyTable ["Y"] "Copy the table",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    pub code: KeyCode,
    pub modifiers: KeyModifiers,
}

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

impl Key {
    /// The character that this key types, if it is no shortcut.
    pub fn typed(self) -> Option<char> {
        self.code.as_char().filter(|_| self.modifiers.is_empty())
    }
}

impl From<KeyEvent> for Key {
    fn from(
        KeyEvent {
            code, modifiers, ..
        }: KeyEvent,
    ) -> Self {
        let modifiers =
            modifiers & (KeyModifiers::CONTROL | KeyModifiers::ALT | KeyModifiers::SHIFT);
        match code {
            KeyCode::BackTab => Self {
                code: KeyCode::Tab,
                modifiers: modifiers | KeyModifiers::SHIFT,
            },
            // AltGr arrives as Ctrl and Alt together, and types a character.
            KeyCode::Char(_) if modifiers.contains(KeyModifiers::CONTROL | KeyModifiers::ALT) => {
                Self {
                    code,
                    modifiers: KeyModifiers::NONE,
                }
            }
            KeyCode::Char(_) => Self {
                code,
                modifiers: modifiers - KeyModifiers::SHIFT,
            },
            _ => Self { code, modifiers },
        }
    }
}

impl FromStr for Key {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let (mut name, mut modifiers) = (text.trim(), KeyModifiers::NONE);
        while let Some((prefix, rest)) = name.split_once('+').filter(|(_, rest)| !rest.is_empty()) {
            let known = MODIFIERS
                .iter()
                .find(|(known, _)| known.eq_ignore_ascii_case(prefix.trim()));
            modifiers |= known
                .with_context(|| format!("{prefix:?} is not ctrl, alt or shift"))?
                .1;
            name = rest.trim();
        }
        ensure!(
            !modifiers.contains(KeyModifiers::CONTROL | KeyModifiers::ALT),
            "Ctrl+Alt is how AltGr types characters"
        );
        let function = name
            .strip_prefix(['f', 'F'])
            .and_then(|number| number.parse().ok())
            .filter(|number| (1..=24).contains(number));
        let named = NAMED
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
            .map(|(_, code)| *code);
        let letter = name
            .chars()
            .exactly_one()
            .ok()
            .map(|letter| match modifiers {
                KeyModifiers::NONE => letter,
                _ if modifiers.contains(KeyModifiers::SHIFT) => letter.to_ascii_uppercase(),
                _ => letter.to_ascii_lowercase(),
            });
        let code = named
            .or(function.map(KeyCode::F))
            .or(letter.map(KeyCode::Char));
        Ok(KeyEvent::new(
            code.with_context(|| format!("{text:?} is not a key"))?,
            modifiers,
        )
        .into())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        MODIFIERS
            .iter()
            .filter(|(_, held)| self.modifiers.contains(*held))
            .try_for_each(|(name, _)| write!(formatter, "{name}+"))?;
        match (NAMED.iter().find(|(_, code)| *code == self.code), self.code) {
            (Some((name, _)), _) => formatter.write_str(name),
            (_, KeyCode::Char(letter)) if !self.modifiers.is_empty() => {
                write!(formatter, "{}", letter.to_ascii_uppercase())
            }
            (_, code) => write!(formatter, "{code}"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub action: Action,
    pub scope: Scope,
    pub keys: Vec<Key>,
    pub help: &'static str,
    pub hint: Option<&'static str>,
}

impl Binding {
    /// The action's name in `config.toml`.
    pub fn name(&self) -> String {
        let words = format!("{:?}", self.action)
            .chars()
            .flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain([c]))
            .collect::<String>();
        words.trim_start_matches('_').to_lowercase()
    }

    pub fn keys_text(&self) -> String {
        match &self.keys[..] {
            [first, _, _, .., last] => format!("{first}…{}", last.code),
            keys => keys.iter().join(", "),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Keymap {
    pub bindings: Vec<Binding>,
}

impl Keymap {
    /// The table, with the user's keys in place of its own.
    pub fn new(settings: &Settings) -> anyhow::Result<Self> {
        let binding = |&(action, scope, keys, help, hint): &(
            Action,
            Scope,
            &[&str],
            &'static str,
            &[&'static str],
        )| {
            anyhow::Ok(Binding {
                action,
                scope,
                keys: keys.iter().map(|key| key.parse()).try_collect()?,
                help,
                hint: hint.first().copied(),
            })
        };
        let mut keymap = Self {
            bindings: TABLE.iter().map(binding).try_collect()?,
        };
        let mut changed = Vec::new();
        for (name, keys) in &settings.keys {
            let line = format!("line {}", settings.line_of(name));
            let place = keymap
                .bindings
                .iter()
                .position(|binding| binding.name() == *name.get_ref());
            let place = place.with_context(|| {
                format!("{line}: there is no action `{name}`; `askgrid keys` lists them")
            })?;
            keymap.bindings[place].keys = keys
                .list()
                .iter()
                .map(|key| key.parse())
                .collect::<anyhow::Result<_>>()
                .context(line.clone())?;
            changed.push((place, line));
        }
        changed
            .into_iter()
            .try_for_each(|(place, line)| keymap.check(&keymap.bindings[place]).context(line))?;
        Ok(keymap)
    }

    /// Fails if a key of `binding` has another meaning where it works.
    pub fn check(&self, binding: &Binding) -> anyhow::Result<()> {
        let overlaps = |other: &&Binding| {
            binding.scope.chain().contains(&other.scope)
                || other.scope.chain().contains(&binding.scope)
        };
        for key in &binding.keys {
            ensure!(
                key.typed().is_none() || !Scope::Composer.chain().contains(&binding.scope),
                "{key} is needed for typing"
            );
            if let Some(other) = self
                .bindings
                .iter()
                .filter(overlaps)
                .find(|other| other.action != binding.action && other.keys.contains(key))
            {
                bail!(
                    "{key} is the key of both `{}` and `{}`",
                    binding.name(),
                    other.name()
                );
            }
        }
        Ok(())
    }

    /// The action of `key`, and which of its keys that is, for actions that have one for each number.
    pub fn find(&self, scope: Scope, key: Key) -> Option<(Action, usize)> {
        let here = self
            .bindings
            .iter()
            .filter(|binding| scope.chain().contains(&binding.scope));
        here.filter_map(|binding| {
            Some((
                binding.action,
                binding.keys.iter().position(|known| *known == key)?,
            ))
        })
        .next()
    }

    pub fn binding(&self, action: Action) -> &Binding {
        &self.bindings[action as usize]
    }

    /// How the screen names an action: its first key, or the way to it through the palette.
    pub fn key(&self, action: Action) -> String {
        self.binding(action)
            .keys
            .first()
            .map_or_else(|| "the command palette".into(), Key::to_string)
    }

    /// The reference as Markdown.
    pub fn reference(&self) -> String {
        let section = |bindings: &[Binding]| {
            let rows = bindings.iter().map(|binding| {
                format!(
                    "| {} | {} | `{}` |\n",
                    binding.keys_text(),
                    binding.help,
                    binding.name()
                )
            });
            format!(
                "## {}\n\n| Keys | Action | Name in `[keys]` |\n|---|---|---|\n{}",
                bindings[0].scope.title(),
                rows.format("")
            )
        };
        format!(
            "# Keys\n\n{}",
            self.bindings
                .chunk_by(|a, b| a.scope == b.scope)
                .map(section)
                .format("\n")
        )
    }
}
