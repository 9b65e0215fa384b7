//! A list narrowed by typing: commands, contexts, turns or agents.

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};

use super::editor::Editor;
use super::keys::{Action, Scope};
use super::message::Effect;
use super::overlay::{Overlay, Purpose};
use super::{App, Pane};
use crate::agent::address;
use crate::agent::catalogue::Catalogue;
use crate::settings::{AgentChoice, DEMO};
use crate::store::{ContextInfo, Hit};
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Commands,
    Contexts,
    Turns,
    Agents,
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

#[derive(Clone, Debug, PartialEq)]
enum Choice {
    Act(Action),
    Open(String, Option<usize>),
    Agent(AgentChoice),
    /// An address, and a name to suggest for it.
    Add(String, String),
    Discover,
}

#[derive(Debug)]
pub struct Picker {
    pub kind: Kind,
    pub editor: Editor,
    items: Vec<Item>,
    pub shown: Vec<Item>,
    pub cursor: usize,
    pub top: usize,
    /// The store has yet to answer for the text as it stands.
    pub is_searching: bool,
    /// Enter came before the answer did.
    is_chosen: bool,
}

fn item(label: impl Into<String>, aside: impl Into<String>, choice: Choice) -> Item {
    Item {
        label: label.into(),
        aside: aside.into(),
        excerpt: None,
        choice,
    }
}

fn context_item(info: &ContextInfo) -> Item {
    item(
        &info.title,
        info.particulars().join(" · "),
        Choice::Open(info.id.clone(), None),
    )
}

impl App {
    pub(super) fn pick(&mut self, kind: Kind) {
        let items = match kind {
            Kind::Commands => {
                let mut bindings: Vec<_> = self.keymap.bindings.iter().collect();
                bindings.sort_by_key(|binding| {
                    (
                        !self.is_available(binding.action),
                        binding.scope == Scope::Panes,
                    )
                });
                bindings
                    .iter()
                    .map(|binding| {
                        item(
                            binding.help,
                            binding.keys_text(),
                            Choice::Act(binding.action),
                        )
                    })
                    .collect()
            }
            Kind::Contexts => {
                self.effects.push(Effect::List(self.list_size));
                self.list.iter().map(context_item).collect()
            }
            Kind::Turns => Vec::new(),
            Kind::Agents => {
                let saved = self.saved_agents.iter().map(|(name, address)| {
                    item(
                        name,
                        address,
                        Choice::Agent(AgentChoice {
                            name: Some(name.clone()),
                            address: address.clone(),
                            ..AgentChoice::default()
                        }),
                    )
                });
                let demo = item(
                    DEMO,
                    "flights from New York",
                    Choice::Agent(AgentChoice {
                        address: DEMO.into(),
                        ..AgentChoice::default()
                    }),
                );
                saved
                    .chain([
                        demo,
                        item("Find my Google data agents…", "", Choice::Discover),
                    ])
                    .collect()
            }
        };
        self.show_picker(kind, items);
    }

    fn show_picker(&mut self, kind: Kind, items: Vec<Item>) {
        let picker = Picker {
            kind,
            editor: Editor::line(""),
            shown: items.clone(),
            items,
            cursor: 0,
            top: 0,
            is_searching: false,
            is_chosen: false,
        };
        self.overlay = Some(Overlay::Picker(picker.into()));
    }

    pub(super) fn refilter(&mut self) {
        let Some(Overlay::Picker(picker)) = &mut self.overlay else {
            return;
        };
        let typed = picker.editor.text().trim().to_owned();
        let searches = matches!(picker.kind, Kind::Contexts | Kind::Turns);
        let pattern = Pattern::new(
            &typed,
            CaseMatching::Ignore,
            Normalization::Smart,
            if searches {
                AtomKind::Substring
            } else {
                AtomKind::Fuzzy
            },
        );
        let (mut matcher, mut buffer) = (Matcher::new(Config::DEFAULT), Vec::new());
        let mut scored: Vec<_> = picker
            .items
            .iter()
            .filter_map(|item| {
                Some((
                    pattern.score(Utf32Str::new(&item.label, &mut buffer), &mut matcher)?,
                    item,
                ))
            })
            .collect();
        scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
        picker.shown = scored.into_iter().map(|(_, item)| item.clone()).collect();
        (picker.cursor, picker.is_searching, picker.is_chosen) =
            (0, searches && !typed.is_empty(), false);

        if picker.kind == Kind::Agents
            && (typed.contains(['/', '.']) || address::is_resource_name(&typed))
        {
            let label = AgentChoice {
                address: typed.clone(),
                ..AgentChoice::default()
            }
            .label()
            .to_owned();
            let word = label
                .split(['.', ':', '/'])
                .next()
                .filter(|word| word.starts_with(char::is_alphabetic));
            let name = text::identifier(word.unwrap_or("agent"));
            picker.shown.insert(
                0,
                item(format!("Add {typed}"), "", Choice::Add(typed, name)),
            );
        } else if picker.is_searching {
            let within = (picker.kind == Kind::Turns).then(|| self.context.info.id.clone());
            self.effects.push(Effect::Search {
                text: typed,
                within,
            });
        }
    }

    pub(super) fn found(&mut self, typed: &str, hits: Vec<Hit>) {
        let Some(Overlay::Picker(picker)) = &mut self.overlay else {
            return;
        };
        if !picker.is_searching || picker.editor.text().trim() != typed {
            return;
        }
        for Hit { context, turn } in hits {
            let found = match turn {
                None => context_item(&context),
                Some((place, excerpt)) if picker.kind == Kind::Turns => item(
                    excerpt,
                    format!("turn {}", place + 1),
                    Choice::Open(context.id, Some(place)),
                ),
                Some((place, excerpt)) => Item {
                    excerpt: Some(excerpt),
                    ..item(
                        context.title,
                        format!("turn {}", place + 1),
                        Choice::Open(context.id, Some(place)),
                    )
                },
            };
            if picker
                .shown
                .iter()
                .all(|shown| shown.choice != found.choice)
            {
                picker.shown.push(found);
            }
        }
        picker.is_searching = false;
        if picker.is_chosen {
            self.choose(0);
        }
    }

    pub(super) fn discovered(&mut self, catalogue: Catalogue) {
        if catalogue.data_agents.is_empty() {
            return self.note(
                "That project has no data agents that you can use. \
                 They may be in another location, such as PROJECT/us.",
            );
        }
        self.notice = None;
        let items = catalogue.data_agents.into_iter().map(|agent| {
            let id = agent.name.rsplit('/').next().unwrap_or_default().to_owned();
            let label = if agent.display_name.is_empty() {
                id.clone()
            } else {
                agent.display_name
            };
            item(
                &label,
                id,
                Choice::Add(agent.name, text::identifier(&label)),
            )
        });
        self.show_picker(Kind::Agents, items.collect());
    }

    pub(super) fn choose(&mut self, row: usize) {
        let Some(Overlay::Picker(picker)) = &mut self.overlay else {
            return;
        };
        let Some(Item { choice, .. }) = picker.shown.get(row).cloned() else {
            return picker.is_chosen = picker.is_searching;
        };
        let (typed, kind) = (picker.editor.text().trim().to_owned(), picker.kind);
        self.overlay = None;
        match choice {
            Choice::Act(action)
                if !self.is_available(action) && !matches!(action, Action::Interrupt) =>
            {
                self.note("That has nothing to act on now.")
            }
            Choice::Act(action) => self.act(action, 0),
            Choice::Agent(agent) => self.new_context(agent),
            Choice::Add(address, name) => self.prompt(Purpose::NameAgent(address), &name),
            Choice::Discover => self.prompt(Purpose::Project, ""),
            Choice::Open(id, place) => {
                self.open(id, place.map(|place| (place, typed)));
                if kind == Kind::Turns {
                    self.focus = Pane::Transcript;
                }
            }
        }
    }
}
