//! `fetch` and `bigquery`, against a scripted BigQuery.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use serde_json::{Value, json};

use crate::support::events::with;
use crate::support::warehouse::{
    self, ROWS, SQL, is_page, is_second_page, is_start, starts, usual_body,
};
use crate::support::{Home, Output, RESOURCE, Reply, Request, Server, assert_mentions};

/// A context with one cut answer.
struct Asked {
    home: Home,
    server: Server,
    id: String,
}

impl Asked {
    fn new(intercept: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static) -> Self {
        let home = Home::new();
        let server = warehouse::server(&home, intercept);
        let id = home.begin(&server.address(), "Orders?");
        Self { home, server, id }
    }

    /// The calls that `is_chosen` picks get `replies` in order, and then the usual ones.
    fn at_first(is_chosen: fn(&Request) -> bool, replies: Vec<Reply>) -> Self {
        let calls = AtomicUsize::new(0);
        Self::new(move |request| {
            let call = is_chosen(request).then(|| calls.fetch_add(1, SeqCst))?;
            replies.get(call).cloned()
        })
    }

    fn run(&self, command: &str, arguments: &[&str]) -> Output {
        let start = [command, "--context", &self.id, "--format", "json"];
        self.home.run(&[&start, arguments].concat())
    }

    fn calls(&self) -> Vec<Request> {
        let mut requests = self.server.requests();
        requests.retain(|request| request.path().starts_with("/bigquery/"));
        requests
    }

    /// Runs a command until `is_awaited` picks one of its calls, and then presses Ctrl+C.
    #[cfg(unix)]
    fn interrupt(&self, command: &[&str], is_awaited: fn(&Request) -> bool) -> Output {
        let flags = ["--context", &self.id, "--format", "json"];
        let child = self.home.spawn(&[command, &flags].concat());
        crate::support::wait_until("the call", || self.calls().iter().any(is_awaited));
        let process = rustix::process::Pid::from_child(&child);
        rustix::process::kill_process(process, rustix::process::Signal::INT).unwrap();
        crate::finish(child)
    }
}

fn rows(turn: &Value) -> usize {
    turn["results"][0]["rows"].as_array().unwrap().len()
}

fn error(turn: &Value) -> &str {
    turn["error"].as_str().unwrap()
}

#[test]
fn fetch_saves_all_rows_and_starts_no_job() {
    let asked = Asked::new(|_| None);
    let turn = asked.run("fetch", &[]).exits(0).json();
    let result = &turn["results"][0];
    assert_eq!(rows(&turn), ROWS);
    assert_eq!(result["rows"][24], json!([24, "West"]));
    assert_eq!(result["name"], "orders");
    assert_eq!(result["sql"], SQL);
    assert_eq!(result["possibly_cut"], false);
    for call in asked.calls() {
        assert_eq!(call.method, "GET");
        assert_eq!(call.parameter("location").as_deref(), Some("EU"));
    }

    let copy = asked.home.import(&asked.home.export(&asked.id));
    assert_eq!(
        asked.home.show(&copy)["turns"][1]["results"],
        turn["results"]
    );
    let counted = asked.run("sql", &["SELECT COUNT(*) FROM orders"]).exits(0);
    assert_eq!(counted.json()["results"][0]["rows"], json!([[ROWS]]));
}

#[test]
fn a_result_is_fetched_by_its_name_or_its_number() {
    let asked = Asked::new(|_| None);
    for wanted in ["orders", "1"] {
        let fetched = asked.run("fetch", &["--turn", "1", "--result", wanted]);
        assert_eq!(rows(&fetched.exits(0).json()), ROWS);
    }
    let missed = asked.run("fetch", &["--turn", "1", "--result", "2"]);
    assert_mentions(error(&missed.exits(2).json()), &["names no BigQuery job"]);
}

#[test]
fn fetched_cells_have_their_exact_types() {
    let fields = json!([
        { "name": "big", "type": "INTEGER" },
        { "name": "price", "type": "BIGNUMERIC" },
        { "name": "account", "type": "STRING" },
        { "name": "paid", "type": "BOOLEAN" },
        { "name": "at", "type": "TIMESTAMP" },
        { "name": "tags", "type": "STRING", "mode": "REPEATED" },
        { "name": "note", "type": "STRING" },
    ]);
    let cells = json!([
        "9007199254740993",
        "12345678901234567890.123456789",
        "10001",
        "TRUE",
        "1767225600000001",
        [{ "v": "a" }],
        "two\nlines",
    ]);
    let cells = Value::from_iter(
        cells
            .as_array()
            .unwrap()
            .iter()
            .map(|cell| json!({ "v": cell })),
    );
    let page =
        json!({ "schema": { "fields": fields }, "totalRows": "1", "rows": [{ "f": cells }] });
    let asked =
        Asked::new(move |_| Some(Reply::new(200, "application/json").bytes(format!("{page:#}"))));
    asked.run("fetch", &["--turn", "1"]).exits(0);

    let result = asked.home.show(&asked.id)["turns"][1]["results"][0].take();
    assert_eq!(
        result["rows"][0].to_string(),
        r#"[9007199254740993,12345678901234567890.123456789,"10001",true,"2026-01-01T00:00:00.000001Z",["a"],"two\nlines"]"#
    );
    let types = json!([
        "number", "number", "text", "boolean", "date", "json", "text"
    ]);
    assert_eq!(result["types"], types);
}

#[test]
fn what_passes_is_waited_out() {
    let empty = json!({ "jobComplete": true, "pageToken": "010" });
    let replies = vec![
        Reply::error(429, "Slow down").header("Retry-After", "0"),
        Reply::new(200, "application/json")
            .bytes(r#"{"rows": ["#)
            .cut(),
        Reply::json(json!({ "jobComplete": false })),
        Reply::json(empty),
    ];
    let turn = Asked::at_first(is_second_page, replies)
        .run("fetch", &[])
        .exits(0)
        .json();
    assert_eq!(rows(&turn), ROWS);
}

#[test]
fn a_fetch_that_fails_keeps_its_rows_and_marks_them_as_cut() {
    let looping = json!({ "rows": [], "pageToken": "10" });
    for (reply, words) in [
        (Reply::error(403, "Access Denied"), "Access Denied"),
        (
            Reply::error(429, "Slow down").header("Retry-After", "0"),
            "busy",
        ),
        (
            Reply::new(200, "text/html").bytes("<html>"),
            "cannot be used",
        ),
        (Reply::json(json!({})), "end too early"),
        (Reply::json(looping), "do not end"),
    ] {
        let asked = Asked::new(move |request| is_second_page(request).then(|| reply.clone()));
        let turn = asked.run("fetch", &[]).exits(1).json();
        assert_mentions(error(&turn), &[words]);
        assert_eq!(rows(&turn), 10);
        assert_eq!(turn["results"][0]["possibly_cut"], true);
        assert_eq!(turn["results"][0]["total_rows"], ROWS);
    }
}

#[test]
fn expired_rows_are_not_queried_again() {
    let asked = Asked::new(|_| Some(Reply::error(404, "Not found: Table")));
    let turn = asked.run("fetch", &[]).exits(1).json();
    assert_mentions(error(&turn), &["expired", "askgrid bigquery"]);
    assert_eq!(turn["results"][0]["sql"], SQL);
    assert_eq!(asked.calls().len(), 1);
    asked.run("fetch", &["--turn", "9"]).exits(2);
}

#[cfg(unix)]
#[test]
fn a_stopped_fetch_keeps_its_rows() {
    let stalled = Reply::new(200, "application/json").stall();
    let asked = Asked::at_first(is_second_page, vec![stalled]);
    let turn = asked.interrupt(&["fetch"], is_second_page).exits(1).json();
    assert_eq!(turn["state"], "cancelled");
    assert_eq!(rows(&turn), 10);
    assert_eq!(turn["results"][0]["possibly_cut"], true);
}

#[test]
fn a_query_is_dry_run_and_then_runs_under_a_cap_as_the_users_own() {
    let asked = Asked::new(|_| None);
    let dry = asked.run("bigquery", &["--dry-run", "SELECT 1"]).exits(0);
    assert_eq!(
        dry.json(),
        json!({ "bytes": 1_500_000_000, "statement": "SELECT" })
    );
    assert_eq!(asked.home.show(&asked.id)["turns"][1], Value::Null);

    let turn = asked.run("bigquery", &["SELECT 1"]).exits(0).json();
    assert_eq!(rows(&turn), ROWS);
    assert_mentions(
        &turn["results"][0]["notes"].to_string(),
        &["your own query"],
    );
    let [start] = &starts(&asked.server)[..] else {
        panic!("not one job");
    };
    let query =
        json!({ "query": "SELECT 1", "useLegacySql": false, "maximumBytesBilled": "10000000000" });
    assert_eq!(start["configuration"]["query"], query);
    assert_eq!(start["jobReference"], turn["results"][0]["job"]);
    assert_eq!(start["jobReference"]["location"], "EU");
}

#[test]
fn only_a_select_under_the_cap_runs() {
    let asked = Asked::new(|_| None);
    for (arguments, words) in [
        (
            &["SELECT * FROM events"][..],
            "4 TB, which is over the cap of 10 GB",
        ),
        (&["--max-bytes", "1GB", "SELECT 1"], "over the cap of 1 GB"),
        (&["DELETE FROM orders"], "takes this for a DELETE"),
        (
            &["--", "--max-bytes 5TB\nSELECT * FROM events"],
            "Nothing was run",
        ),
    ] {
        assert_mentions(
            error(&asked.run("bigquery", arguments).exits(1).json()),
            &[words],
        );
    }
    asked
        .run("bigquery", &["--max-bytes", "0", "SELECT 1"])
        .exits(2);
    let unasked = asked.run("sql", &["/bigquery SELECT 1"]).exits(2).json();
    assert_mentions(error(&unasked), &["only after your yes"]);
    assert_eq!(starts(&asked.server).len(), 0);

    let settings = asked.home.read("config.toml") + "max_bytes = \"5TB\"\n";
    asked.home.write("config.toml", settings);
    asked.run("bigquery", &["SELECT * FROM events"]).exits(0);
}

#[test]
fn a_start_that_is_tried_again_has_the_same_id() {
    let replies = vec![Reply::hang_up(), Reply::error(409, "Already Exists")];
    let asked = Asked::at_first(is_start, replies);
    assert_eq!(
        rows(&asked.run("bigquery", &["SELECT 1"]).exits(0).json()),
        ROWS
    );
    let starts = starts(&asked.server);
    assert_eq!(starts.len(), 2);
    assert_eq!(starts[0], starts[1]);
}

#[test]
fn a_mistake_shows_at_its_line_and_column() {
    let asked = Asked::new(|_| Some(Reply::error(400, "Unrecognized name: regoin at [2:7]")));
    let turn = asked
        .run("bigquery", &["SELECT 1\nWHERE regoin = 1"])
        .exits(1)
        .json();
    let pointer = "line 2, column 7:\n  WHERE regoin = 1\n        ^";
    assert_mentions(error(&turn), &["regoin", pointer]);
}

#[cfg(unix)]
#[test]
fn stopping_a_query_cancels_its_job() {
    let asked = Asked::new(|request| {
        let running = with(usual_body(request), json!({ "jobComplete": false }));
        is_page(request).then(|| Reply::json(running))
    });
    let turn = asked
        .interrupt(&["bigquery", "SELECT 1"], is_page)
        .exits(1)
        .json();
    assert_mentions(error(&turn), &["The job is cancelled"]);
    let job = turn["results"][0]["job"]["jobId"].as_str().unwrap();
    let cancel = format!("/bigquery/v2/projects/p/jobs/{job}/cancel");
    assert!(asked.calls().iter().any(|call| call.path() == cancel));
}

#[test]
fn the_agents_token_goes_only_to_the_address_in_the_settings() {
    let home = Home::new();
    let agent = warehouse::server(&home, |_| None);
    let bigquery = warehouse::server(&home, |_| None);
    let run =
        |arguments: &[&str]| Output::of(home.command(arguments).env("ASKGRID_TOKEN", "sesame"));
    let target = ["--agent", RESOURCE, "--endpoint", &agent.origin()];
    let asked = run(&[&["ask", "--format", "json", "Orders?"], &target[..]].concat());
    let id = asked.exits(0).json()["context"]
        .as_str()
        .unwrap()
        .to_owned();

    run(&["fetch", "--context", &id]).exits(0);
    assert_eq!(
        bigquery.requests()[0].header("authorization"),
        Some("Bearer sesame")
    );

    home.write("config.toml", "");
    let refused = run(&["fetch", "--context", &id, "--turn", "1"]).exits(2);
    assert_mentions(&refused.stderr, &["bigquery_endpoint"]);
    assert!(!agent.requests().iter().any(is_page));
}

#[test]
fn the_card_shows_the_definition_and_none_of_it_is_saved() {
    let asked = Asked::new(|_| None);
    let card = asked.home.run(&["card", "--context", &asked.id]).exits(0);
    let wanted = [
        "Leave out test orders.",
        "Revenue: Before refunds.",
        "Verified query: Which orders?",
        "net_amount · NUMERIC · In euros",
    ];
    assert_mentions(&card.stdout, &wanted);
    assert!(!card.stdout.contains("looker-secret"));
    assert_eq!(asked.home.files_holding("looker-secret"), [""; 0]);
}
