//! Asking again, comparing, and routines, as the screen does them.

mod again;
mod compare;
mod routines;

use std::collections::HashMap;
use std::path::PathBuf;

pub(crate) use self::again::Series;
pub(crate) use self::routines::{Candidate, Inclusion, RoutineDraft, RoutineProgress};
use super::action::RepeatAction;
use super::focus::Pane;
use super::outbox::Outcome;
use super::state::App;
use crate::conversation::{ContextId, TurnIndex};
use crate::routine::{self, Plan};
use crate::settings::AgentChoice;
use crate::store::ContextInfo;
use crate::workspace::Repetition;

#[derive(Default)]
pub(crate) struct Repeating {
    /// By context, the questions that are being asked again there.
    series: HashMap<ContextId, Series>,
    /// The routine that is being put together.
    draft: Option<RoutineDraft>,
    /// The routine that is running.
    pub routine: Option<RoutineProgress>,
}

/// What the runtime is asked to do.
#[derive(Debug)]
pub(crate) enum Task {
    PlanRepetition(Box<ContextInfo>, TurnIndex),
    ListQuestions(Box<ContextInfo>),
    /// Finds out whether saving a routine here would replace a file.
    LookForRoutine(PathBuf),
    SaveRoutine(Box<RoutineDraft>, PathBuf),
    /// Reads and checks a routine. One that names no agent goes to this one.
    ReadRoutine(PathBuf, Box<AgentChoice>),
}

/// What the runtime answers.
#[derive(Debug)]
pub(crate) enum News {
    Planned(ContextId, Box<Repetition>),
    Questions(Box<RoutineDraft>),
    LookedForRoutine {
        path: PathBuf,
        exists: bool,
    },
    RoutineRead(Box<Plan>),
    /// One more question of the running routine has its verdict.
    Judged,
    RoutineEnded(Box<anyhow::Result<routine::Outcome>>),
}

/// What an item of one of these pickers does.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Pick {
    AskAgain(Box<Series>),
    /// Runs a command as if it had been typed and sent.
    Send(String),
    /// Puts the start of a command into the composer.
    Offer(String),
    /// Moves the draft's candidate at this position on to its next [`Inclusion`].
    Include(usize),
    SaveRoutine {
        expects_tables: bool,
    },
}

impl App {
    /// The turn that the user is at: that of the result on show while its pane has the focus.
    pub(super) fn turn_in_hand(&self) -> TurnIndex {
        match self.context.selection() {
            Some(selection) if self.focus == Pane::Artifacts => selection.turn,
            _ => self.context.active_turn(),
        }
    }

    pub(super) fn offers_repeating(&self, action: RepeatAction) -> bool {
        match action {
            RepeatAction::AskAgain | RepeatAction::AskThisAgain => {
                let turn = self.context.turn(self.turn_in_hand());
                let is_repeatable = turn.is_some_and(|turn| turn.question.command().is_none());
                is_repeatable && self.context.run.is_none() && self.focus != Pane::Contexts
            }
            RepeatAction::Compare => self
                .context
                .result()
                .is_some_and(|result| result.table.is_some()),
            RepeatAction::SaveRoutine => !self.context.is_new(),
            RepeatAction::RunRoutine => self.repeating.routine.is_none(),
        }
    }

    pub(super) fn act_on_repeating(&mut self, action: RepeatAction) {
        if !self.offers_repeating(action) {
            self.out.note("That has nothing to act on now.");
            return;
        }
        match action {
            RepeatAction::AskAgain | RepeatAction::AskThisAgain => self.plan_repetition(),
            RepeatAction::Compare => self.out.show(compare::picker(&self.context)),
            RepeatAction::SaveRoutine => self.list_questions(),
            RepeatAction::RunRoutine => self.ask_for_routine(),
        }
    }

    pub(super) fn hear_of_repeating(&mut self, news: News) {
        match news {
            News::Planned(context, repetition) if self.context.has_id(&context) => {
                self.out
                    .show(again::picker(*repetition, &self.saved_agents));
            }
            News::Planned(..) => {}
            News::Questions(draft) => self.begin_draft(*draft),
            News::LookedForRoutine { path, exists } => self.save_routine_or_confirm(path, exists),
            News::RoutineRead(plan) => self.confirm_routine(plan),
            News::Judged => self.count_verdict(),
            News::RoutineEnded(outcome) => self.routine_ended(*outcome),
        }
    }

    pub(super) fn pick_for_repeating(&mut self, pick: Pick) {
        match pick {
            Pick::AskAgain(series) => self.begin_series(*series),
            Pick::Send(command) => self.compare_by(command),
            Pick::Offer(text) => self.out.outcome(Outcome::Offer {
                text,
                attachments: None,
            }),
            Pick::Include(position) => self.include(position),
            Pick::SaveRoutine { expects_tables } => self.ask_where_to_save(expects_tables),
        }
    }
}
