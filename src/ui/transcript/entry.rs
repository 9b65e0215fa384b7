//! The entries that a turn has in the transcript, and the lines of each.

use std::rc::Rc;

use ratatui::layout::Size;
use ratatui::text::{Line, Span};

use super::{figures, notices, preview, steps};
use crate::app::action::{AppAction, ComposerAction};
use crate::app::artifacts::comparison::ComparisonTab;
use crate::app::artifacts::id::ArtifactId;
use crate::app::viewport::Target;
use crate::app::{App, Pane};
use crate::artifact::{Block, ComparisonView, Passage, Turn};
use crate::conversation::{Kind, Question, TurnIndex};
use crate::ui::cache::Cache;
use crate::ui::lines::{self, Lines};
use crate::ui::{markdown, theme};

#[derive(Clone)]
pub enum Entry<'a> {
    Gap,
    Question(&'a Question),
    Steps(&'a Turn),
    /// With its position among the turn's passages.
    Prose(&'a Passage, usize),
    Artifact(ArtifactId, &'a Block),
    /// How many of the answer's figures are in its tables.
    Figures,
    /// The id is that of its changes.
    Comparison(ArtifactId, &'a Turn),
    Ending(&'a Turn),
    /// What of the turn is in the write-up, with the analyst's words.
    Stars,
    Suggestion {
        /// Counted from 0.
        number: usize,
        text: String,
        /// It answers a prompt, and is no question of its own.
        is_choice: bool,
    },
    /// What the user can do next, and what waits to be sent.
    Outlook,
    Welcome,
    Unloaded,
}

/// Entries only ever join a running turn near its end, so a scroll position above them holds.
pub fn of_turn(app: &App, index: TurnIndex) -> Vec<Entry<'_>> {
    let context = &app.context;
    let mut entries = Vec::new();
    if index.previous().is_some() {
        entries.push(Entry::Gap);
    }
    match context.turn(index) {
        Some(turn) => {
            entries.push(Entry::Question(&turn.question));
            entries.push(Entry::Steps(turn));
            let mut answer = answer(turn, index);
            let comparison = answer.pop_if(|last| matches!(last, Entry::Comparison(..)));
            entries.extend(answer);
            entries.push(Entry::Figures);
            entries.extend(comparison);
            entries.push(Entry::Ending(turn));
            entries.push(Entry::Stars);
        }
        None if context.is_new() => entries.push(Entry::Welcome),
        None => entries.push(Entry::Unloaded),
    }
    if context.last_index().is_none_or(|last| last == index) {
        let suggestions = app.suggestions();
        if !suggestions.is_empty() {
            entries.push(Entry::Gap);
        }
        let is_choice = !suggestions.is_empty() && context.prompt().is_some();
        for (number, text) in suggestions.into_iter().enumerate() {
            entries.push(Entry::Suggestion {
                number,
                text,
                is_choice,
            });
        }
        entries.push(Entry::Outlook);
    }
    entries
}

fn answer(turn: &Turn, index: TurnIndex) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    let mut artifact = ArtifactId {
        turn: index,
        index: 0,
    };
    let mut positions = 0..;
    for block in turn.shown_blocks() {
        let Block::Prose(passages) = block else {
            match block.comparison_view() {
                None => entries.push(Entry::Artifact(artifact, block)),
                Some(ComparisonView::Changes) => entries.push(Entry::Comparison(artifact, turn)),
                Some(ComparisonView::SideBySide) => {}
            }
            artifact.index += 1;
            continue;
        };
        if let Some(Entry::Prose(above, _)) = entries.last()
            && !above.text.ends_with("\n\n")
        {
            entries.push(Entry::Gap);
        }
        for (passage, position) in passages.iter().zip(&mut positions) {
            entries.push(Entry::Prose(passage, position));
        }
    }
    entries
}

impl Entry<'_> {
    pub fn target(&self, turn: TurnIndex) -> Target {
        match *self {
            Self::Steps(_) => Target::Steps(turn),
            Self::Artifact(artifact, _) | Self::Comparison(artifact, _) => {
                Target::Artifact(artifact)
            }
            Self::Suggestion { number, .. } => Target::Suggestion(number),
            _ => Target::Turn(turn),
        }
    }

    /// What is short or changes with the clock is made anew. The rest comes from the cache.
    pub fn lines(&self, app: &App, index: TurnIndex, size: Size, cache: &mut Cache) -> Rc<Lines> {
        let width = usize::from(size.width);
        match self {
            Self::Gap => vec![Line::default()].into(),
            Self::Question(asked) => {
                let is_active = app.focus == Pane::Transcript && app.context.active_turn() == index;
                let key = (&asked.id, is_active, width);
                cache.get(key, || question(asked, is_active, width))
            }
            Self::Steps(turn) => steps::lines(app, turn, index, width, cache).into(),
            Self::Prose(passage, position) => {
                let marks = figures::marks(app, index, *position);
                cache.get((passage, &marks, width), || {
                    markdown::marked_passage(passage, &marks, width)
                })
            }
            Self::Figures => figures::summary(app, index, width).into(),
            Self::Artifact(artifact, block) => {
                let is_selected = app.context.selection() == Some(*artifact);
                preview::lines(
                    block,
                    is_selected,
                    opening_key(app, is_selected),
                    size,
                    cache,
                )
            }
            Self::Comparison(artifact, turn) => {
                let is_of_turn = app
                    .context
                    .selection()
                    .is_some_and(|selection| selection.turn == artifact.turn);
                let is_selected = is_of_turn && ComparisonTab::of(&app.context).is_some();
                preview::comparison(
                    turn,
                    is_selected,
                    opening_key(app, is_selected),
                    size,
                    cache,
                )
            }
            Self::Ending(turn) => notices::ending(app, turn, index, width).into(),
            Self::Suggestion {
                number,
                text,
                is_choice,
            } => suggestion(app, *number, text, *is_choice, width).into(),
            Self::Stars => notices::stars(app, index, width).into(),
            Self::Outlook => notices::outlook(app, width).into(),
            Self::Welcome => notices::welcome(app, width).into(),
            Self::Unloaded => lines::plain("Loading…\n\n\n\n\n\n", theme::FAINT, width).into(),
        }
    }
}

/// The key that opens an artifact, if one key does.
fn opening_key(app: &App, is_selected: bool) -> Option<String> {
    (is_selected && app.focus == Pane::Composer).then(|| app.keys.label(AppAction::NextPane))
}

fn question(question: &Question, is_active: bool, width: usize) -> Lines {
    let mut style = theme::ACCENT.bold();
    if is_active {
        style = style.reversed();
    }
    let lead = Span::styled("› ", style);
    lines::beside(lead, width, |width| question_text(question, width))
}

fn question_text(question: &Question, width: usize) -> Lines {
    let mut lines = if let Some(("bigquery", query)) = question.command() {
        let command = Span::styled("/bigquery ", theme::STRONG);
        lines::beside(command, width, |width| lines::sql(query, width))
    } else if question.kind == Kind::Sql && question.command().is_none() {
        let command = Span::styled("/sql ", theme::STRONG);
        lines::beside(command, width, |width| lines::sql(&question.text, width))
    } else {
        lines::plain(&question.typed(), theme::STRONG, width)
    };
    for attachment in &question.attachments {
        let name = format!("+ {}", attachment.name());
        lines.push(lines::clipped(&name, theme::FAINT, width).into());
    }
    lines
}

fn suggestion(app: &App, number: usize, question: &str, is_choice: bool, width: usize) -> Lines {
    // A choice shows its key, since its bare number could be taken for something to type.
    let label = match app.keys.keys(ComposerAction::AskSuggestion).get(number) {
        Some(key) if is_choice => format!("{key}  "),
        _ => format!("{} ", number + 1),
    };
    let lead = Span::styled(label, theme::ACCENT);
    lines::beside(lead, width, |width| {
        lines::plain(question, theme::PLAIN, width)
    })
}
