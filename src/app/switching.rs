//! Contexts as a whole: listing, opening, leaving, renaming and deleting them.

use std::cmp::Reverse;
use std::ops::Range;

use super::context::{Context, PAGE, Scroll, Step};
use super::editor::Editor;
use super::message::{Change, Effect, Page};
use super::overlay::Decision;
use super::{App, Pane};
use crate::artifact::Turn;
use crate::conversation::{Failure, Fault, Kind, Question, State, Thread};
use crate::settings::AgentChoice;
use crate::store::{Bookmark, ContextInfo};

/// Contexts listed at a time, and idle ones kept open with their sorts and filters.
const LIST_PAGE: u32 = 64;
const MOST_PARKED: usize = 8;

impl App {
    pub(super) fn list_more(&mut self) {
        self.list_size += LIST_PAGE.max(self.list_size);
        self.effects.push(Effect::List(self.list_size));
    }

    pub(super) fn listed(&mut self, list: Vec<ContextInfo>) {
        let under_cursor = self.list.get(self.list_cursor).map(|info| info.id.clone());
        self.list = list;
        self.arrange_list(under_cursor);
    }

    pub(super) fn relist(&mut self) {
        self.arrange_list(self.list.get(self.list_cursor).map(|info| info.id.clone()));
    }

    /// Lays what we know of the open contexts over the list, since the store may be a step behind.
    fn arrange_list(&mut self, under_cursor: Option<String>) {
        let mut list = std::mem::take(&mut self.list);
        for context in self
            .open_contexts()
            .filter(|context| context.info.turns > 0)
        {
            let ours = ContextInfo {
                state: context.state(),
                ..context.info.clone()
            };
            match list.iter_mut().find(|info| info.id == ours.id) {
                Some(listed)
                    if listed.turns > ours.turns
                        || (context.run.is_none() && ours.state.is_some_and(State::is_running)) => {
                }
                Some(listed) => *listed = ours,
                None => list.push(ours),
            }
        }
        list.sort_by_key(|info| Reverse((info.pinned, info.updated_at)));
        let cursor = list
            .iter()
            .position(|info| Some(&info.id) == under_cursor.as_ref());
        (self.list_cursor, self.list) = (
            cursor.unwrap_or_else(|| Step::By(0).from(self.list_cursor, list.len())),
            list,
        );
    }

    pub(super) fn move_in_list(&mut self, step: Step) {
        self.list_cursor = step.from(self.list_cursor, self.list.len());
        if self.list.len() >= self.list_size as usize && self.list_cursor + 20 > self.list.len() {
            self.list_more();
        }
    }

    /// The context that an action is about: the one under the list's cursor, or else the current one.
    pub(super) fn subject_context(&self) -> Option<ContextInfo> {
        let info = if self.focus == Pane::Contexts {
            self.list.get(self.list_cursor)?
        } else {
            &self.context.info
        };
        (info.turns > 0).then(|| info.clone())
    }

    pub(super) fn open_listed(&mut self) {
        if let Some(info) = self.subject_context() {
            self.open(info.id, None);
        }
    }

    /// Switches to a saved context, landing on a turn and some text in it if they are given.
    pub fn open(&mut self, id: String, landing: Option<(usize, String)>) {
        (self.focus, self.opening) = (Pane::Composer, Some((id.clone(), landing)));
        let known = self
            .open_contexts()
            .find(|context| context.info.id == id)
            .map(|context| (context.info.clone(), context.unsaved.is_some()));
        if known.as_ref().is_none_or(|(_, is_unsaved)| !is_unsaved) {
            self.effects.push(Effect::Open(id));
        }
        if let Some((info, _)) = known {
            self.opened(info, Bookmark::default(), (0, Vec::new()));
        }
    }

    pub(super) fn opened(&mut self, info: ContextInfo, bookmark: Bookmark, (first, turns): Page) {
        let id = info.id.clone();
        let Some((_, landing)) = self.opening.take_if(|(wanted, _)| *wanted == id) else {
            // The context was open already, and this is what other processes have added since.
            if let Some(context) = self
                .context_mut(&id)
                .filter(|context| context.run.is_none() && context.info.turns < info.turns)
            {
                context.info.turns = info.turns;
                context.fill(first, turns);
            }
            return;
        };
        if self.context.info.id != id {
            let parked = self
                .parked
                .iter()
                .position(|context| context.info.id == id)
                .map(|at| self.parked.remove(at));
            self.switch(parked.unwrap_or_else(|| Context::new(info, bookmark)));
        }
        let context = &mut self.context;
        context.fill(first, turns);
        if context.selected.is_none() {
            (first..context.info.turns)
                .rev()
                .take(PAGE)
                .find(|&place| context.select_in(place));
        }
        if let Some((place, text)) = landing {
            (context.scroll, context.picked) = (
                Scroll {
                    anchor: Some((place, 0, 0)),
                    pending: 0,
                },
                Some(place),
            );
            (context.highlight, context.seek) = (text, Some(place));
            context.select_in(place);
        }
        if std::mem::take(&mut context.info.unread) {
            self.effects
                .push(Effect::Save(id.clone(), Change::Unread(false)));
        }
        self.effects.push(Effect::Save(id, Change::Current));
        self.resume();
        self.relist();
    }

    pub(super) fn loaded(
        &mut self,
        id: &str,
        places: Range<usize>,
        turns: Result<Vec<Turn>, String>,
    ) {
        let Some(context) = self.context_mut(id) else {
            return;
        };
        let was_elsewhere = context.runs_elsewhere();
        let (mut turns, cause) = turns.map_or_else(
            |cause| (Vec::new(), cause),
            |turns| (turns, "It is no longer in the store.".into()),
        );
        // A stand-in for each turn that cannot be had, so that it is not asked for again and again.
        turns.resize_with(places.len(), || {
            let failure = Some(Failure::new(
                Fault::Other,
                format!("This turn cannot be read. {cause}"),
                "",
            ));
            Turn {
                state: State::Failed,
                failure,
                ..Turn::begun(Question::new(Kind::Ask, "", Thread::default()))
            }
        });
        context.loading = false;
        context.fill(places.start, turns);
        if let Some(place) = context.seek.filter(|place| places.contains(place)) {
            context.select_in(place);
        }
        if !context.runs_elsewhere() && context.run.is_none() {
            let completed = !was_elsewhere || context.state() == Some(State::Completed);
            self.release_queue(id, completed);
        }
    }

    pub(super) fn new_context(&mut self, agent: AgentChoice) {
        let draft = if self.context.info.turns == 0 {
            self.composer.text()
        } else {
            std::mem::take(&mut self.unasked)
        };
        (self.focus, self.zoomed, self.opening) = (Pane::Composer, false, None);
        self.switch(Context::new(
            ContextInfo::new(agent),
            Bookmark {
                draft,
                ..Bookmark::default()
            },
        ));
    }

    fn switch(&mut self, next: Context) {
        self.save_bookmark();
        let typed = self.composer.text();
        if self.context.info.turns == 0 && next.info.turns > 0 {
            self.unasked.clone_from(&typed);
        }
        self.clear_draft();
        self.composer = Editor::wrapping(&next.draft.text);
        let mut left = std::mem::replace(&mut self.context, next);
        left.draft.text = typed;
        self.parked.extend((left.info.turns > 0).then_some(left));
        let mut surplus = self
            .parked
            .iter()
            .filter(|context| !context.is_precious())
            .count()
            .saturating_sub(MOST_PARKED);
        self.parked.retain(|context| {
            let goes = surplus > 0 && !context.is_precious();
            surplus -= usize::from(goes);
            !goes
        });
    }

    pub(super) fn save_bookmark(&mut self) {
        self.bookmark_at = None;
        if self.context.info.turns > 0 {
            let bookmark = self.context.bookmark(&self.composer.text());
            self.effects.push(Effect::Save(
                self.context.info.id.clone(),
                Change::Bookmark(bookmark),
            ));
        }
    }

    fn change(&mut self, id: &str, change: Change, apply: impl Fn(&mut ContextInfo)) {
        self.context_mut(id)
            .into_iter()
            .for_each(|context| apply(&mut context.info));
        self.list
            .iter_mut()
            .filter(|info| info.id == id)
            .for_each(&apply);
        self.effects.push(Effect::Save(id.to_owned(), change));
        self.relist();
    }

    pub(super) fn rename(&mut self, id: &str, title: &str) {
        self.change(id, Change::Title(title.to_owned()), |info| {
            title.clone_into(&mut info.title)
        });
    }

    pub(super) fn pin(&mut self, info: &ContextInfo) {
        self.change(&info.id, Change::Pinned(!info.pinned), |known| {
            known.pinned = !info.pinned
        });
    }

    pub(super) fn delete(&mut self, id: &str) {
        if self.context.info.id == id {
            let focus = self.focus;
            self.new_context(self.context.info.agent.clone());
            self.focus = if focus == Pane::Contexts {
                focus
            } else {
                Pane::Composer
            };
        }
        self.parked.retain(|context| context.info.id != id);
        self.list.retain(|info| info.id != id);
        self.effects.extend([
            Effect::Stop(id.to_owned()),
            Effect::Save(id.to_owned(), Change::Delete),
        ]);
        self.relist();
    }

    pub(super) fn quit(&mut self) {
        let running = self
            .open_contexts()
            .filter(|context| context.run.is_some())
            .count();
        let is_unsaved = self
            .open_contexts()
            .any(|context| context.unsaved.is_some());
        if running > 0 || is_unsaved {
            self.confirm(Decision::Quit { running })
        } else {
            self.leave()
        }
    }

    pub(super) fn stop_all(&mut self) {
        let running: Vec<_> = self
            .open_contexts()
            .filter(|context| context.run.is_some())
            .map(|context| context.info.id.clone())
            .collect();
        self.effects.extend(running.into_iter().map(Effect::Stop));
    }

    pub(super) fn leave(&mut self) {
        self.save_bookmark();
        let parked = self.parked.iter().map(|context| {
            Effect::Save(
                context.info.id.clone(),
                Change::Bookmark(context.bookmark(&context.draft.text)),
            )
        });
        self.effects.extend(parked.chain([Effect::Quit]));
    }
}
