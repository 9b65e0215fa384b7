//! Every behaviour of the official SDK's agents, over all four dialects.

use askgrid::conversation::State;
use serde_json::json;

use crate::chat::{Chat, home_with};
use crate::peer::{Peer, ask, reply};
use crate::support::{Home, Reply, Server, assert_mentions, wait_until};

pub fn answers(home: &Home) {
    assert_eq!(
        ask(home, 0, &["hello"])["text"],
        "Hello from the SDK agent."
    );
    assert_eq!(ask(home, 0, &["chunks 4"])["text"], "w0 w1 w2 w3");
    assert_eq!(ask(home, 0, &["slow 1"])["text"], "Slow work done.");
    assert_eq!(
        reply(home, &ask(home, 0, &["count"]), "count")["text"],
        "Turn 2 in this context"
    );
    for (question, state, words) in [
        ("fail", "failed", "Failed on"),
        ("reject", "rejected", "Rejected on"),
    ] {
        let turn = ask(home, 1, &[question]);
        assert_eq!(
            json!([turn["state"], turn["error"]]),
            json!([state, format!("{words} purpose.")])
        );
    }
    let waits = [
        ("ask", "input_required", "Which year?", "Year: 2024"),
        (
            "auth",
            "auth_required",
            "Sign in to continue.",
            "Signed in.",
        ),
    ];
    for (question, state, prompt, answer) in waits {
        let turn = ask(home, 3, &[question]);
        assert_eq!(json!([turn["state"], turn["text"]]), json!([state, prompt]));
        assert_eq!(reply(home, &turn, "2024")["text"], answer);
    }

    home.write("a.png", [0x89, 0xff, 0, 1, 2]);
    home.write("b.txt", "abcd");
    let turn = ask(
        home,
        0,
        &[
            "--attach",
            "a.png",
            "--attach",
            "b.txt",
            "--attach",
            "gs://b/c.pdf",
            "attach",
        ],
    );
    let files = "a.png (image/png, 5 bytes)\n\
                 b.txt (text/plain, 4 bytes)\n\
                 c.pdf (application/pdf, gs://b/c.pdf)";
    assert_eq!(turn["text"], files);
    report(home);
}

fn report(home: &Home) {
    let turn = ask(home, 0, &["report"]);
    assert_eq!(
        turn["text"],
        "# Revenue by region\n\n**West** leads with 1730, ahead of North and South."
    );
    assert_eq!(
        turn["files"],
        json!([{ "name": "revenue.csv", "media_type": "text/csv", "size": 46 }])
    );
    let [result] = &turn["results"].as_array().unwrap()[..] else {
        panic!("{turn:#}")
    };
    assert_mentions(
        result["sql"].as_str().unwrap(),
        &["SELECT region", "GROUP BY region"],
    );
    assert_eq!(result["chart"]["mark"], "bar");
    // A protobuf Struct keeps no order, so either column may come first.
    let column = |name| {
        let at = result["columns"]
            .as_array()
            .unwrap()
            .iter()
            .position(|column| column == name)
            .unwrap();
        Vec::from_iter(
            result["rows"]
                .as_array()
                .unwrap()
                .iter()
                .map(|row| &row[at]),
        )
    };
    assert_eq!(
        json!([column("region"), column("revenue")]),
        json!([["North", "South", "West"], [1200, 950, 1730]])
    );
}

pub fn is_cancelled_and_resumed(url: &str) {
    let mut chat = Chat::with(url);
    let turn = chat.interrupt("slow", "INT").exits(1).json();
    assert_eq!(turn["state"], "cancelled");
    assert_mentions(
        turn["error"].as_str().unwrap(),
        &["The agent has cancelled the task."],
    );

    chat.interrupt("slow 4", "KILL");
    assert_eq!(chat.turns()[0].state, State::Interrupted);
    chat.home
        .run(&["contexts", "resume", &chat.context.id])
        .exits(0);
    let [turn] = &chat.turns()[..] else { panic!() };
    let mut steps = Vec::from_iter(turn.steps.iter().map(|step| step.title.clone()));
    steps.sort();
    assert_eq!(steps, [1, 2, 3, 4].map(|step| format!("Step {step} of 4")));
    assert_eq!(
        (turn.state, turn.text().as_str()),
        (State::Completed, "Slow work done.")
    );
}

pub fn pushes(url: &str, flags: &[&str]) {
    let hook = Server::new(|_| Reply::json(json!({})));
    let push = format!(
        "push = {{ url = '{}', token = {{ command = 'echo hook-token' }} }}",
        hook.origin()
    );
    let options = format!(
        "history_length = 1\noutput_modes = ['text/plain']\nmetadata = {{ a = 1 }}\n{push}"
    );
    ask(&home_with(url, &options), 0, &[flags, &["count"]].concat());
    wait_until("the webhook is called", || !hook.requests().is_empty());
    assert_eq!(
        hook.requests()[0].header("x-a2a-notification-token"),
        Some("hook-token")
    );
}

fn streaming(version: &str, transport: &str, dialect: &str) {
    let agent = Peer::sdk(version, transport, &[]);
    let home = home_with(&agent.url, "");
    assert_mentions(&home.run(&["card"]).exits(0).stdout, &[dialect]);
    answers(&home);
    is_cancelled_and_resumed(&agent.url);
    pushes(&agent.url, &[]);
}

fn polled_and_signed_in(version: &str, transport: &str) {
    let agent = Peer::sdk(
        version,
        transport,
        &["--no-streaming", "--bearer", "the-token"],
    );
    assert_eq!(
        ask(&home_with(&agent.url, ""), 3, &["hello"])["state"],
        "auth_required"
    );
    let home = home_with(&agent.url, "token = { command = 'echo the-token' }");
    assert_mentions(
        &home.run(&["card"]).exits(0).stdout,
        &["(extended)", "with bearer"],
    );
    answers(&home);
    assert_eq!(
        ask(&home, 0, &["--no-stream", "slow 1"])["text"],
        "Slow work done."
    );
}

fn polled(version: &str, transport: &str) {
    let agent = Peer::sdk(version, transport, &["--no-streaming"]);
    is_cancelled_and_resumed(&agent.url);
}

macro_rules! dialects {
    ($($name:ident: $version:literal, $transport:literal, $dialect:literal;)*) => {$(
        mod $name {
            #[test]
            #[ignore = "needs Python"]
            fn streams_cancels_resumes_and_pushes() {
                super::streaming($version, $transport, $dialect);
            }

            #[test]
            #[ignore = "needs Python"]
            fn answers_without_streaming_behind_a_bearer_token() {
                super::polled_and_signed_in($version, $transport);
            }

            #[test]
            #[ignore = "needs Python"]
            fn cancels_and_resumes_without_streaming() {
                super::polled($version, $transport);
            }
        }
    )*};
}

dialects! {
    json_rpc_0_3: "v03", "jsonrpc", "A2A 0.3 over JSON-RPC";
    rest_0_3: "v03", "rest", "A2A 0.3 over REST";
    json_rpc_1_0: "v10", "jsonrpc", "A2A 1.0 over JSON-RPC";
    rest_1_0: "v10", "rest", "A2A 1.0 over REST";
}
