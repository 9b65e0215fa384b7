//! An answer's Markdown as plain words, each in its clause and its sentence.

use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};

use super::{Place, wording};
use crate::artifact::{Passage, Turn};
use crate::text::markup;

/// This many passages are about 256 KB.
const MAX_PASSAGES: usize = 64;

#[derive(Default)]
pub struct Prose {
    /// The text without markup, with a line break after each block.
    pub text: String,
    pub words: Vec<Word>,
    pub sentences: Vec<Sentence>,
    /// The answer is longer than what was read.
    pub is_partial: bool,
    runs: Vec<Run>,
}

pub struct Word {
    pub span: Range<usize>,
    pub lower: String,
    pub sentence: usize,
    /// Words of one clause have the same number.
    pub clause: usize,
    pub is_code: bool,
}

pub struct Sentence {
    pub words: Range<usize>,
    /// The sentence that this one goes on from: the one before it in its paragraph, or else the
    /// list item or heading that it stands under.
    pub lead: Option<usize>,
}

/// One text event: where it begins in [`Prose::text`], and where in its passage.
struct Run {
    start: usize,
    passage: usize,
    offset: usize,
}

/// The spans of the words of `text`. A number keeps its separators, as in `1,200.5k`.
pub fn word_spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    /// Scripts from here on put no spaces between words, so each character counts as one.
    const FIRST_UNSPACED: char = '\u{2e80}';

    let mut characters = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, first) = characters.find(|(_, c)| c.is_alphanumeric())?;
        let mut end = start + first.len_utf8();
        while first < FIRST_UNSPACED
            && let Some(&(at, next)) = characters.peek()
        {
            let is_separator = matches!(next, '.' | ',')
                && text.as_bytes()[at - 1].is_ascii_digit()
                && text.as_bytes().get(at + 1).is_some_and(u8::is_ascii_digit);
            let is_letter = next.is_alphanumeric() && next < FIRST_UNSPACED;
            if !is_separator && !is_letter {
                break;
            }
            end = at + next.len_utf8();
            characters.next();
        }
        Some(start..end)
    })
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    word_spans(text).map(|span| &text[span])
}

impl Prose {
    pub fn of(turn: &Turn) -> Self {
        let mut reader = Reader::default();
        let mut passages = turn.passages();
        for (index, passage) in passages.by_ref().take(MAX_PASSAGES).enumerate() {
            reader.read(index, passage);
        }
        reader.prose.is_partial = passages.next().is_some();
        reader.prose
    }

    /// A word as it is written.
    pub fn written(&self, word: usize) -> &str {
        &self.text[self.words[word].span.clone()]
    }

    /// The spaces and punctuation before a word.
    pub fn gap_before(&self, word: usize) -> &str {
        let previous = word.checked_sub(1);
        let start = previous.map_or(0, |previous| self.words[previous].span.end);
        &self.text[start..self.words[word].span.start]
    }

    /// The spaces and punctuation after a word.
    pub fn gap_after(&self, word: usize) -> &str {
        let next = self.words.get(word + 1);
        let end = next.map_or(self.text.len(), |next| next.span.start);
        &self.text[self.words[word].span.end..end]
    }

    /// The word that is `by` words from another in the same sentence, in lower case, or else "".
    pub fn beside(&self, word: usize, by: isize) -> &str {
        match word.checked_add_signed(by) {
            Some(other) if self.sentence_of(word).contains(&other) => &self.words[other].lower,
            _ => "",
        }
    }

    /// The words of the sentence that a word is in.
    pub fn sentence_of(&self, word: usize) -> Range<usize> {
        self.sentences[self.words[word].sentence].words.clone()
    }

    /// The words of the clause that a word is in.
    pub fn clause_of(&self, word: usize) -> Range<usize> {
        let clause = self.words[word].clause;
        let start = self.words.partition_point(|word| word.clause < clause);
        start..self.words.partition_point(|word| word.clause <= clause)
    }

    pub fn has_any(&self, words: Range<usize>, wanted: &[&str]) -> bool {
        let mut words = self.words[words].iter();
        words.any(|word| wanted.contains(&word.lower.as_str()))
    }

    /// A word with a few of its sentence on either side.
    pub fn excerpt(&self, word: usize) -> String {
        const REACH: usize = 4;

        let sentence = self.sentence_of(word);
        let first = word.saturating_sub(REACH).max(sentence.start);
        let last = (word + REACH).min(sentence.end - 1);
        let start = self.words[first].span.start;
        let end = self.words[last].span.end;
        // A currency or a percent sign belongs to its number.
        let is_space = char::is_whitespace;
        let lead = self.gap_before(first).rsplit(is_space).next();
        let tail = self.gap_after(last).split(is_space).next();
        let words = &self.text[start - lead.map_or(0, str::len)..end + tail.map_or(0, str::len)];
        let before = if first > sentence.start { "…" } else { "" };
        let after = if last + 1 < sentence.end { "…" } else { "" };
        format!("{before}{words}{after}")
    }

    /// Where a span of [`Self::text`] stands in the turn.
    pub fn place(&self, span: Range<usize>) -> Place {
        let runs_before = self.runs.partition_point(|run| run.start <= span.start);
        let run = &self.runs[runs_before.saturating_sub(1)];
        let start = run.offset + span.start.saturating_sub(run.start);
        Place {
            passage: run.passage,
            bytes: start..start + span.len(),
        }
    }
}

#[derive(Default)]
struct Reader {
    prose: Prose,
    /// Where the block that is being read begins in the text.
    block_start: usize,
    /// The inline code of that block.
    code: Vec<Range<usize>>,
    is_in_code_block: bool,
    /// The last sentence of the latest heading, or of a line that ends in a colon.
    heading: Option<usize>,
    /// For each open list item, its last sentence so far.
    items: Vec<Option<usize>>,
    clause: usize,
}

impl Reader {
    fn read(&mut self, index: usize, passage: &Passage) {
        let markdown = passage.markdown();
        let mut offset = 0;
        for event in markup::events(&markdown, Passage::MARKDOWN) {
            let start = self.prose.text.len();
            match event {
                Event::Text(text) if self.is_in_code_block => offset += text.len(),
                Event::Text(text) => {
                    self.prose.runs.push(Run {
                        start,
                        passage: index,
                        offset,
                    });
                    self.prose.text.push_str(&text);
                    offset += text.len();
                }
                Event::Code(code) => {
                    self.prose.text.push_str(&code);
                    self.code.push(start..self.prose.text.len());
                }
                Event::SoftBreak | Event::HardBreak | Event::InlineHtml(_) => {
                    self.prose.text.push('\n');
                }
                Event::Start(tag) => self.start(&tag),
                Event::End(tag) => self.end(tag),
                _ => {}
            }
        }
        self.end_block();
    }

    fn start(&mut self, tag: &Tag<'_>) {
        match tag {
            Tag::CodeBlock(_) => self.is_in_code_block = true,
            Tag::Heading { .. } => self.heading = None,
            Tag::Item => {
                self.end_block();
                self.items.push(None);
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::CodeBlock => self.is_in_code_block = false,
            TagEnd::Heading(_) => self.heading = self.end_block(),
            TagEnd::Paragraph => {
                let introduces = self.items.is_empty() && self.prose.text.ends_with(':');
                let last = self.end_block();
                if introduces {
                    self.heading = last;
                }
            }
            TagEnd::Item => {
                self.end_block();
                self.items.pop();
            }
            _ => {}
        }
    }

    /// Cuts the block that has been read into words, and returns its last sentence.
    fn end_block(&mut self) -> Option<usize> {
        let block = &self.prose.text[self.block_start..];
        let spans: Vec<Range<usize>> = word_spans(block).collect();
        let above = self.items.iter().rev().find_map(|&item| item);
        let mut last = None;
        for span in spans {
            let span = self.block_start + span.start..self.block_start + span.end;
            let lower = self.prose.text[span.clone()].to_lowercase();
            let index = self.prose.words.len();
            let (previous, gap) = match self.prose.words.last() {
                Some(word) => (&*word.lower, &self.prose.text[word.span.end..span.start]),
                None => ("", ""),
            };
            if last.is_none() || ends_sentence(previous, gap) {
                self.prose.sentences.push(Sentence {
                    words: index..index,
                    lead: last.or(above).or(self.heading),
                });
                self.clause += 1;
            } else if gap.contains([',', ';', '—', '|', '，', '、'])
                || wording::CLAUSE_OPENERS.contains(&lower.as_str())
            {
                self.clause += 1;
            }
            let sentence = self.prose.sentences.len() - 1;
            self.prose.sentences[sentence].words.end = index + 1;
            self.prose.words.push(Word {
                is_code: self.code.iter().any(|code| code.contains(&span.start)),
                span,
                lower,
                sentence,
                clause: self.clause,
            });
            last = Some(sentence);
        }
        if let Some(item) = self.items.last_mut() {
            *item = last.or(*item);
        }
        self.prose.text.push('\n');
        self.block_start = self.prose.text.len();
        self.code.clear();
        last
    }
}

/// Whether the `gap` after the word `previous` ends a sentence.
fn ends_sentence(previous: &str, gap: &str) -> bool {
    let is_initial = previous.len() == 1 && previous.starts_with(char::is_alphabetic);
    let is_abbreviation = is_initial || wording::ABBREVIATIONS.contains(&previous);
    let has_stop = gap.contains(['.', '!', '?']) && gap.contains(' ');
    gap.contains(['\n', '。']) || (has_stop && !(is_abbreviation && gap.starts_with('.')))
}
