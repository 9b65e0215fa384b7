//! Resizing the panes by key and by mouse.

use super::action::RoomAction;
use super::effect::Effect;
use super::focus::Pane;
use super::room::{NUDGE, Room};
use super::state::App;

impl App {
    pub(super) fn resize(&mut self, action: RoomAction) {
        match action {
            RoomAction::FoldList => {
                if !self.room.toggle_list() {
                    self.out
                        .note("The list of contexts shows wherever there is room for it.");
                } else {
                    self.out
                        .note("The list of contexts is folded away. Tab still reaches it.");
                    if self.focus == Pane::Contexts {
                        self.focus = Pane::Composer;
                    }
                }
            }
            RoomAction::Widen | RoomAction::Narrow => {
                let by = if action == RoomAction::Widen {
                    NUDGE
                } else {
                    -NUDGE
                };
                if self.zoomed || !self.room.widen(by, self.hit_areas.width(), self.focus) {
                    self.out.note("This pane has the whole width.");
                }
            }
            RoomAction::Reset => self.room = Room::default(),
        }
        self.out.effect(Effect::SaveRoom(self.room.clone()));
    }

    /// Follows the mouse to the column `x`, if it holds a divider.
    pub(super) fn drag_divider(&mut self, x: u16) {
        if let Some(pane) = self.dragged_divider {
            self.room
                .move_divider(pane, x, self.hit_areas.width(), self.focus);
        }
    }

    pub(super) fn release_divider(&mut self) {
        if self.dragged_divider.take().is_some() {
            self.out.effect(Effect::SaveRoom(self.room.clone()));
        }
    }
}
