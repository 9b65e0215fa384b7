//! Work that runs off the loop, and its outcomes.

use std::sync::Arc;

use ratatui::layout::Size;

use crate::a2a::Json;
use crate::app::artifacts::grid::{CellPosition, ChartColumns, View};
pub use crate::app::artifacts::preview::{Graphics, Picture, Preview};
use crate::app::artifacts::work as private;
use crate::artifact::File;
use crate::chart::Chart;
use crate::conversation::{Log, TurnRecord};
use crate::table::Table;
use crate::table::query::{Filter, Query};
use crate::table::summary::Summary;

#[derive(Debug)]
pub enum Work {
    Arrange(Arc<Table>, Query),
    Summarise(View, usize, Vec<Filter>),
    Group(View, usize),
    /// Holds the columns, and the filters in words.
    Chart(View, (usize, Option<usize>, Option<usize>), Vec<String>),
    Find {
        view: View,
        needle: String,
        from: (usize, usize),
        backward: bool,
    },
    Copy {
        view: View,
        with_header: bool,
    },
    Unfold(Json),
    Preview(Arc<File>, Size, Graphics),
    /// Needs the turn's log, which the runtime fetches.
    Events,
}

impl Work {
    pub fn run(self, log: Option<Log>) -> Done {
        let records = log.into_iter().flat_map(|log| log.records);
        let work = match self {
            Self::Group(view, by) => return Done::Grouped(view.to_table().grouped(by)),
            Self::Chart(view, (base, value, series), conditions) => {
                let chart = Chart::of(view.to_table(), base, value, series, &conditions);
                return Done::Charted(chart.into());
            }
            Self::Arrange(table, query) => private::Work::Arrange(table, query),
            Self::Summarise(view, column, filters) => private::Work::Summarise {
                view,
                column,
                filters,
            },
            Self::Find {
                view,
                needle,
                from: (row, column),
                backward,
            } => private::Work::Find {
                view,
                needle,
                from: CellPosition { row, column },
                backward,
            },
            Self::Copy { view, with_header } => private::Work::Copy { view, with_header },
            Self::Unfold(json) => private::Work::PreviewData(json),
            Self::Preview(file, area, graphics) => private::Work::PreviewFile(file, area, graphics),
            Self::Events => private::Work::RawEvents,
        };
        match work.run(records.map(TurnRecord::from)) {
            private::Done::Arranged { table, query, rows } => Done::Arranged(table, query, rows),
            private::Done::Summarised {
                table,
                column,
                filters,
                summary,
            } => Done::Summarised(table, column, filters, summary),
            private::Done::Found(cell) => Done::Found(cell.map(|cell| (cell.row, cell.column))),
            private::Done::Copied { text, what } => Done::Copied(text, what),
            private::Done::Previewed(preview) => Done::Previewed(preview),
            private::Done::RawEvents(events) => Done::Events(events),
            _ => Done::Found(None),
        }
    }

    /// Hands back work that has no form here.
    pub(super) fn of(work: private::Work) -> Result<Self, Box<private::Work>> {
        Ok(match work {
            private::Work::Arrange(table, query) => Self::Arrange(table, query),
            private::Work::Summarise {
                view,
                column,
                filters,
            } => Self::Summarise(view, column, filters),
            private::Work::Find {
                view,
                needle,
                from,
                backward,
            } => Self::Find {
                view,
                needle,
                from: (from.row, from.column),
                backward,
            },
            private::Work::Copy { view, with_header } => Self::Copy { view, with_header },
            private::Work::PreviewData(json) => Self::Unfold(json),
            private::Work::PreviewFile(file, area, graphics) => Self::Preview(file, area, graphics),
            private::Work::RawEvents => Self::Events,
            other => return Err(Box::new(other)),
        })
    }
}

impl From<ChartColumns> for (usize, Option<usize>, Option<usize>) {
    fn from(columns: ChartColumns) -> Self {
        (columns.base, columns.value, columns.series)
    }
}

#[derive(Debug)]
pub enum Done {
    Arranged(Arc<Table>, Query, Option<Arc<Vec<u32>>>),
    Summarised(Arc<Table>, usize, Vec<Filter>, Summary),
    Grouped(Table),
    Charted(Box<Chart>),
    Found(Option<(usize, usize)>),
    Copied(String, String),
    Previewed(Preview),
    Events(Vec<String>),
}

impl From<Done> for private::Done {
    fn from(done: Done) -> Self {
        match done {
            Done::Arranged(table, query, rows) => Self::Arranged { table, query, rows },
            Done::Summarised(table, column, filters, summary) => Self::Summarised {
                table,
                column,
                filters,
                summary,
            },
            Done::Grouped(table) => Self::Derived(table),
            Done::Charted(chart) => Self::Charted(chart),
            Done::Found(cell) => {
                Self::Found(cell.map(|(row, column)| CellPosition { row, column }))
            }
            Done::Copied(text, what) => Self::Copied { text, what },
            Done::Previewed(preview) => Self::Previewed(preview),
            Done::Events(events) => Self::RawEvents(events),
        }
    }
}
