//! The actions and their keys.

use crate::app::action::{
    self, AppAction, ArtifactAction, ComposerAction, ContextsAction, Navigation, OverlayAction,
    TableAction, TranscriptAction,
};
pub use crate::app::key::Key;
use crate::app::keymap::{self, scope};
use crate::settings::Settings;

macro_rules! actions {
    ($($released:ident => $group:ident($private:path),)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Action {
            $($released,)*
        }

        impl Action {
            pub(super) fn of(action: action::Action) -> Option<Self> {
                match action {
                    $(action::Action::$group($private) => Some(Self::$released),)*
                    _ => None,
                }
            }
        }

        impl From<Action> for action::Action {
            fn from(action: Action) -> Self {
                match action {
                    $(Action::$released => Self::$group($private),)*
                }
            }
        }
    };
}

actions! {
    Interrupt => App(AppAction::Interrupt),
    Retry => Composer(ComposerAction::Retry),
    NextPane => App(AppAction::NextPane),
    PreviousPane => App(AppAction::PreviousPane),
    PageUp => Navigate(Navigation::PageUp),
    PageDown => Navigate(Navigation::PageDown),
    NewContext => Contexts(ContextsAction::New),
    FindContext => Overlay(OverlayAction::FindContext),
    FindInTranscript => Overlay(OverlayAction::FindInTranscript),
    ExportContext => Contexts(ContextsAction::Export),
    ToggleSteps => Transcript(TranscriptAction::ToggleSteps),
    Commands => Overlay(OverlayAction::Commands),
    Help => Overlay(OverlayAction::Help),
    Card => Overlay(OverlayAction::Card),
    Agents => Overlay(OverlayAction::Agents),
    Zoom => App(AppAction::Zoom),
    Attach => Composer(ComposerAction::Attach),
    Load => Composer(ComposerAction::Load),
    Mouse => App(AppAction::ToggleMouse),
    SignIn => App(AppAction::SignIn),
    FreshThread => Composer(ComposerAction::FreshThread),
    Suspend => App(AppAction::Suspend),
    Quit => App(AppAction::Quit),
    Send => Composer(ComposerAction::Send),
    NewLine => Composer(ComposerAction::NewLine),
    Earlier => Composer(ComposerAction::RecallEarlier),
    Later => Composer(ComposerAction::RecallLater),
    Suggestion => Composer(ComposerAction::AskSuggestion),
    Editor => Composer(ComposerAction::OpenEditor),
    Up => Navigate(Navigation::Up),
    Down => Navigate(Navigation::Down),
    Left => Navigate(Navigation::Left),
    Right => Navigate(Navigation::Right),
    Top => Navigate(Navigation::Top),
    Bottom => Navigate(Navigation::Bottom),
    Open => Navigate(Navigation::Open),
    Back => Navigate(Navigation::Back),
    PreviousTurn => Transcript(TranscriptAction::PreviousTurn),
    NextTurn => Transcript(TranscriptAction::NextTurn),
    EditQuestion => Transcript(TranscriptAction::EditQuestion),
    CopyAnswer => Transcript(TranscriptAction::CopyAnswer),
    PickSuggestion => Composer(ComposerAction::PickSuggestion),
    Rename => Contexts(ContextsAction::Rename),
    Pin => Contexts(ContextsAction::Pin),
    Delete => Contexts(ContextsAction::Delete),
    NextTab => Artifact(ArtifactAction::NextTab),
    ShowTab => Artifact(ArtifactAction::ShowTab),
    Export => Artifact(ArtifactAction::Export),
    ExportRaw => Artifact(ArtifactAction::ExportRaw),
    Copy => Artifact(ArtifactAction::Copy),
    PreviousArtifact => Artifact(ArtifactAction::Previous),
    NextArtifact => Artifact(ArtifactAction::Next),
    LocalSql => Artifact(ArtifactAction::LocalSql),
    OpenOutside => Artifact(ArtifactAction::OpenOutside),
    Sort => Table(TableAction::Sort),
    Filter => Table(TableAction::Filter),
    Chart => Table(TableAction::Chart),
    Find => Table(TableAction::Find),
    FindNext => Table(TableAction::FindNext),
    FindPrevious => Table(TableAction::FindPrevious),
    Statistics => Table(TableAction::Statistics),
    Group => Table(TableAction::Group),
    Mark => Table(TableAction::Mark),
    Freeze => Table(TableAction::Freeze),
    Hide => Table(TableAction::Hide),
    Reset => Table(TableAction::Reset),
    CopyRow => Table(TableAction::CopyRow),
    CopyColumn => Table(TableAction::CopyColumn),
    CopyTable => Table(TableAction::CopyTable),
}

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
        scope::Scope::from(self).title()
    }

    /// This scope and those around it, innermost first.
    pub fn chain(self) -> impl Iterator<Item = Self> {
        scope::Scope::from(self).chain().filter_map(Self::of)
    }

    /// The innermost scope around a private one that has a form here.
    pub(super) fn nearest(scope: scope::Scope) -> Self {
        scope.chain().find_map(Self::of).unwrap_or(Self::Anywhere)
    }

    fn of(scope: scope::Scope) -> Option<Self> {
        Some(match scope {
            scope::Scope::Anywhere => Self::Anywhere,
            scope::Scope::Composer => Self::Composer,
            scope::Scope::Panes => Self::Panes,
            scope::Scope::Transcript => Self::Transcript,
            scope::Scope::Contexts => Self::Contexts,
            scope::Scope::Artifacts => Self::Artifacts,
            scope::Scope::Table => Self::Table,
            _ => return None,
        })
    }
}

impl From<Scope> for scope::Scope {
    fn from(scope: Scope) -> Self {
        match scope {
            Scope::Anywhere => Self::Anywhere,
            Scope::Composer => Self::Composer,
            Scope::Panes => Self::Panes,
            Scope::Transcript => Self::Transcript,
            Scope::Contexts => Self::Contexts,
            Scope::Artifacts => Self::Artifacts,
            Scope::Table => Self::Table,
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
        self.to_private().name.to_owned()
    }

    pub fn keys_text(&self) -> String {
        self.to_private().keys_text()
    }

    fn of(binding: &keymap::Binding) -> Option<Self> {
        Some(Self {
            action: Action::of(binding.action)?,
            scope: Scope::nearest(binding.scope),
            keys: binding.keys.clone(),
            help: binding.help,
            hint: binding.hint,
        })
    }

    fn to_private(&self) -> keymap::Binding {
        let action = self.action.into();
        keymap::Binding {
            gives_way: false,
            action,
            name: keymap::name_of(action),
            scope: self.scope.into(),
            keys: self.keys.clone(),
            help: self.help,
            hint: self.hint,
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
        Ok(Self::from(&keymap::Keymap::new(settings)?))
    }

    /// Fails if a key of `binding` has another meaning where it works.
    pub fn check(&self, binding: &Binding) -> anyhow::Result<()> {
        Ok(self.to_private().check(&binding.to_private())?)
    }

    /// The action of `key`, and which of its keys that is, for actions with a key for each number.
    pub fn find(&self, scope: Scope, key: Key) -> Option<(Action, usize)> {
        let (action, number) = self.to_private().find(scope.into(), key)?;
        Some((Action::of(action)?, number))
    }

    pub fn binding(&self, action: Action) -> &Binding {
        &self.bindings[action as usize]
    }

    /// How the screen names an action: by its first key, or by the way to it through the palette.
    pub fn key(&self, action: Action) -> String {
        self.to_private().label(action)
    }

    /// The reference as Markdown. Actions that have no form here are listed with their usual keys.
    pub fn reference(&self) -> String {
        let mut whole = keymap::Keymap::default();
        self.write_over(&mut whole);
        whole.reference()
    }

    fn to_private(&self) -> keymap::Keymap {
        let bindings = self.bindings.iter().map(Binding::to_private).collect();
        keymap::Keymap { bindings }
    }

    /// Puts these bindings in place of those that `private` has for the same actions.
    pub(super) fn write_over(&self, private: &mut keymap::Keymap) {
        for binding in &mut private.bindings {
            let Some(action) = Action::of(binding.action) else {
                continue;
            };
            match self.bindings.iter().find(|ours| ours.action == action) {
                Some(ours) => {
                    binding.scope = ours.scope.into();
                    binding.keys.clone_from(&ours.keys);
                    binding.help = ours.help;
                    binding.hint = ours.hint;
                }
                None => binding.keys.clear(),
            }
        }
    }
}

impl From<&keymap::Keymap> for Keymap {
    fn from(private: &keymap::Keymap) -> Self {
        let mut bindings: Vec<_> = private.bindings.iter().filter_map(Binding::of).collect();
        // An action's number is the index of its binding.
        bindings.sort_by_key(|binding| binding.action as usize);
        Self { bindings }
    }
}
