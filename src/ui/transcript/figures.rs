//! What the transcript shows of an answer's figures: a mark on some, and one line under them all.

use ratatui::text::Line;

use crate::app::action::CheckAction;
use crate::app::{App, Pane};
use crate::conversation::TurnIndex;
use crate::ui::lines::{self, Lines};
use crate::ui::markdown::Mark;
use crate::ui::theme;

/// The marks in one passage of a turn's prose.
pub fn marks(app: &App, turn: TurnIndex, passage: usize) -> Vec<Mark> {
    let trace = app.figures.of(&app.context, turn);
    let Some(trace) = trace.filter(|trace| trace.has_tables) else {
        return Vec::new();
    };
    let current = app.figures.current(&app.context, turn);
    let mut marks = Vec::new();
    for (number, figure) in trace.figures.iter().enumerate() {
        let is_current = current == Some(number);
        let is_missing = figure.finding.is_none();
        if figure.place.passage == passage && (is_current || is_missing) {
            marks.push(Mark {
                bytes: figure.place.bytes.clone(),
                style: if is_current {
                    theme::FIGURE
                } else {
                    theme::DOUBT
                },
                suffix: if is_missing { "[?]" } else { "" },
            });
        }
    }
    marks
}

/// Whether a line holds the figure that the user has stepped to.
pub fn holds_current(line: &Line<'_>) -> bool {
    let cursor = theme::FIGURE.add_modifier;
    line.iter()
        .any(|span| span.style.add_modifier.contains(cursor))
}

pub fn summary(app: &App, turn: TurnIndex, width: usize) -> Lines {
    let Some(trace) = app.figures.of(&app.context, turn) else {
        return Lines::new();
    };
    let Some(mut words) = trace.summary() else {
        return Lines::new();
    };
    let style = match trace.missing().next() {
        Some(_) => theme::NOTABLE,
        None => theme::FAINT,
    };
    if app.focus == Pane::Transcript && app.context.active_turn() == turn {
        words += &format!(" · {} shows how", app.keys.label(CheckAction::NextFigure));
    }
    vec![lines::clipped(&words, style, width).into()]
}
