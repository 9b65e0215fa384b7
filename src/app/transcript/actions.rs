//! Moving about in the transcript, and the actions on the turn that the user is at.

use crate::app::action::TranscriptAction;
use crate::app::artifacts::limits;
use crate::app::composer::command;
use crate::app::focus::Pane;
use crate::app::open_context::Context;
use crate::app::outbox::{Outbox, Outcome};
use crate::app::scroll::{Motion, Scroll};
use crate::app::viewport::TranscriptViewport;
use crate::conversation::TurnIndex;

pub fn is_available(action: TranscriptAction, context: &Context) -> bool {
    action == TranscriptAction::ToggleSteps || !context.is_new()
}

pub fn act(action: TranscriptAction, context: &mut Context, out: &mut Outbox) {
    match action {
        TranscriptAction::ToggleSteps => toggle_steps(context),
        TranscriptAction::PreviousTurn => step_through_turns(context, -1, out),
        TranscriptAction::NextTurn => step_through_turns(context, 1, out),
        TranscriptAction::EditQuestion => edit_question(context, out),
        TranscriptAction::CopyAnswer => copy_answer(context, out),
    }
}

pub fn go(context: &mut Context, motion: Motion) {
    context.picked = match motion {
        Motion::First => Some(0),
        Motion::By(_) | Motion::Last => None,
    };
    context.scroll.go(motion);
}

/// Opens the active turn's result, or its steps if it has none.
pub fn open(context: &mut Context, out: &mut Outbox) {
    if context.select_in_turn(context.active_turn()) {
        out.focus(Pane::Artifacts);
    } else {
        toggle_steps(context);
    }
}

pub fn pick(context: &mut Context, turn: TurnIndex) {
    context.picked = Some(turn.0);
}

/// Lets go of the picked turn, so that the one in view is the active one again.
pub fn leave(context: &mut Context) {
    context.picked = None;
}

/// Shows a turn from its top, with its result.
pub fn go_to_turn(context: &mut Context, turn: TurnIndex) {
    pick(context, turn);
    context.scroll = Scroll::top_of(turn);
    context.select_in_turn(turn);
}

/// Shows a turn that a search found, at the `text` that was searched for.
pub fn go_to_match(context: &mut Context, turn: TurnIndex, text: String) {
    go_to_turn(context, turn);
    context.highlight = text;
    context.seek = Some(turn.0);
}

/// Takes in where the last frame left the view.
pub fn settle(context: &mut Context, viewport: TranscriptViewport) {
    context.scroll = viewport.scroll;
    if let Some(turn) = viewport.turn_in_view {
        context.in_view = turn.0;
    }
    if viewport.shows_end {
        context.has_news = false;
    }
    if viewport.has_sought {
        context.seek = None;
    }
}

fn step_through_turns(context: &mut Context, by: isize, out: &mut Outbox) {
    let index = Motion::By(by).apply(context.active_turn().0, context.info.turns);
    go_to_turn(context, TurnIndex(index));
    out.focus(Pane::Transcript);
}

fn toggle_steps(context: &mut Context) {
    let turn = context.active_turn();
    if context.open_steps.remove(&turn.0) {
        return;
    }
    context.open_steps.insert(turn.0);
    // Stop following the end, or the opened steps would scroll away.
    if context.scroll.follows_end() && context.run.is_none() {
        context.scroll = Scroll::top_of(turn);
    }
}

fn edit_question(context: &Context, out: &mut Outbox) {
    if let Some(turn) = context.turn(context.active_turn()) {
        out.outcome(Outcome::Offer {
            text: command::spelling(&turn.question),
            attachments: Some(turn.question.attachments.clone()),
        });
    }
}

/// Copies the answer's prose. An answer that has none, such as a local query's, is its result.
fn copy_answer(context: &mut Context, out: &mut Outbox) {
    let index = context.active_turn();
    let Some(turn) = context.turn(index) else {
        return;
    };
    let bytes = turn.prose().map(str::len).sum();
    if bytes > 0 {
        match limits::check_text_to_copy(bytes) {
            Ok(()) => out.copy(turn.text(), "the answer"),
            Err(too_large) => out.error(too_large.to_string()),
        }
    } else if context.select_in_turn(index) {
        out.outcome(Outcome::CopyArtifact);
    } else {
        out.note("This turn has no answer to copy.");
    }
}
