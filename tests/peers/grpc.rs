//! The official SDK's gRPC server: every call, with TLS, credentials and the rules on origins.

use askgrid::a2a::Dialect;
use askgrid::conversation::Record;
use serde_json::{Value, json};

use crate::chat::{Chat, home_with};
use crate::peer::{Peer, ask, python, reply};
use crate::sdk;
use crate::support::{Home, Output, assert_mentions};

const TOKEN: &str = "token = { command = 'echo the-token' }";

/// The origin of the gRPC port, which is not that of the card.
fn grpc_origin(home: &Home) -> String {
    let card = home.run(&["card"]).exits(0).stdout;
    let (_, rest) = card.split_once("A2A 1.0 over gRPC at ").unwrap();
    rest.lines().next().unwrap().trim_end_matches('/').into()
}

#[test]
#[ignore = "needs Python"]
fn streams_cancels_resumes_and_pushes() {
    let agent = Peer::sdk("v10", "grpc", &[]);
    let home = home_with(&agent.url, "");
    sdk::answers(&home);
    sdk::is_cancelled_and_resumed(&agent.url);
    // The webhook's token is a secret, and so needs consent to go to the gRPC port.
    sdk::pushes(&agent.url, &["--trust", &grpc_origin(&home)]);
}

#[test]
#[ignore = "needs Python"]
fn a_card_that_does_not_stream_is_polled() {
    let agent = Peer::sdk("v10", "grpc", &["--no-streaming"]);
    let home = home_with(&agent.url, "");
    sdk::answers(&home);
    sdk::is_cancelled_and_resumed(&agent.url);
    assert_eq!(
        ask(&home, 0, &["--no-stream", "slow 1"])["text"],
        "Slow work done."
    );
    home.run(&["doctor"]).exits(0);
}

#[test]
#[ignore = "needs Python"]
fn events_are_saved_as_rest_would_have_sent_them() {
    let [over_grpc, over_rest] = ["grpc", "rest"].map(|transport| {
        let agent = Peer::sdk("v10", transport, &[]);
        let chat = Chat::with(&agent.url);
        chat.ask("report");
        let mut logs = chat
            .runtime
            .block_on(chat.workspace.logs(&chat.context.id, 0..1))
            .unwrap();
        Vec::from_iter(logs.remove(0).records.into_iter().map(comparable_event))
    });
    assert_eq!(over_grpc, over_rest);
}

fn comparable_event(record: Record) -> Value {
    let Record::Event {
        dialect: Dialect::Rest10,
        text,
    } = record
    else {
        panic!("{record:?}");
    };
    let mut event = serde_json::from_str(&text).unwrap();
    blank_what_varies(&mut event);
    event
}

/// Blanks ids and times, and spells each number as a double.
fn blank_what_varies(value: &mut Value) {
    match value {
        Value::Number(number) => *value = json!(number.as_f64()),
        Value::Array(items) => {
            for item in items {
                blank_what_varies(item);
            }
        }
        Value::Object(members) => {
            for (key, member) in members {
                match key.as_str() {
                    "id" | "taskId" | "contextId" | "messageId" | "timestamp" => {
                        *member = Value::Null
                    }
                    _ => blank_what_varies(member),
                }
            }
        }
        _ => {}
    }
}

#[test]
#[ignore = "needs Python"]
fn a_token_goes_to_the_grpc_port_only_with_consent() {
    let agent = Peer::sdk("v10", "grpc", &["--bearer", "the-token"]);
    let unsigned = home_with(&agent.url, "");
    assert_mentions(
        &unsigned.run(&["ask", "hello"]).exits(3).stderr,
        &["401", "Who goes there?"],
    );

    let origin = grpc_origin(&unsigned);
    let home = home_with(&agent.url, TOKEN);
    assert_mentions(
        &home.run(&["ask", "hello"]).exits(2).stderr,
        &[&format!("--trust {origin}")],
    );
    let turn = ask(&home, 0, &["--trust", &origin, "count"]);
    assert_eq!(
        reply(&home, &turn, "count")["text"],
        "Turn 2 in this context"
    );
}

#[test]
#[ignore = "needs Python"]
fn a_refused_token_is_renewed_once() {
    let agent = Peer::sdk("v10", "grpc", &["--bearer", "t2"]);
    let home = home_with(&agent.url, "");
    let origin = grpc_origin(&home);
    home.script(
        "mint",
        r#"echo >> "$0.count"; echo t$(($(wc -l < "$0.count")))"#,
    );
    let settings = home.read("config.toml") + "token = { command = 'mint' }";
    home.write("config.toml", settings);
    assert_eq!(
        ask(&home, 0, &["--trust", &origin, "chunks 2"])["text"],
        "w0 w1"
    );
}

#[test]
#[ignore = "needs Python"]
fn mutual_tls_works_under_a_private_authority() {
    let files = Home::new();
    let folder = files.path().to_str().unwrap();
    Output::of(python("tools", "certificates.py").arg(folder)).exits(0);
    let agent = Peer::sdk("v10", "grpc", &["--tls", folder]);
    let options = format!("ca = '{folder}/ca.pem'\nclient_cert = '{folder}/both.pem'");
    let home = home_with(&agent.url, &options);

    let origin = grpc_origin(&home);
    assert!(origin.starts_with("https://"), "{origin}");
    assert_mentions(&home.run(&["ask", "hello"]).exits(2).stderr, &["--trust"]);
    assert_eq!(
        ask(&home, 0, &["--trust", &origin, "chunks 2"])["text"],
        "w0 w1"
    );
}
