//! askgrid's own words in the transcript: the welcome, how a turn ended, and what can come next.

use ratatui::text::{Line, Span};

use crate::a2a::Card;
use crate::app::App;
use crate::app::action::{
    Action, AppAction, CheckAction, ComposerAction, ContextsAction, NewStep, OverlayAction,
    RepeatAction, ShapeAction, WriteUpAction,
};
use crate::app::agents::CardState;
use crate::app::composer::retry::Remedy;
use crate::artifact::Turn;
use crate::conversation::{Failure, Fault, Kind, State, TurnIndex};
use crate::settings::DEMO;
use crate::text;
use crate::ui::lines::{self, Lines};
use crate::ui::{markdown, theme};

const MAX_DESCRIPTION_BYTES: usize = 1000;

/// A state's symbol, with a headline and some paragraphs beside it. Empty ones are left out.
fn notice(state: State, headline: &str, paragraphs: &[&str], width: usize) -> Lines {
    let Span { content, style } = theme::symbol(state);
    lines::beside(Span::styled(format!("{content} "), style), width, |width| {
        let mut lines = lines::plain(headline, style, width);
        for paragraph in paragraphs.iter().filter(|paragraph| !paragraph.is_empty()) {
            lines.extend(lines::plain(paragraph, theme::PLAIN, width));
        }
        lines
    })
}

pub fn ending(app: &App, turn: &Turn, index: TurnIndex, width: usize) -> Lines {
    let is_last = app.context.last_index() == Some(index);
    if let Some(failure) = &turn.failure {
        let remedy = match Remedy::of(&app.context) {
            Some(remedy) if is_last => {
                let key = app.keys.label(ComposerAction::Retry);
                format!("{key} {}.", remedy.description())
            }
            _ => String::new(),
        };
        return failed(turn.state, failure, &remedy, width);
    }
    let headline = match turn.state {
        State::InputRequired if is_last => "The agent waits for your reply.",
        State::AuthRequired if is_last => {
            "The agent waits for sign-in. Do as it says, then reply to go on."
        }
        State::Completed if turn.shown_blocks().next().is_none() => {
            "The task completed with no answer."
        }
        _ => return Lines::new(),
    };
    notice(turn.state, headline, &[], width)
}

fn failed(state: State, failure: &Failure, remedy: &str, width: usize) -> Lines {
    if state == State::Cancelled {
        return notice(state, &failure.message, &[&failure.advice, remedy], width);
    }
    let paragraphs = [failure.message.as_str(), &failure.advice, remedy];
    notice(state, &text::sentence(&state), &paragraphs, width)
}

/// A line for each star of a turn, with its note under it.
pub fn stars(app: &App, index: TurnIndex, width: usize) -> Lines {
    let mut lines = Lines::new();
    for star in app.stars_of(index) {
        let what = if star.of.result.is_empty() {
            "This turn"
        } else {
            "Its result"
        };
        let label = match star.words.heading.as_str() {
            "" => format!("★ {what} is in the write-up"),
            heading => format!("★ {heading}"),
        };
        lines.push(lines::clipped(&label, theme::ACCENT, width).into());
        lines.extend(note_lines(&star.words.note, width));
    }
    lines
}

/// The analyst's own words, set off from the agent's.
pub fn note_lines(note: &str, width: usize) -> Lines {
    if note.is_empty() {
        return Lines::new();
    }
    let mut lines = markdown::render(note, width.saturating_sub(2));
    for line in &mut lines {
        line.spans.insert(0, Span::styled("▌ ", theme::ACCENT));
    }
    lines
}

/// What a new context shows in place of turns.
pub fn welcome(app: &App, width: usize) -> Lines {
    let mut lines = lines::plain(app.agent_name(), theme::ACCENT.bold(), width);
    let card = app.card_state().and_then(CardState::card);
    let failure = app.card_state().and_then(|state| state.failure.as_ref());
    if let Some(card) = card {
        lines.extend(introduction(card, width));
    } else if failure.is_none() {
        lines.push(Line::styled("Reading its card…", theme::FAINT));
    }
    if let Some(failure) = failure {
        let mut sign_in = String::new();
        if failure.fault == Fault::SignIn {
            let key = app.keys.label(OverlayAction::Commands);
            sign_in = format!("Or choose “Sign in” under {key}.");
        }
        let paragraphs = [failure.advice.as_str(), &sign_in];
        lines.push(Line::default());
        lines.extend(notice(State::Failed, &failure.message, &paragraphs, width));
    }
    lines
}

fn introduction(card: &Card, width: usize) -> Lines {
    let end = card.description.floor_char_boundary(MAX_DESCRIPTION_BYTES);
    let mut lines = markdown::render(&card.description[..end], width);
    let tables = card.dataset().tables.join(", ");
    if !tables.is_empty() {
        lines.push(lines::clipped(&format!("Tables: {tables}"), theme::FAINT, width).into());
    }
    lines
}

/// The next stop of a short tour, after each of the first answers of the demo.
fn demo_tip(app: &App) -> Option<String> {
    let key = |action: Action| app.keys.label(action);
    let tip = match app.context.info.turns {
        1 => format!(
            "{} asks again and compares. Try it on “late flights by origin”.",
            key(RepeatAction::AskAgain.into())
        ),
        2 => format!(
            "On a result, {} goes to the cells behind each figure of the answer.",
            key(CheckAction::NextFigure.into())
        ),
        3 => format!(
            "Ask for “flights by month and origin”, then {} and {} to pivot.",
            key(AppAction::NextPane.into()),
            key(ShapeAction::New(NewStep::Pivot).into())
        ),
        4 => format!(
            "On a result, {} stars it. {} then opens your write-up.",
            key(WriteUpAction::Star.into()),
            key(WriteUpAction::Open.into())
        ),
        5 => format!(
            "To repeat these questions next week, find “routine” under {}.",
            key(OverlayAction::Commands.into())
        ),
        _ => return None,
    };
    Some(format!("Tip: {tip}"))
}

/// What the user can do next, and what waits to be sent.
pub fn outlook(app: &App, width: usize) -> Lines {
    let context = &app.context;
    let mut lines = Lines::new();
    if let Some(prompt) = context.prompt() {
        if let Some(reach) = prompt.reach() {
            lines.extend(lines::plain(&reach, theme::NOTABLE, width));
        }
        if !prompt.choices().is_empty() {
            let words = "Press its key, or type the choice and press Enter.";
            lines.extend(lines::plain(words, theme::FAINT, width));
        }
    } else if !app.suggestions().is_empty() {
        let pick = app.keys.label(ComposerAction::RecallLater);
        let pick = pick.replace("Down", "↓");
        let ask = app.keys.label(ComposerAction::AskSuggestion);
        let words = format!("  {pick} picks one; {ask} asks the first");
        lines.push(lines::clipped(&words, theme::FAINT, width).into());
    }
    if context.is_new() && context.info.agent.address == DEMO {
        let words = format!(
            "\nTo ask your own agent, press {} and paste its URL or Google resource name, \
             or start askgrid with --agent.",
            app.keys.label(OverlayAction::Agents)
        );
        lines.extend(lines::plain(&words, theme::PLAIN, width));
    }
    if context.info.agent.address == DEMO
        && context
            .last()
            .is_some_and(|turn| turn.state == State::Completed && turn.question.kind == Kind::Ask)
        && context.run.is_none()
    {
        lines.extend(
            demo_tip(app)
                .iter()
                .flat_map(|tip| lines::plain(tip, theme::NOTABLE, width)),
        );
    }
    if let Some(cause) = &context.unsaved {
        let key = app.keys.label(ContextsAction::Export);
        let advice = format!("It will be saved as soon as it can be. {key} exports it.");
        let paragraphs = [cause.as_str(), &advice];
        lines.extend(notice(State::Failed, "Not saved.", &paragraphs, width));
    }
    for draft in &context.queue {
        let question = format!("› {}", draft.text);
        let waits = ("waits", theme::NOTABLE);
        lines.push(Line::default());
        lines.push(lines::ends((&question, theme::FAINT), waits, width));
    }
    lines
}
