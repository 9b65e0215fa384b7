//! What the official SDK's server never sends: broken, endless and hostile responses. The tests in
//! `tests/peers` show that the two agree on the rest.

use std::convert::Infallible;

use bytes::Bytes;
use http_body_util::StreamBody;
use proptest::prelude::*;
use reqwest::header::HeaderMap;
use serde_json::{Value, json};

use super::schema::builtin;
use super::wire::{WireValue, put_record};
use super::*;
use crate::a2a::Event;

fn record(number: u64, bytes: &[u8]) -> Vec<u8> {
    let mut message = Vec::new();
    put_record(&mut message, number, WireValue::Bytes(bytes));
    message
}

fn framed(message: &[u8]) -> Vec<u8> {
    let length = u32::try_from(message.len()).unwrap().to_be_bytes();
    [&[0], &length[..], message].concat()
}

fn greeting() -> Value {
    json!({ "message": { "role": "ROLE_AGENT", "parts": [{ "text": "Olá" }] } })
}

/// What is read from a response whose body comes a byte at a time, and then has these trailers.
async fn read(body: &[u8], trailers: &[(&'static str, &str)]) -> Vec<Result<String, Error>> {
    let mut frames: Vec<_> = body
        .chunks(1)
        .map(|byte| http_body::Frame::data(Bytes::copy_from_slice(byte)))
        .collect();
    let mut headers = HeaderMap::new();
    for (name, value) in trailers {
        headers.insert(*name, value.parse().unwrap());
    }
    frames.push(http_body::Frame::trailers(headers));
    let body = Body::wrap(StreamBody::new(
        stream::iter(frames).map(Ok::<_, Infallible>),
    ));
    let mut response = axum::http::Response::new(body);
    response
        .headers_mut()
        .insert(CONTENT_TYPE, MEDIA_TYPE.parse().unwrap());

    let method = Method::of(Call::Subscribe("t1")).unwrap();
    method
        .events(response.into(), Duration::MAX)
        .unwrap()
        .collect()
        .await
}

#[test]
fn a_message_has_the_bytes_that_protobuf_gives_it() {
    let json =
        json!({ "tenant": "a", "configuration": { "historyLength": 300 }, "metadata": { "n": 1 } });
    let bytes =
        b"\x0a\x01a\x1a\x03\x18\xac\x02\x22\x10\x0a\x0e\x0a\x01n\x12\x09\x11\0\0\0\0\0\0\xf0\x3f";
    assert_eq!(encode::message(schema::SEND_REQUEST, &json), bytes);
    assert_eq!(
        decode::to_json(schema::SEND_REQUEST, bytes).unwrap(),
        json.to_string()
    );
}

#[test]
fn data_keeps_its_values_and_the_order_of_its_keys() {
    let data = json!({ "z": [1200, -0.1, 1e300, null, true, "\"売\n"], "a": {}, "": [[]] });
    let event =
        json!({ "message": { "parts": [{ "data": data }, { "raw": "AP8=" }, { "text": "" }] } });
    let message = encode::message(schema::EVENT, &event);
    assert_eq!(
        decode::to_json(schema::EVENT, &message).unwrap(),
        event.to_string()
    );
}

#[test]
fn unknown_fields_are_passed_over_and_an_unknown_state_keeps_its_number() {
    let mut status = record(99, b"novel");
    put_record(&mut status, 98, WireValue::Fixed32(7));
    put_record(&mut status, 1, WireValue::Varint(42));
    let task = decode::to_json(schema::TASK, &record(3, &status));
    assert_eq!(task.unwrap(), r#"{"status":{"state":42}}"#);
}

#[test]
fn the_limits_on_an_event_hold() {
    let mut nested = Vec::new();
    for _ in 0..1000 {
        nested = record(builtin::LIST_VALUE, &record(builtin::LIST_VALUES, &nested));
    }
    let deep = record(2, &record(5, &record(4, &nested)));
    assert_eq!(
        decode::to_json(schema::EVENT, &deep),
        Err(limits::NESTING.into())
    );

    let empty_parts = record(2, &record(5, &[]).repeat(limits::OBJECTS.most()));
    assert_eq!(
        decode::to_json(schema::EVENT, &empty_parts),
        Err(limits::OBJECTS.into())
    );
}

#[tokio::test]
async fn messages_are_read_however_they_are_split() {
    let body = framed(&encode::message(schema::EVENT, &greeting())).repeat(2);
    let events = read(&body, &[("grpc-status", "0")]).await;
    assert_eq!(
        events,
        [Ok(greeting().to_string()), Ok(greeting().to_string())]
    );
}

#[tokio::test]
async fn a_broken_response_keeps_what_came_before_and_says_why() {
    let cases: [(&[u8], Option<&str>, &str); 6] = [
        (b"", None, "cut: it ended without a gRPC status"),
        (b"", Some("14"), "cut: the gRPC call ended as UNAVAILABLE"),
        (
            b"\0\0\0\0\x09\x12",
            Some("0"),
            "cut: it ended in the middle of an event",
        ),
        (
            b"\0\0\0\0\x02\x12\x7f",
            Some("0"),
            "a malformed gRPC message",
        ),
        (b"\x01\0\0\0\0", Some("0"), "compressed"),
        (b"\0\xff\xff\xff\xff", Some("0"), "64 MB for one event"),
    ];
    for (ending, status, words) in cases {
        let body = [
            &framed(&encode::message(schema::EVENT, &greeting())),
            ending,
        ]
        .concat();
        let trailers = Vec::from_iter(status.map(|code| ("grpc-status", code)));
        let events = read(&body, &trailers).await;
        let [Ok(first), Err(error)] = &events[..] else {
            panic!("{events:?}");
        };
        assert_eq!(*first, greeting().to_string());
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[tokio::test]
async fn a_status_reads_as_the_error_that_rest_would_give() {
    use base64::Engine;

    let violation = json!({ "fieldViolations": [{ "field": "id", "description": "too long" }] });
    let any = [
        record(
            builtin::ANY_TYPE_URL,
            b"type.googleapis.com/google.rpc.BadRequest",
        ),
        record(
            builtin::ANY_VALUE,
            &encode::message(schema::BAD_REQUEST, &violation),
        ),
    ];
    let details = base64::engine::general_purpose::STANDARD.encode(record(3, &any.concat()));
    let trailers = [
        ("grpc-status", "3"),
        ("grpc-message", "Inv%C3%A1lido"),
        ("grpc-status-details-bin", &details),
    ];

    let event = read(b"", &trailers).await.remove(0).unwrap();
    let Ok(Event::Error(refusal)) = Dialect::Rest10.read(&event) else {
        panic!("{event}");
    };
    assert_eq!(
        refusal.to_string(),
        "The agent answered 400 Bad Request: Inválido (id: too long)"
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(2026),
        failure_persistence: None,
        ..ProptestConfig::with_cases(2000)
    })]

    #[test]
    fn a_damaged_message_is_refused_or_gives_json(at: prop::sample::Index, byte: u8) {
        let data = json!({ "rows": [{ "a": 1.5, "b": [null, true, "x"] }] });
        let status = json!({
            "state": "TASK_STATE_WORKING",
            "message": { "parts": [{ "data": data }] },
        });
        let mut message = encode::message(schema::TASK, &json!({ "id": "t1", "status": status }));
        *at.get_mut(&mut message) = byte;
        if let Ok(json) = decode::to_json(schema::TASK, &message) {
            prop_assert!(serde_json::from_str::<Value>(&json).is_ok(), "{json}");
        }
    }
}
