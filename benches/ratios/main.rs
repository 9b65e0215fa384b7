//! Ratios within one run, through the real loop with its network, store and drawing. See `docs/performance.md`.
//!
//! `cargo bench -- WORD` runs only the sections whose name has that word.

mod agent;
mod child;
#[path = "../../tests/screen/live.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod live;
#[cfg(target_os = "linux")]
#[path = "../../tests/screen/pty.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod pty;
#[cfg(target_os = "linux")]
mod rest;
#[path = "../../tests/screen/spelling.rs"]
mod spelling;
mod stores;
#[path = "../../tests/support/mod.rs"]
mod support;

use std::process::{Command, Stdio};
use std::time::Instant;

use agent::Agent;
use child::Cost;
use live::Live;
use support::Home;

const RUNS: usize = 5;
const FRAME: f64 = 1.0 / 60.0;

fn main() {
    let arguments: Vec<_> = std::env::args()
        .skip(1)
        .filter(|argument| argument != "--bench")
        .collect();
    if let [first, job, address, question] = &arguments[..]
        && first == child::FLAG
    {
        return child::serve(job, address, question);
    }
    let sections = [
        ("chunks", chunks as fn(&Agent)),
        ("rows", rows),
        ("keys", keys),
        ("stores", stores::compare),
        ("turns", turns),
        #[cfg(target_os = "linux")]
        ("rest", rest::watch),
    ];
    let agent = Agent::start();
    println!("| Work | Ours | Against | Ratio | Target |\n|---|---|---|---|---|");
    for (name, section) in sections {
        if arguments.first().is_none_or(|wanted| name.contains(wanted)) {
            section(&agent);
        }
    }
}

fn report(
    work: &str,
    (ours, theirs): (f64, f64),
    unit: fn(f64) -> String,
    against: &str,
    most: f64,
) {
    let (ratio, verdict) = (
        ours / theirs,
        if ours / theirs <= most {
            ""
        } else {
            ", **missed**"
        },
    );
    println!(
        "| {work} | {} | {} {against} | {ratio:.2} | ≤ {most}{verdict} |",
        unit(ours),
        unit(theirs)
    );
}

fn ms(seconds: f64) -> String {
    format!(
        "{:.*} ms",
        if seconds < 0.02 { 1 } else { 0 },
        seconds * 1000.0
    )
}

fn mb(bytes: f64) -> String {
    format!("{:.1} MB", bytes / f64::from(1 << 20))
}

fn quantile(share: f64, samples: impl IntoIterator<Item = f64>) -> f64 {
    let mut samples = Vec::from_iter(samples);
    samples.sort_by(f64::total_cmp);
    samples[((samples.len() - 1) as f64 * share).round() as usize]
}

fn timed<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let _outcome = work();
    start.elapsed().as_secs_f64()
}

/// The median costs of some jobs, which take turns so that they meet the same machine.
fn medians<const N: usize>(agent: &Agent, jobs: [(&str, &str); N]) -> [Cost; N] {
    jobs.iter()
        .for_each(|(_, question)| _ = agent.prepare(question));
    let runs = [(); RUNS].map(|()| jobs.map(|(job, question)| child::run(job, agent, question)[0]));
    std::array::from_fn(|job| Cost {
        seconds: quantile(0.5, runs.iter().map(|run| run[job].seconds)),
        bytes: quantile(0.5, runs.iter().map(|run| run[job].bytes)),
    })
}

fn report_growth(what: &str, large: Cost, small: Cost) {
    report(
        &format!("Ten times the {what}: time"),
        (large.seconds, small.seconds),
        ms,
        "a tenth",
        12.0,
    );
    report(
        &format!("Ten times the {what}: memory"),
        (large.bytes, small.bytes),
        mb,
        "a tenth",
        12.0,
    );
}

fn chunks(agent: &Agent) {
    for (shape, framing) in itertools::iproduct!(["lines", "paragraph"], ["array", "sse"]) {
        let question = format!("{shape} 50000 {framing}");
        let [ours, floor] = medians(agent, [("show", &question), ("floor", &question)]);
        report(
            &format!("50,000 chunks, {shape}, {framing}"),
            (ours.seconds, floor.seconds),
            ms,
            "floor",
            3.0,
        );
    }
    let [large, small] = medians(
        agent,
        [
            ("show", "paragraph 500000 sse"),
            ("show", "paragraph 50000 sse"),
        ],
    );
    report_growth("chunks", large, small);
}

const MILLION: &str = "rows 1000000 array";

fn rows(agent: &Agent) {
    let [ours, floor, small] = medians(
        agent,
        [
            ("show", MILLION),
            ("floor", MILLION),
            ("show", "rows 100000 array"),
        ],
    );
    report(
        "1,000,000 rows, to the first screen",
        (ours.seconds, floor.seconds),
        ms,
        "floor",
        5.0,
    );
    report(
        "1,000,000 rows, peak memory",
        (ours.bytes, agent.prepare(MILLION) as f64),
        mb,
        "body",
        5.0,
    );
    report_growth("rows", ours, small);

    let home = Home::new();
    let column = home.write(
        "column",
        (0..1_000_000)
            .map(|row| agent::amount(row) + "\n")
            .collect::<String>(),
    );
    let live = open_million(&home, agent);
    let runs = [(); RUNS].map(|()| {
        let ours = timed(|| live.press("s").shows(" 0.00"));
        live.press("X l l l")
            .until("its first order", |seen| !seen.screen.contains(" 0.00"))
            .shows("sum ");
        let mut sort = Command::new("sort");
        sort.env("LC_ALL", "C")
            .arg("-n")
            .arg(&column)
            .stdout(Stdio::null());
        (ours, timed(|| assert!(sort.status().unwrap().success())))
    });
    let times = (
        quantile(0.5, runs.map(|run| run.0)),
        quantile(0.5, runs.map(|run| run.1)),
    );
    report("Sorting them by a number", times, ms, "`sort -n`", 1.0);
}

/// With the cursor on the amounts.
fn open_million(home: &Home, agent: &Agent) -> Live {
    let live = Live::open(home.path(), &agent.address, None);
    live.enter(MILLION)
        .shows("✓ completed")
        .press("tab l l l")
        .shows("sum ");
    live
}

fn keys(agent: &Agent) {
    const PRESSES: usize = 1000;
    let slowest =
        |press: &dyn Fn(usize)| quantile(0.99, (0..PRESSES).map(|count| timed(|| press(count))));
    let typing = |live: &Live| {
        slowest(&|count| {
            _ = if count % 2 == 0 {
                live.press("§").shows("› §")
            } else {
                live.press("backspace").shows("› Ask")
            }
        })
    };
    let home = Home::new();
    let calm = typing(
        Live::open(home.path(), &agent.address, None)
            .enter("lines 3 sse")
            .shows("✓ completed"),
    );
    let compare = |what: &str, busy: f64| match busy <= 2.0 * calm {
        true => report(
            &format!("Key to frame, p99, {what}"),
            (busy, calm),
            ms,
            "one short turn",
            2.0,
        ),
        false => report(
            &format!("Key to frame, p99, {what}"),
            (busy, FRAME),
            ms,
            "one frame",
            1.0,
        ),
    };

    let live = open_million(&home, agent);
    let place = |count: usize| {
        format!(
            "row {}/",
            askgrid::text::group_digits(&(count + 2).to_string())
        )
    };
    compare(
        "in 1,000,000 rows",
        slowest(&|count| _ = live.press("j").shows(&place(count))),
    );
    drop(live);

    let (long, id) = stores::fill(agent, 1, 5000);
    let live = Live::open(long.path(), "demo", Some(&id));
    live.shows("Question 4999").press("shift+tab");
    compare(
        "going back through 5,000 turns",
        slowest(&|count| {
            _ = live.press("[").shows(&format!(
                "Question {} ",
                4997_usize.saturating_sub(count) + 1
            ))
        }),
    );
    drop(live);

    let live = Live::open(home.path(), &agent.address, None);
    (0..20).for_each(|_| {
        _ = live
            .press("ctrl+n")
            .shows("New context")
            .enter("endless")
            .shows("word")
    });
    compare("with 20 streams running", typing(&live));
}

fn turns(agent: &Agent) {
    let [tenth, half, all] = child::run("turns", agent, "rows 20 array")[..] else {
        panic!("three costs were due")
    };
    report_growth("turns", all, tenth);
    report(
        "Memory after 10,000 turns in one run",
        (all.bytes, half.bytes),
        mb,
        "after 5,000",
        1.1,
    );
}
