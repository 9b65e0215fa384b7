//! The real binary in a pseudo-terminal, with nothing to do.

use std::thread::sleep;
use std::time::Duration;

use crate::agent::{Agent, END};
use crate::child::memory;
use crate::pty::Session;
use crate::support::Home;
use crate::{mb, report};

/// Long enough for idle threads to have ended.
const SETTLE: Duration = Duration::from_secs(12);
const WATCH: Duration = Duration::from_secs(10);

/// How often any thread of a process has been scheduled.
fn switches(process: &str) -> u64 {
    let threads = std::fs::read_dir(format!("/proc/{process}/task")).unwrap();
    let statuses = threads
        .map(|thread| std::fs::read_to_string(thread.unwrap().path().join("status")).unwrap());
    let count = |line: &str| {
        line.split_once("ctxt_switches:")?
            .1
            .trim()
            .parse::<u64>()
            .ok()
    };
    statuses
        .map(|status| status.lines().filter_map(count).sum::<u64>())
        .sum()
}

pub fn watch(agent: &Agent) {
    let cases = [
        ("an agent's", &*agent.address, "rows 20 array\r", END),
        ("the demo's", "demo", "flights by origin\r", "EWR"),
    ];
    for (whose, address, question, answer) in cases {
        let home = Home::new();
        let mut session = Session::askgrid(&home, &["--agent", address]);
        let process = session
            .shows("asks the first")
            .write(question)
            .shows(answer)
            .process()
            .to_string();
        sleep(SETTLE);
        let before = switches(&process);
        sleep(WATCH);
        let (work, wakes) = (
            format!("At rest after {whose} answer"),
            switches(&process) - before,
        );
        report(
            &work,
            (memory(&process, "VmRSS"), f64::from(20 << 20)),
            mb,
            "allowed",
            1.0,
        );
        println!(
            "| {work}, for {} s | {wakes} wake-ups | | | none |",
            WATCH.as_secs()
        );
    }
}
