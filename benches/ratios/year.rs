//! A store after a year of use, with 10,000 contexts and 1 GB of answers, against one with ten
//! contexts. Another process streams into each all the while.

use std::process::{Child, Stdio};

use crate::age::store_bytes;
use crate::agent::Agent;
use crate::measure::{mb, ms, paired_medians, report, timed};
use crate::stores::{self, Filled, KEYSTROKE};

const CONTEXTS: usize = 10_000;
/// This many rows are 100 kB.
const ROWS: usize = 2700;
const RUNS: usize = 11;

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

pub fn compare(agent: &Agent) {
    let mut large = stores::fill(agent, CONTEXTS, 1, ROWS);
    let mut small = stores::fill(agent, 10, 1, ROWS);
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
    for (what, text) in [("word", "walrus"), ("number", "8613919")] {
        let search = ["contexts", "search", text];
        let (ours, small) = paired_medians(RUNS, || (run(&large, &search), run(&small, &search)));
        let work = format!(
            "`contexts search` for an absent {what} ({} with ten)",
            ms(small)
        );
        report(&work, (ours, KEYSTROKE), ms, "between keys", 1.0);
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
}
