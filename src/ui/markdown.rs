//! Markdown as styled lines. HTML and links are shown as the text that they are.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::lines::{self, Lines};
use super::theme;
use crate::artifact::Passage;
use crate::text;

pub fn passage(passage: &Passage, width: usize) -> Lines {
    let mut lines = render(
        &format!(
            "{}{}",
            if passage.in_fence { "```\n" } else { "" },
            passage.text
        ),
        width,
    );
    // The parser drops the blank line that parts this passage from the next.
    lines.extend(passage.text.ends_with("\n\n").then(Line::default));
    lines
}

pub fn render(markdown: &str, width: usize) -> Lines {
    let mut writer = Writer {
        width,
        ..Writer::default()
    };
    Parser::new_ext(
        markdown,
        Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS,
    )
    .for_each(|event| writer.event(event));
    writer.flush();
    writer.lines
}

#[derive(Default)]
struct Writer {
    width: usize,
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

impl Writer {
    fn style(&self) -> Style {
        self.styles
            .iter()
            .fold(theme::PLAIN, |style, more| style.patch(*more))
    }

    fn text(&mut self, content: &str, style: Style) {
        self.pieces
            .push((content.to_owned(), self.style().patch(style)));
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
            Event::Text(content)
            | Event::Html(content)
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
                self.is_sql = matches!(kind, CodeBlockKind::Fenced(language) if language.to_lowercase().ends_with("sql"));
                self.leads.push("  ".into());
                style = theme::ACCENT;
            }
            Tag::List(first) => self.lists.push(first),
            Tag::Item => self.leads.push(match self.lists.last_mut() {
                Some(Some(number)) => format!("{}. ", std::mem::replace(number, *number + 1)),
                _ => "• ".into(),
            }),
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
                if self
                    .leads
                    .last()
                    .is_some_and(|lead| !lead.trim().is_empty())
                {
                    self.text("", theme::PLAIN);
                }
                self.flush();
                self.leads.pop();
            }
            TagEnd::List(_) => {
                self.lists.pop();
                self.wants_gap |= self.lists.is_empty();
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
        if std::mem::take(&mut self.wants_gap) && !self.lines.is_empty() {
            self.lines.push(Line::default());
        }
        let room = self.width / 2;
        let width = self.width - text::width(&self.leads.concat()).min(room);
        let lines = match self.is_sql {
            true => lines::sql(
                &pieces
                    .into_iter()
                    .map(|(piece, _)| piece)
                    .collect::<String>(),
                width,
            ),
            false => lines::wrap(
                pieces.iter().map(|(piece, style)| (piece.as_str(), *style)),
                width,
            ),
        };
        for mut line in lines {
            line.spans.insert(
                0,
                Span::styled(text::clip(&self.leads.concat(), room), theme::FAINT),
            );
            self.lines.push(line);
            self.leads
                .iter_mut()
                .filter(|lead| *lead != QUOTE)
                .for_each(|lead| *lead = " ".repeat(text::width(lead)));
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
        let markdown = "# Top\nSome **bold** text.\n\n1. first item that wraps\n   - inner\n2. second\n\n> quoted\n";
        let expected = "Top\n\nSome bold text.\n\n1. first item that\n   wraps\n   • inner\n2. second\n\n│ quoted";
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
