//! Routing the actions by which the user checks an answer.

use super::action::CheckAction;
use super::state::App;
use super::{artifacts, figures};

impl App {
    pub(super) fn can_check(&self, action: CheckAction) -> bool {
        match action {
            CheckAction::NextFigure => self.figures.can_step(&self.context, self.focus),
        }
    }

    pub(super) fn check(&mut self, action: CheckAction) {
        match action {
            CheckAction::NextFigure => self.step_through_figures(),
        }
    }

    fn step_through_figures(&mut self) {
        let context = &mut self.context;
        let Some(finding) = self.figures.step(context, self.focus, &mut self.out) else {
            return;
        };
        // A table that has not been on show yet has no grid until now.
        artifacts::sync::sync(context, self.graphics, self.now, &mut self.out);
        if let Some(pane) = context.pane_mut() {
            figures::show_cell(pane, &finding);
        }
    }
}
