//! Routing keys, pastes and the mouse to the overlay, an action or the composer.

use std::time::Instant;

use crossterm::event::{Event, KeyCode, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};

use super::bench::Tab;
use super::burst::Stroke;
use super::context::{Scroll, Step};
use super::keys::{Action, Key, Scope};
use super::work::Preview;
use super::{App, Pane, Target};
use crate::limits;

const WHEEL: isize = 3;

impl App {
    pub(super) fn input(&mut self, event: Event, at: Instant) {
        match event {
            Event::Key(key) if key.kind == KeyEventKind::Release => return,
            Event::Key(key) if self.focus == Pane::Composer && self.overlay.is_none() => {
                for stroke in self.burst.feed(key.into(), at) {
                    match stroke {
                        Stroke::Key(key) => self.press(key),
                        Stroke::Text(text) => self.composer.insert(&text.to_string()),
                    }
                }
            }
            Event::Key(key) => self.press(key.into()),
            Event::Paste(text) => self.paste(&text),
            Event::Mouse(mouse) => self.mouse(mouse),
            Event::FocusGained | Event::FocusLost => {
                return self.is_watched = event == Event::FocusGained;
            }
            Event::Resize(..) => return,
        }
        self.touch();
    }

    pub fn scope(&self) -> Scope {
        match self.focus {
            Pane::Composer => Scope::Composer,
            Pane::Transcript => Scope::Transcript,
            Pane::Contexts => Scope::Contexts,
            Pane::Artifacts if self.grid().is_some() => Scope::Table,
            Pane::Artifacts => Scope::Artifacts,
        }
    }

    pub(super) fn press(&mut self, key: Key) {
        self.notice = None;
        if self.overlay.is_some() {
            return self.press_in_overlay(key);
        }
        let is_chart_key =
            self.focus == Pane::Artifacts && self.keymap.binding(Action::Chart).keys.contains(&key);
        match self.keymap.find(self.scope(), key) {
            Some((action, number)) => self.act(action, number),
            None if is_chart_key => self.act(Action::Chart, 0),
            None if self.focus != Pane::Composer => {}
            None if key.code == KeyCode::End && self.composer.is_empty() => {
                self.context.scroll = Scroll::END
            }
            None if key.code == KeyCode::Backspace && self.composer.is_empty() => {
                _ = self.context.draft.attachments.pop()
            }
            None if key.code == KeyCode::Esc => self.context.highlight.clear(),
            None => {
                self.composer.press(key);
                self.recall = None;
            }
        }
    }

    fn paste(&mut self, text: &str) {
        if let Err(limit) = limits::QUESTION.check(text.len()) {
            return self.fail(format!("The paste is {limit}. Attach it as a file."));
        }
        if self.overlay.is_some() {
            return self
                .type_in_overlay(|editor| editor.insert(&text.trim().replace(['\r', '\n'], " ")));
        }
        (self.focus, self.recall) = (Pane::Composer, None);
        self.composer.insert(text);
    }

    fn mouse(
        &mut self,
        MouseEvent {
            kind, column, row, ..
        }: MouseEvent,
    ) {
        let mut under = self
            .targets
            .iter()
            .rev()
            .filter(|(area, _)| area.contains((column, row).into()))
            .map(|(_, target)| *target);
        let top = under.clone().next();
        let pane = under.find_map(|target| {
            if let Target::Pane(pane) = target {
                Some(pane)
            } else {
                None
            }
        });
        match kind {
            MouseEventKind::ScrollUp | MouseEventKind::ScrollDown => {
                let step = Step::By(if kind == MouseEventKind::ScrollUp {
                    -WHEEL
                } else {
                    WHEEL
                });
                if self.overlay.is_some() {
                    self.move_in_overlay(step)
                } else {
                    self.go(pane.unwrap_or(Pane::Transcript), step)
                }
            }
            MouseEventKind::ScrollLeft if pane == Some(Pane::Artifacts) => self.slide_in_bench(-1),
            MouseEventKind::ScrollRight if pane == Some(Pane::Artifacts) => self.slide_in_bench(1),
            MouseEventKind::Down(MouseButton::Left) if self.overlay.is_some() => {
                if let Some(Target::Row(row)) = top {
                    self.choose(row);
                }
            }
            MouseEventKind::Down(MouseButton::Left) => {
                (self.focus, self.notice) = (pane.unwrap_or(self.focus), None);
                top.and_then(|target| self.click(target));
            }
            _ => {}
        }
    }

    fn click(&mut self, target: Target) -> Option<()> {
        match target {
            Target::Pane(_) => {}
            Target::Action(action) => self.act(action, 0),
            Target::Suggestion(number) => self.act(Action::Suggestion, number),
            Target::Turn(place) => self.context.picked = Some(place),
            Target::Artifact(spot) => {
                (self.context.selected, self.focus) = (Some(spot), Pane::Artifacts)
            }
            Target::Tab(number) => self.context.bench_mut()?.show(*Tab::ALL.get(number)?),
            Target::Context(row) => {
                self.list_cursor = row;
                self.act(Action::Open, 0);
            }
            Target::Steps(place) => {
                self.context.picked = Some(place);
                self.act(Action::ToggleSteps, 0);
            }
            Target::Header(column) => {
                self.grid_mut()?.column = column;
                self.act(Action::Sort, 0);
            }
            Target::Cell(row, column) => {
                let grid = self.grid_mut()?;
                (grid.row, grid.column) = (row, column);
            }
            Target::Row(row) => {
                let Some(Preview::Tree(tree)) = &mut self.context.bench_mut()?.preview else {
                    return None;
                };
                tree.go(Step::First);
                tree.go(Step::By(row.cast_signed()));
                tree.fold(None);
            }
        }
        Some(())
    }
}
