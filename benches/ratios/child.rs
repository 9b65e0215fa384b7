//! Jobs that run in a process of their own, so that each has its own peak of memory.

use std::process::Command;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::agent::{Agent, END};
use crate::live::{Live, Seen};
use crate::measure::timed;
use crate::shaping;
use crate::support::{Home, Output};

pub const FLAG: &str = "--child";

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Cost {
    pub seconds: f64,
    pub bytes: f64,
}

pub fn run(job: &str, agent: &Agent, question: &str) -> Vec<Cost> {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([FLAG, job, &agent.address, question]);
    serde_json::from_str(&Output::of(&mut command).exits(0).stdout).unwrap()
}

pub fn serve(job: &str, address: &str, question: &str) {
    let costs = match job {
        "floor" => vec![floor(address, question)],
        "show" => vec![show(address, question)],
        "steps" => shaping::memory_of_steps(question),
        _ => turns(address, question),
    };
    println!("{}", json!(costs));
}

/// A figure in bytes from a process's status. Only Linux has one; elsewhere it is zero.
pub fn memory(process: &str, figure: &str) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let line = status.lines().find(|line| line.starts_with(figure));
    let kilobytes = line.and_then(|line| line.split_whitespace().nth(1)?.parse().ok());
    kilobytes.unwrap_or(0.0) * 1024.0
}

/// Downloads the body, and parses it once.
fn floor(address: &str, question: &str) -> Cost {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    let request = reqwest::Client::builder()
        .no_proxy()
        .build()
        .unwrap()
        .post(address);
    let request = request.json(&json!({ "message": { "content": [{ "text": question }] } }));
    let seconds = timed(|| {
        let body = runtime
            .block_on(async { request.send().await?.bytes().await })
            .unwrap();
        let text = str::from_utf8(&body).unwrap();
        let parse = |json| serde_json::from_str::<Value>(json).unwrap();
        if question.ends_with("array") {
            parse(text)
        } else {
            let events = text.lines().filter_map(|line| line.strip_prefix("data: "));
            events.map(parse).collect()
        }
    });
    Cost {
        seconds,
        bytes: memory("self", "VmHWM"),
    }
}

/// From Enter to the answer's last words on screen. The memory is the peak once all of it is saved
/// too.
fn show(address: &str, question: &str) -> Cost {
    let home = Home::new();
    let live = Live::open(home.path(), address, None);
    live.shows("Sales analyst");
    let seconds = timed(|| live.enter(question).shows(END));
    live.shows("✓ completed")
        .until("rest", |seen| seen.is_at_rest);
    drop(live);
    Cost {
        seconds,
        bytes: memory("self", "VmHWM"),
    }
}

/// The costs of 1,000 turns, and of 5,000 and 10,000 in one context. That takes so long that the
/// machine's pace drifts, so the first is the mean of ten new stores that take turns with the long
/// context.
fn turns(address: &str, question: &str) -> Vec<Cost> {
    let ask = |live: &Live, number: usize| {
        let asked = format!("{question} #{number}#");
        let is_answered =
            |seen: &Seen| seen.screen.contains(&asked) && seen.screen.contains("✓ completed");
        timed(|| live.enter(&asked).until(&asked, is_answered))
    };
    let home = Home::new();
    let long = Live::open(home.path(), address, None);
    let mut costs = Vec::new();
    let mut long_seconds = 0.0;
    let mut short_seconds = 0.0;
    for thousands in 0..10 {
        let home = Home::new();
        let short = Live::open(home.path(), address, None);
        for number in 0..1000 {
            long_seconds += ask(&long, thousands * 1000 + number);
            short_seconds += ask(&short, number);
        }
        costs.push(Cost {
            seconds: long_seconds,
            bytes: memory("self", "VmRSS"),
        });
    }
    vec![
        Cost {
            seconds: short_seconds / 10.0,
            ..costs[0]
        },
        costs[4],
        costs[9],
    ]
}
