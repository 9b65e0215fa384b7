//! The line under a question, with its date, its agent and its steps, and the list that it opens.

use ratatui::text::{Line, Span};

use crate::app::App;
use crate::app::action::TranscriptAction;
use crate::artifact::{Step, Turn};
use crate::conversation::TurnIndex;
use crate::text;
use crate::ui::cache::Cache;
use crate::ui::lines::{self, Lines};
use crate::ui::{markdown, theme};

/// The steps that an opened list shows, counted from the latest.
const MAX_STEPS: usize = 200;

pub fn lines(app: &App, turn: &Turn, index: TurnIndex, width: usize, cache: &mut Cache) -> Lines {
    let is_open = app.context.open_steps.contains(&index.0);
    let mut lines = Lines::new();
    let byline = app.byline(&turn.question);
    let under_question =
        |words: &str| lines::clipped(&format!("  {words}"), theme::FAINT, width).into();
    match summary(app, turn, index, is_open) {
        Some((symbol, mut words)) => {
            if !turn.state.is_running() {
                let both = format!("{byline} · {words}");
                if text::width(&both) + 2 <= width {
                    words = both;
                } else {
                    lines.push(under_question(&byline));
                }
            }
            let words = lines::clipped(&format!(" {words}"), theme::FAINT, width.saturating_sub(1));
            lines.push(Line::from(vec![symbol, words]));
        }
        None => lines.push(under_question(&byline)),
    }
    if is_open && let Some(latest) = turn.steps.last() {
        let key = (turn.steps.len(), width);
        lines.extend_from_slice(&cache.of(latest, key, || list(turn, width)));
    }
    lines
}

/// A symbol and some words, unless the turn is over and took no steps.
fn summary(
    app: &App,
    turn: &Turn,
    index: TurnIndex,
    is_open: bool,
) -> Option<(Span<'static>, String)> {
    if let Some(run) = app.context.run_of(index) {
        let elapsed = app.now.saturating_duration_since(run.began);
        let mut words = format!("{} · {} s", turn.state, elapsed.as_secs());
        let latest_step = turn.steps.last().map(|step| &step.title);
        if let Some(latest) = run.waiting.as_ref().or(latest_step) {
            words += &format!(" · {latest}");
        }
        return Some((lines::spinner(elapsed), words));
    }
    if turn.state.is_running() {
        let words = "working in another askgrid".into();
        return Some((theme::symbol(turn.state), words));
    }
    if turn.steps.is_empty() {
        return None;
    }
    let count = text::count(turn.steps.len(), "step");
    let mut words = format!("{count} · {}", lines::duration(turn.elapsed));
    if app.context.active_turn() == index {
        words += &format!(" · {}", app.keys.label(TranscriptAction::ToggleSteps));
    }
    let marker = if is_open { "▾" } else { "▸" };
    Some((Span::styled(marker, theme::FAINT), words))
}

fn list(turn: &Turn, width: usize) -> Lines {
    let mut lines = Lines::new();
    let hidden = turn.steps.len().saturating_sub(MAX_STEPS);
    if hidden > 0 {
        let words = format!("  … {}", text::count(hidden, "earlier step"));
        lines.push(Line::styled(words, theme::FAINT));
    }
    for step in &turn.steps[hidden..] {
        let bullet = Span::styled("  · ", theme::FAINT);
        lines.extend(lines::beside(bullet, width, |width| step_text(step, width)));
    }
    lines
}

fn step_text(step: &Step, width: usize) -> Lines {
    let mut lines = lines::plain(&step.title, theme::PLAIN, width);
    for line in markdown::render(step.body.head(), width) {
        lines.push(line.style(theme::FAINT));
    }
    lines
}
