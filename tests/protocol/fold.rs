//! Events against the pure fold: appends, replacements, duplicates and spellings.

use std::time::Duration;

use askgrid::a2a::Dialect;
use askgrid::artifact::{Reader, Turn};
use askgrid::conversation::{Fold, Kind, Question, Record, State, Thread};
use serde_json::{Value, json};

use crate::chat::{error, printed};
use crate::support::assert_mentions;
use crate::support::events::*;

pub fn fold_texts(thread: Thread, events: impl IntoIterator<Item = String>) -> Turn {
    let mut fold = Fold::new(Question {
        id: "ours".into(),
        ..Question::new(Kind::Ask, "How many?", thread)
    });
    for text in events {
        fold.apply(&Record::Event {
            dialect: Dialect::Google,
            text: text.into(),
        });
    }
    Reader::default().read(&fold, Duration::ZERO)
}

pub fn fold(events: impl IntoIterator<Item = Value>) -> Turn {
    fold_texts(
        Thread::default(),
        events.into_iter().map(|event| event.to_string()),
    )
}

fn put(id: &str, words: &str) -> Value {
    artifact(id, [text(words)])
}

fn add(id: &str, words: &str) -> Value {
    append(id, [text(words)])
}

fn with_history(task: Value, history: Value) -> Value {
    with(task, json!({ "task": { "history": history } }))
}

fn ours() -> Value {
    json!({ "messageId": "ours", "role": "ROLE_USER", "content": [text("How many?")] })
}

#[test]
fn chunks_append_or_replace_and_show_once() {
    let snapshot = task("working", [put("a", "Q1 was flat")]);
    let cases = [
        (
            vec![
                put("a", "Q1 "),
                add("a", "was "),
                last_chunk(add("a", "flat")),
                snapshot,
            ],
            "Q1 was flat",
        ),
        (vec![add("b", "x")], "x"),
        (
            vec![put("a", "draft"), last_chunk(put("a", "final"))],
            "final",
        ),
        (
            vec![put("a", "no "), add("a", "last chunk")],
            "no last chunk",
        ),
        (
            vec![put("a", "one"), put("b", "two"), add("a", " more")],
            "one more\n\ntwo",
        ),
        (
            vec![put("", "one"), put("", "two"), add("", " more")],
            "one\n\ntwo more",
        ),
    ];
    for (events, expected) in cases {
        let turn = fold(events.into_iter().chain([completed()]));
        assert_eq!(
            (turn.state, turn.text().as_str()),
            (State::Completed, expected)
        );
    }
}

#[test]
fn text_after_a_table_is_no_cell_but_a_row_may_come_in_pieces() {
    let whole = ["|k|v|\n|-|-|\n|a|1|".to_owned(), "Total is 1".to_owned()];
    let letters = Vec::from_iter(whole.concat().chars().map(String::from));
    for parts in [&whole[..], &letters] {
        let turn = printed(&fold([artifact("a", parts.iter().map(|part| text(part)))]));
        assert_eq!(
            json!([turn["results"][0]["rows"], turn["text"]]),
            json!([[["a", 1]], "Total is 1"])
        );
    }
}

#[test]
fn our_own_question_and_an_echoed_answer_show_once() {
    let echo = with(
        status("submitted", []),
        json!({ "statusUpdate": { "status": { "message": ours() } } }),
    );
    let working = status("working", [text("12 rows")]);
    let turn = fold([
        echo.clone(),
        working.clone(),
        last_chunk(put("a", "12 rows")),
        completed(),
    ]);
    assert_eq!((turn.text().as_str(), turn.steps.len()), ("12 rows", 0));
    assert_eq!(fold([echo, working, completed()]).text(), "12 rows");
}

#[test]
fn every_state_is_read_by_name_and_by_number() {
    let states = [
        ("TASK_STATE_UNSPECIFIED", State::Working),
        ("TASK_STATE_SUBMITTED", State::Submitted),
        ("TASK_STATE_WORKING", State::Working),
        ("TASK_STATE_COMPLETED", State::Completed),
        ("TASK_STATE_FAILED", State::Failed),
        ("TASK_STATE_CANCELLED", State::Cancelled),
        ("TASK_STATE_INPUT_REQUIRED", State::InputRequired),
        ("TASK_STATE_REJECTED", State::Rejected),
        ("TASK_STATE_AUTH_REQUIRED", State::AuthRequired),
        ("TASK_STATE_OF_NEXT_YEAR", State::Working),
    ];
    for (number, (name, state)) in states.into_iter().enumerate() {
        for spelling in [json!(name), json!(number), json!(number as f64)] {
            assert_eq!(
                fold([json!({ "statusUpdate": { "status": { "state": spelling } } })]).state,
                state
            );
        }
    }
}

#[test]
fn names_may_be_snake_case_and_unknown_things_are_passed_over() {
    let bytes =
        json!({ "file": { "file_with_bytes": "-_8", "mime_type": "image/png", "name": "a.png" } });
    let update =
        json!({ "role": 2, "message_id": "m", "parts": [{ "text": "Which year?", "novel": 1 }] });
    let turn = fold([
        json!({ "weatherUpdate": { "sky": "clear" } }),
        json!({
            "artifact_update": {
                "context_id": "c9",
                "artifact": { "parts": [bytes] },
                "last_chunk": null,
            },
        }),
        json!({
            "status_update": {
                "task_id": "t9",
                "status": { "state": 6, "update": update },
                "novel": [],
            },
        }),
    ]);
    assert_eq!(
        (turn.state, turn.text().as_str()),
        (State::InputRequired, "Which year?")
    );
    assert_eq!(
        (
            turn.thread.context_id.as_str(),
            turn.thread.task_id.as_str()
        ),
        ("c9", "t9")
    );
    assert_eq!(
        printed(&turn)["files"],
        json!([{ "name": "a.png", "media_type": "image/png", "size": 2 }])
    );
}

#[test]
fn a_direct_message_is_a_whole_answer() {
    for key in ["message", "msg"] {
        let turn =
            fold([json!({ key: with(message([text("Hello")]), json!({ "contextId": "c2" })) })]);
        assert_eq!(
            (turn.state, turn.text().as_str()),
            (State::Completed, "Hello")
        );
        assert_eq!(turn.thread.context_id, "c2");
    }
}

#[test]
fn a_snapshot_shows_only_the_history_after_our_question() {
    let history = json!([
        message([text("Long ago")]),
        ours(),
        message([text("Reading")])
    ]);
    let turn = fold([with_history(task("completed", [put("a", "42")]), history)]);
    assert_eq!(
        Vec::from_iter(turn.steps.iter().map(|step| step.title.as_str())),
        ["Reading"]
    );
    assert_eq!(turn.text(), "42");
}

#[test]
fn messages_without_ids_are_not_repeated_by_each_snapshot() {
    let history = json!([{ "content": [text("Reading")] }, { "content": [text("Counting")] }]);
    let snapshot = with_history(task("working", []), history);
    assert_eq!(fold([snapshot.clone(), snapshot]).steps.len(), 2);
}

#[test]
fn a_reply_does_not_repeat_what_its_task_showed_before() {
    let asks = status("input_required", [text("Which year?")]);
    let first = fold([put("a", "So far"), asks.clone()]);
    let stale = json!({ "task": { "status": asks["statusUpdate"]["status"] } });
    let stale = with(task("working", [put("a", "So far")]), stale).to_string();
    assert_eq!(
        fold_texts(first.thread.clone(), [stale.clone()]).state,
        State::Working
    );
    let last = task("completed", [put("a", "So far"), put("b", "2024 it is")]).to_string();
    assert_eq!(fold_texts(first.thread, [stale, last]).text(), "2024 it is");
}

#[test]
fn the_past_of_a_task_does_not_undo_its_present() {
    let at = |state, time| {
        with(
            status(state, []),
            json!({ "statusUpdate": { "status": { "timestamp": time } } }),
        )
    };
    let working = at("working", "2026-01-01T12:00:00Z");
    assert_eq!(
        fold([
            working.clone(),
            at("input_required", "2026-01-01T12:30:00+01:00")
        ])
        .state,
        State::Working
    );
    assert_eq!(
        fold([working.clone(), at("input_required", "noon")]).state,
        State::InputRequired
    );
    assert_eq!(
        fold([working, at("completed", "2026-01-01T11:00:00Z")]).state,
        State::Completed
    );

    let turn = fold([
        put("a", "whole"),
        completed(),
        task("working", [put("a", "who")]),
    ]);
    assert_eq!(
        (turn.state, turn.text().as_str()),
        (State::Completed, "whole")
    );
}

#[test]
fn whole_numbers_that_arrive_as_floats_are_whole() {
    let table = json!({ "rowCount": 1.0, "columns": ["year", "share"], "rows": [[2024.0, 0.5]] });
    let turn = fold([
        artifact("a", [data(table)]),
        json!({ "error": { "code": 500.0 } }),
    ]);
    assert_eq!(
        printed(&turn)["results"][0]["rows"].to_string(),
        "[[2024,0.5]]"
    );
    assert_mentions(&error(&turn), &["500"]);
}

#[test]
fn what_google_sends_twice_is_one_result() {
    let mut events = revenue();
    events.insert(
        3,
        with(
            events[1].clone(),
            json!({ "artifactUpdate": { "artifact": { "artifactId": "again" } } }),
        ),
    );
    let turn = printed(&fold(events));
    let [result] = &turn["results"].as_array().unwrap()[..] else {
        panic!("{turn}")
    };
    assert_eq!(
        result["rows"],
        json!([["West", 1730], ["North", 1200], ["South", 950]])
    );
    assert_eq!(
        (&result["name"], &result["chart"]["mark"]),
        (&json!("revenue_by_region"), &json!("bar"))
    );
    assert_mentions(result["sql"].as_str().unwrap(), &["SELECT region"]);
    assert_eq!(turn["follow_ups"], json!(["How did West change by month?"]));
}
