//! Comparing two files, against DuckDB's join on a known key and against smaller files.

use std::fmt::Write;

use crate::agent::{self, Agent};
use crate::measure::{RUNS, ms, paired_medians, report, timed};
use crate::queries::duckdb_seconds;
use crate::support::Home;

const ROWS: usize = 400_000;
const WIDE_ROWS: usize = 2000;
/// It shares no factor with any number of rows here, so stepping by it visits every row once.
const STRIDE: usize = 7919;

pub fn compare(_: &Agent) {
    let home = Home::new();
    let ours = |name: &str| {
        let (old, new) = (format!("{name}-old.csv"), format!("{name}-new.csv"));
        timed(|| {
            home.run(&["compare", &old, &new, "--format", "json"])
                .exits(4)
        })
    };
    write_orders(&home, "large", ROWS);
    write_orders(&home, "small", ROWS / 10);
    let folder = home.path().display();
    let join = format!(
        "SELECT * FROM '{folder}/large-old.csv' AS a FULL JOIN '{folder}/large-new.csv' AS b USING (id)
         WHERE (a.region, a.day, a.amount) IS DISTINCT FROM (b.region, b.day, b.amount)"
    );
    if duckdb_seconds(&join).is_some() {
        let times = paired_medians(RUNS, || (ours("large"), duckdb_seconds(&join).unwrap()));
        report(
            "`compare` of 400,000 shuffled rows",
            times,
            ms,
            "DuckDB",
            2.0,
        );
    }
    let times = paired_medians(RUNS, || (ours("large"), ours("small")));
    report(
        "The same, against a tenth of the rows",
        times,
        ms,
        "for 40,000",
        12.0,
    );

    write_wide(&home, "wide", 500);
    write_wide(&home, "narrow", 50);
    let times = paired_medians(RUNS, || (ours("wide"), ours("narrow")));
    report(
        "`compare` of 500 renamed columns",
        times,
        ms,
        "for 50",
        15.0,
    );
}

/// The new file has its rows in another order, and one in a hundred is changed.
fn write_orders(home: &Home, name: &str, rows: usize) {
    for (side, stride) in [("old", 1), ("new", STRIDE)] {
        let mut csv = String::from("region,day,id,amount\n");
        for row in (0..rows).map(|position| position * stride % rows) {
            let region = ["North", "South", "East", "West"][row % 4];
            let amount = agent::amount(row + usize::from(side == "new" && row % 100 == 0));
            writeln!(csv, "{region},2026-02-{:02},{row},{amount}", row % 28 + 1).unwrap();
        }
        home.write(&format!("{name}-{side}.csv"), csv);
    }
}

/// Every column is renamed and has a changed cell, so that none is paired by its name or its sum.
fn write_wide(home: &Home, name: &str, columns: usize) {
    for side in ["old", "new"] {
        let names = (0..columns).map(|column| format!("{side}{column}"));
        let mut csv = format!("label,{}\n", Vec::from_iter(names).join(","));
        for row in 0..WIDE_ROWS {
            write!(csv, "item {row}").unwrap();
            for column in 0..columns {
                let change = usize::from(side == "new" && row == column);
                write!(csv, ",{}", column * 10_000 + row * 2 + change).unwrap();
            }
            csv.push('\n');
        }
        home.write(&format!("{name}-{side}.csv"), csv);
    }
}
