//! Tasks that do not simply run to their end: those that are polled, wait for a sign-in, or run out
//! of time.

use std::sync::Arc;

use askgrid::a2a::TOKEN_EXTENSION;
use askgrid::artifact::Turn;
use askgrid::conversation::State;
use askgrid::workspace::{Progress, Start};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::chat::{Chat, error, home_with};
use crate::dialects::card_for;
use crate::recovery::{DIALECTS, agent, not_found, route, rpc_agent, snapshot};
use crate::support::events::*;
use crate::support::{Gate, Home, Reply, Server, assert_mentions};

const SIGN_IN: &str = "Open https://id.example/go";

fn without_streaming(version: &str, binding: &str) -> Value {
    with(
        card_for(version, binding),
        json!({ "capabilities": { "streaming": false } }),
    )
}

/// An agent that does not stream, and whose task works for ever unless it is cancelled.
fn endless_agent() -> Server {
    Server::with_card(
        without_streaming("1.0", "JSONRPC"),
        |request| match route(request).as_str() {
            "CancelTask" => snapshot("canceled", "par"),
            _ => snapshot("working", "par"),
        },
    )
}

fn configuration(agent: &Server, question: usize) -> Value {
    let body = agent.questions()[question].json();
    body.get("params").unwrap_or(&body)["configuration"].clone()
}

fn asks_to_sign_in() -> Value {
    status("auth_required", [text(SIGN_IN)])
}

/// Asks, and calls `act` when askgrid says that it waits for a sign-in.
fn ask_until_waiting(chat: &Chat, act: impl Fn(&CancellationToken) + Sync) -> Arc<Turn> {
    chat.run(Start::New(chat.question("q")), |progress, stop| {
        if let Progress::Waiting(Some(notice)) = progress {
            assert_mentions(&notice, &["sign in", SIGN_IN]);
            act(stop);
        }
    })
}

#[test]
fn a_card_that_does_not_stream_is_asked_without_blocking_and_polled() {
    for (version, binding) in DIALECTS {
        let replies = [
            Reply::json(task("submitted", [])),
            snapshot("completed", "42"),
        ];
        let agent = agent(without_streaming(version, binding), replies);
        assert_eq!(Chat::with(&agent.origin()).ask("q").text(), "42");
        let expected = match version {
            "0.3" => json!({ "blocking": false }),
            _ => json!({ "returnImmediately": true }),
        };
        assert_eq!(configuration(&agent, 0), expected);
    }
}

#[test]
fn a_polled_turn_can_be_stopped() {
    let agent = endless_agent();
    let turn =
        Chat::with(&agent.origin()).ask_and("q", |turn| turn.text() == "par", |stop| stop.cancel());
    assert_eq!(
        (turn.state, turn.text().as_str()),
        (State::Cancelled, "par")
    );
    assert_mentions(&error(&turn), &["has cancelled the task"]);
}

#[test]
fn a_polled_task_that_never_changes_is_given_up_and_can_be_resumed() {
    let agent = endless_agent();
    let home = Home::new();
    home.write(
        "config.toml",
        format!("idle_timeout = 1\ndefault_agent = '{}'", agent.origin()),
    );
    let turn = Chat::at(home).ask("q");
    assert_eq!((turn.state, turn.is_resumable), (State::Interrupted, true));
    assert_mentions(&error(&turn), &["silent for 1 s"]);
}

#[test]
fn no_stream_and_a_reply_still_block() {
    let asks = Reply::json(task("input_required", []));
    let agent = agent(
        without_streaming("0.3", "JSONRPC"),
        [asks, snapshot("completed", "42")],
    );
    let mut chat = Chat::with(&agent.origin());
    chat.streaming = false;
    chat.ask("q");
    chat.streaming = true;
    assert_eq!(chat.ask("2024").text(), "42");
    for question in [0, 1] {
        assert_eq!(configuration(&agent, question), json!({ "blocking": true }));
    }
}

#[test]
fn an_answer_that_follows_a_sign_in_on_the_same_stream_is_received() {
    let signed_in = Gate::default();
    let rest = [status("working", []), answer("42"), completed()];
    let agent = rpc_agent([Reply::sse([asks_to_sign_in()])
        .wait(&signed_in)
        .events(rest)]);
    let chat = Chat::with(&agent.origin());
    let turn = ask_until_waiting(&chat, |_| signed_in.open());
    assert_eq!(
        (turn.state, turn.text()),
        (State::Completed, format!("{SIGN_IN}\n\n42"))
    );
    assert_eq!(chat.turns()[0].text(), turn.text());
}

#[test]
fn stopping_the_wait_for_a_sign_in_leaves_the_task_waiting() {
    let agent = rpc_agent([Reply::sse([asks_to_sign_in()]).stall()]);
    let turn = ask_until_waiting(&Chat::with(&agent.origin()), |stop| stop.cancel());
    assert_eq!(
        (turn.state, turn.thread.task_id.as_str()),
        (State::AuthRequired, "t1")
    );
    assert_eq!(agent.requests().len(), 2);
}

#[test]
fn a_final_request_to_sign_in_ends_the_turn_though_the_stream_stays_open() {
    let last = with(
        asks_to_sign_in(),
        json!({ "statusUpdate": { "final": true } }),
    );
    let agent = rpc_agent([Reply::sse([last]).stall()]);
    let turn = ask_until_waiting(&Chat::with(&agent.origin()), |_| panic!("it waited"));
    assert_eq!(turn.state, State::AuthRequired);
}

#[test]
fn a_turn_that_waits_for_a_sign_in_is_resumed_once_its_task_has_gone_on() {
    let agent = rpc_agent([
        Reply::sse([asks_to_sign_in()]),
        Reply::json(task("auth_required", [])),
        not_found(),
        snapshot("working", "4"),
        Reply::sse([]),
        snapshot("completed", "42"),
    ]);
    let home = home_with(&agent.origin(), "");
    let asked = home.run(&["ask", "--format", "json", "q"]).exits(3);
    assert_mentions(&asked.stderr, &["contexts resume"]);

    let context = asked.json()["context"].take();
    let resume = [
        "contexts",
        "resume",
        context.as_str().unwrap(),
        "--format",
        "json",
    ];
    for _ in ["still waiting", "out of reach"] {
        assert_eq!(home.run(&resume).exits(3).json()["state"], "auth_required");
    }
    let turn = home.run(&resume).exits(0).json();
    assert_mentions(turn["text"].as_str().unwrap(), &["42"]);
    assert_eq!(agent.questions().len(), 1);
}

#[test]
fn work_that_ran_out_of_time_says_so_and_goes_on_with_its_token() {
    let extension = TOKEN_EXTENSION.replace("conversationtoken", "finishreason");
    let ending = |reason: &Value| {
        let metadata = json!({ TOKEN_EXTENSION: "so-far", &extension: reason });
        Reply::array([with(
            completed(),
            json!({ "statusUpdate": { "metadata": metadata } }),
        )])
    };
    for reason in [
        json!("DEADLINE_EXCEEDED"),
        json!({ "finishReason": "DEADLINE_EXCEEDED" }),
    ] {
        let agent = Server::in_turn([ending(&reason), ending(&json!("FINISHED"))]);
        let home = home_with(&agent.address(), "");
        let turn = home.run(&["ask", "--format", "json", "q"]).exits(1).json();
        assert_eq!(turn["state"], "interrupted");
        assert_mentions(
            turn["error"].as_str().unwrap(),
            &["ran out of time", "continue"],
        );

        home.run(&[
            "ask",
            "--context",
            turn["context"].as_str().unwrap(),
            "continue",
        ])
        .exits(0);
        assert_eq!(
            agent.questions()[1].json()["metadata"][TOKEN_EXTENSION],
            "so-far"
        );
    }
}
