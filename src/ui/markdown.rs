//! Markdown as styled lines. HTML and links are shown as the text that they are.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};
use ratatui::style::Style;
use ratatui::text::Line;

use super::lines::{self, Lines};
use super::theme;
use crate::artifact::Passage;
use crate::text;

/// Some text that is set apart.
#[derive(Hash)]
pub struct Mark {
    /// Among the bytes of the text events, which leave out the markup.
    pub bytes: Range<usize>,
    pub style: Style,
    /// What follows the text, so that the mark shows without colour.
    pub suffix: &'static str,
}

pub fn passage(passage: &Passage, width: usize) -> Lines {
    marked_passage(passage, &[], width)
}

/// The marks must be in their order.
pub fn marked_passage(passage: &Passage, marks: &[Mark], width: usize) -> Lines {
    let mut lines = render_marked(&passage.markdown(), marks, width);
    // The parser drops the blank line that parts this passage from the next.
    if passage.text.ends_with("\n\n") {
        lines.push(Line::default());
    }
    lines
}

pub fn render(markdown: &str, width: usize) -> Lines {
    render_marked(markdown, &[], width)
}

fn render_marked(markdown: &str, marks: &[Mark], width: usize) -> Lines {
    let mut writer = Writer {
        width,
        marks,
        ..Writer::default()
    };
    for event in text::markup::events(markdown, Passage::MARKDOWN) {
        writer.event(event);
    }
    writer.flush();
    writer.lines
}

#[derive(Default)]
struct Writer<'a> {
    width: usize,
    marks: &'a [Mark],
    /// How many bytes the text events so far have had.
    offset: usize,
    lines: Lines,
    /// The text of the block being read.
    pieces: Vec<(String, Style)>,
    styles: Vec<Style>,
    /// What each open quote or list item puts before the next line.
    leads: Vec<String>,
    /// The next number of each open list.
    lists: Vec<Option<u64>>,
    links: Vec<String>,
    is_sql: bool,
    wants_gap: bool,
}

const QUOTE: &str = "│ ";

impl Writer<'_> {
    fn style(&self) -> Style {
        self.styles
            .iter()
            .fold(theme::PLAIN, |style, more| style.patch(*more))
    }

    fn text(&mut self, content: &str, style: Style) {
        self.pieces
            .push((content.to_owned(), self.style().patch(style)));
    }

    fn marked_text(&mut self, content: &str) {
        let start = self.offset;
        self.offset += content.len();
        let within = |at: usize| content.floor_char_boundary(at.saturating_sub(start));
        let mut written = 0;
        for mark in self.marks {
            if mark.bytes.end <= start || mark.bytes.start >= self.offset {
                continue;
            }
            let from = within(mark.bytes.start).max(written);
            let to = within(mark.bytes.end).max(from);
            self.text(&content[written..from], theme::PLAIN);
            self.text(&content[from..to], mark.style);
            if mark.bytes.end <= self.offset {
                self.text(mark.suffix, theme::NOTABLE);
            }
            written = to;
        }
        self.text(&content[written..], theme::PLAIN);
    }

    fn event(&mut self, event: Event<'_>) {
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Code(code) => self.text(&code, theme::ACCENT),
            Event::SoftBreak | Event::HardBreak => self.text("\n", theme::PLAIN),
            Event::TaskListMarker(is_done) => {
                self.text(if is_done { "[x] " } else { "[ ] " }, theme::FAINT)
            }
            Event::Rule => {
                self.flush();
                self.text(&"─".repeat(self.width.min(24)), theme::FAINT);
                self.end_block();
            }
            Event::Text(content) => self.marked_text(&content),
            Event::Html(content)
            | Event::InlineHtml(content)
            | Event::InlineMath(content)
            | Event::DisplayMath(content)
            | Event::FootnoteReference(content) => self.text(&content, theme::PLAIN),
        }
    }

    fn start(&mut self, tag: Tag<'_>) {
        if !matches!(
            tag,
            Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. } | Tag::Image { .. }
        ) {
            self.flush();
        }
        let mut style = theme::PLAIN;
        match tag {
            Tag::Heading { .. } | Tag::Strong => style = theme::STRONG,
            Tag::Emphasis => style = style.italic(),
            Tag::Strikethrough => style = style.crossed_out(),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                style = style.underlined();
                self.links.push(dest_url.into_string());
            }
            Tag::BlockQuote(_) => self.leads.push(QUOTE.into()),
            Tag::CodeBlock(kind) => {
                self.is_sql = match kind {
                    CodeBlockKind::Fenced(language) => language.to_lowercase().ends_with("sql"),
                    CodeBlockKind::Indented => false,
                };
                self.leads.push("  ".into());
                style = theme::ACCENT;
            }
            Tag::List(first) => self.lists.push(first),
            Tag::Item => match self.lists.last_mut() {
                Some(Some(number)) => {
                    self.leads.push(format!("{number}. "));
                    *number += 1;
                }
                _ => self.leads.push("• ".into()),
            },
            _ => {}
        }
        self.styles.push(style);
    }

    fn end(&mut self, tag: TagEnd) {
        self.styles.pop();
        match tag {
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough => {}
            TagEnd::Link | TagEnd::Image => {
                let url = self.links.pop().unwrap_or_default();
                if self.pieces.last().is_none_or(|(label, _)| *label != url) {
                    self.text(&format!(" ({url})"), theme::FAINT);
                }
            }
            TagEnd::Item => {
                // An item with no text, such as the answer "2024.", still shows its number.
                let bullet = self.leads.last();
                if bullet.is_some_and(|bullet| !bullet.trim().is_empty()) {
                    self.text("", theme::PLAIN);
                }
                self.flush();
                self.leads.pop();
            }
            TagEnd::List(_) => {
                self.lists.pop();
                if self.lists.is_empty() {
                    self.wants_gap = true;
                }
            }
            TagEnd::BlockQuote(_) | TagEnd::CodeBlock => {
                self.end_block();
                self.leads.pop();
                self.is_sql = false;
            }
            _ => self.end_block(),
        }
    }

    fn end_block(&mut self) {
        self.flush();
        self.wants_gap = true;
    }

    fn flush(&mut self) {
        let mut pieces = std::mem::take(&mut self.pieces);
        let Some((last, _)) = pieces.last_mut() else {
            return;
        };
        last.truncate(last.trim_end_matches('\n').len());
        if self.wants_gap && !self.lines.is_empty() {
            self.lines.push(Line::default());
        }
        self.wants_gap = false;

        let lead_room = self.width / 2;
        let width = self.width - text::width(&self.leads.concat()).min(lead_room);
        let lines = if self.is_sql {
            let source: String = pieces.into_iter().map(|(piece, _)| piece).collect();
            lines::sql(&source, width)
        } else {
            let pieces = pieces.iter().map(|(piece, style)| (piece.as_str(), *style));
            lines::wrap(pieces, width)
        };
        for mut line in lines {
            let lead = lines::clipped(&self.leads.concat(), theme::FAINT, lead_room);
            line.spans.insert(0, lead);
            self.lines.push(line);
            self.blank_bullets();
        }
    }

    /// A bullet stands before an item's first line only, while a quote's bar runs all the way down.
    fn blank_bullets(&mut self) {
        for lead in &mut self.leads {
            if lead != QUOTE {
                *lead = " ".repeat(text::width(lead));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    fn shown(markdown: &str, width: usize) -> String {
        render(markdown, width)
            .iter()
            .map(|line| line.to_string().trim_end().to_owned())
            .join("\n")
    }

    #[test]
    fn blocks_are_parted_and_items_hang() {
        let markdown = "# Top\nSome **bold** text.\n\n\
                        1. first item that wraps\n   - inner\n2. second\n\n> quoted\n";
        let expected = "Top\n\nSome bold text.\n\n\
                        1. first item that\n   wraps\n   • inner\n2. second\n\n│ quoted";
        assert_eq!(shown(markdown, 20), expected);
    }

    #[test]
    fn a_link_shows_where_it_leads_and_html_stays_text() {
        assert_eq!(
            shown("[docs](http://a.test) <b>x</b>", 80),
            "docs (http://a.test) <b>x</b>"
        );
    }

    #[test]
    fn a_number_alone_is_not_lost_as_an_empty_list() {
        assert_eq!(shown("2024.", 80), "2024.");
    }
}
