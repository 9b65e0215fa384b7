//! The questions that the agent suggests: its card's examples at first, then its follow-ups.

use crate::a2a::Card;
use crate::app::open_context::Context;

/// One for each digit key.
const MAX_SUGGESTIONS: usize = 9;

pub(crate) fn suggestions(context: &Context, card: Option<&Card>) -> Vec<String> {
    let mut questions = match (context.last(), card) {
        (Some(turn), _) if !turn.state.is_running() => turn.follow_ups.clone(),
        (None, Some(card)) if context.is_new() => card.starters(),
        _ => Vec::new(),
    };
    // A suggestion is the agent's text, and must not act as one of the composer's commands.
    questions.retain(|question| !question.trim_start().starts_with('/'));
    questions.truncate(MAX_SUGGESTIONS);
    questions
}
