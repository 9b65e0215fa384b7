//! The stand-in for Google's service, with its recordings. It is in `../shared`, without which
//! `.ci/run` skips these.

use serde_json::{Value, json};

use crate::chat::{Chat, home_with};
use crate::peer::{Peer, ask, in_repository, python, reply};
use crate::support::{Home, assert_mentions};

fn stand_in(flags: &[&str]) -> Peer {
    Peer::start(python("tools", in_repository("../shared/agents/google/agent.py")).args(flags))
}

#[track_caller]
fn only_result(turn: &Value) -> (&Value, usize) {
    let [result] = &turn["results"].as_array().unwrap()[..] else {
        panic!("{turn:#}")
    };
    (result, result["rows"].as_array().unwrap().len())
}

fn answers(home: &Home, flags: &[&str]) {
    let ask = |code, arguments: &[&str]| ask(home, code, &[flags, arguments].concat());
    let turn = ask(0, &["What is the revenue by region?"]);
    let (result, _) = only_result(&turn);
    assert_eq!(
        result["rows"],
        json!([["West", 1730], ["North", 1200], ["South", 950]])
    );
    assert_eq!(
        json!([result["name"], result["chart"]["mark"]]),
        json!(["revenue_by_region", "bar"])
    );
    assert_eq!(
        json!([result["job"]["location"], result["sources"]]),
        json!(["US", ["example-project.shop.orders"]])
    );
    assert_mentions(result["sql"].as_str().unwrap(), &["SELECT region"]);
    assert_mentions(
        turn["text"].as_str().unwrap(),
        &["Here is the revenue", "West leads"],
    );
    assert_eq!(
        turn["follow_ups"],
        json!(["How did West change by month?", "Which products lead?"])
    );

    assert_eq!(
        reply(home, &turn, "count")["text"],
        "Turn 2 in this context"
    );
    assert_eq!(ask(0, &["chunks 3"])["text"], "w0 w1 w2 ENDOFANSWER");
    assert_eq!(only_result(&ask(0, &["rows 5000"])).1, 5000);
    assert_eq!(
        ask(0, &["slow 1"])["text"],
        "A first part of the answer.\n\nENDOFANSWER"
    );
    home.write("a.txt", "abcd");
    assert_eq!(
        ask(0, &["--attach", "a.txt", "attach"])["text"],
        "a.txt text/plain 4 bytes"
    );
    for (question, state, prompt) in [
        ("ask", "input_required", "Which year?"),
        ("auth", "auth_required", "Sign in"),
    ] {
        let turn = ask(3, &[question]);
        assert_mentions(
            &json!([turn["state"], turn["text"]]).to_string(),
            &[state, prompt],
        );
        assert_eq!(reply(home, &turn, "2024")["text"], "Year: 2024");
    }
    let endings = [
        ("fail", "failed", "Access Denied"),
        ("reject", "rejected", "only questions about sales"),
        ("cancel", "cancelled", "The query was cancelled"),
        ("deny", "failed", "roles/geminidataanalytics.dataAgentUser"),
    ];
    for (question, state, reason) in endings {
        let turn = ask(1, &[question]);
        assert_eq!(turn["state"], state);
        assert_mentions(turn["error"].as_str().unwrap(), &[reason]);
    }
}

fn streams(flags: &[&str]) {
    let agent = stand_in(flags);
    let home = home_with(&agent.url, "");
    answers(&home, &[]);
    for (question, state) in [("cut", "interrupted"), ("error", "failed")] {
        let turn = ask(&home, 1, &[question]);
        assert_eq!(
            json!([turn["state"], turn["text"]]),
            json!([state, "A first part of the answer."])
        );
    }
    assert_mentions(&home.run(&["ask", "busy"]).exits(0).stderr, &["busy (429)"]);
    let stopped = Chat::with(&agent.url).interrupt("slow", "INT").exits(1);
    assert_mentions(&stopped.stdout, &["cancelled", "may still be running"]);

    let turn = ask(&home, 0, &["play verified-query"]);
    let (result, rows) = only_result(&turn);
    assert_eq!(
        (rows, &result["verified"], result["sql"].is_string()),
        (10, &json!(true), true)
    );
    let turn = ask(&home, 0, &["play sql-and-chart"]);
    let (result, rows) = only_result(&turn);
    assert_eq!(
        (rows, &result["verified"], result["chart"].is_object()),
        (14, &json!(false), true)
    );
    let text = home
        .run(&["contexts", "show", turn["context"].as_str().unwrap()])
        .exits(0)
        .stdout;
    assert_eq!(
        text.matches(
            result["sql"]
                .as_str()
                .unwrap()
                .trim()
                .lines()
                .last()
                .unwrap()
        )
        .count(),
        1,
        "{text}"
    );
}

#[test]
#[ignore = "needs Python and ../shared"]
fn every_question_behaves_as_a_json_array() {
    streams(&[]);
}

#[test]
#[ignore = "needs Python and ../shared"]
fn every_question_behaves_as_server_sent_events() {
    streams(&["--sse"]);
}

#[test]
#[ignore = "needs Python and ../shared"]
fn every_question_behaves_without_streaming() {
    let agent = stand_in(&[]);
    answers(&home_with(&agent.url, ""), &["--no-stream"]);
}

#[test]
#[ignore = "needs Python and ../shared"]
fn a_signed_in_user_discovers_agents_and_asks_the_built_in_one() {
    let agent = stand_in(&["--token", "the-token"]);
    let home = Home::new();
    let origin = agent.url.split("/v1beta").next().unwrap();
    let credentials = json!({
        "type": "authorized_user",
        "client_id": "id",
        "client_secret": "secret",
        "refresh_token": "refresh",
        "token_uri": format!("{origin}/token"), "quota_project_id": "example-project",
    });
    home.write(
        ".config/gcloud/application_default_credentials.json",
        credentials.to_string(),
    );
    home.script("gcloud", "exit 1");
    let listed = home
        .run(&["agents", "discover", "--endpoint", origin])
        .exits(0);
    assert_mentions(
        &listed.stdout,
        &[
            "dataAgents/sales",
            "dataAgents/finance",
            "dataAgents/support",
        ],
    );

    assert_mentions(&listed.stdout, &["locations/us/"]);
    assert_mentions(&listed.stderr, &["eu: The agent answered 403"]);

    let name = "projects/example-project/locations/global/agents/bigquery-ca";
    let built_in = [
        "--agent",
        name,
        "--endpoint",
        origin,
        "count",
        "--table",
        "p.shop.orders",
    ];
    assert_mentions(&ask(&home, 2, &built_in[..5]).to_string(), &["--table"]);
    assert_eq!(
        reply(&home, &ask(&home, 0, &built_in), "count")["text"],
        "Turn 2 in this context"
    );
}
