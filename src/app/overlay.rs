//! What lies over the panes and takes the keys first: a prompt, a question, a picker or a page.

use crossterm::event::KeyCode;

use super::App;
use super::context::{Draft, Scroll, Step};
use super::editor::Editor;
use super::keys::{Action, Key, Scope};
use super::message::{Effect, Export, Subject};
use super::picker::Picker;
use crate::export::Format;
use crate::export::report::Report;
use crate::store::ContextInfo;
use crate::{files, text};

#[derive(Debug)]
pub enum Overlay {
    Prompt(Box<Prompt>),
    Confirm(Decision),
    Picker(Box<Picker>),
    Help(Scroll),
    Card { raw: bool, scroll: Scroll },
}

#[derive(Debug)]
pub struct Prompt {
    pub purpose: Purpose,
    pub editor: Editor,
    /// Why the text was refused, or the paths that it could go on to.
    pub remark: Option<Result<String, String>>,
}

#[derive(Debug)]
pub enum Purpose {
    /// Holds the column's name.
    Filter(String),
    Find,
    Export(Subject),
    /// Holds the context's id.
    Rename(String),
    Attach,
    Load,
    Project,
    /// Holds the agent's address.
    NameAgent(String),
}

impl Purpose {
    /// The prompt's title, and a line on what to type.
    pub fn words(&self) -> (String, &'static str) {
        match self {
            Self::Filter(column) => (
                format!("Filter {column}"),
                "Text, > 100, <= 2026-01, != null. Filters add up; empty clears.",
            ),
            Self::Find => (
                "Find a cell".into(),
                "Any part of a value, in any letter case.",
            ),
            Self::Export(Subject::Context(_)) => (
                "Export the context to".into(),
                "Formats: .html .md .ipynb, and .json to import again.",
            ),
            Self::Export(Subject::Result(..)) => (
                "Export to".into(),
                "Table: .xlsx .csv .tsv .json .md · chart: .svg .vl.json · .sql",
            ),
            Self::Rename(_) => ("Rename the context".into(), "Enter keeps the new title."),
            Self::Attach => (
                "Attach".into(),
                "A file (Tab completes), a URL, or data:FILE for a JSON data part.",
            ),
            Self::Load => (
                "Load a table".into(),
                "A CSV, TSV or JSON Lines file (Tab completes), to query with /sql.",
            ),
            Self::Project => (
                "Google Cloud project".into(),
                "PROJECT or PROJECT/LOCATION. Empty means that of your credentials.",
            ),
            Self::NameAgent(_) => (
                "Save the agent as".into(),
                "A short name, for the list and --agent. Empty tries it unsaved.",
            ),
        }
    }
}

#[derive(Debug)]
pub enum Decision {
    Quit {
        running: usize,
    },
    Delete(Box<ContextInfo>),
    Overwrite(Export),
    /// Holds the origin.
    Trust(String),
}

impl Decision {
    pub fn question(&self) -> String {
        match self {
            Self::Quit { running: 0 } => {
                "Some answers could not be saved, and are lost unless you export them. Quit?".into()
            }
            Self::Quit { running } => {
                format!("Stop {} and quit?", text::count(*running, "running turn"))
            }
            Self::Delete(info) => format!(
                "Delete “{}” and its {} for good?",
                text::clip(&info.title, 60),
                text::count(info.turns, "turn")
            ),
            Self::Overwrite(export) => format!("{} exists. Replace it?", export.path.display()),
            Self::Trust(origin) => format!("Send this agent's credentials to {origin}?"),
        }
    }
}

impl App {
    pub(super) fn prompt(&mut self, purpose: Purpose, text: &str) {
        self.overlay = Some(Overlay::Prompt(
            Prompt {
                purpose,
                editor: Editor::line(text),
                remark: None,
            }
            .into(),
        ));
    }

    pub(super) fn confirm(&mut self, decision: Decision) {
        self.overlay = Some(Overlay::Confirm(decision));
    }

    pub(super) fn press_in_overlay(&mut self, key: Key) {
        let is_page = matches!(self.overlay, Some(Overlay::Help(_) | Overlay::Card { .. }));
        let action = self
            .keymap
            .find(Scope::Panes, key)
            .map(|(action, _)| action)
            .filter(|_| is_page || key.typed().is_none());
        match (&mut self.overlay, action) {
            (Some(Overlay::Confirm(_)), _) if matches!(key.typed(), Some('y' | 'Y')) => {
                self.decide()
            }
            (Some(Overlay::Confirm(_)), _) if matches!(key.typed(), Some('n' | 'N')) => {
                self.overlay = None
            }
            (Some(Overlay::Help(_)), Some(Action::Help))
            | (Some(Overlay::Card { .. }), Some(Action::Card))
            | (_, Some(Action::Back | Action::Interrupt)) => {
                self.overlay = None;
            }
            (Some(Overlay::Confirm(Decision::Quit { .. })), Some(Action::Quit)) => self.decide(),
            (
                _,
                Some(
                    action @ (Action::Quit
                    | Action::Suspend
                    | Action::Help
                    | Action::Card
                    | Action::Commands
                    | Action::Agents
                    | Action::FindContext),
                ),
            ) => {
                self.act(action, 0);
            }
            (Some(Overlay::Card { raw, scroll }), _) if key.typed() == Some('r') => {
                (*raw, *scroll) = (!*raw, Scroll::TOP)
            }
            (_, Some(Action::Up)) => self.move_in_overlay(Step::By(-1)),
            (_, Some(Action::Down)) => self.move_in_overlay(Step::By(1)),
            (_, Some(Action::PageUp)) => self.move_in_overlay(Step::By(-self.page)),
            (_, Some(Action::PageDown)) => self.move_in_overlay(Step::By(self.page)),
            (_, Some(Action::Top)) if is_page => self.move_in_overlay(Step::First),
            (_, Some(Action::Bottom)) if is_page => self.move_in_overlay(Step::Last),
            (Some(Overlay::Picker(picker)), _) if key.code == KeyCode::Enter => {
                let row = picker.cursor;
                self.choose(row);
            }
            (Some(Overlay::Prompt(_)), _) if key.code == KeyCode::Enter => self.accept(),
            (Some(Overlay::Prompt(prompt)), _) if key.code == KeyCode::Tab => {
                let takes_path = matches!(
                    prompt.purpose,
                    Purpose::Export(_) | Purpose::Attach | Purpose::Load
                );
                self.effects
                    .extend(takes_path.then(|| Effect::Complete(prompt.editor.text())));
            }
            _ => self.type_in_overlay(|editor| editor.press(key)),
        }
    }

    pub(super) fn type_in_overlay(&mut self, edit: impl FnOnce(&mut Editor)) {
        match &mut self.overlay {
            Some(Overlay::Prompt(prompt)) => {
                edit(&mut prompt.editor);
                prompt.remark = None;
            }
            Some(Overlay::Picker(picker)) => {
                edit(&mut picker.editor);
                self.refilter();
            }
            _ => {}
        }
    }

    pub(super) fn move_in_overlay(&mut self, step: Step) {
        match &mut self.overlay {
            Some(Overlay::Help(scroll) | Overlay::Card { scroll, .. }) => scroll.go(step),
            Some(Overlay::Picker(picker)) => {
                picker.cursor = step.from(picker.cursor, picker.shown.len())
            }
            _ => {}
        }
    }

    /// Extends a typed path or name as far as all of `paths` agree.
    pub(super) fn completed(&mut self, typed: &str, paths: Vec<String>) {
        let Some(first) = paths.first() else {
            return self.note("No name starts with that.");
        };
        let shared = first
            .char_indices()
            .map(|(at, c)| &first[..at + c.len_utf8()])
            .take_while(|start| paths.iter().all(|path| path.starts_with(start)));
        let more = shared
            .last()
            .and_then(|shared| shared.strip_prefix(typed))
            .unwrap_or_default();
        let names = paths
            .iter()
            .take(30)
            .map(|path| &path[typed.rfind('/').map_or(0, |at| at + 1)..]);
        let choices = (paths.len() > 1).then(|| names.collect::<Vec<_>>().join("  "));
        match &mut self.overlay {
            Some(Overlay::Prompt(prompt)) if prompt.editor.text() == typed => {
                (prompt.editor, prompt.remark) =
                    (Editor::line(&format!("{typed}{more}")), choices.map(Ok));
            }
            None if self.composer.text().ends_with(typed) => {
                let gap = if typed.is_empty() && !self.composer.text().ends_with(' ') {
                    " "
                } else {
                    ""
                };
                self.set_draft(&format!("{}{gap}{more}", self.composer.text()));
                choices.into_iter().for_each(|choices| self.note(choices));
            }
            _ => {}
        }
    }

    fn accept(&mut self) {
        let Some(Overlay::Prompt(mut prompt)) = self.overlay.take() else {
            return;
        };
        if let Err(cause) = self.answer(&prompt.purpose, prompt.editor.text().trim()) {
            prompt.remark = Some(Err(cause));
            self.overlay = Some(Overlay::Prompt(prompt));
        }
    }

    fn answer(&mut self, purpose: &Purpose, text: &str) -> Result<(), String> {
        match purpose {
            Purpose::Filter(_) => self.grid_mut().map_or(Ok(()), |grid| grid.filter(text))?,
            Purpose::Project => {
                self.note("Asking Google for the agents…");
                self.effects.push(Effect::Discover(
                    (!text.is_empty()).then(|| text.to_owned()),
                ));
            }
            Purpose::NameAgent(_) if self.saved_agents.iter().any(|(name, _)| name == text) => {
                return Err(format!("There is an agent named {text} already."));
            }
            Purpose::NameAgent(address) => self
                .effects
                .push(Effect::AddAgent(text.to_owned(), address.clone())),
            _ if text.is_empty() => {}
            Purpose::Find => {
                self.grid_mut()
                    .into_iter()
                    .for_each(|grid| text.clone_into(&mut grid.needle));
                self.act(Action::FindNext, 0);
            }
            Purpose::Export(subject) => {
                let path = files::expand(text);
                let format = if let Subject::Context(_) = subject {
                    Report::of(&path).map(drop)
                } else {
                    Format::of(&path).map(drop)
                };
                format.map_err(|error| error.to_string())?;
                self.export(Export {
                    path,
                    overwrite: false,
                    subject: subject.clone(),
                });
            }
            Purpose::Rename(id) => self.rename(id, text),
            Purpose::Attach => self.effects.push(Effect::Attach(
                self.context.info.id.clone(),
                text.to_owned(),
            )),
            Purpose::Load => self.submit(Draft {
                text: format!("/load {text}"),
                attachments: Vec::new(),
            }),
        }
        Ok(())
    }

    fn export(&mut self, export: Export) {
        self.note(format!("Writing {}…", export.path.display()));
        self.effects.push(Effect::Export(export));
    }

    fn decide(&mut self) {
        let Some(Overlay::Confirm(decision)) = self.overlay.take() else {
            return;
        };
        match decision {
            Decision::Quit { .. } => {
                self.stop_all();
                self.leave();
            }
            Decision::Delete(info) => self.delete(&info.id),
            Decision::Overwrite(export) => self.export(Export {
                overwrite: true,
                ..export
            }),
            Decision::Trust(origin) => {
                self.context.info.agent.trust.push(origin);
                self.send_again();
            }
        }
    }
}
