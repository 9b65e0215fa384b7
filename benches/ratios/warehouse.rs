//! Fetching rows from BigQuery, and tracing figures beside them.

use std::process::{Command, Stdio};
use std::time::Duration;

use askgrid::a2a::Dialect;
use askgrid::artifact::Turn;
use askgrid::conversation::{Kind, Log, Question, Record, Thread};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::agent::{self, Agent};
use crate::child;
use crate::measure::{RUNS, mb, ms, paired_medians, report, timed};
use crate::support::events::{answer, completed, result};
use crate::support::{Home, Output, Reply, Server, warehouse};

const ROWS: usize = 1_000_000;
const PAGE_ROWS: usize = 50_000;

/// Prints the seconds that Google's client takes to go through the rows, once Python has started.
const GOOGLES_CLIENT: &str = "
import sys, time
from google.auth.credentials import AnonymousCredentials
from google.cloud import bigquery
client = bigquery.Client('p', AnonymousCredentials(), client_options={'api_endpoint': sys.argv[1]})
start = time.perf_counter()
rows = list(client.get_job('job_1', location='EU').result())
assert len(rows) == int(sys.argv[2]), len(rows)
print(time.perf_counter() - start)";

fn cells(row: usize) -> [String; 4] {
    [
        (row + 10_000).to_string(),
        ["North", "South", "East", "West"][row % 4].to_owned(),
        format!("2026-02-{:02}", row % 28 + 1),
        agent::amount(row).to_string(),
    ]
}

pub fn compare(_: &Agent) {
    fetching();
    tracing();
}

/// A page whose token is the number of the next.
fn page(number: usize) -> String {
    let fields = [
        ("order_id", "INTEGER"),
        ("region", "STRING"),
        ("day", "DATE"),
        ("amount", "NUMERIC"),
    ];
    let fields = fields.map(|(name, kind)| json!({ "name": name, "type": kind }));
    let rows = number * PAGE_ROWS..(number + 1) * PAGE_ROWS;
    let mut page = json!({
        "jobReference": job()["jobReference"],
        "jobComplete": true,
        "schema": { "fields": fields },
        "totalRows": ROWS.to_string(),
    });
    if rows.end < ROWS {
        page["pageToken"] = (number + 1).to_string().into();
    }
    let rows = rows.map(|row| json!({ "f": cells(row).map(|cell| json!({ "v": cell })) }));
    page["rows"] = rows.collect();
    page.to_string()
}

fn job() -> Value {
    json!({
        "jobReference": { "projectId": "p", "jobId": "job_1", "location": "EU" },
        "configuration": { "query": { "query": warehouse::SQL } },
        "status": { "state": "DONE" },
    })
}

fn fetching() {
    let pages = (0..ROWS / PAGE_ROWS).map(page).collect_vec();
    let home = Home::new();
    let server = warehouse::server(&home, move |request| {
        if !warehouse::is_page(request) {
            return Some(Reply::json(job()));
        }
        let number = request
            .parameter("pageToken")
            .map_or(0, |token| token.parse().unwrap());
        Some(Reply::new(200, "application/json").bytes(&pages[number]))
    });
    let asked = home.run(&[
        "ask",
        "--agent",
        &server.address(),
        "--format",
        "json",
        "Orders?",
    ]);
    let context = asked.exits(0).json()["context"].take();
    let context = context.as_str().unwrap();

    let mut peak = 0.0;
    let mut fetch = || timed(|| peak = fetch_all(&home, context));
    let times = paired_medians(RUNS, || (fetch(), timed(|| download_and_parse(&server))));
    report(
        "`fetch` of 1,000,000 rows, saved and printed as CSV",
        times,
        ms,
        "floor",
        2.0,
    );
    match std::env::var_os("ASKGRID_BENCH_PYTHON") {
        Some(python) => {
            let mut client = Command::new(python);
            client.args(["-c", GOOGLES_CLIENT, &server.origin(), &ROWS.to_string()]);
            let theirs = Output::of(&mut client).exits(0).stdout;
            let times = (times.0, theirs.trim().parse().unwrap());
            report("The same", times, ms, "Google's Python client", 1.0);
        }
        None => eprintln!("Set ASKGRID_BENCH_PYTHON to a Python that has google-cloud-bigquery."),
    }
    let csv_bytes: usize = (0..ROWS).map(|row| cells(row).join(",").len() + 1).sum();
    report(
        "Its peak memory",
        (peak, csv_bytes as f64),
        mb,
        "as CSV",
        6.0,
    );
}

/// Returns the peak of the command's memory.
fn fetch_all(home: &Home, context: &str) -> f64 {
    let mut command = home.command(&[
        "fetch",
        "--context",
        context,
        "--turn",
        "1",
        "--format",
        "csv",
    ]);
    let mut process = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut peak: f64 = 0.0;
    while process.try_wait().unwrap().is_none() {
        peak = peak.max(child::memory(&process.id().to_string(), "VmHWM"));
        std::thread::sleep(Duration::from_millis(5));
    }
    assert!(process.wait().unwrap().success());
    peak
}

fn download_and_parse(server: &Server) {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    for number in 0..ROWS / PAGE_ROWS {
        let url = format!("{}/queries/job_1?pageToken={number}", server.origin());
        let body = runtime.block_on(async { http.get(url).send().await?.bytes().await });
        serde_json::from_slice::<Value>(&body.unwrap()).unwrap();
    }
}

fn tracing() {
    let rows = (0..ROWS).map(|row| format!("|{}|", cells(row).join("|")));
    let table = format!(
        "|order_id|region|day|amount|\n|-|-|-|-|\n{}\n",
        rows.format("\n")
    );
    let prose = format!(
        "There are 1,000,000 orders, and West has 250,000 orders. Order 10042 came to {}.\n\n\
         North has 25.0% of the amount. On February 3 the average was 123.45, and the total \
         is about $1.2M.",
        agent::amount(42)
    );
    let events = [result("orders", &table), answer(&prose), completed()];
    let log = Log {
        question: Question::new(Kind::Ask, "Orders?", Thread::default()),
        records: Vec::from(events.map(|event| Record::Event {
            dialect: Dialect::Google,
            text: event.to_string().into(),
        })),
        elapsed_ms: 0,
        is_live: false,
    };
    let turn = Turn::from(log.clone());
    // Making a turn's JSON traces its figures. Its rows cost nothing until it is written.
    let times = paired_medians(RUNS, || {
        let tracing = timed(|| askgrid::export::turn::json("", &turn));
        (tracing, timed(|| Turn::from(log.clone())))
    });
    report(
        "Tracing six figures beside 1,000,000 rows",
        times,
        ms,
        "reading them",
        1.0,
    );
}
