//! What each action does, and whether it can do anything now.

use super::bench::Tab;
use super::context::{Scroll, Step};
use super::keys::{Action, Scope};
use super::message::{Effect, Request, Subject};
use super::overlay::{Decision, Overlay, Purpose};
use super::picker::Kind;
use super::work::Preview;
use super::{App, Pane};
use crate::artifact::Block;
use crate::text;

const PANES: [Pane; 4] = [
    Pane::Contexts,
    Pane::Transcript,
    Pane::Composer,
    Pane::Artifacts,
];

impl App {
    /// `number` is which of the action's keys was pressed.
    pub fn act(&mut self, action: Action, number: usize) {
        let id = self.context.info.id.clone();
        match action {
            Action::Interrupt if self.context.run.is_some() => self.effects.push(Effect::Stop(id)),
            Action::Interrupt if !self.composer.is_empty() => self.clear_draft(),
            Action::Interrupt if !self.context.draft.attachments.is_empty() => {
                self.context.draft.attachments.clear()
            }
            Action::Interrupt | Action::Quit => self.quit(),
            Action::Retry => self.retry(),
            Action::NextPane if self.focus == Pane::Composer && self.complete() => {}
            Action::NextPane => self.cycle_focus(1),
            Action::PreviousPane => self.cycle_focus(PANES.len() - 1),
            Action::PageUp => self.go(self.focus, Step::By(-self.page)),
            Action::PageDown => self.go(self.focus, Step::By(self.page)),
            Action::NewContext => self.new_context(self.context.info.agent.clone()),
            Action::FindContext => self.pick(Kind::Contexts),
            Action::FindInTranscript => self.pick(Kind::Turns),
            Action::Commands => self.pick(Kind::Commands),
            Action::Agents => self.pick(Kind::Agents),
            Action::Help => self.overlay = Some(Overlay::Help(Scroll::TOP)),
            Action::Card => {
                self.effects
                    .push(Effect::Card(self.context.info.agent.clone()));
                self.overlay = Some(Overlay::Card {
                    raw: false,
                    scroll: Scroll::TOP,
                });
            }
            Action::ExportContext if self.context.info.turns == 0 => {
                self.note("There is nothing to export yet.")
            }
            Action::ExportContext => {
                let name = Some(text::identifier(&self.context.info.title))
                    .filter(|name| !name.is_empty())
                    .unwrap_or(id);
                self.prompt(
                    Purpose::Export(Subject::Context(self.context.info.clone().into())),
                    &format!("{name}.html"),
                );
            }
            Action::ToggleSteps => {
                let place = self.context.active();
                if !self.context.open_steps.remove(&place) {
                    self.context.open_steps.insert(place);
                    self.context.scroll.anchor = self
                        .context
                        .scroll
                        .anchor
                        .or(Some((place, 0, 0)).filter(|_| self.context.run.is_none()));
                }
            }
            Action::Zoom => self.zoomed = !self.zoomed,
            Action::Attach => self.prompt(Purpose::Attach, ""),
            Action::Load => self.prompt(Purpose::Load, ""),
            Action::Mouse => {
                self.mouse = !self.mouse;
                self.note(if self.mouse {
                    "The mouse scrolls and picks."
                } else {
                    "The mouse is the terminal's, for selecting text."
                });
                self.effects
                    .push(Effect::Terminal(Request::Mouse(self.mouse)));
            }
            Action::SignIn => self.effects.push(Effect::Terminal(Request::SignIn(
                self.context.info.agent.clone().into(),
            ))),
            Action::FreshThread => {
                self.context.is_fresh = true;
                self.note("The next question starts a fresh context on the server. The history here stays.");
            }
            Action::Suspend => self.effects.push(Effect::Terminal(Request::Suspend)),

            Action::Send => self.send_draft(),
            Action::NewLine => self.composer.insert("\n"),
            Action::Earlier | Action::Later => self.recall(action == Action::Earlier),
            Action::Suggestion | Action::PickSuggestion => self.ask_suggestion(number),
            Action::Editor => self
                .effects
                .push(Effect::Terminal(Request::Edit(self.composer.text()))),

            Action::Up => self.go(self.focus, Step::By(-1)),
            Action::Down => self.go(self.focus, Step::By(1)),
            Action::Top => self.go(self.focus, Step::First),
            Action::Bottom => self.go(self.focus, Step::Last),
            Action::Left | Action::Right if self.focus != Pane::Artifacts => {}
            Action::Left => self.slide_in_bench(-1),
            Action::Right => self.slide_in_bench(1),
            Action::Back => self.back(),
            Action::Open if self.focus == Pane::Contexts => self.open_listed(),
            Action::Open if self.focus == Pane::Transcript => {
                match self.context.select_in(self.context.active()) {
                    true => self.focus = Pane::Artifacts,
                    false => self.act(Action::ToggleSteps, 0),
                }
            }

            Action::PreviousTurn | Action::NextTurn => {
                let place = Step::By(if action == Action::NextTurn { 1 } else { -1 })
                    .from(self.context.active(), self.context.info.turns);
                (self.context.picked, self.context.scroll.anchor, self.focus) =
                    (Some(place), Some((place, 0, 0)), Pane::Transcript);
                self.context.select_in(place);
            }
            Action::EditQuestion | Action::CopyAnswer => {
                match self.context.turns.get(&self.context.active()).cloned() {
                    Some(turn) if action == Action::CopyAnswer => {
                        self.copy(turn.text(), "the answer")
                    }
                    Some(turn) => {
                        self.offer(&turn.question.typed());
                        self.context
                            .draft
                            .attachments
                            .clone_from(&turn.question.attachments);
                    }
                    None => {}
                }
            }

            Action::Rename | Action::Pin | Action::Delete => match self.subject_context() {
                None => self.note("A context is kept from its first question on."),
                Some(info) if action == Action::Rename => {
                    self.prompt(Purpose::Rename(info.id), &info.title)
                }
                Some(info) if action == Action::Pin => self.pin(&info),
                Some(info) => self.confirm(Decision::Delete(info.into())),
            },

            _ if self.keymap.binding(action).scope == Scope::Table => _ = self.act_on_table(action),
            _ => {
                self.focus = Pane::Artifacts;
                self.act_on_artifact(action, number);
            }
        }
    }

    /// Whether the footer and the palette offer the action.
    pub fn is_available(&self, action: Action) -> bool {
        let (context, tab) = (&self.context, self.context.bench().map(|bench| bench.tab));
        let is_tree = context
            .bench()
            .is_some_and(|bench| matches!(bench.preview, Some(Preview::Tree(_))));
        match (action, self.keymap.binding(action).scope) {
            (Action::Interrupt, _) => context.run.is_some(),
            (Action::Retry, _) => self.remedy().is_some(),
            (Action::Send | Action::NewLine, _) => !self.composer.is_empty(),
            (Action::Open, _) => self.focus != Pane::Artifacts || is_tree || self.grid().is_some(),
            (Action::PreviousArtifact | Action::NextArtifact, _) => {
                context.neighbour(action == Action::NextArtifact).is_some()
            }
            (Action::NextTab | Action::ShowTab, _) => self.result().is_some(),
            (Action::LocalSql, _) | (_, Scope::Table) => {
                self.result().is_some_and(|result| result.table.is_some())
            }
            (Action::OpenOutside, _) => match context.artifact() {
                Some(Block::Result(result)) => result.job.is_some() && tab == Some(Tab::Source),
                other => matches!(other, Some(Block::File(_))),
            },
            (_, Scope::Artifacts) => context.artifact().is_some(),
            (_, Scope::Transcript) => context.info.turns > 0,
            (_, Scope::Contexts) => self.subject_context().is_some(),
            _ => true,
        }
    }

    fn cycle_focus(&mut self, by: usize) {
        let here = PANES
            .iter()
            .position(|pane| *pane == self.focus)
            .unwrap_or(0);
        let mut others = (1..PANES.len()).map(|step| PANES[(here + step * by) % PANES.len()]);
        self.focus = others
            .find(|pane| *pane != Pane::Artifacts || self.context.selected.is_some())
            .unwrap_or(self.focus);
        if self.focus == Pane::Contexts {
            self.list_cursor = self
                .list
                .iter()
                .position(|info| info.id == self.context.info.id)
                .unwrap_or(0);
            self.effects.push(Effect::List(self.list_size));
        }
    }

    pub(super) fn go(&mut self, pane: Pane, step: Step) {
        match pane {
            Pane::Artifacts => self.move_in_bench(step),
            Pane::Contexts => self.move_in_list(step),
            Pane::Transcript | Pane::Composer => {
                self.context.picked = (step == Step::First).then_some(0);
                self.context.scroll.go(step);
            }
        }
    }

    fn back(&mut self) {
        let in_table = self.scope() == Scope::Table;
        if in_table && self.grid_mut().is_some_and(|grid| grid.back()) {
            return;
        }
        let own_chart = self
            .context
            .bench_mut()
            .filter(|bench| bench.tab == Tab::Chart && bench.chart.is_some());
        match own_chart.filter(|_| self.focus == Pane::Artifacts) {
            Some(bench) => (bench.chart, bench.chart_cursor, bench.tab) = (None, 0, Tab::Table),
            None => (self.focus, self.zoomed, self.context.picked) = (Pane::Composer, false, None),
        }
    }
}
