//! The tabs of a comparison. Its two tables are neighbouring results, each with a pane of its own.

use super::id::ArtifactId;
use super::pane::Tab;
use crate::app::open_context::Context;
use crate::app::scroll::Motion;
use crate::artifact::ComparisonView;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ComparisonTab {
    Changes,
    SideBySide,
    Sql,
}

impl ComparisonTab {
    pub const ALL: [Self; 3] = [Self::Changes, Self::SideBySide, Self::Sql];

    /// The tab on show, if the selected result is part of a comparison.
    pub fn of(context: &Context) -> Option<Self> {
        let view = context.result()?.comparison_view()?;
        Some(match view {
            _ if context.pane().is_some_and(|pane| pane.tab == Tab::Sql) => Self::Sql,
            ComparisonView::Changes => Self::Changes,
            ComparisonView::SideBySide => Self::SideBySide,
        })
    }

    /// The tab to the right, going round the end.
    pub fn next(self) -> Self {
        Self::ALL[(self as usize + 1) % Self::ALL.len()]
    }

    /// The tab that far to the side, stopping at the ends.
    pub fn beside(self, by: isize) -> Self {
        Self::ALL[Motion::By(by).apply(self as usize, Self::ALL.len())]
    }
}

/// Does nothing unless the selected result is part of a comparison.
pub(crate) fn show(context: &mut Context, tab: ComparisonTab) {
    let (Some(selection), Some(view)) = (
        context.selection(),
        context.result().and_then(|result| result.comparison_view()),
    ) else {
        return;
    };
    let side_by_side = selection.index - usize::from(view == ComparisonView::Changes);
    let index = side_by_side + usize::from(tab != ComparisonTab::SideBySide);
    let artifact = ArtifactId { index, ..selection };
    context.select(artifact);
    context
        .pane_or_default(artifact)
        .show(if tab == ComparisonTab::Sql {
            Tab::Sql
        } else {
            Tab::Table
        });
}
