//! The four dialects of A2A: what each is sent, and that each reads as the same turn.

use askgrid::a2a::{Content, Dialect, Event};
use askgrid::agent::attachment;
use askgrid::conversation::{Question, State};
use askgrid::workspace::Start;
use serde_json::{Value, json};

use crate::chat::{Chat, error, printed};
use crate::recovery::DIALECTS;
use crate::support::events::*;
use crate::support::{Reply, Server, assert_mentions};

/// A card with one interface, at `/a2a` of its own origin.
pub fn card_for(version: &str, binding: &str) -> Value {
    let interface = json!({
        "url": "/a2a",
        "protocolBinding": binding,
        "protocolVersion": version,
        "tenant": "acme",
    });
    match version {
        "0.3" => with(
            card(),
            json!({ "url": "/a2a", "preferredTransport": binding }),
        ),
        _ => with(card(), json!({ "supportedInterfaces": [interface] })),
    }
}

fn in_rpc(result: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": 1, "result": result })
}

/// Sends text, data and a file to an agent that answers with `event`, and checks that the same
/// three come back.
fn exchange(card: Value, event: Value) -> (String, Value, String) {
    let agent = Server::with_card(card, move |_| Reply::sse([event.clone()]));
    let chat = Chat::with(&agent.origin());
    let data = chat.home.write("d.json", r#"{"n":1}"#);
    let file = chat.home.write("a.png", "hi");
    let typed = [
        format!("data:{}", data.display()),
        file.display().to_string(),
    ];
    let attachments = typed.map(|typed| attachment(&typed).unwrap()).into();
    let question = Question {
        id: "m".into(),
        attachments,
        ..chat.question("q")
    };
    let turn = printed(&chat.run(Start::New(question), |_, _| {}));
    let files = json!([{ "name": "a.png", "media_type": "image/png", "size": 2 }]);
    assert_eq!(
        json!([turn["state"], turn["text"], turn["files"]]),
        json!(["completed", "q", files])
    );
    assert_eq!(turn["data"], json!([{ "n": 1 }]));
    let request = agent.questions().remove(0);
    (
        request.target.clone(),
        request.json(),
        request.header("a2a-version").unwrap().into(),
    )
}

fn done(parts: &Value) -> Value {
    task(
        "completed",
        [artifact("a", parts.as_array().unwrap().clone())],
    )
}

#[test]
fn version_0_3_over_json_rpc() {
    let file = json!({ "bytes": "aGk=", "name": "a.png", "mimeType": "image/png" });
    let parts = json!([
        { "kind": "text", "text": "q" },
        { "kind": "data", "data": { "n": 1 } },
        { "kind": "file", "file": file },
    ]);
    let task = with(
        done(&parts)["task"].take(),
        json!({ "kind": "task", "status": { "state": "completed" } }),
    );
    let message = json!({ "kind": "message", "messageId": "m", "role": "user", "parts": parts });
    let body = json!({
        "jsonrpc": "2.0",
        "id": 1,
        "method": "message/stream",
        "params": { "message": message },
    });
    assert_eq!(
        exchange(card_for("0.3", "JSONRPC"), in_rpc(task)),
        ("/a2a".into(), body, "0.3".into())
    );
}

#[test]
fn version_0_3_over_rest_encodes_bytes_twice() {
    let parts = json!([
        text("q"),
        data(json!({ "n": 1 })),
        file("a.png", "image/png", "aGk=")
    ]);
    let body = json!({ "message": { "messageId": "m", "role": "ROLE_USER", "content": parts } });
    let expected = ("/a2a/v1/message:stream".into(), body, "0.3".into());
    assert_eq!(
        exchange(card_for("0.3", "HTTP+JSON"), done(&parts)),
        expected
    );
}

#[test]
fn version_1_0_carries_its_tenant_over_both_transports() {
    let file = json!({ "raw": "aGk=", "filename": "a.png", "mediaType": "image/png" });
    let parts = json!([text("q"), { "data": { "n": 1 } }, file]);
    let message = json!({ "messageId": "m", "role": "ROLE_USER", "parts": parts });
    let expected = (
        "/a2a/acme/message:stream".into(),
        json!({ "message": message }),
        "1.0".into(),
    );
    assert_eq!(
        exchange(card_for("1.0", "HTTP+JSON"), done(&parts)),
        expected
    );

    let params = json!({ "message": message, "tenant": "acme" });
    let body =
        json!({ "jsonrpc": "2.0", "id": 1, "method": "SendStreamingMessage", "params": params });
    assert_eq!(
        exchange(card_for("1.0", "JSONRPC"), in_rpc(done(&parts))),
        ("/a2a".into(), body, "1.0".into())
    );
}

#[test]
fn the_other_version_is_tried_once_and_only_when_no_work_can_have_begun() {
    let old = "message/stream";
    let new = "SendStreamingMessage";
    let cases = [
        (-32601, Some(new), vec![old, new, new]),
        (-32009, Some(new), vec![old, new, new]),
        (-32601, None, vec![old, new, old, new]),
        (-32603, Some(new), vec![old, old]),
    ];
    for (code, spoken, expected) in cases {
        let agent = Server::with_card(card_for("0.3", "JSONRPC"), move |request| {
            let refusal = Reply::json(json!({ "error": { "code": code } }));
            if request.json()["method"].as_str() == spoken {
                Reply::sse([in_rpc(completed())])
            } else {
                refusal
            }
        });
        let chat = Chat::with(&agent.origin());
        assert_eq!(chat.ask("q").state == State::Completed, expected.len() == 3);
        chat.ask("q");
        assert_eq!(
            Vec::from_iter(
                agent
                    .questions()
                    .iter()
                    .map(|request| request.json()["method"].take())
            ),
            expected
        );
    }
}

#[test]
fn a_card_with_only_the_old_grpc_gets_a_clear_message() {
    let agent = Server::with_card(card_for("0.3", "GRPC"), |_| Reply::hang_up());
    assert_mentions(
        &error(&Chat::with(&agent.origin()).ask("q")),
        &["only GRPC", "JSON-RPC and REST"],
    );
}

#[test]
fn a_data_part_keeps_its_media_type_in_every_dialect() {
    let rows = json!({ "n": 1 });
    let kind = "application/vnd.vegalite+json";
    let cases = [
        (Dialect::Rpc10, json!({ "data": rows, "mediaType": kind })),
        (Dialect::Rest10, json!({ "data": rows, "media_type": kind })),
        (
            Dialect::Rpc03,
            json!({ "kind": "data", "data": rows, "mimeType": kind }),
        ),
        (
            Dialect::Rpc03,
            json!({ "kind": "data", "data": rows, "metadata": { "mimeType": kind } }),
        ),
        (
            Dialect::Rest03,
            json!({ "data": { "data": rows, "mediaType": kind } }),
        ),
        (
            Dialect::Google,
            json!({ "data": { "data": rows }, "mediaType": kind }),
        ),
    ];
    for (dialect, part) in cases {
        let event = dialect.read(&artifact("a", [part]).to_string());
        let Ok(Event::Artifact(update)) = event else {
            panic!("{event:?}");
        };
        let part = &update.artifact.parts[0];
        assert_eq!(part.content, Content::Data(rows.clone().into()));
        assert_eq!(part.media_type, kind, "{dialect:?}");
    }
}

#[test]
fn a_saved_agent_sets_the_metadata_of_its_messages_in_every_dialect() {
    for (version, binding) in DIALECTS {
        let agent = Server::with_card(card_for(version, binding), |_| Reply::sse([completed()]));
        Chat::saved(
            &agent.origin(),
            "message_metadata = { 'urn:place' = { floor = 3 } }",
        )
        .ask("q");
        assert_eq!(
            agent.questions()[0].message()["metadata"],
            json!({ "urn:place": { "floor": 3 } })
        );
    }
}
