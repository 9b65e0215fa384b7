//! A text box that moves and deletes by grapheme.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::style::Style;
use ratatui_textarea::{CursorMove, DataCursor, TextArea, WrapMode};
use unicode_segmentation::UnicodeSegmentation;

use super::keys::Key;
use crate::text;

#[derive(Clone, Debug)]
pub struct Editor {
    pub area: TextArea<'static>,
}

fn jump(row: usize, column: usize) -> Option<CursorMove> {
    Some(CursorMove::Jump(
        row.try_into().ok()?,
        column.try_into().ok()?,
    ))
}

impl Editor {
    pub fn wrapping(text: &str) -> Self {
        let mut editor = Self::line(text);
        editor.area.set_wrap_mode(WrapMode::WordOrGlyph);
        editor
    }

    pub fn line(text: &str) -> Self {
        let mut editor = Self {
            area: TextArea::default(),
        };
        editor.area.set_cursor_line_style(Style::new());
        editor.area.set_cursor_style(Style::new());
        editor.area.set_selection_style(Style::new().reversed());
        editor.insert(text);
        editor
    }

    pub fn text(&self) -> String {
        self.area.lines().join("\n")
    }

    pub fn is_empty(&self) -> bool {
        self.area.is_empty()
    }

    pub fn insert(&mut self, text: &str) {
        self.area
            .insert_str(text::block(&text.replace("\r\n", "\n").replace('\r', "\n")));
    }

    /// Moves a row up or down, and says whether there was one.
    pub fn climb(&mut self, up: bool) -> bool {
        let before = self.area.cursor();
        self.area
            .move_cursor(if up { CursorMove::Up } else { CursorMove::Down });
        self.area.cursor() != before
    }

    /// Scrolls back to the first line if the cursor is then still within `rows`, and says whether it did.
    pub fn unscroll(&mut self, rows: usize) -> bool {
        let (hidden, cursor) = (self.area.scroll_offset().0, self.area.cursor());
        let is_needless =
            hidden > 0 && self.area.screen_cursor().row < rows && !self.area.is_selecting();
        if is_needless {
            self.area
                .scroll((-i16::try_from(hidden).unwrap_or(i16::MAX), 0));
            self.area
                .move_cursor(jump(cursor.0, cursor.1).unwrap_or(CursorMove::InViewport));
        }
        is_needless
    }

    pub fn press(&mut self, key: Key) {
        let DataCursor(row, column) = self.area.cursor();
        let line = &self.area.lines()[row];
        let (before, after) = line.split_at(
            line.char_indices()
                .nth(column)
                .map_or(line.len(), |(at, _)| at),
        );
        let size = |grapheme: Option<&str>| grapheme.map_or(0, |grapheme| grapheme.chars().count());
        let (back, forward) = (
            size(before.graphemes(true).next_back()),
            size(after.graphemes(true).next()),
        );

        let is_plain = key.modifiers.is_empty() && !self.area.is_selecting();
        match key.code {
            KeyCode::Left if is_plain && back > 0 => self
                .area
                .move_cursor(jump(row, column - back).unwrap_or(CursorMove::Back)),
            KeyCode::Right if is_plain && forward > 0 => self
                .area
                .move_cursor(jump(row, column + forward).unwrap_or(CursorMove::Forward)),
            KeyCode::Backspace if is_plain => {
                (0..back.max(1)).for_each(|_| _ = self.area.delete_char())
            }
            KeyCode::Delete if is_plain => {
                (0..forward.max(1)).for_each(|_| _ = self.area.delete_next_char())
            }
            KeyCode::Char('u') if key.modifiers == KeyModifiers::CONTROL => {
                _ = self.area.delete_line_by_head()
            }
            KeyCode::Char('m' | 'j') if key.modifiers == KeyModifiers::CONTROL => {}
            KeyCode::Enter | KeyCode::Tab => {}
            _ => match key.typed() {
                Some(typed) => self.insert(typed.encode_utf8(&mut [0; 4])),
                None => _ = self.area.input(KeyEvent::new(key.code, key.modifiers)),
            },
        }
    }
}
