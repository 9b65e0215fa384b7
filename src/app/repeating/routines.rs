//! Putting a routine together from a context's turns, and running one.

use std::path::PathBuf;

use super::{Pick, Task};
use crate::app::effect::Effect;
use crate::app::outbox::Outcome;
use crate::app::overlays::confirm::Decision;
use crate::app::overlays::picker::{Choice, Item, Kind, Picker, Wording};
use crate::app::overlays::prompt::Purpose;
use crate::app::overlays::state::Overlay;
use crate::app::state::App;
use crate::conversation::{ContextId, Question, TurnIndex};
use crate::routine::{self, Plan};
use crate::store::ContextInfo;
use crate::{files, text};

/// The items that stand above the questions in the picker.
const SAVE_ITEMS: usize = 2;

#[derive(Clone, Debug)]
pub(crate) struct RoutineDraft {
    pub context: ContextInfo,
    pub candidates: Vec<Candidate>,
    pub expects_tables: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    pub turn: TurnIndex,
    pub question: Question,
    pub inclusion: Inclusion,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Inclusion {
    LeftOut,
    /// It is asked in a conversation of its own.
    Question,
    /// It is asked after the chosen turn above it.
    FollowUp,
}

#[derive(Debug)]
pub(crate) struct RoutineProgress {
    pub context: ContextId,
    pub done: usize,
    pub total: usize,
}

impl RoutineDraft {
    fn picker(&self, cursor: usize) -> Overlay {
        let chosen = self
            .candidates
            .iter()
            .filter(|candidate| candidate.inclusion != Inclusion::LeftOut);
        let chosen = text::count(chosen.count(), "question");
        let save = |label: String, expects_tables| {
            Item::new(
                label,
                "",
                Choice::Repeat(Pick::SaveRoutine { expects_tables }),
            )
        };
        let mut items = vec![
            save(format!("Save {chosen}…"), false),
            save(format!("Save {chosen}, and expect today's tables…"), true),
        ];
        for (position, candidate) in self.candidates.iter().enumerate() {
            let (mark, aside) = match candidate.inclusion {
                Inclusion::LeftOut => ("[ ]", "left out"),
                Inclusion::Question => ("[x]", "asked alone"),
                Inclusion::FollowUp => (" ↳ ", "follow-up"),
            };
            let label = format!("{mark} {}", candidate.question.title());
            items.push(Item::new(
                label,
                aside,
                Choice::Repeat(Pick::Include(position)),
            ));
        }
        let wording = Wording {
            title: "Save as a routine",
            placeholder: "Enter on a question leaves it out, or makes it a follow-up",
            no_match: "No question holds that.",
        };
        let mut picker = Picker::new(Kind::Commands, wording, items);
        picker.cursor = cursor;
        Overlay::Picker(Box::new(picker))
    }
}

impl App {
    pub(super) fn list_questions(&mut self) {
        let task = Task::ListQuestions(Box::new(self.context.info.clone()));
        self.out.effect(Effect::Repeat(task));
    }

    pub(super) fn begin_draft(&mut self, draft: RoutineDraft) {
        if draft.candidates.is_empty() {
            self.out
                .note("No agent has been asked anything in this context.");
            return;
        }
        self.out.show(draft.picker(0));
        self.repeating.draft = Some(draft);
    }

    pub(super) fn include(&mut self, position: usize) {
        let Some(draft) = &mut self.repeating.draft else {
            return;
        };
        let can_follow = draft
            .candidates
            .iter()
            .take(position)
            .any(|above| above.inclusion != Inclusion::LeftOut);
        if let Some(candidate) = draft.candidates.get_mut(position) {
            candidate.inclusion = match candidate.inclusion {
                Inclusion::Question => Inclusion::LeftOut,
                Inclusion::LeftOut if can_follow => Inclusion::FollowUp,
                Inclusion::LeftOut | Inclusion::FollowUp => Inclusion::Question,
            };
        }
        self.out.show(draft.picker(SAVE_ITEMS + position));
    }

    pub(super) fn ask_where_to_save(&mut self, expects_tables: bool) {
        if let Some(draft) = &mut self.repeating.draft {
            draft.expects_tables = expects_tables;
            self.out.prompt(Purpose::SaveRoutine, "routine.toml");
        }
    }

    /// Answers [`Purpose::SaveRoutine`].
    pub(in crate::app) fn save_routine(&mut self, typed: &str) {
        let mut path = files::expand(typed);
        if path
            .extension()
            .is_none_or(|extension| !extension.eq_ignore_ascii_case("toml"))
        {
            path.add_extension("toml");
        }
        self.out.effect(Effect::Repeat(Task::LookForRoutine(path)));
    }

    pub(super) fn save_routine_or_confirm(&mut self, path: PathBuf, exists: bool) {
        if exists {
            self.out.confirm(Decision::ReplaceRoutine(path));
        } else {
            self.write_routine(path);
        }
    }

    pub(in crate::app) fn write_routine(&mut self, path: PathBuf) {
        if let Some(draft) = self.repeating.draft.take() {
            self.out
                .effect(Effect::Repeat(Task::SaveRoutine(Box::new(draft), path)));
        }
    }

    pub(super) fn ask_for_routine(&mut self) {
        self.out.prompt(Purpose::RunRoutine, "");
    }

    /// Answers [`Purpose::RunRoutine`].
    pub(in crate::app) fn read_routine(&mut self, typed: &str) {
        let task = Task::ReadRoutine(
            files::expand(typed),
            Box::new(self.context.info.agent.clone()),
        );
        self.out.effect(Effect::Repeat(task));
    }

    pub(super) fn confirm_routine(&mut self, plan: Box<Plan>) {
        self.out.confirm(Decision::RunRoutine(plan));
    }

    /// Answers [`Decision::RunRoutine`].
    pub(in crate::app) fn run_routine(&mut self, plan: Box<Plan>) {
        self.repeating.routine = Some(RoutineProgress {
            context: plan.context.context_id(),
            done: 0,
            total: plan.conversations(),
        });
        self.out.effect(Effect::RunRoutine(plan));
    }

    pub(super) fn count_verdict(&mut self) {
        if let Some(routine) = &mut self.repeating.routine {
            routine.done += 1;
        }
        self.list_pane().reload();
    }

    /// Lists the verdicts, each of which leads to its turn.
    pub(super) fn routine_ended(&mut self, outcome: anyhow::Result<routine::Outcome>) {
        self.repeating.routine = None;
        let outcome = match outcome {
            Ok(outcome) => outcome,
            Err(error) => return self.out.error(text::sentence(&error)),
        };
        match &outcome.unsaved {
            Some(cause) => self
                .out
                .error(format!("Part of this run is not saved. {cause}")),
            None => self.out.note(outcome.tally()),
        }
        let mut items = Vec::new();
        for verdict in outcome.by_urgency() {
            let Some(turn) = verdict.turn else { continue };
            let choice = Choice::OpenMatch {
                context: outcome.context.context_id(),
                turn,
                text: String::new(),
            };
            let mut item = Item::new(
                verdict.heading(false),
                format!("turn {}", turn.number()),
                choice,
            );
            item.excerpt = verdict.remarks().into_iter().next();
            items.push(item);
        }
        // A list that opened under the user's fingers would take their keys.
        if !items.is_empty() && self.open_overlay.is_none() && self.composer.is_empty() {
            let wording = Wording {
                title: "The routine has ended",
                placeholder: "Choose a question to see its answer",
                no_match: "No question is called that.",
            };
            self.out.show(Overlay::Picker(Box::new(Picker::new(
                Kind::Commands,
                wording,
                items,
            ))));
        }
        self.out.outcome(Outcome::RefreshList);
    }
}
