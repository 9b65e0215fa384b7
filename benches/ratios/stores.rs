//! Opening, switching and searching on the screen in a large store, against a small one.

use std::path::Path;

use askgrid::a2a::Dialect;
use askgrid::artifact::Turn;
use askgrid::conversation::{Kind, Log, Question, Record, State, Thread};
use askgrid::settings::Settings;
use askgrid::store::{ContextInfo, Entry, Store};
use crossterm::event::{Event, KeyCode};

use crate::agent::{self, Agent};
use crate::live::{Live, Seen};
use crate::measure::{RUNS, median, ms, paired_medians, report, timed};
use crate::support::Home;
use crate::support::events::{answer, completed, result};

/// The time between the keys of a fast typist.
pub const KEYSTROKE: f64 = 0.1;

pub struct Filled {
    pub home: Home,
    /// The id of the newest context.
    pub newest: String,
}

/// A new store whose every turn has a table of `rows` rows.
pub fn fill(agent: &Agent, contexts: usize, turns: usize, rows: usize) -> Filled {
    let home = Home::new();
    let newest = add_contexts(home.path(), agent, contexts, turns, rows);
    Filled { home, newest }
}

/// Adds contexts to the store in `folder`, and returns the id of the last.
pub fn add_contexts(
    folder: &Path,
    agent: &Agent,
    contexts: usize,
    turns: usize,
    rows: usize,
) -> String {
    let mut store = Store::open(folder).unwrap();
    let mut newest = String::new();
    for context_number in 0..contexts {
        let mut context = ContextInfo::new(Settings::default().choose(Some(&agent.address)));
        for turn_number in 0..turns {
            let text = format!("Inquiry {context_number}, question {turn_number}");
            let question = Question::new(Kind::Ask, text, Thread::default());
            if turn_number == 0 {
                context.title = question.title();
            }
            // Tables that were all alike would flatter the search index.
            let first_row = (context_number * turns + turn_number) * 97;
            let entry = answer_with(&agent::orders(first_row..first_row + rows));
            let placed = store.begin(&context, &question).unwrap();
            store.append(placed, &entry).unwrap();
            let log = Log {
                question,
                records: entry.records,
                elapsed_ms: 1,
                is_live: false,
            };
            store.index(placed, &Turn::from(log)).unwrap();
        }
        newest = context.id;
    }
    newest
}

fn answer_with(table: &str) -> Entry {
    let events = [
        result("orders", table),
        answer("The orders were steady."),
        completed(),
    ];
    let records = events.map(|event| Record::Event {
        dialect: Dialect::Google,
        text: event.to_string().into(),
    });
    Entry {
        records: records.into(),
        state: State::Completed,
        elapsed_ms: 1,
    }
}

pub fn compare(agent: &Agent) {
    let many_contexts = fill(agent, 10_000, 1, 20);
    compare_pair(
        "10,000 contexts",
        agent,
        &many_contexts,
        &fill(agent, 10, 1, 20),
    );
    let many_turns = fill(agent, 1, 5000, 20);
    compare_pair("5,000 turns", agent, &many_turns, &fill(agent, 1, 10, 20));
}

pub fn compare_pair(what: &str, agent: &Agent, large: &Filled, small: &Filled) {
    let times = paired_medians(21, || (opening(large), opening(small)));
    report(&format!("Opening with {what}"), times, ms, "with ten", 2.0);

    let times = paired_medians(21, || (switching(large, agent), switching(small, agent)));
    report(
        &format!("Switching with {what}"),
        times,
        ms,
        "with ten",
        2.0,
    );

    let slowest = median((0..RUNS).map(|_| searching(large, agent)));
    let work = format!("Searching {what}, slowest key");
    report(&work, (slowest, KEYSTROKE), ms, "between keys", 1.0);
}

fn opening(store: &Filled) -> f64 {
    timed(|| {
        let live = Live::open(store.home.path(), "demo", Some(&store.newest));
        live.shows("steady").shows("› Inquiry");
        live
    })
}

fn switching(store: &Filled, agent: &Agent) -> f64 {
    let live = Live::open(store.home.path(), &agent.address, None);
    live.shows("Answers questions")
        .press("shift+tab shift+tab")
        .shows("r rename");
    timed(|| live.press("enter").shows("steady"))
}

/// The slowest key, to its first page, of a common word, a rare one, and text that is nowhere.
fn searching(store: &Filled, agent: &Agent) -> f64 {
    let live = Live::open(store.home.path(), &agent.address, None);
    let mut slowest = 0_f64;
    for text in ["steady", "inquiry 7", "ζζζ"] {
        live.press("ctrl+o").shows("A title, or any text");
        let mut typed = String::from("› ");
        for character in text.chars() {
            typed.push(character);
            let key = Event::Key(KeyCode::Char(character).into());
            let is_answered =
                |seen: &Seen| seen.screen.contains(&typed) && !seen.screen.contains("Searching");
            slowest = slowest.max(timed(|| live.input(key).until(&typed, is_answered)));
        }
    }
    slowest
}
