//! What the composer does with its keys, and with what comes back for it.

use std::time::Instant;

use crossterm::event::KeyCode;
use ratatui_textarea::CursorMove;

use super::command::{self, Command};
use super::completion::{self, Completion};
use super::history::History;
use super::retry::Remedy;
use super::suggestions::suggestions;
use crate::a2a::Card;
use crate::agent::Definition;
use crate::app::action::{AppAction, ComposerAction, RepeatAction};
use crate::app::effect::{Effect, Request};
use crate::app::focus::Pane;
use crate::app::key::Key;
use crate::app::open_context::{Context, Draft};
use crate::app::outbox::{Outbox, Outcome};
use crate::app::overlays::confirm::Decision;
use crate::app::overlays::lists;
use crate::app::overlays::prompt::Purpose;
use crate::app::scroll::Scroll;
use crate::app::text_box::TextBox;
use crate::app::transcript::turns;
use crate::artifact::local::LoadRequest;
use crate::conversation::Attachment;
use crate::{agent, limits};

pub fn is_available(action: ComposerAction, text: &TextBox, context: &Context) -> bool {
    match action {
        ComposerAction::Send | ComposerAction::NewLine => !text.is_empty(),
        ComposerAction::Retry => Remedy::of(context).is_some(),
        ComposerAction::PickSuggestion => !context.is_new(),
        _ => true,
    }
}

/// The composer's state, lent for as long as one event takes.
pub struct Composer<'a> {
    pub text: &'a mut TextBox,
    pub history: &'a mut History,
    pub context: &'a mut Context,
    /// That of the context's agent, if it is known.
    pub card: Option<&'a Card>,
    pub definition: Option<&'a Definition>,
    pub now: Instant,
    pub out: &'a mut Outbox,
}

impl Composer<'_> {
    /// `number` is which of the action's keys was pressed.
    pub fn act(&mut self, action: ComposerAction, number: usize) {
        match action {
            ComposerAction::Send => self.send(),
            ComposerAction::NewLine => self.text.insert("\n"),
            ComposerAction::RecallEarlier => self.recall(CursorMove::Up, -1),
            ComposerAction::RecallLater => self.recall(CursorMove::Down, 1),
            ComposerAction::AskSuggestion | ComposerAction::PickSuggestion => {
                self.ask_suggestion(number);
            }
            ComposerAction::OpenEditor => self.out.request(Request::Edit(self.text.text())),
            ComposerAction::Attach => self.out.prompt(Purpose::Attach, ""),
            ComposerAction::Load => self.out.prompt(Purpose::Load, ""),
            ComposerAction::Retry => self.retry(),
            ComposerAction::FreshThread => {
                self.context.is_fresh = true;
                self.out.note(
                    "The next question starts a fresh context on the server. \
                     The history here stays.",
                );
            }
        }
    }

    /// Takes a key that is bound to no action.
    pub fn press(&mut self, key: Key) {
        match key.code {
            KeyCode::End if self.text.is_empty() => self.context.scroll = Scroll::END,
            KeyCode::Backspace if self.text.is_empty() => {
                self.context.draft.attachments.pop();
            }
            KeyCode::Esc => self.context.highlight.clear(),
            _ => {
                self.text.press(key);
                self.history.end_walk();
            }
        }
    }

    pub fn paste(&mut self, text: &str) {
        self.text.insert(text);
        self.history.end_walk();
    }

    pub fn set_text(&mut self, text: &str) {
        *self.text = TextBox::wrapping(text);
    }

    /// Replaces the text. What was there can be recalled.
    fn replace_text(&mut self, text: &str) {
        self.history.remember(self.text.text());
        self.set_text(text);
    }

    /// Puts in text for the user to finish. Attachments, if given, replace the draft's own.
    pub fn offer(&mut self, text: &str, attachments: Option<Vec<Attachment>>) {
        self.replace_text(text);
        if let Some(attachments) = attachments {
            self.context.draft.attachments = attachments;
        }
    }

    /// Puts a table's name into the local query that is being typed, or else begins one.
    pub fn use_table(&mut self, name: &str) {
        if self.text.text().starts_with("/sql ") {
            self.text.insert(&format!("{name} "));
        } else {
            self.replace_text(&format!("/sql SELECT * FROM {name} "));
        }
    }

    pub fn has_draft(&self) -> bool {
        !self.text.is_empty() || !self.context.draft.attachments.is_empty()
    }

    /// Clears the text, or the attachments if there is no text.
    pub fn clear(&mut self) {
        if self.text.is_empty() {
            self.context.draft.attachments.clear();
        } else {
            self.replace_text("");
        }
    }

    /// Takes back the questions that waited for a turn.
    pub fn take_back_queue(&mut self) {
        self.context.return_queue_to_draft(&self.text.text());
        *self.text = TextBox::wrapping(&self.context.draft.text);
        self.out
            .note("The turn did not complete, so your next question is back in the composer.");
    }

    /// Moves the cursor a row, or walks through the history where the draft has no such row.
    fn recall(&mut self, row: CursorMove, by: isize) {
        if !self.history.is_walking() {
            if self.text.try_move(row) {
                return;
            }
            let suggestions = suggestions(self.context, self.card);
            self.history
                .begin_walk(self.context, self.text.text(), suggestions);
        }
        if let Some(recalled) = self.history.walk(by) {
            *self.text = TextBox::wrapping(recalled);
        }
    }

    fn send(&mut self) {
        let typed = self.text.text();
        let typed = typed.trim();
        if typed.is_empty() {
            return;
        }
        if let Err(limit) = limits::QUESTION.check(typed.len()) {
            self.out.error(format!("The question is {limit}."));
            return;
        }
        match Command::parse(typed) {
            Command::Unknown => {
                self.out.error(
                    "The commands are /sql, /load, /fetch, /bigquery, /attach and /compare. \
                     A question does not begin with a slash.",
                );
                return;
            }
            Command::Sql("") => {
                self.out.note(
                    "Write a SELECT after /sql. Every table of this context goes by its name.",
                );
                return;
            }
            Command::BigQuery("") => {
                self.out
                    .note("Write a SELECT after /bigquery. Nothing runs until you say yes.");
                return;
            }
            // The draft stays in the composer until the user has said yes.
            Command::BigQuery(_) => {
                self.out.note("Asking BigQuery what the query would read…");
                self.out.effect(Effect::DryRun {
                    context: self.context.info.clone().into(),
                    draft: typed.to_owned(),
                });
                return;
            }
            Command::Attach("") => self.out.prompt(Purpose::Attach, ""),
            Command::Load("") => self.out.prompt(Purpose::Load, ""),
            Command::Attach(source) => self.attach(source),
            Command::Load(arguments) => self.load(arguments),
            Command::Compare("") => self.out.outcome(Outcome::Act(RepeatAction::Compare.into())),
            Command::Sql(_) | Command::Compare(_) | Command::Fetch(_) => {
                self.submit(Draft::new(typed))
            }
            Command::Ask(reply) => {
                if let Some(prompt) = self.context.prompt()
                    && self.context.draft.attachments.is_empty()
                    && let Err(no_choice) = prompt.check(reply)
                {
                    self.out.error(no_choice.to_string());
                    return;
                }
                let attachments = std::mem::take(&mut self.context.draft.attachments);
                self.submit(Draft {
                    text: typed.to_owned(),
                    attachments,
                });
            }
        }
        self.replace_text("");
        self.out.outcome(Outcome::SaveBookmark);
    }

    fn submit(&mut self, draft: Draft) {
        turns::submit(self.context, draft, self.now, self.out);
    }

    fn ask_suggestion(&mut self, number: usize) {
        if let Some(text) = suggestions(self.context, self.card).into_iter().nth(number) {
            self.out.focus(Pane::Composer);
            self.submit(Draft::new(text));
        }
    }

    /// Answers [`Purpose::Load`]. Of a workbook, the user may first have to choose a sheet.
    pub fn load(&mut self, arguments: &str) {
        let request = LoadRequest::parse(arguments);
        if request.lacks_sheet() {
            let context = self.context.id();
            self.out.effect(Effect::ListSheets { context, request });
        } else {
            self.submit(Draft::new(format!("/load {arguments}")));
        }
    }

    pub fn sheets_listed(&mut self, request: &LoadRequest, sheets: &[String]) {
        if sheets.len() > 1 {
            self.out.show(lists::sheets(request, sheets));
        } else {
            self.submit(Draft::new(format!("/load {request}")));
        }
    }

    /// Answers [`Purpose::Attach`].
    pub fn attach(&mut self, source: &str) {
        self.out.effect(Effect::Attach {
            context: self.context.id(),
            source: source.to_owned(),
        });
    }

    /// Adds a file that has been read, unless the agent's card refuses it.
    pub fn attached(&mut self, attachment: Attachment) {
        let is_reply = attachment.is_data() && self.context.prompt().is_some();
        if let Some(card) = self.card
            && !is_reply
            && let Err(failure) = agent::check_attachment(card, &attachment)
        {
            self.out.error(failure.to_string());
            return;
        }
        self.context.draft.attachments.push(attachment);
    }

    /// Completes a command's path, or a name in a query or a question, and says whether there is any.
    pub fn complete(&mut self) -> bool {
        let text = self.text.text();
        match Command::parse(&text) {
            Command::Attach(path) | Command::Load(path) => {
                self.out.effect(Effect::CompletePath(path.to_owned()));
            }
            Command::Sql(query) if !query.is_empty() => {
                let Some((typed, names)) = completion::sql_names(&text, self.context) else {
                    return false;
                };
                match Completion::new(typed, &names) {
                    Some(completion) => self.completed(typed, completion),
                    None => self.out.note(completion::NO_CANDIDATES),
                }
            }
            Command::Ask(_) | Command::BigQuery(_) => {
                let (typed, names) = completion::column_names(&text, self.definition);
                match Completion::new(typed, &names) {
                    Some(completion) => self.completed(typed, completion),
                    None => return false,
                }
            }
            _ => return false,
        }
        true
    }

    /// Extends the draft, unless the user has typed on since they asked.
    pub fn completed(&mut self, typed: &str, completion: Completion) {
        let mut text = self.text.text();
        if !text.ends_with(typed) {
            return;
        }
        if typed.is_empty() && !text.ends_with(' ') {
            text.push(' ');
        }
        text.push_str(&completion.addition);
        self.set_text(&text);
        if let Some(choices) = completion.choices {
            self.out.note(choices);
        }
    }

    fn retry(&mut self) {
        match Remedy::of(self.context) {
            None => self.out.note("The last turn has not failed."),
            Some(Remedy::SignIn) => self.out.outcome(Outcome::Act(AppAction::SignIn.into())),
            Some(Remedy::Consent(_)) if self.context.info.agent.imported => self.out.error(
                "This context was imported, so name its agent yourself: \
                 start askgrid with --context and --agent.",
            ),
            Some(Remedy::Consent(origin)) => self.out.confirm(Decision::Trust { origin }),
            Some(Remedy::FreshThread) => {
                self.context.is_fresh = true;
                self.send_again();
            }
            Some(Remedy::Encoding(request)) => self.out.show(lists::encodings(&request)),
            Some(Remedy::Correct) => self.bring_back(),
            Some(Remedy::SendAgain) => self.send_again(),
        }
    }

    fn bring_back(&mut self) {
        if let Some(turn) = self.context.last() {
            self.replace_text(&command::spelling(&turn.question));
            self.out.focus(Pane::Composer);
        }
    }

    /// Answers [`Decision::Trust`].
    pub fn trust(&mut self, origin: String) {
        self.context.info.agent.trust.push(origin);
        self.send_again();
    }

    pub fn signed_in(&mut self) {
        if Remedy::of(self.context) == Some(Remedy::SignIn) {
            self.send_again();
        } else {
            self.out.note("Signed in.");
        }
    }

    fn send_again(&mut self) {
        if let Some(turn) = self.context.last() {
            let draft = Draft {
                text: command::spelling(&turn.question),
                attachments: turn.question.attachments.clone(),
            };
            // What costs money gets its dry run and its question again.
            if let Command::BigQuery(_) = Command::parse(&draft.text) {
                self.replace_text(&draft.text);
                self.out.focus(Pane::Composer);
                self.send();
            } else {
                self.submit(draft);
            }
        }
    }
}
