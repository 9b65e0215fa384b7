//! A loopback agent whose bodies are built beforehand, so that serving one costs next to nothing.

use std::collections::HashMap;
use std::convert::Infallible;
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
use serde_json::Value;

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
        let build = || {
            let (shape, count, framing) = question.split(' ').collect_tuple().unwrap();
            let events = events(shape, count.parse().unwrap()).chain([answer(END), completed()]);
            match framing {
                "sse" => events
                    .map(|event| format!("data: {event}\n\n"))
                    .collect::<String>()
                    .into(),
                _ => format!(
                    "[{}]",
                    events.map(|event| format!("{event:#}")).format("\n,\r\n")
                )
                .into(),
            }
        };
        self.bodies
            .lock()
            .unwrap()
            .entry(question.into())
            .or_insert_with(build)
            .clone()
    }
}

/// Scattered, and with its least value far from the top.
pub fn amount(row: usize) -> String {
    let cents = (row + 500_000) * 7_919_311 % 1_000_000;
    format!("{}.{:02}", cents / 100, cents % 100)
}

pub fn events(shape: &str, count: usize) -> Box<dyn Iterator<Item = Value>> {
    let chunk = |words: String| append("a", [text(&words)]);
    match shape {
        "lines" => Box::new(
            (0..count).map(move |number| chunk(format!("Chunk {number} of the **answer**.\n\n"))),
        ),
        "paragraph" => Box::new((0..count).map(move |number| chunk(format!("word{number} ")))),
        _ => {
            let row = |row: usize| {
                let (region, day) = (["North", "South", "East", "West"][row % 4], row % 28 + 1);
                format!(
                    "| {row} | {region} | 2026-02-{day:02} | {} |\n",
                    amount(row)
                )
            };
            let head = "| id | region | day | amount |\n|:--|:--|:--|:--|\n".to_owned();
            Box::new([result("orders", &(head + &(0..count).map(row).join("")))].into_iter())
        }
    }
}

async fn answer_to(State(agent): State<Agent>, Json(request): Json<Value>) -> impl IntoResponse {
    let question = request["message"]["content"][0]["text"]
        .as_str()
        .unwrap()
        .split(" #")
        .next()
        .unwrap();
    let media_type = if question.ends_with("array") {
        "application/json"
    } else {
        "text/event-stream"
    };
    // A hundred chunks a second, which is faster than a model writes.
    let endless = futures_util::stream::unfold((), async |()| {
        tokio::time::sleep(Duration::from_millis(10)).await;
        Some((
            Ok::<_, Infallible>(format!("data: {}\n\n", append("a", [text("word ")]))),
            (),
        ))
    });
    let body = if question == "endless" {
        Body::from_stream(endless)
    } else {
        agent.body(question).into()
    };
    ([(CONTENT_TYPE, media_type)], body)
}
