//! Loading a file and querying it, against DuckDB and against a plain table of SQLite's.

use std::path::Path;
use std::process::Command;

use rusqlite::Connection;

use crate::agent::{self, Agent};
use crate::live::Live;
use crate::measure::{RUNS, ms, paired_medians, report, timed};
use crate::support::{Home, Output};

const ROWS: usize = 600_000;
const QUERY: &str =
    "SELECT region, count(*) AS n, sum(amount) AS total FROM orders GROUP BY region";

/// Prints the seconds that DuckDB takes once Python has started.
const DUCKDB: &str = "
import sys, time, duckdb
start = time.perf_counter()
duckdb.connect().sql(sys.argv[1]).fetchall()
print(time.perf_counter() - start)";

fn region(row: usize) -> &'static str {
    ["North", "South", "East", "West"][row % 4]
}

pub fn day(row: usize) -> String {
    format!("2026-02-{:02}", row % 28 + 1)
}

pub fn orders_csv(rows: usize) -> String {
    let mut csv = String::from("id,region,day,amount\n");
    for row in 0..rows {
        csv += &format!(
            "{row},{},{},{}\n",
            region(row),
            day(row),
            agent::amount(row)
        );
    }
    csv
}

pub fn compare(agent: &Agent) {
    let home = Home::new();
    let file = home.write("orders.csv", orders_csv(ROWS));
    against_duckdb(&home, &file);

    let plain = plain_table(ROWS);
    let query_plain = || {
        let mut statement = plain.prepare(QUERY).unwrap();
        timed(|| statement.query_map([], |_| Ok(())).unwrap().count())
    };
    let loaded = home.run(&[
        "sql",
        "--load",
        "orders.csv",
        "--format",
        "json",
        "SELECT 1",
    ]);
    let context = loaded.exits(0).json()["context"].take();
    let arguments = ["sql", "--context", context.as_str().unwrap(), QUERY];
    let times = paired_medians(RUNS, || {
        (timed(|| home.run(&arguments).exits(0)), query_plain())
    });
    report(
        "A second query, from the command line",
        times,
        ms,
        "SQLite",
        2.5,
    );

    let live = Live::open(home.path(), &agent.address, None);
    live.enter(&format!("/load {}", file.display()));
    live.shows("600,000 rows")
        .until("rest", |seen| seen.is_at_rest);
    let mut number = 7_000_000;
    let times = paired_medians(RUNS, || {
        // The header of a result tells it from the one before, and from its query.
        number += 1;
        let query = QUERY.replace("AS n,", &format!("AS n{number},"));
        let header = format!("  n{number}  ");
        let ours = timed(|| live.enter(&format!("/sql {query}")).shows(&header));
        live.until("rest", |seen| seen.is_at_rest);
        (ours, query_plain())
    });
    report("A second query, on the screen", times, ms, "SQLite", 1.5);
}

/// How long DuckDB takes for a query, if there is a Python that has it.
pub fn duckdb_seconds(query: &str) -> Option<f64> {
    let Some(python) = std::env::var_os("ASKGRID_BENCH_PYTHON") else {
        eprintln!("Set ASKGRID_BENCH_PYTHON to a Python that has DuckDB to compare with it.");
        return None;
    };
    let printed = Output::of(Command::new(python).args(["-c", DUCKDB, query]));
    printed.exits(0).stdout.trim().parse().ok()
}

fn against_duckdb(home: &Home, file: &Path) {
    let query = QUERY.replace("orders", &format!("'{}'", file.display()));
    if duckdb_seconds(&query).is_none() {
        return;
    }
    let times = paired_medians(RUNS, || {
        let ours = timed(|| home.run(&["sql", "--load", "orders.csv", QUERY]).exits(0));
        (ours, duckdb_seconds(&query).unwrap())
    });
    report(
        "`sql --load` of 600,000 rows, grouped",
        times,
        ms,
        "DuckDB",
        5.0,
    );
}

pub fn plain_table(rows: usize) -> Connection {
    let database = Connection::open_in_memory().unwrap();
    database
        .execute_batch("BEGIN; CREATE TABLE orders (id, region, day, amount)")
        .unwrap();
    for row in 0..rows {
        let amount: f64 = agent::amount(row).parse().unwrap();
        let values = (row as i64, region(row), day(row), amount);
        database
            .execute("INSERT INTO orders VALUES (?, ?, ?, ?)", values)
            .unwrap();
    }
    database.execute_batch("COMMIT").unwrap();
    database
}
