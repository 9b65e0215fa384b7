//! `contexts`: listing, finding, managing, sharing and resuming.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use serde_json::{Value, json};

use crate::support::events::*;
use crate::support::{Home, Output, Reply, Server, assert_mentions};
use crate::{analyst, echo};

#[test]
fn the_list_puts_the_context_that_was_asked_in_last_first() {
    let home = Home::new();
    let agent = echo();
    let titles = || Value::from_iter(home.list().iter().map(|context| context["title"].clone()));
    let [first, _] =
        ["First\n  question", "Second"].map(|question| home.begin(&agent.address(), question));
    assert_eq!(titles(), json!(["Second", "First question"]));
    home.ask(&["--context", &first, "Again"]).exits(0);
    home.run(&["contexts", "rename", &first, "Q3 · 売上"])
        .exits(0);
    assert_eq!(titles(), json!(["Q3 · 売上", "Second"]));
    assert_mentions(
        &home.run(&["contexts", "list"]).exits(0).stdout,
        &[&first, "2 turns", "completed", "Q3 · 売上"],
    );
    assert_mentions(
        &home.run(&["contexts", "show", &first]).exits(0).stdout,
        &["Q3 · 売上\n", "> Again\n\nAgain\n"],
    );
    home.run(&["contexts", "rename", &first, " "]).exits(2);
}

#[test]
fn an_unknown_id_is_wrong_usage() {
    let home = Home::new();
    for command in [
        "show nope",
        "rename nope Title",
        "delete nope",
        "export nope --output a.md",
        "resume nope",
    ] {
        let arguments = Vec::from_iter(["contexts"].into_iter().chain(command.split(' ')));
        assert_mentions(&home.run(&arguments).exits(2).stderr, &["no context nope"]);
    }
}

#[test]
fn search_looks_in_titles_questions_answers_sql_columns_and_cells_and_gives_each_context_once() {
    let home = Home::new();
    let agent = analyst();
    let other = echo();
    let id = home.begin(&agent.address(), "Takings?");
    home.ask(&["--context", &id, "Once more"]).exits(0);
    home.run(&["contexts", "rename", &id, "Board pack"])
        .exits(0);
    home.begin(&other.address(), "Unrelated");
    for text in [
        "board",
        "takings",
        "LEADS with",
        "sum(amount)",
        "total_revenue",
        "south",
        "950",
        "orders north",
    ] {
        assert_eq!(home.search(text), [&*id], "{text}");
    }
    assert_eq!(home.search("south unrelated"), [""; 0]);
    assert_mentions(
        &home.run(&["contexts", "search", "south"]).exits(0).stdout,
        &["Board pack", "turn 2", "South"],
    );
}

#[test]
fn any_text_in_any_script_is_a_valid_search() {
    let saying =
        r#"東京の売上 МОСКВА Ärger مبيعات 👩‍💻 "C++" AND (50%) a_b* -x NEAR it's col:umn ^up \d"#;
    let home = Home::new();
    let agent = Server::agent(Reply::array([answer(saying), completed()]));
    let id = home.begin(&agent.address(), "Q");
    for text in
        saying
            .split(' ')
            .chain(["売上", "京", "москва", "ärger", "\"", "%", "*", "(", saying])
    {
        assert_eq!(home.search(text), [&*id], "{text}");
    }
    for text in [
        "", " ", "大阪", "\"\"\"", "a%b", "5_%", "OR", "NOT up", "'; --",
    ] {
        assert_eq!(home.search(text), [""; 0], "{text}");
    }
}

#[test]
fn export_then_import_changes_nothing() {
    let odd = with(
        status("working", []),
        json!({ "statusUpdate": { "fromTheFuture": [1.10, null] } }),
    );
    let replies = [
        Reply::array([odd]).events(revenue()),
        Reply::array([answer("Half")]).cut(),
    ];
    let here = Home::new();
    let there = Home::new();
    let agent = Server::in_turn(replies);
    let id = here.begin(&agent.address(), "Revenue?");
    here.write("a.bin", [0, 255, 13, 10]);
    here.ask(&["--context", &id, "--attach", "a.bin", "And this?"])
        .exits(1);
    here.run(&["sql", "--context", &id, "SELECT * FROM revenue_by_region"])
        .exits(0);
    let exported = here.export(&id);
    assert_mentions(&exported, &["fromTheFuture"]);

    let saved_on_windows = format!("\u{feff}{}", exported.replace('\n', "\r\n"));
    assert_eq!(there.import(&saved_on_windows), id);
    assert_eq!(there.export(&id), exported);
    assert_eq!(there.show(&id), here.show(&id));
    assert_eq!(there.list(), here.list());
    assert_eq!(there.search("south"), [&*id]);
    assert_ne!(
        there.import(&exported),
        id,
        "a second copy overwrites nothing"
    );
    assert_eq!(there.list().len(), 2);
}

#[cfg(unix)]
#[test]
fn an_archive_is_imported_from_a_pipe_and_in_utf_16() {
    let home = Home::new();
    let archive = format!("\u{feff}{}", include_str!("../fixtures/context-1.json"));
    let bytes: Vec<u8> = archive.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let output = home
        .pipe(bytes, &["contexts", "import", "/dev/stdin"])
        .exits(0);
    assert_eq!(home.show(output.stdout.trim())["title"], "Revenue · 売上");
}

#[test]
fn an_archive_whose_last_turn_is_damaged_leaves_none_of_its_earlier_turns() {
    let home = Home::new();
    let whole = include_str!("../fixtures/context-1.json");
    let (before, after) = whole.rsplit_once("asked_at").unwrap();
    home.write("in.json", format!("{before}when{after}"));
    let output = home.run(&["contexts", "import", "in.json"]).exits(2);
    assert_mentions(&output.stderr, &["damaged", "asked_at"]);
    assert_eq!(home.files_holding("Revenue by region"), ["in.json"]);
}

#[test]
fn a_file_that_cannot_be_imported_says_why_and_adds_nothing() {
    let home = Home::new();
    let whole = include_str!("../fixtures/context-1.json");
    for (content, words) in [
        ("# A report", "not a context"),
        (r#"{"id": "abc", "turns": []}"#, "contexts export"),
        (
            &whole[..whole.floor_char_boundary(whole.len() / 2)],
            "cut short",
        ),
        (
            &whole.replacen(r#""version": 1"#, r#""version": 99"#, 1),
            "newer askgrid",
        ),
        (&whole.replace(r#""asked_at""#, r#""when""#), "asked_at"),
    ] {
        home.write("in.json", content);
        assert_mentions(
            &home.run(&["contexts", "import", "in.json"]).exits(2).stderr,
            &["in.json", words],
        );
    }
    assert!(home.list().is_empty());
}

#[test]
fn an_imported_context_gets_no_token_until_the_user_names_its_agent() {
    let here = Home::new();
    let there = Home::new();
    let agent = echo();
    let id = here.begin(&agent.address(), "Q");
    let file = there.path().join("in.json");
    here.run(&[
        "contexts",
        "export",
        &id,
        "--output",
        file.to_str().unwrap(),
    ])
    .exits(0);
    there.run(&["contexts", "import", "in.json"]).exits(0);
    assert_mentions(
        &there
            .run(&["ask", "--context", &id, "--trust", &agent.origin(), "Q"])
            .exits(2)
            .stderr,
        &["--agent"],
    );
    for (more, expected) in [
        (&[][..], None),
        (&["--agent", &agent.address()], Some("Bearer t0ken")),
    ] {
        let mut command = there.command(&[&["ask", "--context", &id, "Q"], more].concat());
        Output::of(command.env("ASKGRID_TOKEN", "t0ken")).exits(0);
        assert_eq!(
            agent.questions().last().unwrap().header("authorization"),
            expected
        );
    }
}

#[test]
fn no_export_store_or_debug_log_holds_a_credential() {
    let agent = Server::answering(|request| match &*request.question() {
        "Refuse" => Reply::error(403, &format!("Bad headers: {:?}", request.headers)),
        _ => Reply::array(revenue()),
    });
    let home = Home::new();
    let settings = format!(
        "[agents.a]\naddress = {:?}\nheaders.x-key = {{ env = \"KEY\" }}",
        agent.address()
    );
    home.write("config.toml", settings);
    let run = |arguments: &[&str]| {
        let mut command = home.command(&[&["--debug-log", "debug.log"], arguments].concat());
        Output::of(
            command
                .env("ASKGRID_TOKEN", "s3cret-token")
                .env("KEY", "s3cret-key"),
        )
    };
    let turn = run(&["ask", "--agent", "a", "--format", "json", "Revenue?"])
        .exits(0)
        .json();
    let id = turn["context"].as_str().unwrap();
    assert!(
        !run(&["ask", "--context", id, "Refuse"])
            .exits(1)
            .stderr
            .contains("s3cret")
    );
    for name in ["a.md", "a.html", "a.ipynb", "a.json"] {
        run(&["contexts", "export", id, "--output", name]).exits(0);
        assert_mentions(&home.read(name), &["Revenue?", "West"]);
    }
    assert_eq!(agent.questions()[1].header("x-key"), Some("s3cret-key"));
    assert_mentions(&home.read("debug.log"), &["message:stream", "403"]);
    assert_eq!(home.files_holding("s3cret"), [""; 0]);
}

#[test]
fn resume_fetches_the_rest_of_a_task_without_asking_again() {
    let is_back = Arc::new(AtomicBool::new(false));
    let answers = is_back.clone();
    let agent = Server::answering(move |request| match request.path() {
        path if path.ends_with("message:stream") => Reply::sse([artifact("a", [text("par")])]),
        _ if !answers.load(SeqCst) => Reply::error(403, "Not now"),
        _ => Reply::json(task("completed", [artifact("a", [text("partial")])])["task"].clone()),
    });
    let home = Home::new();
    let cut = home.ask(&["--agent", &agent.origin(), "Q"]).exits(1);
    let id = cut.json()["context"].as_str().unwrap().to_owned();
    assert_mentions(&cut.stderr, &[&format!("contexts resume {id}")]);
    is_back.store(true, SeqCst);
    assert_eq!(
        home.run(&["contexts", "resume", &id]).exits(0).stdout,
        "partial\n"
    );
    assert_eq!(agent.questions().len(), 1);
    assert_eq!(home.list()[0]["state"], json!("completed"));
    assert_mentions(
        &home.run(&["contexts", "resume", &id]).exits(2).stderr,
        &["nothing to resume"],
    );
}
