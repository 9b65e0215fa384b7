//! Computing that may take longer than a frame, as values that the runtime takes to another thread.

use std::sync::Arc;

use ratatui::layout::Size;

use super::grid::{CellPosition, View};
use super::limits::{self, TooLarge};
use super::preview::{self, Graphics, Preview};
use crate::a2a::Json;
use crate::artifact::File;
use crate::chart::Chart;
use crate::chart::design::OwnChart;
use crate::conversation::TurnRecord;
use crate::export::{self, Formulas};
use crate::table::Table;
use crate::table::query::{Filter, Query};
use crate::table::step::{Pipeline, Stage, Step};
use crate::table::summary::Summary;
use crate::text;

#[derive(Debug)]
pub(crate) enum Work {
    /// Filters and sorts.
    Arrange(Arc<Table>, Query),
    /// Takes a pipeline on through these steps.
    Shape(Pipeline, Vec<Step>),
    Summarise {
        view: View,
        column: usize,
        filters: Vec<Filter>,
    },
    Chart(Arc<Stage>, OwnChart),
    Find {
        view: View,
        needle: String,
        from: CellPosition,
        backward: bool,
    },
    Copy {
        view: View,
        with_header: bool,
    },
    PreviewData(Json),
    PreviewFile(Arc<File>, Size, Graphics),
    /// Needs the turn's records, which the runtime fetches.
    RawEvents,
}

/// Finished work. Some name what they were computed from, as that may have changed meanwhile.
#[derive(Debug)]
pub(crate) enum Done {
    Arranged {
        table: Arc<Table>,
        query: Query,
        rows: Option<Arc<Vec<u32>>>,
    },
    Shaped(Pipeline),
    /// A table that another program has made from the one on show.
    Derived(Table),
    Summarised {
        table: Arc<Table>,
        column: usize,
        filters: Vec<Filter>,
        summary: Summary,
    },
    Charted(Box<Chart>),
    Found(Option<CellPosition>),
    Copied {
        text: String,
        /// What was copied, in words.
        what: String,
    },
    Previewed(Preview),
    RawEvents(Vec<String>),
    Refused(TooLarge),
}

impl Work {
    /// Runs the work, unless it would take more memory than askgrid allows itself.
    pub fn run_within_limits(self, records: impl Iterator<Item = TurnRecord>) -> Done {
        let allowed = match &self {
            Self::Copy { view, .. } => limits::check_copy(view),
            Self::Arrange(..)
            | Self::Shape(..)
            | Self::Summarise { .. }
            | Self::Chart(..)
            | Self::Find { .. }
            | Self::PreviewData(_)
            | Self::PreviewFile(..)
            | Self::RawEvents => Ok(()),
        };
        match allowed {
            Ok(()) => self.run(records),
            Err(too_large) => Done::Refused(too_large),
        }
    }

    /// `records` are those of the artifact's turn, for the work that needs them.
    pub fn run(self, records: impl Iterator<Item = TurnRecord>) -> Done {
        match self {
            Self::Arrange(table, query) => arrange(table, query),
            Self::Shape(start, steps) => Done::Shaped(start.through(&steps)),
            Self::Summarise {
                view,
                column,
                filters,
            } => summarise(view, column, filters),
            Self::Chart(stage, chart) => Done::Charted(chart.draw(&stage).into()),
            Self::Find {
                view,
                needle,
                from,
                backward,
            } => Done::Found(find(&view, &needle, from, backward)),
            Self::Copy { view, with_header } => copy(&view, with_header),
            Self::PreviewData(json) => Done::Previewed(Preview::of_data(&json)),
            Self::PreviewFile(file, area, graphics) => {
                Done::Previewed(Preview::of_file(&file, area, graphics))
            }
            Self::RawEvents => Done::RawEvents(preview::raw_events(records)),
        }
    }
}

fn arrange(table: Arc<Table>, query: Query) -> Done {
    let rows = (query != Query::default()).then(|| {
        let mut rows = query.rows(&table);
        // The totals are those of all the rows, so beside fewer they would mislead.
        if query.filters.is_empty() {
            rows.extend(table.totals().iter().map(|&row| row as u32));
        }
        Arc::new(rows)
    });
    Done::Arranged { table, query, rows }
}

fn summarise(view: View, column: usize, filters: Vec<Filter>) -> Done {
    let data_height = view.data_height();
    let stand_in = limits::summary_in_place_of(&view);
    let View { table, rows, .. } = view;
    let summary = stand_in.unwrap_or_else(|| {
        let rows = rows.unwrap_or_else(|| Query::default().rows(&table).into());
        Summary::of(&table.columns()[column], &rows[..data_height])
    });
    Done::Summarised {
        table,
        column,
        filters,
        summary,
    }
}

/// The next cell after `from` that holds `needle`, going round the end.
fn find(view: &View, needle: &str, from: CellPosition, backward: bool) -> Option<CellPosition> {
    let width = view.columns.len();
    let cells = width * view.height();
    let start = from.row * width + from.column;
    for distance in 1..=cells {
        let ahead = if backward { cells - distance } else { distance };
        let index = (start + ahead) % cells;
        let row = index / width;
        let column = index % width;
        if view.column(column)?.contains(view.row(row), needle) {
            return Some(CellPosition { row, column });
        }
    }
    None
}

fn copy(view: &View, with_header: bool) -> Done {
    let table = view.to_table();
    let mut bytes = Vec::new();
    // Writing to memory cannot fail, and what is written is text.
    let _ = export::delimited(&table, '\t', Formulas::Guarded, with_header, &mut bytes);
    bytes.pop_if(|last| *last == b'\n');
    Done::Copied {
        text: String::from_utf8(bytes).unwrap_or_default(),
        what: text::count(view.height(), "row"),
    }
}
