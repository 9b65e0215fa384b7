//! Every limit: a quick refusal that names it, keeping what came before.

use std::io::Write;
use std::time::Duration;

use askgrid::a2a::Dialect;
use askgrid::agent::attachment;
use askgrid::conversation::{Fold, Kind, Question, Record, State, Thread};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::chat::{Chat, error};
use crate::support::events::*;
use crate::support::{Home, Reply, Server, assert_mentions};

const MB: usize = 1 << 20;

#[track_caller]
fn refuses(reply: Reply, limit: &str) {
    let agent = Server::agent(reply);
    let turn = Chat::with(&agent.address()).ask("q");
    assert_mentions(&error(&turn), &[limit, "kept"]);
    assert_eq!(
        (turn.state, turn.text().as_str()),
        (State::Failed, "So far")
    );
}

/// `start` and then the letter x without end, at a thousand bytes for each one sent.
fn compressed(content_type: &str, start: &str) -> Reply {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    let mut block = |text: &str| {
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.flush().unwrap();
        std::mem::take(encoder.get_mut())
    };
    let filler = "x".repeat(MB / 16);
    let first = block(&format!("{start}{filler}"));
    let again = block(&filler);
    Reply::new(200, content_type)
        .header("Content-Encoding", "gzip")
        .bytes(first)
        .forever(again)
}

#[test]
fn an_endless_line_or_event_is_refused() {
    let limit = "64 MB for one event";
    refuses(
        Reply::sse([answer("So far")])
            .bytes("data: ")
            .forever("x".repeat(MB)),
        limit,
    );
    refuses(
        Reply::array([answer("So far")])
            .bytes(",{\"a\": \"")
            .forever("x".repeat(MB)),
        limit,
    );
}

#[test]
fn a_compressed_event_counts_by_its_full_size() {
    refuses(
        compressed(
            "application/json",
            &format!("[{},{{\"a\": \"", answer("So far")),
        ),
        "64 MB for one event",
    );
}

#[test]
fn endless_nesting_is_refused() {
    refuses(
        Reply::array([answer("So far")])
            .bytes(",")
            .forever("{\"a\":[".repeat(100)),
        "128 levels",
    );
    refuses(
        Reply::sse([answer("So far")]).bytes(format!("data: {}\n\n", "[".repeat(100_000))),
        "128 levels",
    );
}

#[test]
fn an_event_of_endless_empty_parts_is_refused() {
    let start = r#",{"message": {"content": ["#;
    refuses(
        Reply::array([answer("So far")])
            .bytes(start)
            .forever("{},".repeat(MB / 4)),
        "2 million objects",
    );
}

#[test]
fn nesting_up_to_the_limit_is_read() {
    let deep = (0..120).fold(json!(1), |inner, _| json!({ "a": inner }));
    let agent = Server::agent(Reply::sse([artifact("a", [data(deep)]), completed()]));
    let turn = Chat::with(&agent.address()).ask("q");
    assert_eq!((turn.state, turn.blocks.len()), (State::Completed, 1));
}

#[test]
fn an_endless_stream_is_refused() {
    // Each part weighs what it would cost in memory, so empty ones reach the limit with few bytes.
    let parts =
        (0..20_000).flat_map(|_| [json!({ "mediaType": "a" }), json!({ "mediaType": "b" })]);
    refuses(
        Reply::array([answer("So far")]).forever(format!(",{}", append("a", parts))),
        "512 MB for one turn",
    );
}

#[test]
fn the_cells_of_a_table_count_towards_a_turn_until_it_is_replaced() {
    let weight = |events: &[&Value]| {
        let mut fold = Fold::new(Question::new(Kind::Ask, "q", Thread::default()));
        for event in events {
            fold.apply(&Record::Event {
                dialect: Dialect::Google,
                text: event.to_string().into(),
            });
        }
        fold.weight()
    };
    let [prose, table] = ["1 2 ", "1|2|"].map(|row| artifact("a", [text(&row.repeat(10_000))]));
    assert!(weight(&[&table]) > 5 * weight(&[&prose]));
    assert_eq!(weight(&[&table, &prose]), weight(&[&prose, &prose]));
    assert!(weight(&[&json!({})]) > 100);
}

#[test]
fn a_card_is_limited_in_size_and_depth() {
    let cases = [
        (
            Reply::array([])
                .bytes("{\"name\": \"")
                .forever("x".repeat(MB)),
            "4 MB for an agent card",
        ),
        (
            compressed("application/json", "{\"name\": \""),
            "4 MB for an agent card",
        ),
        (Reply::array([]).bytes("{\"a\":".repeat(200)), "128 levels"),
    ];
    for (reply, limit) in cases {
        let agent = Server::new(move |_| reply.clone());
        assert_mentions(
            &Chat::with(&agent.address()).details().unwrap_err().message,
            &[limit],
        );
    }
}

#[test]
fn an_endless_error_body_still_gives_its_status() {
    let agent = Server::agent(Reply::new(500, "text/plain").forever("x".repeat(MB)));
    assert_mentions(&error(&Chat::with(&agent.address()).ask("q")), &["500"]);
}

#[test]
fn a_question_or_attachment_past_its_limit_is_not_sent() {
    let agent = Server::agent(Reply::array([completed()]));
    let chat = Chat::with(&agent.address());
    assert_mentions(
        &error(&chat.ask(&"x".repeat(MB + 1))),
        &["1 MB for a question"],
    );
    assert!(agent.requests().is_empty());
    assert_eq!(chat.ask(&"x".repeat(MB)).state, State::Completed);

    let home = Home::new();
    let path = home.write("big.bin", vec![0; 20 * MB + 1]);
    assert_mentions(
        &format!("{:#}", attachment(path.to_str().unwrap()).unwrap_err()),
        &["20 MB for an attachment"],
    );
}

#[test]
fn connecting_is_given_ten_seconds() {
    let mute = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let chat = Chat::with(&format!("https://{}", mute.local_addr().unwrap()));
    let agent = chat.workspace.agent(&chat.context.agent).unwrap();
    chat.runtime.block_on(async {
        tokio::time::pause();
        let outcome = tokio::time::timeout(Duration::from_secs(11), agent.connect())
            .await
            .unwrap();
        assert_mentions(
            &agent.explain(outcome.err().unwrap()).message,
            &["Cannot reach", "no answer in time"],
        );
    });
}
