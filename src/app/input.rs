//! Routing keys, pastes and the mouse to the overlay, an action or the composer.

use std::time::Instant;

use crossterm::event::{Event, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::action::{
    Action, AppAction, ArtifactAction, ComposerAction, Navigation, OverlayAction, TableAction,
    TranscriptAction,
};
use super::composer::burst::Stroke;
use super::focus::Pane;
use super::key::Key;
use super::overlays::state::Overlay;
use super::scroll::Motion;
use super::state::App;
use super::viewport::Target;
use super::{artifacts, overlays, transcript};
use crate::limits;

/// The rows that one notch of the wheel moves by.
const WHEEL_ROWS: isize = 3;

impl App {
    pub(super) fn input(&mut self, event: Event, at: Instant) {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.key(key.into(), at),
            Event::Paste(text) => self.paste(&text),
            Event::Mouse(mouse) => self.mouse(mouse),
            Event::FocusGained | Event::FocusLost => {
                self.terminal_has_focus = event == Event::FocusGained;
                return;
            }
            Event::Key(_) | Event::Resize(..) => return,
        }
        self.bookmarks.schedule(self.now);
    }

    /// In the composer, a key may be part of a paste that the terminal did not mark as one.
    fn key(&mut self, key: Key, at: Instant) {
        if self.focus != Pane::Composer || self.open_overlay.is_some() {
            self.press(key);
            return;
        }
        for stroke in self.burst.feed(key, at) {
            match stroke {
                Stroke::Key(key) => self.press(key),
                Stroke::Text(character) => self.composer.insert(&character.to_string()),
            }
        }
    }

    pub(super) fn press(&mut self, key: Key) {
        self.notice = None;
        let action = self.action_of(key).map(|(action, _)| action);
        let is_interrupt = action == Some(AppAction::Interrupt.into());
        self.is_about_to_quit &= is_interrupt;
        // These work over any overlay, so the write-up leaves them to the usual handling.
        let is_for_app = matches!(
            action,
            Some(
                Action::App(AppAction::Interrupt | AppAction::Quit | AppAction::Suspend)
                    | Action::Overlay(OverlayAction::Help)
            )
        );
        if let Some(Overlay::WriteUp(board)) = self.open_overlay
            && !is_for_app
        {
            self.press_on_board(board, key);
        } else if let Some(Overlay::Preview { board, .. }) = self.open_overlay
            && self.press_on_preview(board, key)
        {
            // The preview has taken the key.
        } else if let Some(overlay) = &mut self.open_overlay {
            let reply = overlays::keys::press(overlay, key, &self.keys, self.page, &mut self.out);
            self.reply(reply);
        } else if let Some((action, number)) = self.action_of(key) {
            self.dispatch(action, number);
        } else if self.focus == Pane::Composer {
            self.composer_pane().press(key);
        }
        self.deliver_outcomes();
    }

    fn action_of(&self, key: Key) -> Option<(Action, usize)> {
        let bound = self.keys.find(self.key_scope(), key);
        // The chart tab tells of the key that charts the table, so that key works from any tab.
        let chart = Action::Table(TableAction::Chart);
        if bound.is_none() && self.focus == Pane::Artifacts && self.keys.keys(chart).contains(&key)
        {
            return Some((chart, 0));
        }
        bound
    }

    fn paste(&mut self, text: &str) {
        if let Err(limit) = limits::QUESTION.check(text.len()) {
            self.out
                .error(format!("The paste is {limit}. Attach it as a file."));
        } else if let Some(overlay) = &mut self.open_overlay {
            overlays::keys::paste(overlay, text, &mut self.out);
        } else {
            self.focus = Pane::Composer;
            self.composer_pane().paste(text);
        }
    }

    fn mouse(&mut self, mouse: MouseEvent) {
        let position = Position::new(mouse.column, mouse.row);
        let pane = self.hit_areas.pane_at(position);
        let is_over_artifacts = pane == Some(Pane::Artifacts);
        match mouse.kind {
            MouseEventKind::ScrollUp => self.wheel(pane, Motion::By(-WHEEL_ROWS)),
            MouseEventKind::ScrollDown => self.wheel(pane, Motion::By(WHEEL_ROWS)),
            MouseEventKind::ScrollLeft if is_over_artifacts => {
                artifacts::navigation::slide(&mut self.context, -1);
            }
            MouseEventKind::ScrollRight if is_over_artifacts => {
                artifacts::navigation::slide(&mut self.context, 1);
            }
            MouseEventKind::Down(MouseButton::Left) => {
                let target = self.hit_areas.top_at(position);
                if self.open_overlay.is_some() {
                    self.click_in_overlay(target);
                } else if let Some(Target::Divider(pane)) = target {
                    self.dragged_divider = Some(pane);
                } else {
                    self.focus = pane.unwrap_or(self.focus);
                    self.notice = None;
                    self.click(target);
                }
            }
            MouseEventKind::Drag(MouseButton::Left) => self.drag_divider(mouse.column),
            MouseEventKind::Up(MouseButton::Left) => self.release_divider(),
            _ => {}
        }
    }

    fn wheel(&mut self, pane: Option<Pane>, motion: Motion) {
        match &mut self.open_overlay {
            Some(overlay) => overlay.go(motion),
            None => self.go(pane.unwrap_or(Pane::Transcript), motion),
        }
    }

    fn click_in_overlay(&mut self, target: Option<Target>) {
        if let Some(Overlay::Form(form)) = &mut self.open_overlay
            && let Some(Target::Field { field, option }) = target
        {
            form.click(field, option);
        }
        if let Some(Overlay::Picker(picker)) = &mut self.open_overlay
            && let Some(Target::Row(row)) = target
            && let Some(choice) = picker.choose(row)
        {
            self.choose(choice);
        }
    }

    fn click(&mut self, target: Option<Target>) {
        let context = &mut self.context;
        match target {
            None | Some(Target::Pane(_) | Target::Divider(_) | Target::Field { .. }) => {}
            Some(Target::Action(action)) => self.dispatch(action, 0),
            Some(Target::Context(row)) => {
                self.list_cursor = row;
                self.dispatch(Navigation::Open.into(), 0);
            }
            Some(Target::Turn(turn)) => transcript::actions::pick(context, turn),
            Some(Target::Steps(turn)) => {
                transcript::actions::pick(context, turn);
                self.dispatch(TranscriptAction::ToggleSteps.into(), 0);
            }
            Some(Target::Suggestion(number)) => {
                self.dispatch(ComposerAction::AskSuggestion.into(), number);
            }
            Some(Target::Artifact(artifact)) => {
                context.select(artifact);
                self.focus = Pane::Artifacts;
            }
            Some(Target::Tab(number)) => self.dispatch(ArtifactAction::ShowTab.into(), number),
            Some(Target::Header { column }) => {
                artifacts::navigation::click_cell(context, None, column);
                self.dispatch(TableAction::Sort.into(), 0);
            }
            Some(Target::Cell { row, column }) => {
                artifacts::navigation::click_cell(context, Some(row), column);
            }
            Some(Target::Row(row)) => artifacts::navigation::click_node(context, row),
        }
    }
}
