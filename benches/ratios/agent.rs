//! A loopback agent whose bodies are built beforehand, so that serving one costs next to nothing.

use std::collections::HashMap;
use std::convert::Infallible;
use std::iter;
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::Body;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::serve::ListenerExt;
use axum::{Json, Router};
use bytes::Bytes;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::RESOURCE;
use crate::support::events::*;

/// The last words of every answer.
pub const END: &str = "ENDOFANSWER";

#[derive(Clone, Default)]
pub struct Agent {
    pub address: String,
    bodies: Arc<Mutex<HashMap<String, Bytes>>>,
}

impl Agent {
    pub fn start() -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap();
        let listener = runtime
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .unwrap();
        let address = format!(
            "http://{}/v1beta/a2a/{RESOURCE}",
            listener.local_addr().unwrap()
        );
        let agent = Self {
            address,
            ..Self::default()
        };
        let routes = Router::new()
            .fallback(get(Json(card())).post(answer_to))
            .with_state(agent.clone());
        let listener = listener.tap_io(|socket| socket.set_nodelay(true).unwrap());
        std::thread::spawn(move || runtime.block_on(axum::serve(listener, routes).into_future()));
        agent
    }

    /// Builds the answer to `SHAPE COUNT FRAMING`, and returns its size.
    pub fn prepare(&self, question: &str) -> usize {
        self.body(question).len()
    }

    fn body(&self, question: &str) -> Bytes {
        let mut bodies = self.bodies.lock().unwrap();
        let body = bodies.entry(question.into());
        body.or_insert_with(|| build_body(question).into()).clone()
    }
}

fn build_body(question: &str) -> String {
    let (shape, count, framing) = question.split(' ').collect_tuple().unwrap();
    let events = events(shape, count.parse().unwrap()).chain([answer(END), completed()]);
    if framing == "sse" {
        events.map(|event| format!("data: {event}\n\n")).collect()
    } else {
        let events = events.map(|event| format!("{event:#}"));
        format!("[{}]", events.format("\n,\r\n"))
    }
}

/// The amount in a row. The amounts are scattered, and the least is far from the top.
pub fn amount(row: usize) -> String {
    let cents = (row + 500_000) * 7_919_311 % 1_000_000;
    format!("{}.{:02}", cents / 100, cents % 100)
}

pub fn events(shape: &str, count: usize) -> Box<dyn Iterator<Item = Value>> {
    let chunk = |words: String| append("a", [text(&words)]);
    match shape {
        "lines" => {
            let lines = (0..count).map(|number| format!("Chunk {number} of the **answer**.\n\n"));
            Box::new(lines.map(chunk))
        }
        "scatter" => Box::new([chart(crate::charts::scatter(count))].into_iter()),
        "paragraph" => Box::new((0..count).map(|number| format!("word{number} ")).map(chunk)),
        "tokens" => Box::new((0..count).map(|number| token(number, &format!(" word{number}")))),
        "cumulative" => {
            let mut so_far = String::new();
            Box::new((0..count).map(move |number| {
                so_far += &format!("word{number} ");
                token(number, &so_far)
            }))
        }
        "money" => Box::new(iter::once(result("orders", &priced_orders(count)))),
        "averages" => Box::new(iter::once(result("delays", &averages(count)))),
        "prose" => Box::new(iter::once(answer(&prose(count)))),
        _ => Box::new(iter::once(result("orders", &orders(0..count)))),
    }
}

/// A working status that holds some of the answer.
fn token(number: usize, words: &str) -> Value {
    let id = json!({ "statusUpdate": { "status": { "message": { "messageId": format!("m{number}") } } } });
    with(status("working", [text(words)]), id)
}

/// This many bytes of real English, which compresses as an answer would.
fn prose(len: usize) -> String {
    let words = include_str!("../../LICENSE").split_whitespace().join(" ");
    words[words.len() - len..].to_owned()
}

pub fn orders(rows: Range<usize>) -> String {
    let mut table = String::from("| id | region | day | amount |\n|:--|:--|:--|:--|\n");
    for row in rows {
        let region = ["North", "South", "East", "West"][row % 4];
        let day = row % 28 + 1;
        table += &format!(
            "| {row} | {region} | 2026-02-{day:02} | {} |\n",
            amount(row)
        );
    }
    table
}

/// Little but digits in no order, which is the worst that a search filter can be given.
fn averages(rows: usize) -> String {
    let mut table = String::from("| id | mean | deviation |\n|:--|:--|:--|\n");
    for row in 0..rows {
        let mean = (row as f64 + 0.5).sqrt();
        table += &format!("| {row} | {mean} | {} |\n", mean.sqrt());
    }
    table
}

/// As many columns as [`orders`], two of them written as people write money and shares.
fn priced_orders(rows: usize) -> String {
    let mut table = String::from("| id | region | share | amount |\n|:--|:--|:--|:--|\n");
    for row in 0..rows {
        let region = ["North", "South", "East", "West"][row % 4];
        let share = format!("{}.{}%", row % 100, row % 7);
        let amount = askgrid::text::group_digits(&amount(row));
        table += &format!("| {row} | {region} | {share} | ${amount} |\n");
    }
    table
}

async fn answer_to(State(agent): State<Agent>, Json(request): Json<Value>) -> impl IntoResponse {
    // What follows a `#` only tells one question from another.
    let asked = request["message"]["content"][0]["text"].as_str().unwrap();
    let question = asked.split(" #").next().unwrap();
    let media_type = if question.ends_with("array") {
        "application/json"
    } else {
        "text/event-stream"
    };
    let body = if question == "endless" {
        endless_body()
    } else {
        agent.body(question).into()
    };
    ([(CONTENT_TYPE, media_type)], body)
}

/// A hundred chunks a second, which is faster than a model writes.
fn endless_body() -> Body {
    Body::from_stream(futures_util::stream::unfold((), async |()| {
        tokio::time::sleep(Duration::from_millis(10)).await;
        let event = format!("data: {}\n\n", append("a", [text("word ")]));
        Some((Ok::<_, Infallible>(event), ()))
    }))
}
