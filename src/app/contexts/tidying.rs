//! Keeping the list useful: filtering it, deleting several contexts at once, and deleting one turn.

use itertools::Itertools;

use crate::app::action::{ContextsAction, TidyAction};
use crate::app::agents::SavedAgent;
use crate::app::effect::Effect;
use crate::app::event::SavedContext;
use crate::app::focus::Pane;
use crate::app::open_context::Context;
use crate::app::overlays::confirm::Decision;
use crate::app::overlays::picker::{Choice, Item, Kind, Picker, Wording};
use crate::app::overlays::prompt::{Purpose, Refusal};
use crate::app::overlays::state::Overlay;
use crate::app::scroll::Motion;
use crate::app::state::App;
use crate::app::write_up::WriteUpState;
use crate::settings::AgentChoice;
use crate::store::{Bookmark, ContextFilter, ContextInfo};

#[derive(Default)]
pub(crate) struct Tidying {
    pub filter: ContextFilter,
    /// The ids of the listed contexts that are marked for deleting.
    pub marked: Vec<String>,
}

impl App {
    pub(in crate::app) fn offers_tidying(&self, action: TidyAction) -> bool {
        match action {
            TidyAction::Filter => true,
            TidyAction::Mark | TidyAction::MarkAll => {
                self.focus == Pane::Contexts && !self.list.is_empty()
            }
            TidyAction::DeleteTurn => !self.context.is_new() && self.context.run.is_none(),
        }
    }

    pub(in crate::app) fn tidy(&mut self, action: TidyAction) {
        match action {
            TidyAction::Filter => self.open_overlay = Some(self.filter_picker()),
            TidyAction::Mark => self.toggle_mark(),
            TidyAction::MarkAll if self.tidying.marked.is_empty() => {
                self.tidying.marked = self.list.iter().map(|info| info.id.clone()).collect();
            }
            TidyAction::MarkAll => self.tidying.marked.clear(),
            TidyAction::DeleteTurn => self.ask_to_delete_turn(),
        }
    }

    /// Each item changes one part of the filter, so choices add up.
    fn filter_picker(&self) -> Overlay {
        let filter = &self.tidying.filter;
        let item = |label: &str, changed: ContextFilter| {
            let aside = if changed == *filter { "chosen" } else { "" };
            Item::new(label, aside, Choice::Filter(Box::new(changed)))
        };
        let mut items = Vec::new();
        if !filter.is_empty() {
            items.push(item("Show all contexts", ContextFilter::default()));
        }
        items.push(item(
            "With something starred",
            ContextFilter {
                is_starred: true,
                ..filter.clone()
            },
        ));
        for (label, since) in [
            ("Asked today", "today"),
            ("In the last 7 days", "7d"),
            ("In the last 30 days", "30d"),
        ] {
            items.push(item(
                label,
                ContextFilter {
                    since: since.parse().ok(),
                    until: None,
                    ..filter.clone()
                },
            ));
        }
        items.push(Item::new("Between other dates…", "", Choice::FilterDates));
        let listed = self.list.iter().map(|info| &info.agent);
        let listed = listed.map(|agent| AgentChoice {
            name: agent.name.clone(),
            address: agent.address.clone(),
            ..AgentChoice::default()
        });
        let agents = self
            .saved_agents
            .iter()
            .map(SavedAgent::choice)
            .chain(listed);
        for agent in agents.unique_by(|agent| agent.label().to_owned()) {
            let label = format!("Asked of {}", agent.label());
            items.push(item(
                &label,
                ContextFilter {
                    agent: Some(agent),
                    ..filter.clone()
                },
            ));
        }
        let wording = Wording {
            title: "Filter the contexts",
            placeholder: "Filters add up, and narrow the search too",
            no_match: "No filter is called that.",
        };
        Overlay::Picker(Box::new(Picker::new(Kind::Commands, wording, items)))
    }

    pub(in crate::app) fn filter_contexts(&mut self, filter: ContextFilter) {
        self.out.effect(Effect::FilterContexts(filter.clone()));
        self.tidying = Tidying {
            filter,
            marked: Vec::new(),
        };
        self.focus = Pane::Contexts;
        self.list_pane().reload();
    }

    /// Answers [`Purpose::FilterDates`]: `2026-11`, or `2026-11-02 to 2026-11-20`.
    pub(in crate::app) fn filter_dates(&mut self, typed: &str) -> Result<(), Refusal> {
        let (since, until) = typed.split_once(" to ").unwrap_or((typed, typed));
        let filter = ContextFilter {
            since: Some(since.parse()?),
            until: Some(until.parse()?),
            ..self.tidying.filter.clone()
        };
        self.filter_contexts(filter);
        Ok(())
    }

    pub(in crate::app) fn ask_for_dates(&mut self) {
        self.out.prompt(Purpose::FilterDates, "");
    }

    fn toggle_mark(&mut self) {
        let Some(info) = self.list.get(self.list_cursor) else {
            return;
        };
        let marked = &mut self.tidying.marked;
        match marked.iter().position(|id| *id == info.id) {
            Some(position) => drop(marked.remove(position)),
            None => marked.push(info.id.clone()),
        }
        self.list_pane().go(Motion::By(1));
    }

    /// The marked contexts, while the list in which they are seen has the focus.
    pub(in crate::app) fn marked_contexts(&self) -> Vec<ContextInfo> {
        let marked = self
            .list
            .iter()
            .filter(|info| self.tidying.marked.contains(&info.id));
        marked
            .filter(|_| self.focus == Pane::Contexts)
            .cloned()
            .collect()
    }

    fn ask_to_delete_turn(&mut self) {
        let index = self.turn_in_hand();
        if self.context.run.is_some() {
            self.out
                .note("Wait for the running turn to end, or stop it.");
        } else if self.context.info.turns == 1 {
            self.dispatch(ContextsAction::Delete.into(), 0);
        } else if let Some(turn) = self.context.turn(index) {
            let question = turn.question.title();
            self.out.confirm(Decision::DeleteTurn {
                turn: self.context.id().turn(index),
                question,
            });
        }
    }

    /// Takes in a context as it is without one of its turns. Whatever went by a turn's index is let go.
    pub(in crate::app) fn turn_deleted(&mut self, saved: SavedContext) {
        let Some(context) = self
            .background
            .find(&mut self.context, &saved.info.context_id())
        else {
            return;
        };
        let before = std::mem::replace(context, Context::new(saved.info, Bookmark::default()));
        context.draft = before.draft;
        context.queue = before.queue;
        context.run = before.run;
        context.insert_saved(saved.first, saved.turns);
        context.adopt_shapes(saved.shapes);
        super::switcher::select_latest_artifact(context);
        self.write_up = WriteUpState::default();
        self.out.note("The turn is deleted.");
        self.list_pane().reload();
    }
}
