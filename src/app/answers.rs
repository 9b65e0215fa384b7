//! Routing the user's answer to an overlay to the pane that asked.

use super::action::{Action, AppAction};
use super::artifacts;
use super::contexts::switcher::Landing;
use super::effect::{Change, Effect, Export};
use super::focus::Pane;
use super::outbox::Outcome;
use super::overlays::confirm::Decision;
use super::overlays::keys::Reply;
use super::overlays::picker::{Choice, Kind};
use super::overlays::prompt::{self, Purpose, Refusal, Remark};
use super::overlays::state::Overlay;
use super::state::App;
use crate::conversation::ContextId;

impl App {
    pub(super) fn reply(&mut self, reply: Reply) {
        match reply {
            Reply::Stay => {}
            Reply::Close => {
                self.open_overlay = match self.open_overlay.take() {
                    Some(Overlay::Help(_)) => self.under_help.take(),
                    closed => closed.and_then(Overlay::beneath),
                };
            }
            Reply::Act(action) => self.dispatch(action, 0),
            Reply::Accept => self.accept(),
            Reply::Choose(choice) => self.choose(choice),
        }
    }

    fn accept(&mut self) {
        match self.open_overlay.take() {
            Some(Overlay::Confirm(decision)) => self.decide(decision),
            Some(Overlay::Prompt(mut prompt)) => {
                let answered = self.answer(prompt.purpose.clone(), prompt.text.text().trim());
                if let Err(refusal) = answered {
                    prompt.remark = Some(Remark::Refusal(refusal.to_string()));
                    self.open_overlay = Some(Overlay::Prompt(prompt));
                }
            }
            _ => {}
        }
    }

    fn answer(&mut self, purpose: Purpose, text: &str) -> Result<(), Refusal> {
        if text.is_empty() && !purpose.takes_empty() {
            return Ok(());
        }
        match purpose {
            Purpose::Filter { .. } => artifacts::table::filter(&mut self.context, text)?,
            Purpose::Find => artifacts::table::find(&mut self.context, text, &mut self.out),
            Purpose::FindInCard => {
                text.clone_into(&mut self.card_search);
                self.open_overlay = Some(Overlay::CARD);
            }
            Purpose::Export(subject) => self.export(prompt::export_to(text, subject)?),
            Purpose::Rename(id) => {
                let change = Change::Title(text.to_owned());
                self.out.outcome(Outcome::ChangeContext(id, change));
            }
            Purpose::Attach => self.composer_pane().attach(text),
            Purpose::Load => self.composer_pane().load(text),
            Purpose::WriteUp(field, board) => self.set_field(field, text, board),
            Purpose::FilterDates => self.filter_dates(text)?,
            Purpose::SaveRoutine => self.save_routine(text),
            Purpose::RunRoutine => self.read_routine(text),
            Purpose::Project => {
                let project = (!text.is_empty()).then(|| text.to_owned());
                self.out.note("Asking Google for the agents…");
                self.out.effect(Effect::Discover(project));
            }
            Purpose::NameAgent { address } => {
                let name = text.to_owned();
                if self.saved_agents.iter().any(|saved| saved.name == name) {
                    return Err(Refusal::NameTaken(name));
                }
                self.out.effect(Effect::AddAgent { name, address });
            }
        }
        Ok(())
    }

    fn decide(&mut self, decision: Decision) {
        match decision {
            Decision::Quit { .. } => self.switcher().stop_and_quit(),
            Decision::Delete(info) => self.delete_context(&info.context_id()),
            Decision::Overwrite(export) => self.export(Export {
                overwrite: true,
                ..export
            }),
            Decision::DeleteSeveral(contexts) => {
                self.tidying.marked.clear();
                for info in contexts {
                    self.delete_context(&info.context_id());
                }
            }
            Decision::DeleteTurn { turn, .. } => self.out.effect(Effect::DeleteTurn(turn)),
            Decision::Unstar(of, board) => self.remove_star(of, board),
            Decision::ReplaceRoutine(path) => self.write_routine(path),
            Decision::RunRoutine(plan) => self.run_routine(plan),
            Decision::RunQuery { draft, .. } => self.run_query(&draft),
            Decision::Trust { origin } => self.composer_pane().trust(origin),
        }
    }

    pub(super) fn choose(&mut self, choice: Choice) {
        let Some(Overlay::Picker(picker)) = self.open_overlay.take() else {
            return;
        };
        match choice {
            Choice::Act(action) => {
                // Interrupting always does something, though the footer offers it only as "stop".
                if self.offers(action) || action == Action::App(AppAction::Interrupt) {
                    self.dispatch(action, 0);
                } else {
                    self.out.note("That has nothing to act on now.");
                }
            }
            Choice::OpenContext(id) => self.open_context(id, None),
            Choice::OpenMatch {
                context,
                turn,
                text,
            } => self.open_context(context, Some(Landing { turn, text })),
            Choice::Repeat(pick) => self.pick_for_repeating(pick),
            Choice::CopyAs(form) => self.copy_as(form),
            Choice::Filter(filter) => self.filter_contexts(*filter),
            Choice::FilterDates => self.ask_for_dates(),
            Choice::UseAgent(agent) => self.out.outcome(Outcome::StartContext(agent)),
            Choice::AddAgent {
                address,
                suggested_name,
            } => {
                let purpose = Purpose::NameAgent { address };
                self.out.prompt(purpose, &suggested_name);
            }
            Choice::Load(request) => self.composer_pane().load(&request.to_string()),
            Choice::Step(choice) => {
                artifacts::shape_actions::choose(choice, &mut self.context, &mut self.out);
            }
            Choice::Table(name) => {
                self.composer_pane().use_table(&name);
                self.focus_composer();
            }
            Choice::DiscoverAgents => self.out.prompt(Purpose::Project, ""),
        }
        if picker.kind == Kind::Turns {
            self.focus = Pane::Transcript;
        }
    }

    fn export(&mut self, export: Export) {
        self.out.note(format!("Writing {}…", export.path.display()));
        self.out.effect(Effect::Export(export));
    }

    fn delete_context(&mut self, id: &ContextId) {
        if self.context.has_id(id) {
            self.zoomed = false;
            if self.focus != Pane::Contexts {
                self.focus = Pane::Composer;
            }
        }
        self.switcher().delete(id);
        self.list_pane().remove(id);
    }
}
