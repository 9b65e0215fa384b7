//! A list that typing narrows. `lists` has the pickers that there are.

use std::cmp::Reverse;

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};

use crate::agent::address;
use crate::app::action::Action;
use crate::app::artifacts::menus::StepChoice;
use crate::app::copy_as::CopyForm;
use crate::app::effect::Effect;
use crate::app::repeating;
use crate::app::text_box::TextBox;
use crate::artifact::local::LoadRequest;
use crate::conversation::{ContextId, TurnIndex};
use crate::settings::AgentChoice;
use crate::store::{ContextFilter, ContextInfo, Hit};
use crate::text;

/// Longer than any address, and than any phrase that one would search for.
const MAX_QUERY_BYTES: usize = 2048;

/// What typing does besides narrowing the items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Nothing more. This suits any plain list of things to do.
    Commands,
    /// It searches the store.
    Contexts,
    /// It searches one context.
    Turns,
    /// It offers to add the address that is typed.
    Agents,
}

#[derive(Debug)]
pub(crate) struct Wording {
    pub title: &'static str,
    pub placeholder: &'static str,
    pub no_match: &'static str,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub label: String,
    /// Shown at the right.
    pub aside: String,
    /// The text around a match, on a line of its own.
    pub excerpt: Option<String>,
    choice: Choice,
}

/// What choosing an item does.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Choice {
    Act(Action),
    OpenContext(ContextId),
    /// Opens a context at the turn that holds `text`.
    OpenMatch {
        context: ContextId,
        turn: TurnIndex,
        text: String,
    },
    Repeat(repeating::Pick),
    CopyAs(CopyForm),
    Filter(Box<ContextFilter>),
    FilterDates,
    UseAgent(AgentChoice),
    AddAgent {
        address: String,
        suggested_name: String,
    },
    DiscoverAgents,
    Load(LoadRequest),
    Step(StepChoice),
    /// Puts the name of a table into a local query.
    Table(String),
}

impl Item {
    pub(crate) fn new(label: impl Into<String>, aside: impl Into<String>, choice: Choice) -> Self {
        Self {
            label: label.into(),
            aside: aside.into(),
            excerpt: None,
            choice,
        }
    }

    pub(super) fn of_context(info: &ContextInfo) -> Self {
        let choice = Choice::OpenContext(info.context_id());
        Self::new(&info.title, info.particulars().join(" · "), choice)
    }

    /// An offer to add the agent at `address`, under the first word of its host or name.
    fn of_address(address: String) -> Self {
        let agent = AgentChoice {
            address,
            ..AgentChoice::default()
        };
        let first_word = agent.label().split(['.', ':', '/']).next();
        let name = first_word.filter(|word| word.starts_with(char::is_alphabetic));
        let label = format!("Add {}", agent.address);
        let choice = Choice::AddAgent {
            suggested_name: text::identifier(name.unwrap_or("agent")),
            address: agent.address,
        };
        Self::new(label, "", choice)
    }
}

#[derive(Debug)]
pub struct Picker {
    pub kind: Kind,
    pub(crate) wording: Wording,
    pub editor: TextBox,
    items: Vec<Item>,
    pub shown: Vec<Item>,
    pub cursor: usize,
    pub top: usize,
    /// The one context that is searched.
    pub(super) within: Option<ContextId>,
    /// The store has yet to answer for the text as it stands.
    pub is_searching: bool,
    /// The store could not answer, so what is shown may not be all that matches.
    pub(crate) has_search_failed: bool,
    /// Enter came before the store's answer did.
    wants_first_hit: bool,
}

impl Picker {
    pub(crate) fn new(kind: Kind, wording: Wording, items: Vec<Item>) -> Self {
        Self {
            kind,
            wording,
            editor: TextBox::line(""),
            shown: items.clone(),
            items,
            cursor: 0,
            top: 0,
            within: None,
            is_searching: false,
            has_search_failed: false,
            wants_first_hit: false,
        }
    }

    /// The lines that all of its items take, unless typing can add to them.
    pub(crate) fn most_lines(&self) -> Option<usize> {
        let lines = self
            .items
            .iter()
            .map(|item| 1 + usize::from(item.excerpt.is_some()));
        (self.kind == Kind::Commands).then(|| lines.sum())
    }

    /// The text that items are matched against. Matching costs its length for each of them.
    pub(crate) fn typed(&self) -> String {
        let text = self.editor.text();
        let text = text.trim();
        text[..text.floor_char_boundary(MAX_QUERY_BYTES)].to_owned()
    }

    /// Narrows the items to the text as it now stands, and returns the search that it needs.
    pub(super) fn refilter(&mut self) -> Option<Effect> {
        let typed = self.typed();
        let searches_store = matches!(self.kind, Kind::Contexts | Kind::Turns);
        let matching = if searches_store {
            AtomKind::Substring
        } else {
            AtomKind::Fuzzy
        };
        self.shown = best_first(&self.items, &typed, matching);
        self.cursor = 0;
        self.wants_first_hit = false;
        self.has_search_failed = false;
        self.is_searching = searches_store && !typed.is_empty();
        if self.is_searching {
            return Some(Effect::Search {
                text: typed,
                within: self.within.clone(),
            });
        }
        let is_address = typed.contains(['/', '.']) || address::is_resource_name(&typed);
        if self.kind == Kind::Agents && is_address {
            self.shown.insert(0, Item::of_address(typed));
        }
        None
    }

    /// Adds the store's hits for `text`, and returns the choice that was waiting for them, if any.
    pub(crate) fn found(
        &mut self,
        text: &str,
        hits: Vec<Hit>,
        bylines: &[Option<String>],
    ) -> Option<Choice> {
        if !self.is_searching_for(text) {
            return None;
        }
        self.is_searching = false;
        for (position, hit) in hits.into_iter().enumerate() {
            let byline = bylines.get(position).and_then(Option::as_deref);
            let item = self.item_of(hit, byline, text);
            if self.shown.iter().all(|shown| shown.choice != item.choice) {
                self.shown.push(item);
            }
        }
        if self.wants_first_hit {
            self.choose(0)
        } else {
            None
        }
    }

    pub(crate) fn search_failed(&mut self, text: &str) {
        if self.is_searching_for(text) {
            self.is_searching = false;
            self.has_search_failed = true;
        }
    }

    fn is_searching_for(&self, text: &str) -> bool {
        self.is_searching && self.typed() == text
    }

    fn item_of(&self, hit: Hit, byline: Option<&str>, text: &str) -> Item {
        let Some((index, excerpt)) = hit.turn else {
            return Item::of_context(&hit.context);
        };
        let turn = TurnIndex(index);
        let number = format!("turn {}", turn.number());
        let choice = Choice::OpenMatch {
            context: hit.context.context_id(),
            turn,
            text: text.to_owned(),
        };
        if self.kind == Kind::Turns {
            return Item {
                excerpt: byline.map(str::to_owned),
                ..Item::new(excerpt, number, choice)
            };
        }
        let aside = byline.map_or(number.clone(), |byline| format!("{byline} · {number}"));
        Item {
            excerpt: Some(excerpt),
            ..Item::new(hit.context.title, aside, choice)
        }
    }

    /// The choice at a row. While the store is still searching, its first hit will be chosen.
    pub(crate) fn choose(&mut self, row: usize) -> Option<Choice> {
        let item = self.shown.get(row);
        self.wants_first_hit = item.is_none() && self.is_searching;
        Some(item?.choice.clone())
    }
}

fn best_first(items: &[Item], typed: &str, matching: AtomKind) -> Vec<Item> {
    let pattern = Pattern::new(typed, CaseMatching::Ignore, Normalization::Smart, matching);
    let mut matcher = Matcher::new(Config::DEFAULT);
    let mut buffer = Vec::new();
    let mut scored = Vec::new();
    for item in items {
        let label = Utf32Str::new(&item.label, &mut buffer);
        if let Some(score) = pattern.score(label, &mut matcher) {
            scored.push((score, item));
        }
    }
    scored.sort_by_key(|(score, _)| Reverse(*score));
    scored.into_iter().map(|(_, item)| item.clone()).collect()
}
