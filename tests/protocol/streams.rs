//! Both framings on a real connection: each event as it arrives, keep-alives, big events and long
//! silences.

use std::time::Duration;

use askgrid::conversation::{Record, State};
use serde_json::json;

use crate::chat::{Chat, error};
use crate::support::events::*;
use crate::support::{Gate, Reply, Server, assert_mentions, wait_until};

#[test]
fn each_event_shows_before_the_next_is_sent() {
    for reply in [
        Reply::array([answer("First.")]),
        Reply::sse([answer("First.")]),
    ] {
        let gate = Gate::default();
        let agent = Server::agent(reply.wait(&gate).events([answer("Second."), completed()]));
        let turn = Chat::with(&agent.address()).ask_and(
            "q",
            |turn| turn.text() == "First.",
            |_| gate.open(),
        );
        assert_eq!(
            (turn.state, turn.text().as_str()),
            (State::Completed, "First.\n\nSecond.")
        );
    }
}

#[test]
fn server_sent_events_are_read_however_they_are_spelt() {
    let first = answer("Olá");
    let last = completed();
    let spread = format!("{first:#}").replace('\n', "\ndata: ");
    let bodies = [
        format!("id: 1\ndata: {first}\n\n: tick\n\ndata:\n\ndata: {last}\n\n"),
        format!("\u{feff}data:{first}\r\rdata:{last}\r\r"),
        format!("retry: 5\nevent: message\ndata: {spread}\n\ndata: {last}"),
    ];
    for body in bodies {
        let agent = Server::agent(Reply::new(200, "Text/Event-Stream; charset=utf-8").bytes(&body));
        let turn = Chat::with(&agent.address()).ask("q");
        assert_eq!(
            (turn.state, turn.text().as_str()),
            (State::Completed, "Olá"),
            "{body}"
        );
    }
}

#[test]
fn an_event_of_two_megabytes_in_small_writes_arrives_whole() {
    let words = "word ".repeat(400_000) + "end";
    let body = format!("data: {}\n\ndata: {}\n\n", answer(&words), completed());
    let agent = Server::agent(
        body.as_bytes()
            .chunks(1024)
            .fold(Reply::sse([]), Reply::bytes),
    );
    let turn = Chat::with(&agent.address()).ask("q");
    assert!(turn.state == State::Completed && turn.text() == words);
}

#[test]
fn ninety_seconds_of_silence_are_waited_through() {
    let gate = Gate::default();
    let agent = Server::agent(
        Reply::sse([thought("Thinking", "")])
            .wait(&gate)
            .events([answer("42"), completed()]),
    );
    let later = async move {
        tokio::time::pause();
        tokio::time::advance(Duration::from_secs(90)).await;
        tokio::time::resume();
        gate.open();
    };
    let turn = Chat::with(&agent.address()).ask_and(
        "q",
        |turn| !turn.steps.is_empty(),
        |_| {
            tokio::spawn(later);
        },
    );
    assert_eq!((turn.state, turn.text().as_str()), (State::Completed, "42"));
    assert!(turn.elapsed >= Duration::from_secs(90));
}

#[test]
fn a_turn_ends_with_its_task_even_if_the_connection_stays_open() {
    let agent = Server::agent(Reply::sse([answer("42"), completed()]).stall());
    assert_eq!(
        Chat::with(&agent.address()).ask("q").state,
        State::Completed
    );
}

#[test]
fn stopping_a_google_turn_closes_the_connection_and_says_that_the_query_may_run_on() {
    let agent = Server::agent(Reply::array([answer("So far")]).stall());
    let chat = Chat::with(&agent.address());
    let turn = chat.ask_and("q", |turn| !turn.blocks.is_empty(), |stop| stop.cancel());
    assert_eq!(
        (turn.state, turn.text().as_str()),
        (State::Cancelled, "So far")
    );
    assert_mentions(&error(&turn), &["may still be running", "billed"]);
    assert_eq!(
        (chat.turns()[0].state, agent.requests().len()),
        (State::Cancelled, 2)
    );
    drop(chat);
    wait_until("the connection is closed", || agent.open_replies() == 0);
}

#[test]
fn events_are_saved_as_they_came_with_all_that_we_do_not_know() {
    let events = [
        json!({ "weatherUpdate": { "z": 1, "a": 2 } }),
        with(completed(), json!({ "novel": true })),
    ];
    let agent = Server::agent(Reply::array(events.clone()));
    let chat = Chat::with(&agent.address());
    chat.ask("q");
    let logs = chat
        .runtime
        .block_on(chat.workspace.logs(&chat.context.id, 0..1))
        .unwrap();
    let sent = events.map(|event| Record::Event {
        dialect: askgrid::a2a::Dialect::Google,
        text: format!("{event:#}").into(),
    });
    assert_eq!(logs[0].records, sent);
}
