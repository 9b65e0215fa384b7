//! Ratios within one run, through the real loop with its network, store and drawing. See
//! `docs/performance.md`.
//!
//! `cargo bench -- WORD` runs only the sections whose name has that word.

mod age;
mod agent;
mod answers;
mod charts;
mod child;
mod comparing;
mod exporting;
mod keys;
#[path = "../../tests/screen/live.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod live;
mod measure;
#[cfg(target_os = "linux")]
#[path = "../../tests/screen/pty.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod pty;
mod queries;
#[cfg(target_os = "linux")]
mod rest;
mod shaping;
#[path = "../../tests/screen/spelling.rs"]
mod spelling;
mod stores;
#[path = "../../tests/support/mod.rs"]
mod support;
mod warehouse;
mod year;

use agent::Agent;

type Section = fn(&Agent);

const SECTIONS: &[(&str, Section)] = &[
    ("chunks", answers::chunks),
    ("tokens", answers::tokens),
    ("rows", answers::rows),
    ("queries", queries::compare),
    ("comparing", comparing::compare),
    ("warehouse", warehouse::compare),
    ("shaping", shaping::compare),
    ("charts", charts::compare),
    ("exporting", exporting::compare),
    ("keys", keys::compare),
    ("stores", stores::compare),
    ("turns", answers::turns),
    ("age-size", age::size),
    ("age-deleting", age::deleting),
    ("age-querying", age::querying),
    ("age-reopening", age::reopening),
    ("year", year::compare),
    #[cfg(target_os = "linux")]
    ("rest", rest::watch),
];

fn main() {
    let arguments: Vec<_> = std::env::args()
        .skip(1)
        .filter(|argument| argument != "--bench")
        .collect();
    if let [flag, job, address, question] = &arguments[..]
        && flag == child::FLAG
    {
        return child::serve(job, address, question);
    }
    let wanted = arguments.first().map_or("", String::as_str);
    let agent = Agent::start();
    println!("| Work | Ours | Against | Ratio | Target |\n|---|---|---|---|---|");
    for (name, section) in SECTIONS {
        if name.contains(wanted) {
            section(&agent);
        }
    }
}
