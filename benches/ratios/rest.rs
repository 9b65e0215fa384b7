//! The real binary in a pseudo-terminal, with nothing to do.

use std::thread::sleep;
use std::time::Duration;

use crate::agent::{Agent, END};
use crate::child::memory;
use crate::measure::{mb, report};
use crate::pty::Session;
use crate::support::Home;

/// Long enough for idle threads to have ended.
const SETTLE: Duration = Duration::from_secs(12);
const WATCH: Duration = Duration::from_secs(10);

/// How often any thread of a process has been scheduled.
fn switches(process: &str) -> u64 {
    let mut total = 0;
    for thread in std::fs::read_dir(format!("/proc/{process}/task")).unwrap() {
        let status = std::fs::read_to_string(thread.unwrap().path().join("status")).unwrap();
        for line in status.lines() {
            if let Some((_, count)) = line.split_once("ctxt_switches:") {
                total += count.trim().parse::<u64>().unwrap();
            }
        }
    }
    total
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
        let work = format!("At rest after {whose} answer");
        let wakes = switches(&process) - before;
        report(
            &work,
            (memory(&process, "VmRSS"), f64::from(20 << 20)),
            mb,
            "allowed",
            1.0,
        );
        let private = mb(memory(&process, "RssAnon"));
        println!("| {work}, without mapped files | {private} | | | |");
        println!(
            "| {work}, for {} s | {wakes} wake-ups | | | none |",
            WATCH.as_secs()
        );
    }
}
