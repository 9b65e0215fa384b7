//! Asking a turn again: the choice of agent and replay, the turns that follow, and their comparison.

use std::collections::VecDeque;

use super::{Pick, Task};
use crate::app::agents::SavedAgent;
use crate::app::artifacts::comparison::{self, ComparisonTab};
use crate::app::effect::Effect;
use crate::app::focus::Pane;
use crate::app::overlays::picker::{Choice, Item, Kind as PickerKind, Picker, Wording};
use crate::app::overlays::state::Overlay;
use crate::app::scroll::Scroll;
use crate::app::state::App;
use crate::app::transcript::turns;
use crate::artifact::Turn;
use crate::conversation::{ContextId, Kind, Question, State, Thread, TurnIndex};
use crate::settings::AgentChoice;
use crate::text;
use crate::workspace::{Baseline, Repetition};

/// Questions that go to one fresh conversation. The answer to the last is compared.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Series {
    /// Those that have yet to be sent.
    questions: VecDeque<Question>,
    agent: AgentChoice,
    against: TurnIndex,
    /// What the comparison opens on.
    tab: ComparisonTab,
}

/// The agent that was asked comes first, and the cheapest way to ask it.
pub(super) fn picker(repetition: Repetition, saved: &[SavedAgent]) -> Overlay {
    let Repetition {
        turn,
        question,
        earlier,
        agent,
    } = repetition;
    let item = |label: String, agent: &AgentChoice, earlier: &[Question], tab| {
        let questions: VecDeque<_> = earlier.iter().chain([&question]).cloned().collect();
        let cost = match question.kind {
            Kind::Ask => text::count(questions.len(), "question"),
            Kind::Sql | Kind::Load => "on this machine".to_owned(),
        };
        let series = Series {
            questions,
            agent: agent.clone(),
            against: turn,
            tab,
        };
        Item::new(
            label,
            cost,
            Choice::Repeat(Pick::AskAgain(Box::new(series))),
        )
    };

    let mut items = Vec::new();
    if question.kind == Kind::Ask {
        let others = saved
            .iter()
            .map(SavedAgent::choice)
            .filter(|other| other.name != agent.name);
        for (position, asked) in [agent.clone()].into_iter().chain(others).enumerate() {
            let (way, tab) = match position {
                0 => ("again", ComparisonTab::Changes),
                _ => ("instead", ComparisonTab::SideBySide),
            };
            let ask = format!("Ask {} {way}", text::clip(asked.label(), 20));
            if earlier.is_empty() {
                items.push(item(ask, &asked, &[], tab));
            } else {
                let before = text::count(earlier.len(), "question");
                items.push(item(
                    format!("{ask}, this follow-up alone"),
                    &asked,
                    &[],
                    tab,
                ));
                items.push(item(
                    format!("{ask}, replaying the {before} before it"),
                    &asked,
                    &earlier,
                    tab,
                ));
            }
        }
    } else {
        items.push(item(
            "Run it again".to_owned(),
            &agent,
            &[],
            ComparisonTab::Changes,
        ));
    }
    let wording = Wording {
        title: "Ask again and compare",
        placeholder: "A fresh conversation, so the agent cannot repeat itself",
        no_match: "No saved agent is called that.",
    };
    Overlay::Picker(Box::new(Picker::new(PickerKind::Commands, wording, items)))
}

impl App {
    pub(super) fn plan_repetition(&mut self) {
        let task = Task::PlanRepetition(Box::new(self.context.info.clone()), self.turn_in_hand());
        self.out.effect(Effect::Repeat(task));
    }

    pub(super) fn begin_series(&mut self, series: Series) {
        if !turns::is_idle(&self.context) {
            self.out
                .note("Wait for the running turn to end, or stop it.");
            return;
        }
        let is_for_agent = series
            .questions
            .iter()
            .all(|question| question.kind == Kind::Ask);
        let thread = if is_for_agent {
            Thread::default()
        } else {
            self.context.thread()
        };
        if is_for_agent && self.context.info.agent != series.agent {
            self.out.note(format!(
                "This context now goes on with {}.",
                series.agent.label()
            ));
            self.context.info.agent = series.agent.clone();
        }
        self.context.scroll = Scroll::END;
        self.context.picked = None;
        self.focus_composer();
        let id = self.context.id();
        self.repeating.series.insert(id.clone(), series);
        self.send_next(&id, thread);
    }

    /// Takes in the end of a turn, and returns whether a series has gone on with its next question.
    /// It ends with any turn that does not complete, so no question is ever taken for a reply.
    pub(in crate::app) fn continue_series(&mut self, id: &ContextId, ended: Option<&Turn>) -> bool {
        let completed = ended.filter(|turn| turn.state == State::Completed);
        if let Some(turn) = completed
            && self.send_next(id, turn.thread.clone())
        {
            return true;
        }
        let series = self.repeating.series.remove(id);
        let run = self
            .background
            .find(&mut self.context, id)
            .and_then(|context| context.run.as_ref());
        if let Some(run) = run.filter(|_| series.is_some()) {
            // The new answer has been given the steps of the old.
            let turns = run.place..run.place + 1;
            self.out.effect(Effect::ReadShapes {
                context: id.clone(),
                turns,
            });
        }
        if !self.context.has_id(id) {
            return false;
        }
        match (completed, series) {
            (Some(turn), series) if turn.has_comparison() => {
                self.open_comparison(series.map_or(ComparisonTab::Changes, |series| series.tab));
            }
            (Some(_), Some(_)) => self
                .out
                .note("Neither answer has a table, so there is nothing to compare."),
            (None, Some(series)) if !series.questions.is_empty() => {
                self.out
                    .note("The replay ends here, since this turn did not complete.");
            }
            _ => {}
        }
        false
    }

    fn send_next(&mut self, id: &ContextId, thread: Thread) -> bool {
        let Some(series) = self.repeating.series.get_mut(id) else {
            return false;
        };
        let Some(context) = self.background.find(&mut self.context, id) else {
            return false;
        };
        let Some(question) = series.questions.pop_front() else {
            return false;
        };
        let baseline = series.questions.is_empty().then_some(Baseline {
            turn: series.against,
            tolerance: None,
        });
        turns::start(
            context,
            question.again(thread),
            baseline,
            self.now,
            &mut self.out,
        );
        true
    }

    /// Shows the comparison of the turn that has just ended, unless the user is busy elsewhere.
    fn open_comparison(&mut self, tab: ComparisonTab) {
        let Some(turn) = self.context.run.as_ref().map(|run| run.turn()) else {
            return;
        };
        if self.focus != Pane::Artifacts && self.open_overlay.is_none() && self.composer.is_empty()
        {
            self.context.select_in_turn(turn);
            comparison::show(&mut self.context, tab);
            self.focus = Pane::Artifacts;
        }
    }
}
