//! A list of steps together with the stage that each has led to.

use std::sync::Arc;

use super::{Stage, Step, StepError};
use crate::table::{Table, View};

#[derive(Clone, Debug)]
pub(crate) struct Pipeline {
    steps: Vec<Step>,
    /// That of the source, and then one for each step.
    stages: Vec<Arc<Stage>>,
}

impl Pipeline {
    /// One with no steps yet.
    pub fn new(source: Arc<Table>) -> Self {
        Self {
            steps: Vec::new(),
            stages: vec![Stage::of(source).into()],
        }
    }

    pub fn source(&self) -> &Arc<Table> {
        &self.stages[0].view.table
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    pub fn stages(&self) -> &[Arc<Stage>] {
        &self.stages
    }

    pub fn last(&self) -> &Arc<Stage> {
        &self.stages[self.steps.len()]
    }

    /// How many of its first steps are also the first of `steps`.
    pub fn shared_with(&self, steps: &[Step]) -> usize {
        let pairs = self.steps.iter().zip(steps);
        pairs.take_while(|(ours, theirs)| ours == theirs).count()
    }

    /// The pipeline of `steps`, for which only those that differ from its own are taken anew.
    pub fn through(&self, steps: &[Step]) -> Self {
        self.through_while(steps, |_, _| true)
    }

    /// As [`Self::through`], but it ends before the first step that would take long.
    pub fn quickly_through(&self, steps: &[Step]) -> Self {
        self.through_while(steps, Stage::is_quick)
    }

    fn through_while(&self, steps: &[Step], goes_on: fn(&Stage, &Step) -> bool) -> Self {
        let shared = self.shared_with(steps);
        let mut pipeline = Self {
            steps: steps[..shared].to_vec(),
            stages: self.stages[..=shared].to_vec(),
        };
        for step in &steps[shared..] {
            if !goes_on(pipeline.last(), step) {
                break;
            }
            pipeline.stages.push(pipeline.last().then(step));
            pipeline.steps.push(step.clone());
        }
        pipeline
    }

    /// Why the step at `index` is left out, if it is.
    pub fn misfit(&self, index: usize) -> Option<&StepError> {
        self.stages.get(index + 1)?.misfit.as_ref()
    }

    /// `view`, with a doubt for each step that is left out, which whatever is made of it inherits.
    pub fn with_warnings(&self, mut view: View) -> View {
        for (index, step) in self.steps.iter().enumerate() {
            if let Some(misfit) = self.misfit(index) {
                let warning = format!("The step “{step}” is left out: {misfit}.");
                Arc::make_mut(&mut view.table).add_caveat(&warning);
            }
        }
        view
    }

    /// The table as it is shown.
    pub fn to_table(&self) -> Arc<Table> {
        self.with_warnings(self.last().view.clone()).to_table()
    }
}
