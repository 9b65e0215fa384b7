//! Where a dialect has task routes: cancelling, and finding a task again without sending its
//! question twice.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use askgrid::conversation::State;
use askgrid::workspace::Start;
use serde_json::{Value, json};

use crate::chat::{Chat, error};
use crate::dialects::card_for;
use crate::support::events::*;
use crate::support::{Reply, Request, Server, assert_mentions};

pub const DIALECTS: [(&str, &str); 4] = [
    ("0.3", "JSONRPC"),
    ("0.3", "HTTP+JSON"),
    ("1.0", "JSONRPC"),
    ("1.0", "HTTP+JSON"),
];

pub fn route(request: &Request) -> String {
    match request.json()["method"].as_str() {
        Some(method) => method.into(),
        None => format!("{} {}", request.method, request.target),
    }
}

pub fn snapshot(state: &str, words: &str) -> Reply {
    Reply::json(task(state, [artifact("a", [text(words)])])["task"].take())
}

fn begun() -> Reply {
    Reply::sse([thought("Reading", ""), artifact("a", [text("par")])])
}

pub fn not_found() -> Reply {
    Reply::json(json!({ "error": { "code": -32001, "message": "Task not found" } }))
}

/// An agent that answers its calls with `replies` in order, whatever they are.
pub fn agent(card: Value, replies: impl IntoIterator<Item = Reply>) -> Server {
    let replies = Vec::from_iter(replies);
    let next = AtomicUsize::new(0);
    Server::with_card(card, move |_| {
        replies
            .get(next.fetch_add(1, SeqCst))
            .cloned()
            .unwrap_or_else(not_found)
    })
}

pub fn rpc_agent(replies: impl IntoIterator<Item = Reply>) -> Server {
    agent(card_for("1.0", "JSONRPC"), replies)
}

#[track_caller]
fn assert_recovers(agent: &Server) {
    let chat = Chat::with(&agent.origin());
    let turn = chat.ask("q");
    assert_eq!(
        (turn.state, turn.text(), error(&turn)),
        (State::Completed, "partial".into(), String::new())
    );
    assert_eq!(
        (
            chat.turns()[0].text(),
            turn.steps.len(),
            agent.questions().len()
        ),
        (turn.text(), 1, 1)
    );
}

#[test]
fn a_cut_stream_is_subscribed_to_again_in_each_dialect() {
    let routes = [
        ["tasks/get", "tasks/resubscribe"],
        ["GET /a2a/v1/tasks/t1", "GET /a2a/v1/tasks/t1:subscribe"],
        ["GetTask", "SubscribeToTask"],
        ["GET /a2a/acme/tasks/t1", "GET /a2a/acme/tasks/t1:subscribe"],
    ];
    for ((version, binding), [get, subscribe]) in DIALECTS.into_iter().zip(routes) {
        // The subscription misses a chunk, which only the last snapshot has.
        let rest = Reply::sse([append("a", [text("al")]), completed()]);
        let replies = [
            begun().cut(),
            snapshot("working", "part"),
            rest,
            snapshot("completed", "partial"),
        ];
        let agent = agent(card_for(version, binding), replies);
        assert_recovers(&agent);
        assert_eq!(
            Vec::from_iter(agent.requests()[2..].iter().map(route)),
            [get, subscribe, get]
        );
    }
}

#[test]
fn a_subscription_that_is_refused_or_hangs_falls_back_to_the_task() {
    for subscription in [
        not_found(),
        Reply::sse([]),
        Reply::sse([]).bytes(": ping\n\n").stall(),
        begun().stall(),
    ] {
        assert_recovers(&rpc_agent([
            begun(),
            snapshot("working", "par"),
            subscription,
            snapshot("completed", "partial"),
        ]));
    }
}

#[test]
fn an_event_that_was_cut_in_half_is_made_good_by_the_task() {
    assert_recovers(&rpc_agent([
        begun().bytes("data: {\"artifactUp"),
        snapshot("completed", "partial"),
    ]));
}

#[test]
fn a_network_that_comes_back_is_waited_for() {
    assert_recovers(&rpc_agent([
        begun().cut(),
        Reply::hang_up(),
        Reply::error(503, ""),
        snapshot("completed", "partial"),
    ]));
}

#[test]
fn a_task_that_was_returned_unfinished_is_polled_and_saved_only_when_it_changes() {
    let working = snapshot("working", "par");
    let opening = Reply::json(task("submitted", []));
    let agent = rpc_agent([
        opening,
        working.clone(),
        working,
        snapshot("completed", "partial"),
    ]);
    let chat = Chat {
        streaming: false,
        ..Chat::with(&agent.origin())
    };
    assert_eq!(chat.ask("q").text(), "partial");
    assert_eq!(
        Vec::from_iter(agent.requests()[1..].iter().map(route)),
        ["SendMessage", "GetTask", "GetTask", "GetTask"]
    );
    assert_eq!(
        chat.runtime
            .block_on(chat.workspace.logs(&chat.context.id, 0..1))
            .unwrap()[0]
            .records
            .len(),
        3
    );
}

#[test]
fn an_interrupted_turn_is_taken_up_after_a_restart() {
    let agent = rpc_agent([begun().cut(), not_found(), snapshot("completed", "partial")]);
    let mut chat = Chat::with(&agent.origin());
    let turn = chat.ask("q");
    assert_eq!(
        (turn.state, turn.text().as_str(), turn.is_resumable),
        (State::Interrupted, "par", true)
    );
    assert_mentions(&error(&turn), &["Task not found", "not sent again"]);
    chat.restart();
    chat.run(Start::Resume(0), |_, _| {});
    let [turn] = &chat.turns()[..] else { panic!() };
    assert_eq!(
        (turn.state, turn.text().as_str(), agent.questions().len()),
        (State::Completed, "partial", 1)
    );
}

#[cfg(unix)]
#[test]
fn a_turn_whose_process_was_killed_is_taken_up() {
    let agent = rpc_agent([begun().stall(), snapshot("completed", "partial")]);
    let mut chat = Chat::with(&agent.origin());
    chat.interrupt("q", "KILL");
    assert!(chat.turns()[0].is_resumable);
    chat.run(Start::Resume(0), |_, _| {});
    let [turn] = &chat.turns()[..] else { panic!() };
    assert_eq!(
        (turn.state, turn.text().as_str(), agent.questions().len()),
        (State::Completed, "partial", 1)
    );
}

#[test]
fn stopping_cancels_on_the_server_and_says_what_became_of_the_task() {
    let cases = [
        ("tasks/cancel", snapshot("canceled", "par"), "has cancelled"),
        (
            "POST /a2a/v1/tasks/t1:cancel",
            snapshot("working", "par"),
            "may still be running",
        ),
        ("CancelTask", not_found(), "may still be running"),
        (
            "POST /a2a/acme/tasks/t1:cancel",
            snapshot("completed", "par"),
            "its end already",
        ),
    ];
    for ((version, binding), (cancel, reply, note)) in DIALECTS.into_iter().zip(cases) {
        let agent = agent(card_for(version, binding), [begun().stall(), reply]);
        let turn = Chat::with(&agent.origin()).ask_and(
            "q",
            |turn| turn.text() == "par",
            |stop| stop.cancel(),
        );
        assert_eq!(
            (turn.state, route(&agent.requests()[2]).as_str()),
            (State::Cancelled, cancel)
        );
        assert_mentions(&error(&turn), &[note]);
    }
}

#[test]
fn a_task_id_stays_one_segment_of_the_path() {
    let odd = with(
        status("working", []),
        json!({ "statusUpdate": { "taskId": "../a/b?c" } }),
    );
    let agent = agent(card_for("0.3", "HTTP+JSON"), [Reply::sse([odd])]);
    Chat::with(&agent.origin()).ask("q");
    assert_eq!(agent.requests()[2].target, "/a2a/v1/tasks/..%2Fa%2Fb%3Fc");
}

#[test]
fn a_server_that_subscribes_only_by_post_is_asked_that_way() {
    for version in ["0.3", "1.0"] {
        let agent = agent(
            card_for(version, "HTTP+JSON"),
            [
                begun().cut(),
                snapshot("working", "par"),
                Reply::error(405, ""),
                Reply::sse([append("a", [text("tial")]), completed()]),
            ],
        );
        assert_recovers(&agent);
        let requests = agent.requests();
        let subscriptions = requests
            .iter()
            .filter(|request| request.target.ends_with(":subscribe"));
        assert!(
            subscriptions
                .map(|request| &request.method)
                .eq(["GET", "POST"])
        );
    }
}

#[test]
fn after_a_cut_an_answer_that_is_only_in_the_history_is_found() {
    for (last_words, expected) in [
        ("Task completed successfully", "West leads."),
        ("It is 42.", "It is 42."),
    ] {
        let history =
            ["Let me query the table.", "West leads."].map(|words| message([text(words)]));
        let ended =
            json!({ "status": { "message": message([text(last_words)]) }, "history": history });
        let fetched = with(task("completed", [])["task"].take(), ended);
        let agent = rpc_agent([
            Reply::sse([status("working", [])]).cut(),
            Reply::json(fetched),
        ]);
        let chat = Chat::with(&agent.origin());
        let turn = chat.ask("q");
        assert_eq!(
            (turn.state, turn.text().as_str()),
            (State::Completed, expected)
        );
        assert_eq!(chat.turns()[0].text(), expected);
    }
}
