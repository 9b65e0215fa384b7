//! "Copy as": a table or an answer in the form that the place where it is pasted needs.

use super::artifacts::grid::View;
use super::artifacts::limits;
use super::effect::Effect;
use super::event::Event;
use super::outbox::Outcome;
use super::overlays::picker::{Choice, Item, Kind, Picker, Wording};
use super::overlays::state::Overlay;
use super::state::App;
use crate::export::clipboard;
use crate::figures::Trace;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CopyForm {
    Chat,
    Markdown,
    Spreadsheet,
    Answer,
}

/// Writing a table out, which may take too long for the loop.
#[derive(Debug)]
pub(crate) struct TableCopy {
    view: View,
    is_markdown: bool,
}

impl TableCopy {
    pub fn run(self) -> anyhow::Result<Event> {
        if !self.is_markdown {
            return Ok(Event::Copy(
                clipboard::for_chat(&self.view.to_table()),
                "the table for a chat",
            ));
        }
        limits::check_copy(&self.view)?;
        let mut markdown = Vec::new();
        clipboard::as_markdown(&self.view.to_table(), &mut markdown)?;
        Ok(Event::Copy(
            String::from_utf8(markdown)?,
            "the table as Markdown",
        ))
    }
}

impl App {
    pub(super) fn copy_as_picker(&mut self) -> Overlay {
        // From the transcript, the table is that of the turn that the user is at.
        let turn = self.turn_in_hand();
        let is_selected = self
            .context
            .selection()
            .is_some_and(|selection| selection.turn == turn);
        let has_result = is_selected || self.context.select_in_turn(turn);
        let mut forms = Vec::new();
        if has_result
            && self
                .context
                .result()
                .is_some_and(|result| result.table.is_some())
        {
            forms.extend([
                (
                    "A table for a chat message",
                    "aligned, in a code block",
                    CopyForm::Chat,
                ),
                (
                    "A Markdown table",
                    "for a document or a ticket",
                    CopyForm::Markdown,
                ),
                (
                    "A table for a spreadsheet",
                    "every digit, with tabs",
                    CopyForm::Spreadsheet,
                ),
            ]);
        }
        forms.push((
            "The answer",
            "with its question, agent and date",
            CopyForm::Answer,
        ));
        let items = forms
            .into_iter()
            .map(|(label, aside, form)| Item::new(label, aside, Choice::CopyAs(form)));
        let wording = Wording {
            title: "Copy as",
            placeholder: "Type to search",
            no_match: "No form is called that.",
        };
        Overlay::Picker(Box::new(Picker::new(
            Kind::Commands,
            wording,
            items.collect(),
        )))
    }

    pub(super) fn copy_as(&mut self, form: CopyForm) {
        match form {
            CopyForm::Spreadsheet => self.out.outcome(Outcome::CopyArtifact),
            CopyForm::Answer => self.copy_answer_with_byline(),
            CopyForm::Chat | CopyForm::Markdown => {
                if let Some(grid) = self.context.pane().and_then(|pane| pane.grid.as_ref()) {
                    let copy = TableCopy {
                        view: grid.view.clone(),
                        is_markdown: form == CopyForm::Markdown,
                    };
                    self.out.effect(Effect::CopyTable(copy));
                }
            }
        }
    }

    fn copy_answer_with_byline(&mut self) {
        let index = self.turn_in_hand();
        let Some(turn) = self.context.turn(index) else {
            return self.out.note("This turn has no answer to copy.");
        };
        if let Err(too_large) = limits::check_text_to_copy(turn.prose().map(str::len).sum()) {
            return self.out.error(too_large.to_string());
        }
        let trace = self
            .figures
            .of(&self.context, index)
            .filter(|trace| trace.missing().next().is_some());
        let text = clipboard::answer(
            turn,
            &self.byline(&turn.question),
            trace.and_then(Trace::report),
        );
        self.out.copy(text, "the answer");
    }
}
