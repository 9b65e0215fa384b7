//! Seeded properties of whole answers: how the bytes are split, cut, framed or saved changes
//! nothing.

use askgrid::a2a::framing::Framing;
use askgrid::artifact::Turn;
use askgrid::conversation::{State, Thread};
use bytes::Bytes;
use futures_util::{FutureExt, StreamExt, stream};
use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

use crate::chat::{Chat, printed};
use crate::fold::{fold, fold_texts};
use crate::support::events::*;
use crate::support::{Reply, Server, seeded};

/// Text with all that a framing could trip over.
const WORDS: &str = "[a-c \\n\\r\"\\\\{}\\[\\],:é売👩\u{feff}]{1,12}";

/// The chunks of each of several artifacts.
fn chunks() -> impl Strategy<Value = Vec<Vec<String>>> {
    prop::collection::vec(prop::collection::vec(WORDS, 1..4), 1..4)
}

fn streamed(artifacts: &[Vec<String>]) -> Vec<Value> {
    let mut events = Vec::new();
    for (id, chunks) in artifacts.iter().enumerate() {
        let id = id.to_string();
        events.push(artifact(&id, [text(&chunks[0])]));
        for chunk in &chunks[1..] {
            events.push(append(&id, [text(chunk)]));
        }
    }
    events.extend_from_slice(&revenue()[1..5]);
    events.push(completed());
    events
}

fn blocking(artifacts: &[Vec<String>]) -> Value {
    let whole = artifacts
        .iter()
        .enumerate()
        .map(|(id, chunks)| artifact(&id.to_string(), [text(&chunks.concat())]));
    task("completed", whole.chain(revenue()[1..5].to_vec()))
}

/// Each framing of `events`, ending with the last event's closing brace.
fn bodies(events: &[Value]) -> [(Framing, String); 3] {
    let each = |spell: fn(&Value) -> String, between| {
        Vec::from_iter(events.iter().map(spell)).join(between)
    };
    let spread = |event: &Value| format!("data: {event:#}").replace('\n', "\r\ndata: ");
    [
        (
            Framing::Json,
            format!("[{}", each(|event| format!("{event:#}"), "\n,\r\n")),
        ),
        (
            Framing::ServerSentEvents,
            each(|event| format!("data: {event}"), "\n\n: ping\n\n"),
        ),
        (
            Framing::ServerSentEvents,
            format!("\u{feff}{}", each(spread, "\r\n\r\n")),
        ),
    ]
}

fn read<'a>(framing: Framing, pieces: impl IntoIterator<Item = &'a [u8]>) -> Turn {
    let pieces = Vec::from_iter(
        pieces
            .into_iter()
            .map(|piece| Ok(Bytes::copy_from_slice(piece))),
    );
    let events: Vec<_> = framing
        .events(stream::iter(pieces))
        .collect()
        .now_or_never()
        .unwrap();
    fold_texts(Thread::default(), events.into_iter().map_while(Result::ok))
}

#[test]
fn a_stream_that_comes_a_byte_at_a_time_gives_the_same_turn() {
    let events = streamed(&[vec!["é\\".into(), "\"売}".into()]]);
    for (framing, body) in bodies(&events) {
        assert_eq!(
            printed(&read(framing, body.as_bytes().chunks(1))),
            printed(&fold(events.clone()))
        );
    }
}

#[test]
fn a_stream_cut_at_any_byte_of_its_last_event_is_not_completed() {
    for (framing, body) in bodies(&[completed()]) {
        for cut in 0..body.len() {
            assert_ne!(
                read(framing, [&body.as_bytes()[..cut]]).state,
                State::Completed
            );
        }
    }
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_stream_split_at_any_byte_gives_the_same_turn(artifacts in chunks(), at: Index) {
        let events = streamed(&artifacts);
        for (framing, body) in bodies(&events) {
            let (before, after) = body.as_bytes().split_at(at.index(body.len()));
            let turn = read(framing, [before, after]);
            prop_assert_eq!(printed(&turn), printed(&fold(events.clone())));
        }
    }

    #[test]
    fn a_stream_cut_at_any_byte_gives_a_prefix_and_is_not_completed(
        artifacts in chunks(),
        at: Index,
    ) {
        let events = streamed(&artifacts);
        let content = |turn: &Turn| json!([turn.text(), printed(turn)["results"]]);
        let prefix = |count: usize| content(&fold(events[..count].to_vec()));
        let prefixes = Vec::from_iter((0..events.len()).map(prefix));
        for (framing, body) in bodies(&events) {
            let turn = read(framing, [&body.as_bytes()[..at.index(body.len())]]);
            prop_assert!(turn.state.is_running() && prefixes.contains(&content(&turn)));
        }
    }

    #[test]
    fn streamed_and_blocking_answers_agree(artifacts in chunks()) {
        let whole = fold([blocking(&artifacts)]);
        prop_assert_eq!(printed(&fold(streamed(&artifacts))), printed(&whole));
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn what_is_saved_reopens_equal(
        artifacts in chunks(),
        question in WORDS,
        sent: Index,
        is_whole: bool,
    ) {
        let mut events = streamed(&artifacts);
        if !is_whole {
            events.truncate(sent.index(events.len()));
        }
        let agent = Server::agent(Reply::sse(events));
        let mut chat = Chat::with(&agent.address());
        let live = chat.ask(&question);
        chat.restart();
        let saved = &chat.turns()[0];
        prop_assert_eq!((printed(saved), &saved.thread), (printed(&live), &live.thread));
    }
}
