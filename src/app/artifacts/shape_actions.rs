//! The actions that shape a result. Each edits its shape, or opens a form or a list that will.

use super::forms;
use super::menus;
use super::pane::{ArtifactPane, Tab};
use super::steps::{self, OtherKeys};
use super::table;
use crate::app::action::ShapeAction;
use crate::app::focus::Pane;
use crate::app::keymap::Keymap;
use crate::app::open_context::Context;
use crate::app::outbox::Outbox;

pub fn is_available(action: ShapeAction, context: &Context) -> bool {
    let Some(pane) = context.pane().filter(|_| table::is_available(context)) else {
        return false;
    };
    match action {
        ShapeAction::Undo => pane.shaping.can_undo(),
        ShapeAction::Redo => pane.shaping.can_redo(),
        ShapeAction::Steps | ShapeAction::Original => !pane.shaping.shape().is_empty(),
        _ => true,
    }
}

pub fn act(action: ShapeAction, context: &mut Context, keys: &Keymap, out: &mut Outbox) {
    if !is_available(action, context) {
        out.note(match action {
            _ if !table::is_available(context) => "There is no table here.",
            ShapeAction::Undo => "There is nothing to undo.",
            ShapeAction::Redo => "There is nothing to redo.",
            _ => "Nothing has been done to this table yet.",
        });
        return;
    }
    out.focus(Pane::Artifacts);
    let Some(pane) = context.pane_mut() else {
        return;
    };
    match action {
        ShapeAction::Undo => pane.shaping.undo(),
        ShapeAction::Redo => pane.shaping.redo(),
        ShapeAction::Original => pane.shaping.shows_original ^= true,
        ShapeAction::Steps => out.show(menus::steps(pane.shaping.shape())),
        _ if table::refuses_change(pane, out) => {}
        ShapeAction::EditChart => forms::open_chart(context, out),
        ShapeAction::Name => forms::open_name(context, out),
        ShapeAction::New(kind) => {
            pane.tab = Tab::Table;
            forms::open_new_step(kind, context, out);
        }
        on_column => act_on_column(on_column, pane, keys, out),
    }
}

fn act_on_column(action: ShapeAction, pane: &mut ArtifactPane, keys: &Keymap, out: &mut Outbox) {
    let Some(grid) = &pane.grid else {
        return;
    };
    let (Some(column), Some(name)) = (grid.current_column(), steps::name_at(grid, grid.column))
    else {
        return;
    };
    pane.tab = Tab::Table;
    let shaping = &mut pane.shaping;
    match action {
        ShapeAction::Menu => out.show(menus::column(column, keys)),
        ShapeAction::ThenSort => steps::cycle_sort(shaping, name, OtherKeys::Keep),
        ShapeAction::MoveLeft => steps::move_column(shaping, grid, -1),
        ShapeAction::MoveRight => steps::move_column(shaping, grid, 1),
        ShapeAction::Totals => steps::toggle_totals(shaping),
        _ => {}
    }
}

/// Answers a choice from the list of steps.
pub fn choose(choice: menus::StepChoice, context: &mut Context, out: &mut Outbox) {
    let Some(pane) = context.pane_mut() else {
        return;
    };
    let shaping = &mut pane.shaping;
    match choice {
        menus::StepChoice::Edit(index) => forms::open_step(index, context, out),
        menus::StepChoice::Remove(index) => shaping.edit(|shape| {
            if index < shape.steps.len() {
                shape.steps.remove(index);
            }
        }),
        menus::StepChoice::RemoveChart => shaping.edit(|shape| shape.chart = None),
        menus::StepChoice::RemoveAll => shaping.edit(|shape| *shape = Default::default()),
    }
}
