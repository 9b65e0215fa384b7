//! What the agent suggests saying: its card's examples at first, then its follow-ups or choices.

use crate::a2a::Card;
use crate::app::open_context::Context;

/// One for each digit key.
const MAX_SUGGESTIONS: usize = 9;

pub(crate) fn suggestions(context: &Context, card: Option<&Card>) -> Vec<String> {
    if let Some(prompt) = context.prompt() {
        let choices = prompt.choices().into_iter().take(MAX_SUGGESTIONS);
        return choices.map(as_no_command).collect();
    }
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

/// A choice keeps its number, so one that looks like a command is quoted and not left out.
fn as_no_command(choice: String) -> String {
    if choice.trim_start().starts_with('/') {
        format!("“{choice}”")
    } else {
        choice
    }
}
