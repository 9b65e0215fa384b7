//! Making safe lines of a given width from styled text.

use std::time::Duration;

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;

use super::theme;
use crate::artifact::sql::{self, Role};
use crate::text::{self, Phrase};

pub type Lines = Vec<Line<'static>>;

/// How much of one question, cell or message is laid out. Copying and exporting give all of it.
const MAX_BYTES: usize = 32 * 1024;

/// Breaks styled text into lines of at most `width` cells, at its line breaks and between words.
pub fn wrap<'a>(pieces: impl IntoIterator<Item = (&'a str, Style)>, width: usize) -> Lines {
    let mut wrapper = Wrapper {
        width: width.max(1),
        ..Wrapper::default()
    };
    for (piece, style) in pieces {
        for (index, part) in piece.split('\n').enumerate() {
            if index > 0 {
                wrapper.end_line();
            }
            for word in text::line(part.trim_end_matches('\r')).split_inclusive(' ') {
                wrapper.add(word, style);
            }
        }
    }
    wrapper.end_line();
    wrapper.lines
}

#[derive(Default)]
struct Wrapper {
    width: usize,
    lines: Lines,
    line: Line<'static>,
    used: usize,
    /// A word can run over several styles, as in `**West**,` and moves to the next line whole.
    word: Vec<Span<'static>>,
}

impl Wrapper {
    fn add(&mut self, piece: &str, style: Style) {
        self.word.push(Span::styled(piece.to_owned(), style));
        if piece.ends_with(' ') {
            self.place_word();
        }
    }

    fn place_word(&mut self) {
        let word = std::mem::take(&mut self.word);
        let cells: usize = word
            .iter()
            .map(|span| text::width(span.content.trim_end_matches(' ')))
            .sum();
        if self.used + cells > self.width && (1..=self.width).contains(&cells) {
            self.break_line();
        }
        for Span { content, style } in word {
            if self.used + text::width(&content) <= self.width {
                self.push(&content, style);
                continue;
            }
            for grapheme in content.graphemes(true) {
                let overflows = self.used + text::width(grapheme) > self.width;
                if overflows && grapheme == " " {
                    continue;
                }
                if overflows && self.used > 0 {
                    self.break_line();
                }
                self.push(grapheme, style);
            }
        }
    }

    fn push(&mut self, piece: &str, style: Style) {
        self.used += text::width(piece);
        match self.line.spans.last_mut() {
            Some(last) if last.style == style => last.content.to_mut().push_str(piece),
            _ => self.line.push_span(Span::styled(piece.to_owned(), style)),
        }
    }

    fn break_line(&mut self) {
        self.lines.push(std::mem::take(&mut self.line));
        self.used = 0;
    }

    fn end_line(&mut self) {
        self.place_word();
        self.break_line();
    }
}

/// Text of one style and any length.
pub fn plain(content: &str, style: Style, width: usize) -> Lines {
    let shown = &content[..content.floor_char_boundary(MAX_BYTES)];
    if shown.len() == content.len() {
        return wrap([(shown, style)], width);
    }
    let rest = format!("… ({} in all)", text::size(content.len()));
    wrap([(shown, style), (&rest, theme::FAINT)], width)
}

pub fn heading(words: &str, width: usize) -> Lines {
    plain(words, theme::STRONG, width)
}

pub fn sql(source: &str, width: usize) -> Lines {
    let style = |role| match role {
        Role::Keyword => theme::NOTABLE.bold(),
        Role::Function | Role::Number => theme::ACCENT,
        Role::Text => theme::GOOD,
        Role::Comment => theme::FAINT,
        Role::Plain => theme::PLAIN,
    };
    let mut source_lines = vec![Vec::new()];
    for (token, role) in sql::tokens(source) {
        for (index, part) in token.split('\n').enumerate() {
            if index > 0 {
                source_lines.push(Vec::new());
            }
            if let Some(line) = source_lines.last_mut().filter(|_| !part.is_empty()) {
                line.push((part, style(role)));
            }
        }
    }
    let wrapped = source_lines
        .into_iter()
        .map(|pieces| wrap_indented(pieces, width));
    wrapped.flatten().collect()
}

/// Wraps one line of code. What does not fit goes on further in than the line began.
fn wrap_indented(mut pieces: Vec<(&str, Style)>, width: usize) -> Lines {
    const HANGING: usize = 2;

    let mut indent = 0;
    if let Some((first, _)) = pieces.first_mut() {
        let code = first.trim_start_matches([' ', '\t']);
        indent = text::width(&text::line(&first[..first.len() - code.len()])).min(width / 2);
        *first = code;
    }
    let mut lines = wrap(pieces.iter().copied(), width - indent);
    if lines.len() > 1 {
        lines = wrap(pieces, (width - indent).saturating_sub(HANGING));
    }
    for (index, line) in lines.iter_mut().enumerate() {
        let hanging = if index == 0 { 0 } else { HANGING };
        line.spans.insert(0, gap(indent + hanging));
    }
    lines
}

/// Lays lines out beside `lead`, which stands before the first of them.
pub fn beside(lead: Span<'static>, width: usize, lay_out: impl FnOnce(usize) -> Lines) -> Lines {
    let indent = text::width(&lead.content);
    let leads = std::iter::once(lead).chain(std::iter::repeat(gap(indent)));
    let mut lines = lay_out(width.saturating_sub(indent));
    for (line, lead) in lines.iter_mut().zip(leads) {
        line.spans.insert(0, lead);
    }
    lines
}

/// A value beside its label, which takes `room` cells.
pub fn labelled(label: &str, room: usize, value: &str, width: usize) -> Lines {
    let label = text::fit(label, room, text::Align::Left) + "  ";
    let lead = Span::styled(label, theme::FAINT);
    beside(lead, width, |width| plain(value, theme::PLAIN, width))
}

/// Values beside their labels, in one column. A value with no label takes the whole width.
pub fn fields(fields: &[(impl AsRef<str>, impl AsRef<str>)], width: usize) -> Lines {
    let label_widths = fields.iter().map(|(label, _)| text::width(label.as_ref()));
    let room = label_widths.max().unwrap_or(0).min(width * 2 / 5);
    let mut lines = Lines::new();
    for (label, value) in fields {
        let label = label.as_ref();
        let value = value.as_ref();
        if label.is_empty() {
            lines.extend(plain(value, theme::PLAIN, width));
        } else if text::width(label) <= room {
            lines.extend(labelled(label, room, value, width));
        } else {
            lines.extend(plain(label, theme::FAINT, width));
            lines.extend(labelled("", room, value, width));
        }
    }
    lines
}

pub fn gap(cells: usize) -> Span<'static> {
    Span::raw(" ".repeat(cells))
}

pub fn clipped(content: &str, style: Style, width: usize) -> Span<'static> {
    Span::styled(text::clip(content, width), style)
}

pub fn width(line: &Line<'_>) -> usize {
    line.iter().map(|span| text::width(&span.content)).sum()
}

/// One text at each end of a line. The right one gives way first.
pub fn ends(
    (left, left_style): (&str, Style),
    (right, right_style): (&str, Style),
    width: usize,
) -> Line<'static> {
    const MIN_GAP: usize = 2;
    let beside_left = width.saturating_sub(text::width(&text::clip(left, width)) + MIN_GAP);
    let right = clipped(right, right_style, beside_left.max(width / 3));
    let right_width = text::width(&right.content);
    let left = if right.content.is_empty() {
        clipped(left, left_style, width)
    } else {
        clipped(
            left,
            left_style,
            width.saturating_sub(right_width + MIN_GAP),
        )
    };
    let between = width.saturating_sub(text::width(&left.content) + right_width);
    Line::from(vec![left, gap(between), right])
}

/// `line` with every word of `needle` marked.
pub fn marked(line: &Line<'_>, needle: &str) -> Line<'static> {
    let phrase = Phrase::new(needle);
    let mut marked = Line::default().style(line.style);
    for span in line {
        let mut rest = &*span.content;
        while let Some(found) = phrase.first_word_in(rest) {
            marked.push_span(Span::styled(rest[..found.start].to_owned(), span.style));
            marked.push_span(Span::styled(rest[found.clone()].to_owned(), theme::MATCH));
            rest = &rest[found.end..];
        }
        marked.push_span(Span::styled(rest.to_owned(), span.style));
    }
    marked
}

/// `0.4 s`, `12 s`, `3 min 5 s`.
pub fn duration(elapsed: Duration) -> String {
    match elapsed.as_secs() {
        0..10 => format!("{:.1} s", elapsed.as_secs_f64().max(0.1)),
        seconds @ 10..60 => format!("{seconds} s"),
        seconds => format!("{} min {} s", seconds / 60, seconds % 60),
    }
}

pub fn spinner(elapsed: Duration) -> Span<'static> {
    const PHASES: [&str; 4] = ["◐", "◓", "◑", "◒"];
    let quarter_seconds = (elapsed.as_millis() / 250) as usize;
    Span::styled(PHASES[quarter_seconds % PHASES.len()], theme::ACCENT)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(lines: &Lines) -> Vec<String> {
        lines
            .iter()
            .map(|line| line.to_string().trim_end().to_owned())
            .collect()
    }

    #[test]
    fn a_word_moves_whole_with_all_its_styles() {
        let lines = wrap(
            [
                ("the best is ", theme::PLAIN),
                ("West", theme::STRONG),
                (", by far", theme::PLAIN),
            ],
            16,
        );
        assert_eq!(texts(&lines), ["the best is", "West, by far"]);
    }

    #[test]
    fn a_word_longer_than_the_line_breaks_between_graphemes() {
        assert_eq!(
            texts(&plain("a 東京都庁舎", theme::PLAIN, 5)),
            ["a 東", "京都", "庁舎"]
        );
    }

    #[test]
    fn indentation_stays_and_controls_become_visible() {
        assert_eq!(
            texts(&plain("select\r\n\tid\x1b", theme::PLAIN, 20)),
            ["select", "    id␛"]
        );
    }
}
