//! The bottom line: how the turn stands or what just happened, and the keys that work now.

use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};

use super::surface::{Surface, split_bottom, split_left};
use super::{lines, theme};
use crate::app::action::{Action, AppAction, CheckAction, ComposerAction, WriteUpAction};
use crate::app::artifacts::pane::Tab;
use crate::app::overlays::form::Input;
use crate::app::overlays::state::Overlay;
use crate::app::viewport::Target;
use crate::app::{App, Notice, Pane};
use crate::text;

const MAX_NOTICE_ROWS: usize = 4;
/// The cells between two hints.
const HINT_GAP: usize = 2;
/// The cells that the turn's standing leaves to the hints, where the line is wide enough.
const HINTS_WIDTH: usize = 26;

/// Returns the area that is left above it.
pub fn draw(surface: &mut Surface<'_>, screen: Rect, app: &App) -> Rect {
    let width = usize::from(screen.width).saturating_sub(2);
    let message = match &app.notice {
        Some(Notice::Note(words)) => lines::plain(words, theme::PLAIN, width),
        Some(Notice::Error(words)) => lines::plain(&format!("✗ {words}"), theme::BAD, width),
        // The write-up has many keys, and covers the turn that the words would be about.
        None if matches!(app.open_overlay, Some(Overlay::WriteUp(_))) => vec![Line::default()],
        None => vec![standing(app, width)],
    };
    let (body, area) = split_bottom(screen, message.len().min(MAX_NOTICE_ROWS));
    let area = area.inner(Margin::new(1, 0));
    surface.put_all(area, &message);
    if let [only] = &message[..] {
        let taken = match lines::width(only) {
            0 => 0,
            cells => cells + HINT_GAP,
        };
        draw_hints(surface, split_left(area, taken).1, hints(app));
    }
    body
}

fn standing(app: &App, width: usize) -> Line<'static> {
    let context = &app.context;
    let mut line = Line::default();
    let mut words = Vec::new();
    match (&context.run, context.last()) {
        (Some(run), Some(turn)) => {
            let elapsed = app.now.saturating_duration_since(run.began);
            let latest_step = turn.steps.last().map(|step| &step.title);
            line.extend([lines::spinner(elapsed), lines::gap(1)]);
            words.push(turn.state.to_string());
            words.push(format!("{} s", elapsed.as_secs()));
            words.extend(run.waiting.as_ref().or(latest_step).cloned());
        }
        (None, Some(turn)) if app.focus == Pane::Composer => {
            line.extend([theme::symbol(turn.state), lines::gap(1)]);
            words.push(turn.state.to_string());
            if context.runs_elsewhere() {
                words.push("elsewhere".into());
            } else {
                words.push(lines::duration(turn.elapsed));
            }
        }
        _ => {}
    }
    if let Some(routine) = &app.repeating.routine {
        words.push(format!("routine {}/{}", routine.done, routine.total));
    }
    let background = app.background_turns();
    if background > 0 {
        words.push(format!("{background} in the background"));
    }
    let room = width.saturating_sub(HINTS_WIDTH).max(width / 2);
    line.push_span(lines::clipped(&words.join(" · "), theme::PLAIN, room));
    line
}

struct Hint {
    key: String,
    word: &'static str,
    /// What a click on it does.
    action: Option<Action>,
}

impl Hint {
    fn width(&self) -> usize {
        text::width(&self.key) + 1 + self.word.len()
    }
}

/// The most wanted first.
fn hints(app: &App) -> Vec<Hint> {
    if let Some(overlay) = &app.open_overlay {
        let hint = |&(key, word): &(&str, &'static str)| Hint {
            key: key.to_owned(),
            word,
            action: None,
        };
        return overlay_hints(overlay).iter().map(hint).collect();
    }
    let scope = app.key_scope();
    let mut bindings: Vec<_> = app.keys.in_scope(scope).collect();
    bindings.sort_by_key(|binding| {
        (
            !is_urgent(binding.action, app),
            scope.distance_to(binding.scope),
        )
    });
    let mut hints = Vec::new();
    for binding in bindings {
        if let (Some(key), Some(word)) = (binding.keys.first(), binding.hint)
            && app.offers(binding.action)
            && is_worth_a_hint(binding.action, app)
        {
            hints.push(Hint {
                key: key.to_string(),
                word,
                action: Some(binding.action),
            });
        }
    }
    hints
}

/// The write-up takes room in the footer once something is in it.
fn is_worth_a_hint(action: Action, app: &App) -> bool {
    action != WriteUpAction::Open.into()
        || app
            .write_up()
            .is_some_and(|write_up| !write_up.stars.is_empty())
}

fn is_urgent(action: Action, app: &App) -> bool {
    match action {
        Action::App(AppAction::Interrupt)
        | Action::Composer(ComposerAction::Retry)
        | Action::Check(CheckAction::FetchWhole) => true,
        Action::WriteUp(WriteUpAction::Star) => true,
        Action::Check(CheckAction::EditSql) => {
            app.context.pane().is_some_and(|pane| pane.tab == Tab::Sql)
        }
        _ => false,
    }
}

fn overlay_hints(overlay: &Overlay) -> &'static [(&'static str, &'static str)] {
    const SCROLL: (&str, &str) = ("↑↓", "scroll");
    const CLOSE: (&str, &str) = ("Esc", "close");
    const CANCEL: (&str, &str) = ("Esc", "cancel");
    const FIELD: (&str, &str) = ("↑↓", "field");
    const KEEP: (&str, &str) = ("Enter", "keep");
    match overlay {
        Overlay::Prompt(_) => &[("Enter", "accept"), CANCEL],
        Overlay::Confirm(_) => &[("y", "yes"), ("n", "no")],
        Overlay::Form(form) => match form.focused() {
            Some(Input::Options(options)) if options.ticked.is_some() => {
                &[("←→", "move"), ("Space", "tick"), FIELD, KEEP, CANCEL]
            }
            Some(Input::Options(_)) => &[("←→", "choose"), FIELD, KEEP, CANCEL],
            _ => &[FIELD, KEEP, CANCEL],
        },
        Overlay::Picker(_) => &[("↑↓", "move"), ("Enter", "choose"), CLOSE],
        Overlay::WriteUp(_) => &[
            ("Enter", "edit"),
            ("h", "heading"),
            ("J K", "move"),
            ("x", "remove"),
            ("p", "preview"),
            ("e", "export"),
            ("g", "go to"),
            CLOSE,
        ],
        Overlay::Preview { .. } => &[SCROLL, ("e", "export"), ("Esc", "back")],
        Overlay::Help(_) => &[SCROLL, CLOSE],
        Overlay::Card { raw: true, .. } => &[SCROLL, ("r", "readable"), CLOSE],
        Overlay::Card { raw: false, .. } => &[SCROLL, ("/", "search"), ("r", "raw JSON"), CLOSE],
    }
}

/// Draws as many as fit, against the right. The last one leads to all the others, so it goes last.
fn draw_hints(surface: &mut Surface<'_>, area: Rect, mut hints: Vec<Hint>) {
    let room = usize::from(area.width) + HINT_GAP;
    while total_width(&hints) > room {
        hints.remove(hints.len().saturating_sub(2));
    }
    let mut column = room - total_width(&hints);
    for hint in &hints {
        let line = Line::from(vec![
            Span::raw(&hint.key),
            lines::gap(1),
            Span::styled(hint.word, theme::FAINT),
        ]);
        surface.put(split_left(area, column).1, 0, &line);
        if let Some(action) = hint.action {
            surface.clickable(area, 0, column, hint.width(), Target::Action(action));
        }
        column += hint.width() + HINT_GAP;
    }
}

fn total_width(hints: &[Hint]) -> usize {
    hints.iter().map(|hint| hint.width() + HINT_GAP).sum()
}
