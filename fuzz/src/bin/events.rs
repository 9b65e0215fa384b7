//! A response body, through its framing and a dialect to a turn. The first byte picks the dialect
//! and a chunk size.
#![no_main]

use askgrid::a2a::Dialect::{Google, Rest03, Rest10, Rpc03, Rpc10};
use askgrid::a2a::framing::Framing;
use askgrid::conversation::{Kind, Record};
use bytes::Bytes;
use futures_util::{FutureExt, StreamExt, stream};

/// The events before the first error.
fn events(framing: Framing, body: &[u8], chunk: usize) -> Vec<String> {
    let chunks: Vec<_> = body
        .chunks(chunk)
        .map(|chunk| Ok(Bytes::copy_from_slice(chunk)))
        .collect();
    let mut events = framing.events(stream::iter(chunks));
    std::iter::from_fn(|| events.next().now_or_never()??.ok()).collect()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, body)) = input.split_first() else {
        return;
    };
    let dialect = [Google, Rest03, Rpc03, Rest10, Rpc10][usize::from(choice) % 5];
    let framing = if body.starts_with(b"[") || body.starts_with(b"{") {
        Framing::Json
    } else {
        Framing::ServerSentEvents
    };
    let whole = events(framing, body, usize::MAX);
    assert_eq!(events(framing, body, usize::from(choice) / 5 + 1), whole);
    let records = whole.into_iter().map(|text| Record::Event {
        dialect,
        text: text.into(),
    });
    askgrid_fuzz::check_turn(&askgrid_fuzz::read(Kind::Ask, records.collect()));
});
