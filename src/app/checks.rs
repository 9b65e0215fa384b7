//! Routing the actions by which the user checks an answer.

use std::sync::Arc;

use super::action::CheckAction;
use super::artifacts::follow_up;
use super::focus::Pane;
use super::outbox::Outcome;
use super::state::App;
use super::warehouse::warehouse_sql;
use super::{artifacts, figures};
use crate::artifact::QueryResult;
use crate::conversation::TurnIndex;

impl App {
    pub(super) fn can_check(&self, action: CheckAction) -> bool {
        match action {
            CheckAction::NextFigure => self.figures.can_step(&self.context, self.focus),
            CheckAction::FetchWhole => self.result_to_check().is_some_and(|(_, result)| {
                let table = result.table.as_ref();
                result.job.is_some() && table.is_some_and(|table| table.possibly_cut)
            }),
            CheckAction::EditSql => self.result_to_check().is_some_and(|(turn, result)| {
                warehouse_sql(&self.context, turn, &result).is_some() && result.job.is_some()
            }),
            CheckAction::AskAbout => self.grid().is_some(),
        }
    }

    pub(super) fn check(&mut self, action: CheckAction) {
        match action {
            CheckAction::NextFigure => self.step_through_figures(),
            CheckAction::FetchWhole => match self.result_to_check() {
                Some((turn, result)) if result.job.is_some() => self.fetch_whole(turn, &result),
                _ => self.out.note("This result names no BigQuery job to read."),
            },
            CheckAction::EditSql => {
                let checked = self.result_to_check();
                let sql = checked
                    .as_ref()
                    .and_then(|(turn, result)| warehouse_sql(&self.context, *turn, result));
                match sql {
                    Some(sql) => self.offer_sql(sql),
                    None => self.out.note("This result has no SQL of an agent's."),
                }
            }
            CheckAction::AskAbout => {
                if let Some(text) = self.grid().and_then(follow_up::opening) {
                    let attachments = None;
                    self.out.outcome(Outcome::Offer { text, attachments });
                }
            }
        }
    }

    /// The selected result, or in the transcript the last one of the turn that the user is at.
    fn result_to_check(&self) -> Option<(TurnIndex, Arc<QueryResult>)> {
        let context = &self.context;
        let selected = context.selection().map(|selection| selection.turn);
        let active = context.active_turn();
        if self.focus == Pane::Transcript && selected != Some(active) {
            return Some((active, context.turn(active)?.results().next_back()?.clone()));
        }
        Some((selected?, context.result()?.clone()))
    }

    fn step_through_figures(&mut self) {
        let context = &mut self.context;
        let Some(finding) = self.figures.step(context, self.focus, &mut self.out) else {
            return;
        };
        // A table that has not been on show yet has no grid until now.
        artifacts::sync::sync(context, self.graphics, self.now, &mut self.out);
        let Some(pane) = context.pane_mut() else {
            return;
        };
        if !figures::show_cell(pane, &finding) {
            pane.shaping.show_original();
            artifacts::sync::sync(context, self.graphics, self.now, &mut self.out);
            if let Some(pane) = context.pane_mut() {
                figures::show_cell(pane, &finding);
            }
        }
    }
}
