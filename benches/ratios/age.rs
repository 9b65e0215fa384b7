//! What a store costs as it ages: its size, and deleting, querying and reopening in it.

use askgrid::store::{FILE, Order, Store};

use crate::agent::{Agent, END};
use crate::answers::MILLION;
use crate::live::Live;
use crate::measure::{RUNS, mb, ms, paired_medians, report, timed};
use crate::stores::{self, Filled};
use crate::support::Home;

/// How much the store's file grows, search index included, against the bytes received. Each
/// answer begins a context of its own, which costs the most.
pub fn size(agent: &Agent) {
    let cases = [
        ("a table of 1,000,000 rows", MILLION, 1, 0.5),
        ("tables of 10,000 rows", "rows 10000 array", 20, 0.5),
        ("tables of 1,000 rows", "rows 1000 array", 100, 1.0),
        (
            "1,000 rows of long decimals",
            "averages 1000 array",
            100,
            1.0,
        ),
        ("tables of 100 rows", "rows 100 array", 300, 1.0),
        ("tables of 20 rows", "rows 20 array", 300, 1.0),
        ("2 kB of prose in one event", "prose 2000 array", 300, 1.0),
        ("200 B of prose in one event", "prose 200 array", 300, 1.0),
        ("50,000 chunks", "lines 50000 sse", 1, 1.0),
    ];
    for (what, question, answers, max_ratio) in cases {
        let home = Home::new();
        home.run(&["contexts", "list"]).exits(0);
        let empty = store_bytes(&home);
        for _ in 0..answers {
            let ask = [
                "ask",
                "--agent",
                &agent.address,
                "--format",
                "csv",
                question,
            ];
            home.run(&ask).exits(0);
        }
        let received = (answers * agent.prepare(question)) as f64;
        let bytes = (store_bytes(&home) - empty, received);
        report(
            &format!("The store, for {what}"),
            bytes,
            mb,
            "received",
            max_ratio,
        );
    }
}

pub fn store_bytes(home: &Home) -> f64 {
    home.path().join(FILE).metadata().unwrap().len() as f64
}

pub fn deleting(agent: &Agent) {
    let delete = |turns| {
        let store = stores::fill(agent, 1, turns, 1000);
        timed(|| {
            store
                .home
                .run(&["contexts", "delete", &store.newest])
                .exits(0)
        })
    };
    let times = paired_medians(RUNS, || (delete(200), delete(20)));
    report(
        "Deleting 200 turns of 1,000 rows",
        times,
        ms,
        "for 20",
        12.0,
    );
    let times = paired_medians(3, || (delete(2000), delete(200)));
    report(
        "Deleting 2,000 turns of 1,000 rows",
        times,
        ms,
        "for 200",
        12.0,
    );
}

pub fn querying(agent: &Agent) {
    /// This many rows are 3 MB.
    const ROWS: usize = 75_000;
    let large = stores::fill(agent, 1, 30, ROWS);
    let small = stores::fill(agent, 1, 3, ROWS);
    let select_1 = |store: &Filled| {
        timed(|| {
            store
                .home
                .run(&["sql", "--context", &store.newest, "select 1"])
                .exits(0)
        })
    };
    let times = paired_medians(21, || (select_1(&large), select_1(&small)));
    report(
        "`select 1` beside 30 results of 3 MB",
        times,
        ms,
        "beside 3",
        1.5,
    );
}

pub fn reopening(agent: &Agent) {
    agent.prepare(MILLION);
    let times = paired_medians(RUNS, || {
        let home = Home::new();
        let live = Live::open(home.path(), &agent.address, None);
        live.shows("Sales analyst");
        let receiving = timed(|| live.enter(MILLION).shows(END));
        live.shows("✓ completed")
            .until("rest", |seen| seen.is_at_rest);
        drop(live);

        let contexts = Store::open(home.path())
            .unwrap()
            .contexts(Order::Newest, None);
        let id = contexts.unwrap().remove(0).id;
        let reopening = timed(|| {
            let live = Live::open(home.path(), "demo", Some(&id));
            live.shows(END);
            live
        });
        (reopening, receiving)
    });
    report("Reopening 1,000,000 rows", times, ms, "receiving them", 1.0);
}
