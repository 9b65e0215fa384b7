//! Grouping, pivoting and computing on a large table, from the key to the frame that shows the result.

use std::path::Path;
use std::process::Command;

use rusqlite::Connection;

use crate::agent::Agent;
use crate::child::{self, Cost};
use crate::keys::FRAME;
use crate::live::Live;
use crate::measure::{RUNS, mb, median, ms, paired_medians, report, timed};
use crate::queries::{day, orders_csv, plain_table};
use crate::support::{Home, Output};

const ROWS: usize = 1_000_000;
const GROUP: &str = "SELECT region, count(*), sum(amount), avg(amount) FROM orders GROUP BY region";
const PIVOT: &str = "PIVOT orders ON day USING sum(amount) GROUP BY region";
const EXPRESSION: &str = "amount * 1.2";

/// Prints the seconds that a query takes once the table is loaded and the query has run before.
const DUCKDB: &str = "
import sys, time, duckdb
database = duckdb.connect()
database.execute('CREATE TABLE orders AS FROM read_csv(?)', [sys.argv[1]])
database.sql(sys.argv[2]).fetchall()
start = time.perf_counter()
database.sql(sys.argv[2]).fetchall()
print(time.perf_counter() - start)";

pub fn compare(agent: &Agent) {
    let home = Home::new();
    let file = home.write("orders.csv", orders_csv(ROWS));
    let live = Live::open(home.path(), &agent.address, None);
    load(&live, &file.display().to_string());

    against_duckdb("Grouping 1,000,000 rows", &file, GROUP, || {
        let seconds = timed(|| live.press("b").shows("mean_amount"));
        forget_last_step(&live);
        seconds
    });
    against_duckdb("Pivoting 1,000,000 rows", &file, PIVOT, || {
        // With the region and the day marked, the form opens on that pivot and shows it.
        live.press("space l space").shows("day*");
        let seconds = timed(|| live.press("P").shows("pivot of"));
        live.shows(&day(0)).press("esc h").shows("column 2/4");
        seconds
    });
    against_sqlite(&live);

    let mut undoing = Vec::new();
    let mut moving = Vec::new();
    for _ in 0..RUNS {
        live.press("g s");
        moving.push(timed(|| live.press("j").shows("row 2/")));
        at_rest(live.shows("sorted by"));
        undoing.push(timed(|| {
            live.press("u")
                .until("undo", |seen| !seen.screen.contains("sorted by"))
        }));
        live.press(">")
            .shows("as column 3")
            .press("u")
            .shows("column 2/4");
    }
    report(
        "A key while 1,000,000 rows are sorted",
        (median(moving), FRAME),
        ms,
        "one frame",
        1.0,
    );
    report(
        "Undoing that sort",
        (median(undoing), FRAME),
        ms,
        "one frame",
        1.0,
    );

    let costs = child::run("steps", agent, &file.display().to_string());
    let bytes = (costs[1].bytes, costs[0].bytes);
    report(
        "Memory of 1,000,000 rows after ten steps",
        bytes,
        mb,
        "before them",
        2.0,
    );
}

/// Leaves the cursor on the regions.
fn load(live: &Live, file: &str) {
    at_rest(live.enter(&format!("/load {file}")).shows("1,000,000 rows"));
    live.press("tab l").shows("column 2/4");
}

fn at_rest(live: &Live) -> &Live {
    live.until("rest", |seen| seen.is_at_rest)
}

/// A step that can be redone is not worked out again, so another takes its place in the history.
fn forget_last_step(live: &Live) {
    live.press("u >")
        .shows("as column")
        .press("u")
        .shows("column 2/4");
    at_rest(live);
}

fn against_duckdb(work: &str, file: &Path, query: &str, ours: impl Fn() -> f64) {
    let Some(python) = std::env::var_os("ASKGRID_BENCH_PYTHON") else {
        eprintln!("Set ASKGRID_BENCH_PYTHON to a Python that has DuckDB to compare with it.");
        return;
    };
    let mut duckdb = Command::new(python);
    duckdb.args(["-c", DUCKDB]).arg(file).arg(query);
    let times = paired_medians(RUNS, || {
        let theirs = Output::of(&mut duckdb).exits(0).stdout;
        (ours(), theirs.trim().parse().unwrap())
    });
    report(work, times, ms, "DuckDB", 5.0);
}

fn against_sqlite(live: &Live) {
    let add_column = |plain: &Connection| {
        let sql =
            format!("ALTER TABLE orders ADD computed; UPDATE orders SET computed = {EXPRESSION}");
        timed(|| plain.execute_batch(&sql).unwrap())
    };
    let times = paired_medians(RUNS, || {
        at_rest(live.press("+").shows("Expression"));
        let ours = timed(|| {
            live.paste(EXPRESSION)
                .shows(&format!("computed = {EXPRESSION}"))
        });
        at_rest(live.press("esc").shows("column 2/4"));
        (ours, add_column(&plain_table(ROWS)))
    });
    report(
        "A computed column of 1,000,000 rows",
        times,
        ms,
        "SQLite",
        2.0,
    );
}

/// What a loaded file adds to the memory of this process, before ten steps and after them.
pub fn memory_of_steps(file: &str) -> Vec<Cost> {
    let home = Home::new();
    let live = Live::open(home.path(), "demo", None);
    let empty = child::memory("self", "VmRSS");
    let cost = || {
        at_rest(&live);
        Cost {
            seconds: 0.0,
            bytes: child::memory("self", "VmRSS") - empty,
        }
    };
    load(&live, file);
    let before = cost();
    let steps = [
        ("f", "th", "region has"),
        ("s", "", "sorted by region"),
        ("r ctrl+u", "area", "renamed area"),
        (">", "", "as column 3"),
        ("l $ right right right enter", "", "amount as $"),
        ("f", "> 100", "amount > 100"),
        ("+", EXPRESSION, "computed = "),
        ("h h h ctrl+p", "dates by week", "[month]"),
        ("enter h h x", "", "id hidden"),
        ("T", "", "totals"),
    ];
    for (keys, text, outcome) in steps {
        live.press(keys);
        if !text.is_empty() {
            live.enter(text);
        }
        at_rest(live.shows(outcome));
    }
    vec![before, cost()]
}
