//! The entries that a turn has in the transcript, and the lines of each.

use std::rc::Rc;

use ratatui::layout::Size;
use ratatui::text::{Line, Span};

use super::cache::Cache;
use super::lines::{self, Lines};
use super::{markdown, preview, theme};
use crate::app::keys::Action;
use crate::app::{App, Pane, Target};
use crate::artifact::{Block, Passage, Turn};
use crate::conversation::{Fault, Kind, Question, State};
use crate::settings::DEMO;
use crate::text;

/// The steps that an opened list shows, counted from the latest.
const MOST_STEPS: usize = 200;

#[derive(Clone)]
pub enum Entry<'a> {
    Gap,
    Question(&'a Question),
    Steps(&'a Turn),
    Prose(&'a Passage),
    /// With its place among the turn's artifacts.
    Artifact(usize, &'a Block),
    Ending(&'a Turn),
    Suggestion(usize, String),
    /// What the user can do next, and what waits to be sent.
    Outlook,
    Welcome,
    Unloaded,
}

/// Entries only ever join a running turn near its end, so an anchor above them holds.
pub fn of(app: &App, place: usize) -> impl Iterator<Item = Entry<'_>> {
    let mut entries = Vec::from_iter((place > 0).then_some(Entry::Gap));
    match app.context.turns.get(&place) {
        None if app.context.info.turns == 0 => entries.push(Entry::Welcome),
        None => entries.push(Entry::Unloaded),
        Some(turn) => {
            entries.extend([Entry::Question(&turn.question), Entry::Steps(turn)]);
            let mut artifacts = 0..;
            for block in &turn.blocks {
                let Block::Prose(passages) = block else {
                    entries.extend(artifacts.next().map(|index| Entry::Artifact(index, block)));
                    continue;
                };
                if matches!(entries.last(), Some(Entry::Prose(above)) if !above.text.ends_with("\n\n"))
                {
                    entries.push(Entry::Gap);
                }
                entries.extend(passages.iter().map(Entry::Prose));
            }
            entries.push(Entry::Ending(turn));
        }
    }
    if place + 1 >= app.context.info.turns {
        let suggestions = app.suggestions();
        entries.extend((!suggestions.is_empty()).then_some(Entry::Gap));
        entries.extend(
            suggestions
                .into_iter()
                .enumerate()
                .map(|(number, text)| Entry::Suggestion(number, text)),
        );
        entries.push(Entry::Outlook);
    }
    entries.into_iter()
}

impl Entry<'_> {
    pub fn target(&self, place: usize) -> Target {
        match *self {
            Self::Steps(_) => Target::Steps(place),
            Self::Artifact(index, _) => Target::Artifact((place, index)),
            Self::Suggestion(number, _) => Target::Suggestion(number),
            _ => Target::Turn(place),
        }
    }

    /// What is short or changes with the clock is made anew; the rest comes from the cache.
    pub fn lines(&self, app: &App, place: usize, size: Size, cache: &mut Cache) -> Rc<Lines> {
        let (width, context) = (usize::from(size.width), &app.context);
        match *self {
            Self::Question(asked) => {
                let is_picked = app.focus == Pane::Transcript && context.active() == place;
                cache.get((&asked.id, is_picked, width), || {
                    question(asked, is_picked, width)
                })
            }
            Self::Prose(passage) => {
                cache.get((passage, width), || markdown::passage(passage, width))
            }
            Self::Artifact(index, block) => {
                let is_selected = context.selected == Some((place, index));
                let key = (is_selected && app.focus == Pane::Composer)
                    .then(|| app.keymap.key(Action::NextPane));
                preview::of(block, is_selected, key, size, cache)
            }
            Self::Steps(turn) => {
                let is_open = context.open_steps.contains(&place);
                let mut lines = Vec::from_iter(steps_line(app, turn, place, is_open, width));
                if let Some(latest) = turn.steps.last().filter(|_| is_open) {
                    lines.extend_from_slice(
                        &cache.of(latest, (turn.steps.len(), width), || steps(turn, width)),
                    );
                }
                lines.into()
            }
            Self::Ending(turn) => ending(app, turn, place, width).into(),
            Self::Suggestion(number, ref words) => {
                let lead = Span::styled(format!("{} ", number + 1), theme::ACCENT);
                lines::beside(lead, width, |width| {
                    lines::plain(words, theme::PLAIN, width)
                })
                .into()
            }
            Self::Outlook => outlook(app, width).into(),
            Self::Welcome => welcome(app, width).into(),
            Self::Gap => vec![Line::default()].into(),
            Self::Unloaded => lines::plain("Loading…\n\n\n\n\n\n", theme::FAINT, width).into(),
        }
    }
}

fn question(question: &Question, is_picked: bool, width: usize) -> Lines {
    let lead = Span::styled(
        "› ",
        if is_picked {
            theme::ACCENT.bold().reversed()
        } else {
            theme::ACCENT.bold()
        },
    );
    lines::beside(lead, width, |width| {
        let mut lines = match question.kind {
            Kind::Sql => lines::beside(Span::styled("/sql ", theme::STRONG), width, |width| {
                lines::sql(&question.text, width)
            }),
            Kind::Ask | Kind::Load => lines::plain(&question.typed(), theme::STRONG, width),
        };
        let attached = |name| lines::clipped(&format!("+ {name}"), theme::FAINT, width).into();
        lines.extend(
            question
                .attachments
                .iter()
                .map(|attachment| attached(attachment.name())),
        );
        lines
    })
}

fn steps_line(
    app: &App,
    turn: &Turn,
    place: usize,
    is_open: bool,
    width: usize,
) -> Option<Line<'static>> {
    let (symbol, words) = match app.context.run.as_ref().filter(|run| run.place == place) {
        Some(run) => {
            let elapsed = app.now.saturating_duration_since(run.began);
            let latest = run
                .waiting
                .as_ref()
                .or(turn.steps.last().map(|step| &step.title));
            let latest = latest
                .map(|words| format!(" · {words}"))
                .unwrap_or_default();
            (
                lines::spinner(elapsed),
                format!(" {} · {} s{latest}", turn.state, elapsed.as_secs()),
            )
        }
        None if turn.state.is_running() => (
            theme::symbol(turn.state),
            " working in another askgrid".into(),
        ),
        None if turn.steps.is_empty() => return None,
        None => {
            let (count, took) = (
                text::count(turn.steps.len(), "step"),
                lines::duration(turn.elapsed),
            );
            let key = (app.context.active() == place)
                .then(|| format!(" · {}", app.keymap.key(Action::ToggleSteps)));
            let symbol = Span::styled(if is_open { "▾" } else { "▸" }, theme::FAINT);
            (
                symbol,
                format!(" {count} · {took}{}", key.unwrap_or_default()),
            )
        }
    };
    Some(
        vec![
            symbol,
            lines::clipped(&words, theme::FAINT, width.saturating_sub(1)),
        ]
        .into(),
    )
}

fn steps(turn: &Turn, width: usize) -> Lines {
    let hidden = turn.steps.len().saturating_sub(MOST_STEPS);
    let earlier = (hidden > 0).then(|| {
        Line::styled(
            format!("  … {}", text::count(hidden, "earlier step")),
            theme::FAINT,
        )
    });
    let step = |step: &crate::artifact::Step| {
        lines::beside(Span::styled("  · ", theme::FAINT), width, |width| {
            let body = markdown::render(step.body.head(), width)
                .into_iter()
                .map(|line| line.style(theme::FAINT));
            lines::plain(&step.title, theme::PLAIN, width)
                .into_iter()
                .chain(body)
                .collect()
        })
    };
    earlier
        .into_iter()
        .chain(turn.steps[hidden..].iter().flat_map(|each| step(each)))
        .collect()
}

/// A state's symbol, with a headline and more text beside it.
fn notice(state: State, headline: &str, more: &[&str], width: usize) -> Lines {
    let Span { content, style } = theme::symbol(state);
    lines::beside(Span::styled(format!("{content} "), style), width, |width| {
        let more = more
            .iter()
            .filter(|words| !words.is_empty())
            .flat_map(|words| lines::plain(words, theme::PLAIN, width));
        lines::plain(headline, style, width)
            .into_iter()
            .chain(more)
            .collect()
    })
}

fn ending(app: &App, turn: &Turn, place: usize, width: usize) -> Lines {
    let is_last = place + 1 == app.context.info.turns;
    match (&turn.failure, turn.state) {
        (Some(failure), state) => {
            let remedy = app.remedy().filter(|_| is_last);
            let remedy = remedy
                .map(|remedy| format!("{} {remedy}.", app.keymap.key(Action::Retry)))
                .unwrap_or_default();
            match state {
                State::Cancelled => {
                    notice(state, &failure.message, &[&failure.advice, &remedy], width)
                }
                _ => notice(
                    state,
                    &text::sentence(&state),
                    &[&failure.message, &failure.advice, &remedy],
                    width,
                ),
            }
        }
        (None, State::InputRequired) if is_last => {
            notice(turn.state, "The agent waits for your reply.", &[], width)
        }
        (None, State::AuthRequired) if is_last => notice(
            turn.state,
            "The agent waits for sign-in. Do as it says, then reply to go on.",
            &[],
            width,
        ),
        (None, State::Completed) if turn.blocks.is_empty() => {
            notice(turn.state, "The task completed with no answer.", &[], width)
        }
        _ => Lines::new(),
    }
}

fn welcome(app: &App, width: usize) -> Lines {
    let mut lines = lines::plain(app.agent_name(), theme::ACCENT.bold(), width);
    match (
        app.dossier(),
        app.acquaintance().and_then(|known| known.failure.as_ref()),
    ) {
        (Some(dossier), _) => {
            let description = &dossier.card.description;
            lines.extend(markdown::render(
                &description[..description.floor_char_boundary(1000)],
                width,
            ));
            let tables = dossier.card.dataset().tables.join(", ");
            lines.extend(
                (!tables.is_empty()).then(|| {
                    lines::clipped(&format!("Tables: {tables}"), theme::FAINT, width).into()
                }),
            );
        }
        (None, None) => lines.push(Line::styled("Reading its card…", theme::FAINT)),
        (None, Some(_)) => {}
    }
    if let Some(failure) = app.acquaintance().and_then(|known| known.failure.as_ref()) {
        let sign_in = format!(
            "Or choose “Sign in” under {}.",
            app.keymap.key(Action::Commands)
        );
        let sign_in = if failure.fault == Fault::SignIn {
            &sign_in
        } else {
            ""
        };
        lines.push(Line::default());
        lines.extend(notice(
            State::Failed,
            &failure.message,
            &[&failure.advice, sign_in],
            width,
        ));
    }
    lines
}

fn outlook(app: &App, width: usize) -> Lines {
    let (context, key) = (&app.context, |action| app.keymap.key(action));
    let mut lines = Lines::new();
    if !app.suggestions().is_empty() {
        let first = key(Action::Suggestion);
        let words = format!(
            "  {} picks one; {first} asks the first",
            key(Action::Later).replace("Down", "↓")
        );
        lines.push(lines::clipped(&words, theme::FAINT, width).into());
    }
    if context.info.turns == 0 && context.info.agent.address == DEMO {
        let words = format!(
            "\nTo ask your own agent, press {} and paste its URL or Google resource name, \
             or start askgrid with --agent.",
            key(Action::Agents)
        );
        lines.extend(lines::plain(&words, theme::PLAIN, width));
    }
    if let Some(cause) = &context.unsaved {
        let advice = format!(
            "What is on screen stays until you quit. {} exports it.",
            key(Action::ExportContext)
        );
        lines.extend(notice(
            State::Failed,
            "Not saved.",
            &[cause, &advice],
            width,
        ));
    }
    for draft in &context.queue {
        lines.extend([
            Line::default(),
            lines::ends(
                (&format!("› {}", draft.text), theme::FAINT),
                ("waits", theme::NOTABLE),
                width,
            ),
        ]);
    }
    lines
}
