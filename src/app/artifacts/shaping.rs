//! The shape that the user has given a result, its history, and the stages that it has come to.
//!
//! An action only edits the shape. `follow` then brings the grid and the chart in line with it.

use std::sync::Arc;

use super::grid::CellPosition;
use crate::artifact::Shape;
use crate::chart::design::OwnChart;
use crate::table::Table;
use crate::table::step::{Pipeline, Stage, Step};

/// How many changes can be undone.
const MAX_HISTORY: usize = 200;
/// How many of those, and of the changes to redo, keep their stages and so take no time.
const KEPT_HISTORY: usize = 5;

#[derive(Debug, Default)]
pub(crate) struct Shaping {
    shape: Shape,
    /// What an open form would make of the shape. It is shown, and not saved.
    pub(super) draft: Option<Draft>,
    undo: Vec<Shape>,
    redo: Vec<Shape>,
    /// The agent's own table and chart are on show.
    pub(super) shows_original: bool,
    /// The store does not have the shape as it now is.
    pub(super) is_unsaved: bool,
    /// The step that was just added, which is taken back if it turns out not to fit.
    pub(super) on_trial: Option<usize>,

    /// What the grid shows.
    pub(super) shown: Option<Pipeline>,
    /// That is the outcome of a form.
    pub(super) is_draft_shown: bool,
    /// Pipelines that the user may return to, each with the cursor as they left it.
    kept: Vec<(Pipeline, CellPosition)>,
    /// What the latest work came to.
    pub(super) computed: Option<Pipeline>,
    /// What the pane's own chart was last asked for.
    pub(super) charted: Option<(Arc<Stage>, OwnChart)>,
}

#[derive(Debug)]
pub(super) struct Draft {
    pub shape: Shape,
    /// The index of the step that the form is about.
    pub step: Option<usize>,
}

impl Shaping {
    /// The shape as it is saved.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The shape that should be on show.
    pub fn wanted(&self) -> &Shape {
        static ORIGINAL: Shape = Shape {
            steps: Vec::new(),
            chart: None,
            name: None,
        };
        match &self.draft {
            Some(draft) => &draft.shape,
            None if self.shows_original => &ORIGINAL,
            None => &self.shape,
        }
    }

    pub fn shown(&self) -> Option<&Pipeline> {
        self.shown.as_ref()
    }

    /// The stage that the step at `index` of the shape is applied to, if that has been worked out.
    pub(super) fn stage_before(&self, index: usize) -> Option<&Arc<Stage>> {
        let kept = self.kept.iter().map(|(pipeline, _)| pipeline);
        let mut known = self.shown.iter().chain(kept);
        let pipeline = known.find(|pipeline| pipeline.shared_with(&self.shape.steps) >= index)?;
        pipeline.stages().get(index)
    }

    pub fn shows_original(&self) -> bool {
        self.shows_original
    }

    pub fn show_original(&mut self) {
        self.shows_original = !self.shape.steps.is_empty();
    }

    /// The index of the step that an open form is about.
    pub fn drafted_step(&self) -> Option<usize> {
        self.draft.as_ref()?.step
    }

    /// Whether the grid shows the steps that it should.
    pub fn is_settled(&self) -> bool {
        self.shown()
            .is_none_or(|shown| shown.steps() == self.wanted().steps)
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty() || !self.shape.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    /// Takes the shape that the store has, unless the user has begun one here.
    pub fn adopt(&mut self, saved: Shape) {
        if self.shape.is_empty() && self.undo.is_empty() && self.redo.is_empty() {
            self.shape = saved;
        }
    }

    /// Changes the shape, as one thing to undo.
    pub(super) fn edit(&mut self, change: impl FnOnce(&mut Shape)) {
        let mut shape = self.shape.clone();
        change(&mut shape);
        self.shows_original = false;
        if shape == self.shape {
            return;
        }
        if self.undo.len() == MAX_HISTORY {
            self.undo.remove(0);
        }
        let before = self.replace(shape);
        self.undo.push(before);
        self.redo.clear();
    }

    pub(super) fn add(&mut self, step: Step) {
        self.edit(|shape| shape.steps.push(step));
        self.on_trial = Some(self.shape.steps.len() - 1);
    }

    /// Once the changes of this sitting are undone, it goes on with the saved shape, from its end.
    pub(super) fn undo(&mut self) {
        let earlier = self.undo.pop().unwrap_or_else(|| {
            let mut shape = self.shape.clone();
            if shape.chart.take().is_none() && shape.steps.pop().is_none() {
                shape.name = None;
            }
            shape
        });
        if earlier != self.shape {
            let undone = self.replace(earlier);
            self.redo.push(undone);
        }
    }

    pub(super) fn redo(&mut self) {
        if let Some(later) = self.redo.pop() {
            let before = self.replace(later);
            self.undo.push(before);
        }
    }

    /// Undoes the latest change, and leaves no way to redo it.
    pub(super) fn take_back(&mut self) {
        self.undo();
        self.redo.pop();
    }

    fn replace(&mut self, shape: Shape) -> Shape {
        self.is_unsaved = true;
        self.shows_original = false;
        self.on_trial = None;
        std::mem::replace(&mut self.shape, shape)
    }

    /// As much of the wanted pipeline over `source` as is known already or is quick to make.
    pub(super) fn head_start(&self, source: &Arc<Table>) -> Pipeline {
        let steps = &self.wanted().steps;
        let kept = self.kept.iter().map(|(pipeline, _)| pipeline);
        let known = kept.chain(&self.shown).chain(&self.computed);
        let nearest = known
            .filter(|pipeline| Arc::ptr_eq(pipeline.source(), source))
            .max_by_key(|pipeline| pipeline.shared_with(steps));
        match nearest {
            Some(pipeline) => pipeline.quickly_through(steps),
            None => Pipeline::new(source.clone()).quickly_through(steps),
        }
    }

    /// Puts `pipeline` on show in place of the one in which the cursor is at `cursor`. Returns where
    /// the cursor was when `pipeline` was last on show, if that is known.
    pub(super) fn show(
        &mut self,
        pipeline: Pipeline,
        cursor: CellPosition,
    ) -> Option<CellPosition> {
        let mut same = self
            .kept
            .extract_if(.., |(kept, _)| kept.steps() == pipeline.steps());
        let earlier_cursor = same.next().map(|(_, cursor)| cursor);
        drop(same);
        let source = pipeline.source().clone();
        self.kept
            .extend(self.shown.replace(pipeline).map(|left| (left, cursor)));
        self.computed = None;
        self.is_draft_shown = self.draft.is_some();

        let recent = [&self.undo, &self.redo].map(|shapes| shapes.iter().rev().take(KEPT_HISTORY));
        let near: Vec<&Shape> = recent.into_iter().flatten().chain([&self.shape]).collect();
        self.kept.retain(|(kept, _)| {
            Arc::ptr_eq(kept.source(), &source)
                && near.iter().any(|shape| shape.steps == kept.steps())
        });
        earlier_cursor
    }
}
