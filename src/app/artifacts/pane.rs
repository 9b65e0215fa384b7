//! The state of the artifact pane for one artifact.

use std::sync::Arc;
use std::time::Instant;

use ratatui::layout::Size;

use super::grid::{Grid, Mode};
use super::preview::Preview;
use super::shaping::Shaping;
use super::tree::Tree;
use crate::app::scroll::{Motion, Scroll};
use crate::app::viewport::Scrolled;
use crate::artifact::{Block, QueryResult};
use crate::chart::Chart;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Table,
    Chart,
    Sql,
    Source,
}

impl Tab {
    pub const ALL: [Self; 4] = [Self::Table, Self::Chart, Self::Sql, Self::Source];

    /// The tab to the right, going round the end.
    pub(super) fn next(self) -> Self {
        Self::ALL[(self as usize + 1) % Self::ALL.len()]
    }

    /// The tab that far to the side, stopping at the ends.
    pub(super) fn beside(self, by: isize) -> Self {
        Self::ALL[Motion::By(by).apply(self as usize, Self::ALL.len())]
    }
}

#[derive(Debug, Default)]
pub struct ArtifactPane {
    pub tab: Tab,
    pub grid: Option<Grid>,
    pub(crate) shaping: Shaping,
    /// One that the user made, shown in place of the agent's.
    pub chart: Option<Arc<Chart>>,
    pub chart_cursor: usize,
    /// That of whichever page of text is on show.
    pub scroll: Scroll,
    /// The turn's raw events, for the source tab.
    pub events: Option<Vec<String>>,
    /// When they are next read, if their turn was still running when they last were.
    pub(super) events_due: Option<Instant>,
    pub preview: Option<Preview>,
    /// The file or data that the latest preview was asked for.
    pub(super) previewed: Option<Block>,
    /// The size of the pane's body when it was last drawn.
    pub area: Size,
    /// Work that the user asked for and is waiting on, in their words.
    pub busy: Option<&'static str>,
    pub(super) running: Running,
}

/// The work that the pane started by itself. One of a kind runs at a time, so the newest wish wins.
#[derive(Debug, Default)]
pub(super) struct Running {
    pub arrange: bool,
    pub shape: bool,
    pub chart: bool,
    pub summarise: bool,
    /// The rows have changed since the statistics that are being counted were asked for.
    pub is_summary_stale: bool,
    pub read: bool,
}

impl ArtifactPane {
    pub fn show(&mut self, tab: Tab) {
        self.tab = tab;
        self.scroll = Scroll::TOP;
    }

    /// The user's own chart, or else the agent's.
    pub fn chart<'a>(&'a self, result: &'a QueryResult) -> Option<&'a Arc<Chart>> {
        self.chart.as_ref().or(result.chart.as_ref())
    }

    /// The result's query, and under it the steps that are on show.
    pub(crate) fn sql(&self, result: &QueryResult) -> Option<Arc<str>> {
        match self.shaping.shown() {
            Some(pipeline) => result.sql_through(pipeline),
            None => result.sql.clone(),
        }
    }

    /// The grid, if the table tab is on show.
    pub(crate) fn shown_grid(&self) -> Option<&Grid> {
        match self.tab {
            Tab::Table => self.grid.as_ref(),
            _ => None,
        }
    }

    pub(super) fn shown_grid_mut(&mut self) -> Option<&mut Grid> {
        match self.tab {
            Tab::Table => self.grid.as_mut(),
            _ => None,
        }
    }

    pub(super) fn shows_tree(&self) -> bool {
        matches!(self.preview, Some(Preview::Tree(_)))
    }

    pub(super) fn tree_mut(&mut self) -> Option<&mut Tree> {
        match &mut self.preview {
            Some(Preview::Tree(tree)) => Some(tree),
            _ => None,
        }
    }

    /// Gives up on the work that is under way, whose outcome will not find this pane.
    pub(crate) fn abandon_work(&mut self) {
        self.busy = None;
        self.running = Running::default();
        self.shaping.charted = None;
    }

    pub fn is_busy(&self) -> bool {
        let running = &self.running;
        self.busy.is_some() || running.arrange || running.shape || running.chart || running.read
    }

    /// Shows the table in `mode`, or as rows if it is in that mode already.
    pub(super) fn toggle_mode(&mut self, mode: Mode) {
        if let Some(grid) = self.shown_grid_mut() {
            grid.mode = if grid.mode == mode { Mode::Rows } else { mode };
            self.scroll = Scroll::TOP;
        }
    }

    /// Moves whatever is on show up or down. A chart's cursor has `stops` places.
    pub fn go(&mut self, motion: Motion, stops: usize) {
        if let Some(tree) = self.tree_mut() {
            tree.go(motion);
        } else if let Some(grid) = self.shown_grid_mut()
            && grid.mode == Mode::Rows
        {
            grid.go(motion);
        } else if self.tab == Tab::Chart && stops > 0 {
            self.chart_cursor = motion.apply(self.chart_cursor, stops);
        } else {
            self.scroll.go(motion);
        }
    }

    /// Takes in the size that the last frame gave the pane, and where it left the view.
    pub(crate) fn settle(&mut self, size: Option<Size>, scrolled: Option<Scrolled>) {
        self.area = size.unwrap_or(self.area);
        match scrolled {
            None => {}
            Some(Scrolled::Page(scroll)) => self.scroll = scroll,
            Some(Scrolled::List { top }) => {
                if let Some(tree) = self.tree_mut() {
                    tree.top = top;
                }
            }
            Some(Scrolled::Grid { top, left }) => {
                if let Some(grid) = &mut self.grid {
                    grid.top = top;
                    grid.left = left;
                }
            }
        }
    }
}
