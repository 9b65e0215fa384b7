//! The write-up of the current context: starring turns and results, and the words that go with them.

mod board;

use std::sync::Arc;

pub(crate) use self::board::{Board, Row};
use super::action::WriteUpAction;
use super::effect::{Effect, Subject};
use super::focus::Pane;
use super::overlays::confirm::Decision;
use super::overlays::prompt::Purpose;
use super::overlays::state::Overlay;
use super::scroll::Scroll;
use super::state::App;
use crate::conversation::{ContextId, TurnIndex};
use crate::export::report::{Front, Item};
use crate::store::{Star, StarWords, Starred, WriteUp, WriteUpEdit};
use crate::text;

#[derive(Default)]
pub(crate) struct WriteUpState {
    /// The context whose write-up this is, or has been asked for.
    context: Option<ContextId>,
    content: Option<WriteUp>,
}

/// The write-up as it would be exported.
#[derive(Debug)]
pub(crate) struct Preview {
    pub front: Front,
    pub items: Vec<Item>,
}

/// A text of the write-up that a prompt edits.
#[derive(Clone, Debug)]
pub(crate) enum Field {
    Title,
    Summary,
    Heading(Starred),
    Note(Starred),
}

impl App {
    /// There is none until the store has read it.
    pub(crate) fn write_up(&self) -> Option<&WriteUp> {
        let is_current = self
            .write_up
            .context
            .as_ref()
            .is_some_and(|id| self.context.has_id(id));
        self.write_up.content.as_ref().filter(|_| is_current)
    }

    /// The stars of a turn and of its results.
    pub(crate) fn stars_of(&self, turn: TurnIndex) -> impl Iterator<Item = &Star> {
        let stars = self
            .write_up()
            .into_iter()
            .flat_map(|write_up| &write_up.stars);
        stars.filter(move |star| star.of.turn == turn)
    }

    /// Asks the store for the write-up when the context has changed.
    pub(super) fn request_write_up(&mut self) {
        if self
            .write_up
            .context
            .as_ref()
            .is_none_or(|id| !self.context.has_id(id))
        {
            let content = self.context.is_new().then(WriteUp::default);
            if content.is_none() {
                self.out.effect(Effect::ReadWriteUp(self.context.id()));
            }
            self.write_up = WriteUpState {
                context: Some(self.context.id()),
                content,
            };
        }
    }

    pub(super) fn write_up_read(&mut self, context: &ContextId, write_up: WriteUp) {
        if self.write_up.context.as_ref() == Some(context) {
            self.write_up.content = Some(write_up);
        }
    }

    pub(super) fn offers_write_up(&self, action: WriteUpAction) -> bool {
        let is_ready = !self.context.is_new() && self.write_up().is_some();
        is_ready && (action == WriteUpAction::Open || self.focus != Pane::Contexts)
    }

    pub(super) fn act_on_write_up(&mut self, action: WriteUpAction) {
        let Some(of) = self.star_in_hand().filter(|_| self.offers_write_up(action)) else {
            self.out
                .note("A write-up is made of the turns and results that you star.");
            return;
        };
        match action {
            WriteUpAction::Open => self.open_overlay = Some(Overlay::WriteUp(Board::default())),
            WriteUpAction::Note => self.edit_field(Field::Note(of), None),
            WriteUpAction::Star if self.star(&of).is_some() => self.unstar(of, None),
            WriteUpAction::Star => {
                self.put_star(of, |_| {});
                let [note, open] = [WriteUpAction::Note, WriteUpAction::Open]
                    .map(|action| self.keys.label(action));
                self.out.note(format!(
                    "Starred. {note} adds a note, and {open} opens the write-up."
                ));
            }
        }
    }

    /// The result on show while its pane has the focus, and else the turn that the user is at.
    pub(crate) fn star_in_hand(&self) -> Option<Starred> {
        let mut of = Starred::turn(self.turn_in_hand());
        let turn = self.context.turn(of.turn)?;
        if let Some(selection) = self
            .context
            .selection()
            .filter(|_| self.focus == Pane::Artifacts)
        {
            of.result = turn.artifact_keys().get(selection.index)?.to_string();
        }
        Some(of)
    }

    fn star(&self, of: &Starred) -> Option<&Star> {
        self.write_up()?.star(of)
    }

    fn edit_write_up(&mut self, edit: WriteUpEdit) {
        if let Some(write_up) = &mut self.write_up.content {
            write_up.apply(edit.clone());
            self.out
                .effect(Effect::EditWriteUp(self.context.id(), edit));
        }
    }

    /// Changes the words of a star, which is made first if there is none.
    fn put_star(&mut self, of: Starred, change: impl FnOnce(&mut StarWords)) {
        let mut star = self.star(&of).cloned().unwrap_or_else(|| Star {
            question: self
                .context
                .turn(of.turn)
                .map(|turn| turn.question.title())
                .unwrap_or_default(),
            words: StarWords {
                rank: self.write_up().map_or(0, WriteUp::next_rank),
                ..StarWords::default()
            },
            of,
        });
        change(&mut star.words);
        self.edit_write_up(WriteUpEdit::Put(star));
    }

    /// Asks first if that would lose any of the analyst's words. `board` is where to return to.
    fn unstar(&mut self, of: Starred, board: Option<Board>) {
        if self
            .star(&of)
            .is_some_and(|star| !star.words.note.is_empty() || !star.words.heading.is_empty())
        {
            self.out.confirm(Decision::Unstar(of, board));
        } else {
            self.remove_star(of, board);
        }
    }

    /// Answers [`Decision::Unstar`].
    pub(super) fn remove_star(&mut self, of: Starred, board: Option<Board>) {
        self.edit_write_up(WriteUpEdit::Remove(of));
        self.out.note("It is no longer in the write-up.");
        self.open_overlay = board.map(Overlay::WriteUp);
    }

    fn edit_field(&mut self, field: Field, board: Option<Board>) {
        let Some(write_up) = self.write_up() else {
            return;
        };
        let words = |of| write_up.star(of).map(|star| &star.words);
        let text = match &field {
            Field::Title => Some(&write_up.title),
            Field::Summary => Some(&write_up.summary),
            Field::Heading(of) => words(of).map(|words| &words.heading),
            Field::Note(of) => words(of).map(|words| &words.note),
        };
        let text = text.cloned().unwrap_or_default();
        self.out.prompt(Purpose::WriteUp(field, board), &text);
    }

    /// Answers [`Purpose::WriteUp`].
    pub(super) fn set_field(&mut self, field: Field, text: &str, board: Option<Board>) {
        let text = text.to_owned();
        match field {
            Field::Title => self.edit_write_up(WriteUpEdit::Title(text)),
            Field::Summary => self.edit_write_up(WriteUpEdit::Summary(text)),
            Field::Heading(of) => self.put_star(of, |words| words.heading = text),
            Field::Note(of) => self.put_star(of, |words| words.note = text),
        }
        self.open_overlay = board.map(Overlay::WriteUp);
    }

    pub(super) fn previewed(&mut self, context: &ContextId, preview: Preview) {
        if let Some(Overlay::WriteUp(board)) = &self.open_overlay
            && self.context.has_id(context)
        {
            self.notice = None;
            self.open_overlay = Some(Overlay::Preview {
                preview: Arc::new(preview),
                scroll: Scroll::TOP,
                board: *board,
            });
        }
    }

    fn ask_where_to_export_write_up(&mut self) {
        let title = self
            .write_up()
            .map(|write_up| write_up.title_or(&self.context.info.title));
        let name = text::identifier(title.unwrap_or_default());
        let subject = Subject::WriteUp(Box::new(self.context.info.clone()));
        self.out
            .prompt(Purpose::Export(subject), &format!("{name}.html"));
    }
}
