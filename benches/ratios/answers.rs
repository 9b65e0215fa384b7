//! Receiving large answers and many of them, from Enter to the last words on screen.

use std::process::{Command, Stdio};

use crate::agent::{self, Agent};
use crate::child::{self, Cost};
use crate::live::Live;
use crate::measure::{RUNS, mb, median, ms, paired_medians, report, timed};
use crate::support::Home;

pub const MILLION: &str = "rows 1000000 array";

pub fn chunks(agent: &Agent) {
    for (shape, framing) in itertools::iproduct!(["lines", "paragraph"], ["array", "sse"]) {
        let question = format!("{shape} 50000 {framing}");
        let [ours, floor] = median_costs(agent, [("show", &question), ("floor", &question)]);
        let work = format!("50,000 chunks, {shape}, {framing}");
        report(&work, (ours.seconds, floor.seconds), ms, "floor", 3.0);
    }
    let jobs = [
        ("show", "paragraph 500000 sse"),
        ("show", "paragraph 50000 sse"),
    ];
    let [large, small] = median_costs(agent, jobs);
    report_growth("chunks", large, small);
}

pub fn tokens(agent: &Agent) {
    let works = [
        ("50,000 tokens as statuses", "tokens 50000 sse"),
        (
            "3,000 statuses of all the text so far",
            "cumulative 3000 sse",
        ),
    ];
    for (work, question) in works {
        let [ours, floor] = median_costs(agent, [("show", question), ("floor", question)]);
        report(work, (ours.seconds, floor.seconds), ms, "floor", 3.0);
    }
    let questions = ["cumulative 3000 sse", "cumulative 1000 sse"];
    let [large, small] = median_costs(agent, questions.map(|question| ("show", question)));
    let [large_body, small_body] = questions.map(|question| agent.prepare(question) as f64);
    let per_ten_mb = (
        large.seconds / large_body * 1e7,
        small.seconds / small_body * 1e7,
    );
    report(
        "Those, for each 10 MB",
        per_ten_mb,
        ms,
        "of 1,000 statuses",
        1.2,
    );
}

pub fn rows(agent: &Agent) {
    let jobs = [
        ("show", MILLION),
        ("floor", MILLION),
        ("show", "rows 100000 array"),
        ("show", "money 1000000 array"),
    ];
    let [ours, floor, small, money] = median_costs(agent, jobs);
    let seconds = (ours.seconds, floor.seconds);
    report(
        "1,000,000 rows, to the first screen",
        seconds,
        ms,
        "floor",
        1.5,
    );
    let bytes = (ours.bytes, agent.prepare(MILLION) as f64);
    report("1,000,000 rows, peak memory", bytes, mb, "body", 2.5);
    let floor_ratio = floor.bytes / bytes.1;
    println!(
        "| The floor's own peak memory | {} | | {floor_ratio:.2} | |",
        mb(floor.bytes)
    );
    let seconds = (money.seconds, ours.seconds);
    report(
        "1,000,000 rows of money and percentages",
        seconds,
        ms,
        "plain",
        1.5,
    );
    report_growth("rows", ours, small);
    sorting(agent);
}

fn sorting(agent: &Agent) {
    let home = Home::new();
    let amounts: String = (0..1_000_000)
        .map(|row| agent::amount(row) + "\n")
        .collect();
    let mut sort = Command::new("sort");
    sort.env("LC_ALL", "C")
        .arg("-n")
        .arg(home.write("column", amounts))
        .stdout(Stdio::null());

    let times = paired_medians(RUNS, || {
        // A screen keeps an order that it has worked out, so each run has its own.
        let live = open_million(&home, agent);
        let ours = timed(|| live.press("s").shows(" 0.00"));
        (ours, timed(|| assert!(sort.status().unwrap().success())))
    });
    report("Sorting them by a number", times, ms, "`sort -n`", 1.0);
}

pub fn turns(agent: &Agent) {
    let [tenth, half, all] = child::run("turns", agent, "rows 20 array")[..] else {
        panic!("three costs were due")
    };
    report_growth("turns", all, tenth);
    let bytes = (all.bytes, half.bytes);
    report(
        "Memory after 10,000 turns in one run",
        bytes,
        mb,
        "after 5,000",
        1.1,
    );
}

/// A screen that shows a million rows, with the cursor on the amounts.
pub fn open_million(home: &Home, agent: &Agent) -> Live {
    let live = Live::open(home.path(), &agent.address, None);
    live.enter(MILLION)
        .shows("✓ completed")
        .press("tab l l l")
        .shows("sum ");
    live
}

/// The median costs of some jobs, each a kind of child process and its question. The jobs take
/// turns, so that they meet the same machine.
pub fn median_costs<const N: usize>(agent: &Agent, jobs: [(&str, &str); N]) -> [Cost; N] {
    for (_, question) in jobs {
        agent.prepare(question);
    }
    let mut costs = [const { Vec::new() }; N];
    for _ in 0..RUNS {
        for ((job, question), costs) in jobs.iter().zip(&mut costs) {
            costs.push(child::run(job, agent, question)[0]);
        }
    }
    costs.map(|costs| Cost {
        seconds: median(costs.iter().map(|cost| cost.seconds)),
        bytes: median(costs.iter().map(|cost| cost.bytes)),
    })
}

fn report_growth(what: &str, large: Cost, small: Cost) {
    let work = format!("Ten times the {what}: time");
    report(&work, (large.seconds, small.seconds), ms, "a tenth", 12.0);
    let work = format!("Ten times the {what}: memory");
    report(&work, (large.bytes, small.bytes), mb, "a tenth", 12.0);
}
