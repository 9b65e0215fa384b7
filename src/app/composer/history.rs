//! Recalling earlier questions and drafts with the arrow keys.

use itertools::Itertools;

use super::command;
use crate::app::open_context::Context;
use crate::app::scroll::Motion;

const MAX_REMEMBERED: usize = 200;

#[derive(Default)]
pub struct History {
    /// What has left the composer, sent or not, the latest last.
    remembered: Vec<String>,
    walk: Option<Walk>,
}

/// A walk through earlier questions, the draft and the suggestions, in that order.
struct Walk {
    texts: Vec<String>,
    position: usize,
}

impl History {
    pub fn remember(&mut self, text: String) {
        self.end_walk();
        if text.trim().is_empty() || self.remembered.last() == Some(&text) {
            return;
        }
        if self.remembered.len() == MAX_REMEMBERED {
            self.remembered.remove(0);
        }
        self.remembered.push(text);
    }

    pub fn is_walking(&self) -> bool {
        self.walk.is_some()
    }

    pub fn begin_walk(&mut self, context: &Context, draft: String, suggestions: Vec<String>) {
        let mut texts = self.earlier_texts(context);
        let position = texts.len();
        let offers_suggestions = draft.is_empty();
        texts.push(draft);
        if offers_suggestions {
            texts.extend(suggestions);
        }
        self.walk = Some(Walk { texts, position });
    }

    /// Takes a step, and returns the text there unless the walk was at that end already.
    pub fn walk(&mut self, by: isize) -> Option<&str> {
        let walk = self.walk.as_mut()?;
        let position = Motion::By(by).apply(walk.position, walk.texts.len());
        if position == walk.position {
            return None;
        }
        walk.position = position;
        Some(&walk.texts[position])
    }

    pub fn end_walk(&mut self) {
        self.walk = None;
    }

    /// Each text once, the latest last. The context's own questions count as later than those of
    /// other contexts, and a draft that was just cleared is the latest of all.
    fn earlier_texts(&self, context: &Context) -> Vec<String> {
        let questions = context.turns.values().map(|turn| &turn.question);
        let asked: Vec<_> = questions.map(command::spelling).collect();
        let cleared = self.remembered.last().filter(|text| !asked.contains(text));
        let all = self.remembered.iter().chain(&asked).chain(cleared);
        let mut texts: Vec<_> = all.rev().unique().cloned().collect();
        texts.reverse();
        texts
    }
}
