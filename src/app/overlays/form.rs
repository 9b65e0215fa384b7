//! A form: a few fields that take a text, one option or several.

use crossterm::event::{KeyCode, KeyModifiers};

use crate::app::artifacts::forms::Subject;
use crate::app::key::Key;
use crate::app::scroll::Motion;
use crate::app::text_box::TextBox;

#[derive(Debug)]
pub(crate) struct Form {
    pub title: &'static str,
    pub subject: Subject,
    pub fields: Vec<Field>,
    /// The index of the field that takes the keys.
    pub focus: usize,
    /// A line on what to type, under the fields.
    pub hint: Option<String>,
    /// Why the form cannot be accepted as it is. It stands in place of the hint.
    pub error: Option<String>,
    /// Enter was pressed, and the form closes as soon as what it asks for is known to work.
    pub is_submitted: bool,
}

#[derive(Debug)]
pub(crate) struct Field {
    pub label: &'static str,
    pub input: Input,
}

#[derive(Debug)]
pub(crate) enum Input {
    Text(Box<TextBox>),
    Options(Options),
}

#[derive(Debug)]
pub(crate) struct Options {
    pub labels: Vec<String>,
    pub cursor: usize,
    /// Those that are ticked, in the order that they were, if several can be. Otherwise the one
    /// under the cursor is chosen.
    pub ticked: Option<Vec<usize>>,
}

impl Form {
    pub fn new(title: &'static str, subject: Subject, fields: Vec<Field>) -> Self {
        Self {
            title,
            subject,
            fields,
            focus: 0,
            hint: None,
            error: None,
            is_submitted: false,
        }
    }

    pub fn go(&mut self, motion: Motion) {
        self.focus = motion.apply(self.focus, self.fields.len());
    }

    pub fn focused(&self) -> Option<&Input> {
        Some(&self.fields.get(self.focus)?.input)
    }

    pub fn press(&mut self, key: Key) {
        let count = self.fields.len();
        match key.code {
            KeyCode::Enter => self.is_submitted = true,
            KeyCode::Tab if key.modifiers == KeyModifiers::SHIFT => {
                self.focus = (self.focus + count - 1) % count;
            }
            KeyCode::Tab => self.focus = (self.focus + 1) % count,
            _ => match self.edit() {
                Input::Text(text) => text.press(key),
                Input::Options(options) => options.press(key),
            },
        }
    }

    /// The field in focus, for a change. What was said of the form as it was no longer holds.
    pub fn edit(&mut self) -> &mut Input {
        self.error = None;
        self.is_submitted = false;
        &mut self.fields[self.focus].input
    }

    pub fn click(&mut self, field: usize, option: Option<usize>) {
        self.focus = field.min(self.fields.len() - 1);
        if let (Input::Options(options), Some(option)) = (self.edit(), option) {
            options.cursor = option;
            options.toggle();
        }
    }
}

impl Options {
    fn press(&mut self, key: Key) {
        let count = self.labels.len().max(1);
        match key.code {
            KeyCode::Left => self.cursor = (self.cursor + count - 1) % count,
            KeyCode::Right => self.cursor = (self.cursor + 1) % count,
            KeyCode::Char(' ') if self.ticked.is_some() => self.toggle(),
            KeyCode::Char(' ') => self.cursor = (self.cursor + 1) % count,
            KeyCode::Char(letter) => self.jump_to(letter),
            _ => {}
        }
    }

    /// Goes to the next option that begins with a letter.
    fn jump_to(&mut self, letter: char) {
        let start: String = letter.to_lowercase().collect();
        let count = self.labels.len();
        let mut later = (1..=count).map(|ahead| (self.cursor + ahead) % count);
        let found = later.find(|&index| self.labels[index].to_lowercase().starts_with(&start));
        self.cursor = found.unwrap_or(self.cursor);
    }

    fn toggle(&mut self) {
        match &mut self.ticked {
            Some(ticked) if ticked.contains(&self.cursor) => {
                ticked.retain(|&index| index != self.cursor);
            }
            Some(ticked) if self.cursor < self.labels.len() => ticked.push(self.cursor),
            _ => {}
        }
    }

    pub fn is_chosen(&self, index: usize) -> bool {
        match &self.ticked {
            Some(ticked) => ticked.contains(&index),
            None => index == self.cursor,
        }
    }
}

impl Field {
    pub fn text(label: &'static str, text: &str) -> Self {
        Self {
            label,
            input: Input::Text(TextBox::line(text).into()),
        }
    }

    /// One of `options`, each of which is a value and its label. It starts at `chosen`.
    pub fn one<T: PartialEq>(
        label: &'static str,
        options: &[(T, impl ToString)],
        chosen: &T,
    ) -> Self {
        let cursor = options.iter().position(|(value, _)| value == chosen);
        Self::options(label, options, cursor.unwrap_or(0), None)
    }

    /// Any number of `options`.
    pub fn many<T: PartialEq>(
        label: &'static str,
        options: &[(T, impl ToString)],
        chosen: &[T],
    ) -> Self {
        let position = |chosen| options.iter().position(|(value, _)| value == chosen);
        let ticked: Vec<usize> = chosen.iter().filter_map(position).collect();
        Self::options(
            label,
            options,
            ticked.first().copied().unwrap_or(0),
            Some(ticked),
        )
    }

    fn options<T>(
        label: &'static str,
        options: &[(T, impl ToString)],
        cursor: usize,
        ticked: Option<Vec<usize>>,
    ) -> Self {
        let labels = options.iter().map(|(_, label)| label.to_string()).collect();
        Self {
            label,
            input: Input::Options(Options {
                labels,
                cursor,
                ticked,
            }),
        }
    }

    pub fn typed(&self) -> String {
        match &self.input {
            Input::Text(text) => text.text().trim().to_owned(),
            Input::Options(_) => String::new(),
        }
    }

    /// The values that are chosen, among the `options` that the field was made from.
    pub fn chosen<T: Clone>(&self, options: &[(T, impl ToString)]) -> Vec<T> {
        let Input::Options(Options { cursor, ticked, .. }) = &self.input else {
            return Vec::new();
        };
        let indices = ticked.as_deref().unwrap_or(std::slice::from_ref(cursor));
        let chosen = indices.iter().filter_map(|&index| options.get(index));
        chosen.map(|(value, _)| value.clone()).collect()
    }
}
