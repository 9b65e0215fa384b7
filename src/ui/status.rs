//! The bottom line: how the turn stands or what just happened, and the keys that work now.

use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};

use super::{Surface, lines, split_bottom, split_left, theme};
use crate::app::keys::{Action, Scope};
use crate::app::overlay::Overlay;
use crate::app::{App, Notice, Pane, Target};
use crate::text;

const NOTICE_ROWS: usize = 4;
const BETWEEN: usize = 2;

/// Returns the area that is left above it.
pub fn draw(surface: &mut Surface<'_>, screen: Rect, app: &App) -> Rect {
    let width = usize::from(screen.width).saturating_sub(2);
    let notice = app.notice.as_ref().map(|notice| match notice {
        Notice::Note(words) => lines::plain(words, theme::PLAIN, width),
        Notice::Error(words) => lines::plain(&format!("✗ {words}"), theme::BAD, width),
    });
    let left = notice.unwrap_or_else(|| vec![standing(app, width)]);
    let (body, area) = split_bottom(screen, left.len().min(NOTICE_ROWS));
    let area = area.inner(Margin::new(1, 0));
    surface.put_all(area, &left);
    if let [only] = &left[..] {
        draw_hints(
            surface,
            split_left(
                area,
                lines::width(only) + usize::from(lines::width(only) > 0),
            )
            .1,
            app,
        );
    }
    body
}

fn standing(app: &App, width: usize) -> Line<'static> {
    let context = &app.context;
    let mut words = Vec::new();
    let symbol = match (&context.run, context.last()) {
        (Some(run), Some(turn)) => {
            let elapsed = app.now.saturating_duration_since(run.began);
            words.extend([turn.state.to_string(), format!("{} s", elapsed.as_secs())]);
            words.extend(
                run.waiting
                    .clone()
                    .or_else(|| Some(turn.steps.last()?.title.clone())),
            );
            Some(lines::spinner(elapsed))
        }
        (None, Some(turn)) if app.focus == Pane::Composer => {
            let aside = if context.runs_elsewhere() {
                "elsewhere".into()
            } else {
                lines::duration(turn.elapsed)
            };
            words.extend([turn.state.to_string(), aside]);
            Some(theme::symbol(turn.state))
        }
        _ => None,
    };
    let background = app.background_turns();
    words.extend((background > 0).then(|| format!("{background} in the background")));
    let words = lines::clipped(
        &words.join(" · "),
        theme::PLAIN,
        width.saturating_sub(26).max(width / 2),
    );
    symbol
        .into_iter()
        .flat_map(|symbol| [symbol, lines::gap(1)])
        .chain([words])
        .collect()
}

/// Each hint's key and word, the most wanted first.
fn hints(app: &App) -> Vec<(String, &'static str, Option<Action>)> {
    let fixed = |hints: &[(&str, &'static str)]| {
        hints
            .iter()
            .map(|&(key, word)| (key.into(), word, None))
            .collect()
    };
    match &app.overlay {
        Some(Overlay::Prompt(_)) => return fixed(&[("Enter", "accept"), ("Esc", "cancel")]),
        Some(Overlay::Confirm(_)) => return fixed(&[("y", "yes"), ("n", "no")]),
        Some(Overlay::Picker(_)) => {
            return fixed(&[("↑↓", "move"), ("Enter", "choose"), ("Esc", "close")]);
        }
        Some(Overlay::Help(_)) => return fixed(&[("↑↓", "scroll"), ("Esc", "close")]),
        Some(Overlay::Card { raw, .. }) => {
            return fixed(&[
                ("↑↓", "scroll"),
                ("r", if *raw { "readable" } else { "raw JSON" }),
                ("Esc", "close"),
            ]);
        }
        None => {}
    }
    let here: Vec<Scope> = app.scope().chain().collect();
    let mut offered: Vec<_> = (app.keymap.bindings.iter())
        .filter(|binding| here.contains(&binding.scope) && app.is_available(binding.action))
        .collect();
    offered.sort_by_key(|binding| {
        let is_urgent = matches!(binding.action, Action::Interrupt | Action::Retry);
        (
            !is_urgent,
            here.iter().position(|scope| *scope == binding.scope),
        )
    });
    let hint = |binding: &crate::app::keys::Binding| {
        Some((
            binding.keys.first()?.to_string(),
            binding.hint?,
            Some(binding.action),
        ))
    };
    offered.into_iter().filter_map(hint).collect()
}

/// As many as fit. The last one leads to all the others, and always stays.
fn draw_hints(surface: &mut Surface<'_>, area: Rect, app: &App) {
    let mut hints = hints(app);
    let cells = |(key, word, _): &(String, &str, _)| BETWEEN + text::width(key) + 1 + word.len();
    let total = |hints: &[_]| hints.iter().map(cells).sum::<usize>();
    let room = usize::from(area.width) + BETWEEN;
    while total(&hints) > room {
        hints.remove(hints.len().saturating_sub(2));
    }
    let mut column = room - total(&hints);
    for hint in &hints {
        let line = Line::from(vec![
            Span::raw(&hint.0),
            lines::gap(1),
            Span::styled(hint.1, theme::FAINT),
        ]);
        surface.put(split_left(area, column).1, 0, &line);
        if let Some(action) = hint.2 {
            surface.offer(
                area,
                0,
                (column, cells(hint) - BETWEEN),
                Target::Action(action),
            );
        }
        column += cells(hint);
    }
}
