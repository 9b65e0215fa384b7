//! Opening, switching and searching in a large store, against a small one.

use askgrid::a2a::Dialect;
use askgrid::conversation::{Kind, Log, Question, Record, State, Thread};
use askgrid::settings::Settings;
use askgrid::store::{ContextInfo, Entry, Store};
use crossterm::event::{Event, KeyCode};

use crate::agent::{self, Agent};
use crate::live::Live;
use crate::support::Home;
use crate::support::events::{answer, completed};
use crate::{ms, quantile, report, timed};

/// The time between the keys of a fast typist.
const KEYSTROKE: f64 = 0.1;

/// A home whose every turn has a table of 20 rows, and the id of its newest context.
pub fn fill(agent: &Agent, contexts: usize, turns: usize) -> (Home, String) {
    let (home, mut newest) = (Home::new(), String::new());
    let mut store = Store::open(home.path()).unwrap();
    let events = agent::events("rows", 20).chain([answer("The orders were steady."), completed()]);
    let records: Vec<_> = events
        .map(|event| Record::Event {
            dialect: Dialect::Google,
            text: event.to_string().into(),
        })
        .collect();
    for context in 0..contexts {
        let chosen = Settings::default().choose(Some(&agent.address));
        let info = ContextInfo {
            title: format!("Inquiry {context}"),
            ..ContextInfo::new(chosen)
        };
        for turn in 0..turns {
            let question = Question::new(
                Kind::Ask,
                format!("Question {turn} of inquiry {context}"),
                Thread::default(),
            );
            let placed = store.begin(&info, &question).unwrap();
            store
                .append(
                    placed,
                    &Entry {
                        records: records.clone(),
                        state: State::Completed,
                        elapsed_ms: 1,
                    },
                )
                .unwrap();
            let log = Log {
                question,
                records: records.clone(),
                elapsed_ms: 1,
                is_live: false,
            };
            store.index(placed, &log.into()).unwrap();
        }
        newest = info.id;
    }
    (home, newest)
}

fn opening(home: &Home, id: &str) -> f64 {
    timed(|| {
        let live = Live::open(home.path(), "demo", Some(id));
        live.shows("steady").shows("› Inquiry");
        live
    })
}

fn switching(home: &Home, agent: &Agent) -> f64 {
    let live = Live::open(home.path(), &agent.address, None);
    live.shows("Answers questions")
        .press("shift+tab shift+tab")
        .shows("r rename");
    timed(|| live.press("enter").shows("steady"))
}

/// The slowest key, to its first page, of a common word, a rare one, and text that is nowhere.
fn searching(home: &Home, agent: &Agent) -> f64 {
    let live = Live::open(home.path(), &agent.address, None);
    let mut slowest = 0_f64;
    for text in ["steady", "inquiry 7", "ζζζ"] {
        live.press("ctrl+o").shows("A title, or any text");
        for (at, character) in text.char_indices() {
            let typed = format!("› {}", &text[..at + character.len_utf8()]);
            let is_answered = |seen: &crate::live::Seen| {
                seen.screen.contains(&typed) && !seen.screen.contains("Searching")
            };
            slowest = slowest.max(timed(|| {
                live.input(Event::Key(KeyCode::Char(character).into()))
                    .until(&typed, is_answered)
            }));
        }
    }
    slowest
}

pub fn compare(agent: &Agent) {
    let pairs = [
        ("10,000 contexts", (10_000, 1), (10, 1)),
        ("5,000 turns", (1, 5000), (1, 10)),
    ];
    for (what, large, small) in pairs {
        let [large, small] = [large, small].map(|(contexts, turns)| fill(agent, contexts, turns));
        let both = |measure: &dyn Fn(&(Home, String)) -> f64| {
            let runs = [(); 21].map(|()| (measure(&large), measure(&small)));
            (
                quantile(0.5, runs.map(|run| run.0)),
                quantile(0.5, runs.map(|run| run.1)),
            )
        };
        report(
            &format!("Opening with {what}"),
            both(&|(home, id)| opening(home, id)),
            ms,
            "with ten",
            2.0,
        );
        report(
            &format!("Switching with {what}"),
            both(&|(home, _)| switching(home, agent)),
            ms,
            "with ten",
            2.0,
        );
        let slowest = quantile(0.5, [(); 5].map(|()| searching(&large.0, agent)));
        report(
            &format!("Searching {what}, slowest key"),
            (slowest, KEYSTROKE),
            ms,
            "between keys",
            1.0,
        );
    }
}
