//! A text box that moves and deletes by grapheme. The composer, prompts and pickers all use it.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::style::Style;
use ratatui_textarea::{CursorMove, DataCursor, TextArea, WrapMode};
use unicode_segmentation::UnicodeSegmentation;

use super::key::Key;
use crate::text;

/// The widget counts columns in sixteen bits, so a longer line is wrapped instead of scrolled.
const MAX_UNWRAPPED_BYTES: usize = 60_000;

#[derive(Clone, Debug)]
pub struct TextBox {
    pub area: TextArea<'static>,
}

impl TextBox {
    /// A box of any number of lines.
    pub fn wrapping(text: &str) -> Self {
        let mut text_box = Self::line(text);
        text_box.area.set_wrap_mode(WrapMode::WordOrGlyph);
        text_box
    }

    /// A box of one line, which scrolls sideways.
    pub fn line(text: &str) -> Self {
        let mut area = TextArea::default();
        area.set_cursor_line_style(Style::new());
        area.set_cursor_style(Style::new());
        area.set_selection_style(Style::new().reversed());
        let mut text_box = Self { area };
        text_box.insert(text);
        text_box
    }

    pub fn text(&self) -> String {
        self.area.lines().join("\n")
    }

    pub fn is_empty(&self) -> bool {
        self.area.is_empty()
    }

    pub fn insert(&mut self, text: &str) {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        self.area.insert_str(text::block(&text));
        let is_one_line = self.area.wrap_mode() == WrapMode::None;
        if is_one_line && self.area.lines()[0].len() > MAX_UNWRAPPED_BYTES {
            self.area.set_wrap_mode(WrapMode::Glyph);
        }
    }

    /// Moves the cursor, and says whether it had anywhere to go.
    pub(crate) fn try_move(&mut self, movement: CursorMove) -> bool {
        let before = self.area.cursor();
        self.area.move_cursor(movement);
        self.area.cursor() != before
    }

    /// Moves the cursor to a place that is counted from 0, or to the nearest that there is.
    pub(crate) fn move_to(&mut self, row: usize, column: usize) {
        self.jump(row, column, CursorMove::End);
    }

    /// Whether the first line is out of view, though it and the cursor would both fit in `rows`.
    pub(crate) fn is_needlessly_scrolled(&self, rows: usize) -> bool {
        let (hidden_rows, _) = self.area.scroll_offset();
        hidden_rows > 0 && self.area.screen_cursor().row < rows && !self.area.is_selecting()
    }

    pub(crate) fn scroll_to_top(&mut self) {
        let (hidden_rows, _) = self.area.scroll_offset();
        let hidden_rows = i16::try_from(hidden_rows).unwrap_or(i16::MAX);
        let DataCursor(row, column) = self.area.cursor();
        self.area.scroll((-hidden_rows, 0));
        self.jump(row, column, CursorMove::InViewport);
    }

    pub fn press(&mut self, key: Key) {
        let is_plain = key.modifiers.is_empty() && !self.area.is_selecting();
        let is_control = key.modifiers == KeyModifiers::CONTROL;
        match key.code {
            KeyCode::Left if is_plain => self.move_left(),
            KeyCode::Right if is_plain => self.move_right(),
            KeyCode::Backspace if is_plain => {
                for _ in 0..self.grapheme_before().max(1) {
                    self.area.delete_char();
                }
            }
            KeyCode::Delete if is_plain => {
                for _ in 0..self.grapheme_after().max(1) {
                    self.area.delete_next_char();
                }
            }
            KeyCode::Char('u') if is_control => {
                self.area.delete_line_by_head();
            }
            // What these do is up to the box's owner.
            KeyCode::Char('m' | 'j') if is_control => {}
            KeyCode::Enter | KeyCode::Tab => {}
            KeyCode::Char(typed) if key.modifiers.is_empty() => self.insert(&typed.to_string()),
            _ => {
                self.area.input(KeyEvent::new(key.code, key.modifiers));
            }
        }
    }

    fn move_left(&mut self) {
        let DataCursor(row, column) = self.area.cursor();
        match self.grapheme_before() {
            0 => self.area.move_cursor(CursorMove::Back),
            length => self.jump(row, column - length, CursorMove::Back),
        }
    }

    fn move_right(&mut self) {
        let DataCursor(row, column) = self.area.cursor();
        match self.grapheme_after() {
            0 => self.area.move_cursor(CursorMove::Forward),
            length => self.jump(row, column + length, CursorMove::Forward),
        }
    }

    /// The widget can jump only as far as sixteen bits count. Beyond that it makes `fallback`.
    fn jump(&mut self, row: usize, column: usize, fallback: CursorMove) {
        let movement = match (row.try_into(), column.try_into()) {
            (Ok(row), Ok(column)) => CursorMove::Jump(row, column),
            _ => fallback,
        };
        self.area.move_cursor(movement);
    }

    /// The characters in the grapheme before the cursor: none at the start of a line.
    fn grapheme_before(&self) -> usize {
        let (before, _) = self.split_at_cursor();
        let grapheme = before.graphemes(true).next_back();
        grapheme.unwrap_or_default().chars().count()
    }

    /// The characters in the grapheme after the cursor: none at the end of a line.
    fn grapheme_after(&self) -> usize {
        let (_, after) = self.split_at_cursor();
        let grapheme = after.graphemes(true).next();
        grapheme.unwrap_or_default().chars().count()
    }

    fn split_at_cursor(&self) -> (&str, &str) {
        let DataCursor(row, column) = self.area.cursor();
        let line = &self.area.lines()[row];
        match line.char_indices().nth(column) {
            Some((offset, _)) => line.split_at(offset),
            None => (line, ""),
        }
    }
}
