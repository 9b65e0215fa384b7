//! A store after a year of use, with 10,000 contexts and 1 GB of answers, against one with ten
//! contexts. Another process streams into each all the while.

use std::process::{Child, Stdio};

use askgrid::store::{Order, Store};

use crate::age::store_bytes;
use crate::agent::Agent;
use crate::measure::{mb, ms, paired_medians, report, timed};
use crate::stores::{self, Filled};

const CONTEXTS: usize = 10_000;
/// This many rows are 100 kB.
const ROWS: usize = 2700;
const RUNS: usize = 21;

/// A process that streams an endless answer into a store, until it is dropped.
struct Streamer(Child);

impl Streamer {
    fn start(store: &Filled, agent: &Agent) -> Self {
        let mut command = store
            .home
            .command(&["ask", "--agent", &agent.address, "endless"]);
        Self(
            command
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        )
    }
}

impl Drop for Streamer {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

/// Gives one context in twenty a title of its own, and returns all the ids, the oldest last.
fn rename_some(filled: &Filled) -> Vec<String> {
    let mut store = Store::open(filled.home.path()).unwrap();
    let contexts = store.contexts(Order::Newest, None).unwrap();
    for context in contexts.iter().skip(5).step_by(20) {
        let title = format!("{}, renamed", context.title);
        store.rename(&context.id, &title).unwrap();
    }
    store
        .rename(&contexts[contexts.len() / 2].id, "Zeppelin")
        .unwrap();
    contexts.into_iter().map(|context| context.id).collect()
}

pub fn compare(agent: &Agent) {
    let mut large = stores::fill(agent, CONTEXTS, 1, ROWS);
    let mut small = stores::fill(agent, 10, 1, ROWS);
    let mut large_ids = rename_some(&large);
    rename_some(&small);
    let received = (CONTEXTS * agent.prepare(&format!("rows {ROWS} array"))) as f64;
    report(
        "A year's store",
        (store_bytes(&large.home), received),
        mb,
        "received",
        1.0,
    );

    let _streamers = [&mut large, &mut small].map(|store| {
        let streamer = Streamer::start(store, agent);
        crate::support::wait_until("the stream has begun", || {
            store
                .home
                .run(&["contexts", "search", "endless"])
                .stdout
                .contains("endless")
        });
        // The screen is measured on the newest context, which must not be the stream's.
        store.newest = stores::add_contexts(store.home.path(), agent, 1, 1, ROWS);
        streamer
    });
    stores::compare_pair("a year's store", agent, &large, &small);

    let run = |store: &Filled, arguments: &[&str]| timed(|| store.home.run(arguments).exits(0));
    let searches = [
        ("a word that is absent", "walrus"),
        ("a common word and one that is absent", "steady walrus"),
        ("a number that is absent", "8613919"),
        ("an amount that is in 11 tables", "4927.43"),
        ("the same amount as the screen shows it", "4,927.43"),
        ("an id that is in 10 tables", "861391"),
        ("the title of one old context", "zeppelin"),
    ];
    for (what, text) in searches {
        let search = ["contexts", "search", text];
        let times = paired_medians(RUNS, || (run(&large, &search), run(&small, &search)));
        let work = format!("`contexts search` for {what}");
        report(&work, times, ms, "with ten", 2.0);
    }

    // These are in many tables, and every hit must be read to show the words around it.
    let search = |text| large.home.run(&["contexts", "search", text]).exits(0);
    let for_each_hit = |text| {
        let hits = search(text).stdout.lines().count();
        timed(|| search(text)) / hits as f64
    };
    for (what, text) in [("four digits", "4927"), ("five digits", "8613.9")] {
        let times = paired_medians(3, || (for_each_hit(text), for_each_hit("steady")));
        let work = format!("`contexts search` for {what}, for each 100 hits");
        let times = (times.0 * 100.0, times.1 * 100.0);
        report(&work, times, ms, "for a word in every turn", 2.0);
    }

    let query = |store: &Filled| {
        run(
            store,
            &[
                "sql",
                "--context",
                &store.newest,
                "SELECT sum(amount) FROM orders",
            ],
        )
    };
    let times = paired_medians(RUNS, || (query(&large), query(&small)));
    report("`sql` in a year's store", times, ms, "with ten", 2.0);

    let delete = |store: &Filled| {
        let id = stores::add_contexts(store.home.path(), agent, 1, 20, ROWS);
        run(store, &["contexts", "delete", &id])
    };
    let times = paired_medians(RUNS, || (delete(&large), delete(&small)));
    report(
        "Deleting 20 turns from a year's store",
        times,
        ms,
        "with ten",
        2.0,
    );

    // An old turn's filter is in a full block, all of which is rewritten.
    let times = paired_medians(RUNS, || {
        let old = large_ids.pop().unwrap();
        let new = stores::add_contexts(small.home.path(), agent, 1, 1, ROWS);
        (
            run(&large, &["contexts", "delete", &old]),
            run(&small, &["contexts", "delete", &new]),
        )
    });
    report("Deleting its oldest context", times, ms, "with ten", 2.0);
}
