//! `ask`: its JSON, its exit codes, and what a context carries from one process to the next.

use serde_json::json;

use crate::support::events::*;
use crate::support::{Home, Output, RESOURCE, Reply, Server, assert_mentions, wait_until};
use crate::{analyst, echo, finish};

#[test]
fn the_json_turn_has_every_key_of_the_contract() {
    let home = Home::new();
    let agent = analyst();
    let output = home
        .ask(&["--agent", &agent.address(), "Revenue?"])
        .exits(0);
    let turn = output.json();
    let expected = json!({
        "question": "Revenue?", "state": "completed", "error": null,
        "text": "West leads with 1,730.",
        "files": [], "data": [], "follow_ups": ["How did West change by month?"],
    });
    let result = json!({
        "name": "revenue_by_region", "columns": ["region", "total_revenue"],
        "rows": [["West", 1730], ["North", 1200], ["South", 950]], "verified": false, "job": null,
        "sql": "SELECT region, SUM(amount) AS total_revenue FROM orders GROUP BY region",
        "chart": { "mark": "bar" },
    });
    assert_eq!(turn, with(turn.clone(), expected));
    assert_eq!(
        turn["results"],
        json!([with(turn["results"][0].clone(), result)])
    );
    let id = turn["context"].as_str().unwrap();
    assert_mentions(&output.stderr, &[id, "Reading the tables"]);
    assert_eq!(
        home.show(id),
        json!({ "id": id, "title": "Revenue?", "turns": [turn] })
    );
}

#[test]
fn each_ending_has_its_state_and_exit_code_and_prints_the_turn() {
    let ending = |state| Reply::array([status(state, [text("The reason")])]);
    for (reply, state, code, key, words) in [
        (ending("failed"), "failed", 1, "error", "The reason"),
        (ending("rejected"), "rejected", 1, "error", "The reason"),
        (ending("cancelled"), "cancelled", 1, "error", "The reason"),
        (
            ending("input_required"),
            "input_required",
            3,
            "text",
            "The reason",
        ),
        (
            ending("auth_required"),
            "auth_required",
            3,
            "text",
            "The reason",
        ),
        (
            Reply::array([answer("Half")]).cut(),
            "interrupted",
            1,
            "text",
            "Half",
        ),
        (
            Reply::error(401, "Who?"),
            "auth_required",
            3,
            "error",
            "agents login",
        ),
        (Reply::error(403, "No"), "failed", 1, "error", "403"),
    ] {
        let agent = Server::agent(reply);
        let turn = Home::new()
            .ask(&["--agent", &agent.address(), "Well?"])
            .exits(code)
            .json();
        assert_eq!(turn["state"], state);
        assert_mentions(turn[key].as_str().unwrap(), &[words]);
    }
}

#[test]
fn wrong_usage_exits_2_and_sends_and_saves_nothing() {
    let home = Home::new();
    let agent = echo();
    let address = agent.address();
    for (arguments, words) in [
        (&[" "][..], "empty"),
        (&["--format", "xml", "Q"], "xml"),
        (&["--context", "nope", "Q"], "no context nope"),
        (&["--attach", "gone.csv", "Q"], "gone.csv"),
        (&["--output", "a.docx", "Q"], ".xlsx"),
        (&["--output", "gone/a.csv", "Q"], "folder does not exist"),
        (&["--table", "orders", "Q"], "PROJECT.DATASET.TABLE"),
        (&["--fresh", "Q"], "--context"),
    ] {
        let output = home
            .run(&[&["ask", "--agent", &address], arguments].concat())
            .exits(2);
        assert_mentions(&output.stderr, &[words]);
        assert_eq!(output.stdout, "");
    }
    assert_mentions(
        &home.run(&["ask", "--agent", "salse", "Q"]).exits(2).stderr,
        &["salse", "agents list"],
    );
    assert_mentions(
        &home.run(&["--agent", &address, "ask", "Q"]).exits(2).stderr,
        &["after the command"],
    );
    assert_mentions(&home.run(&[]).exits(2).stderr, &["askgrid ask"]);
    assert_eq!(agent.requests().len(), 0);
    assert_eq!(home.list().len(), 0);
}

#[test]
fn a_question_on_stdin_is_the_same_however_it_was_saved() {
    let home = Home::new();
    let agent = echo();
    let ask = |input: &[u8]| home.pipe(input, &["ask", "--agent", &agent.address(), "-"]);
    for saved in [
        "売上\nby month",
        "\u{feff}売上\r\nby month\r\n\r\n",
        "売上\rby month\r",
    ] {
        ask(saved.as_bytes()).exits(0);
        assert_eq!(
            agent.questions().last().unwrap().question(),
            "売上\nby month"
        );
    }
    assert_mentions(&ask(b"caf\xe9").exits(2).stderr, &["UTF-8"]);
    assert_mentions(&ask(&vec![b'a'; 2 << 20]).exits(2).stderr, &["1 MB"]);
}

#[test]
fn a_reply_goes_to_the_waiting_task_and_the_next_question_only_to_its_context() {
    let asks_back = Reply::array([status("input_required", [text("Which year?")])]);
    let home = Home::new();
    let agent = Server::in_turn([asks_back, Reply::array([answer("Done"), completed()])]);
    let id = home.begin(&agent.address(), "Revenue?");
    for question in ["2024", "And by month?"] {
        home.ask(&["--context", &id, question]).exits(0);
    }
    let ids = agent
        .questions()
        .into_iter()
        .map(|sent| json!([sent.message()["contextId"], sent.message()["taskId"]]));
    assert_eq!(
        Vec::from_iter(ids),
        [
            json!([null, null]),
            json!(["c1", "t1"]),
            json!(["c1", null])
        ]
    );
}

#[test]
fn a_context_remembers_its_agent_and_flags_until_another_agent_is_named() {
    let home = Home::new();
    let first = echo();
    let second = echo();
    let ask = |arguments: &[&str]| {
        let mut command = home.command(&[&["ask", "--format", "json", "Q"], arguments].concat());
        Output::of(command.env("ASKGRID_TOKEN", "t0ken"))
            .exits(0)
            .json()
    };
    let turn = ask(&[
        "--agent",
        RESOURCE,
        "--endpoint",
        &first.origin(),
        "--table",
        "p.d.orders",
    ]);
    let id = turn["context"].as_str().unwrap();
    ask(&["--context", id]);
    ask(&["--context", id, "--agent", &second.address()]);
    ask(&["--context", id]);
    let has_table = |agent: &Server| {
        Vec::from_iter(
            agent
                .questions()
                .iter()
                .map(|sent| sent.body.contains("orders")),
        )
    };
    assert_eq!(
        [has_table(&first), has_table(&second)],
        [[true, true], [false, false]]
    );
    assert_eq!(
        first.questions()[1].header("authorization"),
        Some("Bearer t0ken")
    );
    let ids = second
        .questions()
        .into_iter()
        .map(|sent| sent.message()["contextId"].take());
    assert_eq!(
        Vec::from_iter(ids),
        [json!(null), json!("c1")],
        "the first agent's ids are not the second's"
    );
}

#[test]
fn an_endpoint_takes_the_questions_for_a_google_shaped_url_too() {
    let home = Home::new();
    let named = echo();
    let endpoint = echo();
    home.ask(&[
        "--agent",
        &named.address(),
        "--endpoint",
        &endpoint.origin(),
        "Q",
    ])
    .exits(0);
    assert_eq!(named.questions().len(), 0);
    assert_eq!(endpoint.questions().len(), 1);
}

#[test]
fn a_link_with_a_password_is_not_attached() {
    let output = Home::new()
        .run(&[
            "ask",
            "--attach",
            "https://me:s3cret@example.com/a.csv",
            "Q",
        ])
        .exits(2);
    assert!(
        output.stderr.contains("password") && !output.stderr.contains("s3cret"),
        "{output:?}"
    );
}

#[test]
fn a_context_that_the_server_forgot_goes_on_with_fresh() {
    let agent = Server::answering(|request| {
        if request.message()["contextId"].is_string() {
            Reply::error(404, "Conversation c1 not found")
        } else {
            Reply::array([answer("Here"), completed()])
        }
    });
    let home = Home::new();
    let id = home.begin(&agent.address(), "First");
    assert_mentions(
        &home.ask(&["--context", &id, "Second"]).exits(1).stderr,
        &["forgotten", "--fresh"],
    );
    home.ask(&["--context", &id, "--fresh", "Second"]).exits(0);
    assert_eq!(home.show(&id)["turns"].as_array().unwrap().len(), 3);
}

#[test]
fn no_stream_uses_the_blocking_method() {
    let agent = Server::agent(Reply::json(task("completed", [answer("Whole")])));
    assert_eq!(
        Home::new()
            .ask(&["--agent", &agent.address(), "--no-stream", "Q"])
            .exits(0)
            .json()["text"],
        "Whole"
    );
    assert!(agent.questions()[0].path().ends_with("message:send"));
}

#[test]
fn files_links_and_data_go_with_the_question_if_the_card_takes_them() {
    let home = Home::new();
    let agent = echo();
    home.write("a.csv", "a,b\n");
    home.write("b.json", r#"{"year": 2024}"#);
    let url = format!("{}/c.pdf", agent.origin());
    let attach = [
        "--attach",
        "a.csv",
        "--attach",
        &url,
        "--attach",
        "data:b.json",
    ];
    home.ask(&[&["--agent", &agent.address(), "Q"], &attach[..]].concat())
        .exits(0);
    let parts = &agent.questions()[0].message()["content"];
    assert_eq!(parts[1]["file"]["fileWithBytes"], "YSxiCg==");
    assert_eq!(parts[2]["file"]["fileWithUri"], url);
    assert_eq!(parts[3]["data"]["data"], json!({ "year": 2024 }));
    assert_mentions(
        &home.ask(&["--attach", "a.csv", "Q"]).exits(2).stderr,
        &["a.csv", "text/plain"],
    );
}

#[test]
fn the_wait_for_a_busy_agent_is_shown() {
    let busy = Reply::error(429, "Quota").header("Retry-After", "1");
    let agent = Server::in_turn([busy, Reply::array([answer("Now"), completed()])]);
    assert_mentions(
        &Home::new()
            .ask(&["--agent", &agent.address(), "Q"])
            .exits(0)
            .stderr,
        &["busy (429)"],
    );
}

#[cfg(unix)]
#[test]
fn ctrl_c_cancels_the_turn_and_keeps_what_came() {
    let home = Home::new();
    let agent = Server::agent(Reply::array([answer("So far")]).stall());
    let child = home.spawn(&["ask", "--format", "json", "--agent", &agent.address(), "Q"]);
    wait_until("the answer has begun", || {
        home.list()
            .first()
            .is_some_and(|context| context["state"] == "working")
    });
    std::process::Command::new("sh")
        .args(["-c", &format!("kill -INT {}", child.id())])
        .status()
        .unwrap();
    let turn = finish(child).exits(1).json();
    assert_eq!(turn["state"], json!("cancelled"));
    assert_eq!(turn["text"], json!("So far"));
    assert_eq!(
        home.show(turn["context"].as_str().unwrap())["turns"][0],
        turn
    );
}

#[test]
fn help_version_keys_and_completions_need_no_store() {
    let home = Home::new();
    assert_mentions(
        &home.run(&["--help"]).exits(0).stdout,
        &["Examples:", "ASKGRID_HOME", "Exit codes"],
    );
    assert_mentions(
        &home.run(&["--version"]).exits(0).stdout,
        &[env!("CARGO_PKG_VERSION")],
    );
    assert_mentions(&home.run(&["keys"]).exits(0).stdout, &["Ctrl+Q"]);
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_mentions(
            &home.run(&["completions", shell]).exits(0).stdout,
            &["contexts", "no-stream"],
        );
    }
    assert_eq!(home.path().read_dir().unwrap().count(), 0);
}
