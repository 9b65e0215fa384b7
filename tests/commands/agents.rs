//! `agents`, `card` and `doctor`.

use serde_json::json;

use crate::echo;
use crate::support::events::*;
use crate::support::{Home, Output, Reply, Server, assert_mentions};

#[test]
fn a_saved_agent_is_asked_by_name_and_its_contexts_outlive_it() {
    let home = Home::new();
    let agent = echo();
    home.run(&["agents", "add", "sales", &agent.address()])
        .exits(0);
    assert_mentions(
        &home.run(&["agents", "list"]).exits(0).stdout,
        &["sales", &agent.address(), "demo"],
    );
    let id = home.begin("sales", "Q");
    home.run(&["agents", "remove", "sales"]).exits(0);
    let listed = home.run(&["agents", "list", "--json"]).exits(0).json();
    assert_eq!(
        listed,
        json!([{ "name": "demo", "address": "demo", "default": true }])
    );
    assert_eq!(
        home.ask(&["--context", &id, "Still there?"])
            .exits(0)
            .json()["text"],
        "Still there?"
    );
}

#[test]
fn a_name_or_address_that_cannot_be_saved_changes_nothing() {
    let home = Home::new();
    home.run(&["agents", "add", "taken", "demo"]).exits(0);
    let before = home.read("config.toml");
    for (arguments, words) in [
        (&["add", "taken", "demo"][..], "already"),
        (&["add", "demo", "demo"], "name"),
        (&["add", "my agent", "demo"], "name"),
        (
            &["add", "a", "projects/p/dataAgents/x"],
            "projects/P/locations/L",
        ),
        (&["add", "a", "127.0.0.1/agent"], "http://"),
        (&["add", "a", "taken"], "is a saved agent"),
        (&["remove", "nope"], "nope"),
    ] {
        assert_mentions(
            &home.run(&[&["agents"], arguments].concat()).exits(2).stderr,
            &[words],
        );
    }
    assert_eq!(home.read("config.toml"), before);
}

#[test]
fn the_card_is_printed_for_people_or_exactly_as_it_was_sent() {
    let sent = r#"{ "name" : "Sales", "skills": [{"name": "Sums", "examples": ["Total?"]}], "new": 1.10 }"#;
    let home = Home::new();
    let agent = Server::new(move |_| Reply::new(200, "application/json").bytes(sent));
    assert_eq!(
        home.run(&["card", "--agent", &agent.address(), "--json"])
            .exits(0)
            .stdout
            .trim(),
        sent
    );
    let text = home
        .run(&["card", "--agent", &agent.address()])
        .exits(0)
        .stdout;
    assert_mentions(&text, &["Sales\n", "Sums", "Total?", "new: 1.10"]);
    for (status, code) in [(401, 3), (404, 1)] {
        let refusing = Server::new(move |_| Reply::error(status, "No"));
        assert_eq!(
            home.run(&["card", "--agent", &refusing.address()])
                .exits(code)
                .stdout,
            ""
        );
    }
}

#[test]
fn doctor_asks_for_the_sign_in_that_login_then_keeps() {
    let schemes = json!({ "key": { "type": "http", "scheme": "bearer" } });
    let card = with(
        card(),
        json!({ "securitySchemes": schemes, "security": [{ "key": [] }] }),
    );
    let home = Home::new();
    let agent = Server::with_card(card, |_| Reply::array(revenue()));
    let doctor = || home.run(&["doctor", "--agent", &agent.address()]);
    assert_mentions(
        &doctor().exits(3).stdout,
        &["✓ store", "✗ credentials", "agents login", "✓ card"],
    );
    home.pipe("t0ken\r\n", &["agents", "login", &agent.address()])
        .exits(0);
    assert!(!doctor().exits(0).stdout.contains('✗'));
    assert_eq!(agent.questions().len(), 0, "doctor runs no query");
    home.begin(&agent.address(), "Q");
    assert_eq!(
        agent.questions()[0].header("authorization"),
        Some("Bearer t0ken")
    );
    assert_mentions(
        &home
            .run(&["agents", "logout", &agent.address()])
            .exits(0)
            .stderr,
        &["Signed out"],
    );
    assert!(!home.read("tokens.json").contains("t0ken"));
    doctor().exits(3);
    assert_mentions(
        &home.run(&["agents", "login", "demo"]).exits(1).stderr,
        &["no signing in"],
    );
}

#[test]
fn doctor_names_a_missing_card_and_a_missing_table() {
    let home = Home::new();
    let agent = echo();
    let missing = Server::new(|_| Reply::error(404, "No"));
    assert_mentions(
        &home
            .run(&["doctor", "--agent", &missing.origin()])
            .exits(1)
            .stdout,
        &["✗ card", "address"],
    );
    let built_in = agent
        .address()
        .replace("dataAgents/sales", "agents/bigquery-ca");
    assert_mentions(
        &home.run(&["doctor", "--agent", &built_in]).exits(2).stdout,
        &["✗ card", "--table"],
    );
}

#[test]
fn discover_lists_every_page() {
    let google = Server::new(|request| match request.parameter("pageToken") {
        None => Reply::json(json!({
            "dataAgents": [{ "name": "one", "displayName": "Sales" }],
            "nextPageToken": "2",
        })),
        Some(_) => {
            Reply::json(json!({ "dataAgents": [{ "name": "two" }], "unreachable": ["asia"] }))
        }
    });
    let home = Home::new();
    let mut command = home.command(&[
        "agents",
        "discover",
        "--project",
        "p",
        "--endpoint",
        &google.origin(),
    ]);
    let output = Output::of(command.env("ASKGRID_TOKEN", "t0ken")).exits(0);
    assert_eq!(output.stdout, "one  Sales\ntwo\n");
    assert_mentions(&output.stderr, &["asia", "agents add"]);
}
