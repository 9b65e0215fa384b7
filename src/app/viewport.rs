//! What a frame reports back: where things landed, and how far each view had to scroll.
//!
//! Drawing only reads the app. This report is the one way in which a frame changes it.

use ratatui::layout::{Position, Rect, Size};

use super::action::Action;
use super::artifacts::id::ArtifactId;
use super::focus::Pane;
use super::scroll::Scroll;
use crate::conversation::TurnIndex;

/// A part is missing when the frame did not draw it.
#[derive(Debug, Default)]
pub(crate) struct Viewport {
    pub hit_areas: HitAreas,
    /// The rows that PageDown moves by in the pane in focus.
    pub page_rows: Option<usize>,
    /// The first row in view in the list of contexts.
    pub list_top: Option<usize>,
    /// The composer has grown, and was drawn from its first line again.
    pub composer_at_top: bool,
    pub transcript: Option<TranscriptViewport>,
    /// The size of the artifact pane's body.
    pub artifact_size: Option<Size>,
    pub artifact: Option<Scrolled>,
    pub overlay: Option<Scrolled>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TranscriptViewport {
    pub scroll: Scroll,
    pub shows_end: bool,
    /// The turn at the middle of the view, or the last one when the view shows the end.
    pub turn_in_view: Option<TurnIndex>,
    /// The frame looked for the text that a search found, so later frames need not.
    pub has_sought: bool,
}

/// Where a view stands.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Scrolled {
    Page(Scroll),
    List { top: usize },
    Grid { top: usize, left: usize },
}

/// Something on screen that the mouse can act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Pane(Pane),
    /// The line at the left of a pane.
    Divider(Pane),
    Action(Action),
    /// A row of the list of contexts.
    Context(usize),
    Turn(TurnIndex),
    Steps(TurnIndex),
    Artifact(ArtifactId),
    Suggestion(usize),
    Tab(usize),
    Header {
        column: usize,
    },
    Cell {
        row: usize,
        column: usize,
    },
    /// A field of a form, or one of its options.
    Field {
        field: usize,
        option: Option<usize>,
    },
    /// A row of a tree or a picker.
    Row(usize),
}

/// What is where, topmost last.
#[derive(Debug, Default)]
pub(crate) struct HitAreas(pub Vec<(Rect, Target)>);

impl HitAreas {
    pub fn add(&mut self, area: Rect, target: Target) {
        self.0.push((area, target));
    }

    /// The width of the screen, which its panes fill.
    pub fn width(&self) -> u16 {
        self.0
            .iter()
            .map(|(area, _)| area.right())
            .max()
            .unwrap_or(0)
    }

    pub fn top_at(&self, position: Position) -> Option<Target> {
        self.all_at(position).next()
    }

    pub fn pane_at(&self, position: Position) -> Option<Pane> {
        self.all_at(position).find_map(|target| match target {
            Target::Pane(pane) => Some(pane),
            _ => None,
        })
    }

    fn all_at(&self, position: Position) -> impl Iterator<Item = Target> {
        self.0
            .iter()
            .rev()
            .filter(move |(area, _)| area.contains(position))
            .map(|(_, target)| *target)
    }
}
