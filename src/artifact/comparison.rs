//! A comparison as part of a turn: two results like any others, and what is said above them.
//!
//! [`Turn`] cannot gain a field, so a comparison is its last four blocks: the table with both sides,
//! the table of changes, and the summary and the printed JSON as folded data.

use std::sync::Arc;

use super::{ArtifactKey, Block, QueryResult, Turn};
use crate::a2a::Json;
use crate::compare::{SavedComparison, Summary};
use crate::table::Table;

const BLOCKS: usize = 4;

/// One of a comparison's two tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ComparisonView {
    Changes,
    SideBySide,
}

impl ComparisonView {
    fn name(self) -> &'static str {
        match self {
            Self::Changes => "changes",
            Self::SideBySide => "side_by_side",
        }
    }

    fn origin(self) -> u32 {
        ArtifactKey::of_comparison(self.name()).as_origin()
    }

    fn block(self, mut table: Table, summary: &Summary) -> Block {
        table.origin = Some(self.origin());
        Block::Result(Arc::new(QueryResult {
            name: format!("{}_{}", summary.name, self.name()),
            description: summary.lines().join("\n"),
            table: Some(Arc::new(table)),
            ..QueryResult::default()
        }))
    }
}

/// A comparison that cannot be read, as from a damaged archive, is shown as the data that it is.
pub(super) fn append(turn: &mut Turn, record: &Json) {
    let blocks = record.read().and_then(|saved: SavedComparison| {
        let summary = &saved.summary;
        Some([
            ComparisonView::SideBySide.block(saved.side_by_side(), summary),
            ComparisonView::Changes.block(saved.changes(), summary),
            Block::Data(Json::of(summary).ok()?.folded()),
            Block::Data(Json::of(&saved.json).ok()?.folded()),
        ])
    });
    match blocks {
        Some(blocks) => turn.blocks.extend(blocks),
        None => turn.blocks.push(Block::Data(record.clone())),
    }
}

impl QueryResult {
    /// Which of a comparison's tables it is, if it is one.
    pub(crate) fn comparison_view(&self) -> Option<ComparisonView> {
        let origin = self.table.as_ref()?.origin?;
        let mut views = [ComparisonView::Changes, ComparisonView::SideBySide].into_iter();
        views.find(|view| view.origin() == origin)
    }
}

impl Block {
    pub(crate) fn comparison_view(&self) -> Option<ComparisonView> {
        match self {
            Self::Result(result) => result.comparison_view(),
            _ => None,
        }
    }
}

impl Turn {
    /// The summary and the printed JSON of the turn's comparison.
    fn comparison_data(&self) -> Option<(&Json, &Json)> {
        let [
            _,
            Block::Result(changes),
            Block::Data(summary),
            Block::Data(printed),
        ] = self.blocks.last_chunk::<BLOCKS>()?
        else {
            return None;
        };
        changes.comparison_view().map(|_| (summary, printed))
    }

    pub(crate) fn has_comparison(&self) -> bool {
        self.comparison_data().is_some()
    }

    /// It is read anew at each call.
    pub(crate) fn comparison(&self) -> Option<Summary> {
        self.comparison_data()?.0.read()
    }

    pub(crate) fn comparison_json(&self) -> Option<&Json> {
        Some(self.comparison_data()?.1)
    }

    /// The blocks of the answer itself, without its comparison.
    pub(crate) fn answer_blocks(&self) -> &[Block] {
        let of_comparison = if self.has_comparison() { BLOCKS } else { 0 };
        &self.blocks[..self.blocks.len() - of_comparison]
    }

    /// The results of the answer itself, without the tables of its comparison.
    pub(crate) fn answer_results(&self) -> impl DoubleEndedIterator<Item = &Arc<QueryResult>> {
        self.results()
            .filter(|result| result.comparison_view().is_none())
    }

    /// The result that stands for the whole answer: the last that has a table.
    pub(crate) fn main_result(&self) -> Option<&Arc<QueryResult>> {
        self.answer_results().rfind(|result| result.table.is_some())
    }
}
