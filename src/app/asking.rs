//! From the composer to a running turn and back: sending, queueing, recalling and trying again.

use std::sync::Arc;

use itertools::Itertools;

use super::context::{Context, Draft, Run, Scroll, artifacts};
use super::editor::Editor;
use super::keys::Action;
use super::message::{Change, Effect, Request};
use super::overlay::Decision;
use super::{App, Pane};
use crate::artifact::Turn;
use crate::conversation::{Attachment, Fault, Kind, Question, State};
use crate::limits;
use crate::text;
use crate::workspace::{Job, Progress, Start};

const HISTORY: usize = 200;
const MOST_SUGGESTIONS: usize = 9;

/// A walk through earlier questions, the draft and the suggestions, in that order.
pub(super) struct Recall {
    texts: Vec<String>,
    at: usize,
}

/// The text after a command such as `/sql`.
fn argument<'a>(text: &'a str, command: &str) -> Option<&'a str> {
    let rest = text
        .get(command.len()..)
        .filter(|_| text[..command.len()].eq_ignore_ascii_case(command))?;
    (rest.is_empty() || rest.starts_with(char::is_whitespace)).then(|| rest.trim())
}

/// A mistyped command must not reach the agent, which may bill for it. A path has more slashes.
fn looks_like_command(text: &str) -> bool {
    let first = text
        .split_whitespace()
        .next()
        .and_then(|word| word.strip_prefix('/'));
    first.is_some_and(|word| word.chars().all(char::is_alphabetic))
}

impl App {
    pub(super) fn set_draft(&mut self, text: &str) {
        self.composer = Editor::wrapping(text);
        self.touch();
    }

    /// Empties the composer. What was in it can be recalled.
    pub(super) fn clear_draft(&mut self) {
        let text = self.composer.text();
        if !text.trim().is_empty() && self.history.last() != Some(&text) {
            self.history.push(text);
            self.history
                .drain(..self.history.len().saturating_sub(HISTORY));
        }
        self.recall = None;
        self.set_draft("");
    }

    /// Puts text into the composer for the user to finish.
    pub(super) fn offer(&mut self, text: &str) {
        self.clear_draft();
        self.set_draft(text);
        (self.focus, self.zoomed) = (Pane::Composer, false);
    }

    pub fn suggestions(&self) -> Vec<String> {
        let mut all = match self.context.last() {
            Some(turn) if turn.state.is_running() => Vec::new(),
            Some(turn) => turn.follow_ups.clone(),
            None => self
                .dossier()
                .filter(|_| self.context.info.turns == 0)
                .map(|dossier| dossier.card.starters())
                .unwrap_or_default(),
        };
        // A suggestion is the agent's text, and must not act as one of the composer's commands.
        all.retain(|question| !question.trim_start().starts_with('/'));
        all.truncate(MOST_SUGGESTIONS);
        all
    }

    pub(super) fn ask_suggestion(&mut self, number: usize) {
        if let Some(text) = self.suggestions().into_iter().nth(number) {
            self.focus = Pane::Composer;
            self.submit(Draft {
                text,
                attachments: Vec::new(),
            });
        }
    }

    pub(super) fn recall(&mut self, earlier: bool) {
        if self.recall.is_none() && self.composer.climb(earlier) {
            return;
        }
        let mut recall = self.recall.take().unwrap_or_else(|| {
            let asked = self
                .context
                .turns
                .values()
                .map(|turn| turn.question.typed());
            let is_unasked = |text: &&String| {
                self.context
                    .turns
                    .values()
                    .all(|turn| turn.question.typed() != **text)
            };
            let cleared = self.history.last().filter(is_unasked).cloned();
            let mut texts: Vec<_> = self
                .history
                .iter()
                .cloned()
                .chain(asked)
                .chain(cleared)
                .rev()
                .unique()
                .collect();
            texts.reverse();
            let at = texts.len();
            texts.push(self.composer.text());
            texts.extend(
                self.suggestions()
                    .into_iter()
                    .filter(|_| self.composer.is_empty()),
            );
            Recall { texts, at }
        });
        let next = if earlier {
            recall.at.saturating_sub(1)
        } else {
            (recall.at + 1).min(recall.texts.len() - 1)
        };
        if next != std::mem::replace(&mut recall.at, next) {
            self.set_draft(&recall.texts[next]);
        }
        self.recall = Some(recall);
    }

    /// Completes the path after `/attach` or `/load`, or a name after `/sql`, and says whether there is one.
    pub(super) fn complete(&mut self) -> bool {
        let text = self.composer.text();
        if let Some(path) = argument(&text, "/attach").or_else(|| argument(&text, "/load")) {
            self.effects.push(Effect::Complete(path.to_owned()));
            return true;
        }
        let mut words = text.rsplit(|c| !text::is_word(c));
        let word = words.next().unwrap_or_default();
        if word.is_empty() || argument(&text, "/sql").is_none_or(str::is_empty) {
            return false;
        }
        let previous = words.find(|word| !word.is_empty()).unwrap_or_default();
        let takes_column = !["from", "join"]
            .iter()
            .any(|keyword| previous.eq_ignore_ascii_case(keyword));
        let results = self.context.turns.values().flat_map(|turn| turn.results());
        let tables = results.filter_map(|result| Some((&*result.name, result.table.as_ref()?)));
        let names =
            tables.flat_map(|(name, table)| table.names().filter(|_| takes_column).chain([name]));
        let names = names
            .filter(|name| name.starts_with(word))
            .map(str::to_owned)
            .sorted()
            .dedup()
            .collect();
        self.completed(word, names);
        true
    }

    pub(super) fn send_draft(&mut self) {
        let text = self.composer.text().trim().to_owned();
        if let Err(limit) = limits::QUESTION.check(text.len()) {
            return self.fail(format!("The question is {limit}."));
        }
        match (
            argument(&text, "/attach"),
            argument(&text, "/load"),
            argument(&text, "/sql"),
        ) {
            _ if text.is_empty() => return,
            (.., Some("")) => {
                return self.note(
                    "Write a SELECT after /sql. Every table of this context goes by its name.",
                );
            }
            (Some(""), ..) => self.act(Action::Attach, 0),
            (_, Some(""), _) => self.act(Action::Load, 0),
            (Some(path), ..) => self.effects.push(Effect::Attach(
                self.context.info.id.clone(),
                path.to_owned(),
            )),
            (_, None, None) if looks_like_command(&text) => {
                return self.fail("The commands are /sql, /load and /attach. A question does not begin with a slash.");
            }
            (_, None, None) => {
                let attachments = std::mem::take(&mut self.context.draft.attachments);
                self.submit(Draft { text, attachments });
            }
            _ => self.submit(Draft {
                text,
                attachments: Vec::new(),
            }),
        }
        self.clear_draft();
        self.save_bookmark();
    }

    pub(super) fn attached(&mut self, id: &str, attachment: Attachment) {
        let card = self
            .dossier()
            .map(|dossier| &dossier.card)
            .filter(|_| self.context.info.id == id);
        if let Some(Err(failure)) =
            card.map(|card| crate::agent::check_attachment(card, &attachment))
        {
            return self.fail(failure.to_string());
        }
        self.context_mut(id)
            .into_iter()
            .for_each(|context| context.draft.attachments.push(attachment.clone()));
    }

    pub(super) fn submit(&mut self, draft: Draft) {
        self.context.queue.push_back(draft);
        (self.context.scroll, self.context.picked) = (Scroll::END, None);
        self.context.highlight.clear();
        self.advance(&self.context.info.id.clone());
    }

    /// Sends the first waiting question of a context, if no turn runs in it.
    pub(super) fn advance(&mut self, id: &str) {
        let now = self.now;
        let is_ready = |context: &&mut Context| {
            context.run.is_none()
                && context
                    .last()
                    .map_or(context.info.turns == 0, |turn| !turn.state.is_running())
        };
        let Some(context) = self.context_mut(id).filter(is_ready) else {
            return;
        };
        let Some(Draft { text, attachments }) = context.queue.pop_front() else {
            return;
        };
        let commands = [("/sql", Kind::Sql), ("/load", Kind::Load)];
        let (kind, text) = commands
            .iter()
            .find_map(|(command, kind)| Some((*kind, argument(&text, command)?)))
            .unwrap_or((Kind::Ask, &text));
        let question = Question {
            attachments,
            ..Question::new(kind, text, context.thread())
        };

        let place = context.info.turns;
        if place == 0 {
            context.info.title = question.title();
        }
        (
            context.info.turns,
            context.info.updated_at,
            context.is_fresh,
        ) = (place + 1, question.asked_at, false);
        context
            .turns
            .insert(place, Turn::begun(question.clone()).into());
        context.run = Some(Run {
            place,
            began: now,
            waiting: None,
        });
        let job = Job {
            context: context.info.clone(),
            start: Start::New(question),
            streaming: true,
        };
        self.effects.push(Effect::Run(job.into()));
        if place == 0 && self.context.info.id == id {
            self.effects
                .push(Effect::Save(id.to_owned(), Change::Current));
        }
        self.relist();
    }

    /// Takes up an interrupted last turn, where the agent lets us. That sends no question.
    pub(super) fn resume(&mut self) {
        let context = &mut self.context;
        let Some(turn) = context
            .last()
            .filter(|turn| turn.is_resumable && context.run.is_none())
        else {
            return;
        };
        let (place, began) = (
            context.info.turns - 1,
            self.now.checked_sub(turn.elapsed).unwrap_or(self.now),
        );
        context.run = Some(Run {
            place,
            began,
            waiting: None,
        });
        self.effects.push(Effect::Run(
            Job {
                context: context.info.clone(),
                start: Start::Resume(place),
                streaming: true,
            }
            .into(),
        ));
    }

    pub(super) fn progress(&mut self, id: &str, progress: Progress) {
        let is_working_on_it = self.focus == Pane::Artifacts && self.context.info.id == id;
        let Some(context) = self.context_mut(id) else {
            return;
        };
        let Some(run) = &mut context.run else { return };
        match progress {
            Progress::Waiting(reason) => run.waiting = reason,
            Progress::Unsaved(cause) => context.unsaved = Some(cause),
            Progress::Placed(place) if place == run.place || context.unsaved.is_some() => {}
            Progress::Placed(place) => {
                let turn = context
                    .turns
                    .remove(&std::mem::replace(&mut run.place, place));
                context.turns.extend(turn.map(|turn| (place, turn)));
                context.info.turns = place + 1;
            }
            Progress::Turn(turn) => {
                let (place, count) = (run.place, artifacts(&turn).count());
                let before = context
                    .turns
                    .insert(place, turn)
                    .map_or(0, |before| artifacts(&before).count());
                context.has_news = context.scroll.anchor.is_some();
                if count > before && !is_working_on_it {
                    context.select_in(place);
                }
            }
        }
    }

    pub(super) fn ended(&mut self, id: &str, turn: Option<Arc<Turn>>) {
        let (is_current, is_watched) = (self.context.info.id == id, self.is_watched);
        let Some(context) = self.context_mut(id) else {
            return;
        };
        context.run = None;
        context.info.unread = !is_current && turn.is_some();
        let (title, agent) = (context.info.title.clone(), context.info.agent.clone());
        if let Some(turn) = &turn {
            if !is_current {
                self.effects
                    .push(Effect::Save(id.to_owned(), Change::Unread(true)));
            }
            if !is_current || !is_watched {
                self.effects.push(Effect::Terminal(Request::Notify(format!(
                    "{title}: {}",
                    turn.state
                ))));
            }
            if turn.failure.is_none()
                && self
                    .agents
                    .get(&agent)
                    .is_some_and(|known| known.failure.is_some())
                && turn.question.kind == Kind::Ask
            {
                self.agents.remove(&agent);
            }
        }
        self.release_queue(id, turn.is_none_or(|turn| turn.state == State::Completed));
        self.relist();
        self.touch();
    }

    /// Sends what waited for a turn if that completed, and otherwise hands it back to the composer.
    pub(super) fn release_queue(&mut self, id: &str, completed: bool) {
        if completed {
            return self.advance(id);
        }
        let typed = (self.context.info.id == id).then(|| self.composer.text());
        let Some(context) = self
            .context_mut(id)
            .filter(|context| !context.queue.is_empty())
        else {
            return;
        };
        context.draft.text = context
            .bookmark(typed.as_ref().unwrap_or(&context.draft.text))
            .draft;
        context.draft.attachments.extend(
            context
                .queue
                .drain(..)
                .flat_map(|queued| queued.attachments),
        );
        if typed.is_some() {
            self.set_draft(&self.context.draft.text.clone());
            self.note("The turn did not complete, so your next question is back in the composer.");
        }
    }

    /// What trying the last turn again would do, in words, if it went wrong.
    pub fn remedy(&self) -> Option<&'static str> {
        let turn = self.context.last().filter(|_| self.context.run.is_none())?;
        Some(match &turn.failure.as_ref()?.fault {
            Fault::SignIn => "signs in and sends it again",
            Fault::Consent(_) => "asks for your consent and sends it again",
            Fault::ForgottenContext => "sends it in a fresh context on the server",
            _ => "sends it again",
        })
    }

    pub(super) fn retry(&mut self) {
        let failure = self
            .remedy()
            .and(self.context.last())
            .and_then(|turn| turn.failure.clone());
        match failure.map(|failure| failure.fault) {
            None => self.note("The last turn has not failed."),
            Some(Fault::SignIn) => self.act(Action::SignIn, 0),
            Some(Fault::Consent(_)) if self.context.info.agent.imported => {
                self.fail(
                    "This context was imported, so name its agent yourself: start askgrid with --context and --agent.",
                );
            }
            Some(Fault::Consent(origin)) => self.confirm(Decision::Trust(origin)),
            Some(fault) => {
                self.context.is_fresh |= fault == Fault::ForgottenContext;
                self.send_again();
            }
        }
    }

    pub(super) fn send_again(&mut self) {
        if let Some(question) = self.context.last().map(|turn| turn.question.clone()) {
            self.submit(Draft {
                text: question.typed(),
                attachments: question.attachments,
            });
        }
    }

    pub(super) fn signed_in(&mut self) {
        self.agents.clear();
        let failure = self.context.last().and_then(|turn| turn.failure.as_ref());
        if failure.is_some_and(|failure| failure.fault == Fault::SignIn) {
            self.send_again();
        } else {
            self.note("Signed in.");
        }
    }
}
