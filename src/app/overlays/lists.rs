//! The pickers that there are: commands, contexts, turns, agents, and a file's sheets or encodings.

use super::picker::{Choice, Item, Kind, Picker, Wording};
use super::state::Overlay;
use crate::agent::catalogue::Catalogue;
use crate::app::action::Action;
use crate::app::agents::SavedAgent;
use crate::app::keymap::Keymap;
use crate::app::keymap::scope::Scope;
use crate::artifact::local::LoadRequest;
use crate::conversation::ContextId;
use crate::settings::{AgentChoice, DEMO};
use crate::store::ContextInfo;
use crate::text;
use crate::workspace::named::ListedTable;

const AGENTS: Wording = Wording {
    title: "Agents",
    placeholder: "Choose one, or paste a URL or a Google resource name",
    no_match: "Paste a whole URL or resource name to add an agent.",
};

/// The encodings in which spreadsheets save CSV, and where each is at home.
const ENCODINGS: [(&str, &str); 13] = [
    ("utf-8", "The usual one"),
    ("windows-1252", "Western Europe, the Americas"),
    ("windows-1250", "Central Europe"),
    ("windows-1251", "Cyrillic"),
    ("windows-1253", "Greek"),
    ("windows-1254", "Turkish"),
    ("windows-1256", "Arabic"),
    ("macintosh", "Excel on an older Mac"),
    ("shift_jis", "Japanese"),
    ("gbk", "Simplified Chinese"),
    ("big5", "Traditional Chinese"),
    ("euc-kr", "Korean"),
    ("utf-16le", "Unicode text"),
];

fn overlay(picker: Picker) -> Overlay {
    Overlay::Picker(Box::new(picker))
}

/// Every action. Those that can act now come first, and mere movements after the rest of them.
pub fn commands(keymap: &Keymap, is_available: impl Fn(Action) -> bool) -> Overlay {
    let mut bindings: Vec<_> = keymap.bindings.iter().collect();
    bindings.sort_by_key(|binding| (!is_available(binding.action), binding.scope == Scope::Panes));
    let mut items = Vec::new();
    for binding in bindings {
        let choice = Choice::Act(binding.action);
        items.push(Item::new(binding.help, binding.keys_text(), choice));
    }
    let wording = Wording {
        title: "Commands",
        placeholder: "Type to search",
        no_match: "No command is called that.",
    };
    overlay(Picker::new(Kind::Commands, wording, items))
}

pub fn contexts(listed: &[ContextInfo], is_filtered: bool) -> Overlay {
    let mut wording = Wording {
        title: "Find a context",
        placeholder: "A title, or any text of a question, answer, query or cell",
        no_match: "Nothing saved holds that.",
    };
    if is_filtered {
        wording.title = "Find a context that passes the list's filter";
        wording.no_match = "Nothing that passes the filter holds that.";
    }
    let items = listed.iter().map(Item::of_context).collect();
    overlay(Picker::new(Kind::Contexts, wording, items))
}

pub fn turns(context: ContextId) -> Overlay {
    let wording = Wording {
        title: "Find in this transcript",
        placeholder: "Any text of a question, answer, query or cell",
        no_match: "No turn holds that.",
    };
    let mut picker = Picker::new(Kind::Turns, wording, Vec::new());
    picker.within = Some(context);
    overlay(picker)
}

pub fn agents(saved: &[SavedAgent]) -> Overlay {
    let mut items = Vec::new();
    for agent in saved {
        items.push(Item::new(
            &agent.name,
            &agent.address,
            Choice::UseAgent(agent.choice()),
        ));
    }
    let demo = Choice::UseAgent(AgentChoice {
        address: DEMO.into(),
        ..AgentChoice::default()
    });
    items.push(Item::new(DEMO, "flights from New York", demo));
    let discover = Choice::DiscoverAgents;
    items.push(Item::new("Find my Google data agents…", "", discover));
    overlay(Picker::new(Kind::Agents, AGENTS, items))
}

pub fn tables(tables: Vec<ListedTable>) -> Overlay {
    let mut items = Vec::new();
    for table in tables {
        let mut item = Item::new(&table.name, table.place, Choice::Table(table.name.clone()));
        item.excerpt = Some(table.columns.join(", "));
        items.push(item);
    }
    let wording = Wording {
        title: "Tables for /sql",
        placeholder: if items.is_empty() {
            "There are none yet. Ask a question, or /load a file."
        } else {
            "Type to search"
        },
        no_match: "No table is called that.",
    };
    overlay(Picker::new(Kind::Commands, wording, items))
}

pub fn sheets(request: &LoadRequest, sheets: &[String]) -> Overlay {
    let mut items = Vec::new();
    for sheet in sheets {
        let mut request = request.clone();
        request.options.sheet = Some(sheet.clone());
        items.push(Item::new(sheet, "", Choice::Load(request)));
    }
    let wording = Wording {
        title: "Load which sheet?",
        placeholder: "Type to search",
        no_match: "No sheet is called that.",
    };
    overlay(Picker::new(Kind::Commands, wording, items))
}

pub fn encodings(request: &LoadRequest) -> Overlay {
    let mut items = Vec::new();
    for (encoding, home) in ENCODINGS {
        let mut request = request.clone();
        request.options.encoding = Some(encoding.to_owned());
        let label = format!("{home} ({encoding})");
        items.push(Item::new(label, "", Choice::Load(request)));
    }
    let wording = Wording {
        title: "Read it in which encoding?",
        placeholder: "Type to search",
        no_match: "For another, write /load FILE --encoding NAME.",
    };
    overlay(Picker::new(Kind::Commands, wording, items))
}

/// The data agents that Google lists for a project.
pub fn discovered(catalogue: Catalogue) -> Overlay {
    let mut items = Vec::new();
    for agent in catalogue.data_agents {
        let id = agent.name.rsplit('/').next().unwrap_or_default();
        let label = if agent.display_name.is_empty() {
            id
        } else {
            &agent.display_name
        };
        let choice = Choice::AddAgent {
            address: agent.name.clone(),
            suggested_name: text::identifier(label),
        };
        items.push(Item::new(label, id, choice));
    }
    overlay(Picker::new(Kind::Agents, AGENTS, items))
}
