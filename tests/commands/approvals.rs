//! Answering an agent that waits for an approval, and printing an answer that came as tokens.

use serde_json::{Value, json};

use crate::support::events::*;
use crate::support::{Home, Reply, Server, assert_mentions};

fn interrupts(ids: &[&str]) -> Reply {
    let interrupt =
        |id| json!({ "interruptId": id, "name": "approve", "reason": "Run DELETE *x*\u{1b}[2J?" });
    let interrupts = Value::from_iter(ids.iter().map(interrupt));
    Reply::sse([status(
        "input_required",
        [data(json!({ "interrupts": interrupts }))],
    )])
}

fn done() -> Reply {
    Reply::sse([answer("Deleted."), completed()])
}

/// Asks a first question, which the agent wants approved, and returns the context's id.
fn begin(home: &Home, agent: &Server) -> String {
    let output = home.run(&["ask", "--agent", &agent.address(), "-f", "json", "Delete"]);
    let turn = output.exits(3).json();
    assert_eq!(turn["choices"], json!(["yes", "no"]));
    turn["context"].as_str().unwrap().to_owned()
}

#[test]
fn only_a_choice_is_sent_and_it_answers_every_request_that_was_shown() {
    let home = Home::new();
    let agent = Server::in_turn([interrupts(&["a", "b"]), done()]);
    let id = begin(&home, &agent);

    for reply in ["yes, but keep 2025", "What will it delete?", "1"] {
        let output = home.run(&["ask", "--context", &id, reply]).exits(3);
        assert_mentions(
            &output.stderr,
            &["nothing was sent", "yes | no", "all 2 requests"],
        );
    }
    assert_eq!(agent.questions().len(), 1);

    home.run(&["sql", "--context", &id, "SELECT 1"]).exits(0);
    home.run(&["ask", "--context", &id, "NO"]).exits(0);
    let message = agent.questions()[1].message();
    assert_eq!(message["taskId"], "t1");
    for (part, id) in ["a", "b"].into_iter().enumerate() {
        let response = &message["content"][part]["data"]["data"]["interruptResponse"];
        assert_eq!(*response, json!({ "interruptId": id, "response": "no" }));
    }
}

#[test]
fn what_is_to_be_approved_is_printed_as_text() {
    let home = Home::new();
    let agent = Server::agent(interrupts(&["a"]));
    let output = home
        .run(&["ask", "--agent", &agent.address(), "Delete"])
        .exits(3);
    assert_mentions(&output.stdout, &["approval", "Run DELETE *x*␛[2J?"]);
    assert!(!output.stdout.contains("interruptId"));
}

#[test]
fn a_reply_that_fails_can_be_given_again() {
    let home = Home::new();
    let agent = Server::in_turn([interrupts(&["a"]), Reply::error(500, "Try later"), done()]);
    let id = begin(&home, &agent);
    home.run(&["ask", "--context", &id, "yes"]).exits(1);
    home.run(&["ask", "--context", &id, "yes"]).exits(0);
    let [_, first, second] = &agent.questions()[..] else {
        panic!("three messages were due");
    };
    assert_eq!(first.message()["content"], second.message()["content"]);
}
